// Which variable of one contract stands for which of the other.
import { constantNamed } from '../../contract/constants.ts';
import type { Contract, StorageField } from '../../contract/contract.ts';
import { ownerOf, stateVariableNamed } from '../../contract/state-variables.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { stateNames } from '../../spec/declared.ts';
import { forBoth, type Pair, type Side } from '../../spec/equivalence.ts';
import { builderAt, type Expr, partsIn } from '../../spec/expression.ts';
import { LayoutMatch, lieAlike, startAlike } from './layouts.ts';
import { type LinkedEquivalence, type Space, SPACES } from './linked.ts';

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

const areNamesakes = (a: StorageField, b: StorageField): boolean => a.name === b.name;

/** An upgrade leaves each value where it lies, whatever the new code calls that place. */
const areSuccessors = (a: StorageField, b: StorageField): boolean =>
  startAlike(a, b) && (areNamesakes(a, b) || lieAlike(a.type, b.type));

export function matchLayouts(equivalence: LinkedEquivalence, space: Space): LayoutMatch {
  const { contracts, relations, names, isUpgrade } = equivalence;
  const hasLayouts = contracts.every(({ storage }) => storage !== undefined);
  const layouts = forBoth((side) => (hasLayouts ? layoutOf(contracts[side], space) : []));
  const free = forBoth((side) => new Set(layouts[side]));
  const pairs: Pair<StorageField>[] = [];
  const pairUp = (belongTogether: (a: StorageField, b: StorageField) => boolean): void => {
    for (const a of free[0]) {
      const b = [...free[1]].find((candidate) => belongTogether(a, candidate));
      if (!b) continue;
      pairs.push([a, b]);
      free[0].delete(a);
      free[1].delete(b);
    }
  };
  const renamed = relations
    .filter((line) => isRenaming(line, equivalence))
    .map((line) => renaming(line, names)!);
  pairUp((a, b) => renamed.some(([first, second]) => a.name === first && b.name === second));
  // Private variables of several bases may have one name.
  const isShared = (name: string): boolean =>
    layouts.some((layout) => layout.filter((field) => field.name === name).length > 1);
  const areOneVariable = (a: StorageField, b: StorageField): boolean =>
    areNamesakes(a, b) &&
    (!isShared(a.name) || ownerOf(a, contracts[0]) === ownerOf(b, contracts[1]));
  const arePartners = isUpgrade && space === 'storage' ? areSuccessors : areOneVariable;
  pairUp((a, b) => arePartners(a, b) && goesByName(a.name, equivalence));
  // Such lines speak of slots that have no name, which then need not be alike.
  const relatesSlots = partsIn(relations).some((part) =>
    part.kind === 'slot' ? part.space === space : part.kind === 'view' && space === 'storage',
  );
  const hasGetters = space === 'storage' && equivalence.getters.length > 0;
  return new LayoutMatch(layouts, pairs, !relatesSlots && !hasGetters);
}

/** Lines for the numbers that the two keep in different ways: one in storage and one in its code, say. */
export function acrossSpaces(equivalence: LinkedEquivalence): Expr[] {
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
