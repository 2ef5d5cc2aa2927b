import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { uncounted, workMeter } from '../../src/base/work.ts';
import { Z3 } from '../../src/kernel/logic/smt/index.ts';

const z3 = new Z3();
const PATIENT = 60_000;
const ask = (assertions, options = {}, milliseconds = PATIENT) =>
  z3.solve({ assertions, wanted: [], resourceLimit: 1_000_000, ...options }, milliseconds);
const XYZ = '(declare-const x Int)(declare-const y Int)(declare-const z Int)';
const CUBES = `${XYZ}(assert (and (> x 0) (> y 0) (= (+ (* x x x) (* y y y)) (* z z z))))`;
const FACTORS = `(declare-const p (_ BitVec 64))(declare-const q (_ BitVec 64))
  (assert (= (bvmul ((_ zero_extend 64) p) ((_ zero_extend 64) q)) (_ bv${2n ** 127n - 1n} 128)))`;

/** No two queries are alike, so that each reaches Z3. */
let half = 0n;

function assertUnknownThenWorking(answer, reason) {
  half++;
  assert.is(answer.kind, 'unknown');
  assert.match(answer.reason, reason);
  assert.equal(ask(`${XYZ}(assert (= (* 2 x) ${2n * half}))`, { wanted: ['x'] }), {
    kind: 'sat',
    values: [half],
  });
  assert.is(ask(`${XYZ}(assert (< (+ x ${half}) x))`).kind, 'unsat');
}

test('values of every form are read back', () => {
  const large = 1n << 600n;
  const answer = ask(
    `${XYZ}(declare-const v (_ BitVec 8))(declare-const w (_ BitVec 3))
    (assert (and (= x ${large}) (= y (- ${large})) (= z (- 5)) (= v #xfe) (= w #b101)))`,
    { wanted: ['x', 'y', 'z', 'v', 'w'] },
  );
  assert.equal(answer, { kind: 'sat', values: [large, -large, -5n, 254n, 5n] });
});

test('nothing is believed after an error', () => {
  assertUnknownThenWorking(ask('(assert (= missing 1))(assert false)'), /error/);
  assertUnknownThenWorking(ask('(assert (and true'), /error/);
});

test('the resource limit ends one query only', () => {
  assertUnknownThenWorking(ask(CUBES, { resourceLimit: 2000 }), /could not decide/);
  assertUnknownThenWorking(
    ask(CUBES, { resourceLimit: 2000, tactic: '(then simplify smt)' }),
    /could not decide/,
  );
});

test('Z3 does not fall back on its own tactics, which read the clock', () => {
  // They would go on for ever here.
  assertUnknownThenWorking(ask(CUBES, { resourceLimit: 0 }), /could not decide/);
});

test('a query that hangs is stopped', () => {
  assertUnknownThenWorking(ask(FACTORS, { resourceLimit: 0 }, 200), /in time/);
});

test('a query that was lost to the clock is asked again', () => {
  const { lostQueries } = z3;
  for (const _ of [1, 2]) ask(FACTORS, { resourceLimit: 0 }, 1);
  assert.is(z3.lostQueries, lostQueries + 2);
});

test('a query that exhausts the memory is given up', () => {
  const vectors = Array.from(
    { length: 8 },
    (_, i) => `(declare-const v${i} (_ BitVec 400000000))`,
  ).join('');
  assertUnknownThenWorking(
    ask(`${vectors}(assert (= (bvadd v0 v1 v2 v3) (bvmul v4 v5 v6 v7)))`, { resourceLimit: 0 }),
    /out of memory/,
  );
});

test('after forgetting, answers do not depend on earlier queries', () => {
  const query = (n) =>
    ask(`${XYZ}(assert (and (> x ${n}) (> y 3) (> z 5) (= (* x y) (+ (* z z) ${n}))))`, {
      wanted: ['x', 'y', 'z'],
      seed: n % 3,
    });
  const afresh = () => (z3.forget(), [11, 12, 13].map(query));
  const first = afresh();
  for (const n of [5, 77, 301]) {
    query(n);
    ask(CUBES, { resourceLimit: 20 * n });
    assert.equal(afresh(), first);
  }
});

/** The answers to some queries, and the work that Z3 counts for them. */
function effortOf(between) {
  const worked = workMeter();
  const answers = [7, 11, 13].map((n) => {
    between();
    const terms = Array.from({ length: 4 }, (_, i) => `(mod (+ (* ${n + i} x) y) ${5 + 3 * i})`);
    return ask(`${XYZ}(assert (and (> x z 9) (distinct ${terms.join(' ')})))`, {
      wanted: ['x', 'y'],
    });
  });
  return [answers, worked()];
}

test('the work of a proof depends neither on earlier proofs nor on shared work in its midst', () => {
  let round = 0;
  const other = () => ask(`${CUBES}(assert (> x ${round++}))`, { resourceLimit: 20_000 });
  z3.stop();
  z3.forget();
  const alone = effortOf(() => {});
  other();
  z3.forget();
  assert.equal(
    effortOf(() => {}),
    alone,
  );
  z3.forget();
  assert.equal(
    effortOf(() => uncounted(other)),
    alone,
  );
  assert.equal(
    uncounted(() => effortOf(() => {})),
    alone,
  );
});

test.run();
