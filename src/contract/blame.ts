// The line of source that a counterexample points to.
import type { Explanation } from '../base/result.ts';
import { locate, type Location, type Span, textOf } from '../base/span.ts';
import type { RunSoFar, TracedMessage, TraceStep } from '../kernel/proof/index.ts';
import { POW256 } from '../kernel/term/index.ts';
import { type CallStack, callsIn, callStacksOf } from './call-stacks.ts';
import { sourcesOf } from './data-flow.ts';
import type { SourceFinder } from './source-finder.ts';
import { widthOf } from './source-map.ts';

type Culprit = Pick<Explanation, 'source' | 'callers' | 'origins'>;

const MAX_CALLERS = 12;
const MAX_ORIGINS = 3;

export const SENDS = /^(CALL|CALLCODE|CREATE2?|SELFDESTRUCT)($|\.)/;
export const LOGS = /^LOG/;
const BRANCHES = /^JUMPI/;
const READS = /^[ST]LOAD$/;
const WRITES = /^[ST]STORE$/;
const CHANGES = new RegExp([WRITES, SENDS, LOGS].map(({ source }) => source).join('|'));
/** These only move what has been computed elsewhere. */
const SHUFFLES = /^(DUP|SWAP|POP$|JUMP$|JUMPDEST$)/;
const SUCCEEDS = /^(RETURN|STOP|SELFDESTRUCT)($|\.)/;
const SENDS_WITHOUT_ETHER = /^(STATICCALL|DELEGATECALL)($|\.)/;

interface Arithmetic {
  readonly sign: string;
  readonly wraps: (a: bigint, b: bigint) => boolean;
}

const WRAPS: Readonly<Record<string, Arithmetic | undefined>> = {
  ADD: { sign: '+', wraps: (a, b) => a + b >= POW256 },
  MUL: { sign: '*', wraps: (a, b) => a * b >= POW256 },
  SUB: { sign: '-', wraps: (a, b) => a < b },
};

const outermost = (message: TracedMessage): TracedMessage =>
  message.sender ? outermost(message.sender) : message;

/** The compiler leaves the word `revert` out of the span of a custom error. */
const isRevert = ({ file, start }: Span): boolean =>
  /\brevert\s+$/.test(file.text.slice(Math.max(0, start - 16), start)) ||
  file.text.startsWith('revert', start);

/**
 * A replay shows what went wrong, and not where the fault is. So each kind of failure has its usual
 * suspect: for a revert the check that failed, for a wrong variable its last write, for a wrong
 * result the last thing computed. The fault is often in what was passed down to that line, so the
 * calls that lead to it are named too, and the functions that made its values. Each method gives
 * nothing if the run has no such step.
 */
export class Blame {
  private readonly trace: readonly TraceStep[];
  private readonly stacks: readonly (CallStack | undefined)[];

  constructor(
    private readonly run: RunSoFar,
    sources: SourceFinder,
    /** Set for the files of a library that is taken to be right. Their callers are blamed. */
    private readonly isExempt: (path: string) => boolean = () => false,
  ) {
    this.trace = run.trace;
    this.stacks = callStacksOf(run.trace, sources);
  }

  /** The last step up to `end` that is wanted, or -1. */
  private lastStep(
    isWanted: (step: TraceStep, index: number) => boolean,
    end = this.trace.length - 1,
  ): number {
    let index = end;
    while (index >= 0 && !isWanted(this.trace[index], index)) index--;
    return index;
  }

  private statementAt(index: number): Span | undefined {
    const span = this.stacks[index]?.span;
    return span && !widthOf(span) ? span : undefined;
  }

  /**
   * The last statement of a step's message up to it, or else its function, or else its sender. The
   * values that matter are the operands of the step `decidedAt`.
   */
  at(index: number, decidedAt = index): Culprit | undefined {
    if (index < 0) return undefined;
    const { message } = this.trace[index];
    const lastOwn = (has: (index: number) => unknown): CallStack | undefined =>
      this.stacks[this.lastStep((step, i) => step.message === message && Boolean(has(i)), index)];
    const stack = lastOwn((i) => this.statementAt(i)) ?? lastOwn((i) => this.stacks[i]);
    if (!stack) return this.at(this.lastStep((step) => step.message === message.sender, index));
    const calls = [...callsIn(stack)].filter(({ span }) => !this.isExempt(span.file.path));
    const [source, ...callers] = calls.slice(0, 1 + MAX_CALLERS).map(({ span }) => locate(span));
    const origins = this.originsOf(decidedAt, stack);
    return (
      source && {
        source,
        ...(callers.length > 0 && { callers }),
        ...(origins.length > 0 && { origins }),
      }
    );
  }

  /** The last line that goes into a step's operands, of each function that has returned by then. */
  private originsOf(index: number, stack: CallStack): Location[] {
    const seen = new Set([...callsIn(stack)].map(({ routine }) => routine));
    const origins: Location[] = [];
    for (const step of sourcesOf(this.trace, index)) {
      const [span, routine] = [this.statementAt(step), this.stacks[step]?.routine];
      if (!span || seen.has(routine) || this.isExempt(span.file.path)) continue;
      seen.add(routine);
      origins.push(locate(span));
      if (origins.length === MAX_ORIGINS) break;
    }
    return origins;
  }

  private stepsBy(rules: RegExp): number[] {
    return this.trace.flatMap(({ rule }, i) => (rules.test(rule) ? i : []));
  }

  /** The last step that applies one of the rules, or the one at another position among those. */
  stepBy(rules: RegExp, position = -1): Culprit | undefined {
    return this.at(this.stepsBy(rules).at(position) ?? -1);
  }

  /** For a log that should have come at this position: the last change before its place. */
  missingLog(position: number): Culprit | undefined {
    const next = this.stepsBy(LOGS).at(position) ?? this.trace.length;
    const own = this.trace.at(-1)?.message;
    const isOwnChange = ({ rule, message }: TraceStep): boolean =>
      message === own && WRITES.test(rule);
    return this.at(this.lastStep(isOwnChange, next - 1)) ?? this.omission();
  }

  /** Where the result of the last call was computed. */
  result(): Culprit | undefined {
    const call = this.trace.at(-1)?.message;
    const computed = this.lastStep(
      ({ rule, message }, i) =>
        message === call && this.statementAt(i) !== undefined && !SHUFFLES.test(rule),
    );
    return this.at(computed >= 0 ? computed : this.trace.length - 1);
  }

  /** For something that the call has left undone: the last that it did. */
  omission(): Culprit | undefined {
    return this.stepBy(CHANGES) ?? this.result();
  }

  /** For a slot that ends up with the wrong value: its last write, or else its last read. */
  wrongSlot(slot: bigint): Culprit | undefined {
    const last = (rules: RegExp): Culprit | undefined =>
      this.at(this.lastStep(({ rule, operands }) => rules.test(rule) && operands[0] === slot));
    return last(WRITES) ?? last(READS) ?? this.omission();
  }

  /** Where the failure began that a message ends with, if it only passes one on. */
  private startOfFailure(end: number): number {
    const { message, operands } = this.trace[end];
    const sent = this.lastStep(
      (step) =>
        step.message === message && (SENDS.test(step.rule) || SENDS_WITHOUT_ETHER.test(step.rule)),
      end,
    );
    const inner = this.lastStep((step) => step.message.sender === message, end);
    if (inner <= sent || SUCCEEDS.test(this.trace[inner].rule)) return end;
    const { rule, operands: its } = this.trace[inner];
    const length = rule === 'REVERT' ? its[1] : 0n;
    return length === operands[1] ? this.startOfFailure(inner) : end;
  }

  /**
   * The check that made the last failing call revert. The optimizer shares the code that reverts
   * among checks, but each keeps its own branch.
   */
  failedCheck(): Culprit | undefined {
    const ends = new Map(this.trace.map(({ message }, i) => [outermost(message), i]));
    const last = [...ends.values()].findLast((i) => !SUCCEEDS.test(this.trace[i].rule));
    if (last === undefined) return undefined;
    const end = this.startOfFailure(last);
    const { message } = this.trace[end];
    const branch = this.lastStep(
      (step) => step.message === message && BRANCHES.test(step.rule),
      end,
    );
    for (let index = branch + 1; index <= end; index++) {
      const statement = this.statementAt(index);
      if (statement && isRevert(statement)) return this.at(index, branch);
    }
    return this.at(branch >= 0 && this.trace[end].rule === 'REVERT' ? branch : end);
  }

  /**
   * For a call that succeeds though it breaks a condition on these slots. The usual reason is
   * arithmetic that wraps. Failing that, a check is missing or too weak where one of the slots is
   * read, or on the way to the first change.
   */
  missingCheck(slots: readonly bigint[]): Culprit | undefined {
    const wrap = this.lastStep(({ rule, operands: [a, b] }, i) => {
      const arithmetic = WRAPS[rule];
      const statement = arithmetic?.wraps(a, b) && this.statementAt(i);
      // The compiler's own arithmetic wraps on purpose.
      const text = statement ? textOf(statement) : '';
      return text !== '' && !text.includes('\n') && text.includes(arithmetic!.sign);
    });
    const read = this.trace.findIndex(
      ({ rule, operands }) => READS.test(rule) && slots.includes(operands[0]),
    );
    return this.at(wrap) ?? this.at(read) ?? this.stepBy(CHANGES, 0) ?? this.result();
  }

  /**
   * For a statement about the state after some calls. Unless the last has reverted, this looks at
   * the last that changed anything, for a write that a view call or the statement has read since.
   */
  brokenState(): Culprit | undefined {
    const { trace } = this;
    if (trace.length > 0 && !SUCCEEDS.test(trace.at(-1)!.rule)) return this.failedCheck();
    const change = this.lastStep(({ rule }) => CHANGES.test(rule));
    if (change < 0) return this.result();
    const call = outermost(trace[change].message);
    const [start, end] = [
      trace.findIndex(({ message }) => message === call),
      this.lastStep(({ message }) => message === call),
    ];
    const writes = new Map(
      trace
        .slice(start, end)
        .flatMap(({ rule, operands }, i) => (WRITES.test(rule) ? [[operands[0], start + i]] : [])),
    );
    const read = this.run.readings.findLast(({ key, steps }) => steps > end && writes.has(key));
    return this.at(read ? writes.get(read.key)! : change);
  }
}
