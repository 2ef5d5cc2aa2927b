// An equivalence with its contracts at hand, and their variables paired.
import { InputError } from '../../base/input-error.ts';
import { constantNamed } from '../../contract/constants.ts';
import type { AbiFunction, Contract, StorageField } from '../../contract/contract.ts';
import { forkOf } from '../../contract/deployed-code.ts';
import { stateVariableNamed } from '../../contract/state-variables.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { FORK_NAMES } from '../../kernel/evm/index.ts';
import type { Int, Node } from '../../kernel/term/index.ts';
import type { Context } from '../../spec/context.ts';
import { stateNames } from '../../spec/declared.ts';
import { type Equivalence, forBoth, type Pair, type Side } from '../../spec/equivalence.ts';
import { builderAt, type Expr, partsIn } from '../../spec/expression.ts';
import { signatureOfEntry } from '../../spec/protocol.ts';
import { linkModule } from '../protocol/plan.ts';
import { viewSemantics } from '../protocol/semantics.ts';
import type { Setting } from '../protocol/state.ts';
import { LayoutMatch } from './layouts.ts';

export const SPACES = ['storage', 'transient'] as const;
export type Space = (typeof SPACES)[number];

/** The calls of one function, all calldata that selects none, or the creation. */
export interface Entry {
  readonly name: string;
  readonly abi?: AbiFunction;
}

/** A number that each contract reads from a slot of its own, as terms over the keys and its storage. */
export interface Getter {
  readonly statement: string;
  readonly keys: readonly Node[];
  readonly results: Pair<Int>;
}

export interface LinkedEquivalence extends Omit<Equivalence, 'sides' | 'entries'> {
  readonly names: Pair<string>;
  readonly contracts: Pair<Contract>;
  readonly settings: Pair<Setting>;
  /** Those of either contract. */
  readonly functions: readonly AbiFunction[];
  readonly entries: readonly Entry[];
  /** These relate the two states as well. */
  readonly getters: readonly Getter[];
  /** Whether it leaves out some calls or states. */
  readonly isNarrowed: boolean;
}

/** The names of the variables of one side that the lines read. */
function variablesIn(lines: readonly Expr[], names: Pair<string>, side: Side): string[] {
  return partsIn(lines).flatMap((part) =>
    part.kind === 'declared' && (part.account === names[1]) === (side === 1)
      ? part.path.at(-1)!
      : [],
  );
}

/** The names in a line such as `Old.balances == New.balanceOf`. */
function renaming(line: Expr, names: Pair<string>): Pair<string> | undefined {
  const equatesVariables =
    line.kind === 'operator' &&
    line.operator === '==' &&
    line.args.every((operand) => operand.kind === 'declared' && operand.path.length === 1);
  const [first, second] = forBoth((side) => variablesIn([line], names, side).at(0));
  return equatesVariables && first && second ? [first, second] : undefined;
}

const layoutOf = (contract: Contract, space: Space): readonly StorageField[] =>
  (space === 'storage' ? contract.storage : contract.transientStorage) ?? [];

/** The lines that pair two variables, which the layouts then see to. */
export function isRenaming(line: Expr, { names, contracts }: LinkedEquivalence): boolean {
  const pair = renaming(line, names);
  const areIn = (space: Space): boolean =>
    contracts.every((contract, i) =>
      layoutOf(contract, space).some(({ name }) => name === pair![i]),
    );
  return pair !== undefined && SPACES.some(areIn);
}

/** Whether a variable's name pairs it. It does not if the lines speak of both of that name. */
function goesByName(name: string, { relations, names }: LinkedEquivalence): boolean {
  return forBoth((side) => variablesIn(relations, names, side).includes(name)).includes(false);
}

export function matchLayouts(equivalence: LinkedEquivalence, space: Space): LayoutMatch {
  const { contracts, relations, names } = equivalence;
  const hasLayouts = contracts.every(({ storage }) => storage !== undefined);
  const layouts = forBoth((side) => (hasLayouts ? layoutOf(contracts[side], space) : []));
  const free = forBoth((side) => new Set(layouts[side]));
  const pairs: Pair<StorageField>[] = [];
  const renamed = relations.flatMap((line) =>
    isRenaming(line, equivalence) ? [renaming(line, names)!] : [],
  );
  const namesakes = layouts[0].filter(({ name }) => goesByName(name, equivalence));
  for (const wanted of [...renamed, ...namesakes.map(({ name }) => [name, name])]) {
    const [a, b] = forBoth((side) => [...free[side]].find(({ name }) => name === wanted[side]));
    if (!a || !b) continue;
    pairs.push([a, b]);
    free[0].delete(a);
    free[1].delete(b);
  }
  // Such lines speak of slots that have no name, which then need not be alike.
  const relatesSlots = partsIn(relations).some((part) =>
    part.kind === 'slot' ? part.space === space : part.kind === 'view' && space === 'storage',
  );
  const hasGetters = space === 'storage' && equivalence.getters.length > 0;
  return new LayoutMatch(layouts, pairs, !relatesSlots && !hasGetters);
}

/** Lines for the numbers that the two keep in different ways: one in storage and one in its code, say. */
function acrossSpaces(equivalence: LinkedEquivalence): Expr[] {
  const { contracts, names, span } = equivalence;
  const keptAs = (contract: Contract, name: string): string | undefined => {
    const found = stateVariableNamed(contract, [name]);
    if (!found)
      return typeof constantNamed(contract, [name])?.value === 'bigint' ? 'constant' : undefined;
    if ('problem' in found || !isValueType(found.field.type)) return undefined;
    const { kind, bits } = found.field.type;
    return found.space === 'code' ? `${kind}${bits}` : found.space;
  };
  return [...new Set(contracts.flatMap(stateNames))].flatMap((name) => {
    const [first, second] = contracts.map((contract) => keptAs(contract, name));
    if (!first || !second || first === second || !goesByName(name, equivalence)) return [];
    const reads = names.map((account): Expr => ({ kind: 'declared', account, path: [name], span }));
    return madeLine(builderAt(span)('==', ...reads), `${names[0]}.${name} == ${names[1]}.${name}`);
  });
}

/** A line that no file holds. */
const madeLine = (line: Expr, text: string): Expr => ({
  ...line,
  span: { file: { path: '', text }, start: 0, end: text.length },
});

export function linkEquivalence(form: Equivalence, outer: Context): LinkedEquivalence {
  const modules = forBoth((side) => linkModule(form.sides[side], outer));
  const plans = forBoth((side) => modules[side].plans[0]);
  const contracts = forBoth((side) => plans[side].contract);
  const proxy = plans.find(({ contract }) => contract.implementation);
  if (proxy)
    throw new InputError('name the implementation here, without its proxy', proxy.contractSpan);
  // A library refuses the calls that would write, unless they are delegated.
  const library = plans.find(({ contract }) => contract.kind === 'library');
  if (library)
    throw new InputError(
      'a library cannot be compared; name a contract that uses it',
      library.contractSpan,
    );
  // Both stand on one chain, which has to run the newer code.
  const forks = contracts.map(({ evmVersion }) => forkOf(outer.fork ?? evmVersion));
  const context = { ...outer, fork: FORK_NAMES.findLast((name) => forks.includes(name)) };
  const settings = forBoth((side): Setting => {
    const plan = plans[side];
    const purpose = 'proving';
    return {
      ...modules[side].surroundings,
      context,
      viewSemantics,
      plan,
      assumed: plan.uses,
      purpose,
    };
  });
  const functions = contracts
    .flatMap(({ abi }) => abi.functions)
    .filter(({ selector }, i, all) => all.findIndex((abi) => abi.selector === selector) === i);
  const everyCall = [...functions, undefined].map((abi) => ({ name: signatureOfEntry(abi), abi }));
  const entries = form.entries?.map(
    (name) => everyCall.find((entry) => entry.name === name) ?? { name },
  );
  const linked = {
    ...form,
    names: forBoth((side) => form.sides[side].goals[0].contract.name),
    contracts,
    settings,
    functions,
    getters: [],
    entries: entries ?? everyCall,
    isNarrowed:
      everyCall.some((entry) => entries && !entries.includes(entry)) ||
      form.premises.length > 0 ||
      plans.some(({ uses }) => uses.length > 0),
  };
  return { ...linked, relations: [...form.relations, ...acrossSpaces(linked)] };
}
