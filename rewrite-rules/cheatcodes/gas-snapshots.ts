// Snapshots of gas. kact writes none, and does not know what forge measures, so a proof covers every amount.
import { tupleOf } from '../../src/contract/abi-encoding.ts';
import { type Bytes, Stuck } from '../../src/kernel/evm/index.ts';
import { type Int, sub } from '../../src/kernel/term/index.ts';
import { type Cheat, cheat, type Context, inert, knownText, type Reply } from './cheat.ts';
import { measured } from './refusals.ts';

interface Args {
  readonly group?: Bytes;
  readonly name?: Bytes;
}

const sectionOf = ({ group, name }: Args, { path }: Context): string =>
  JSON.stringify([group, name].map((text) => text && knownText(text, path, 'the name of a snapshot')));

function ofLastCall(count: number, context: Context): Reply {
  return context.state.hasCalled ? measured(count, context) : { reverts: 'no call has been made yet' };
}

export const gasSnapshotCheats: readonly Cheat[] = [
  inert('snapshotValue(string group?, string name, uint256 value)'),
  cheat('snapshotGasLastCall(string group?, string name): uint256', (_, context) => ofLastCall(1, context)),
  cheat('lastCallGas(): Gas', (_, context) => {
    const reply = ofLastCall(5, context);
    const amounts = reply.gives as Int[] | undefined;
    // The refund of one call may be negative.
    return { ...reply, gives: amounts && [tupleOf(amounts.with(3, sub(amounts[3], 1n << 62n)))] };
  }),
  cheat<Args>('startSnapshotGas(string group?, string name)', (args, context) =>
    (context.state.gasSection === undefined ? { state: { gasSection: sectionOf(args, context) } } : { reverts: 'a snapshot of gas has been started already' })),
  ...['', 'string name', 'string group, string name'].map((parameters) => cheat<Args>(`stopSnapshotGas(${parameters}): uint256`, (args, context) => {
    const { gasSection } = context.state;
    if (gasSection === undefined) return { reverts: 'no snapshot of gas has been started' };
    // forge looks at the name only if a group is given.
    if (args.group && sectionOf(args, context) !== gasSection) throw new Stuck('a snapshot of gas is stopped by another name than it was started with');
    const reply = measured(1, context);
    return { ...reply, state: { ...reply.state, gasSection: undefined } };
  })),
];
