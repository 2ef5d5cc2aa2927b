import { extend, type Semantics } from '../../src/evm/index.ts';
import type { Harness } from './cheat.ts';
import { cheatcodeRule } from './dispatch.ts';
import { hookedOpcodes, mockRule, precompileCaseRule, returnRule } from './hooks.ts';

export { STAND_IN } from './calls.ts';
export type { Harness } from './cheat.ts';
export { mentions } from './dispatch.ts';
export { CHEATCODE_ERROR, hasSelector } from './reverts.ts';
export * from './state.ts';

/** The EVM as forge runs it: with cheatcodes, and with no limit on the size of code. */
export function withCheatcodes(base: Semantics, harness: Harness): Semantics {
  const rules = { opcodes: hookedOpcodes(base), call: [cheatcodeRule(harness), mockRule, precompileCaseRule], return: [returnRule(harness)] };
  return { ...extend(base, rules), fork: { ...base.fork, maxCodeSize: 1n << 64n, maxInitCodeSize: undefined } };
}
