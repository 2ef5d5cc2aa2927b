// dapp lets each package import its own copy of a dependency, and shares only the copies that are
// alike.
import { host } from '#host';
import { cacheKey } from '../../base/cache.ts';
import { realPath } from '../../base/disk.ts';
import { relativeName } from '../../base/loading.ts';
import { readSourceFile } from '../../base/read-file.ts';
import { entriesOf, filesBelow, isSolidity } from '../scan.ts';

const { basename, join } = host.paths;

const digestOf = (folder: string): string =>
  cacheKey(
    ...filesBelow(folder)
      .filter(isSolidity)
      .flatMap((path) => [relativeName(folder, path), readSourceFile(path).text]),
  );

/**
 * A remapping for each package whose own copy is not what `shared` gives it. What the user has
 * `written` is left alone.
 */
export function ownCopyRemappings(
  root: string,
  shared: readonly string[],
  written: readonly string[],
): string[] {
  const packages = new Map(
    entriesOf(join(root, 'lib')).folders.map((folder) => [realPath(folder), folder]),
  );
  const remappings: string[] = [];
  for (const importer of packages.values()) {
    for (const dependency of entriesOf(join(importer, 'lib')).folders) {
      if (!packages.has(realPath(dependency))) packages.set(realPath(dependency), dependency);
      const [name, sources] = [basename(dependency), join(dependency, 'src')];
      const target = shared
        .find((remapping) => remapping.startsWith(`${name}/=`))
        ?.slice(`${name}/=`.length);
      const isSettled = written.some((remapping) => remapping.split(/\/?=/)[0] === name);
      if (target === undefined || isSettled || !filesBelow(sources).some(isSolidity)) continue;
      if (digestOf(sources) !== digestOf(join(root, target)))
        remappings.push(
          `${relativeName(root, importer)}/src/:${name}/=${relativeName(root, sources)}/`,
        );
    }
  }
  return remappings;
}
