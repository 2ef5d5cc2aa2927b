// The texts and lists that a graph's steps share. Texts are written only for the graph that is
// kept, once all names are known.
import type { List, Text } from '../../base/trace.ts';
import { isConstant, print, type PrintOptions, type Term } from '../../kernel/term/index.ts';

const MAX_TEXT_LENGTH = 2000;
const MAX_LISTS = 2 ** 26;

export class Tables {
  readonly heads: Text[] = [0];
  readonly tails: List[] = [0];
  private readonly sources: (() => string)[] = [() => ''];
  private readonly byKey = new Map<unknown, Text>([['', 0]]);
  private readonly cells = new Map<number, List>();

  constructor(private readonly nameOf: PrintOptions['nameOf']) {}

  readonly print = (term: Term): string => print(term, { nameOf: this.nameOf });

  /** Texts with one key are one text. */
  later(write: () => string, key: unknown = write): Text {
    if (!this.byKey.has(key)) this.byKey.set(key, this.sources.push(write) - 1);
    return this.byKey.get(key)!;
  }

  text(text: string): Text {
    return this.later(() => text, text);
  }

  readonly term = (term: Term): Text => {
    // V8 hashes only the low digit of a bigint, and many words have that zero.
    const key = isConstant(term) && term >> 64n !== 0n ? `\0${term.toString(32)}` : term;
    return this.later(() => this.print(term), key);
  };

  /** Equal lists are one list. */
  cons(head: Text, tail: List): List {
    const key = head * MAX_LISTS + tail;
    if (!this.cells.has(key)) {
      this.cells.set(key, this.heads.length);
      this.heads.push(head);
      this.tails.push(tail);
    }
    return this.cells.get(key)!;
  }

  /** The texts in front of a list, in their order. */
  prepend(texts: readonly Text[], tail: List = 0): List {
    return texts.reduceRight((list, text) => this.cons(text, list), tail);
  }

  texts(): string[] {
    return this.sources.map((source) => {
      const text = source();
      return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)} ...` : text;
    });
  }
}

/** Turns an array that changes mostly at its end into a list that starts there. */
export class Pile<T> {
  private readonly items: T[] = [];
  private readonly lists: List[] = [];

  constructor(
    private readonly tables: Tables,
    private readonly textOf: (item: T) => Text,
  ) {}

  listOf(items: readonly T[]): List {
    let same = 0;
    while (same < items.length && items[same] === this.items[same]) same++;
    if (same < items.length) this.items.length = same;
    for (let i = same; i < items.length; i++) {
      this.items[i] = items[i];
      this.lists[i] = this.tables.cons(this.textOf(items[i]), this.lists[i - 1] ?? 0);
    }
    return this.lists[items.length - 1] ?? 0;
  }
}
