// What the mutations of Solidity and of assembly share. Positions here count UTF-8 bytes, as solc's
// do.
import { bytesToLatin1, bytesToUtf8, utf8ToBytes } from '../../base/bytes.ts';
import type { SourceFile, Span } from '../../base/span.ts';

export type MutationOperator =
  | 'swap-arithmetic'
  | 'swap-comparison'
  | 'swap-logic'
  | 'swap-assignment'
  | 'drop-unary'
  | 'negate-condition'
  | 'fix-condition'
  | 'delete-statement'
  | 'change-literal'
  | 'swap-arguments'
  | 'swap-indices'
  | 'change-index'
  | 'remove-modifier'
  | 'use-origin'
  | 'add-unchecked'
  | 'remove-unchecked';

/** A node of the Solidity or the Yul AST. */
export interface Node {
  readonly nodeType: string;
  readonly src: string;
  readonly [field: string]: unknown;
}

export interface Range {
  readonly start: number;
  readonly end: number;
}

export interface Edit {
  readonly operator: MutationOperator;
  readonly range: Range;
  readonly replacement: string;
}

export interface MutationSite {
  readonly node: Node;
  /** From the parent out to the contract's member. */
  readonly ancestors: readonly Node[];
  readonly source: SourceBytes;
}

export function rangeOf(place: Node | Range): Range {
  if (!('src' in place)) return place;
  const [start, length] = place.src.split(':').map(Number);
  return { start, end: start + length };
}

export function childrenOf(node: Node): Node[] {
  return Object.values(node)
    .flat()
    .filter(
      (value): value is Node => typeof value === 'object' && value !== null && 'nodeType' in value,
    );
}

export class SourceBytes {
  private readonly bytes: Uint8Array;
  /** One character for each byte, so that a search gives solc's positions. */
  readonly searchable: string;

  constructor(private readonly file: SourceFile) {
    this.bytes = utf8ToBytes(file.text);
    this.searchable = bytesToLatin1(this.bytes);
  }

  text(place: Node | Range): string {
    const { start, end } = rangeOf(place);
    return bytesToUtf8(this.bytes.subarray(start, end));
  }

  span(range: Range): Span {
    const start = this.text({ start: 0, end: range.start }).length;
    return { file: this.file, start, end: start + this.text(range).length };
  }

  /** The text of `whole` with some of its parts, given in order, replaced. */
  rewritten(whole: Node, ...parts: (readonly [Node | Range, string])[]): string {
    let text = '';
    let { start } = rangeOf(whole);
    for (const [part, replacement] of parts) {
      text += this.text({ start, end: rangeOf(part).start }) + replacement;
      start = rangeOf(part).end;
    }
    return text + this.text({ start, end: rangeOf(whole).end });
  }

  exchanged(whole: Node, first: Node, second: Node): string {
    return this.rewritten(whole, [first, this.text(second)], [second, this.text(first)]);
  }
}

export function edit(operator: MutationOperator, place: Node | Range, replacement: string): Edit {
  return { operator, range: rangeOf(place), replacement };
}

/** For each operator, its kind and what a slip would put in its place. */
export function swapTable(
  kinds: Partial<Record<MutationOperator, Record<string, string[]>>>,
): Map<string, [MutationOperator, string][]> {
  return new Map(
    Object.entries(kinds).flatMap(([kind, swaps]) =>
      Object.entries(swaps).map(([from, others]) => [
        from,
        others.map((to): [MutationOperator, string] => [kind as MutationOperator, to]),
      ]),
    ),
  );
}

/**
 * Flips the lowest bit, which keeps a number within any type that held it. Units and exponents stay
 * as they are.
 */
export function changeNumber({ node, source }: MutationSite): Edit[] {
  const text = source.text(node);
  const isAddress = /^0x[\da-f]{40}$/i.test(text) && node.nodeType === 'Literal';
  const flip = (_: string, head: string, digit: string): string =>
    head + (parseInt(digit, 16) ^ 1).toString(16);
  return isAddress
    ? []
    : [
        edit(
          'change-literal',
          node,
          text.replace(text.startsWith('0x') ? /^(\w+)(\w)/ : /^([\d_.]*)(\d)/, flip),
        ),
      ];
}
