// Branches whose cases only compute, and are merged at first sight. A 512-bit `mulDiv` ends with the
// same quotient whether or not its product fits in a word, so its caller has as few paths as with
// `a * b / d`. A remainder decides a carry or a rounding. A harness shapes a random value by the
// bits of a hash.
import { ConcretePath, type Machine, step } from '../kernel/evm/index.ts';
import { mayRun } from '../kernel/evm/opcode-scan.ts';
import { JUMPI } from '../kernel/proof/code-loops.ts';
import { hashesDetermining } from '../kernel/proof/hidden-draws.ts';
import { comparisonIn } from '../kernel/proof/loops.ts';
import type { Join } from '../kernel/proof/merge.ts';
import { eq, type Int, isNode, linear, MAX_WORD, Model, subterms } from '../kernel/term/index.ts';
import { firstSharedPlace, type Place, placeOf } from './joins.ts';

const [DIV, MULMOD, SHR, REVERT] = [0x04, 0x09, 0x1c, 0xfd];
const MAX_STEPS = 600;
/** Enough for a checked increment without the optimizer. */
const MAX_ROUNDING_STEPS = 150;
/** Hashes, the environment, storage, logs, calls and the ends of a call. */
const isImpure = (opcode: number): boolean =>
  (opcode >= 0x20 && opcode < 0x50) || opcode === 0x54 || opcode === 0x55 || opcode >= 0xa0;

interface Visit extends Place {
  /** The instruction that led here. */
  readonly opcode: number;
}

/** Where a real run goes while it only computes. At the `inverted` steps it jumps the other way. */
function pureStretch(machine: Machine, model: Model, inverted: readonly number[]): Visit[] {
  const probe = machine.clone(new ConcretePath(model));
  const frame = probe.frame!;
  const visits: Visit[] = [];
  try {
    while (visits.length < MAX_STEPS && !probe.task && !probe.outcome) {
      const { stack, code, pc } = frame;
      const opcode = code.opcodes[pc];
      if (inverted.includes(visits.length))
        stack.splice(-2, 1, model.int(stack.at(-2)!) === 0n ? 1n : 0n);
      if (!isImpure(opcode)) step(probe);
      visits.push({ opcode, ...placeOf(frame) });
      if (isImpure(opcode)) break;
    }
  } catch {
    // The probe only advises; merging anywhere, or nowhere, is sound.
  }
  return visits;
}

/** A model of a wide product seldom has a divisor that is large enough, so that check is passed. */
function pastOneCheck(machine: Machine, model: Model, inverted: readonly number[]): Visit[] {
  const visits = pureStretch(machine, model, inverted);
  const check = visits.findLastIndex(({ opcode }) => opcode === JUMPI);
  return check > 0 && visits.at(-1)!.opcode === REVERT
    ? pureStretch(machine, model, [...inverted, check])
    : visits;
}

/** A stretch for each case of the jump. A case that has no model is forced. */
function stretchesOf(machine: Machine, [first, second]: readonly (Model | undefined)[]): Visit[][] {
  if (first && second) return [first, second].map((model) => pastOneCheck(machine, model, []));
  return [[], [0]].map((inverted) =>
    pastOneCheck(machine, first ?? second ?? new Model(), inverted),
  );
}

const countOf = (visits: readonly Visit[], opcodes: readonly number[]): number =>
  visits.filter(({ opcode }) => opcodes.includes(opcode)).length;

/** One case goes by way of `mulmod`, and the other divides once. */
function isWideDivision(cases: readonly Visit[][]): boolean {
  const narrow = cases.filter((visits) => countOf(visits, [MULMOD]) === 0);
  return narrow.length === 1 && countOf(narrow[0], [DIV, SHR]) === 1;
}

const readsBitsOfHash = (condition: Int): boolean =>
  hashesDetermining(condition) !== undefined &&
  subterms([condition], ({ op }) => op !== 'keccak').some(({ op }) => op === 'mod');

/** Whether it compares a remainder by an unknown, or the one that gives a product's high word. */
const testsRemainder = (condition: Int): boolean =>
  linear(comparisonIn(eq(condition, 0n))?.form ?? 0n).atoms.some(
    ({ op, args }) => op === 'mod' && (isNode(args[1]) || args[1] === MAX_WORD),
  );

/** Where the cases of a split meet, if it is of one of those kinds. */
export function earlyJoin(
  machine: Machine,
  models: readonly (Model | undefined)[],
): Omit<Join, 'message'> | undefined {
  const { code, pc, stack } = machine.frame!;
  if (code.opcodes[pc] !== JUMPI) return undefined;
  const [isDraw, isRounding] = [readsBitsOfHash, testsRemainder].map((is) => is(stack.at(-2)!));
  if (!isDraw && !isRounding && !mayRun(code.opcodes, [MULMOD])) return undefined;
  const stretches = stretchesOf(machine, models);
  const join = firstSharedPlace(stretches[0], stretches[1]);
  if (!join) return undefined;
  const isJoin = (visit: Visit): boolean => visit.pc === join.pc && visit.height === join.height;
  const cases = stretches.map((visits) => visits.slice(0, visits.findIndex(isJoin) + 1));
  const isShort = cases.every((visits) => visits.length <= MAX_ROUNDING_STEPS);
  return isDraw || (isRounding && isShort) || isWideDivision(cases) ? join : undefined;
}
