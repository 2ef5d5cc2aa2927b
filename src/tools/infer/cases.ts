// Cuts a function's inputs into the cases that read best as behaviours.
import { isList } from '../../contract/values.ts';
import { type Bytes, sameSlot } from '../../kernel/evm/index.ts';
import type { Logic } from '../../kernel/proof/index.ts';
import {
  all,
  any,
  type Bool,
  conjuncts,
  eq,
  gt,
  hasOp,
  isConstant,
  isNode,
  le,
  lt,
  not,
  subterms,
  type Term,
} from '../../kernel/term/index.ts';
import type { SpecContext } from '../../lang/act/context.ts';
import type { Invocation } from '../../lower/behaviour/invocation.ts';
import type { LinkedBehaviour } from '../../lower/behaviour/linked.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import { premiseLines, type Sketch } from './behaviour-text.ts';
import { conditionsOf } from './conditions.ts';
import { type Effects, effectsOf } from './effects.ts';
import { Entries, type StateEntry, isText } from './entries.ts';
import {
  partitions,
  type PathResult,
  type Paths,
  pathsOf,
  type Premises,
  UnknownCallee,
} from './paths.ts';
import { isTermPart, type Phrase } from './phrases.ts';
import { type SlotNames, Wording } from './wording.ts';

export interface Case {
  /** What follows the function's name in the behaviour's. */
  readonly suffix: string;
  readonly notes: readonly string[];
  /** A new one each time, since names are given as it is written. */
  sketch(): Sketch;
}

export interface Subject {
  readonly behaviour: LinkedBehaviour;
  readonly context: SpecContext;
  readonly logic: Logic;
  readonly slotNames: SlotNames;
}

interface CasePremises extends Premises {
  readonly lines: readonly Phrase[];
  /** The stored strings that are taken to be short. */
  readonly texts: readonly StateEntry[];
  readonly suffix: string;
  readonly splits: number;
  readonly hasSplitOnAliases: boolean;
}

const MAX_CODELESS = 3;
const MAX_LENGTHS = 6;
/** How often a case may be split again. */
const MAX_SPLITS = 3;
/** A condition on which fewer values depend reads better inside them. */
const VALUES_WORTH_A_SPLIT = 3;
/** A longer string lies in slots of its own, and is copied by a loop. */
const SHORT_TEXT = 32n;

const termsIn = (phrases: readonly (Phrase | undefined)[]): Term[] =>
  phrases.flatMap((phrase) => phrase?.filter(isTermPart) ?? []);
const valuesOf = ({ changes, results, events = [] }: Effects): Term[] =>
  termsIn(
    [...changes, ...results, ...events.flatMap(({ args }) => args)].map(({ phrase }) => phrase),
  );

function narrowed(setting: CasePremises, condition: Bool, suffix: string): CasePremises {
  return {
    ...setting,
    conditions: [...setting.conditions, condition],
    lines: [...setting.lines, ...premiseLines(condition)],
    suffix: setting.suffix + suffix,
  };
}

const LABELS: readonly (readonly [RegExp, string])[] = [
  [/^(not )?(\w+)$/, '$1$2'],
  [/^(\w+) == 0$/, 'zero $1'],
  [/^(\w+) == maxUInt\d+$/, 'max $1'],
  [/^\w+ == CALLER_ID$/, 'self'],
  [/^(\w+) == (\d{1,3})$/, '$1 $2'],
];

/** What to call the case in which a condition holds. */
function labelOf(condition: Bool, wording: Wording, otherwise: string): string {
  wording.nameEntries([[condition]]);
  const text = wording.text([condition]);
  const [pattern, label] = LABELS.find(([known]) => known.test(text)) ?? [/.*/, otherwise];
  return `-${text
    .replace(pattern, label)
    .replace(/(?<=[a-z])(?=[A-Z])|[ _]+/g, '-')
    .toLowerCase()}`;
}

/** A loop over a short array has a path for each length, and each speaks of other elements. */
function lengthCases(
  { args }: Invocation,
  successes: readonly PathResult[],
): { condition: Bool; length: bigint }[] {
  for (const list of args.filter(isList)) {
    const ranges = successes.map(({ path }) => path.range(list.length));
    const lengths = [...new Set(ranges.map(({ lo }) => lo as bigint))].sort((a, b) =>
      Number(a - b),
    );
    if (
      ranges.some(({ lo, hi }) => lo !== hi) ||
      lengths.length < 2 ||
      lengths.length > MAX_LENGTHS
    )
      continue;
    // Between them the cases leave no length out.
    return lengths.map((length, i) => ({
      length,
      condition:
        lengths[i - 1] === length - 1n && i < lengths.length - 1
          ? eq(list.length, length)
          : all([
              i === 0 || gt(list.length, lengths[i - 1]),
              i === lengths.length - 1 || le(list.length, length),
            ]),
    }));
  }
  return [];
}

class Splitter {
  private entries!: Entries;

  constructor(private readonly subject: Subject) {}

  /** The stored strings that a path touches and that the setting does not yet limit. */
  private newTextsIn(
    { cases, world, path }: PathResult,
    invocation: Invocation,
    { texts }: CasePremises,
  ): StateEntry[] {
    const entries = (this.entries ??= new Entries(invocation));
    return [...entries.readIn(cases), ...entries.writtenIn(world, path)].filter(
      (entry) => isText(entry) && !texts.includes(entry),
    );
  }

  /**
   * Narrows the setting until every path can be followed: callees hold no code, and stored strings
   * are short.
   */
  private explored(setting: CasePremises): { setting: CasePremises; paths: Paths } {
    const { behaviour, context, logic } = this.subject;
    let paths: Paths;
    try {
      paths = pathsOf(
        behaviour,
        context,
        setting,
        logic,
        (ending, invocation) => this.newTextsIn(ending, invocation, setting).length > 0,
      );
    } catch (error) {
      if (
        !(error instanceof UnknownCallee) ||
        setting.codeless.length >= MAX_CODELESS ||
        isConstant(error.address)
      )
        throw error;
      const found = this.explored({ ...setting, codeless: [...setting.codeless, error.address] });
      const isReached = ({ world, path }: PathResult): boolean =>
        path.holds(lt(0n, world.warmAccounts.read(error.address, path)));
      if (!found.paths.endings.some((ending) => ending.succeeds && isReached(ending))) throw error;
      return found;
    }
    const { invocation, endings, gap } = paths;
    const texts = [
      ...new Set(endings.flatMap((ending) => this.newTextsIn(ending, invocation, setting))),
    ];
    if (texts.length === 0 && gap) throw gap;
    if (texts.length === 0) return { setting, paths };
    const {
      entryPoint: { kind, inputs, abi },
    } = behaviour;
    const stored =
      kind === 'constructor'
        ? []
        : texts.map((entry) => ({
            name: entry,
            value: this.entries.read(entry, invocation.pre.world, new PlainPath()),
          }));
    const mayStore = setting.texts.length === 0 && abi?.mutability !== 'view';
    const given = inputs.flatMap(({ name, type }, i) =>
      mayStore && (type.kind === 'string' || type.kind === 'bytes')
        ? [{ name, value: invocation.args[i] }]
        : [],
    );
    const limited = [...stored, ...given];
    return this.explored({
      ...setting,
      texts: [...setting.texts, ...texts],
      conditions: [
        ...setting.conditions,
        ...limited.map(({ value }) => lt((value as Bytes).length, SHORT_TEXT)),
      ],
      lines: [...setting.lines, ...limited.map(({ name }) => [name, `.length < ${SHORT_TEXT}`])],
    });
  }

  /** The conditions under which two entries are one, where a value depends on that. */
  private aliasesIn(terms: readonly Term[], { changes, choices }: Effects): Bool[] {
    const written = changes.map(({ entry }) => entry);
    const touched = [...new Set([...written, ...this.entries.readIn(terms)])];
    const tested = new Set<Term>(
      subterms([
        ...choices,
        ...subterms(terms).flatMap(({ op, args }) => (op === 'ite' ? [args[0]] : [])),
      ]),
    );
    const plain = new PlainPath();
    const aliases = written.flatMap((a) =>
      touched
        .filter((b) => a.space === b.space)
        .map((b) => sameSlot(a.place.slot, b.place.slot, plain)),
    );
    return [...new Set(aliases)].filter(
      (alias) => isNode(alias) && conjuncts(alias).every((part) => tested.has(part)),
    );
  }

  private split(setting: CasePremises, special: Bool, wording: Wording): Case[] {
    const next = { ...setting, splits: setting.splits + 1 };
    return [
      narrowed(next, not(special), ''),
      narrowed(next, special, labelOf(special, wording, 'otherwise')),
    ].flatMap((part) => this.casesOf(part));
  }

  casesOf(given: CasePremises): Case[] {
    const { behaviour, context, slotNames } = this.subject;
    const { setting, paths } = this.explored(given);
    const { invocation, endings } = paths;
    const { entries } = this;
    const successes = endings.filter(({ succeeds }) => succeeds);
    if (endings.length === 0) return [];
    const wording = (): Wording => new Wording(invocation, context, entries, slotNames);
    const words = wording();
    const isTrouble = ({ isDoubtful, cases }: PathResult): boolean =>
      isDoubtful || !cases.every((condition) => words.canSay([condition]));
    // Paths that no behaviour could cover are set apart, so that the others get one.
    const setApart = (): Bool | undefined =>
      [...partitions(successes)]
        .flatMap(({ condition, taken, others }) => [
          { condition, taken, others },
          { condition: not(condition), taken: others, others: taken },
        ])
        .find(
          ({ condition, taken, others }) =>
            words.canSay([condition]) &&
            others.length > 0 &&
            !others.some(isTrouble) &&
            taken.some(isTrouble),
        )?.condition;
    const maySplit = setting.splits < MAX_SPLITS;
    const undecided =
      maySplit && successes.some(({ isDoubtful }) => isDoubtful) ? setApart() : undefined;
    if (undecided !== undefined) return this.split(setting, undecided, words);

    const byLength = setting.suffix === '' ? lengthCases(invocation, successes) : [];
    if (byLength.length > 0)
      return byLength.flatMap(({ condition, length }) =>
        this.casesOf(narrowed(setting, condition, `-length-${length}`)),
      );

    const texts = behaviour.entryPoint.kind === 'constructor' ? [] : setting.texts;
    const effects =
      successes.length > 0 ? effectsOf(invocation, context, entries, successes, texts) : undefined;
    const values = effects ? valuesOf(effects) : [];
    const conditions = effects
      ? conditionsOf(endings, effects.numbers, this.subject.logic)
      : { clauses: [], ranges: [] };
    const terms = [
      ...values,
      ...conditions.clauses.flat(),
      ...conditions.ranges.map(({ value }) => value),
    ];
    const trouble =
      maySplit && !terms.every((term) => words.canSay([term])) ? setApart() : undefined;
    if (trouble !== undefined) return this.split(setting, trouble, words);

    const shared = effects?.choices.find(
      (choice) =>
        effects.choices.filter((other) => other === choice).length >= VALUES_WORTH_A_SPLIT,
    );
    const choice = effects?.eventChoice ?? shared;
    if (choice !== undefined && maySplit && words.canSay([choice]))
      return this.split(setting, hasOp(choice, 'not') ? not(choice) : choice, words);

    const aliases = effects && !setting.hasSplitOnAliases ? this.aliasesIn(terms, effects) : [];
    if (aliases.length > 0 && words.canSay(aliases)) {
      const next = { ...setting, hasSplitOnAliases: true };
      return [
        narrowed(next, all(aliases.map(not)), ''),
        narrowed(next, any(aliases), labelOf(any(aliases), words, 'aliased')),
      ].flatMap((part) => this.casesOf(part));
    }
    const isLimited = setting.lines.some((line) => line.length > 1);
    return [
      {
        suffix: setting.suffix,
        notes: isLimited
          ? [
              `This covers only strings shorter than ${SHORT_TEXT} bytes. Longer ones are copied by a loop.`,
            ]
          : [],
        sketch: () => ({
          invocation,
          wording: wording(),
          premises: setting.lines,
          codeless: setting.codeless,
          conditions,
          effects,
        }),
      },
    ];
  }
}

export function casesOf(subject: Subject): Case[] {
  return new Splitter(subject).casesOf({
    conditions: [],
    codeless: [],
    lines: [],
    texts: [],
    suffix: '',
    splits: 0,
    hasSplitOnAliases: false,
  });
}
