// Z3 runs on a thread of its own, so that a query that hangs or exhausts the memory can be ended
// from outside.
import { createRequire } from 'node:module';
import { workerData } from 'node:worker_threads';
import type { Z3Reply, Z3Request } from '../../base/host.ts';
import { contextOf, crashOf, QUIET, type Z3Context, type Z3Loader } from '../z3-module.ts';
import { tuneV8 } from './v8-flags.ts';
import type { Z3Channel } from './z3.ts';

const { port, signal } = workerData as Z3Channel;

function reply(message: Z3Reply): void {
  port.postMessage(message);
  Atomics.add(signal, 0, 1);
  Atomics.notify(signal, 0);
}

async function start(): Promise<Z3Context> {
  tuneV8();
  const load = createRequire(import.meta.url)('z3-solver/build/z3-built.js') as Z3Loader;
  return contextOf(await load({ ...QUIET }));
}

// A failure to load is reported with the first answer.
const started = start().catch((error: unknown) => () => crashOf(error));
port.on('message', (request: Z3Request) => void started.then((answer) => reply(answer(request))));
