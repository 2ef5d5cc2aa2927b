// A look ahead along the one run that a machine can take, for rules that want to know how a case
// would end before they split on it.
import { type Machine, type Path, run, Stuck, type Status } from '../evm/index.ts';
import { type Bool, isConstant, isNode } from '../term/index.ts';
import { aside } from './aside.ts';
import { pathWith } from './shortcut.ts';

const MAX_STEPS = 600;

class Undecided extends Error {}

function giveUp(): never {
  throw new Undecided();
}

/** The same path, but for a run that may neither split it nor add to it. */
function unchanging(path: Path): Path {
  const settle = (condition: Bool): boolean => {
    const known = path.simplify(condition);
    return isNode(known) ? giveUp() : known;
  };
  return pathWith(path, {
    decide: settle,
    assume: giveUp,
    constantOf: (term) => (isConstant(term) ? term : giveUp()),
  });
}

/**
 * How the machine ends, if it does so soon, before `isOver`, and with no branch that could go
 * either way.
 */
export function certainStatus(
  machine: Machine,
  isOver: (probe: Machine) => boolean,
): Status | undefined {
  const probe = machine.clone(unchanging(machine.path));
  try {
    aside('a look ahead broke off', () => run(probe, MAX_STEPS, () => isOver(probe)));
  } catch (error) {
    if (!(error instanceof Undecided || error instanceof Stuck)) throw error;
  }
  return probe.outcome?.status;
}
