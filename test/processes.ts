// Watching the processes that a test has started.
import { spawnSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';

const PATIENCE_MS = 60_000;

/** The ids of the children whose command line has this text. */
export function childrenOf(parent, text = '') {
  const { stdout } = spawnSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' });
  return stdout
    .split('\n')
    .filter((line) => line.includes(text))
    .map((line) => line.trim().split(/\s+/).map(Number))
    .filter(([, ppid]) => ppid === parent)
    .map(([pid]) => pid);
}

/** A process that has ended but has not been waited for is not alive. */
export const isAlive = (pid) =>
  /^\s*[^\sZ]/.test(
    spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout,
  );

/** The first answer that is neither false nor empty. */
export async function eventually(ask) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await setTimeout(30)) {
    const answer = await ask();
    if (answer && answer.length !== 0) return answer;
  }
  throw new Error(`this never came true: ${ask}`);
}
