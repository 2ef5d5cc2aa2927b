// Loops in every kind of spec, each true statement beside one that is subtly false.
import { join } from 'node:path';
import { test } from 'uvu';
import { testFolder } from '../command.ts';

testFolder(test, join(import.meta.dirname, 'inferred'));

test.run();
