// A drafted behaviour as the text of a spec.
import {
  type Bool,
  conjuncts,
  hasOp,
  type Int,
  linear,
  not,
  sub,
  type Term,
} from '../../kernel/term/index.ts';
import type { Invocation } from '../../lower/behaviour/invocation.ts';
import type { Conditions } from './conditions.ts';
import type { Effects, Item } from './effects.ts';
import type { StateEntry } from './entries.ts';
import { Undraftable } from './paths.ts';
import { isTermPart, type Phrase } from './phrases.ts';
import type { Wording } from './wording.ts';

export interface Sketch {
  readonly invocation: Invocation;
  readonly wording: Wording;
  /** The lines of `if`. */
  readonly premises: readonly Phrase[];
  readonly codeless: readonly Int[];
  readonly conditions: Conditions;
  /** Absent if the call never succeeds. */
  readonly effects?: Effects;
}

const INDENT = '    ';
const MAX_QUOTED = 60;
const LEFT_OPEN = 'Where it says `_`, the value is one that could not be put into words.';

const section = (header: string, lines: readonly string[]): string[] =>
  lines.length === 0 ? [] : [[header, ...lines.map((line) => INDENT + line)].join('\n')];

function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows.at(0) ?? []).map((_, column) =>
    Math.max(...rows.map((row) => row[column].length)),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join(' ')
      .trimEnd(),
  );
}

export const premiseLines = (condition: Bool): Phrase[] =>
  conjuncts(condition).map((part) => [part]);

/** `a or b`, in the order of the code's tests. */
function clausePhrase(clause: readonly Bool[]): Phrase {
  const parts = clause.flatMap((part) =>
    hasOp(not(part), 'and') ? conjuncts(not(part)).map(not) : [part],
  );
  if (parts.length === 1 || clause.length === 1) return clause;
  return parts.flatMap((part, i) => [
    i === 0 ? '' : ' or ',
    ...(hasOp(part, 'and') ? ['(', part, ')'] : [part]),
  ]);
}

/**
 * A stored signed number is read with an offset, which can make its range look like an unsigned
 * one.
 */
function unshifted(
  { type, value }: Conditions['ranges'][number],
  wording: Wording,
): Conditions['ranges'][number] {
  const half = type.startsWith('uint')
    ? 1n << BigInt(Number(type.slice('uint'.length)) - 1)
    : undefined;
  return linear(wording.worded(value) as Int).constant === half
    ? { type: type.slice(1), value: sub(value, half) }
    : { type, value };
}

/** The `if` lines in a sentence, for a case that gets no behaviour. */
export function premisesText({ wording, premises }: Sketch): string {
  const named = wording
    .nameEntries(premises)
    .filter(({ space }) => space !== 'ether')
    .map((entry) => `${wording.text([entry])} is ${wording.keyText(entry)}`);
  const shortened = (line: string): string =>
    line.length > MAX_QUOTED
      ? `${line.slice(0, MAX_QUOTED / 2)} ... ${line.slice(-MAX_QUOTED / 2)}`
      : line;
  const lines = premises.map((phrase) => shortened(wording.text(phrase)));
  return lines.join(', and ') + (named.length > 0 ? ` (${named.join(', ')})` : '');
}

/**
 * How much a draft says, from the most down: with guesses, with what is sure, or only what may
 * change.
 */
export const DETAILS = ['guesses', 'values', 'frame'] as const;

/** The sections under `interface`, and notes on what they leave open. */
export function sectionsOf(
  sketch: Sketch,
  detail: (typeof DETAILS)[number],
): { sections: string[]; notes: string[] } {
  const { invocation, wording, premises, codeless, conditions, effects } = sketch;
  const { contract, entryPoint } = invocation.pre.behaviour;
  const isFrameOnly = detail === 'frame';
  const said = <T extends { readonly phrase: Phrase | undefined; readonly guess?: Phrase }>(
    item: T,
  ): T & { phrase: Phrase } => ({
    ...item,
    phrase:
      !isFrameOnly && item.phrase && wording.canSay(item.phrase)
        ? item.phrase
        : (detail === 'guesses' && item.guess) || ['_'],
  });
  const changes = (effects?.changes ?? []).map(said);
  const results = (effects?.results ?? []).map(said);
  const events = isFrameOnly
    ? undefined
    : effects?.events?.map(({ name, args }) => ({ name, args: args.map(said) }));
  const items: (Item & { phrase: Phrase })[] = [
    ...results,
    ...(events ?? []).flatMap(({ args }) => args),
  ];
  const clauses = conditions.clauses.map(clausePhrase);
  const ranges = conditions.ranges.map((range) => unshifted(range, wording));
  const tests = [
    ...premises,
    ...clauses,
    ...ranges.map(({ value }) => [value]),
    ...codeless.map((address) => [address]),
  ];
  if (!tests.every((phrase) => wording.canSay(phrase)))
    throw new Undraftable(
      'whether it succeeds depends on something that could not be put into words',
    );
  if (!changes.every(({ entry }) => wording.canSay([entry])))
    throw new Undraftable('it writes to a slot that could not be put into words');

  const values = [...changes, ...items].map(({ phrase }) => phrase);
  const phrases = [...changes.map(({ entry }) => wording.keyPhrase(entry)), ...values, ...tests];
  const read = wording.nameEntries(phrases);
  const finals = changes
    .filter(({ entry }) => read.includes(entry))
    .map(({ entry, phrase }) => ({ name: `New${wording.text([entry])}`, phrase }));
  const hints = new Map<Term, string>();
  for (const { name, phrase } of [...finals, ...items.toReversed()])
    if (name && phrase.length === 1 && isTermPart(phrase[0])) hints.set(phrase[0], name);
  const definitions = wording.nameLongTerms(phrases, hints);
  const accounts = new Map(codeless.map((address) => [address, wording.accountFor(address)]));

  const listed = [...new Set([...changes.map(({ entry }) => entry), ...read])];
  const rewrite = (entry: StateEntry): [string, string] => {
    const change = changes.find((other) => other.entry === entry);
    return [
      read.includes(entry) ? wording.text([entry]) : '_',
      change ? `=> ${wording.text(change.phrase)}` : '',
    ];
  };
  const balances = listed
    .filter(({ space }) => space === 'ether')
    .flatMap((entry) => {
      const { name, value } =
        accounts.get(entry.place.slot) ?? wording.accountFor(entry.place.slot);
      if (value !== undefined && !accounts.has(entry.place.slot)) definitions.push([name, value]);
      return section(name === 'ACCT_ID' ? 'balance' : `balance ${name}`, aligned([rewrite(entry)]));
    });
  const rangeTypes = [...new Set(ranges.map(({ type }) => type))];
  const isSilent =
    events?.length === 0 &&
    contract.abi.events.length > 0 &&
    changes.length > 0 &&
    entryPoint.kind !== 'constructor';
  const sections = [
    ...section(
      'for all',
      [...accounts.values()].map(({ name }) => `${name} : address EOA`),
    ),
    ...section(
      'storage',
      aligned(
        listed
          .filter(({ space }) => space !== 'ether')
          .map((entry) => [wording.keyText(entry), '|->', ...rewrite(entry)]),
      ),
    ),
    ...balances,
    ...section('where', aligned(definitions.map(([name, text]) => [name, ':=', text]))),
    ...rangeTypes.flatMap((type) =>
      section(
        `iff in range ${type}`,
        ranges.filter((range) => range.type === type).map(({ value }) => wording.text([value])),
      ),
    ),
    ...section(
      'iff',
      clauses.map((phrase) => wording.text(phrase)),
    ),
    ...section('if', [
      ...[...accounts.values()].flatMap(({ name, value }) =>
        value === undefined ? [] : [`${name} == ${value}`],
      ),
      ...premises.map((phrase) => wording.text(phrase)),
    ]),
    ...section(
      'emits',
      isSilent
        ? ['nothing']
        : (events ?? []).map(
            ({ name, args }) =>
              `${name}(${args.map(({ phrase }) => wording.text(phrase)).join(', ')})`,
          ),
    ),
    ...(results.length > 0
      ? [`returns ${results.map(({ phrase }) => wording.text(phrase)).join(', ')}`]
      : []),
  ];
  const mayLog =
    effects &&
    !events &&
    entryPoint.abi?.mutability !== 'view' &&
    entryPoint.abi?.mutability !== 'pure';
  const notes = [
    ...[...accounts.values()].map(
      ({ name }) =>
        `This covers only calls in which ${name} holds no code. Code there could do anything.`,
    ),
    ...(values.some(([first]) => first === '_') ? [LEFT_OPEN] : []),
    ...(mayLog ? ['Its logs are left open.'] : []),
  ];
  return { sections, notes };
}
