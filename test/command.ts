// Runs the built command as a user would.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import * as assert from 'uvu/assert';

export const ROOT = join(import.meta.dirname, '..');

export function kact(args, cwd = ROOT) {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [join(ROOT, 'dist/kact.js'), ...args],
    {
      cwd,
      encoding: 'utf8',
      maxBuffer: 1 << 28,
    },
  );
  return { status, stdout, stderr };
}

export function kactJson(args, cwd = ROOT) {
  const { status, stdout, stderr } = kact([...args, '--json', '--no-cache'], cwd);
  assert.is.not(status, 2, stderr);
  return { status, ...JSON.parse(stdout) };
}

const scratchFolders: string[] = [];
process.on('exit', () => {
  for (const folder of scratchFolders) rmSync(folder, { recursive: true, force: true });
});

/** A scratch folder with the given files, removed when the process ends. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), 'kact-test-'));
  scratchFolders.push(folder);
  for (const [name, text] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** For each spec of a folder, the verdicts that an `// expect:` line above it allows; `proved` if there is none. */
export function expectedVerdicts(folder) {
  const texts = readdirSync(folder)
    .filter((file) => /\.(act|spec)$/.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8'));
  const specs = texts.flatMap((text) => [
    ...text.matchAll(
      /^(?:\/\/ expect: (.+)\r?\n)?(?:behaviour|failure|invariant|property|equivalence) (\S+) of (\w+)/gm,
    ),
  ]);
  // A CVL spec is about the contract that its folder is named after.
  const rules = texts.flatMap((text) => [
    ...text.matchAll(/^(?:\/\/ expect: (.+)\r?\n)?(?:rule|(?:strong )?invariant) (\w+) ?[({]/gm),
  ]);
  return new Map(
    [...specs, ...rules].map(([, expected = 'proved', name, contract = basename(folder)]) => [
      `${contract}.${name}`,
      expected.split(' or '),
    ]),
  );
}

/** Adds a test for each spec of a folder, and gives a way to look at a result. */
export function testFolder(test, folder, flags = ['--jobs', '1']) {
  let run;
  const resultOf = (name) =>
    (run ??= kactJson(['prove', folder, ...flags])).results.find((result) => result.name === name);
  for (const [name, allowed] of expectedVerdicts(folder)) {
    test(`${name} is ${allowed.join(' or ')}`, () => {
      const result = resultOf(name);
      assert.ok(allowed.includes(result?.verdict), JSON.stringify(result, undefined, 2));
    });
  }
  return resultOf;
}
