import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { expectationsIn, resultsIn } from './run-tests.ts';

const FOLDER = join(import.meta.dirname, 'data');
const results = await resultsIn(FOLDER);

for (const [name, verdict] of Object.entries(
  expectationsIn(readFileSync(join(FOLDER, 'Data.t.sol'), 'utf8')),
))
  test(`${name} is ${verdict}`, () => assert.is(results[name].verdict, verdict));

test.run();
