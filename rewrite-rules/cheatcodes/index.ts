import { extend, type Semantics } from '../../src/evm/index.ts';
import { withEffects } from '../evm/row.ts';
import type { Harness } from './cheat.ts';
import { cheatcodeRule } from './dispatch.ts';
import { HOOKS, mockRule, precompileCaseRule } from './hooks.ts';
import { withModes } from './modes.ts';
import { returnRule } from './returns.ts';

export { STAND_IN } from './calls.ts';
export { type Harness, hasSelector, type TestRules } from './cheat.ts';
export { mentions } from './dispatch.ts';
export { CHEATCODE_ERROR, errorText } from './reverts.ts';
export * from './state.ts';

/** The EVM as forge runs it. */
export function withCheatcodes(base: Semantics, harness: Harness): Semantics {
  const rules = { call: [cheatcodeRule(harness), mockRule, precompileCaseRule], return: [returnRule(harness)] };
  return withModes(extend(withEffects(base, HOOKS), rules), harness);
}
