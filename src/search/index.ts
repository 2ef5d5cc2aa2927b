export * from './callees.ts';
export * from './prove.ts';
export * from '../kernel/logic/smt/shrink.ts';
export * from './strategies.ts';
export * from './tactics.ts';
