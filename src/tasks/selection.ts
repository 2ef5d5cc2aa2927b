import picomatch from 'picomatch';

/** `test/A.t.sol:A.f(uint256)` is also `A.f(uint256)` and `f(uint256)`, with or without the types. */
function spellingsOf(name: string): string[] {
  const inFile = name.replace(/^[^(]*\.sol:/, '');
  const spellings = [name, inFile, inFile.slice(inFile.indexOf('.') + 1)];
  return [...spellings, ...spellings.map((spelling) => spelling.replace(/\(.*\)$/, ''))];
}

/**
 * `*` is any text and `?` any character. A pattern may leave out the contract's name, and the file
 * or the types that tell namesakes apart.
 */
export function selector(patterns: readonly string[] = []): (name: string) => boolean {
  const globs = patterns
    .filter((pattern) => pattern !== '')
    .map((pattern) => pattern.replace(/[^\w\s*?/]/g, '\\$&'));
  const matches = picomatch(globs, { bash: true, dot: true, fastpaths: false });
  return (name) => patterns.length === 0 || spellingsOf(name).some((spelling) => matches(spelling));
}
