// A recursive definition that does not terminate, such as `f(X) => f(X) + 1`, could prove anything.
// These checks admit one.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import {
  abs,
  all,
  ge,
  type Int,
  intArgs,
  le,
  LimitError,
  lt,
  not,
  print,
  sub,
  subterms,
} from '../../kernel/term/index.ts';
import { follows, solvePlainly, smallValues } from '../../spec/reasoning.ts';
import type { InnerCall, RecursiveFunction } from '../../spec/recursion.ts';

/** Gives each function of a group a term over its parameters. */
type Measure = (owner: RecursiveFunction) => Int;

/** Each argument and its size, and for a single function the slack of each bound that it tests. */
function candidates(group: readonly RecursiveFunction[], calls: readonly InnerCall[]): Measure[] {
  const positions = Array.from(
    { length: Math.min(...group.map(({ parameters }) => parameters.length)) },
    (_, i) => i,
  );
  const bounds =
    group.length > 1
      ? []
      : subterms(calls.flatMap(({ given }) => given)).filter(
          ({ op }) => op === 'le' || op === 'eq',
        );
  const slacks = bounds
    .filter((bound) => !subterms([bound]).some((node) => group[0].calleeOf(node)))
    .flatMap((bound) => {
      const [form, limit] = intArgs(bound);
      return [sub(form, limit), sub(limit, form)];
    });
  return [
    ...positions.map(
      (i): Measure =>
        ({ parameters }) =>
          parameters[i],
    ),
    ...slacks.map(
      (slack): Measure =>
        () =>
          slack,
    ),
    ...positions.map(
      (i): Measure =>
        ({ parameters }) =>
          abs(parameters[i]),
    ),
  ];
}

function callsInCycles(calls: readonly InnerCall[]): readonly InnerCall[] {
  const kept = calls.filter(({ callee }) => calls.some(({ caller }) => caller === callee));
  return kept.length === calls.length ? calls : callsInCycles(kept);
}

/**
 * Takes measures that no call raises, each time dropping the calls that lower it while it is not
 * negative.
 */
function findMeasures(
  group: readonly RecursiveFunction[],
  calls: readonly InnerCall[],
): { measures: Measure[]; open: readonly InnerCall[] } {
  const measures: Measure[] = [];
  let open = callsInCycles(calls);
  for (const effort of ['quick', 'quick', 'full'] as const) {
    for (const measure of open.length > 0 ? candidates(group, calls) : []) {
      const after = ({ callee, args }: InnerCall): Int => callee.at(measure(callee), args);
      const falls = (call: InnerCall): boolean =>
        follows(
          all([ge(measure(call.caller), 0n), lt(after(call), measure(call.caller))]),
          call.given,
          effort,
        );
      const left = open.filter((call) => !falls(call));
      if (
        left.length === open.length ||
        !left.every((call) => follows(le(after(call), measure(call.caller)), call.given, effort))
      )
        continue;
      measures.push(measure);
      open = callsInCycles(left);
    }
  }
  return { measures, open };
}

const shown = (owner: RecursiveFunction, args: readonly (Int | boolean)[]): string =>
  `${owner.label}(${args.map((arg) => print(arg, { k: true })).join(', ')})`;

/**
 * A call in the domain must make only calls in the domain, so that one test of its arguments tells
 * whether it is defined.
 */
function requireCovered({ caller, callee, args, given }: InnerCall, span: Span): void {
  const conditions = [
    caller.domain,
    ...given,
    not(callee.at(callee.domain, args, (inner, values) => inner.innerCall(values))),
  ];
  const answer = solvePlainly(conditions);
  if (answer.kind === 'unsat') return;
  const values =
    answer.kind === 'sat'
      ? (smallValues(answer.model, conditions, caller.parameters) as bigint[])
      : caller.parameters;
  const inner = args.map((arg) => caller.at(arg, values, (other, more) => other.innerCall(more)));
  throw new InputError(
    `${shown(caller, values)} may call ${shown(callee, inner)}, for which no rule gives a value`,
    span,
  );
}

/**
 * Throws unless every call ends and stays within the cases. Then records what the check has found
 * out.
 */
export function admit(
  group: readonly RecursiveFunction[],
  spanOf: (member: RecursiveFunction) => Span,
): void {
  let calls: InnerCall[];
  try {
    calls = group.flatMap((member) => member.innerCalls());
  } catch (error) {
    throw error instanceof LimitError
      ? new InputError(
          `${group[0].label} cannot be shown to terminate: ${error.message}`,
          spanOf(group[0]),
        )
      : error;
  }
  calls = calls.filter(({ given }) => !follows(false, given, 'quick'));
  const {
    measures,
    open: [open],
  } = findMeasures(group, calls);
  if (open) {
    const step = `${shown(open.caller, open.caller.parameters)} calls ${shown(open.callee, open.args)}`;
    const advice =
      'Give the rule a condition under which an argument moves towards a bound, as in `requires N >Int 0`.';
    throw new InputError(
      `${open.caller.label} cannot be shown to terminate: ${step}. ${advice}`,
      spanOf(open.caller),
    );
  }
  for (const call of calls) requireCovered(call, spanOf(call.caller));
  for (const member of group) member.measures = measures.map((measure) => measure(member));
  const cases = group.flatMap((member) => member.cases);
  const results = subterms(cases.map(({ value }) => value))
    .filter((node) => group[0].calleeOf(node))
    .map((node) => ge(node, 0n));
  if (cases.every(({ guard, value }) => follows(ge(value, 0n), [guard, ...results], 'quick')))
    for (const member of group) member.markNatural();
}
