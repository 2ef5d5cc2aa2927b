// The library: load a project's specs, lemmas or tests, and prove them. The command line is built on it.
export type { Assumption } from './evm/assumptions.ts';
export type { BuildIdentity, Counterexample, NamedValue, OpenGoal, Result, ShownCall, Verdict } from './prove/result.ts';
export { exitStatus, resultText } from './report/text.ts';
export { load, type LoadOptions, type Progress, type ProveOptions, type Shard, type Suite } from './run/suite.ts';
export { InputError } from './source/input-error.ts';
export type { Location } from './source/span.ts';
