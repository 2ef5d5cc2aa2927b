// Runs one compilation: standard JSON in on stdin, out over the IPC channel, which nothing that solc prints can disturb.
// It is a process of its own because old compilers install global error handlers and never give memory back.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Worker } from 'node:worker_threads';

interface Solc {
  compile(input: string): string;
  /** Before 0.5, `compile` takes an older format. */
  compileStandardWrapper?(input: string): string;
}

/** The Emscripten module in a solc package. */
interface Soljson {
  /** From 0.6 on. */
  _solidity_alloc?(size: number): number;
  stringToUTF8(text: string, address: number, room: number): void;
  cwrap(name: string, result: 'string', parameters: 'number'[]): (...args: number[]) => string;
}

const [folder, parentId] = process.argv.slice(2);

// solc blocks this thread, so another one watches for the death of the parent.
const watchdog = `setInterval(() => process.ppid === ${Number(parentId)} || process.kill(process.pid, 'SIGKILL'), 100)`;
new Worker(watchdog, { eval: true }).unref();

/** The package's own wrapper puts the input on a stack of a few megabytes, which a large project overflows. */
function compile(input: string): string {
  const require = createRequire(import.meta.url);
  const soljson = require(join(folder, 'soljson.js')) as Soljson;
  if (!soljson._solidity_alloc) {
    const solc = require(folder) as Solc;
    return solc.compileStandardWrapper ? solc.compileStandardWrapper(input) : solc.compile(input);
  }
  const room = Buffer.byteLength(input) + 1;
  const address = soljson._solidity_alloc(room);
  soljson.stringToUTF8(input, address, room);
  return soljson.cwrap('solidity_compile', 'string', ['number', 'number', 'number'])(address, 0, 0);
}

const input = await text(process.stdin);
let reply: { output: string } | { crash: string };
try {
  reply = { output: compile(input) };
} catch (error) {
  reply = { crash: String(error).slice(0, 300) };
}
process.send?.(reply, () => process.exit(0));
