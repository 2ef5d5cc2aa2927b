// The gas that a call has used, even where the proof takes gas to be ample and bills only a part.
import type { Text } from '../../base/trace.ts';
import {
  type Frame,
  type Machine,
  NONE_OPEN,
  type Path,
  unbilledGasOfNext,
} from '../../kernel/evm/index.ts';
import type { TermTree } from '../../kernel/proof/index.ts';
import {
  add,
  flag,
  type Int,
  ite,
  linear,
  magnitude,
  NATURALS,
  sub,
  variable,
} from '../../kernel/term/index.ts';
import type { Tables } from './tables.ts';

/** A few such amounts fit in the 32 bits that a step has for its gas. */
const MAX_PLAIN_GAS = 2n ** 29n;

/** A term and a number, since most steps change only the number. */
export type Gas = readonly [term: Text, number: number];

export class GasReader {
  /** By node, all that has gone unbilled on its path. */
  private readonly unbilled: Int[] = [0n];
  /** The same, as it was when each call began. */
  private readonly atEntry = new WeakMap<Frame['message'], Int>();
  private readonly costs = new Map<Int, Gas>();
  private next = { cost: 0n as Int, openValues: NONE_OPEN, billed: 0n as Int | undefined };

  constructor(
    private readonly tables: Tables,
    private readonly tree: TermTree,
  ) {}

  /** Called before each step. */
  foresee(machine: Machine, isInstruction: boolean, path: Path): void {
    const cost = isInstruction ? unbilledGasOfNext(machine, path) : 0n;
    this.next = { cost, openValues: machine.openValues, billed: machine.frame?.billed };
  }

  /** Called after each step. A loop in closed form does not say what its rounds cost. */
  count(node: number, rule: string, { openValues, frame }: Machine): void {
    const { next } = this;
    const skipsRounds =
      rule.startsWith('loop.') &&
      next.openValues.isBefore(openValues) &&
      frame?.billed === next.billed;
    const cost = skipsRounds ? variable(`#rounds${openValues}`, NATURALS) : next.cost;
    if (cost !== 0n) this.unbilled[node] = add(this.unbilledIn(node), cost);
  }

  private unbilledIn(node: number): Int {
    const { unbilled, tree } = this;
    for (const { parents } of tree.nodes.slice(unbilled.length, node + 1)) {
      const either = (others: Int, parent: number): Int =>
        add(others, ite(flag(`#from${parent}`), sub(unbilled[parent], others), 0n));
      unbilled.push(parents.slice(1).reduce(either, unbilled[parents[0]]));
    }
    return unbilled[node];
  }

  read(node: number, { message, billed, unbilled }: Frame, path: Path): Gas {
    const { tables, costs, atEntry } = this;
    const onPath = this.unbilledIn(node);
    if (!atEntry.has(message)) atEntry.set(message, onPath);
    const used = add(billed, sub(onPath, atEntry.get(message)!));
    const total = this.tree.kind === 'replay' ? path.simplify<Int>(used) : used;
    const fixed = magnitude(linear(total).constant) < MAX_PLAIN_GAS ? linear(total).constant : 0n;
    const varying = sub(total, fixed);
    if (varying !== 0n && !costs.has(varying)) {
      const { lo, hi } = path.range(varying);
      const isBounded = lo > -MAX_PLAIN_GAS && hi < MAX_PLAIN_GAS;
      const bounds = (): Gas => [tables.text(`at most ${Number(hi) - Number(lo)}`), Number(lo)];
      costs.set(varying, isBounded ? bounds() : [tables.term(varying), 0]);
    }
    const [text, least] = costs.get(varying) ?? [0, 0];
    return [text, least + Number(fixed) + unbilled];
  }
}
