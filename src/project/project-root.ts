// Finds the project that a path belongs to, and the projects that a folder holds.
import { host } from '#host';
import { isFailure, observe } from '../base/disk.ts';
import { InputError } from '../base/input-error.ts';
import { foldersUpFrom, isWithin } from '../base/loading.ts';
import { readSourceFile } from '../base/read-file.ts';
import { filesInLanguage, isArtifact, isVyperOutput } from './file-roles.ts';
import {
  configuredKind,
  entriesOf,
  filesBelow,
  isFolder,
  isSolidity,
  isVyper,
  scanProject,
  type Scan,
} from './scan.ts';
import { contractNamesIn } from './solc/imports.ts';

const { basename, dirname, join, resolve } = host.paths;

/** How far above a folder of specs their contracts are looked for. */
const MAX_CLIMB = 3;
const SOURCE_FOLDERS = ['contracts', 'src'];
/** What `--export` writes makes no project of the folder above. */
const EXPORTED_TEST = /^Counterexample_.*\.t\.sol$/;

export function existingPath(path: string): string {
  const kind = observe('kind', resolve(path));
  if (isFailure(kind)) throw new InputError(`cannot read ${path}: ${kind.failure}`);
  return resolve(path);
}

const isSource = (path: string): boolean => isSolidity(path) || isVyper(path);
const hasSpecs = (files: readonly string[]): boolean =>
  filesInLanguage('act', files, {}).length > 0;
const hasLemmas = (files: readonly string[]): boolean => filesInLanguage('k', files, {}).length > 0;
const within = (folder: string, paths: readonly string[]): string[] =>
  paths.filter((path) => isWithin(folder, path));
const hasContracts = (files: readonly string[]): boolean =>
  [isSolidity, isVyper, isArtifact, isVyperOutput].some((isOne) => files.some(isOne));

export function holdsContracts({ files, outputFolders }: Scan): boolean {
  return hasContracts(files) || outputFolders.some((folder) => hasContracts(filesBelow(folder)));
}

/**
 * The nearest configured folder; without one, the nearest that joins these specs or this contract
 * to the rest.
 */
export function rootOf(target: string): string {
  const folder = isFolder(target) ? target : dirname(target);
  const reach = foldersUpFrom(folder, ['.git']);
  const configured = reach.find((above) => configuredKind(above) !== undefined);
  if (configured) return configured;
  const near = reach.slice(0, MAX_CLIMB + 1);
  if (folder !== target && isSource(target)) {
    const isTop = (above: string): boolean =>
      hasSpecs(entriesOf(above).files) ||
      SOURCE_FOLDERS.some((name) => isWithin(join(above, name), target));
    return near.find(isTop) ?? folder;
  }
  if (!hasSpecs(folder === target ? scanProject(folder).files : [target])) return folder;
  const showsContracts = (above: string): boolean =>
    entriesOf(above).files.some(isSource) ||
    SOURCE_FOLDERS.some((name) => filesBelow(join(above, name)).some(isSource));
  if (showsContracts(folder) || holdsContracts(scanProject(folder))) return folder;
  return near.find(showsContracts) ?? folder;
}

/**
 * The paths to load for PATH, one for each project. A folder with nothing of its own to prove
 * stands for the projects in it.
 */
export function findProjects(path: string): string[] {
  const target = existingPath(path);
  return isFolder(target) && rootOf(target) === target ? projectsIn(target) : [target];
}

function projectsIn(folder: string): string[] {
  if (configuredKind(folder) !== undefined) return [folder];
  const { files, nestedProjects } = scanProject(folder);
  const specs = filesInLanguage('act', files, {}).map((file) => file.path);
  const children = entriesOf(folder).folders.filter(
    (child) => within(child, [...files, ...nestedProjects]).length > 0,
  );
  const whole = children.filter(
    (child) =>
      within(child, nestedProjects).length > 0 ||
      (within(child, specs).length > 0 && holdsContracts(scanProject(child))),
  );
  if (whole.length === 0) return [folder];
  const isLoose = (path: string): boolean => !whole.some((child) => isWithin(child, path));
  const hasLooseContracts = files.some(
    (path) => isLoose(path) && isSolidity(path) && !EXPORTED_TEST.test(basename(path)),
  );
  // Markdown beside several projects, with no contracts to speak of, is the README of the
  // collection.
  const hasLooseSpecs = specs.some(
    (path) => isLoose(path) && (hasLooseContracts || whole.length === 1 || /\.act$/i.test(path)),
  );
  if (hasLooseSpecs || (whole.length === 1 && hasLooseContracts)) return [folder];
  const parts = whole.flatMap(projectsIn);
  if (nestedProjects.length === 0 && !cannotShare(parts.map((part) => within(part, files))))
    return [folder];
  const lemmaFolders = children.filter(
    (child) => isLoose(child) && hasLemmas(within(child, files)),
  );
  return [...parts, ...lemmaFolders].sort();
}

/**
 * Folders without a configuration are one project unless they clash: by a contract's name, by
 * lemmas or by remappings.
 */
function cannotShare(parts: readonly (readonly string[])[]): boolean {
  if (
    parts.filter(hasLemmas).length > 1 ||
    parts.flat().some((path) => basename(path) === 'remappings.txt')
  )
    return true;
  const namesIn = (path: string): string[] =>
    isSolidity(path)
      ? contractNamesIn(readSourceFile(path))
      : isArtifact(path)
        ? [basename(path).split('.')[0]]
        : [];
  const names = parts.flatMap((files) => [...new Set(files.flatMap(namesIn))]);
  return new Set(names).size < names.length;
}
