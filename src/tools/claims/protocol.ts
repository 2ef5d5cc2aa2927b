// The claims of invariants and properties as K writes them. Conditions stay as the spec spells
// them, inside `#holds`.
import { describeLocation } from '../../base/input-error.ts';
import { locate, spelled } from '../../base/span.ts';
import { claimNamesOf, type Move, movesOf } from '../../lower/protocol/invariant-claims.ts';
import type { InvariantPlan, Plan, RulePlan } from '../../lower/protocol/plan.ts';
import type { Expr } from '../../spec/expression.ts';
import { cell, clause, type PrintedClaim } from './notation.ts';

const holdsIn = (state: string, lines: readonly Expr[]): string[] =>
  lines.map((line) => `#holds(${state}, ${spelled(line)})`);

function printed(
  name: string,
  plan: Plan,
  cells: readonly string[],
  requires: readonly string[],
  ensures: readonly string[],
): PrintedClaim {
  const header = [`// ${describeLocation(locate(plan.span))}`, `claim [${name}]:`];
  return {
    name,
    text: [
      ...header,
      ...cells.map((line) => `    ${line}`),
      ...clause('requires', requires),
      ...clause('ensures', ensures),
    ].join('\n'),
  };
}

const assumedBy = (plans: readonly InvariantPlan[]): string[] =>
  plans.flatMap(({ assumptions, callAssumptions, holds }) =>
    holdsIn('Before', [
      ...assumptions,
      ...callAssumptions.flatMap(({ entries, lines }) => (entries ? [] : lines)),
      ...holds,
    ]),
  );

function moveCells(move: Move): string[] {
  if (move === 'outside') return cell('k', '#timePassesAndEtherArrives => .K ...');
  const data = move.abi
    ? `#selector(${JSON.stringify(move.abi.signature)}) +Bytes _`
    : '#noSelector(_)';
  return [
    ...cell('k', '#execute => #halt ...'),
    ...cell('id', move.account),
    ...cell('callData', data),
  ];
}

function invariantClaims(plan: InvariantPlan): PrintedClaim[] {
  const [deployed, ...steps] = claimNamesOf(plan);
  const ensures = holdsIn('?After', plan.holds);
  const accounts = cell('accounts', 'Before => ?After');
  // One account may hold any of several contracts with the same function.
  const moves = [...new Map(movesOf(plan).map((move) => [moveCells(move).join(), move])).values()];
  return [
    printed(
      deployed,
      plan,
      [...cell('k', `#create(${plan.contract.name}, _) => #halt ...`), ...accounts],
      [],
      ensures,
    ),
    ...moves.map((move, i) =>
      printed(
        steps[i],
        plan,
        [...moveCells(move), ...accounts],
        assumedBy([plan, ...plan.uses]),
        ensures,
      ),
    ),
  ];
}

function propertyClaim(plan: RulePlan): PrintedClaim {
  const steps = plan.statements.map(
    (step, i) => `${i === 0 ? '  ' : '~>'} #step(${spelled(step)})`,
  );
  return printed(
    claimNamesOf(plan)[0],
    plan,
    [...cell('k', [...steps, '=> .K ...']), ...cell('accounts', 'Before => _')],
    assumedBy(plan.uses),
    [],
  );
}

export function printPlanClaims(plan: Plan): PrintedClaim[] {
  return plan.kind === 'invariant' ? invariantClaims(plan) : [propertyClaim(plan)];
}
