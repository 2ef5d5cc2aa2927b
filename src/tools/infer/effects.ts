// What a call does when it succeeds, over all of its paths.
import { decode, tupleType } from '../../contract/abi-encoding.ts';
import { abiTypeName } from '../../contract/abi.ts';
import type { AbiEvent, AbiType, Parameter } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { dataSlot } from '../../contract/storage-place.ts';
import { areEqual, type Tuple, UINT256, type Value } from '../../contract/values.ts';
import { Bytes, type Log, logsInOrder, sameSlot } from '../../kernel/evm/index.ts';
import {
  type Bool,
  eq,
  HASH_GAP,
  inRange,
  isConstant,
  sub,
  unknownsOf,
} from '../../kernel/term/index.ts';
import type { SpecContext } from '../../lang/act/context.ts';
import type { Invocation } from '../../lower/behaviour/invocation.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import type { Typed } from './conditions.ts';
import { type Entries, type StateEntry, isText } from './entries.ts';
import { fork, type PathResult } from './paths.ts';
import { type Named, type Phrase, Phrasing } from './phrases.ts';

/** A result or an argument of an event. It has no phrase if the language has no words for it. */
export interface Item {
  readonly name: string;
  readonly phrase: Phrase | undefined;
}

export interface Effects {
  /** A guess is for a value that has no phrase, and only a proof can tell whether it is right. */
  readonly changes: readonly {
    readonly entry: StateEntry;
    readonly phrase: Phrase | undefined;
    readonly guess?: Phrase;
  }[];
  readonly results: readonly Item[];
  /** Absent if the paths emit different events, or one that no ABI declares. */
  readonly events?: readonly { readonly name: string; readonly args: readonly Item[] }[];
  /** The conditions that values depend on, once for each value. */
  readonly choices: readonly Bool[];
  readonly numbers: readonly Typed[];
  /** A condition that decides which events there are. */
  readonly eventChoice?: Bool;
}

const MAX_UNDECLARED_WORDS = 16;

function changedEntries(
  { pre }: Invocation,
  entries: Entries,
  successes: readonly PathResult[],
): StateEntry[] {
  const writes = successes.map(({ world, path }) => entries.writtenIn(world, path));
  const written = [...new Set(writes.flat())];
  const texts = written.filter(isText).map(({ place }) => dataSlot(place, new PlainPath()));
  const isInText = ({ isRaw, place }: StateEntry): boolean =>
    isRaw &&
    texts.some((start) => inRange(sub(place.slot, start), { lo: 0n, hi: HASH_GAP }) === true);
  // A path that knows `to == 0` writes to `held[0]`, which `held[to]` covers.
  const covers = (general: StateEntry, special: StateEntry): boolean =>
    general.space === special.space &&
    general.place.offset === special.place.offset &&
    successes.every(
      ({ path }, i) =>
        !writes[i].includes(special) ||
        sameSlot(general.place.slot, special.place.slot, path) === true,
    );
  const kept: StateEntry[] = [];
  for (const entry of written.toSorted(
    (a, b) => unknownsOf(b.place.slot).length - unknownsOf(a.place.slot).length,
  )) {
    if (!isInText(entry) && !kept.some((other) => covers(other, entry))) kept.push(entry);
  }
  const isKept = (entry: StateEntry, { world, path }: PathResult): boolean =>
    path.holds(
      areEqual(entries.read(entry, world, path), entries.read(entry, pre.world, path), path),
    );
  return written.filter(
    (entry) =>
      kept.includes(entry) &&
      !(isConstant(entry.place.offset) && successes.every((success) => isKept(entry, success))),
  );
}

function argumentOf(
  { inputs }: AbiEvent,
  position: number,
  { topics, data }: Log,
  { path }: PathResult,
): Value {
  const input = inputs[position];
  const peers = inputs.filter(({ indexed }) => indexed === input.indexed);
  if (input.indexed) return decode(input.type, Bytes.ofInt(topics[1 + peers.indexOf(input)]), path);
  return (decode(tupleType(peers), data, path) as Tuple).items[peers.indexOf(input)];
}

function eventsOf(
  { pre }: Invocation,
  context: SpecContext,
  successes: readonly PathResult[],
  phrasing: Phrasing,
): Pick<Effects, 'events' | 'eventChoice'> {
  const declared = [pre.behaviour.contract, ...context.contracts].flatMap(({ abi }) => abi.events);
  const lists = successes.map(({ world, path }) =>
    logsInOrder(world).map((log) => {
      if (log === 'unknown' || !path.holds(eq(log.address, pre.start.self.address)))
        return undefined;
      return declared.find(
        ({ topic, inputs }) =>
          log.topics.length === 1 + inputs.filter(({ indexed }) => indexed).length &&
          topic === path.simplify(log.topics[0]),
      );
    }),
  );
  if (lists.flat().includes(undefined)) return {};
  const shapeOf = (ending: PathResult): string =>
    lists[successes.indexOf(ending)].map((event) => event!.signature).join();
  const shapesIn = (endings: readonly PathResult[]): Set<string> => new Set(endings.map(shapeOf));
  for (let endings = successes; shapesIn(endings).size > 1;) {
    const { condition, taken, others } = fork(endings);
    const [mine, theirs] = [shapesIn(taken), shapesIn(others)];
    if (mine.size !== theirs.size || [...mine].some((shape) => !theirs.has(shape)))
      return { eventChoice: condition };
    endings = taken;
  }
  const events = (lists[0] as AbiEvent[]).map((event, i) => ({
    name: event.name,
    args: event.inputs.map(({ name, type, indexed }, position) => ({
      name,
      phrase:
        indexed && !isValueType(type)
          ? undefined
          : phrasing.of(type, (ending) =>
              argumentOf(event, position, logsInOrder(ending.world)[i] as Log, ending),
            ),
    })),
  }));
  return { events };
}

/** Assembly may return words that the ABI does not mention. */
function undeclaredOutputs({ output, path }: PathResult): Parameter[] {
  return (output.words(path) ?? [])
    .slice(0, MAX_UNDECLARED_WORDS)
    .map(() => ({ name: '', type: UINT256 }));
}

/** `texts` are the stored strings that the call reads. */
export function effectsOf(
  invocation: Invocation,
  context: SpecContext,
  entries: Entries,
  successes: readonly PathResult[],
  texts: readonly StateEntry[],
): Effects {
  const { pre, args } = invocation;
  const { kind, inputs, abi } = pre.behaviour.entryPoint;
  const named: Named[] = [
    ...inputs
      .map(({ name, type }, i) => ({ phrase: [name], type, value: args[i] }))
      .filter(({ type }) => !isValueType(type)),
    ...texts.map((entry) => ({
      phrase: [entry],
      type: entry.place.type as AbiType,
      value: entries.read(entry, pre.world, new PlainPath()),
    })),
  ];
  const phrasing = new Phrasing(successes, named);
  const changes = [
    ...changedEntries(invocation, entries, successes),
    ...(kind === 'constructor' ? entries.immutables : []),
  ].map((entry) => {
    const before = entries.read(entry, pre.world, new PlainPath());
    const type = entry.place.type as AbiType;
    const alike = inputs.findLast((input) => abiTypeName(input.type) === abiTypeName(type));
    // An element at an unknown place in its slot is read through a case for each place, which no
    // solver gets through at once.
    const phrase = isConstant(entry.place.offset)
      ? phrasing.of(type, ({ world, path }) => entries.read(entry, world, path), before)
      : undefined;
    return { entry, phrase, guess: alike && [alike.name] };
  });
  const outputs: readonly Parameter[] =
    abi?.outputs.length || kind === 'constructor'
      ? (abi?.outputs ?? [])
      : undeclaredOutputs(successes[0]);
  const returned = ({ output, path }: PathResult): readonly Value[] =>
    (decode(tupleType(outputs), output, path) as Tuple).items;
  const results = outputs.map(({ name, type }, i) => ({
    name,
    phrase: phrasing.of(type, (ending) => returned(ending)[i]),
  }));
  return {
    changes,
    results,
    ...eventsOf(invocation, context, successes, phrasing),
    choices: phrasing.choices,
    numbers: phrasing.numbers,
  };
}
