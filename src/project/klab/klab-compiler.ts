// The compiler and settings that a klab project is built with.
import { host } from '#host';
import { exists } from '../../base/disk.ts';
import { catching } from '../../base/input-error.ts';
import { parseJson } from '../../base/json.ts';
import { type Loading, isWithin } from '../../base/loading.ts';
import { readSourceFile } from '../../base/read-file.ts';
import { foundrySettings } from '../foundry/foundry-build.ts';
import { foundrySolcVersion, loadFoundryConfig } from '../foundry/foundry-config.ts';
import { setsCompiler } from '../kact-config.ts';
import type { ProjectFiles } from '../project-files.ts';
import { readVersion, requireKnownTarget } from '../solc/build.ts';
import type { CompilerSettings } from '../solc/compiler.ts';
import { compilerInScripts, isBuiltByMake, type StatedCompiler } from './dapp-scripts.ts';

const { join, resolve } = host.paths;

/** What Waffle's or forge's configuration says, for a dapp that one of them builds. */
function compilerOfFramework(dappRoot: string, loading: Loading): StatedCompiler | undefined {
  const waffle = ['.waffle.json', 'waffle.json'].map((name) => join(dappRoot, name)).find(exists);
  if (waffle !== undefined) {
    const json = parseJson(readSourceFile(waffle));
    requireKnownTarget(json.find('compilerOptions'));
    const { outputSelection: _selection, ...settings } = (json.find('compilerOptions')?.record() ??
      {}) as CompilerSettings;
    const version = json.find('compilerVersion') ?? json.find('solcVersion');
    return {
      version: version && /^v?\d/.test(version.string()) ? readVersion(version) : undefined,
      settings,
    };
  }
  if (!exists(join(dappRoot, 'foundry.toml'))) return undefined;
  const foundry = loadFoundryConfig(dappRoot, undefined, loading);
  return { version: foundrySolcVersion(foundry), settings: foundrySettings(foundry, dappRoot) };
}

/**
 * kact.json has the last word. `hasCode` says that the code is given anyway, so that a script need
 * not be understood.
 */
export function statedCompiler(
  { root, config, klab }: ProjectFiles,
  dappRoot: string,
  hasCode: boolean,
  loading: Loading,
): StatedCompiler {
  // A Makefile may have targets for several tools. Only dapp and solc write to out/.
  const output = klab?.json.find('solc_output_path')?.string() ?? 'out';
  const isByScript = (): boolean =>
    isWithin(join(dappRoot, 'out'), resolve(dappRoot, output)) && isBuiltByMake(root, dappRoot);
  const { version, settings } = catching(
    () =>
      (isByScript() ? undefined : compilerOfFramework(dappRoot, loading)) ??
      compilerInScripts(root, dappRoot),
    (fault): StatedCompiler => {
      if (hasCode || setsCompiler(config)) return { settings: {} };
      throw fault;
    },
  );
  return { version: config.solc ?? version, settings: { ...settings, ...config.settings } };
}
