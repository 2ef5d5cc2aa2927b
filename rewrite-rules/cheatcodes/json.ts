// Values from JSON, at a path of keys and indices such as `.tokens[0].name`.
import { abiTypeName, parseElementaryType } from '../../src/contract/abi.ts';
import { encode, tupleOf, tupleType } from '../../src/contract/abi-encoding.ts';
import type { AbiType } from '../../src/contract/contract.ts';
import { listOf, type Value } from '../../src/contract/values.ts';
import { Bytes, Stuck } from '../../src/kernel/evm/index.ts';
import { type Cheat, cheat, type Context, knownText, textBytes } from './cheat.ts';
import { allOrNothing, type Parser, PARSERS } from './parsing.ts';

/** Each string and key starts with `s`. A number is its text after an `n`, so that it keeps its digits. */
type Json = string | boolean | null | Json[] | { [key: string]: Json };

const LITERAL = /"(?:\\.|[^"\\])*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
const STEP = /\.([A-Za-z_][\w-]*)|\[(0|[1-9]\d*)\]|\['([\w -]+)'\]/g;

function parsed(text: string): Json {
  // forge refuses half a surrogate pair, which JavaScript takes.
  if (/\\u[dD][89a-fA-F]/.test(text)) throw new Stuck('the JSON escapes a surrogate');
  try {
    JSON.parse(text);
    return JSON.parse(text.replace(LITERAL, (literal) => (literal[0] === '"' ? `"s${literal.slice(1)}` : `"n${literal}"`))) as Json;
  } catch {
    throw new Stuck('the text to parse is not JSON');
  }
}

const isObject = (json: Json | undefined): json is Record<string, Json> => typeof json === 'object' && json !== null && !Array.isArray(json);
const keysOf = (object: Record<string, Json>): string[] => Object.keys(object).map((key) => key.slice(1));

function selected(whole: Json, path: string): Json | undefined {
  const steps = path.replace(/^\.$|^\$/, '');
  if (steps.replace(STEP, '') !== '') throw new Stuck(`the JSON path \`${path}\` has more than plain keys and indices`);
  return [...steps.matchAll(STEP)].reduce<Json | undefined>((json, [, key, index, quoted]) => {
    if (json === undefined) return undefined;
    if (index !== undefined && Array.isArray(json)) return json.at(Number(index));
    if (index === undefined && isObject(json)) return json[`s${key ?? quoted}`];
    throw new Stuck(`the JSON path \`${path}\` does not fit the value`);
  }, whole);
}

/** It reverts where `compute` gives nothing. */
function onJson(signature: string, compute: (json: Json | undefined, context: Context) => Value | undefined): Cheat {
  return cheat<{ text: Bytes; key?: Bytes }>(signature, ({ text, key }, context) => {
    const [whole, path] = [parsed(knownText(text, context.path, 'the JSON')), key ? knownText(key, context.path, 'the JSON path') : '$'];
    const value = compute(selected(whole, path), context);
    return value === undefined ? { reverts: 'the JSON has no such value' } : { gives: [value] };
  });
}

function coerced(json: Json | undefined, [, type, parse]: Parser): Value | undefined {
  if (json === undefined) return undefined;
  if (typeof json === 'object') throw new Stuck(`a JSON value that is no string, number or truth value is read as ${type}`);
  if (typeof json === 'boolean') return parse(String(json));
  if (type !== 'string') return parse(json.slice(1));
  if (!/^(s|n\d+$)/.test(json)) throw new Stuck('a JSON number that is not plain is read as a string');
  return textBytes(json.slice(1));
}

function typedReaders(parser: Parser): Cheat[] {
  const [name, type] = parser;
  return [
    onJson(`parseJson${name}(string text, string key): ${type}`, (json) => coerced(json, parser)),
    onJson(`parseJson${name}Array(string text, string key): ${type}[]`, (json) => {
      if (json !== undefined && !Array.isArray(json)) throw new Stuck('a JSON value that is no array is read as one');
      const items = json && allOrNothing(json.map((item) => coerced(item, parser)));
      return items && listOf(items);
    }),
  ];
}

interface Typed {
  readonly type: AbiType;
  readonly value: Value;
}

function guessedType(json: string): string {
  if (json[0] === 'n') return json[1] === '-' ? 'int256' : 'uint256';
  if (/^s0x([\da-fA-F]{2})*$/.test(json)) return ({ 43: 'address', 67: 'bytes32' } as Record<number, string>)[json.length] ?? 'bytes';
  // forge takes a string of a number that does not fit 64 bits for that number.
  if (/^s[+-]?(0[xXoObB]|[\d_]{19})/.test(json)) throw new Stuck('a JSON string may be taken for a number');
  return 'string';
}

/** forge orders an object by a struct with its keys if it finds one, and else by the alphabet. */
function fieldOrder(keys: string[], { harness }: Context): string[] {
  const sorted = keys.toSorted();
  if (harness.structs().some((order) => order.toSorted().join() === sorted.join() && order.join() !== sorted.join())) {
    throw new Stuck('a JSON object has the keys of a struct whose members are not in the order of the alphabet');
  }
  return sorted;
}

function guessed(json: Json, context: Context): Typed {
  if (json === null || typeof json === 'boolean') return { type: parseElementaryType('uint256')!, value: BigInt(json === true) };
  if (typeof json === 'string') {
    // forge pads hexadecimal text to whole bytes, but for what may be meant as an address.
    const text = /^s0x[\da-fA-F]([\da-fA-F]{2})*$/.test(json) && json.length !== 42 ? `s0x0${json.slice(3)}` : json;
    const name = guessedType(text);
    const value = coerced(text, PARSERS.find(([, type]) => type === name)!);
    if (value === undefined) throw new Stuck('a JSON number does not fit a word');
    return { type: parseElementaryType(name)!, value };
  }
  const members = isObject(json) ? fieldOrder(keysOf(json), context).map((key) => json[`s${key}`]) : json;
  const parts = members.map((member) => guessed(member, context));
  const values = parts.map(({ value }) => value);
  if (isObject(json) && parts.length > 0) return { type: tupleType(parts.map(({ type }) => ({ name: '', type }))), value: tupleOf(values) };
  if (isObject(json) || new Set(parts.map(({ type }) => abiTypeName(type))).size > 1) throw new Stuck('the JSON has an empty object, or an array of several types');
  return { type: { kind: 'array', element: parts.at(0)?.type ?? { kind: 'bytes' } }, value: listOf(values) };
}

export const jsonCheats: readonly Cheat[] = [
  ...PARSERS.flatMap(typedReaders),
  onJson('keyExists|keyExistsJson(string text, string key): bool', (json) => BigInt(json !== undefined)),
  onJson('parseJsonKeys(string text, string key): string[]', (json) => (isObject(json) ? listOf(keysOf(json).map(textBytes)) : undefined)),
  onJson('parseJson(string text, string key?): bytes', (json, context) => {
    if (json === undefined) return Bytes.empty;
    const { type, value } = guessed(json, context);
    return encode(tupleType([{ name: '', type }]), tupleOf([value]), context.path);
  }),
];
