import { bytesToUtf8, utf8ToBytes } from '../base/bytes.ts';
import type { SourceFile, Span } from '../base/span.ts';
import { instructionsOf } from './bytecode.ts';
import type { AstNode, Bytecode, Contract } from './contract.ts';

/**
 * A place as solc counts it, in source maps and in the `src` of AST nodes: UTF-8 bytes of the
 * source with that index.
 */
export interface SourceRange {
  readonly start: number;
  readonly length: number;
  /** -1, or an index that `Contract.sources` lacks, for code that the compiler made up. */
  readonly source: number;
}

export interface SourceMapEntry extends SourceRange {
  readonly pc: number;
  /** Whether a jump here enters a function, returns from one, or stays inside. */
  readonly jump: 'in' | 'out' | 'regular';
  readonly modifierDepth: number;
}

const decodedMaps = new WeakMap<Bytecode, ReadonlyMap<number, SourceMapEntry>>();
const encodedTexts = new WeakMap<SourceFile, Uint8Array>();

/** An entry for each instruction, by pc and in order. Empty for code without a source map. */
export function decodeSourceMap(bytecode: Bytecode): ReadonlyMap<number, SourceMapEntry> {
  const known = decodedMaps.get(bytecode);
  if (known) return known;
  const items = bytecode.sourceMap?.split(';') ?? [];
  const entries = new Map<number, SourceMapEntry>();
  const fields = ['-1', '-1', '-1', '-', '0'];
  for (const { pc } of instructionsOf(bytecode.bytes)) {
    if (entries.size === items.length) break;
    for (const [position, field] of items[entries.size].split(':').entries())
      fields[position] = field || fields[position];
    const [start, length, source, , modifierDepth] = fields.map(Number);
    entries.set(pc, {
      pc,
      start,
      length,
      source,
      jump: fields[3] === 'i' ? 'in' : fields[3] === 'o' ? 'out' : 'regular',
      modifierDepth,
    });
  }
  decodedMaps.set(bytecode, entries);
  return entries;
}

/** The Solidity text that the instruction at `pc` was compiled from. */
export function sourceSpanAt(contract: Contract, bytecode: Bytecode, pc: number): Span | undefined {
  const entry = decodeSourceMap(bytecode).get(pc);
  return entry && spanOfRange(contract.sources, entry);
}

export function rangeOfNode(node: AstNode): SourceRange {
  const [start, length, source] = node.src.split(':').map(Number);
  return { start, length, source };
}

export function spanOfRange(
  sources: Contract['sources'],
  { start, length, source }: SourceRange,
): Span | undefined {
  const file = sources.get(source)?.file;
  return file && spanOfBytes(file, start, start + length);
}

/** Undefined for a range outside the text, as when the source is not at hand. */
export function spanOfBytes(file: SourceFile, start: number, end: number): Span | undefined {
  const bytes = encodedTexts.get(file) ?? utf8ToBytes(file.text);
  encodedTexts.set(file, bytes);
  if (!(start >= 0 && start <= end && end <= bytes.length)) return undefined;
  const offsetOf = (byte: number): number =>
    bytes.length === file.text.length ? byte : bytesToUtf8(bytes.subarray(0, byte)).length;
  return { file, start: offsetOf(start), end: offsetOf(end) };
}

/**
 * The compiler puts code that belongs to no statement down to the contract or function around it.
 */
export function widthOf({ file, start }: Span): 'contract' | 'function' | undefined {
  const beginning = file.text.slice(start, start + 16);
  if (/^(abstract|contract|library)\b/.test(beginning)) return 'contract';
  return /^(function|modifier|constructor|receive|fallback)\b/.test(beginning)
    ? 'function'
    : undefined;
}
