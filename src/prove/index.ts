export * from './claim.ts';
export * from './explore.ts';
export * from './knowledge.ts';
export * from './prove.ts';
export * from './result.ts';
export * from './shortcut.ts';
export type { SymbolicPath } from './symbolic-path.ts';
