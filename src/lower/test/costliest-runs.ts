// A proof takes gas to suffice. forge does not, so the runs that look costliest are made with the
// gas that it gives.
import { stateOf } from '../../../rewrite-rules/cheatcodes/index.ts';
import {
  ConcretePath,
  InfeasiblePath,
  type Machine,
  type Path,
  run,
  Stuck,
} from '../../kernel/evm/index.ts';
import { type Answer, TimeoutError } from '../../kernel/logic/smt/index.ts';
import { shrink } from '../../kernel/logic/smt/shrink.ts';
import { type Knowledge, roundsIn, type SymbolicPath } from '../../kernel/proof/index.ts';
import {
  all,
  and,
  any,
  greatest,
  gt,
  type Int,
  le,
  LimitError,
  type Model,
  type Node,
  subterms,
  type Term,
  unknownsOf,
} from '../../kernel/term/index.ts';
import { endingOf } from './ending.ts';

const MAX_RUNS = 16;
const MAX_STEPS = 5_000_000;
/** A proof leaves out all prices that vary, of which that of a new slot counts most. */
const GAS_PER_SLOT = 20_000n;
const SHORT_LENGTH = 256n;
/** More than `MAX_STEPS` allows. */
const MOST_ROUNDS = 1n << 22n;
/** In words, largest first. */
const LARGE_MEMORIES = [26n, 22n, 20n, 18n, 16n].map((bits) => 1n << bits);

/** A path on which the test passes. */
interface Passing {
  readonly estimate: bigint;
  readonly knowledge: Knowledge;
  readonly inputs: readonly Term[];
  /** In words. */
  readonly memorySizes: readonly Int[];
  readonly begin: (path: Path) => Machine;
}

/**
 * Values on which the test fails with real gas. There are none if it would take too long to tell.
 */
export interface CostlyRun {
  readonly model?: Model;
}

/** Loops and memory mostly grow with the inputs, so each is as large as the path allows. */
function largestModel({ knowledge, inputs }: Passing): Model | undefined {
  const answer = knowledge.allows(true, 'quick');
  if (answer.kind !== 'sat') return undefined;
  const enlarged = (model: Model, input: Node): Model => {
    const { hi } = knowledge.simplifier.range(knowledge.simplifier.simplify<Int>(input));
    const larger = typeof hi === 'bigint' ? model.with([[input, hi]]) : model;
    return knowledge.conditions.every((condition) => larger.satisfies(condition)) ? larger : model;
  };
  return inputs.flatMap(unknownsOf).reduce(enlarged, shrink(answer.model, knowledge.conditions));
}

/**
 * Memory need not grow with the inputs: it may be their remainder, say. Lengths of arguments are
 * the caller's to pay for.
 */
function roomiestModel({ knowledge, inputs, memorySizes }: Passing): Model | undefined {
  const unknowns = new Set(inputs.flatMap(unknownsOf));
  const sizes = memorySizes.filter((size) =>
    unknownsOf(size).every((unknown) => unknowns.has(unknown)),
  );
  for (const words of sizes.length > 0 ? LARGE_MEMORIES : []) {
    const answer = knowledge.allows(any(sizes.map((size) => gt(size, words))), 'quick');
    if (answer.kind === 'sat') return answer.model;
  }
  return undefined;
}

/**
 * The values on which a loop that the proof has skipped makes the most rounds, with arguments that
 * are short.
 */
function longestModel({ knowledge }: Passing): Model | undefined {
  const { conditions, simplifier } = knowledge;
  const lengths = subterms(conditions).filter(
    ({ op, symbol }) => op === 'variable' && symbol.name.endsWith('.length'),
  );
  const areShort = all(lengths.map((length) => le(length, SHORT_LENGTH)));
  const exceeds = (count: bigint): Answer =>
    knowledge.allows(
      simplifier.simplify(
        and(areShort, any(roundsIn(conditions).map((rounds) => gt(rounds, count)))),
      ),
      'quick',
    );
  let [reached, beyond] = [SHORT_LENGTH, MOST_ROUNDS];
  let longest = exceeds(reached);
  while (longest.kind === 'sat' && beyond - reached > reached / 16n) {
    const middle = (reached + beyond) / 2n;
    const answer = exceeds(middle);
    if (answer.kind === 'unsat') beyond = middle;
    else [reached, longest] = [middle, answer];
  }
  if (longest.kind === 'unknown') throw new TimeoutError();
  return longest.kind === 'sat' ? longest.model : undefined;
}

function attempt(
  passing: Passing,
  modelOf: (passing: Passing) => Model | undefined,
): CostlyRun | undefined {
  try {
    const model = modelOf(passing);
    if (!model) return undefined;
    const machine = passing.begin(new ConcretePath(model));
    run(machine, MAX_STEPS);
    if (!machine.outcome) return {};
    return endingOf(machine, machine.path).kind === 'passes' ? undefined : { model };
  } catch (error) {
    if (error instanceof TimeoutError) return {};
    if (error instanceof InfeasiblePath || error instanceof Stuck || error instanceof LimitError)
      return undefined;
    throw error;
  }
}

export class CostliestRuns {
  private costliest: Passing[] = [];

  /** `begin` makes the call that has led to `end` again, on another path. */
  note(end: Machine, path: SymbolicPath, inputs: readonly Term[], begin: Passing['begin']): void {
    const slots = end.world.accounts.reduce(
      (count, { storage }) => count + storage.writtenKeys().length,
      0,
    );
    const { lo, hi } = path.range(end.outcome!.gasUsed);
    const counted = [lo, hi].filter((bound) => typeof bound === 'bigint').reduce(greatest, 0n);
    const { memorySizes } = stateOf(end);
    const passing = {
      estimate: counted + GAS_PER_SLOT * BigInt(slots),
      knowledge: path.knowledge,
      inputs,
      memorySizes,
      begin,
    };
    this.costliest = [...this.costliest, passing]
      .sort((a, b) => Number(b.estimate - a.estimate))
      .slice(0, MAX_RUNS);
  }

  firstToFail(): CostlyRun | undefined {
    return this.costliest.reduce<CostlyRun | undefined>(
      (found, passing) =>
        found ??
        attempt(passing, largestModel) ??
        attempt(passing, longestModel) ??
        attempt(passing, roomiestModel),
      undefined,
    );
  }
}
