// A result's mend as an edit of its spec.
import { type CodeAction, CodeActionKind, TextEdit } from 'vscode-languageserver';
import type { Result } from '../base/result.ts';

/** Sections stand in any order, so the new ones go right below the behaviour's first line. */
export function quickFix({ name, mend, location }: Result, uri: string): CodeAction | undefined {
  if (!mend || !location) return undefined;
  const margin = location.lineText.slice(0, location.column - 1);
  const lines = mend.split('\n').map((line) => `${margin}${line}\n`);
  return {
    title: `Add to ${name}: ${mend.replace(/\s+/g, ' ')}`,
    kind: CodeActionKind.QuickFix,
    edit: {
      changes: { [uri]: [TextEdit.insert({ line: location.line, character: 0 }, lines.join(''))] },
    },
  };
}
