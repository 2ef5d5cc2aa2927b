// What CVL's commands mean.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { builderAt, type Expr } from '../../spec/expression.ts';
import type { Statement } from '../../spec/protocol.ts';
import { boundBy, call, isBlank, unlessBlank } from './calls.ts';
import { meaningOf, unread } from './expressions.ts';
import { havocGhosts } from './axioms.ts';
import { entryOf, isUnsigned } from './ghosts.ts';
import {
  asCondition,
  asData,
  asType,
  data,
  itemsOf,
  type Meaning,
  mismatch,
  resultsOf,
  variableNamed,
} from './meanings.ts';
import type { Command, CommandOf, Expression, ItemOf } from './syntax.ts';
import type { Wanted } from './messages.ts';
import { isWord, type Type, typeOfStored } from './types.ts';
import { Unsupported } from './unsupported.ts';
import {
  FIRST_STATE,
  IS_DEPLOYED,
  LAST_REVERTED,
  NOT_DATA,
  type Translator,
  typed,
  type Writer,
} from './writer.ts';

/** Asserts or assumes the invariant. It says nothing of a state in which its expression reverts. */
export function claim(
  kind: 'assert' | 'assume',
  { condition }: ItemOf<'invariant'>,
  names: Map<string, Meaning>,
  writer: Writer,
): void {
  const { span } = condition;
  const label = writer.fresh('#invariant');
  const [statements, meaning] = writer.apart((inner) => inner.meaningOf(condition), {
    names,
    onRevert: [{ kind: 'exit', label, span }],
  });
  const claimed: Statement = { kind, condition: asCondition(meaning, span), span };
  if (statements.length === 0) return writer.write(claimed);
  // Its calls are not among those that the rule makes.
  const wasReverted = writer.let(variableNamed(LAST_REVERTED, span));
  writer.write(
    { kind: 'block', label, body: [...statements, claimed], span },
    { kind: 'let', name: LAST_REVERTED, value: wasReverted, span },
  );
}

function requireInvariant(subject: Expression, writer: Writer): void {
  const written: Expression =
    subject.kind === 'name'
      ? { kind: 'call', callee: subject, args: [], span: subject.span }
      : subject;
  if (written.kind !== 'call' || written.callee.kind !== 'name')
    throw new InputError('expected an invariant and its arguments', written.span);
  const [{ name }, { span }, { spec }] = [written.callee, written, writer.scene];
  const invariant = spec.invariant(name);
  if (!invariant)
    throw new InputError(
      `there is no invariant \`${name}\`.${didYouMean(
        name,
        spec.all('invariant').map((other) => other.name.name),
      )}`,
      written.callee.span,
    );
  const names = boundBy(written, invariant.parameters, writer);
  const [body] = writer.apart((inner) => claim('assume', invariant, names, inner));
  writer.uses.add(name);
  writer.when({ kind: 'variable', name: IS_DEPLOYED, span }, [
    { kind: 'within', state: FIRST_STATE, body, span },
  ]);
}

function assign(written: Expression, source: Meaning, span: Span, writer: Writer): void {
  if (isBlank(written)) return;
  const target = unread(written, writer);
  if (target.kind !== 'ghost') return writer.assign(target, source, span);
  const { scene } = writer;
  if (target.keys.length < target.ghost.keys.length)
    throw new Unsupported('an assignment to a whole mapping', span);
  const type = scene.type(target.ghost.type);
  if (type.kind !== 'mathint' && !isWord(type))
    throw new Unsupported('a ghost that holds more than a number', span);
  const value = typed(type, asType(type, source, span));
  if (isUnsigned(target.ghost, scene))
    writer.write({
      kind: 'assert',
      condition: builderAt(span)('>=', value, 0n),
      message: 'a part of an unsigned sum is not negative',
      span,
    });
  writer.write({ kind: 'update', ghost: entryOf(target, span), value, span });
}

/** The values for places of these types. Undefined stands for any type. */
function valuesFor(types: Wanted, written: Expression, writer: Writer): readonly Meaning[] {
  const meaning =
    written.kind === 'call' ? call(written, writer, types) : writer.meaningOf(written);
  const [items, count] = [itemsOf(meaning), types.length];
  if (items.length !== count)
    throw mismatch(count === 1 ? 'one value' : `${count} values`, meaning, written.span);
  return count === 1 ? items : items.map((item) => writer.kept(item, written.span));
}

function typeOfTarget(target: Expression, { names }: Writer): Type | undefined {
  const variable = target.kind === 'name' ? names.get(target.name) : undefined;
  return variable?.kind === 'data' ? variable.type : undefined;
}

function declare({ variables, value: written }: CommandOf<'declare'>, writer: Writer): void {
  const types = variables.map(({ type }) =>
    NOT_DATA.includes(type.path[0]) ? undefined : writer.scene.type(type),
  );
  const value = written && !isBlank(written) ? written : undefined;
  const sources = value && valuesFor(types, value, writer);
  variables.forEach(({ type, name: { name } }, i) => {
    const source = sources?.[i];
    // A rule has a part for each method, in which its variable is known.
    if (type.path[0] === 'method' && writer.names.get(name)?.kind === 'method') return;
    const isAlias =
      source?.kind === type.path[0] && (source.kind === 'method' || source.kind === 'calldataarg');
    const variable = isAlias ? source : writer.declare(type, name, !source);
    if (source && !isAlias) writer.assign(variable, source, value!.span);
    writer.names.set(name, variable);
  });
}

/** Gives `inner` the name for the old value. */
function havocOne(written: Expression, span: Span, writer: Writer, inner: Writer): void {
  const target = unread(written, writer);
  const nameOld = (old: Meaning): unknown =>
    written.kind === 'name' && inner.names.set(`${written.name}@old`, old);
  if (target.kind === 'ghost' && target.keys.length === 0) {
    const state = writer.fresh('#storage');
    writer.write({ kind: 'snapshot', name: state, span });
    nameOld({ ...target, state });
    havocGhosts([target.ghost], span, writer);
  } else if (target.kind === 'place') {
    const type = typeOfStored(target.type);
    if (!type || !isWord(type))
      throw new InputError('only a stored value that fits in a word can be havocked', written.span);
    writer.write({
      kind: 'store',
      place: builderAt(span)('unchecked', target.expr),
      value: writer.havoc(type, '#any', span),
      span,
    });
  } else if (target.kind === 'env') {
    writer.assign(target, writer.declare({ path: ['env'], dimensions: [], span }, '#any'), span);
  } else {
    const old = asData(writer.kept(writer.meaningOf(written), span), written.span);
    nameOld(old);
    assign(written, data(old.type, writer.havoc(old.type, '#any', span)), span, writer);
  }
}

function havoc({ targets, condition, span }: CommandOf<'havoc'>, writer: Writer): void {
  const inner = writer.with({});
  for (const target of targets) havocOne(target, span, writer, inner);
  if (condition) inner.assume(asCondition(inner.meaningOf(condition), condition.span));
}

function leave({ values, span }: CommandOf<'return'>, writer: Writer): void {
  const { onReturn } = writer;
  if (!onReturn) throw new InputError('only a function can return', span);
  const { results } = onReturn;
  const listed = values.length === 1 && values[0].kind === 'group' ? values[0].items : values;
  const given = unlessBlank(listed, writer).map((value, i) => {
    const result = results.at(i);
    if (value) return value;
    if (result?.kind !== 'data') throw new InputError('`_` has no type here', listed[i].span);
    return data(result.type, writer.havoc(result.type, '#any', span));
  });
  const meaning = resultsOf(given);
  const items = itemsOf(meaning);
  if (items.length !== results.length) throw mismatch(`${results.length} results`, meaning, span);
  items.forEach((item, i) => writer.assign(results[i], item, span));
  writer.write({ kind: 'exit', label: onReturn.label, span });
}

function command(written: Command, writer: Writer): void {
  const { span } = written;
  const condition = ({ condition: own }: { readonly condition: Expression }): Expr =>
    asCondition(writer.meaningOf(own), own.span);
  const branch = (body: Command | undefined): Statement[] =>
    writer.apart((inner) => body && command(body, inner))[0];
  switch (written.kind) {
    case 'block':
      return writer.with({}).run(written.body);
    case 'require':
      return writer.assume(condition(written));
    case 'assert':
      return writer.write({
        kind: 'assert',
        condition: condition(written),
        message: written.message,
        span,
      });
    case 'satisfy':
      return writer.write({
        kind: 'cover',
        condition: condition(written),
        isIndependent: writer.scene.options.hasIndependentSatisfy,
        span,
      });
    case 'requireInvariant':
      return requireInvariant(written.subject, writer);
    case 'call':
      return void call(written.subject, writer, []);
    case 'reset': {
      const { subject } = written;
      const isAll = subject.kind === 'name' && subject.name === 'allContracts';
      const accounts = isAll
        ? writer.scene.accounts
        : [asData(writer.meaningOf(subject), subject.span).account];
      for (const account of accounts) {
        if (!account)
          throw new Unsupported(
            '`reset_storage` of an address that is not the name of a contract',
            span,
          );
        writer.write({ kind: 'clear', account: account.name, space: 'storage', span });
      }
      return undefined;
    }
    case 'if':
      return writer.when(condition(written), branch(written.ifTrue), branch(written.ifFalse));
    case 'return':
      return leave(written, writer);
    case 'revert':
      return writer.write(...writer.revert(span));
    case 'havoc':
      return havoc(written, writer);
    case 'declare':
      return declare(written, writer);
    case 'assign': {
      const { targets, value } = written;
      const types = targets.map((target) => typeOfTarget(target, writer));
      return valuesFor(types, value, writer).forEach((source, i) =>
        assign(targets[i], source, value.span, writer),
      );
    }
  }
}

export const TRANSLATOR: Translator = {
  expression: meaningOf,
  commands: (commands, writer) => commands.forEach((written) => command(written, writer)),
};
