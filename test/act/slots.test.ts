// Literal slots against hashed ones, and what ghosts see of both.
import { join } from 'node:path';
import { test } from 'uvu';
import { testFolder } from '../command.ts';

testFolder(test, join(import.meta.dirname, 'slots'), [
  '--jobs',
  '1',
  '--no-coverage',
  '--timeout',
  '20',
]);

test.run();
