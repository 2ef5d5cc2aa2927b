// What gives a theorem and what does not, whatever the search does.
import { TABLES } from '../../rewrite-rules/evm/index.ts';
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  asked,
  extend,
  InfeasiblePath,
  NARROWING,
  STATED,
  Stuck,
} from '../../src/kernel/evm/index.ts';
import { Budget } from '../../src/kernel/logic/smt/index.ts';
import {
  allOf,
  certainStatus,
  checkFormula,
  checkIdentity,
  conjunction,
  isProved,
  ClaimProof,
  reported,
  Theorem,
} from '../../src/kernel/proof/index.ts';
import { add, eq, gt, le, lt, mul, not, pow, sub } from '../../src/kernel/term/index.ts';
import { prove, seekWitness, tacticsFor } from '../../src/search/index.ts';
import { ROOT } from '../command.ts';
import { op, returning, when } from '../evm/assembly.ts';
import { claimOf, X, x, Y, y } from './claims.ts';

const LEAST = [when(op.LT(X, Y), returning(X)), returning(Y)];
const TRUE = claimOf(LEAST, (least) => le(least, x));
const FALSE = claimOf(LEAST, (least) => eq(least, x));
const SMALL = asked('test', 'x is small');
const ifSmall = (reason) =>
  claimOf(
    returning(X),
    (word) => lt(word, 10n),
    (path) => path.assume(lt(x, 10n), reason),
  );
const verdictOf = (outcome) => reported(outcome).verdict;

/** One exploration, with some of the search's answers replaced. */
function explored(claim, choices = {}, answers = {}, budget = Budget.unlimited) {
  const proof = new ClaimProof(claim, { tables: TABLES });
  const tactics = tacticsFor({ usesShortcuts: true, ...choices });
  const heuristicsFor = (...args) => ({ ...tactics.heuristicsFor(...args), ...answers });
  return proof.outcomeOf(proof.explore({ ...tactics, heuristicsFor }, budget));
}

test('a true claim gives a theorem, and a false one a counterexample', () => {
  assert.instance(prove(TRUE).verdict, Theorem);
  assert.is(prove(FALSE).verdict, 'refuted');
});

test('a theorem lists what it rests on, even if its outcome is stripped of that', () => {
  const outcome = prove(ifSmall(SMALL));
  assert.equal(outcome.verdict.grounds.restsOn, [SMALL]);
  assert.equal(reported({ ...outcome, restsOn: [] }).restsOn, [SMALL]);
  assert.equal(conjunction([prove(TRUE)], [{ ...outcome, restsOn: [] }]).verdict.grounds.restsOn, [
    SMALL,
  ]);
});

test('a narrowed search gives none', () => {
  for (const outcome of [
    prove(ifSmall(NARROWING)),
    explored(TRUE, { narrowing: {} }),
    explored(TRUE, { seeksWitness: true }),
  ])
    assert.equal(
      [outcome.verdict, outcome.reason],
      ['unknown', 'only some of its runs were searched'],
    );
});

test('a path that is left open, stopped or out of budget gives none', () => {
  const onOneSide = (act) =>
    claimOf(
      LEAST,
      () => true,
      (path) => path.decide(eq(x, 7n)) && act(path),
    );
  const getStuck = () => {
    throw new Stuck('no rule applies');
  };
  assert.is(prove(onOneSide(getStuck)).verdict, 'unknown');
  assert.is(prove(onOneSide((path) => path.stopAtBound('too far'))).verdict, 'bounded');
  assert.is(explored(TRUE, {}, {}, Budget.unlimited.atMost(0)).verdict, 'unknown');
  assert.is(explored(TRUE, {}, { isOverBudget: () => true }).verdict, 'unknown');
});

test('a claim without a witness gives none', () => {
  assert.is(
    prove(
      claimOf(
        LEAST,
        () => true,
        (path) => path.assume(false, STATED),
      ),
    ).verdict,
    'vacuous',
  );
  const neverReplayed = claimOf(
    LEAST,
    () => true,
    (path) => path.assume(!path.isReplay, STATED),
  );
  assert.match(prove(neverReplayed).reason, 'no real run was found');
  assert.is(prove(neverReplayed).verdict, 'unknown');
});

test('a side goal counts only if it is proved, and then with what it rests on', () => {
  const sideGoal = (finding) => ({
    kind: 'side goal',
    statement: 'x stays small',
    attempt: () => finding,
  });
  assert.equal(prove(ifSmall(sideGoal({ restsOn: [SMALL] }))).verdict.grounds.restsOn, [SMALL]);
  const failed = prove(ifSmall(sideGoal({ obstacle: 'it may grow' })));
  assert.is(failed.verdict, 'unknown');
  assert.match(failed.reason, 'x stays small: it may grow');
});

test('no answer of the search proves a false claim', () => {
  const closePath = () => {
    throw new InfeasiblePath();
  };
  const faults = [
    { effortOn: () => 'search' },
    { effortOn: closePath },
    { joinAfter: closePath },
    { joinAfter: (_, { frame }) => ({ message: frame.message, pc: 9999, height: 0 }) },
    { shrink: closePath },
    {
      shrink: (model) =>
        model.with([
          [x, 0n],
          [y, 0n],
        ]),
    },
  ];
  assert.equal(
    faults.map((answers) => verdictOf(explored(FALSE, {}, answers))),
    ['refuted', 'unknown', 'unknown', 'refuted', 'unknown', 'refuted'],
  );
});

test('a contradiction that is met beside a path does not close it', () => {
  const contradict = () => {
    throw new InfeasiblePath();
  };
  const failingAtSeven = (before, explain?) =>
    claimOf(
      returning(X),
      () => true,
      (path) => {
        if (!path.decide(eq(x, 7n))) return;
        before(path);
        path.require({ holds: false, statement: 'x is not 7', explain });
      },
    );
  const lookAhead = (path) => {
    const { machine } = TRUE.start(path);
    const ending = extend(machine.semantics, { call: [{ name: 'ends', effect: contradict }] });
    if (!path.isReplay) certainStatus(machine.clone(path, ending), () => false);
  };
  const claims = [
    failingAtSeven(() => {}, contradict),
    failingAtSeven((path) => path.shows({ statement: 'all is well', attempt: contradict })),
    failingAtSeven(lookAhead),
  ];
  assert.equal(
    claims.map((claim) => verdictOf(prove(claim, { tables: TABLES }))),
    ['unknown', 'unknown', 'refuted'],
  );
});

test('a limit that is met in a merge loses no path, even if one of them is impossible', () => {
  // The search lets the second case through, although it cannot happen.
  const program = [when(op.GT(X, 0), op.MSTORE(128, 1)), returning(X)];
  const stated = (path) => path.assume(eq(add(mul(x, x), mul(y, y)), 50n), STATED);
  const { start } = claimOf(program, () => false, stated);
  const claim = {
    start(path) {
      const stage = start(path);
      stage.machine.world.nonces.sharesStartWith = () => {
        throw new Stuck('no rule applies');
      };
      return stage;
    },
  };
  const joinAfter = (_, { frame: { message, stack } }) => ({
    message,
    pc: Number(stack.at(-1)),
    height: 0,
  });
  assert.is(verdictOf(explored(claim, {}, { joinAfter, effortOn: () => 'search' })), 'unknown');
});

test('findings count only for the proof that made them, and cannot be changed', () => {
  const [proof, other] = [
    new ClaimProof(FALSE, { tables: TABLES }),
    new ClaimProof(TRUE, { tables: TABLES }),
  ];
  const [open, closed] = [proof, other].map((each) =>
    each.explore(tacticsFor({ usesShortcuts: true }), Budget.unlimited),
  );
  assert.throws(() => proof.outcomeOf(closed), /not of this claim/);
  assert.throws(() => proof.outcomeOf({ ...open, counterexample: undefined }), /not of this claim/);
  assert.ok(Object.isFrozen(open));
});

test('parts give a theorem only if each has one and the whole has a witness', () => {
  const [good, bad] = [prove(TRUE), prove(FALSE)];
  const whole = new ClaimProof(TRUE, { tables: TABLES });
  assert.is(whole.fromParts([good]), undefined);
  seekWitness(whole, { tables: TABLES });
  assert.equal(
    [
      [good, good],
      [good, bad],
    ].map((parts) => verdictOf(whole.fromParts(parts))),
    ['proved', 'refuted'],
  );
  assert.is(conjunction([good], [bad]).verdict, 'refuted');
  assert.throws(() => conjunction([]), /needs a theorem/);
});

test('a formula gives a theorem only if it has no solution', () => {
  assert.instance(
    checkFormula([lt(x, y), not(le(x, y))], 'full', { tables: TABLES }).theorem,
    Theorem,
  );
  assert.is(checkFormula([le(x, y), not(lt(x, y))], 'full', { tables: TABLES }).kind, 'sat');
  const power = pow(3n, x);
  const bySubstitution = (right) =>
    checkIdentity([gt(x, 0n)], [eq(power, add(y, 1n))], eq(mul(power, sub(y, 1n)), right), {
      tables: TABLES,
      budget: Budget.unlimited,
    });
  assert.instance(bySubstitution(sub(mul(y, y), 1n)), Theorem);
  assert.is(bySubstitution(mul(y, y)), undefined);
});

test('a theorem cannot be made elsewhere', () => {
  assert.throws(() => new Theorem(Symbol('kernel'), []), /only the kernel/);
  const lookalike = Object.create(Theorem.prototype, {
    grounds: { value: { restsOn: [], lemmas: [] } },
  });
  assert.not.ok(isProved({ verdict: lookalike }));
  assert.throws(() => allOf([lookalike]), /needs a theorem/);
});

test('one file says `proved`, and one turns a result back into a theorem', () => {
  const filesWith = (pattern) =>
    readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' })
      .filter(
        (file) =>
          file.endsWith('.ts') && pattern.test(readFileSync(join(ROOT, 'src', file), 'utf8')),
      )
      .map((file) => file.replaceAll(sep, '/'))
      .sort();
  // Anything but a comparison, a member of a list or a type, or the kind of a reason.
  assert.equal(filesWith(/(?<![=!]== |= \[\s*|kind: |Verdict = |Verdict, )'proved'/), [
    'kernel/proof/theorem.ts',
  ]);
  assert.equal(filesWith(/\brecalled\(/), ['kernel/proof/theorem.ts', 'tasks/task.ts']);
});

test.run();
