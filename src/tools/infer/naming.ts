// Names for a draft's arguments and variables.
import type { Parameter } from '../../contract/contract.ts';
import type { Node } from '../../kernel/term/index.ts';
import { isBuiltInConstant } from '../../lang/act/built-ins.ts';
import { ENVIRONMENT } from '../../lang/act/state-names.ts';

/** Words that the grammar would read as something else. */
const RESERVED = new Set([
  'if',
  'then',
  'else',
  'and',
  'or',
  'not',
  'implies',
  'xor',
  'mod',
  'div',
  'forall',
  'exists',
  'sum',
  'where',
  'nothing',
  'true',
  'false',
  '_',
  'Int',
  'Bool',
  'Bytes',
  'String',
  'WordStack',
  'EOA',
]);
const NAMES_BY_TYPE: Readonly<Partial<Record<string, string>>> = {
  address: 'who',
  uint: 'id',
  bool: 'flag',
  bytes: 'data',
  string: 'text',
  array: 'items',
};

const isReserved = (name: string): boolean =>
  RESERVED.has(name) || ENVIRONMENT.has(name) || isBuiltInConstant(name);

/** The first candidate that is free, or else the last with a number. */
export function freeName(
  candidates: readonly string[],
  isTaken: (name: string) => boolean,
): string {
  const isFree = (name: string): boolean =>
    /^[A-Za-z_$]/.test(name) && !isReserved(name) && !isTaken(name);
  const stem = candidates.findLast((name) => /^[A-Za-z_$]/.test(name)) ?? 'Value';
  let name = candidates.find(isFree);
  for (let number = 2; name === undefined; number++) name = [`${stem}${number}`].find(isFree);
  return name;
}

/** The ABI's own names. Getters and some functions have none. */
export function argumentNames(inputs: readonly Parameter[]): string[] {
  const names: string[] = [];
  const isAlone = ({ type }: Parameter): boolean =>
    inputs.filter((other) => other.name === '' && other.type.kind === type.kind).length === 1;
  for (const input of inputs) {
    const stem = NAMES_BY_TYPE[input.type.kind] ?? 'key';
    const candidates =
      input.name === ''
        ? [isAlone(input) ? stem : `${stem}1`, `${stem}2`, `${stem}3`]
        : [input.name, `${input.name}_`];
    names.push(
      freeName(
        candidates,
        (name) =>
          names.includes(name) || inputs.some((other) => other !== input && other.name === name),
      ),
    );
  }
  return names;
}

/** `TotalSupply` for `_totalSupply`, `s_total_supply` and `TOTAL_SUPPLY`. */
export function capitalised(name: string): string {
  const words = name.replace(/^[sim]_(?=.)/, '').split(/[^A-Za-z\d]+/);
  return words
    .map(
      (word) =>
        word.charAt(0).toUpperCase() +
        (/[a-z]/.test(word) ? word.slice(1) : word.slice(1).toLowerCase()),
    )
    .join('');
}

/** What one entry of a mapping or an array is called: `Balance` for `balances` and `balanceOf`. */
export function singular(name: string): string {
  return capitalised(name)
    .replace(/(?<=.)Of$/, '')
    .replace(/(?<=..)ies$/, 'y')
    .replace(/(?<=ss|sh|ch|x)es$/, '')
    .replace(/(?<=..[^sui])s$/, '');
}

/** A hash of typed data is called after its type. */
export function nameForTerm({ op, symbol }: Node, text: string): string {
  if (op === 'keccak')
    return text.startsWith('keccak(packed(2, 0x1901)')
      ? 'Digest'
      : `${/^keccak\(keccak\("(?:EIP712)?([A-Z]\w*)\(/.exec(text)?.[1] ?? ''}Hash`;
  return symbol.name === 'ecrecover' ? 'Signer' : op === 'div' ? 'Quotient' : 'Amount';
}

const ROLES: Readonly<Partial<Record<string, string>>> = {
  CALLER_ID: 'Caller',
  ACCT_ID: 'Own',
  ORIGIN_ID: 'Origin',
  0: 'Zero',
};

/** How a key tells an entry from its like: the `To` of `ToBalance`. */
export const roleOf = (key: string): string =>
  ROLES[key] ?? (/^[\w$.]{1,20}$/.test(key) && !key.startsWith('0x') ? capitalised(key) : '');
