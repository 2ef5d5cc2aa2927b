import { InputError } from './input-error.ts';
import type { Span } from './span.ts';

/**
 * What a run asks of its platform beyond the `Host`: the other processes that work for it, here or
 * on other machines. Code imports it as `processes` from `#host/processes`. The prover itself needs
 * none of it, and a command that starts nothing does not load it.
 */
export interface Processes {
  cores(): number;
  /** In bytes. */
  memory(): number;
  startProver<Requests extends Handlers<Requests>>(
    megabytes: number,
    listener: ProverListener,
  ): Prover<Requests>;
  /** Fails at once if the queue's server is down. */
  openQueue(
    address: QueueAddress,
    shared: Shared,
    notify?: (message: string) => void,
  ): Promise<Queue>;
  /** Waits for a program, whose environment gets these variables as well. One that hangs throws. */
  run(
    program: string,
    args: readonly string[],
    folder: string,
    variables?: Readonly<Record<string, string>>,
  ): {
    readonly stdout: string;
    /** If it failed: all that it said, and the last line of that. */
    readonly errors?: string;
    readonly complaint?: string;
  };
  /** The folder of the solc package that comes with kact. */
  bundledSolc(): string;
  /** Makes `home/node_modules/solc` of this npm version, whole or not at all. */
  installSolc(version: string, home: string): Promise<void>;
  /** Takes and gives standard JSON. The compiler is kept ready if more is to come. */
  runSolc(solc: SolcPackage, input: string, expectsMore?: boolean): Promise<string>;
}

export interface SolcPackage {
  readonly version: string;
  readonly folder: string;
  /** Set for a native compiler. Otherwise the folder is an npm package. */
  readonly program?: string;
}

export type Handlers<Requests> = Record<keyof Requests, (argument: never) => unknown>;

/** Loads and proves apart, so that nothing that befalls a proof can take the run with it. */
export interface Prover<Requests extends Handlers<Requests>> {
  /** Resident bytes, as last heard. */
  readonly memory: number;
  readonly crash?: Crash;
  /** One request at a time. */
  ask<N extends keyof Requests>(
    name: N,
    argument: Parameters<Requests[N]>[0],
  ): Promise<Awaited<ReturnType<Requests[N]>>>;
  stop(reason?: string): void;
}

export interface ProverListener {
  readonly onNotice?: (message: string) => void;
  readonly onMemory?: () => void;
}

export interface QueueAddress {
  readonly url: string;
  /** Each build has a queue of its own, so that a verdict never comes from another version. */
  readonly buildId: string;
}

/** What all jobs of a run need. It is sent once. */
export interface Shared {
  readonly id: string;
}

/** Hands jobs to whichever workers listen. Jobs and their answers are JSON. */
export interface Queue {
  ask(job: object, onStart?: () => void): Promise<unknown>;
  close(): Promise<void>;
}

/** A prover or a worker ended before it answered. */
export class Crash extends Error {}

/** An error as plain data. */
export interface PlainError {
  readonly message: string;
  readonly isBadInput: boolean;
  readonly span?: Span;
  readonly stack?: string;
}

export function faultOf(error: unknown): PlainError {
  if (error instanceof InputError)
    return { message: error.message, isBadInput: true, span: error.span };
  return error instanceof Error
    ? { message: error.message, isBadInput: false, stack: error.stack }
    : { message: String(error), isBadInput: false };
}

export function errorFrom({ message, isBadInput, span, stack }: PlainError): Error {
  return isBadInput
    ? new InputError(message, span)
    : Object.assign(new Error(message), stack && { stack });
}
