// The state behind @ethereumjs/evm. It is one persistent map, so a snapshot costs nothing.
import { Account } from '@ethereumjs/util';
import { Map as PersistentMap } from 'immutable';
import { bytesOf, keccak, NO_BYTES, numberOf } from './words.ts';

const codeHashes = new WeakMap();

function codeHashOf(code) {
  if (!codeHashes.has(code)) codeHashes.set(code, bytesOf(keccak(code)));
  return codeHashes.get(code);
}

const numbered = (address) => numberOf(address.bytes);
const trimmed = (word) =>
  word === 0n ? NO_BYTES : bytesOf(word, Math.ceil(word.toString(16).length / 2));

export class State {
  /** `unwritten(address, slot, hint)` gives what a slot held at the start, so that any state can be drawn as it is read. */
  constructor(
    readonly unwritten,
    private readonly entries = PersistentMap<string, bigint | Uint8Array>(),
  ) {}

  /** A key is a kind (`balance`, `nonce`, `code`, `slot`, `ghost`, `destroyed`) and then numbers. */
  with = (key, value) => new State(this.unwritten, this.entries.set(key.join(' '), value));
  get = (...key) => this.entries.get(key.join(' '));
  balance = (address) => (this.get('balance', address) ?? 0n) as bigint;
  nonce = (address) => (this.get('nonce', address) ?? 0n) as bigint;
  code = (address) => (this.get('code', address) ?? NO_BYTES) as Uint8Array;
  credited = (address, amount) => this.with(['balance', address], this.balance(address) + amount);

  slot(address, slot, hint?) {
    const written = this.get('slot', address, slot) as bigint | undefined;
    return written ?? (this.get('destroyed', address) ? 0n : this.unwritten(address, slot, hint));
  }

  keysOf(kind) {
    const keys = [...this.entries.keys()].filter((key) => key.startsWith(`${kind} `)).toSorted();
    return keys.map((key) => key.split(' ').slice(1).map(BigInt));
  }

  without(address) {
    const isKept = (_, key) => key.split(' ')[1] !== String(address) || key.startsWith('ghost');
    return new State(this.unwritten, this.entries.filter(isKept)).with(['destroyed', address], 1n);
  }
}

/** The interface that @ethereumjs/evm asks for. */
export class StateManager {
  now: State;
  atTransactionStart: State;
  private checkpoints: State[] = [];

  readonly originalStorageCache = {
    get: async (address, key) =>
      trimmed(this.atTransactionStart.slot(numbered(address), numberOf(key))),
    clear: () => {},
  };

  reset(state) {
    [this.now, this.atTransactionStart, this.checkpoints] = [state, state, []];
  }

  async getAccount(address) {
    const at = numbered(address);
    return new Account(
      this.now.nonce(at),
      this.now.balance(at),
      undefined,
      codeHashOf(this.now.code(at)),
    );
  }

  async putAccount(address, { nonce, balance }) {
    const at = numbered(address);
    if (nonce !== this.now.nonce(at)) this.now = this.now.with(['nonce', at], nonce);
    if (balance !== this.now.balance(at)) this.now = this.now.with(['balance', at], balance);
  }

  async modifyAccountFields(address, { nonce, balance }) {
    const account = await this.getAccount(address);
    await this.putAccount(address, {
      nonce: nonce ?? account.nonce,
      balance: balance ?? account.balance,
    });
  }

  getCode = async (address) => this.now.code(numbered(address));
  getCodeSize = async (address) => this.now.code(numbered(address)).length;
  getStorage = async (address, key) => trimmed(this.now.slot(numbered(address), numberOf(key)));

  async putCode(address, code) {
    this.now = this.now.with(['code', numbered(address)], code);
  }

  async putStorage(address, key, value) {
    this.now = this.now.with(['slot', numbered(address), numberOf(key)], numberOf(value));
  }

  /** Only a new account is cleared, and it has no storage yet. */
  async clearStorage() {}

  async checkpoint() {
    this.checkpoints.push(this.now);
  }

  async commit() {
    this.checkpoints.pop();
  }

  async revert() {
    this.now = this.checkpoints.pop();
  }
}
