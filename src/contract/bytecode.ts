// What can be told from the bytes of compiled code without running it.
import { bytesToHex, bytesToLatin1 } from '../base/bytes.ts';
import { withoutTrailer } from '../kernel/evm/opcode-scan.ts';

export interface Instruction {
  readonly pc: number;
  readonly opcode: number;
  /** The bytes that a PUSH carries. */
  readonly data: Uint8Array;
}

const [SAR, ADDRESS, CALLVALUE, CALLDATALOAD, CALLDATASIZE, CODECOPY] = [
  0x1d, 0x30, 0x34, 0x35, 0x36, 0x39,
];
const [POP, MLOAD, MSTORE, JUMP, JUMPI, JUMPDEST] = [0x50, 0x51, 0x52, 0x56, 0x57, 0x5b];
const [PUSH0, PUSH32, DUP1, SWAP16, RETURN, REVERT, INVALID] = [
  0x5f, 0x7f, 0x80, 0x9f, 0xf3, 0xfd, 0xfe,
];

const isPush = (opcode: number): boolean => opcode >= PUSH0 && opcode <= PUSH32;

export const pushedNumber = ({ data }: Instruction): number =>
  data.reduce((value, byte) => value * 256 + byte, 0);

export function* instructionsOf(code: Uint8Array): Generator<Instruction> {
  for (let pc = 0; pc < code.length;) {
    const opcode = code[pc];
    const next = pc + 1 + (isPush(opcode) ? opcode - PUSH0 : 0);
    yield { pc, opcode, data: code.subarray(pc + 1, next) };
    pc = next;
  }
}

/** solc pushes 32 zero bytes only to leave room for an immutable. */
export function hasBlankImmutable(runtime: Uint8Array): boolean {
  let previous = -1;
  for (const { pc, opcode, data } of instructionsOf(runtime)) {
    // INVALID ends the code, unless a jump can lead past it.
    if (opcode === INVALID && previous !== JUMPI && runtime[pc + 1] !== JUMPDEST) return false;
    if (opcode === PUSH32 && data.length === 32 && data.every((byte) => byte === 0)) return true;
    previous = opcode;
  }
  return false;
}

const DISPATCHING = [
  ADDRESS,
  CALLVALUE,
  CALLDATALOAD,
  CALLDATASIZE,
  POP,
  MLOAD,
  MSTORE,
  JUMP,
  JUMPI,
  JUMPDEST,
  REVERT,
  INVALID,
];

/** Whether the code reads calldata and names one of the selectors before it does anything else. */
function opensWithDispatcher(steps: readonly Instruction[], selectors: readonly bigint[]): boolean {
  const isDispatching = (opcode: number): boolean =>
    opcode <= SAR || (opcode >= PUSH0 && opcode <= SWAP16) || DISPATCHING.includes(opcode);
  const end = steps.findIndex(({ opcode }) => !isDispatching(opcode));
  const opening = end < 0 ? steps : steps.slice(0, end);
  const isSelector = (step: Instruction): boolean =>
    step.data.length > 1 && selectors.map(Number).includes(pushedNumber(step));
  return opening.some(({ opcode }) => opcode === CALLDATALOAD) && opening.some(isSelector);
}

/**
 * A constructor may do anything before it copies and returns code, so only a dispatcher shows that
 * such code is none.
 */
export function mayBeCreationCode(code: Uint8Array, selectors: readonly bigint[]): boolean {
  const steps = [...instructionsOf(withoutTrailer(code))];
  const has = (wanted: number): boolean => steps.some(({ opcode }) => opcode === wanted);
  return has(CODECOPY) && has(RETURN) && !opensWithDispatcher(steps, selectors);
}

/**
 * The code that creation code returns, where it does so only with solc's plain copy, which leaves
 * no room for immutables.
 */
export function runtimeWithin(creation: Uint8Array): Uint8Array | undefined {
  const steps = [...instructionsOf(creation)];
  const end = steps.findIndex(({ opcode }) => opcode === RETURN);
  if (end < 6) return undefined;
  const [size, duplicate, offset, target, copy, returned] = steps.slice(end - 6, end);
  const pushed = (step: Instruction): number => (isPush(step.opcode) ? pushedNumber(step) : NaN);
  const isPlain =
    duplicate.opcode === DUP1 &&
    copy.opcode === CODECOPY &&
    pushed(target) === 0 &&
    pushed(returned) === 0;
  const stop = pushed(offset) + pushed(size);
  const returns = steps.filter(({ pc, opcode }) => opcode === RETURN && pc < pushed(offset));
  return isPlain && returns.length === 1 && stop <= creation.length
    ? creation.subarray(pushed(offset), stop)
    : undefined;
}

/** The hash of solc's metadata after its CBOR key: `bzzr0`, `bzzr1` or `ipfs`. */
const METADATA_HASH = /(65627a7a723[01]5820|646970667358221220)[\da-f]{64}/g;

/** The code in hex without metadata: its own, and that of contracts that it creates. */
export const essenceOf = (code: Uint8Array): string =>
  bytesToHex(withoutTrailer(code)).replace(METADATA_HASH, '$1');

export const sameCodeButMetadata = (a: Uint8Array, b: Uint8Array): boolean =>
  essenceOf(a) === essenceOf(b);

/** The version that solc has written at the end of the code since 0.5.9. */
export function compilerVersionIn(code: Uint8Array): string | undefined {
  const tail = code.subarray(-11);
  return tail.length === 11 && bytesToLatin1(tail).startsWith('dsolcC')
    ? tail.subarray(6, 9).join('.')
    : undefined;
}
