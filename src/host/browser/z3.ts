// Z3 shares the prover's thread, which is a web worker. Only its count of work limits a query, so
// the page ends a worker that hangs. It starts no threads, and so needs no cross-origin isolation.
import type { Z3Instance } from '../../base/host.ts';
import {
  contextOf,
  crashOf,
  QUIET,
  type Z3Context,
  type Z3Loader,
  type Z3Module,
} from '../z3-module.ts';

declare const initZ3: Z3Loader;

let compiled: WebAssembly.Module | undefined;
let onFirstUse = (): void => {};

/** The download is large, so the page may want to say why it waits. */
export function beforeZ3Loads(listener: () => void): void {
  onFirstUse = listener;
}

/** z3-solver's two files lie beside the worker's script. A proof is waiting, so this must block. */
function download(): WebAssembly.Module {
  onFirstUse();
  importScripts('z3-built.js');
  const request = new XMLHttpRequest();
  request.open('GET', 'z3-built.wasm', false);
  request.responseType = 'arraybuffer';
  request.send();
  if (request.status !== 200) throw new Error(`z3-built.wasm gave status ${request.status}`);
  return new WebAssembly.Module(request.response as ArrayBuffer);
}

/** Given an instance at once, the loader makes its settings into the module before it returns. */
function load(): Z3Module {
  const module = (compiled ??= download());
  const settings = {
    ...QUIET,
    instantiateWasm(
      imports: WebAssembly.Imports,
      receive: (instance: WebAssembly.Instance) => void,
    ) {
      const instance = new WebAssembly.Instance(module, imports);
      receive(instance);
      return instance.exports;
    },
  };
  initZ3(settings).catch(() => {});
  return settings as unknown as Z3Module;
}

export function startZ3(): Z3Instance {
  let context: Z3Context | undefined;
  return {
    run(request) {
      try {
        context ??= contextOf(load());
      } catch (error) {
        return crashOf(error);
      }
      return context(request);
    },
    stop: () => (context = undefined),
  };
}
