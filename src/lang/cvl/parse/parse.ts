// From the text of a CVL file to its items.
import type { Node } from 'ohm-js';
import { InputError } from '../../../base/input-error.ts';
import { type Identifier, type SourceFile, type Span, textOf } from '../../../base/span.ts';
import { cachedParse, loadGrammar } from '../../act/parse/grammar.ts';
import type {
  Command,
  Entry,
  Expression,
  Filter,
  HookPattern,
  Item,
  ItemOf,
  Named,
  Parameter,
  PathStep,
  Pattern,
  Preserved,
  Summary,
  TypeName,
} from '../syntax.ts';
import { byPrecedence } from './operators.ts';

/** Builds the tree of a node from its children. A rule without one stands for its only child. */
type Builder = (span: Span, ...children: Node[]) => unknown;

let file: SourceFile;

function tree<T>(node: Node): T {
  if (node.isTerminal()) return node.sourceString as T;
  if (node.isIteration()) return node.children.map(tree) as T;
  if (/^(Nonempty|Empty)?ListOf$/.test(node.ctorName)) return tree(node.asIteration());
  const build = BUILDERS[node.ctorName];
  const span = { file, start: node.source.startIdx, end: node.source.endIdx };
  return (
    build
      ? build(span, ...node.children)
      : node.children.length === 1
        ? tree(node.children[0])
        : node.sourceString
  ) as T;
}

const optional = <T>(node: Node): T | undefined => tree<T[]>(node).at(0);
const isGiven = (node: Node): boolean => node.children.length > 0;
const inBrackets: Builder = (_, _open, items) => tree(items);
const second: Builder = (_, _word, rest) => tree(rest);

/** `require(c, "why")` reads as a group of two. */
function claim(span: Span, word: Node, written: Node, _comma: Node, text: Node): Command {
  const [kind, whole] = [word.sourceString as 'require', tree<Expression>(written)];
  const [condition, message] = whole.kind === 'group' ? whole.items : [whole];
  if (message?.kind === 'string') return { kind, condition, message: message.value, span };
  return { kind, condition: whole, message: optional(text), span };
}

function assignment(span: Span, left: Node, _sign: Node, right: Node): Command {
  const [written, value] = [tree<Expression[]>(left), optional<Expression>(right)];
  if (value)
    return {
      kind: 'assign',
      targets: written[0].kind === 'group' ? written[0].items : written,
      value,
      span,
    };
  if (written.length > 1 || written[0].kind !== 'call')
    throw new InputError('this does nothing: expected a call or an assignment', span);
  return { kind: 'call', subject: written[0], span };
}

function unpacking(
  span: Span,
  _open: Node,
  list: Node,
  _close: Node,
  _sign: Node,
  right: Node,
): Command {
  const [parameters, value] = [tree<Parameter[]>(list), tree<Expression>(right)];
  if (parameters.every(({ name }) => name))
    return { kind: 'declare', variables: parameters as Named[], value, span };
  const targets = parameters.map(({ type, name }): Expression => {
    if (name) throw new InputError('either all of these are declared here, or none', name.span);
    return { kind: 'name', name: type.path.join('.'), span: type.span };
  });
  return { kind: 'assign', targets, value, span };
}

function prefixed(span: Span, operator: Node, operand: Node): Expression {
  return { kind: 'prefix', operator: operator.sourceString, operand: tree(operand), span };
}

type Head = Pick<ItemOf<'ghost'>, 'name' | 'keys' | 'type'>;
type Summarised = Pick<Entry, 'summary' | 'policy'>;
type Suffix = (object: Expression, span: Span) => Expression;

const ITEMS: Record<string, (span: Span, ...children: Node[]) => Item> = {
  Item_import: (span, _, path) => ({ kind: 'import', path: tree(path), span }),
  Item_using: (span, _, contract, _as, name) => ({
    kind: 'using',
    contract: tree(contract),
    name: tree(name),
    span,
  }),
  Item_use: (span, _, builtIn, _word, name, filters, preserved) => ({
    kind: 'use',
    name: tree(name),
    isBuiltIn: isGiven(builtIn),
    filters: optional(filters),
    preserved: optional(preserved) ?? [],
    span,
  }),
  Item_sort: (span, _, name) => ({ kind: 'sort', name: tree(name), span }),
  Item_methods: (span, _, _open, entries) => ({ kind: 'methods', entries: tree(entries), span }),
  Item_links: (span, _, _open, links) => ({ kind: 'links', links: tree(links), span }),
  Item_ghost: (span, persistent, _, head, axioms) => ({
    kind: 'ghost',
    isPersistent: isGiven(persistent),
    ...tree<Head>(head),
    axioms: tree(axioms),
    span,
  }),
  Item_hook: (span, _, pattern, body) => ({
    kind: 'hook',
    pattern: tree(pattern),
    body: tree(body),
    span,
  }),
  Item_definition: (span, override, _, name, parameters, returns, _sign, body) => ({
    kind: 'definition',
    isOverride: isGiven(override),
    name: tree(name),
    parameters: optional(parameters) ?? [],
    returns: tree(returns),
    body: tree(body),
    span,
  }),
  Item_function: (span, override, _, name, parameters, returns, body) => ({
    kind: 'function',
    isOverride: isGiven(override),
    name: tree(name),
    parameters: optional(parameters) ?? [],
    returns: optional(returns) ?? [],
    body: tree(body),
    span,
  }),
  Item_invariant: (span, strength, _, name, parameters, condition, _end, filters, preserved) => ({
    kind: 'invariant',
    strength: optional(strength),
    name: tree(name),
    parameters: tree(parameters),
    condition: tree(condition),
    filters: optional(filters) ?? [],
    preserved: optional(preserved) ?? [],
    span,
  }),
  Item_rule: (span, _, name, parameters, filters, _descriptions, body) => ({
    kind: 'rule',
    name: tree(name),
    parameters: optional(parameters) ?? [],
    filters: optional(filters) ?? [],
    body: tree(body),
    span,
  }),
};

const SUMMARIES: Record<string, (span: Span, ...children: Node[]) => Summary> = {
  Summary_dispatcher: (span, _, options) => ({
    kind: 'dispatch',
    options: optional(options) ?? {},
    span,
  }),
  Summary_list: (span, _, options, _open, targets, _comma, _close, _default, otherwise) => ({
    kind: 'dispatch',
    options: optional(options) ?? {},
    targets: tree(targets),
    otherwise: optional(otherwise),
    span,
  }),
  Summary_always: (span, _, _open, value) => ({ kind: 'always', value: tree(value), span }),
  Summary_word: (span, word) => ({ kind: word.sourceString as 'AUTO', span }),
  Summary_expression(span, value, _, expected) {
    const types = optional<Parameter[] | TypeName>(expected);
    const expects =
      !types || Array.isArray(types) ? types : types.path[0] === 'void' ? [] : [{ type: types }];
    return { kind: 'expression', value: tree(value), expects, span };
  },
};

const COMMANDS: Record<string, (span: Span, ...children: Node[]) => Command> = {
  Statement_block: (span, body) => ({ kind: 'block', body: tree(body), span }),
  Statement_empty: (span) => ({ kind: 'block', body: [], span }),
  Statement_claim: claim,
  Statement_invariant: (span, _, subject) => ({
    kind: 'requireInvariant',
    subject: tree(subject),
    span,
  }),
  Statement_if: (span, _, _open, condition, _close, ifTrue, _else, ifFalse) => ({
    kind: 'if',
    condition: tree(condition),
    ifTrue: tree(ifTrue),
    ifFalse: optional(ifFalse),
    span,
  }),
  Statement_return: (span, _, values) => ({ kind: 'return', values: tree(values), span }),
  Statement_revert: (span) => ({ kind: 'revert', span }),
  Statement_havoc: (span, _, targets, _assuming, condition) => ({
    kind: 'havoc',
    targets: tree(targets),
    condition: optional(condition),
    span,
  }),
  Statement_reset: (span, _, subject) => ({ kind: 'reset', subject: tree(subject), span }),
  Statement_declare: (span, variable, _sign, value) => ({
    kind: 'declare',
    variables: [tree(variable)],
    value: optional(value),
    span,
  }),
  Statement_unpack: unpacking,
  Statement_assign: assignment,
};

const EXPRESSIONS: Record<string, (span: Span, ...children: Node[]) => Expression> = {
  Expression(span, first, operators, others, _mark, ifTrue, _colon, ifFalse) {
    const condition = byPrecedence([tree(first), ...tree<Expression[]>(others)], tree(operators));
    return isGiven(ifTrue)
      ? {
          kind: 'conditional',
          condition,
          ifTrue: optional(ifTrue)!,
          ifFalse: optional(ifFalse)!,
          span,
        }
      : condition;
  },
  Operand_prefix: prefixed,
  Operand_quantifier: (span, word, variables, _dot, body) => ({
    kind: 'quantifier',
    word: word.sourceString,
    variables: tree(variables),
    body: tree(body),
    span,
  }),
  Operand_plain: (span, primary, suffixes) =>
    suffixes.children.reduce(
      (object, suffix) => tree<Suffix>(suffix)(object, { ...span, end: suffix.source.endIdx }),
      tree<Expression>(primary),
    ),
  Primary_number: (span, number) => ({ kind: 'number', value: tree(number), span }),
  Primary_string: (span, text) => ({ kind: 'string', value: tree(text), span }),
  Primary_signature: (span, _, pattern) => ({ kind: 'signature', pattern: tree(pattern), span }),
  Primary_group: (span, _, items) => ({ kind: 'group', items: tree(items), span }),
  Primary_array: (span, _, items) => ({ kind: 'array', items: tree(items), span }),
  Primary_name: (span, name, _at, moment) => ({
    kind: 'name',
    name: name.sourceString,
    moment: optional(moment),
    span,
  }),
};

const BUILDERS: Record<string, Builder | undefined> = {
  ...ITEMS,
  ...SUMMARIES,
  ...COMMANDS,
  ...EXPRESSIONS,
  Suffix_member:
    (_, _dot, name): Suffix =>
    (object, span) => ({ kind: 'member', object, member: tree(name), span }),
  Suffix_index:
    (_, _open, index): Suffix =>
    (object, span) => ({ kind: 'index', object, index: tree(index), span }),
  Suffix_call:
    (_, _at, tag, _open, args, _close, _word, at): Suffix =>
    (callee, span) => ({
      kind: 'call',
      callee,
      tag: optional(tag),
      args: tree(args),
      at: optional(at),
      span,
    }),

  Filters: (_, _word, _open, filters) => tree(filters),
  Filter: (_, variable, _arrow, condition): Filter => ({
    variable: tree(variable),
    condition: tree(condition),
  }),
  Preserveds: inBrackets,
  Preserved: (_, _word, pattern, env, body): Preserved => ({
    pattern: optional(pattern),
    env: optional(env),
    body: tree(body),
  }),
  With: (_, _word, parameters) => tree<Parameter[]>(parameters).at(0),
  Link: (_, link) => tree(link),

  GhostHead_function: (_, name, keys, _word, type): Head => ({
    name: tree(name),
    keys: tree(keys),
    type: [tree<TypeName | TypeName[]>(type)].flat()[0],
  }),
  GhostHead_variable(_, written, name): Head {
    const types = tree<TypeName[]>(written);
    return { name: tree(name), keys: types.slice(0, -1), type: types.at(-1)! };
  },
  MappingType_mapping: (_, _word, _open, key, _arrow, value) => [
    tree(key),
    ...tree<TypeName[]>(value),
  ],
  MappingType_value: (_, type) => [tree(type)],
  Axioms_some: inBrackets,
  Axioms_none: () => [],
  Axiom: (_, initial, _word, condition) => ({
    isInitial: isGiven(initial),
    condition: tree(condition),
  }),

  HookPattern_store: (span, word, path, value, old): HookPattern => ({
    isTransient: word.sourceString === 'Tstore',
    kind: 'store',
    path: tree(path),
    value: tree(value),
    old: optional<Parameter[]>(old)?.at(0),
    span,
  }),
  HookPattern_load: (span, word, value, path): HookPattern => ({
    isTransient: word.sourceString === 'Tload',
    kind: 'load',
    path: tree(path),
    value: tree(value),
    span,
  }),
  HookPattern_opcode: (span, name, operands, result): HookPattern => ({
    kind: 'opcode',
    name: tree(name),
    operands: optional(operands) ?? [],
    result: optional(result),
    span,
  }),
  Path: (_, first, steps) => [tree(first), ...tree<PathStep[]>(steps)],
  PathWord_raw: (_, _open, word, number): PathStep => ({
    kind: word.sourceString as 'slot',
    number: tree(number),
  }),
  PathWord_name: (_, name): PathStep => ({ kind: 'name', name: tree(name) }),
  PathStep_member: second,
  PathStep_key: (_, _open, word, key): PathStep => ({
    kind: 'key',
    key: tree(key),
    isIndex: word.sourceString === 'INDEX',
  }),

  Entry_function(span, _, pattern, visibility, returns, annotations, summarised): Entry {
    const notes = tree<(string | Parameter)[]>(annotations);
    return {
      visibility: visibility.sourceString as 'internal',
      pattern: tree(pattern),
      returns: optional(returns),
      isEnvfree: notes.includes('envfree'),
      isOptional: notes.includes('optional'),
      env: notes.find((note) => typeof note === 'object'),
      ...optional<Summarised>(summarised),
      span,
    };
  },
  Entry_unresolved: (span, _a, _b, _c, pattern, summarised): Entry => ({
    visibility: 'unresolved',
    pattern: tree(pattern),
    ...tree<Summarised>(summarised),
    span,
  }),
  Pattern(span, names, parameters): Pattern {
    const path = tree<Identifier[]>(names);
    return { owner: path.at(-2), name: path.at(-1)!, parameters: optional(parameters), span };
  },
  Summarised: (_, _arrow, summary, policy): Summarised => ({
    summary: tree(summary),
    policy: optional(policy),
  }),
  Options: (_, _open, options) => Object.fromEntries(tree<[string, boolean][]>(options)),
  Option: (_, name, _sign, value) => [
    optional<Identifier>(name)?.name ?? 'optimistic',
    value.sourceString === 'true',
  ],

  Returns: (_, _word, types) => [tree(types)].flat(),
  Parameters: inBrackets,
  Parameter: (_, type, location, name): Parameter => ({
    type: tree(type),
    location: optional(location),
    name: optional(name),
  }),
  Named: (_, type, name): Named => ({ type: tree(type), name: tree(name) }),
  Unnamed: (_, type): Parameter => ({ type: tree(type) }),
  StoredMapping: (span, parts): TypeName => ({
    path: ['mapping'],
    dimensions: [],
    parts: tree(parts),
    span,
  }),
  Types: inBrackets,
  Type: (span, names, _payable, dimensions): TypeName => ({
    path: tree<Identifier[]>(names).map(({ name }) => name),
    dimensions: tree(dimensions),
    span,
  }),
  Dimension: (_, _open, length) => (isGiven(length) ? Number(optional(length)) : undefined),
  Block: inBrackets,

  name: (span): Identifier => ({ name: textOf(span), span }),
  number: (span) => BigInt(textOf(span)),
  string: (span) => textOf(span).slice(1, -1).replace(/\\(.)/g, '$1'),
};

function parse(source: SourceFile): Item[] {
  const { grammar, wrap } = loadGrammar('cvl');
  const match = grammar.match(source.text);
  if (match.failed()) {
    const start = match.getRightmostFailurePosition();
    throw new InputError(`expected ${match.getExpectedText()}`, {
      file: source,
      start,
      end: start + 1,
    });
  }
  file = source;
  return tree(wrap(match) as unknown as Node);
}

export const parseCvl = (source: SourceFile, cache = true): Item[] =>
  cache ? cachedParse(source, ['cvl'], () => parse(source)) : parse(source);
