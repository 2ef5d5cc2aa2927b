import { describeLocation } from '../../base/input-error.ts';
import { locate, type Span } from '../../base/span.ts';
import type { Statement } from '../../spec/protocol.ts';

/** Something that CVL has and kact lacks. It costs only the rules that get to it. */
export class Unsupported extends Error {
  constructor(
    feature: string,
    readonly span: Span,
  ) {
    super(`${describeLocation(locate(span))}: kact does not support ${feature}`);
  }

  /** What stands in its place. */
  get statement(): Statement {
    return { kind: 'unsupported', reason: this.message, span: this.span };
  }
}

/** The rule says nothing of this choice of methods, or of a contract without an `optional` function. */
export class Inapplicable extends Unsupported {}
