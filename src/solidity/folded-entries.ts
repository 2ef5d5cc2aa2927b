// The hashes that literal slots stand for, where the optimizer has left their keys only in the source.
import { isSlotOf } from '../evm/index.ts';
import { bytesToInt, keccakBytes, wordsToHex } from '../term/index.ts';
import { parseValueType } from './abi.ts';
import { basesOf, descendants, nodesIn, typeStringOf } from './ast.ts';
import { valueOf } from './constants.ts';
import type { AstNode, Contract, StorageType } from './contract.ts';
import { slotsOf } from './storage-layout.ts';

/** Entries of nested mappings grow with a power of the keys, and each costs a hash. */
const MAX_NESTED_ENTRIES = 20_000;
/** How many elements of an array are looked into. */
const MAX_ELEMENTS = 8n;

export const hashOfWords = (words: readonly bigint[]): bigint =>
  keccakBytes(Buffer.from(wordsToHex(32 * words.length, words), 'hex'));
export const leftAligned = (bytes: Uint8Array): bigint[] => (bytes.length <= 32 ? [bytesToInt(Buffer.concat([bytes], 32))] : []);

/** What `f.selector` or `type(I).interfaceId` comes to. */
function selectorAt(node: AstNode, contract: Contract): bigint | undefined {
  if (node.memberName !== 'selector' && node.memberName !== 'interfaceId') return undefined;
  const [object] = nodesIn(node, 'expression');
  const named = contract.declaration((nodesIn(object, 'arguments').at(0) ?? object).referencedDeclaration as number);
  const selectors = named
    ? [named, ...nodesIn(named, 'nodes')].map(({ functionSelector = '' }) => BigInt(`0x0${functionSelector as string}`))
    : [];
  return selectors.reduce((id, selector) => id ^ selector, 0n);
}

/** The words that a constant expression may stand for as a key. A text may be a `bytes32`, or be hashed, which is how roles are named. */
function keysOf(node: AstNode, contract: Contract): bigint[] {
  if (node.nodeType === 'EnumDefinition') return nodesIn(node, 'members').map((_, i) => BigInt(i));
  if (node.nodeType === 'YulLiteral') return node.kind === 'number' ? [BigInt(String(node.value))] : [];
  const isNumber = node.nodeType === 'Literal' && !typeStringOf(node).startsWith('literal_string');
  const hex = isNumber ? /^0x([\da-f_]+)$/i.exec(String(node.value))?.[1].replaceAll('_', '') : undefined;
  if (hex) return [BigInt(`0x${hex}`), ...leftAligned(Buffer.from(hex, 'hex'))];
  const value = typeStringOf(node) === '' ? undefined : (selectorAt(node, contract) ?? valueOf(node, contract));
  if (value === undefined) return [];
  if (typeof value !== 'bigint') return [keccakBytes(value), ...leftAligned(value)];
  const type = parseValueType(typeStringOf(node));
  return [type?.kind === 'fixedBytes' ? value << BigInt(256 - type.bits) : BigInt.asUintN(256, value)];
}

/** In the contract and its bases, and in the constants, enums and functions that those name. */
function keysIn(contract: Contract): bigint[] {
  const bases = basesOf(contract);
  const declarations = new Set(bases);
  const keys = new Set<bigint>();
  for (const declaration of declarations) {
    for (const node of descendants(declaration)) {
      for (const key of keysOf(node, contract)) keys.add(key);
      const named = typeof node.referencedDeclaration === 'number' ? contract.declaration(node.referencedDeclaration) : undefined;
      if (named && named.nodeType !== 'ContractDefinition' && bases.every(({ id }) => id !== named.scope))
        declarations.add(named);
    }
  }
  return [...keys];
}

/** The words that were hashed on the way to a slot, the outermost first. */
export type Derivation = readonly (readonly bigint[])[];

interface Place {
  readonly type: StorageType;
  readonly slot: bigint;
  readonly derivation: Derivation;
  /** Whether a key or an index leads to it, so that a path may have another term for its slot. */
  readonly isKeyed: boolean;
}

/** The mappings, dynamic arrays and strings that lie in a place, whose contents lie at hashes. */
function hashingIn(place: Place): Place[] {
  const { type, slot } = place;
  if (type.kind === 'struct')
    return type.members.flatMap((member) => hashingIn({ ...place, type: member.type, slot: slot + member.slot }));
  if (type.kind !== 'array' || type.length === undefined)
    return ['mapping', 'array', 'bytes', 'string'].includes(type.kind) ? [place] : [];
  const count = Number(type.length < MAX_ELEMENTS ? type.length : MAX_ELEMENTS);
  const slots = Array.from({ length: count }, (_, i) => slot + BigInt(i) * slotsOf(type.element));
  return slots.flatMap((start) => hashingIn({ ...place, type: type.element, slot: start, isKeyed: true }));
}

function contentsOf({ type, slot, derivation, isKeyed }: Place, keys: readonly bigint[]): Place[] {
  const at = (words: readonly bigint[], held: StorageType): Place => ({
    type: held,
    slot: hashOfWords(words),
    derivation: [...derivation, words],
    isKeyed: isKeyed || type.kind === 'mapping',
  });
  if (type.kind === 'mapping') return keys.map((key) => at([key, slot], type.value));
  return [at([slot], type.kind === 'array' ? { ...type, length: MAX_ELEMENTS } : { kind: 'uint', bits: 256 })];
}

function hashedPlacesIn(contract: Contract): Place[] {
  let level = (contract.storage ?? []).flatMap(({ type, slot }) => hashingIn({ type, slot, derivation: [], isKeyed: false }));
  const keys = level.length > 0 ? keysIn(contract) : [];
  const costOf = (places: readonly Place[]): number =>
    places.reduce((cost, { type }) => cost + (type.kind === 'mapping' ? keys.length : 1), 0);
  let found: Place[] = [];
  do {
    const contents = level.flatMap((place) => contentsOf(place, keys));
    found = found.concat(contents);
    level = contents.flatMap(hashingIn);
  } while (level.length > 0 && found.length + costOf(level) <= MAX_NESTED_ENTRIES);
  return found;
}

const hashedPlaces = new WeakMap<Contract, readonly Place[]>();

/** The entry of a mapping, or the contents of an array, in which a literal slot lies. */
export function placeAt(literal: bigint, contract: Contract): Place | undefined {
  if (!hashedPlaces.has(contract)) hashedPlaces.set(contract, hashedPlacesIn(contract));
  return hashedPlaces.get(contract)!.find(({ slot }) => isSlotOf(literal, slot));
}
