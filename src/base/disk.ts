// All that loading a project learns from outside comes through here, so that it can be recorded, checked again and replayed.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';

/** Answers by question. It is plain data. */
export type Observations = Map<string, unknown>;

export interface Failure {
  readonly failure: string;
}

export type PathKind = 'file' | 'folder' | 'other';

export const isFailure = (answer: unknown): answer is Failure =>
  typeof answer === 'object' && answer !== null && 'failure' in answer;

/** Why a call to the system failed, in the system's words: "permission denied". */
export function describeFailure(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}

const kindIn = (stats: fs.Stats | fs.Dirent): PathKind => (stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other');

const PROBES = {
  kind: (path: string): PathKind => kindIn(fs.statSync(path)),
  exists: (path: string): boolean => fs.existsSync(path),
  size: (path: string): number => fs.statSync(path).size,
  text: (path: string): string => new TextDecoder().decode(fs.readFileSync(path)),
  realPath: (path: string): string => fs.realpathSync(path),
  /** The names in a fixed order, without hidden files, which editors make and remove. Links are followed. */
  entries: (folder: string): [name: string, kind: PathKind][] =>
    fs
      .readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.name.startsWith('.') || entry.isDirectory())
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map((entry) => {
        const path = join(folder, entry.name);
        return [entry.name, kindIn(entry.isSymbolicLink() && fs.existsSync(path) ? fs.statSync(path) : entry)];
      }),
  /** The names of the folders that are no links, in the order in which the file system keeps them. */
  subfoldersAsStored(folder: string): string[] {
    const [listing, names] = [fs.opendirSync(folder), [] as string[]];
    for (let entry = listing.readSync(); entry; entry = listing.readSync()) if (entry.isDirectory()) names.push(entry.name);
    listing.closeSync();
    return names;
  },
  /** Changes whenever the file does, or the names in the folder. */
  stamp(path: string): string {
    const stats = fs.statSync(path, { bigint: true, throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : 'absent';
  },
  /** A digest of the environment variables whose names match a pattern. */
  variables(pattern: string): string {
    const names = Object.keys(process.env).filter((name) => new RegExp(pattern).test(name));
    return createHash('sha256')
      .update(JSON.stringify(names.sort().map((name) => [name, process.env[name]])))
      .digest('hex');
  },
  variableNames: (): string[] => Object.keys(process.env).sort(),
  /** Where PATH has a program of this name. */
  programs: (name: string): string[] =>
    (process.env.PATH ?? '')
      .split(delimiter)
      .map((folder) => join(folder, process.platform === 'win32' ? `${name}.exe` : name))
      .filter((path) => fs.existsSync(path)),
};

type Probe = keyof typeof PROBES;

const PRIVATE = 'private ';

let record: { readonly observations: Observations; readonly isSealed: boolean } | undefined;

/** From now on this thread answers from `observations`, and adds to them. When they are sealed, it looks at nothing else. */
export function observeInto(observations: Observations, isSealed = false): void {
  record = { observations, isSealed };
}

/** Records an answer that follows from other observations, or from the question alone. */
export function recall<T>(question: string, work: () => T): T {
  if (!record) return work();
  if (!record.observations.has(question)) record.observations.set(question, afresh(question, work));
  return record.observations.get(question) as T;
}

/**
 * Records the answer, but not what `work` looks at: that may be secret, or large. The caller observes stamps in its place.
 * The answer counts as an input of every proof.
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

export async function recallLater<T>(question: string, work: () => Promise<T>): Promise<T> {
  const answer = record?.observations.has(question) ? undefined : await afresh(question, work);
  return recall(question, () => answer as T);
}

function afresh<T>(question: string, work: () => T): T {
  if (record?.isSealed) throw new Error(`the job does not carry the ${question}`);
  return work();
}

function ask(probe: Probe, subject: string): unknown {
  try {
    return PROBES[probe](subject);
  } catch (error) {
    return { failure: describeFailure(error) } satisfies Failure;
  }
}

export function observe<P extends Probe>(probe: P, subject: string): ReturnType<(typeof PROBES)[P]> | Failure {
  return recall(`${probe} of ${subject}`, () => ask(probe, subject)) as ReturnType<(typeof PROBES)[P]> | Failure;
}

/** Undefined for a question that `recall` recorded. */
export function probeOf(question: string): [probe: Probe, subject: string] | undefined {
  const [word] = question.split(' of ', 1);
  return Object.hasOwn(PROBES, word) ? [word as Probe, question.slice(`${word} of `.length)] : undefined;
}

/** Today's answer to a question that `observe` recorded. */
export const askAgain = (question: string): unknown => ask(...probeOf(question)!);

export const exists = (path: string): boolean => observe('exists', path) === true;

/** The path itself where it leads nowhere. */
export function realPath(path: string): string {
  const real = observe('realPath', path);
  return isFailure(real) ? path : real;
}
