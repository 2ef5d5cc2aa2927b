// The thread that parses, compiles and checks, so that the server always answers at once.
import { parentPort } from 'node:worker_threads';
import { analyse } from './analysis.ts';
import type { Question } from './model.ts';

parentPort!.on('message', (question: Question) => {
  analyse(question).then(
    (analysis) => parentPort!.postMessage({ analysis, heap: process.memoryUsage().heapUsed }),
    (error: unknown) =>
      parentPort!.postMessage({ failure: error instanceof Error ? error.message : String(error) }),
  );
});
