import { type Rule, RuleSet } from '../../src/kernel/logic/rewrite/index.ts';
import { bitRules } from './bits.ts';
import { conditionalRules } from './conditionals.ts';
import { productRules } from './products.ts';
import { wordByteRules } from './word-bytes.ts';
import { wrapRules } from './wraps.ts';

/** The rules for words of a given width. Tests use a narrow one to try every value. */
export function simplificationRules(bits: number): Rule[] {
  return [...productRules(bits), ...wrapRules, ...bitRules, ...conditionalRules];
}

export const builtInRules = new RuleSet([...simplificationRules(256), ...wordByteRules]);
