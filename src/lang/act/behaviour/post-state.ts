// What a behaviour says about the state after a call that succeeds.
import { InputError } from '../../../base/input-error.ts';
import { type Span, textOf } from '../../../base/span.ts';
import { fits } from '../../../contract/abi-encoding.ts';
import type { AbiType } from '../../../contract/contract.ts';
import { linkedBytes } from '../../../contract/deployed-code.ts';
import { isValueType } from '../../../contract/storage-layout.ts';
import { placesAt } from '../../../contract/storage-lookup.ts';
import { describePlace, isInItsArray } from '../../../contract/storage-place.ts';
import { areEqual, formatValue, rangeOf, type Value } from '../../../contract/values.ts';
import { restsOnUnexplained, Stuck, type World } from '../../../kernel/evm/index.ts';
import type { ClaimPath, Explanation, TraceStep } from '../../../kernel/proof/index.ts';
import {
  and,
  type Bool,
  ge,
  HASH_GAP,
  implies,
  inRange,
  type Int,
  isConstant,
  isNode,
  lt,
  placeholder,
  variable,
} from '../../../kernel/term/index.ts';
import type { SpecContext } from '../context.ts';
import { bindKey, Evaluator } from '../evaluate.ts';
import { namesIn } from '../names.ts';
import type { Party, Scene } from '../scene.ts';
import { type Defined, Scope } from '../scope.ts';
import type { Binder, Expression, Rewrite } from '../syntax.ts';
import type { DataType } from '../text-widths.ts';
import { valueTypeNamed } from '../types.ts';
import {
  balanceFrame,
  type Changeable,
  type FrameCheck,
  keysInLayout,
  keysMatching,
  storageFrame,
  writesTo,
} from './frame.ts';
import type { ListedEntry } from './outline.ts';
import { bindDefinitions, definedness, type PreState } from './pre-state.ts';

/** The most keys of a line that a replay tries one by one. */
const MAX_TRIED_KEYS = 4096n;

/** Whether a key uses the name only as a whole index, so that a slot tells its value. */
function isPlainIn(key: Expression, name: string): boolean {
  if (key.kind === 'index')
    return (
      isPlainIn(key.object, name) &&
      (key.index.kind === 'name' || !namesIn([key.index]).includes(name))
    );
  return key.kind !== 'member' || isPlainIn(key.object, name);
}

/** Where two values must be equal, and how a difference is told. */
interface Comparison {
  readonly guard?: Bool;
  readonly type?: AbiType;
  readonly explain: (trace: readonly TraceStep[]) => Explanation & { subject?: string };
}

export class PostState {
  /** The names of the pre-state, and those of final values. */
  readonly scope: Scope;
  readonly evaluator: Evaluator;

  constructor(
    readonly pre: PreState,
    readonly context: SpecContext,
    readonly world: World,
    readonly path: ClaimPath,
  ) {
    this.scope = new Scope(pre.scope);
    this.evaluator = new Evaluator(this.scope, path);
    bindDefinitions(this.scope, pre.outline.definitions, this.evaluator);
  }

  /** A value, once it has been shown to be defined wherever `guard` holds. */
  defined<T>({ value, checks }: Defined<T>, guard: Bool = true): T {
    for (const obligation of definedness(checks))
      this.path.require({ ...obligation, holds: implies(guard, obligation.holds) });
    return value;
  }

  evaluate<T>(compute: (evaluator: Evaluator) => T): T {
    return this.defined(this.evaluator.isolated(compute));
  }

  /**
   * Binds an expression that is a new name for a final value. True if it is that or `_`, and so
   * expects nothing.
   */
  accepts(expression: Expression, actual: () => Value, actualType?: DataType): boolean {
    if (expression.kind !== 'name' || !this.pre.outline.finals.has(expression))
      return expression.kind === 'wildcard';
    const [value, type] = [actual(), this.pre.declaredType(expression.name)];
    this.scope.bind(expression.name, value, [], actualType ?? type);
    const { name, span } = expression;
    if (type)
      this.path.require({
        holds: this.evaluator.located(span, () => fits(type, value, this.path)),
        statement: `${name} fits its type`,
        span,
      });
    return true;
  }

  requireEqual(expected: Value, actual: Value, span: Span, shown: Comparison): void {
    const { path } = this;
    path.require({
      holds: implies(
        shown.guard ?? true,
        this.evaluator.located(span, () => areEqual(actual, expected, path)),
      ),
      statement: textOf(span).replace(/\s*\\?\s+/g, ' '),
      span,
      explain: (trace) => {
        const { subject, ...rest } = shown.explain(trace);
        const text = (value: Value): string =>
          `${subject ? `${subject} = ` : ''}${formatValue(value, shown.type, path)}`;
        return { expected: text(expected), actual: text(actual), ...rest };
      },
    });
  }

  private get rewrites(): Rewrite[] {
    return [...this.pre.outline.entries, ...this.pre.outline.behaviour.balances];
  }

  bindFinalState(): void {
    for (const rewrite of this.rewrites) {
      if (!rewrite.after || (rewrite as ListedEntry).binders?.length) continue;
      const type =
        'block' in rewrite ? this.pre.cellOf(rewrite as ListedEntry).value.place.type : undefined;
      this.accepts(
        rewrite.after,
        () => this.defined(this.pre.valueIn(() => this.world, rewrite, this.path)),
        type,
      );
    }
  }

  /**
   * A scope in which each binder of a line is one arbitrary value, or with no label a pattern, and
   * the condition that these are in range.
   */
  private anyKeys(
    binders: readonly Binder[],
    label: string | undefined,
    outer: Scope,
  ): { scope: Scope; guard: Bool } {
    const scope = new Scope(outer);
    const guard = and(
      ...binders.map((binder) => {
        const range = 'below' in binder ? undefined : rangeOf(valueTypeNamed(binder.type));
        const key =
          label === undefined
            ? placeholder(range ?? { lo: 0n, hi: HASH_GAP - 1n })
            : variable(`${binder.variable.name}${label}`, range);
        const isInRange = this.inDomain(binder, key, scope);
        this.path.name(key, binder.variable.name);
        bindKey(scope, binder, key);
        return isInRange;
      }),
    );
    return { scope, guard };
  }

  private inDomain(binder: Binder, key: Int, scope: Scope): Bool {
    if (!('below' in binder)) return inRange(key, rangeOf(valueTypeNamed(binder.type)));
    return and(
      ge(key, 0n),
      lt(key, this.defined(this.evaluator.isolated((own) => own.int(binder.below), scope))),
    );
  }

  /**
   * A definition may use the names that a line for many keys binds, so none of those can mean
   * something else outside the line.
   */
  private refuseCapture({ binders, key, before, after }: ListedEntry): void {
    const { definitions } = this.pre.outline;
    const bound = [
      ...binders.map(({ variable: own }) => own),
      ...(before.kind === 'name' ? [before] : []),
    ];
    const used = namesIn([key, after]).flatMap((name) =>
      namesIn([definitions.get(name)], definitions),
    );
    const captured = bound.find(
      ({ name }) =>
        definitions.has(name) || (used.includes(name) && this.scope.names().includes(name)),
    );
    if (captured)
      throw new InputError(
        `\`${captured.name}\` has another meaning in this spec, which a \`where\` line uses; choose another name here`,
        captured.span,
      );
  }

  private requireRewrite(rewrite: Rewrite, position: number): void {
    const { pre, path } = this;
    const { before, after, span } = rewrite;
    const entry = 'block' in rewrite ? (rewrite as ListedEntry) : undefined;
    const isQuantified = entry !== undefined && entry.binders.length > 0;
    const { scope, guard: isKey } = isQuantified
      ? this.anyKeys(entry.binders, ` #${position}`, this.scope)
      : { scope: this.scope, guard: true };
    const place =
      entry && this.defined(pre.cellOf(entry, isQuantified ? scope : undefined), isKey).place;
    const guard = and(isKey, !isQuantified || isInItsArray(place!));
    const valueIn = (world: World): Value =>
      this.defined(
        pre.valueIn(() => world, rewrite, path, isQuantified ? scope : undefined),
        guard,
      );
    if (isQuantified) {
      this.refuseCapture(entry);
      if (
        before.kind === 'name' &&
        !pre.outline.isGiven(before.name) &&
        !pre.patterns.has(before.name)
      )
        scope.bind(before.name, valueIn(pre.world), [], place?.type);
      else if (before.kind !== 'wildcard')
        throw new InputError(
          'for many keys at once, the value before is a new name or `_`; put conditions on it under `if`',
          before.span,
        );
      if (after && pre.outline.finals.has(after))
        throw new InputError(
          'for many keys at once, the value after is an expression or `_`',
          after.span,
        );
      bindDefinitions(scope, pre.outline.definitions, this.evaluator);
    }
    if (after && (after.kind === 'wildcard' || pre.outline.finals.has(after))) return;
    const expected = after
      ? this.defined(
          this.evaluator.isolated((own) => own.valueAs(place?.type, after), scope),
          guard,
        )
      : valueIn(pre.world);
    this.requireEqual(expected, valueIn(this.world), span, {
      guard,
      type:
        place && (isValueType(place.type) || place.type.kind === 'string') ? place.type : undefined,
      explain: (trace) => ({
        subject: place && describePlace(place, (key, type) => formatValue(key, type, path)),
        source:
          (place && this.context.sources.lastSource(trace, writesTo(place.slot, path))) ??
          this.context.sources.lastSource(trace),
      }),
    });
  }

  private everyKey(binder: Binder, scope: Scope): Int[] {
    const { count, at } = this.evaluator.isolated((own) => own.domain(binder), scope).value;
    const known = this.path.constantOf(count, 'the number of keys');
    if (known > MAX_TRIED_KEYS)
      throw new Stuck('a line has too many keys to tell whether it lists a slot');
    return Array.from({ length: Number(known) }, (_, i) => at(BigInt(i)));
  }

  /**
   * The instances of an entry that may be the given slot. Those of a line for many keys are found
   * from the slot's structure.
   */
  private instancesAt(
    entry: ListedEntry,
    slot: Int,
    [binder, ...inner] = entry.binders,
    outer = this.pre.scope,
  ): Changeable[] {
    if (!binder) {
      const { place } = this.pre.cellOf(entry, outer).value;
      return [{ place, applies: isInItsArray(place) }];
    }
    const probe = this.anyKeys([binder, ...inner], undefined, outer).scope;
    const index = probe.lookUp(binder.variable.name)!.value as Int;
    const { place, party } = this.pre.cellOf(entry, probe).value;
    const places = placesAt(party.contract?.storage ?? [], slot, this.path).filter(
      ({ steps }) => steps[0] === place.steps[0],
    );
    const found = isNode(index)
      ? [
          ...keysMatching(
            place.slot,
            slot,
            index,
            isValueType(place.type) ? 256 / place.type.bits : 1,
          ),
          ...keysInLayout(place, places, index),
        ]
      : [];
    if (this.path.isReplay && isConstant(slot) && restsOnUnexplained(slot))
      throw new Stuck(
        `it cannot be told whether the literal slot 0x${slot.toString(16)} is listed`,
      );
    // A key that is missed fails a proof, but would let a replay blame a slot that is listed.
    const isInLayout =
      party.contract?.storage?.some(({ name }) => name === place.steps[0]) === true;
    const isUnexplained = (): boolean =>
      placesAt(party.contract?.storage ?? [], slot, this.path).length === 0;
    const mayBeMissed = (): boolean =>
      places.length > 0
        ? !isPlainIn(entry.key, binder.variable.name)
        : !isInLayout || (!isValueType(place.type) && isUnexplained());
    if (this.path.isReplay && mayBeMissed()) found.push(...this.everyKey(binder, outer));
    return [...new Set(found)].flatMap((key) => {
      const instances = this.instancesAt(
        entry,
        slot,
        inner,
        bindKey(new Scope(outer), binder, key),
      );
      return instances.map((instance) => ({
        ...instance,
        applies: and(instance.applies, this.inDomain(binder, key, outer)),
      }));
    });
  }

  private changingEntries(party: Party): ListedEntry[] {
    return this.pre.outline.entries.filter((entry) => {
      if (!entry.after) return false;
      const { value: cell } = this.pre.cellOf(
        entry,
        entry.binders.length > 0
          ? this.anyKeys(entry.binders, undefined, this.pre.scope).scope
          : undefined,
      );
      if (
        !isValueType(cell.place.type) &&
        cell.place.type.kind !== 'bytes' &&
        cell.place.type.kind !== 'string'
      ) {
        throw new InputError(
          'list the members or elements that change, each on a line of its own or with `forall`',
          entry.key.span,
        );
      }
      return cell.party.index === party.index && cell.space === 'storage';
    });
  }

  private requireDeployed({ contract, index, name }: Party, scene: Scene, span: Span): void {
    const { code } = this.world.accounts[index];
    const linking = {
      ...scene.linkingIn(code, name, contract!, this.path),
      immutable: ({ offsets }: { offsets: readonly number[] }) =>
        code.bytes.load(BigInt(offsets[0]), this.path),
    };
    const holds = code.bytes.equals(linkedBytes(contract!, contract!.runtime, linking), this.path);
    this.path.require({ holds, statement: `${name} holds the code of ${contract!.name}`, span });
  }

  requireState(scene: Scene): void {
    const { pre, path, world } = this;
    const { behaviour } = pre.outline;
    this.rewrites.forEach((rewrite, position) => this.requireRewrite(rewrite, position));
    const check: FrameCheck = {
      before: pre.world,
      after: world,
      path,
      span: behaviour.span,
      sources: this.context.sources,
    };
    for (const party of scene.parties.filter(({ contract }) => contract)) {
      const entries = this.changingEntries(party);
      const { isDestroyed, isNew } = world.accounts[party.index];
      // An account from earlier in the transaction is removed only after the call that the
      // behaviour speaks of.
      const isFromEarlierCall = isNew && !pre.world.accounts[party.index].code.isEmpty;
      path.require({
        holds: !isDestroyed || isFromEarlierCall,
        statement: `${party.name} is not destroyed`,
        span: behaviour.span,
      });
      if (pre.world.accounts[party.index].code.isEmpty)
        this.requireDeployed(party, scene, behaviour.span);
      for (const obligation of storageFrame(
        party,
        (slot) => entries.flatMap((entry) => this.instancesAt(entry, slot)),
        check,
      ))
        path.require(obligation);
    }
    const isCreated = ({ index }: Party): boolean =>
      scene.parties.some((other) => other.contract && other.index === index);
    for (const party of scene.parties.filter((declared) => !isCreated(declared)))
      path.require({
        holds: world.accounts[party.index].code.isEmpty,
        statement: `${party.name} stays without code`,
        span: behaviour.span,
      });
    const changing = behaviour.balances
      .filter(({ after }) => after)
      .map(({ account }) => pre.addressOf(account));
    for (const obligation of balanceFrame(changing, check)) path.require(obligation);
  }

  requirePostconditions(): void {
    const { path } = this;
    for (const condition of this.pre.outline.behaviour.postconditions) {
      path.require({
        holds: this.evaluate((own) => own.bool(condition)),
        statement: textOf(condition.span),
        span: condition.span,
        explain: (trace) => ({
          actual: valuesIn(condition, this.scope, path),
          source: this.context.sources.lastSource(trace),
        }),
      });
    }
  }
}

/** `a = 1, b = 2` for the bound names in an expression of a replay. */
export function valuesIn(
  expression: Expression,
  scope: Scope,
  path: ClaimPath,
): string | undefined {
  const evaluator = new Evaluator(scope, path);
  const names = [...new Set(namesIn([expression]))].filter((name) => scope.has(name));
  return (
    names
      .map(
        (name) =>
          `${name} = ${formatValue(evaluator.value({ kind: 'name', name, span: expression.span }), undefined, path)}`,
      )
      .join(', ') || undefined
  );
}
