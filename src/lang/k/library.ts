// A project's lemma files as one library. A lemma is checked when a proof first wants it, so one
// that is never used costs little.
import { TABLES } from '../../../rewrite-rules/evm/index.ts';
import { host } from '#host';
import { builtInRules } from '../../../rewrite-rules/simplify/index.ts';
import { describeLocation, InputError } from '../../base/input-error.ts';
import { locate, type SourceFile, type Span, textOf } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { uncounted } from '../../base/work.ts';
import type { Rule } from '../../kernel/logic/rewrite/index.ts';
import { type Effort, RulesWithLemmas } from '../../kernel/logic/smt/index.ts';
import { isProved, type Outcome, type ProofSettings } from '../../kernel/proof/index.ts';
import { type Node, sharedByProofs, subterms } from '../../kernel/term/index.ts';
import { checkLemma, type Depth } from './check.ts';
import { type Definition, Definitions, isMarkedAsLemma } from './definitions.ts';
import { type Equation, equationOf } from './equation.ts';
import { ARGUMENT_FUNCTIONS, formOf, leadingName } from './parse/forms.ts';
import { rulesOf, triggersOf } from './patterns.ts';
import { type LemmaOptions, type LemmaSource, loadSources } from './sources.ts';
import type { LemmaItem, RuleSyntax, Unreadable } from './syntax.ts';
import { type Instantiable, theoryOf } from './theory.ts';

export interface Lemma {
  readonly name: string;
  readonly syntax: RuleSyntax;
  readonly source: LemmaSource;
  readonly equation: Equation;
  readonly isTrusted: boolean;
}

/** A lemma that no proof may use. */
export interface UnusableLemma {
  readonly name: string;
  readonly reason: string;
}

/** A rule of a file written for K that kact cannot read. */
export interface SkippedRule {
  readonly span: Span;
  readonly reason: string;
}

const ATTRIBUTES = [
  'simplification',
  'trusted',
  'smt-lemma',
  'concrete',
  'symbolic',
  'macro',
  'macro-rec',
  'alias',
  'alias-rec',
  'owise',
  'priority',
  'label',
  'anywhere',
  'comm',
  'preserves-definedness',
  'UNIQUE_ID',
];

/** As in `#Vat.dai`. */
const SLOT = /^#\w+\.\w/;

const has = ({ attributes }: Pick<RuleSyntax, 'attributes'>, name: string): boolean =>
  attributes.some((attribute) => attribute.name === name);

function refuseUnknownAttributes({ attributes }: RuleSyntax): void {
  const unknown = attributes.find(({ name }) => !ATTRIBUTES.includes(name));
  if (unknown)
    throw new InputError(
      `unknown attribute \`${unknown.name}\`.${didYouMean(unknown.name, ATTRIBUTES)}`,
      unknown.span,
    );
}

/** The variables that `concrete` or `symbolic` names; all of them if it names none. */
function variablesMarked(
  mark: string,
  { syntax, equation: { variables } }: Pick<Lemma, 'syntax' | 'equation'>,
): Node[] {
  return syntax.attributes
    .filter(({ name }) => name === mark)
    .flatMap(
      ({ argument, span }) =>
        argument?.split(',').map((name) => {
          const found = variables.find(({ symbol }) => symbol.name === name.trim());
          if (!found) throw new InputError(`the rule has no variable \`${name.trim()}\``, span);
          return found;
        }) ?? variables,
    );
}

export function namesOf(used: readonly Lemma[]): Pick<Outcome, 'lemmas' | 'trustedLemmas'> {
  const [lemmas, trustedLemmas] = [used, used.filter(({ isTrusted }) => isTrusted)].map((list) =>
    list.map(({ name }) => name).sort(),
  );
  return { lemmas, trustedLemmas };
}

export class Library {
  readonly definitions: Definitions;
  readonly sources: readonly LemmaSource[];
  private readonly names = new Map<RuleSyntax, string>();
  private readonly named = new Map<string, RuleSyntax>();
  private readonly statements = new Set<RuleSyntax>();
  private readonly unread: SkippedRule[] = [];
  private readonly outcomes = new Map<Lemma, { depth: Depth; outcome: Outcome }>();
  private readonly forms = new Map<Lemma, Instantiable & { rules: Rule[] }>();
  /** The lemmas that proofs have asked for. */
  readonly asked = new Set<Lemma>();
  private readonly ruleSets = new WeakMap<readonly Lemma[], RulesWithLemmas>();
  private plain?: readonly Lemma[];
  private readonly readOnce = sharedByProofs(() => this.read());
  /** The time limit for each lemma. */
  timeout?: number;

  constructor(files: readonly SourceFile[], options: LemmaOptions = {}) {
    this.definitions = new Definitions(options.klab ?? false);
    this.sources = loadSources(files, options);
    for (const item of this.sources.flatMap(({ items }) => items)) {
      if (item.kind === 'syntax')
        for (const production of item.productions)
          this.definitions.declare(production, item.sort.name);
    }
    if (options.klab)
      for (const item of this.sources.filter(({ isForK }) => isForK).flatMap(({ items }) => items))
        this.implyFormOf(item);
    const overridden = this.definedForK();
    for (const source of this.sources) {
      for (const item of source.items) {
        if (
          source.isShipped &&
          item.kind === 'rule' &&
          this.definitions.usedIn(item.left).some((used) => overridden.has(used))
        )
          continue;
        if (item.kind === 'unreadable') this.skip(item, source);
        else if (item.kind !== 'syntax') this.take(item, source);
      }
    }
    this.definitions.refuseLostCases();
    for (const syntax of this.definitions.takeOutLemmas()) this.statements.add(syntax);
  }

  /**
   * Rules for a type of argument, and for a slot, have a meaning in klab that kact's own must not
   * replace.
   */
  private implyFormOf(item: LemmaItem): void {
    if (item.kind !== 'rule' && !(item.kind === 'unreadable' && item.keyword === 'rule')) return;
    const head =
      item.kind === 'unreadable' ? item.head : leadingName(formOf(item.left)?.form ?? '');
    const sort = ARGUMENT_FUNCTIONS.get(head ?? '');
    const type =
      sort && new RegExp(String.raw`${head}\s*\(\s*(#\w+)\s*\(`).exec(textOf(item.span))?.[1];
    if (type) this.definitions.imply(`${head}(${type}(_))`, sort, item.span);
    else if (item.kind === 'rule' && SLOT.test(head ?? ''))
      this.definitions.imply(formOf(item.left)!.form, 'Int', item.span);
  }

  /**
   * The functions that a file for K gives rules for and no SMT name. Its rules then take the place
   * of any in kact's libraries.
   */
  private definedForK(): Set<Definition | undefined> {
    const items = this.sources.filter(({ isForK }) => isForK).flatMap((source) => source.items);
    const declared = items
      .flatMap((item) => (item.kind === 'syntax' ? item.productions : []))
      .filter((production) => !has(production, 'smtlib'));
    const ruled = new Set(
      items.map(
        (item) => item.kind === 'rule' && !isMarkedAsLemma(item) && this.definitions.of(item.left),
      ),
    );
    return new Set(
      declared
        .map(({ form }) => this.definitions.get(form))
        .filter((definition) => ruled.has(definition)),
    );
  }

  private take(syntax: RuleSyntax, source: LemmaSource): void {
    if (!source.isForK) refuseUnknownAttributes(syntax);
    const { line } = locate(syntax.span);
    const place = `${host.paths.basename(source.file.path)}:${line}`;
    const label = syntax.label?.name;
    const namesake = label === undefined ? undefined : this.named.get(label);
    if (
      namesake &&
      !source.isForK &&
      namesake.span.file.path === source.file.path &&
      namesake.module === syntax.module
    ) {
      throw new InputError(
        `there is already a rule labelled ${label}, at ${describeLocation(locate(namesake.span))}`,
        syntax.label!.span,
      );
    }
    const choices = label
      ? [label, `${syntax.module ?? host.paths.basename(source.file.path)}.${label}`, place]
      : [place];
    const name =
      choices.find((choice) => !this.named.has(choice)) ?? describeLocation(locate(syntax.span));
    this.names.set(syntax, name);
    this.named.set(name, syntax);
    // In K a function with an SMT name is described by axioms. Where kact's library defines it,
    // these are lemmas about that definition.
    const defined = this.definitions.of(syntax.left)?.clauses[0]?.syntax.span.file.path;
    const isAboutShipped =
      source.isForK &&
      this.sources.some(({ file, isShipped }) => isShipped && file.path === defined);
    if (isAboutShipped || !this.definitions.add(syntax, name, source.isForK))
      this.statements.add(syntax);
  }

  /** A rule that may define a function is never skipped: the function then has no meaning. */
  private skip(item: Unreadable, { isForK }: LemmaSource): void {
    const error = new InputError(item.error.message, item.error.span);
    if (!isForK) throw error;
    if (item.keyword === 'rule' || item.keyword === 'claim')
      this.unread.push({ span: item.span, reason: error.message });
    const { head = '' } = item;
    const mayDefine = !isMarkedAsLemma(item) || ARGUMENT_FUNCTIONS.has(head) || SLOT.test(head);
    if (item.keyword === 'rule' && head !== '' && mayDefine) this.definitions.refuse(head, error);
    if (item.keyword === 'syntax') this.refuseDeclaredBy(item, error);
  }

  /**
   * A function whose declaration was skipped must not pass for a variable, or for the built-in
   * function of its name.
   */
  private refuseDeclaredBy({ span }: Unreadable, fault: InputError): void {
    const names = new Set(textOf(span).match(/[#\w.]+/g));
    for (const item of this.sources.flatMap(({ items }) => items)) {
      const use = item.kind === 'rule' && !isMarkedAsLemma(item) ? formOf(item.left) : undefined;
      const head = use && leadingName(use.form);
      if (!head || !names.has(head) || this.definitions.get(use.form)) continue;
      this.definitions.declare(
        {
          items: [],
          form: use.form,
          head,
          argumentSorts: use.args.map(() => 'Int'),
          attributes: [],
          span,
        },
        'Int',
      );
      this.definitions.refuse(head, fault);
    }
  }

  /** Lemmas and claims, each after those that it may build on. */
  get lemmas(): readonly Lemma[] {
    return this.readOnce();
  }

  private read(): Lemma[] {
    return this.sources.flatMap((source) =>
      source.items.flatMap((syntax) => {
        if ((syntax.kind !== 'rule' && syntax.kind !== 'claim') || !this.statements.has(syntax))
          return [];
        try {
          const lemma = {
            name: this.names.get(syntax)!,
            syntax,
            source,
            equation: equationOf(syntax, this.definitions),
            isTrusted: has(syntax, 'trusted'),
          };
          if (syntax.kind === 'rule') this.forms.set(lemma, this.formsOf(lemma));
          return [lemma];
        } catch (error) {
          if (!(error instanceof InputError && source.isForK)) throw error;
          this.unread.push({ span: syntax.span, reason: error.message });
          return [];
        }
      }),
    );
  }

  /** Without the hints of files that were written for K. */
  get withoutHints(): readonly Lemma[] {
    return (this.plain ??= this.lemmas.filter(({ source }) => !source.isForK));
  }

  get skipped(): readonly SkippedRule[] {
    // Reading the lemmas finds the rest of them.
    this.readOnce();
    return this.unread;
  }

  /**
   * Throws the fault of the first definition that has one. Those of files for K wait until they are
   * used.
   */
  checkDefinitions(): void {
    const own = new Set(
      this.sources
        .filter(({ isForK, isShipped }) => !isForK && !isShipped)
        .map(({ file }) => file.path),
    );
    for (const definition of this.definitions.all)
      if (own.has(definition.production.span.file.path)) this.definitions.checkWithBody(definition);
  }

  private formsOf(lemma: Lemma): Instantiable & { rules: Rule[] } {
    const { name, syntax, equation, isTrusted } = lemma;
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
      concrete: variablesMarked('concrete', lemma),
      symbolic: variablesMarked('symbolic', lemma),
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
      isStanding: isAxiom || has(syntax, 'smt-lemma'),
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
      lemma.syntax.kind === 'claim'
        ? this.lemmas
        : this.lemmas.slice(0, this.lemmas.indexOf(lemma));
    const [alone, withLemmas] = [[], earlier].map((lemmas) =>
      this.settings({ tables: TABLES, timeout: this.timeout }, lemmas),
    );
    const found = uncounted(() =>
      checkLemma({ ...lemma, definitions: this.definitions, alone, withLemmas, effort }, depth),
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
      lemma.source.isForK && !lemma.isTrusted ? 'quick' : 'full',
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
