// Times a program with all the processes that it starts. CPU time and memory come from /proc, and
// so need Linux.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';

export interface Measurement {
  readonly seconds: number;
  readonly cpuSeconds: number;
  /** The most that its processes held together, sampled. */
  readonly megabytes: number;
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

const SAMPLE_INTERVAL_MS = 25;
const TICKS_PER_SECOND = 100;

function proc<T>(read: () => T, ifGone: T): T {
  try {
    return read();
  } catch {
    return ifGone;
  }
}

function residentKilobytes(pid: string): number {
  const own = proc(
    () => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0),
    0,
  );
  const children = proc(() => readdirSync(`/proc/${pid}/task`), []).flatMap((task) =>
    proc(() => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [], []),
  );
  return children.reduce((total, child) => total + residentKilobytes(child), own);
}

/** `cutime` and `cstime`. */
const childSeconds = (): number =>
  proc(
    () =>
      readFileSync('/proc/self/stat', 'utf8')
        .split(') ')[1]
        .split(' ')
        .slice(13, 15)
        .reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_PER_SECOND,
    NaN,
  );

export async function measure(
  program: string,
  args: readonly string[],
  { cwd, seconds }: { readonly cwd?: string; readonly seconds?: number } = {},
): Promise<Measurement> {
  const [started, cpuBefore] = [performance.now(), childSeconds()];
  const child = spawn(program, args, {
    cwd,
    timeout: seconds && 1000 * seconds,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let kilobytes = 0;
  const sampler = setInterval(
    () => (kilobytes = Math.max(kilobytes, residentKilobytes(String(child.pid)))),
    SAMPLE_INTERVAL_MS,
  );
  const [[status], stdout, stderr] = await Promise.all([
    once(child, 'close'),
    text(child.stdout),
    text(child.stderr),
  ]).finally(() => clearInterval(sampler));
  return {
    seconds: (performance.now() - started) / 1000,
    cpuSeconds: childSeconds() - cpuBefore,
    megabytes: kilobytes / 1024,
    status,
    stdout,
    stderr,
  };
}
