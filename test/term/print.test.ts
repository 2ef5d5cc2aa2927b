import { test } from 'uvu';
import * as assert from 'uvu/assert';
import * as T from '../../src/kernel/term/index.ts';
import { parseExpression } from '../../src/lang/act/parse/parse-specs.ts';
import { built, check, expectEqual, onValues as o, programs, variablesOf } from './programs.ts';

const BINARY = {
  '+': o.add,
  '-': o.sub,
  '*': o.mul,
  '/': o.quot,
  div: o.div,
  mod: o.mod,
  '^': o.pow,
  '&': o.bitAnd,
  '|': o.bitOr,
  xor: o.bitXor,
  '<': o.lt,
  '<=': o.le,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '==': o.eq,
  '=/=': (a, b) => a !== b,
  and: o.and,
  or: o.or,
};

function named(name) {
  const [, sign, bits] = name.match(/^max([US])Int(\d+)$/) ?? [];
  return name === 'pow256' ? T.POW256 : (1n << BigInt(bits - Number(sign === 'S'))) - 1n;
}

function valueOf(e, scope) {
  const of = (part) => valueOf(part, scope);
  switch (e.kind) {
    case 'number':
    case 'boolean':
      return e.value;
    case 'name':
      return scope[e.name] ?? named(e.name);
    case 'unary':
      return e.operator === 'not' ? !of(e.operand) : -of(e.operand);
    case 'binary':
      return BINARY[e.operator](of(e.left), of(e.right));
    case 'conditional':
      return of(e.condition) ? of(e.ifTrue) : of(e.ifFalse);
    case 'quantifier': {
      const [{ variable, below }] = e.binders;
      return o[e.quantifier.replace('sum', 'total')](of(below), (i) =>
        valueOf(e.body, { ...scope, [variable.name]: i }),
      );
    }
    default: {
      const [first] = e.args;
      if (e.callee.name === 'stored') return o.read(of(first));
      assert.is(e.callee.name, 'chop');
      return first.operator === '^'
        ? o.powWord(of(first.left), of(first.right))
        : o.mod(of(first), T.POW256);
    }
  }
}

for (const k of [false, true]) {
  test(`a term printed in ${k ? 'K' : 'Act'} notation parses back to the same value`, () => {
    check(
      120,
      programs({ families: ['linear', 'products', 'bits', 'binders'], maxLength: 6 }),
      (program) => {
        const { terms, cases } = built(program);
        const text = T.print(terms.at(-1), { k });
        if (text.length > 600) return;
        const syntax = parseExpression({ path: 'printed', text });
        for (const { values } of cases) {
          const scope = Object.fromEntries(
            variablesOf(program.bits).map(({ symbol }, i) => [symbol.name, values[i]]),
          );
          expectEqual(valueOf(syntax, scope), values.at(-1), () => text);
        }
      },
    );
  });
}

test('terms read as a person would write them', () => {
  const [x, y, z] = variablesOf(256);
  assert.is(T.print(T.le(T.add(x, y), T.MAX_WORD)), 'x + y <= maxUInt256');
  assert.is(T.print(T.div(T.mul(x, y), T.add(z, 1n))), 'x * y / (z + 1)');
  assert.is(T.print(T.chop(T.sub(x, y)), { k: true }), 'chop(x -Int y)');
});

test('a term of astronomical size prints in bounded space', () => {
  const huge = Array.from({ length: 100 }).reduce(
    (term) => T.div(term, T.add(term, 1n)),
    T.variable('x'),
  );
  assert.ok(T.print(huge).length < 50_000);
});

test.run();
