// What a call gives out: its return data, its logs, and its reason for reverting.
import { InputError } from '../../../base/input-error.ts';
import { type Span, textOf } from '../../../base/span.ts';
import { didYouMean } from '../../../base/suggest.ts';
import {
  decode,
  encode,
  fits,
  staticWords,
  tupleOf,
  tupleType,
} from '../../../contract/abi-encoding.ts';
import { abiTypeName } from '../../../contract/abi.ts';
import type {
  AbiEntry,
  AbiError,
  AbiEvent,
  AbiType,
  Contract,
  Parameter,
} from '../../../contract/contract.ts';
import { isValueType } from '../../../contract/storage-layout.ts';
import {
  ADDRESS,
  areEqual,
  formatValue,
  type Tuple,
  UINT256,
  type Value,
} from '../../../contract/values.ts';
import { Bytes, type Log, logsInOrder, type Path, type Return } from '../../../kernel/evm/index.ts';
import type { Explanation, TraceStep } from '../../../kernel/proof/index.ts';
import { and, type Bool, eq, ge, type Int, sub } from '../../../kernel/term/index.ts';
import type { Expression } from '../syntax.ts';
import type { PostState } from './post-state.ts';

/** Longer data is shown as bytes. */
const [MAX_DECODED_BYTES, MAX_DECODED_ITEMS] = [100_000n, 4096n];

const BUILT_IN_ERRORS: readonly AbiError[] = [
  {
    name: 'Error',
    signature: 'Error(string)',
    selector: 0x08c379a0n,
    inputs: [{ name: 'reason', type: { kind: 'string' } }],
  },
  {
    name: 'Panic',
    signature: 'Panic(uint256)',
    selector: 0x4e487b71n,
    inputs: [{ name: 'code', type: UINT256 }],
  },
];

/** The members of static tuples and arrays side by side, as `returns a : b` may list them. */
function flattened(type: AbiType): AbiType[] {
  if (staticWords(type) === undefined) return [type];
  if (type.kind === 'array')
    return Array.from({ length: type.length! }, () => flattened(type.element)).flat();
  return type.kind === 'tuple' ? type.fields.flatMap((field) => flattened(field.type)) : [type];
}

function shownData(types: readonly Parameter[], data: Bytes, path: Path): string {
  const values = decode(tupleType(types), data, path) as Tuple;
  const lengthOf = (value: Value): bigint =>
    typeof value === 'object' && 'length' in value ? (path.simplify(value.length) as bigint) : 0n;
  const isShort =
    lengthOf(data) < MAX_DECODED_BYTES &&
    values.items.every((item) => lengthOf(item) < MAX_DECODED_ITEMS);
  const isWellFormed =
    isShort &&
    types.length > 0 &&
    path.holds(encode(tupleType(types), values, path).equals(data, path));
  return isWellFormed
    ? formatValue(values, tupleType(types), path).slice(1, -1)
    : formatValue(data, undefined, path);
}

/** How a call ended, for people. */
export function describeOutcome(
  { status, output }: Return,
  outputs: readonly Parameter[],
  contracts: readonly Contract[],
  path: Path,
): string {
  if (status === 'success')
    return path.simplify(output.length) === 0n
      ? 'succeeds'
      : `returns ${shownData(outputs, output, path)}`;
  if (status !== 'revert') return `fails: ${status}`;
  if (path.simplify(output.length) === 0n) return 'reverts';
  const selector = (path.simplify(output.load(0n, path)) as bigint) >> 224n;
  const error = [...BUILT_IN_ERRORS, ...contracts.flatMap(({ abi }) => abi.errors)].find(
    (known) => known.selector === selector,
  );
  if (!error || (path.simplify(output.length) as bigint) < 4n)
    return `reverts with ${formatValue(output, undefined, path)}`;
  const data = output.slice(4n, sub(output.length, 4n), path);
  return `reverts with ${error.name}(${error.inputs.length > 0 ? shownData(error.inputs, data, path) : ''})`;
}

type Explain = (trace: readonly TraceStep[]) => Explanation;

/**
 * Binds the new names among the items, and gives the check that the data is the encoding of them
 * all.
 */
function expectEncoded(
  post: PostState,
  items: readonly Expression[],
  types: readonly Parameter[],
  data: Bytes,
  span: Span,
  explain: Explain,
): () => void {
  const { path } = post;
  const type = tupleType(types);
  let decoded: Tuple | undefined;
  const actual = (i: number): Value => (decoded ??= decode(type, data, path) as Tuple).items[i];
  const isFree = items.map((item, i) => post.accepts(item, () => actual(i), types[i].type));
  return () => {
    const values = items.map((item, i) =>
      isFree[i] ? actual(i) : post.evaluate((own) => own.valueAs(types[i].type, item)),
    );
    const fitting = values.map((value, i): Bool =>
      post.evaluator.located(items[i].span, () => fits(types[i].type, value, path)),
    );
    // A number is compared as it is read, not as it is encoded, so that an open goal is an equation
    // that a lemma can state.
    const isNumber = (i: number): boolean => isValueType(types[i].type);
    const equations = values.map((value, i) => !isNumber(i) || areEqual(value, actual(i), path));
    const encoded = encode(
      type,
      tupleOf(values.map((value, i) => (isNumber(i) ? actual(i) : value))),
      path,
    );
    path.require({
      holds: and(
        ...equations,
        ...fitting.filter((_, i) => !isNumber(i)),
        encoded.equals(data, path),
      ),
      statement: textOf(span).replace(/\s+/g, ' '),
      span,
      explain: (trace) => ({
        expected: formatValue(tupleOf(values), type, path).slice(1, -1) || 'nothing',
        actual: shownData(types, data, path),
        ...explain(trace),
      }),
    });
  };
}

export function returnTypes(post: PostState, count: number): Parameter[] {
  const declared = post.pre.outline.entryPoint.abi?.outputs.map(({ type }) => type) ?? [];
  const types =
    [declared, declared.flatMap(flattened)].find(({ length }) => length === count) ??
    Array.from({ length: count }, () => UINT256);
  // klab's items are words.
  return types.map((type) => ({
    name: '',
    type: post.context.isKlab && type.kind !== 'int' && isValueType(type) ? UINT256 : type,
  }));
}

/** Binds the names under `returns`, and gives the check of the output. */
export function expectOutput(post: PostState, output: Bytes): () => void {
  const {
    behaviour: { returns, returnsRaw, span },
    entryPoint,
  } = post.pre.outline;
  const explain: Explain = (trace) => ({ source: post.context.sources.lastSource(trace) });
  if (returnsRaw)
    return () =>
      post.requireEqual(
        post.evaluate((own) => own.bytes(returnsRaw)),
        output,
        returnsRaw.span,
        { explain },
      );
  if (returns)
    return expectEncoded(
      post,
      returns.items,
      returnTypes(post, returns.items.length),
      output,
      returns.span,
      explain,
    );
  return () =>
    post.path.require({
      holds: entryPoint.kind === 'constructor' || eq(output.length, 0n),
      statement: 'with no `returns`, the call returns nothing',
      span,
      explain: (trace) => ({
        expected: 'nothing',
        actual: shownData(entryPoint.abi?.outputs ?? [], output, post.path),
        ...explain(trace),
      }),
    });
}

/** Unlike a signature, it tells ERC-20's `Transfer` from ERC-721's. */
const declarationOf = ({ name, inputs }: AbiEntry): string =>
  `${name}(${inputs.map(({ type, indexed }) => abiTypeName(type) + (indexed ? ' indexed' : '')).join(',')})`;

const topicCountOf = ({ topic, inputs }: AbiEvent): number =>
  (topic === undefined ? 0 : 1) + inputs.filter(({ indexed }) => indexed).length;

/**
 * Of events with one signature, those with as many topics as the log has. If none has, the first
 * stays, to be blamed.
 */
const withoutTwins = (events: readonly AbiEvent[], log: Log): AbiEvent[] =>
  events.filter((event) => {
    const twins = events.filter(({ signature }) => signature === event.signature);
    const fitting = twins.filter((twin) => topicCountOf(twin) === log.topics.length);
    return fitting.length > 0 ? fitting.includes(event) : event === twins[0];
  });

/**
 * An event or error by name and number of arguments, from the contract itself if it declares one.
 */
function declared<T extends AbiEntry>(
  what: string,
  name: string,
  use: Expression & { kind: 'call' },
  groups: readonly (readonly T[])[],
): T {
  for (const group of groups) {
    const fitting = group.filter(
      (entry) => entry.name === name && entry.inputs.length === use.args.length,
    );
    const signatures = [...new Set(fitting.map(declarationOf))];
    if (signatures.length > 1)
      throw new InputError(`this fits more than one ${what}: ${signatures.join(', ')}`, use.span);
    if (fitting.length > 0) return fitting[0];
  }
  const namesake = groups.flat().find((entry) => entry.name === name);
  const problem = namesake
    ? `the ${what} is ${namesake.signature}`
    : `there is no ${what} \`${name}\`.${didYouMean(
        name,
        groups.flat().map((entry) => entry.name),
      )}`;
  throw new InputError(problem, use.span);
}

function asCall(expression: Expression, example: string): Expression & { kind: 'call' } {
  if (expression.kind === 'name')
    return { kind: 'call', callee: expression, args: [], span: expression.span };
  if (expression.kind !== 'call')
    throw new InputError(`expected something like ${example}`, expression.span);
  return expression;
}

/**
 * What an indexed argument that is no single word is hashed from: its parts, each padded, with no
 * lengths.
 */
function indexedData(type: AbiType, value: Value, path: Path, span: Span): Bytes {
  if (type.kind === 'bytes' || type.kind === 'string') return value as Bytes;
  const encoded = encode(type, value, path);
  if (staticWords(type) !== undefined) return encoded;
  if (type.kind !== 'array' || staticWords(type.element) === undefined)
    throw new InputError('an indexed argument with dynamic parts can only be `_`', span);
  return encoded.slice(32n, sub(encoded.length, 32n), path);
}

function eventOf(
  post: PostState,
  expression: Expression,
  log: Log,
): { event: AbiEvent; address: Int; args: readonly Expression[] } {
  const use = asCall(expression, '`Transfer(from, to, value)`');
  const { callee } = use;
  const account =
    callee.kind === 'member' && callee.object.kind === 'name' ? callee.object : undefined;
  const { contract, address } = post.pre.partyOf(account);
  const name = callee.kind === 'member' ? callee.member.name : textOf(callee.span);
  const groups = [
    contract?.abi.events ?? [],
    post.context.contracts.flatMap(({ abi }) => abi.events),
  ];
  const named = (events: readonly AbiEvent[]): AbiEvent[] =>
    events.filter((event) => event.name === name);
  const event = declared(
    'event',
    name,
    use,
    groups.map((events) => (named(events).length > 1 ? withoutTwins(named(events), log) : events)),
  );
  return { event, address, args: use.args };
}

function requireLog(post: PostState, expression: Expression, log: Log, explain: Explain): void {
  const { path } = post;
  const { span } = expression;
  const { event, address, args } = eventOf(post, expression, log);
  const positions = (isIndexed: boolean): number[] =>
    event.inputs.flatMap((input, i) => ((input.indexed ?? false) === isIndexed ? [i] : []));
  const first = event.topic === undefined ? 0 : 1;
  path.require({
    holds:
      log.topics.length === topicCountOf(event) &&
      and(eq(log.address, address), event.topic === undefined || eq(log.topics[0], event.topic)),
    statement: textOf(span),
    span,
    explain: (trace) => ({
      expected: `${event.name} from ${formatValue(address, ADDRESS, path)}`,
      actual: describeLog(post, log),
      ...explain(trace),
    }),
  });
  positions(true).forEach((position, i) => {
    const [input, arg, topic] = [
      event.inputs[position],
      args[position],
      Bytes.ofInt(log.topics[first + i] ?? 0n),
    ];
    if (isValueType(input.type)) return expectEncoded(post, [arg], [input], topic, span, explain)();
    if (arg.kind === 'wildcard') return;
    const value = post.evaluate((own) => own.value(arg));
    path.require({
      holds: post.evaluator.located(arg.span, () => fits(input.type, value, path)),
      statement: `${textOf(arg.span)} fits its type`,
      span,
    });
    post.requireEqual(
      indexedData(input.type, value, path, arg.span).hash(path),
      topic.load(0n, path),
      span,
      { explain },
    );
  });
  expectEncoded(
    post,
    positions(false).map((i) => args[i]),
    positions(false).map((i) => event.inputs[i]),
    log.data,
    span,
    explain,
  )();
}

function describeLog({ context, path }: PostState, { topics, address }: Log): string {
  const event = context.contracts
    .flatMap(({ abi }) => abi.events)
    .find(({ topic }) => topics.length > 0 && topic === path.simplify(topics[0]));
  return `${event?.name ?? 'a log'} from ${formatValue(address, ADDRESS, path)}`;
}

const decide = (post: PostState, condition: Expression): boolean =>
  post.path.decide(post.evaluate((own) => own.bool(condition)));
const isNothing = (expression: Expression): boolean =>
  expression.kind === 'name' && expression.name === 'nothing';

/**
 * The events of a line: one, or under `if c then E else nothing` maybe none. With `takesBoth`,
 * those of every case.
 */
function eventsOf(post: PostState, line: Expression, takesBoth = false): Expression[] {
  if (line.kind !== 'conditional') return isNothing(line) ? [] : [line];
  const chosen = decide(post, line.condition) ? line.ifTrue : line.ifFalse;
  return (takesBoth ? [line.ifTrue, line.ifFalse] : [chosen]).flatMap((part) =>
    eventsOf(post, part, takesBoth),
  );
}

const NO_LOG: Log = { address: 0n, topics: [], data: Bytes.empty };

/** Evaluates each event, whatever its condition, to find its faults. */
export function checkLogs(post: PostState): void {
  const lines = post.pre.outline.behaviour.emits?.events ?? [];
  for (const event of lines.flatMap((line) => eventsOf(post, line, true)))
    requireLog(post, event, NO_LOG, () => ({}));
}

export function requireLogs(post: PostState): void {
  const { emits } = post.pre.outline.behaviour;
  if (!emits) return;
  const expected = emits.events.flatMap((line) => eventsOf(post, line));
  const logs = logsInOrder(post.world);
  const known = logs.filter((log) => log !== 'unknown');
  const explain: Explain = (trace) => ({
    source: post.context.sources.lastSource(trace, ({ rule }) => rule.startsWith('LOG')),
  });
  post.path.require({
    holds: known.length === logs.length && logs.length === expected.length,
    statement: 'the call emits exactly the logs that are listed',
    span: emits.span,
    explain: (trace) => ({
      expected: expected.map(({ span }) => textOf(span)).join(', ') || 'no log',
      actual: known.map((log) => describeLog(post, log)).join(', ') || 'no log',
      ...explain(trace),
    }),
  });
  expected.forEach((event, i) => requireLog(post, event, known[i] ?? NO_LOG, explain));
}

function requireReason(post: PostState, reason: Expression, outcome: Return): void {
  const { path, context, pre } = post;
  const explain: Explain = (trace) => ({
    expected: textOf(reason.span),
    actual: describeOutcome(outcome, [], context.contracts, path),
    source: context.sources.lastSource(trace),
  });
  const require = (holds: Bool): void =>
    path.require({
      holds,
      statement: `the call reverts with ${textOf(reason.span)}`,
      span: reason.span,
      explain,
    });
  const { output } = outcome;
  require(outcome.status === 'revert');
  if (isNothing(reason)) return require(eq(output.length, 0n));
  const callee = { kind: 'name', name: 'Error', span: reason.span } as const;
  const use = asCall(
    reason.kind === 'string' ? { kind: 'call', callee, args: [reason], span: reason.span } : reason,
    '`Error("text")`, `Panic(0x11)` or `Custom(a, b)`',
  );
  const name = use.callee.kind === 'name' ? use.callee.name : '';
  const error = declared('error', name, use, [
    pre.outline.contract.abi.errors,
    BUILT_IN_ERRORS,
    context.contracts.flatMap(({ abi }) => abi.errors),
  ]);
  require(
    and(
      ge(output.length, 4n),
      output.slice(0n, 4n, path).equals(Bytes.ofInt(error.selector, 4), path),
    ),
  );
  expectEncoded(
    post,
    use.args,
    error.inputs,
    output.slice(4n, sub(output.length, 4n), path),
    reason.span,
    explain,
  )();
}

/**
 * The first line under `reverts` whose condition holds gives the reason. With none, any reason will
 * do.
 */
export function requireRevertReason(post: PostState, outcome: Return): void {
  const line = post.pre.outline.behaviour.reverts.find(
    ({ condition }) => !condition || decide(post, condition),
  );
  if (line) requireReason(post, line.reason, outcome);
}

/** Evaluates each reason, whatever its condition, to find its faults. */
export function checkReasons(post: PostState, outcome: Return): void {
  for (const { reason, condition } of post.pre.outline.behaviour.reverts) {
    if (condition) decide(post, condition);
    requireReason(post, reason, outcome);
  }
}
