// Observes all the proofs behind one result, and keeps of each the exploration that gave its
// verdict.
import { bytesToBase64 } from '../../base/bytes.ts';
import type { SourceFile } from '../../base/span.ts';
import type { Graph, Trace } from '../../base/trace.ts';
import type { Rule } from '../../kernel/logic/rewrite/index.ts';
import type {
  Claim,
  ClaimPath,
  Findings,
  ProofObserver,
  Watcher,
} from '../../kernel/proof/index.ts';
import type { Term } from '../../kernel/term/index.ts';
import { Recorder, type RecorderOptions } from './recorder.ts';
import { type Lines, linesOf, runnableLines } from './sources.ts';

export class Tracer implements ProofObserver {
  private readonly graphs: Graph[] = [];
  private readonly reached: Lines = new Map();
  private readonly explorations = new WeakMap<Findings, Recorder>();
  /** Every file that some recording points into, with its index. */
  private readonly files = new Map<string, { file: SourceFile; index: number }>();
  private current?: Recorder;
  private lastReplay?: Recorder;

  constructor(private readonly options: RecorderOptions) {}

  private readonly indexOf = (file: SourceFile): number => {
    if (!this.files.has(file.path)) this.files.set(file.path, { file, index: this.files.size });
    return this.files.get(file.path)!.index;
  };

  exploring(
    claim: Claim,
    path: ClaimPath,
    findings: Findings,
    names: ReadonlyMap<Term, string>,
  ): Watcher {
    this.current = new Recorder(claim, path, this.options, this.indexOf, names);
    this.explorations.set(findings, this.current);
    return this.current;
  }

  replaying(claim: Claim, path: ClaimPath): Watcher {
    return (this.lastReplay = new Recorder(claim, path, this.options, this.indexOf));
  }

  applied(rule: Rule, before: Term, after: Term): void {
    this.current?.rewrote(rule, before, after);
  }

  concluded(findings: Findings, isRefuted: boolean): void {
    for (const recording of [
      this.explorations.get(findings)!,
      ...(isRefuted ? [this.lastReplay!] : []),
    ]) {
      this.graphs.push(recording.graph(findings));
      for (const { file, lines } of recording.reached.values())
        for (const line of lines) linesOf(this.reached, file).add(line);
    }
    this.current = this.lastReplay = undefined;
  }

  trace(gzip: (text: string) => Uint8Array): Trace {
    const runnable = runnableLines(this.options.sources.contracts);
    for (const { file } of runnable.values()) this.indexOf(file);
    const listed = (all: Lines, path: string): number[] => [...(all.get(path)?.lines ?? [])];
    return {
      graphs: this.graphs.length > 0 ? bytesToBase64(gzip(JSON.stringify(this.graphs))) : undefined,
      files: [...this.files].map(([path, { file }]) => ({
        path,
        text: file.text,
        reached: listed(this.reached, path),
        runnable: listed(runnable, path),
      })),
    };
  }
}
