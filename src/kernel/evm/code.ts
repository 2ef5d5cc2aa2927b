import { bytesToInt, type Int, isConstant, isUnknown, wordsToBytes } from '../term/index.ts';
import { Bytes } from './bytes.ts';
import { type Path, Stuck } from './path.ts';
import { pieceValue } from './pieces.ts';

const JUMPDEST = 0x5b;
const PUSH0 = 0x5f;

/** How many bytes of data follow an opcode. */
export const immediateSize = (opcode: number): number =>
  opcode > PUSH0 && opcode <= PUSH0 + 32 ? opcode - PUSH0 : 0;

/**
 * A program. Its data may be symbolic (immutables, library addresses, constructor arguments) but
 * its opcodes may not.
 */
export class Code {
  static readonly empty = Code.of(new Uint8Array());

  /**
   * Where the instructions that can be read end, or Infinity if all can and the program stops after
   * them.
   */
  readonly knownEnd: number;
  private readonly jumpTargets: Uint8Array;
  private readonly immediates: (Int | undefined)[];

  private constructor(
    /** Zero where a byte is symbolic. */
    readonly opcodes: Uint8Array,
    private readonly isSymbolic: Uint8Array | undefined,
    private content: Bytes | undefined,
    isWhole: boolean,
  ) {
    this.jumpTargets = new Uint8Array(opcodes.length);
    this.immediates = [];
    this.immediates.length = opcodes.length;
    let pc = 0;
    for (; pc < opcodes.length && !isSymbolic?.[pc]; pc += 1 + immediateSize(opcodes[pc]))
      this.jumpTargets[pc] = Number(opcodes[pc] === JUMPDEST);
    this.knownEnd = isWhole && pc >= opcodes.length ? Infinity : Math.min(pc, opcodes.length);
  }

  static of(bytes: Uint8Array): Code {
    return new Code(bytes, undefined, undefined, true);
  }

  static from(content: Bytes, path: Path): Code {
    const whole = content.pieces(path);
    const pieces = whole ?? content.leadingPieces();
    const size = pieces.reduce((sum, piece) => sum + piece.size, 0);
    const [opcodes, isSymbolic] = [new Uint8Array(size), new Uint8Array(size)];
    let at = 0;
    for (const piece of pieces) {
      const value = path.simplify(pieceValue(piece));
      if (isConstant(value)) opcodes.set(wordsToBytes(piece.size, [value]), at);
      else if (isUnknown(value)) isSymbolic.fill(1, at, at + piece.size);
      else {
        // A clone's code is built in words that hold both opcodes and an address.
        for (let i = 0; i < piece.size; i++) {
          const byte = path.simplify(
            pieceValue({ word: piece.word, from: piece.from + i, size: 1 }),
          );
          if (isConstant(byte)) opcodes[at + i] = Number(byte);
          else isSymbolic[at + i] = 1;
        }
      }
      at += piece.size;
    }
    return whole && !isSymbolic.includes(1)
      ? Code.of(opcodes)
      : new Code(opcodes, isSymbolic, content, whole !== undefined);
  }

  get bytes(): Bytes {
    return (this.content ??= Bytes.of(this.opcodes));
  }

  get size(): Int {
    return this.isSymbolic ? this.bytes.length : BigInt(this.opcodes.length);
  }

  get isEmpty(): boolean {
    return this.opcodes.length === 0 && this.knownEnd === Infinity;
  }

  isJumpTarget(target: bigint): boolean {
    const pc = Number(target);
    if (pc >= this.knownEnd) throw new Stuck('a jump goes into code that is not known');
    return pc < this.jumpTargets.length && this.jumpTargets[pc] === 1;
  }

  /** The data of the PUSH at `pc`, with zeros past the end of the code. */
  immediate(pc: number, size: number, path: Path): Int {
    const known = this.immediates[pc];
    if (known !== undefined) return known;
    if (
      pc + size >= this.knownEnd ||
      this.isSymbolic?.subarray(pc + 1, pc + 1 + size).includes(1)
    ) {
      return path.simplify(this.bytes.slice(BigInt(pc + 1), BigInt(size), path).words(path)![0]);
    }
    const data = this.opcodes.subarray(pc + 1, pc + 1 + size);
    return (this.immediates[pc] = bytesToInt(data) << BigInt(8 * (size - data.length)));
  }

  /** The account that an EIP-7702 designator points to. */
  get delegate(): bigint | undefined {
    const { opcodes } = this;
    const isDesignator =
      opcodes.length === 23 &&
      opcodes[0] === 0xef &&
      opcodes[1] === 1 &&
      opcodes[2] === 0 &&
      !this.isSymbolic;
    return isDesignator ? bytesToInt(opcodes.subarray(3)) : undefined;
  }
}
