import { resolve } from 'node:path';
import { styleText } from 'node:util';
import { describeLocation, InputError } from '../base/input-error.ts';
import type { Fate, MutantReport } from '../base/result.ts';
import { holds } from '../kernel/proof/index.ts';
import { exitStatus, resultText } from '../report/text.ts';
import { plain } from '../report/words.ts';
import { mutate } from '../tasks/mutation.ts';
import { prepareFiles, writeResults } from './files.ts';
import type { ProofFlags } from './options.ts';
import { hideStatus, notify, print, showStatus } from './terminal.ts';

export interface MutateFlags extends Omit<ProofFlags, 'queue'> {
  readonly limit?: number;
  readonly seed?: number;
}

const MAX_SHOWN_LENGTH = 110;

function inBrief(code: string): string {
  const line = code.replace(/\s+/g, ' ').trim() || '(nothing)';
  return plain(line.length > MAX_SHOWN_LENGTH ? `${line.slice(0, MAX_SHOWN_LENGTH)}...` : line);
}

function mutantText({
  fate,
  location,
  within,
  original,
  replacement,
  spec,
  reason,
}: MutantReport): string {
  return [
    `${styleText(fate === 'missed' ? 'red' : 'yellow', fate.padEnd(9))} ${plain(describeLocation(location))} in ${plain(within)}`,
    `    line      ${inBrief(location.lineText)}`,
    `    from      ${inBrief(original)}`,
    `    to        ${inBrief(replacement)}`,
    ...(spec ? [`    open      ${plain(`${spec}: ${reason}`)}`] : []),
  ].join('\n');
}

export async function mutateCommand(
  path: string,
  { json, junit, sarif, ...options }: MutateFlags,
): Promise<number> {
  prepareFiles(junit, sarif);
  showStatus(() => 'proving the code as it is');
  const onProgress = (done: number, total: number): void =>
    showStatus(() => `${done}/${total} mutants`);
  const onMutant = (mutant: MutantReport): void => {
    if (!json && (mutant.fate === 'missed' || mutant.fate === 'undecided'))
      print(mutantText(mutant));
  };
  const { results, mutants: all } = await mutate(resolve(path), {
    ...options,
    onNotice: notify,
    onMutant,
    onProgress,
  }).finally(hideStatus);
  const count = (fate: Fate): number => all.filter((mutant) => mutant.fate === fate).length;
  const counts = {
    caught: count('caught'),
    missed: count('missed'),
    undecided: count('undecided'),
    sameCode: count('same code'),
    equivalent: count('equivalent'),
    invalid: count('invalid'),
  };
  const mutants = all.filter(({ fate }) => !['same code', 'equivalent', 'invalid'].includes(fate));
  const unproved = results.filter((result) => !holds(result));
  if (
    mutants.length + counts.equivalent === 0 &&
    unproved.length < results.length &&
    !options.shard &&
    !options.limit
  ) {
    const why =
      all.find(({ reason }) => reason)?.reason ??
      'the specs reach no Solidity source that can be changed';
    throw new InputError(`there is nothing to mutate in ${path}: ${why}`);
  }
  if (json) print(JSON.stringify({ results, mutants, counts }, undefined, 2));
  else {
    for (const result of unproved) print(resultText(result));
    if (unproved.length > 0)
      print('Only the specs that are proved of the code as it is can catch a mutant.');
    const tally = `${counts.caught} caught, ${counts.missed} missed${counts.undecided > 0 ? `, ${counts.undecided} undecided` : ''}`;
    const leftOut = `${counts.invalid} that do not compile or fit the specs' names, ${counts.sameCode} that give the same code, and ${counts.equivalent} that are proved to change nothing, are left out`;
    print(
      `\n${tally} of ${mutants.length} mutants in ${(performance.now() / 1000).toFixed(1)} s (${leftOut})`,
    );
  }
  await writeResults({ junit, sarif }, results, mutants);
  const status = exitStatus(results);
  return counts.missed > 0 || status === 1 ? 1 : counts.undecided > 0 ? 3 : status;
}
