// The names that stand for values after the call, and the slips that would make a spec say less
// than its author meant.
import { InputError } from '../../../base/input-error.ts';
import { textOf } from '../../../base/span.ts';
import { didYouMean } from '../../../base/suggest.ts';
import { constantNames } from '../../../contract/constants.ts';
import type { Contract } from '../../../contract/contract.ts';
import { stateNames } from '../../../spec/declared.ts';
import { boundIn, dottedName, isCallOf, namesIn, operandsOf, rootName } from '../names.ts';
import type {
  BehaviourSyntax,
  Expression,
  StorageBlock,
  StorageEntry,
  TypeName,
} from '../syntax.ts';
import { codeHeld } from '../types.ts';

export interface ListedEntry extends StorageEntry {
  readonly block: StorageBlock;
}

/** What the names of a behaviour's text stand for. */
export interface DeclaredNames {
  readonly behaviour: BehaviourSyntax;
  readonly contract: Contract;
  readonly entries: readonly ListedEntry[];
  readonly types: ReadonlyMap<string, TypeName>;
  readonly definitions: ReadonlyMap<string, Expression>;
  /** Arguments, the environment, definitions and constants: names that a pattern compares with and does not bind. */
  readonly isGiven: (name: string) => boolean;
}

interface Naming extends DeclaredNames {
  /** The arguments and the environment, for suggestions. */
  readonly given: readonly string[];
  /** The names that speak of the state before the call. */
  readonly before: ReadonlySet<string>;
  /** Each use of a name in what the spec says of the call's end. */
  readonly uses: readonly string[];
}

/** Those of the results that are a new name. */
export function finalsAmong(
  results: readonly (Expression | undefined)[],
  naming: Naming,
  isKlab: boolean,
): Set<Expression> {
  const {
    behaviour: { postconditions },
    contract,
    entries,
    types,
    definitions,
    isGiven,
    given,
    before,
    uses,
  } = naming;
  const constrained = new Set(namesIn(postconditions, definitions));
  const taken = new Set([
    ...stateNames(contract),
    ...entries.flatMap(({ binders }) => binders.map(({ variable }) => variable.name)),
  ]);
  const isFinal = ({ name, span }: Expression & { kind: 'name' }): boolean => {
    // A declared name, and in klab any name, keeps meaning "for all" unless `such that` speaks of it.
    if (types.has(name) || isKlab) return constrained.has(name) && !codeHeld(types.get(name));
    if (uses.filter((used) => used === name).length > 1) return true;

    const hint = didYouMean(name, [
      ...before,
      ...uses,
      ...taken,
      ...types.keys(),
      ...given,
      ...constantNames(contract),
    ]);
    throw new InputError(
      `unknown name \`${name}\`.${hint} To name a final value, speak of it under \`such that\`; for any value write \`_\`.`,
      span,
    );
  };
  const finals = new Set<Expression>();
  for (const result of results) {
    if (
      result?.kind !== 'name' ||
      before.has(result.name) ||
      taken.has(result.name) ||
      isGiven(result.name) ||
      !isFinal(result)
    )
      continue;
    taken.add(result.name);
    finals.add(result);
  }
  return finals;
}

/**
 * Storage by name is read before the call, so a `such that` line with no final value would only
 * seem to speak of a change.
 */
export function refuseStaleReads(
  { behaviour, entries, types, definitions, isGiven }: DeclaredNames,
  finals: ReadonlySet<Expression>,
): void {
  const finalNames = new Set([...finals].map(({ span }) => textOf(span)));
  const changing = entries
    .filter(({ after }) => after)
    .map(({ block: { account }, key }) => `${account?.name ?? 'ACCT_ID'}.${rootName(key)}`);
  const patterns = [...entries, ...behaviour.balances].map(({ before }) => textOf(before.span));
  for (const line of behaviour.postconditions) {
    if (namesIn([line], definitions).some((name) => finalNames.has(name))) continue;
    const bound = [...patterns, ...types.keys(), ...boundIn(line).map(({ name }) => name)];
    const readsChanged = (part: Expression): boolean => {
      if (isCallOf(part, 'balance')) return behaviour.balances.some(({ after }) => after);
      if (part.kind === 'name')
        return (
          changing.includes(`ACCT_ID.${part.name}`) &&
          !bound.includes(part.name) &&
          !isGiven(part.name)
        );
      return changing.includes(dottedName(part)?.join('.') ?? '');
    };
    const staleIn = (part: Expression): Expression[] =>
      readsChanged(part) ? [part] : operandsOf(part).flatMap(staleIn);
    const [stale] = staleIn(line);
    if (!stale) continue;
    const advice = 'Give the final value a name, as in `|-> Before => After`, and speak of that.';
    throw new InputError(
      `\`${textOf(stale.span)}\` is the value before the call, so this line says nothing of its change. ${advice}`,
      stale.span,
    );
  }
}
