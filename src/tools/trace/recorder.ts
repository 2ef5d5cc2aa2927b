// Keeps the steps of one tree as they are taken, each with the state after it.
import { bytesToHex } from '../../base/bytes.ts';
import { getOrCompute } from '../../base/maps.ts';
import type { Span } from '../../base/span.ts';
import {
  type Excerpt,
  type List,
  type Site,
  type Text,
  type TraceEvent,
} from '../../base/trace.ts';
import { offTheClock } from '../../base/work.ts';
import type { SourceFinder } from '../../contract/source-finder.ts';
import { widthOf } from '../../contract/source-map.ts';
import {
  type Code,
  ConcretePath,
  immediateSize,
  type Machine,
  type Path,
} from '../../kernel/evm/index.ts';
import { type Rule, Simplifier } from '../../kernel/logic/rewrite/index.ts';
import type {
  Claim,
  ClaimPath,
  Knowledge,
  SymbolicPath,
  TermTree,
  Watcher,
} from '../../kernel/proof/index.ts';
import { type Bool, type Int, print, type Term, variable, WORDS } from '../../kernel/term/index.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import { callText, senderText } from './calls.ts';
import { GasReader } from './gas.ts';
import { NO_STATE, type State, StateReader } from './state.ts';
import { Pile, Tables } from './tables.ts';

const MAX_REWRITES_PER_STEP = 24;
const OPERANDS = ['W0', 'W1', 'W2'].map((name) => variable(name, WORDS)) as [Int, Int, Int];

export interface RecorderOptions {
  readonly sources: SourceFinder;
  readonly maxSteps: number;
  readonly excerptOf: (span: Span) => Excerpt;
}

/** The steps of one node of the tree, and where the last has left its path. */
export interface Stretch {
  /** The columns of each step in turn. */
  readonly columns: number[];
  /** Rewrites wait for the step or goal that they belong to, since that may yet split the path. */
  readonly rewrites: (readonly [Rule, Term, Term])[];
  state: State;
  site: number;
  conditions: List;
  /** In a replay, the call that is made, and who makes it. */
  label?: Text;
  sender?: Text;
  /** How the last call on its path ended. */
  outcome?: Text;
}

const NODE_EVENT = 0;
export const END_EVENT = 1;

export function addStep({ columns, site, conditions, state }: Stretch, event: number): void {
  const { stack, memory, storage, frames, gasTerm, gas } = state;
  columns.push(site, event, stack, memory, storage, frames, conditions, gasTerm, gas);
}

/** Recording counts against no limit, so a proof goes as it would without. */
export class Recorder implements Watcher {
  readonly tables: Tables;
  /** By node. */
  readonly stretches: Stretch[] = [];
  readonly sites: Site[] = [{ pc: 0, instruction: 0 }];
  readonly events: TraceEvent[] = [{ kind: 'node' }, { kind: 'end' }];
  /** For each term, the rules that have matched it in vain, each with the condition that it lacked. */
  readonly misses = new Map<Term, Map<Rule, Bool>>();
  stepsLeft: number;
  private readonly reader: StateReader;
  private readonly gas: GasReader;
  private readonly conditions: Pile<Bool>;
  private readonly sitesIn = new WeakMap<Code, number[]>();
  private readonly ruleEvents = new Map<string, number>();
  private reading?: { readonly knowledge: Knowledge; readonly path: Path };
  private isAtInstruction = false;

  constructor(
    private readonly tree: TermTree,
    private readonly claim: Claim,
    private readonly path: ClaimPath,
    private readonly options: RecorderOptions,
    names?: ReadonlyMap<Term, string>,
  ) {
    this.tables = new Tables((node, inner) => names?.get(node) ?? claim.nameOf?.(node, inner));
    this.reader = new StateReader(this.tables, options.sources, path.isReplay);
    this.gas = new GasReader(this.tables, tree);
    this.conditions = new Pile<Bool>(this.tables, this.tables.term);
    this.stepsLeft = options.maxSteps;
    this.opened(0);
  }

  rewrote(node: number, rule: Rule, before: Term, after: Term): void {
    const { rewrites } = this.stretches[node];
    const hasRoom = this.stepsLeft > 0 && rewrites.length < MAX_REWRITES_PER_STEP;
    if (hasRoom && rewrites.every(([, earlier]) => earlier !== before))
      rewrites.push([rule, before, after]);
  }

  missed(rule: Rule, subject: Term, condition: Bool): void {
    getOrCompute(this.misses, subject, () => new Map()).set(rule, condition);
  }

  opened(node: number, machine?: Machine): void {
    offTheClock(() => {
      const { parents, condition } = this.tree.nodes[node];
      const parent = parents.length > 0 ? this.stretches[parents[0]] : undefined;
      if (parent) this.addRewrites(parent);
      const known = this.knownConditions();
      const stretch = (this.stretches[node] = {
        state: NO_STATE,
        site: 0,
        ...parent,
        label: undefined,
        sender: undefined,
        columns: [],
        rewrites: [],
        conditions:
          condition === undefined ? known : this.tables.cons(this.tables.term(condition), known),
      });
      if (machine) [stretch.site, stretch.state] = [this.siteOf(machine), this.read(node, machine)];
      addStep(stretch, NODE_EVENT);
    });
  }

  required(requirement: number): void {
    offTheClock(() => {
      const stretch = this.stretches[this.tree.requirements[requirement].node];
      stretch.conditions = this.knownConditions();
      this.addRewrites(stretch);
      addStep(stretch, this.events.push({ kind: 'goal', requirement }) - 1);
    });
  }

  resumed(node: number, machine: Machine): void {
    this.stretches[node].outcome = undefined;
    offTheClock(() => this.lookAhead(node, machine));
  }

  stepped(node: number, rule: string, machine: Machine): void {
    offTheClock(() => {
      const stretch = this.stretches[node];
      const { frame, outcome } = machine;
      this.gas.count(node, rule, machine);
      if (frame && this.path.isReplay && stretch.label === undefined) {
        stretch.label = this.tables.text(callText(frame, this.options.sources, this.seeing));
        stretch.sender = this.tables.text(senderText(frame, this.seeing));
      }
      if (outcome) stretch.outcome = this.tables.text(this.reader.outcomeOf(outcome, this.seeing));
      if (this.stepsLeft <= 0) stretch.state = NO_STATE;
      else if (rule !== 'arrive.go-on') {
        this.addRewrites(stretch);
        stretch.state = this.read(node, machine);
        stretch.conditions = this.knownConditions();
        addStep(stretch, this.ruleEvent(rule, machine));
        this.stepsLeft--;
      }
      if (!outcome) this.lookAhead(node, machine);
    });
  }

  /** Notes what the next step will have changed by the time that it is told of. */
  private lookAhead(node: number, machine: Machine): void {
    const { frame, task, hasArrived } = machine;
    this.isAtInstruction = !task && (hasArrived || !frame!.stops?.has(frame!.pc));
    if (!task) this.stretches[node].site = this.siteOf(machine);
    this.gas.foresee(machine, this.isAtInstruction && this.stepsLeft > 0, this.seeing);
  }

  /** Knows what the path does, but asks no solver, learns nothing and lists no lemma. */
  private get seeing(): Path {
    if (this.path instanceof ConcretePath) return new ConcretePath(this.path.model);
    const { knowledge } = this.path as SymbolicPath;
    if (this.reading?.knowledge !== knowledge) {
      const { rules } = knowledge.logic.rewriting;
      const path = new PlainPath(new Simplifier({ rules }, knowledge.simplifier.facts));
      this.reading = { knowledge, path };
    }
    return this.reading.path;
  }

  private read(node: number, machine: Machine): State {
    const { frame } = machine;
    return this.reader.read(machine, this.seeing, frame && this.gas.read(node, frame, this.seeing));
  }

  private knownConditions(): List {
    if (this.path.isReplay) return 0;
    return this.conditions.listOf((this.path as SymbolicPath).knowledge.conditions);
  }

  private siteOf({ frame, semantics }: Machine): number {
    const { code, pc } = frame!;
    if (!this.sitesIn.has(code)) this.sitesIn.set(code, []);
    const known = this.sitesIn.get(code)!;
    if (known[pc]) return known[pc];
    const opcode = code.opcodes[pc] ?? 0;
    const name = semantics.opcodes[opcode]?.name ?? 'INVALID';
    const data = bytesToHex(code.opcodes.subarray(pc + 1, pc + 1 + immediateSize(opcode)));
    const span = this.claim.sourceAt?.(code, pc) ?? this.options.sources.spanAt(code, pc);
    known[pc] = this.sites.length;
    this.sites.push({
      pc,
      instruction: this.tables.text(`${name}${data && ` 0x${data}`}`),
      source: span && this.options.excerptOf(span),
      width: span && widthOf(span),
    });
    return known[pc];
  }

  private ruleEvent(name: string, { semantics }: Machine): number {
    if (!this.ruleEvents.has(name)) {
      const { tables, isAtInstruction } = this;
      const row = semantics.opcodes.find((known) => isAtInstruction && known?.name === name);
      const operands = (takes: number): string[] => OPERANDS.slice(0, takes).map(tables.print);
      const definition =
        row && 'gives' in row
          ? tables.text(
              [name, ...operands(row.takes), '=>', print(row.gives(...OPERANDS))].join(' '),
            )
          : undefined;
      const kind = isAtInstruction ? 'instruction' : 'message';
      const details = definition ? [[tables.text('rule'), definition] as const] : [];
      this.ruleEvents.set(name, this.events.push({ kind, title: tables.text(name), details }) - 1);
    }
    return this.ruleEvents.get(name)!;
  }

  private addRewrites(stretch: Stretch): void {
    const { tables } = this;
    for (const [rule, before, after] of stretch.rewrites.splice(0)) {
      const { name, left, right, requires, lemma } = rule;
      const definition = (): string =>
        `${print(left)} => ${print(right)}${requires === true ? '' : ` requires ${print(requires)}`}`;
      const label = lemma ? (lemma.isTrusted ? 'trusted lemma' : 'lemma') : 'rule';
      const details = [
        [tables.text(label), tables.later(definition, rule)],
        [tables.text('rewrites'), tables.term(before)],
        [tables.text('to'), tables.term(after)],
      ] as const;
      addStep(
        stretch,
        this.events.push({ kind: 'rewrite', title: tables.text(name), details }) - 1,
      );
      this.stepsLeft--;
    }
  }
}
