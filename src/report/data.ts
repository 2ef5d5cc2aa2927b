// What the report's page and the terminal debugger are given.
import { isFailing } from '../base/proof-tree.ts';
import { listed, type Result } from '../base/result.ts';
import type { Location } from '../base/span.ts';
import type { Graph, Trace } from '../base/trace.ts';
import { type StepView, viewOf } from './step-view.ts';
import { TreeLayout } from './tree-layout.ts';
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
  /** What the run did not take up, in sentences. */
  readonly leftOut: readonly string[];
}

export const NO_STEPS = 'There are no steps to show: this result has no proof tree.';

/** A reader's place: a graph, the last node of a path in it, a node of that path, and its step. */
export type Bookmark = Readonly<Record<'claim' | 'path' | 'node' | 'step', number>>;

export interface RuleUse {
  readonly fired: readonly string[];
  /** Those that matched, each with the condition that kept it from firing. Lemmas come first. */
  readonly missed: readonly string[];
}

/** One result's graphs, each with the reader's place in it. */
export class Proof {
  /** The graph in view. */
  index: number;
  /** The step that was in view before, if the reader has gone on from it along the path. */
  private since?: number;
  private readonly walks = new Map<number, Walk>();

  constructor(
    private readonly report: Report,
    readonly reported: ReportedResult,
    readonly graphs: readonly Graph[],
  ) {
    // A counterexample's replay comes last.
    const failing = graphs.findLastIndex(({ nodes }) =>
      nodes.some(({ ending }) => isFailing(ending)),
    );
    const sizes = graphs.map(({ nodes }) => nodes.length);
    this.index = failing >= 0 ? failing : sizes.indexOf(Math.max(...sizes));
  }

  static async open(report: Report, reported: ReportedResult): Promise<Proof | undefined> {
    if (reported.graphs === undefined) return undefined;
    const bytes = Uint8Array.from(atob(reported.graphs), (character) => character.charCodeAt(0));
    const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
    return new Proof(report, reported, (await new Response(json).json()) as Graph[]);
  }

  get walk(): Walk {
    if (!this.walks.has(this.index)) {
      const walk = new Walk(new TreeLayout(this.graphs[this.index]));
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

  get view(): StepView {
    return viewOf(this.walk, this.since);
  }

  /** Makes a move, so that the view marks all that has changed on the way. */
  act(move?: (proof: Proof) => unknown): void {
    const { step, steps } = this.walk;
    move?.(this);
    this.since = this.walk.steps === steps && this.walk.step > step ? step : undefined;
  }

  /** What the simplifications and lemmas did in any of its claims. */
  get ruleUse(): RuleUse {
    const fired = listed(
      this.graphs.flatMap(({ events, texts }) =>
        events.flatMap((event) => (event.kind === 'rewrite' ? texts[event.title] : [])),
      ),
    );
    const misses = this.graphs
      .flatMap(({ nearMisses, texts }) =>
        nearMisses.map((miss) => ({ ...miss, lacks: texts[miss.lacks] })),
      )
      .sort((a, b) => Number(b.isLemma) - Number(a.isLemma));
    const missed = misses.map(({ name, lacks }) => `${name} needs ${lacks}`);
    return { fired, missed: [...new Set(missed)] };
  }

  get bookmark(): Bookmark {
    const { route, node, step, tree } = this.walk;
    return {
      claim: this.index,
      path: route.at(-1)!,
      node,
      step: tree.nodes[node].steps.indexOf(step),
    };
  }

  /** Stays where it is if the bookmark does not fit this proof. */
  goToBookmark(read: (field: keyof Bookmark) => number): void {
    const [claim, path, node, step] = [read('claim'), read('path'), read('node'), read('step')];
    const nodes = this.graphs[claim]?.nodes ?? [];
    if (!(path in nodes && node in nodes && step >= 0)) return;
    this.index = claim;
    this.walk.select(path);
    this.walk.select(node);
    this.walk.goTo(this.walk.position + step);
  }

  nextGraph(): void {
    this.index = (this.index + 1) % this.graphs.length;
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
