// Reads a document in its project as a proof would, but goes on after a fault.
import { host } from '#host';
import { exists } from '../base/disk.ts';
import { codeOf } from '../base/fences.ts';
import { catching, describeLocation, InputError } from '../base/input-error.ts';
import { locate, type SourceFile, type Span } from '../base/span.ts';
import { nameOf } from '../lang/act/syntax.ts';
import { withOwnHashes } from '../kernel/term/index.ts';
import { builtIns } from '../lang/act/built-ins.ts';
import { type ParseOptions, parseSpecs } from '../lang/act/parse/parse-specs.ts';
import { isBehaviour, type Spec } from '../lang/act/syntax.ts';
import { spelledOut } from '../lang/k/klab-acts.ts';
import { loadSources } from '../lang/k/sources.ts';
import { isCvl } from '../project/certora/find-confs.ts';
import { hasTransitions } from '../project/file-roles.ts';
import { specUnitsOf } from '../project/transition-specs.ts';
import { transitionTasks } from '../tasks/transitions.ts';
import { loadProjectFiles } from '../project/project.ts';
import type { JobKind } from '../run/plan.ts';
import { loadLibrary } from '../tasks/lemmas.ts';
import { loadContext, type LoadedContext, refuseNamesakes, specTasks } from '../tasks/specs.ts';
import { readBehaviour } from '../tools/read-behaviour.ts';
import { checkCvl } from './cvl-analysis.ts';
import { contractName, lemmaNames, specName } from './declarations.ts';
import { type Analysis, type Fault, FILE_START, type Names, type Question } from './model.ts';
import { placeOf } from './places.ts';

/** Each further fault in a lemma file takes another reading of it. */
const MAX_LEMMA_READINGS = 10;

const blanked = (text: string, { start, end }: Span): string =>
  text.slice(0, start) + text.slice(start, end).replace(/[^\r\n]/g, ' ') + text.slice(end);

class Analyst {
  readonly faults: Fault[] = [];
  readonly jobs: JobKind[] = [];
  names: Partial<Names> = {
    builtIns: [...builtIns.names()]
      .filter((name) => /^#?[A-Za-z]/.test(name))
      .map((name) => ({ name, kind: 'built-in' })),
  };
  private readonly file: SourceFile;
  /** A document that was never saved belongs to the project of its folder. */
  private readonly target: string;

  constructor(private readonly question: Question) {
    const { path, text } = question;
    this.file = { path, text: text.replace(/^\uFEFF/, '') };
    this.target = exists(path) ? path : host.paths.dirname(path);
  }

  /** A fault in another file is shown there, and at the top of this one. */
  private report({ message, span }: InputError, isWarning = false): void {
    const { path } = this.file;
    if (span) this.faults.push({ message, place: placeOf(span), isWarning });
    const located = span ? `${describeLocation(locate(span))}: ${message}` : message;
    if (span?.file.path !== path)
      this.faults.push({ message: located, place: { path, range: FILE_START }, isWarning });
  }

  private caught(error: unknown): undefined {
    if (!(error instanceof InputError)) throw error;
    this.report(error);
    return undefined;
  }

  private attempt<T>(work: () => T): T | undefined {
    return catching<T | undefined>(
      () => withOwnHashes(work),
      (fault) => this.caught(fault),
    );
  }

  private ownSpecs(parsing: ParseOptions): Spec[] {
    const listeners = {
      onFault: (fault: InputError) => this.report(fault),
      warn: (warning: InputError) => this.report(warning, true),
    };
    return (
      this.attempt(() =>
        parseSpecs(this.file, {
          ...parsing,
          ...listeners,
          cache: !this.question.overlay.has(this.file.path),
        }),
      ) ?? []
    );
  }

  private check(
    spec: Spec,
    specs: readonly Spec[],
    others: readonly Spec[],
    { project, context, library }: LoadedContext,
  ): void {
    if (project.klab && isBehaviour(spec))
      return void readBehaviour(
        spelledOut(spec, project.klab.generator, library.definitions),
        context,
      );
    refuseNamesakes(
      [...others, ...specs.slice(0, specs.indexOf(spec))]
        .filter((other) => nameOf(other) === nameOf(spec))
        .slice(0, 1)
        .concat(spec),
    );
    const suite = {
      project,
      context,
      library,
      specs: [spec],
      unreadable: [],
      otherSpecs: () => [...specs.filter((other) => other !== spec), ...others],
    };
    context.findContract(spec.contract.name, spec.contract.span);
    for (const task of specTasks(suite, () => true)) task.check?.();
  }

  async readSpecs(): Promise<void> {
    const { overlay, offline } = this.question;
    const cache = [...overlay.keys()].every((path) => path.endsWith('.act'));
    const loaded = await loadContext(this.target, { overlay, offline, cache }).catch(
      (error: unknown) => this.caught(error),
    );
    const specs = this.ownSpecs(loaded?.parsing ?? {});
    if (specs.length > 0) this.jobs.push('specs');
    if (!loaded) return;
    const { project, library, parsing } = loaded;
    const others = [...project.specFiles, ...project.otherSpecFiles]
      .filter(({ path }) => path !== this.file.path)
      .flatMap((file) =>
        parseSpecs(file, {
          ...parsing,
          cache: !overlay.has(file.path),
          warn: undefined,
          onFault: () => {},
        }),
      );
    for (const spec of specs) this.attempt(() => this.check(spec, specs, others, loaded));

    const words = new Set(this.file.text.match(/[\w$]+/g));
    const aliases = [
      ...project.config.aliases.keys(),
      ...specs.map(({ contract }) => contract.name),
    ];
    const ownFirst = project.contracts
      .toSorted((a, b) => Number(b.isOwn) - Number(a.isOwn))
      .map(({ name }) => name);
    const contracts = [...new Set([...ownFirst, ...aliases])].flatMap((name) =>
      catching(
        () => [
          contractName(
            name,
            project.findContract(name, { file: this.file, start: 0, end: 0 }),
            words.has(name),
          ),
        ],
        () => [],
      ),
    );
    this.names = {
      ...this.names,
      contracts,
      specs: [...specs, ...others].map(specName),
      lemmas: lemmaNames(library.files.sources),
    };
  }

  async readTransitions(): Promise<void> {
    const { overlay, offline } = this.question;
    const options = { overlay, offline };
    try {
      const files = loadProjectFiles(this.target, options);
      const units = exists(this.file.path)
        ? specUnitsOf(files, options)
        : [{ files: [this.file], asked: [], sources: [] }];
      await transitionTasks(files, units, options, () => true);
      this.jobs.push('specs');
    } catch (error) {
      this.caught(error);
    }
  }

  async readCvl(): Promise<void> {
    const { overlay, offline } = this.question;
    const found = await checkCvl(this.file, { overlay, offline, cache: overlay.size === 0 }).catch(
      (error: unknown) => this.caught(error),
    );
    for (const fault of found?.faults ?? []) this.report(fault);
    if (found?.isVerified) this.jobs.push('specs');
  }

  async readActAndLemmas(): Promise<void> {
    if (this.holds('k')) this.readLemmas();
    if (hasTransitions(this.file)) await this.readTransitions();
    else if (this.holds('act')) await this.readSpecs();
  }

  readLemmas(): void {
    this.attempt(() => {
      const { overlay } = this.question;
      const project = loadProjectFiles(this.target, { overlay });
      const withText = (text: string): SourceFile[] => {
        const files = project.lemmaFiles.map((file) =>
          file.path === this.file.path ? { ...file, text } : file,
        );
        return files.some(({ path }) => path === this.file.path)
          ? files
          : [...files, { ...this.file, text }];
      };
      const sources = loadSources(withText(this.file.text), {
        overlay,
        klab: project.klab !== undefined,
        cache: false,
      });
      this.names = { ...this.names, lemmas: lemmaNames(sources) };
      const { items, isForK } = sources.find(({ file }) => file.path === this.file.path)!;
      let { text } = this.file;
      for (const item of items) {
        if (item.kind !== 'unreadable') continue;
        this.report(
          new InputError(
            `${isForK ? 'kact skips this: ' : ''}${item.error.message}`,
            item.error.span,
          ),
          isForK,
        );
        if (!isForK) text = blanked(text, item.span);
      }
      // The library stops at its first fault, so it is read again without the rule that has it.
      for (let reading = 0; reading < MAX_LEMMA_READINGS; reading++) {
        const options = { overlay: new Map([...overlay, [this.file.path, text]]), cache: false };
        const count = this.faults.length;
        const lemmas = this.attempt(
          () => loadLibrary({ ...project, lemmaFiles: withText(text) }, options, true).lemmas,
        );
        if (lemmas?.some(({ span }) => span.file.path === this.file.path)) this.jobs.push('lemmas');
        const { path, range } = this.faults.at(count)?.place ?? {};
        const culprit =
          path === this.file.path &&
          items.findLast(({ span }) => placeOf(span).range.start.line <= range!.start.line);
        if (!culprit || culprit.kind === 'syntax' || text === blanked(text, culprit.span)) return;
        text = blanked(text, culprit.span);
      }
    });
  }

  holds(language: 'act' | 'k'): boolean {
    const { path } = this.file;
    return (
      path.endsWith(`.${language}`) ||
      (!/\.(act|k)$/i.test(path) &&
        this.attempt(() => codeOf(this.file, (tag) => tag === language).length > 0) === true)
    );
  }
}

export async function analyse(question: Question): Promise<Analysis> {
  const analyst = new Analyst(question);
  if (isCvl(question.path)) await analyst.readCvl();
  else await analyst.readActAndLemmas();
  const { faults, names, jobs } = analyst;
  const isProvable = exists(question.path) && faults.every(({ isWarning }) => isWarning);
  return { faults, names, jobs: isProvable ? jobs : [] };
}
