// `load` as the library gives it out, with every option checked.
import { InputError } from '../base/input-error.ts';
import {
  AMOUNT,
  checkOptions,
  COUNT,
  type Expectation,
  FLAG,
  LISTENER,
  MAP,
  OBJECT,
  oneOf,
  TEXT,
  TEXTS,
} from './check-options.ts';
import { JOB_KINDS } from './plan.ts';
import { load as loadUnchecked, type LoadOptions, type ProveOptions, type Suite } from './suite.ts';

const LOAD_OPTIONS: Record<keyof LoadOptions, Expectation> = {
  kind: oneOf(JOB_KINDS),
  only: TEXTS,
  env: TEXTS,
  offline: FLAG,
  cache: FLAG,
  loopBound: COUNT,
  workLimit: AMOUNT,
  coverage: FLAG,
  code: FLAG,
  exports: FLAG,
  mends: FLAG,
  keepsCompiler: FLAG,
  compared: TEXTS,
  upgrade: FLAG,
  overlay: MAP,
  observations: MAP,
  jobs: COUNT,
  memory: COUNT,
  queue: TEXT,
  onNotice: LISTENER,
  onFault: LISTENER,
  seed: ['a string or a number', (value) => typeof value === 'string' || typeof value === 'number'],
  runs: COUNT,
  depth: COUNT,
  solver: FLAG,
};

const PROVE_OPTIONS: Record<keyof ProveOptions, Expectation> = {
  timeout: AMOUNT,
  shard: OBJECT,
  signal: ['an AbortSignal', (value) => value instanceof AbortSignal],
  onResult: LISTENER,
  onTrace: LISTENER,
  onProgress: LISTENER,
};

/** Reads, compiles and checks a file or a folder. Rejects with an InputError for a fault in it. */
export async function load(path: string, options: LoadOptions = {}): Promise<Suite> {
  if (typeof path !== 'string') throw new InputError('the path must be a string');
  checkOptions(options, LOAD_OPTIONS);
  const suite = await loadUnchecked(path, options);
  return {
    items: suite.items,
    async prove(how = {}) {
      checkOptions(how, PROVE_OPTIONS);
      return suite.prove(how);
    },
  };
}
