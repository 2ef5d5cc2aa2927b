// Runs any build of kact through its command line.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../command.ts';
import { SPEC_FILE, specText } from './builds.ts';

export const THIS_BUILD = join(ROOT, 'dist/kact.js');

/** Gives the results, or for bad input the message. */
export function runKact(kact, args, cwd) {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [kact, ...args, '--json', '--offline', '--jobs', '1'],
    {
      cwd,
      encoding: 'utf8',
      maxBuffer: 1 << 28,
    },
  );
  return status === 2 ? { refusal: stderr } : JSON.parse(stdout);
}

/**
 * Proves the statements of all subjects in one run, and gives the verdicts by name. To refuse a statement is sound, so a subject
 * with a line that kact calls bad input is left out, with the verdict `refused`.
 */
export function proveSubjects(kact, folder, statementLists, flags) {
  const verdicts = new Map();
  for (let left = statementLists.filter((list) => list.length > 0); left.length > 0;) {
    const texts = left.map(specText);
    writeFileSync(join(folder, SPEC_FILE), texts.join(''));
    const { results, refusal } = runKact(kact, ['prove', '--no-coverage', ...flags], folder);
    if (results)
      return new Map([...verdicts, ...results.map(({ name, verdict }) => [name, verdict])]);

    let line = Number(new RegExp(`${SPEC_FILE}:(\\d+):\\d+: error`).exec(refusal)?.[1]);
    const refused = left[texts.findIndex((text) => (line -= text.split('\n').length - 1) <= 0)];
    if (!refused) throw new Error(`kact refuses the generated project in ${folder}:\n${refusal}`);
    for (const { name } of refused.filter((statement) => statement.name))
      verdicts.set(name, 'refused');
    left = left.filter((list) => list !== refused);
  }
  return verdicts;
}
