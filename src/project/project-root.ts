// Finds the project that a path belongs to, and the projects that a folder holds.
import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { foldersUpFrom, isWithin } from '../solidity/host.ts';
import { InputError } from '../source/input-error.ts';
import { describeFailure } from '../source/read-file.ts';
import { filesInLanguage, isArtifact } from './file-roles.ts';
import { configuredKind, entriesOf, filesBelow, isFolder, isSolidity, scanProject, type Scan } from './scan.ts';

/** How far above a folder of specs their contracts are looked for. */
const MAX_CLIMB = 3;

export function existingPath(path: string): string {
  try {
    statSync(path);
    return resolve(path);
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${describeFailure(error)}`);
  }
}

const hasSpecs = (files: readonly string[]): boolean => filesInLanguage('act', files, {}).length > 0;
const hasContracts = (files: readonly string[]): boolean => files.some(isSolidity) || files.some(isArtifact);

export function holdsContracts({ files, outputFolders }: Scan): boolean {
  return hasContracts(files) || outputFolders.some((folder) => hasContracts(filesBelow(folder)));
}

/** The folder and those above it, as far as the top of its repository. */
function foldersInReach(folder: string): string[] {
  const folders = foldersUpFrom(folder);
  const top = folders.findIndex((above) => existsSync(join(above, '.git')));
  return top < 0 ? folders : folders.slice(0, top + 1);
}

/** The nearest configured folder; without one, the nearest that has contracts for these specs. */
export function rootOf(target: string): string {
  const folder = isFolder(target) ? target : dirname(target);
  const reach = foldersInReach(folder);
  const configured = reach.find((above) => configuredKind(above) !== undefined);
  if (configured === folder || (configured && configuredKind(configured) !== 'klab')) return configured;
  if (folder !== target && isSolidity(target)) return configured ?? reach.find((above) => existsSync(join(above, 'remappings.txt'))) ?? folder;
  if (configured) return configured;
  if (!hasSpecs(folder === target ? scanProject(folder).files : [target])) return folder;
  const showsContracts = (above: string): boolean =>
    entriesOf(above).files.some(isSolidity) || ['contracts', 'src'].some((name) => filesBelow(join(above, name)).some(isSolidity));
  if (showsContracts(folder) || holdsContracts(scanProject(folder))) return folder;
  return reach.slice(1, MAX_CLIMB + 1).find(showsContracts) ?? folder;
}

/**
 * The paths to load for PATH, one for each project. A folder that has nothing of its own to prove stands for the projects in
 * it: subfolders with a configuration, or with both specs and contracts.
 */
export function findProjects(path: string): string[] {
  const target = existingPath(path);
  return isFolder(target) && rootOf(target) === target ? projectsIn(target) : [target];
}

function projectsIn(folder: string): string[] {
  if (configuredKind(folder) !== undefined) return [folder];
  const { files, nestedProjects } = scanProject(folder);
  const specs = filesInLanguage('act', files, {}).map((file) => file.path);
  const within = (child: string, paths: readonly string[]): string[] => paths.filter((path) => isWithin(child, path));
  const children = entriesOf(folder).folders.filter((child) => within(child, [...files, ...nestedProjects]).length > 0);
  const whole = children.filter((child) =>
    within(child, specs).length > 0 ? holdsContracts(scanProject(child)) : within(child, nestedProjects).length > 0,
  );
  const isLoose = (path: string): boolean => !whole.some((child) => isWithin(child, path));
  const hasLooseContracts = files.filter(isLoose).some(isSolidity);
  // A Markdown file at the top, where there are no contracts, is the README of the collection.
  const looseSpecs = specs.filter((path) => isLoose(path) && (hasLooseContracts || whole.length < 2 || path.endsWith('.act')));
  if (whole.length === 0 || looseSpecs.length > 0 || (whole.length === 1 && hasLooseContracts)) return [folder];
  const lemmaFolders = children.filter((child) => isLoose(child) && filesInLanguage('k', within(child, files), {}).length > 0);
  const hasSharedLemmas = entriesOf(folder).files.some((path) => path.endsWith('.k'));
  if (whole.length === 1 && nestedProjects.length === 0 && (lemmaFolders.length > 0 || hasSharedLemmas)) return [folder];
  return [...whole.flatMap(projectsIn), ...lemmaFolders].sort();
}
