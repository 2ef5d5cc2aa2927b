// A view function in an expression. It is run on all its paths, and their results are joined into
// one value.
import { builtInRules } from '../../../rewrite-rules/simplify/index.ts';
import { either, isTerm, type Value } from '../../contract/values.ts';
import {
  type Assumption,
  type Bytes,
  InfeasiblePath,
  Machine,
  type Path,
  type Reason,
  run,
  type Semantics,
  Stuck,
} from '../../kernel/evm/index.ts';
import { assume, Facts, Simplifier } from '../../kernel/logic/rewrite/index.ts';
import {
  all,
  type Bool,
  choose,
  implies,
  type Int,
  intersect,
  isConstant,
  isNode,
  type Node,
  not,
  type Range,
  type SameSort,
  type Term,
  unknownsOf,
} from '../../kernel/term/index.ts';
import type { Party } from '../scene.ts';
import type { State } from './state.ts';

const MAX_CASES = 400;
const MAX_DEPTH = 48;
const MAX_STEPS = 2_000_000;
/** A view numbers the values that it leaves open from here, which tells them from all others. */
const FIRST_OPEN_VALUE = 7_000_000_000;
const OPEN_VALUE = /^#.*7000\d{6}/;

class Split extends Error {
  constructor(readonly condition: Node) {
    super();
  }
}

/**
 * One case of a view. It adds nothing to the path that asked, so it may speak of bound variables.
 */
class Case implements Path {
  constructor(
    private readonly outer: Path,
    readonly taken: readonly Bool[] = [],
    private readonly decisions: ReadonlyMap<Node, boolean> = new Map(),
    private readonly local = new Simplifier({ rules: builtInRules }, Facts.none),
  ) {}

  /** Nothing if the case is impossible. */
  given(asked: Node, truth: boolean): Case | undefined {
    const condition = this.simplify<Bool>(truth ? asked : not(asked));
    const local = assume(this.local, condition);
    return (
      local &&
      new Case(
        this.outer,
        [...this.taken, condition],
        new Map(this.decisions).set(asked, truth),
        local,
      )
    );
  }

  simplify<T extends Term>(term: T): SameSort<T> {
    return this.local.simplify(this.outer.simplify(term) as Term) as SameSort<T>;
  }

  range(term: Int): Range {
    return intersect(this.outer.range(term), this.local.range(this.simplify(term)));
  }

  holds(condition: Bool): boolean {
    const simplified = this.simplify(condition);
    return isNode(simplified) ? this.outer.holds(implies(all(this.taken), simplified)) : simplified;
  }

  decide(condition: Bool): boolean {
    const known = isNode(condition) ? this.decisions.get(condition) : condition;
    if (known !== undefined) return known;
    if (this.holds(condition)) return true;
    if (this.holds(not(condition))) return false;
    throw new Split(condition as Node);
  }

  constantOf(term: Int, purpose: string): bigint {
    const simplified = this.simplify(term);
    if (!isConstant(simplified)) throw new Stuck(`${purpose} is not known`);
    return simplified;
  }

  unwrapped(term: Int): Int {
    return this.simplify(term);
  }

  /** Leaving out no run is on the safe side. */
  assume(condition: Bool): void {
    if (condition === false) throw new InfeasiblePath();
  }

  learn(fact: Bool, reason: Reason): void {
    this.outer.learn(implies(all(this.taken), fact), reason);
  }

  relyOn(assumption: Assumption): void {
    this.outer.relyOn(assumption);
  }
}

export interface ViewCall {
  /** As the user wrote it. */
  readonly text: string;
  readonly party: Party;
  readonly data: Bytes;
  readonly read: (output: Bytes, path: Path) => Value;
}

/** The value means nothing where the view fails, and is absent if it always does. */
export interface ViewResult {
  readonly succeeds: Bool;
  readonly value?: Value;
}

export function runView(
  { text, party: { address }, data, read }: ViewCall,
  { world, environment }: State,
  semantics: Semantics,
  path: Path,
): ViewResult {
  let cases = 0;
  const follow = (from: Machine, own: Case | undefined): ViewResult | undefined => {
    if (!own) return undefined;
    if (++cases > MAX_CASES || own.taken.length > MAX_DEPTH)
      throw new Stuck(`\`${text}\` has too many cases to stand in an expression`);
    const machine = from.clone(own);
    try {
      run(machine, MAX_STEPS);
    } catch (error) {
      if (error instanceof InfeasiblePath) return undefined;
      if (!(error instanceof Split)) throw error;
      const [yes, no] = [true, false].map((truth) =>
        follow(machine, own.given(error.condition, truth)),
      );
      if (!yes || !no) return yes ?? no;
      const condition = own.simplify<Bool>(error.condition);
      const value =
        yes.value === undefined || no.value === undefined
          ? (yes.value ?? no.value)
          : either(condition, yes.value, no.value, path);
      if (unknownsOf(condition).some(({ symbol }) => OPEN_VALUE.test(symbol.name)))
        throw unsteady();
      return { succeeds: choose(condition, yes.succeeds, no.succeeds), value };
    }
    if (!machine.outcome) throw new Stuck(`\`${text}\` takes more than ${MAX_STEPS} steps`);
    if (machine.outcome.status !== 'success') return { succeeds: false };
    const value = read(machine.outcome.output, own);
    const parts = isTerm(value)
      ? [value]
      : machine.openValues === FIRST_OPEN_VALUE
        ? []
        : machine.outcome.output.words(own);
    if (!parts || parts.flatMap(unknownsOf).some(({ symbol }) => OPEN_VALUE.test(symbol.name)))
      throw unsteady();
    return { succeeds: true, value };
  };
  const unsteady = (): Stuck =>
    new Stuck(
      `\`${text}\` depends on code that is not known, or on gas; declare the account that it reads, or summarise the call`,
    );
  const message = {
    caller: 0n,
    address,
    value: 0n,
    isStatic: true,
    gas: 'ample',
    stipend: 0n,
    depth: 0n,
    paysValue: false,
  } as const;
  const machine = new Machine(
    semantics,
    environment,
    world,
    { ...message, kind: 'call', codeAddress: address, data, returnArea: [0n, 0n] },
    path,
  );
  machine.openValues = FIRST_OPEN_VALUE;
  return follow(machine, new Case(path)) ?? { succeeds: false };
}
