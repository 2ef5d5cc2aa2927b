// Reads the optional kact.json.
import { host } from '#host';
import { exists } from '../base/disk.ts';
import { parseJson, type Datum } from '../base/json.ts';
import { findInPackages, readThrough, relativeName, type Loading } from '../base/loading.ts';
import { FORK_NAMES } from '../kernel/evm/fork.ts';
import { filesBelow, isFolder, isSolidity, matchesGlob } from './scan.ts';
import { readRemappings, readVersion } from './solc/build.ts';
import { type CompilerSettings, DEFAULT_RUNS } from './solc/compiler.ts';
import { readEvmVersion } from './solc/solc-versions.ts';

const { join, resolve } = host.paths;

export interface KactConfig {
  readonly solc?: string;
  /** Only the settings that the file states. */
  readonly settings: CompilerSettings;
  readonly remappings: readonly string[];
  readonly fork?: string;
  /** Lists of paths, which `pathsIn` resolves. */
  readonly sources?: Datum;
  readonly artifacts?: Datum;
  readonly specs?: Datum;
  readonly lemmas?: Datum;
  /** Names for contracts, each given as `file:Name`. */
  readonly aliases: ReadonlyMap<string, Datum>;
  readonly excludes: (path: string) => boolean;
}

const KEYS =
  'solc optimizer viaIR evmVersion fork remappings sources artifacts specs lemmas exclude contracts'.split(
    ' ',
  );

export function readKactConfig(root: string, loading: Loading): KactConfig {
  const path = join(root, 'kact.json');
  const json = parseJson(exists(path) ? readThrough(loading, path) : { path, text: '{}' });
  json.allowKeys(KEYS);
  const [solc, optimizer, viaIR, evmVersion, fork] = KEYS.map((key) => json.find(key));
  const excluded = json.find('exclude')?.strings() ?? [];
  return {
    solc: solc && readVersion(solc),
    settings: {
      ...(viaIR && { viaIR: viaIR.boolean() }),
      ...(optimizer && { optimizer: readOptimizer(optimizer) }),
      ...(evmVersion && { evmVersion: readEvmVersion(evmVersion) }),
    },
    remappings: readRemappings(json.find('remappings')),
    fork: fork && readFork(fork),
    sources: json.find('sources'),
    artifacts: json.find('artifacts'),
    specs: json.find('specs'),
    lemmas: json.find('lemmas'),
    aliases: new Map(json.find('contracts')?.entries()),
    excludes: (file) => excluded.some((glob) => matchesGlob(glob, relativeName(root, file))),
  };
}

/** `true`, a number of runs, or solc's own object. */
function readOptimizer(optimizer: Datum): CompilerSettings['optimizer'] {
  if (typeof optimizer.value === 'boolean') return { enabled: optimizer.value, runs: DEFAULT_RUNS };
  if (typeof optimizer.value === 'number') return { enabled: true, runs: optimizer.count() };
  if (typeof optimizer.value !== 'object')
    optimizer.expected('true, false, a number of runs or an object');
  optimizer.allowKeys(['enabled', 'runs', 'details']);
  const [enabled, runs] = [
    optimizer.find('enabled')?.boolean() ?? true,
    optimizer.find('runs')?.count() ?? DEFAULT_RUNS,
  ];
  return { enabled, runs, details: optimizer.find('details')?.record() };
}

function readFork(name: Datum): string {
  const fork = readEvmVersion(name);
  return (
    FORK_NAMES.find((known) => known === fork) ??
    name.fail(`kact has the rules of ${FORK_NAMES[0]} and later forks only`)
  );
}

/**
 * The files that a list names. An item is a file, a folder or a glob, in the project or in an npm
 * package.
 */
export function pathsIn(
  list: Datum,
  root: string,
  what: string,
  accepts: (path: string) => boolean,
): string[] {
  const paths = list.oneOrMore().flatMap((item) => {
    const segments = item.string().split('/');
    const fixed = segments.findIndex((segment) => segment.includes('*'));
    const [start, glob] =
      fixed < 0
        ? [item.string(), '**']
        : [segments.slice(0, fixed).join('/'), segments.slice(fixed).join('/')];
    const base = exists(resolve(root, start)) ? resolve(root, start) : findInPackages(root, start);
    if (base === undefined)
      return item.fail(`cannot find \`${start}\` in ${root} or in a node_modules folder`);
    if (!isFolder(base)) return [base];
    const found = filesBelow(base).filter(
      (path) => matchesGlob(glob, relativeName(base, path)) && accepts(path),
    );
    return found.length > 0 ? found : item.fail(`there are no ${what} in \`${item.string()}\``);
  });
  return [...new Set(paths)];
}

export const setsCompiler = ({ solc, settings }: KactConfig): boolean =>
  solc !== undefined || Object.keys(settings).length > 0;

export function configuredSources(config: KactConfig, root: string): string[] | undefined {
  return (
    config.sources &&
    pathsIn(config.sources, root, 'Solidity files', isSolidity).filter(
      (path) => !config.excludes(path),
    )
  );
}
