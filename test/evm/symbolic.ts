import { TABLES } from '../../rewrite-rules/evm/index.ts';
import { explore, logicOf } from '../../src/kernel/proof/index.ts';
import { tacticsFor } from '../../src/search/index.ts';

function explored(start) {
  const { open, bounds } = explore(
    { vacuity: '', start },
    {
      logic: logicOf({ tables: TABLES, timeout: Number(process.env.TIMEOUT ?? 60) }),
      ...tacticsFor({ loopBound: 8, usesShortcuts: false }),
    },
  );
  return [...open, ...bounds].map(({ reason }) => reason);
}

function withConditions({ knowledge: { conditions, model } }, result) {
  return {
    result,
    model,
    isTakenBy: (values) => conditions.every((condition) => values.holds(condition)),
  };
}

/** What `build` gives on a symbolic path that it does not split. */
export function builtSymbolically(build) {
  let built;
  const gaps = explored((path) => {
    const result = build(path);
    built = withConditions(path, result);
  });
  if (!built) throw new Error(`The path was given up. ${gaps.join()}`);
  return built;
}

/** Every path of the machine that `start` builds: how it ends, and under which conditions. */
export function pathsOf(start) {
  const paths = [];
  const after = (end, path) => void paths.push(withConditions(path, end));
  return { gaps: explored((path) => ({ machine: start(path), after })), paths };
}
