import { resultText } from '../report/text.ts';
import type { PoolOptions } from '../run/pool.ts';
import { serveQueue } from '../run/queue-worker.ts';
import { notify, print } from './terminal.ts';

export interface WorkerFlags extends Pick<PoolOptions, 'jobs' | 'memory'> {
  readonly queue: string;
}

export function workerCommand({ queue, ...options }: WorkerFlags): Promise<void> {
  return serveQueue(queue, {
    ...options,
    onNotice: notify,
    onResult: (result) => print(resultText(result).split('\n')[0]),
  });
}
