// Keeps the faults, names and verdicts of the open documents up to date. Checking comes first, and
// proving when all is quiet.
import { setTimeout as sleep } from 'node:timers/promises';
import { observe } from '../base/disk.ts';
import { isMarkdown } from '../base/fences.ts';
import type { Result } from '../base/result.ts';
import { load } from '../index.ts';
import type { Heading } from '../run/attempt.ts';
import type { JobKind } from '../run/plan.ts';
import { Analyser } from './analyser.ts';
import { type Fault, FILE_START, type Names, NO_NAMES } from './model.ts';

export interface WorkspaceOptions {
  readonly offline?: boolean;
  /** False checks documents and proves nothing. */
  readonly prove: boolean;
  readonly jobs?: number;
  readonly memory?: number;
  readonly timeout?: number;
}

export interface Document {
  readonly path: string;
  text: string;
  faults: readonly Fault[];
  /** The last that were found, so that they outlast a fault. */
  names: Names;
  /** What is still to be proved. */
  jobs: readonly JobKind[];
  /** For the present text only. One with no result is waiting. */
  verdicts: { readonly heading: Heading; result?: Result }[];
  /** Settles once the document has been read for the first time. */
  readonly known: Promise<void>;
  readonly onKnown: () => void;
}

const TYPING_PAUSE_MS = 150;
const PROVING_PAUSE_MS = 400;

const isSpecOrLemma = ({ path, text }: Document): boolean =>
  /\.(act|k|spec|cvl)$/.test(path) ||
  (isMarkdown({ path, text }) && /(```|~~~)[ \t{.]*(act|k)\b/i.test(text));

export class Workspace {
  readonly documents = new Map<string, Document>();
  private readonly analyser = new Analyser();
  /** The documents to read again, the most urgent last. */
  private stale: Document[] = [];
  /** Aborted by any change, which makes all work in progress worthless. */
  private epoch = new AbortController();
  private checking = Promise.resolve();
  private proving = Promise.resolve();

  constructor(
    private readonly options: WorkspaceOptions,
    private readonly onUpdate: () => void,
  ) {}

  setText(path: string, text: string): void {
    let onKnown!: () => void;
    const known = new Promise<void>((resolve) => (onKnown = resolve));
    const document = this.documents.get(path) ?? {
      path,
      text,
      faults: [],
      names: NO_NAMES,
      jobs: [],
      verdicts: [],
      known,
      onKnown,
    };
    const wasOfUse = this.documents.has(path) && isSpecOrLemma(document);
    this.documents.set(path, Object.assign(document, { text }));
    if (!isSpecOrLemma(document)) Object.assign(document, { faults: [] }).onKnown();
    if (wasOfUse || isSpecOrLemma(document) || !isMarkdown(document)) this.refresh(document);
  }

  close(path: string): void {
    this.documents.get(path)?.onKnown();
    if (this.documents.delete(path)) this.refresh();
  }

  /**
   * Any spec may depend on any file, so all are read again. Proofs that the change does not touch
   * come from the cache.
   */
  refresh(first?: Document): void {
    this.epoch.abort();
    const { signal } = (this.epoch = new AbortController());
    const all = [...this.documents.values()];
    for (const document of all) Object.assign(document, { jobs: [], verdicts: [] });
    this.stale = [
      ...all.filter((document) => document !== first),
      ...(first ? [first] : []),
    ].filter(isSpecOrLemma);
    this.onUpdate();
    const checked = (this.checking = this.checking.then(() => this.check(signal)));
    if (this.options.prove)
      this.proving = this.proving.then(() => checked).then(() => this.prove(signal, first));
  }

  stop(): Promise<void> {
    this.epoch.abort();
    this.analyser.stop();
    return this.checking;
  }

  private overlay(): Map<string, string> {
    const differs = ({ path, text }: Document): boolean =>
      observe('text', path) !== text.replace(/^\uFEFF/, '');
    return new Map(
      [...this.documents.values()]
        .filter((document) => isSpecOrLemma(document) || !isMarkdown(document))
        .filter(differs)
        .map(({ path, text }) => [path, text]),
    );
  }

  private async check(signal: AbortSignal): Promise<void> {
    await sleep(TYPING_PAUSE_MS, undefined, { signal }).catch(() => {});
    while (!signal.aborted && this.stale.length > 0) {
      const document = this.stale.pop()!;
      const { faults, names, jobs } = await this.analyser.ask({
        path: document.path,
        text: document.text,
        overlay: this.overlay(),
        offline: this.options.offline,
      });
      document.names = { ...document.names, ...names };
      document.onKnown();
      if (signal.aborted) return;
      Object.assign(document, { faults, jobs });
      this.onUpdate();
    }
  }

  private async prove(signal: AbortSignal, first: Document | undefined): Promise<void> {
    await sleep(PROVING_PAUSE_MS, undefined, { signal }).catch(() => {});
    for (const document of [...this.documents.values()].sort(
      (a, b) => Number(b === first) - Number(a === first),
    )) {
      for (const kind of signal.aborted ? [] : document.jobs) {
        await this.proveAll(document, kind, signal).catch((error: unknown) => {
          if (signal.aborted) return;
          document.verdicts = document.verdicts.filter(({ result }) => result);
          const message = `kact could not prove this file: ${(error as Error).message}`;
          document.faults = [
            ...document.faults,
            { message, place: { path: document.path, range: FILE_START } },
          ];
          this.onUpdate();
        });
      }
    }
  }

  private async proveAll(document: Document, kind: JobKind, signal: AbortSignal): Promise<void> {
    const { offline, jobs = 1, memory, timeout } = this.options;
    signal.throwIfAborted();
    const overlay = this.overlay();
    const suite = await load(document.path, {
      kind,
      offline,
      jobs,
      memory,
      ...(overlay.size > 0 && { overlay }),
    });
    const verdicts: Document['verdicts'] = suite.items.map((heading) => ({ heading }));
    if (!signal.aborted)
      document.verdicts.push(
        ...verdicts.filter(({ heading }) => heading.location?.file === document.path),
      );
    this.onUpdate();
    let next = 0;
    // Even after a change it must be called, since that is what ends the process that loaded it.
    await suite.prove({
      timeout,
      signal,
      onResult: (result) => {
        verdicts[next++].result = result;
        this.onUpdate();
      },
    });
  }
}
