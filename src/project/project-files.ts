// The specs, lemmas and configuration of a project: all that is known without a compiler.
import { host } from '#host';
import { InputError } from '../base/input-error.ts';
import type { Datum } from '../base/json.ts';
import { isWithin, relativeName, type Loading } from '../base/loading.ts';
import { distinctBy } from '../base/maps.ts';
import type { SourceFile } from '../base/span.ts';
import { BYTECODE_EXTENSION, filesInLanguage, hasTransitions, mayHold } from './file-roles.ts';
import { foundryFolders, loadFoundryConfig, type FoundryConfig } from './foundry/foundry-config.ts';
import { readKontrolConfig, type KontrolConfig } from './foundry/kontrol-config.ts';
import { pathsIn, readKactConfig, type KactConfig } from './kact-config.ts';
import { readKlabConfig, type KlabConfig } from './klab/klab-config.ts';
import { existingPath, findProjects, holdsContracts, rootOf } from './project-root.ts';
import { configuredKind, isFolder, scanProject, type ProjectKind, type Scan } from './scan.ts';

const { basename } = host.paths;

export interface FileOptions extends Loading {
  /** The profile of foundry.toml; by default `FOUNDRY_PROFILE`. */
  readonly profile?: string;
}

/** Every path here, and in every `SourceFile`, is absolute. */
export interface ProjectFiles {
  readonly root: string;
  readonly kind: ProjectKind;
  /** The file or folder that was asked for: the root, or a part of the project. */
  readonly target: string;
  /**
   * The specs to prove: those within `target`, or all when `target` is a contract or a
   * configuration.
   */
  readonly specFiles: readonly SourceFile[];
  /** The project's remaining specs, which `calls` and `using` may name. */
  readonly otherSpecFiles: readonly SourceFile[];
  /** The specs to prove that are in today's Act, which the two above leave out. */
  readonly transitionFiles: readonly SourceFile[];
  /** All of the project's, within `target` or not. */
  readonly lemmaFiles: readonly SourceFile[];
  /** Set where the project chooses one. Otherwise the fork is each contract's `evmVersion`. */
  readonly fork?: string;
  readonly klab?: KlabConfig;
  readonly foundry?: FoundryConfig;
  readonly kontrol?: KontrolConfig;
  readonly config: KactConfig;
  readonly scan: Scan;
}

const SPEC_OR_LEMMA = /\.(act|k|md|markdown)$/i;
const CONTRACT_OR_CONFIG = /\.(sol|vy|json|abi|toml)$|^hardhat\.config\./;

export function loadProjectFiles(path: string, options: FileOptions = {}): ProjectFiles {
  const target = onlyProjectAt(path);
  const isFile = !isFolder(target);
  if (
    isFile &&
    ![SPEC_OR_LEMMA, CONTRACT_OR_CONFIG, BYTECODE_EXTENSION].some((pattern) =>
      pattern.test(basename(target)),
    )
  ) {
    throw new InputError(
      `cannot tell what ${path} is: give a folder, or a .act, .md, .k, .sol, .vy or artifact file`,
    );
  }
  const root = rootOf(target);
  const kind = configuredKind(root) ?? 'plain';
  const config = readKactConfig(root, options);
  const klab = kind === 'klab' ? readKlabConfig(root, options) : undefined;
  const foundry =
    kind === 'foundry' ? loadFoundryConfig(root, options.profile, options) : undefined;
  const kontrol = foundry && readKontrolConfig(root, foundry.profileName, options);
  const foreign = foundry ? foundryFolders(foundry, root, 'libs', 'out') : [];
  // A lemma file may lie anywhere, as in a home folder, and then only its neighbours belong with
  // it.
  const isStrayLemma = target.endsWith('.k') && configuredKind(root) === undefined;
  const excludes = (item: string): boolean =>
    klab !== undefined ||
    config.excludes(item) ||
    foreign.includes(item) ||
    (isStrayLemma && isFolder(item));
  const scan = scanProject(root, excludes);

  // What the user points at counts, even where a scan would not look.
  const pointedAt = isFile
    ? [target]
    : target === root || klab
      ? []
      : scanProject(target, config.excludes).files;
  const gather = (
    language: 'act' | 'k',
    list: Datum | undefined,
    listedByKlab: readonly SourceFile[] = [],
  ): SourceFile[] => {
    const accepts = (item: string): boolean => mayHold(language, item);
    const paths = list ? pathsIn(list, root, `.${language} files`, accepts) : scan.files;
    const files = [
      ...listedByKlab,
      ...filesInLanguage(
        language,
        [...new Set([...paths, ...(list && !isFile ? [] : pointedAt)])],
        options,
      ),
    ];
    return distinctBy(files, ({ path }) => path);
  };
  const specs = gather('act', config.specs, klab?.specFiles);
  const lemmaFiles = gather(
    'k',
    config.lemmas ?? kontrol?.lemmas,
    klab && [...klab.ruleFiles, ...klab.dirtyRuleFiles],
  );
  const isAsked = (file: SourceFile): boolean =>
    isWithin(target, file.path) || (isFile && !SPEC_OR_LEMMA.test(target));

  const behaviours = specs.filter((file) => !hasTransitions(file));
  const hasContracts =
    isFile || klab !== undefined || config.sources !== undefined || config.artifacts !== undefined;
  if (
    specs.length + lemmaFiles.length === 0 &&
    !hasContracts &&
    !holdsContracts({ ...scan, files: [...scan.files, ...pointedAt] })
  ) {
    throw new InputError(
      `${path} holds no specs (.act, or Markdown with act fences), lemmas (.k) or contracts (.sol, artifacts)`,
    );
  }
  return {
    root,
    kind,
    target,
    specFiles: behaviours.filter(isAsked),
    otherSpecFiles: behaviours.filter((file) => !isAsked(file)),
    transitionFiles: specs.filter(hasTransitions).filter(isAsked),
    lemmaFiles,
    fork: config.fork ?? kontrol?.fork ?? (klab && 'istanbul'),
    klab,
    foundry,
    kontrol,
    config,
    scan: { ...scan, files: [...new Set([...scan.files, ...pointedAt])] },
  };
}

function onlyProjectAt(path: string): string {
  const projects = findProjects(path);
  if (projects.length === 1) return projects[0];
  const names = projects.map((project) => relativeName(existingPath(path), project));
  throw new InputError(
    `${path} holds ${projects.length} separate projects. Name one of them: ${names.join(', ')}`,
  );
}
