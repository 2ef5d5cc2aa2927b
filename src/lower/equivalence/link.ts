// Finds the contracts and the functions that an equivalence speaks of.
import { InputError } from '../../base/input-error.ts';
import { sameCodeButMetadata } from '../../contract/bytecode.ts';
import { forkOf } from '../../contract/deployed-code.ts';
import { FORK_NAMES } from '../../kernel/evm/index.ts';
import { type Context, contractNamed } from '../../spec/context.ts';
import { type Equivalence, forBoth, type Pair } from '../../spec/equivalence.ts';
import { signatureOfEntry } from '../../spec/protocol.ts';
import { linkModule } from '../protocol/plan.ts';
import { viewSemantics } from '../protocol/semantics.ts';
import type { Setting } from '../protocol/state.ts';
import type { LinkedEquivalence } from './linked.ts';
import { acrossSpaces } from './pairing.ts';

/**
 * Two contracts behind one proxy are an upgrade. The proxy treats both alike, so it is enough to
 * compare the implementations, each run on the proxy's account.
 */
function isProxyUpgrade({ sides }: Equivalence, context: Context): boolean {
  const goals = sides.map(({ goals: [goal] }) => goal);
  const [first, second] = goals.map(({ contract }) => contractNamed(contract, context));
  if (!first.implementation && !second.implementation) return false;
  const { span } = goals[1].contract;
  if (!first.implementation || !second.implementation)
    throw new InputError('name both contracts with their proxy, or both without it', span);
  if (!sameCodeButMetadata(first.runtime.bytes, second.runtime.bytes))
    throw new InputError('an upgrade keeps its proxy, but these two have different ones', span);
  return true;
}

/** The context in which the two names mean the implementations. */
function withoutProxy({ sides }: Equivalence, names: Pair<string>, context: Context): Context {
  const twin = sides
    .flatMap(({ goals }) => goals.flatMap(({ accounts }) => accounts))
    .flatMap(({ contracts }) => contracts)
    .find(({ name }) => names.includes(name));
  if (twin) throw new InputError('no other account can hold a proxy that is compared', twin.span);
  return {
    ...context,
    findContract(name, at) {
      const contract = context.findContract(name, at);
      return names.includes(name) ? contract.implementation! : contract;
    },
  };
}

/** After an upgrade the new code finds the old code's state, and its constructor has not made that. */
function checkUpgrade({ sides, entries, span }: Equivalence): void {
  const [{ uses, contract }] = sides[1].goals;
  if (uses.length > 0)
    throw new InputError(
      `${contract.name} starts from the old state, so its invariants need not hold; state them under \`where\``,
      span,
    );
  if (entries?.includes('constructor'))
    throw new InputError('an upgrade runs no constructor on the proxy', span);
}

export function linkEquivalence(form: Equivalence, given: Context): LinkedEquivalence {
  const names = forBoth((side) => form.sides[side].goals[0].contract.name);
  const hasProxy = isProxyUpgrade(form, given);
  const isUpgrade = hasProxy || form.isUpgrade;
  if (isUpgrade) checkUpgrade(form);
  const outer = hasProxy ? withoutProxy(form, names, given) : given;
  const modules = forBoth((side) => linkModule(form.sides[side], outer));
  const plans = forBoth((side) => modules[side].plans[0]);
  const contracts = forBoth((side) => plans[side].contract);
  // Both stand on one chain, which has to run the newer code.
  const forks = contracts.map(({ evmVersion }) => forkOf(outer.fork ?? evmVersion));
  const context = { ...outer, fork: FORK_NAMES.findLast((name) => forks.includes(name)) };
  const settings = forBoth((side): Setting => {
    const plan = plans[side];
    const purpose = 'proving';
    return {
      ...modules[side].surroundings,
      context,
      viewSemantics,
      plan,
      assumed: plan.uses,
      purpose,
    };
  });
  const functions = contracts
    .flatMap(({ abi }) => abi.functions)
    .filter(({ selector }, i, all) => all.findIndex((abi) => abi.selector === selector) === i);
  const everyCall = [...functions, undefined].map((abi) => ({ name: signatureOfEntry(abi), abi }));
  const entries = form.entries?.map(
    (name) => everyCall.find((entry) => entry.name === name) ?? { name },
  );
  const linked = {
    ...form,
    names,
    isUpgrade,
    contracts,
    settings,
    functions,
    getters: [],
    entries: entries ?? everyCall,
    isNarrowed:
      everyCall.some((entry) => entries && !entries.includes(entry)) ||
      form.premises.length > 0 ||
      plans.some(({ uses }) => uses.length > 0),
  };
  return { ...linked, relations: [...form.relations, ...acrossSpaces(linked)] };
}
