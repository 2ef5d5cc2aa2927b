import { host } from '#host';
import { exists } from './disk.ts';
import { readSourceFile } from './read-file.ts';
import type { SourceFile, Span } from './span.ts';

const { dirname, isAbsolute, join, relative, sep } = host.paths;

/**
 * What the caller sets for one loading of a project. An editor, say, gives its unsaved files as the
 * overlay.
 */
export interface Loading {
  /** Refuse to download a compiler. */
  readonly offline?: boolean;
  /** How many compilers may run at once. By default as many as there are cores. */
  readonly jobs?: number;
  /** Tells the user something that is no error. */
  readonly notify?: (message: string) => void;
  /** More compilations are to come, so the compiler stays loaded. */
  readonly keepsCompiler?: boolean;
  /** Text that stands in for files on disk, by absolute path. */
  readonly overlay?: ReadonlyMap<string, string>;
}

export function readThrough(loading: Loading, path: string, at?: () => Span): SourceFile {
  const text = loading.overlay?.get(path);
  return text === undefined
    ? readSourceFile(path, { at })
    : { path, text: text.replace(/^\uFEFF/, '') };
}

/** The folder itself, then each one above it, as far as the first that holds one of the `signs`. */
export function foldersUpFrom(folder: string, signs: readonly string[] = []): string[] {
  const isTop = dirname(folder) === folder || signs.some((sign) => exists(join(folder, sign)));
  return isTop ? [folder] : [folder, ...foldersUpFrom(dirname(folder), signs)];
}

/** Looks in the node_modules of `folder` and of each folder above it. */
export function findInPackages(folder: string, name: string): string | undefined {
  return foldersUpFrom(folder)
    .map((above) => join(above, 'node_modules', name))
    .find((path) => exists(path));
}

/** With forward slashes on every system, as solc names sources. */
export function relativeName(folder: string, path: string): string {
  return relative(folder, path).split(sep).join('/');
}

export function isWithin(folder: string, path: string): boolean {
  const name = relativeName(folder, path);
  return name !== '..' && !name.startsWith('../') && !isAbsolute(name);
}
