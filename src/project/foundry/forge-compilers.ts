// The compilers that forge has installed in the user's home folder.
import rcompare from 'semver/functions/rcompare.js';
import valid from 'semver/functions/valid.js';
import { host } from '#host';
import { processes } from '#host/processes';
import { exists, observe, realPath, recall } from '../../base/disk.ts';
import { isWithin } from '../../base/loading.ts';
import type { SolcPackage } from '../../base/processes.ts';
import { entriesOf } from '../scan.ts';
import { homeFolder } from './forge-profile.ts';

const { join } = host.paths;

function compilersFolder(): string {
  const folders = [join(homeFolder(), '.svm'), join(homeFolder(), '.local', 'share', 'svm')];
  return folders.find(exists) ?? folders[0];
}

/** Their versions, newest first. forge takes one of them before it downloads another. */
export function installedByForge(): string[] {
  const versions = entriesOf(compilersFolder()).folders.flatMap(
    (folder) => valid(/\d+\.\d+\.\d+$/.exec(folder)?.[0]) ?? [],
  );
  return versions.sort(rcompare);
}

/** The program of this version, if it says that it is one. One that a checkout brought is not run. */
export function nativeSolc(version: string, root: string): SolcPackage | undefined {
  const folder = join(compilersFolder(), version);
  const program = join(folder, `solc-${version}`);
  if (!exists(program) || isWithin(realPath(root), realPath(program))) return undefined;
  observe('stamp', program);
  const isThatVersion = recall(`whether ${program} runs`, () =>
    processes.run(program, ['--version'], folder).stdout.includes(`Version: ${version}+`),
  );
  return isThatVersion ? { version, folder, program } : undefined;
}
