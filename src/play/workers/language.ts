// The language server's answers, by offsets as the page's editors want them.
import { lexer } from 'marked';
import { DiagnosticSeverity, type MarkupContent, type Range } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { catching } from '../../base/input-error.ts';
import { distinctBy } from '../../base/maps.ts';
import type { Result } from '../../base/result.ts';
import type { Texts } from '../../learn/markup.ts';
import { analyse } from '../../lsp/analysis.ts';
import { type Cursor, cursorAt, meaningOf } from '../../lsp/cursor.ts';
import { type Names, NO_NAMES } from '../../lsp/model.ts';
import {
  completions,
  description,
  verdictDiagnostic,
  verdictHint,
} from '../../lsp/presentation.ts';
import { toneOf } from '../../report/details.ts';
import { portablePath } from '../../report/text.ts';
import type { ProverRequests, Remark, ShownResult, Spot, Stretch } from '../protocol.ts';
import { pathOf } from './project.ts';

/** The last that were found for each file, so that they outlast a fault. */
const namesByFile = new Map<string, Names>();

function stretchOf(text: string, { start, end }: Range): Stretch {
  const document = TextDocument.create('', '', 0, text);
  return { from: document.offsetAt(start), to: document.offsetAt(end) };
}

export async function remarksOn(files: Texts): Promise<Remark[]> {
  const own = Object.keys(files).filter((name) => !name.endsWith('.sol'));
  // It is the reading of a spec file that compiles the contracts.
  const read = own.some((name) => name.endsWith('.act')) ? own : [...own, '.act'];
  const remarks: Remark[] = [];
  for (const name of read) {
    const question = { path: pathOf(name), text: files[name] ?? '', overlay: new Map() };
    const { faults, names } = await analyse(question);
    namesByFile.set(name, { ...NO_NAMES, ...namesByFile.get(name), ...names });
    for (const { message, place, isWarning } of faults) {
      const file = portablePath(place.path);
      const severity = isWarning ? 'warning' : 'error';
      if (file in files)
        remarks.push({ file, message, severity, ...stretchOf(files[file], place.range) });
    }
  }
  return distinctBy(remarks, (remark) => JSON.stringify(remark));
}

const cursorOf = ({ file, text, offset }: Spot): Cursor | undefined =>
  catching(
    () => cursorAt({ path: pathOf(file), text }, offset, namesByFile.get(file) ?? NO_NAMES),
    () => undefined,
  );

export const hover: ProverRequests['hover'] = (spot) => {
  const cursor = cursorOf(spot);
  const name = cursor && meaningOf(cursor);
  const markdown = name && description(name).value;
  return markdown
    ? { from: cursor.word.start, to: cursor.word.end, tokens: lexer(markdown) }
    : undefined;
};

export const complete: ProverRequests['complete'] = (spot) => {
  const cursor = cursorOf(spot);
  if (!cursor) return undefined;
  const options = completions(cursor).map(({ label, documentation }) => ({
    label,
    tokens: lexer((documentation as MarkupContent).value),
  }));
  return { from: cursor.word.start, to: spot.offset, options };
};

export function shownResult(result: Result, files: Texts): ShownResult {
  const file = portablePath(result.location?.file ?? '');
  if (!result.location || !(file in files)) return { result };
  const { position, label } = verdictHint(result.location, result);
  const { from: at } = stretchOf(files[file], { start: position, end: position });
  const shown = { result, label: { file, at, text: label as string } };
  if (toneOf(result.verdict) === 'good') return shown;
  const { range, message, severity } = verdictDiagnostic(result, ({ path, range }) => ({
    uri: path,
    range,
  }));
  const remark: Remark = {
    file,
    message: message as string,
    severity: severity === DiagnosticSeverity.Error ? 'error' : 'warning',
    ...stretchOf(files[file], range),
  };
  return { ...shown, remark };
}
