// Finds a conjecture about a loop: what its rounds change, closed forms for as much of that as has
// one, and the largest set of candidate facts that a round keeps.
import { type Machine, OpenCount, PROVED, Stuck } from '../../kernel/evm/index.ts';
import { foldOf } from '../../kernel/logic/smt/folds.ts';
import {
  type CodeLoop,
  type Conjecture,
  FREE_POINTER,
  Hypothesis,
  LoopChanges,
  type LoopSetting,
  storesOf,
  type SymbolicPath,
} from '../../kernel/proof/index.ts';
import { varies, variesBeside } from '../../kernel/proof/openings.ts';
import {
  add,
  type Bool,
  chop,
  eq,
  exactQuotient,
  flag,
  hasOp,
  hull,
  type Int,
  isBool,
  isConstant,
  lt,
  NATURALS,
  type Node,
  not,
  substitute,
  subterms,
  type Term,
  transformer,
  variable,
  WORDS,
} from '../../kernel/term/index.ts';
import {
  addsUpRounds,
  boundsOf,
  type Changing,
  readsByRound,
  relationsAmong,
  weakenings,
} from './candidates.ts';
import { contentsGuesses, increase, isWrap, sumOverRounds, withoutWraps } from './closed-forms.ts';
import { inRun, Rehearsal, type Run } from './rehearsal.ts';

const MAX_REHEARSALS = 16;
const FEW_ROUNDS = 2n;
const MAX_CASES_BEFORE = 3;
/**
 * What a rehearsal leaves open is numbered from this far on, so that no conjecture can speak of
 * what a round of the proof does.
 */
const REHEARSAL_OFFSET = 1_000_000;

type Reader = (machine: Machine) => Int;

class Inference {
  private readonly entry: Machine;
  private readonly path: SymbolicPath;
  private readonly since: OpenCount;
  private readonly changes: LoopChanges;
  private readonly standIns: Conjecture['standIns'];
  private readonly values = new Map<string, Int>();
  private readonly contents = new Map<string, Int>();
  private readonly written = new Map<string, readonly Int[]>();
  private readonly unknowns = new Map<string | number, Node>();
  /** The closed forms that have been guessed, by what they are of. */
  private readonly tried = new Map<string, Set<Int>>();
  /** What a round has been seen to add to each quantity that counts. */
  private readonly steps = new Map<string, bigint>();
  private readonly observations = new WeakMap<Machine, readonly Term[]>();
  private casesBefore = 0;

  constructor(
    private readonly loop: CodeLoop,
    entry: Machine,
    private readonly setting: LoopSetting,
    private readonly onRepeat: (site: string) => void,
  ) {
    this.path = entry.path as SymbolicPath;
    this.since = entry.openValues.plus(REHEARSAL_OFFSET);
    this.entry = Object.assign(entry.clone(this.path), { openValues: this.since });
    this.changes = new LoopChanges(setting.forgetGhosts);
    this.standIns = {
      rounds: variable(`#rounds${this.since}`, NATURALS),
      key: variable(`#slot${this.since}`, WORDS),
      old: variable(`#old${this.since}`, WORDS),
    };
  }

  private conjectureWith(facts: readonly Bool[] = [], history: readonly Bool[] = []): Conjecture {
    const { changes, standIns, unknowns, values, contents, written } = this;
    return { changes, standIns, unknowns, values, contents, written, facts, history };
  }

  private get beforeLoop(): Run {
    return { machine: this.entry, state: this.path.state, splits: [] };
  }

  private observed(machine: Machine): readonly Term[] {
    if (!this.observations.has(machine))
      this.observations.set(machine, this.setting.observe?.(machine) ?? []);
    return this.observations.get(machine)!;
  }

  /** Nothing if the loop ends after a few rounds on this path. */
  run(): Conjecture | undefined {
    this.splitOnAllocation();
    for (let count = 0; count < MAX_REHEARSALS; count++) {
      const hypothesis = new Hypothesis(this.conjectureWith(), this.entry, this.setting);
      const makeHead = (): Machine => hypothesis.head(this.standIns.rounds);
      const rehearsal = new Rehearsal(this.loop, this.path, makeHead, this.onRepeat);
      if (this.endsSoon(rehearsal)) return undefined;
      if (count === 0) for (const store of this.changes.stores.values()) store.isByWords = true;
      if (this.widen(rehearsal) || this.splitBefore(rehearsal)) continue;
      if (this.narrowFields() || this.guessForms(rehearsal)) continue;
      const conjecture = this.keepInductive(rehearsal);
      if (conjecture) return conjecture;
    }
    throw new Stuck('a loop has no steady form');
  }

  private endsSoon({ ends }: Rehearsal): boolean {
    const isEarly = lt(this.standIns.rounds, FEW_ROUNDS);
    return ends.every((end) => inRun(end, ({ path }) => path.holds(isEarly)) ?? true);
  }

  private changeOf(read: Reader, rehearsal: Rehearsal): Int {
    const before = inRun(rehearsal.start, read)!;
    return rehearsal.atEnd((now) => increase(before, read(now), this.path));
  }

  private closedForm(read: Reader, change: Int): Int {
    return add(inRun(this.beforeLoop, read)!, sumOverRounds(change, this.standIns.rounds));
  }

  /** Takes the first guess that is new and can be an invariant, and says whether there is one. */
  private adopt(forms: Map<string, Int>, name: string, guesses: readonly Int[]): boolean {
    const tried = this.tried.get(name) ?? new Set();
    const own = Object.values(this.standIns);
    const form = guesses.find(
      (guess) => !tried.has(guess) && !variesBeside(own, guess, this.since),
    );
    if (form === undefined) return false;
    this.tried.set(name, tried.add(form));
    forms.set(name, form);
    return true;
  }

  private guessValues(
    rehearsal: Rehearsal,
    accepts: (name: string, change: Int) => boolean,
  ): boolean {
    const open = this.changes.quantities.filter(({ name }) => !this.values.has(name));
    const adopted = open.filter(({ name, valueIn }) => {
      const change = this.changeOf(valueIn, rehearsal);
      if (!accepts(name, change)) return false;
      if (isConstant(change)) this.steps.set(name, change);
      const form = this.closedForm(valueIn, change);
      return this.adopt(this.values, name, isConstant(change) ? [form] : [form, chop(form)]);
    });
    return adopted.length > 0;
  }

  /** Whether the rounds change more than was forgotten. */
  private widen(rehearsal: Rehearsal): boolean {
    const { changes, entry } = this;
    const head = rehearsal.start.machine;
    const grows = (widen: (now: Machine) => boolean): boolean =>
      rehearsal.ends.map((end) => inRun(end, widen)).includes(true);
    const known = changes.quantities.map(({ name }) => name);
    const hasGrown =
      grows((now) => changes.widenStack(head.frame!, now.frame!, now.path)) ||
      grows((now) => changes.widen({ entry, head }, now));
    // A pointer that is merely unknown may fall between words, and a length that is may reach any
    // slot. So what has just been seen to change by a constant is at once taken to go on like that.
    const isCounter = (name: string, change: Int): boolean =>
      !known.includes(name) && isConstant(change);
    if (hasGrown && this.guessValues(rehearsal, isCounter))
      for (const [name, store] of changes.stores)
        store.keepOnly((field) => this.values.has(`${name}.${field.name}`));
    return hasGrown;
  }

  /** Goes from whole words to the bytes that change in them, and says whether that matters. */
  private narrowFields(): boolean {
    const before = this.changes.quantities;
    for (const store of this.changes.stores.values()) store.isByWords = false;
    const narrowed = this.changes.quantities.filter((field, i) => {
      const word = before[i];
      if (field.name === word.name) return false;
      const step = this.steps.get(word.name);
      const pace =
        step === undefined ? undefined : exactQuotient(step, 1n << BigInt(field.low ?? 0));
      if (pace !== undefined)
        this.adopt(this.values, field.name, [this.closedForm(field.valueIn, pace)]);
      return true;
    });
    return narrowed.length > 0;
  }

  /** Old code lets the pointer to free memory wrap, and then no two objects are known to lie apart. */
  private splitOnAllocation(): void {
    const { path, entry } = this;
    for (const wrap of subterms([
      path.simplify(entry.frame!.memory.load(FREE_POINTER, path)),
    ]).filter(isWrap))
      path.decide(lt(wrap.args[0] as Int, wrap.args[1] as Int));
  }

  /** A branch that goes the same way in all rounds is taken once, before the loop. */
  private splitBefore({ ends }: Rehearsal): boolean {
    const taken = ends.flatMap(({ splits }) => splits.map((split) => split.taken));
    const steady = taken.find(
      (condition) => taken.includes(not(condition)) && !varies(condition, this.since),
    );
    if (steady === undefined || this.casesBefore === MAX_CASES_BEFORE) return false;
    this.casesBefore++;
    this.path.decide(steady);
    return true;
  }

  /** The guess as if no round read what an earlier one has written. */
  private readingAtEntry(guess: Int, store: string): Int {
    const name = `#loop${this.since}.${store}`;
    const reading = ({ world, path }: Machine): Int =>
      transformer((node, image) =>
        node.symbol.name === name
          ? storesOf(world)
              .get(store)!
              .read(image(node.args[0]) as Int, path)
          : undefined,
      )(guess);
    return inRun(this.beforeLoop, reading)!;
  }

  private guessForms(rehearsal: Rehearsal): boolean {
    const open = [...this.changes.stores].filter(
      ([name, { hasVaryingKeys }]) => hasVaryingKeys && !this.contents.has(name),
    );
    if (this.guessValues(rehearsal, () => true)) {
      for (const [, store] of open) store.keepOnly(() => true);
      return true;
    }
    // A sum over a store's keys follows single writes, and would lose its way in a closed form.
    const isSummed = subterms(inRun(rehearsal.start, (head) => this.observed(head))!).some(
      (node) => foldOf(node)?.isSum,
    );
    const adopted = (isSummed ? [] : open).filter(([name, store]) => {
      const {
        guesses: [added, ...others],
        written,
      } = contentsGuesses(name, store.fieldsApart(this.path), rehearsal, this.standIns);
      const hasAdopted = this.adopt(this.contents, name, [
        added,
        ...others.map((guess) => this.readingAtEntry(guess, name)),
      ]);
      this.written.set(name, this.contents.get(name) === added ? written : []);
      return hasAdopted;
    });
    return adopted.length > 0;
  }

  private changing(name: string | number, read: Reader, rehearsal: Rehearsal): Changing {
    const standIn = variable(`#quantity${this.since}.${name}`);
    this.unknowns.set(name, standIn);
    const range = [this.beforeLoop, ...rehearsal.ends]
      .flatMap((run) => inRun(run, (machine) => machine.path.range(read(machine))) ?? [])
      .reduce(hull);
    return {
      standIn,
      first: inRun(this.beforeLoop, read)!,
      change: this.changeOf(read, rehearsal),
      range,
    };
  }

  /** Of what the claim observes: that a condition stays true, and the closed form of a number. */
  private ofObserved(rehearsal: Rehearsal): { facts: Bool[]; numbers: Changing[] } {
    const { rounds } = this.standIns;
    const [first, atHead] = [this.beforeLoop, rehearsal.start].map((run) =>
      inRun(run, (machine) => this.observed(machine))!,
    );
    const facts: Bool[] = [];
    const numbers: Changing[] = [];
    // Closed forms already give each number.
    const isExact =
      this.contents.size > 0 &&
      this.changes.quantities.every(({ name }) => this.values.has(name)) &&
      !this.changes.hasChangedGhosts;
    atHead.forEach((term, position) => {
      if (term === first[position] || atHead.indexOf(term) < position) return;
      if (isBool(term)) {
        const standIn = flag(`#holds${this.since}.${position}`);
        this.unknowns.set(position, standIn);
        facts.push(standIn);
        return;
      }
      if (isExact) return;
      const number = this.changing(
        position,
        (machine) => this.observed(machine)[position] as Int,
        rehearsal,
      );
      if (variesBeside([rounds], number.change, this.since)) numbers.push(number);
      else facts.push(eq(number.standIn, add(number.first, sumOverRounds(number.change, rounds))));
    });
    return { facts, numbers };
  }

  private candidates(rehearsal: Rehearsal): { facts: Bool[]; history: Bool[] } {
    const { rounds } = this.standIns;
    this.unknowns.clear();
    const observed = this.ofObserved(rehearsal);
    const standInFor = new Map<Node, Node>();
    const numbers = this.changes.quantities
      .filter(({ name }) => !this.values.has(name))
      .map(({ name, valueIn }) => {
        const number = this.changing(name, valueIn, rehearsal);
        const atHead = inRun(rehearsal.start, valueIn)!;
        if (hasOp(atHead, 'variable')) standInFor.set(atHead, number.standIn);
        return number;
      })
      .concat(observed.numbers);
    const over = (own: readonly Node[]): Bool[] =>
      rehearsal.conditions((condition) => {
        const restated = substitute(condition, standInFor);
        return variesBeside(own, restated, this.since) ? undefined : restated;
      });
    const guards = over([rounds, ...standInFor.values()]).filter(
      (line) => !readsByRound(line, rounds) && varies(line, this.since),
    );
    const history = over([rounds]).filter(
      (line) => readsByRound(line, rounds) && !addsUpRounds(line, rounds),
    );
    const facts = [
      ...observed.facts,
      ...guards.flatMap((guard) => weakenings(withoutWraps(guard), rounds, this.path)),
      ...numbers.flatMap(boundsOf),
      ...relationsAmong(numbers),
    ];
    return { facts: [...new Set(facts)].filter((fact) => fact !== true), history };
  }

  /**
   * Drops facts until a round keeps all that are left. Nothing if a closed form does not hold, which
   * is then dropped too.
   */
  private keepInductive(rehearsal: Rehearsal): Conjecture | undefined {
    const { rounds } = this.standIns;
    const { facts, history } = this.candidates(rehearsal);
    const conjecture = this.conjectureWith(facts, history);
    const hypothesis = new Hypothesis(conjecture, this.entry, this.setting);
    const { logic } = hypothesis;
    const follows = (goal: Bool): boolean =>
      logic.follows(logic.settled(goal, this.path), this.path);
    const [atEntry, atHead] = [
      inRun(this.beforeLoop, (entry) => hypothesis.factsIn(entry, 0n))!,
      inRun(rehearsal.start, (head) => hypothesis.factsIn(head, rounds))!,
    ];
    let kept = inRun(this.beforeLoop, () => [...facts.keys()].filter((i) => follows(atEntry[i])))!;
    const afterRound = <T>(end: Run, ask: (now: Machine) => T): T | undefined =>
      inRun(end, (now) => {
        for (const fact of [...kept.map((i) => atHead[i]), ...hypothesis.historyBefore(rounds)])
          now.path.assume(logic.settled(fact, now.path), PROVED.induction);
        return ask(now);
      });
    const keptBy = (now: Machine): number[] => {
      const goals = hypothesis.factsIn(now, add(rounds, 1n));
      return kept.filter((i) => follows(goals[i]));
    };
    for (let count = Infinity; kept.length < count;) {
      count = kept.length;
      for (const end of rehearsal.ends) kept = afterRound(end, keptBy) ?? kept;
    }
    const wrongIn = (now: Machine): string[] =>
      [...hypothesis.formsIn(now, add(rounds, 1n))].flatMap(([name, goal]) =>
        follows(goal) ? [] : name,
      );
    const wrong = rehearsal.ends.flatMap((end) => afterRound(end, wrongIn) ?? []);
    for (const name of wrong) for (const forms of [this.values, this.contents]) forms.delete(name);
    return wrong.length > 0 ? undefined : { ...conjecture, facts: kept.map((i) => facts[i]) };
  }
}

/**
 * A conjecture about the loop at whose head the machine is. It may split the path on a condition
 * that no round changes.
 */
export function conjectureOf(
  ...subject: ConstructorParameters<typeof Inference>
): Conjecture | 'irregular' | undefined {
  try {
    return new Inference(...subject).run();
  } catch (error) {
    if (error instanceof Stuck) return 'irregular';
    throw error;
  }
}
