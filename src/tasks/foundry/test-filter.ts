// Which tests foundry.toml, kontrol.toml and PATH choose.
import type { Datum } from '../../base/json.ts';
import { isWithin, relativeName } from '../../base/loading.ts';
import type { SourceFile } from '../../base/span.ts';
import type { Test } from '../../lang/foundry/discovery.ts';
import { inlineSettings } from '../../lang/foundry/inline-config.ts';
import { refuseUnfollowedInTests } from '../../project/foundry/forge-keys.ts';
import { forgePattern, matchesForgeGlob } from '../../project/foundry/forge-patterns.ts';
import { foundryFolders } from '../../project/foundry/foundry-config.ts';
import type { ProjectFiles } from '../../project/project-files.ts';

export function readPattern(datum: Datum, text: string): RegExp {
  try {
    return new RegExp(text);
  } catch {
    return datum.expected('a regular expression');
  }
}

export interface TestFilter {
  /** False for a file that holds none of the tests. */
  searches(file: SourceFile): boolean;
  accepts(test: Test): boolean;
}

/** Kontrol searches `folder%Contract.function(types)`, and takes brackets as they are. */
function kontrolFilter(tests: Datum, root: string): TestFilter {
  const patterns = tests
    .oneOrMore()
    .map((test) => readPattern(test, test.string().replace(/\\?([()[\]])/g, '\\$1')));
  const owners = tests
    .oneOrMore()
    .map((test) => /^\^?(?:\w+%)*(\w+)\\?\.\w/.exec(test.string())?.[1] ?? '');
  return {
    searches: ({ text }) => owners.some((owner) => text.includes(owner)),
    accepts: ({ contract, abi }) => {
      const name = `${relativeName(root, contract.file.path).split('/').with(-1, contract.name).join('%')}.${abi.signature}`;
      return patterns.some((pattern) => pattern.test(name));
    },
  };
}

function forgeFilter(profile: Datum | undefined, root: string): TestFilter {
  const passes = (subject: string, matches: (pattern: Datum) => boolean): boolean => {
    const [wanted, unwanted] = [
      profile?.find(`match_${subject}`),
      profile?.find(`no_match_${subject}`),
    ];
    return (!wanted || matches(wanted)) && !(unwanted && matches(unwanted));
  };
  const isOnPath = ({ path }: SourceFile): boolean =>
    passes('path', (glob) => matchesForgeGlob(glob, relativeName(root, path)));
  return {
    searches: isOnPath,
    accepts: ({ contract, abi }) =>
      isOnPath(contract.file) &&
      passes('contract', (pattern) => forgePattern(pattern).test(contract.name)) &&
      passes('test', (pattern) => forgePattern(pattern).test(abi.signature)),
  };
}

export const isSourceFolder = ({ foundry, root }: ProjectFiles, path: string): boolean =>
  foundry !== undefined &&
  !path.endsWith('.t.sol') &&
  foundryFolders(foundry, root, 'src').some((folder) => isWithin(folder, path));

/**
 * Refuses a setting of the profile, or of a test's own comments, under which forge would run the
 * test otherwise than kact.
 */
export function requireFollowable(test: Test, { foundry }: ProjectFiles): void {
  const inline = inlineSettings(test, foundry?.profileName ?? 'default');
  refuseUnfollowedInTests((key) => inline(key) ?? foundry?.profile.find(key));
}

/**
 * The tests within PATH. The configuration's own choice counts only if the user has made none, by
 * name or by PATH.
 */
export function testFilter(files: ProjectFiles, isChosenByName: boolean): TestFilter {
  const { root, target, foundry, kontrol } = files;
  const scope = /\.(toml|json)$/.test(target) ? root : target;
  const configured = kontrol?.tests
    ? kontrolFilter(kontrol.tests, root)
    : forgeFilter(kontrol ? undefined : foundry?.profile, root);
  const filter = isChosenByName || scope !== root ? undefined : configured;
  return {
    searches: (file) => isWithin(scope, file.path) && (filter?.searches(file) ?? true),
    accepts: (test) => isWithin(scope, test.contract.file.path) && (filter?.accepts(test) ?? true),
  };
}
