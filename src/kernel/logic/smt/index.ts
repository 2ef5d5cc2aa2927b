export * from './instances.ts';
export * from './quantifiers.ts';
export * from './search.ts';
export * from './solver.ts';
export * from './z3.ts';
export * from './wide-binders.ts';
export { isNonlinear } from './integers.ts';
export type { Effort } from './plan.ts';
export { slices } from './slice.ts';
