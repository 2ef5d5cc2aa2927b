import type { Identifier, Span } from '../../base/span.ts';
import type { Expression } from '../act/syntax.ts';

/** `simplification`, `priority(40)`, `smtlib(smt_rpow)`. */
export interface Attribute extends Identifier {
  readonly argument?: string;
}

export type ProductionItem = { readonly token: string } | { readonly sort: string };

/**
 * One alternative of a `syntax` declaration. `f(Int, Int)` has the same items as
 * `"f" "(" Int "," Int ")"`.
 */
export interface Production {
  readonly items: readonly ProductionItem[];
  /**
   * The tokens run together with `_` for each argument, as `formOf` gives for a use:
   * `#Bank.loan[_].due`, `#rmul(_,_)`.
   */
  readonly form: string;
  /** The dotted name that the form begins with, if any: `#Bank.loan`, `#rmul`. */
  readonly head?: string;
  readonly argumentSorts: readonly string[];
  readonly attributes: readonly Attribute[];
  readonly span: Span;
}

interface Sentence {
  /** The module that holds it, if any. */
  readonly module?: string;
  readonly span: Span;
}

export interface SyntaxDeclaration extends Sentence {
  readonly kind: 'syntax';
  readonly sort: Identifier;
  /** Empty when only the sort is declared. Subsorts, as in `Step ::= Int`, have the form `_`. */
  readonly productions: readonly Production[];
}

/**
 * `left => right requires condition`. For a claim, any `runLemma` and `doneLemma` around the two
 * sides are gone.
 */
export interface RuleSyntax extends Sentence {
  readonly kind: 'rule' | 'claim';
  /** From `[label]:` or the attribute `label(name)`. */
  readonly label?: Identifier;
  readonly left: Expression;
  readonly right: Expression;
  readonly condition?: Expression;
  readonly attributes: readonly Attribute[];
}

/**
 * A sentence that kact cannot read. The caller skips it or throws
 * `new InputError(error.message, error.span)`.
 */
export interface Unreadable extends Sentence {
  readonly kind: 'unreadable';
  /**
   * `rule`, `claim`, `syntax`, `configuration`, ...; absent for text that begins with no keyword.
   */
  readonly keyword?: string;
  readonly label?: Identifier;
  /**
   * Set when the left side applies a named symbol, and then as in `Production`. For an infix
   * operator it is the form.
   */
  readonly head?: string;
  readonly attributes: readonly Attribute[];
  readonly error: { readonly message: string; readonly span: Span };
}

export type LemmaItem = SyntaxDeclaration | RuleSyntax | Unreadable;

export interface ModuleSyntax {
  readonly name: Identifier;
  readonly imports: readonly Identifier[];
}

export interface LemmaFile {
  readonly requires: readonly { readonly path: string; readonly span: Span }[];
  readonly modules: readonly ModuleSyntax[];
  /** The imports that stand outside any module. */
  readonly imports: readonly Identifier[];
  /** In the order written. */
  readonly items: readonly LemmaItem[];
  /**
   * The infix operators that the file declares. Pass them as `operators` when parsing what may use
   * them.
   */
  readonly operators: readonly string[];
}
