// The lines of an invariant in the spec form.
import { InputError } from '../../../base/input-error.ts';
import { spelled } from '../../../base/span.ts';
import { asked, type Assumption } from '../../../kernel/evm/index.ts';
import { type Expr, mentionsOf } from '../../../spec/expression.ts';
import type { CallAssumption, Invariant } from '../../../spec/protocol.ts';
import type { Expression, InvariantSyntax } from '../syntax.ts';
import { entriesAssumed } from './entries.ts';
import { MESSAGE_NAMES, namesFrom, type Viewpoint } from './names.ts';

type Lines = Pick<Invariant, 'holds' | 'duringCalls' | 'assumptions' | 'callAssumptions'>;

export function invariantLines(
  written: InvariantSyntax,
  variables: readonly string[],
  viewpoint: Viewpoint,
): Lines {
  const assumed = (line: Expression, locals: readonly string[]): Expr => {
    const resolved = namesFrom(viewpoint, [...variables, ...locals]).resolve(line);
    const general = variables.find(
      (name) => !locals.includes(name) && mentionsOf(resolved).has(name),
    );
    if (general === undefined) return resolved;
    throw new InputError(
      `an assumption cannot speak of \`${general}\`, which stands for all values; write \`implies\` under \`holds\`, or \`forall\` here`,
      line.span,
    );
  };
  const holds = namesFrom(viewpoint, variables).resolveAll(written.holds);
  const duringCalls =
    written.duringCalls &&
    namesFrom({ ...viewpoint, hasOld: true }, variables).resolveAll(written.duringCalls);
  const general = written.assumptions.map((line) => assumed(line, MESSAGE_NAMES));
  const ofAllCalls = general.filter((line) =>
    MESSAGE_NAMES.some((name) => mentionsOf(line).has(name)),
  );
  const ofFunctions = written.functionAssumptions.map((section): CallAssumption => {
    const parameters = section.parameters.map(({ name }) => name?.name);
    const locals = [...MESSAGE_NAMES, ...parameters.filter((name) => name !== undefined)];
    const entries = entriesAssumed(section, viewpoint.contract);
    return { entries, parameters, lines: section.conditions.map((line) => assumed(line, locals)) };
  });
  return {
    holds,
    duringCalls,
    assumptions: general.filter((line) => !ofAllCalls.includes(line)),
    callAssumptions: [
      ...(ofAllCalls.length > 0 ? [{ parameters: [], lines: ofAllCalls }] : []),
      ...ofFunctions,
    ],
  };
}

export function assumedByLines(
  { assumptions, functionAssumptions }: InvariantSyntax,
  name: string,
): Assumption[] {
  const ofFunctions = functionAssumptions.flatMap((section) =>
    section.conditions.map((line) => `${spelled(line)} in calls of ${section.name.name}`),
  );
  return [...assumptions.map(spelled), ...ofFunctions].map((line) =>
    asked('assuming', `${name} assumes ${line}.`, name),
  );
}
