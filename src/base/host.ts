/**
 * All that the prover needs of the platform that it runs on. Code imports it as `host` from
 * `#host`, which package.json resolves to src/host/node, or to src/host/browser in a bundle for a
 * browser. So `host.files.text('/specs/token.act')` reads the disk in the one, and what the page
 * has put there in the other.
 */
export interface Host {
  readonly files: Files;
  readonly paths: PathFunctions;
  readonly cache: Cache;
  /** Set by KACT_DEBUG. */
  readonly isDebugging: boolean;
  /** In hex, of the parts one after the other. */
  sha256(parts: readonly Uint8Array[]): string;
  /**
   * A package that takes long to load and is seldom needed, or a `#built/` file that the build has
   * made.
   */
  load(name: string): unknown;
  /** The folder of kact's own package. */
  installFolder(): string;
  homeFolder(): string;
  /** It may hold secrets, so read it only within `recallPrivately`. */
  environment(): Readonly<Record<string, string | undefined>>;
  /** The text as it is, where the output takes no colour. */
  styled(style: Style, text: string): string;
  /** Why a call to the system failed, in the system's words: "permission denied". */
  describeFailure(error: unknown): string;
  startZ3(): Z3Instance;
}

export type Style = 'bold' | 'dim' | 'inverse' | 'underline' | 'red' | 'green' | 'yellow' | 'cyan';

export type PathKind = 'file' | 'folder' | 'other';

/**
 * The questions that loading a project may ask. One that has no answer throws. Ask through disk.ts,
 * which records them.
 */
export interface Files {
  kind(path: string): PathKind;
  exists(path: string): boolean;
  size(path: string): number;
  text(path: string): string;
  realPath(path: string): string;
  /**
   * The names in a fixed order, without hidden files, which editors make and remove. Links are
   * followed.
   */
  entries(folder: string): [name: string, kind: PathKind][];
  /**
   * The names of the folders that are no links, in the order in which the file system keeps them.
   */
  subfoldersAsStored(folder: string): string[];
  /** Changes whenever the file does, or the names in the folder. */
  stamp(path: string): string;
  /** A digest of the environment variables whose names match a pattern. */
  variables(pattern: string): string;
  /** Those of these names, which spaces part, that are set in the environment. */
  variableNames(names: string): string[];
  /** Where PATH has a program of this name. */
  programs(name: string): string[];
}

/** As Node's module `path` has them. */
export interface PathFunctions {
  readonly sep: string;
  readonly basename: (path: string, suffix?: string) => string;
  readonly dirname: (path: string) => string;
  readonly isAbsolute: (path: string) => boolean;
  readonly join: (...parts: string[]) => string;
  readonly resolve: (...parts: string[]) => string;
  readonly relative: (from: string, to: string) => string;
  readonly normalize: (path: string) => string;
  readonly posix: PathFunctions;
}

/**
 * Keeps what `structuredClone` can copy: bigints, maps and bytes too. It may lose any entry. A
 * shelf holds one kind of value.
 */
export interface Cache {
  /** Undefined when the entry is missing or damaged. */
  read<T>(shelf: string, key: string): T | undefined;
  write(shelf: string, key: string, value: unknown): void;
  /** Now and then, removes what has long been unused. */
  evict(): void;
  /** Where it lies. Downloaded compilers lie there too. */
  folder(): string;
}

/** SMT-LIB commands. `onSat` is run only if the output of `check` is `sat`. */
export interface Z3Request {
  /** The number of the context to run them in. */
  readonly slot: number;
  /** Set to put a new context there first. */
  readonly isFresh: boolean;
  readonly check: string;
  readonly onSat: string;
  readonly cleanUp: string;
}

export type Z3Reply = { readonly output: string } | { readonly crash: string };

/** Z3 with its contexts. After a crash, or no reply, it is good for nothing but to be stopped. */
export interface Z3Instance {
  /** Blocks until Z3 replies. Undefined if it has not in that time. */
  run(request: Z3Request, milliseconds: number): Z3Reply | undefined;
  stop(): void;
}
