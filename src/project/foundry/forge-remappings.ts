// The remappings that forge builds with: those written down, then those of the libraries.
import { host } from '#host';
import { exists, observeList, realPath } from '../../base/disk.ts';
import { catching } from '../../base/input-error.ts';
import type { Datum } from '../../base/json.ts';
import { distinctBy } from '../../base/maps.ts';
import { closed, remappingsFileIn, remappingsIn } from '../remappings.ts';
import { readRemappings } from '../solc/build.ts';
import { depthOf, librariesIn } from './forge-libraries.ts';
import { type ForgeEnvironment, layersOf, profileOf, variableNamed } from './forge-profile.ts';
import { spanOfVariable } from './forge-variables.ts';

const { basename, isAbsolute, join, resolve } = host.paths;

interface Remapping {
  readonly context: string;
  readonly prefix: string;
  /** Absolute, and with any `..` left in, since forge counts those too. */
  readonly target: string;
}

/** Two folders that lie equally deep and claim one prefix. */
export interface Tie {
  readonly prefix: string;
  readonly chosen: string;
  readonly rival: string;
}

function parsed(text: string, root: string): Remapping {
  const [, context = '', prefix, target] = /^(?:([^:=]*):)?([^=]*)=(.*)$/s.exec(text)!;
  return { context, prefix, target: isAbsolute(target) ? target : `${root}/${target}` };
}

const keyOf = ({ context, prefix }: Remapping): string => `${context}\0${prefix}`;

/** forge drops a remapping whose prefix overlaps an earlier one's, in either direction. */
function extended(earlier: readonly Remapping[], later: readonly Remapping[]): Remapping[] {
  const kept = distinctBy(earlier, keyOf);
  for (const next of later) {
    const isOfFile = next.prefix.endsWith('.sol');
    const overlaps = ({ context, prefix }: Remapping): boolean =>
      context === next.context &&
      (isOfFile
        ? prefix === next.prefix
        : next.prefix.startsWith(prefix.replace(/\/?$/, '/')) || prefix.startsWith(next.prefix));
    if (!kept.some(overlaps) && (!isOfFile || next.target.endsWith('.sol'))) kept.push(next);
  }
  return kept;
}

/** In the order in which the file system lists them, which is what settles a tie in forge. */
function configuredLibrariesIn(folder: string): string[] {
  const names = observeList('subfoldersAsStored', folder);
  const folders = [folder, ...names.map((name) => join(folder, name))];
  return folders.filter((library) => exists(join(library, 'foundry.toml'))).map(realPath);
}

class Resolver {
  readonly ties: Tie[] = [];

  constructor(private readonly environment: ForgeEnvironment) {}

  remappingsOf(root: string, profile: Datum, importers: readonly string[]): Remapping[] {
    const { variables } = this.environment;
    const variable =
      variableNamed(variables, 'DAPP_REMAPPINGS') ?? variableNamed(variables, 'FOUNDRY_REMAPPINGS');
    const written = [
      ...(variable
        ? remappingsIn({ path: spanOfVariable(variable).file.path, text: variable.text })
        : []),
      ...remappingsFileIn(root),
      ...readRemappings(profile.find('remappings')),
    ];
    const detects = profile.find('auto_detect_remappings')?.boolean() ?? true;
    const detected = detects
      ? this.detected(root, profile.get('libs').strings(), [...importers, root])
      : [];
    return extended(
      written.map((text) => parsed(text, root)),
      detected,
    );
  }

  /** For each prefix the nearest folder, and of two as near the first found. */
  private detected(
    root: string,
    libs: readonly string[],
    importers: readonly string[],
  ): Remapping[] {
    const configured = libs
      .flatMap((folder) =>
        configuredLibrariesIn(resolve(root, isAbsolute(folder) ? 'lib' : folder)),
      )
      .filter((library) => !importers.includes(library))
      // forge passes over a library whose configuration it cannot read.
      .flatMap((library) =>
        catching(
          () => this.broughtBy(library, importers),
          () => [],
        ),
      );
    const found = libs
      .flatMap((folder) => [...librariesIn(resolve(root, folder))])
      .filter(([name]) => !['lib', 'src', 'contracts'].includes(name))
      .map(([name, target]) => ({ context: '', prefix: `${name}/`, target }));
    const nearest = new Map<string, Remapping>();
    for (const next of [...configured, ...found]) {
      const key = keyOf(next);
      const holder = nearest.get(key);
      if (!holder || depthOf(next.target) < depthOf(holder.target)) nearest.set(key, next);
      else if (depthOf(next.target) === depthOf(holder.target) && configured.includes(next))
        this.ties.push({
          prefix: next.prefix,
          chosen: resolve(holder.target),
          rival: resolve(next.target),
        });
    }
    return [...nearest.keys()].sort().map((key) => nearest.get(key)!);
  }

  private broughtBy(library: string, importers: readonly string[]): Remapping[] {
    const profile = profileOf(layersOf(library, this.environment));
    const own = {
      context: '',
      prefix: `${basename(library)}/`,
      target: realPath(resolve(library, profile.get('src').string())),
    };
    return [
      ...this.remappingsOf(library, profile, importers).map((one) => ({
        ...one,
        prefix: closed(one.prefix),
      })),
      own,
    ];
  }
}

/** As `forge config` lists them. `forge remappings` also lists some that no build uses. */
export function forgeRemappings(
  root: string,
  profile: Datum,
  environment: ForgeEnvironment,
): { remappings: string[]; ties: Tie[] } {
  const [resolver, top] = [new Resolver(environment), realPath(root)];
  const ownFolders = ['src', 'test', 'script'].map((key) =>
    `${profile.get(key).string()}/`.toLowerCase(),
  );
  const usable = resolver
    .remappingsOf(top, profile, [])
    .filter(({ prefix }) => !ownFolders.includes(prefix.toLowerCase()));
  const fromTop = (path: string): string =>
    path.replaceAll('\\', '/').startsWith(`${top.replaceAll('\\', '/')}/`)
      ? path.slice(top.length + 1)
      : path;
  const remappings = extended([], usable).map(
    ({ context, prefix, target }) =>
      `${context && `${fromTop(context)}:`}${prefix}=${fromTop(target).replaceAll('\\', '/')}`,
  );
  return { remappings, ties: resolver.ties };
}
