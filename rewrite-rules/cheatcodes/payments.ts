// A test can deal more ether than fits in a word, so in its world a payment may overflow a balance.
import { type Call, canPay, type Creation, type Effect, type Machine, Stuck, toAddress, type Transition } from '../../src/kernel/evm/index.ts';
import { add, and, type Bool, ge, type Int, ne, POW256, sub } from '../../src/kernel/term/index.ts';
import { type EffectChange, exhausted } from '../evm/row.ts';
import { depthOf, type TestRules } from './cheat.ts';
import { noting } from './state.ts';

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
