import type { FailedMatchResult, Node } from 'ohm-js';
import type { InputError } from '../../../base/input-error.ts';
import type { Span } from '../../../base/span.ts';
import * as errors from './errors.ts';
import { loadGrammar, type GrammarName } from './grammar.ts';
import { LIMITS } from './limits.ts';
import { checkShape, spanIn, STRING, type Text } from './text.ts';

export interface ExpressionOptions {
  /** Read as klab and K do, where kact would otherwise refuse or read differently. */
  readonly klab?: boolean;
  /** The infix operators that lemma files declare. */
  readonly operators?: readonly string[];
}

/**
 * Builds a rule's tree from its node and that node's children. A rule with no builder stands for
 * its last child.
 */
export type Builders = Readonly<
  Record<string, (read: Reader, node: Node, ...children: Node[]) => unknown>
>;

export interface Language {
  readonly grammar: GrammarName;
  readonly builders: Builders;
  /**
   * What to say, after naming the fault, about a text that does not match `rule` at `offset`, where
   * `found` stands.
   */
  readonly advise: (
    rule: string,
    code: string,
    offset: number,
    found: string,
  ) => string | undefined;
}

const TOKEN = /#?[\w$]+|\|->|==>|[=-]>|<-|:=|[<>=!]=|=\/=|&&|\|\||\.{2,3}|[^]|$/uy;
/** What may follow nearly anything, and what is only a detail of the grammar. */
const UNHELPFUL = /^(?:an operator|"(?:[[. ]|\\n)"|not .*|".*"\.\.".*")$/;
const OPERAND_START = /^(?:an? .*|"(?:\(|if|forall|exists|sum)")$/;

/**
 * Matches texts of one file against rules of a grammar and builds their trees. Equal texts are
 * matched once.
 */
export class Reader {
  private readonly seen = new Map<string, { tree: unknown; start: number }>();
  private readonly declared?: RegExp;
  private text!: Text;

  constructor(
    private readonly language: Language,
    readonly options: ExpressionOptions,
  ) {
    if (options.operators?.length) this.declared = operatorPattern(options.operators);
  }

  parse<T>(rule: string, text: Text): T {
    const key = `${rule} ${text.code}`;
    const seen = this.seen.get(key) ?? { tree: this.match(rule, text), start: text.start };
    const tree = moved(seen.tree, text.start - seen.start, 0, text);
    this.seen.set(key, seen);
    return tree as T;
  }

  tree<T>(node: Node): T {
    const { children } = node;
    const build = this.language.builders[node.ctorName];
    return build ? (build(this, node, ...children) as T) : this.tree(children[children.length - 1]);
  }

  /** The trees under a `*`, a `+` or a `ListOf`. */
  trees<T>(node: Node): T[] {
    if (node.isIteration()) return node.children.map((child) => this.tree<T>(child));
    if (node.ctorName === 'ListOf') return this.trees(node.child(0));
    return node.numChildren === 0
      ? []
      : [this.tree<T>(node.child(0)), ...this.trees<T>(node.child(2))];
  }

  optional<T>(node: Node): T | undefined {
    return node.numChildren === 0 ? undefined : this.tree<T>(node.child(0));
  }

  span(first: Node, last = first): Span {
    return spanIn(this.text, first.source.startIdx, last.source.endIdx);
  }

  source(node: Node): string {
    return this.text.code.slice(node.source.startIdx, node.source.endIdx);
  }

  private match(rule: string, text: Text): unknown {
    checkShape(text);
    this.text = text;
    const { grammar, wrap } = loadGrammar(this.language.grammar);
    const mark = (found: string): string =>
      found.startsWith('"') ? found : '\uE000'.repeat(found.length);
    const result = grammar.match(
      this.declared ? text.code.replace(this.declared, mark) : text.code,
      rule,
    );
    if (result.failed()) throw this.explain(rule, result);
    return this.tree(wrap(result) as Node);
  }

  private explain(rule: string, result: FailedMatchResult): InputError {
    const { code } = this.text;
    const offset =
      code.length - code.slice(result.getRightmostFailurePosition()).trimStart().length;
    TOKEN.lastIndex = offset;
    const [found] = TOKEN.exec(code)!;
    const failures = (result as unknown as { getRightmostFailures(): object[] })
      .getRightmostFailures()
      .map(String);
    const span = spanIn(this.text, offset, offset + found.length);
    return errors.unexpected(
      span,
      found,
      expectations(failures),
      this.language.advise(rule, code, offset, found),
    );
  }
}

/** What to tell the user was expected, from all that Ohm tried at the place. */
function expectations(failures: readonly string[]): string[] {
  if (failures.includes('end of input')) return [];
  const afterOperand = failures.includes('an operator');
  if (failures.includes('an expression') && !afterOperand) return ['an expression'];
  const useful = failures.filter(
    (text) => !UNHELPFUL.test(text) && !(afterOperand && OPERAND_START.test(text)),
  );
  return [...new Set(useful.map((text) => text.replace(/^"(.*)"$/, '`$1`')))].sort();
}

/** Finds strings, and declared operators that have a space on each side. */
function operatorPattern(operators: readonly string[]): RegExp {
  const escaped = operators.map((token) => token.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(String.raw`${STRING}|(?<=\s)(?:${escaped.join('|')})(?=\s)`, 'g');
}

/** A copy of a tree with each span shifted, and without the fields that are undefined. */
function moved(tree: unknown, shift: number, depth: number, text: Text): unknown {
  if (typeof tree !== 'object' || tree === null || tree instanceof Uint8Array) return tree;
  if (depth > LIMITS.treeDepth) throw errors.treeTooDeep(spanIn(text, 0, 1));
  if (Array.isArray(tree)) return tree.map((item) => moved(item, shift, depth + 1, text));
  const copy: Record<string, unknown> = {};
  for (const key in tree) {
    const value = (tree as Record<string, unknown>)[key];
    if (key === 'span') {
      const { file, start, end } = value as Span;
      copy.span = { file, start: start + shift, end: end + shift };
    } else if (value !== undefined) {
      copy[key] = moved(value, shift, depth + 1, text);
    }
  }
  return copy;
}
