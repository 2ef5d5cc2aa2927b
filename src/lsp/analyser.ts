import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { MEGABYTE } from '../base/read-file.ts';
import { type Analysis, FILE_START, type Question } from './model.ts';

type Reply = { readonly analysis: Analysis; readonly heap: number } | { readonly failure: string };

/** Terms are never freed, so a thread that has grown past this is replaced. */
const WORN_BYTES = 600 * MEGABYTE;
const STACK_MB = 256;
/** Long enough to fetch a compiler and build a large project. */
const PATIENCE_MS = 300_000;

/**
 * The analysing thread. It takes one question at a time, and whatever befalls it costs only that
 * answer.
 */
export class Analyser {
  private thread?: Worker;

  async ask(question: Question): Promise<Analysis> {
    const thread = (this.thread ??= new Worker(
      createRequire(import.meta.url).resolve('#built/analysis.worker.js'),
      {
        resourceLimits: { stackSizeMb: STACK_MB },
        stdout: true,
      },
    ));
    let alarm: NodeJS.Timeout | undefined;
    const reply = await new Promise<Reply>((resolve) => {
      thread
        .once('message', resolve)
        .on('error', ({ message }: Error) => resolve({ failure: message }))
        .once('exit', () => resolve({ failure: 'it was stopped' }));
      alarm = setTimeout(() => resolve({ failure: 'it took too long' }), PATIENCE_MS);
      thread.postMessage(question);
    });
    clearTimeout(alarm);
    for (const event of ['message', 'error', 'exit']) thread.removeAllListeners(event);
    thread.on('error', () => this.stop());
    if ('failure' in reply || reply.heap > WORN_BYTES) this.stop();
    if ('analysis' in reply) return reply.analysis;
    return {
      faults: [
        {
          message: `kact could not check this file: ${reply.failure}`,
          place: { path: question.path, range: FILE_START },
        },
      ],
      names: {},
      jobs: [],
    };
  }

  stop(): void {
    void this.thread?.terminate();
    this.thread = undefined;
  }
}
