// What `syntax` declares and rules define, as a vocabulary for specs and lemmas.
import { describeLocation, InputError } from '../../base/input-error.ts';
import { locate, type Span, textOf } from '../../base/span.ts';
import { toNumber, type Value } from '../../contract/values.ts';
import {
  apply,
  BITS,
  type Bool,
  implies,
  type Int,
  INTEGERS,
  ne,
  type Node,
  type Symbol,
} from '../../kernel/term/index.ts';
import { type DefinedFunctions, Evaluator, meaningless } from '../../spec/evaluate.ts';
import type { Expr, ExprOf } from '../../spec/expression.ts';
import { ruleEvaluator } from '../../spec/lemma.ts';
import { RecursiveFunction } from '../../spec/recursion.ts';
import { builtIns, isBuiltInConstant } from '../act/built-ins.ts';
import { operandsOf } from '../act/names.ts';
import { Names, type Vocabulary } from '../act/resolve.ts';
import type { Expression } from '../act/syntax.ts';
import {
  applyClauses,
  type Clause,
  coverageOf,
  firstApplying,
  overrides,
  standingOf,
} from './clauses.ts';
import { DefinitionChecks } from './definition-checks.ts';
import { type Definition, isTermSort, labelOf } from './definition.ts';
import { resolveKBuiltIn } from './k-built-ins.ts';
import { formOf, leadingName } from './parse/forms.ts';
import type { Production, RuleSyntax } from './syntax.ts';

const LEMMA_ATTRIBUTES = new Set(['simplification', 'trusted', 'smt-lemma']);

export const isMarkedAsLemma = ({ attributes }: Pick<RuleSyntax, 'attributes'>): boolean =>
  attributes.some(({ name }) => LEMMA_ATTRIBUTES.has(name));

export class Definitions implements Vocabulary, DefinedFunctions {
  private readonly byForm = new Map<string, Definition>();
  /** The rules for a declared form whose left side is no pattern that kact can match. */
  private readonly unmatchable: Omit<Clause, 'patterns' | 'resolve'>[] = [];
  /** By the name that an unreadable rule begins with, whether or not a declaration has it. */
  private readonly unreadable = new Map<string, InputError>();
  /** The names of the symbols that stand for functions without rules. */
  readonly arbitrary = new Set<string>();

  readonly checks = new DefinitionChecks(this);

  constructor(private readonly isKlab: boolean) {}

  namesWith(variables: readonly string[]): Names {
    return new Names(undefined, [this, builtIns]).variables(variables);
  }

  /** For the text of a rule, in which each of the nodes goes by its name. */
  reading(variables: readonly Node[]): { names: Names; evaluator: Evaluator } {
    return {
      names: this.namesWith(variables.map(({ symbol }) => symbol.name)),
      evaluator: ruleEvaluator(variables, this),
    };
  }

  get all(): Definition[] {
    return [...this.byForm.values()];
  }

  get(form: string): Definition | undefined {
    return this.byForm.get(form);
  }

  of(expression: Expression): Definition | undefined {
    return this.byForm.get(formOf(expression)?.form ?? '');
  }

  declare(production: Production, sort: string): void {
    if (!this.byForm.has(production.form))
      this.byForm.set(production.form, { production, sort, clauses: [] });
  }

  /**
   * Declares a form that K or klab would know without a `syntax` line of its own. Every rule for it
   * then defines it.
   */
  imply(form: string, sort: string, span: Span): void {
    const argumentSorts = (form.match(/(?<=[[(,])_/g) ?? []).map(() => 'Int');
    const production = {
      items: [],
      form,
      head: leadingName(form),
      argumentSorts,
      attributes: [],
      span,
    };
    if (!this.byForm.has(form))
      this.byForm.set(form, { production, sort, clauses: [], isImplied: true });
  }

  /** Gives the functions of this name no meaning, since one of their rules cannot be read. */
  refuse(head: string, fault: InputError): void {
    if (!this.unreadable.has(head)) this.unreadable.set(head, fault);
    for (const definition of this.byForm.values())
      if ((definition.production.head ?? definition.production.form) === head)
        definition.fault ??= fault;
  }

  /**
   * Throws if a rule for this name could not be read, since nothing else may then stand in for it.
   */
  requireReadable(head: string | undefined): void {
    const fault = this.unreadable.get(head ?? '');
    if (fault) throw fault;
  }

  /** In a rule, a capitalised name that nothing defines. */
  isVariable(name: string, isAnyCase = false): boolean {
    return (
      (isAnyCase ? /^\w/ : /^[A-Z_]/).test(name) &&
      name !== 'Int' &&
      name !== 'Bool' &&
      !this.byForm.has(name) &&
      !isBuiltInConstant(name)
    );
  }

  /** Without the name of the function that is applied. */
  private argumentsOf(expression: Expression): readonly Expression[] {
    return this.of(expression)
      ? formOf(expression)!.args
      : expression.kind === 'call'
        ? expression.args
        : operandsOf(expression);
  }

  variablesIn(expressions: readonly (Expression | undefined)[], isAnyCase = false): string[] {
    const visit = (expression: Expression): string[] => {
      if (expression.kind === 'name')
        return this.isVariable(expression.name, isAnyCase) ? [expression.name] : [];
      const names = this.argumentsOf(expression).flatMap(visit);
      return expression.kind === 'quantifier'
        ? names.filter((name) =>
            expression.binders.every((binder) => binder.variable.name !== name),
          )
        : names;
    };
    return [...new Set(expressions.flatMap((expression) => (expression ? visit(expression) : [])))];
  }

  /**
   * Takes a rule as a case of a function, if its left side is a declared form over variables and
   * constants.
   */
  add(syntax: RuleSyntax, name: string, isForK: boolean): boolean {
    const definition = this.of(syntax.left);
    if (
      !definition ||
      syntax.kind === 'claim' ||
      (isMarkedAsLemma(syntax) && !definition.isImplied)
    )
      return false;
    const patterns = formOf(syntax.left)!.args.map((arg) =>
      arg.kind === 'wildcard'
        ? undefined
        : arg.kind === 'name' && this.isVariable(arg.name)
          ? arg.name
          : arg,
    );
    const isConstant = (pattern: Expression): boolean =>
      this.variablesIn([pattern]).length === 0 && !/\b_\b/.test(textOf(pattern.span));
    const isMatchable = patterns.every(
      (pattern) => typeof pattern !== 'object' || isConstant(pattern),
    );
    const rule = { name, syntax, ...standingOf(syntax, isForK) };
    const names = this.namesWith(patterns.filter((pattern) => typeof pattern === 'string'));
    const resolved = new Map<Expression, Expr>();
    const resolve = (part: Expression): Expr => {
      if (!resolved.has(part)) resolved.set(part, names.resolve(part));
      return resolved.get(part)!;
    };
    if (isMatchable) definition.clauses.push({ ...rule, patterns, resolve });
    else this.unmatchable.push(rule);
    return isMatchable;
  }

  /**
   * A later rule must not take over the cases of one that was left out. The function then has no
   * meaning.
   */
  refuseLostCases(): void {
    for (const rule of this.unmatchable) {
      const definition = this.of(rule.syntax.left)!;
      const fallback = definition.clauses.find((clause) => overrides(rule, clause));
      if (definition.isImplied && definition.clauses.length === 0)
        definition.fault ??= new InputError(
          'only variables and constants can be matched',
          rule.syntax.left.span,
        );
      if (!fallback) continue;
      const problem = `this rule goes before the one at ${describeLocation(locate(fallback.syntax.span))}, but only variables and constants can be matched`;
      const advice =
        'Test the arguments under `requires`, or mark the rule `[simplification]` if it is a lemma.';
      definition.fault ??= new InputError(`${problem}. ${advice}`, rule.syntax.left.span);
    }
  }

  usedIn(expression: Expression | undefined): Definition[] {
    if (!expression) return [];
    const own = this.of(expression);
    return [
      ...(own ? [own] : []),
      ...this.argumentsOf(expression).flatMap((part) => this.usedIn(part)),
    ];
  }

  admitRecursive(): ReadonlyMap<string, RecursiveFunction> {
    return this.checks.admitRecursive();
  }

  resolve(expression: Expression, names: Names): Expr | undefined {
    const use = formOf(expression);
    const definition = use && this.byForm.get(use.form);
    if (!definition) return resolveKBuiltIn(expression, names, this.isKlab);
    this.checks.check(definition);
    const builtIn =
      definition.clauses.length === 0 &&
      (resolveKBuiltIn(expression, names, false) ?? builtIns.resolve(expression, names));
    return (
      builtIn || {
        kind: 'function',
        name: use.form,
        args: names.resolveAll(use.args),
        span: expression.span,
      }
    );
  }

  apply(call: ExprOf<'function'>, evaluator: Evaluator): Value {
    const definition = this.byForm.get(call.name);
    if (!definition) throw meaningless(call);
    this.checks.check(definition);
    const { production, recursive, clauses, sort } = definition;
    const ofSort = (value: Int): Value => (sort === 'Bool' ? ne(value, 0n) : value);
    const numbers = (): Int[] =>
      call.args.map((arg, i) =>
        production.argumentSorts[i] === 'Bool'
          ? toNumber(evaluator.bool(arg), evaluator.path)
          : evaluator.int(arg),
      );
    if (clauses.length === 0) return ofSort(apply(this.arbitrarySymbol(definition), numbers()));
    const requireCovered = (isCovered: Bool): void =>
      evaluator.check(
        isCovered,
        `may lie outside the cases that define ${labelOf(definition)}`,
        call.span,
      );
    if (recursive) {
      const args = numbers();
      if (this.checks.isBeingChecked(recursive))
        return ofSort(recursive.innerCall(args, evaluator.guard));
      requireCovered(recursive.at(recursive.domain, args));
      return ofSort(apply(recursive.symbol, args));
    }
    const applied = applyClauses(
      clauses,
      call.args.map((arg) => evaluator.value(arg)),
      evaluator,
    );
    requireCovered(coverageOf(applied));
    const possible = applied.filter(({ guard }) => guard !== false);
    const cases = (possible.length > 0 ? possible : applied.slice(0, 1)).map((one) => ({
      ...one,
      ...one.result(),
    }));
    for (const { guard, checks } of cases)
      for (const { holds, problem, span } of checks)
        evaluator.check(implies(guard, holds), problem, span);
    return firstApplying(cases, evaluator);
  }

  private arbitrarySymbol(definition: Definition): Symbol {
    const { production, sort } = definition;
    if (![sort, ...production.argumentSorts].every(isTermSort)) {
      throw new InputError(
        `no rule defines ${labelOf(definition)}, and kact leaves only functions of \`Int\` and \`Bool\` open`,
        production.span,
      );
    }
    const name = `arbitrary ${production.form}`;
    this.arbitrary.add(name);
    return { name, label: labelOf(definition), range: sort === 'Bool' ? BITS : INTEGERS };
  }

  names(): string[] {
    return this.all.map(labelOf);
  }

  defines(name: string): boolean {
    return this.byForm.has(name);
  }
}
