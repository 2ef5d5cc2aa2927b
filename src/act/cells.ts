// The state of an account by name: storage, transient storage and immutables.
import { type Path, strangerCodeSize, type World } from '../evm/index.ts';
import { constantNamed } from '../solidity/constants.ts';
import type { Contract } from '../solidity/contract.ts';
import { type Place, placeOf, readPlace, wholeSlot } from '../solidity/storage-place.ts';
import { fromWord, type Value } from '../solidity/values.ts';
import { InputError } from '../source/input-error.ts';
import { didYouMean } from '../source/suggest.ts';
import { eq, type Int, ite } from '../term/index.ts';
import { constantVocabulary } from './constants.ts';
import type { Evaluator } from './evaluate.ts';
import { dottedName, rootName } from './names.ts';
import type { Party } from './scene.ts';
import { isDefinedBy, isReference, type Reference, type Vocabulary } from './scope.ts';
import type { Expression } from './syntax.ts';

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
  if (space !== 'code') return readPlace(place, account[space], path);
  return path.simplify(fromWord(place.type as Parameters<typeof fromWord>[0], account.code.bytes.load(place.slot, path)));
}

export function stateNames(contract: Contract | undefined): string[] {
  return contract
    ? [contract.storage ?? [], contract.transientStorage ?? [], contract.runtime.immutables].flat().map(({ name }) => name)
    : [];
}

export const immutablePlace = ({ name, type, offsets }: Contract['runtime']['immutables'][number]): Place => ({
  slot: BigInt(offsets[0]),
  offset: 0n,
  type,
  steps: [name],
});

/** Of variables with one name, which private ones in base contracts can have, the most derived is meant. */
function cellNamed(party: Party, name: string): Cell | undefined {
  const { contract } = party;
  for (const [space, fields] of [
    ['storage', contract?.storage],
    ['transient', contract?.transientStorage],
  ] as const) {
    const field = fields?.findLast((candidate) => candidate.name === name);
    if (field) return { party, space, place: placeOf(field) };
  }
  const immutable = contract?.runtime.immutables.find((candidate) => candidate.name === name);
  return immutable && { party, space: 'code', place: immutablePlace(immutable) };
}

type CellReference = Reference & Omit<Cell, 'place'>;

function referenceTo(cell: Cell, world: () => World, path: Path): CellReference {
  return { ...cell, kind: 'reference', read: (place) => readCell({ ...cell, place }, world(), path) };
}

function slotCell(party: Party, space: Space, slot: Expression, evaluator: Evaluator): Cell {
  return { party, space, place: wholeSlot(evaluator.word(evaluator.int(slot), slot.span)) };
}

/** `slot(e)` and `transient(e)`, for slots that have no name. */
function rawCell(party: Party, name: string, args: readonly Expression[], evaluator: Evaluator): Cell | undefined {
  return (name === 'slot' || name === 'transient') && args.length === 1
    ? slotCell(party, name === 'slot' ? 'storage' : name, args[0], evaluator)
    : undefined;
}

function codeSizeOf(world: World, address: Int): Int {
  const unknown = world.strangers === undefined ? 0n : strangerCodeSize(world.strangers, address);
  return world.accounts.reduce((others, account) => ite(eq(address, account.address), account.code.size, others), unknown);
}

const ACCOUNT_FACTS = new Map<string, (world: World, address: Int, path: Path) => Int>([
  ['balance', ({ balances }, address, path) => balances.read(address, path)],
  ['nonce', ({ nonces }, address, path) => nonces.read(address, path)],
  ['codeSize', codeSizeOf],
]);

/** Lets expressions read a world: `total`, `Token.balanceOf[who]`, `slot(5)`, `balance(who)`. What no variable is named after may be a constant. */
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
  const cellOf = (expression: Expression, evaluator: Evaluator): Cell | undefined => {
    const named = expression.kind === 'call' ? expression.callee : expression;
    const { party, name } = ownerOf(named);
    if (!party) return undefined;
    if (expression.kind === 'call') return rawCell(party, name, expression.args, evaluator);
    return cellNamed(party, name);
  };
  const constants = constantVocabulary(
    () => self().contract,
    (name) => partyNamed(name)?.contract,
  );
  return {
    evaluate(expression, evaluator) {
      const { path } = evaluator;
      if (expression.kind === 'call' && expression.callee.kind === 'name' && expression.args.length === 1) {
        if (isDefinedBy(evaluator.scope.vocabularies, `${expression.callee.name}(_)`)) return undefined;
        const read = ACCOUNT_FACTS.get(expression.callee.name);
        if (read) return read(world(), evaluator.word(evaluator.int(expression.args[0]), expression.span, 160), path);
      }
      const cell = cellOf(expression, evaluator);
      if (cell) return referenceTo(cell, world, path);
      const constant = constants.evaluate(expression, evaluator);
      if (constant !== undefined || expression.kind !== 'member') return constant;
      const { party, name } = ownerOf(expression);
      if (party) throw unknownState(party, name, expression.member);
      return undefined;
    },
    typeOf(expression, scope) {
      const { party, name } = ownerOf(expression);
      return (party && cellNamed(party, name)?.place.type) ?? constants.typeOf?.(expression, scope);
    },
    names: () => [...stateNames(self().contract), ...constants.names()],
  };
}

function unknownState({ contract, name: account }: Party, name: string, { span }: Pick<Expression, 'span'>): InputError {
  if (!contract) return new InputError(`${account} holds no code, and so no storage`, span);
  const hint = contract.storage
    ? didYouMean(name, stateNames(contract))
    : ' Its layout is not known, so write the slot as a number or a hash.';
  return new InputError(`${contract.name} has no state variable \`${name}\`.${hint}`, span);
}

const isConstantKey = (key: Expression, { contract }: Party): boolean =>
  contract !== undefined && constantNamed(contract, dottedName(key) ?? []) !== undefined;

/** The key of a storage entry. Its first name is the account's variable even where an argument shadows it; any other expression is a slot. */
export function keyCell(key: Expression, party: Party, world: () => World, evaluator: Evaluator): Cell {
  const root = rootName(key);
  const cell = root === undefined ? undefined : cellNamed(party, root);
  if (!cell) {
    if (root !== undefined && !root.startsWith('#') && !evaluator.scope.has(root) && !isConstantKey(key, party))
      throw unknownState(party, root, key);
    const raw =
      key.kind === 'call' && key.callee.kind === 'name' ? rawCell(party, key.callee.name, key.args, evaluator) : undefined;
    return raw ?? slotCell(party, 'storage', key, evaluator);
  }
  const follow = (part: Expression): Reference => {
    if (part.kind !== 'member' && part.kind !== 'index') return referenceTo(cell, world, evaluator.path);
    const object = follow(part.object);
    const next = evaluator.located(part.span, () =>
      part.kind === 'member' ? evaluator.member(object, part) : evaluator.index(object, part),
    );
    if (!isReference(next)) throw new InputError('this has no slot of its own; list the variable that holds it', part.span);
    return next;
  };
  return { ...cell, place: follow(key).place };
}
