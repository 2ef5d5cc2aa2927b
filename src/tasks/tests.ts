// A project's Foundry tests.
import { dequal } from 'dequal';
import { catching } from '../base/input-error.ts';
import { type Loading, readThrough } from '../base/loading.ts';
import type { BuildIdentity } from '../base/result.ts';
import { locate, type Location, type SourceFile } from '../base/span.ts';
import { identityOf } from '../contract/build-identity.ts';
import { SourceFinder } from '../contract/source-finder.ts';
import {
  asInKontrol,
  findTests,
  FUZZED_NAMES,
  PROVED_NAMES,
  type Test,
  type TestNames,
} from '../lang/foundry/discovery.ts';
import { setUpOf, spanOfTest } from '../lang/foundry/translate.ts';
import { Suite, type TestProject } from '../lower/test/suite.ts';
import { valuesOfVariables, variablesNamedIn } from '../project/foundry/forge-variables.ts';
import { foundrySources } from '../project/foundry/foundry-build.ts';
import type { ProjectFiles } from '../project/project-files.ts';
import { loadProject, loadProjectFiles, type Project } from '../project/project.ts';
import { closureOf, filesOf, type SourceUnit, structsIn } from '../project/solc/imports.ts';
import type { JobOptions } from '../run/plan.ts';
import type { TestSettings } from '../spec/test.ts';
import type { Profile } from '../tools/fuzz/settings.ts';
import { type HalmosOptions, halmosTestNames, readHalmosConfig } from './foundry/halmos-options.ts';
import { proveOrFuzz } from './foundry/prove-or-fuzz.ts';
import { PermittedFiles } from './foundry/test-files.ts';
import { isSourceFolder, requireFollowable, testFilter } from './foundry/test-filter.ts';
import { rulesOf, testSettings } from './foundry/test-settings.ts';
import { type Library, loadLibrary, withLemmas } from './lemmas.ts';
import { sourcesWithTests, withNamedSources } from './needed-sources.ts';
import type { LoadOptions } from './specs.ts';
import type { Task } from './task.ts';

export interface LoadedTests extends TestProject {
  readonly project: Project;
  readonly settings: TestSettings;
  readonly library: Library;
  readonly files: PermittedFiles;
  /** How each test's settings differ from the shared ones. */
  readonly rules: ReadonlyMap<Test, Partial<TestSettings>>;
  /** Those within PATH, less those that the configuration leaves out. */
  readonly tests: readonly Test[];
}

/** Halmos's invariants are left to the fuzzer. */
function namesToProve(halmos: HalmosOptions): TestNames {
  const further = halmosTestNames(halmos);
  if (!further) return PROVED_NAMES;
  return {
    ...PROVED_NAMES,
    any: new RegExp(`${PROVED_NAMES.any.source}|(?!invariant|setUp)${further.source}`),
  };
}

/** forge compiles them along with the tests. One that cannot be read must not stop the run. */
function scriptsOf({ foundry, root }: ProjectFiles, loading: Loading): SourceFile[] {
  const paths = foundry ? foundrySources(foundry, root, 'script') : [];
  return paths.flatMap((path) =>
    catching(
      () => [readThrough(loading, path)],
      () => [],
    ),
  );
}

export async function loadTests(
  path: string,
  options: LoadOptions & Pick<JobOptions, 'env'>,
  only?: readonly string[],
  givenNames?: TestNames,
): Promise<LoadedTests> {
  const files = loadProjectFiles(path, { ...options, notify: undefined });
  // What Kontrol is to prove says nothing about what to fuzz.
  const configured = givenNames === FUZZED_NAMES ? { ...files, kontrol: undefined } : files;
  const [filter, settings] = [testFilter(configured, only !== undefined), testSettings(configured)];
  const halmos = readHalmosConfig(files.root, options);
  const names = givenNames ?? namesToProve(halmos);
  const solidity = scriptsOf(files, options);
  const needs = (sources: readonly SourceUnit[]): SourceUnit[] => {
    solidity.push(...filesOf(closureOf(sources)).values());
    const searched = sources.filter(({ file }) => filter.searches(file));
    if (!givenNames && !only && sourcesWithTests(searched, /^invariant/, only).length > 0)
      options.notify?.('The invariant_ tests are left out; kact fuzz runs them.');
    return withNamedSources(sourcesWithTests(searched, names.any, only), sources);
  };
  const project = await loadProject(path, { ...options, needs, isForTests: true });
  const { contracts } = project;
  const found = findTests(contracts, ({ file }) => isSourceFolder(files, file.path), names);
  const isForKontrol = configured.kontrol?.followsHevm === false;
  const tests = found
    .filter((test) => filter.accepts(test))
    .map((test) => (isForKontrol ? asInKontrol(test) : test));
  for (const test of tests) requireFollowable(test, files);
  const rules = new Map(tests.map((test) => [test, rulesOf(test, settings, project, halmos)]));
  const texts = new Set(
    contracts.flatMap(({ sources }) => [...sources.values()].map(({ file }) => file.text)),
  );
  const [library, variables] = [
    loadLibrary(project, options),
    new Map<string, boolean | string>([
      ...variablesNamedIn([...texts], files.root),
      ...valuesOfVariables(options.env ?? [], files.root),
    ]),
  ];
  return {
    project,
    contracts,
    settings,
    rules,
    variables,
    files: new PermittedFiles(files),
    structs: () => solidity.flatMap(structsIn),
    tests,
    library,
    sources: new SourceFinder(contracts),
  };
}

export const locationOf = (test: Pick<Test, 'contract' | 'abi'>): Location | undefined =>
  test.contract.file.text === '' ? undefined : locate(spanOfTest(test));

export const buildOfTest = (test: Test, { rules }: LoadedTests): BuildIdentity =>
  identityOf(test.contract, rules.get(test)?.fork);

export const profileOf = ({ project }: LoadedTests): Profile =>
  project.foundry ?? { profileName: 'default' };

/** The tests of a contract share a suite, unless their rules differ. */
export function suitesOf(loaded: LoadedTests): (test: Test) => Suite {
  const made: { test: Test; suite: Suite }[] = [];
  return (test) => {
    const rules = loaded.rules.get(test);
    const alike = made.find(
      ({ test: other }) =>
        other.contract.id === test.contract.id && dequal(loaded.rules.get(other), rules),
    );
    if (alike) return alike.suite;
    const suite = new Suite(setUpOf(test.contract, { ...loaded.settings, ...rules }), loaded);
    made.push({ test, suite });
    return suite;
  };
}

export function testTasks(loaded: LoadedTests, isWanted: (name: string) => boolean): Task[] {
  const tests = loaded.tests.filter(({ name }) => isWanted(name));
  const suiteOf = suitesOf(loaded);
  return tests.map((test) =>
    withLemmas(
      {
        name: test.name,
        kind: 'test',
        location: locationOf(test),
        build: buildOfTest(test, loaded),
        claims: [`${test.contract.name}_${test.abi.name}`],
        sources: loaded.sources,
        hasReadFiles: () => loaded.files.wereUsed,
        run: (settings) => proveOrFuzz(test, suiteOf(test), profileOf(loaded), settings),
      },
      loaded.library,
    ),
  );
}
