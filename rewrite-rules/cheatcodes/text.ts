// Text, compiled code and addresses. None of it depends on the state.
import { bytesToBase64, bytesToHex, indexOfBytes, resized, utf8ToBytes } from '../../src/base/bytes.ts';
import { keccakHex } from '../../src/contract/abi.ts';
import type { Contract } from '../../src/contract/contract.ts';
import { listOf, type Value } from '../../src/contract/values.ts';
import { Bytes, createdAddress, listedSource, saltedAddress, Stuck } from '../../src/kernel/evm/index.ts';
import { apply, bytesToInt, gt, type Int, isConstant, MAX_WORD, type Symbol, WORDS } from '../../src/kernel/term/index.ts';
import { type Cheat, cheat, type Context, forgeRefusal, knownBytes, knownText, MAX_UINT64, textBytes } from './cheat.ts';
import { PARSERS } from './parsing.ts';
import { CREATE2_FACTORY } from './state.ts';

const hexOf = (value: bigint, digits: number): string => BigInt.asUintN(4 * digits, value).toString(16).padStart(digits, '0');

/** EIP-55. */
export function checksummed(address: bigint): string {
  const digits = hexOf(address, 40);
  const hash = keccakHex(digits);
  return `0x${digits.replace(/[a-f]/g, (letter, i: number) => (hash[i] >= '8' ? letter.toUpperCase() : letter))}`;
}

const symbols = new Map<string, Symbol>();

/** The text that `spell` makes of a word, `size` bytes long or in that range. For a symbolic word its parts are functions that models compute. */
export function textOfWord(name: string, size: number | readonly [number, number], spell: (word: bigint) => string, word: Int): Bytes {
  if (isConstant(word)) return textBytes(spell(word));
  const [least, most] = typeof size === 'number' ? [size, size] : size;
  const part = (label: string, range: Symbol['range'], compute: (text: Uint8Array) => bigint): Int => {
    if (!symbols.has(label)) symbols.set(label, { name: label, range, compute: ([value]) => compute(utf8ToBytes(spell(value)).subarray(0, most)) });
    return apply(symbols.get(label)!, [word]);
  };
  const length = least === most ? BigInt(most) : part(`${name}.length`, { lo: BigInt(least), hi: BigInt(most) }, (text) => BigInt(text.length));
  const wordAt = (i: number): Int => part(`${name}.${i}`, WORDS, (text) => bytesToInt(resized(text.subarray(32 * i), 32)));
  return Bytes.window(listedSource(Math.ceil(most / 32), wordAt), 0n, length);
}

function spelling(type: string, size: number | [number, number], spell: (word: bigint) => string): Cheat {
  return cheat(`toString(${type} value): string`, ({ value }) => ({ gives: [textOfWord(`toString.${type}`, size, spell, value)] }));
}

/** A function of known texts. It reverts where `compute` gives nothing. */
function onText(signature: string, compute: (...texts: string[]) => Value | string | undefined): Cheat {
  return cheat<Record<string, Bytes>>(signature, (args, { path }) => {
    const result = compute(...Object.values(args).map((text) => knownText(text, path, `the text given to ${signature.split('(')[0]}`)));
    return result === undefined ? { reverts: 'the text cannot be parsed' } : { gives: [typeof result === 'string' ? textBytes(result) : result] };
  });
}

/** As in Rust, an empty delimiter stands before and after each character. */
const split = (text: string, delimiter: string): string[] => (delimiter === '' ? ['', ...Array.from(text), ''] : text.split(delimiter));

const urlSafe = (base64: string): string => base64.replaceAll('+', '-').replaceAll('/', '_');

/** The cases of other letters differ between versions of Unicode. */
function ascii(text: string): string {
  if (/\P{ASCII}/u.test(text)) throw new Stuck('the case of text that is not ASCII is changed');
  return text;
}

/** The contracts that `Name`, `File.sol` or `path/File.sol:Name` may mean. There is at least one. */
export function contractsCalled(artifact: string, { harness }: Context): Contract[] {
  const form = /^(?:([^.:][^:]*\.sol)(?::|$))?([\w$]*)$/.exec(harness.files.artifactAt(artifact) ?? artifact);
  if (!form) throw new Stuck(`\`${artifact}\` names a contract by a version or by a file on disk, which is not supported`);
  const [, file = '', named] = form;
  const ending = `/${file}`;
  const inFile = harness.contracts.filter(({ id, name }) => file === '' || `/${id}`.endsWith(`${ending}:${name}`));
  const found = file !== '' && !named ? inFile : inFile.filter(({ name }) => name === named);
  if (found.length === 0) throw new Stuck(`no compiled contract is called \`${artifact}\``);
  return found;
}

function compiled(name: string, part: 'creation' | 'runtime'): Cheat {
  return cheat<{ artifact: Bytes }>(`${name}(string artifact): bytes`, ({ artifact }, context) => {
    const text = knownText(artifact, context.path, 'the name of a contract');
    if (context.harness.hasUncheckedArtifacts) throw new Stuck(`${name} is not supported under \`unchecked_cheatcode_artifacts\``);
    const [contract, namesake] = contractsCalled(text, context);
    if (namesake) throw new Stuck(`more than one compiled contract is called \`${text}\``);
    if (contract.hasOtherBuilds) throw new Stuck(`\`${text}\` is compiled in several ways, and forge chooses one by the test that asks`);
    const code = context.harness.codeOf(contract, part);
    return code.length === 0n ? { reverts: 'the contract has no code' } : { gives: [code] };
  });
}

export const textCheats: readonly Cheat[] = [
  spelling('uint256', [1, 78], String),
  spelling('int256', [1, 78], String),
  spelling('bool', [4, 5], (value) => String(value !== 0n)),
  spelling('address', 42, checksummed),
  spelling('bytes32', 66, (value) => `0x${hexOf(value, 64)}`),
  cheat<{ data: Bytes }>('toString(bytes data): string', ({ data }, { path }) =>
    ({ gives: [textBytes(`0x${bytesToHex(knownBytes(data, path, 'the data given to toString'))}`)] })),
  cheat<{ data: Bytes }>('toBase64(bytes data): string', ({ data }, { path }) =>
    ({ gives: [textBytes(bytesToBase64(knownBytes(data, path, 'the data given to toBase64')))] })),
  onText('toBase64(string text): string', (text) => bytesToBase64(utf8ToBytes(text))),
  cheat<{ data: Bytes }>('toBase64URL(bytes data): string', ({ data }, { path }) =>
    ({ gives: [textBytes(urlSafe(bytesToBase64(knownBytes(data, path, 'the data given to toBase64URL'))))] })),
  onText('toBase64URL(string text): string', (text) => urlSafe(bytesToBase64(utf8ToBytes(text)))),
  onText('toLowercase(string text): string', (text) => ascii(text).toLowerCase()),
  onText('toUppercase(string text): string', (text) => ascii(text).toUpperCase()),
  onText('trim(string text): string', (text) => text.replace(/^\p{White_Space}+|\p{White_Space}+$/gu, '')),
  onText('replace(string text, string from, string to): string', (text, from, to) => split(text, from).join(to)),
  onText('split(string text, string delimiter): string[]', (text, delimiter) => listOf(split(text, delimiter).map(textBytes))),
  onText('contains(string text, string part): bool', (text, part) => BigInt(text.includes(part))),
  onText('indexOf(string text, string part): uint256', (text, part) => (text.includes(part) ? BigInt(indexOfBytes(utf8ToBytes(text), utf8ToBytes(part))) : MAX_WORD)),
  ...PARSERS.flatMap(([name, type, parse]) => (type === 'string' ? [] : onText(`parse${name}(string text): ${type}`, parse))),

  compiled('getCode', 'creation'),
  compiled('getDeployedCode', 'runtime'),
  cheat('computeCreateAddress(address deployer, uint256 nonce): address', ({ deployer, nonce }, context) =>
    forgeRefusal(gt(nonce, MAX_UINT64), 'a nonce must be below 2^64', context) ?? { gives: [createdAddress(deployer, nonce)] }),
  cheat('computeCreate2Address(bytes32 salt, bytes32 codeHash, address deployer?): address', ({ salt, codeHash, deployer = CREATE2_FACTORY }, { path }) =>
    ({ gives: [saltedAddress(deployer, salt, codeHash, path)] })),
];
