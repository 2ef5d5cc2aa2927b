import { createRequire } from 'node:module';
import { availableParallelism, totalmem } from 'node:os';
import { dirname } from 'node:path';
import type { Processes } from '../../base/processes.ts';
import { installSolc, run } from './programs.ts';
import { ProverProcess } from './prover-process.ts';
import { runSolc } from './run-solc.ts';

export const processes: Processes = {
  cores: availableParallelism,
  memory: () => Math.min(totalmem(), process.constrainedMemory() || Infinity),
  startProver: (megabytes, listener) => new ProverProcess(megabytes, listener),
  openQueue: async (...given) => (await import('./queue.ts')).RedisQueue.open(...given),
  run,
  bundledSolc: () => dirname(createRequire(import.meta.url).resolve('solc/package.json')),
  installSolc,
  runSolc,
};
