// A klab act as the behaviour that it means: what klab's generator adds or abbreviates is spelled
// out.
import { builtInRules } from '../../../rewrite-rules/simplify/index.ts';
import { catching, InputError } from '../../base/input-error.ts';
import { type Span, textOf } from '../../base/span.ts';
import { isTerm, rangeOf } from '../../contract/values.ts';
import { NONCES } from '../../kernel/evm/index.ts';
import { assume, Facts, Simplifier } from '../../kernel/logic/rewrite/index.ts';
import { div, type Int, linear, mod, variable } from '../../kernel/term/index.ts';
import { isDefined } from '../../spec/scope.ts';
import { LISTED_VALUE } from '../act/behaviour/bindings.ts';
import type { SpecContext } from '../act/context.ts';
import { definitionsOf, namesIn } from '../act/names.ts';
import type { Vocabulary } from '../act/resolve.ts';
import { ENVIRONMENT } from '../act/state-names.ts';
import type {
  BehaviourSyntax,
  BinaryOperator,
  Expression,
  StorageBlock,
  StorageEntry,
} from '../act/syntax.ts';
import { codeHeld, valueTypeNamed } from '../act/types.ts';
import type { Definitions } from './definitions.ts';
import { withProjectArguments } from './klab-arguments.ts';
import { formOf, leadingName } from './parse/forms.ts';

type Binding = BehaviourSyntax['definitions'][number];

/**
 * What dapphub's generator gives a call that no `gas` section measures, and what EIP-2200 wants
 * left for a store.
 */
const DEFAULT_GAS = 3_000_000n;
const SSTORE_SENTRY = 2300n;

const name = (text: string, span: Span): Expression => ({ kind: 'name', name: text, span });
const number = (value: bigint, span: Span): Expression => ({ kind: 'number', value, span });
const call = (callee: Expression, ...args: Expression[]): Expression => ({
  kind: 'call',
  callee,
  args,
  span: callee.span,
});
const binary = (left: Expression, operator: BinaryOperator, right: Expression): Expression => ({
  kind: 'binary',
  operator,
  left,
  right,
  span: right.span,
});
const binding = (text: string, value: Expression): Binding => ({
  variable: { name: text, span: value.span },
  value,
});
function prefixed(key: Expression, contract: string): Expression {
  if (key.kind === 'name')
    return { kind: 'member', object: name(`#${contract}`, key.span), member: key, span: key.span };
  if (key.kind === 'member' || key.kind === 'index')
    return { ...key, object: prefixed(key.object, contract) };
  if (key.kind === 'binary') return { ...key, left: prefixed(key.left, contract) };
  return key.kind === 'call' ? { ...key, callee: prefixed(key.callee, contract) } : key;
}

/**
 * A key that begins with a name is a slot rule of the account's contract. Without such a rule, the
 * compiler's layout is asked.
 */
function slotKey(
  key: Expression,
  contract: string | undefined,
  definitions: Definitions,
): Expression {
  if (contract === undefined || /^[\d#]/.test(textOf(key.span))) return key;
  const full = prefixed(key, contract);
  const start = (part: Expression): Expression =>
    part.kind === 'binary' ? start(part.left) : part;
  if (definitions.of(start(full))) return full;
  definitions.requireReadable(leadingName(formOf(start(full))?.form ?? ''));
  return key;
}

function contractAt(
  block: StorageBlock,
  { contract, declarations }: BehaviourSyntax,
): string | undefined {
  if (!block.account || block.account.name === 'ACCT_ID') return contract.name;
  const type = declarations.findLast(
    ({ variable: declared }) => declared.name === block.account!.name,
  )?.type;
  return codeHeld(type)?.name;
}

/** The word at an entry's key before the call. A key that the layout explains has none. */
function wordAt({ account }: StorageBlock, { key }: StorageEntry): Expression | undefined {
  if (!/^[#\d]/.test(namesIn([key])[0] ?? '0')) return undefined;
  const slot = { name: 'slot', span: key.span };
  return call(
    account
      ? { kind: 'member', object: name(account.name, key.span), member: slot, span: key.span }
      : name('slot', key.span),
    key,
  );
}

/**
 * For each argument of a packing function, the field that holds it wherever the function is
 * defined.
 */
function fieldsOf(
  pattern: Expression & { kind: 'call' },
  definitions: Definitions,
): ({ unit: bigint; span: bigint } | undefined)[] {
  const parts = pattern.args.map((_, i) => variable(`field ${i}`));
  const { names, evaluator } = definitions.reading(parts);
  const general = { ...pattern, args: parts.map((part) => name(part.symbol.name, pattern.span)) };
  const value = catching(
    () => evaluator.value(names.resolve(general)),
    () => undefined,
  );
  const simplifier = assume(
    new Simplifier({ rules: builtInRules }, Facts.none),
    isDefined(evaluator.checks),
  );
  if (!simplifier || value === undefined || !isTerm(value)) return [];
  const word = simplifier.simplify(value) as Int;
  const { atoms, coefficients } = linear(word);
  return parts.map((part) => {
    const [unit, { hi }] = [coefficients[atoms.indexOf(part)], simplifier.range(part)];
    return unit > 0n &&
      typeof hi === 'bigint' &&
      simplifier.simplify(mod(div(word, unit), hi + 1n)) === part
      ? { unit, span: hi + 1n }
      : undefined;
  });
}

/**
 * Names each variable of a packing pattern as a field of the stored word, so that no solver has to
 * take the word apart.
 */
function fieldBindings(
  act: BehaviourSyntax,
  isFree: (name: string) => boolean,
  definitions: Definitions,
): Binding[] {
  const bindings = act.storage
    .filter(({ creates }) => !creates)
    .flatMap((block) =>
      block.entries.flatMap((entry) => {
        const { before } = entry;
        const word = wordAt(block, entry);
        if (before.kind !== 'call' || !word) return [];
        return fieldsOf(before, definitions).flatMap((field, i) => {
          const part = before.args[i];
          if (
            !field ||
            part.kind !== 'name' ||
            !isFree(part.name) ||
            leadsTo(part.name, block, entry, act)
          )
            return [];
          return [
            binding(
              part.name,
              binary(
                binary(word, 'div', number(field.unit, part.span)),
                'mod',
                number(field.span, part.span),
              ),
            ),
          ];
        });
      }),
    );
  return bindings.filter(
    ({ variable: bound }, i) =>
      bindings.findIndex((other) => other.variable.name === bound.name) === i,
  );
}

/** Whether finding the entry's slot may need the name's value. */
function leadsTo(
  wanted: string,
  block: StorageBlock,
  entry: StorageEntry,
  act: BehaviourSyntax,
): boolean {
  const where = definitionsOf(act);
  const needs = ({ account }: StorageBlock, { key }: StorageEntry): string[] => [
    ...namesIn([key], where),
    ...(account ? [account.name] : []),
  ];
  const needed = new Set(needs(block, entry));
  for (const used of needed) {
    for (const other of act.storage) {
      for (const line of other.entries.filter(({ before }) => namesIn([before]).includes(used)))
        for (const more of needs(other, line)) needed.add(more);
    }
  }
  return needed.has(wanted);
}

/**
 * klab numbers an account's `_` values and then the values that its listed slots had when the
 * transaction began.
 */
function junkBindings({ storage }: BehaviourSyntax): Binding[] {
  const lines = storage.flatMap((block) =>
    [...block.entries.filter(({ before }) => before.kind === 'wildcard'), ...block.entries].map(
      (entry) => ({ block, entry }),
    ),
  );
  const listed = storage.flatMap(({ entries }) => entries);
  return lines.map(({ block, entry }, i) => {
    const { span } = entry;
    const value = call(name(LISTED_VALUE, span), number(BigInt(listed.indexOf(entry)), span));
    return binding(`Junk_${i}`, block.creates ? number(0n, span) : value);
  });
}

/** `V_balance`, `Nonce_C`, `C_bin` and `C_bin_runtime`. */
function accountBindings(act: BehaviourSyntax, mentioned: ReadonlySet<string>): Binding[] {
  const { span } = act;
  const others = act.storage.flatMap((block) =>
    block.account ? [{ account: block.account.name, contract: contractAt(block, act) }] : [],
  );
  const accounts = [{ account: 'ACCT_ID', contract: act.contract.name }, ...others];
  const codes = [...mentioned].flatMap((used) => {
    const [, contract, runtime] = /^(\w+?)_bin(_runtime)?$/.exec(used) ?? [];
    return contract
      ? [
          binding(
            used,
            call(name(runtime ? '#runtimeCode' : '#creationCode', span), name(contract, span)),
          ),
        ]
      : [];
  });
  return [
    ...codes,
    ...accounts.flatMap(({ account, contract }) => [
      binding(`${account}_balance`, call(name('balance', span), name(account, span))),
      binding(`Nonce_${contract}`, call(name('nonce', span), name(account, span))),
    ]),
  ];
}

/** Gives the code that `C_bin` and `C_bin_runtime` stand for. */
export function codeVocabulary(findContract: SpecContext['findContract']): Vocabulary {
  return {
    resolve(expression) {
      if (
        expression.kind !== 'call' ||
        expression.callee.kind !== 'name' ||
        !/^#(?:runtime|creation)Code$/.test(expression.callee.name)
      )
        return undefined;
      const [named] = expression.args;
      const contract = findContract(named?.kind === 'name' ? named.name : '', expression.span);
      const code = expression.callee.name === '#runtimeCode' ? contract.runtime : contract.creation;
      if (!code)
        throw new InputError(
          `the creation code of ${contract.name} is not at hand`,
          expression.span,
        );
      return { kind: 'literal', value: code.bytes, span: expression.span };
    },
  };
}

function iffLines({ iff = [] }: BehaviourSyntax): Expression[] {
  return iff.flatMap(({ expression, range }) => {
    if (!range) return [expression];
    const { lo, hi } = rangeOf(valueTypeNamed(range)) as { lo: bigint; hi: bigint };
    return [
      binary(number(lo, expression.span), '<=', expression),
      binary(number(hi, expression.span), '>=', expression),
    ];
  });
}

/** Only then does a call start with a given amount of gas. */
const namesGas = (act: BehaviourSyntax): boolean =>
  namesIn([...act.assumptions, ...iffLines(act)], definitionsOf(act)).includes('VGas');

/** The least gas of dapphub's generator, which differs between the pass and the fail claim. */
function gasFloor(act: BehaviourSyntax): Expression {
  const { gas, failGas, span } = act;
  const atLeast = (least: Expression): Expression => binary(name('VGas', span), '>=', least);
  const usual = atLeast(number(DEFAULT_GAS, span));
  const toPass =
    gas?.kind === 'exact'
      ? atLeast(binary(gas.cost, '+', number(SSTORE_SENTRY + 1n, gas.cost.span)))
      : usual;
  const toFail = failGas ? atLeast(failGas) : usual;
  const condition = iffLines(act).reduce((all, line) => binary(all, 'and', line), {
    kind: 'boolean',
    value: true,
    span,
  });
  return toPass === toFail
    ? usual
    : { kind: 'conditional', condition, ifTrue: toPass, ifFalse: toFail, span };
}

/**
 * klab's EVM is older than the limit on nonces (EIP-2681), so no creation fails for want of one.
 */
function nonceRoom({ storage, span }: BehaviourSyntax): Expression[] {
  const created = storage.filter(({ creates }) => creates).length;
  const creators =
    created === 0
      ? []
      : [
          'ACCT_ID',
          ...storage.flatMap(({ account, creates }) => (account && !creates ? [account.name] : [])),
        ];
  return creators.map((account) =>
    binary(
      call(name('nonce', span), name(account, span)),
      '<=',
      number((NONCES.hi as bigint) - BigInt(created), span),
    ),
  );
}

/** Under `calls`, `Vat.move` also says that a variable named `Vat` is not zero. */
function calleesNotZero({ calls, contract: own, declarations }: BehaviourSyntax): Expression[] {
  const named = calls.flatMap(({ contract }) =>
    contract && contract.name !== own.name ? [contract] : [],
  );
  return named
    .filter((callee) =>
      declarations.some(({ variable: declared }) => declared.name === callee.name),
    )
    .map((callee) => binary(name(callee.name, callee.span), '=/=', number(0n, callee.span)));
}

function expressionsOf(act: BehaviourSyntax): (Expression | undefined)[] {
  const rewrites = [
    ...act.storage.flatMap(({ entries }) => entries),
    ...act.balances,
    ...(act.stack ? [act.stack] : []),
  ];
  return [
    ...rewrites.flatMap(({ before, after }) => [before, after]),
    ...act.storage.flatMap(({ entries }) => entries.map(({ key }) => key)),
    ...act.assumptions,
    ...(act.iff ?? []).map(({ expression }) => expression),
    ...act.postconditions,
    ...(act.returns?.items ?? []),
    act.returnsRaw,
    act.gas?.kind === 'rewrite' ? act.gas.after : act.gas?.cost,
    act.failGas,
    ...(act.emits?.events ?? []),
    ...act.reverts.flatMap(({ reason, condition }) => [reason, condition]),
  ];
}

export const namesUsedBy = (act: BehaviourSyntax): string[] =>
  namesIn(expressionsOf(act), definitionsOf(act));

export function spelledOut(
  asWritten: BehaviourSyntax,
  generator: 'D' | 'M',
  definitions: Definitions,
): BehaviourSyntax {
  const written = withProjectArguments(asWritten, definitions);
  // A repeated block or key replaces the earlier one, which then binds no name.
  const spelling = ({ key }: StorageEntry): string =>
    (textOf(key.span).match(/"[^"]*"|[#\w]+|\S/g) ?? []).join(' ');
  const storage = written.storage
    .filter(
      (block) =>
        block === written.storage.findLast(({ account }) => account?.name === block.account?.name),
    )
    .map((block) => ({
      ...block,
      entries: block.entries
        .filter(
          (entry) =>
            entry === block.entries.findLast((other) => spelling(other) === spelling(entry)),
        )
        .map((entry) => ({
          ...entry,
          key: slotKey(entry.key, contractAt(block, written), definitions),
        })),
    }));
  const mentioned = new Set(namesUsedBy({ ...written, storage }));
  // `where` substitutes text, so a line that nothing uses is never read.
  const act = {
    ...written,
    storage,
    definitions: written.definitions.filter((one) => mentioned.has(one.variable.name)),
  };
  const parameters = (act.interface?.parameters ?? []).flatMap((parameter) =>
    parameter.name ? [parameter.name.name, `ABI_${parameter.name.name}`] : [],
  );
  const taken = new Set([...parameters, ...act.definitions.map((one) => one.variable.name)]);
  const isFree = (used: string): boolean =>
    !taken.has(used) && definitions.isVariable(used) && !ENVIRONMENT.has(used);
  const generated = [...junkBindings(act), ...accountBindings(act, mentioned)].filter(
    ({ variable: bound }, i, all) =>
      mentioned.has(bound.name) &&
      !taken.has(bound.name) &&
      all.findIndex((other) => other.variable.name === bound.name) === i,
  );
  return {
    ...act,
    definitions: [...act.definitions, ...generated, ...fieldBindings(act, isFree, definitions)],
    assumptions: [
      ...act.assumptions,
      ...(generator === 'D' && namesGas(act) ? [gasFloor(act)] : []),
      ...nonceRoom(act),
      ...calleesNotZero(act),
    ],
  };
}

/** For an act listed under `oog`: with less gas than its `gas` section says, the call fails. */
export function outOfGasAct(act: BehaviourSyntax): BehaviourSyntax | undefined {
  if (act.gas?.kind !== 'exact' || act.kind === 'failure') return undefined;
  const isShort = binary(name('VGas', act.gas.span), '<', act.gas.cost);
  const assumptions = [...act.assumptions, ...iffLines(act), isShort];
  return {
    ...act,
    kind: 'failure',
    name: { ...act.name, name: `${act.name.name}-oog` },
    assumptions,
    iff: undefined,
    gas: undefined,
    calls: [],
  };
}
