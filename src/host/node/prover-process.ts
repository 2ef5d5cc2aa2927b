import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import {
  Crash,
  errorFrom,
  type Handlers,
  type Prover,
  type ProverListener,
} from '../../base/processes.ts';
import type { ProverMessage, ProverRequest } from './messages.ts';

export class ProverProcess<Requests extends Handlers<Requests>> implements Prover<Requests> {
  memory = 0;
  crash?: Crash;
  private readonly child: ChildProcess;
  private pending?: { resolve(answer: never): void; reject(error: Error): void };

  constructor(megabytes: number, listener: ProverListener) {
    this.child = fork(
      createRequire(import.meta.url).resolve('#built/prover-process.worker.cjs'),
      [String(megabytes)],
      {
        execArgv: [],
        serialization: 'advanced',
        stdio: ['ignore', 'ignore', process.env.KACT_DEBUG ? 'inherit' : 'ignore', 'ipc'],
      },
    );
    this.child.on('message', (message: ProverMessage) => {
      if ('memory' in message) {
        this.memory = message.memory;
        listener.onMemory?.();
      } else if ('notice' in message) listener.onNotice?.(message.notice);
      else if ('crash' in message) this.stop(message.crash);
      else if ('fault' in message) this.settle()?.reject(errorFrom(message.fault));
      else this.settle()?.resolve(message.answer as never);
    });
    this.child.on('error', (error) => this.stop(error.message));
    this.child.on('exit', (status, signal) =>
      this.stop(`its process ended with ${signal ?? `status ${status}`}`),
    );
    this.settle();
  }

  /** An idle prover does not keep the program running, and ends with it. */
  private settle(): ProverProcess<Requests>['pending'] {
    const { pending } = this;
    this.pending = undefined;
    this.child.unref();
    this.child.channel?.unref();
    return pending;
  }

  ask<N extends keyof Requests>(
    name: N,
    argument: Parameters<Requests[N]>[0],
  ): Promise<Awaited<ReturnType<Requests[N]>>> {
    return new Promise((resolve, reject) => {
      if (this.crash) throw this.crash;
      this.pending = { resolve, reject };
      this.child.ref();
      this.child.channel?.ref();
      // A request fails to arrive only if the process is ending, and its exit says why.
      this.child.send({ name, argument } satisfies ProverRequest<N>, () => {});
    });
  }

  stop(reason = 'it was stopped'): void {
    this.crash ??= new Crash(reason);
    this.memory = 0;
    this.child.kill('SIGKILL');
    this.settle()?.reject(this.crash);
    // The program outlasts it, so that nothing is left behind.
    this.child.ref();
  }
}
