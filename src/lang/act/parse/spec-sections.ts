import { InputError } from '../../../base/input-error.ts';
import type { Identifier, Span } from '../../../base/span.ts';
import type { Reader } from './reader.ts';
import { type Dialect, type Header, misplacedHeader, type Section } from './sections.ts';
import { spanIn, type Text } from './text.ts';
import * as errors from './errors.ts';

/** Headers on whose own line klab reads something. */
const KLAB_READS_REST: readonly Header[] = [
  'behaviour',
  'failure',
  'interface',
  'returns',
  'returnsRaw',
];

/**
 * The sections of one spec, with the ways of reading them. None of these drops a line, except where
 * klab does.
 */
export class SpecSections {
  readonly sections: Section[] = [];

  constructor(
    readonly title: Section,
    private readonly reader: Reader,
    private readonly dialect: Dialect,
  ) {}

  allowOnly(allowed: readonly Header[]): void {
    const misplaced = this.sections.find(({ header }) => !allowed.includes(header));
    if (misplaced)
      throw errors.misplacedSection(misplaced.span, misplaced.header, this.title.header, allowed);
  }

  all(...headers: Header[]): Section[] {
    return this.sections.filter(({ header }) => headers.includes(header));
  }

  /** The section that may be given once. In klab a later one replaces it. */
  single(header: Header): Section | undefined {
    const [first, ...later] = this.all(header);
    if (later.length === 0) return first;
    this.ignoreOrRefuse(
      first.span,
      'all but the last of these sections',
      errors.repeatedSection(later[0].span, header, first.span),
    );
    return later.at(-1);
  }

  /** The trees of a section's items, of which the first may stand on the header's line. */
  items<T>(section: Section, rule: string): T[] {
    return this.linesOf(section).map((line) => this.item<T>(section, rule, line));
  }

  /** The items of every section with this header. */
  gather<T>(header: Header, rule: string): T[] {
    return this.all(header).flatMap((section) => this.items<T>(section, rule));
  }

  /** The trees of the indented lines, for a header whose own line says something else. */
  body<T>(section: Section, rule: string): T[] {
    return section.body.map((line) => this.item<T>(section, rule, line));
  }

  /** The tree of a section that holds exactly one item. */
  only<T>(section: Section, rule: string, lines = this.linesOf(section)): T {
    if (lines.length === 0) throw errors.emptySection(section.span, section.header);
    this.refuseLines(section, lines.slice(1));
    return this.item(section, rule, lines[0]);
  }

  /** The tree of what follows the header on its line. */
  rest<T>(section: Section, rule: string): T {
    return this.reader.parse(rule, section.rest);
  }

  account(section: Section): Identifier | undefined {
    return section.rest.code ? this.rest(section, 'Account') : undefined;
  }

  refuseLines({ header }: Section, [line]: readonly Text[]): void {
    if (!line) return;
    const refusal = misplacedHeader(line) ?? errors.extraLine(spanIn(line), header);
    this.ignoreOrRefuse(spanIn(line), `further lines of \`${header}\``, refusal);
  }

  linesOf({ header, rest, body }: Section): Text[] {
    if (!rest.code) return body;
    if (!this.dialect.klab || KLAB_READS_REST.includes(header)) return [rest, ...body];
    this.dialect.warn(errors.ignoredByKlab(spanIn(rest), `what follows \`${header}\` on its line`));
    return body;
  }

  private item<T>(section: Section, rule: string, line: Text): T {
    const isFirst = line === (section.rest.code ? section.rest : section.body[0]);
    if (!isFirst && line.code.startsWith('- ')) throw errors.danglingMinus(spanIn(line, 0, 1));
    try {
      return this.reader.parse(rule, line);
    } catch (error) {
      const isBareHeader =
        error instanceof InputError && line !== section.rest && /^[\w -]+$/.test(line.code);
      throw (isBareHeader && misplacedHeader(line)) || error;
    }
  }

  private ignoreOrRefuse(ignored: Span, what: string, refusal: InputError): void {
    if (!this.dialect.klab) throw refusal;
    this.dialect.warn(errors.ignoredByKlab(ignored, what));
  }
}
