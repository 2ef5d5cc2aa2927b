// Calls from a spec to a contract.
import { InputError } from '../../base/input-error.ts';
import type { Identifier, Span } from '../../base/span.ts';
import { staticWords } from '../../contract/abi-encoding.ts';
import { abiTypeName } from '../../contract/abi.ts';
import { memberNodesOf } from '../../contract/ast.ts';
import type { AbiFunction, AbiType } from '../../contract/contract.ts';
import { isBefore } from '../../contract/functions.ts';
import { missingFunction } from '../../spec/declared.ts';
import { builderAt, type Expr } from '../../spec/expression.ts';
import { type SendStatement, signatureOfEntry, type Statement } from '../../spec/protocol.ts';
import {
  addressOf,
  asType,
  type Data,
  data,
  ENV_FIELDS,
  itemsOf,
  literal,
  type Meaning,
  type MeaningOf,
  resultsOf,
  variableNamed,
} from './meanings.ts';
import type { Account, Method } from './scene.ts';
import { areAlike, BOOL, isNumber, isSubtype, type Type, typeName } from './types.ts';
import { Inapplicable, Unsupported } from './unsupported.ts';
import { LAST_REVERTED, typed, type Writer } from './writer.ts';

/** The types of the places that a call's results go to. Undefined stands for any type. */
export type Wanted = readonly (Type | undefined)[];

/** A call as it was written, but for its receiver. `undefined` among the arguments is `_`. */
export interface Invocation {
  readonly env?: MeaningOf<'env'>;
  readonly args: readonly (Meaning | undefined)[];
  readonly keepsReverts?: boolean;
  readonly wanted?: Wanted;
  readonly span: Span;
}

/** Whether its elements vary in size, so that its values cannot be encoded all at once. */
const isJagged = (type: AbiType): boolean =>
  type.kind === 'array'
    ? staticWords(type.element) === undefined
    : type.kind === 'tuple' && type.fields.some((field) => isJagged(field.type));

function calleeOf(
  abi: AbiFunction | undefined,
  { args, span }: Invocation,
  writer: Writer,
): SendStatement['callee'] {
  const [signature, [first]] = [signatureOfEntry(abi), args];
  if (first?.kind !== 'calldataarg') {
    if (!abi || abi.inputs.length !== args.length)
      throw new InputError(`\`${signature}\` does not take these arguments`, span);
    const values = abi.inputs.map(({ type }, i) =>
      args[i]
        ? typed(type, asType(type, args[i], args[i].kind === 'data' ? args[i].expr.span : span))
        : writer.havoc(type, '#any', span),
    );
    return { kind: 'function', signature, args: values };
  }
  if (!abi || abi.inputs.some(({ type }) => isJagged(type)))
    return { kind: 'any', signature, name: first.name };
  // Functions that are given one `calldataarg` get the same argument where its offset and type agree.
  const wordsBefore = (position: number): number =>
    abi.inputs.slice(0, position).reduce((words, { type }) => words + (staticWords(type) ?? 1), 0);
  const values = abi.inputs.map(({ type }, i) => {
    const name = `#${first.name} word ${wordsBefore(i)} as ${abiTypeName(type)}`;
    writer.write({ kind: 'havoc', name, type, span });
    return variableNamed(name, span);
  });

  // Code that reads `msg.data` can tell what follows its arguments.
  const isOfFixedSize = abi.inputs.every(({ type }) => staticWords(type) !== undefined);
  const start = isOfFixedSize
    ? `word ${wordsBefore(abi.inputs.length)}`
    : `the end of ${signature}`;
  const tail = variableNamed(`#${first.name} from ${start}`, span);
  writer.write({ kind: 'havoc', name: tail.name, type: { kind: 'bytes' }, span });
  return { kind: 'function', signature, args: values, tail };
}

export function messageOf(
  env: Invocation['env'],
): Pick<SendStatement, 'sender' | 'value' | 'block'> {
  const block = Object.entries(ENV_FIELDS).flatMap(([field, { block: name }]) =>
    env && name ? [[name, env.fields[field]]] : [],
  );
  return {
    sender: env?.fields['msg.sender'],
    value: env?.fields['msg.value'],
    block: Object.fromEntries(block),
  };
}

export function send({ account, abi }: Method, invocation: Invocation, writer: Writer): Meaning {
  const { env, keepsReverts, span } = invocation;
  const build = builderAt(span);
  const callee = calleeOf(abi, invocation, writer);
  const results = (abi?.outputs ?? []).map(({ type }) => ({ type, name: writer.fresh('#result') }));
  const success = keepsReverts || writer.onRevert ? writer.fresh('#success') : undefined;
  // Before 0.5 the compiler let a view write.
  const isView =
    (abi?.mutability === 'view' || abi?.mutability === 'pure') &&
    !isBefore(account.contract, '0.5.0');
  const label = writer.fresh('#call');
  writer.write({
    kind: 'send',
    label,
    account: account.name,
    callee,
    isView,
    ...messageOf(env),
    success,
    results: results.map(({ name }) => name),
    span,
  });
  const reverted = success ? build('not', variableNamed(success, span)) : literal(false, span);
  writer.write({ kind: 'let', name: LAST_REVERTED, value: reverted, span });
  if (success && !keepsReverts) writer.when(reverted, writer.revert(span));
  return resultsOf(results.map(({ type, name }) => data(type, variableNamed(name, span))));
}

/** The functions of that name that take the arguments, or all that fit them best. */
function overloadsOf({ contract }: Account, name: string, { args }: Invocation): AbiFunction[] {
  const named = contract.abi.functions.filter((abi) => abi.name === name);
  if (args[0]?.kind === 'calldataarg') return named;
  const tests = [
    (a: Data, type: AbiType) => typeName(a.type) === typeName(type),
    (a: Data, type: AbiType) => isSubtype(a.type, type),
    (a: Data, type: AbiType) => areAlike(a.type, type),
    () => true,
  ];
  const fitting = tests.map((fits) =>
    named.filter(
      ({ inputs }) =>
        inputs.length === args.length &&
        args.every((arg, i) => arg?.kind !== 'data' || fits(arg, inputs[i].type)),
    ),
  );
  return fitting.find((found) => found.length > 0)?.slice(0, 1) ?? [];
}

/** Calls the first of the methods whose condition holds. One must. */
function sendToOneOf(
  choices: readonly (readonly [Expr, Method])[],
  invocation: Invocation,
  writer: Writer,
): Meaning {
  const { span } = invocation;
  const cases = choices.map(([condition, method]) => ({
    condition,
    sent: writer.apart((inner) =>
      itemsOf(send(method, invocation, inner)).slice(0, invocation.wanted?.length),
    ),
  }));
  const results = cases[0].sent[1].map((item, i) =>
    data(
      invocation.wanted?.[i] ?? (item as Data).type,
      variableNamed(writer.fresh('#result'), span),
    ),
  );
  const statements = cases.reduceRight(
    (ifFalse: readonly Statement[], { condition, sent: [sending, items] }): Statement[] => {
      const [copies] = writer.apart((inner) =>
        results.forEach((result, i) => items[i] && inner.assign(result, items[i], span)),
      );
      return [{ kind: 'if', condition, ifTrue: [...sending, ...copies], ifFalse, span }];
    },
    [{ kind: 'assume', condition: literal(false, span), span }],
  );
  writer.write(...statements);
  return resultsOf(results);
}

/** Where the results are dropped, any will do. */
const gives = ({ outputs }: AbiFunction, wanted: Wanted = []): boolean =>
  wanted.length === 0 ||
  (outputs.length === wanted.length &&
    wanted.every((type, i) => !type || isSubtype(outputs[i].type, type)));

/** A receiver that is only an address is any contract of the scene that has the function. */
export function sendByName(
  receiver: Data,
  name: Identifier,
  invocation: Invocation,
  writer: Writer,
): Meaning {
  const { scene } = writer;
  const { env, wanted, span } = invocation;
  const accounts = receiver.account ? [receiver.account] : scene.accounts;
  const methods = accounts.flatMap((account) =>
    overloadsOf(account, name.name, invocation).map((abi) => ({ account, abi })),
  );
  if (methods.length === 0) {
    const { contract } = accounts[0];
    const isOptional = scene.spec.entries.some(
      (entry) => entry.isOptional && entry.pattern.name.name === name.name,
    );
    if (isOptional) throw new Inapplicable(`a call of \`${name.name}\`, which is absent`, span);
    const overloads = contract.abi.functions
      .filter((abi) => abi.name === name.name)
      .map(({ signature }) => `\`${signature}\``);
    const isInternal = memberNodesOf(contract).some(
      (node) =>
        node.name === name.name &&
        node.nodeType === 'FunctionDefinition' &&
        node.visibility !== 'public' &&
        node.visibility !== 'external',
    );
    if (isInternal) throw new Unsupported('a call of an internal function', span);
    if (overloads.length === 0) throw missingFunction(contract, name, contract.abi.functions);
    throw new InputError(
      `no function of ${contract.name} takes these arguments; it has ${overloads.join(' and ')}`,
      span,
    );
  }
  if (
    !env &&
    !methods.some((method) => scene.entriesFor(method).some(({ isEnvfree }) => isEnvfree))
  )
    throw new InputError(
      `\`${name.name}\` is not declared \`envfree\`, so its first argument must be an \`env\``,
      span,
    );
  if (receiver.account && methods.length === 1) return send(methods[0], invocation, writer);
  const fitting = methods.filter(({ abi }) => gives(abi, wanted));
  const shapes = new Set(
    fitting.map(({ abi }) =>
      abi.outputs.map(({ type }) => (isNumber(type) ? 'number' : typeName(type))).join(),
    ),
  );
  if (fitting.length === 0)
    throw new InputError(`no function \`${name.name}\` gives what is expected here`, span);
  if (!wanted && shapes.size > 1)
    throw new InputError('this may call functions with different results; assign it first', span);
  const build = builderAt(span);
  const choices = fitting.map((method): [Expr, Method] => {
    const isThere = build('==', receiver.expr, addressOf(method.account, span).expr);
    const isOnly = fitting.every((other) => other === method || other.account !== method.account);
    return [
      isOnly ? isThere : build('and', isThere, writer.havoc(BOOL, '#overload', span)),
      method,
    ];
  });
  return sendToOneOf(choices, invocation, writer);
}
