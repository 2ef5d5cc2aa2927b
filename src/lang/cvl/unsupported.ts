import { describeLocation } from '../../base/input-error.ts';
import { locate, type Span } from '../../base/span.ts';

/** Something that CVL has and kact lacks. It costs only the rules that get to it. */
export class Unsupported extends Error {
  constructor(
    feature: string,
    readonly span: Span,
  ) {
    super(`${describeLocation(locate(span))}: kact does not support ${feature}`);
  }
}

/** The rule says nothing of this choice of methods, or of a contract without an `optional` function. */
export class Inapplicable extends Error {}
