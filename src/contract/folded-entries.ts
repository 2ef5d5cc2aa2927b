// The hashes that literal slots stand for, where the optimizer has left their keys only in the
// source.
import { hexToBytes, resized } from '../base/bytes.ts';
import { type Guess, upTo, wordsGuess } from '../kernel/evm/index.ts';
import { bytesToInt, keccakBytes } from '../kernel/term/index.ts';
import { parseValueType } from './abi.ts';
import { basesOf, descendants, nodesIn, typeStringOf } from './ast.ts';
import { valueOf } from './constants.ts';
import type { AstNode, Contract, StorageType } from './contract.ts';
import { isValueType, slotsOf } from './storage-layout.ts';
import { UINT256 } from './values.ts';

/** How many elements of an array are looked into, besides those at the keys. */
const FIRST_ELEMENTS = upTo(8);
const MAX_LENGTH = 1n << 32n;

const leftAligned = (bytes: Uint8Array): bigint[] =>
  bytes.length <= 32 ? [bytesToInt(resized(bytes, 32))] : [];

/** What `f.selector` or `type(I).interfaceId` comes to. */
function selectorAt(node: AstNode, contract: Contract): bigint | undefined {
  if (node.memberName !== 'selector' && node.memberName !== 'interfaceId') return undefined;
  const [object] = nodesIn(node, 'expression');
  const named = contract.declaration(
    (nodesIn(object, 'arguments').at(0) ?? object).referencedDeclaration as number,
  );
  const selectors = named
    ? [named, ...nodesIn(named, 'nodes')].map(({ functionSelector = '' }) =>
        BigInt(`0x0${functionSelector as string}`),
      )
    : [];
  return selectors.reduce((id, selector) => id ^ selector, 0n);
}

/**
 * The words that a constant expression may stand for as a key. A text may be a `bytes32`, or be
 * hashed, which is how roles are named.
 */
function keysOf(node: AstNode, contract: Contract): bigint[] {
  if (node.nodeType === 'EnumDefinition') return nodesIn(node, 'members').map((_, i) => BigInt(i));
  if (node.nodeType === 'YulLiteral')
    return node.kind === 'number' ? [BigInt(String(node.value))] : [];
  const isNumber = node.nodeType === 'Literal' && !typeStringOf(node).startsWith('literal_string');
  const hex = isNumber
    ? /^0x([\da-f_]+)$/i.exec(String(node.value))?.[1].replaceAll('_', '')
    : undefined;
  if (hex)
    return [BigInt(`0x${hex}`), ...(hex.length % 2 === 0 ? leftAligned(hexToBytes(hex)) : [])];
  const value =
    typeStringOf(node) === '' ? undefined : (selectorAt(node, contract) ?? valueOf(node, contract));
  if (value === undefined) return [];
  if (typeof value !== 'bigint') return [keccakBytes(value), ...leftAligned(value)];
  const type = parseValueType(typeStringOf(node));
  return [
    type?.kind === 'fixedBytes' ? value << BigInt(256 - type.bits) : BigInt.asUintN(256, value),
  ];
}

/** In the contract and its bases, and in the constants, enums and functions that those name. */
export function constantKeysIn(contract: Contract): bigint[] {
  const bases = basesOf(contract);
  const declarations = new Set(bases);
  const keys = new Set<bigint>();
  for (const declaration of declarations) {
    for (const node of descendants(declaration)) {
      for (const key of keysOf(node, contract)) keys.add(key);
      const named =
        typeof node.referencedDeclaration === 'number'
          ? contract.declaration(node.referencedDeclaration)
          : undefined;
      if (
        named &&
        named.nodeType !== 'ContractDefinition' &&
        bases.every(({ id }) => id !== named.scope)
      )
        declarations.add(named);
    }
  }
  return [...keys];
}

interface Place {
  readonly type: StorageType;
  readonly slot: bigint;
  /** The hash that it lies at or past. */
  readonly under?: Guess;
}

/** The mappings, dynamic arrays and strings that lie in a place, whose contents lie at hashes. */
function* hashingIn(place: Place, keys: readonly bigint[]): Generator<Place> {
  const { type, slot } = place;
  if (type.kind === 'struct') {
    for (const member of type.members)
      yield* hashingIn({ ...place, type: member.type, slot: slot + member.slot }, keys);
  } else if (type.kind === 'array' && type.length !== undefined) {
    if (isValueType(type.element)) return;
    for (const index of new Set([...FIRST_ELEMENTS, ...keys]))
      if (index < type.length)
        yield* hashingIn(
          { ...place, type: type.element, slot: slot + index * slotsOf(type.element) },
          keys,
        );
  } else if (!isValueType(type)) yield place;
}

function contentsOf({ type, slot, under }: Place, keys: readonly bigint[]): Required<Place>[] {
  const at = (words: readonly bigint[], held: StorageType): Required<Place> => {
    const guess = wordsGuess(words, under);
    return { type: held, slot: guess.value, under: guess };
  };
  if (type.kind === 'mapping') return keys.map((key) => at([key, slot], type.value));
  return [at([slot], type.kind === 'array' ? { ...type, length: MAX_LENGTH } : UINT256)];
}

/**
 * The hashes of the layout's arrays and of its entries at the keys, the outermost first. A struct
 * that holds itself has no last.
 */
export function* hashedPlacesIn(contract: Contract, keys: readonly bigint[]): Generator<Guess> {
  const places: Place[] = (contract.storage ?? []).map(({ type, slot }) => ({ type, slot }));
  for (const place of places) {
    for (const holder of hashingIn(place, keys)) {
      const contents = contentsOf(holder, keys);
      places.push(...contents);
      yield* contents.map(({ under }) => under);
    }
  }
}
