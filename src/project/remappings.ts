// Remappings as they are written down, and as a project without a foundry.toml gets them from the
// libraries in lib/.
import { host } from '#host';
import { exists, realPath } from '../base/disk.ts';
import { InputError } from '../base/input-error.ts';
import { relativeName } from '../base/loading.ts';
import { distinctBy } from '../base/maps.ts';
import { readSourceFile } from '../base/read-file.ts';
import type { SourceFile } from '../base/span.ts';
import { parseToml } from '../base/toml.ts';
import { entriesOf, isFolder } from './scan.ts';
import { readRemappings } from './solc/build.ts';

const { basename, join, posix } = host.paths;

const keyOf = (remapping: string): string => remapping.slice(0, remapping.indexOf('='));

export function remappingsFileIn(folder: string): string[] {
  const path = join(folder, 'remappings.txt');
  return exists(path) ? remappingsIn(readSourceFile(path)) : [];
}

export function remappingsIn(file: SourceFile): string[] {
  return [...file.text.matchAll(/^[ \t]*([^\s#].*)/gm)].map(({ 0: line, 1: remapping, index }) => {
    if (/^[^=]+=/.test(remapping)) return remapping.trim().replace(/\s*=\s*/, '=');
    throw new InputError('expected a remapping, as in `forge-std/=lib/forge-std/src/`', {
      file,
      start: index,
      end: index + line.length,
    });
  });
}

/** `written` is in order of priority. */
export function allRemappings(
  root: string,
  written: readonly string[],
  libraryFolders: readonly string[],
): string[] {
  const taken = written.map(tidy);
  const isFree = (key: string): boolean =>
    !taken.some((remapping) => key.startsWith(keyOf(remapping))) && !exists(join(root, key));
  const detected = detectedRemappings(root, libraryFolders).filter((one) => isFree(keyOf(one)));
  return distinctBy([...taken, ...detected], keyOf).sort();
}

/** forge ends both sides with a slash, unless they name a file. */
export const closed = (side: string): string =>
  side.endsWith('.sol') || side.endsWith('/') ? side : `${side}/`;

export function tidy(remapping: string): string {
  const key = keyOf(remapping);
  const target = posix.normalize(remapping.slice(key.length + 1));
  return `${closed(key)}=${target === '.' || target === './' ? '' : closed(target)}`;
}

/** Nearer libraries come first, and so win over the copies that other libraries bring. */
function detectedRemappings(root: string, libraryFolders: readonly string[]): string[] {
  const remappings: string[] = [];
  const libraries = libraryFolders.flatMap((folder) => entriesOf(folder).folders);
  const seen = new Set<string>();
  for (const library of libraries) {
    const { files, folders } = entriesOf(library);
    if (files.length + folders.length === 0 || seen.has(realPath(library))) continue;
    seen.add(realPath(library));
    const [name, path] = [basename(library), relativeName(root, library)];
    const configured = configurationOf(library);
    const inner = [configured.src ?? 'src', 'src', 'contracts']
      .map((folder) => posix.join(folder, '.'))
      .find((folder) => isFolder(join(library, folder)));
    remappings.push(inner ? `${name}/=${path}/${inner}/` : `${name}/=${path}/`);
    // Imports are written with and without that folder, as releases of forge have differed.
    if (inner && !isFolder(join(library, inner, inner)))
      remappings.push(`${name}/${inner}/=${path}/${inner}/`);
    for (const own of configured.remappings.map(tidy)) {
      const target = posix.join(path, own.slice(keyOf(own).length + 1));
      if (!keyOf(own).includes(':') && exists(join(root, target)))
        remappings.push(tidy(`${keyOf(own)}=${target}`));
    }
    libraries.push(...entriesOf(join(library, 'lib')).folders);
  }
  return remappings;
}

/** What a library's own configuration says: its remappings, and the folder of its sources. */
function configurationOf(library: string): { remappings: string[]; src?: string } {
  const path = join(library, 'foundry.toml');
  const profile = exists(path)
    ? parseToml(readSourceFile(path)).find('profile')?.find('default')
    : undefined;
  return {
    remappings: [...remappingsFileIn(library), ...readRemappings(profile?.find('remappings'))],
    src: profile?.find('src')?.string(),
  };
}
