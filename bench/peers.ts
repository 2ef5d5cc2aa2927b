// Runs `kact test`, and Halmos and forge where they are on PATH.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { Result } from '../src/base/result.ts';
import { measure, type Measurement } from './measure.ts';

/** Proves the named tests afresh. */
export async function kactTest(
  folder: string,
  names: readonly string[],
  options: readonly string[],
): Promise<Measurement & { results: Result[] }> {
  const run = await measure(process.execPath, [
    join(import.meta.dirname, '../dist/kact.js'),
    ...['test', folder, '--json', '--no-cache', ...options],
    ...names.flatMap((name) => ['--only', name]),
  ]);
  if (run.status === 2) throw new Error(run.stderr);
  return { ...run, results: (JSON.parse(run.stdout) as { results: Result[] }).results };
}

export const isOnPath = (program: string): boolean => !spawnSync(program, ['--help']).error;

/** With the outputs that Halmos asks for, so that it finds nothing left to compile. */
export function buildWithForge(root: string): void {
  const { status, stderr } = spawnSync(
    'forge',
    ['build', '--ast', '--extra-output', 'storageLayout', 'metadata'],
    {
      cwd: root,
      encoding: 'utf8',
    },
  );
  if (status !== 0) throw new Error(`forge cannot build ${root}: ${stderr}`);
}

/**
 * `PASS`, `FAIL`, `ERROR` or `TIMEOUT`, by the name of the test's function. Both tools print these
 * alike. Overloads pass only together.
 */
export function outcomesIn(output: string): Map<string, string> {
  const outcomes = new Map<string, string>();
  for (const [, outcome, name] of output.matchAll(/\[(PASS|FAIL|ERROR|TIMEOUT)\]\S* (\w+)\(/g))
    if ((outcomes.get(name) ?? 'PASS') === 'PASS') outcomes.set(name, outcome);
  return outcomes;
}

export const tally = (words: readonly string[]): string =>
  [...new Set(words)]
    .sort()
    .map((word) => `${words.filter((other) => other === word).length} ${word}`)
    .join(', ');

export const geometricMean = (ratios: readonly number[]): number =>
  Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
