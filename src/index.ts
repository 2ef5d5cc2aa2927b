// The library: load a project's specs, lemmas or tests, and prove them. The command line is built
// on it.
export type {
  Assumption,
  BuildIdentity,
  Counterexample,
  NamedValue,
  OpenGoal,
  Result,
  ShownCall,
  Verdict,
} from './base/result.ts';
export { exitStatus, resultText } from './report/text.ts';
export { load } from './run/library.ts';
export {
  type LoadOptions,
  type Progress,
  type ProveOptions,
  type Shard,
  type Suite,
} from './run/suite.ts';
export { InputError } from './base/input-error.ts';
export type { Location } from './base/span.ts';
