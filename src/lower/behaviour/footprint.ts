// What a proof sees its code do beyond what the act says. Where the act is applied, the rest is
// known not to happen.
import { codeAt, type Extension, type Machine } from '../../kernel/evm/index.ts';
import type { Invocation } from './invocation.ts';

/**
 * `growth` is of memory. `metered` is a call to known code with a limit on gas, whose result
 * depends on what is warm.
 */
export type Deed = 'logs' | 'transient' | 'memory' | 'growth' | 'calls' | 'creates' | 'metered';

/** Rules that never apply, and note the messages that the code sends. */
export function watchingMessages(note: (deed: Deed) => void): Extension {
  const noting = (deeds: readonly Deed[], { frame }: Machine): false => {
    if (frame) deeds.forEach(note);
    return false;
  };
  return {
    create: [
      { name: 'footprint', when: (_, machine) => noting(['creates'], machine), effect: () => ({}) },
    ],
    call: [
      {
        name: 'footprint',
        when: ({ gas, codeAddress }, machine) =>
          noting(
            typeof gas !== 'string' &&
              codeAt(machine.world, codeAddress, machine.path)?.isEmpty === false
              ? ['calls', 'metered']
              : ['calls'],
            machine,
          ),
        effect: () => ({}),
      },
    ],
  };
}

/** What a run that succeeded has left behind. */
export function tracesOf({ machine, start }: Invocation, { world, frame }: Machine): Deed[] {
  const traces = {
    logs: world.logs !== undefined,
    transient: machine.world.accounts.some(
      ({ transient }, index) => world.accounts[index].transient !== transient,
    ),
    memory:
      start !== undefined &&
      frame !== undefined &&
      frame.memory.areasWrittenSince(start.memory).length > 0,
    growth:
      start !== undefined && frame !== undefined && frame.memory.size() !== start.memory.size(),
  };
  return (Object.keys(traces) as (keyof typeof traces)[]).filter((deed) => traces[deed]);
}
