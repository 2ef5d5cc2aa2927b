// Decides whether an answer passes. The terminal and the playground both ask here.
import { InputError } from '../base/input-error.ts';
import type { Result } from '../base/result.ts';
import { coverageText } from '../report/coverage.ts';
import { toneOf } from '../report/details.ts';
import { plural } from '../report/words.ts';
import type { Exercise, Fault } from './lesson.ts';
import { BLANK, type Texts } from './markup.ts';
import { holdToStatement } from './statement.ts';

/**
 * For each proof, in seconds. Work is counted and not timed, so a mark does not depend on the
 * machine, and a wrong answer does not keep the student waiting.
 */
export const CHECK_LIMITS = { timeout: 30, workLimit: 1 };

/** Proves the lemmas and specs of a project that holds these files, one result at a time. */
export type Prove = (
  files: Texts,
  options: { readonly coverage: boolean },
) => AsyncIterable<Result>;

export interface Mark {
  readonly outcome: 'passed' | 'not begun' | 'bad input' | 'not proved' | 'too narrow' | 'too weak';
  readonly message: string;
  /** Of the given files, without a fault. */
  readonly results: readonly Result[];
}

export const isBegun = ({ statement }: Exercise, answers: Texts): boolean =>
  Object.entries(statement).some(([name, text]) => (answers[name] ?? text) !== text);

async function isCaught({ files }: Fault, answers: Texts, prove: Prove): Promise<boolean> {
  const faulty = prove({ ...files, ...answers }, { coverage: false });
  for await (const { verdict } of faulty) if (toneOf(verdict) === 'bad') return true;
  return false;
}

function uncoveredInputs(results: readonly Result[]): string | undefined {
  const gaps = results.flatMap(({ coverage }) =>
    coverage?.uncoveredInputs.length
      ? coverageText({
          ...coverage,
          functionsWithoutBehaviour: [],
          unknownSelectorsRevert: undefined,
        })
      : [],
  );
  return gaps.at(0);
}

async function markOf(exercise: Exercise, written: Texts, prove: Prove): Promise<Mark> {
  const { statement, given, banned, faults } = exercise;
  const answers = Object.fromEntries(
    Object.entries(statement).map(([path, fixed]) => [
      path,
      holdToStatement({ path, text: written[path] ?? fixed }, fixed, banned),
    ]),
  );
  // A statement with an `if` section has chosen its own inputs.
  const coverage = !Object.values(statement).some((text) => /^if\b/m.test(text));
  const all: Result[] = [];
  for await (const result of prove({ ...given, ...answers }, { coverage })) all.push(result);
  const results = all.filter(({ kind }) => kind !== 'coverage');

  const unproved = results.find(({ verdict }) => verdict !== 'proved');
  if (unproved)
    return { outcome: 'not proved', message: `${unproved.name} is ${unproved.verdict}.`, results };
  const gap = uncoveredInputs(all);
  if (gap) {
    const message = `It is proved, but says nothing of some calls. See the ${gap}`;
    return { outcome: 'too narrow', message, results };
  }
  for (const fault of faults) {
    if (await isCaught(fault, answers, prove)) continue;
    const message = `It is proved, but does not refute a faulty version in which ${fault.description}.`;
    return { outcome: 'too weak', message, results };
  }
  const refutes =
    faults.length > 0 ? `, and refutes ${plural(faults.length, 'faulty version')}` : '';
  return { outcome: 'passed', message: `It is proved${refutes}.`, results };
}

export async function check(exercise: Exercise, answers: Texts, prove: Prove): Promise<Mark> {
  if (!isBegun(exercise, answers)) {
    const open = Object.entries(exercise.statement).filter(([, text]) => text.includes(BLANK));
    const message = `Fill in the blanks (${BLANK}) of ${open.map(([name]) => name).join(' and ')}.`;
    return { outcome: 'not begun', message, results: [] };
  }
  try {
    return await markOf(exercise, answers, prove);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { outcome: 'bad input', message: error.render(), results: [] };
  }
}
