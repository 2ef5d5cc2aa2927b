// The order in which a problem is put to Z3. No one way suits all problems, and many short tries
// beat one long one.
import {
  across,
  type Bool,
  intArgs,
  isConstant,
  isNode,
  type Node,
  type Ranges,
} from '../../term/index.ts';
import { hasLowestBit, hasOneUnknown, scansOneValue, subjectsOf } from '../arithmetic/subject.ts';
import { visibleNodes } from './script.ts';
import { isBitwise } from './bit-vectors.ts';
import type { COUNTS } from './enumeration.ts';
import { type IntegerStyle, isNonlinear } from './integers.ts';
import type { LemmaReach } from './product-lemmas.ts';
import { slices } from './slice.ts';

/** All but `full` are for questions whose answer only saves work. `search` does without Z3. */
export type Effort = 'search' | 'quick' | 'full';

export interface Z3Attempt extends IntegerStyle {
  readonly slice: keyof typeof slices;
  readonly resourceLimit: number;
  readonly asBitVectors?: boolean;
  /** Multiplies products out and solves linearly, with lemmas that go this far. */
  readonly reach?: LemmaReach;
  readonly tactic?: string;
  readonly seed?: number;
}

/** An attempt with Z3, a search for a model from scattered values, or a trial of all values. */
export type SolverAttempt = Z3Attempt | 'scatter' | { readonly enumerates: keyof typeof COUNTS };

const PREPROCESSED = '(then simplify propagate-values solve-eqs smt)';
const MULTIPLIED_OUT = '(then (using-params simplify :som true) smt)';
const BIT_BLASTED = '(then simplify solve-eqs bit-blast sat)';

const LINEAR: Z3Attempt = { slice: 'whole', opaqueProducts: true, resourceLimit: 300_000 };
const QUICK: Z3Attempt = { ...LINEAR, resourceLimit: 60_000 };
const LINEAR_RETRIES: readonly Z3Attempt[] = [
  { slice: 'connected', opaqueProducts: true, resourceLimit: 2_000_000, tactic: PREPROCESSED },
  { slice: 'whole', opaqueProducts: true, resourceLimit: 10_000_000, seed: 1 },
];
const BITWISE: readonly Z3Attempt[] = [
  { slice: 'inner', asBitVectors: true, resourceLimit: 3_000_000, tactic: BIT_BLASTED },
  { slice: 'connected', asBitVectors: true, resourceLimit: 20_000_000, tactic: BIT_BLASTED },
];

const linearised = (slice: Z3Attempt['slice'], reach: LemmaReach, unbounded = true): Z3Attempt => ({
  slice,
  reach,
  unbounded,
  resourceLimit: 300_000,
});

/** Z3's own non-linear core finds solutions well. Proofs it finds at once, or it wanders off. */
const nonlinear = (resourceLimit: number, seed: number): Z3Attempt[] => [
  { slice: 'connected', nativeDivision: true, resourceLimit, seed },
  { slice: 'inner', unbounded: true, resourceLimit, seed },
  { slice: 'whole', resourceLimit, seed },
  { slice: 'linked', resourceLimit, seed, tactic: PREPROCESSED },
  { slice: 'near', unbounded: true, resourceLimit, seed, tactic: MULTIPLIED_OUT },
];

const NONLINEAR: readonly SolverAttempt[] = [
  linearised('inner', 'same-degree'),
  linearised('linked', 'same-degree', false),
  linearised('inner', 'higher-degree'),
  'scatter',
  { slice: 'whole', resourceLimit: 30_000 },
  linearised('connected', 'same-degree', false),
  linearised('linked', 'higher-degree'),
  ...nonlinear(30_000, 1),
  linearised('near', 'higher-degree'),
  ...nonlinear(300_000, 2),
];

export type OwnMethod = 'byCases' | 'crossMultiplied' | 'byPieces' | 'byDigits' | 'atBoundaries';

/** Linear reasoning is slow on a goal this large, if it is a table. */
const TABLE_SIZE = 100;
const TABLE_ROWS = 256n;

/** What kact tries by itself, before Z3 is started. */
export function ownMethods(goal: Bool, ranges: Ranges, effort: Effort): OwnMethod[] {
  const testing: OwnMethod[] = effort === 'full' ? ['atBoundaries'] : [];
  if (!isNode(goal)) return ['byCases'];
  if (visibleNodes([goal]).some(isRaggedMask))
    return ['byDigits', 'byCases', 'byPieces', 'atBoundaries'];
  if (isScan(goal)) return ['byPieces', 'byCases', 'atBoundaries', 'byDigits'];
  const rows =
    goal.size > TABLE_SIZE && hasOneUnknown(goal)
      ? subjectsOf(goal).at(0)?.wholeIn(ranges)
      : undefined;
  if (rows && rows.hi - rows.lo < TABLE_ROWS) return ['byPieces', 'byCases', ...testing];
  const scanning: OwnMethod[] = hasOneUnknown(goal) ? ['byPieces'] : [];
  const multiplying: OwnMethod[] = visibleNodes([goal]).some(isNonlinear)
    ? ['crossMultiplied']
    : [];
  return ['byCases', ...multiplying, ...testing, 'byDigits', ...scanning];
}

const isScan = (goal: Node): boolean => scansOneValue(goal) || hasLowestBit(goal);
const isRaggedMask = ({ op, args }: Node): boolean => op === 'bitAnd' && isConstant(args[1]);

/** Z3 takes seconds to read an iteration this large, and decides nothing about it. */
const LARGE_SCAN = 2000;

/** A word that is read at any byte has 32 cases, over which Z3 spends seconds that it does not count. */
const isReadAtAnyByte = (node: Node): boolean =>
  node.symbol.definition !== undefined &&
  node.args.length === 3 &&
  across(...intArgs(node)) === node;

export const isBeyondQuickEffort = (goal: Bool, conditions: readonly Bool[]): boolean =>
  isNode(goal) &&
  ((goal.size > LARGE_SCAN && isScan(goal)) ||
    visibleNodes([goal, ...slices.near(conditions, goal)]).some(isReadAtAnyByte));

export function plan(nodes: readonly Node[], effort: Effort): SolverAttempt[] {
  const isLinear = !nodes.some(isNonlinear);
  const first: Z3Attempt[] = [
    ...(nodes.some(({ op }) => op === 'forall') ? [{ ...QUICK, slice: 'latest' as const }] : []),
    ...(isLinear
      ? []
      : [{ ...linearised('inner', 'present'), resourceLimit: QUICK.resourceLimit }]),
  ];
  if (effort === 'quick') return [...first, QUICK];
  const bitwise = nodes.some(isBitwise) ? BITWISE : [];
  return [
    ...first,
    { enumerates: 'few' },
    LINEAR,
    ...bitwise.slice(0, 1),
    ...(isLinear ? [] : NONLINEAR),
    ...bitwise.slice(1),
    ...LINEAR_RETRIES,
    { enumerates: 'many' },
  ];
}
