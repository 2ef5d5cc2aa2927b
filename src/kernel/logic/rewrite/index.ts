export * from './assume.ts';
export * from './facts.ts';
export * from './hash-equality.ts';
export * from './match.ts';
export * from './rule.ts';
export * from './rule-set.ts';
export * from './simplifier.ts';
export * from './restate.ts';
