import { type Bool, isBinder, isConstant, isNode, LimitError, magnitude, Model, type Node, type Ranges } from '../term/index.ts';
import { hashAxioms, operatorAxioms } from './axioms.ts';
import { encodeAsBitVectors, isBitwise } from './bit-vectors.ts';
import { encodeAsIntegers, type IntegerStyle, isNonlinear, LARGE } from './integers.ts';
import { Instantiator } from './quantifiers.ts';
import { visibleNodes } from './script.ts';
import { searchModel } from './search.ts';
import { slices } from './slice.ts';
import { z3 } from './z3.ts';

/** Further true statements about the nodes of a problem, such as instances of lemmas. */
export type Theory = (nodes: readonly Node[]) => readonly Bool[];

/** Whether `goal` can hold together with `conditions`. */
export interface Problem {
  readonly conditions: readonly Bool[];
  readonly goal: Bool;
  /** Ranges and rewriting that are valid wherever the conditions hold. */
  readonly ranges: Ranges;
  readonly simplify: (condition: Bool) => Bool;
  /** Where the search for a model starts. */
  readonly hint?: Model;
  readonly theories?: readonly Theory[];
  /** A time on the clock of `performance.now()`. */
  readonly deadline: number;
}

/** A `sat` model has been checked by evaluation. A `candidate` satisfied Z3's view of the problem but could not be checked, or failed. */
export type Answer =
  | { readonly kind: 'unsat' }
  | { readonly kind: 'sat'; readonly model: Model }
  | { readonly kind: 'unknown'; readonly reason: string; readonly candidate?: Model };

/** `quick` is for questions whose answer only saves work. */
export type Effort = 'quick' | 'full';

export class TimeoutError extends LimitError {
  constructor() {
    super('the time limit was reached');
  }
}

interface Attempt extends IntegerStyle {
  readonly slice: keyof typeof slices;
  readonly resourceLimit: number;
  readonly asBitVectors?: boolean;
  readonly tactic?: string;
  readonly seed?: number;
}

const SEARCH_MOVES = 24;
const INSTANTIATION_ROUNDS = 3;
const MAX_AXIOMS = 4000;

const PREPROCESSED = '(then simplify propagate-values solve-eqs smt)';
const MULTIPLIED_OUT = '(then (using-params simplify :som true) smt)';
const BIT_BLASTED = '(then simplify solve-eqs bit-blast sat)';

const LINEAR: Attempt = { slice: 'whole', opaqueProducts: true, resourceLimit: 300_000 };
const LINEAR_RETRIES: readonly Attempt[] = [
  { slice: 'connected', opaqueProducts: true, resourceLimit: 2_000_000, tactic: PREPROCESSED },
  { slice: 'whole', opaqueProducts: true, resourceLimit: 10_000_000, seed: 1 },
];
const BITWISE: readonly Attempt[] = [
  { slice: 'inner', asBitVectors: true, resourceLimit: 3_000_000, tactic: BIT_BLASTED },
  { slice: 'connected', asBitVectors: true, resourceLimit: 20_000_000, tactic: BIT_BLASTED },
];
/** Z3's non-linear core either answers at once or wanders off, so many short and different tries beat one long one. */
const NONLINEAR: readonly Attempt[] = [30_000, 400_000].flatMap((resourceLimit, seed): Attempt[] => [
  { slice: 'inner', unbounded: true, resourceLimit, seed },
  { slice: 'near', unbounded: true, resourceLimit, seed, tactic: MULTIPLIED_OUT },
  { slice: 'whole', resourceLimit, seed },
  { slice: 'near', resourceLimit, seed, tactic: PREPROCESSED },
  { slice: 'connected', unbounded: true, resourceLimit, seed },
  { slice: 'connected', resourceLimit, seed, tactic: MULTIPLIED_OUT },
  { slice: 'connected', nativeDivision: true, resourceLimit, seed },
]);

function plan(nodes: readonly Node[], effort: Effort): Attempt[] {
  if (effort === 'quick') return [{ ...LINEAR, resourceLimit: 60_000 }];
  const bitwise = nodes.some(isBitwise) ? BITWISE : [];
  return [LINEAR, ...bitwise.slice(0, 1), ...(nodes.some(isNonlinear) ? NONLINEAR : []), ...bitwise.slice(1), ...LINEAR_RETRIES];
}

/** The conditions with what is known about their opaque parts. */
function described(conditions: readonly Bool[], { ranges, simplify, theories = [] }: Problem, asBitVectors = false): Bool[] {
  const instantiator = new Instantiator(ranges);
  const all = new Set(conditions);
  const seen = new Set<Node>();
  for (let round = 0, size = -1; round < INSTANTIATION_ROUNDS && size < all.size && all.size < MAX_AXIOMS; round++) {
    size = all.size;
    const nodes = visibleNodes([...all]);
    const fresh = nodes.filter((node) => !seen.has(node));
    fresh.forEach((node) => seen.add(node));
    for (const axiom of [...instantiator.newAxioms(nodes), ...theories.flatMap((theory) => theory(nodes))]) all.add(simplify(axiom));
    if (!asBitVectors) for (const axiom of fresh.flatMap(operatorAxioms)) all.add(axiom);
    all.delete(true);
  }
  return [...all, ...(asBitVectors ? [] : hashAxioms(visibleNodes([...all]), instantiator.witness))].filter((condition) => condition !== true);
}

function isWordBound(condition: Bool): boolean {
  const atom = isNode(condition) && condition.op === 'not' ? condition.args[0] : condition;
  return isNode(atom) && atom.op === 'le' && isConstant(atom.args[1]) && magnitude(atom.args[1]) > LARGE;
}

function attempt(problem: Problem, how: Attempt, tried: Set<string>): Answer & { isExact?: boolean } {
  const { conditions, goal, ranges, hint = new Model(), deadline } = problem;
  const chosen = slices[how.slice](conditions, goal).filter((condition) => !(how.unbounded && isWordBound(condition)));
  const stated = described([...chosen, goal], problem, how.asBitVectors);
  const encoding = how.asBitVectors ? encodeAsBitVectors(stated, ranges) : encodeAsIntegers(stated, ranges, how);
  const key = `${how.tactic} ${how.seed} ${how.resourceLimit} ${encoding.assertions}`;
  if (tried.has(key)) return { kind: 'unknown', reason: '' };
  tried.add(key);
  const left = deadline - performance.now();
  if (left <= 0) throw new TimeoutError();
  // Z3 does not count all of its work, so the clock is a second, generous limit.
  const answer = z3.solve({ ...encoding, ...how }, Math.min(left, 10_000 + how.resourceLimit / 200));
  if (answer.kind !== 'sat') return answer;
  const candidate = hint.with(encoding.unknowns.map((unknown, i) => [unknown, encoding.decode(answer.values[i], unknown)]));
  const model = searchModel(candidate, [...conditions, goal], ranges, SEARCH_MOVES);
  if (model) return { kind: 'sat', model };
  const nodes = visibleNodes(stated);
  const isExact = how.slice === 'whole' && !(how.opaqueProducts && nodes.some(isNonlinear)) && !nodes.some(isBitwise);
  const reason = nodes.some(isBinder) ? 'the quantified conditions were not enough to show it' : 'Z3 found only values that real hashes and functions do not take';
  return { kind: 'unknown', reason: isExact ? reason : '', candidate: how.slice === 'whole' ? candidate : undefined, isExact };
}

export function solve(problem: Problem, effort: Effort): Answer {
  const { conditions, goal, ranges, hint = new Model() } = problem;
  if (goal === false) return { kind: 'unsat' };
  const model = searchModel(hint, [...conditions, goal], ranges, SEARCH_MOVES);
  if (model) return { kind: 'sat', model };
  const tried = new Set<string>();
  let open: Answer = { kind: 'unknown', reason: 'Z3 could not decide it' };
  for (const how of plan(visibleNodes(described([...conditions, goal], problem, true)), effort)) {
    const answer = attempt(problem, how, tried);
    if (answer.kind !== 'unknown') return answer;
    open = { kind: 'unknown', reason: answer.reason || open.reason, candidate: answer.candidate ?? open.candidate };
    // Z3 solved all that it was told, so telling it the same in other ways is no use.
    if (answer.isExact) break;
  }
  return open;
}
