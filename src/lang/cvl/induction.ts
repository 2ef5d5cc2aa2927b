// The parts of an invariant: the constructor, each method, and the end of a transaction.
import type { Span } from '../../base/span.ts';
import { mayRun, READS_TRANSIENT, WRITES_TRANSIENT } from '../../kernel/evm/index.ts';
import { declaredIn } from '../../spec/declared.ts';
import { SELF } from '../../spec/expression.ts';
import type { Space, Statement } from '../../spec/protocol.ts';
import type { ScriptPart } from '../../spec/script.ts';
import { claim } from './commands.ts';
import { assumeLinks, type Link } from './links.ts';
import type { Meaning, MeaningOf } from './meanings.ts';
import { type Invocation, messageOf, send } from './messages.ts';
import { begin, partOf, passes } from './parts.ts';
import type { Method, Scene } from './scene.ts';
import type { ItemOf, Parameter, Preserved } from './syntax.ts';
import { BOOL } from './types.ts';
import type { Writer } from './writer.ts';

/** The calls that are tried between a deployment and a step that fails. */
const EARLIER_CALLS = 2;

const changingMethods = (scene: Scene): Method[] =>
  scene
    .parametricMethods()
    .filter(({ abi }) => abi?.mutability !== 'view' && abi?.mutability !== 'pure');

/** The most specific block for the method. */
function preservedFor(
  blocks: readonly Preserved[],
  method: Method,
  { scene }: Writer,
): Preserved | undefined {
  const named = blocks.filter(({ pattern }) => pattern && scene.covers(pattern, method));
  return (
    named.find(({ pattern }) => pattern!.owner?.name !== '_') ??
    named.at(0) ??
    blocks.find(({ pattern }) => !pattern)
  );
}

const preservedNamed = (name: string, { preserved }: ItemOf<'invariant'>): Preserved | undefined =>
  preserved.find(({ pattern }) => pattern?.name.name === name);

/** Runs the block, and gives the environment and the arguments that it has named. */
function prepare(block: Preserved | undefined, span: Span, writer: Writer): Invocation {
  const declare = ({ type, name }: Parameter, unnamed: string): Meaning => {
    const meaning = writer.declare(type, name?.name ?? unnamed);
    if (name) writer.names.set(name.name, meaning);
    return meaning;
  };
  const ofType = (word: string): Parameter => ({ type: { path: [word], dimensions: [], span } });
  const env = declare(block?.env ?? ofType('env'), '#env') as MeaningOf<'env'>;
  const named = block?.pattern?.parameters ?? [];
  const args = (named.length > 0 ? named : [ofType('calldataarg')]).map((parameter) =>
    declare(parameter, '#args'),
  );
  // An induction needs each step, even one whose block calls an absent `optional` function.
  writer.write(...writer.attempt((inner) => inner.run(block?.body ?? [])));
  return { env, args, span };
}

const clear = (space: Space, span: Span, writer: Writer): void =>
  writer.write(
    ...writer.scene.accounts.map(
      ({ name }) => ({ kind: 'clear', account: name, space, span }) as const,
    ),
  );

function deploy(
  block: Preserved | undefined,
  links: readonly Link[],
  span: Span,
  writer: Writer,
): void {
  clear('storage', span, writer);
  clear('transient', span, writer);
  begin(false, links, span, writer);
  const message = messageOf(prepare(block, span, writer).env);
  writer.write({
    kind: 'send',
    label: '#deployment',
    account: SELF,
    callee: { kind: 'constructor' },
    isView: false,
    ...message,
    results: [],
    span,
  });
  for (const link of links.filter(({ isPattern }) => !isPattern)) {
    const { account, place, target } = link;
    const found =
      place.kind === 'declared' ? declaredIn(account.contract, place.path, span) : undefined;
    if (found && 'space' in found && found.space === 'code') assumeLinks([link], writer);
    else writer.write({ kind: 'store', place, value: target, span });
  }
}

/** A deployment, and some calls of any method. */
export function historyOf(links: readonly Link[], span: Span, outer: Writer): Statement[][] {
  const anyCall = (): Statement[] =>
    changingMethods(outer.scene).reduce(
      (others: Statement[], method) =>
        outer.attempt((writer) => {
          const call = writer.attempt(
            (inner) => void send(method, prepare(undefined, span, inner), inner),
          );
          writer.when(writer.havoc(BOOL, '#method', span), call, others);
        }),
      [...outer.revert(span)],
    );
  return [
    outer.attempt((writer) => deploy(undefined, links, span, writer)),
    ...Array.from({ length: EARLIER_CALLS }, anyCall),
  ];
}

/** `outer` has declared the invariant's parameters. */
export function partsOfInvariant(
  invariant: ItemOf<'invariant'>,
  links: readonly Link[],
  outer: Writer,
): ScriptPart[] {
  const {
    filters,
    preserved,
    condition: { span },
  } = invariant;
  const { scene, names } = outer;
  const establishing = (title: string, work: (writer: Writer) => void): ScriptPart[] =>
    partOf(title, outer, (writer) => {
      work(writer);
      claim('assert', invariant, names, writer);
    });
  const keeping = (
    title: string,
    block: Preserved | undefined,
    work: (call: Invocation, writer: Writer) => unknown,
  ): ScriptPart[] =>
    establishing(title, (writer) => {
      begin(true, links, span, writer);
      claim('assume', invariant, names, writer);
      work(prepare(block, span, writer), writer);
    });
  const base = establishing('the constructor', (writer) =>
    deploy(preservedNamed('constructor', invariant), links, span, writer),
  );
  const steps = changingMethods(scene).flatMap((method) => {
    const block = preservedFor(preserved, method, outer);
    if (!block?.pattern && !passes(filters, method, outer)) return [];
    return keeping(scene.titleOf(method), block, (call, writer) => send(method, call, writer));
  });
  // The spec itself may read what the code only writes.
  const hasTransients = scene.accounts
    .flatMap(({ contract }) => [contract.runtime, contract.creation ?? []].flat())
    .some(({ bytes }) => mayRun(bytes, [...READS_TRANSIENT, ...WRITES_TRANSIENT]));
  const boundary = hasTransients
    ? keeping(
        'the end of a transaction',
        preservedNamed('onTransactionBoundary', invariant),
        (_, writer) => clear('transient', span, writer),
      )
    : [];
  return [...base.map((part) => ({ ...part, isEssential: true })), ...steps, ...boundary];
}
