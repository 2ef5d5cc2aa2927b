// Watches the rule tables at work, without changing what they do.
import { type EffectChange, withEffects } from '../../../rewrite-rules/evm/row.ts';
import type { SourceFinder } from '../../contract/source-finder.ts';
import type { Code, Semantics } from '../../kernel/evm/index.ts';
import type { Dictionary } from './dictionary.ts';

/** Which ways the conditional jumps have gone. */
export class Coverage {
  /** How many ways, in all. */
  count = 0;
  /**
   * Tells apart the lists of jumps passed that have gone only one way. Whoever reads it sets it to
   * zero first.
   */
  frontier = 0;
  private readonly byCode = new WeakMap<Code, Uint8Array>();
  /** A contract that each run deploys anew is the same program every time. */
  private readonly byProgram = new Map<unknown, Uint8Array>();
  private lastCode: Code | undefined;
  private lastWays: Uint8Array = new Uint8Array();

  constructor(private readonly sources: SourceFinder) {}

  /** For each place, bit 0 if the jump was not taken and bit 1 if it was. */
  waysIn(code: Code): Uint8Array {
    if (code === this.lastCode) return this.lastWays;
    let ways = this.byCode.get(code);
    if (!ways) {
      const program = this.sources.originOf(code)?.bytecode ?? code.opcodes.length;
      ways = this.byProgram.get(program) ?? new Uint8Array(code.opcodes.length);
      this.byProgram.set(program, ways);
      this.byCode.set(code, ways);
    }
    this.lastCode = code;
    return (this.lastWays = ways);
  }

  mark(code: Code, pc: number, isTaken: boolean): void {
    const ways = this.waysIn(code);
    const bit = isTaken ? 2 : 1;
    if (ways[pc] !== 3) this.frontier = (Math.imul(this.frontier, 31) + pc) | 0;
    if ((ways[pc] & bit) !== 0 || pc >= ways.length) return;
    ways[pc] |= bit;
    this.count++;
  }
}

export function watched(
  base: Semantics,
  coverage: Coverage,
  dictionary: Dictionary | undefined,
): Semantics {
  const jumping: EffectChange = (effect) => (operands, machine) => {
    coverage.mark(machine.frame!.code, machine.frame!.pc, operands[1] !== 0n);
    return effect(operands, machine);
  };
  const noting =
    (first: number): EffectChange =>
    (effect) =>
    (operands, machine) => {
      for (let i = first; i < operands.length; i++) dictionary?.note(operands[i] as bigint);
      return effect(operands, machine);
    };
  return withEffects(base, {
    JUMPI: jumping,
    SSTORE: noting(1),
    LOG2: noting(3),
    LOG3: noting(3),
    LOG4: noting(3),
  });
}
