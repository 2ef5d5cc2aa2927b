// One run of an attack: the chain, who holds which code, what was touched, and the transcript that reproduces it.
import { AMPLE_GAS } from '../chain/chain.ts';
import { State } from '../chain/state.ts';
import { fits, hex, numberOf } from '../chain/words.ts';
import { Ghosts } from '../oracle/ghosts.ts';
import { createdAddress } from '../oracle/operators.ts';
import { assume, Unsupported } from '../outcomes.ts';
import { Adversary, PEOPLE } from './adversary.ts';
import { HOSTILE, hostileScript, UNBORN } from './hostile-code.ts';

const STIPEND = 2300n;
const MAX_HOSTILE_DEPTH = 2;
const MAX_STRUCT_SLOTS = 16n;
const STOP = Buffer.from([0]);

function isCodeOf({ runtime }, code) {
  if (code.length !== runtime.bytes.length) return false;
  const blanked = Buffer.from(code);
  for (const offset of runtime.immutables.flatMap(({ offsets }) => offsets))
    blanked.fill(0, offset, offset + 32);
  return blanked.equals(runtime.bytes);
}

export class World {
  readonly chain;
  readonly dice;
  readonly dictionary;
  readonly adversary;
  readonly ghosts;
  /** The accounts under proof, with their contracts. */
  readonly accounts = new Map();
  subject: bigint;
  /** What is read but was never written. Set for a run that starts from any state. */
  drawSlot?: (address, slot, hint) => bigint;
  /** Discards the run if a message breaks an `assuming` line. */
  admit?: (message) => Promise<void>;
  /** A trusted summary says that unknown code does not call back. */
  areCalleesQuiet = false;
  /** Of the last call: storage accesses by the subject, and its calls of unknown code. */
  events: ('access' | 'call')[] = [];
  messages = [];
  readonly transcript: string[] = [];
  private readonly preimages = new Map<bigint, Uint8Array>();
  private readonly keys = new Set<bigint>();
  private readonly hostileFrames = [];

  constructor(
    readonly target,
    private readonly campaign,
  ) {
    ({ chain: this.chain, dice: this.dice, dictionary: this.dictionary } = campaign);
    this.adversary = new Adversary(this, campaign.costs);
    this.ghosts = new Ghosts(this, target.specs, campaign.statements);
    this.dictionary.startRun([0n, UNBORN, ...PEOPLE, ...HOSTILE, ...HOSTILE]);

    let state = new State((address, slot, hint) => this.drawSlot?.(address, slot, hint) ?? 0n);
    for (const address of [...PEOPLE, ...HOSTILE]) state = state.credited(address, 10n ** 24n);
    for (const address of HOSTILE)
      state = state.with(['code', address], STOP).with(['nonce', address], 1n);
    this.chain.reset(state);
    this.chain.environment = {
      ORIGIN_ID: PEOPLE[0],
      COINBASE: 0xc01bn,
      TIME: BigInt(1 + this.dice.below(2000)),
      BLOCK_NUMBER: 1n,
      VChainId: 1n,
      GAS_PRICE: 7n,
      GAS_LIMIT: 2n * AMPLE_GAS,
      BASE_FEE: 7n,
      BLOB_BASE_FEE: 1n,
      PREVRANDAO: 0xabcdefn,
    };
    this.chain.observer = {
      enter: (message) => this.enter(message),
      leave: (message) => this.hostileFrames.at(-1) === message && this.hostileFrames.pop(),
      hashed: (preimage, hash) => this.preimages.set(hash, preimage),
      loaded: (address) => this.noteEvent(address, 'access'),
      stored: (address, slot, before) => {
        this.noteEvent(address, 'access');
        this.noteKeysOf(slot);
        return this.ghosts.afterStore(address, slot, before);
      },
    };
  }

  get isArbitrary() {
    return this.drawSlot !== undefined;
  }

  get moment() {
    return { state: this.chain.state, environment: this.chain.environment };
  }

  /** Makes an account known to the oracle and to the adversary, with the address that it would give to a new contract. */
  declare(address, contract) {
    this.accounts.set(address, contract);
    this.dictionary.addresses.push(
      address,
      address,
      address,
      createdAddress(address, this.chain.state.nonce(address)),
    );
  }

  holderOf = (address) => this.accounts.get(address);

  contractAt(address) {
    assume(this.accounts.has(address), 'an account is not declared');
    return this.accounts.get(address);
  }

  holds = (address, contract) => isCodeOf(contract, this.chain.state.code(address));

  holdersOf = (contract) =>
    this.chain.state
      .keysOf('code')
      .flatMap(([address]) => (this.holds(address, contract) ? [address] : []));

  /** All keys of a type under which the run has written, and some under which it has not. */
  keysOf(type) {
    if (!type || !('bits' in type))
      throw new Unsupported('a variable of many words in an invariant');
    // A key that the optimizer has folded is never hashed, but it stands in the source.
    const others =
      type.kind === 'address'
        ? [0n, ...this.accounts.keys()]
        : [0n, 1n, ...this.dictionary.numbers.slice(0, 16)];
    return [...new Set([...this.keys, ...others])].filter((key) => fits(type, key));
  }

  change(environment) {
    this.chain.environment = { ...this.chain.environment, ...environment };
  }

  async send({ says, ...call }) {
    const { from, data, value = 0n, gas = AMPLE_GAS } = call;
    assume(this.chain.state.balance(from) >= value, 'the sender is short of ether');
    [this.events, this.messages] = [[], []];
    const line = this.transcript.push('') - 1;
    const result = await this.chain.send(call);
    if (result.succeeded) this.adversary.noteCost(data, result.gasUsed);
    const details = [
      `from ${hex(from)}`,
      call.to === undefined
        ? `at ${hex(result.address ?? 0n)}`
        : `to ${hex(call.to)}, data ${hex(data)}`,
      value > 0n && `value ${value}`,
      gas !== AMPLE_GAS && `gas ${gas}`,
      this.chain.isAllWarm && 'all in the access list',
    ];
    const outcome = result.succeeded ? 'succeeds' : result.neverEnds ? 'never ends' : 'fails';
    this.transcript[line] = `${says} ${outcome} (${details.filter(Boolean).join(', ')})`;
    return result;
  }

  /** Unless the next call shares it. */
  maybeEndTransaction() {
    if (this.dice.oneIn(4)) this.transcript.push('the transaction goes on');
    else this.chain.endTransaction();
  }

  forceEther(victim) {
    this.chain.state = this.chain.state.credited(victim, 1n);
    this.transcript.push(`1 wei is forced on ${hex(victim)}`);
  }

  maybeWarm() {
    this.chain.isAllWarm ||= this.dice.oneIn(4);
  }

  wait(seconds) {
    const { TIME, BLOCK_NUMBER, VChainId } = this.chain.environment;
    const chainId = this.dice.oneIn(2) ? VChainId + 1n : VChainId;
    this.chain.endTransaction();
    if (seconds === 0n) return;
    this.change({ TIME: TIME + seconds, BLOCK_NUMBER: BLOCK_NUMBER + 1n, VChainId: chainId });
    this.transcript.push(`a new block at time ${TIME + seconds}, on chain ${chainId}`);
  }

  /** Runs on a chain of its own, so that it warms nothing. */
  view({ state, environment }, to, data) {
    const { viewer } = this.campaign;
    viewer.reset(state);
    viewer.environment = environment;
    viewer.observer = { loaded: (_, slot) => this.dictionary.noteSlot(slot) };
    return viewer.send({ from: 0n, to, data, isStatic: true });
  }

  private async enter(message) {
    this.messages.push(message);
    await this.admit?.(message);
    if (!HOSTILE.includes(message.to) || this.chain.state.code(message.to).length === 0)
      return undefined;
    const canWrite = !message.isStatic && !this.areCalleesQuiet;
    if (canWrite && message.gas > STIPEND) this.noteEvent(message.from, 'call');
    const { says, code } = hostileScript(
      this,
      message,
      canWrite && this.hostileFrames.length < MAX_HOSTILE_DEPTH,
    );
    this.hostileFrames.push(message);
    this.transcript.push(
      `${'  '.repeat(this.hostileFrames.length)}${hex(message.to)} ${says} (code ${hex(code)})`,
    );
    return code;
  }

  private noteEvent(address, event) {
    if (address === this.subject && this.hostileFrames.length === 0) this.events.push(event);
  }

  /** Follows a slot back through the hashes that made it. */
  private noteKeysOf(slot) {
    for (let member = 0n; member < MAX_STRUCT_SLOTS; member++) {
      const preimage = this.preimages.get(slot - member);
      if (!preimage) continue;
      const isEntry = preimage.length === 64;
      // Hand-packed slots begin or end with an address.
      const keys = isEntry
        ? [preimage.subarray(0, 32)]
        : [preimage.subarray(0, 20), preimage.subarray(-20)];
      for (const key of keys) this.keys.add(numberOf(key));
      this.noteKeysOf(numberOf(preimage.subarray(-32)));
    }
  }
}
