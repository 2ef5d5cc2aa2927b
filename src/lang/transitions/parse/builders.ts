// From the nodes of transitions.ohm to the syntax.
import type { Node } from 'ohm-js';
import { InputError } from '../../../base/input-error.ts';
import { parseElementaryType } from '../../../contract/abi.ts';
import { EXPRESSION_BUILDERS, identifier } from '../../act/parse/expression-builders.ts';
import { spanning } from '../../act/parse/operators.ts';
import type { Builders, Language, Reader } from '../../act/parse/reader.ts';
import type { Action, Block, Case, Entry, MemberValue, Term, Type, Typed } from '../syntax.ts';
import { isWord } from '../types.ts';

/** Every element of an array is listed somewhere. */
const MAX_LENGTH = 4096n;

interface Claims {
  readonly header: string;
  readonly lines: readonly Term[];
}

const joined = (operator: 'and' | 'or' | 'implies', left: Term, right: Term): Term => ({
  kind: 'binary',
  operator,
  left,
  right,
  span: spanning(left.span, right.span),
});

const chain =
  (operator: 'and' | 'or'): Builders[string] =>
  (read, _, items) =>
    read.trees<Term>(items).reduce((left, right) => joined(operator, left, right));

function action(
  read: Reader,
  [header, inputs, payable, conditions, body, claims]: Node[],
): Omit<Action, 'kind' | 'name'> {
  const under = (wanted: string): Term[] =>
    read.trees<Claims>(claims).flatMap(({ header: word, lines }) => (word === wanted ? lines : []));
  return {
    inputs: read.tree(inputs),
    isPayable: payable.numChildren > 0,
    iff: read.trees<Term[]>(conditions).flat(),
    cases: read.tree(body),
    ensures: under('ensures'),
    invariants: under('invariants'),
    span: read.span(header, inputs),
  };
}

const BUILDERS: Builders = {
  ...EXPRESSION_BUILDERS,
  Block_contract: (read, _, _word, name): Block => ({ kind: 'contract', name: read.tree(name) }),
  Block_struct: (read, _, _word, name, _open, members): Block => ({
    kind: 'struct',
    name: read.tree(name),
    members: read.trees(members),
  }),
  Block_constructor: (read, _, ...parts): Action => ({
    kind: 'constructor',
    name: identifier(read, parts[0]),
    ...action(read, parts),
  }),
  Block_transition: (read, _, header, name, inputs, payable, _colon, output, ...rest): Action => ({
    kind: 'transition',
    name: read.tree(name),
    output: read.optional(output),
    ...action(read, [header, inputs, payable, ...rest]),
  }),
  Inputs: (read, _, _open, inputs): Typed[] => read.trees(inputs),
  Input: (read, _, type, name): Typed => ({ type: read.tree(type), name: read.tree(name) }),
  Member: (read, _, member): Typed => read.tree(member),
  Conditions_range: (read, _, _iff, _in, _range, type, lines): Term[] =>
    read
      .trees<Term>(lines)
      .map((operand) => ({ kind: 'inRange', type: read.tree(type), operand, span: operand.span })),
  Conditions_plain: (read, _, _iff, lines): Term[] => read.trees(lines),
  Body_cases: (read, _, cases): Case[] => read.trees(cases),
  Body_single: (read, _, effects): Case[] => [read.tree(effects)],
  Case: (read, _, _word, condition, _colon, effects): Case => ({
    ...read.tree<Case>(effects),
    condition: read.tree(condition),
  }),
  Effects: (read, _, creates, updates, returns): Case => ({
    creates: read.optional(creates) ?? [],
    updates: read.optional(updates) ?? [],
    returns: read.optional(returns),
  }),
  Creates: (read, _, _word, lines) => read.trees(lines),
  Creation: (read, node, type, name, _sign, value): Case['creates'][number] => ({
    type: read.tree(type),
    name: read.tree(name),
    value: read.tree(value),
    span: read.span(node),
  }),
  Updates: (read, _, _word, lines) => read.trees(lines),
  Update: (read, node, target, _sign, value): Case['updates'][number] => ({
    target: read.tree(target),
    value: read.tree(value),
    span: read.span(node),
  }),
  Claims: (read, _, word, lines): Claims => ({
    header: read.source(word),
    lines: read.trees(lines),
  }),

  Kind: (read, _, base, lengths): Type =>
    read
      .trees<number>(lengths)
      .reduce(
        (element, length): Type => ({ kind: 'array', element, length }),
        read.tree<Type>(base),
      ),
  Length(read, node, _open, number): number {
    const { value } = read.tree<{ value: bigint }>(number);
    if (value >= 1n && value <= MAX_LENGTH) return Number(value);
    throw new InputError(`an array has from 1 to ${MAX_LENGTH} elements`, read.span(node));
  },
  BaseKind_mapping(read, _, _word, _open, keyNode, _arrow, value): Type {
    const key = read.tree<Type>(keyNode);
    if (!isWord(key))
      throw new InputError('a key is a number, an address or a bool', read.span(keyNode));
    return { kind: 'mapping', key, value: read.tree(value) };
  },
  BaseKind_account: (read, _, _word, _open, name): Type => ({
    kind: 'contract',
    name: read.tree(name),
  }),
  BaseKind_named: (read, node, name): Type =>
    (parseElementaryType(read.source(node)) as Type | undefined) ?? {
      kind: 'contract',
      name: read.tree(name),
    },

  Expression(read, _, premise, _arrow, conclusion): Term {
    const [left, right] = [read.tree<Term>(premise), read.optional<Term>(conclusion)];
    return right ? joined('implies', left, right) : left;
  },
  Disjunction: chain('or'),
  Conjunction: chain('and'),
  Relation: EXPRESSION_BUILDERS.Expression,
  Primary_bracketed: (read, node, _open, inner): Term => ({
    ...read.tree<Term>(inner),
    span: read.span(node),
  }),
  Primary_entries: (read, node, entries): Term => ({
    kind: 'entries',
    entries: read.tree(entries),
    span: read.span(node),
  }),
  Primary_members: (read, node, _open, members): Term => ({
    kind: 'members',
    members: read.trees(members),
    span: read.span(node),
  }),
  MemberValue: (read, _, name, _colon, value): MemberValue => [read.tree(name), read.tree(value)],
  Primary_inRange: (read, node, _word, _open, type, _comma, operand): Term => ({
    kind: 'inRange',
    type: read.tree(type),
    operand: read.tree(operand),
    span: read.span(node),
  }),
  Primary_applied: (read, node, word, _open, operand): Term => ({
    kind: read.source(word) as 'pre' | 'post' | 'address',
    operand: read.tree(operand),
    span: read.span(node),
  }),
  Primary_new: (
    read,
    node,
    _new,
    contract,
    _brace,
    _word,
    _colon,
    value,
    _end,
    _open,
    args,
  ): Term => ({
    kind: 'new',
    contract: read.tree(contract),
    value: read.optional(value),
    args: read.trees(args),
    span: read.span(node),
  }),
  Primary_word(read, node): Term {
    const { name, span } = identifier(read, node);
    return name === 'true' || name === 'false'
      ? { kind: 'boolean', value: name === 'true', span }
      : { kind: 'name', name, span };
  },
  Suffix_entries:
    (read, node, entries) =>
    (base: Term): Term => ({
      kind: 'entries',
      base,
      entries: read.tree(entries),
      span: spanning(base.span, read.span(node)),
    }),
  Suffix_field:
    (read, node, _dot, name) =>
    (object: Term): Term => ({
      kind: 'member',
      object,
      member: read.tree(name),
      span: spanning(object.span, read.span(node)),
    }),
  Entries: (read, _, _open, entries): Entry[] => read.trees(entries),
  Entry: (read, _, key, _arrow, value): Entry => [read.tree(key), read.tree(value)],
};

export const TRANSITIONS: Language = {
  grammar: 'transitions',
  builders: BUILDERS,
  advise: () => undefined,
};
