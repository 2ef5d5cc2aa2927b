// A project's lemma files, sorted into definitions and lemmas.
import { host } from '#host';
import { catching, describeLocation, InputError } from '../../base/input-error.ts';
import { locate, type SourceFile, textOf } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import type { Lemma, LemmaReading, SkippedRule } from '../../spec/lemma.ts';
import type { Definition } from './definition.ts';
import { Definitions, isMarkedAsLemma } from './definitions.ts';
import { ARGUMENT_FUNCTIONS, formOf, leadingName } from './parse/forms.ts';
import { type LemmaOptions, type LemmaSource, loadSources } from './sources.ts';
import type { LemmaItem, RuleSyntax, Unreadable } from './syntax.ts';
import { hasAttribute, translateLemma } from './translate.ts';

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

function refuseUnknownAttributes({ attributes }: RuleSyntax): void {
  const unknown = attributes.find(({ name }) => !ATTRIBUTES.includes(name));
  if (unknown)
    throw new InputError(
      `unknown attribute \`${unknown.name}\`.${didYouMean(unknown.name, ATTRIBUTES)}`,
      unknown.span,
    );
}

export class LemmaFiles implements LemmaReading {
  readonly definitions: Definitions;
  readonly sources: readonly LemmaSource[];
  private readonly names = new Map<RuleSyntax, string>();
  private readonly named = new Map<string, RuleSyntax>();
  private readonly statements = new Set<RuleSyntax>();
  private readonly unread: SkippedRule[] = [];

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
    for (const syntax of this.definitions.checks.takeOutLemmas()) this.statements.add(syntax);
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
      .filter((production) => !hasAttribute(production, 'smtlib'));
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

  translate(): { lemmas: Lemma[]; skipped: SkippedRule[] } {
    const skipped = [...this.unread];
    const lemmas = this.sources.flatMap((source) =>
      source.items.flatMap((syntax) => {
        if ((syntax.kind !== 'rule' && syntax.kind !== 'claim') || !this.statements.has(syntax))
          return [];
        return catching(
          () => [translateLemma(syntax, this.names.get(syntax)!, source, this.definitions)],
          (fault) => {
            if (!source.isForK) throw fault;
            skipped.push({ span: syntax.span, reason: fault.message });
            return [];
          },
        );
      }),
    );
    return { lemmas, skipped };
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
      if (own.has(definition.production.span.file.path))
        this.definitions.checks.checkWithBody(definition);
  }
}
