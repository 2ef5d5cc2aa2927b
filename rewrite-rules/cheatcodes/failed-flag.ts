// Early versions of ds-test note a failure only in the test contract, so its `failed()` is asked after each call of it that succeeds.
import { selectorOfSignature } from '../../src/contract/abi.ts';
import { Bytes, type Call, extend, findAccount, type Machine, type Return, type Semantics, Store, Stuck, type Transition } from '../../src/kernel/evm/index.ts';
import { and, eq, ge, ite, ne } from '../../src/kernel/term/index.ts';
import type { TestRules } from '../../src/spec/test.ts';
import { type EffectChange, withEffects } from '../evm/row.ts';
import { startsWith } from './cheat.ts';
import { FAILED_SLOT, noting, VM } from './state.ts';

export const FLAG_STAYS_FALSE = 'failed() stays false';

const FAILED = Bytes.ofInt(selectorOfSignature('failed()'), 4);
/** The call that ds-test's `failed()` makes. */
const LOAD_FAILED = Bytes.concat(Bytes.ofInt(selectorOfSignature('load(address,bytes32)'), 4), Bytes.ofWords([VM, FAILED_SLOT]));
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
        const unwatched = noting(machine, { pranks: [], expectedCalls: [], allowedCalls: undefined });
        return { next: { ...(outcome.message as Call), data: FAILED, value: 0n }, notes: unwatched.set(KEY, held) };
      },
    },
  ];
}

/** forge asks in a transaction of its own, in a world that holds only what the last one touched. These could tell. */
const REVEALING = [
  'BALANCE', 'SELFBALANCE', 'ORIGIN', 'CALLER', 'GASPRICE', 'EXTCODECOPY', 'EXTCODEHASH', 'BLOCKHASH', 'COINBASE', 'TIMESTAMP', 'NUMBER', 'PREVRANDAO', 'GASLIMIT',
  'CHAINID', 'BASEFEE', 'BLOBHASH', 'BLOBBASEFEE', 'TLOAD', 'SSTORE', 'CREATE', 'CREATE2', 'CALLCODE', 'DELEGATECALL',
];

function refuseToAsk(): never {
  throw new Stuck('under `legacy_assertions`, failed() depends on more than the storage of the test contract');
}

const unlessAsking: EffectChange = (effect) => (operands, machine) => (machine.notes.has(KEY) ? refuseToAsk() : effect(operands, machine));

/** A slot that the transaction has not touched is zero in that world. */
const loadingTouched: EffectChange = (effect) => (operands, machine) => {
  const loaded = effect(operands, machine);
  if (!machine.notes.has(KEY)) return loaded;
  return { gives: ite(eq(machine.account.warmSlots.read(operands[0], machine.path), 0n), 0n, loaded.gives!) };
};

const callWhileAskingRule: Transition<Call> = {
  name: 'call.while-asking-failed',
  when: ({ address, data }, { frame, notes, path }) =>
    frame !== undefined && notes.has(KEY) && !path.decide(and(eq(address, VM), startsWith(data, LOAD_FAILED, path))),
  effect: refuseToAsk,
};

export function askingAsForge(base: Semantics): Semantics {
  const guarded = withEffects(base, { ...Object.fromEntries(REVEALING.map((name) => [name, unlessAsking])), SLOAD: loadingTouched });
  return extend(guarded, { call: [callWhileAskingRule] });
}
