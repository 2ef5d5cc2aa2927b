import { COST, spend } from '../../../base/work.ts';
import {
  type Bool,
  isBool,
  isNode,
  LimitError,
  mapArgs,
  type Node,
  not,
  type Ranges,
  SAFE_DEPTH,
  type SameSort,
  type Term,
  visitDeepParts,
} from '../../term/index.ts';
import { type Context, PROCEDURES } from '../arithmetic/index.ts';
import { simplerRemainder } from './congruence.ts';
import { simplerConjunction } from './conjunctions.ts';
import type { Facts } from './facts.ts';
import { hashEquality } from './hash-equality.ts';
import { rangesUnder } from './path-ranges.ts';
import { conditionsOf, type Redex } from './redex.ts';
import type { RuleSet } from './rule-set.ts';
import type { Rule } from './rule.ts';

/** How many rewrites may lead one into the next. */
const MAX_CHAIN = 600;
/**
 * kact's own rules stop after this many, and leave the rest as it is. They go down a table of
 * conditionals one step at a time, however long it is.
 */
const MAX_BUILT_IN_CHAIN = 150;
const LONG_CHAIN = 20;
/** How deep rules may be applied in order to settle the conditions of rules. */
const MAX_CONDITION_DEPTH = 3;

export interface RewriteObserver {
  applied(rule: Rule, before: Term, after: Term): void;
  /** The left side matched, but this part of the condition could not be shown. */
  missed?(rule: Rule, subject: Term, condition: Bool): void;
}

export interface RewriteSettings {
  readonly rules: RuleSet;
  readonly observer?: RewriteObserver;
  /** Tried on a condition of a lemma or a procedure that rewriting leaves open. */
  readonly proves?: (condition: Node) => boolean;
}

export class RewriteLoopError extends LimitError {
  constructor(readonly ruleNames: readonly string[]) {
    super(`rewriting does not end; these rules keep applying: ${ruleNames.join(', ')}`);
  }
}

/**
 * Rewrites terms to normal form, operands first, under one set of facts. The result equals the
 * term wherever those facts hold, and may differ elsewhere. Where `x + y < 2^256` is a fact, the
 * EVM's sum of two words, `(x + y) mod 2^256`, becomes `x + y`. It uses ranges and conditional
 * rules. It asks a solver only for the condition of a lemma or a procedure.
 */
export class Simplifier implements Context {
  readonly range: Ranges;
  private readonly memo = new Map<Node, Term>();
  private readonly memoWithoutRules = new Map<Node, Term>();
  private readonly chain: string[] = [];
  private readonly beingReplaced = new Set<Node>();
  private conditionDepth = 0;

  constructor(
    readonly settings: RewriteSettings,
    readonly facts: Facts,
  ) {
    this.range = rangesUnder(facts);
  }

  simplify<T extends Term>(term: T): SameSort<T> {
    return this.normalForm(term) as SameSort<T>;
  }

  shows(condition: Bool): boolean {
    const left = this.simplify(condition);
    return isNode(left) ? this.settings.proves?.(left) === true : left;
  }

  private readonly normalForm = (term: Term): Term => {
    if (!isNode(term)) return term;
    const memo = this.conditionDepth < MAX_CONDITION_DEPTH ? this.memo : this.memoWithoutRules;
    let result = this.memo.get(term) ?? memo.get(term);
    if (result === undefined) {
      spend(COST.rewrite);
      if (term.depth > SAFE_DEPTH)
        visitDeepParts(
          term,
          { has: (part) => this.memo.has(part) || memo.has(part) },
          this.normalForm,
        );
      const rebuilt = mapArgs(term, this.normalForm, this.range);
      result =
        rebuilt === term ? this.rewriteHead(term) : this.continueWith('normal form', rebuilt);
      memo.set(term, result);
    }
    return result;
  };

  private continueWith(step: string, term: Term): Term {
    if (!isNode(term)) return term;
    if (this.chain.length >= MAX_BUILT_IN_CHAIN && !this.hasUsersRuleInChain()) return term;
    if (this.chain.length >= MAX_CHAIN) throw this.loopError();
    this.chain.push(step);
    try {
      return this.normalForm(term);
    } catch (error) {
      // A rule that wraps its own left side in other terms fills the call stack before the chain
      // reaches its limit.
      throw error instanceof RangeError && this.chain.length === LONG_CHAIN
        ? this.loopError()
        : error;
    } finally {
      this.chain.pop();
    }
  }

  /** Whether a lemma, or the definition of a function, has a part in the chain. */
  private hasUsersRuleInChain(): boolean {
    return this.settings.rules.rules.some(
      ({ lemma, left, name }) => (lemma || left.op === 'apply') && this.chain.includes(name),
    );
  }

  private loopError(): RewriteLoopError {
    const names = [...new Set(this.chain.slice(this.chain.length / 2))];
    return new RewriteLoopError(
      names.length > 1 ? names.filter((name) => name !== 'normal form') : names,
    );
  }

  private rewriteHead(node: Node): Term {
    if (isBool(node)) {
      const truth = node.op === 'not' ? undefined : this.facts.truthOf(node);
      if (truth !== undefined) return truth;
      const simpler = node.op === 'and' ? simplerConjunction(node, this.facts, this.range) : node;
      if (simpler !== node) return this.continueWith('conjunction', simpler);
      const structural = node.op === 'eq' ? hashEquality(node, this.range) : undefined;
      if (structural !== undefined) return this.continueWith('hash equality', structural);
    } else {
      const replacement = this.facts.replacementOf(node);
      if (replacement !== undefined && !this.beingReplaced.has(node))
        return this.replace(node, replacement);
      const { lo, hi } = this.range(node);
      if (lo === hi && typeof lo === 'bigint') return lo;
      const congruent = node.op === 'mod' ? simplerRemainder(node) : undefined;
      if (congruent !== undefined) return this.continueWith('congruence', congruent);
    }
    if (this.conditionDepth >= MAX_CONDITION_DEPTH) return node;
    for (const procedure of PROCEDURES[node.op] ?? []) {
      const result = procedure(node, this);
      if (result !== undefined) return this.continueWith(procedure.name, result);
    }
    for (const redex of this.settings.rules.redexesAt(node)) {
      const result = this.apply(redex);
      if (result !== undefined)
        return this.continueWith(
          redex.rule.name,
          redex.subject === node ? result : not(result as Bool),
        );
    }
    return node;
  }

  /**
   * Equalities can lead back to where they began: `f(a)` is written `f(b)`, and later `b` is
   * written `a`.
   */
  private replace(atom: Node, replacement: Term): Term {
    this.beingReplaced.add(atom);
    try {
      return this.continueWith('known equality', replacement);
    } finally {
      this.beingReplaced.delete(atom);
    }
  }

  private apply(redex: Redex): Term | undefined {
    const { rule, subject } = redex;
    if (!this.meetsConditions(redex) || !redex.isConfirmed || rule.lemma?.isUsable?.() === false)
      return undefined;
    const result = redex.instance(rule.right);
    if (result === subject) return undefined;
    this.settings.observer?.applied(rule, subject, result);
    return result;
  }

  private meetsConditions(redex: Redex): boolean {
    const { rule, subject } = redex;
    this.conditionDepth++;
    try {
      return conditionsOf(rule).every((condition) => {
        const instance = redex.instance(condition);
        if (rule.lemma ? this.shows(instance) : this.simplify(instance) === true) return true;
        this.settings.observer?.missed?.(rule, subject, instance);
        return false;
      });
    } finally {
      this.conditionDepth--;
    }
  }
}
