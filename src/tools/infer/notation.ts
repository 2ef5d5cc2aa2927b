// Terms as people write them: hashes by what was hashed, conditions on flags, and constants in the
// base that suits them.
import { bytesToLatin1, hexToBytes, utf8ToBytes } from '../../base/bytes.ts';
import type { Contract } from '../../contract/contract.ts';
import {
  add,
  bitLength,
  type Bool,
  hasOp,
  type Int,
  isConstant,
  joinFields,
  keccakBytes,
  linear,
  mul,
  type Node,
  not,
  ownRange,
  type Preimage,
  preimageOf,
  print,
  type Term,
  weightedSum,
  wordSize,
} from '../../kernel/term/index.ts';
import { ENVIRONMENT } from '../../lang/act/state-names.ts';
import { literal } from './phrases.ts';

export interface Notation {
  nameOf(node: Node, text: (term: Term) => string): string | undefined;
  /** Whether a variable is of type `bool`. */
  isFlag(term: Term): boolean;
  readonly contract: Contract;
}

const QUOTED_OR_NUMBER =
  /"[^"]*"|packed\((\d+), (0x[\da-f]+|\d+)\)|keccak\((0x[\da-f]{64}(?:, [^()]*|, packed\([^()]*\))?)\)|-2 \^ (\d+)\b|(?<![\w$.])\d{10,}\b/g;

const bytesOf = (value: bigint, size: number): Uint8Array =>
  hexToBytes(
    BigInt.asUintN(8 * size, value)
      .toString(16)
      .padStart(2 * size, '0'),
  );
const isWords = (data: Uint8Array): boolean => /^[\x20-\x7e]+$/.test(bytesToLatin1(data));

function numberText(digits: string): string {
  const [, mantissa, zeros] = /^(\d*?)(0*)$/.exec(digits)!;
  if (zeros.length >= 6) return `${mantissa}e${zeros.length}`;
  return zeros.length >= 3 ? digits : `0x${BigInt(digits).toString(16)}`;
}

/** The printer writes constants in decimal, and hashed text as numbers. */
function withReadableConstants(text: string): string {
  return text.replace(
    QUOTED_OR_NUMBER,
    (found, size?: string, packed?: string, hashed?: string, power?: string) => {
      if (found.startsWith('"')) return found;
      if (power !== undefined)
        return Number(power) % 8 === 7 ? `minSInt${Number(power) + 1}` : found;
      if (size !== undefined) {
        const data = bytesOf(BigInt(packed!), Number(size));
        return isWords(data)
          ? literal(data)
          : `packed(${size}, ${BigInt(packed!) < 10n ? packed : `0x${BigInt(packed!).toString(16)}`})`;
      }
      if (hashed === undefined) return numberText(found);
      const [, first, rest = ''] = /^(\w+)(?:, (.*))?$/.exec(hashed)!;
      const [head, tail] = [bytesOf(BigInt(first), 32), withReadableConstants(rest)];
      if (isWords(head) && /^("|$)/.test(tail))
        return `keccak(${literal(head).slice(0, -1)}${tail.slice(1) || '"'})`;
      return `keccak(${[first, tail].filter(Boolean).join(', ')})`;
    },
  );
}

const HASHED_LITERAL = /keccak256\(\s*(?:bytes\(\s*)?["']([ !#-&(-[\]-~]{1,200})["']/g;
const literalsByContract = new WeakMap<Contract, ReadonlyMap<bigint, string>>();

/**
 * The compiler computes the hashes of roles and type names itself, and only the source still says
 * what was hashed.
 */
function hashedLiterals(contract: Contract): ReadonlyMap<bigint, string> {
  if (!literalsByContract.has(contract)) {
    const texts = [...contract.sources.values()].flatMap(({ file }) =>
      [...file.text.matchAll(HASHED_LITERAL)].map(([, text]) => text),
    );
    literalsByContract.set(
      contract,
      new Map(texts.map((text) => [keccakBytes(utf8ToBytes(text)), `keccak("${text}")`])),
    );
  }
  return literalsByContract.get(contract)!;
}

/**
 * The values that lie side by side in hashed data, wherever the words cut them. Nothing if they
 * overlap.
 */
function piecesOf({ size, words }: Preimage): { value: Int; size: number }[] | undefined {
  const whole = words.reduce<Int>(
    (high, word, i) => add(mul(high, 1n << BigInt(8 * wordSize(size, i))), word),
    0n,
  );
  const { atoms, coefficients, constant } = linear(joinFields(whole, ownRange));
  const fields = atoms
    .map((atom, i) => ({
      atom,
      weight: coefficients[i],
      low: (bitLength(coefficients[i]) - 1) / 8,
    }))
    .sort((a, b) => b.low - a.low);
  const pieces: { value: Int; size: number }[] = [];
  let top = size;
  const constantDownTo = (low: number): void => {
    for (let count = Math.min(32, top - low); count > 0; count = Math.min(32, top - low)) {
      top -= count;
      pieces.push({ value: BigInt.asUintN(8 * count, constant >> BigInt(8 * top)), size: count });
    }
  };
  for (const { atom, weight, low } of fields) {
    const { lo, hi } = atom.range;
    if (
      constant < 0n ||
      !Number.isInteger(low) ||
      weight !== 1n << BigInt(8 * low) ||
      lo < 0n ||
      typeof hi !== 'bigint'
    )
      return undefined;
    const width = Math.ceil(bitLength(hi) / 8);
    if (
      width > 32 ||
      low + width > top ||
      BigInt.asUintN(8 * width, constant >> BigInt(8 * low)) !== 0n
    )
      return undefined;
    constantDownTo(low + width);
    pieces.push({ value: atom, size: width });
    top = low;
  }
  constantDownTo(0);
  return pieces;
}

function hashText(node: Node, text: (term: Term) => string): string | undefined {
  const preimage = preimageOf(node);
  const isPacked = preimage.words.some(
    (word) => !isConstant(word) && linear(word).coefficients.some((weight) => weight % 256n === 0n),
  );
  const pieces = isPacked || preimage.size % 32 !== 0 ? piecesOf(preimage) : undefined;
  return (
    pieces &&
    `keccak(${pieces.map(({ value, size }) => (size === 32 ? text(value) : `packed(${size}, ${isConstant(value) ? value : text(value)})`)).join(', ')})`
  );
}

function flagText(
  node: Node,
  notation: Notation,
  text: (term: Term) => string,
): string | undefined {
  const test = node.op === 'not' ? (not(node) as Node) : node;
  if ((test.op !== 'eq' && test.op !== 'le') || !notation.isFlag(test.args[0])) return undefined;
  const isSet = (test.op === 'eq' && test.args[1] === 1n) === (test === node);
  return `${isSet ? '' : 'not '}${text(test.args[0])}`;
}

/**
 * Between two terms, the smaller stands on the left, and in an equation the environment's name on
 * the right.
 */
function comparisonText(node: Node, text: (term: Term) => string): string | undefined {
  const test = node.op === 'not' ? (not(node) as Node) : node;
  if (test.op !== 'eq' && test.op !== 'le') return undefined;
  const [form, limit] = test.args as [Int, bigint];
  const { atoms, coefficients } = linear(form);
  const [left, right] = [1n, -1n].map((sign) =>
    weightedSum(
      atoms,
      coefficients.map((weight) => (weight * sign > 0n ? weight * sign : 0n)),
    ),
  );
  if (right === 0n && limit < -1n)
    return `${text(left)} ${(test.op === 'eq' ? ['==', '=/='] : ['<=', '>'])[Number(test !== node)]} ${text(limit)}`;
  if (right === 0n && node.op === 'le' && limit === 0n && ownRange(left).lo === 0n)
    return `${text(left)} == 0`;
  if (left === 0n || right === 0n) return undefined;
  const isStrict = test.op === 'le' && limit === -1n;
  const constant = isStrict ? 0n : limit;
  const [low, high] = [
    text(constant < 0n ? add(left, -constant) : left),
    text(constant > 0n ? add(right, constant) : right),
  ];
  if (test.op === 'le')
    return test === node
      ? `${low} ${isStrict ? '<' : '<='} ${high}`
      : `${high} ${isStrict ? '<=' : '<'} ${low}`;
  return (ENVIRONMENT.has(low) ? [high, low] : [low, high]).join(test === node ? ' == ' : ' =/= ');
}

function choiceText(
  { args: [condition, ifTrue, ifFalse] }: Node,
  notation: Notation,
  text: (term: Term) => string,
): string {
  if (
    ifTrue === 1n &&
    ifFalse === 0n &&
    hasOp(condition, 'eq') &&
    notation.isFlag(condition.args[0]) &&
    condition.args[1] === 1n
  )
    return text(condition.args[0]);
  return `(if ${text(condition as Bool)} then ${text(ifTrue)} else ${text(ifFalse)})`;
}

export function written(term: Term, notation: Notation): string {
  const nameOf = (node: Node, text: (part: Term) => string): string | undefined => {
    const name = notation.nameOf(node, text);
    if (name !== undefined) return name;
    if (node.op === 'keccak') return hashText(node, text);
    if (node.op === 'ite') return choiceText(node, notation, text);
    if (node.op === 'apply' && /^(sha256|ripemd160)_\d+$/.test(node.symbol.name)) {
      const [digest, size] = node.symbol.name.split('_');
      return `${digest}(${node.args.map((word, i) => (wordSize(Number(size), i) === 32 ? text(word) : `packed(${wordSize(Number(size), i)}, ${text(word)})`)).join(', ')})`;
    }
    return flagText(node, notation, text) ?? comparisonText(node, text);
  };
  return withReadableConstants(print(term, { nameOf })).replace(
    /\b0x[\da-f]{56,64}\b/g,
    (digits) => hashedLiterals(notation.contract).get(BigInt(digits)) ?? digits,
  );
}
