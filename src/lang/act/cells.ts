// The state of an account by name: storage, transient storage and immutables.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { constantNamed } from '../../contract/constants.ts';
import type { Contract } from '../../contract/contract.ts';
import { stateVariableNamed } from '../../contract/state-variables.ts';
import { type Place, placeOf, readPlace, wholeSlot } from '../../contract/storage-place.ts';
import { fromWord, type Value } from '../../contract/values.ts';
import { type Path, unknownCodeSize, type World } from '../../kernel/evm/index.ts';
import { eq, type Int, ite } from '../../kernel/term/index.ts';
import { builtIns, isBuiltInConstant } from './built-ins.ts';
import { constantVocabulary } from './constants.ts';
import { ENVIRONMENT } from './environment.ts';
import type { Evaluator } from './evaluate.ts';
import { dottedName, rootName } from './names.ts';
import type { Party } from './scene.ts';
import { isDefinedBy, isReference, type Reference, type Scope, type Vocabulary } from './scope.ts';
import type { Expression } from './syntax.ts';
import { refuseNamesake, refuseUnknownType, UnclearNameError } from './unclear-names.ts';

type Space = 'storage' | 'transient' | 'code';

/** A part of an account's state, which can be read in any world. */
export interface Cell {
  readonly party: Party;
  readonly space: Space;
  /** For an immutable the slot is its offset in the code. */
  readonly place: Place;
}

export function readCell({ party, space, place }: Cell, world: World, path: Path): Value {
  const account = world.accounts[party.index];
  refuseUnknownType(place.type, undefined);
  if (space !== 'code') return readPlace(place, account[space], path);
  return path.simplify(
    fromWord(
      place.type as Parameters<typeof fromWord>[0],
      account.code.bytes.load(place.slot, path),
    ),
  );
}

export function stateNames(contract: Contract | undefined): string[] {
  return contract
    ? [contract.storage ?? [], contract.transientStorage ?? [], contract.runtime.immutables]
        .flat()
        .map(({ name }) => name)
    : [];
}

export const immutablePlace = ({
  name,
  type,
  offsets,
}: Contract['runtime']['immutables'][number]): Place => ({
  slot: BigInt(offsets[0]),
  offset: 0n,
  type,
  steps: [name],
});

/** The variable that `total` or `Base.total` names, given as its parts. */
function cellNamed(
  party: Party,
  names: readonly string[] | undefined,
  span: Span,
): Cell | undefined {
  const found = names && party.contract && stateVariableNamed(party.contract, names);
  if (!found) return undefined;
  if ('problem' in found) throw new UnclearNameError(found.problem, span);
  return {
    party,
    space: found.space,
    place: found.space === 'code' ? immutablePlace(found.field) : placeOf(found.field),
  };
}

type Selector = Expression & { kind: 'member' | 'index' };

/** `seats[room].until` as the account's variable and the selections from it, in order. */
export function selectionIn(
  expression: Expression,
  party: Party,
): { cell: Cell; selectors: Selector[] } | undefined {
  const cell = cellNamed(party, dottedName(expression), expression.span);
  if (cell) return { cell, selectors: [] };
  if (expression.kind !== 'member' && expression.kind !== 'index') return undefined;
  const outer = selectionIn(expression.object, party);
  return outer && { ...outer, selectors: [...outer.selectors, expression] };
}

type CellReference = Reference & Omit<Cell, 'place'>;

function referenceTo(cell: Cell, world: () => World, path: Path): CellReference {
  return {
    ...cell,
    kind: 'reference',
    read: (place) => readCell({ ...cell, place }, world(), path),
  };
}

function slotCell(party: Party, space: Space, slot: Expression, evaluator: Evaluator): Cell {
  return { party, space, place: wholeSlot(evaluator.word(evaluator.int(slot), slot.span)) };
}

/** `slot(e)` and `transient(e)`, for slots that have no name. */
function rawCell(
  party: Party,
  name: string,
  args: readonly Expression[],
  evaluator: Evaluator,
): Cell | undefined {
  return (name === 'slot' || name === 'transient') && args.length === 1
    ? slotCell(party, name === 'slot' ? 'storage' : name, args[0], evaluator)
    : undefined;
}

function codeSizeOf(world: World, address: Int): Int {
  const unknown =
    world.unknownCode === undefined ? 0n : unknownCodeSize(world.unknownCode, address);
  return world.accounts.reduce(
    (others, account) => ite(eq(address, account.address), account.code.size, others),
    unknown,
  );
}

const ACCOUNT_FACTS = new Map<string, (world: World, address: Int, path: Path) => Int>([
  ['balance', ({ balances }, address, path) => balances.read(address, path)],
  ['nonce', ({ nonces }, address, path) => nonces.read(address, path)],
  ['codeSize', codeSizeOf],
]);

/** Whether a function of one argument reads the state. */
export const isStateFunction = (name: string): boolean =>
  ACCOUNT_FACTS.has(name) || name === 'slot' || name === 'transient';

/**
 * Lets expressions read a world: `total`, `Token.balanceOf[who]`, `slot(5)`, `balance(who)`. What
 * no variable is named after may be a constant.
 */
export function stateVocabulary(
  self: () => Party,
  partyNamed: (name: string) => Party | undefined,
  world: () => World,
): Vocabulary {
  const ownerOf = (named: Expression): { party?: Party; name: string } => {
    if (named.kind === 'name') return { party: self(), name: named.name };
    return named.kind === 'member' && named.object.kind === 'name'
      ? { party: partyNamed(named.object.name), name: named.member.name }
      : { name: '' };
  };
  const variableOf = (expression: Expression, scope: Scope): Cell | undefined => {
    const names = dottedName(expression);
    if (!names) return undefined;
    const other = names.length > 1 ? partyNamed(names[0]) : undefined;
    if (other) return cellNamed(other, names.slice(1), expression.span);
    return scope.has(names[0]) ? undefined : cellNamed(self(), names, expression.span);
  };
  const cellOf = (expression: Expression, evaluator: Evaluator): Cell | undefined => {
    if (expression.kind !== 'call') return variableOf(expression, evaluator.scope);
    const { party, name } = ownerOf(expression.callee);
    return party && rawCell(party, name, expression.args, evaluator);
  };
  const constants = constantVocabulary(
    () => self().contract,
    (name) => partyNamed(name)?.contract,
  );
  return {
    evaluate(expression, evaluator) {
      const { path } = evaluator;
      if (
        expression.kind === 'call' &&
        expression.callee.kind === 'name' &&
        expression.args.length === 1
      ) {
        if (isDefinedBy(evaluator.scope.vocabularies, `${expression.callee.name}(_)`))
          return undefined;
        const read = ACCOUNT_FACTS.get(expression.callee.name);
        if (read)
          return read(
            world(),
            evaluator.word(evaluator.int(expression.args[0]), expression.span, 160),
            path,
          );
      }
      const cell = cellOf(expression, evaluator);
      if (cell) return referenceTo(cell, world, path);
      const constant = constants.evaluate(expression, evaluator);
      if (constant !== undefined || expression.kind !== 'member') return constant;
      const { party, name } = ownerOf(expression);
      if (party) throw unknownState(party, name, expression.member);
      return undefined;
    },
    typeOf: (expression, scope) =>
      variableOf(expression, scope)?.place.type ?? constants.typeOf?.(expression, scope),
    checkName(identifier, evaluator) {
      const { name, span } = identifier;
      const { scope } = evaluator;
      if (
        isDefinedBy(scope.vocabularies, name) &&
        (ENVIRONMENT.has(name) || variableOf({ kind: 'name', ...identifier }, scope))
      )
        throw new UnclearNameError(
          `a K rule defines \`${name}\`, which is also ${ENVIRONMENT.has(name) ? 'built in' : 'a state variable'}; rename the definition`,
          span,
        );
      if (ENVIRONMENT.has(name)) refuseNamesake(identifier, self().contract);
      else if (isBuiltInConstant(name) && !evaluator.scope.has(name))
        refuseNamesake(
          identifier,
          self().contract,
          builtIns.evaluate({ kind: 'name', ...identifier }, evaluator),
        );
    },
    names: () => [...stateNames(self().contract), ...constants.names()],
  };
}

function unknownState(
  { contract, name: account }: Party,
  name: string,
  { span }: Pick<Expression, 'span'>,
): InputError {
  if (!contract) return new InputError(`${account} holds no code, and so no storage`, span);
  const hint = contract.storage
    ? didYouMean(name, stateNames(contract))
    : ' Its layout is not known, so write the slot as a number or a hash.';
  return new InputError(`${contract.name} has no state variable \`${name}\`.${hint}`, span);
}

const isConstantKey = (key: Expression, { contract }: Party): boolean =>
  contract !== undefined && constantNamed(contract, dottedName(key) ?? []) !== undefined;

/**
 * The key of a storage entry. Its first name is the account's variable even where an argument
 * shadows it; any other expression is a slot.
 */
export function keyCell(
  key: Expression,
  party: Party,
  world: () => World,
  evaluator: Evaluator,
): Cell {
  const selection = selectionIn(key, party);
  if (!selection) {
    const root = rootName(key);
    if (
      root !== undefined &&
      !root.startsWith('#') &&
      !evaluator.scope.has(root) &&
      !isConstantKey(key, party)
    )
      throw unknownState(party, root, key);
    const raw =
      key.kind === 'call' &&
      key.callee.kind === 'name' &&
      !isDefinedBy(evaluator.scope.vocabularies, `${key.callee.name}(_)`)
        ? rawCell(party, key.callee.name, key.args, evaluator)
        : undefined;
    return raw ?? slotCell(party, 'storage', key, evaluator);
  }
  const { cell, selectors } = selection;
  const { place } = selectors.reduce<Reference>(
    (object, part) => {
      const next = evaluator.located(part.span, () =>
        part.kind === 'member' ? evaluator.member(object, part) : evaluator.index(object, part),
      );
      if (!isReference(next))
        throw new InputError(
          'this has no slot of its own; list the variable that holds it',
          part.span,
        );
      return next;
    },
    referenceTo(cell, world, evaluator.path),
  );
  return { ...cell, place };
}
