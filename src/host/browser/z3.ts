// Z3 shares the prover's thread, which is a web worker. Only its count of work limits a query, so
// the page ends a worker that hangs.
import type { Z3Instance } from '../../base/host.ts';
import { openContext, type Z3Context, type Z3Loader } from '../z3-module.ts';

declare const initZ3: Z3Loader;

let unused: Z3Context | undefined;

/**
 * Readies one instance from the URL of z3-solver's folder `build`. The page must be cross-origin
 * isolated. Without it, or after that instance has crashed, what needs Z3 is `unknown`.
 */
export async function loadZ3(folder: string): Promise<void> {
  const script = `${folder}/z3-built.js`;
  importScripts(script);
  unused = await openContext(initZ3, {
    mainScriptUrlOrBlob: script,
    locateFile: (name: string) => `${folder}/${name}`,
  });
}

export function startZ3(): Z3Instance {
  let context = unused;
  unused = undefined;
  return {
    run: (request) => context?.(request) ?? { crash: 'it is not loaded' },
    stop: () => (context = undefined),
  };
}
