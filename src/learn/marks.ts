// A class's marks, as a spreadsheet reads them.
import { plain } from '../report/words.ts';
import type { Mark } from './check.ts';

export interface StudentMarks {
  readonly student: string;
  /** In the order of the exercises. */
  readonly outcomes: readonly Mark['outcome'][];
}

/** A student chooses the name of a folder, and a spreadsheet would run one that looks like a formula. */
function cell(value: string): string {
  const text = plain(value).replace(/^(?=\s*[=+@-])/, "'");
  return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const scoreOf = (outcomes: StudentMarks['outcomes']): number =>
  outcomes.filter((outcome) => outcome === 'passed').length;

export function marksCsv(ids: readonly string[], students: readonly StudentMarks[]): string {
  // Alone in a cell, 1.10 would be read as the number 1.1.
  const headings = ['student', 'passed', 'out of', ...ids.map((id) => `exercise ${id}`)];
  const rows = students.map(({ student, outcomes }) => [
    student,
    String(scoreOf(outcomes)),
    String(ids.length),
    ...outcomes,
  ]);
  // The mark at the start tells a spreadsheet that names are in UTF-8.
  return `\uFEFF${[headings, ...rows].map((row) => `${row.map(cell).join(',')}\r\n`).join('')}`;
}
