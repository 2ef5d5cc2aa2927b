// A behaviour's names and conditions in the state where its call begins.
import { InputError } from '../../../base/input-error.ts';
import { type Span, textOf } from '../../../base/span.ts';
import { fits, unknownValue } from '../../../contract/abi-encoding.ts';
import { parseValueType } from '../../../contract/abi.ts';
import type { AbiType } from '../../../contract/contract.ts';
import { isValueType } from '../../../contract/storage-layout.ts';
import { areEqual, isTerm, rangeOf, type Value } from '../../../contract/values.ts';
import { type Path, STATED, type World } from '../../../kernel/evm/index.ts';
import type { Obligation } from '../../../kernel/proof/index.ts';
import {
  all,
  and,
  any,
  type Bool,
  implies,
  inRange,
  type Int,
  ne,
  not,
  variable,
} from '../../../kernel/term/index.ts';
import { type Cell, keyCell, readCell, stateVocabulary } from '../cells.ts';
import type { SpecContext } from '../context.ts';
import { Evaluator } from '../evaluate.ts';
import type { AccountSource, Party } from '../scene.ts';
import { type Defined, type Definedness, isDefinedBy, Scope } from '../scope.ts';
import type { Expression, Identifier, Rewrite, TypeName } from '../syntax.ts';
import { typeOf } from '../text-widths.ts';
import { typeNamed, valueTypeNamed } from '../types.ts';
import type { ListedEntry, Outline } from './outline.ts';

/** A line of the spec as a condition. */
export interface Line extends Defined<Bool> {
  readonly text: string;
  readonly span: Span;
}

export interface PreStateSource {
  readonly path: Path;
  readonly accounts: AccountSource;
  readonly self: Party;
  /** The arguments and the environment. */
  readonly given: Scope;
}

export const isDefined = (checks: readonly Definedness[]): Bool =>
  all(checks.map(({ holds }) => holds));

export function definedness(checks: readonly Definedness[]): Obligation[] {
  return checks.map(({ holds, problem, span }) => ({
    holds,
    span,
    statement: `\`${textOf(span)}\` ${problem}`,
    isDefinedness: true,
  }));
}

/** Lines that must all hold have a meaning if each has one, or if one that has is false. */
export function linesDefined(lines: readonly Line[]): Obligation[] {
  const oneIsFalse = any(lines.map(({ value, checks }) => and(isDefined(checks), not(value))));
  return definedness(
    lines
      .flatMap(({ checks }) => checks)
      .map((check) => ({ ...check, holds: any([oneIsFalse, check.holds]) })),
  );
}

/** klab gives no range to any other type, not even to `uint`. */
const isKnownToKlab = (type: TypeName): boolean =>
  type.kind === 'named' &&
  /\d$|^(address|bool)$/.test(type.name) &&
  parseValueType(type.name) !== undefined;

export class PreState {
  readonly scope: Scope;
  readonly evaluator: Evaluator;
  /** The names that stand for a value of the state, with where they were read. */
  readonly patterns = new Map<string, Rewrite>();
  private readonly parties = new Map<string, Party>();
  private readonly cells = new Map<ListedEntry, Defined<Cell>>();

  constructor(
    readonly outline: Outline,
    private readonly context: SpecContext,
    readonly setting: PreStateSource,
  ) {
    const state = stateVocabulary(
      () => setting.self,
      (name) => this.partyNamed(name),
      () => this.world,
    );
    this.scope = new Scope(setting.given, [state, ...context.vocabularies]);
    this.evaluator = new Evaluator(this.scope, setting.path);
    this.declareNames();
    for (const name of outline.types.keys()) this.partyNamed(name);
  }

  /**
   * The same again, for a later point of a path. What is computed on demand must not be shared with
   * other paths.
   */
  again(): PreState {
    return new PreState(this.outline, this.context, this.setting);
  }

  get world(): World {
    return this.setting.accounts.world;
  }

  /** The spec's accounts, its own contract first. */
  get allParties(): Party[] {
    return [this.setting.self, ...this.parties.values()];
  }

  declaredType(name: string): AbiType | undefined {
    const type = this.outline.types.get(name);
    return type && (!this.context.isKlab || isKnownToKlab(type)) ? typeNamed(type) : undefined;
  }

  private declareNames(): void {
    const { outline, scope } = this;
    const free = (name: string): Defined => {
      const type = this.declaredType(name);
      return { value: type ? unknownValue(type, name) : variable(name), checks: [], type };
    };
    const finals = new Set([...outline.finals].map((final) => textOf(final.span)));
    const undeclared = this.context.isKlab
      ? [...outline.mentioned].filter(
          (name) => /^[A-Z]/.test(name) && !isDefinedBy(this.context.vocabularies, name),
        )
      : [];
    for (const name of [...outline.types.keys(), ...undeclared])
      if (!scope.has(name) && !finals.has(name)) scope.defer(name, () => free(name));
    bindDefinitions(scope, outline.definitions, this.evaluator);
    for (const rewrite of [
      ...outline.entries.filter(({ binders }) => binders.length === 0),
      ...outline.behaviour.balances,
    ]) {
      const { before } = rewrite;
      if (before.kind !== 'name' || outline.isGiven(before.name) || this.patterns.has(before.name))
        continue;
      this.patterns.set(before.name, rewrite);
      scope.defer(before.name, () => {
        // A key that needs the name itself leaves it free, and the line becomes an equation.
        scope.defer(before.name, () => {
          this.patterns.delete(before.name);
          return free(before.name);
        });
        const read = this.initialValue(rewrite);
        return this.patterns.has(before.name) ? read : scope.lookUp(before.name)!;
      });
    }
  }

  partyNamed(name: string): Party | undefined {
    const { types, behaviour } = this.outline;
    const type = types.get(name);
    const block = behaviour.storage.find(({ account }) => account?.name === name);
    if (name === 'ACCT_ID') return this.setting.self;
    if (type?.kind !== 'named' || !type.holds || (this.context.isKlab && !block)) return undefined;
    if (!this.parties.has(name)) {
      const contract =
        type.holds.name === 'EOA'
          ? undefined
          : this.context.findContract(type.holds.name, type.holds.span);
      if (contract?.runtime.bytes.length === 0)
        throw new InputError(
          `${contract.name} has no code; name a contract that can be deployed`,
          type.holds.span,
        );
      const address = this.evaluator.isolated((own) =>
        own.int({ kind: 'name', name, span: type.span }),
      ).value;
      this.setting.path.assume(inRange(address, rangeOf(valueTypeNamed(type))), STATED);
      if (!this.parties.has(name))
        this.parties.set(
          name,
          this.setting.accounts.party(name, address, contract, block?.creates),
        );
    }
    return this.parties.get(name);
  }

  partyOf(account: Identifier | undefined): Party {
    const party = account ? this.partyNamed(account.name) : this.setting.self;
    if (!party)
      throw new InputError(
        `say which code \`${account!.name}\` holds, under \`for all\`: \`${account!.name} : address SomeContract\``,
        account!.span,
      );
    return party;
  }

  cellOf(entry: ListedEntry, scope = this.scope): Defined<Cell> {
    const compute = (): Defined<Cell> =>
      this.evaluator.isolated(
        (own) => keyCell(entry.key, this.partyOf(entry.block.account), () => this.world, own),
        scope,
      );
    if (scope !== this.scope) return compute();
    if (!this.cells.has(entry)) this.cells.set(entry, compute());
    return this.cells.get(entry)!;
  }

  private definedAddress(account: Identifier | undefined): Defined<Int> {
    return this.evaluator.isolated((own) =>
      account ? own.int({ kind: 'name', ...account }) : this.setting.self.address,
    );
  }

  addressOf(account: Identifier | undefined): Int {
    return this.definedAddress(account).value;
  }

  /** What a storage or balance line speaks of, in a world. */
  valueIn(
    world: () => World,
    rewrite: Rewrite,
    path = this.setting.path,
    scope = this.scope,
  ): Defined<Value> {
    if (!('block' in rewrite)) {
      const { value: address, checks } = this.definedAddress(
        (rewrite as { account?: Identifier }).account,
      );
      return { value: world().balances.read(path.simplify(address), path), checks };
    }
    const { value: cell, checks } = this.cellOf(rewrite as ListedEntry, scope);
    return {
      value: this.evaluator.located(rewrite.span, () => readCell(cell, world(), path)),
      checks,
      type: cell.place.type,
    };
  }

  private initialValue(rewrite: Rewrite): Defined<Value> {
    return this.valueIn(() => this.world, rewrite);
  }

  private line(span: Span, condition: (evaluator: Evaluator) => Bool, text = textOf(span)): Line {
    return {
      ...this.evaluator.isolated((own) => own.located(span, () => condition(own))),
      span,
      text,
    };
  }

  private typeLine(name: string, { span }: TypeName): Line[] {
    const type = this.declaredType(name);
    const bound = this.scope.lookUp(name);
    if (!type || !bound) return [];
    const { path } = this.setting;
    const value = bound.value as Value;
    const isNoPrecompile =
      this.context.isKlab && type.kind === 'address'
        ? not(inRange(value as Int, { lo: 1n, hi: 9n }))
        : true;
    return [
      this.line(
        span,
        () =>
          and(
            isValueType(type) || !isTerm(value) ? fits(type, value, path) : false,
            isNoPrecompile,
          ),
        `${name} : ${textOf(span)}`,
      ),
    ];
  }

  /**
   * A key needs a meaning only where the call succeeds, and elsewhere one without it assumes
   * nothing. A `failure` has no such place.
   */
  private equation(read: Defined<Value>, before: Expression, evaluator: Evaluator): Bool {
    const value =
      this.outline.behaviour.kind === 'failure' && !this.context.isKlab
        ? evaluator.use(read)
        : read.value;
    return implies(
      this.context.isKlab || isDefined(read.checks),
      areEqual(value, evaluator.valueAs(read.type, before), this.setting.path),
    );
  }

  /** The types, the left sides of storage and balances, and the `if` lines. */
  premises(): Line[] {
    const { behaviour, entries, types } = this.outline;
    const rewrites = [
      ...entries.filter(({ binders }) => binders.length === 0),
      ...behaviour.balances,
    ];
    const reads = new Map(rewrites.map((rewrite) => [rewrite, this.initialValue(rewrite)]));
    for (const name of this.patterns.keys()) this.scope.lookUp(name);
    const equations = rewrites
      .filter(
        (rewrite) =>
          rewrite.before.kind !== 'wildcard' &&
          !(rewrite.before.kind === 'name' && this.patterns.get(rewrite.before.name) === rewrite),
      )
      .map((rewrite) =>
        this.line(rewrite.span, (own) => this.equation(reads.get(rewrite)!, rewrite.before, own)),
      );
    return [
      ...[...types].flatMap(([name, type]) => this.typeLine(name, type)),
      ...equations,
      ...this.klabDistinctKeys(),
      ...behaviour.assumptions.map((expression) =>
        this.line(expression.span, (own) => own.bool(expression)),
      ),
    ];
  }

  private klabDistinctKeys(): Line[] {
    if (!this.context.assumesDistinctKeys) return [];
    const cells = this.outline.entries.map((entry) => ({ entry, ...this.cellOf(entry).value }));
    return cells.flatMap((a, i) =>
      cells
        .slice(0, i)
        .filter((b) => a.party === b.party && a.place.offset === b.place.offset)
        .map((b) => this.line(a.entry.span, () => ne(a.place.slot, b.place.slot))),
    );
  }

  /** The `iff` lines. */
  conditions(): Line[] {
    return (this.outline.behaviour.iff ?? []).map(({ expression, range }) =>
      range
        ? this.line(
            expression.span,
            (own) => inRange(own.int(expression), rangeOf(valueTypeNamed(range))),
            `${textOf(expression.span)} in range ${textOf(range.span)}`,
          )
        : this.line(expression.span, (own) => own.bool(expression)),
    );
  }
}

/** Binds the names of a `where` section, each computed in `scope` when it is first used. */
export function bindDefinitions(
  scope: Scope,
  definitions: ReadonlyMap<string, Expression>,
  evaluator: Evaluator,
): void {
  for (const [name, definition] of definitions) {
    let depth = 0;
    scope.defer(name, () => {
      // One more round is not yet a cycle: a key may need a definition that needs the key's own
      // value.
      if (++depth > 2)
        throw new InputError(`\`${name}\` is defined in terms of itself`, definition.span);
      try {
        return {
          ...evaluator.isolated((own) => own.reference(definition), scope),
          type: typeOf(definition, scope),
        };
      } finally {
        depth--;
      }
    });
  }
}
