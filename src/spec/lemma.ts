// Equations that rewriting may use once they are proved.
import type { Span } from '../base/span.ts';
import { flag, Node, variable } from '../kernel/term/index.ts';
import { type DefinedFunctions, Evaluator, Outlook } from './evaluate.ts';
import type { Expr } from './expression.ts';
import { LemmaPath } from './plain-path.ts';
import { RecursiveFunction } from './recursion.ts';
import { Scope } from './scope.ts';

export interface LemmaVariable {
  readonly name: string;
  readonly sort: 'Int' | 'Bool';
}

/** `left` equals `right` for all values of the variables that meet the conditions. */
export interface Lemma {
  readonly name: string;
  readonly span: Span;
  /** A `claim` only tests the rules: it may use all of them, and no proof uses it. */
  readonly kind: 'rule' | 'claim';
  readonly variables: readonly LemmaVariable[];
  readonly left: Expr;
  readonly right: Expr;
  readonly conditions: readonly Expr[];
  readonly isTrusted: boolean;
  /** A `hint` was written for another prover. It is tried only briefly, and skipped if it has no meaning. */
  readonly origin: 'user' | 'hint' | 'kact';
  /** Whether the solver gets its instances with every query. */
  readonly isForSolver: boolean;
  /** The variables that match only constants, and those that match none. */
  readonly concrete: readonly string[];
  readonly symbolic: readonly string[];
}

/** A hint that kact cannot read. */
export interface SkippedRule {
  readonly span: Span;
  readonly reason: string;
}

/** What a language makes of a project's lemma files. */
export interface LemmaReading {
  readonly definitions: DefinedFunctions & {
    /** The recursive ones that are shown to terminate, by their symbols. */
    admitRecursive(): ReadonlyMap<string, RecursiveFunction>;
    /** The names of the symbols that stand for functions without rules. */
    readonly arbitrary: ReadonlySet<string>;
  };
  /** Each lemma comes after those that it may build on. */
  translate(): { readonly lemmas: readonly Lemma[]; readonly skipped: readonly SkippedRule[] };
}

export const nodeOf = ({ name, sort }: LemmaVariable): Node =>
  sort === 'Bool' ? flag(name) : variable(name);

/** For the text of a lemma or a definition, in which each of the nodes goes by its name. */
export function ruleEvaluator(nodes: readonly Node[], functions: DefinedFunctions): Evaluator {
  const scope = nodes.reduce((bound, node) => bound.bind(node.symbol.name, node), new Scope());
  return new Evaluator(scope, new LemmaPath(), new Outlook(functions));
}
