// What one call of a contract may do, by an abstract interpretation of its code. It asks no solver,
// and sees through loops and arithmetic.
import { getOrCompute } from '../base/maps.ts';
import type { Contract } from '../contract/contract.ts';
import { ANY_KEY, Code, type PureRow, type RuleRow, type Semantics } from '../kernel/evm/index.ts';
import {
  add,
  ADDRESSES,
  bytesToInt,
  type Int,
  isConstant,
  isNode,
  keccak,
  MAX_WORD,
  variable,
  WORDS,
} from '../kernel/term/index.ts';
import { asTarget, ENDS, GIVES_NOTHING, rearrange } from './lookahead.ts';

/**
 * All that the runs of a call may do themselves, whatever the state and the arguments. For an
 * ERC-20's `transfer` the one slot is the hash of any key with the slot of the balances.
 */
export interface StaticEffects {
  /** Patterns for the slots that it writes, as `Store.changedAt` takes them. */
  readonly slots: Set<Int>;
  /** The names of the instructions that it meets, but for those that only compute. */
  readonly instructions: Set<string>;
  /** The stubs that it gets to. */
  readonly stubs: Set<Stub['start']>;
  /** Any four bytes in a row of a constant that may get into memory, and so begin a call's data. */
  readonly selectors: Set<bigint>;
}

/** An internal function that may also return anything at once, as a summary makes it. */
export interface Stub {
  readonly start: number;
  /** The words on the stack above its return address, and those that it leaves. */
  readonly takes: number;
  readonly gives: number;
}

/** A call's selector, or data that is too short to have one. */
export type Selection = bigint | 'short';

/** A term stands for its value at any values of its variables, and undefined for any word. */
type Item = Int | undefined;

interface Point {
  readonly pc: number;
  readonly stack: Item[];
  /** The second word of memory, where Solidity puts the slot of a mapping to hash it. */
  scratch: Item;
}

const MAX_STEPS = 1_000_000;
const [SCRATCH, AFTER_SCRATCH] = [0x20n, 0x40n];
const SELECTOR_SHIFT = 224n;
/** The sizes of the data that a library's address or an immutable is later written over. */
const BLANK_SIZES = [20, 32];
const RUNS_OTHER_CODE = /^(DELEGATECALL|CALLCODE|CREATE2?|SELFDESTRUCT)$/;
const OVERWRITES_MEMORY = /^(MSTORE8|\w*COPY|\w*CALL)$/;
const OWN_ADDRESS = variable(`${ANY_KEY}: the address`, ADDRESSES);
/** A hash that is no entry of a mapping. Cut short, it may be a selector that no constant shows. */
const DIGEST = variable(`${ANY_KEY}: a digest`, WORDS);
const SELECTOR_MASK = 0xffffffffn;
const STORES = /^[MST]STORE$/;
const CUTS = /^(AND|SHR|DIV)$/;

class BeyondReach extends Error {}

/** Only constants and offsets are followed. Two terms may use one variable for different values. */
function resultOf({ name, gives }: PureRow, operands: readonly Item[]): Item {
  const open = operands.filter((item) => typeof item !== 'bigint');
  if (open.length > 1 || open.includes(undefined)) return undefined;
  const result = gives(...(operands as [Int, Int, Int]));
  return isConstant(result) || name === 'ADD' || result === open[0] ? result : undefined;
}

/** The slot of any entry of the mapping at a slot. */
function entryUnder(parent: Int = variable(`${ANY_KEY}: a mapping`, WORDS)): Int {
  const depth = isNode(parent) ? parent.size : 0;
  return keccak(64, [variable(`${ANY_KEY} ${depth}`, WORDS), parent]);
}

/** Points with the same return addresses are joined, so each internal call is followed apart. */
class Interpretation {
  readonly effects: StaticEffects = {
    slots: new Set(),
    instructions: new Set(),
    stubs: new Set(),
    selectors: new Set([0n]),
  };
  private readonly seen = new Map<string, Point>();
  private readonly waiting = new Set<Point>([{ pc: 0, stack: [], scratch: undefined }]);
  private steps = 0;

  constructor(
    private readonly code: Code,
    private readonly selection: Selection,
    private readonly opcodes: Semantics['opcodes'],
    private readonly stubs: readonly Stub[],
  ) {}

  run(): StaticEffects {
    // It may pass its own data on.
    if (this.selection !== 'short') this.effects.selectors.add(this.selection);
    for (const point of this.waiting) {
      this.waiting.delete(point);
      this.follow({ ...point, stack: [...point.stack] });
    }
    return this.effects;
  }

  private follow(point: Point): void {
    const { stack } = point;
    for (let { pc } = point; ; pc++) {
      if (this.steps++ > MAX_STEPS) throw new BeyondReach();
      const row = this.opcodes[this.code.opcodes[pc] ?? 0];
      if (!row) return;
      for (const stub of this.stubs) if (stub.start === pc) this.skip(stub, point);
      if ('pushes' in row) {
        stack.push(this.dataAt(pc, row.pushes));
        pc += row.pushes;
      } else if (!('takes' in row)) rearrange(stack, row);
      else {
        const operands = Array.from({ length: row.takes }, () => stack.pop());
        if (CUTS.test(row.name) && operands.includes(DIGEST)) throw new BeyondReach();
        if ('gives' in row) stack.push(this.compute(row, operands));
        else if (!this.take(row, operands, point)) return;
        if (row.name.endsWith('CALL')) this.splitOnSuccess(pc + 1, point);
      }
    }
  }

  private compute(row: PureRow, operands: readonly Item[]): Item {
    const result = resultOf(row, operands);
    if (typeof result !== 'bigint') operands.forEach((item) => this.noteLost(item));
    return result;
  }

  private skip(stub: Stub, { pc, stack }: Point): void {
    this.effects.stubs.add(stub.start);
    const results = Array.from<Item>({ length: stub.gives });
    const below = stack.slice(0, -stub.takes - 1);
    this.jump(stack.at(-stub.takes - 1), { pc, stack: [...below, ...results], scratch: undefined });
  }

  /** The stack of a `try` has another shape in each case. */
  private splitOnSuccess(pc: number, { stack, scratch }: Point): void {
    stack.pop();
    this.waiting.add({ pc, stack: [...stack, 0n], scratch });
    stack.push(1n);
  }

  private dataAt(pc: number, size: number): Item {
    const data = bytesToInt(this.code.opcodes.subarray(pc + 1, pc + 1 + size));
    return data === 0n && BLANK_SIZES.includes(size) ? undefined : data;
  }

  /** A constant that is no longer followed may yet be sent. Assembly and Vyper do not align a selector. */
  private noteLost(item: Item): void {
    if (typeof item !== 'bigint') return;
    for (let rest = item; rest > 0n; rest >>= 8n) this.effects.selectors.add(rest & SELECTOR_MASK);
  }

  /** Says whether the run may go on with the next instruction. */
  private take({ name }: RuleRow, operands: readonly Item[], point: Point): boolean {
    const [first, second, third] = operands;
    this.effects.instructions.add(name);
    const callsItself = name.endsWith('CALL') && second === OWN_ADDRESS;
    if (callsItself || RUNS_OTHER_CODE.test(name)) throw new BeyondReach();
    if (ENDS.test(name)) return false;
    if (name.startsWith('JUMP')) {
      if (second !== 0n) this.jump(first, point);
      return name === 'JUMPI' && (typeof second !== 'bigint' || second === 0n);
    }
    if (STORES.test(name)) this.noteLost(second);
    if (name === 'CODECOPY' && typeof second === 'bigint' && typeof third === 'bigint')
      this.noteLost(bytesToInt(this.code.opcodes.subarray(Number(second), Number(second + third))));
    if (name === 'SSTORE') {
      if (first === undefined || first === DIGEST) throw new BeyondReach();
      this.effects.slots.add(first);
    }
    if (!GIVES_NOTHING.test(name)) point.stack.push(this.valueOf(name, operands, point));
    if (name === 'MSTORE') {
      const isApart = typeof first === 'bigint' && (first === 0n || first >= AFTER_SCRATCH);
      if (!isApart) point.scratch = first === SCRATCH ? second : undefined;
    } else if (OVERWRITES_MEMORY.test(name)) point.scratch = undefined;
    return true;
  }

  private valueOf(name: string, [first, second]: readonly Item[], { scratch }: Point): Item {
    const { selection } = this;
    if (name === 'ADDRESS') return OWN_ADDRESS;
    if (name === 'KECCAK256')
      return second === 64n ? entryUnder(first === 0n ? scratch : undefined) : DIGEST;
    if (name === 'CALLDATASIZE')
      return variable(
        `${ANY_KEY}: the size`,
        selection === 'short' ? { lo: 0n, hi: 3n } : { lo: 4n, hi: MAX_WORD },
      );
    if (name !== 'CALLDATALOAD' || first !== 0n || selection === 'short') return undefined;
    const rest = variable(`${ANY_KEY}: the data`, { lo: 0n, hi: (1n << SELECTOR_SHIFT) - 1n });
    return add(selection << SELECTOR_SHIFT, rest);
  }

  private jump(target: Item, { stack, scratch }: Point): void {
    if (typeof target !== 'bigint') throw new BeyondReach();
    const pc = asTarget(this.code, target);
    if (pc === undefined) return;
    const key = `${pc} ${stack.map((item) => (item === undefined ? item : asTarget(this.code, item))).join()} ${stack.length}`;
    const known = this.seen.get(key);
    const point = known ?? { pc, stack: [...stack], scratch };
    const differing = [...stack.keys()].filter((i) => point.stack[i] !== stack[i]);
    const isCovered =
      known !== undefined &&
      differing.every((i) => known.stack[i] === undefined) &&
      [undefined, scratch].includes(known.scratch);
    for (const i of differing) {
      this.noteLost(point.stack[i]);
      this.noteLost(stack[i]);
      point.stack[i] = undefined;
    }
    if (isCovered) return;
    if (point.scratch !== scratch) point.scratch = undefined;
    this.seen.set(key, point);
    this.waiting.add(point);
  }
}

const found = new WeakMap<Contract, Map<string, StaticEffects | undefined>>();

/** Nothing if it may write to any slot, as in an array, or run other code in its own name. */
export function staticEffectsOf(
  contract: Contract,
  selection: Selection,
  { opcodes, fork }: Semantics,
  stubs: readonly Stub[] = [],
): StaticEffects | undefined {
  const known = getOrCompute(found, contract, () => new Map<string, StaticEffects | undefined>());
  return getOrCompute(known, `${fork.name} ${selection} ${JSON.stringify(stubs)}`, () => {
    try {
      return new Interpretation(Code.of(contract.runtime.bytes), selection, opcodes, stubs).run();
    } catch (error) {
      if (error instanceof BeyondReach) return undefined;
      throw error;
    }
  });
}
