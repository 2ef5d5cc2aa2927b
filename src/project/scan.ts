// Walks a folder for the files that kact reads.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { InputError } from '../source/input-error.ts';
import { describeFailure, readSourceFile } from '../source/read-file.ts';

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
const HARDHAT_CONFIGS = ['js', 'ts', 'cjs', 'mjs', 'cts', 'mts'].map((extension) => `hardhat.config.${extension}`);

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Visible entries in a fixed order. Links are followed, and a dangling one is left out. */
export function entriesOf(folder: string): { files: string[]; folders: string[] } {
  const found = { files: [] as string[], folders: [] as string[] };
  if (!isFolder(folder)) return found;
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (entry.name.startsWith('.') || entry.name === 'node_modules' || (entry.isSymbolicLink() && !existsSync(path))) continue;
      const kind = entry.isSymbolicLink() ? statSync(path) : entry;
      if (kind.isDirectory()) found.folders.push(path);
      else if (kind.isFile()) found.files.push(path);
    }
  } catch (error) {
    throw new InputError(`cannot read the folder ${folder}: ${describeFailure(error)}`);
  }
  return found;
}

/** The files in `folder` and in each folder below it that `enters` accepts. */
export function filesBelow(folder: string, enters: (folder: string) => boolean = () => true, seen = new Set<string>()): string[] {
  if (!isFolder(folder) || seen.has(realpathSync(folder))) return [];
  seen.add(realpathSync(folder));
  const { files, folders } = entriesOf(folder);
  return [...files, ...folders.filter(enters).flatMap((below) => filesBelow(below, enters, seen))];
}

/** The kind of project that a configuration in this very folder declares. */
export function configuredKind(folder: string): ProjectKind | undefined {
  const has = (name: string): boolean => existsSync(join(folder, name));
  // Many tools have a config.json. It is read as text, so that a broken one of klab's still gets its error.
  if (has('config.json') && /"(specification|implementations)"\s*:/.test(readSourceFile(join(folder, 'config.json')).text))
    return 'klab';
  if (has('foundry.toml')) return 'foundry';
  if (HARDHAT_CONFIGS.some(has) || has('artifacts/build-info')) return 'hardhat';
  return has('kact.json') ? 'plain' : undefined;
}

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
    const isPackage =
      PACKAGE_FOLDERS.has(basename(dirname(folder))) && PACKAGE_SIGNS.some((sign) => existsSync(join(folder, sign)));
    if (excludes(folder) || isPackage || (isTop && TOOL_FOLDERS.has(basename(folder)))) return false;
    const setAside = isTop && OUTPUT_FOLDERS.has(basename(folder)) ? outputFolders : configuredKind(folder) && nestedProjects;
    setAside?.push(folder);
    return setAside === undefined;
  };
  return { files: filesBelow(root, enters).filter((path) => !excludes(path)), outputFolders, nestedProjects };
}

export const isSolidity = (path: string): boolean => path.endsWith('.sol');

/** `*` stands for part of a name and `**` for any folders. What matches a folder matches all within it. */
export function matchesGlob(glob: string, name: string): boolean {
  const wildcards: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*' };
  const pattern = glob.replace(/^\.\/|\/$/g, '').replace(/\*\*\/|\*\*?|[^\w/]/g, (part) => wildcards[part] ?? `\\${part}`);
  return new RegExp(`^${pattern}(?:/|$)`).test(name);
}
