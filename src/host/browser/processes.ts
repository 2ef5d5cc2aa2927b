// A page has no other processes. It proves on its own thread, and has one compiler.
import { InputError } from '../../base/input-error.ts';
import type { Processes } from '../../base/processes.ts';
import { INSTALL_FOLDER, texts } from './files.ts';

const lacking = (what: string) => (): never => {
  throw new InputError(`a browser has no ${what}`);
};

const SOLC_FOLDER = `${INSTALL_FOLDER}/solc`;
let compile: (input: string) => Promise<string> = lacking('solc');

/** `run` takes and gives standard JSON. */
export function provideSolc(version: string, run: typeof compile): void {
  texts.set(`${SOLC_FOLDER}/package.json`, JSON.stringify({ name: 'solc', version }));
  compile = run;
}

export const processes: Processes = {
  cores: () => navigator.hardwareConcurrency,
  memory: () => Infinity,
  startProver: lacking('provers in processes'),
  openQueue: lacking('queue'),
  run: lacking('programs'),
  bundledSolc: () => SOLC_FOLDER,
  installSolc: lacking('solc'),
  runSolc: (_solc, input) => compile(input),
};
