// Writes down one exploration or one replay as a graph.
import { bytesToHex } from '../../base/bytes.ts';
import { locate, type SourceFile, type Span } from '../../base/span.ts';
import {
  COLUMNS,
  type Excerpt,
  type Graph,
  isFailing,
  type List,
  type PathEnd,
  type Site,
  type Text,
  type TraceEvent,
} from '../../base/trace.ts';
import { encodingUnknownsIn } from '../../contract/any-encoding.ts';
import type { SourceFinder } from '../../contract/source-finder.ts';
import { type Code, immediateSize, type Machine, step } from '../../kernel/evm/index.ts';
import type { Rule } from '../../kernel/logic/rewrite/index.ts';
import type {
  Claim,
  ClaimPath,
  Findings,
  Obligation,
  SymbolicPath,
  Trail,
  Watcher,
} from '../../kernel/proof/index.ts';
import {
  all,
  type Bool,
  type Int,
  print,
  type Term,
  variable,
  WORDS,
} from '../../kernel/term/index.ts';
import { readerOf } from './reading-path.ts';
import { isWholeContract, isWholeFunction, type Lines, linesOf } from './sources.ts';
import { NO_STATE, StateReader } from './state.ts';
import { type Stretch, withoutDecoderChecks } from './stretch.ts';
import { Pile, Tables } from './tables.ts';

const MAX_STEPS = 2_000_000;
const MAX_REWRITES_PER_STEP = 24;
const OPERANDS = ['W0', 'W1', 'W2'].map((name) => variable(name, WORDS)) as [Int, Int, Int];

export interface RecorderOptions {
  readonly sources: SourceFinder;
  /** Counts gas even where the claim does not need it. */
  readonly countsGas: boolean;
  readonly maxSteps?: number;
}

export class Recorder implements Watcher {
  /** The lines that ran. */
  readonly reached: Lines = new Map();
  private readonly tables: Tables;
  private readonly reader: StateReader;
  private readonly conditions: Pile<Bool>;
  private readonly stretches: Stretch[] = [];
  private readonly trails = new WeakMap<Trail, number>();
  private readonly sites: Site[] = [{ pc: 0, instruction: 0 }];
  private readonly sitesIn = new WeakMap<Code, number[]>();
  private readonly events: TraceEvent[] = [];
  private readonly ruleEvents = new Map<string, number>();
  private readonly definitions = new Map<Rule, Text>();
  /** Rewrites wait for the step or goal that they belong to, since that may yet split the path. */
  private rewrites: (readonly [Rule, Term, Term])[] = [];
  private stepsLeft: number;

  constructor(
    private readonly claim: Claim,
    private readonly path: ClaimPath,
    private readonly options: RecorderOptions,
    private readonly indexOfFile: (file: SourceFile) => number,
    names?: ReadonlyMap<Term, string>,
  ) {
    this.tables = new Tables((node, inner) => names?.get(node) ?? claim.nameOf?.(node, inner));
    this.reader = new StateReader(this.tables, options.sources, path.isReplay);
    this.conditions = new Pile<Bool>(this.tables, this.tables.term);
    this.stepsLeft = options.maxSteps ?? MAX_STEPS;
    this.open([], 'start', { label: this.tables.text('start') });
  }

  private open(
    parents: readonly number[],
    kind: TraceEvent['kind'],
    own: Partial<Stretch> & { label: Text },
  ): number {
    const {
      state = NO_STATE,
      site = 0,
      outcome,
    } = parents.length > 0 ? this.stretches[parents[0]] : {};
    const stretch = { parents, steps: [], state, site, conditions: 0, outcome, ...own };
    this.add(stretch, this.event({ kind, title: own.label }));
    return this.stretches.push(stretch) - 1;
  }

  private event(event: TraceEvent): number {
    return this.events.push(event) - 1;
  }

  private add({ steps, site, conditions, state }: Stretch, event: number): void {
    steps.push(
      site,
      event,
      state.stack,
      state.memory,
      state.storage,
      state.frames,
      conditions,
      state.gasTerm,
      state.gas,
    );
  }

  private knownConditions(): List {
    return this.path.isReplay
      ? 0
      : this.conditions.listOf((this.path as SymbolicPath).knowledge.conditions);
  }

  /** A path that is on no known trail has not split yet. */
  private indexOf(trail: Trail): number {
    return this.path.isReplay ? this.stretches.length - 1 : (this.trails.get(trail) ?? 0);
  }

  private get here(): Stretch {
    return this.stretches[this.indexOf(this.path.cases)];
  }

  private excerpt(span: Span): Excerpt {
    const { line, column } = locate(span);
    return { file: this.indexOfFile(span.file), start: span.start, end: span.end, line, column };
  }

  private siteOf({ frame, semantics }: Machine): number {
    const { code, pc } = frame!;
    if (!this.sitesIn.has(code)) this.sitesIn.set(code, []);
    const known = this.sitesIn.get(code)!;
    if (known[pc]) return known[pc];
    const opcode = code.opcodes[pc] ?? 0;
    const data = bytesToHex(code.opcodes.subarray(pc + 1, pc + 1 + immediateSize(opcode)));
    const instruction = this.tables.text(
      `${semantics.opcodes[opcode]?.name ?? 'INVALID'}${data && ` 0x${data}`}`,
    );
    const span = this.claim.sourceAt?.(code, pc) ?? this.options.sources.spanAt(code, pc);
    const source = span && this.excerpt(span);
    if (span && !isWholeContract(span)) linesOf(this.reached, span.file).add(source!.line);
    return (known[pc] =
      this.sites.push({
        pc,
        instruction,
        source,
        isWide: (span && (isWholeContract(span) || isWholeFunction(span))) || undefined,
      }) - 1);
  }

  private ruleEvent(name: string, isInstruction: boolean, { semantics }: Machine): number {
    if (!this.ruleEvents.has(name)) {
      const row = isInstruction
        ? semantics.opcodes.find((known) => known?.name === name)
        : undefined;
      const definition =
        row &&
        'gives' in row &&
        `${name} ${OPERANDS.slice(0, row.takes)
          .map((word) => print(word))
          .join(' ')} => ${print(row.gives(...OPERANDS))}`;
      const details = definition
        ? [this.tables.text('rule'), this.tables.text(definition)]
        : undefined;
      this.ruleEvents.set(
        name,
        this.event({
          kind: isInstruction ? 'instruction' : 'message',
          title: this.tables.text(name),
          details,
        }),
      );
    }
    return this.ruleEvents.get(name)!;
  }

  rewrote(rule: Rule, before: Term, after: Term): void {
    const isNew = (): boolean => !this.rewrites.some(([, earlier]) => earlier === before);
    if (this.stepsLeft > 0 && this.rewrites.length < MAX_REWRITES_PER_STEP && isNew())
      this.rewrites.push([rule, before, after]);
  }

  private addRewrites(stretch: Stretch): void {
    const { tables, definitions } = this;
    for (const [rule, before, after] of this.rewrites.splice(0)) {
      const { name, left, right, requires, lemma } = rule;
      if (!definitions.has(rule))
        definitions.set(
          rule,
          tables.later(
            () =>
              `${print(left)} => ${print(right)}${requires === true ? '' : ` requires ${print(requires)}`}`,
          ),
        );
      const label = lemma ? (lemma.isTrusted ? 'trusted lemma' : 'lemma') : 'rule';
      const details = [
        tables.text(label),
        definitions.get(rule)!,
        tables.text('rewrites'),
        tables.term(before),
        tables.text('to'),
        tables.term(after),
      ];
      this.add(stretch, this.event({ kind: 'rewrite', title: tables.text(name), details }));
      this.stepsLeft--;
    }
  }

  start(machine: Machine): void {
    const { task } = machine;
    if (
      this.options.countsGas &&
      (task?.kind === 'call' || task?.kind === 'create') &&
      task.gas === 'ample'
    )
      machine.task = { ...task, gas: 'counted' };
    if (this.path.isReplay && this.here.outcome)
      this.open([this.stretches.length - 1], 'start', { label: this.tables.text('next call') });
    this.here.outcome = undefined;
  }

  run(machine: Machine, maxSteps: number, isOver?: () => boolean): number {
    let steps = 0;
    for (; steps < maxSteps && !machine.outcome && !isOver?.(); steps++) this.step(machine);
    return steps;
  }

  step(machine: Machine): string {
    const { frame, task } = machine;
    const isInstruction = !task && !(frame!.stops?.has(frame!.pc) && !machine.hasArrived);
    if (!task) this.here.site = this.siteOf(machine);
    const name = step(machine);
    const stretch = this.here;
    if (machine.outcome) {
      stretch.outcome = {
        succeeds: machine.outcome.status === 'success',
        text: this.tables.text(this.reader.outcomeOf(machine.outcome, readerOf(this.path))),
      };
      if (this.path.isReplay) stretch.note = stretch.outcome.text;
    }
    if (this.path.isReplay && !frame && machine.frame)
      stretch.label = this.reader.labelOf(machine.frame, this.path);
    if (this.stepsLeft <= 0) stretch.state = NO_STATE;
    else if (name !== 'arrive.go-on') {
      this.addRewrites(stretch);
      stretch.state = this.reader.read(machine, readerOf(this.path));
      stretch.conditions = this.knownConditions();
      this.add(stretch, this.ruleEvent(name, isInstruction, machine));
      this.stepsLeft--;
    }
    return name;
  }

  split(from: Trail, into: readonly Trail[], round: number): void {
    const [parent, known] = [this.indexOf(from), this.knownConditions()];
    this.addRewrites(this.stretches[parent]);
    for (const trail of into) {
      const condition = trail[trail.length - 1];
      const label = this.tables.term(condition);
      const isOfEncoding = encodingUnknownsIn([condition]).length > 0;
      this.trails.set(
        trail,
        this.open([parent], 'case', {
          label,
          isOfEncoding,
          conditions: this.tables.cons(label, known),
          round: round > 1 ? round : undefined,
        }),
      );
    }
  }

  merged(from: readonly Trail[], machine: Machine): void {
    const parents = from.map((trail) => this.indexOf(trail));
    for (const parent of parents) this.stretches[parent].ending ??= 'merged';
    const state = this.stepsLeft > 0 ? this.reader.read(machine, readerOf(this.path)) : NO_STATE;
    const label = this.tables.text(`${parents.length} paths go on as one`);
    this.trails.set(
      this.path.cases,
      this.open(parents, 'merge', {
        label,
        state,
        site: this.siteOf(machine),
        conditions: this.knownConditions(),
      }),
    );
  }

  required(obligation: Obligation, parts: readonly Bool[]): () => void {
    const { tables, here } = this;
    const { statement, span, holds } = obligation;
    const left = all(parts);
    const details = this.path.isReplay
      ? undefined
      : [
          tables.text('goal'),
          tables.term(holds),
          ...(left === holds ? [] : [tables.text('simplifies to'), tables.term(left)]),
        ];
    const goal: TraceEvent = {
      kind: 'goal',
      title: tables.text(statement),
      details,
      spec: span && this.excerpt(span),
      left: parts.length,
    };
    (here.goals ??= []).push(goal);
    here.conditions = this.knownConditions();
    this.addRewrites(here);
    // That a line of the spec has a meaning is worth a step only where it needs showing.
    if (!obligation.isDefinedness || left !== true) this.add(here, this.event(goal));
    return () => goal.left!--;
  }

  end(end: PathEnd, reason?: string, trail = this.path.cases): void {
    const stretch = this.stretches[this.indexOf(trail)];
    this.rewrites = [];
    if (isFailing(stretch.ending) && !isFailing(end)) return;
    const { outcome } = stretch;
    stretch.ending =
      end === 'closed' && outcome ? (outcome.succeeds ? 'succeeds' : 'reverts') : end;
    stretch.note =
      end === 'impossible'
        ? undefined
        : reason === undefined
          ? outcome?.text
          : this.tables.text(reason);
  }

  graph({ bounds }: Findings): Graph {
    const { tables, sites, events } = this;
    const stretches = withoutDecoderChecks(this.stretches);
    const parents = new Set(stretches.flatMap((stretch) => stretch.parents));
    stretches.forEach((stretch, index) => {
      if (parents.has(index)) return;
      // A path that was stopped counts as a bound only if some input may take it.
      if (stretch.ending === 'bounded' && bounds.length === 0)
        [stretch.ending, stretch.note] = ['impossible', undefined];
      // A hard goal waits for the end, and a counterexample elsewhere may come first.
      const isUnsettled =
        !isFailing(stretch.ending) &&
        stretch.ending !== 'impossible' &&
        stretch.goals?.some(({ left }) => left! > 0);
      if (isUnsettled)
        [stretch.ending, stretch.note] = ['unexplored', tables.text('a goal was left unchecked')];
      stretch.ending ??= 'unexplored';
      this.add(
        stretch,
        this.event({ kind: 'end', title: stretch.note ?? tables.text(stretch.ending) }),
      );
    });
    const differences = (column: number): number[] => {
      const values: number[] = [];
      let last = 0;
      for (const { steps } of stretches) {
        for (let at = column; at < steps.length; at += COLUMNS.length) {
          values.push(steps[at] - last);
          last = steps[at];
        }
      }
      return values;
    };
    return {
      kind: this.path.isReplay ? 'replay' : 'proof',
      title: this.claim.title ?? '',
      nodes: stretches.map(({ parents: from, label, round, steps, ending, note }) => ({
        parents: from,
        label,
        round,
        length: steps.length / COLUMNS.length,
        ending,
        note,
      })),
      steps: Object.fromEntries(
        COLUMNS.map((name, column) => [name, differences(column)]),
      ) as Record<(typeof COLUMNS)[number], number[]>,
      texts: tables.texts(),
      heads: tables.heads,
      tails: tables.tails,
      sites,
      events,
      isCut: this.stepsLeft <= 0,
    };
  }
}
