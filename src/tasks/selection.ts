/** `*` is any text and `?` any character. A pattern may leave out the contract's name. */
export function selector(patterns: readonly string[] = []): (name: string) => boolean {
  const expressions = patterns.map((pattern) => {
    const body = pattern.replace(/\*+|[^\w\s]/g, (sign) => (sign.startsWith('*') ? '.*' : sign === '?' ? '.' : `\\${sign}`));
    return new RegExp(`^(?:[^.]*\\.)?${body}$`);
  });
  return (name) => expressions.length === 0 || expressions.some((expression) => expression.test(name));
}
