// A page has no other processes. It proves on its own thread, and is given its bytecode.
import { InputError } from '../../base/input-error.ts';
import type { Processes } from '../../base/processes.ts';

const lacking = (what: string) => (): never => {
  throw new InputError(`a browser has no ${what}`);
};

export const processes: Processes = {
  cores: () => navigator.hardwareConcurrency,
  memory: () => Infinity,
  startProver: lacking('provers in processes'),
  openQueue: lacking('queue'),
  run: lacking('programs'),
  bundledSolc: lacking('solc'),
  installSolc: lacking('solc'),
  runSolc: lacking('solc'),
};
