import { BLANK, isFileName, type Texts } from '../../learn/markup.ts';
import { type Child, fill, h } from '../../report/page/dom.ts';
import type { Installation, Remark, ShownResult } from '../protocol.ts';
import { linkTo } from '../stored.ts';
import { Editors } from './editors.ts';
import { type BenchInput, lemmaBench, rewritingView } from './lemma-bench.ts';
import { showSection } from './lesson.ts';
import { Output } from './output.ts';
import { download, forgetWork, keyOf, type Project, savedWork, saveWork } from './projects.ts';
import { showSteps } from './steps.ts';
import { newProver, type Prover } from './workers.ts';

const TYPING_PAUSE_MS = 300;

const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
const isSame = (a: Texts, b: Texts): boolean => JSON.stringify(a) === JSON.stringify(b);

/**
 * One project's editors, the commands on them, and their output. One command runs at a time, on the
 * files as they were when it began. A verdict stands at its line only while they are still so.
 */
export class Workbench {
  readonly element = h('section', { class: 'workbench', 'aria-label': 'workbench', tabindex: -1 });
  private readonly status = h('span', { class: 'aside', role: 'status' });
  private readonly warning = h('p', { class: 'lead open', role: 'alert', hidden: true });
  private readonly stopButton = h('button', { disabled: true, click: () => this.stop() }, 'Stop');
  private readonly textButton = h(
    'button',
    { class: 'link', click: () => showSection(this.project) },
    'Back to the text',
  );
  private readonly output = new Output({
    stepThrough: ({ name }) => this.stepThrough(name),
    goTo: (file, line) => file in this.editors.files && this.editors.show(file).goTo(line),
  });
  private readonly bench = lemmaBench({
    rewrite: (input) => this.rewrite(input),
    addLemma: (input) => this.addLemma(input),
  });
  private readonly prover: Prover;
  private readonly analyser: Prover;
  private project!: Project;
  private editors!: Editors;
  /** What could not be read is left as it is, for the version that wrote it. */
  private maySave = true;
  private remarks: readonly Remark[] = [];
  private shown: { readonly files: Texts; readonly results: ShownResult[] } = {
    files: {},
    results: [],
  };
  private running?: AbortController;
  private pause?: ReturnType<typeof setTimeout>;

  constructor(
    installation: Installation,
    private readonly onSave: () => void,
  ) {
    this.analyser = newProver(installation, { showResult() {}, showStatus() {} });
    this.prover = newProver(installation, {
      showResult: (shown) => this.addResult(shown),
      showStatus: (text) => void fill(this.status, text),
    });
    // Otherwise the next key that is pressed here would overwrite what another tab has saved.
    addEventListener('storage', ({ key }) => {
      if (this.element.isConnected && key === keyOf(this.project)) this.open(this.project);
    });
  }

  open(project: Project): void {
    this.stop();
    for (const { view } of (this.editors as Editors | undefined)?.all ?? []) view.destroy();
    const { title, start, exercise } = (this.project = project);
    const saved = this.restore();
    // An exercise always has its own files, whatever an earlier edition of it had.
    const answers = Object.entries(saved ?? {}).filter(([file]) => this.isEditable(file));
    const files = exercise
      ? { ...exercise.given, ...start, ...Object.fromEntries(answers) }
      : (saved ?? start);
    this.editors = new Editors(
      files,
      (file) => ({
        isReadOnly: !this.isEditable(file),
        analyser: this.analyser,
        onChange: () => this.onChange(),
      }),
      exercise ? undefined : (file) => this.removeFile(file),
    );
    this.remarks = [];
    this.output.clear();
    fill(
      this.element,
      h('header', {}, h('h2', {}, title), this.textButton),
      this.warning,
      this.editors.element,
      this.toolbar(),
      this.bench,
      this.output.element,
    );
    void this.analyse();
  }

  private isEditable(file: string): boolean {
    const { exercise, start } = this.project;
    return !exercise || (file in start && start[file].includes(BLANK));
  }

  /** Puts the cursor where there is something to write. */
  focus(): void {
    const editable = this.editors.all.filter(({ file }) => this.isEditable(file));
    const editor = editable.find(({ text }) => text.includes(BLANK)) ?? editable.at(-1);
    if (editor) this.editors.show(editor.file).selectBlank();
  }

  private toolbar(): HTMLElement {
    const button = (label: string, click: () => unknown): HTMLElement =>
      h('button', { click }, label);
    const isFree = !this.project.exercise;
    return h(
      'div',
      { class: 'toolbar' },
      h(
        'button',
        { class: 'main', title: 'Ctrl-Enter', click: () => this.submit() },
        isFree ? 'Prove' : 'Check',
      ),
      this.stopButton,
      isFree && button('Draft', () => this.draft()),
      button('Claims', () => this.claims()),
      isFree && button('New file', () => this.addFile()),
      button('Share', () => this.share()),
      button('Download', () => download('kact-project', { 'kact-project': this.editors.files })),
      button('Reset', () => this.reset()),
      this.status,
    );
  }

  private warn(text: string | undefined): void {
    fill(this.warning, text).hidden = text === undefined;
  }

  private restore(): Texts | undefined {
    this.maySave = true;
    this.warn(undefined);
    try {
      return savedWork(this.project)?.files;
    } catch (error) {
      this.maySave = false;
      this.warn(
        `${messageOf(error)} Your changes here are not saved. Download them, or press Reset to start afresh.`,
      );
      return undefined;
    }
  }

  private save(passed: boolean): void {
    if (!this.maySave) return;
    const files = Object.fromEntries(
      Object.entries(this.editors.files).filter(([file]) => this.isEditable(file)),
    );
    try {
      saveWork(this.project, { files, passed });
      this.warn(undefined);
    } catch (error) {
      this.warn(`Your work could not be saved, so download it. ${messageOf(error)}`);
    }
    this.onSave();
  }

  private onChange(): void {
    this.save(false);
    this.output.outdate();
    this.remarks = [];
    // An editor takes no update in the middle of its own.
    queueMicrotask(() => this.annotate());
    clearTimeout(this.pause);
    this.pause = setTimeout(() => void this.analyse(), TYPING_PAUSE_MS);
  }

  private async analyse(): Promise<void> {
    const { files } = this.editors;
    // A fault that stops the analysis is shown in full by the next command.
    const remarks = await this.analyser.ask('analyse', files).catch(() => []);
    if (!isSame(files, this.editors.files)) return;
    const hasBlanks = Object.values(files).some((text) => text.includes(BLANK));
    this.remarks = hasBlanks ? [] : remarks;
    this.annotate();
  }

  private annotate(): void {
    const { files, results } = this.shown;
    const current = isSame(files, this.editors.files) ? results : [];
    for (const editor of this.editors.all) editor.annotate(this.remarks, current);
  }

  private addResult(shown: ShownResult): void {
    this.shown.results.push(shown);
    this.output.addResult(shown.result);
    this.annotate();
  }

  private stop(): void {
    if (!this.running) return;
    this.running.abort();
    this.prover.stop('stopped');
    this.finish();
    this.output.announce('open', 'Stopped. What is not listed here has no verdict.');
  }

  private finish(): void {
    if (document.activeElement === this.stopButton) this.output.element.focus();
    this.running = undefined;
    this.stopButton.disabled = true;
    fill(this.status);
  }

  /** Ends the command that is running, if any. */
  private async run(work: () => Promise<unknown>): Promise<void> {
    this.stop();
    const { signal } = (this.running = new AbortController());
    this.stopButton.disabled = false;
    fill(this.status, 'Reading and compiling');
    try {
      await work();
    } catch (error) {
      if (!signal.aborted) this.output.announce('bad', h('pre', {}, messageOf(error)));
    }
    if (!signal.aborted) this.finish();
  }

  /** Runs a command whose output takes the place of the last one's. */
  private command(work: (files: Texts) => Promise<unknown>): void {
    void this.run(async () => {
      const { files } = this.editors;
      this.shown = { files, results: [] };
      this.output.clear();
      this.annotate();
      await work(files);
      if (!isSame(this.shown.files, this.editors.files)) this.output.outdate();
    });
  }

  /** Checks the answer if there is an exercise, and otherwise proves. */
  submit(): void {
    const { exercise } = this.project;
    this.command(async (files) => {
      if (!exercise) return this.prove(files);
      const { outcome, message } = await this.prover.ask('check', { exercise, files });
      const passed = outcome === 'passed';
      const text: Child = message.includes('\n') ? h('pre', {}, message) : message;
      this.output.announce(passed ? 'good' : 'bad', h('b', {}, outcome), ' ', text);
      if (isSame(files, this.editors.files)) this.save(passed);
    });
  }

  private async prove(files: Texts): Promise<void> {
    for (const gap of await this.prover.ask('prove', files))
      this.output.add(h('pre', { class: 'aside' }, gap));
  }

  /** Adds to a file as a part of the running command, whose output is then about the new text. */
  private append(file: string, text: string): Texts {
    this.editors.show(file).append(text);
    this.shown = { files: this.editors.files, results: [] };
    return this.shown.files;
  }

  private stepThrough(name: string): void {
    const { files } = this.shown;
    void this.run(async () => showSteps(await this.prover.ask('trace', { files, name })));
  }

  private draft(): void {
    this.command(async (files) => {
      const { text, summary } = await this.prover.ask('draft', files);
      let file = 'draft.act';
      for (let copy = 2; file in this.editors.files; copy++) file = `draft-${copy}.act`;
      this.append(file, text);
      this.output.announce('plain', `${summary} They are in ${file}.`);
    });
  }

  private claims(): void {
    this.command(async (files) =>
      this.output.add(h('pre', {}, await this.prover.ask('claims', files))),
    );
  }

  private rewrite(input: BenchInput): void {
    this.command(async (files) => {
      const rewriting = await this.prover.ask('rewrite', { ...input, files });
      this.output.add(rewritingView(input.term, rewriting));
    });
  }

  private addLemma(input: BenchInput): void {
    this.command(async (files) => {
      const rule = await this.prover.ask('lemma', { ...input, files });
      if (this.project.exercise)
        return this.output.announce(
          'plain',
          'In an exercise, put it in a blank yourself:',
          h('pre', {}, rule),
        );
      const file = Object.keys(files).findLast((name) => name.endsWith('.k')) ?? 'lemmas.k';
      await this.prove(this.append(file, rule));
    });
  }

  private addFile(): void {
    const file = prompt('The name of the new file, ending in .sol, .act or .k')?.trim();
    if (!file) return;
    if (!isFileName(file))
      return this.output.announce(
        'bad',
        'A name has only letters, digits, dots and dashes, and ends in .sol, .act or .k.',
      );
    this.editors.show(file).view.focus();
    this.onChange();
  }

  private removeFile(file: string): void {
    if (!confirm(`Delete ${file}?`)) return;
    this.editors.remove(file);
    this.onChange();
  }

  private reset(): void {
    if (!confirm('Discard your changes to these files?')) return;
    forgetWork(this.project);
    this.open(this.project);
    this.onSave();
  }

  private async share(): Promise<void> {
    try {
      const value = new URL(`#${await linkTo(this.editors.files)}`, location.href).href;
      const field = h('input', { readonly: true, value, 'aria-label': 'link' });
      this.output.announce('plain', 'This link carries the files as they are now. Copy it:', field);
      field.select();
    } catch (error) {
      this.output.announce('bad', messageOf(error));
    }
  }
}
