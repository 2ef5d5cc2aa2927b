// Every spec that is shipped has the verdict that it says, which is `proved` unless an `// expect:` line stands above it.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import { ROOT, testFolder } from './command.ts';

for (const shelf of ['examples', 'act-specs']) {
  for (const name of readdirSync(join(ROOT, shelf))) testFolder(test, join(ROOT, shelf, name), ['--timeout', '600']);
}

test.run();
