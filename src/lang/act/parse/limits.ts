/** Input past these is refused before it can exhaust the stack or the memory. */
export const LIMITS = {
  /** Characters in one line of a spec, continuations included, or in one K sentence. */
  lineLength: 100_000,
  /** Names, numbers, strings and signs in the same. Ohm keeps several kilobytes for each. */
  tokens: 10_000,
  /** Brackets and conditionals inside one another. */
  nesting: 64,
  /** Operators between one pair of brackets. */
  operators: 500,
  /** Levels of the finished tree, which later passes walk by recursion. */
  treeDepth: 1000,
  /** Digits of a number, with those that an exponent adds. */
  digits: 1000,
} as const;
