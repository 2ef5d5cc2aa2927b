// The main thread of a prover's process. The work is done on another, so this one is always free to
// watch memory and to end the process when its parent is gone.
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import type { ProverMessage } from './messages.ts';

const STACK_MB = 256;
/** Terms are short-lived and many, and a larger nursery is collected less often. */
const NURSERY_MB = 96;
const WATCH_INTERVAL_MS = 100;

const end = (): void => void process.kill(process.pid, 'SIGKILL');
const send = (message: ProverMessage): void =>
  void process.send!(message, (error: Error | null) => error && end());

const thread = new Worker(createRequire(import.meta.url).resolve('#built/prover.worker.cjs'), {
  resourceLimits: {
    stackSizeMb: STACK_MB,
    maxYoungGenerationSizeMb: NURSERY_MB,
    maxOldGenerationSizeMb: Number(process.argv[2]),
  },
});
thread.on('message', send);
thread.on('error', (error: NodeJS.ErrnoException) =>
  send({
    crash: error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? 'it ran out of memory' : error.message,
  }),
);
thread.on('exit', end);

process.on('message', (request) => thread.postMessage(request));
process.on('disconnect', end);
// Ctrl-C reaches the whole process group, and is the parent's to act on.
process.on('SIGINT', () => {});
setInterval(() => send({ memory: process.memoryUsage.rss() }), WATCH_INTERVAL_MS);
