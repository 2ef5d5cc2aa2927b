// Runs one compilation: standard JSON in on stdin, out over the IPC channel, which nothing that solc prints can disturb.
// It is a process of its own because old compilers install global error handlers and never give memory back.
import { createRequire } from 'node:module';
import { text } from 'node:stream/consumers';
import { Worker } from 'node:worker_threads';

interface Solc {
  compile(input: string): string;
  /** Before 0.5, `compile` takes an older format. */
  compileStandardWrapper?(input: string): string;
}

const [folder, parentId] = process.argv.slice(2);

// solc blocks this thread, so another one watches for the death of the parent.
const watchdog = `setInterval(() => process.ppid === ${Number(parentId)} || process.kill(process.pid, 'SIGKILL'), 100)`;
new Worker(watchdog, { eval: true }).unref();

const input = await text(process.stdin);
let reply: { output: string } | { crash: string };
try {
  const solc = createRequire(import.meta.url)(folder) as Solc;
  reply = { output: solc.compileStandardWrapper ? solc.compileStandardWrapper(input) : solc.compile(input) };
} catch (error) {
  reply = { crash: String(error).slice(0, 300) };
}
process.send?.(reply, () => process.exit(0));
