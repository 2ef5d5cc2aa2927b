// What can be told about a behaviour's names from its text alone.
import { InputError } from '../../../base/input-error.ts';
import { constantNamed } from '../../../contract/constants.ts';
import type { Contract } from '../../../contract/contract.ts';
import { CANONICAL_CALLDATA, type EntryPoint } from '../../../spec/behaviour.ts';
import { contractNamed } from '../../../spec/context.ts';
import { SELF } from '../../../spec/expression.ts';
import { isBuiltInConstant } from '../built-ins.ts';
import type { SpecContext } from '../context.ts';
import { boundIn, definitionsOf, namesIn, refuseRepeats } from '../names.ts';
import { ENVIRONMENT } from '../state-names.ts';
import type { BehaviourSyntax, Expression } from '../syntax.ts';
import { contractHeld } from '../types.ts';
import { entryPointOf } from './entry-point.ts';
import {
  type DeclaredNames,
  finalsAmong,
  type ListedEntry,
  refuseStaleReads,
} from './final-names.ts';
import { fragmentOf, type FragmentSyntax } from './fragment.ts';

export interface Outline extends DeclaredNames {
  readonly entryPoint: EntryPoint;
  /** Set for an act about a stretch of code rather than a call. */
  readonly fragment?: FragmentSyntax;
  /** Set by the line `#canonicalCalldata`, which `behaviour` then lacks. */
  readonly isCanonical: boolean;
  /** The expressions that are a new name for a final value. */
  readonly finals: ReadonlySet<Expression>;
  /** Every name in the spec, and those in its conditions. */
  readonly mentioned: ReadonlySet<string>;
  readonly conditioned: ReadonlySet<string>;
}

/**
 * A new account starts empty, so there `total |-> x` can only give the final value, and the left of
 * `=>` can only be 0. As a premise either would narrow x to 0.
 */
function listedEntries(
  { storage }: BehaviourSyntax,
  isConstructor: boolean,
  saysNothing: (before: Expression) => boolean,
): ListedEntry[] {
  return storage.flatMap((block) =>
    block.entries.map((entry): ListedEntry => {
      const isOwn = !block.account || block.account.name === SELF;
      if (!block.creates && !(isConstructor && isOwn)) return { ...entry, block };
      if (!entry.after)
        return {
          ...entry,
          before: { kind: 'wildcard', span: entry.span },
          after: entry.before,
          block,
        };
      if (saysNothing(entry.before)) return { ...entry, block };
      throw new InputError(
        'a new account starts with empty storage, so write only the final value here',
        entry.before.span,
      );
    }),
  );
}

const asksForCanonical = (line: Expression): boolean =>
  line.kind === 'name' && line.name === CANONICAL_CALLDATA;

/** Whether it is built in, defined by a lemma file, or outside klab a constant of the contract. */
export const isConstantName = (
  name: string,
  contract: Contract | undefined,
  { vocabularies, klab }: SpecContext,
): boolean =>
  isBuiltInConstant(name) ||
  name.startsWith('#') ||
  vocabularies.some((vocabulary) => vocabulary.defines?.(name)) ||
  (!klab && contract !== undefined && constantNamed(contract, [name]) !== undefined);

export function outlineOf(written: BehaviourSyntax, context: SpecContext): Outline {
  const isCanonical = written.assumptions.some(asksForCanonical);
  const behaviour = {
    ...written,
    assumptions: written.assumptions.filter((line) => !asksForCanonical(line)),
  };
  const { declarations, balances, postconditions, returns, gas, emits } = behaviour;
  const contract = contractNamed(behaviour.contract, context);
  const { entryPoint, fragment } = fragmentOf(behaviour, contract) ?? {
    entryPoint: entryPointOf(behaviour.interface!, contract),
  };
  const stack = fragment?.stack;
  const definitions = definitionsOf(behaviour);
  const types = new Map(declarations.map(({ variable, type }) => [variable.name, type]));
  const isArgument = (name: string): boolean =>
    entryPoint.inputs.some((input) => input.name === name || `ABI_${input.name}` === name);
  if (!context.klab) {
    refuseRepeats(behaviour.interface?.parameters.flatMap(({ name }) => name ?? []) ?? [], (name) =>
      ENVIRONMENT.has(name),
    );
    refuseRepeats(
      behaviour.definitions.map(({ variable }) => variable),
      (name) => isArgument(name) || ENVIRONMENT.has(name) || types.has(name),
    );
    refuseRepeats(declarations.map(({ variable }) => variable));
  }
  const isConstant = (name: string): boolean =>
    isConstantName(name, types.has(name) ? undefined : contract, context);
  const isGiven = (name: string): boolean =>
    isArgument(name) || ENVIRONMENT.has(name) || definitions.has(name) || isConstant(name);
  const premised = new Set(namesIn(behaviour.assumptions, definitions));
  const lines = behaviour.storage.flatMap((block) => block.entries);
  const onTheLeft = namesIn(
    [...lines, ...balances].map(({ before }) => before).concat(lines.map(({ key }) => key)),
    definitions,
  );
  const standsOnce = (name: string): boolean =>
    onTheLeft.indexOf(name) === onTheLeft.lastIndexOf(name);
  const narrowsNothing = (before: Expression): boolean =>
    before.kind === 'wildcard' ||
    before.kind === 'number' ||
    (before.kind === 'name' &&
      !isGiven(before.name) &&
      !premised.has(before.name) &&
      standsOnce(before.name));

  const entries = listedEntries(behaviour, entryPoint.kind === 'constructor', narrowsNothing);
  const conditions = [
    ...behaviour.assumptions,
    ...(behaviour.iff ?? []).map(({ expression }) => expression),
  ];
  const rewrites = [...entries, ...balances];
  const results = [
    ...rewrites.map(({ after }) => after),
    ...(returns?.items ?? []),
    ...(stack?.after ?? []),
    gas?.kind === 'rewrite' ? gas.after : undefined,
  ];
  const effects = [
    ...results,
    ...postconditions,
    ...(emits?.events ?? []),
    behaviour.returnsRaw,
    gas?.kind === 'rewrite' ? undefined : gas?.cost,
    ...behaviour.reverts.flatMap(({ reason, condition }) => [reason, condition]),
  ];
  // `V.total` reads the declared account, whatever a quantifier around it calls V.
  const quantified = [
    ...conditions,
    ...effects,
    ...definitions.values(),
    ...rewrites.map(({ before }) => before),
    ...entries.map(({ key }) => key),
  ];
  const binders = [
    ...quantified.flatMap((part) => (part ? boundIn(part) : [])),
    ...entries.flatMap((entry) => entry.binders.map(({ variable }) => variable)),
  ];
  for (const variable of binders)
    refuseRepeats([variable], (name) => contractHeld(types.get(name)) !== undefined);

  const conditioned = new Set(namesIn(conditions, definitions));
  const leftSides = [
    ...rewrites.map((rewrite) => rewrite.before),
    ...entries.map(({ key }) => key),
    ...(stack?.before ?? []),
  ];
  const before = new Set([...conditioned, ...namesIn(leftSides, definitions)]);
  const uses = namesIn(effects, definitions);
  const names = { behaviour, contract, entries, types, definitions, isGiven };
  const given = [
    ...entryPoint.inputs.map(({ name }) => name),
    ...ENVIRONMENT,
    ...definitions.keys(),
  ];
  const finals = finalsAmong(
    results,
    { ...names, given, before, uses },
    context.klab !== undefined,
  );
  const outline = {
    ...names,
    entryPoint,
    fragment,
    isCanonical,
    finals,
    mentioned: new Set([...before, ...uses]),
    conditioned,
  };
  refuseStaleReads(names, finals);
  return outline;
}
