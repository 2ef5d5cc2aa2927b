export * from './quantifiers.ts';
export * from './search.ts';
export * from './solver.ts';
export * from './z3.ts';
