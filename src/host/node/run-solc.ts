import { type ChildProcess, execFile, fork } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { InputError } from '../../base/input-error.ts';
import type { SolcPackage } from '../../base/processes.ts';
import type { SolcReply } from './solc.worker.ts';

/** Old compilers never give memory back. */
const MAX_USES = 100;

const spare = new Map<string, { child: ChildProcess; uses: number }>();

/**
 * The process may read the compiler and nothing else. It is the second wall, behind the empty
 * context that the compiler runs in.
 */
function start({ folder, version }: SolcPackage): ChildProcess {
  const [worker, compiler] = [
    createRequire(import.meta.url).resolve('#built/solc.worker.js'),
    realpathSync(join(folder, 'soljson.js')),
  ];
  const permission = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  const walls = [
    permission,
    `--allow-fs-read=${dirname(worker)}`,
    `--allow-fs-read=${compiler}`,
    '--allow-worker',
    '--disallow-code-generation-from-strings',
    '--frozen-intrinsics',
  ];
  // Compilers before 0.6 are asm.js that fails V8's validation, which takes longer than a small
  // compilation.
  const execArgv = [...walls, '--no-validate-asm', '--stack-size=4000'];
  const child = fork(worker, [compiler, String(process.pid), version], {
    execArgv,
    env: {},
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  return child.on('error', () => {});
}

const stopped = ({ version, folder }: SolcPackage, reason: string): InputError =>
  new InputError(`solc ${version} (${folder}) stopped: ${reason}`);

function runNative(solc: SolcPackage, program: string, input: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { cwd: solc.folder, maxBuffer: Infinity };
    const child = execFile(program, ['--standard-json'], options, (error, output) =>
      error ? reject(stopped(solc, error.signal ?? `exit status ${error.code}`)) : resolve(output),
    );
    // Its exit tells why it did not read.
    child.stdin!.on('error', () => {}).end(input);
  });
}

export async function runSolc(
  solc: SolcPackage,
  input: string,
  expectsMore = false,
): Promise<string> {
  if (solc.program) return runNative(solc, solc.program, input);
  const kept = spare.get(solc.folder);
  spare.delete(solc.folder);
  const { child, uses } = kept?.child.connected ? kept : { child: start(solc), uses: 0 };
  child.ref();
  const reply = await new Promise<SolcReply>((resolve) => {
    child.on('message', resolve);
    child.on('error', (error) => resolve({ crash: error.message }));
    child.on('exit', (code, signal) => resolve({ crash: signal ?? `exit status ${code}` }));
    child.send(input);
  });
  child.removeAllListeners().on('error', () => {});
  if (expectsMore && 'output' in reply && uses < MAX_USES && !spare.has(solc.folder)) {
    child.unref();
    child.channel?.unref();
    spare.set(solc.folder, { child, uses: uses + 1 });
  } else child.kill('SIGKILL');
  if ('crash' in reply) throw stopped(solc, reply.crash);
  return reply.output;
}
