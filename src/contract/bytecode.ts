// What can be told from the bytes of compiled code without running it.
import { bytesToHex, bytesToLatin1 } from '../base/bytes.ts';
import { withoutTrailer } from '../kernel/evm/opcode-scan.ts';

export interface Instruction {
  readonly pc: number;
  readonly opcode: number;
  /** The bytes that a PUSH carries. */
  readonly data: Uint8Array;
}

const [CALLDATALOAD, CALLDATACOPY, CODECOPY, PUSH0, PUSH32, DUP1, RETURN, INVALID] = [
  0x35, 0x37, 0x39, 0x5f, 0x7f, 0x80, 0xf3, 0xfe,
];

const isPush = (opcode: number): boolean => opcode >= PUSH0 && opcode <= PUSH32;

export const pushedNumber = ({ data }: Instruction): number => data.reduce((value, byte) => value * 256 + byte, 0);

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
  for (const { opcode, data } of instructionsOf(runtime)) {
    // INVALID ends the code, unless it is the failing side of a JUMPI, as `assert` was before 0.8.
    if (opcode === INVALID && previous !== 0x57) return false;
    if (opcode === PUSH32 && data.length === 32 && data.every((byte) => byte === 0)) return true;
    previous = opcode;
  }
  return false;
}

/** The instructions before the first that looks at calldata. */
function prelude(code: Uint8Array): Instruction[] {
  const all = [...instructionsOf(code)];
  const end = all.findIndex(({ opcode }) => opcode >= CALLDATALOAD && opcode <= CALLDATACOPY);
  return end < 0 ? all : all.slice(0, end);
}

/** Creation code copies and returns code before anything looks at calldata; a dispatcher starts with calldata. */
export function isCreationCode(code: Uint8Array): boolean {
  const opcodes = prelude(code).map(({ opcode }) => opcode);
  return opcodes.includes(CODECOPY) && opcodes.includes(RETURN, opcodes.indexOf(CODECOPY));
}

/** The code that creation code returns, where it does so with solc's plain copy, which leaves no room for immutables. */
export function runtimeWithin(creation: Uint8Array): Uint8Array | undefined {
  const steps = prelude(creation);
  if (steps.filter(({ opcode }) => opcode === RETURN).length !== 1) return undefined;
  const end = steps.findIndex(({ opcode }) => opcode === RETURN);
  if (end < 6) return undefined;
  const [size, duplicate, offset, target, copy, returned] = steps.slice(end - 6, end);
  const pushed = (step: Instruction): number => (isPush(step.opcode) ? pushedNumber(step) : NaN);
  const isPlain = duplicate.opcode === DUP1 && copy.opcode === CODECOPY && pushed(target) === 0 && pushed(returned) === 0;
  const stop = pushed(offset) + pushed(size);
  return isPlain && stop <= creation.length ? creation.subarray(pushed(offset), stop) : undefined;
}

/** The hash of solc's metadata after its CBOR key: `bzzr0`, `bzzr1` or `ipfs`. */
const METADATA_HASH = /(65627a7a723[01]5820|646970667358221220)[\da-f]{64}/g;

/** The code in hex without metadata: its own, and that of contracts that it creates. */
export const essenceOf = (code: Uint8Array): string => bytesToHex(withoutTrailer(code)).replace(METADATA_HASH, '$1');

export const sameCodeButMetadata = (a: Uint8Array, b: Uint8Array): boolean => essenceOf(a) === essenceOf(b);

/** The version that solc has written at the end of the code since 0.5.9. */
export function compilerVersionIn(code: Uint8Array): string | undefined {
  const tail = code.subarray(-11);
  return tail.length === 11 && bytesToLatin1(tail).startsWith('dsolcC') ? tail.subarray(6, 9).join('.') : undefined;
}
