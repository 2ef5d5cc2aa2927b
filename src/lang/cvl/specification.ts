// A spec file with all that it imports.
import { InputError } from '../../base/input-error.ts';
import { type SourceFile, type Span, textOf } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { parseCvl } from './parse/parse.ts';
import type { Entry, Expression, Item, ItemOf, Preserved } from './syntax.ts';

export type GoalSyntax = ItemOf<'rule' | 'invariant'>;

/** Reads the file that an `import` in another names. */
export type Importer = (path: string, at: Span) => SourceFile;

const keyOf = ({ pattern }: Preserved): string =>
  pattern ? textOf(pattern.span).replace(/\s+/g, ' ') : '';

/** The name that an expression is, or is an entry of. */
function rootOf(expression: Expression): string | undefined {
  if (expression.kind === 'index') return rootOf(expression.object);
  if (expression.kind === 'group') return rootOf(expression.items[0]);
  return expression.kind === 'name' ? expression.name : undefined;
}

function unsignedSummandsIn(syntax: unknown): string[] {
  if (typeof syntax !== 'object' || syntax === null) return [];
  const part = syntax as Expression;
  const own = part.kind === 'quantifier' && part.word === 'usum' ? rootOf(part.body) : undefined;
  return [own ?? [], ...Object.values(syntax).map(unsignedSummandsIn)].flat();
}

/** The items of a spec and of its imports, by name. The spec's own overrides take the place of others. */
export class Specification {
  readonly items: readonly Item[];
  readonly entries: readonly Entry[];
  /** The rules and invariants to be checked: its own, and those that it `use`s. */
  readonly goals: readonly GoalSyntax[];
  /** The names whose entries a `usum` adds up. */
  readonly unsignedSummands: ReadonlySet<string>;
  private readonly own: readonly Item[];

  constructor(file: SourceFile, importer: Importer, cache?: boolean) {
    const files = new Map<string, Item[]>();
    const read = (source: SourceFile): void => {
      if (files.has(source.path)) return;
      files.set(source.path, parseCvl(source, cache));
      for (const item of files.get(source.path)!)
        if (item.kind === 'import') read(importer(item.path, item.span));
    };
    read(file);
    this.own = files.get(file.path)!;
    this.items = [...files.values()]
      .flat()
      .filter((item) => !('isOverride' in item && item.isOverride) || this.own.includes(item));
    this.unsignedSummands = new Set(unsignedSummandsIn(this.items));
    this.entries = this.all('methods').flatMap(({ entries }) => entries);
    this.goals = this.own.flatMap((item) => {
      if (item.kind === 'use') return this.used(item);
      return item.kind === 'rule' || item.kind === 'invariant' ? item : [];
    });
    const twin = this.goals.find(
      ({ name }, i) => this.goals.findIndex((other) => other.name.name === name.name) < i,
    );
    if (twin)
      throw new InputError(
        `there is already a rule or invariant named ${twin.name.name}`,
        twin.name.span,
      );
  }

  all<K extends Item['kind']>(kind: K): ItemOf<K>[] {
    return this.items.filter((item): item is ItemOf<K> => item.kind === kind);
  }

  /** The spec's own come first. */
  named<K extends 'ghost' | 'definition' | 'function' | 'using' | 'sort' | 'rule' | 'invariant'>(
    kind: K,
    name: string,
  ): ItemOf<K>[] {
    return this.all(kind).filter((item) => (item as ItemOf<'sort'>).name.name === name);
  }

  /** An invariant as it is checked, with what a `use` changes in it. */
  invariant(name: string): ItemOf<'invariant'> | undefined {
    const checked = this.goals.find(
      (goal): goal is ItemOf<'invariant'> => goal.kind === 'invariant' && goal.name.name === name,
    );
    return checked ?? this.named('invariant', name).at(0);
  }

  /** The same with further items, but for the same goals. */
  with(items: readonly Item[]): Specification {
    return Object.assign(Object.create(this) as Specification, {
      items: [...this.items, ...items],
    });
  }

  private used({ name, isBuiltIn, filters, preserved, span }: ItemOf<'use'>): GoalSyntax {
    if (isBuiltIn)
      return {
        kind: 'rule',
        name,
        isBuiltIn,
        filters: filters ?? [],
        parameters: [],
        body: [],
        span,
      };
    const known = [...this.all('rule'), ...this.all('invariant')];
    const goal = known.find((other) => other.name.name === name.name);
    if (!goal)
      throw new InputError(
        `no imported spec has \`${name.name}\`.${didYouMean(
          name.name,
          known.map((other) => other.name.name),
        )}`,
        name.span,
      );
    const changed = { ...goal, filters: filters ?? goal.filters };
    if (changed.kind === 'rule') return changed;
    const kept = changed.preserved.filter((block) =>
      preserved.every((other) => keyOf(other) !== keyOf(block)),
    );
    return { ...changed, preserved: [...preserved, ...kept] };
  }
}
