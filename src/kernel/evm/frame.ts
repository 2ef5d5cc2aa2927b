import { add, type Int, ownRange, sub } from '../term/index.ts';
import { Bytes } from './bytes.ts';
import type { Code } from './code.ts';
import { Memory } from './memory.ts';
import type { Call, Creation } from './message.ts';
import type { World } from './world.ts';

export const MAX_STACK = 1024;

/**
 * One message while its code runs: the program counter, stack, memory and gas. When a token's
 * `transfer` calls a hook, the hook gets a new frame whose `parent` is the token's. If the hook
 * reverts, the world goes back to its `checkpoint`.
 */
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
  /**
   * Gas is `billed + unbilled`. The second is a plain number, so that counting a cheap instruction
   * is one addition.
   */
  billed: Int = 0n;
  unbilled = 0;
  /** Past this much `unbilled` the frame is surely out of gas. */
  budget: number;

  constructor(
    readonly message: Call | Creation,
    readonly code: Code,
    /** The position of `message.address` among the world's accounts. */
    readonly account: number,
    /** The world to go back to if the frame fails. */
    readonly checkpoint: World,
    public parent: Frame | undefined,
    readonly stops: ReadonlySet<number> | undefined,
  ) {
    this.budget = typeof message.gas === 'string' ? Infinity : Number(ownRange(message.gas).hi);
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
