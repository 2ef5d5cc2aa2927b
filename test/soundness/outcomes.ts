// The three ways in which a run ends early. They are thrown thousands of times a second, so they carry no stack.
class Outcome {
  constructor(readonly reason: string) {}
}

/** The run lies outside what the statement claims. */
export class Discard extends Outcome {}

/** The statement uses something that the oracle cannot judge. */
export class Unsupported extends Outcome {}

/** The run breaks the statement. */
export class Broken extends Outcome {}

export function assume(condition, reason = 'a condition is not met') {
  if (!condition) throw new Discard(reason);
}

export function claim(condition, reason) {
  if (!condition) throw new Broken(reason);
}
