// What `syntax` declares and rules define, as a vocabulary for specs and lemmas. A definition is
// checked when it is first used.
import { catching, describeLocation, InputError } from '../../base/input-error.ts';
import { locate, type Span, textOf } from '../../base/span.ts';
import { areEqualAsWords, kindOf, toNumber, type Value } from '../../contract/values.ts';
import {
  all,
  any,
  apply,
  BITS,
  type Bool,
  implies,
  type Int,
  INTEGERS,
  ne,
  type Node,
  not,
  type Symbol,
  variable,
} from '../../kernel/term/index.ts';
import { type DefinedFunctions, Evaluator, isCondition, meaningless } from '../../spec/evaluate.ts';
import type { Expr, ExprOf } from '../../spec/expression.ts';
import { ruleEvaluator } from '../../spec/lemma.ts';
import { follows, smallValues, solvePlainly } from '../../spec/reasoning.ts';
import { RecursiveFunction } from '../../spec/recursion.ts';
import { isDefined } from '../../spec/scope.ts';
import { builtIns, isBuiltInConstant } from '../act/built-ins.ts';
import { operandsOf } from '../act/names.ts';
import { Names, type Vocabulary } from '../act/resolve.ts';
import type { Expression } from '../act/syntax.ts';
import {
  type AppliedClause,
  applyClauses,
  type Clause,
  coverageOf,
  firstApplying,
  overrides,
  standingOf,
} from './clauses.ts';
import { resolveKBuiltIn } from './k-built-ins.ts';
import { formOf, leadingName } from './parse/forms.ts';
import type { Production, RuleSyntax } from './syntax.ts';
import { admit } from './termination.ts';

export interface Definition {
  readonly production: Production;
  readonly sort: string;
  /** With none, the form is a built-in function or else an arbitrary one. */
  clauses: Clause[];
  /** Set for a rule of it that cannot be read, or once a check has failed. */
  fault?: InputError;
  /** Set where only its rules declare it. */
  readonly isImplied?: boolean;
  isChecked?: boolean;
  recursive?: RecursiveFunction;
}

const LEMMA_ATTRIBUTES = new Set(['simplification', 'trusted', 'smt-lemma']);

export const isMarkedAsLemma = ({ attributes }: Pick<RuleSyntax, 'attributes'>): boolean =>
  attributes.some(({ name }) => LEMMA_ATTRIBUTES.has(name));

const isTermSort = (sort: string): boolean => sort === 'Int' || sort === 'Bool';

const labelOf = ({ production: { head, form } }: Definition): string =>
  head && form.startsWith(`${head}(`) ? head : form;

export class Definitions implements Vocabulary, DefinedFunctions {
  private readonly byForm = new Map<string, Definition>();
  /** The functions whose bodies are being read, and which are not yet known to terminate. */
  private readonly unchecked = new Set<RecursiveFunction>();
  /** The rules for a declared form whose left side is no pattern that kact can match. */
  private readonly unmatchable: Omit<Clause, 'patterns' | 'resolve'>[] = [];
  /** By the name that an unreadable rule begins with, whether or not a declaration has it. */
  private readonly unreadable = new Map<string, InputError>();
  private areAllAdmitted = false;

  private readonly recursive = new Map<string, RecursiveFunction>();
  /** The names of the symbols that stand for functions without rules. */
  readonly arbitrary = new Set<string>();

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

  /**
   * A rule that adds no case to those above it says something about the function and does not
   * define it. If it has a label, or the function is recursive, it is taken out as a lemma; any
   * other has to agree with the rest like every overlapping rule.
   */
  takeOutLemmas(): RuleSyntax[] {
    return this.all
      .filter(({ clauses }) => clauses.length > 1)
      .flatMap((definition) => {
        const { clauses } = definition;
        const isRecursive = this.isRecursive(definition);
        const kept: Clause[] = [];
        const isCovered = (clause: Clause): boolean => {
          if (
            !(clause.syntax.label || isRecursive) ||
            !kept.some(({ priority }) => priority === clause.priority)
          )
            return false;
          const rivals = [...kept.filter((other) => !overrides(clause, other)), clause];
          if (
            rivals.some(({ syntax }) =>
              this.usedIn(syntax.condition).some((used) => this.isRecursive(used)),
            )
          )
            return false;
          const guards = this.onParameters(
            definition,
            rivals.map((other) => ({ ...other, priority: 0 })),
          ).cases.map(({ guard }) => guard);
          return follows(any(guards.slice(0, -1)), guards.slice(-1), 'quick');
        };
        for (const clause of clauses)
          if (!this.holdingFault(definition, () => isCovered(clause))) kept.push(clause);
        definition.clauses = kept;
        return clauses.filter((clause) => !kept.includes(clause)).map(({ syntax }) => syntax);
      });
  }

  private holdingFault<T>(definition: Definition, compute: () => T): T | undefined {
    return catching<T | undefined>(compute, (fault) => {
      definition.fault ??= fault;
      return undefined;
    });
  }

  usedIn(expression: Expression | undefined): Definition[] {
    if (!expression) return [];
    const own = this.of(expression);
    return [
      ...(own ? [own] : []),
      ...this.argumentsOf(expression).flatMap((part) => this.usedIn(part)),
    ];
  }

  private reachedFrom(start: Definition): Set<Definition> {
    const next = ({ clauses }: Definition): Definition[] =>
      clauses
        .flatMap(({ syntax }) => [syntax.right, syntax.condition, ...formOf(syntax.left)!.args])
        .flatMap((part) => this.usedIn(part));
    const reached = new Set(next(start));
    for (const definition of reached) for (const used of next(definition)) reached.add(used);
    return reached;
  }

  private isRecursive(definition: Definition): boolean {
    return this.reachedFrom(definition).has(definition);
  }

  private parametersOf({ production, clauses }: Definition): Node[] {
    const names = production.argumentSorts.map((_, i) =>
      clauses.map(({ patterns }) => patterns[i]).find((pattern) => typeof pattern === 'string'),
    );
    return names.map((name, i) =>
      variable(name !== undefined && names.indexOf(name) === i ? name : `argument ${i + 1}`),
    );
  }

  private onParameters(
    definition: Definition,
    clauses = definition.clauses,
  ): { cases: AppliedClause[]; parameters: Node[]; evaluator: Evaluator } {
    const { production } = definition;
    if (!production.argumentSorts.every(isTermSort)) {
      throw new InputError(
        'a function that recurses or has several rules can only take `Int` and `Bool`',
        production.span,
      );
    }
    const parameters = this.parametersOf(definition);
    const args = parameters.map((parameter, i) =>
      production.argumentSorts[i] === 'Bool' ? ne(parameter, 0n) : parameter,
    );
    const { evaluator } = this.reading([]);
    return { cases: applyClauses(clauses, args, evaluator), parameters, evaluator };
  }

  /** Where two rules apply, they must give one value. */
  private requireAgreement(definition: Definition): void {
    if (definition.clauses.length < 2) return;
    const { cases, parameters, evaluator } = this.onParameters(definition);
    for (const [i, later] of cases.entries()) {
      for (const earlier of cases.slice(0, i)) {
        const { span } = later.clause.syntax;
        const [a, b] = [earlier.result(), later.result()];
        const areSame = evaluator.located(span, () =>
          areEqualAsWords(a.value, b.value, evaluator.path),
        );
        const conditions = [
          earlier.guard,
          later.guard,
          isDefined([...a.checks, ...b.checks]),
          not(areSame),
        ];
        const answer = solvePlainly(conditions);
        if (answer.kind === 'unsat') continue;
        const call =
          answer.kind === 'sat'
            ? `${labelOf(definition)}(${smallValues(answer.model, conditions, parameters).join(', ')})`
            : labelOf(definition);
        const other = describeLocation(locate(earlier.clause.syntax.span));
        const advice =
          'Keep their conditions apart, or mark this one `[owise]`, or `[simplification]` if it is a lemma.';
        throw new InputError(
          `this rule overlaps the one at ${other}, and they may give different values for ${call}. ${advice}`,
          span,
        );
      }
    }
  }

  private admitGroup(members: readonly Definition[]): void {
    const group: RecursiveFunction[] = [];
    for (const member of members) {
      const { production, sort } = member;
      if (!isTermSort(sort))
        throw new InputError('a recursive function gives an `Int` or a `Bool`', production.span);
      const recurses = (part: Expression | undefined): boolean =>
        this.usedIn(part).some((used) => members.includes(used));
      const tested = member.clauses.find(({ syntax }) =>
        [syntax.condition, ...formOf(syntax.left)!.args].some(recurses),
      );
      if (tested)
        throw new InputError(
          `${labelOf(member)} cannot be shown to terminate: only the right side of its rules may recurse`,
          tested.syntax.span,
        );
      if (production.argumentSorts.length === 0)
        throw new InputError(
          `${production.form} is defined in terms of itself`,
          member.clauses[0].syntax.span,
        );
      group.push(
        (member.recursive = new RecursiveFunction(
          production.form,
          labelOf(member),
          this.parametersOf(member),
          sort === 'Bool',
          group,
        )),
      );
      this.unchecked.add(member.recursive);
    }
    try {
      for (const member of members) {
        const { cases, evaluator } = this.onParameters(member);
        const results = cases.map((applied) => ({ ...applied, ...applied.result() }));
        // Its symbol can only be 0 or 1, so any other value would be a contradiction.
        const misfit = results.find(({ value }) => member.sort === 'Bool' && !isCondition(value));
        if (misfit)
          throw new InputError(
            `${labelOf(member)} gives a \`Bool\`, but this is ${kindOf(misfit.value)}`,
            misfit.clause.syntax.right.span,
          );
        member.recursive!.cases = results.map(({ clause, guard, value }, i) => ({
          name: clause.name,
          guard: all([guard, ...results.slice(0, i).map((earlier) => not(earlier.guard))]),
          value: evaluator.located(clause.syntax.right.span, () => toNumber(value, evaluator.path)),
        }));
        member.recursive!.domain = all([
          coverageOf(cases),
          ...results.map(({ guard, checks }) => implies(guard, isDefined(checks))),
        ]);
        this.requireAgreement(member);
      }
      admit(group, (owner) => members[group.indexOf(owner)].clauses.at(-1)!.syntax.span);
    } finally {
      for (const member of group) this.unchecked.delete(member);
    }
    for (const member of group) this.recursive.set(member.symbol.name, member);
  }

  /**
   * Throws unless the definition, and each that it uses, gives at most one value for any arguments.
   */
  check(definition: Definition): void {
    if (!definition.isChecked && !definition.fault) {
      const reached = [...this.reachedFrom(definition)];
      const cycle = reached.filter((other) => this.reachedFrom(other).has(definition));
      const members = cycle.length > 0 ? cycle : [definition];
      for (const member of members) member.isChecked = true;
      this.holdingFault(definition, () => {
        const unreadable = members.find(({ fault }) => fault);
        if (unreadable?.fault) throw unreadable.fault;
        if (cycle.length > 0) this.admitGroup(cycle);
        else this.requireAgreement(definition);
      });
      for (const member of members) member.fault ??= definition.fault;
    }
    if (definition.fault) throw definition.fault;
  }

  /**
   * Checks every recursive definition now, since a proof needs their unfoldings from its start. A
   * fault waits for a use.
   */
  admitRecursive(): ReadonlyMap<string, RecursiveFunction> {
    for (const definition of this.areAllAdmitted ? [] : this.all) {
      if (this.isRecursive(definition)) this.holdingFault(definition, () => this.check(definition));
    }
    this.areAllAdmitted = true;
    return this.recursive;
  }

  /** Also reads each right side, so that a misspelt name is found before anything uses it. */
  checkWithBody(definition: Definition): void {
    this.check(definition);
    if (definition.production.argumentSorts.every(isTermSort))
      for (const applied of this.onParameters(definition).cases) applied.result();
  }

  resolve(expression: Expression, names: Names): Expr | undefined {
    const use = formOf(expression);
    const definition = use && this.byForm.get(use.form);
    if (!definition) return resolveKBuiltIn(expression, names, this.isKlab);
    this.check(definition);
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
    this.check(definition);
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
      if (this.unchecked.has(recursive)) return ofSort(recursive.innerCall(args, evaluator.guard));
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
