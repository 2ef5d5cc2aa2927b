import type { Handlers } from '../base/processes.ts';

type Message = { readonly id: number } & (
  | { readonly name: string; readonly argument: unknown }
  | { readonly answer: unknown }
  | { readonly failure: string }
);

/** A worker, or a worker's view of its page. */
interface Port {
  postMessage(message: Message): void;
  addEventListener(type: 'message', listener: (event: { data: Message }) => void): void;
}

/**
 * Calls between a page and a worker, in both directions. Each side gives its own handlers, and asks
 * by the names of the other's: `channel.ask('compile', input)` settles as their `compile` does.
 */
export class Channel<Theirs extends Handlers<Theirs>> {
  private readonly waiting = new Map<
    number,
    { resolve(answer: never): void; reject(error: Error): void }
  >();
  private asked = 0;

  constructor(
    private readonly port: Port,
    private readonly handlers: object,
  ) {
    port.addEventListener('message', ({ data }) => void this.receive(data));
  }

  private async receive(message: Message): Promise<void> {
    const { id } = message;
    if (!('name' in message)) {
      if ('failure' in message) this.waiting.get(id)?.reject(new Error(message.failure));
      else this.waiting.get(id)?.resolve(message.answer as never);
      return void this.waiting.delete(id);
    }
    try {
      const handlers = this.handlers as Record<string, (argument: unknown) => unknown>;
      this.port.postMessage({ id, answer: await handlers[message.name](message.argument) });
    } catch (error) {
      this.port.postMessage({
        id,
        failure: error instanceof Error ? error.message : String(error),
      });
    }
  }

  ask<Name extends keyof Theirs & string>(
    name: Name,
    argument: Parameters<Theirs[Name]>[0],
  ): Promise<Awaited<ReturnType<Theirs[Name]>>> {
    const id = this.asked++;
    this.port.postMessage({ id, name, argument });
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  }

  /** The other side is gone, and will answer nothing. */
  abandon(reason: string): void {
    for (const request of this.waiting.values()) request.reject(new Error(reason));
    this.waiting.clear();
  }
}
