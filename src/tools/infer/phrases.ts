// One expression for a value that each path has in a form of its own.
import { bytesToLatin1 } from '../../base/bytes.ts';
import { abiTypeName } from '../../contract/abi.ts';
import type { AbiType } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { areEqual, type List, type Tuple, type Value } from '../../contract/values.ts';
import { Bytes } from '../../kernel/evm/index.ts';
import {
  and,
  type Bool,
  eq,
  hasOp,
  type Int,
  isConstant,
  isNode,
  ne,
  type Node,
  not,
  or,
  subterms,
  type Term,
} from '../../kernel/term/index.ts';
import type { Typed } from './conditions.ts';
import type { StateEntry } from './entries.ts';
import { type PathResult, fork, partitions } from './paths.ts';

/** Text, terms and the names of entries, side by side. */
export type Phrase = readonly (string | Term | StateEntry)[];

/** A string or an array that has a name. */
export interface Named {
  readonly phrase: Phrase;
  readonly type: AbiType;
  readonly value: Value;
}

interface Row extends PathResult {
  readonly value: Value;
}

type Choice =
  | { readonly phrase: Phrase }
  | { readonly condition: Bool; readonly ifTrue: Choice; readonly ifFalse: Choice };

const MAX_LISTED_ITEMS = 16n;

export const isTermPart = (part: Phrase[number]): part is Term =>
  typeof part !== 'string' && (typeof part !== 'object' || 'op' in part);
export const separated = (phrases: readonly Phrase[]): Phrase =>
  phrases.flatMap((phrase, i) => (i === 0 ? phrase : [', ', ...phrase]));

export function literal(data: Uint8Array): string {
  const escaped = (character: string): string =>
    `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return `"${bytesToLatin1(data).replace(/[^ -~]|["\\]/g, escaped)}"`;
}

function spelled(choice: Choice): Phrase {
  return 'phrase' in choice
    ? choice.phrase
    : [
        '(if ',
        choice.condition,
        ' then ',
        ...spelled(choice.ifTrue),
        ' else ',
        ...spelled(choice.ifFalse),
        ')',
      ];
}

function areSame(a: Choice, b: Choice): boolean {
  const [mine, theirs] = [spelled(a), spelled(b)];
  return mine.length === theirs.length && mine.every((part, i) => part === theirs[i]);
}

/** It is written `not flag`. */
const isUnset = (condition: Bool): boolean =>
  hasOp(condition, 'eq') && condition.args[1] === 0n && (condition.args[0] as Node).range.hi === 1n;

/** Tests in a row that lead to one value become one test. */
function choice(condition: Bool, ifTrue: Choice, ifFalse: Choice): Choice {
  if (areSame(ifTrue, ifFalse)) return ifTrue;
  for (const [holds, outer, inner] of [
    [condition, ifTrue, ifFalse],
    [not(condition), ifFalse, ifTrue],
  ] as const) {
    if (!('condition' in inner)) continue;
    if (areSame(outer, inner.ifTrue))
      return choice(or(holds, inner.condition), outer, inner.ifFalse);
    if (areSame(outer, inner.ifFalse))
      return choice(or(holds, not(inner.condition)), outer, inner.ifTrue);
  }
  if (isUnset(not(condition))) return { condition, ifTrue, ifFalse };
  const isDenial =
    isUnset(condition) ||
    (hasOp(condition, 'not') &&
      (!hasOp(condition.args[0], 'and') ||
        condition.args[0].args.every((part) => !hasOp(part, 'not'))));
  return isDenial
    ? { condition: not(condition), ifTrue: ifFalse, ifFalse: ifTrue }
    : { condition, ifTrue, ifFalse };
}

/** The EVM divides by zero, and a spec may not. */
const isDefined = (term: Int): Bool =>
  and(
    ...subterms([term])
      .filter(({ op }) => op === 'div' || op === 'mod' || op === 'quot')
      .map(({ args }) => ne(args[1] as Int, 0n)),
  );

export class Phrasing {
  /** The outermost condition of each choice that was needed. */
  readonly choices: Bool[] = [];
  /** The numbers that some path gives. */
  readonly numbers: Typed[] = [];

  constructor(
    private readonly endings: readonly PathResult[],
    private readonly named: readonly Named[],
  ) {}

  /**
   * Nothing if the language has no words for it. `before` is what the value was, which reads best
   * wherever it still is that.
   */
  of(type: AbiType, valueOn: (ending: PathResult) => Value, before?: Value): Phrase | undefined {
    const chosen = this.best(
      type,
      this.endings.map((ending) => ({ ...ending, value: valueOn(ending) })),
      before,
    );
    if (chosen && 'condition' in chosen) this.choices.push(chosen.condition);
    return chosen && spelled(chosen);
  }

  /**
   * A path that knows `x == 0` has 0 where another has x. The form that is right on most paths is
   * the general one.
   */
  private best(type: AbiType, rows: readonly Row[], before?: Value): Choice | undefined {
    if (!isValueType(type)) return this.choose(type, rows, (some) => this.commonData(type, some));
    const values = rows.map(({ value, path }) => path.unwrapped(value as Int));
    const forms = [
      ...new Set([
        ...(before === undefined || isConstant(before as Int) ? [] : [before as Int]),
        ...values,
      ]),
    ].map((term) => ({
      term,
      rows: new Set(
        rows.filter(
          ({ path }, i) =>
            term === values[i] || path.holds(and(isDefined(term), eq(term, values[i]))),
        ),
      ),
    }));
    if (type.kind === 'uint' || type.kind === 'int')
      this.numbers.push(...forms.map(({ term }) => ({ value: term, type })));
    const sizeOf = (term: Int): number => (term === before ? -1 : isNode(term) ? term.size : 0);
    forms.sort((a, b) => b.rows.size - a.rows.size || sizeOf(a.term) - sizeOf(b.term));
    return this.choose(type, rows, (some) => {
      const found = forms.find((form) => some.every((row) => form.rows.has(row)));
      if (found && isConstant(found.term) && type.kind === 'fixedBytes' && type.bits < 256)
        return [`0x${found.term.toString(16).padStart(type.bits / 4, '0')}`];
      return found && [type.kind === 'bool' ? ne(found.term, 0n) : found.term];
    });
  }

  /** `common` gives what is right on all of the paths that it is given. */
  private choose(
    type: AbiType,
    rows: readonly Row[],
    common: (rows: readonly Row[]) => Phrase | undefined,
  ): Choice | undefined {
    const phrase = common(rows);
    if (phrase || rows.length === 1) return phrase && { phrase };
    const ways = isValueType(type)
      ? [...partitions(rows)].filter(({ taken, others }) => taken.length > 0 && others.length > 0)
      : [];
    const { condition, taken, others } =
      ways.find((way) => common(way.taken) && common(way.others)) ?? fork(rows);
    const ifTrue = this.choose(type, taken, common);
    const ifFalse = ifTrue && this.choose(type, others, common);
    if (!ifFalse) return undefined;
    const [yes, no] = [ifTrue, ifFalse].map((side) =>
      'phrase' in side ? side.phrase[0] : undefined,
    );
    // `if c then true else d` is `c or d`.
    if (
      type.kind === 'bool' &&
      yes !== undefined &&
      no !== undefined &&
      (typeof yes === 'boolean' || typeof no === 'boolean')
    ) {
      const [test, known, other] =
        typeof yes === 'boolean' ? [condition, yes, no as Bool] : [not(condition), no, yes as Bool];
      return { phrase: [known ? or(test, other) : and(not(test), other)] };
    }
    return choice(condition, ifTrue, ifFalse);
  }

  private commonData(type: AbiType, rows: readonly Row[]): Phrase | undefined {
    const lengths = new Set(
      rows.map(({ value, path }) => path.simplify((value as Partial<List>).length ?? 0n)),
    );
    const [length] = lengths;
    const isFixed = lengths.size === 1 && isConstant(length);
    const isText = type.kind === 'bytes' || type.kind === 'string';
    const alike = this.named.filter((other) =>
      isText ? other.value instanceof Bytes : abiTypeName(other.type) === abiTypeName(type),
    );
    const twin = alike.find((other) =>
      rows.every(({ value, path }) => path.holds(areEqual(value, other.value, path))),
    );
    if (twin) return twin.phrase;
    if (type.kind === 'tuple')
      return this.listed(
        '()',
        type.fields.map((field) => field.type),
        rows,
        (value, i) => (value as Tuple).items[i],
      );
    if (!isFixed) return undefined;
    if (type.kind === 'array') {
      if (length > MAX_LISTED_ITEMS) return undefined;
      return this.listed(
        '[]',
        Array.from({ length: Number(length) }, () => type.element),
        rows,
        (value, i) => (value as List).at(BigInt(i)),
      );
    }
    const texts = new Set(
      rows
        .map(({ value, path }) => (value as Bytes).toArray(path))
        .map((data) => data && literal(data)),
    );
    const [text] = texts;
    return texts.size === 1 && text !== undefined ? [text] : undefined;
  }

  private listed(
    [open, close]: string,
    types: readonly AbiType[],
    rows: readonly Row[],
    itemOf: (value: Value, index: number) => Value,
  ): Phrase | undefined {
    const items = types.map((type, i) =>
      this.best(
        type,
        rows.map((row) => ({ ...row, value: itemOf(row.value, i) })),
      ),
    );
    return items.every((item) => item !== undefined)
      ? [open, ...separated(items.map(spelled)), close]
      : undefined;
  }
}
