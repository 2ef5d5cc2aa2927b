import { catching, describeLocation, InputError } from '../../base/input-error.ts';
import { locate } from '../../base/span.ts';
import { areEqualAsWords, kindOf, toNumber } from '../../contract/values.ts';
import { all, any, implies, ne, type Node, not, variable } from '../../kernel/term/index.ts';
import { Evaluator, isCondition } from '../../spec/evaluate.ts';
import { follows, smallValues, solvePlainly } from '../../spec/reasoning.ts';
import { RecursiveFunction } from '../../spec/recursion.ts';
import { isDefined } from '../../spec/scope.ts';
import type { Expression } from '../act/syntax.ts';
import { type AppliedClause, applyClauses, type Clause, coverageOf, overrides } from './clauses.ts';
import { type Definition, isTermSort, labelOf } from './definition.ts';
import { formOf } from './parse/forms.ts';
import type { RuleSyntax } from './syntax.ts';
import { admit } from './termination.ts';

/** What the checks need to know of all definitions together. */
interface Declared {
  readonly all: readonly Definition[];
  usedIn(expression: Expression | undefined): Definition[];
  reading(variables: readonly Node[]): { evaluator: Evaluator };
}

/**
 * Rules define a function only if they give at most one value for any arguments. So two that overlap
 * must agree, and those that recurse must terminate. A definition is checked when it is first used.
 */
export class DefinitionChecks {
  /** The functions whose bodies are being read, and which are not yet known to terminate. */
  private readonly unchecked = new Set<RecursiveFunction>();
  private areAllAdmitted = false;

  private readonly recursive = new Map<string, RecursiveFunction>();

  constructor(private readonly declared: Declared) {}

  /** Whether the function's own body is being read. */
  isBeingChecked(recursive: RecursiveFunction): boolean {
    return this.unchecked.has(recursive);
  }

  /**
   * A rule that adds no case to those above it says something about the function and does not
   * define it. If it has a label, or the function is recursive, it is taken out as a lemma; any
   * other has to agree with the rest like every overlapping rule.
   */
  takeOutLemmas(): RuleSyntax[] {
    return this.declared.all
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
              this.declared.usedIn(syntax.condition).some((used) => this.isRecursive(used)),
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

  private reachedFrom(start: Definition): Set<Definition> {
    const next = ({ clauses }: Definition): Definition[] =>
      clauses
        .flatMap(({ syntax }) => [syntax.right, syntax.condition, ...formOf(syntax.left)!.args])
        .flatMap((part) => this.declared.usedIn(part));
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
    const { evaluator } = this.declared.reading([]);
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
        this.declared.usedIn(part).some((used) => members.includes(used));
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
    for (const definition of this.areAllAdmitted ? [] : this.declared.all) {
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
}
