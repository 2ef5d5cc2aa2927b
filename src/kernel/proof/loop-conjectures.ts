// Loops that no spec speaks of. The search guesses what holds after any number of rounds, and here
// that is proved.
import { type Extension, type Machine, OpenCount, type Path, PROVED, Stuck } from '../evm/index.ts';
import {
  add,
  all,
  and,
  type Bool,
  eq,
  forall,
  implies,
  inRange,
  instantiate,
  type Int,
  isBool,
  NATURALS,
  ne,
  type Node,
  ownRange,
  sub,
  substitute,
  subterms,
  type Term,
  total,
  transformer,
  variable,
  WORDS,
} from '../term/index.ts';
import type { ClaimPath, LoopLogic, LoopSetting } from './claim.ts';
import type { CodeLoop } from './code-loops.ts';
import { type LoopChanges, storesOf } from './loop-changes.ts';
import { InferredMeasure, progressOf } from './loop-measures.ts';
import type { Contents, StoredField } from './loop-stores.ts';
import { type LoopInduction, PLAIN_LOGIC, summarisedLoops } from './loop-summaries.ts';
import { variesBeside } from './openings.ts';
import type { SymbolicPath } from './symbolic-path.ts';

/**
 * A guess at the state of a loop after any number of rounds. For `for (; i < n; i++) t += xs[i]` it
 * has the closed forms `rounds` and `sum(j < rounds, xs[j])` for the two variables, and says of
 * each round that its `xs[rounds]` was in bounds. Its terms are over stand-ins and over values that
 * are the same in all rounds.
 */
export interface Conjecture {
  readonly changes: LoopChanges;
  /** The number of rounds so far, a key of a store, and what that key held at first. */
  readonly standIns: Readonly<Record<'rounds' | 'key' | 'old', Node>>;
  /** The stand-ins of quantities, by name, and of what the claim observes, by position. */
  readonly unknowns: ReadonlyMap<string | number, Node>;
  /** The closed forms of quantities, and of the contents of stores, by name. */
  readonly values: ReadonlyMap<string, Int>;
  readonly contents: ReadonlyMap<string, Int>;
  /** For stores with a closed form, the keys that a round writes to. They only say where to look. */
  readonly written: ReadonlyMap<string, readonly Int[]>;
  readonly facts: readonly Bool[];
  /** Each holds of `rounds` if the next round is completed, and so of all earlier ones. */
  readonly history: readonly Bool[];
}

/** An equal term in which each sum and quantifier over a count above zero has its last index apart. */
function withLastApart<T extends Term>(term: T, count: Int): T {
  const last = sub(count, 1n);
  return transformer((node, image) => {
    if (!['total', 'forall'].includes(node.op) || node.args[1] !== count) return undefined;
    const at = (index: Int): Term => image(instantiate(node, index));
    return node.op === 'total'
      ? add(total(last, at as (index: Int) => Int), at(last) as Int)
      : and(forall(last, at as (index: Int) => Bool), at(last) as Bool);
  })(term) as Term as T;
}

/** A conjecture as it reads in the states of one run through a loop. */
export class Hypothesis {
  readonly logic: LoopLogic;
  /** For each store with a closed form, the fields of which that says nothing. */
  private readonly apart = new Map<string, readonly StoredField[]>();

  constructor(
    private readonly conjecture: Conjecture,
    private readonly entry: Machine,
    private readonly setting: LoopSetting,
  ) {
    this.logic = setting.logic ?? PLAIN_LOGIC;
    for (const store of conjecture.contents.keys())
      this.apart.set(store, conjecture.changes.stores.get(store)!.fieldsApart(entry.path));
  }

  private covers(store: string, key: Int): Bool {
    return all(this.apart.get(store)!.map((field) => ne(key, field.key)));
  }

  after<T extends Term>(rounds: Int, term: T, others: Iterable<[Node, Term]> = []): T {
    const instance = substitute(
      term,
      new Map([[this.conjecture.standIns.rounds, rounds], ...others]),
    );
    return ownRange(rounds).lo >= 1n ? withLastApart(instance, rounds) : instance;
  }

  private contentsAt(store: string, key: Int, rounds: Int, path: Path): Int {
    const { contents, standIns } = this.conjecture;
    const old = storesOf(this.entry.world).get(store)!.read(key, path);
    return this.after(rounds, contents.get(store)!, [
      [standIns.key, key],
      [standIns.old, old],
    ]);
  }

  /** The state at the head, with the closed forms in their places. */
  head(rounds: Int): Machine {
    const { conjecture, entry, logic } = this;
    const values = new Map<string, Int>();
    for (const { name, range } of conjecture.changes.quantities) {
      if (!conjecture.values.has(name)) continue;
      const value = logic.settled(this.after(rounds, conjecture.values.get(name)!), entry.path);
      entry.path.assume(inRange(value, range), PROVED.induction);
      values.set(name, value);
    }
    const contents = new Map<string, Contents>();
    for (const [store, apart] of this.apart) {
      const at = (key: Int, path: Path): Int => {
        const value = logic.settled(this.contentsAt(store, key, rounds, path), path);
        path.learn(implies(this.covers(store, key), inRange(value, WORDS)), PROVED.induction);
        return value;
      };
      contents.set(store, { at, apart });
    }
    return conjecture.changes.forget(entry, { values, contents });
  }

  /** That each closed form is right, by its name. */
  formsIn(now: Machine, rounds: Int): Map<string, Bool> {
    const { changes, values, contents, standIns } = this.conjecture;
    const { path } = now;
    const claims = new Map<string, Bool>();
    for (const { name, valueIn } of changes.quantities)
      if (values.has(name))
        claims.set(name, eq(valueIn(now), this.after(rounds, values.get(name)!)));
    const anyKey = variable(`#key${this.entry.openValues}`, WORDS);
    for (const store of contents.keys()) {
      if (rounds === 0n && this.after(0n, contents.get(store)!) === standIns.old) continue;
      const held = storesOf(now.world).get(store)!.read(anyKey, path);
      claims.set(
        store,
        implies(this.covers(store, anyKey), eq(held, this.contentsAt(store, anyKey, rounds, path))),
      );
    }
    return claims;
  }

  factsIn(now: Machine, rounds: Int): Bool[] {
    const { changes, unknowns, facts } = this.conjecture;
    if (facts.length === 0) return [];
    const values = [
      ...changes.quantities.map(({ name, valueIn }) => [name, valueIn(now)] as const),
      ...(this.setting.observe?.(now) ?? []).entries(),
    ];
    const present = values.flatMap(([name, value]): [Node, Term][] => {
      const standIn = unknowns.get(name);
      return standIn && isBool(standIn) === isBool(value) ? [[standIn, value]] : [];
    });
    return facts.map((fact) => this.after(rounds, fact, present));
  }

  /** That what the rounds have written is still a word, which rules out that a sum overflows. */
  wordsAfter(rounds: Int): Bool[] {
    const isWord = (store: string, key: Int): Bool =>
      implies(
        and(inRange(key, WORDS), this.covers(store, key)),
        inRange(this.contentsAt(store, key, rounds, this.entry.path), WORDS),
      );
    return [...this.apart.keys()].flatMap((store) =>
      (this.conjecture.written.get(store) ?? []).map((key) =>
        forall(rounds, (round) => isWord(store, this.after(round, key))),
      ),
    );
  }

  /** That all rounds before this one were completed. */
  historyBefore(rounds: Int): Bool[] {
    return this.conjecture.history.map((line) =>
      forall(rounds, (round) => this.after(round, line)),
    );
  }
}

/** An induction would take a value that a round leaves open to be the same in all rounds. */
function speaksOfOneRound(conjecture: Conjecture, since: OpenCount): boolean {
  const { standIns, unknowns, values, contents, facts, history } = conjecture;
  const someVary = (terms: Iterable<Term>, own: readonly Node[]): boolean =>
    [...terms].some((term) => variesBeside(own, term, since));
  return (
    someVary([...values.values(), ...history], [standIns.rounds]) ||
    someVary(contents.values(), Object.values(standIns)) ||
    someVary(facts, [standIns.rounds, ...unknowns.values()])
  );
}

const ROUNDS = '#rounds';

/** How many rounds each loop has made that a path with these conditions has skipped. */
export const roundsIn = (conditions: readonly Bool[]): Node[] =>
  subterms(conditions).filter(({ symbol }) => symbol.name.startsWith(ROUNDS));

function inductionOn(conjecture: Conjecture, entry: Machine, setting: LoopSetting): LoopInduction {
  if (speaksOfOneRound(conjecture, entry.openValues))
    throw new Stuck('what kact has guessed of a loop is no invariant');
  const hypothesis = new Hypothesis(conjecture, entry, setting);
  const { logic } = hypothesis;
  const path = entry.path as ClaimPath;
  const rounds = variable(`${ROUNDS}${entry.openValues}`, NATURALS);
  const measure = new InferredMeasure();
  // Widening hides the change from later paths, and the one that has shown it may be impossible.
  let hasGrown = false;
  const requireAt = (now: Machine, count: Int, others: readonly Bool[] = []): void => {
    const goals = [
      ...others,
      ...hypothesis.formsIn(now, count).values(),
      ...hypothesis.factsIn(now, count),
    ];
    for (const holds of goals)
      logic.require({ holds, statement: 'a loop keeps what kact has guessed of it' }, path);
  };
  return {
    begin() {
      requireAt(entry, 0n);
      path.name(rounds, 'rounds');
      const head = hypothesis.head(rounds);
      for (const fact of [
        ...hypothesis.factsIn(head, rounds),
        ...hypothesis.historyBefore(rounds),
        ...hypothesis.wordsAfter(rounds),
      ])
        path.assume(logic.settled(fact, path), PROVED.induction);
      return head;
    },
    comeBack(visit, now) {
      hasGrown ||= conjecture.changes.widen(visit, now);
      if (hasGrown) throw new Stuck('a loop changes more than kact has guessed');
      requireAt(
        now,
        add(rounds, 1n),
        conjecture.history.map((line) => hypothesis.after(rounds, line)),
      );
      if (!measure.covers(progressOf(visit, now), path as SymbolicPath, setting.mustEnd(now)))
        throw new Stuck('a loop may never end');
    },
  };
}

export interface Conjecturer {
  /** Asked at the head of a loop. Without a conjecture it is unrolled for another round. */
  conjecture(loop: CodeLoop, entry: Machine, setting: LoopSetting): Conjecture | undefined;
}

/** The rules for the loops of which the search has a conjecture. A look ahead, on another path, unrolls them. */
export const conjecturedLoops = (
  setting: LoopSetting,
  search: Conjecturer,
  path: Path,
): Extension =>
  summarisedLoops((loop) => (entry) => {
    const conjecture = entry.path === path ? search.conjecture(loop, entry, setting) : undefined;
    return conjecture && inductionOn(conjecture, entry, setting);
  });
