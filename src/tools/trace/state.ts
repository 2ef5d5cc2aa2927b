// A machine's state in the user's names. Each part is read again only when it has changed.
import type { Column, List, Text } from '../../base/trace.ts';
import type { AbiType, Contract, StorageField } from '../../contract/contract.ts';
import { describeOutcome } from '../../contract/outcomes.ts';
import type { SourceFinder } from '../../contract/source-finder.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { placesAt } from '../../contract/storage-lookup.ts';
import {
  describePlace,
  lengthPlace,
  type Place,
  readPlace,
  wholeSlot,
} from '../../contract/storage-place.ts';
import { ADDRESS, formatValue, isTerm, UINT256, type Value } from '../../contract/values.ts';
import {
  type Account,
  type Frame,
  type Machine,
  Memory,
  type Path,
  type Return,
  selectorOfData,
  type Store,
  type World,
} from '../../kernel/evm/index.ts';
import { type Int, isConstant } from '../../kernel/term/index.ts';
import { updatedGhosts } from '../../lower/protocol/ghost-values.ts';
import type { Gas } from './gas.ts';
import { Pile, type Tables } from './tables.ts';

/** Of each account the slots that were touched last. */
const MAX_SLOTS = 100;
/** Of each write to memory the first words. */
const MAX_WORDS = 64n;

const SHOWN_PARTS = ['accounts', 'balances', 'ghosts'] as const;

export type State = Record<Exclude<Column, 'site' | 'event' | 'conditions'>, number>;

export const NO_STATE: State = { stack: 0, memory: 0, storage: 0, frames: 0, gasTerm: 0, gas: 0 };

export class StateReader {
  private readonly stack: Pile<Int>;
  private readonly labels = new WeakMap<Frame['message'], Text>();
  /** The contracts whose code has run on an account. Behind a proxy that is more than its own. */
  private readonly tenants = new Map<Int, Set<Contract>>();
  private machine?: Machine;
  private frame?: Frame;
  private world?: World;
  /** The world in which the outermost call began. */
  private start?: World;
  private memory = new Memory();
  private rows = new WeakMap<Account, Text[]>();
  private last = NO_STATE;
  private path!: Path;

  constructor(
    private readonly tables: Tables,
    private readonly sources: SourceFinder,
    private readonly isReplay: boolean,
  ) {
    this.stack = new Pile(tables, (word) => this.word(word));
  }

  /** Once the outermost frame has ended, its last stack and memory stay in view. */
  read(machine: Machine, path: Path, gas: Gas | undefined): State {
    const { frame, world } = machine;
    const state = { ...this.last };
    this.path = path;
    if (machine !== this.machine)
      [this.machine, this.world, this.start, this.rows] = [
        machine,
        undefined,
        world,
        new WeakMap(),
      ];
    for (let outer = frame; outer; outer = outer.parent) this.start = outer.checkpoint;
    if (frame) {
      if (frame !== this.frame)
        [this.frame, this.memory, state.memory, state.frames] = [
          frame,
          new Memory(),
          0,
          this.frames(frame),
        ];
      state.stack = this.stack.listOf(frame.stack);
      state.memory = this.writesSince(frame.memory, state.memory);
    }
    if (gas) [state.gasTerm, state.gas] = gas;
    if (SHOWN_PARTS.some((part) => world[part] !== this.world?.[part]))
      state.storage = this.storage(world);
    this.world = world;
    return (this.last = state);
  }

  private word(word: Int): Text {
    return this.tables.term(this.isReplay ? this.path.simplify(word) : word);
  }

  /** `Token.transfer`. */
  private labelOf({ message, code, calldata }: Frame): Text {
    const { path } = this;
    if (!this.labels.has(message)) {
      const contract = this.sources.originOf(code)?.contract;
      const selector = path.simplify(selectorOfData(calldata, path));
      const entry =
        message.kind === 'create'
          ? 'constructor'
          : contract?.abi.functions.find((known) => known.selector === selector)?.name;
      if (contract)
        this.tenants.set(
          message.address,
          (this.tenants.get(message.address) ?? new Set<Contract>()).add(contract),
        );
      this.labels.set(
        message,
        this.tables.text(`${contract?.name ?? 'code without source'}${entry ? `.${entry}` : ''}`),
      );
    }
    return this.labels.get(message)!;
  }

  private frames(frame: Frame | undefined): List {
    return frame ? this.tables.cons(this.labelOf(frame), this.frames(frame.parent)) : 0;
  }

  private writesSince(memory: Memory, earlier: List): List {
    const { tables, path } = this;
    const areas = memory.areasWrittenSince(this.memory);
    if (areas.length > 0) this.memory = memory.clone();
    return areas.reduceRight((list, [offset, length]) => {
      if (!isConstant(offset) || !isConstant(length) || length >= 2n ** 32n) {
        return tables.prepend(
          [
            this.word(offset),
            length === 32n
              ? this.word(memory.load(offset, path))
              : tables.later(() => `${tables.print(length)} bytes`),
          ],
          list,
        );
      }
      for (
        let at = offset & ~31n;
        at < offset + length && at < offset + 32n * MAX_WORDS;
        at += 32n
      ) {
        list = tables.prepend(
          [tables.text(`0x${at.toString(16)}`), this.word(memory.load(at, path))],
          list,
        );
      }
      return list;
    }, earlier);
  }

  private writer(value: Value, type: AbiType): () => string {
    const { path, tables } = this;
    if (this.isReplay || isConstant(value as Int)) return () => formatValue(value, type, path);
    return () => (isTerm(value) ? tables.print(path.simplify(value)) : '...');
  }

  private value(value: Value, type: AbiType): Text {
    return isTerm(value) && !isConstant(value)
      ? this.tables.term(value)
      : this.tables.text(this.writer(value, type)());
  }

  private placesIn(layouts: readonly (readonly StorageField[] | undefined)[], slot: Int): Place[] {
    const found = layouts
      .map((layout) => placesAt(layout ?? [], slot, this.path))
      .find(({ length }) => length > 0) ?? [wholeSlot(slot)];
    return found.map((place) =>
      isValueType(place.type)
        ? place
        : place.type.kind === 'array'
          ? lengthPlace(place)
          : { ...place, type: { kind: 'fixedBytes', bits: 256 } },
    );
  }

  private rowsOf(account: Account, original: Store, isAlone: boolean): Text[] {
    const { path, tables } = this;
    const own = this.sources.originOf(account.code)?.contract;
    const contracts = [
      ...new Set([...(own ? [own] : []), ...(this.tenants.get(account.address) ?? [])]),
    ];
    const address = this.writer(account.address, ADDRESS);
    const owner = (): string =>
      isAlone
        ? ''
        : `${contracts.at(0)?.name ?? 'account'}(${address().replace(/^(0x(?!0000).{4}).{32}/, '$1..')}).`;
    const rows = (
      keys: readonly Int[],
      layout: 'storage' | 'transientStorage',
      now: Store,
      first?: Store,
    ): Text[] =>
      [...new Set(keys.slice(-MAX_SLOTS).map((key) => path.simplify<Int>(key)))]
        .reverse()
        .flatMap((slot) =>
          this.placesIn(
            contracts.map((contract) => contract[layout]),
            slot,
          )
            .reverse()
            .flatMap((place) => {
              const type = isValueType(place.type) ? place.type : UINT256;
              const keyTexts = new Map(
                place.steps.flatMap((step) =>
                  typeof step === 'string'
                    ? []
                    : [[step.key, this.writer(step.key, step.type)] as const],
                ),
              );
              const name = tables.later(
                () =>
                  `${first ? '' : 'transient '}${owner()}${describePlace(place, (key) => keyTexts.get(key)!())}`,
              );
              return [
                name,
                this.value(first ? readPlace(place, first, path) : 0n, type),
                this.value(readPlace(place, now, path), type),
              ];
            }),
        );
    const { storage, transient, warmSlots } = account;
    const warm = new Set(warmSlots.writtenKeys());
    return [
      ...rows(transient.writtenKeys(), 'transientStorage', transient),
      ...rows(
        [...storage.writtenKeys().filter((key) => !warm.has(key)), ...warm],
        'storage',
        storage,
        original,
      ),
    ];
  }

  private ghostRows(world: World): Text[] {
    const { path, tables } = this;
    const rows = new Map<string, Text[]>();
    for (const { ghost, keys, valueIn } of updatedGhosts(world).slice(-MAX_SLOTS)) {
      const keyTexts = keys.map((key) => this.word(key));
      const writers = keys.map((key, i) => this.writer(key, ghost.keys[i].type));
      const label = (): string =>
        `ghost ${ghost.name}${writers.map((write) => `[${write()}]`).join('')}`;
      const identity = `ghost ${ghost.name} ${keyTexts.join()}`;
      const values = [this.start!, world].map((when) => this.word(path.simplify(valueIn(when))));
      rows.set(identity, [tables.later(label, identity), ...values]);
    }
    return [...rows.values()].reverse().flat();
  }

  private storage(world: World): List {
    const { path, tables } = this;
    const { accounts, balances } = world;
    const isAlone = accounts.filter(({ code, isNew }) => !code.isEmpty || isNew).length <= 1;
    const ether = balances
      .writtenKeys()
      .slice(-MAX_SLOTS)
      .reverse()
      .flatMap((key) => {
        const address = this.writer(key, ADDRESS);
        const amounts = [this.start!.balances, balances].map((store) =>
          this.word(store.read(path.simplify(key), path)),
        );
        return [tables.later(() => `balance(${address()})`), ...amounts];
      });
    return tables.prepend(
      [...this.ghostRows(world), ...ether],
      accounts.reduce((list, account, index) => {
        const original = this.start?.accounts[index]?.storage ?? account.original;
        if (!this.rows.has(account))
          this.rows.set(account, this.rowsOf(account, original, isAlone));
        return tables.prepend(this.rows.get(account)!, list);
      }, 0),
    );
  }

  /** How a call ended, with its reason as far as the path knows it. */
  outcomeOf(outcome: Return, path: Path): string {
    const { status, output } = outcome;
    if (status !== 'revert') return status === 'success' ? 'succeeds' : `halts: ${status}`;
    const { contracts } = this.sources;
    const length = path.simplify<Int>(output.length);
    if (isConstant(length) && length < 4096n && output.toArray(path))
      return describeOutcome(outcome, [], contracts, path);
    const selector = path.simplify(selectorOfData(output, path));
    const error = contracts
      .flatMap(({ abi }) => abi.errors)
      .find((known) => known.selector === selector);
    return error ? `reverts with ${error.name}(...)` : 'reverts';
  }
}
