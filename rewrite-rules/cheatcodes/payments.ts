// Where balances in a test are not as on a chain: a test can deal so much that a payment overflows one, and forge pays out for gas.
import { type Call, canPay, type Creation, type Effect, exhausted, type Machine, type Operands, Stuck, toAddress, type Transition } from '../../src/kernel/evm/index.ts';
import { add, and, any, type Bool, eq, ge, type Int, ne, POW256, sub } from '../../src/kernel/term/index.ts';
import type { TestRules } from '../../src/spec/test.ts';
import type { EffectChange } from '../evm/row.ts';
import { depthOf } from './cheat.ts';
import { requireSure } from './lasting.ts';
import { noting, stateOf } from './state.ts';

function overflows(payer: Int, payee: Int, amount: Int, { world, path }: Machine): Bool {
  return amount !== 0n && and(ge(add(world.balances.read(payee, path), amount), POW256), ne(payer, payee), canPay(world, payer, amount, path));
}

const paysTooMuch = ({ caller, address, value, paysValue }: Call | Creation, machine: Machine): Bool =>
  paysValue && overflows(caller, address, value, machine);

function unfollowed(payment: string): never {
  throw new Stuck(`${payment} may overflow a balance`);
}

/** The call fails. forge has taken the ether from the payer by then, outside the EVM's journal, and does not give it back. */
function overflowing(call: Call, { followsForge }: TestRules, machine: Machine): Effect {
  const { world, path } = machine;
  const failed = exhausted(call, 'balance overflow', machine);
  if (!followsForge) return failed;
  const balances = world.balances.write(call.caller, sub(world.balances.read(call.caller, path), call.value), path);
  const isNested = machine.frame !== undefined && depthOf(machine) > 0n;
  return { ...failed, world: { ...world, balances }, notes: isNested ? noting(machine, { unjournaledAt: depthOf(machine) }) : undefined };
}

export const overflowingCallRule = (rules: TestRules): Transition<Call> =>
  ({ name: 'call.balance-overflows', when: paysTooMuch, effect: (call, machine) => overflowing(call, rules, machine) });

export const overflowingCreationRule: Transition<Creation> =
  { name: 'create.balance-overflows', when: paysTooMuch, effect: () => unfollowed('the ether given to a new contract') };

export const overflowOnDestruction: EffectChange = (effect) => (operands, machine) => {
  const { account: { address }, world, path } = machine;
  const isTooMuch = overflows(address, path.simplify(toAddress(operands[0])), world.balances.read(address, path), machine);
  return path.decide(isTooMuch) ? unfollowed('SELFDESTRUCT') : effect(operands, machine);
};

/** What forge has paid an account for gas depends on how much was used, which a proof does not count. */
function requireKnownBalance(address: Int, machine: Machine): void {
  requireSure(address, 'balance', machine);
  if (machine.path.decide(any(stateOf(machine).paidForGas.map((payee) => eq(payee, address))))) {
    throw new Stuck('with a gas price, forge changes the balances of the sender and the coinbase after each transaction');
  }
}

const usingBalance = (ownerIn: (operands: Operands, effect: Effect, machine: Machine) => Int | undefined): EffectChange => (effect) => (operands, machine) => {
  const usual = effect(operands, machine);
  const { paidForGas, doubtful } = stateOf(machine);
  const owner = paidForGas.length + doubtful.length > 0 ? ownerIn(operands, usual, machine) : undefined;
  if (owner !== undefined) requireKnownBalance(owner, machine);
  return usual;
};

const ofOwnAccount = usingBalance((_, __, { account }) => account.address);
const ofPayer = usingBalance((_, { next }) => ((next?.kind === 'call' || next?.kind === 'create') && next.value !== 0n ? next.caller : undefined));

export const BALANCE_USES: Readonly<Record<string, EffectChange>> = {
  BALANCE: usingBalance(([word]) => toAddress(word)), EXTCODEHASH: usingBalance(([word]) => toAddress(word)),
  SELFBALANCE: ofOwnAccount, SELFDESTRUCT: ofOwnAccount, CALL: ofPayer, CALLCODE: ofPayer, CREATE: ofPayer, CREATE2: ofPayer,
};
