// What a call gives out: its return data, its logs, and its reason for reverting.
import { InputError } from '../../base/input-error.ts';
import { type Span, textOf } from '../../base/span.ts';
import {
  decode,
  encode,
  fits,
  staticWords,
  tupleOf,
  tupleType,
} from '../../contract/abi-encoding.ts';
import { Blame, LOGS } from '../../contract/blame.ts';
import type { AbiType, Parameter } from '../../contract/contract.ts';
import { describeOutcome, shownData } from '../../contract/outcomes.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { ADDRESS, areEqual, formatValue, type Tuple, type Value } from '../../contract/values.ts';
import { Bytes, type Log, logsInOrder, type Path, type Return } from '../../kernel/evm/index.ts';
import type { Explanation, RunSoFar } from '../../kernel/proof/index.ts';
import { and, type Bool, eq, ge, sub } from '../../kernel/term/index.ts';
import {
  type Emission,
  type Expected,
  type RevertReason,
  topicCountOf,
} from '../../spec/behaviour.ts';
import type { Expr } from '../../spec/expression.ts';
import type { PostState } from './post-state.ts';

type Explain = (run: RunSoFar) => Explanation;

/**
 * Binds the new names among the items, and gives the check that the data is the encoding of them
 * all.
 */
function expectEncoded(
  post: PostState,
  items: readonly Expected[],
  types: readonly Parameter[],
  data: Bytes,
  span: Span,
  explain: Explain,
): () => void {
  const { path } = post;
  const type = tupleType(types);
  let decoded: Tuple | undefined;
  const actual = (i: number): Value => (decoded ??= decode(type, data, path) as Tuple).items[i];
  items.forEach((item, i) => post.bindFinal(item, () => actual(i), types[i].type));
  return () => {
    const values = items.map((item, i) =>
      item.kind === 'open' ? actual(i) : post.evaluate((own) => own.valueAs(types[i].type, item)),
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
      explain: (run) => ({
        expected: formatValue(tupleOf(values), type, path).slice(1, -1) || 'nothing',
        actual: shownData(types, data, path),
        ...explain(run),
      }),
    });
  };
}

/** Binds the names under `returns`, and gives the check of the output. */
export function expectOutput(post: PostState, output: Bytes): () => void {
  const { returns, span, entryPoint } = post.pre.behaviour;
  const explain: Explain = (run) => ({ ...new Blame(run, post.context.sources).result() });
  if (returns && 'items' in returns)
    return expectEncoded(post, returns.items, returns.types, output, returns.span, explain);
  if (returns)
    return () =>
      post.requireEqual(
        post.evaluate((own) => own.bytes(returns)),
        output,
        returns.span,
        { explain },
      );
  return () =>
    post.path.require({
      holds: entryPoint.kind === 'constructor' || eq(output.length, 0n),
      statement: 'with no `returns`, the call returns nothing',
      span,
      explain: (run) => ({
        lacks: 'result',
        expected: 'nothing',
        actual: shownData(entryPoint.abi?.outputs ?? [], output, post.path),
        ...explain(run),
      }),
    });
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

/** Of events with one name, that which fits the log. If none does, the first is blamed. */
const eventFor = ({ events }: Emission, { topics }: Log): Emission['events'][number] =>
  events.find((twin) => topicCountOf(twin) === topics.length) ?? events[0];

function isEventOf({ pre }: PostState, emission: Emission, log: Log): Bool {
  const event = eventFor(emission, log);
  const { address } = pre.partyNamed(emission.account);
  return (
    log.topics.length === topicCountOf(event) &&
    and(eq(log.address, address), event.topic === undefined || eq(log.topics[0], event.topic))
  );
}

function requireLog(post: PostState, emission: Emission, log: Log, explain: Explain): void {
  const { path } = post;
  const { account, args, span } = emission;
  const { address } = post.pre.partyNamed(account);
  const event = eventFor(emission, log);
  const positions = (isIndexed: boolean): number[] =>
    event.inputs.flatMap((input, i) => ((input.indexed ?? false) === isIndexed ? [i] : []));
  const first = event.topic === undefined ? 0 : 1;
  path.require({
    holds: isEventOf(post, emission, log),
    statement: textOf(span),
    span,
    explain: (run) => ({
      expected: `${event.name} from ${formatValue(address, ADDRESS, path)}`,
      actual: describeLog(post, log),
      ...explain(run),
    }),
  });
  positions(true).forEach((position, i) => {
    const [input, arg, topic] = [
      event.inputs[position],
      args[position],
      Bytes.ofInt(log.topics[first + i] ?? 0n),
    ];
    if (isValueType(input.type)) return expectEncoded(post, [arg], [input], topic, span, explain)();
    if (arg.kind === 'open') return;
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

const decide = (post: PostState, condition: Expr): boolean =>
  post.path.decide(post.evaluate((own) => own.bool(condition)));
const NO_LOG: Log = { address: 0n, topics: [], data: Bytes.empty };

/** Evaluates each event, whatever its condition, to find its faults. */
export function checkLogs(post: PostState): void {
  for (const emission of post.pre.behaviour.emits?.events ?? []) {
    for (const condition of emission.conditions) decide(post, condition);
    requireLog(post, emission, NO_LOG, () => ({}));
  }
}

export function requireLogs(post: PostState): void {
  const { emits } = post.pre.behaviour;
  if (!emits) return;
  const expected = emits.events.filter(({ conditions }) =>
    conditions.every((condition) => decide(post, condition)),
  );
  const logs = logsInOrder(post.world);
  const known = logs.filter((log) => log !== 'unknown');
  const blameLog =
    (position: number): Explain =>
    (run) => {
      const blame = new Blame(run, post.context.sources);
      const isMissing = known.length < expected.length;
      return { ...(isMissing ? blame.missingLog(position) : blame.stepBy(LOGS, position)) };
    };
  const firstMismatch = (): number => {
    const position = expected.findIndex(
      (emission, i) => i >= known.length || !post.path.holds(isEventOf(post, emission, known[i])),
    );
    return position < 0 ? expected.length : position;
  };
  post.path.require({
    holds: known.length === logs.length && logs.length === expected.length,
    statement: 'the call emits exactly the logs that are listed',
    span: emits.span,
    explain: (run) => ({
      expected: expected.map(({ span }) => textOf(span)).join(', ') || 'no log',
      actual: known.map((log) => describeLog(post, log)).join(', ') || 'no log',
      ...blameLog(firstMismatch())(run),
    }),
  });
  expected.forEach((event, i) => requireLog(post, event, known[i] ?? NO_LOG, blameLog(i)));
}

function requireReason(post: PostState, reason: RevertReason, outcome: Return): void {
  const { path, context } = post;
  const { error, args } = reason;
  const explain: Explain = (run) => ({
    expected: textOf(reason.span),
    actual: describeOutcome(outcome, [], context.contracts, path),
    ...new Blame(run, context.sources).failedCheck(),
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
  if (!error) return require(eq(output.length, 0n));
  require(
    and(
      ge(output.length, 4n),
      output.slice(0n, 4n, path).equals(Bytes.ofInt(error.selector, 4), path),
    ),
  );
  expectEncoded(
    post,
    args,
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
  const line = post.pre.behaviour.reverts.find(
    ({ condition }) => !condition || decide(post, condition),
  );
  if (line) requireReason(post, line, outcome);
}

/** Evaluates each reason, whatever its condition, to find its faults. */
export function checkReasons(post: PostState, outcome: Return): void {
  for (const reason of post.pre.behaviour.reverts) {
    if (reason.condition) decide(post, reason.condition);
    requireReason(post, reason, outcome);
  }
}
