// What a call in a spec means: a cast, a ghost, a definition, a function, or a message to a contract.
import { InputError } from '../../base/input-error.ts';
import type { Identifier } from '../../base/span.ts';
import { ADDRESS } from '../../contract/values.ts';
import { builderAt, type Expr } from '../../spec/expression.ts';
import { type Statement, statementsIn } from '../../spec/protocol.ts';
import { readGhost, withKey } from './ghosts.ts';
import {
  addressOf,
  asData,
  asType,
  type Data,
  data,
  literal,
  type Meaning,
  type MeaningOf,
  mismatch,
  resultsOf,
} from './meanings.ts';
import { type Invocation, send, sendByName, type Wanted } from './messages.ts';
import { cast } from './operators.ts';
import { signerOf } from './signatures.ts';
import type { Expression, ExpressionOf, ItemOf, Parameter } from './syntax.ts';
import { areAlike, BYTES32, isSubtype, isWord, type Type, typeName } from './types.ts';
import { Inapplicable, Unsupported } from './unsupported.ts';
import { LAST_REVERTED, NOT_DATA, typed, type Writer } from './writer.ts';

type Call = ExpressionOf<'call'>;
type Arguments = readonly (Meaning | undefined)[];

/** `_` stands for any value, or on the left for none. */
export const isBlank = (arg: Expression): boolean => arg.kind === 'name' && arg.name === '_';

export function unlessBlank(expressions: readonly Expression[], writer: Writer): Arguments {
  const given = writer.meaningsOf(expressions.filter((expression) => !isBlank(expression)));
  return expressions.map((expression) => (isBlank(expression) ? undefined : given.shift()));
}

/** The scope in which the parameters stand for the arguments of the call. */
export function boundBy(
  written: Call,
  parameters: readonly Parameter[],
  writer: Writer,
  args = unlessBlank(written.args, writer),
): Map<string, Meaning> {
  if (args.length !== parameters.length)
    throw new InputError(
      `expected ${parameters.length} argument${parameters.length === 1 ? '' : 's'}, but there are ${args.length}`,
      written.span,
    );
  const values = args.map((arg, i) => arg ?? writer.declare(parameters[i].type, '#any'));
  return writer.bindings(
    parameters,
    values,
    written.args.map(({ span }) => span),
  );
}

function overloadFor<T extends ItemOf<'function' | 'definition'>>(
  overloads: readonly T[],
  args: Arguments,
  { scene }: Writer,
): T {
  const takes =
    (fits: (from: Type, to: Type) => boolean) =>
    ({ parameters }: T): boolean =>
      parameters.length === args.length &&
      parameters.every(({ type }, i) => {
        const [arg, word] = [args[i], type.path.join('.')];
        return (
          !arg ||
          (NOT_DATA.includes(word)
            ? arg.kind === word
            : arg.kind === 'data' && fits(arg.type, scene.type(type)))
        );
      });
  if (overloads.length === 1) return overloads[0];
  return (
    overloads.find(takes((a, b) => typeName(a) === typeName(b))) ??
    overloads.find(takes(isSubtype)) ??
    overloads.find(takes(areAlike)) ??
    overloads[0]
  );
}

function callFunction(
  { returns, body }: ItemOf<'function'>,
  { tag, span }: Call,
  inner: Writer,
): Meaning {
  const label = inner.fresh('#return');
  const keepsReverts = tag?.name === 'withrevert';
  const setReverted = (value: boolean): Statement => ({
    kind: 'let',
    name: LAST_REVERTED,
    value: literal(value, span),
    span,
  });
  const results = returns.map(({ type }) => inner.declare(type, '#result', keepsReverts));
  const before = inner.fresh('#storage');
  const outer = inner.fresh('#revert');
  const onRevert: readonly Statement[] | undefined = keepsReverts
    ? [
        { kind: 'restore', name: before, span },
        setReverted(true),
        { kind: 'exit', label: outer, span },
      ]
    : inner.onRevert;
  const [statements] = inner.apart((own) => own.run(body), {
    onRevert,
    onReturn: { label, results },
  });
  const block: Statement = { kind: 'block', label, body: statements, span };
  if (keepsReverts)
    inner.write(
      { kind: 'snapshot', name: before, span },
      { kind: 'block', label: outer, body: [block, setReverted(false)], span },
    );
  // Without an early `return` there is nothing to join.
  else if (
    statementsIn(statements.slice(0, -1)).some(
      (step) => step.kind === 'exit' && step.label === label,
    ) ||
    statements.at(-1)?.kind === 'if'
  )
    inner.write(block);
  else inner.write(...statements.filter((step) => step.kind !== 'exit' || step.label !== label));
  return resultsOf(results);
}

function callOwn(
  overloads: readonly ItemOf<'function' | 'definition'>[],
  written: Call,
  writer: Writer,
): Meaning {
  const args = unlessBlank(written.args, writer);
  const callee = overloadFor(overloads, args, writer);
  if (writer.callers.includes(callee))
    throw new Unsupported(`the recursion in \`${callee.name.name}\``, written.span);
  const names = boundBy(written, callee.parameters, writer, args);
  restoreFor(written, writer);
  const inner = writer.with({
    names: new Map([...[...writer.names].filter(([name]) => name.endsWith('@old')), ...names]),
    callers: [...writer.callers, callee],
  });
  if (callee.kind === 'function') return callFunction(callee, written, inner);
  const [meaning, { type: result }] = [inner.meaningOf(callee.body), callee.returns[0]];
  if (NOT_DATA.includes(result.path[0])) return meaning;
  const type = writer.scene.type(result);
  return data(type, {
    ...typed(type, asType(type, meaning, callee.body.span)),
    span: written.span,
  });
}

function restoreFor({ at }: Call, writer: Writer): void {
  if (!at) return;
  const snapshot = writer.meaningOf({ kind: 'name', ...at });
  if (snapshot.kind !== 'storage') throw mismatch('a storage', snapshot, at.span);
  writer.write({ kind: 'restore', name: snapshot.name, span: at.span });
}

function invocationOf(written: Call, writer: Writer): Invocation {
  const { tag, at, span } = written;
  if (tag && !['withrevert', 'norevert'].includes(tag.name))
    throw new InputError('expected `withrevert` or `norevert`', tag.span);
  const given = unlessBlank(written.args, writer).map((arg) =>
    at && arg ? writer.kept(arg, span) : arg,
  );
  const hasEnv = given[0]?.kind === 'env';
  restoreFor(written, writer);
  return {
    env: hasEnv ? (given[0] as Invocation['env']) : undefined,
    args: given.slice(Number(hasEnv)),
    keepsReverts: tag?.name === 'withrevert',
    span,
  };
}

function builtIn(name: string, written: Call, writer: Writer): Meaning | undefined {
  const { args, span } = written;
  const build = builderAt(span);
  const values = (): Data[] => writer.meaningsOf(args).map((arg) => asData(arg, span));
  const encoded = ({ type, expr }: Data): Expr =>
    isWord(type) ? { kind: 'operator', operator: 'wordOf', type, args: [expr], span } : expr;
  if (name === 'keccak256') return data(BYTES32, build('keccak', ...values().map(encoded)));
  if (name === 'ecrecover' && args.length === 4)
    return data(
      ADDRESS,
      signerOf(
        values().map(({ expr }) => expr),
        span,
      ),
    );
  return args.length === 1 ? cast(name, () => writer.meaningOf(args[0]), span, writer) : undefined;
}

export function call(written: Call, writer: Writer, wanted?: Wanted): Meaning {
  const { callee, span } = written;
  const { scene, names } = writer;
  if (callee.kind !== 'name' && callee.kind !== 'member')
    throw new InputError('this cannot be called', callee.span);
  const name: Identifier = callee.kind === 'name' ? callee : callee.member;
  const local = names.get(name.name);
  if (callee.kind === 'name' && local?.kind !== 'method') {
    const own = [
      ...scene.spec.named('function', name.name),
      ...scene.spec.named('definition', name.name),
    ];
    if (own.length > 0) return callOwn(own, written, writer);
    if (scene.spec.named('ghost', name.name).length > 0) return callGhost(written, name, writer);
    const meaning = builtIn(name.name, written, writer);
    if (meaning) return meaning;
  }
  const receiver =
    callee.kind === 'member'
      ? asData(writer.meaningOf(callee.object), callee.object.span)
      : undefined;
  const invocation = { ...invocationOf(written, writer), wanted };
  if (local?.kind !== 'method')
    return sendByName(receiver ?? addressOf(scene.main, span), name, invocation, writer);
  if (receiver?.account && receiver.account !== local.method.account)
    throw new Inapplicable('a call of a method on a contract that lacks it', span);
  if (receiver && !receiver.account)
    writer.assume(builderAt(span)('==', receiver.expr, addressOf(local.method.account, span).expr));
  send(local.method, invocation, writer);
  return resultsOf([]);
}

function callGhost({ callee, args, span }: Call, { name }: Identifier, writer: Writer): Meaning {
  const { scene, names } = writer;
  const old =
    callee.kind === 'name' && callee.moment === 'old' ? names.get(`${name}@old`) : undefined;
  const whole: MeaningOf<'ghost'> =
    old?.kind === 'ghost'
      ? old
      : { kind: 'ghost', ghost: scene.spec.named('ghost', name)[0], keys: [] };
  if (args.length !== whole.ghost.keys.length)
    throw new InputError(`the ghost \`${name}\` takes ${whole.ghost.keys.length} arguments`, span);
  return readGhost(
    writer
      .meaningsOf(args)
      .reduce<MeaningOf<'ghost'>>(
        (ghost, key, i) => withKey(ghost, key, args[i].span, scene),
        whole,
      ),
    span,
    scene,
  );
}
