import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { searchFromScattered } from '../../src/kernel/logic/smt/index.ts';
import {
  bitField,
  gt,
  Model,
  mul,
  ownRange,
  variable,
  WORDS,
} from '../../src/kernel/term/index.ts';

test('each field of a packed word gets values of its own', () => {
  const word = variable('word', WORDS);
  const [low, high] = [bitField(word, 0, 128), bitField(word, 128, 128)];
  const condition = gt(mul(low, high), 1n << 100n);
  assert.ok(
    searchFromScattered(new Model(), [word, low, high], [condition], ownRange, 0).holds(condition),
  );
});

test.run();
