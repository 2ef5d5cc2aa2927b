// Any bytes that a caller can send, well-formed or not.
import {
  LENGTHS,
  selectsNoFunction,
  staticWords,
  unknownCalldata,
} from '../contract/abi-encoding.ts';
import type { Abi, AbiFunction, Parameter } from '../contract/contract.ts';
import { isValueType } from '../contract/storage-layout.ts';
import { Bytes, PROVED, type Source, STATED, unknownSource } from '../kernel/evm/index.ts';
import type { ClaimPath } from '../kernel/proof/index.ts';
import {
  apply,
  div,
  eq,
  isConstant,
  isNode,
  ite,
  mod,
  mul,
  type Node,
  variable,
  WORDS,
} from '../kernel/term/index.ts';
import type { Party } from './scene.ts';

/** The bytes that each dynamic argument has to itself, unless a path needs another encoding. */
const USUAL_ROOM = 256n;

/**
 * Any bytes. What stands at an offset that may lie across words is left open, where the exact term
 * would have a case for each byte.
 */
function looseSource(name: string): Source {
  const exact = unknownSource(name);
  return {
    wordAt(offset, path) {
      const residue = path.simplify(mod(offset, 32n));
      if (isConstant(residue)) return exact.wordAt(offset, path);
      return ite(
        eq(residue, 0n),
        exact.wordAt(mul(32n, div(offset, 32n)), path),
        apply({ name: `${name} across`, range: WORDS }, [offset]),
      );
    },
  };
}

/**
 * Any bytes in the place of the arguments. Goals show the word of a value by its parameter's name.
 */
function anyEncoding(
  name: string,
  inputs: readonly Parameter[],
  label: string,
  path: ClaimPath,
): Bytes {
  const source = looseSource(`${name} of ${label}`);
  const size = variable(`size of the ${name} of ${label}`, LENGTHS);
  const offsets: Node[] = [];
  let position = 0n;
  for (const input of inputs) {
    const [word, words] = [source.wordAt(32n * position, path), staticWords(input.type)];
    if (input.name && isValueType(input.type)) path.name(word, `${input.name} of ${label}`);
    if (words === undefined && isNode(word)) offsets.push(word);
    position += BigInt(words ?? 1);
  }
  // At offset 0 the length of the data would be the first argument, which makes models huge.
  const startOf = (i: number): bigint => 32n * position + USUAL_ROOM * BigInt(i);
  if (offsets.length > 0)
    path.prefer?.([...offsets, size].map((unknown, i) => [unknown, startOf(i)]));
  return Bytes.window(source, 0n, size);
}

/** The calldata of any call of a function, or without one, all calldata that selects none. */
export function anyCalldata(
  abi: Abi,
  selected: AbiFunction | undefined,
  label: string,
  path: ClaimPath,
): { data: Bytes; encoded: Bytes } {
  if (selected) {
    const encoded = anyEncoding('calldata', selected.inputs, label, path);
    return { data: Bytes.concat(Bytes.ofInt(selected.selector, 4), encoded), encoded };
  }
  const data = unknownCalldata(`calldata of ${label}`, path);
  path.assume(selectsNoFunction(abi, data, path), PROVED.case);
  return { data, encoded: data };
}

/**
 * What follows the creation code. A proxy is declared with its implementation, which is its first
 * address.
 */
export function anyCreationArguments(
  { contract, implementation }: Party,
  label: string,
  path: ClaimPath,
): Bytes {
  const inputs = contract!.abi.constructorInputs;
  const encoded = anyEncoding('arguments', inputs, label, path);
  const logicAt = inputs.findIndex(({ type }) => type.kind === 'address');
  if (implementation !== undefined && logicAt >= 0) {
    const position = inputs
      .slice(0, logicAt)
      .reduce((words, { type }) => words + (staticWords(type) ?? 1), 0);
    path.assume(eq(encoded.load(BigInt(32 * position), path), implementation), STATED);
  }
  return encoded;
}
