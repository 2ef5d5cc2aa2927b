import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ask, FALLACIES, THEOREMS } from './arithmetic-queries.ts';

for (const [statements, expected] of [
  [THEOREMS, 'unsat'],
  [FALLACIES, 'sat'],
]) {
  Object.entries(statements).forEach(([name, statement], i) => {
    const isNoisy = i % 3 === 2;
    test(`${expected === 'sat' ? 'refutes' : 'proves'}: ${name}${isNoisy ? ', among unrelated facts' : ''}`, () => {
      assert.is(ask(statement, { isNoisy }), expected);
    });
  });
}

test.run();
