import { extend, type Semantics } from '../../src/kernel/evm/index.ts';
import { withEffects } from '../evm/row.ts';
import { afterUnsavedCopyRule, creationOverStorageRule } from './accounts.ts';
import { blockHashWithin64Bits } from './block.ts';
import { watchedTransactionRule } from './calls.ts';
import type { Harness } from './cheat.ts';
import { consoleRule } from './console.ts';
import { cheatcodeRule } from './dispatch.ts';
import { askingAsForge, failedFlagRules } from './failed-flag.ts';
import { gasHooks, miscountedGasRule } from './gas.ts';
import { HOOKS, mockRule, precompileCaseRule } from './hooks.ts';
import { ownSignatureRule } from './keys.ts';
import { CODE_USES } from './lasting.ts';
import { MAPPING_HOOKS } from './mappings.ts';
import { withModes } from './modes.ts';
import { OWN_CODE } from './own-accounts.ts';
import { BALANCE_USES, overflowingCallRule, overflowingCreationRule, overflowOnDestruction } from './payments.ts';
import { returnRule } from './returns.ts';

export { STAND_IN } from './calls.ts';
export { type Harness, hasSelector, type ProjectFile, startsWith, type TestFiles, textBytes } from './cheat.ts';
export { mentions } from './dispatch.ts';
export { FLAG_STAYS_FALSE } from './failed-flag.ts';
export { WRONG_GAS } from './gas.ts';
export { factoryCode, VM_CODE } from './own-accounts.ts';
export { dependsOnRefusal, hasCaughtRefusal } from './refusals.ts';
export { CHEATCODE_ERROR, errorText } from './reverts.ts';
export * from './state.ts';

/** The EVM as forge runs it. */
export function withCheatcodes(base: Semantics, harness: Harness): Semantics {
  const { followsForge, flagOwner, hasLegacyAssertions } = harness;
  const blockHash = followsForge ? blockHashWithin64Bits : undefined;
  const hooked = [gasHooks(harness), { ...HOOKS, ...OWN_CODE, SELFDESTRUCT: overflowOnDestruction, BLOCKHASH: blockHash }, BALANCE_USES, CODE_USES, MAPPING_HOOKS].reduce(withEffects, base);
  const rules = {
    call: [cheatcodeRule(harness), ...(followsForge ? [consoleRule, afterUnsavedCopyRule, watchedTransactionRule] : []), overflowingCallRule(harness), mockRule, precompileCaseRule, ownSignatureRule],
    create: [overflowingCreationRule, creationOverStorageRule],
    return: [miscountedGasRule, returnRule(harness), ...(flagOwner === undefined ? [] : failedFlagRules(flagOwner, harness))],
  };
  const cheating = extend(hooked, rules);
  return withModes(hasLegacyAssertions ? askingAsForge(cheating) : cheating, harness);
}
