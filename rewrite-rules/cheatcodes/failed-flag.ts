// Early versions of ds-test note a failure only in the test contract, so its `failed()` is asked after each call of it that succeeds.
import { selectorOfSignature } from '../../src/contract/abi.ts';
import { Bytes, type Call, findAccount, type Machine, type Return, Store, type Transition } from '../../src/kernel/evm/index.ts';
import { and, eq, ge, ne } from '../../src/kernel/term/index.ts';
import type { TestRules } from './cheat.ts';
import { noting } from './state.ts';

export const FLAG_STAYS_FALSE = 'failed() stays false';

const FAILED = Bytes.ofInt(selectorOfSignature('failed()'), 4);
const KEY = 'before failed()';

/** The end of the call after which the flag is being asked for. */
type Held = Pick<Machine, 'world' | 'environment' | 'notes'> & { readonly outcome: Return };

/** The provers ask no flag, so one that a test has made arbitrary along with its other storage says nothing. */
function hasMeaning(suite: bigint, { followsForge }: TestRules, { world, path }: Machine): boolean {
  return followsForge || world.accounts[findAccount(world, suite, path)].storage.sharesStartWith(Store.zeros);
}

export function failedFlagRules(suite: bigint, rules: TestRules): Transition<Return>[] {
  return [
    {
      name: 'return.from-failed',
      when: (_, { frame, notes }) => !frame && notes.has(KEY),
      effect: ({ status, output }, { notes, path }) => {
        const held = notes.get(KEY) as Held;
        const isRaised = status === 'success' && path.decide(and(ge(output.length, 32n), ne(output.load(0n, path), 0n)));
        return isRaised ? { ...held, notes: noting(held, { hasFailed: true, failure: { statement: FLAG_STAYS_FALSE } }) } : held;
      },
    },
    {
      name: 'return.ask-failed',
      when: ({ status, message }, machine) =>
        !machine.frame && status === 'success' && message.kind === 'call' && hasMeaning(suite, rules, machine) && eq(message.address, suite),
      effect: (outcome, machine) => {
        const { world, environment, notes } = machine;
        const held: Held = { outcome, world, environment, notes };
        const unwatched = noting(machine, { pranks: [], mocks: [], expectedCalls: [], allowedCalls: undefined });
        return { next: { ...(outcome.message as Call), data: FAILED, value: 0n }, notes: unwatched.set(KEY, held) };
      },
    },
  ];
}
