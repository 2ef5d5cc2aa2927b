// Most calls of a campaign go a way that an earlier call went. Such a way is traced once, and from
// then on only its conditions and its writes are computed: no instruction is run, and no message is
// encoded or sent.
import { dequal } from 'dequal';
import { type CheatState, noting, stateOf } from '../../../rewrite-rules/cheatcodes/index.ts';
import { sameBytes } from '../../base/bytes.ts';
import { tupleType } from '../../contract/abi-encoding.ts';
import { rangeOf, type Tuple } from '../../contract/values.ts';
import {
  type Account,
  Bytes,
  type Environment,
  InfeasiblePath,
  Machine,
  type Return,
  type Store,
  Stuck,
  type World,
} from '../../kernel/evm/index.ts';
import { ADDRESSES, LimitError, WORDS } from '../../kernel/term/index.ts';
import { type Formula, Formulas, Version } from './formulas.ts';
import {
  type FuzzTarget,
  breachOf,
  callerOf,
  type Demand,
  environmentFor,
  type FuzzMove,
  starting,
} from './moves.ts';
import type { Rig } from './rig.ts';
import { mapNumbers, type Sample, shapeOf, valueOf } from './samples.ts';
import { runTracing, TracingPath } from './tracing.ts';

/** A way is traced when it is missed for this time. */
const MISSES_BEFORE_TRACING = 2;
/**
 * Tracing a call takes about as long as running it this many times. It goes on while it has paid,
 * or has cost little.
 */
const TRACING_COST = 8;
const FIRST_TRACES = 12;
const CALLS_PER_FIRST_TRACE = 200;
const MISSES_PER_TRACE = 200;
/** Terms are never freed. */
const MAX_TRACES = 4000;
const MAX_VALUES = 1000;
const MAX_SETTINGS = 16;
/**
 * Gas is not traced. A call that used less than this share of its limit cannot run out on the same
 * way.
 */
const GAS_MARGIN = 64n;

/** The parts of the environment that are inputs, after the sender and the value. */
const OPEN_FIELDS = ['timestamp', 'number'] as const;
const FIRST_ARGUMENT = 2 + OPEN_FIELDS.length;

/** What a call does on one way. */
interface Summary {
  readonly outcome: Return;
  /** By position in `storesOf`. */
  readonly writes: readonly (readonly [index: number, version: Version])[];
  readonly environment: readonly (readonly [(typeof OPEN_FIELDS)[number], Formula])[];
  /** Those that it adds. */
  readonly labels: readonly { readonly address: Formula; readonly label: Bytes }[];
  /** For the dictionary. */
  readonly stored: readonly Formula[];
}

/**
 * A node of a decision tree. With neither a question nor an answer, no traced way leads here yet.
 */
interface Fork {
  question?: Formula;
  /** The first value that the question had, and where that leads. Most have no other. */
  value?: bigint | boolean;
  next?: Fork;
  others?: Map<bigint | boolean, Fork>;
  answer?: Summary | 'rejected' | 'untraceable';
  misses: number;
}

const newFork = (): Fork => ({
  question: undefined,
  value: undefined,
  next: undefined,
  others: undefined,
  answer: undefined,
  misses: 0,
});

function following(fork: Fork, value: bigint | boolean): Fork {
  if ((fork.value ??= value) === value) return (fork.next ??= newFork());
  let next = (fork.others ??= new Map<bigint | boolean, Fork>()).get(value);
  // A question such as which account is called may have a new value each time.
  if (!next && fork.others.size >= MAX_VALUES) return newFork();
  if (!next) fork.others.set(value, (next = newFork()));
  return next;
}

/** The ways of one function, for arguments of one shape. */
interface Ways {
  readonly root: Fork;
  readonly counts: { hits: number; misses: number; traces: number };
}

/**
 * All of a state that is no input: the code, what cheatcodes remember, and most of the environment.
 */
interface FixedState {
  readonly sample: Machine;
  readonly ways: Map<FuzzTarget, Map<string, Ways>>;
}

const storesOf = ({ accounts, balances, nonces }: World): Store[] => [
  balances,
  nonces,
  ...accounts.map(({ storage }) => storage),
];

const isSameAccount = (a: Account, b: Account): boolean =>
  a.address === b.address &&
  !a.isDestroyed &&
  (a.code === b.code || sameBytes(a.code.opcodes, b.code.opcodes));

/** Each call starts these anew, or only symbolic runs read them, or no traced way does. */
const PASSING_NOTES: readonly (keyof CheatState)[] = [
  'failure',
  'failuresRevert',
  'isPassingOnInvalid',
  'keys',
  'labels',
  'labelsRead',
];

function isSameSetting(a: Machine, b: Machine): boolean {
  const [accounts, others, notes, otherNotes] = [
    a.world.accounts,
    b.world.accounts,
    stateOf(a),
    stateOf(b),
  ];
  const isOpen = (field: string): boolean =>
    field === 'origin' || (OPEN_FIELDS as readonly string[]).includes(field);
  // Bytes and worlds hide functions, which compare by identity, so no two that differ are taken for
  // the same.
  return (
    accounts.length === others.length &&
    accounts.every((account, i) => isSameAccount(account, others[i])) &&
    (Object.keys(a.environment) as (keyof Environment)[]).every(
      (field) => a.environment[field] === b.environment[field] || isOpen(field),
    ) &&
    (Object.keys({ ...notes, ...otherNotes }) as (keyof CheatState)[]).every(
      (key) =>
        notes[key] === otherNotes[key] ||
        PASSING_NOTES.includes(key) ||
        dequal(notes[key], otherNotes[key]),
    )
  );
}

/** A state that a shortcut led to. */
class Reached extends Machine {
  declare setting: FixedState;
  declare stores: readonly Store[];
}

export class Shortcuts {
  private traces = 0;
  private readonly formulas = new Formulas();
  private readonly settings: FixedState[] = [];
  private latest: { state?: Machine; setting?: FixedState } = {};
  /** The call that was last looked for in vain. */
  private missed: { state: Machine; move: FuzzMove; fork: Fork; ways: Ways } | undefined;
  private readonly firstTraces: number;

  constructor(
    private readonly rig: Rig,
    plannedCalls = Infinity,
  ) {
    this.firstTraces = Math.min(FIRST_TRACES, plannedCalls / CALLS_PER_FIRST_TRACE);
  }

  private settingOf(state: Machine): FixedState | undefined {
    if (state instanceof Reached) return state.setting;
    if (this.latest.state !== state) {
      const { settings } = this;
      let setting = settings.find(({ sample }) => isSameSetting(state, sample));
      const { arbitraryStorages, drawnStorages } = stateOf(state);
      const isPlain =
        arbitraryStorages.length + drawnStorages.length === 0 &&
        !state.world.accounts.some(({ isDestroyed }) => isDestroyed);
      if (!setting && isPlain && settings.length < MAX_SETTINGS)
        settings.push((setting = { sample: state, ways: new Map() }));
      this.latest = { state, setting };
    }
    return this.latest.setting;
  }

  /** The state after a move that breaks nothing, if its way is known. Its outcome has no output. */
  take(state: Machine, move: FuzzMove): Machine | 'rejected' | undefined {
    const { formulas, rig } = this;
    const { action, args, sender = callerOf(rig.suite, action.abi), value } = move;
    const setting = this.settingOf(state);
    this.missed = undefined;
    if (!setting) return undefined;
    let environment = move.wait ? environmentFor(state, move) : state.environment;
    const inputs = [sender, value, environment.timestamp as bigint, environment.number as bigint];
    const isFlat = (args as Sample[]).every((arg) => typeof arg === 'bigint');
    if (isFlat) for (const arg of args as bigint[]) inputs.push(arg);
    else mapNumbers(tupleType(action.abi.inputs), args, (number) => (inputs.push(number), number));
    let stores = state instanceof Reached ? state.stores : storesOf(state.world);
    formulas.bind(inputs, stores, state.path);

    if (!setting.ways.has(action)) setting.ways.set(action, new Map());
    const byShape = setting.ways.get(action)!;
    const shape = isFlat ? '' : shapeOf(args);
    let ways = byShape.get(shape);
    // Shapes share their counts, so that a function with ever new ones is soon left alone.
    if (!ways)
      byShape.set(
        shape,
        (ways = {
          root: newFork(),
          counts: [...byShape.values()].at(0)?.counts ?? { hits: 0, misses: 0, traces: 0 },
        }),
      );
    let fork = ways.root;
    while (fork.question) fork = following(fork, formulas.valueOf(fork.question));
    const { answer } = fork;
    if (answer === undefined || answer === 'untraceable') {
      if (!answer) this.missed = { state, move, fork, ways };
      return undefined;
    }
    ways.counts.hits++;
    if (answer === 'rejected') return answer;

    let { world } = state;
    if (answer.writes.length > 0) {
      const after = stores.slice();
      for (const [index, version] of answer.writes) after[index] = formulas.contentsOf(version);
      const accounts = world.accounts.map((account, i) =>
        after[i + 2] === account.storage ? account : { ...account, storage: after[i + 2] },
      );
      world = { ...world, balances: after[0], nonces: after[1], accounts };
      stores = after;
      if (rig.learnsStorage)
        for (const word of answer.stored) rig.dictionary.note(formulas.int(word));
    }
    for (const [field, term] of answer.environment)
      environment = { ...environment, [field]: formulas.int(term) };
    const reached = new Reached(state.semantics, environment, world, undefined, state.path);
    const labels = answer.labels.map(({ address, label }) => ({
      address: formulas.int(address),
      label,
    }));
    reached.notes =
      labels.length > 0
        ? noting(state, { labels: [...stateOf(state).labels, ...labels] })
        : state.notes;
    reached.openValues = state.openValues;
    reached.outcome = answer.outcome;
    reached.setting = setting;
    reached.stores = stores;
    return reached;
  }

  /**
   * Hears how the move that `take` last missed has ended: `end` is absent if it broke an
   * assumption.
   */
  learn(end: Machine | undefined, demand: Demand): void {
    if (!this.missed) return;
    const {
      state,
      move,
      ways: { root, counts },
    } = this.missed;
    let { fork } = this.missed;
    counts.misses++;
    const isWorthIt =
      counts.traces <
        this.firstTraces + counts.hits / TRACING_COST + counts.misses / MISSES_PER_TRACE &&
      this.traces < MAX_TRACES;
    const isCheap =
      !end || (end.outcome!.gasUsed as bigint) * GAS_MARGIN < this.rig.suite.settings.gasLimit;
    if (++fork.misses < MISSES_BEFORE_TRACING || !isWorthIt || !isCheap) return;
    counts.traces++;
    this.traces++;
    const path = new TracingPath((term) => this.formulas.valueOf(this.formulas.of(term)));
    const answer = this.trace(state, move, demand, path);
    const conditions = new Map(
      [...path.conditions].map(([term, value]) => [this.formulas.of(term), value]),
    );
    for (
      let passed = root;
      passed.question;
      passed = following(passed, this.formulas.valueOf(passed.question))
    )
      conditions.delete(passed.question);
    for (const [question, value] of conditions) {
      fork.question = question;
      fork = following(fork, value);
    }
    const agrees =
      answer === 'rejected'
        ? !end
        : typeof answer === 'object' && answer.outcome.status === end?.outcome!.status;
    fork.answer = agrees ? answer : 'untraceable';
  }

  private trace(
    state: Machine,
    move: FuzzMove,
    demand: Demand,
    path: TracingPath,
  ): NonNullable<Fork['answer']> {
    const {
      formulas,
      rig: { suite, coverage },
    } = this;
    const { accounts } = state.world;
    const before = state.clone(path);
    before.world = {
      ...state.world,
      balances: formulas.store(0),
      nonces: formulas.store(1),
      accounts: accounts.map((account, i) => ({ ...account, storage: formulas.store(i + 2) })),
    };
    before.notes = noting(state, { labels: [], labelsRead: 0 });
    before.environment = {
      ...state.environment,
      ...Object.fromEntries(OPEN_FIELDS.map((field, i) => [field, formulas.input(2 + i, WORDS)])),
    };
    let next = FIRST_ARGUMENT;
    const { items: args } = valueOf(tupleType(move.action.abi.inputs), move.args, (_, type) =>
      formulas.input(next++, rangeOf(type)),
    ) as Tuple;
    const sender = move.sender === undefined ? undefined : formulas.input(0, ADDRESSES);
    const value = move.action.abi.mutability === 'payable' ? formulas.input(1, WORDS) : 0n;
    try {
      const end = starting(suite, before, { action: move.action, sender, value }, path, { args });
      runTracing(end, path, coverage);
      const { labels: given, labelsRead } = stateOf(end);
      const hasPlainLabels = !labelsRead && given.every(({ label }) => label.toArray(path));
      if (breachOf(demand, end, path) || !hasPlainLabels || !isSameSetting(end, state))
        return 'untraceable';
      const labels = given.map(({ address, label }) => ({
        address: formulas.of(address),
        label: Bytes.of(label.toArray(path)!),
      }));
      const writes = storesOf(end.world).flatMap((store, index) =>
        store === formulas.store(index) ? [] : [[index, store as Version] as const],
      );
      if (!writes.every(([, version]) => version instanceof Version)) return 'untraceable';
      const stored = writes.flatMap(([, version]) =>
        formulas.writesOf(version).map(([, word]) => word),
      );
      const changed = OPEN_FIELDS.filter(
        (field) => end.environment[field] !== before.environment[field],
      );
      const environment = changed.map(
        (field) => [field, formulas.of(end.environment[field])] as const,
      );
      return {
        outcome: { ...end.outcome!, output: Bytes.empty },
        writes,
        environment,
        labels,
        stored,
      };
    } catch (error) {
      if (error instanceof InfeasiblePath) return 'rejected';
      if (error instanceof Stuck || error instanceof LimitError || error instanceof RangeError)
        return 'untraceable';
      throw error;
    }
  }
}
