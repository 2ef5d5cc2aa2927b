/** In seconds. */
export const DEFAULT_TIMEOUT = 120;
export const DEFAULT_LOOP_BOUND = 4;
