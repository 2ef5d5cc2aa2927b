import { parse, TomlError } from 'smol-toml';
import { InputError } from './input-error.ts';
import { Datum, type DataPath } from './json.ts';
import type { SourceFile, Span } from './span.ts';

/** Reads a TOML file as data whose errors are located. */
export function parseToml(file: SourceFile): Datum {
  try {
    return new Datum(
      parse(file.text, { integersAsBigInt: 'asNeeded' }),
      (path) => spanOfKey(file, path) ?? { file, start: 0, end: 1 },
    );
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const linesBefore = file.text.split('\n').slice(0, error.line - 1);
    const start = linesBefore.reduce((offset, line) => offset + line.length + 1, error.column - 1);
    const reason = error.message.split('\n')[0].replace(/^Invalid TOML document: /, '');
    throw new InputError(`this is not valid TOML: ${reason}`, { file, start, end: start + 1 });
  }
}

/**
 * The parser keeps no positions, so the last key of a path is looked for in the text: in any
 * spelling, and from `from` on if it stands there.
 */
export function spanOfKey(file: SourceFile, path: DataPath, from = 0): Span | undefined {
  const key = String(path.findLast((step) => typeof step === 'string') ?? '').replace(
    /[\W_]/g,
    '.?',
  );
  const matches = [
    ...file.text.matchAll(new RegExp(`(?<=^[ \\t]*|[{,.[][ \\t]*)${key}(?=[ \\t]*[=\\].])`, 'gim')),
  ];
  const match = matches.find(({ index }) => index >= from) ?? matches.at(0);
  return match && { file, start: match.index, end: match.index + match[0].length };
}
