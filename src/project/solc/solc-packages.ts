// Finds a solc package for a set of pragmas: the bundled one, an installed one, or one from npm.
import gte from 'semver/functions/gte.js';
import rcompare from 'semver/functions/rcompare.js';
import satisfies from 'semver/functions/satisfies.js';
import valid from 'semver/functions/valid.js';
import { host } from '#host';
import { processes } from '#host/processes';
import { exists, observeList, recall, recallMade } from '../../base/disk.ts';
import { InputError } from '../../base/input-error.ts';
import { foldersUpFrom, type Loading } from '../../base/loading.ts';
import type { SolcPackage } from '../../base/processes.ts';
import { readSourceFile } from '../../base/read-file.ts';
import { locate, type Span } from '../../base/span.ts';
import type { Directive } from './imports.ts';
import { OLDEST_SOLC, releasesUpTo } from './solc-versions.ts';

const { dirname, join } = host.paths;

export interface VersionWish {
  /** This version and no other. */
  readonly version?: string;
  /** A range to keep to where the pragmas allow it. */
  readonly preferred?: string;
  /** As in Hardhat, each file gets the newest of these that it and its imports allow. */
  readonly choices?: readonly string[];
}

/** Solidity, unlike npm, needs no space between the parts of a range. */
function allows(pragma: Directive, version: string): boolean {
  return satisfies(version, pragma.text.replace(/([\d*x])(?=[<>=^~])/gi, '$1 '));
}

/** npm's solc@0.8.7 holds another compiler. */
const npmVersionOf = (release: string): string => (release === '0.8.7' ? '0.8.7-fixed' : release);

function packageAt(
  folder: string,
  read = (path: string): string => host.files.text(path),
): SolcPackage | undefined {
  try {
    const { name, version } = JSON.parse(read(join(folder, 'package.json'))) as {
      name: string;
      version: string;
    };
    const release = /^\d+\.\d+\.\d+/.exec(version)?.[0];
    const isSolc = name === 'solc' && npmVersionOf(version) === version;
    return isSolc && release && gte(release, OLDEST_SOLC)
      ? { version: release, folder }
      : undefined;
  } catch {
    return undefined;
  }
}

const subfolders = (folder: string): string[] =>
  observeList('entries', folder).flatMap(([name]) =>
    name.startsWith('.') ? [] : [join(folder, name)],
  );

const downloadsFolder = (): string => join(host.cache.folder(), 'solc');

export class SolcFinder {
  private readonly bundled = packageAt(processes.bundledSolc()) as SolcPackage;
  private others?: readonly SolcPackage[];

  constructor(
    private readonly root: string,
    private readonly loading: Loading,
  ) {}

  /**
   * The bundled version if it fits, else the newest installed one that does, else the newest
   * release that does.
   */
  chooseVersion(
    pragmas: readonly Directive[],
    { version: wanted, preferred, choices }: VersionWish,
  ): string {
    if (wanted !== undefined) {
      const against = pragmas.find((pragma) => !allows(pragma, wanted));
      if (against)
        throw new InputError(
          `the project is set to solc ${wanted}, which this pragma rules out`,
          against.span,
        );
      return wanted;
    }
    const distinct = [...new Map(pragmas.map((pragma) => [pragma.text, pragma])).values()];
    const fits = (version: string): boolean => distinct.every((pragma) => allows(pragma, version));
    if (choices) {
      const newest = choices.toSorted(rcompare).find(fits);
      if (newest !== undefined) return newest;
      const against =
        distinct.find((pragma) => !choices.some((version) => allows(pragma, version))) ??
        distinct[0];
      throw new InputError(
        `the project is set to solc ${choices.join(' or ')}, which this pragma rules out`,
        against.span,
      );
    }
    const pick = (accepts: (version: string) => boolean): string | undefined =>
      accepts(this.bundled.version)
        ? this.bundled.version
        : this.candidates(distinct).find(accepts);
    const chosen =
      (preferred && pick((version) => fits(version) && satisfies(version, preferred))) ||
      pick(fits);
    if (chosen === undefined) throw this.conflictIn(distinct);
    return chosen;
  }

  /** A pragma may name a release that is newer than the bundled one. */
  private candidates(pragmas: readonly Directive[]): string[] {
    const installed = this.installed()
      .map(({ version }) => version)
      .sort(rcompare);
    const named = pragmas
      .flatMap(({ text }) => text.match(/\d+\.\d+\.\d+/g) ?? [])
      .filter((version) => valid(version));
    return [
      ...installed,
      ...releasesUpTo(this.bundled.version),
      ...named.filter((version) => gte(version, this.bundled.version)),
    ];
  }

  private conflictIn(pragmas: readonly Directive[]): InputError {
    let left = this.candidates(pragmas);
    const alone = pragmas.find((pragma) => !left.some((version) => allows(pragma, version)));
    if (alone)
      return new InputError(
        `no release of solc from ${OLDEST_SOLC} on meets this pragma`,
        alone.span,
      );
    const last = pragmas.findIndex(
      (pragma) => (left = left.filter((version) => allows(pragma, version))).length === 0,
    );
    const earlier = pragmas
      .slice(0, last)
      .map(({ text, span }) => `\`${text}\` in ${locate(span).file}`);
    return new InputError(
      `no release of solc meets both this pragma and ${earlier.join(', ')}`,
      pragmas[last].span,
    );
  }

  /** kact's own packages come before the project's, which are code that a checkout brought. */
  private installed(): readonly SolcPackage[] {
    this.others ??= recall(`list of compilers for ${this.root}`, () =>
      [
        ...subfolders(dirname(this.bundled.folder)),
        ...subfolders(downloadsFolder()).map((folder) => join(folder, 'node_modules', 'solc')),
        ...foldersUpFrom(this.root).flatMap((folder) => subfolders(join(folder, 'node_modules'))),
      ]
        .filter((folder) => exists(join(folder, 'soljson.js')))
        .flatMap((folder) => packageAt(folder, (path) => readSourceFile(path).text) ?? []),
    );
    return this.others;
  }

  /** `at` is what asks for this version. */
  async obtain(version: string, at?: Span): Promise<SolcPackage> {
    const present =
      version === this.bundled.version
        ? this.bundled
        : this.installed().find((solc) => solc.version === version);
    if (present) return present;
    if (!gte(version, OLDEST_SOLC))
      throw new InputError(
        `solc ${version} is too old: kact works with ${OLDEST_SOLC} and later`,
        at,
      );
    const remedy = `Install it with \`npm install --save-dev solc-${version}@npm:solc@${npmVersionOf(version)}\``;
    if (this.loading.offline)
      throw new InputError(
        `solc ${version} is needed and not installed. ${remedy}, or run without --offline.`,
        at,
      );
    this.loading.notify?.(`getting solc ${version} from npm into ${downloadsFolder()}`);
    try {
      return await recallMade(`download of solc ${version}`, () => download(npmVersionOf(version)));
    } catch (error) {
      const reason =
        (error as { stderr?: string }).stderr?.trim().split('\n').slice(0, 2).join('; ') ||
        host.describeFailure(error);
      throw new InputError(`cannot get solc ${version} from npm (${reason}). ${remedy}.`, at);
    }
  }
}

async function download(version: string): Promise<SolcPackage> {
  const home = join(downloadsFolder(), version);
  await processes.installSolc(version, home);
  const solc = packageAt(join(home, 'node_modules', 'solc'));
  if (!solc) throw new Error('the package holds no compiler');
  return solc;
}
