import picomatch from 'picomatch';

/** `*` is any text and `?` any character. A pattern may leave out the contract's name. */
export function selector(patterns: readonly string[] = []): (name: string) => boolean {
  const globs = patterns
    .filter((pattern) => pattern !== '')
    .map((pattern) => pattern.replace(/[^\w\s*?/]/g, '\\$&'));
  const matches = picomatch(globs, { bash: true, dot: true, fastpaths: false });
  return (name) =>
    patterns.length === 0 || matches(name) || matches(name.slice(name.indexOf('.') + 1));
}
