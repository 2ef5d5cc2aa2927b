// All that a prover runs. It is built into one script, whose bytecode can be cached.
export { faultOf } from '../base/processes.ts';
export { proverHandlers } from '../tasks/prover.ts';
