// A project's lemmas as rewrite rules. A lemma is checked when a proof first wants it, so one that
// is never used costs little.
import { TABLES } from '../../../rewrite-rules/evm/index.ts';
import { builtInRules } from '../../../rewrite-rules/simplify/index.ts';
import { catching } from '../../base/input-error.ts';
import { uncounted } from '../../base/work.ts';
import type { Rule } from '../../kernel/logic/rewrite/index.ts';
import { type Effort, RulesWithLemmas } from '../../kernel/logic/smt/index.ts';
import { isProved, type Outcome, type ProofSettings } from '../../kernel/proof/index.ts';
import { Node, sharedByProofs, subterms } from '../../kernel/term/index.ts';
import { type Equation, equationOf } from '../../lower/lemma.ts';
import type { Lemma, LemmaReading, SkippedRule } from '../../spec/lemma.ts';
import { checkLemma, type Depth } from './check.ts';
import { rulesOf, triggersOf } from './patterns.ts';
import { type Instantiable, theoryOf } from './theory.ts';

/** A lemma that no proof may use. */
export interface UnusableLemma {
  readonly name: string;
  readonly reason: string;
}

export function namesOf(used: readonly Lemma[]): Pick<Outcome, 'lemmas' | 'trustedLemmas'> {
  const [lemmas, trustedLemmas] = [used, used.filter(({ isTrusted }) => isTrusted)].map((list) =>
    list.map(({ name }) => name).sort(),
  );
  return { lemmas, trustedLemmas };
}

export class LemmaLibrary<Reading extends LemmaReading = LemmaReading> {
  private readonly outcomes = new Map<Lemma, { depth: Depth; outcome: Outcome }>();
  private readonly equations = new Map<Lemma, Equation>();
  private readonly forms = new Map<Lemma, Instantiable & { rules: Rule[] }>();
  /** The lemmas that proofs have asked for. */
  readonly asked = new Set<Lemma>();
  private readonly ruleSets = new WeakMap<readonly Lemma[], RulesWithLemmas>();
  private readonly readOnce = sharedByProofs(() => this.read());
  /** The time limit for each lemma. */
  timeout?: number;

  constructor(readonly files: Reading) {}

  get definitions(): Reading['definitions'] {
    return this.files.definitions;
  }

  get lemmas(): readonly Lemma[] {
    return this.readOnce().lemmas;
  }

  get withoutHints(): readonly Lemma[] {
    return this.readOnce().withoutHints;
  }

  get skipped(): readonly SkippedRule[] {
    return this.readOnce().skipped;
  }

  private read(): { lemmas: Lemma[]; withoutHints: Lemma[]; skipped: SkippedRule[] } {
    const translated = this.files.translate();
    const skipped = [...translated.skipped];
    for (const lemma of translated.lemmas) {
      const equation = catching<Equation | undefined>(
        () => equationOf(lemma, this.definitions),
        (fault) => {
          if (lemma.origin !== 'hint') throw fault;
          skipped.push({ span: lemma.span, reason: fault.message });
          return undefined;
        },
      );
      if (equation) this.equations.set(lemma, equation);
      if (equation && lemma.kind === 'rule') this.forms.set(lemma, this.formsOf(lemma, equation));
    }
    const lemmas = [...this.equations.keys()];
    return { lemmas, withoutHints: lemmas.filter(({ origin }) => origin !== 'hint'), skipped };
  }

  private formsOf(lemma: Lemma, equation: Equation): Instantiable & { rules: Rule[] } {
    const { name, isTrusted } = lemma;
    const marked = (names: readonly string[]): Node[] =>
      equation.variables.filter(({ symbol }) => names.includes(symbol.name));
    const restsOnTrust = (): boolean => this.behind([name]).some((used) => used.isTrusted);
    const status = {
      get isTrusted(): boolean {
        return restsOnTrust();
      },
      isUsable: () =>
        this.asked.add(lemma) &&
        this.whyUnusable(lemma, isTrusted ? 'refutation' : 'proof') === undefined,
    };
    const options = {
      concrete: marked(lemma.concrete),
      symbolic: marked(lemma.symbolic),
      lemma: status,
    };
    const isAxiom =
      isTrusted &&
      subterms([equation.holds]).some(({ symbol }) => this.definitions.arbitrary.has(symbol.name));
    const rules = rulesOf(name, equation, options, !isTrusted);
    return {
      equation,
      rules,
      triggers: triggersOf(name, equation, status),
      isProved: !isTrusted,
      isStanding: isAxiom || lemma.isForSolver,
      isAxiom,
    };
  }

  /**
   * The settings with the definitions and the given lemmas. `unfoldsEagerly` unfolds recursion
   * wherever a case is known to apply.
   */
  settings(base: ProofSettings, lemmas = this.lemmas, unfoldsEagerly = false): ProofSettings {
    const forms = lemmas.flatMap((lemma) => this.forms.get(lemma) ?? []);
    const recursive = this.definitions.admitRecursive();
    if (forms.length + recursive.size === 0) return base;
    if (!this.ruleSets.has(lemmas)) {
      const rules = [
        ...forms.flatMap((form) => form.rules),
        ...[...recursive.values()].flatMap((owner) => owner.unfoldings(unfoldsEagerly)),
      ];
      this.ruleSets.set(
        lemmas,
        new RulesWithLemmas([...rules, ...builtInRules.rules], theoryOf(forms, recursive)),
      );
    }
    return { ...base, rules: this.ruleSets.get(lemmas) };
  }

  /** The named lemmas, which a proof has used, and those that they were proved from. */
  behind(names: readonly string[]): Lemma[] {
    const named = (wanted: readonly string[]): Lemma[] =>
      this.lemmas.filter(({ name }) => wanted.includes(name));
    return [
      ...new Set(
        named(names).flatMap((lemma) =>
          lemma.isTrusted ? [lemma] : [lemma, ...named(this.check(lemma).lemmas)],
        ),
      ),
    ];
  }

  check(lemma: Lemma, depth: Depth = 'proof', effort: Effort = 'full'): Outcome {
    const known = this.outcomes.get(lemma);
    if (
      known &&
      (known.depth === depth ||
        known.depth === 'proof' ||
        depth === 'tests' ||
        known.outcome.verdict === 'refuted')
    )
      return known.outcome;
    const earlier =
      lemma.kind === 'claim' ? this.lemmas : this.lemmas.slice(0, this.lemmas.indexOf(lemma));
    const [alone, withLemmas] = [[], earlier].map((lemmas) =>
      this.settings({ tables: TABLES, timeout: this.timeout }, lemmas),
    );
    const found = uncounted(() =>
      checkLemma(
        {
          lemma,
          equation: this.equations.get(lemma)!,
          definitions: this.definitions,
          alone,
          withLemmas,
          effort,
        },
        depth,
      ),
    );
    const outcome = { ...found, ...namesOf(this.behind(found.lemmas)) };
    this.outcomes.set(lemma, { depth, outcome });
    return outcome;
  }

  private whyUnusable(lemma: Lemma, depth: Depth): string | undefined {
    // A hint is only worth having if it is quick to prove.
    const { verdict, reason, counterexample } = this.check(
      lemma,
      depth,
      lemma.origin === 'hint' && !lemma.isTrusted ? 'quick' : 'full',
    );
    if (verdict === 'refuted')
      return `refuted${counterexample!.state.map(({ name, value }, i) => `${i === 0 ? ' at' : ','} ${name} = ${value}`).join('')}`;
    return isProved({ verdict }) || lemma.isTrusted || this.outcomes.get(lemma)!.depth === 'tests'
      ? undefined
      : `not proved: ${reason}`;
  }

  /**
   * Of the lemmas that a proof asked for, and of the others those that fail on the first values
   * tried.
   */
  unusable(lemmas: readonly Lemma[]): UnusableLemma[] {
    return lemmas.flatMap((lemma) => {
      const reason = this.whyUnusable(lemma, 'tests');
      return reason === undefined ? [] : [{ name: lemma.name, reason }];
    });
  }
}
