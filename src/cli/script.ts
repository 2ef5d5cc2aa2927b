// All that the command and its provers run. It is built into one script, whose bytecode can be cached.
import type * as Command from './kact.ts';
import type * as Prover from '../tasks/prover.ts';

export { faultOf } from '../base/processes.ts';
export const command = (): Promise<typeof Command> => import('./kact.ts');
export const prover = (): Promise<typeof Prover> => import('../tasks/prover.ts');
