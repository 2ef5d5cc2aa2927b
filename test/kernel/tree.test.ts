// The tree that an exploration leaves, and that a theorem is read from.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { TABLES } from '../../rewrite-rules/evm/index.ts';
import { isShown, written } from '../../src/base/proof-tree.ts';
import { locate } from '../../src/base/span.ts';
import { workMeter } from '../../src/base/work.ts';
import { SourceFinder } from '../../src/contract/source-finder.ts';
import { InfeasiblePath, Stuck } from '../../src/kernel/evm/index.ts';
import { Budget } from '../../src/kernel/logic/smt/index.ts';
import {
  ClaimProof,
  conjunction,
  isClosed,
  isProved,
  reported,
  supposing,
  treesOf,
} from '../../src/kernel/proof/index.ts';
import { add, eq, le, lt, print } from '../../src/kernel/term/index.ts';
import { prove, tacticsFor } from '../../src/search/index.ts';
import { Tracer } from '../../src/tools/trace/tracer.ts';
import { op, returning, when } from '../evm/assembly.ts';
import { claimOf, X, x, Y, y } from './claims.ts';

const settings = { tables: TABLES };
const LEAST = [when(op.LT(X, Y), returning(X)), returning(Y)];
const TRUE = claimOf(LEAST, (least) => le(least, x));
const FALSE = claimOf(LEAST, (least) => eq(least, x));
const onOneSide = (act) =>
  claimOf(
    returning(X),
    () => true,
    (path) => path.decide(eq(x, 7n)) && act(path),
  );
const throwing = (error) => () => {
  throw error;
};

const plain = (tree) => written(tree, (term) => print(term), locate);
const shapeOf = (tree) =>
  plain(tree).nodes.map(({ parents, condition, ending }) => [parents.join(), condition, ending]);

test('a small claim has a node for each case, and says how each goal was closed', () => {
  const outcome = prove(
    claimOf(LEAST, (least) => le(add(least, least), add(x, y))),
    settings,
  );
  const [tree] = outcome.trees!;
  assert.ok(isProved(outcome));
  assert.equal(shapeOf(tree), [
    ['', undefined, 'split'],
    ['0', 'y > x', 'succeeds'],
    ['0', 'y <= x', 'succeeds'],
  ]);
  assert.equal(
    tree.nodes.map(({ steps }) => steps),
    [9, 9, 11],
  );
  assert.equal(
    tree.requirements.map(({ node, statement, goals }) => [node, statement, goals[0].closedBy]),
    [
      [1, 'the postcondition', 'rewriting'],
      [2, 'the postcondition', 'rewriting'],
    ],
  );
});

test('a tree survives JSON, and is still seen to be closed or not', () => {
  const trees = [TRUE, FALSE].map((claim) => plain(prove(claim, settings).trees![0]));
  const copies = JSON.parse(JSON.stringify(trees));
  assert.equal(JSON.stringify(copies), JSON.stringify(trees));
  assert.equal(copies[0].nodes, trees[0].nodes);
  assert.equal(copies.map(isClosed), [true, false]);
});

test('a tree is not closed with an open leaf, a missing case or a goal that is not shown', () => {
  const [tree] = prove(TRUE, settings).trees!;
  const { nodes, requirements } = tree;
  const faulty = [
    ...['unexplored', 'open', 'bounded', 'refuted', 'merged', 'split'].map((ending) => ({
      nodes: nodes.with(2, { ...nodes[2], ending }),
    })),
    { nodes: nodes.slice(0, 2) },
    { requirements: [{ ...requirements[0], goals: [{ holds: true, node: 1 }] }] },
    { kind: 'replay' },
  ];
  assert.ok(isClosed(tree));
  for (const changes of faulty) assert.not.ok(isClosed({ ...tree, ...changes }));
});

test('a leaf says how it ended, and an open one means no theorem', () => {
  const ends = [
    throwing(new Stuck('no rule applies')),
    (path) => path.stopAtBound('too far'),
    throwing(new InfeasiblePath()),
    throwing(new InfeasiblePath('seen before')),
  ].map((act) => {
    const { verdict, trees } = prove(onOneSide(act), settings);
    const { ending, note } = trees![0].nodes[1];
    return [ending, note, isProved({ verdict })];
  });
  assert.equal(ends, [
    ['open', 'no rule applies', false],
    ['bounded', 'too far', false],
    ['impossible', undefined, true],
    ['covered', 'seen before', true],
  ]);
});

test('a script may forget a case that it has taken', () => {
  const forgetful = onOneSide((path) => supposing(path, true, () => path.decide(lt(y, 3n))));
  assert.ok(isProved(prove(forgetful, settings)));
});

test('cases that meet again lead to one node', () => {
  const program = [when(op.LT(X, Y), op.MSTORE(128, 1)), returning(op.MLOAD(128))];
  const proof = new ClaimProof(
    claimOf(program, (word) => le(word, 1n)),
    settings,
  );
  const tactics = tacticsFor({ usesShortcuts: true });
  const joinAfter = (_, { frame: { message, stack } }) => ({
    message,
    pc: Number(stack.at(-1)),
    height: 0,
  });
  const heuristicsFor = (...args) => ({ ...tactics.heuristicsFor(...args), joinAfter });
  const outcome = proof.outcomeOf(proof.explore({ ...tactics, heuristicsFor }, Budget.unlimited));
  assert.ok(isProved(outcome));
  assert.equal(
    shapeOf(outcome.trees![0]).map(([parents, , ending]) => `${parents} ${ending}`),
    [' split', '0 merged', '0 merged', '1,2 succeeds'],
  );
});

test('an outcome has the trees of its parts and of its counterexample, and a result has none', () => {
  const [good, bad] = [prove(TRUE, settings), prove(FALSE, settings)];
  assert.equal(
    treesOf(bad).map(({ kind, nodes, requirements }) => [
      kind,
      nodes.some(({ ending }) => ending === 'refuted'),
      requirements.every(isShown),
    ]),
    [
      ['proof', true, false],
      ['replay', true, false],
    ],
  );
  assert.is(conjunction([good, bad], [good]).trees!.length, 2);
  assert.not.ok('trees' in reported(good));
});

test('recording the steps changes neither the tree nor the work that it counts for', () => {
  const tracer = new Tracer(new SourceFinder([]), () => new Uint8Array());
  const [, unwatched, watched] = [undefined, undefined, tracer.observer].map((observer) => {
    const work = workMeter();
    const { trees } = prove(TRUE, { ...settings, observer });
    return [plain(trees![0]), work()];
  });
  assert.equal(watched, unwatched);
});

test.run();
