// Walks a folder for the files that kact reads.
import picomatch from 'picomatch';
import { host } from '#host';
import { exists, isFailure, observe, realPath } from '../base/disk.ts';
import type { PathKind } from '../base/host.ts';
import { InputError } from '../base/input-error.ts';
import { mentions } from '../base/read-file.ts';

const { basename, dirname, join } = host.paths;

export type ProjectKind = 'plain' | 'klab' | 'foundry' | 'hardhat';

/** Folders at the top of a project that tools fill. Only artifacts are looked for there. */
const OUTPUT_FOLDERS = new Set(['out', 'build', 'artifacts']);
const TOOL_FOLDERS = new Set([
  'cache',
  'cache_forge',
  'broadcast',
  'deployments',
  'coverage',
  'dist',
  'typechain',
  'typechain-types',
  'dependencies',
]);
const PACKAGE_FOLDERS = new Set(['lib', 'libs', 'deps', 'vendor']);
const PACKAGE_SIGNS = ['.git', 'package.json', 'foundry.toml', 'src', 'contracts'];
export const HARDHAT_CONFIGS = ['js', 'ts', 'cjs', 'mjs', 'cts', 'mts'].map(
  (extension) => `hardhat.config.${extension}`,
);

export function isFolder(path: string): boolean {
  return observe('kind', path) === 'folder';
}

/** Visible entries in a fixed order. Links are followed, and a dangling one is left out. */
export function entriesOf(folder: string): { files: string[]; folders: string[] } {
  const entries = isFolder(folder) ? observe('entries', folder) : [];
  if (isFailure(entries))
    throw new InputError(`cannot read the folder ${folder}: ${entries.failure}`);
  const pathsOf = (wanted: PathKind): string[] =>
    entries
      .filter(([name, kind]) => kind === wanted && name !== 'node_modules' && !name.startsWith('.'))
      .map(([name]) => join(folder, name));
  return { files: pathsOf('file'), folders: pathsOf('folder') };
}

/** The files in `folder` and in each folder below it that `enters` accepts. */
export function filesBelow(
  folder: string,
  enters: (folder: string) => boolean = () => true,
  seen = new Set<string>(),
): string[] {
  if (!isFolder(folder) || seen.has(realPath(folder))) return [];
  seen.add(realPath(folder));
  const { files, folders } = entriesOf(folder);
  return [...files, ...folders.filter(enters).flatMap((below) => filesBelow(below, enters, seen))];
}

/** The kind of project that a configuration in this very folder declares. */
export function configuredKind(folder: string): ProjectKind | undefined {
  const has = (name: string): boolean => exists(join(folder, name));
  // Many tools have a config.json. It is read as text, so that a broken one of klab's still gets
  // its error.
  if (
    has('config.json') &&
    mentions(join(folder, 'config.json'), /"(specification|implementations)"\s*:/)
  )
    return 'klab';
  if (has('foundry.toml')) return 'foundry';
  if (HARDHAT_CONFIGS.some(has) || has('artifacts/build-info')) return 'hardhat';
  return has('kact.json') ? 'plain' : undefined;
}

export const isPackage = (folder: string): boolean =>
  PACKAGE_FOLDERS.has(basename(dirname(folder))) &&
  PACKAGE_SIGNS.some((sign) => exists(join(folder, sign)));

export interface Scan {
  readonly files: readonly string[];
  readonly outputFolders: readonly string[];
  /** Folders below with a configuration of their own. Their files are not listed. */
  readonly nestedProjects: readonly string[];
}

/** `excludes` tells further files and folders to leave out. */
export function scanProject(root: string, excludes: (path: string) => boolean = () => false): Scan {
  const outputFolders: string[] = [];
  const nestedProjects: string[] = [];
  const enters = (folder: string): boolean => {
    const isTop = dirname(folder) === root;
    if (excludes(folder) || isPackage(folder) || (isTop && TOOL_FOLDERS.has(basename(folder))))
      return false;
    const setAside =
      isTop && OUTPUT_FOLDERS.has(basename(folder))
        ? outputFolders
        : configuredKind(folder) && nestedProjects;
    setAside?.push(folder);
    return setAside === undefined;
  };
  return {
    files: filesBelow(root, enters).filter((path) => !excludes(path)),
    outputFolders,
    nestedProjects,
  };
}

export const isSolidity = (path: string): boolean => path.endsWith('.sol');
export const isVyper = (path: string): boolean => path.endsWith('.vy');

/**
 * `*` stands for part of a name and `**` for any folders. What matches a folder matches all within
 * it.
 */
export function matchesGlob(glob: string, name: string): boolean {
  const pattern = glob
    .replace(/\/$/, '')
    .replace(/[^\w/*.]/g, '\\$&')
    .replace(/\*\*(?=[^/])/g, '**/*');
  // The library's `**` does not go up a folder.
  const below = pattern.startsWith('**') ? name.replace(/^(\.\.\/)+/, '') : name;
  return pattern !== '' && picomatch.isMatch(below, [pattern, `${pattern}/**`], { dot: true });
}
