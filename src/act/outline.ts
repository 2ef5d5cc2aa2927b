// What can be told about a behaviour's names from its text alone.
import type { Contract } from '../solidity/contract.ts';
import { InputError } from '../source/input-error.ts';
import { textOf } from '../source/span.ts';
import { isBuiltInConstant } from './built-ins.ts';
import { isSolidityConstant, stateNames } from './cells.ts';
import type { SpecContext } from './context.ts';
import { type EntryPoint, entryPointOf } from './entry-point.ts';
import { ACCT_ID, CALL_DEPTH, CALL_GAS, environmentNames, messageNames, unknownEnvironment } from './environment.ts';
import { type Fragment, fragmentOf } from './fragment.ts';
import { type NamedLoop, namedLoops } from './loop-invariants.ts';
import { boundIn, namesIn } from './names.ts';
import { isDefinedBy } from './scope.ts';
import type { Behaviour, Expression, Identifier, StorageBlock, StorageEntry, TypeName } from './syntax.ts';

export interface ListedEntry extends StorageEntry {
  readonly block: StorageBlock;
}

export interface Outline {
  readonly behaviour: Behaviour;
  readonly contract: Contract;
  readonly entryPoint: EntryPoint;
  /** Set for an act about a stretch of code rather than a call. */
  readonly fragment?: Fragment;
  /** Set to prove the act for static calls as well. */
  readonly mayBeStatic?: boolean;
  /** The length of the longest chain of acts that it applies. */
  readonly level?: number;
  readonly loops: readonly NamedLoop[];
  readonly entries: readonly ListedEntry[];
  readonly types: ReadonlyMap<string, TypeName>;
  readonly definitions: ReadonlyMap<string, Expression>;
  /** Arguments, the environment and definitions: names that a pattern compares with and does not bind. */
  isGiven(name: string): boolean;
  /** The expressions that are a new name for a final value. */
  readonly finals: ReadonlySet<Expression>;
  /** Every name in the spec, and those in its conditions. */
  readonly mentioned: ReadonlySet<string>;
  readonly conditioned: ReadonlySet<string>;
}

export const ENVIRONMENT = new Set(Object.keys({
  ...environmentNames(unknownEnvironment()),
  ...messageNames({ address: ACCT_ID, caller: ACCT_ID, value: 0n, depth: CALL_DEPTH }, CALL_GAS),
}));

const spelling = (expression: Expression): string => textOf(expression.span).replace(/\s+/g, '');

function listedEntries({ storage }: Behaviour, isKlab: boolean, saysValue: (entry: StorageEntry, block: StorageBlock) => boolean): ListedEntry[] {
  // In klab a repeated block or key replaces the earlier one. Elsewhere every line counts.
  const blocks = storage.filter((block) => !isKlab || block === storage.findLast((other) => other.account?.name === block.account?.name));
  return blocks.flatMap((block) =>
    block.entries
      .filter((entry) => !isKlab || entry === block.entries.findLast((other) => spelling(other.key) === spelling(entry.key)))
      .map((entry) => (!entry.after && saysValue(entry, block) ? { ...entry, before: { kind: 'wildcard' as const, span: entry.span }, after: entry.before, block } : { ...entry, block })),
  );
}

function refuseRepeats(names: readonly { name: string; span: Expression['span'] }[], isTaken: (name: string) => boolean): void {
  const repeated = names.find(({ name }, i) => isTaken(name) || names.findIndex((other) => other.name === name) < i);
  if (repeated) throw new InputError(`\`${repeated.name}\` already has a meaning in this spec`, repeated.span);
}

export function outlineOf(behaviour: Behaviour, context: SpecContext): Outline {
  const { declarations, balances, postconditions, returns, gas, emits } = behaviour;
  const contract = context.findContract(behaviour.contract.name, behaviour.contract.span);
  const { entryPoint, fragment } = fragmentOf(behaviour, contract) ?? { entryPoint: entryPointOf(behaviour.interface!, contract) };
  const stack = fragment?.stack;
  const definitions = new Map(behaviour.definitions.map(({ variable, value }) => [variable.name, value]));
  const types = new Map(declarations.map(({ variable, type }) => [variable.name, type]));
  const isArgument = (name: string): boolean => entryPoint.inputs.some((input) => input.name === name || `ABI_${input.name}` === name);
  if (!context.isKlab) {
    refuseRepeats(behaviour.interface?.parameters.flatMap(({ name }) => name ?? []) ?? [], (name) => ENVIRONMENT.has(name));
    refuseRepeats(behaviour.definitions.map(({ variable }) => variable), (name) => isArgument(name) || ENVIRONMENT.has(name) || types.has(name));
    refuseRepeats(declarations.map(({ variable }) => variable), () => false);
  }
  const isGiven = (name: string): boolean => isArgument(name) || ENVIRONMENT.has(name) || definitions.has(name) || isBuiltInConstant(name) || name.startsWith('#')
    || isDefinedBy(context.vocabularies, name);

  // A new account starts empty, so `total |-> supply` can only be meant as its final value. Read as a premise it would narrow `supply` to 0.
  const isNew = ({ account }: StorageBlock): boolean => entryPoint.kind === 'constructor' && (!account || account.name === 'ACCT_ID');
  const entries = listedEntries(behaviour, context.isKlab, ({ before }, block) =>
    block.creates || (isNew(block) && before.kind !== 'wildcard' && (before.kind !== 'name' || isGiven(before.name))));
  const conditions = [...behaviour.assumptions, ...(behaviour.iff ?? []).map(({ expression }) => expression)];
  const rewrites = [...entries, ...balances];
  const results = [...rewrites.map(({ after }) => after), ...(returns?.items ?? []), ...(stack?.after ?? []), gas?.kind === 'rewrite' ? gas.after : undefined];
  const effects = [
    ...results, ...postconditions, ...(emits?.events ?? []), behaviour.returnsRaw, gas?.kind === 'rewrite' ? undefined : gas?.cost,
    ...behaviour.reverts.flatMap(({ reason, condition }) => [reason, condition]),
  ];
  // `V.total` reads the declared account, whatever a quantifier around it calls V.
  const quantified = [...conditions, ...effects, ...definitions.values(), ...rewrites.map(({ before }) => before), ...entries.map(({ key }) => key)];
  for (const variable of [...quantified.flatMap((part) => (part ? boundIn(part) : [])), ...entries.flatMap(({ binders }) => binders.map((binder) => binder.variable))]) {
    const holds = (types.get(variable.name) as { holds?: Identifier } | undefined)?.holds;
    refuseRepeats([variable], () => holds !== undefined && holds.name !== 'EOA');
  }
  const conditioned = new Set(namesIn(conditions, definitions));
  const before = new Set([...conditioned, ...namesIn([...rewrites.map((rewrite) => rewrite.before), ...entries.map(({ key }) => key), ...(stack?.before ?? [])], definitions)]);
  const uses = namesIn(effects, definitions);
  const constrained = new Set(namesIn(postconditions, definitions));
  const named = new Set([...stateNames(contract), ...entries.flatMap(({ binders }) => binders.map(({ variable }) => variable.name))]);
  const finals = new Set<Expression>();
  for (const result of results) {
    if (result?.kind !== 'name' || isGiven(result.name) || before.has(result.name) || named.has(result.name)) continue;
    // A new name that nothing says anything about is a misspelt one, and a declared one keeps meaning "for all".
    const isSpokenOf = postconditions.length > 0 || uses.filter((name) => name === result.name).length > 1;
    if (types.has(result.name) ? !constrained.has(result.name) || (types.get(result.name) as { holds?: unknown }).holds : !isSpokenOf) continue;
    if (!types.has(result.name) && isSolidityConstant(contract, result.name)) {
      throw new InputError(`\`${result.name}\` is a constant of ${contract.name}, and would be read here as a new name; give its value under \`where\``, result.span);
    }
    named.add(result.name);
    finals.add(result);
  }
  const loops = namedLoops(behaviour, contract, entryPoint.kind === 'constructor', context);
  return { behaviour, contract, entryPoint, fragment, loops, entries, types, definitions, isGiven, finals, mentioned: new Set([...before, ...uses]), conditioned };
}
