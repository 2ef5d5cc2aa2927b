// The pieces of Solidity that every exported test is made of.
import { host } from '#host';
import { VM } from '../../../rewrite-rules/cheatcodes/index.ts';
import { checksummed } from '../../../rewrite-rules/cheatcodes/text.ts';
import { bytesToHex, bytesToLatin1, sameBytes, utf8ToBytes } from '../../base/bytes.ts';
import type { Contract } from '../../contract/contract.ts';
import type { Bytes, Path } from '../../kernel/evm/index.ts';
import type { Counterexample } from '../../kernel/proof/index.ts';
import { wordsToHex } from '../../kernel/term/index.ts';

/** A counterexample that forge could not be made to repeat. */
export class NotExportable extends Error {}

export type Failure = NonNullable<Counterexample['failure']>;

export const address = (value: bigint): string =>
  value < 1n << 128n ? `address(0x${value.toString(16)})` : checksummed(value);
export const word = (value: bigint): string =>
  value < 1n << 128n ? String(value) : `0x${wordsToHex(32, [value])}`;
export const data = (bytes: Uint8Array): string => `hex"${bytesToHex(bytes)}"`;

/** Whatever is not plain ASCII is escaped, so that a user's text cannot end the literal. */
export function text(content: string): string {
  const escape = (character: string): string =>
    `\\x${wordsToHex(1, [BigInt(character.charCodeAt(0))])}`;
  return `"${bytesToLatin1(utf8ToBytes(content)).replace(/[^ -~]|["\\]/g, escape)}"`;
}

const codePoint = (character: string): string => character.codePointAt(0)!.toString(16);

export const comment = (content: string): string =>
  `// ${content.replace(/[^ -~]/gu, (character) => `\\u{${codePoint(character)}}`)}`;

export const identifier = (name: string): string =>
  name.replace(/[^ -~]/gu, (character) => `u${codePoint(character)}_`).replace(/\W+/g, '_');

export function bytesOf(content: Bytes, path: Path): Uint8Array {
  const bytes = content.toArray(path);
  if (!bytes) throw new NotExportable('its data is too long');
  return bytes;
}

/**
 * Calldata by its signature and words, if it is a plain call of one of the contract's functions.
 */
export function calldata(bytes: Uint8Array, contract: Contract | undefined): string {
  const hex = bytesToHex(bytes);
  const abi =
    bytes.length >= 4
      ? contract?.abi.functions.find(({ selector }) => selector === BigInt(`0x${hex.slice(0, 8)}`))
      : undefined;
  const isPlain =
    abi &&
    contract!.kind !== 'library' &&
    bytes.length === 4 + 32 * abi.inputs.length &&
    abi.inputs.every(({ type }) => 'bits' in type);
  if (!isPlain) return data(bytes);
  const args = abi.inputs.map(({ type }, i) => {
    const value = BigInt(`0x${hex.slice(8 + 64 * i, 72 + 64 * i)}`);
    if (type.kind === 'address' && value >> 160n === 0n) return address(value);
    if (type.kind === 'bool' && value <= 1n) return String(value === 1n);
    return type.kind === 'int' ? `int256(${BigInt.asIntN(256, value)})` : `uint256(${word(value)})`;
  });
  return `abi.encodeWithSignature(${[text(abi.signature), ...args].join(', ')})`;
}

/** The name by which forge knows the contract, wherever its file lies. */
export const artifactOf = ({ file, name }: Contract): string =>
  text(`${host.paths.basename(file.path)}:${name}`);

const CHEATCODES = [
  'chainId(uint256) external',
  'coinbase(address) external',
  'deal(address, uint256) external',
  'etch(address, bytes calldata) external',
  'fee(uint256) external',
  'getCode(string calldata) external view returns (bytes memory)',
  'getDeployedCode(string calldata) external view returns (bytes memory)',
  'getRecordedLogs() external returns (Log[] memory)',
  'lastCallGas() external view returns (uint64, uint64, uint64, int64, uint64)',
  'load(address, bytes32) external view returns (bytes32)',
  'mockCalls(address, bytes calldata, bytes[] calldata) external',
  'prank(address, address) external',
  'prevrandao(uint256) external',
  'recordLogs() external',
  'roll(uint256) external',
  'setBlockhash(uint256, bytes32) external',
  'setNonceUnsafe(address, uint64) external',
  'store(address, bytes32, bytes32) external',
  'txGasPrice(uint256) external',
  'warp(uint256) external',
];

export const indented = (lines: readonly string[]): string[] =>
  lines.map((line) => line && `    ${line}`);
export const block = (head: string, body: readonly string[]): string[] => [
  `${head} {`,
  ...indented(body),
  '}',
];

/** Functions by name. One is written only if the test uses it. */
export type Helpers = Readonly<Record<string, readonly string[]>>;

export interface TestParts {
  readonly members: readonly (readonly string[])[];
  readonly helpers: Helpers;
  /** Contracts whose present code the test runs, if forge has compiled them. */
  readonly artifacts: readonly Contract[];
  /** Code as it was, by the name of its constant. */
  readonly codes: ReadonlyMap<string, Uint8Array>;
}

function refuting(statement: string, artifacts: readonly Contract[]): string[] {
  return block('function refuted() private view', [
    `string memory reason = ${text(`fails: ${statement}`)};`,
    ...[...new Set(artifacts)].map((contract) => {
      const note = text(` (${contract.name} as exported: forge has not compiled it)`);
      return `try vm.getCode(${artifactOf(contract)}) {} catch { reason = string(abi.encodePacked(reason, ${note})); }`;
    }),
    'revert(reason);',
  ]);
}

export function testFile(
  name: string,
  story: readonly string[],
  statement: string,
  { members, helpers, artifacts, codes }: TestParts,
): string {
  const parts = [...members, refuting(statement, artifacts)];
  const isUsed = (helper: string): boolean =>
    parts
      .flat()
      .some((line) => !line.startsWith('//') && new RegExp(`(?<![\\w."])${helper}\\(`).test(line));
  for (const [helper, lines] of Object.entries(helpers)) if (isUsed(helper)) parts.push(lines);
  const used = CHEATCODES.filter((signature) =>
    parts.flat().some((line) => line.includes(`vm.${signature.split('(')[0]}(`)),
  );
  const log = used.some((signature) => signature.includes('Log[]'))
    ? ['struct Log { bytes32[] topics; bytes data; address emitter; }']
    : [];
  return [
    '// SPDX-License-Identifier: UNLICENSED',
    'pragma solidity >=0.8.0;',
    '',
    ...story.map(comment),
    '',
    ...block(`interface ${name}Vm`, [...log, ...used.map((signature) => `function ${signature};`)]),
    '',
    ...block(`contract ${name}`, [
      `${name}Vm constant vm = ${name}Vm(${address(VM)});`,
      ...parts.flatMap((lines) => [
        '',
        ...lines.map((line) => line.replaceAll('Vm.Log[]', `${name}Vm.Log[]`)),
      ]),
      '',
      ...[...codes].map(([constant, code]) => `bytes constant ${constant} = ${data(code)};`),
    ]),
    '',
  ].join('\n');
}

export const CODE_HELPERS: Helpers = {
  creationCode: block(
    'function creationCode(string memory artifact, bytes memory asExported) private view returns (bytes memory)',
    [
      'try vm.getCode(artifact) returns (bytes memory code) { return code; } catch { return asExported; }',
    ],
  ),
};

/** Gives each piece of code a constant, once. */
export class CodeTable {
  readonly codes = new Map<string, Uint8Array>();

  constantFor(code: Uint8Array): string {
    const known = [...this.codes].find(([, other]) => sameBytes(code, other))?.[0];
    if (!known) this.codes.set(`CODE_${this.codes.size + 1}`, code);
    return known ?? `CODE_${this.codes.size}`;
  }
}
