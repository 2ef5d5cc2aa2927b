// The search for lines that make an induction go through, by Houdini's method: assume all candidates,
// drop each that some step may break, and repeat. It is not trusted, since what it finds is then
// proved as any invariant is.
import { spelled } from '../base/span.ts';
import { abiTypeName } from '../contract/abi.ts';
import type { Budget } from '../kernel/logic/smt/index.ts';
import type { ProofSettings } from '../kernel/proof/index.ts';
import type { Candidates } from '../lower/protocol/candidates.ts';
import { type InvariantSetting, mayWrite } from '../lower/protocol/invariant-claims.ts';
import type { InvariantPlan, Plan } from '../lower/protocol/plan.ts';
import { proveAtOnce } from '../search/index.ts';
import { type Expr, mentionsOf } from '../spec/expression.ts';
import { type Step, stepsOf } from './steps.ts';

/**
 * Some of the candidates, added to an invariant. For `x <= 100` they may be the one fact
 * `pending <= 100`, without which `x = pending` breaks it. A property starts from an invariant with
 * no lines, and gets relations such as `nonce >= old(nonce)`.
 */
export class Support {
  constructor(
    private readonly base: InvariantPlan,
    private readonly candidates: Candidates,
    readonly lines: readonly Expr[] = [...candidates.facts, ...candidates.relations],
  ) {}

  with(lines: readonly Expr[]): Support {
    return new Support(this.base, this.candidates, lines);
  }

  get ownLines(): Expr[] {
    return [...this.base.holds, ...(this.base.duringCalls ?? [])];
  }

  private get facts(): Expr[] {
    return this.candidates.facts.filter((line) => this.lines.includes(line));
  }

  private get relations(): Expr[] {
    return this.candidates.relations.filter((line) => this.lines.includes(line));
  }

  private get variables(): Plan['variables'] {
    return this.candidates.variables.filter(({ name }) =>
      this.lines.some((line) => mentionsOf(line).has(name)),
    );
  }

  get plan(): InvariantPlan {
    const { base, facts, relations } = this;
    const { holds, duringCalls = holds } = base;
    const isSameDuringCalls = !base.duringCalls && relations.length === 0;
    return {
      ...base,
      variables: [...new Set([...base.variables, ...this.variables])],
      holds: [...holds, ...facts],
      duringCalls: isSameDuringCalls ? undefined : [...duringCalls, ...facts, ...relations],
    };
  }

  /** As an invariant that the supported spec can list under `using`. */
  toString(): string {
    const { base, facts, relations } = this;
    const section = (header: string, lines: readonly string[]): string[] =>
      lines.length > 0 ? [header, ...lines.map((line) => `    ${line}`)] : [];
    const nameOf = ({ name }: { readonly name: string }): string => name;
    const declared = base.accounts.filter(({ contracts }) => contracts.length < 2);
    const listed = base.accounts.filter((account) => !declared.includes(account));
    const used = [...(base.holds.length > 0 ? [base] : []), ...base.uses];
    return [
      `invariant ${base.name.split('.').at(-1)}-support of ${base.contract.name}`,
      ...section('for all', [
        ...declared.map(
          ({ name, contracts }) => `${name} : address ${contracts[0]?.name ?? 'EOA'}`,
        ),
        ...this.variables.map(({ name, type }) => `${name} : ${abiTypeName(type)}`),
      ]),
      ...section(
        'callees',
        listed.map(({ name, contracts }) => `${name} : ${contracts.map(nameOf).join(', ')}`),
      ),
      ...section('holds', facts.length > 0 ? facts.map(spelled) : ['true']),
      ...section('during calls', relations.length > 0 ? [...facts, ...relations].map(spelled) : []),
      ...section('using', used.map(nameOf)),
    ].join('\n');
  }
}

const GLANCE_SECONDS = 0.1;

const mayChange = ({ move }: Step): boolean => !move || mayWrite(move);

export class Sifter {
  constructor(
    private readonly settingOf: (plan: InvariantPlan) => InvariantSetting,
    private readonly settings: ProofSettings & { readonly budget: Budget },
  ) {}

  /** Those of the lines that the step is not seen to break, given the support. */
  private kept(
    lines: readonly Expr[],
    step: Step,
    setting: InvariantSetting,
    seconds = Infinity,
  ): Expr[] {
    const sieve = new Set(lines);
    const budget = this.settings.budget.atMost(seconds);
    proveAtOnce(step.claim({ ...setting, sieve }), { ...this.settings, budget });
    return [...sieve];
  }

  /** The setting of the steps that began with `first`, with other lines. */
  private given({ plan }: Support, first: InvariantSetting): InvariantSetting {
    return { ...this.settingOf(plan), ownCalls: first.ownCalls };
  }

  /**
   * The lines that survive one pass over the steps, with so many seconds of work for each. Nothing
   * if none does, or if the invariant's own lines do not.
   */
  private sifted(all: Support, secondsFor: (step: Step) => number): Support | undefined {
    let support = all;
    const first = this.settingOf(all.plan);
    for (const step of stepsOf(first)) {
      if (!mayChange(step) || secondsFor(step) === 0) continue;
      const { ownLines, lines } = support;
      const kept = this.kept(
        [...ownLines, ...lines],
        step,
        this.given(support, first),
        secondsFor(step),
      );
      const isHopeless = ownLines.some((line) => !kept.includes(line));
      support = support.with(lines.filter((line) => kept.includes(line)));
      if (isHopeless || support.lines.length === 0 || this.settings.budget.isSpent)
        return undefined;
    }
    return support;
  }

  /**
   * The lines that survive a glance at each function. The simple ones take out most lines, and with
   * all of them a function that loops or calls out would use up the budget.
   */
  likelyPart(all: Support): Support | undefined {
    return this.sifted(all, ({ isOwnCall }) => (isOwnCall ? 0 : GLANCE_SECONDS));
  }

  /** The largest part that is inductive. */
  inductivePart(all: Support): Support | undefined {
    const support = this.sifted(all, () => Infinity);
    return support && support.lines.length < all.lines.length
      ? this.inductivePart(support)
      : support;
  }

  /** `needed`, and as few lines of an inductive support as keep them and the invariant's own. */
  leastPart(inductive: Support, needed: readonly Expr[] = []): Support {
    const support = inductive.with(needed);
    const first = this.settingOf(support.plan);
    const goals = [...support.ownLines, ...needed];
    for (const step of stepsOf(first)) {
      if (!mayChange(step)) continue;
      const suffices = (lines: readonly Expr[]): boolean =>
        this.kept(goals, step, this.given(support.with(lines), first)).length === goals.length;
      const more = leastAddition(needed, inductive.lines, suffices);
      if (this.settings.budget.isSpent) return inductive;
      if (more.length > 0) return this.leastPart(inductive, [...needed, ...more]);
    }
    return support;
  }
}

/**
 * The lines to add for `suffices` to hold, found by halving. Earlier lines are preferred, and all of
 * them together are taken to suffice.
 */
export function leastAddition(
  given: readonly Expr[],
  lines: readonly Expr[],
  suffices: (lines: readonly Expr[]) => boolean,
): Expr[] {
  const added: Expr[] = [];
  let others = lines.filter((line) => !given.includes(line));
  while (others.length > 0 && !suffices([...given, ...added])) {
    let [tooFew, enough] = [0, others.length];
    while (enough - tooFew > 1) {
      const middle = (tooFew + enough) >> 1;
      if (suffices([...given, ...added, ...others.slice(0, middle)])) enough = middle;
      else tooFew = middle;
    }
    added.push(others[enough - 1]);
    others = others.slice(0, enough - 1);
  }
  return added;
}
