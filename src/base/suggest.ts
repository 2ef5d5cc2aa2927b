/** Edits that turn `a` into `b`, where swapping two neighbours is one edit. */
function editDistance(a: string, b: string): number {
  let twoBack: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(
        previous[j] + 1,
        row[j - 1] + 1,
        previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1),
      );
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1])
        row[j] = Math.min(row[j], twoBack[j - 2] + 1);
    }
    [twoBack, previous] = [previous, row];
  }
  return previous[b.length];
}

/**
 * A sentence to append to an error, naming the candidate nearest to `word`; empty when none is
 * near. Of two that are as near, it names the earlier.
 */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  let best: string | undefined;
  let toBeat = Math.min(3, Math.floor((word.length + 1) / 3)) + 1;
  for (const candidate of candidates) {
    if (candidate === word || Math.abs(candidate.length - word.length) >= toBeat) continue;
    const distance = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (distance < Math.min(toBeat, word.length)) [best, toBeat] = [candidate, distance];
  }
  return best === undefined ? '' : ` Did you mean \`${best}\`?`;
}
