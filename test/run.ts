// Runs each *.test.ts file in a process of its own, on all cores. Arguments pick files by substring.
// With --system it runs the *.system.ts files instead, which are long or need more than Node and npm.
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs, stripVTControlCharacters } from 'node:util';

const { values, positionals: filters } = parseArgs({
  options: { system: { type: 'boolean' } },
  allowPositionals: true,
});
const suffix = values.system ? '.system.ts' : '.test.ts';
const queue = readdirSync(import.meta.dirname, { recursive: true, encoding: 'utf8' })
  .filter(
    (file) =>
      file.endsWith(suffix) &&
      (filters.length === 0 || filters.some((part) => file.includes(part))),
  )
  .sort();
let passed = 0;
let failed = 0;

function runFile(file: string): Promise<void> {
  const started = performance.now();
  return new Promise((done) => {
    execFile(
      process.execPath,
      ['--import', 'tsx', join(import.meta.dirname, file)],
      { maxBuffer: 1 << 28 },
      (error, stdout, stderr) => {
        const output = stripVTControlCharacters(stdout);
        const count = (label: string) =>
          Number(output.match(new RegExp(`^ *${label}: +(\\d+)`, 'm'))?.[1] ?? 0);
        const broken = error !== null || count('Total') === 0;
        const failures = Math.max(count('Total') - count('Passed'), broken ? 1 : 0);
        passed += count('Passed');
        failed += failures;
        const seconds = ((performance.now() - started) / 1000).toFixed(1);
        console.log(
          `${failures > 0 ? 'FAIL' : 'ok  '} ${file} (${count('Passed')} tests, ${seconds} s)`,
        );
        if (failures > 0) console.log(output + stderr);
        done();
      },
    );
  });
}

await Promise.all(
  Array.from({ length: availableParallelism() }, async () => {
    for (let file = queue.shift(); file !== undefined; file = queue.shift()) await runFile(file);
  }),
);
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 || passed === 0 ? 1 : 0;
