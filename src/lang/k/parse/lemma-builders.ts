import type { Node } from 'ohm-js';
import { EXPRESSION_BUILDERS, identifier } from '../../act/parse/expression-builders.ts';
import { stringValue } from '../../act/parse/literals.ts';
import type { Builders, Language, Reader } from '../../act/parse/reader.ts';
import type {
  Attribute,
  Production,
  ProductionItem,
  RuleSyntax,
  SyntaxDeclaration,
} from '../syntax.ts';
import { describeItems } from './forms.ts';

export type RuleBody = Pick<RuleSyntax, 'left' | 'right' | 'condition'>;
export type SyntaxBody = Pick<SyntaxDeclaration, 'sort' | 'productions'>;

function advise(rule: string, code: string, offset: number): string | undefined {
  if (rule === 'Syntax')
    return 'A declaration is written as in `syntax Int ::= double(Int) [function]`.';
  if (rule !== 'Rule' && rule !== 'Claim') return undefined;
  const rest = code.slice(offset);
  if (/^<\/?[A-Za-z][\w-]*>/.test(rest))
    return 'A lemma is an equation between terms, and cannot mention cells.';
  if (rest.startsWith('=>')) return 'A lemma has one `=>`, outside all brackets.';
  if (/^(?:<-|\|->|in(?:_keys)?\b)/.test(rest)) return "kact does not read K's maps and sets.";
  return `A ${rule.toLowerCase()} is written \`${rule.toLowerCase()} [label]: left => right requires condition [attributes]\`.`;
}

const unquoted = (read: Reader, node: Node): string =>
  new TextDecoder().decode(stringValue(read.source(node), read.span(node)));

const BUILDERS: Builders = {
  ...EXPRESSION_BUILDERS,
  Rule: (read, _, left, _arrow, right, condition): RuleBody => ({
    left: read.tree(left),
    right: read.tree(right),
    condition: read.optional(condition),
  }),
  Claim_cell: (read, _, _open, run, _dots, _close, condition): RuleBody => ({
    ...read.tree<RuleBody>(run),
    condition: read.optional(condition),
  }),
  Claim_run: (read, _, run, condition): RuleBody => ({
    ...read.tree<RuleBody>(run),
    condition: read.optional(condition),
  }),
  Run: (read, _, before, _arrow, after): RuleBody => ({
    left: read.tree(before),
    right: read.tree(after),
  }),
  Wrapped: (read, _, _word, _open, inner) => read.tree(inner),

  Syntax_productions: (read, _, _parameters, sort, _sign, productions): SyntaxBody => ({
    sort: identifier(read, sort),
    productions: read.trees(productions),
  }),
  Syntax_sort: (read, _, sort): SyntaxBody => ({ sort: identifier(read, sort), productions: [] }),
  Production: (read, node, _associativity, form, attributes): Production => ({
    ...describeItems(read.tree(form)),
    attributes: read.optional(attributes) ?? [],
    span: read.span(node),
  }),
  Form_call(read, _, name, _open, sorts): ProductionItem[] {
    const separated = read
      .trees<ProductionItem>(sorts)
      .flatMap((sort, i) => (i === 0 ? [sort] : [{ token: ',' }, sort]));
    return [{ token: read.source(name) }, { token: '(' }, ...separated, { token: ')' }];
  },
  Form_mixfix: (read, _, items): ProductionItem[] => read.trees(items),
  sortName: (read, node): ProductionItem => ({ sort: read.source(node) }),
  token: (read, node): ProductionItem => ({ token: unquoted(read, node) }),

  Attributes: (read, _, _open, attributes): Attribute[] => read.trees(attributes),
  Attribute: (read, node, key, _open, argument): Attribute => ({
    name: read.source(key),
    argument: argument.children.map((text) => read.source(text).trim())[0],
    span: read.span(node),
  }),

  Path: (read, node) => ({ path: unquoted(read, node), span: read.span(node) }),
  ModuleName: (read, _, _visibility, name) => identifier(read, name),
};

export const LEMMA: Language = { grammar: 'lemma', builders: BUILDERS, advise };
