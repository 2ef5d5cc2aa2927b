// A formula as a claim, which runs no machine.
import { unknownValue } from '../contract/abi-encoding.ts';
import type { AbiType } from '../contract/contract.ts';
import { formatValue } from '../contract/values.ts';
import { STATED } from '../kernel/evm/index.ts';
import type { Claim, NamedValue } from '../kernel/proof/index.ts';
import type { Context } from '../spec/context.ts';
import { Evaluator, Outlook } from '../spec/evaluate.ts';
import { type Expr, partsIn } from '../spec/expression.ts';
import type { Formula } from '../spec/formula.ts';
import { Scope } from '../spec/scope.ts';

/** The variables and the elements that the expressions read, each with its value in a replay. */
function readsIn(lines: readonly Expr[], evaluator: Evaluator): NamedValue[] {
  const shown = (part: Expr): string =>
    formatValue(
      evaluator.value(part),
      evaluator.typeOf(part) as AbiType | undefined,
      evaluator.path,
    );
  const nameOf = (part: Expr): string =>
    part.kind === 'index'
      ? `${nameOf(part.object)}[${shown(part.index)}]`
      : (part as { name: string }).name;
  const reads = partsIn(lines)
    .filter(({ kind }) => kind === 'variable' || kind === 'index')
    .filter((part) => evaluator.typeOf(part)?.kind !== 'array');
  return [...new Map(reads.map((part) => [nameOf(part), shown(part)]))].map(([name, value]) => ({
    name,
    value,
  }));
}

export function formulaClaim(
  { variables, premises, assertions, mayBeVacuous }: Formula,
  { functions }: Context,
): Claim {
  return {
    vacuity: mayBeVacuous
      ? undefined
      : 'no input meets its conditions, so the call can never succeed',
    start(path) {
      const scope = new Scope().bindAll(
        variables,
        variables.map(({ name, type }) => unknownValue(type, name)),
      );
      const evaluator = new Evaluator(scope, path, new Outlook(functions));
      for (const premise of premises) path.assume(evaluator.bool(premise), STATED);
      for (const { holds: line, statement, span } of assertions) {
        const holds = evaluator.bool(line);
        path.narrate(({ state }) => {
          if (!path.holds(holds)) state.push(...readsIn([line, ...premises], evaluator));
        });
        path.require({ holds, statement, span });
      }
      if (!mayBeVacuous) path.witness();
      return undefined;
    },
  };
}
