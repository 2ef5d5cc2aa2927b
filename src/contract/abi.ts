import { keccak_256 } from '@noble/hashes/sha3.js';
import { bytesToHex, utf8ToBytes } from '../base/bytes.ts';
import { cached, cacheKey } from '../base/cache.ts';
import type { Datum } from '../base/json.ts';
import { once } from '../base/once.ts';
import type { Abi, AbiEntry, AbiFunction, AbiType, Parameter, ValueType } from './contract.ts';

const MAX_NESTING = 64;

export function keccakHex(text: string): string {
  return bytesToHex(keccak_256(utf8ToBytes(text)));
}

/** For a whole file or program, where Keccak in JavaScript is slower than looking it up by SHA-256. */
export const cachedKeccakHex = (bytes: Uint8Array): string =>
  cached('keccaks', cacheKey(bytes), () => bytesToHex(keccak_256(bytes)));

export const selectorOfSignature = (signature: string): bigint =>
  BigInt(`0x${keccakHex(signature).slice(0, 8)}`);

/** The spelling that signatures use: `uint256`, `(address,bytes)[2]`. */
export function abiTypeName(type: AbiType): string {
  switch (type.kind) {
    case 'uint':
    case 'int':
      return `${type.kind}${type.bits}`;
    case 'fixedBytes':
      return `bytes${type.bits / 8}`;
    case 'array':
      return `${abiTypeName(type.element)}[${type.length ?? ''}]`;
    case 'tuple':
      return `(${type.fields.map((field) => abiTypeName(field.type)).join(',')})`;
    default:
      return type.kind;
  }
}

/**
 * Reads `uint`, `int48`, `address`, `bool`, `bytes4` and the like; undefined for any other name.
 */
export function parseValueType(name: string): ValueType | undefined {
  if (name === 'address' || name === 'address payable') return { kind: 'address', bits: 160 };
  if (name === 'bool') return { kind: 'bool', bits: 8 };
  const [, kind, size = '256'] =
    /^(uint|int|bytes)([1-9]\d*)?$/.exec(name === 'byte' ? 'bytes1' : name) ?? [];
  const bits = Number(size) * (kind === 'bytes' ? 8 : 1);
  if (kind === undefined || bits > 256 || bits % 8 !== 0) return undefined;
  return { kind: kind === 'bytes' ? 'fixedBytes' : (kind as 'uint' | 'int'), bits };
}

/**
 * An elementary type as the compiler prints it. A fixed-point number is the integer that holds it.
 */
export function parseElementaryType(
  name: string,
): ValueType | { kind: 'bytes' | 'string' } | undefined {
  if (name === 'bytes' || name === 'string') return { kind: name };
  return parseValueType(name.replace(/^(u?)fixed(\d+)x\d+$/, '$1int$2'));
}

export const EXTERNAL_FUNCTION: ValueType = { kind: 'fixedBytes', bits: 192 };

/** Reads ABI JSON. The selectors of a library spell structs, enums and contracts by their names. */
export function readAbi(json: Datum, isLibrary = false): Abi {
  const items = json.items();
  const ofType = (type: string): Datum[] =>
    items.filter((item) => (item.find('type')?.string() ?? 'function') === type);
  // A run looks at few entries, and each costs a hash.
  const events = once(() =>
    ofType('event').map((item) => {
      const entry = readEntry(item, false);
      return item.find('anonymous')?.boolean()
        ? entry
        : { ...entry, topic: BigInt(`0x${keccakHex(entry.signature)}`) };
    }),
  );
  const errors = once(() =>
    ofType('error').map((item) => {
      const entry = readEntry(item, false);
      return { ...entry, selector: selectorOfSignature(entry.signature) };
    }),
  );
  return {
    functions: ofType('function').map((item) => {
      const entry = readEntry(item, isLibrary);
      const selector = once(() => selectorOfSignature(entry.signature));
      return {
        ...entry,
        get selector() {
          return selector();
        },
        outputs: readParameters(item.find('outputs')),
        mutability: mutabilityOf(item),
      };
    }),
    get events() {
      return events();
    },
    get errors() {
      return errors();
    },
    constructorInputs: readParameters(ofType('constructor').at(0)?.find('inputs')),
    hasFallback: ofType('fallback').length > 0,
    hasPayableFallback: ofType('fallback').some((item) => mutabilityOf(item) === 'payable'),
    hasReceive: ofType('receive').length > 0,
  };
}

function readEntry(item: Datum, byName: boolean): AbiEntry {
  const name = item.get('name').string();
  const inputs = readParameters(item.find('inputs'));
  return { name, signature: name + spellList(item.find('inputs'), byName), inputs };
}

function spellList(parameters: Datum | undefined, byName: boolean): string {
  const spell = (parameter: Datum): string => {
    const named = byName
      ? /^(?:struct|enum|contract) (.+)/.exec(parameter.find('internalType')?.string() ?? '')?.[1]
      : undefined;
    const type = parameter
      .get('type')
      .string()
      .replace(/^(u?int)(?=$|\[)/, '$1256');
    return named ?? type.replace(/^tuple/, () => spellList(parameter.get('components'), byName));
  };
  return `(${(parameters?.items() ?? []).map(spell).join(',')})`;
}

function mutabilityOf(item: Datum): AbiFunction['mutability'] {
  const stated = item.find('stateMutability');
  if (!stated)
    return item.find('constant')?.boolean()
      ? 'view'
      : item.find('payable')?.boolean()
        ? 'payable'
        : 'nonpayable';
  return (
    (['pure', 'view', 'nonpayable', 'payable'] as const).find((name) => name === stated.value) ??
    stated.expected('a mutability')
  );
}

export function readParameters(list: Datum | undefined, depth = 0): Parameter[] {
  return (list?.items() ?? []).map((parameter) => ({
    name: parameter.find('name')?.string() ?? '',
    type: readType(parameter, parameter.get('type').string(), depth),
    ...(parameter.find('indexed')?.boolean() && { indexed: true }),
  }));
}

function readType(parameter: Datum, name: string, depth: number): AbiType {
  if (depth > MAX_NESTING) parameter.fail(`this type is nested more than ${MAX_NESTING} deep`);
  const array = /\[(\d{0,15})\]$/.exec(name);
  if (array) {
    const element = readType(parameter, name.slice(0, array.index), depth + 1);
    return array[1] === ''
      ? { kind: 'array', element }
      : { kind: 'array', element, length: Number(array[1]) };
  }
  if (name === 'tuple')
    return { kind: 'tuple', fields: readParameters(parameter.get('components'), depth + 1) };
  if (name === 'function') return EXTERNAL_FUNCTION;
  return parseElementaryType(name) ?? libraryType(parameter, name);
}

/**
 * Only the ABI of a library has other names. Before 0.5.11 an enum or a contract is known just to
 * take a word.
 */
function libraryType(parameter: Datum, name: string): ValueType {
  const internalType = parameter.find('internalType')?.string() ?? '';
  if (internalType.startsWith('enum ')) return { kind: 'uint', bits: 8 };
  if (internalType.startsWith('contract ')) return { kind: 'address', bits: 160 };
  if (/ storage$|^[A-Z]|\./.test(name)) return { kind: 'uint', bits: 256 };
  return parameter.get('type').fail(`\`${name}\` is not an ABI type`);
}

export function holdsByte(type: AbiType): boolean {
  if (type.kind === 'tuple') return type.fields.some((field) => holdsByte(field.type));
  return type.kind === 'array' ? holdsByte(type.element) : type.kind === 'uint' && type.bits === 8;
}
