// The page's side of its workers. Each starts when it is first asked something.
import type { Handlers } from '../../base/processes.ts';
import { Channel } from '../channel.ts';
import type { CompilerRequests, Installation, PageRequests, ProverRequests } from '../protocol.ts';

export class LazyWorker<Requests extends Handlers<Requests>> {
  private running?: { readonly worker: Worker; readonly channel: Channel<Requests> };

  constructor(
    private readonly script: string,
    private readonly handlers: object = {},
    private readonly onStart?: (channel: Channel<Requests>) => Promise<unknown>,
  ) {}

  private start(): Channel<Requests> {
    const worker = new Worker(this.script);
    const channel = new Channel<Requests>(worker, this.handlers);
    worker.addEventListener('error', ({ message }) =>
      this.stop(`${this.script} failed: ${message || 'it could not be loaded'}`),
    );
    this.running = { worker, channel };
    this.onStart?.(channel).catch(() => {});
    return channel;
  }

  readonly ask: Channel<Requests>['ask'] = (name, argument) =>
    (this.running?.channel ?? this.start()).ask(name, argument);

  /** What has been asked is rejected, and the next request starts it again. */
  stop(reason: string): void {
    this.running?.worker.terminate();
    this.running?.channel.abandon(reason);
    this.running = undefined;
  }
}

const KEPT_BUILDS = 30;
const compiler = new LazyWorker<CompilerRequests>('compiler.js');
/** The editors and the prover ask for the same builds, mostly many times. */
const builds = new Map<string, Promise<string>>();

function compile(input: string): Promise<string> {
  const build =
    builds.get(input) ??
    compiler.ask('compile', input).catch((error: Error) => {
      // After a crash, solc's memory is in no state to be used again.
      builds.delete(input);
      compiler.stop(error.message);
      throw new Error(`solc stopped: ${error.message}`);
    });
  builds.delete(input);
  builds.set(input, build);
  if (builds.size > KEPT_BUILDS) builds.delete(builds.keys().next().value!);
  return build;
}

export type Prover = LazyWorker<ProverRequests>;

export function newProver(
  installation: Installation,
  listeners: Omit<PageRequests, 'compile'>,
): Prover {
  return new LazyWorker<ProverRequests>('prover.js', { ...listeners, compile }, (channel) =>
    channel.ask('install', installation),
  );
}
