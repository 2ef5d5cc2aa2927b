// What the page is given, and what it and its workers ask of each other. It is all plain data.
import type { Token } from 'marked';
import type { Result } from '../base/result.ts';
import type { Mark } from '../learn/check.ts';
import type { Exercise, Section } from '../learn/lesson.ts';
import type { Texts } from '../learn/markup.ts';
import type { Report } from '../report/data.ts';
import type { RewriteStep } from '../tools/simplify.ts';

export interface Installation {
  readonly solcVersion: string;
  /** The libraries that come with kact. */
  readonly lemmas: Texts;
}

export interface SiteLesson {
  /** Of its file. */
  readonly name: string;
  readonly title: string;
  readonly sections: readonly Section[];
}

/** The content of site.json. */
export interface Site {
  readonly lessons: readonly SiteLesson[];
  readonly sample: Texts;
  readonly installation: Installation;
}

/** Offsets in a file's text. */
export interface Stretch {
  readonly from: number;
  readonly to: number;
}

/** A message at its place in a file. */
export interface Remark extends Stretch {
  readonly file: string;
  readonly message: string;
  readonly severity: 'error' | 'warning';
}

export interface ShownResult {
  readonly result: Result;
  /** The verdict, and the end of the line that it stands beside. */
  readonly label?: { readonly file: string; readonly at: number; readonly text: string };
  /** At the line that fails. */
  readonly remark?: Remark;
}

export interface Spot {
  readonly file: string;
  readonly text: string;
  readonly offset: number;
}

export interface Rewriting {
  readonly files: Texts;
  readonly term: string;
  /** Empty for none. */
  readonly assumption: string;
}

/** A request whose input is at fault is rejected, with the message that a terminal would show. */
export interface ProverRequests {
  install(installation: Installation): void;
  analyse(files: Texts): Promise<Remark[]>;
  hover(spot: Spot): (Stretch & { readonly tokens: Token[] }) | undefined;
  complete(
    spot: Spot,
  ): (Stretch & { readonly options: { label: string; tokens: Token[] }[] }) | undefined;
  /** Its results come one by one. It answers with what the behaviours leave uncovered. */
  prove(files: Texts): Promise<string[]>;
  check(work: {
    readonly exercise: Exercise;
    readonly files: Texts;
  }): Promise<Omit<Mark, 'results'>>;
  /** Proves one result again, and records its steps. */
  trace(wanted: { readonly files: Texts; readonly name: string }): Promise<Report>;
  draft(files: Texts): Promise<{ readonly text: string; readonly summary: string }>;
  claims(files: Texts): Promise<string>;
  rewrite(rewriting: Rewriting): Promise<{ steps: RewriteStep[]; notes: string[] }>;
  /** The text of a rule that turns the term into `right`. */
  lemma(rewriting: Rewriting & { readonly right: string }): Promise<string>;
}

export interface CompilerRequests {
  /** Takes and gives standard JSON. */
  compile(input: string): string | Promise<string>;
}

export interface PageRequests extends CompilerRequests {
  showResult(shown: ShownResult): void;
  showStatus(text: string): void;
}
