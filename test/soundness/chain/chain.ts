// Calls and transactions on @ethereumjs/evm, with the hooks that an attack needs.
import { Common, Mainnet } from '@ethereumjs/common';
import { createEVM, EVMError, getActivePrecompiles } from '@ethereumjs/evm';
import { createAddressFromBigInt } from '@ethereumjs/util';
import { Discard } from '../outcomes.ts';
import { CycleFinder } from './cycles.ts';
import { StateManager } from './state.ts';
import { bytesOf, hex, NO_BYTES, numberOf } from './words.ts';

export const AMPLE_GAS = 16_000_000n;
const MAX_BRANCHES = 1000;
const [KECCAK256, CHAINID, SLOAD, SSTORE, JUMPI, GAS, TSTORE] = [
  0x20, 0x46, 0x54, 0x55, 0x57, 0x5a, 0x5d,
];
const FORK_NAMES = { constantinople: 'petersburg' };

const newCall = () => ({
  branches: 0,
  epoch: 0,
  cycles: new CycleFinder(),
  ranOutOfGas: false,
  neverEnds: false,
});

export interface Observer {
  /** Sees each message before it runs, and may give the code that the callee runs this time. */
  enter?(message): Promise<Uint8Array | undefined>;
  leave?(message): void;
  hashed?(preimage: Uint8Array, hash: bigint): void;
  loaded?(address: bigint, slot: bigint): void;
  stored?(address: bigint, slot: bigint, before): Promise<void>;
}

export class Chain {
  /** By the names that specs use. */
  environment: Record<string, bigint>;
  observer: Observer = {};
  /** As if the transaction's access list held all that it touches. */
  isAllWarm = false;
  private readonly precompiles: string[];
  private destroyed = new Map();
  private created = new Set<string>();
  private call = newCall();

  static async on(fork) {
    const stateManager = new StateManager();
    const common = new Common({ chain: Mainnet, hardfork: FORK_NAMES[fork] ?? fork });
    return new Chain(
      await createEVM({ common, stateManager, allowUnlimitedContractSize: true }),
      stateManager,
    );
  }

  private constructor(
    private readonly evm,
    private readonly manager: StateManager,
  ) {
    this.precompiles = [...getActivePrecompiles(evm.common).keys()];
    this.watchOpcodes();
    this.watchMessages();
    for (const question of ['isWarmedAddress', 'isWarmedStorage']) {
      const ask = evm.journal[question].bind(evm.journal);
      evm.journal[question] = (...place) => this.isAllWarm || ask(...place);
    }
  }

  get state() {
    return this.manager.now;
  }

  set state(state) {
    this.manager.now = state;
  }

  /** Starts a transaction from this state. */
  reset(state) {
    this.manager.reset(state);
    this.evm.journal.cleanJournal();
    this.evm.transientStorage.clear();
    [this.destroyed, this.created, this.isAllWarm] = [new Map(), new Set(), false];
  }

  endTransaction() {
    const isRemoved = (address) =>
      !this.evm.common.isActivatedEIP(6780) || this.created.has(address);
    const removed = [...this.destroyed.keys()].filter(isRemoved);
    this.reset(removed.reduce((state, address) => state.without(BigInt(address)), this.state));
  }

  transient = (address, slot) =>
    numberOf(this.evm.transientStorage.get(createAddressFromBigInt(address), bytesOf(slot)));

  /** One call within the current transaction; without `to`, a deployment. The sender must hold the value. */
  async send({ from, to, data, value = 0n, gas = AMPLE_GAS, isStatic = false }) {
    const { ORIGIN_ID, COINBASE, GAS_PRICE } = this.environment;
    const warm = [
      from,
      to ?? from,
      ORIGIN_ID,
      ...(this.evm.common.isActivatedEIP(3651) ? [COINBASE] : []),
    ];
    for (const address of warm) this.evm.journal.addAlwaysWarmAddress(hex(bytesOf(address, 20)));
    for (const address of this.precompiles) this.evm.journal.addAlwaysWarmAddress(address);
    if (to === undefined)
      this.state = this.state.with(['nonce', from], this.state.nonce(from) + 1n);
    this.call = newCall();

    const { execResult, createdAddress } = await this.evm.runCall({
      caller: createAddressFromBigInt(from),
      to: to === undefined ? undefined : createAddressFromBigInt(to),
      origin: createAddressFromBigInt(ORIGIN_ID),
      data: Uint8Array.from(data),
      value,
      isStatic,
      gasLimit: gas,
      gasPrice: GAS_PRICE,
      block: { header: this.header() },
      // At depth 0 the EVM would end the transaction, and several calls could not share one.
      depth: 1,
      selfdestruct: new Map(this.destroyed),
      createdAddresses: new Set(this.created),
    });
    const succeeded = execResult.exceptionError === undefined;
    if (succeeded) {
      this.destroyed = execResult.selfdestruct ?? this.destroyed;
      this.created = execResult.createdAddresses ?? this.created;
    }
    return {
      succeeded,
      neverEnds: this.call.neverEnds,
      ranOutOfGas: this.call.ranOutOfGas,
      output: Buffer.from(execResult.returnValue ?? NO_BYTES),
      gasUsed: execResult.executionGasUsed,
      logs: execResult.logs ?? [],
      address: createdAddress && numberOf(createdAddress.bytes),
    };
  }

  private header() {
    const { TIME, BLOCK_NUMBER, COINBASE, GAS_LIMIT, BASE_FEE, BLOB_BASE_FEE, PREVRANDAO } =
      this.environment;
    return {
      timestamp: TIME,
      number: BLOCK_NUMBER,
      coinbase: createAddressFromBigInt(COINBASE),
      gasLimit: GAS_LIMIT,
      difficulty: PREVRANDAO,
      prevRandao: bytesOf(PREVRANDAO),
      baseFeePerGas: BASE_FEE,
      getBlobGasPrice: () => BLOB_BASE_FEE,
    };
  }

  private watchMessages() {
    const runCall = this.evm.runCall.bind(this.evm);
    this.evm.runCall = async (options) => {
      const inner = options.message ?? options;
      const message = {
        from: numberOf(inner.caller.bytes),
        to: inner.to && numberOf(inner.to.bytes),
        data: inner.data,
        value: inner.value,
        gas: inner.gasLimit,
        isStatic: inner.isStatic,
        isDelegated: inner.delegatecall,
      };
      this.call.epoch++;
      const code = await this.observer.enter?.(message);
      if (code) inner.code = code;
      const result = await runCall(options);
      const isOutOfGas =
        result.execResult.exceptionError?.error === EVMError.errorMessages.OUT_OF_GAS;
      // More gas for the transaction would not help a call that was given a fixed amount.
      if (isOutOfGas && message.gas > AMPLE_GAS / 2n) this.call.ranOutOfGas = true;
      this.observer.leave?.(message);
      return result;
    };
  }

  /** The `step` event copies memory at each opcode, which is too slow, so the few handlers that matter are wrapped. */
  private watchOpcodes() {
    const wrap = (opcode, around) => {
      const entry = this.evm._opcodeMap[opcode];
      const handler = entry.opHandler;
      if (!entry.opcodeInfo.isInvalid)
        entry.opHandler = (frame, common) => around(frame, () => handler(frame, common));
    };
    const addressOf = (frame) => numberOf(frame.env.address.bytes);

    wrap(CHAINID, (frame) => frame.stack.push(this.environment.VChainId));
    wrap(KECCAK256, (frame, run) => {
      const [offset, length] = frame.stack.peek(2);
      run();
      if (length > 0n)
        this.observer.hashed?.(
          frame.memory.read(Number(offset), Number(length)),
          frame.stack.peek(1)[0],
        );
    });
    wrap(SLOAD, (frame, run) => {
      this.observer.loaded?.(addressOf(frame), frame.stack.peek(1)[0]);
      return run();
    });
    wrap(SSTORE, async (frame, run) => {
      const [before, [slot]] = [this.state, frame.stack.peek(1)];
      this.call.epoch++;
      await run();
      await this.observer.stored?.(addressOf(frame), slot, before);
    });
    for (const opcode of [GAS, TSTORE])
      wrap(opcode, (_, run) => {
        this.call.epoch++;
        return run();
      });
    wrap(JUMPI, (frame, run) => {
      if (++this.call.branches > MAX_BRANCHES) throw new Discard('the call is too long');
      if (!this.call.cycles.isBack(frame, this.call.epoch)) return run();
      this.call.neverEnds = true;
      throw new EVMError(EVMError.errorMessages.OUT_OF_GAS);
    });
  }
}
