// Loops that a spec gives an invariant and a measure for.
import { sameBytes } from '../base/bytes.ts';
import { textOf } from '../base/span.ts';
import { valueInCalldata, valueInMemory } from '../contract/local-values.ts';
import { readPlace } from '../contract/storage-place.ts';
import { isList, isTuple, type Value } from '../contract/values.ts';
import {
  type Call,
  Code,
  type Extension,
  Frame,
  type Machine,
  type Path,
} from '../kernel/evm/index.ts';
import {
  type ClaimPath,
  inductionBy,
  InferredMeasure,
  isFirstRound,
  type LoopGuesses,
  type LoopSetting,
  type LoopSummary,
  progressOf,
  summarisedLoops,
  supposing,
  type SymbolicPath,
  unlessImpossible,
} from '../kernel/proof/index.ts';
import {
  add,
  and,
  type Bool,
  eq,
  ge,
  type Int,
  isNode,
  lt,
  mul,
  or,
  unsignedRange,
  variable,
} from '../kernel/term/index.ts';
import type { LoopInvariant, Measure } from '../spec/behaviour.ts';
import type { Context } from '../spec/context.ts';
import type { Evaluator } from '../spec/evaluate.ts';
import { type Expr, type Local, partsIn, type StateExpr } from '../spec/expression.ts';
import { isDefined, type Reference } from '../spec/scope.ts';

/**
 * An index out of bounds leaves a line undefined, so elements are read knowing that theirs is not.
 */
function withinBounds(value: Value, path: Path): Value {
  if (isTuple(value))
    return { ...value, items: value.items.map((item) => withinBounds(item, path)) };
  if (!isList(value)) return value;
  const at = (index: Int): Value => {
    const isInside = and(ge(index, 0n), lt(index, value.length));
    const inside = (): Value => withinBounds(value.at(index), path);
    return (
      unlessImpossible(() => supposing(path as SymbolicPath, isInside, inside)) ?? value.at(index)
    );
  };
  return { ...value, at };
}

function localValue(
  { name, depth, words: count, type, location }: Local,
  { frame, account, path }: Machine,
): Value | Reference {
  const words = Array.from({ length: count }, (_, i) =>
    path.simplify(frame!.stack.at(i - 1 - depth) ?? 0n),
  );
  if (location === 'calldata')
    return withinBounds(valueInCalldata(type, words, frame!, path), path);
  if (location === 'memory') return withinBounds(valueInMemory(type, words[0], frame!, path), path);
  return {
    kind: 'reference',
    place: { slot: words[0], offset: 0n, type, steps: [name] },
    read: (place) => readPlace(place, account.storage, path),
  };
}

/** What a name means that only a loop's section has. Nothing for any other. */
export function readAtHead(
  expression: StateExpr,
  evaluator: Evaluator,
  now: Machine,
): Value | Reference | undefined {
  if (expression.kind === 'local') return localValue(expression, now);
  if (expression.kind !== 'memory') return undefined;
  return now.frame!.memory.load(evaluator.word(expression.offset), now.path);
}

/**
 * Whether a list of measures has gone down: the first that differs has, from a value that was not
 * negative.
 */
function hasDecreased(
  [before, ...laterBefore]: readonly Int[],
  [after, ...laterAfter]: readonly Int[],
): Bool {
  return (
    before !== undefined &&
    or(
      and(ge(before, 0n), lt(after, before)),
      and(eq(after, before), hasDecreased(laterBefore, laterAfter)),
    )
  );
}

export function requireDecrease(
  { items, span }: Measure,
  before: Evaluator,
  after: Evaluator,
  path: ClaimPath,
): void {
  const [earlier, later] = [before, after].map((evaluator) =>
    items.map((item) => evaluator.int(item)),
  );
  const statement = `\`${items.map((item) => textOf(item.span)).join(', ')}\` is not negative and goes down in each round`;
  path.require({
    holds: hasDecreased(earlier, later),
    statement,
    span,
    whenFalse: 'it does not fall',
  });
}

/** How a kind of spec reads the lines of a section, in a loop that it has entered as `entry`. */
export type LoopReader = (loop: LoopInvariant, entry: Machine, now: Machine) => Evaluator;

/** The numbers among the source's variables that a line speaks of. */
const localsIn = (line: Expr, evaluator: Evaluator): Map<string, Int> =>
  new Map(
    partsIn([line]).flatMap((part) =>
      part.kind === 'local' && (part.type.kind === 'uint' || part.type.kind === 'int')
        ? [[part.name, evaluator.int(part)]]
        : [],
    ),
  );

function summaryOf(
  loop: LoopInvariant,
  reader: LoopReader,
  mustEnd: LoopSetting['mustEnd'],
): Required<LoopSummary> {
  const { lines, measure, span } = loop;
  const inferred = new InferredMeasure();
  return {
    invariant(entry, now) {
      const evaluator = reader(loop, entry, now);
      return lines.map((line) => {
        const { value, checks } = evaluator.isolated((own) => own.bool(line));
        return {
          holds: and(isDefined(checks), value),
          statement: `\`${textOf(line.span)}\` holds`,
          span: line.span,
          values: now === entry ? () => localsIn(line, evaluator) : undefined,
        };
      });
    },
    progress(visit, now) {
      const path = now.path as SymbolicPath;
      const at = (state: Machine): Evaluator => reader(loop, visit.entry, state);
      if (measure) requireDecrease(measure, at(visit.head), at(now), path);
      // With a limit on gas, the path on which it runs out stands for the runs that never end.
      else if (now.frame!.gasLeft === undefined)
        inferred.require(progressOf(visit, now), path, mustEnd(now), span, isFirstRound(visit));
    },
    describe({ frame, path }) {
      for (const { name, depth } of loop.locals) {
        const word = frame!.stack.at(-1 - depth) ?? 0n;
        if (isNode(word) && word.symbol.name.startsWith('#loop'))
          (path as ClaimPath).name(word, name);
      }
    },
  };
}

export function sectionAt(
  code: Code,
  head: number,
  loops: readonly LoopInvariant[],
  context: Context,
): LoopInvariant | undefined {
  const bytes = context.sources.originOf(code)?.bytecode.bytes;
  return bytes && loops.find((loop) => loop.head === head && sameBytes(loop.code, bytes));
}

export function loopSections(
  loops: readonly LoopInvariant[],
  reader: LoopReader,
  { mustEnd, logic }: LoopSetting,
  guesses: LoopGuesses,
  context: Context,
): Extension {
  return summarisedLoops((loop, code) => {
    const section = sectionAt(code, loop.head, loops, context);
    const summary = section && summaryOf(section, reader, mustEnd);
    return summary && ((entry) => inductionBy(summary, guesses.of(loop), entry, logic));
  });
}

/**
 * Evaluates each line of a loop's section once, on a stack of unknown words, to find its faults.
 */
export function checkLoop(loop: LoopInvariant, reader: LoopReader, start: Machine): void {
  const machine = start.clone(start.path);
  machine.frame = new Frame(start.task as Call, Code.empty, 0, start.world, undefined, undefined);
  const deepest = Math.max(0, ...loop.locals.map(({ depth }) => depth));
  // Any of them may be an offset into calldata, and one that may fall between arguments' words
  // makes every read enormous.
  machine.frame.stack = Array.from({ length: deepest + 1 }, (_, i) =>
    add(4n, mul(32n, variable(`#loop.${i}`, unsignedRange(250)))),
  );
  const { invariant, progress } = summaryOf(loop, reader, () => false);
  invariant(machine, machine);
  if (loop.measure) progress({ entry: machine, head: machine }, machine);
}
