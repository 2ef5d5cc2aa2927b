// Records the steps of the proofs behind one result, and writes out the trees that its outcome has.
import { bytesToBase64 } from '../../base/bytes.ts';
import { locate, type SourceFile, type Span } from '../../base/span.ts';
import { type Excerpt, pathsIn, type Trace } from '../../base/trace.ts';
import type { SourceFinder } from '../../contract/source-finder.ts';
import {
  type Outcome,
  type ProofObserver,
  type TermTree,
  treesOf,
} from '../../kernel/proof/index.ts';
import { graphOf } from './graph.ts';
import { Recorder } from './recorder.ts';
import { runnableLines } from './sources.ts';

const MAX_STEPS = 2_000_000;

export class Tracer {
  /** The steps of an attempt that is given up go with its tree. */
  private readonly recorders = new WeakMap<TermTree, Recorder>();
  /** Every file that some step points into, with its index. */
  private readonly files = new Map<string, { file: SourceFile; index: number }>();

  constructor(
    private readonly sources: SourceFinder,
    private readonly gzip: (text: string) => Uint8Array,
    private readonly maxSteps = MAX_STEPS,
  ) {}

  private indexOf(file: SourceFile): number {
    if (!this.files.has(file.path)) this.files.set(file.path, { file, index: this.files.size });
    return this.files.get(file.path)!.index;
  }

  private readonly excerptOf = (span: Span): Excerpt => {
    const { line, column } = locate(span);
    return { file: this.indexOf(span.file), start: span.start, end: span.end, line, column };
  };

  readonly observer: ProofObserver = (tree, claim, path, names) => {
    const { sources, maxSteps, excerptOf } = this;
    const recorder = new Recorder(tree, claim, path, { sources, maxSteps, excerptOf }, names);
    this.recorders.set(tree, recorder);
    return recorder;
  };

  /** A spec is often about code that is inherited from a library, and a test is not. */
  traceOf(outcome: Outcome, coversLibraries = true): Trace {
    const graphs = treesOf(outcome).flatMap((tree) => {
      const recorder = this.recorders.get(tree);
      return recorder ? [graphOf(tree, recorder, this.excerptOf)] : [];
    });
    const ran = graphs.flatMap(({ sites }) =>
      sites.flatMap(({ source, width }) => (source && width !== 'contract' ? [source] : [])),
    );
    const { contracts } = this.sources;
    const isCovered = (path: string): boolean =>
      coversLibraries || contracts.some(({ isOwn, file }) => isOwn && file.path === path);
    const runnable = new Map([...runnableLines(contracts)].filter(([path]) => isCovered(path)));
    for (const { file } of runnable.values()) this.indexOf(file);
    return {
      graphs: graphs.length > 0 ? bytesToBase64(this.gzip(JSON.stringify(graphs))) : undefined,
      paths: graphs.reduce((sum, graph) => sum + (graph.kind === 'proof' ? pathsIn(graph) : 0), 0),
      files: [...this.files].map(([path, { file, index }]) => ({
        path,
        text: file.text,
        reached: [
          ...new Set(ran.filter((source) => source.file === index).map(({ line }) => line)),
        ],
        runnable: [...(runnable.get(path)?.lines ?? [])],
      })),
    };
  }
}
