import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtInRules, simplificationRules } from '../../rewrite-rules/simplify/index.ts';
import { wordByteRules } from '../../rewrite-rules/simplify/word-bytes.ts';
import {
  assume,
  Facts,
  patternVariables,
  RuleSet,
  Simplifier,
} from '../../src/kernel/logic/rewrite/index.ts';
import { Budget, solve } from '../../src/kernel/logic/smt/index.ts';
import * as T from '../../src/kernel/term/index.ts';

/** Rules that Z3 does not prove for all integers. They are proved on words, and tried on every small value. */
const UNDECIDED = new Set(['wraps.equal', 'xor.twice', 'or.zero', 'xor.zero', 'or.below-power']);

const differs = ({ left, right }) =>
  T.isBool(left) ? T.not(T.iff(left, right)) : T.ne(left, right);
const refute = (requires, goal) =>
  solve(
    {
      conditions: T.conjuncts(requires),
      goal,
      ranges: T.ownRange,
      simplify: (axiom) => axiom,
      budget: Budget.unlimited,
    },
    'full',
  ).kind;

test('Z3 proves each rule for all integers, without the simplifier', () => {
  const open = builtInRules.rules
    .filter((rule) => !UNDECIDED.has(rule.name) && !wordByteRules.includes(rule))
    .flatMap((rule) => {
      const kind = refute(rule.requires, differs(rule));
      return kind === 'unsat' ? [] : [`${rule.name}: ${kind}`];
    });
  assert.equal(open, []);
  assert.equal(
    [...UNDECIDED].filter((name) => !builtInRules.rules.some((rule) => rule.name === name)),
    [],
  );
});

test('Z3 proves the undecided rules on words', () => {
  for (const rule of builtInRules.rules.filter(({ name }) => UNDECIDED.has(name))) {
    const valueOf = (variable) =>
      rule.concrete.has(variable)
        ? T.POW256 - BigInt(variable.symbol.name === 'K')
        : T.variable(variable.symbol.name, T.signedRange(258));
    const values = new Map(
      patternVariables(rule.left).map((variable) => [variable, valueOf(variable)]),
    );
    const [requires, goal] = [rule.requires, differs(rule)].map((term) =>
      T.substitute(term, values),
    );
    assert.is(refute(requires, goal), 'unsat', rule.name);
  }
});

test('each rule on the bytes of words holds at every place', () => {
  const words = [
    0n,
    200n,
    T.MAX_WORD,
    T.keccakBytes(Uint8Array.of(1)),
    T.keccakBytes(Uint8Array.of(2)),
  ];
  const places = Array.from({ length: 36 }, (_, i) => BigInt(i - 2));
  for (const rule of wordByteRules) {
    const models = patternVariables(rule.left)
      .reduce(
        (known, variable) =>
          known.flatMap((model) =>
            (variable.symbol.name === 'N' ? places : words).map((value) =>
              model.with([[variable, value]]),
            ),
          ),
        [new T.Model()],
      )
      .filter((model) => model.holds(rule.requires));
    assert.ok(models.length > 0 && !models.some((model) => model.holds(differs(rule))), rule.name);
  }
});

/** Every choice of values that meets the condition; a part of the condition is tested as soon as its variables have values. */
function* instances(variables, conditions, reach, choices = new Map()) {
  const model = new T.Model(choices);
  const isSettled = (condition) =>
    patternVariables(condition).every((variable) => choices.has(variable));
  if (!conditions.filter(isSettled).every((condition) => model.holds(condition))) return;
  if (choices.size === variables.length) return yield model;
  const [variable, open] = [
    variables[choices.size],
    conditions.filter((condition) => !isSettled(condition)),
  ];
  const [from, to] = variable.op === 'flag' ? [0n, 1n] : [-reach, reach];
  for (let value = from; value <= to; value++)
    yield* instances(variables, open, reach, new Map([...choices, [variable, value]]));
}

test('each rule holds for every value around a narrow word', () => {
  for (const rule of simplificationRules(3)) {
    const variables = patternVariables(rule.left);
    const reach = [0n, 300n, 20n, 9n, 4n, 2n][variables.length];
    let count = 0;
    for (const model of instances(variables, T.conjuncts(rule.requires), reach)) {
      count++;
      if (model.evaluate(rule.left) === model.evaluate(rule.right)) continue;
      assert.unreachable(
        `${rule.name} fails at ${variables.map((variable) => `${T.print(variable)} = ${model.evaluate(variable)}`).join(', ')}`,
      );
    }
    assert.ok(count > 0, `the condition of ${rule.name} is never met`);
  }
});

test('each rule fires on an instance of its own left side', () => {
  const silent = builtInRules.rules.filter((rule) => {
    const variables = patternVariables(rule.left);
    const constants = variables.filter((variable) => rule.concrete.has(variable));
    for (const model of instances(constants, [], 3n)) {
      const [left, requires] = [rule.left, rule.requires].map((term) =>
        T.substitute(term, model.choices),
      );
      const facts = assume(new Simplifier({ rules: new RuleSet([]) }, Facts.none), requires)?.facts;
      let hasFired = false;
      const observer = { applied: () => (hasFired = true) };
      if (facts)
        new Simplifier(
          { rules: new RuleSet([{ ...rule, suits: undefined }]), observer },
          facts,
        ).simplify(left);
      if (hasFired) return false;
    }
    return true;
  });
  assert.equal(
    silent.map(({ name }) => name),
    [],
  );
});

test.run();
