import { setFlagsFromString } from 'node:v8';

/**
 * V8 takes cached bytecode only under the flags that it was made with, and that goes for Node's own
 * modules too. So a thread sets these once it has started, and all of them at once.
 */
export function tuneV8(): void {
  // Validating all 40 MB of Z3 up front would triple its start-up time.
  setFlagsFromString('--wasm-lazy-validation');
  // Most proofs are over before optimised code pays for its compilation, which took a third of their
  // CPU time. Later versions of Node have no such flag, and a cheaper compiler in between.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=2000000');
}
