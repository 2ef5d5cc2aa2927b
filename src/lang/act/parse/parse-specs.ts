import { codeOf, linesOf } from '../../../base/fences.ts';
import { InputError } from '../../../base/input-error.ts';
import type { SourceFile, Span } from '../../../base/span.ts';
import type { Expression, Spec } from '../syntax.ts';
import { ACT } from './act-builders.ts';
import * as errors from './errors.ts';
import { cachedParse } from './grammar.ts';
import { Reader, type ExpressionOptions } from './reader.ts';
import { sectionsOf, TITLE, type Dialect } from './sections.ts';
import { SpecSections } from './spec-sections.ts';
import { beginsSpec, buildSpec } from './specs.ts';
import { slice, withoutComments } from './text.ts';

export interface ParseOptions extends ExpressionOptions {
  /**
   * False neither reads nor writes the cache. Spans from the cache point into an equal copy of the
   * file.
   */
  readonly cache?: boolean;
  /** Hears of each line that is ignored because klab ignores it. */
  readonly warn?: (warning: InputError) => void;
  /**
   * With it, a spec that cannot be read is reported here, with its lines, and the others are still
   * read.
   */
  readonly onFault?: (fault: InputError, fence: Span) => void;
}

type Fault = Pick<InputError, 'message' | 'span'>;

/**
 * The specs of an .act file, or of the `act` fences of a Markdown file. Throws an InputError at the
 * first fault.
 */
export function parseSpecs(file: SourceFile, options: ParseOptions = {}): Spec[] {
  const { klab = false, operators = [], cache = true, warn, onFault } = options;
  const parse = (): { specs: Spec[]; warnings: Fault[]; faults: (Fault & { fence: Span })[] } => {
    const faults: (Fault & { fence: Span })[] = [];
    const warnings: InputError[] = [];
    const reader = new Reader(ACT, options);
    const dialect: Dialect = { klab, warn: (warning) => warnings.push(warning) };
    const tolerating = <T>(block: readonly Span[], read: () => T[]): T[] => {
      try {
        return read();
      } catch (error) {
        if (!(error instanceof InputError && onFault)) throw error;
        faults.push({
          message: error.message,
          span: error.span,
          fence: { ...block[0], end: block[block.length - 1].end },
        });
        return [];
      }
    };
    const specs = codeOf(file, (tag) => tag === 'act')
      .flatMap((block) => (onFault ? tolerating(block, () => cutAtTitles(block)) : [block]))
      .flatMap((block) => tolerating(block, () => specsOf(block, reader, dialect)));
    return { specs, warnings: warnings.map(({ message, span }) => ({ message, span })), faults };
  };
  const { specs, warnings, faults } = cache
    ? cachedParse(file, ['act', klab, operators, onFault !== undefined], parse)
    : parse();
  for (const { message, span, fence } of faults) onFault!(new InputError(message, span), fence);
  for (const { message, span } of warnings) warn?.(new InputError(message, span));
  return specs;
}

/** One expression, which fills the span or the file and may run over several lines. */
export function parseExpression(
  source: Span | SourceFile,
  options: ExpressionOptions = {},
): Expression {
  const span = 'file' in source ? source : { file: source, start: 0, end: source.text.length };
  return new Reader(ACT, options).parse('Expression', slice(withoutComments(linesOf(span))));
}

/** The lines of each spec, and any before the first. */
function cutAtTitles(block: readonly Span[]): Span[][] {
  const { code, start } = withoutComments(block);
  const beginsTitle = (line: Span): boolean =>
    TITLE.test(code.slice(line.start - start, line.end - start));
  const starts = [...block.keys()].filter((i) => i === 0 || beginsTitle(block[i]));
  return starts.map((from, i) => block.slice(from, starts.at(i + 1)));
}

function specsOf(block: readonly Span[], reader: Reader, dialect: Dialect): Spec[] {
  const specs: SpecSections[] = [];
  for (const section of sectionsOf(block, dialect)) {
    if (beginsSpec(section.header)) specs.push(new SpecSections(section, reader, dialect));
    else if (specs.length > 0) specs[specs.length - 1].sections.push(section);
    else throw errors.sectionOutsideSpec(section.span, section.header);
  }
  return specs.map(buildSpec);
}
