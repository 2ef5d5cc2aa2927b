// What the rounds of a loop change. It starts as a guess that nothing does, and each round that is
// run either confirms it or widens it.
import { is } from 'immutable';
import {
  afterUnknownReads,
  Bytes,
  type Frame,
  type Machine,
  type Memory,
  NONCES,
  type Path,
  PROVED,
  type Store,
  Stuck,
  unknownAnswer,
  unknownSource,
  type World,
} from '../evm/index.ts';
import {
  add,
  bitField,
  eq,
  ge,
  type Int,
  isConstant,
  le,
  max,
  type Range,
  sub,
  unsignedRange,
  variable,
  WORDS,
} from '../term/index.ts';
import { type Contents, type StoreAtHead, StoreChanges } from './loop-stores.ts';
import { frameWith } from './shortcut.ts';

export const FREE_POINTER = 0x40n;
const MEMORY_END = 1n << 257n;
const MAX_LISTED_WORDS = 16;

/** An offset in memory, told in a way that fits every path into the loop. */
type Mark = bigint | 'free' | `${number}` | `${number}+32`;

function offsetOf(mark: Mark, { stack, memory }: Frame, path: Path): Int {
  if (typeof mark === 'bigint') return mark;
  if (mark === 'free') return path.simplify(memory.load(FREE_POINTER, path));
  const [depth, skipped = 0] = mark.split('+').map(Number);
  return path.simplify(add(stack.at(-1 - depth) ?? 0n, BigInt(skipped)));
}

/**
 * Where Solidity's objects may begin and end: at a pointer on the stack, after its length, and at
 * free memory.
 */
const marksIn = ({ stack }: Frame): Mark[] => [
  0x40n,
  0x60n,
  0x80n,
  'free',
  ...stack.slice(-16).flatMap((_, depth): Mark[] => [`${depth}`, `${depth}+32`]),
];

function mapStores(
  world: World,
  image: (name: string, store: Store, range: Range) => Store,
): World {
  const accounts = world.accounts.map((account, i) => ({
    ...account,
    storage: image(`storage${i}`, account.storage, WORDS),
    transient: image(`transient${i}`, account.transient, WORDS),
  }));
  return {
    ...world,
    accounts,
    balances: image('balance', world.balances, WORDS),
    nonces: image('nonce', world.nonces, NONCES),
  };
}

export function storesOf(world: World): Map<string, Store> {
  const stores = new Map<string, Store>();
  mapStores(world, (name, store) => stores.set(name, store).get(name)!);
  return stores;
}

/** A loop as one path has entered it. */
export interface Visit {
  readonly entry: Machine;
  /** The state at the head after any number of rounds. */
  readonly head: Machine;
}

/** A number that the rounds change, and that lies in one place throughout. */
export interface Quantity {
  readonly name: string;
  readonly range: Range;
  /** For a field of a stored word, its lowest bit. */
  readonly low?: number;
  readonly valueIn: (machine: Machine) => Int;
}

/** What is known exactly at the head of a loop, by the names of quantities and of stores. */
export interface KnownAtHead {
  readonly values: ReadonlyMap<string, Int>;
  readonly contents: ReadonlyMap<string, Contents>;
}

const NOTHING_KNOWN: KnownAtHead = { values: new Map(), contents: new Map() };

const wordInMemory = (offset: bigint): Quantity => ({
  name: `memory ${offset}`,
  range: WORDS,
  valueIn: ({ frame, path }) => path.simplify(frame!.memory.load(offset, path)),
});

/** The offset of an area that is one word above Solidity's scratch space. */
const wordAt = ([from, to]: readonly [Mark, Mark]): bigint | undefined =>
  typeof from === 'bigint' && from >= 0x80n && to === from + 32n ? from : undefined;

export class LoopChanges {
  /** By depth from the top. */
  private readonly slots = new Set<number>();
  private readonly areas: (readonly [from: Mark, to: Mark])[] = [];
  readonly stores = new Map<string, StoreChanges>();
  private readonly others = new Set<
    'logs' | 'unknownCode' | 'returnData' | 'allocation' | 'growth' | 'ghosts'
  >();

  /** Without `forgetGhosts` no round may change a ghost. */
  constructor(private readonly forgetGhosts?: (world: World, label: string) => World) {}

  get hasChangedGhosts(): boolean {
    return this.others.has('ghosts');
  }

  get quantities(): Quantity[] {
    const onStack = [...this.slots].map((depth): Quantity => ({
      name: `stack ${depth}`,
      range: WORDS,
      valueIn: ({ frame, path }) => path.simplify(frame!.stack.at(-1 - depth)!),
    }));
    const offsets = this.areas.flatMap((area) => wordAt(area) ?? []);
    if (this.others.has('allocation')) offsets.push(FREE_POINTER);
    const stored = [...this.stores].flatMap(([store, { fields }]) =>
      fields.map(({ name, key, low, bits }): Quantity => ({
        name: `${store}.${name}`,
        range: unsignedRange(bits),
        low,
        valueIn: ({ world, path }) =>
          path.simplify(
            bitField(storesOf(world).get(store)!.read(path.simplify(key), path), low, bits),
          ),
      })),
    );
    return [...onStack, ...offsets.map(wordInMemory), ...stored];
  }

  private changesOf(name: string, range: Range): StoreChanges {
    return this.stores.get(name) ?? this.stores.set(name, new StoreChanges(range)).get(name)!;
  }

  private forgottenMemory(
    frame: Frame,
    label: string,
    { values }: KnownAtHead,
    path: Path,
  ): Memory {
    const memory = frame.memory.clone();
    if (this.others.has('growth'))
      memory.touch(0n, variable(`#memorySize${label}`, unsignedRange(64)));
    if (this.others.has('allocation')) {
      const free = values.get(wordInMemory(FREE_POINTER).name) ?? variable(`#free${label}`, WORDS);
      path.assume(ge(free, offsetOf('free', frame, path)), PROVED.induction);
      memory.store(FREE_POINTER, free, path);
    }
    this.areas.forEach((marks, i) => {
      const word = wordAt(marks);
      if (word !== undefined) {
        const value = values.get(wordInMemory(word).name) ?? variable(`#word${label}.${i}`, WORDS);
        return memory.store(word, value, path);
      }
      const [from, to] = marks.map((mark) => offsetOf(mark, frame, path));
      const length = path.holds(le(from, to)) ? sub(to, from) : max(sub(to, from), 0n);
      memory.write(
        from,
        Bytes.window(unknownSource(`#memory${label}.${i}`), 0n, path.simplify(length)),
        path,
      );
    });
    return memory;
  }

  /**
   * The machine with all that may change made unknown, under names that hold its `openValues`. Its
   * gas is left to the caller.
   */
  forget(machine: Machine, known = NOTHING_KNOWN): Machine {
    const { path, openValues } = machine;
    const [frame, label] = [machine.frame!, String(openValues)];
    const stack = frame.stack.map((item, i) => {
      const depth = frame.stack.length - 1 - i;
      if (!this.slots.has(depth)) return item;
      return known.values.get(`stack ${depth}`) ?? variable(`#loop${label}.${depth}`, WORDS);
    });
    const returnData = this.others.has('returnData')
      ? unknownAnswer(label).output
      : frame.returnData;
    const earlier = this.others.has('ghosts')
      ? this.forgetGhosts!(machine.world, label)
      : machine.world;
    const world = mapStores(afterUnknownReads(earlier, label), (name, store, range) => {
      const atHead: StoreAtHead = {
        name: `#loop${label}.${name}`,
        valueOf: (field) => known.values.get(`${name}.${field.name}`),
        contents: known.contents.get(name),
      };
      return this.changesOf(name, range).forget(store, atHead, path);
    });
    return Object.assign(machine.clone(path), {
      frame: frameWith(frame, {
        stack,
        returnData,
        memory: this.forgottenMemory(frame, label, known, path),
      }),
      world: {
        ...world,
        unknownCode: this.others.has('unknownCode') ? label : world.unknownCode,
        logs: this.others.has('logs') ? { last: 'unknown', earlier: world.logs } : world.logs,
      },
    });
  }

  /**
   * Takes in a round that has come back to the head, and says whether it changed more than was made
   * unknown.
   */
  widen(visit: Visit, now: Machine): boolean {
    const { head } = visit;
    const { path, world } = now;
    const keepsAccounts =
      world.accounts.length === head.world.accounts.length &&
      world.accounts.every((account, i) =>
        (['address', 'code', 'isDestroyed'] as const).every(
          (part) => account[part] === head.world.accounts[i][part],
        ),
      );
    if (!keepsAccounts)
      throw new Stuck('a loop that creates or destroys accounts can only be unrolled');
    if (
      now.environment !== head.environment ||
      !is(now.notes, head.notes) ||
      (world.ghosts !== head.world.ghosts && !this.forgetGhosts)
    )
      throw new Stuck('a loop that changes the environment or a ghost can only be unrolled');
    // While a counter is still taken to be fixed, the places that depend on it would be mistaken
    // for fixed too.
    return (
      this.widenStack(head.frame!, now.frame!, path) ||
      [this.widenMemory(visit, now.frame!, path), this.widenWorld(visit, now)].includes(true)
    );
  }

  widenStack(head: Frame, now: Frame, path: Path): boolean {
    const known = this.slots.size;
    now.stack.forEach(
      (item, i) =>
        item === head.stack[i] ||
        path.simplify(eq(item, head.stack[i])) === true ||
        this.slots.add(now.stack.length - 1 - i),
    );
    return this.slots.size > known;
  }

  private widenMemory({ entry, head }: Visit, { memory }: Frame, path: Path): boolean {
    const at = (mark: Mark): Int => offsetOf(mark, entry.frame!, path);
    const known = this.areas.length + this.others.size;
    if (memory.size() !== head.frame!.memory.size()) this.others.add('growth');
    for (const [start, length] of memory.areasWrittenSince(head.frame!.memory)) {
      const end = path.simplify(add(start, length));
      if (
        this.areas.some(
          ([from, to]) => path.holds(le(at(from), start)) && path.holds(le(end, at(to))),
        )
      )
        continue;
      if (
        start === FREE_POINTER &&
        length === 32n &&
        path.holds(ge(memory.load(FREE_POINTER, path), at('free')))
      )
        this.others.add('allocation');
      else if (isConstant(start) && isConstant(end) && this.areas.length < MAX_LISTED_WORDS)
        this.areas.push([start, end]);
      else {
        const marks = marksIn(entry.frame!);
        const from = marks.reduce(
          (best, mark) =>
            path.holds(le(at(best), at(mark))) && path.holds(le(at(mark), start)) ? mark : best,
          0n,
        );
        const to = marks.reduce(
          (best, mark) =>
            path.holds(le(at(mark), at(best))) && path.holds(le(end, at(mark))) ? mark : best,
          MEMORY_END,
        );
        if (this.areas.some((area) => area[0] === from && area[1] === to))
          throw new Stuck('the memory that a loop writes to is not known');
        this.areas.push([from, to]);
      }
    }
    return this.areas.length + this.others.size > known;
  }

  private widenWorld({ entry, head }: Visit, { world, frame, path }: Machine): boolean {
    const known = this.others.size;
    if (world.ghosts !== head.world.ghosts) this.others.add('ghosts');
    if (world.logs !== head.world.logs) this.others.add('logs');
    if (world.unknownCode !== head.world.unknownCode) this.others.add('unknownCode');
    if (frame!.returnData !== head.frame!.returnData) this.others.add('returnData');
    const before = storesOf(head.world);
    const hasGrown = [...storesOf(world)].map(([name, store]) =>
      this.stores.get(name)!.widen(before.get(name)!, store, entry.openValues, path),
    );
    return hasGrown.includes(true) || this.others.size > known;
  }
}
