// Which of a project's files a run must compile. It is told from their text, and errs towards more.
import { host } from '#host';
import { getOrCompute } from '../base/maps.ts';
import type { ProjectFiles } from '../project/project-files.ts';
import {
  closureOf,
  contractNamesIn,
  namesAfter,
  type SourceUnit,
  stringsIn,
} from '../project/solc/imports.ts';
import { selector } from './selection.ts';

/** The files that define a contract, or else an event or an error, that the specs name. */
export function sourcesForSpecs(
  sources: readonly SourceUnit[],
  { specFiles, otherSpecFiles, config }: ProjectFiles,
): SourceUnit[] {
  const texts = [
    ...[...specFiles, ...otherSpecFiles].map(({ text }) => text),
    ...[...config.aliases].map(([, id]) => id.string()),
  ];
  const words = new Set(texts.flatMap((text) => text.match(/[\w$]+/g) ?? []));
  const all = [...closureOf(sources)];
  const named = all.filter(({ file }) => contractNamesIn(file).some((name) => words.has(name)));
  const signalsIn = ({ file }: SourceUnit): string[] => namesAfter('event|error', file);
  const declared = new Set([...closureOf(named)].flatMap(signalsIn));
  const isMissing = (name: string): boolean => words.has(name) && !declared.has(name);
  return [...named, ...all.filter((unit) => signalsIn(unit).some(isMissing))];
}

/** The files with a contract that has, or may inherit, a test of one of these names. */
export function sourcesWithTests(
  sources: readonly SourceUnit[],
  testName: RegExp,
  patterns: readonly string[] | undefined,
): SourceUnit[] {
  // Only the compiler can tell which names need their file or their types.
  const isChosen = selector(patterns?.map((glob) => glob.replace(/^.*:/, '').replace(/\(.*/, '')));
  const declared = new Map<SourceUnit, string[]>();
  const testsIn = (unit: SourceUnit): string[] =>
    getOrCompute(declared, unit, () =>
      namesAfter('function|public|constant|immutable', unit.file).filter((name) =>
        testName.test(name),
      ),
    );
  const owners = new Set(
    sources.flatMap((unit) => {
      const tests = [...closureOf([unit])].flatMap(testsIn);
      return contractNamesIn(unit.file).filter((owner) =>
        tests.some((test) => isChosen(`${owner}.${test}`)),
      );
    }),
  );
  // A namesake decides what the tests are called.
  return sources.filter(({ file }) => contractNamesIn(file).some((name) => owners.has(name)));
}

/**
 * With the files that their strings name, as `vm.getCode("Token.sol:Token")` does. A package's own
 * strings, such as forge-std's, do not speak of the project.
 */
export function withNamedSources(
  chosen: readonly SourceUnit[],
  sources: readonly SourceUnit[],
): SourceUnit[] {
  const own = [...closureOf(chosen)].filter((unit) => sources.includes(unit));
  const parts = new Set(
    own.flatMap(({ file }) => stringsIn(file)).flatMap((text) => text.split(/[/:]/)),
  );
  const isNamed = ({ file }: SourceUnit): boolean =>
    [host.paths.basename(file.path), ...contractNamesIn(file)].some((name) => parts.has(name));
  return [...chosen, ...[...closureOf(sources)].filter(isNamed)];
}
