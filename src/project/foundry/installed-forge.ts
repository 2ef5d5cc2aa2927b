// Asks the forge on the user's PATH how it reads the project.
import { processes } from '#host/processes';
import { host } from '#host';
import { observe, observeList, realPath, recallPrivately } from '../../base/disk.ts';
import { isRecord } from '../../base/json.ts';
import { type Loading, isWithin } from '../../base/loading.ts';
import { withoutSecrets } from './forge-keys.ts';

const { isAbsolute } = host.paths;

/**
 * To learn its version, forge runs whatever program the project or one of its libraries names as
 * `solc`. A version in that place prevents it, and one this high leaves `evm_version` as it is.
 */
const NO_PROGRAM = '0.8.999';

type Answer = { readonly config: Record<string, unknown> } | { readonly complaint: string };

function ask(forge: string, root: string, profileName: string): Answer {
  const variables = {
    FOUNDRY_PROFILE: profileName,
    FOUNDRY_SOLC: NO_PROGRAM,
    FOUNDRY_OFFLINE: 'true',
  };
  const { stdout, complaint } = processes.run(forge, ['config', '--json'], root, variables);
  if (complaint !== undefined) return { complaint };
  try {
    // A limit may have more digits than a number of JavaScript.
    const config: unknown = JSON.parse(stdout.replace(/(?<=^\s*"\w+": )\d{16,}(?=,?$)/gm, '"$&"'));
    if (!isRecord(config) || !Array.isArray(config.remappings))
      return { complaint: 'its answer has no remappings' };
    const { solc: _solc, ...rest } = config;
    return { config: withoutSecrets(rest) };
  } catch {
    return { complaint: 'its answer is not JSON' };
  }
}

/**
 * forge's profile, but for `solc`. The answer is kept for as long as the program stays the same,
 * and the files that kact's own reading has looked at. A forge within the project is code that a
 * checkout brought, and is never run.
 */
export function configOfInstalledForge(
  root: string,
  profileName: string,
  loading: Loading,
): Record<string, unknown> | undefined {
  const isForeign = (path: string): boolean =>
    isAbsolute(path) && !isWithin(realPath(root), realPath(path));
  const forge = observeList('programs', 'forge').find(isForeign);
  if (forge === undefined) return undefined;
  observe('stamp', forge);
  const answer = recallPrivately(`profile ${profileName} of forge for ${root}`, () =>
    ask(forge, root, profileName),
  );
  if ('config' in answer) return answer.config;
  loading.notify?.(
    `\`${forge} config\` failed, so kact goes by its own reading of the configuration: ${answer.complaint}`,
  );
  return undefined;
}

/** Only for a program that the user has named, never for one that a checkout names. */
export function versionOfCompiler(program: string, root: string): string | undefined {
  observe('stamp', program);
  return recallPrivately(
    `version of the compiler ${program}`,
    () => /Version: (\d+\.\d+\.\d+)/.exec(processes.run(program, ['--version'], root).stdout)?.[1],
  );
}
