// A 512-bit `mulDiv` branches on whether its product fits in a word, and both cases end with the same
// quotient. Merged there, a caller has as few paths as with `a * b / d`.
import { ConcretePath, type Machine, step } from '../kernel/evm/index.ts';
import { mayRun } from '../kernel/evm/opcode-scan.ts';
import type { Join } from '../kernel/proof/merge.ts';
import type { Model } from '../kernel/term/index.ts';

const [DIV, MULMOD, JUMPI, REVERT] = [0x04, 0x09, 0x57, 0xfd];
const MAX_STEPS = 600;
/** Hashes, the environment, storage, logs, calls and the ends of a call. */
const isImpure = (opcode: number): boolean =>
  (opcode >= 0x20 && opcode < 0x50) || opcode === 0x54 || opcode === 0x55 || opcode >= 0xa0;

interface Visit {
  /** The instruction that led here. */
  readonly opcode: number;
  readonly pc: number;
  readonly height: number;
}

/** Where a real run goes while it only computes. At step `inverted` it jumps the other way. */
function pureStretch(machine: Machine, model: Model, inverted?: number): Visit[] {
  const probe = machine.clone(new ConcretePath(model));
  const frame = probe.frame!;
  const visits: Visit[] = [];
  try {
    while (visits.length < MAX_STEPS && !probe.task && !probe.outcome) {
      const { stack, code, pc } = frame;
      const opcode = code.opcodes[pc];
      if (visits.length === inverted)
        stack.splice(-2, 1, model.int(stack.at(-2)!) === 0n ? 1n : 0n);
      if (!isImpure(opcode)) step(probe);
      visits.push({ opcode, pc: frame.pc, height: frame.stack.length });
      if (isImpure(opcode)) break;
    }
  } catch {
    // The probe only advises; merging anywhere, or nowhere, is sound.
  }
  return visits;
}

/** A model of a wide product seldom has a divisor that is large enough, so that check is passed. */
function pastOneCheck(machine: Machine, model: Model): Visit[] {
  const visits = pureStretch(machine, model);
  const check = visits.findLastIndex(({ opcode }) => opcode === JUMPI);
  return check > 0 && visits.at(-1)!.opcode === REVERT
    ? pureStretch(machine, model, check)
    : visits;
}

const runs = (visits: readonly Visit[], wanted: number): boolean =>
  visits.some(({ opcode }) => opcode === wanted);

/** Where the cases of a split meet, if both divide and only one does so by way of `mulmod`. */
export function joinOfWideDivision(
  machine: Machine,
  models: readonly (Model | undefined)[],
): Omit<Join, 'message'> | undefined {
  const [first, second] = models;
  if (!first || !second || !mayRun(machine.frame!.code.opcodes, [MULMOD])) return undefined;
  const stretches = [first, second].map((model) => pastOneCheck(machine, model));
  const isAt =
    (visit: Visit) =>
    ({ pc, height }: Visit): boolean =>
      pc === visit.pc && height === visit.height;
  const join = stretches[0].find((visit) => stretches[1].some(isAt(visit)));
  if (!join) return undefined;
  const cases = stretches.map((visits) => visits.slice(0, visits.findIndex(isAt(join)) + 1));
  const isWideDivision =
    cases.every((visits) => runs(visits, DIV)) && runs(cases[0], MULMOD) !== runs(cases[1], MULMOD);
  return isWideDivision ? { pc: join.pc, height: join.height } : undefined;
}
