// A project's lemma files, with those that they require, in the order in which their lemmas may
// build on each other.
import { host } from '#host';
import { exists, isFailure, observe, recall } from '../../base/disk.ts';
import { InputError } from '../../base/input-error.ts';
import { type Loading, readThrough } from '../../base/loading.ts';
import type { SourceFile } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { parseLemmaFile } from './parse/parse-lemma-file.ts';
import type { LemmaFile } from './syntax.ts';

const { basename, dirname, join, resolve } = host.paths;

export interface LemmaOptions extends Loading {
  readonly klab?: boolean;
  readonly cache?: boolean;
}

export interface LemmaSource extends LemmaFile {
  readonly file: SourceFile;
  /**
   * Written for K itself. Such a file holds rules about K's own terms, so what kact cannot read in
   * it is skipped.
   */
  readonly isForK: boolean;
  /** One of the libraries that come with kact. */
  readonly isShipped: boolean;
}

/** The files and modules of K, KEVM and Kontrol. kact has its own semantics in their place. */
const FILE_OF_K =
  /(?:^|\/)(?:domains|evm|evm-types|edsl|data|abi|foundry|kontrol|hashed-locations|buf|word|infinite-gas)\.(?:k|md)$|^lemmas\/|_lemmas\.md$/;
/** What klab itself puts beside a project's rules, and the rest of the KEVM that it brings. */
const FILE_OF_KLAB =
  /(?:^|\/)(?:rules|bin_runtime|lemmas|krypto|network|serialization|json|asm|driver|evm-symbolic)\.(?:k|md)$/;
const MODULE_OF_K =
  /^(?:BOOL|BYTES|INT|K|DOMAINS|MAP|SET|LIST|STRING|EVM|EDSL|FOUNDRY|KONTROL|LEMMAS|KECCAK|INFINITE|BUF|WORD)(?:-|$)/;

export const shippedFolder = (): string =>
  recall('folder that holds the lemma libraries', () => join(host.installFolder(), 'lemmas'));

function shippedNames(): string[] {
  const entries = observe('entries', shippedFolder());
  return isFailure(entries) ? [] : entries.map(([name]) => name);
}

export function loadSources(files: readonly SourceFile[], options: LemmaOptions): LemmaSource[] {
  const { klab = false, cache } = options;
  const sources: LemmaSource[] = [];
  const seen = new Set<string>();
  const load = (file: SourceFile): void => {
    if (seen.has(file.path)) return;
    seen.add(file.path);
    const isShipped = dirname(file.path) === shippedFolder();
    const frame = parseLemmaFile(file, { klab: klab && !isShipped, cache });
    let isForK = klab && !isShipped;
    for (const { path, span } of frame.requires) {
      const places = [
        resolve(dirname(file.path), path),
        join(shippedFolder(), path.replace(/^lemmas\//, '')),
      ];
      const found = places.find((place) => options.overlay?.has(place) || exists(place));
      if (found) load(readThrough(options, found, () => span));
      else if (FILE_OF_K.test(path) || (klab && FILE_OF_KLAB.test(path))) isForK = true;
      else
        throw new InputError(
          `there is no lemma file \`${path}\`.${didYouMean(basename(path), shippedNames())}`,
          span,
        );
    }
    const operators = sources.flatMap((source) => source.operators);
    const isAsRead = isForK === (klab && !isShipped) && operators.length === 0;
    sources.push({
      ...(isAsRead
        ? frame
        : parseLemmaFile(file, { klab: klab && !isShipped, kontrol: isForK, operators, cache })),
      file,
      isForK,
      isShipped,
    });
  };
  files.forEach(load);
  refuseUnknownModules(sources);
  return sources;
}

function refuseUnknownModules(sources: readonly LemmaSource[]): void {
  const known = sources.flatMap(({ modules }) => modules.map(({ name }) => name.name));
  const imports = sources
    .filter(({ isForK }) => !isForK)
    .flatMap((source) => [source, ...source.modules].flatMap((part) => part.imports));
  const missing = imports.find(({ name }) => !known.includes(name) && !MODULE_OF_K.test(name));
  if (missing)
    throw new InputError(
      `there is no module \`${missing.name}\`.${didYouMean(missing.name, known) || ' Name its file with `requires`.'}`,
      missing.span,
    );
}
