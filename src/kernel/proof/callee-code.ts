// Real bytecode for the callees of a counterexample, so that its replay trusts nothing but the EVM.
import { dequal } from 'dequal';
import { bytesToHex, hexToBytes } from '../../base/bytes.ts';
import { type Bytes, Code, type Path, type RuleTables } from '../evm/index.ts';
import { type Int, LimitError } from '../term/index.ts';
import type { Claim } from './claim.ts';

/** One call to unknown code, and what that code does. */
export interface Callee {
  readonly address: Int;
  readonly input: Bytes;
  readonly succeeds: boolean;
  readonly output: Bytes;
  readonly logs?: boolean;
  /** A write to the caller's own storage, under DELEGATECALL. */
  readonly stores?: readonly [key: Int, value: Int];
  /** Ether that it forces on its caller, by an account that destroys itself. */
  readonly forces?: readonly [payee: Int, amount: Int];
  readonly callsBack?: { readonly address: Int; readonly data: Bytes };
}

/** An opcode's name, a number to push, the place of a label to push, or the label itself. */
export type Assembly = string | bigint | { readonly to: string } | { readonly label: string };

const MAX_DATA = 4096n;

export function assemble(program: readonly Assembly[], { opcodes }: RuleTables): Uint8Array {
  const codes = new Map(opcodes.flatMap((row) => (row ? [[row.name, row.code]] : [])));
  const places = new Map<string, number>();
  const encode = (item: Assembly): number[] => {
    if (typeof item === 'string') return [codes.get(item) ?? 0xfe];
    if (typeof item === 'object' && 'label' in item) return encode('JUMPDEST');
    const digits =
      typeof item === 'bigint'
        ? item.toString(16)
        : (places.get(item.to) ?? 0).toString(16).padStart(6, '0');
    const data = hexToBytes(digits.padStart(digits.length + (digits.length % 2), '0'));
    return [codes.get(`PUSH${data.length}`)!, ...data];
  };
  program.reduce<number>((place, item) => {
    if (typeof item === 'object' && 'label' in item) places.set(item.label, place);
    return place + encode(item).length;
  }, 0);
  return Uint8Array.from(program.flatMap(encode));
}

/** Puts the data at the start of memory and pushes its length. */
function loading(data: Bytes, path: Path): Assembly[] {
  const length = path.constantOf(data.length, 'a length');
  if (length > MAX_DATA)
    throw new LimitError(`a callee would need more than ${MAX_DATA} bytes of data`);
  const offsets = Array.from({ length: Math.ceil(Number(length) / 32) }, (_, i) => BigInt(32 * i));
  return [
    ...offsets.flatMap((offset) => [
      path.constantOf(data.load(offset, path), 'data'),
      offset,
      'MSTORE',
    ]),
    length,
  ];
}

/** Creation code of 22 bytes, `PUSH20 payee SELFDESTRUCT`, as a number. */
const payingAndEnding = (payee: bigint): bigint => (((0x73n << 160n) | payee) << 8n) | 0xffn;

function acting(
  { logs, stores, forces, callsBack, succeeds, output }: Callee,
  path: Path,
): Assembly[] {
  const value = (term: Int): bigint => path.constantOf(term, 'a value');
  return [
    ...(logs ? [0n, 0n, 'LOG0'] : []),
    ...(stores ? [value(stores[1]), value(stores[0]), 'SSTORE'] : []),
    ...(forces
      ? [
          payingAndEnding(value(forces[0])),
          0n,
          'MSTORE',
          22n,
          10n,
          value(forces[1]),
          'CREATE',
          'POP',
        ]
      : []),
    ...(callsBack
      ? [
          0n,
          0n,
          ...loading(callsBack.data, path),
          0n,
          0n,
          value(callsBack.address),
          'GAS',
          'CALL',
          'POP',
        ]
      : []),
    ...loading(output, path),
    0n,
    succeeds ? 'RETURN' : 'REVERT',
  ];
}

/**
 * Code that tells calls apart by the hash of their input, and calls with the same input by a count
 * that it stores under that hash. `path` gives the counterexample's values.
 */
export function calleeCode(calls: readonly Callee[], path: Path, tables: RuleTables): Code {
  const byInput = new Map<bigint, Assembly[][]>();
  for (const call of calls) {
    const hash = path.constantOf(call.input.hash(path), 'a hash');
    byInput.set(hash, [...(byInput.get(hash) ?? []), acting(call, path)]);
  }
  const program: Assembly[] = [
    'CALLDATASIZE',
    0n,
    0n,
    'CALLDATACOPY',
    'CALLDATASIZE',
    0n,
    'KECCAK256',
  ];
  for (const [hash, answers] of byInput) {
    // Counting is a write, which a static call could not make, so it is left out where all that
    // follows is alike.
    while (answers.length > 1 && dequal(answers.at(-1), answers.at(-2))) answers.pop();
    answers.forEach((answer, turn) => {
      const next = `${hash} ${turn}`;
      const counting = [
        BigInt(turn),
        hash,
        'SLOAD',
        'GT',
        { to: next },
        'JUMPI',
        BigInt(turn + 1),
        hash,
        'SSTORE',
      ];
      program.push(
        'DUP1',
        hash,
        'EQ',
        'ISZERO',
        { to: next },
        'JUMPI',
        ...(turn < answers.length - 1 ? counting : []),
        ...answer,
        { label: next },
      );
    });
  }
  return Code.of(assemble(program, tables));
}

const hex = (data: Bytes, path: Path): string => `0x${bytesToHex(data.toArray(path)!)}`;

export function describeCallee(
  { address, input, logs, stores, forces, callsBack, succeeds, output }: Callee,
  { callText }: Claim,
  path: Path,
): string {
  const shown = (term: Int): string => `0x${path.constantOf(term, 'a value').toString(16)}`;
  const shownCall = (data: Bytes): string =>
    callText?.(data, path) ?? hex(data, path).replace(/(?<=.{10})(0{64})+$/, '');
  const deeds = [
    logs && 'emits a log',
    stores && `stores ${shown(stores[1])} in the caller's slot ${shown(stores[0])}`,
    forces && `forces ${path.constantOf(forces[1], 'a value')} wei on ${shown(forces[0])}`,
    callsBack && `calls ${shown(callsBack.address)} with ${shownCall(callsBack.data)}`,
    `${succeeds ? 'returns' : 'reverts with'} ${hex(output, path)}`,
  ];
  const asked = callText?.(input, path);
  return `${shown(address)}${asked ? `, called with ${asked},` : ''} ${deeds.filter(Boolean).join(', then ')}`;
}
