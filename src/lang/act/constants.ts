// Solidity's constants and enum members in specs.
import { InputError } from '../../base/input-error.ts';
import { didYouMean } from '../../base/suggest.ts';
import {
  type Constant,
  constantNamed,
  constantNames,
  namesAfter,
} from '../../contract/constants.ts';
import type { Contract } from '../../contract/contract.ts';
import { ambiguityOf } from '../../contract/state-variables.ts';
import { isTerm } from '../../contract/values.ts';
import { Bytes } from '../../kernel/evm/index.ts';
import { isBuiltInConstant } from './built-ins.ts';
import { dottedName } from './names.ts';
import { isDefinedBy, isReference, type Scope, type Vocabulary } from './scope.ts';
import type { Expression } from './syntax.ts';
import { UnclearNameError } from './unclear-names.ts';

/**
 * `CAP`, `Phase.Open` and `Fees.RATE` as the contract's source has them, and `V.CAP` for a declared
 * account.
 */
export function constantVocabulary(
  own: () => Contract | undefined,
  contractAt: (account: string) => Contract | undefined,
): Vocabulary {
  const constantAt = (expression: Expression, scope: Scope): Constant | undefined => {
    const parts = dottedName(expression);
    if (
      !parts ||
      parts[0].startsWith('#') ||
      isBuiltInConstant(parts[0]) ||
      isDefinedBy(scope.vocabularies, parts.join('.'))
    )
      return undefined;
    const other = parts.length > 1 ? contractAt(parts[0]) : undefined;
    const [contract, names] = other ? [other, parts.slice(1)] : [own(), parts];
    // A number has no members, so one that is called `Phase` does not hide the enum.
    const bound = other ? undefined : scope.lookUp(parts[0])?.value;
    if (!contract || (bound !== undefined && (isReference(bound) || !isTerm(bound))))
      return undefined;
    const constant = constantNamed(contract, names);
    const ambiguity = constant && ambiguityOf(contract, names[0]);
    if (ambiguity) throw new UnclearNameError(ambiguity.problem, expression.span);
    const siblings = constant || names.length === 1 ? [] : namesAfter(contract, names.slice(0, -1));
    if (siblings.length > 0)
      throw new InputError(
        `${names.at(-2)} has no member \`${names.at(-1)}\`.${didYouMean(names.at(-1)!, siblings)}`,
        expression.span,
      );
    return constant;
  };
  return {
    evaluate(expression, { scope }) {
      const constant = constantAt(expression, scope);
      if (!constant) return undefined;
      if (constant.value === undefined)
        throw new InputError(
          'kact cannot compute this constant; give its value a name under `where`',
          expression.span,
        );
      return typeof constant.value === 'bigint' ? constant.value : Bytes.of(constant.value);
    },
    typeOf: (expression, scope) => constantAt(expression, scope)?.type,
    names: () => (own() ? constantNames(own()!) : []),
  };
}
