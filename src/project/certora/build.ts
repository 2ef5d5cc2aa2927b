// Compiles the files of a Certora configuration as it says.
import gte from 'semver/functions/gte.js';
import { host } from '#host';
import { InputError } from '../../base/input-error.ts';
import type { Datum } from '../../base/json.ts';
import type { Loading } from '../../base/loading.ts';
import { distinctBy, groupBy } from '../../base/maps.ts';
import type { Contract } from '../../contract/contract.ts';
import { remappingsFileIn, tidy } from '../remappings.ts';
import { matchesGlob } from '../scan.ts';
import { compile, type CompileJob } from '../solc/compile.ts';
import { DEFAULT_RUNS } from '../solc/compiler.ts';
import { readEvmVersion } from '../solc/solc-versions.ts';
import { type Conf, isOn } from './conf.ts';

const { resolve } = host.paths;

/** solc's usual steps for Yul, without those that inline, copy, merge or reshape a function. */
const STEPS_THAT_KEEP_FUNCTIONS =
  'dhfoDgufnTUtnIf[xa[r]EscLMcCTUtTOntnfDIulLculVcul[j]Tuuxa[rul]xa[r]cLgfCTUca[r]LSsTOtfDnca[r]Iulc]jmul[jul]VcTOculjmul';

/** The version in the name of a compiler: `solc8.28`, `solc-0.8.28`. A plain `solc` has none. */
function versionIn(setting: Datum | undefined): string | undefined {
  const [, minor, patch] = /(?:0\.)?(\d+)\.(\d+)[^/\\]*$/.exec(setting?.string() ?? '') ?? [];
  return minor && `0.${minor}.${patch}`;
}

function wishFor(
  { path, contract }: Conf['files'][number],
  { settings }: Conf,
  keepsFunctions: boolean,
): Pick<CompileJob, 'version' | 'settings'> {
  const setting = (key: string, ...maps: string[]): Datum | undefined => {
    const entries = [`${key}_map`, ...maps].flatMap((map) => settings.get(map)?.entries() ?? []);
    const own = entries.find(
      ([pattern]) => matchesGlob(pattern, contract.name) || matchesGlob(pattern, path),
    );
    return own?.[1] ?? settings.get(key);
  };
  const [version, runs, target] = [
    versionIn(setting('solc', 'compiler_map')),
    setting('solc_optimize'),
    setting('solc_evm_version'),
  ];
  const viaIR = isOn(setting('solc_via_ir')) || isOn(settings.get('solc_experimental_via_ir'));
  const count =
    isOn(runs) && /^\d+$/.test(String(runs!.value)) ? Number(runs!.value) : DEFAULT_RUNS;
  const details = {
    deduplicate: false,
    ...((!version || gte(version, '0.8.2')) && { inliner: false }),
    ...(viaIR && { yul: true, yulDetails: { optimizerSteps: STEPS_THAT_KEEP_FUNCTIONS } }),
  };
  const optimizer =
    isOn(runs) && count > 0
      ? { enabled: true, runs: count, ...(keepsFunctions && { details }) }
      : undefined;
  return {
    version,
    settings: {
      optimizer,
      ...(viaIR && { viaIR }),
      ...(target && { evmVersion: readEvmVersion(target) }),
    },
  };
}

/**
 * The contracts that `files` names, and all that were compiled for them. A function can be
 * summarised only if the optimizer has kept it whole, which `keepsFunctions` asks for.
 */
export async function buildScene(
  conf: Conf,
  keepsFunctions: boolean,
  loading: Loading,
): Promise<{ contracts: Contract[]; compiled: Contract[] }> {
  const { root, files, settings } = conf;
  const remappings = (settings.get('packages')?.strings() ?? remappingsFileIn(root)).map(tidy);
  const includePaths = settings
    .get('packages_path')
    ?.strings()
    .map((path) => resolve(root, path));
  const wishes = files.map((file) => ({ file, wish: wishFor(file, conf, keepsFunctions) }));
  const [contracts, compiled] = [new Map<object, Contract>(), [] as Contract[]];
  for (const group of groupBy(wishes, ({ wish }) => JSON.stringify(wish)).values()) {
    const [{ wish }] = group;
    const entries = [...new Set(group.map(({ file }) => resolve(root, file.path)))];
    const built = await compile(
      {
        ...wish,
        root,
        entries,
        includePaths,
        settings: { ...wish.settings, remappings },
        isOwn: () => true,
      },
      loading,
    );
    compiled.push(...built);
    for (const { file } of group) {
      const { name, span } = file.contract;
      const named = built.filter((contract) => contract.name === name);
      const found =
        named.find((contract) => contract.file.path === resolve(root, file.path)) ?? named.at(0);
      if (!found)
        throw new InputError(
          `${file.path} has no contract \`${name}\`; write \`${file.path}:Name\``,
          span,
        );
      contracts.set(file, found);
    }
  }
  const listed = [...new Set(files.map((file) => contracts.get(file)!))];
  const main = listed.find(({ name }) => name === conf.contract.name);
  if (!main)
    throw new InputError(
      `\`${conf.contract.name}\` is not among the \`files\``,
      conf.contract.span,
    );
  const all = [main, ...listed.filter((contract) => contract !== main)];
  return { contracts: all, compiled: distinctBy([...all, ...compiled], ({ id }) => id) };
}
