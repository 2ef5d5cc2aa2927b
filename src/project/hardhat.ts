// Finds the builds that the artifacts of Hardhat 2 and 3 stand for. Its configuration is a program,
// and is never run.
import { host } from '#host';
import { exists } from '../base/disk.ts';
import { parseJson } from '../base/json.ts';
import type { Loading } from '../base/loading.ts';
import { readArtifact } from './artifacts.ts';
import { isArtifact, readArtifactFile } from './file-roles.ts';
import { checkBuild, type CheckedBuild } from './prebuilt.ts';
import { entriesOf, filesBelow } from './scan.ts';
import type { Build, BuildContract } from './solc/build.ts';
import { pragmasAndImportsOf } from './solc/imports.ts';

const { basename, dirname, join, resolve } = host.paths;

export function hardhatBuilds(
  root: string,
  isOwn: (path: string) => boolean,
  loading: Loading,
): CheckedBuild[] {
  const infoFolder = join(root, 'artifacts', 'build-info');
  const paths = filesBelow(join(root, 'artifacts'), (folder) => basename(folder) !== 'build-info');
  // Older build-info stays while any artifact needs it, so it also holds contracts that have been
  // compiled again since.
  const wanted = new Map<string, Set<string> | undefined>();
  for (const path of paths.filter((one) => one.endsWith('.json') && !one.endsWith('.dbg.json'))) {
    const info = buildInfoOf(path, infoFolder);
    if (info !== undefined && exists(info))
      wanted.set(info, (wanted.get(info) ?? new Set<string>()).add(path));
    else if (isArtifact(path)) wanted.set(path, undefined);
  }
  if (wanted.size === 0)
    for (const info of entriesOf(infoFolder).files)
      if (/(?<!\.output)\.json$/.test(info)) wanted.set(info, undefined);

  return [...wanted].map(([origin, artifacts]) => {
    const build = readArtifact(origin);
    const isCurrent = ({ source, name }: BuildContract): boolean => {
      // Hardhat 3 writes no artifacts for the contracts of packages, and a copy of artifacts/ may
      // have no sources at all.
      const isInProject = exists(join(root, source.split('/')[0]));
      const hasArtifact = artifacts?.has(join(root, 'artifacts', source, `${name}.json`)) ?? true;
      return isInProject
        ? hasArtifact && exists(join(root, source))
        : hasArtifact || !source.startsWith('contracts/');
    };
    return checkBuild(
      { build: narrowed(build, build.contracts.filter(isCurrent)), origin, root, isOwn },
      loading,
    );
  });
}

/** Whether a source has changed so that Hardhat may now choose another compiler for the build. */
export function mayGetAnotherCompiler({ build, sources }: CheckedBuild): boolean {
  return build.sources.some(({ name, content }) => {
    const { file, state } = sources.get(name)!;
    const isEdited = state === 'changed' && exists(file.path);
    return (
      isEdited &&
      (content === undefined ||
        pragmasAndImportsOf({ ...file, text: content }) !== pragmasAndImportsOf(file))
    );
  });
}

/** Only a change to what these contracts are made of makes them stale. */
function narrowed(build: Build, contracts: readonly BuildContract[]): Build {
  const imports = new Map(build.sources.map((source) => [source.name, source.imports]));
  const needed = new Set(contracts.map(({ source }) => source));
  for (const name of needed)
    for (const imported of imports.get(name) ?? imports.keys()) needed.add(imported);
  return { ...build, contracts, sources: build.sources.filter(({ name }) => needed.has(name)) };
}

function buildInfoOf(artifact: string, infoFolder: string): string | undefined {
  const debugFile = artifact.replace(/\.json$/, '.dbg.json');
  if (exists(debugFile))
    return resolve(
      dirname(artifact),
      parseJson(readArtifactFile(debugFile)).get('buildInfo').string().replaceAll('\\', '/'),
    );
  const id = /"buildInfoId"\s*:\s*"([\w-]+)"/.exec(readArtifactFile(artifact).text)?.[1];
  return id && join(infoFolder, `${id}.json`);
}
