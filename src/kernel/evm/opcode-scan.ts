// Which instructions a piece of code can run at all, whatever its input.
import { bytesToLatin1 } from '../../base/bytes.ts';
import { immediateSize } from './code.ts';

const JUMPDEST = 0x5b;
/**
 * STOP, JUMP, RETURN, REVERT, INVALID and SELFDESTRUCT: what follows them is reached only by a
 * jump.
 */
const ENDS_BLOCK = new Set([0x00, 0x56, 0xf3, 0xfd, 0xfe, 0xff]);

/** CALLCODE and DELEGATECALL, through which other code can do anything in the account's name. */
const DELEGATES = [0xf2, 0xf4];
export const CREATES = [0xf0, 0xf5, ...DELEGATES];
export const CALLS = [0xf1, 0xfa, ...DELEGATES];
export const SENDS_MESSAGES = [...CALLS, ...CREATES];
export const SELF_DESTRUCTS = [0xff];
export const DESTROYS = [...SELF_DESTRUCTS, ...DELEGATES];
export const READS_BALANCE = [0x31, 0x47];
export const READS_TRANSIENT = [0x5c, ...DELEGATES];
export const WRITES_TRANSIENT = [0x5d, ...DELEGATES];

const known = new WeakMap<Uint8Array, ReadonlySet<number>>();

/** The code without the metadata that solc puts at its end. */
export function withoutTrailer(code: Uint8Array): Uint8Array {
  const start = code.length - 2 - (code[code.length - 2] * 256 + code[code.length - 1]);
  const isTrailer =
    start >= 0 &&
    /^[\xa1-\xa4][de](bzzr|ipfs|solc)/.test(bytesToLatin1(code.subarray(start, start + 6)));
  return isTrailer ? code.subarray(0, start) : code;
}

/**
 * A compiler never jumps into its metadata, whose hash would otherwise pass for any instruction now
 * and then.
 */
function liveOpcodes(code: Uint8Array): Set<number> {
  const metadataStart = withoutTrailer(code).length;
  const live = new Set<number>();
  let isReachable = true;
  for (let pc = 0; pc < code.length; pc += 1 + immediateSize(code[pc])) {
    const opcode = code[pc];
    isReachable ||= opcode === JUMPDEST && pc < metadataStart;
    if (isReachable) live.add(opcode);
    isReachable &&= !ENDS_BLOCK.has(opcode);
  }
  return live;
}

/**
 * False only if no run of the code meets any of the opcodes. Other data that looks like code counts
 * as code.
 */
export function mayRun(code: Uint8Array, opcodes: readonly number[]): boolean {
  if (!known.has(code)) known.set(code, liveOpcodes(code));
  return opcodes.some((opcode) => known.get(code)!.has(opcode));
}
