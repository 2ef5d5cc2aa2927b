// Vyper's layouts, as its versions 0.3 and 0.4 print them. Vyper packs nothing, hashes a mapping's
// slot before its key, and keeps a dynamic array or a string in the slots after its length.
import type { Datum } from '../base/json.ts';
import type { Range } from '../kernel/term/index.ts';
import { parseElementaryType } from './abi.ts';
import type { AbiType, Immutable, StorageField, StorageType, ValueType } from './contract.ts';
import { isValueType, slotsOf } from './storage-layout.ts';
import { ADDRESS, rangeOf, UINT256 } from './values.ts';

const WORD: ValueType = { kind: 'fixedBytes', bits: 256 };
const DECIMAL: ValueType = { kind: 'int', bits: 168 };

/** The code reads and writes the whole slot, and takes it to hold a value of the type. */
function inWholeSlot(type: ValueType): ValueType {
  if (type.kind === 'fixedBytes') return WORD;
  return type.bits === 256
    ? type
    : { kind: type.kind, bits: 256, declared: type, kept: rangeOf(type) };
}

function structOf(
  parts: readonly (readonly [string, StorageType])[],
): StorageType & { kind: 'struct' } {
  let slots = 0n;
  const members = parts.map(([name, type]) => {
    const member = { name, type, slot: slots, offset: 0 };
    slots += slotsOf(type);
    return member;
  });
  return { kind: 'struct', members, slots };
}

function withLength(most: bigint, name: string, element: StorageType, count: bigint): StorageType {
  const kept: Range = { lo: 0n, hi: most };
  const struct = structOf([
    ['length', { ...UINT256, kept }],
    [name, { kind: 'array', element, length: count }],
  ]);
  return { ...struct, indexed: struct.members[1] };
}

const COMMENT_OR_STRING = /#.*|("""|'''|"|')(?:\\[^]|[^\\])*?\1/g;

/** Comments and strings may look like declarations. */
const codeOf = (source: string): string => source.replace(COMMENT_OR_STRING, '');

/** A layout names a type without its module, so the source's own is meant only if it uses no namesake. */
const isOwnName = (name: string, source: string): boolean =>
  /^\w+$/.test(name) &&
  !new RegExp(String.raw`\.\s*${name}\b`).test(source.replace(/^(import|from) .*/gm, ''));

/** The fields of a struct that the source declares, each as it is written. */
function declaredFields(name: string, source: string): string[][] | undefined {
  const body = new RegExp(
    String.raw`^struct ${name}\s*:.*\n((?:(?:[ \t].*)?\r?(?:\n|$))+)`,
    'm',
  ).exec(source)?.[1];
  const lines = body?.matchAll(/^\s+(\w+)\s*:\s*(.*\S)/gm);
  return lines && [...lines].map(([, field, type]) => [field, type]);
}

/** A size is a number, or in a struct's own text a constant that is one. */
function sizeOf(text: string, source: string): bigint | undefined {
  const constant = /^\w+$/.test(text)
    ? new RegExp(String.raw`^${text}\s*:.*=\s*(\d+)\s*$`, 'm').exec(source)?.[1]
    : undefined;
  return /^\d+$/.test(constant ?? text) ? BigInt(constant ?? text) : undefined;
}

function valueTypeNamed(name: string, source: string): ValueType | undefined {
  const elementary = name === 'decimal' ? DECIMAL : parseElementaryType(name);
  if (elementary) return isValueType(elementary) ? elementary : undefined;
  // From 0.4 on, an imported interface goes by its file.
  if (/\.(vyi?|json)$/.test(name)) return ADDRESS;
  const declares = (words: string): boolean =>
    isOwnName(name, source) &&
    new RegExp(String.raw`^(?:${words}) .*\b${name}\b`, 'm').test(source);
  if (declares('enum|flag')) return UINT256;
  return declares('interface|import|from') ? ADDRESS : undefined;
}

/** Nothing if the text and the source do not tell how it lies. */
function typeNamed(spelled: string, source: string): StorageType | undefined {
  const text = spelled.replace(/ declaration object/g, '').trim();
  const [, keyText, valueText] = /^HashMap\[([^,]+),(.*)\]$/.exec(text) ?? [];
  if (keyText) {
    const key: AbiType | undefined = /^(String|Bytes)\[/.test(keyText)
      ? { kind: 'bytes' }
      : valueTypeNamed(keyText, source);
    const value = typeNamed(valueText, source) ?? unknownType(valueText.trim());
    return key && { kind: 'mapping', key, value, hashesSlotFirst: true };
  }
  const [, outer, sizeText] = /^(.*)[[,]\s*(\w+)\]$/.exec(text) ?? [];
  const size = outer === undefined ? undefined : sizeOf(sizeText, source);
  if (size !== undefined) {
    if (outer === 'String' || outer === 'Bytes')
      return withLength(size, 'words', WORD, (size + 31n) / 32n);
    const isDynamic = text[outer.length] === ',';
    const element = typeNamed(isDynamic ? outer.replace(/^DynArray\[/, '') : outer, source);
    return (
      element &&
      (isDynamic
        ? withLength(size, 'items', element, size)
        : { kind: 'array', element, length: size })
    );
  }
  const fields = isOwnName(text, source) ? declaredFields(text, source) : undefined;
  const parts = fields?.map(([name, type]) => [name, typeNamed(type, source)!] as const);
  if (parts) return parts.every(([, type]) => type) ? structOf(parts) : undefined;
  const value = valueTypeNamed(text, source);
  return value && inWholeSlot(value);
}

const unknownType = (name: string): ValueType => ({ ...UINT256, standsFor: name });

/** Whether the type is or leads to one that may take more slots than the one that it is given. */
export const hasUnknownSize = (type: StorageType): boolean =>
  type.kind === 'mapping'
    ? hasUnknownSize(type.value)
    : isValueType(type) && type.standsFor !== undefined;

interface Variable {
  readonly name: string;
  readonly entry: Datum;
  /** The text of the file that declares it, or nothing. */
  readonly source: string;
}

/** From 0.4 on, the variables of a module stand under its name. */
function variablesIn(layout: Datum | undefined, source: string): Variable[] {
  return (layout?.entries() ?? []).flatMap(([name, entry]) =>
    typeof entry.find('type')?.value === 'string'
      ? { name, entry, source }
      : variablesIn(entry, ''),
  );
}

/** `ownSource` is the contract's text, which alone tells what its structs hold. It may be empty. */
export function vyperFields(layout: Datum | undefined, ownSource: string): StorageField[] {
  return variablesIn(layout, codeOf(ownSource)).map(({ name, entry, source }) => {
    const text = entry.get('type').string();
    const type =
      text === 'nonreentrant lock' ? UINT256 : (typeNamed(text, source) ?? unknownType(text));
    return { name, slot: entry.get('slot').natural(), offset: 0, type };
  });
}

/** They follow the code, word by word. One that takes several words has a name for each. */
export function vyperImmutables(
  layout: Datum | undefined,
  codeLength: number,
  ownSource: string,
): Immutable[] {
  return variablesIn(layout, codeOf(ownSource)).flatMap(({ name, entry, source }) => {
    const [start, words] = [
      codeLength + entry.get('offset').count(),
      entry.get('length').count() / 32,
    ];
    const type = valueTypeNamed(entry.get('type').string(), source);
    if (type && words === 1) return { name, type, offsets: [start] };
    return Array.from({ length: words }, (_, i) => ({
      name: `${name}$${i}`,
      type: WORD,
      offsets: [start + 32 * i],
    }));
  });
}
