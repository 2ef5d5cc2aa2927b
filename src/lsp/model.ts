// What the server knows of a document and its project. It is plain data, made on another thread.
import type { Range } from 'vscode-languageserver';
import type { JobKind } from '../run/plan.ts';

export interface Place {
  readonly path: string;
  readonly range: Range;
}

export type NameKind =
  | 'contract'
  | 'state'
  | 'member'
  | 'function'
  | 'event'
  | 'error'
  | 'spec'
  | 'lemma'
  | 'definition'
  | 'local'
  | 'built-in'
  | 'keyword';

/** Anything that a name in a spec or a lemma may mean. */
export interface Name {
  readonly name: string;
  readonly kind: NameKind;
  /** Its declaration, as code. */
  readonly code?: string;
  readonly about?: string;
  readonly place?: Place;
  /** What may follow it after a dot. */
  readonly members?: readonly Name[];
  /** For a spec, its contract. For a variable, the contract that it holds. */
  readonly contract?: string;
}

export interface Names {
  readonly contracts: readonly Name[];
  readonly specs: readonly Name[];
  /** Labelled rules, and what `syntax` declares. */
  readonly lemmas: readonly Name[];
  readonly builtIns: readonly Name[];
}

export interface Fault {
  readonly message: string;
  readonly place: Place;
  readonly isWarning?: boolean;
}

export interface Question {
  readonly path: string;
  readonly text: string;
  /** The open documents that differ from their files. */
  readonly overlay: ReadonlyMap<string, string>;
  readonly offline?: boolean;
}

export interface Analysis {
  readonly faults: readonly Fault[];
  /** Only those that could be found this time. */
  readonly names: Partial<Names>;
  /** What there is to prove in the document. */
  readonly jobs: readonly JobKind[];
}

export const NO_NAMES: Names = { contracts: [], specs: [], lemmas: [], builtIns: [] };
export const FILE_START: Range = {
  start: { line: 0, character: 0 },
  end: { line: 0, character: 0 },
};
