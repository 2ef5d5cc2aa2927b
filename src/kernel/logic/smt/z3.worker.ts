// Z3 runs on a thread of its own, so that a query that hangs or exhausts the memory can be ended from outside.
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { workerData } from 'node:worker_threads';
import { utf8ToBytes } from '../../../base/bytes.ts';
import type { Z3Channel, Z3Reply, Z3Request } from './z3.ts';

interface Z3Module {
  readonly HEAPU8: Uint8Array;
  _malloc(size: number): number;
  _free(pointer: number): void;
  _Z3_mk_config(): number;
  _Z3_mk_context(config: number): number;
  _set_noop_error_handler(context: number): void;
  _Z3_eval_smtlib2_string(context: number, script: number): number;
  UTF8ToString(pointer: number): string;
}

const { port, signal } = workerData as Z3Channel;

function reply(message: Z3Reply): void {
  port.postMessage(message);
  Atomics.add(signal, 0, 1);
  Atomics.notify(signal, 0);
}

async function start(): Promise<(script: string) => string> {
  // Validating all 40 MB of code up front would triple the start-up time.
  setFlagsFromString('--wasm-lazy-validation');
  const load = createRequire(import.meta.url)('z3-solver/build/z3-built.js') as (settings: object) => Promise<Z3Module>;
  const z3 = await load({ print: () => {}, printErr: () => {} });
  const context = z3._Z3_mk_context(z3._Z3_mk_config());
  z3._set_noop_error_handler(context);
  return (script) => {
    const bytes = utf8ToBytes(`${script}\0`);
    const pointer = z3._malloc(bytes.length) >>> 0;
    z3.HEAPU8.set(bytes, pointer);
    const output = z3.UTF8ToString(z3._Z3_eval_smtlib2_string(context, pointer) >>> 0);
    z3._free(pointer);
    return output;
  };
}

async function answer({ check, onSat, cleanUp }: Z3Request): Promise<void> {
  try {
    const run = await running;
    const verdict = run(check);
    const values = verdict === 'sat\n' && onSat !== '' ? run(onSat) : '';
    reply({ output: verdict + values + run(cleanUp) });
  } catch (error) {
    reply({ crash: error instanceof Error ? error.message : 'Z3 aborted' });
  }
}

const running = start();
// A failure to load is reported with the first answer.
running.catch(() => {});
port.on('message', (request: Z3Request) => void answer(request));
