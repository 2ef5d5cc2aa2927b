import { InfeasiblePath, Stuck } from '../evm/index.ts';

/**
 * Does work that is about other runs than the path's own: a replay, a look ahead, another proof or
 * a heuristic. `InfeasiblePath` would close the path, and from there it says nothing of the path,
 * so it becomes `Stuck` for the given reason.
 */
export function aside<T>(reason: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof InfeasiblePath ? new Stuck(reason) : error;
  }
}
