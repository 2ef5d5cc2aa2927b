// Tries to break one proved statement by concrete runs. It is given the statement and the code, and no hint.
import { Dice } from '../../evm/dice.ts';
import { Chain } from '../chain/chain.ts';
import { Broken, Discard, Unsupported } from '../outcomes.ts';
import { attackBehaviour } from './behaviour.ts';
import { Dictionary } from './dictionary.ts';
import { attackInvariant } from './invariant.ts';
import { attackProperty } from './property.ts';
import { nameOf } from './target.ts';
import { World } from './world.ts';

const ATTACKS = {
  behaviour: attackBehaviour,
  failure: attackBehaviour,
  invariant: attackInvariant,
  property: attackProperty,
};
const TRIES_PER_RUN = 3;
const chains = new Map();

async function chainsFor(fork) {
  if (!chains.has(fork))
    chains.set(fork, { chain: await Chain.on(fork), viewer: await Chain.on(fork) });
  return chains.get(fork);
}

/** All that a spec names under `using`, directly or not. */
function usedBy(target, spec, used = new Set()) {
  for (const { contract = spec.contract, name } of spec.using ?? []) {
    const other = target.specNamed(nameOf({ contract, name }));
    if (used.has(other)) continue;
    used.add(other);
    usedBy(target, other, used);
  }
  return [...used];
}

/** Each declared account with the contracts that it may hold; none for one without code. */
function declaredIn(target, { declarations, callees = [] }) {
  const typed = declarations.filter(({ type }) => type.holds);
  return [
    ...typed.map(({ variable, type }) => ({
      account: variable,
      contracts: type.holds.name === 'EOA' ? [] : [type.holds],
    })),
    ...callees,
  ].map(({ account, contracts }) => ({
    name: account.name,
    choices: contracts.map(target.contractNamed),
  }));
}

function textAround({ span }) {
  const rest = span.file.text.slice(span.end);
  const end = rest.search(/^(behaviour|failure|invariant|property|ghost|summary) /m);
  return end < 0 ? rest : rest.slice(0, end);
}

/**
 * Gives how many runs met the conditions, and either why the statement was skipped or the shortest run that broke it.
 * The same seed gives the same runs.
 */
export async function attack(target, name, { seed, runs, stopsAtFirst = false }) {
  const spec = target.specNamed(name);
  if (spec.kind === 'equivalence') return { runs: 0, skipped: 'an equivalence' };
  const [contract, used, accounts] = [
    target.contractNamed(spec.contract),
    usedBy(target, spec),
    declaredIn(target, spec),
  ];
  const contracts = [contract, ...accounts.flatMap(({ choices }) => choices)];
  const summaries = used.filter(({ kind }) => kind === 'summary');
  const invariants = used.filter((other) => other.kind === 'invariant' && other !== spec);
  if (contracts.some(({ implementation }) => implementation))
    return { runs: 0, skipped: 'a proxy' };
  const saysMore = ({ iff, returns, updates, interfaces }) =>
    iff || returns || updates.length > 0 || interfaces.some(({ isInternal }) => isInternal);
  if (summaries.some(saysMore))
    return { runs: 0, skipped: 'a trusted summary with results or updates' };

  const dice = new Dice(`${seed} ${name}`);
  const campaign = {
    ...(await chainsFor(target.forkOf(contract))),
    dice,
    dictionary: new Dictionary(dice, contracts, textAround(spec)),
    costs: new Map(),
    statements: [spec, ...invariants],
  };
  let [judged, broken] = [0, undefined];
  for (let tries = 0; judged < runs && tries < TRIES_PER_RUN * runs; tries++) {
    const declared = accounts.map((account) => ({
      name: account.name,
      holds: account.choices[dice.below(account.choices.length)],
    }));
    let world;
    try {
      world = new World(target, campaign);
      world.areCalleesQuiet = summaries.length > 0;
      await ATTACKS[spec.kind](world, { spec, contract, declared, invariants });
      judged++;
    } catch (error) {
      if (error instanceof Unsupported) return { runs: 0, skipped: error.reason };
      if (error instanceof Discard) continue;
      if (!(error instanceof Broken))
        throw new Error(`the attack on ${name} crashed`, { cause: error });
      judged++;
      const transcript = [...world.transcript, `so ${error.reason}`];
      if (!broken || transcript.length < broken.length) broken = transcript;
      if (stopsAtFirst) break;
    }
  }
  return judged === 0
    ? { runs: 0, skipped: 'no run met the conditions' }
    : { runs: judged, broken };
}
