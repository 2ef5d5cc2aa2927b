/**
 * How many values a run has left open so far, such as the answers of unknown code and readings of
 * gas. The count names the next one, alike in a proof and in its replay.
 *
 * In a name it reads `@5`, so that any name made from it, wherever and however, tells when its value
 * was left open. That is how a loop knows which values are new in each round.
 */
export class OpenCount {
  constructor(readonly count: number) {}

  plus(more: number): OpenCount {
    return new OpenCount(this.count + more);
  }

  isBefore(other: OpenCount): boolean {
    return this.count < other.count;
  }

  toString(): string {
    return `@${this.count}`;
  }
}

export const NONE_OPEN = new OpenCount(0);

export const latestOf = (counts: readonly OpenCount[]): OpenCount =>
  counts.reduce((latest, other) => (latest.isBefore(other) ? other : latest));

/** The counts that a name was made from. */
export const countsIn = (name: string): OpenCount[] =>
  [...name.matchAll(/(?<=.@)\d+/g)].map(([digits]) => new OpenCount(Number(digits)));
