// Cuts a function's inputs into the cases that read best as behaviours.
import { type Bytes, sameSlot } from '../../evm/index.ts';
import type { Logic } from '../../prove/index.ts';
import {
  all, any, type Bool, conjuncts, hasOp, type Int, isConstant, isNode, linear, lt, MAX_WORD, not, subterms, type Term,
} from '../../term/index.ts';
import type { SpecContext } from '../context.ts';
import { CALLER_ID } from '../environment.ts';
import type { Outline } from '../outline.ts';
import { PlainPath } from '../plain-path.ts';
import { premiseLines, type Sketch } from './behaviour-text.ts';
import { conditionsOf } from './conditions.ts';
import { type Effects, effectsOf } from './effects.ts';
import { Entries, type Entry, isText } from './entries.ts';
import { type Paths, pathsOf, type Premises, UnknownCallee } from './paths.ts';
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
  readonly outline: Outline;
  readonly context: SpecContext;
  readonly logic: Logic;
  readonly slotNames: SlotNames;
}

interface Setting extends Premises {
  readonly lines: readonly Phrase[];
  /** The stored strings that are taken to be short. */
  readonly texts: readonly Entry[];
  readonly suffix: string;
  readonly splits: number;
  readonly hasSplitOnAliases: boolean;
}

const MAX_CODELESS = 3;
/** How often a case may be split again: for the sake of its values, and for the sake of its events. */
const MAX_SPLITS = { values: 2, events: 4 };
/** A longer string lies in slots of its own, and is copied by a loop. */
const SHORT_TEXT = 32n;

const termsIn = (phrases: readonly (Phrase | undefined)[]): Term[] => phrases.flatMap((phrase) => phrase?.filter(isTermPart) ?? []);
const valuesOf = ({ changes, results, events = [] }: Effects): Term[] => termsIn([...changes, ...results, ...events.flatMap(({ args }) => args)].map(({ phrase }) => phrase));

function narrowed(setting: Setting, condition: Bool, suffix: string): Setting {
  return { ...setting, conditions: [...setting.conditions, condition], lines: [...setting.lines, ...premiseLines(condition)], suffix: setting.suffix + suffix };
}

/** What to call the case in which a condition holds. */
function labelOf(condition: Bool): string {
  if (!hasOp(condition, 'eq')) return 'case';
  const [form, value] = condition.args as [Int, bigint];
  if (linear(form).atoms.length > 1) return linear(form).atoms.includes(CALLER_ID) ? 'self' : 'same';
  return value === 0n ? 'zero' : value === MAX_WORD ? 'max' : 'case';
}

class Splitter {
  private entries!: Entries;

  constructor(private readonly subject: Subject) {}

  /** Narrows the setting until every path can be followed: callees hold no code, and stored strings are short. */
  private explored(setting: Setting): { setting: Setting; paths: Paths } {
    const { outline, context, logic } = this.subject;
    let paths: Paths;
    try {
      paths = pathsOf(outline, context, setting, logic);
    } catch (error) {
      if (!(error instanceof UnknownCallee) || setting.codeless.length >= MAX_CODELESS || isConstant(error.address)) throw error;
      const found = this.explored({ ...setting, codeless: [...setting.codeless, error.address] });
      const isReached = ({ world, path }: Paths['endings'][number]): boolean => path.holds(lt(0n, world.warmAccounts.read(error.address, path)));
      if (!found.paths.endings.some((ending) => ending.succeeds && isReached(ending))) throw error;
      return found;
    }
    const { invocation: { pre, args }, endings, gap } = paths;
    const entries = (this.entries ??= new Entries(pre.setting.self));
    const touched = [...entries.readIn(endings.flatMap(({ cases }) => cases)), ...endings.flatMap(({ world, path }) => entries.writtenIn(world, path))];
    const texts = [...new Set(touched)].filter((entry) => isText(entry) && !setting.texts.includes(entry));
    if (texts.length === 0 && gap) throw gap;
    if (texts.length === 0) return { setting, paths };
    const stored = outline.entryPoint.kind === 'constructor' ? [] : texts.map((entry) => ({ name: entry, value: entries.read(entry, pre.world, new PlainPath()) }));
    const isStored = gap !== undefined && setting.texts.length === 0 && endings.some(({ world, path }) => entries.writtenIn(world, path).some(isText));
    const given = outline.entryPoint.inputs.flatMap(({ name, type }, i) => (isStored && (type.kind === 'string' || type.kind === 'bytes') ? [{ name, value: args[i] }] : []));
    const limited = [...stored, ...given];
    return this.explored({
      ...setting,
      texts: [...setting.texts, ...texts],
      conditions: [...setting.conditions, ...limited.map(({ value }) => lt((value as Bytes).length, SHORT_TEXT))],
      lines: [...setting.lines, ...limited.map(({ name }) => [name, `.length < ${SHORT_TEXT}`])],
    });
  }

  /** The conditions under which two entries are one, where that makes a difference to the terms. */
  private aliasesIn(terms: readonly Term[], { endings }: Paths): Bool[] {
    const successes = endings.filter(({ succeeds }) => succeeds);
    const written = [...new Set(successes.flatMap(({ world, path }) => this.entries.writtenIn(world, path)))];
    const touched = [...new Set([...written, ...this.entries.readIn(terms)])];
    const nodes = new Set<Term>(subterms(terms));
    const plain = new PlainPath();
    const aliases = written.flatMap((a) => touched.filter((b) => a.space === b.space).map((b) => sameSlot(a.place.slot, b.place.slot, plain)));
    const matters = (alias: Bool): boolean => conjuncts(alias).every((part) => nodes.has(part)) && !successes.every(({ path }) => path.holds(not(alias)));
    return [...new Set(aliases)].filter((alias) => isNode(alias) && matters(alias));
  }

  casesOf(given: Setting): Case[] {
    const { outline, context, slotNames } = this.subject;
    const { setting, paths } = this.explored(given);
    const { invocation, endings } = paths;
    const { entries } = this;
    const successes = endings.filter(({ succeeds }) => succeeds);
    if (endings.length === 0) return [];
    const texts = outline.entryPoint.kind === 'constructor' ? [] : setting.texts;
    const effects = successes.length > 0 ? effectsOf(invocation, context, entries, successes, texts) : undefined;
    const values = effects ? valuesOf(effects) : [];
    const conditions = effects ? conditionsOf(endings, new Set(values)) : { clauses: [], ranges: [] };
    const wording = (): Wording => new Wording(invocation, context, entries, slotNames);

    const aliases = setting.hasSplitOnAliases ? [] : this.aliasesIn([...values, ...conditions.clauses.flat(), ...conditions.ranges.map(({ value }) => value)], paths);
    if (aliases.length > 0 && wording().canSay(aliases)) {
      const next = { ...setting, hasSplitOnAliases: true };
      const label = aliases.length === 1 && labelOf(aliases[0]) === 'self' ? '-self' : '-aliased';
      return [narrowed(next, all(aliases.map(not)), ''), narrowed(next, any(aliases), label)].flatMap((part) => this.casesOf(part));
    }
    const shared = effects?.choices.find((choice, i) => effects.choices.indexOf(choice) < i);
    const split = (setting.splits < MAX_SPLITS.events ? effects?.eventChoice : undefined) ?? (setting.splits < MAX_SPLITS.values ? shared : undefined);
    if (split !== undefined && wording().canSay([split])) {
      const [next, special] = [{ ...setting, splits: setting.splits + 1 }, hasOp(split, 'not') ? not(split) : split];
      return [narrowed(next, not(special), ''), narrowed(next, special, `-${labelOf(special)}`)].flatMap((part) => this.casesOf(part));
    }
    const isLimited = setting.lines.some((line) => line.length > 1);
    return [{
      suffix: setting.suffix,
      notes: isLimited ? [`This covers only strings shorter than ${SHORT_TEXT} bytes. Longer ones are copied by a loop.`] : [],
      sketch: () => ({ invocation, wording: wording(), premises: setting.lines, codeless: setting.codeless, conditions, effects }),
    }];
  }
}

export function casesOf(subject: Subject): Case[] {
  return new Splitter(subject).casesOf({ conditions: [], codeless: [], lines: [], texts: [], suffix: '', splits: 0, hasSplitOnAliases: false });
}
