// z3-solver's own wrapper is slower, and garbles some inputs, so both hosts call the WebAssembly
// module itself.
import { utf8ToBytes } from '../base/bytes.ts';
import type { Z3Reply, Z3Request } from '../base/host.ts';

export interface Z3Module {
  readonly HEAPU8: Uint8Array;
  _malloc(size: number): number;
  _free(pointer: number): void;
  _Z3_mk_config(): number;
  _Z3_mk_context(config: number): number;
  _Z3_del_context(context: number): void;
  _set_noop_error_handler(context: number): void;
  _Z3_eval_smtlib2_string(context: number, script: number): number;
  UTF8ToString(pointer: number): string;
}

/** What z3-solver/build/z3-built.js defines. */
export type Z3Loader = (settings: object) => Promise<Z3Module>;
export type Z3Context = (request: Z3Request) => Z3Reply;

export const crashOf = (error: unknown): Z3Reply => ({
  crash: error instanceof Error ? error.message : 'Z3 aborted',
});

export const QUIET = { print: (): void => {}, printErr: (): void => {} };

export function contextOf(z3: Z3Module): Z3Context {
  const config = z3._Z3_mk_config();
  const contexts = new Map<number, number>();
  const renew = (slot: number): void => {
    if (contexts.has(slot)) z3._Z3_del_context(contexts.get(slot)!);
    const context = z3._Z3_mk_context(config);
    z3._set_noop_error_handler(context);
    contexts.set(slot, context);
  };
  const runIn = (context: number, script: string): string => {
    const bytes = utf8ToBytes(`${script}\0`);
    const pointer = z3._malloc(bytes.length) >>> 0;
    z3.HEAPU8.set(bytes, pointer);
    const output = z3.UTF8ToString(z3._Z3_eval_smtlib2_string(context, pointer) >>> 0);
    z3._free(pointer);
    return output;
  };
  return ({ slot, isFresh, check, onSat, cleanUp }) => {
    try {
      if (isFresh) renew(slot);
      const run = (script: string): string => runIn(contexts.get(slot)!, script);
      const verdict = run(check);
      const values = verdict === 'sat\n' && onSat !== '' ? run(onSat) : '';
      return { output: verdict + values + run(cleanUp) };
    } catch (error) {
      return crashOf(error);
    }
  };
}
