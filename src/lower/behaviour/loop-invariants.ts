// Loops that a behaviour gives an invariant and a measure for.
import { sameBytes } from '../../base/bytes.ts';
import { textOf } from '../../base/span.ts';
import { valueInCalldata, valueInMemory } from '../../contract/local-values.ts';
import { readPlace } from '../../contract/storage-place.ts';
import { isList, isTuple, type Value } from '../../contract/values.ts';
import {
  type Code,
  type Extension,
  InfeasiblePath,
  type Machine,
  type Path,
} from '../../kernel/evm/index.ts';
import {
  type ClaimPath,
  InferredMeasure,
  isFirstRound,
  limitedRounds,
  type LoopGuesses,
  type LoopSummary,
  progressOf,
  summarisedLoops,
  supposing,
  type SymbolicPath,
} from '../../kernel/proof/index.ts';
import {
  add,
  and,
  ge,
  type Int,
  isNode,
  lt,
  mul,
  unsignedRange,
  variable,
} from '../../kernel/term/index.ts';
import type { LoopInvariant } from '../../spec/behaviour.ts';
import { type Context, contractNamed } from '../../spec/context.ts';
import { Evaluator, Outlook, type StateView } from '../../spec/evaluate.ts';
import { type Local, RUNNING, START, type StateExpr } from '../../spec/expression.ts';
import { isDefined, type Reference } from '../../spec/scope.ts';
import { WorldView } from '../cells.ts';
import type { Invocation } from './invocation.ts';
import type { LinkedBehaviour } from './linked.ts';
import type { PreState } from './pre-state.ts';
import { mustEnd, requireDecrease } from './termination.ts';

/**
 * An index out of bounds leaves a line undefined, so elements are read knowing that theirs is not.
 */
function withinBounds(value: Value, path: Path): Value {
  if (isTuple(value))
    return { ...value, items: value.items.map((item) => withinBounds(item, path)) };
  if (!isList(value)) return value;
  const at = (index: Int): Value => {
    const isInside = and(ge(index, 0n), lt(index, value.length));
    try {
      return supposing(path as SymbolicPath, isInside, () => withinBounds(value.at(index), path));
    } catch (error) {
      if (error instanceof InfeasiblePath) return value.at(index);
      throw error;
    }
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

/** A machine at the head of a loop, which it has entered as `entry`. */
class LoopView extends WorldView {
  constructor(
    private readonly loop: LoopInvariant,
    private readonly pre: PreState,
    private readonly entry: Machine,
    private readonly now: Machine,
  ) {
    const contract = contractNamed(loop.contract, pre.context);
    const running = {
      ...pre.start.self,
      address: now.account.address,
      contract,
      index: now.frame!.account,
    };
    super(
      (name) => (name === RUNNING ? running : pre.partyNamed(name)),
      () => now.world,
      now.environment,
    );
  }

  override read(expression: StateExpr, evaluator: Evaluator): Value | Reference {
    const { now } = this;
    if (expression.kind === 'local') return localValue(expression, now);
    if (expression.kind === 'memory')
      return now.frame!.memory.load(evaluator.word(expression.offset), now.path);
    return super.read(expression, evaluator);
  }

  override at(state: string): StateView | undefined {
    const { loop, pre, entry } = this;
    return state === START ? pre.evaluator.outlook.state : new LoopView(loop, pre, entry, entry);
  }
}

function evaluatorAt(
  loop: LoopInvariant,
  before: PreState,
  entry: Machine,
  now: Machine,
): Evaluator {
  const pre = before.again();
  return new Evaluator(
    pre.evaluator.scope,
    now.path,
    new Outlook(pre.context.functions, new LoopView(loop, pre, entry, now)),
  );
}

function summaryOf(
  loop: LoopInvariant,
  invocation: Invocation,
): Required<Omit<LoopSummary, 'isDue'>> {
  const { pre } = invocation;
  const { lines, measure, span } = loop;
  const inferred = new InferredMeasure();
  return {
    invariant(entry, now) {
      const evaluator = evaluatorAt(loop, pre, entry, now);
      return lines.map((line) => {
        const { value, checks } = evaluator.isolated((own) => own.bool(line));
        return {
          holds: and(isDefined(checks), value),
          statement: `\`${textOf(line.span)}\` holds`,
          span: line.span,
        };
      });
    },
    progress(visit, now) {
      const path = now.path as SymbolicPath;
      const at = (state: Machine): Evaluator => evaluatorAt(loop, pre, visit.entry, state);
      if (measure) requireDecrease(measure, at(visit.head), at(now), path);
      // With a limit on gas, the path on which it runs out stands for the runs that never end.
      else if (now.frame!.gasLeft === undefined)
        inferred.require(
          progressOf(visit, now),
          path,
          mustEnd(invocation, now),
          span,
          isFirstRound(visit),
        );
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

function sectionAt(
  code: Code,
  head: number,
  { loops }: LinkedBehaviour,
  context: Context,
): LoopInvariant | undefined {
  const bytes = context.sources.originOf(code)?.bytecode.bytes;
  return bytes && loops.find((loop) => loop.head === head && sameBytes(loop.code, bytes));
}

export function loopInvariants(invocation: Invocation, guesses: LoopGuesses): Extension {
  const { behaviour, context } = invocation.pre;
  return summarisedLoops((loop, code) => {
    const named = sectionAt(code, loop.head, behaviour, context);
    return named && summaryOf(named, invocation);
  }, guesses);
}

/** The rules for when a loop's section has failed and it is unrolled instead. */
export const unrolledLoops = (behaviour: LinkedBehaviour, context: Context): Extension =>
  limitedRounds((code, head) => sectionAt(code, head, behaviour, context) !== undefined);

/**
 * Evaluates each line of a loop's section once, on a stack of unknown words, to find its faults.
 */
export function checkLoop(loop: LoopInvariant, invocation: Invocation, machine: Machine): void {
  const deepest = Math.max(0, ...loop.locals.map(({ depth }) => depth));
  // Any of them may be an offset into calldata, and one that may fall between arguments' words
  // makes every read enormous.
  machine.frame!.stack = Array.from({ length: deepest + 1 }, (_, i) =>
    add(4n, mul(32n, variable(`#loop.${i}`, unsignedRange(250)))),
  );
  const { invariant, progress } = summaryOf(loop, invocation);
  invariant(machine, machine);
  if (loop.measure) progress({ entry: machine, head: machine }, machine);
}
