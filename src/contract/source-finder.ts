// The way back from running code to its source.
import { locate, type Location, type Span, textOf } from '../base/span.ts';
import type { Code, SlotGuesser } from '../kernel/evm/index.ts';
import type { TraceStep } from '../kernel/proof/index.ts';
import { POW256 } from '../kernel/term/index.ts';
import type { Bytecode, Contract } from './contract.ts';
import { strayStepsOf } from './entered-functions.ts';
import { slotGuesser } from './literal-slots.ts';
import { sourceSpanAt } from './source-map.ts';

/** The compiler maps the code that it adds to a whole declaration. */
export const isStatement = (span: Span): boolean =>
  !/^(abstract|contract|library|function|modifier|constructor)\b/.test(textOf(span));

/** Finds the Solidity behind running code, whoever deployed it. */
export class SourceFinder {
  private readonly origins = new WeakMap<
    Code,
    { contract: Contract; bytecode: Bytecode } | undefined
  >();

  readonly guessSlot: SlotGuesser;

  constructor(readonly contracts: readonly Contract[]) {
    this.guessSlot = slotGuesser(contracts);
  }

  /** Holes are zero in the compiler's output, and creation code is followed by its arguments. */
  originOf(code: Code): { contract: Contract; bytecode: Bytecode } | undefined {
    if (!this.origins.has(code)) {
      const matches = ({ bytes }: Bytecode): boolean =>
        bytes.length > 0 && bytes.every((byte, i) => byte === 0 || byte === code.opcodes[i]);
      const candidates = this.contracts.flatMap((contract) =>
        [contract.runtime, contract.creation].flatMap((bytecode) =>
          bytecode ? [{ contract, bytecode }] : [],
        ),
      );
      this.origins.set(
        code,
        candidates.find(
          ({ bytecode }) => bytecode.bytes.length <= code.opcodes.length && matches(bytecode),
        ),
      );
    }
    return this.origins.get(code);
  }

  readonly spanAt = (code: Code, pc: number): Span | undefined => {
    const origin = this.originOf(code);
    return origin && sourceSpanAt(origin.contract, origin.bytecode, pc);
  };

  /** Gives the source of a step of the run, unless it lies in a function that was not entered. */
  spansIn(trace: readonly TraceStep[]): (step: TraceStep) => Span | undefined {
    const spanAt = ({ code, pc }: TraceStep): Span | undefined => this.spanAt(code, pc);
    const isStray = strayStepsOf(trace, ({ code }) => this.originOf(code)?.contract, spanAt);
    return (step) => (isStray(step) ? undefined : spanAt(step));
  }

  /**
   * The last statement that ran up to the last step that is wanted. Helpers that the compiler wrote
   * have no source of their own.
   */
  lastSource(
    trace: readonly TraceStep[],
    isWanted: (step: TraceStep) => boolean = () => true,
  ): Location | undefined {
    const spanOf = this.spansIn(trace);
    let wide: Span | undefined;
    for (let i = trace.findLastIndex(isWanted), left = 400; i >= 0 && left-- > 0; i--) {
      const span = spanOf(trace[i]);
      if (span && isStatement(span)) return locate(span);
      if (span && (!wide || span.end - span.start < wide.end - wide.start)) wide = span;
    }
    return wide && locate(wide);
  }

  /**
   * Where the source's own arithmetic last wrapped, which is the usual reason why a call succeeds
   * that should not.
   */
  lastWrap(trace: readonly TraceStep[]): Location | undefined {
    const wraps: Record<string, [string, (a: bigint, b: bigint) => boolean] | undefined> = {
      ADD: ['+', (a, b) => a + b >= POW256],
      MUL: ['*', (a, b) => a * b >= POW256],
      SUB: ['-', (a, b) => a < b],
    };
    const spanOf = this.spansIn(trace);
    for (const step of trace.toReversed()) {
      const { rule, operands } = step;
      const span = wraps[rule]?.[1](operands[0], operands[1]) ? spanOf(step) : undefined;
      if (span && !textOf(span).includes('\n') && textOf(span).includes(wraps[rule]![0]))
        return locate(span);
    }
    return undefined;
  }
}
