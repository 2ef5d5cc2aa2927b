import { createRequire } from 'node:module';
import {
  MessageChannel,
  type MessagePort,
  receiveMessageOnPort,
  Worker,
} from 'node:worker_threads';
import type { Z3Instance, Z3Reply } from '../../base/host.ts';

export interface Z3Channel {
  readonly port: MessagePort;
  /** Counts the worker's replies. */
  readonly signal: Int32Array;
}

export function startZ3(): Z3Instance {
  const { port1: port, port2 } = new MessageChannel();
  const signal = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(createRequire(import.meta.url).resolve('#built/z3.worker.js'), {
    workerData: { port: port2, signal } satisfies Z3Channel,
    transferList: [port2],
    execArgv: [],
    resourceLimits: { stackSizeMb: 64 },
  });
  // A worker that dies gives no reply, which the caller reports.
  worker.on('error', () => {}).unref();
  return {
    run(request, milliseconds) {
      const replies = Atomics.load(signal, 0);
      port.postMessage(request);
      Atomics.wait(signal, 0, replies, milliseconds);
      const reply = receiveMessageOnPort(port)?.message as Z3Reply | undefined;
      // The reply is posted before it is counted, and the next query must not take that count for
      // its own.
      if (reply) Atomics.wait(signal, 0, replies);
      return reply;
    },
    stop: () => void worker.terminate(),
  };
}
