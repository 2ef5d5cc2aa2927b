import { and, type Bool, flag, type Int, le, lt, variable } from '../../src/kernel/term/index.ts';

export const [A, B, K, M, N, P, R, S, W, X, Y] = 'A B K M N P R S W X Y'.split(' ').map((name) => variable(name));
export const C = flag('C');

/** `from <= term < below` */
export const between = (from: Int, term: Int, below: Int): Bool => and(le(from, term), lt(term, below));
