// Answers each message of standard JSON with solc's output. A compiler may come from the project
// that is being proved, so it is given a JavaScript context that holds nothing but the language: no
// files, network or processes, and no object of ours.
import { readFileSync } from 'node:fs';
import { createContext, runInContext } from 'node:vm';
import { Worker } from 'node:worker_threads';

export type SolcReply = { readonly output: string } | { readonly crash: string };

const [path, parentId, version] = process.argv.slice(2);

// solc blocks this thread, so another one watches for the death of the parent.
const watchdog = `setInterval(() => process.ppid === ${Number(parentId)} || process.kill(process.pid, 'SIGKILL'), 100)`;
new Worker(watchdog, { eval: true }).unref();

/** Emscripten's output, run as a JavaScript shell would. */
const prelude = 'const solc = (() => { var print = () => {}, printErr = print;';
const ending = `
  return Module;
})();
function compile(input) {
  try {
    const asking = ['solidity_version', 'version'].find((name) => solc['_' + name]);
    const release = asking && solc.cwrap(asking, 'string', [])().split(/[+-]/)[0];
    if (release && release !== ${JSON.stringify(version)}) return '!its soljson.js is solc ' + release;
    // A string argument goes on a stack of a few megabytes, which a large project overflows.
    const room = 3 * input.length + 1, address = solc._solidity_alloc?.(room);
    if (address) solc.stringToUTF8(input, address, room);
    const name = solc._solidity_compile ? 'solidity_compile' : 'compileStandard';
    const output = solc.cwrap(name, 'string', [address ? 'number' : 'string', 'number', 'number'])(address ?? input, 0, 0);
    solc._solidity_reset?.();
    return output;
  } catch (error) {
    return '!' + error;
  }
}`;

const context = createContext(Object.create(null) as object, {
  codeGeneration: { strings: true, wasm: true },
});
let isLoaded = false;

/** Only strings pass in and out. What the compiler throws is not even looked at. */
function run(input: string): SolcReply {
  try {
    if (!isLoaded)
      runInContext(prelude + readFileSync(path, 'utf8') + ending, context, {
        displayErrors: false,
      });
    isLoaded = true;
    const output: unknown = runInContext(`compile(${JSON.stringify(input)})`, context, {
      displayErrors: false,
    });
    if (typeof output === 'string')
      return output.startsWith('{') ? { output } : { crash: output.slice(1, 300) };
  } catch {
    // It is reported below.
  }
  return { crash: 'its soljson.js is not a compiler' };
}

process.on('unhandledRejection', () => {});
process.on('message', (input: string) => process.send!(run(input)));
