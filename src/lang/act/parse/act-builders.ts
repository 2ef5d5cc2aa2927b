import type { Node } from 'ohm-js';
import type { Identifier } from '../../../base/span.ts';
import { chainOf } from '../names.ts';
import type {
  AnyCallStep,
  BinderSyntax,
  CalleeList,
  CallParties,
  CallStep,
  Declaration,
  Expression,
  FunctionReference,
  GasSyntax,
  GhostUpdate,
  InterfaceSyntax,
  LoopSyntax,
  RevertSyntax,
  Rewrite,
  SpecReference,
  StepSyntax,
  StorageEntry,
  TypeName,
} from '../syntax.ts';
import { EXPRESSION_BUILDERS, identifier } from './expression-builders.ts';
import type { Builders, Language, Reader } from './reader.ts';
import * as errors from './errors.ts';

const FORMS: Readonly<Record<string, string>> = {
  Title: 'A spec begins as in `behaviour transfer of Token`.',
  PairTitle: 'An equivalence begins as in `equivalence same of Token and FastToken`.',
  Interface: 'An interface is written as in `interface transfer(address to, uint256 amount)`.',
  Signature:
    'Only a function may follow `assuming` on its line, as in `assuming deposit(uint256 assets)`.',
  Declarations: 'A declaration is written as in `Amount : uint256` or `Other : address Token`.',
  Definition: 'A definition is written `Name := expression` or `Name(a, b) := expression`.',
  Update: 'A ghost is updated as in `paid[who] := paid[who] + amount`.',
  Callees:
    'An account and the contracts that it may hold are listed as in `Asset : PlainToken, FeeToken`.',
  Account: 'The name of one account may follow this header; entries go on indented lines.',
  StorageEntry: 'A storage entry is written `key |-> value` or `key |-> before => after`.',
  Gas: 'Gas is written `cost`, `<= cost` or `VGas => Left`.',
  Revert: 'A reason is written as in `Error("paused")` or `Error("paused") if Paused == 1`.',
  LoopTitle:
    'A loop is named by its function, as in `loop total`, `loop Math.sqrt` or, for the second loop, `loop total 2`.',
  References: 'A spec is named as in `Token.transfer`.',
};

/** Advice for what people bring from other languages. */
const HABITS = new Map([
  ['=', 'Equality is written `==`.'],
  ['->', 'A change is written `=>`, a storage entry `|->`, and implication `implies`.'],
  ['=>', 'Implication is written `implies`.'],
  ['==>', 'Implication is written `implies`.'],
  ['?', 'A choice is written `if c then a else b`.'],
  [';', 'Lines end without a semicolon.'],
  ["'", 'Strings take double quotes.'],
  ['“', 'Strings take straight double quotes.'],
  ['\\', 'A backslash joins lines only at the end of a line, after a space.'],
]);

function advise(rule: string, code: string, offset: number, found: string): string | undefined {
  const endsInOperator =
    offset === code.length && /(?:[-+*/<>=&|]|\b(?:and|or|implies))$/.test(code);
  const startsWithOperator = offset === 0 && /^(?:[+*/&]|\|\||=>)/.test(code);
  if (endsInOperator || startsWithOperator || /^(?:and|or|implies) /.test(code))
    return errors.CONTINUATION_ADVICE;
  return FORMS[rule] ?? HABITS.get(found);
}

function callOptions(read: Reader, options: Node): CallParties {
  const given = new Map<string, Expression>();
  for (const {
    children: [word, value],
  } of options.children) {
    if (given.has(read.source(word)))
      throw errors.repeatedCallOption(read.span(word), read.source(word));
    given.set(read.source(word), read.tree(value));
  }
  return { sender: given.get('from'), value: given.get('value'), time: given.get('time') };
}

const BUILDERS: Builders = {
  ...EXPRESSION_BUILDERS,
  Title: (read, _, name, _of, contract) => ({
    name: identifier(read, name),
    contract: identifier(read, contract),
  }),
  PairTitle: (read, _, title, _and, second) => ({
    ...read.tree<object>(title),
    second: identifier(read, second),
  }),
  References: (read, _, references): SpecReference[] => read.trees(references),
  Reference: (read, node, contract, _dot, name): SpecReference => ({
    contract: read.optional(contract),
    name: identifier(read, name),
    span: read.span(node),
  }),

  Interface: (read, node, signature, modifiers): InterfaceSyntax => ({
    ...read.tree<Pick<InterfaceSyntax, 'name' | 'parameters'>>(signature),
    isInternal: modifiers.children.some((word) => read.source(word) === 'internal'),
    span: read.span(node),
  }),
  Signature_full: (read, _, name, parameters) => ({
    name: identifier(read, name),
    parameters: read.tree(parameters),
  }),
  Signature_bare: (read, node) => ({ name: identifier(read, node), parameters: [] }),

  Declarations(read, node, variables, _colon, typeNode, holdsNode): Declaration[] {
    const written = read.tree<TypeName>(typeNode);
    const holds = read.optional<Identifier>(holdsNode);
    if (holds && written.kind !== 'named')
      throw errors.unexpected(holds.span, holds.name, [], FORMS.Declarations);
    const type =
      holds && holds.name !== 'payable'
        ? { ...written, holds, span: read.span(typeNode, node) }
        : written;
    return read.trees<Identifier>(variables).map((variable) => ({ variable, type }));
  },
  Definition_template: (read, node, variable, _open, parameters, _close, _sign, body) => ({
    variable: read.tree(variable),
    value: {
      kind: 'template',
      parameters: read.trees(parameters),
      body: read.tree(body),
      span: read.span(node),
    },
  }),
  Definition_plain: (read, _, variable, _sign, value) => ({
    variable: read.tree(variable),
    value: read.tree(value),
  }),
  Update_forall(read, _, _word, _open, binders, _commas, inner): GhostUpdate {
    const update = read.tree<GhostUpdate>(inner);
    return {
      ...update,
      binders: [...read.trees<BinderSyntax>(binders), ...(update.binders ?? [])],
    };
  },
  Update_single: (read, _, target, _sign, value): GhostUpdate => ({
    target: read.tree(target),
    value: read.tree(value),
  }),
  Callees: (read, _, account, _colon, contracts): CalleeList => ({
    account: read.tree(account),
    contracts: read.trees(contracts),
  }),
  Items: (read, _, items): Expression[] =>
    read.trees<Expression>(items).flatMap((item) => chainOf(item, ':')),
  Rewrite: (read, node, before, _arrow, after): Rewrite => ({
    before: read.tree(before),
    after: read.optional(after),
    span: read.span(node),
  }),
  Revert: (read, node, reason, _if, condition): RevertSyntax => ({
    reason: read.tree(reason),
    condition: read.optional(condition),
    span: read.span(node),
  }),

  LoopTitle: (read, _, owner, _dot, name, position) => ({
    owner: read.optional(owner),
    name: read.tree(name),
    position: read.optional(position),
  }),
  LoopLine_measure: (read, node, _word, items): LoopSyntax['measure'] => ({
    items: read.trees(items),
    span: read.span(node),
  }),

  StorageEntry_forall(read, node, _word, _open, binders, _commas, inner): StorageEntry {
    const entry = read.tree<StorageEntry>(inner);
    return {
      ...entry,
      binders: [...read.trees<BinderSyntax>(binders), ...entry.binders],
      span: read.span(node),
    };
  },
  StorageEntry_single: (read, node, key, _arrow, value): StorageEntry => ({
    ...read.tree<Rewrite>(value),
    binders: [],
    key: read.tree(key),
    span: read.span(node),
  }),

  Gas_atMost: (read, node, _sign, cost): GasSyntax => ({
    kind: 'atMost',
    cost: read.tree(cost),
    span: read.span(node),
  }),
  Gas_rewrite(read, _, rewrite): GasSyntax {
    const { before, after, span } = read.tree<Rewrite>(rewrite);
    return after ? { kind: 'rewrite', before, after, span } : { kind: 'exact', cost: before, span };
  },

  Step_callAny: (read, node, targets, word, _any, account, filter, options): StepSyntax => ({
    kind: 'callAny',
    mode: read.source(word) as AnyCallStep['mode'],
    results: read.optional<Identifier[]>(targets) ?? [],
    account: read.optional(account),
    filter: read.optional(filter),
    ...callOptions(read, options),
    span: read.span(node),
  }),
  Step_call(read, node, targets, word, account, _dot, name, args, options): StepSyntax {
    const mode = read.source(word) as CallStep['mode'];
    const results = read.optional<Identifier[]>(targets) ?? [];
    if (mode === 'reverts' && results.length > 0) throw errors.resultOfRevert(results[0].span);
    const success = mode === 'try' ? results.shift() : undefined;
    const callee = {
      account: read.optional<Identifier>(account),
      name: identifier(read, name),
      ...callOptions(read, options),
    };
    return {
      kind: 'call',
      mode,
      success,
      results,
      ...callee,
      args: read.tree(args),
      span: read.span(node),
    };
  },
  Step_assign: (read, node, variable, _sign, value): StepSyntax => ({
    kind: 'assign',
    variable: read.tree(variable),
    value: read.tree(value),
    span: read.span(node),
  }),
  Step_condition: (read, node, word, condition): StepSyntax => ({
    kind: read.source(word) as 'assume' | 'assert' | 'satisfy' | 'if',
    condition: read.tree(condition),
    span: read.span(node),
  }),
  Step_else: (read, node): StepSyntax => ({ kind: 'else', span: read.span(node) }),
  Step_forget: (read, node): StepSyntax => ({ kind: 'forget', span: read.span(node) }),
  Step_waitAny: (read, node): StepSyntax => ({ kind: 'wait', span: read.span(node) }),
  Step_wait: (read, node, _word, seconds): StepSyntax => ({
    kind: 'wait',
    seconds: read.tree(seconds),
    span: read.span(node),
  }),
  Step_snapshot: (read, node, word, name): StepSyntax => ({
    kind: read.source(word) as 'snapshot' | 'restore',
    name: read.tree(name),
    span: read.span(node),
  }),
  Step_unknown(read, _, word): never {
    throw errors.unknownStep(read.span(word));
  },
  Results_bare: (read, _, names): Identifier[] => read.trees(names),
  Results_bracketed: (read, _, _open, names): Identifier[] => read.trees(names),
  FunctionFilter: (read, _, word, functions): AnyCallStep['filter'] => ({
    kind: read.source(word) as 'only' | 'except',
    functions: read.trees(functions),
  }),
  Function: (read, _, name, parameters): FunctionReference => ({
    name: read.tree(name),
    parameters: read.optional(parameters),
  }),
};

export const ACT: Language = { grammar: 'act', builders: BUILDERS, advise };
