// The configuration that the rule tables rewrite.
import { Map as SharedMap } from 'immutable';
import { add, type Bool, type Int, ownRange, sub } from '../term/index.ts';
import { Bytes } from './bytes.ts';
import type { Code } from './code.ts';
import { Memory } from './memory.ts';
import type { Path } from './path.ts';
import type { Semantics } from './rules.ts';
import type { Account, World } from './world.ts';

export const MAX_STACK = 1024;

/** The block and the transaction. */
export interface Environment {
  readonly origin: Int;
  readonly gasPrice: Int;
  readonly coinbase: Int;
  readonly timestamp: Int;
  readonly number: Int;
  readonly prevRandao: Int;
  readonly gasLimit: Int;
  readonly chainId: Int;
  readonly baseFee: Int;
  readonly blobBaseFee: Int;
  /** Asked only about the last 256 blocks. */
  blockHash(number: Int): Int;
  blobHash(index: Int): Int;
}

/** The gas that a frame starts with: an amount, or as much as it needs, with its use counted or not. */
export type Allowance = Int | 'ample' | 'counted';

export interface Message {
  readonly caller: Int;
  /** Whose storage and balance the code works on. For a creation, the new account. */
  readonly address: Int;
  readonly value: Int;
  readonly isStatic: Bool;
  readonly gas: Allowance;
  /** The part of `gas` that comes free with ether. */
  readonly stipend: Int;
  /** The depth of the frame that will run it. */
  readonly depth: Int;
  /** False if the value is only shown to the code: it was credited before, or belongs to an outer call. */
  readonly paysValue: boolean;
}

export interface Call extends Message {
  readonly kind: 'call';
  readonly codeAddress: Int;
  readonly data: Bytes;
  /** Where the caller wants the output. */
  readonly returnArea: readonly [offset: Int, length: Int];
}

export interface Creation extends Message {
  readonly kind: 'create';
  readonly initCode: Bytes;
}

/** Any status but the first two is an exceptional halt. `refused` calls and creations never began, and cost nothing. */
export type Status =
  | 'success'
  | 'revert'
  | 'refused'
  | 'out of gas'
  | 'invalid opcode'
  | 'bad jump'
  | 'stack underflow'
  | 'stack overflow'
  | 'write in a static call'
  | 'read past the return data'
  | 'address collision'
  | 'balance overflow'
  | 'invalid code'
  | 'precompile failure';

export interface Halt {
  readonly kind: 'halt';
  readonly status: Status;
  readonly output: Bytes;
}

/** How a message ended, on its way back to the sender. */
export interface Return {
  readonly kind: 'return';
  readonly message: Call | Creation;
  readonly status: Status;
  readonly output: Bytes;
  readonly gasUsed: Int;
}

/** The frame is about to run an instruction that is one of its `stops`. */
export interface Arrival {
  readonly kind: 'arrive';
}

/** A call has reached code that is not known. */
export interface StrangerCall {
  readonly kind: 'stranger';
  readonly call: Call;
}

/** What stands at the top of K's `<k>` cell when it is not the next instruction. */
export type Task = Call | StrangerCall | Creation | Halt | Return | Arrival;

export class Frame {
  pc = 0;
  /** The top is last. */
  stack: Int[] = [];
  /** How many more items lie below `stack`, in a fragment of code. */
  hiddenItems: Int = 0n;
  /** The stack may grow this high without a look at `hiddenItems`. */
  stackRoom = MAX_STACK;
  memory = new Memory();
  returnData = Bytes.empty;
  /** Gas is `billed + unbilled`. The second is a plain number, so that counting a cheap instruction is one addition. */
  billed: Int = 0n;
  unbilled = 0;
  /** Past this much `unbilled` the frame is surely out of gas. */
  budget: number;
  readonly stops: ReadonlySet<number> | undefined;

  constructor(
    readonly message: Call | Creation,
    readonly code: Code,
    /** The position of `message.address` among the world's accounts. */
    readonly account: number,
    /** The world to go back to if the frame fails. */
    readonly checkpoint: World,
    public parent: Frame | undefined,
    semantics: Semantics,
  ) {
    this.budget = typeof message.gas === 'string' ? Infinity : Number(ownRange(message.gas).hi);
    this.stops = semantics.stopsIn?.(code);
  }

  clone(): Frame {
    const copy = Object.assign(Object.create(Frame.prototype) as Frame, this);
    copy.stack = this.stack.slice();
    copy.memory = this.memory.clone();
    copy.parent = this.parent?.clone();
    return copy;
  }

  get calldata(): Bytes {
    return this.message.kind === 'call' ? this.message.data : Bytes.empty;
  }

  get gasSpent(): Int {
    return add(this.billed, BigInt(this.unbilled));
  }

  /** Nothing if gas is ample. */
  get gasLeft(): Int | undefined {
    const { gas } = this.message;
    return typeof gas === 'string' ? undefined : sub(gas, this.gasSpent);
  }
}

export class Machine {
  frame: Frame | undefined;
  /** Set once the outermost message has returned, or a rule has ended the run. */
  outcome: Return | undefined;
  /** How many values have been left open so far. It names the next, alike in a proof and in its replay. */
  openValues = 0;
  /** State of rules beyond the EVM's own, such as cheatcodes. Values must be immutable. */
  notes = SharedMap<string, unknown>();
  /** Set when the `arrive` rules have had their turn at this instruction. */
  hasArrived = false;

  constructor(
    readonly semantics: Semantics,
    public environment: Environment,
    public world: World,
    public task: Task | undefined,
    public path: Path,
  ) {}

  /** A copy that goes on along another path, or by other rules. */
  clone(path: Path, semantics = this.semantics): Machine {
    return Object.assign(Object.create(Machine.prototype) as Machine, this, { frame: this.frame?.clone(), path, semantics });
  }

  /** The account that the running code works on. */
  get account(): Account {
    return this.world.accounts[this.frame!.account];
  }
}
