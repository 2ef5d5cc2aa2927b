// The entries of mappings that literal slots stand for, where the optimizer has left their keys only in the source.
import { type Entry, entryHash, isSlotOf } from '../evm/index.ts';
import { bytesToInt, keccakBytes, wordsToHex } from '../term/index.ts';
import { basesOf, descendants, nodesIn, rationalValue, typeStringOf } from './ast.ts';
import type { AstNode, Contract, StorageField, StorageType } from './contract.ts';

/** Entries of nested mappings grow with the square of the keys, and each costs a hash. */
const MAX_NESTED_ENTRIES = 10_000;

const leftAligned = (bytes: Buffer): bigint[] => (bytes.length <= 32 ? [bytesToInt(Buffer.concat([bytes], 32))] : []);

/** The words that a constant expression may stand for as a key. A text may be a `bytes32`, or be hashed, which is how roles are named. */
function keysOf(node: AstNode): bigint[] {
  const type = typeStringOf(node);
  if (node.nodeType === 'EnumDefinition') return nodesIn(node, 'members').map((_, i) => BigInt(i));
  if (node.nodeType === 'YulLiteral') return node.kind === 'number' ? [BigInt(String(node.value))] : [];
  if (node.nodeType === 'Literal' && type.startsWith('literal_string')) {
    const text = Buffer.from(String(node.hexValue), 'hex');
    return [keccakBytes(text), ...leftAligned(text)];
  }
  const [, sign, bits] = (node.memberName === 'max' && /^(u?)int(\d+)$/.exec(type)) || [];
  if (bits) return [(1n << BigInt(Number(bits) - (sign ? 0 : 1))) - 1n];
  const hex = node.nodeType === 'Literal' ? /^0x([\da-f_]+)$/i.exec(String(node.value))?.[1].replaceAll('_', '') : undefined;
  if (hex) return [BigInt(`0x${hex}`), ...leftAligned(Buffer.from(hex, 'hex'))];
  const whole = rationalValue(node);
  return whole === undefined ? [] : [BigInt.asUintN(256, whole)];
}

/** In the contract and its bases, and in the constants, enums and functions that those name. */
function keysIn(contract: Contract): bigint[] {
  const bases = basesOf(contract);
  const declarations = new Set(bases);
  const keys = new Set<bigint>();
  for (const declaration of declarations) {
    for (const node of descendants(declaration)) {
      for (const key of keysOf(node)) keys.add(key);
      const named = typeof node.referencedDeclaration === 'number' ? contract.declaration(node.referencedDeclaration) : undefined;
      if (named && named.nodeType !== 'ContractDefinition' && bases.every(({ id }) => id !== named.scope)) declarations.add(named);
    }
  }
  return [...keys];
}

/** An entry of a mapping, after the entries that hold that mapping. */
interface Candidate {
  readonly entries: readonly Entry[];
  readonly hash: bigint;
  readonly type: StorageType;
}

function mappingsIn(type: StorageType, slot: bigint): { slot: bigint; value: StorageType }[] {
  if (type.kind === 'mapping') return [{ slot, value: type.value }];
  return type.kind === 'struct' ? type.members.flatMap((member) => mappingsIn(member.type, slot + member.slot)) : [];
}

function candidatesAt(type: StorageType, start: bigint, keys: readonly bigint[], outer: readonly Entry[] = []): Candidate[] {
  return mappingsIn(type, start).flatMap(({ slot, value }) =>
    keys.map((key): Candidate => ({ entries: [...outer, [key, slot]], hash: entryHash([key, slot]), type: value })));
}

function candidatesFor(fields: readonly StorageField[], keys: readonly bigint[]): Candidate[] {
  const outer = fields.flatMap(({ type, slot }) => candidatesAt(type, slot, keys));
  const nesting = outer.filter(({ type }) => mappingsIn(type, 0n).length > 0);
  if (nesting.length * keys.length > MAX_NESTED_ENTRIES) return outer;
  return [...outer, ...nesting.flatMap(({ type, hash, entries }) => candidatesAt(type, hash, keys, entries))];
}

const candidates = new WeakMap<Contract, readonly Candidate[]>();

function candidatesIn(contract: Contract): readonly Candidate[] {
  const fields = (contract.storage ?? []).filter(({ type }) => mappingsIn(type, 0n).length > 0);
  if (!candidates.has(contract)) candidates.set(contract, fields.length > 0 ? candidatesFor(fields, keysIn(contract)) : []);
  return candidates.get(contract)!;
}

export function entriesBehind(literals: readonly bigint[], contracts: readonly Contract[]): Entry[] {
  return literals.flatMap((literal) => {
    // A member of a struct lies a little past the literal that the code holds.
    const start = Buffer.from(wordsToHex(32, [literal]).slice(2, 48), 'hex');
    const holders = contracts.filter(({ creation, runtime }) => Buffer.from((creation ?? runtime).bytes).includes(start));
    return holders.flatMap(candidatesIn).filter(({ hash }) => isSlotOf(literal, hash)).flatMap(({ entries }) => entries);
  });
}
