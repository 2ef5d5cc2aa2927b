// An invariant holds after any deployment and any calls.
import { claim } from '../outcomes.ts';
import { History } from './history.ts';

const MAX_STEPS = 8;

export async function attackInvariant(world, { spec, contract, declared, invariants }) {
  const history = new History(world, contract, [spec, ...invariants]);
  await history.deploy(declared);
  const steps = 1 + world.dice.below(MAX_STEPS);
  // Nothing is claimed of a contract that is gone.
  for (let step = 0; step <= steps && world.holds(world.subject, contract); step++) {
    const brokenLine = await history.brokenLineOf(spec);
    claim(brokenLine === undefined, brokenLine);
    if (step < steps) await history.step();
  }
}
