// The way back from running code to its source.
import type { Span } from '../base/span.ts';
import type { Code, SlotGuesser } from '../kernel/evm/index.ts';
import type { Bytecode, Contract } from './contract.ts';
import { slotGuesser } from './literal-slots.ts';
import { sourceSpanAt } from './source-map.ts';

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
}
