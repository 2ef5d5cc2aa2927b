// What the report's page and the terminal debugger are given.
import type { Result } from '../base/result.ts';
import type { Location } from '../base/span.ts';
import { type Graph, isFailing, type Trace } from '../base/trace.ts';
import { ProofTree } from './proof-tree.ts';
import { Walk } from './walk.ts';

export interface ReportedFile {
  readonly path: string;
  readonly text: string;
  /** For each line that has code, the results whose paths ran it. */
  readonly lines: Record<number, number[]>;
}

export interface ReportedResult extends Omit<Trace, 'files'> {
  readonly result: Result;
  /** For each file of the trace, its index in the report. */
  readonly files: readonly number[];
}

/** All paths are relative to the current folder. */
export interface Report {
  readonly title: string;
  readonly version: string;
  readonly results: readonly ReportedResult[];
  readonly files: readonly ReportedFile[];
  /** For each contract, the functions and inputs that its behaviours leave out. */
  readonly gaps: readonly string[];
}

export const whyNoSteps = ({ lack }: ReportedResult): string =>
  `There are no steps to show: ${lack ?? 'no code was run for this result'}.`;

/** One result's graphs, each with the reader's place in it. */
export class Proof {
  /** The graph in view. */
  index: number;
  private readonly walks = new Map<number, Walk>();

  constructor(
    private readonly report: Report,
    readonly reported: ReportedResult,
    readonly graphs: readonly Graph[],
  ) {
    const { counterexample, step, verdict } = reported.result;
    const replay =
      (counterexample ?? step) ? graphs.findLastIndex(({ kind }) => kind === 'replay') : -1;
    const isTelling = ({ nodes }: Graph): boolean => {
      const failures = nodes.map(({ ending }) => ending).filter(isFailing);
      return verdict === 'proved'
        ? failures.length === 0
        : failures.length > 0 &&
            (verdict === 'bounded') === failures.every((ending) => ending === 'bounded');
    };
    // A result may have taken several claims, or several tries. It opens at the largest that ended
    // as the result did.
    const [telling] = graphs.filter(isTelling).sort((a, b) => b.nodes.length - a.nodes.length);
    this.index = replay >= 0 ? replay : Math.max(0, graphs.indexOf(telling));
  }

  static async open(report: Report, reported: ReportedResult): Promise<Proof | undefined> {
    if (reported.graphs === undefined) return undefined;
    const bytes = Uint8Array.from(atob(reported.graphs), (character) => character.charCodeAt(0));
    const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
    return new Proof(report, reported, (await new Response(json).json()) as Graph[]);
  }

  get walk(): Walk {
    if (!this.walks.has(this.index)) {
      const walk = new Walk(new ProofTree(this.graphs[this.index]));
      const { counterexample, step } = this.reported.result;
      const source =
        walk.tree.graph.kind === 'replay' ? (counterexample ?? step)?.failure?.source : undefined;
      walk.openFailure(
        source && {
          ...source,
          file: this.reported.files.findIndex(
            (file) => this.report.files[file].path === source.file,
          ),
        },
      );
      this.walks.set(this.index, walk);
    }
    return this.walks.get(this.index)!;
  }

  titleOf(index: number): string {
    const { kind, title } = this.graphs[index];
    return kind === 'replay' ? `counterexample${title && `: ${title}`}` : title || 'proof tree';
  }

  fileAt(index: number): ReportedFile {
    return this.report.files[this.reported.files[index]];
  }

  /**
   * The line of the spec that the step is about: its goal's, or else the one that fails, or else
   * the first.
   */
  specLine(
    goal: { readonly file: number; readonly line: number } | undefined,
  ): { file: ReportedFile; line: number } | undefined {
    if (goal) return { file: this.fileAt(goal.file), line: goal.line };
    const { counterexample, step, open, location } = this.reported.result;
    const place: Location | undefined =
      (counterexample ?? step)?.failure?.location ?? open?.at(0)?.location ?? location;
    const file = this.report.files.find(({ path }) => path === place?.file);
    return file && { file, line: place!.line };
  }
}
