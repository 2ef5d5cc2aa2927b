// Follows imports by solc's rules, so that a compilation and its cache key are known without
// loading solc.
import { host } from '#host';
import { exists, realPath } from '../../base/disk.ts';
import { catching, InputError } from '../../base/input-error.ts';
import { findInPackages, readThrough, relativeName, type Loading } from '../../base/loading.ts';
import { getOrCompute } from '../../base/maps.ts';
import type { SourceFile, Span } from '../../base/span.ts';

const { dirname, resolve } = host.paths;

export interface Directive {
  readonly text: string;
  readonly span: Span;
}

export interface SourceUnit {
  /** What solc calls it. */
  readonly name: string;
  readonly file: SourceFile;
  readonly pragmas: readonly Directive[];
  readonly imports: SourceUnit[];
  /** An import that cannot be followed. It counts only if the file is to be compiled. */
  fault?: InputError;
}

export interface ImportOptions {
  readonly root: string;
  readonly settings: { readonly remappings?: readonly string[] };
  /** Further folders in which a source name is looked up. */
  readonly includePaths?: readonly string[];
  /** Texts by source name, for files that are not on disk. */
  readonly embedded?: ReadonlyMap<string, string>;
}

const TOKEN =
  /\/\/[^\r\n]*|\/\*[^]*?(?:\*\/|$)|"(?:\\[^]|[^"\\\r\n])*"|'(?:\\[^]|[^'\\\r\n])*'|(?<![\w$.])(?:import(?![\w$])|pragma\s+solidity(?![\w$])([^;]*))/g;

function directivesIn(file: SourceFile): { imports: Directive[]; pragmas: Directive[] } {
  const imports: Directive[] = [];
  const pragmas: Directive[] = [];
  let inImport = false;
  for (const { 0: token, 1: range, index } of file.text.matchAll(TOKEN)) {
    const span = { file, start: index, end: index + token.length };
    if (range !== undefined)
      pragmas.push({ text: range.replace(/\/\/.*|\/\*[^]*?\*\//g, ' ').trim(), span });
    else if (token === 'import') inImport = true;
    else if (inImport && token[0] !== '/') {
      imports.push({ text: token.slice(1, -1), span });
      inImport = false;
    }
  }
  return { imports, pragmas };
}

/** What decides which compilers may read a file. */
export const pragmasAndImportsOf = (file: SourceFile): string =>
  JSON.stringify(
    Object.values(directivesIn(file)).map((directives) => directives.map(({ text }) => text)),
  );

const bareTexts = new WeakMap<SourceFile, string>();

/** Without comments and strings. */
const codeOf = (file: SourceFile): string =>
  getOrCompute(bareTexts, file, () => file.text.replace(TOKEN, ' '));

/** The names that follow one of the keywords, which are given as `event|error`. */
export function namesAfter(keywords: string, file: SourceFile): string[] {
  const declaration = new RegExp(String.raw`(?<![\w$.])(?:${keywords})(?=\s+([\w$]+))`, 'g');
  return [...codeOf(file).matchAll(declaration)].map(([, name]) => name);
}

/** The contracts, libraries and interfaces that a file defines. */
export const contractNamesIn = (file: SourceFile): string[] =>
  namesAfter('contract|library|interface', file);

/** The names of the members of each struct that a file defines. */
export const structsIn = (file: SourceFile): string[][] =>
  [...codeOf(file).matchAll(/(?<![\w$.])struct\s+[\w$]+\s*\{([^}]*)\}/g)].map(
    ([, members]) => members.match(/[\w$]+(?=\s*;)/g) ?? [],
  );

/** The string literals of a file as they are written, but for the paths that it imports. */
export function stringsIn(file: SourceFile): string[] {
  const tokens = (file.text.match(TOKEN) ?? []).filter((token) => token[0] !== '/');
  return tokens.flatMap((token, i) =>
    /^["']/.test(token) && tokens[i - 1] !== 'import' ? [token.slice(1, -1)] : [],
  );
}

/** The longest context wins, then the longest prefix, then the last given. */
export function remap(name: string, importer: string, remappings: readonly string[]): string {
  const fitting = remappings.flatMap((remapping) => {
    const [, context = '', prefix = '', target] =
      /^(?:([^:=]*):)?([^=]+)=(.*)$/.exec(remapping) ?? [];
    return prefix !== '' && importer.startsWith(context) && name.startsWith(prefix)
      ? [{ context, prefix, target }]
      : [];
  });
  const best = fitting
    .sort((a, b) => a.context.length - b.context.length || a.prefix.length - b.prefix.length)
    .at(-1);
  return best ? best.target + name.slice(best.prefix.length) : name;
}

/** solc drops a `..` that would climb above the importer's name; `climbs` tells when it did. */
function joinRelative(importer: string, path: string): { name: string; climbs: boolean } {
  const segments = importer.split('/').slice(0, -1);
  let climbs = false;
  for (const segment of path.split('/')) {
    if (segment === '..') climbs = (segments.pop() ?? '..') === '..' || climbs;
    else if (segment !== '.' && segment !== '') segments.push(segment);
  }
  return { name: segments.join('/'), climbs };
}

/** A file in a package goes by the name under which it is imported. */
function sourceNameOf(root: string, path: string): string {
  return relativeName(root, path).replace(/^(?:\.\.\/)*node_modules\//, '');
}

export function findSource(
  name: string,
  { root, includePaths = [] }: Pick<ImportOptions, 'root' | 'includePaths'>,
): string | undefined {
  return (
    [root, ...includePaths].map((folder) => resolve(folder, name)).find((path) => exists(path)) ??
    findInPackages(root, name)
  );
}

export class ImportGraph {
  /** The given remappings, and one more wherever solc would mistake one file for another. */
  readonly remappings: string[];
  private readonly units = new Map<string, SourceUnit>();
  private readonly unfollowed: [SourceUnit, Directive[]][] = [];

  constructor(
    private readonly options: ImportOptions,
    private readonly loading: Loading,
  ) {
    this.remappings = [...(options.settings.remappings ?? [])];
  }

  /** The units of these files, with all that they import. See `soundClosureOf`. */
  load(paths: readonly string[]): SourceUnit[] {
    const entries = paths.map((path) => this.unit(sourceNameOf(this.options.root, path), path));
    for (const [importer, imports] of this.unfollowed) {
      const meanings = new Map<string, SourceUnit>();
      for (const directive of imports) {
        catching<unknown>(
          () => importer.imports.push(this.follow(importer, directive, meanings)),
          (fault) => (importer.fault ??= fault),
        );
      }
    }
    this.unfollowed.length = 0;
    return entries;
  }

  private unit(name: string, path: string, at?: Span): SourceUnit {
    const known = this.units.get(name);
    if (known) return known;
    const embedded = exists(path) ? undefined : this.options.embedded?.get(name);
    const file =
      embedded === undefined
        ? readThrough(this.loading, path, at && (() => at))
        : { path, text: embedded };
    const { imports, pragmas } = directivesIn(file);
    const unit = { name, file, pragmas, imports: [] };
    this.units.set(name, unit);
    this.unfollowed.push([unit, imports]);
    return unit;
  }

  private follow(
    importer: SourceUnit,
    { text, span }: Directive,
    meanings: Map<string, SourceUnit>,
  ): SourceUnit {
    const { root, settings, embedded } = this.options;
    const isRelative = /^\.\.?(?:\/|$)/.test(text);
    const { name: asked, climbs } = isRelative
      ? joinRelative(importer.name, text)
      : { name: text, climbs: false };
    const remapped = remap(asked, importer.name, settings.remappings ?? []);
    const folder = dirname(importer.file.path);
    const path =
      isRelative && (climbs || remapped === asked)
        ? resolve(folder, text)
        : this.locate(remapped, folder);
    if (!exists(path) && !this.loading.overlay?.has(path) && !embedded?.has(remapped)) {
      const places = isRelative
        ? `There is no ${path}.`
        : `\`${remapped}\` is neither in ${root} nor in a node_modules folder.`;
      const hint = remapped === asked ? '' : ' Is a git submodule or a package missing?';
      throw new InputError(`cannot find the import "${text}". ${places}${hint}`, span);
    }
    const holder = this.units.get(remapped)?.file.path ?? path;
    const isMistaken = climbs || (holder !== path && realPath(holder) !== realPath(path));
    const unit = this.unit(isMistaken ? relativeName(root, path) : remapped, path, span);
    if (unit.name !== remapped) this.remappings.push(`${importer.name}:${asked}=${unit.name}`);
    if ((meanings.get(asked) ?? unit) !== unit)
      throw new InputError(`solc takes this and an earlier import both for \`${asked}\``, span);
    meanings.set(asked, unit);
    return unit;
  }

  /** A package sees its own dependencies first, as in Node. */
  private locate(name: string, importerFolder: string): string {
    const nearest = /[\\/]node_modules[\\/]/.test(importerFolder)
      ? findInPackages(importerFolder, name)
      : undefined;
    const found = nearest ?? findSource(name, this.options) ?? findInPackages(importerFolder, name);
    return (
      found ?? findInPackages(realPath(importerFolder), name) ?? resolve(this.options.root, name)
    );
  }
}

/** These units and all that they import, directly or not. */
export function closureOf(units: readonly SourceUnit[]): Set<SourceUnit> {
  const closure = new Set(units);
  for (const unit of closure) for (const imported of unit.imports) closure.add(imported);
  return closure;
}

/** The same, for files that are to be compiled: every import must have been found. */
export function soundClosureOf(units: readonly SourceUnit[]): Set<SourceUnit> {
  const closure = closureOf(units);
  for (const { fault } of closure) if (fault) throw fault;
  return closure;
}

/** By source name, in the order of the names. */
export function filesOf(units: Iterable<SourceUnit>): Map<string, SourceFile> {
  const sorted = [...units].sort((a, b) => (a.name < b.name ? -1 : 1));
  return new Map(sorted.map(({ name, file }) => [name, file]));
}
