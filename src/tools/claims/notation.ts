// How K lays out a claim.

export interface PrintedClaim {
  readonly name: string;
  readonly text: string;
}

export const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

export const cell = (name: string, content: string | readonly string[]): string[] =>
  typeof content === 'string'
    ? [`<${name}> ${content} </${name}>`]
    : [`<${name}>`, ...indented(content), `</${name}>`];

export function clause(keyword: 'requires' | 'ensures', conditions: readonly string[]): string[] {
  return conditions.map(
    (condition, i) =>
      `${(i === 0 ? keyword : 'andBool').padStart(8)} ${/ (or|implies)Bool /.test(condition) ? `(${condition})` : condition}`,
  );
}
