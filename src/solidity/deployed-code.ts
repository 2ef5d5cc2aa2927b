// Compiled code as the EVM runs it, and the way back from running code to its source.
import { type Fork, FORK_NAMES } from '../../rewrite-rules/evm/schedule.ts';
import { Bytes, Code, type Path } from '../evm/index.ts';
import type { TraceStep } from '../prove/index.ts';
import { locate, type Location, type Span, textOf } from '../source/span.ts';
import { type Int, POW256 } from '../term/index.ts';
import type { Bytecode, Contract, Immutable } from './contract.ts';
import { sourceSpanAt } from './source-map.ts';

const PUSH20 = 0x73;

/** The fork to prove under. Code built for one before Istanbul runs under Istanbul, and bare code under the newest. */
export function forkOf(target: string | undefined): Fork['name'] {
  if (target === undefined) return FORK_NAMES[FORK_NAMES.length - 1];
  const isOld = /^(frontier|homestead|tangerine|spurious|byzantium|constantinople|petersburg)/i.test(target);
  return FORK_NAMES.find((name) => name === target.toLowerCase()) ?? forkOf(isOld ? 'istanbul' : undefined);
}

export interface Linking {
  /** The word for each immutable, and the address of each library by its `Contract.id`. */
  immutable(immutable: Immutable): Int;
  library(id: string): Int;
}

function holesIn(contract: Contract, bytecode: Bytecode, linking: Linking): { offset: number; size: number; value: () => Int }[] {
  // A deployed library starts by pushing its own address, to tell a call from a delegated one.
  const knowsItself = contract.kind === 'library' && bytecode === contract.runtime && bytecode.bytes[0] === PUSH20 && !bytecode.bytes.subarray(1, 21).some(Boolean);
  return [
    ...bytecode.immutables.flatMap((immutable) => immutable.offsets.map((offset) => ({ offset, size: 32, value: () => linking.immutable(immutable) }))),
    ...bytecode.links.flatMap(({ library, offsets }) => offsets.map((offset) => ({ offset, size: 20, value: () => linking.library(library) }))),
    ...(knowsItself ? [{ offset: 1, size: 20, value: () => linking.library(contract.id) }] : []),
  ].sort((a, b) => a.offset - b.offset);
}

export function linkedBytes(contract: Contract, bytecode: Bytecode, linking: Linking): Bytes {
  let end = 0;
  const parts = holesIn(contract, bytecode, linking).flatMap(({ offset, size, value }) => {
    const before = Bytes.of(bytecode.bytes.subarray(end, offset));
    end = offset + size;
    return [before, Bytes.ofInt(value(), size)];
  });
  return Bytes.concat(...parts, Bytes.of(bytecode.bytes.subarray(end)));
}

const plainCodes = new WeakMap<Contract, Code>();

export function runtimeCode(contract: Contract, linking: Linking, path: Path): Code {
  if (holesIn(contract, contract.runtime, linking).length > 0) return Code.from(linkedBytes(contract, contract.runtime, linking), path);
  if (!plainCodes.has(contract)) plainCodes.set(contract, Code.of(contract.runtime.bytes));
  return plainCodes.get(contract)!;
}

/** Finds the Solidity behind running code, whoever deployed it. */
export class SourceFinder {
  private readonly origins = new WeakMap<Code, { contract: Contract; bytecode: Bytecode } | undefined>();

  constructor(readonly contracts: readonly Contract[]) {}

  /** Holes are zero in the compiler's output, and creation code is followed by its arguments. */
  originOf(code: Code): { contract: Contract; bytecode: Bytecode } | undefined {
    if (!this.origins.has(code)) {
      const matches = ({ bytes }: Bytecode): boolean => bytes.length > 0 && bytes.every((byte, i) => byte === 0 || byte === code.opcodes[i]);
      const candidates = this.contracts.flatMap((contract) => [contract.runtime, contract.creation].flatMap((bytecode) => (bytecode ? [{ contract, bytecode }] : [])));
      this.origins.set(code, candidates.find(({ bytecode }) => bytecode.bytes.length <= code.opcodes.length && matches(bytecode)));
    }
    return this.origins.get(code);
  }

  readonly spanAt = (code: Code, pc: number): Span | undefined => {
    const origin = this.originOf(code);
    return origin && sourceSpanAt(origin.contract, origin.bytecode, pc);
  };

  /** The last statement that ran up to the last step that is wanted. Helpers that the compiler wrote have no source of their own. */
  lastSource(trace: readonly TraceStep[], isWanted: (step: TraceStep) => boolean = () => true): Location | undefined {
    let wide: Span | undefined;
    for (let i = trace.findLastIndex(isWanted), left = 400; i >= 0 && left-- > 0; i--) {
      const span = this.spanAt(trace[i].code, trace[i].pc);
      if (span && !/^(abstract|contract|library|function|modifier|constructor)\b/.test(textOf(span))) return locate(span);
      if (span && (!wide || span.end - span.start < wide.end - wide.start)) wide = span;
    }
    return wide && locate(wide);
  }

  /** Where the source's own arithmetic last wrapped, which is the usual reason why a call succeeds that should not. */
  lastWrap(trace: readonly TraceStep[]): Location | undefined {
    const wraps: Record<string, [string, (a: bigint, b: bigint) => boolean] | undefined> = {
      ADD: ['+', (a, b) => a + b >= POW256], MUL: ['*', (a, b) => a * b >= POW256], SUB: ['-', (a, b) => a < b],
    };
    for (const { rule, operands: [a, b], code, pc } of trace.toReversed()) {
      const span = wraps[rule]?.[1](a, b) ? this.spanAt(code, pc) : undefined;
      if (span && !textOf(span).includes('\n') && textOf(span).includes(wraps[rule]![0])) return locate(span);
    }
    return undefined;
  }
}
