export * from './claim.ts';
export * from './explore.ts';
export * from './knowledge.ts';
export * from './prove.ts';
export * from './result.ts';
