// What a peer's regression suite expects of each of its tests, read from the files that it keeps that in.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Test } from '../../src/lang/foundry/discovery.ts';

/**
 * No assertion of a `safe` test fails, whether or not a run passes. `undecided` is a test on which
 * the peer expects itself to stop with an error.
 */
export type Label = 'holds' | 'safe' | 'fails' | 'vacuous' | 'undecided';

export interface Suite {
  readonly peer: 'Halmos' | 'Kontrol' | 'hevm';
  labelOf(test: Test): Label | undefined;
}

const linesOf = (path: string): string[] =>
  existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];

const BY_EXIT_CODE: Readonly<Record<number, Label>> = { 0: 'holds', 1: 'fails', 4: 'vacuous' };

function halmosSuite(expected: string): Suite {
  const { test_results: results } = JSON.parse(readFileSync(expected, 'utf8')) as {
    test_results: Record<string, { name: string; exitcode: number }[] | undefined>;
  };
  return {
    peer: 'Halmos',
    labelOf({ contract, abi }) {
      const result = results[contract.id]?.find(({ name }) => name === abi.signature);
      return result && (BY_EXIT_CODE[result.exitcode] ?? 'undecided');
    },
  };
}

/** Its lists have a test on each line, with or without the folder before a `%`. */
function kontrolSuite(folder: string): Suite {
  const listed = (...lists: string[]): string[] =>
    lists
      .flatMap((list) => linesOf(join(folder, `foundry-${list}`)))
      .map((line) => line.replace(/^.*%/, ''));
  const passing = listed('prove-all', 'bmc-all', 'init-code', 'dependency-all');
  const [failing, skipped] = [listed('fail'), listed('prove-skip', 'bmc-skip')];
  return {
    peer: 'Kontrol',
    labelOf({ contract, abi }) {
      const name = `${contract.name}.${abi.signature}`;
      if (failing.includes(name)) return 'fails';
      return passing.includes(name) && !skipped.includes(name) ? 'holds' : undefined;
    },
  };
}

const BY_FOLDER = new Map<string, Label>([
  ['pass', 'holds'],
  ['safe', 'safe'],
  ['fail', 'fails'],
  ['unsafe', 'fails'],
]);

/** hevm's tests and its benchmarks are sorted into folders. */
const SORTED: Suite = {
  peer: 'hevm',
  labelOf: ({ contract }) =>
    contract.id
      .split('/')
      .map((folder) => BY_FOLDER.get(folder))
      .find(Boolean),
};

export function suiteAt(root: string): Suite {
  const expected = join(root, '../expected/all.json');
  if (existsSync(expected)) return halmosSuite(expected);
  return existsSync(join(root, '../foundry-prove-all')) ? kontrolSuite(join(root, '..')) : SORTED;
}

/** A suite's own `.env` holds the values that its tests expect. Halmos reads lines that forge does not. */
export const variablesAt = (root: string): object =>
  parseEnv(linesOf(join(root, '.env')).join('\n'));
