// What CVL's expressions mean, but for operators and calls.
import { utf8ToBytes } from '../../base/bytes.ts';
import { InputError } from '../../base/input-error.ts';
import type { Identifier, Span } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { selectorOfSignature } from '../../contract/abi.ts';
import type { AbiType } from '../../contract/contract.ts';
import { ADDRESS, UINT256 } from '../../contract/values.ts';
import { builderAt, type Expr } from '../../spec/expression.ts';
import { call } from './calls.ts';
import { readGhost, withKey, wordTypeOf } from './ghosts.ts';
import {
  addressOf,
  allOf,
  asCondition,
  asData,
  asType,
  choice,
  type Data,
  data,
  ENV_FIELDS,
  literal,
  type Meaning,
  type MeaningOf,
  mismatch,
  noMember,
  resultsOf,
  variableNamed,
} from './meanings.ts';
import { conditional, infix, prefix } from './operators.ts';
import { entryOfPlace, memberOfPlace, namespaceNamed, stateVariable } from './places.ts';
import { FALLBACK_SELECTOR, type Scene } from './scene.ts';
import type { Expression, ExpressionOf, Pattern } from './syntax.ts';
import { BOOL, CONSTANT, MATHINT, type Type, typeOfStored } from './types.ts';
import { Unsupported } from './unsupported.ts';
import { LAST_REVERTED, type Writer } from './writer.ts';

export const SELECTOR: Type = { kind: 'uint', bits: 32 };

function named({ name, moment, span }: ExpressionOf<'name'>, writer: Writer): Meaning {
  const { scene, names } = writer;
  const local = names.get(moment === 'old' ? `${name}@old` : name);
  if (local) return local.kind === 'data' ? { ...local, expr: { ...local.expr, span } } : local;
  if (moment === 'old')
    throw new InputError(`\`${name}@old\` has a meaning only in \`havoc ${name} assuming\``, span);
  const [ghost] = scene.spec.named('ghost', name);
  if (ghost) return { kind: 'ghost', ghost, keys: [] };
  const account = scene.findAccount(name);
  if (account) return addressOf(account, span);
  const bits = /^max_(?:uint(\d*)|(address))$/.exec(name);
  if (bits)
    return data(CONSTANT, literal((1n << BigInt(bits[2] ? 160 : bits[1] || 256)) - 1n, span));
  if (name === 'true' || name === 'false') return data(BOOL, literal(name === 'true', span));
  if (name === 'lastReverted' || name === 'lastHasThrown')
    return data(BOOL, variableNamed(LAST_REVERTED, span));
  if (name === 'nativeBalances' || name === 'nativeCodesize') return { kind: name };
  if (name === 'lastStorage') {
    const snapshot = writer.fresh('#storage');
    writer.write({ kind: 'snapshot', name: snapshot, span });
    return { kind: 'storage', name: snapshot };
  }
  if (scene.findContract(name))
    throw new Unsupported(`the library or base \`${name}\` as a value`, span);
  const known = [...names.keys(), ...scene.spec.all('ghost').map((other) => other.name.name)];
  throw new InputError(`\`${name}\` is not declared.${didYouMean(name, known)}`, span);
}

function memberOfMethod(
  object: MeaningOf<'method' | 'signature'>,
  member: Identifier,
  span: Span,
): Data {
  const { account, abi } = object.method ?? {};
  const truth = (value: boolean): Data => data(BOOL, literal(value, span));
  const members: Record<string, Data | undefined> = {
    selector: data(
      SELECTOR,
      literal(
        object.kind === 'signature' ? object.selector : (abi?.selector ?? FALLBACK_SELECTOR),
        span,
      ),
    ),
    ...(account && {
      isView: truth(abi?.mutability === 'view'),
      isPure: truth(abi?.mutability === 'pure'),
      isPayable: truth(
        abi
          ? abi.mutability === 'payable'
          : account.contract.abi.hasReceive || account.contract.abi.hasPayableFallback,
      ),
      isFallback: truth(!abi),
      numberOfArguments: data(UINT256, literal(BigInt(abi?.inputs.length ?? 0), span)),
      contract: addressOf(account, span),
    }),
  };
  const found = members[member.name];
  if (!found) throw noMember(object, member, Object.keys(members));
  return found;
}

/** `Vault.Status.Open`. */
function enumMember(
  { object, member, span }: ExpressionOf<'member'>,
  { scene, names }: Writer,
): Data | undefined {
  const path =
    object.kind === 'member' && object.object.kind === 'name'
      ? [object.object.name, object.member.name]
      : undefined;
  const type = path && !names.has(path[0]) ? scene.findType(path) : undefined;
  if (!type || !('members' in type) || !type.members) return undefined;
  if (!type.members.includes(member.name))
    throw noMember(data(type, literal(0n, span)), member, type.members);
  return data(type, literal(BigInt(type.members.indexOf(member.name)), span));
}

function memberOf(object: Meaning, member: Identifier, span: Span): Meaning {
  const { name } = member;
  if (object.kind === 'place') return memberOfPlace(object, member, span);
  if (object.kind === 'namespace') return stateVariable(object.account, member, object.name);
  if (object.kind === 'method' || object.kind === 'signature')
    return memberOfMethod(object, member, span);
  if (object.kind === 'env') {
    const field = `${object.prefix}.${name}`;
    if (object.prefix === undefined) return { ...object, prefix: name };
    if (!Object.hasOwn(ENV_FIELDS, field))
      throw noMember(object, { ...member, name: field }, Object.keys(ENV_FIELDS));
    return data(ENV_FIELDS[field].type, { ...object.fields[field], span });
  }
  if (object.kind !== 'data') throw noMember(object, member);
  const { type, expr, account } = object;
  if (account) return namespaceNamed(account, name) ?? stateVariable(account, member);
  if (name === 'length' && ['array', 'bytes', 'string'].includes(type.kind))
    return data(UINT256, { kind: 'member', object: expr, member, span });
  const fields = type.kind === 'tuple' ? type.fields : [];
  const position = fields.findIndex((field) => field.name === name);
  if (position < 0)
    throw noMember(
      object,
      member,
      fields.map((field) => field.name),
    );
  return data(fields[position].type, {
    kind: 'index',
    object: expr,
    index: literal(BigInt(position), span),
    span,
  });
}

const rootOf = (expr: Expr): string =>
  expr.kind === 'variable' ? expr.name : expr.kind === 'index' ? rootOf(expr.object) : '';

function indexed({ object: written, index, span }: ExpressionOf<'index'>, writer: Writer): Meaning {
  const object = unread(written, writer);
  if (object.kind === 'storage') return { ...object, part: unread(index, writer) };
  const key = writer.meaningOf(index);
  if (object.kind === 'ghost') return withKey(object, key, index.span, writer.scene);
  if (object.kind === 'nativeBalances' || object.kind === 'nativeCodesize')
    return data(UINT256, {
      kind: 'account',
      fact: object.kind === 'nativeBalances' ? 'balance' : 'codeSize',
      address: asType(ADDRESS, key, index.span),
      span,
    });
  const { expr } = asData(key, index.span);
  if (object.kind === 'place') return entryOfPlace(object, expr, span);
  const { type, expr: list } = asData(object, written.span);
  const element: Type | undefined =
    type.kind === 'array'
      ? type.element
      : type.kind === 'bytes' || type.kind === 'string'
        ? { kind: 'fixedBytes', bits: 8 }
        : undefined;
  if (!element) throw mismatch('an array or a mapping', object, written.span);
  const item = builderAt(span)('unchecked', { kind: 'index', object: list, index: expr, span });
  if (writer.isQuantified) return data(element, item);
  // Past its end an array holds anything. That of an array which is itself unknown is as good.
  if (type.kind === 'array' && writer.unknowns.has(rootOf(list))) return data(element, item);
  const beyond = writer.havoc(element, '#beyond', span);
  const build = builderAt(span);
  const condition = build(
    'and',
    build('>=', expr, 0n),
    build('<', expr, { kind: 'member', object: list, member: { name: 'length', span }, span }),
  );
  return data(element, choice(condition, item, beyond));
}

function quantified(
  { word, variables, body, span }: ExpressionOf<'quantifier'>,
  writer: Writer,
): Data {
  const inner = writer.with({ isQuantified: true });
  const limits: Expr[] = [];
  const binders = variables.map(({ type: written, name }) => {
    const type = writer.scene.type(written);
    const domain = wordTypeOf(type);
    if (!domain) throw new Unsupported('a quantifier over more than numbers', written.span);
    const variable = variableNamed(writer.fresh(`#${name.name}`), name.span);
    inner.names.set(name.name, data(type, variable));
    if ('members' in type && type.members)
      limits.push(builderAt(span)('<', variable, BigInt(type.members.length)));
    return { name: variable.name, type: domain, span: name.span };
  });
  const meaning = inner.meaningOf(body);
  const common = {
    kind: 'quantifier',
    binders,
    filter: limits.length > 0 ? allOf(limits, span) : undefined,
    span,
  } as const;
  if (word === 'forall' || word === 'exists')
    return data(BOOL, { ...common, quantifier: word, body: asCondition(meaning, body.span) });
  return data(MATHINT, { ...common, quantifier: 'sum', body: asType(MATHINT, meaning, body.span) });
}

function signature(pattern: Pattern, scene: Scene): Meaning {
  const accounts =
    pattern.owner && pattern.owner.name !== '_'
      ? [scene.findAccount(pattern.owner.name) ?? []].flat()
      : scene.accounts;
  const [method] = accounts.flatMap((account) =>
    account.contract.abi.functions
      .filter((abi) => scene.names(pattern, abi))
      .map((abi) => ({ account, abi })),
  );
  return { kind: 'signature', selector: selectorOfSignature(scene.signatureOf(pattern)), method };
}

/** The meaning of an expression, with a ghost or a place in storage not yet read. */
export function unread(expression: Expression, writer: Writer): Meaning {
  const { span } = expression;
  switch (expression.kind) {
    case 'number':
      return data(CONSTANT, literal(expression.value, span));
    case 'string':
      return data({ kind: 'string' }, literal(utf8ToBytes(expression.value), span));
    case 'name':
      return named(expression, writer);
    case 'signature':
      return signature(expression.pattern, writer.scene);
    case 'group':
      return resultsOf(writer.meaningsOf(expression.items));
    case 'array': {
      const items = writer.meaningsOf(expression.items).map((item) => asData(item, span));
      const element =
        items.map(({ type }) => type).find((type): type is AbiType => type.kind !== 'mathint') ??
        UINT256;
      return data(
        { kind: 'array', element },
        { kind: 'array', args: items.map(({ expr }) => expr), span },
      );
    }
    case 'prefix':
      return prefix(expression, writer);
    case 'infix':
      return infix(expression, writer);
    case 'conditional':
      return conditional(expression, writer);
    case 'quantifier':
      return quantified(expression, writer);
    case 'member':
      return (
        enumMember(expression, writer) ??
        memberOf(unread(expression.object, writer), expression.member, span)
      );
    case 'index':
      return indexed(expression, writer);
    case 'call':
      return call(expression, writer);
  }
}

export function meaningOf(expression: Expression, writer: Writer): Meaning {
  const meaning = unread(expression, writer);
  const { span } = expression;
  if (meaning.kind === 'ghost') return readGhost(meaning, span, writer.scene);
  const type = meaning.kind === 'place' && typeOfStored(meaning.type);
  return type
    ? data(type, builderAt(span)('unchecked', builderAt(span)('load', meaning.expr)))
    : meaning;
}
