import type * as Jsonc from 'jsonc-parser';
import { host } from '#host';
import { InputError } from './input-error.ts';
import type { SourceFile, Span } from './span.ts';
import { didYouMean } from './suggest.ts';

export type DataPath = readonly (string | number)[];

/** Finds the text of a value, or of its key. It runs only to report an error. */
export type SpanFinder = (path: DataPath, part: 'key' | 'value') => Span;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * A value in a JSON or TOML file. Each way of reading it checks its type and fails at its place in
 * the file.
 */
export class Datum {
  constructor(
    readonly value: unknown,
    private readonly findSpan: SpanFinder,
    private readonly path: DataPath = [],
  ) {}

  get span(): Span {
    return this.findSpan(this.path, 'value');
  }

  /** Undefined when the key is absent or null. */
  find(key: string): Datum | undefined {
    const record = this.record();
    return Object.hasOwn(record, key) && record[key] !== null
      ? this.child(key, record[key])
      : undefined;
  }

  get(key: string): Datum {
    return this.find(key) ?? this.fail(`\`${key}\` is missing here`);
  }

  record(): Record<string, unknown> {
    return isRecord(this.value) ? this.value : this.expected('an object');
  }

  entries(): [string, Datum][] {
    return Object.entries(this.record()).map(([key, value]) => [key, this.child(key, value)]);
  }

  items(): Datum[] {
    return Array.isArray(this.value)
      ? this.value.map((item, index) => this.child(index, item))
      : this.expected('a list');
  }

  /** A list, or one item standing for a list of one. */
  oneOrMore(): Datum[] {
    return Array.isArray(this.value) ? this.items() : [this];
  }

  strings(): string[] {
    return this.oneOrMore().map((item) => item.string());
  }

  string(): string {
    return typeof this.value === 'string' ? this.value : this.expected('a string');
  }

  boolean(): boolean {
    return typeof this.value === 'boolean' ? this.value : this.expected('true or false');
  }

  count(): number {
    return Number.isSafeInteger(this.value) && Number(this.value) >= 0
      ? Number(this.value)
      : this.expected('a whole number');
  }

  /**
   * A whole number of any size. TOML's integers end at 63 bits, so larger ones are written as text,
   * in decimal or hex.
   */
  natural(what = 'a whole number'): bigint {
    const text =
      typeof this.value === 'object' ? '' : String(this.value as string | number | bigint);
    return /^(\d{1,78}|0x[\da-f]{1,64})$/i.test(text) ? BigInt(text) : this.expected(what);
  }

  /** The JSON that a string holds, or else this value. Compilers and tools write ABIs both ways. */
  unquoted(): Datum {
    if (typeof this.value !== 'string') return this;
    try {
      return new Datum(JSON.parse(this.value), () => this.span, this.path);
    } catch {
      return this.expected('JSON');
    }
  }

  allowKeys(known: readonly string[]): void {
    const unknown = Object.keys(this.record()).find((key) => !known.includes(key));
    if (unknown === undefined) return;
    const hint = didYouMean(unknown, known) || ` The keys are ${known.join(', ')}.`;
    throw new InputError(
      `unknown key \`${unknown}\`.${hint}`,
      this.findSpan([...this.path, unknown], 'key'),
    );
  }

  expected(what: string): never {
    const key = this.path.findLast((step) => typeof step === 'string');
    return this.fail(`expected ${what}${key === undefined ? '' : ` in \`${key}\``}`);
  }

  fail(message: string): never {
    throw new InputError(message, this.span);
  }

  private child(step: string | number, value: unknown): Datum {
    return new Datum(value, this.findSpan, [...this.path, step]);
  }
}

export function parseJson(file: SourceFile): Datum {
  try {
    return new Datum(JSON.parse(file.text), (path, part) => spanInJson(file, path, part));
  } catch {
    const errors: Jsonc.ParseError[] = [];
    syntaxTree(file, errors);
    const [{ error, offset, length } = { error: undefined, offset: 0, length: 1 }] = errors;
    const reason =
      error &&
      jsonc()
        .printParseErrorCode(error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase();
    throw new InputError(`this is not valid JSON${reason ? `: ${reason}` : ''}`, {
      file,
      start: offset,
      end: offset + length,
    });
  }
}

function spanInJson(file: SourceFile, path: DataPath, part: 'key' | 'value'): Span {
  const tree = syntaxTree(file, []);
  const value = tree && jsonc().findNodeAtLocation(tree, [...path]);
  const { offset = 0, length = 1 } = (part === 'key' ? value?.parent?.children?.[0] : value) ?? {};
  return { file, start: offset, end: offset + length };
}

function syntaxTree(file: SourceFile, errors: Jsonc.ParseError[]): Jsonc.Node | undefined {
  try {
    return jsonc().parseTree(file.text, errors, { disallowComments: true });
  } catch {
    return undefined; // Nested past the stack: the error then points at the start of the file.
  }
}

function jsonc(): typeof Jsonc {
  return host.load('jsonc-parser') as typeof Jsonc;
}
