import { TextDocument } from 'vscode-languageserver-textdocument';
import type { Location, SourceFile, Span } from '../base/span.ts';
import type { Place } from './model.ts';

const documents = new WeakMap<SourceFile, TextDocument>();

export function placeOf({ file, start, end }: Span): Place {
  const document = documents.get(file) ?? TextDocument.create(file.path, '', 0, file.text);
  documents.set(file, document);
  return {
    path: file.path,
    range: { start: document.positionAt(start), end: document.positionAt(end) },
  };
}

/** From a location to the end of its line. */
export function restOfLine({ file, line, column, lineText }: Location): Place {
  return {
    path: file,
    range: {
      start: { line: line - 1, character: column - 1 },
      end: { line: line - 1, character: Math.max(column - 1, lineText.trimEnd().length) },
    },
  };
}
