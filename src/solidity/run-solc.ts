import { fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { InputError } from '../source/input-error.ts';
import type { SolcPackage } from './solc-packages.ts';

/** Gives standard JSON to solc in a child process, and returns its answer. */
export function runSolc(solc: SolcPackage, input: string): Promise<string> {
  const worker = createRequire(import.meta.url).resolve('#built/solc.worker.js');
  // Compilers before 0.6 are asm.js that fails V8's validation, which takes longer than a small compilation.
  const execArgv = ['--no-validate-asm', '--stack-size=4000'];
  const child = fork(worker, [solc.folder, String(process.pid)], {
    execArgv,
    serialization: 'advanced',
    stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
  });
  return new Promise((resolve, reject) => {
    const fail = (reason: string): void => reject(new InputError(`solc ${solc.version} (${solc.folder}) stopped: ${reason}`));
    child.on('message', (reply: { output: string } | { crash: string }) =>
      'output' in reply ? resolve(reply.output) : fail(reply.crash),
    );
    child.on('error', (error) => fail(error.message));
    child.on('close', (code, signal) => fail(signal ?? `exit status ${code}`));
    child.stdin?.on('error', () => {}).end(input);
  });
}
