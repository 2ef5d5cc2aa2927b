// All that loading a project learns from outside comes through here, so that it can be recorded,
// checked again and replayed.
import { host } from '#host';
import type { Files } from './host.ts';

/** Answers by question. It is plain data. */
export type Observations = Map<string, unknown>;

export interface FailedQuestion {
  readonly failure: string;
}

export const isFailure = (answer: unknown): answer is FailedQuestion =>
  typeof answer === 'object' && answer !== null && 'failure' in answer;

type Probe = keyof Files;

const PRIVATE = 'private ';
const MADE = 'made ';

let record: { readonly observations: Observations; readonly isSealed: boolean } | undefined;

/**
 * From now on this thread answers from `observations`, and adds to them. When they are sealed, it
 * looks at nothing else.
 */
export function observeInto(observations: Observations, sealed = false): void {
  record = { observations, isSealed: sealed };
}

export const isSealed = (): boolean => record?.isSealed === true;

/** Records an answer that follows from other observations, or from the question alone. */
export function recall<T>(question: string, work: () => T): T {
  if (!record) return work();
  if (!record.observations.has(question)) record.observations.set(question, afresh(question, work));
  return record.observations.get(question) as T;
}

/**
 * Records the answer, but not what `work` looks at: that may be secret, or large. The caller
 * observes stamps in its place. The answer counts as an input of every proof.
 */
export function recallPrivately<T>(question: string, work: () => T): T {
  return recall(`${PRIVATE}${question}`, () => {
    const outer = record;
    record = undefined;
    try {
      return work();
    } finally {
      record = outer;
    }
  });
}

export const isPrivate = (question: string): boolean => question.startsWith(PRIVATE);

/** Records what takes a while to make, such as a compiler's output. `work` keeps it on disk too. */
export async function recallMade<T>(what: string, work: () => Promise<T>): Promise<T> {
  const question = `${MADE}${what}`;
  const answer = record?.observations.has(question) ? undefined : await afresh(question, work);
  return recall(question, () => answer as T);
}

/** Another process on this machine finds those sooner than it could be sent them. */
export const withoutWhatWasMade = (observations: Observations): Observations =>
  new Map([...observations].filter(([question]) => !question.startsWith(MADE)));

function afresh<T>(question: string, work: () => T): T {
  if (record?.isSealed) throw new Error(`the job does not carry the ${question}`);
  return work();
}

function ask(probe: Probe, subject: string): unknown {
  try {
    return host.files[probe](subject);
  } catch (error) {
    return { failure: host.describeFailure(error) } satisfies FailedQuestion;
  }
}

export function observe<P extends Probe>(
  probe: P,
  subject: string,
): ReturnType<Files[P]> | FailedQuestion {
  return recall(`${probe} of ${subject}`, () => ask(probe, subject)) as
    | ReturnType<Files[P]>
    | FailedQuestion;
}

/** Undefined for a question that `recall` recorded. */
export function probeOf(question: string): [probe: Probe, subject: string] | undefined {
  const [word] = question.split(' of ', 1);
  return Object.hasOwn(host.files, word)
    ? [word as Probe, question.slice(`${word} of `.length)]
    : undefined;
}

/** Today's answer to a question that `observe` recorded. */
export const askAgain = (question: string): unknown => ask(...probeOf(question)!);

/** Empty where the question has no answer. */
export function observeList<P extends 'entries' | 'programs' | 'subfoldersAsStored'>(
  probe: P,
  subject: string,
): ReturnType<Files[P]>[number][] {
  const answer = observe(probe, subject);
  return isFailure(answer) ? [] : answer;
}

export const exists = (path: string): boolean => observe('exists', path) === true;

/** The path itself where it leads nowhere. */
export function realPath(path: string): string {
  const real = observe('realPath', path);
  return isFailure(real) ? path : real;
}
