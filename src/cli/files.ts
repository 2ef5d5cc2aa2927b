// The files that commands are asked to write.
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { host } from '#host';
import { InputError } from '../base/input-error.ts';
import type { MutantReport } from '../base/result.ts';
import type { Result } from '../index.ts';

export interface FileFlags {
  readonly junit?: string;
  readonly sarif?: string;
  readonly export?: string;
}

function writing(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw error instanceof InputError
      ? error
      : new InputError(`cannot write ${path}: ${host.describeFailure(error)}`);
  }
}

/**
 * Finds out before a long run what would go wrong after it. `--junit token.act` takes a path to
 * prove for the file to write.
 */
export function prepareFiles(...paths: readonly (string | undefined)[]): void {
  for (const path of paths.filter((given) => given !== undefined)) {
    writing(path, () => {
      if (/\.(sol|act|k|md|toml|spec|cvl|conf)$|(^|[\\/])(kact|config|package)\.json$/i.test(path))
        throw new InputError(`cannot write ${path}: that is the name of a source file`);
      if (existsSync(path) && statSync(path).isDirectory())
        throw new InputError(`cannot write ${path}: it is a folder`);
      mkdirSync(dirname(path), { recursive: true });
    });
  }
}

export function prepareFolder(folder: string | undefined): void {
  if (folder !== undefined) writing(folder, () => mkdirSync(folder, { recursive: true }));
}

/**
 * Writes the counterexamples as tests, and tells what became of each. Only a file that an earlier
 * export wrote is replaced.
 */
export function writeFoundryTests(folder: string, results: readonly Result[]): string[] {
  const taken = new Set<string>();
  return results.flatMap(({ name, foundryTest }) => {
    if (!foundryTest) return [];
    const { contract, text, obstacle } = foundryTest;
    if (text === undefined)
      return [`the counterexample to ${name} cannot be written as a Foundry test: ${obstacle}`];
    const isFree = (path: string): boolean =>
      !taken.has(path.toLowerCase()) &&
      (!existsSync(path) || readFileSync(path, 'utf8').includes(`${name}, written by kact.`));
    let path = join(folder, `${contract}.t.sol`);
    writing(path, () => {
      for (let copy = 2; !isFree(path); copy++) path = join(folder, `${contract}_${copy}.t.sol`);
      writeFileSync(path, text);
    });
    taken.add(path.toLowerCase());
    return [`wrote ${path}`];
  });
}

export const writeFile = (path: string, text: string | Uint8Array): void =>
  writing(path, () => writeFileSync(path, text));

export async function writeResults(
  { junit, sarif }: FileFlags,
  results: readonly Result[],
  mutants: readonly MutantReport[] = [],
): Promise<void> {
  if (junit === undefined && sarif === undefined) return;
  const { mutantCheck, resultCheck } = await import('../report/checks.ts');
  const checks = [...results.map(resultCheck), ...mutants.map(mutantCheck)];
  if (junit !== undefined) writeFile(junit, (await import('../report/junit.ts')).junitXml(checks));
  if (sarif !== undefined) writeFile(sarif, (await import('../report/sarif.ts')).sarifJson(checks));
}
