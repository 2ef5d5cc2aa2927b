import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { testFolder } from '../command.ts';

const resultOf = testFolder(test, join(import.meta.dirname, 'proxies'));

test('a proxy that does not delegate as declared is named', () => {
  assert.match(resultOf('Misled.small').reason, 'Misled may delegate to other code than Counter');
});

test('a proof lists the declaration among its assumptions', () => {
  assert.ok(
    resultOf('Steady.bump').assumptions.some((assumption) =>
      assumption.includes('declared to stand before Counter'),
    ),
  );
});

test.run();
