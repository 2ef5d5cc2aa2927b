// What a behaviour says about the state after a call that succeeds.
import { InputError } from '../../base/input-error.ts';
import { type Span, textOf } from '../../base/span.ts';
import { fits } from '../../contract/abi-encoding.ts';
import { Blame, SENDS } from '../../contract/blame.ts';
import type { AbiType } from '../../contract/contract.ts';
import { linkedBytes } from '../../contract/deployed-code.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { placesAt } from '../../contract/storage-lookup.ts';
import { describePlace, isInItsArray } from '../../contract/storage-place.ts';
import { areEqual, formatValue, rangeOf, type Value } from '../../contract/values.ts';
import { restsOnUnexplained, Stuck, type World } from '../../kernel/evm/index.ts';
import type { ClaimPath, Explanation, RunSoFar } from '../../kernel/proof/index.ts';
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
} from '../../kernel/term/index.ts';
import { type Change, type Expected, isBalance } from '../../spec/behaviour.ts';
import type { Context } from '../../spec/context.ts';
import type { DataType } from '../../spec/data-types.ts';
import { bindKey, Evaluator } from '../../spec/evaluate.ts';
import { type Binder, type Expr, mentionsOf, partsIn } from '../../spec/expression.ts';
import { type Defined, definedness, Scope } from '../../spec/scope.ts';
import type { Party, Scene } from '../scene.ts';
import { valuesIn } from '../shown-values.ts';
import {
  balanceFrame,
  type Changeable,
  type FrameCheck,
  keysInLayout,
  keysMatching,
  storageFrame,
} from './frame.ts';
import type { PreState } from './pre-state.ts';

/** The most keys of a line that a replay tries one by one. */
const MAX_TRIED_KEYS = 4096n;

/** Whether a place uses the variable only as a whole index, so that a slot tells its value. */
const isPlainIn = (place: Expr, name: string): boolean =>
  partsIn([place]).every(
    (part) =>
      part.kind !== 'index' || part.index.kind === 'variable' || !mentionsOf(part.index).has(name),
  );

/** Where two values must be equal, and how a difference is told. */
interface Comparison {
  readonly guard?: Bool;
  readonly type?: AbiType;
  readonly explain: (run: RunSoFar) => Explanation & { subject?: string };
}

export class PostState {
  /** The names of the pre-state, and those of final values. */
  readonly scope: Scope;
  readonly evaluator: Evaluator;
  readonly context: Context;

  constructor(
    readonly pre: PreState,
    readonly world: World,
    readonly path: ClaimPath,
  ) {
    this.context = pre.context;
    this.scope = new Scope(pre.evaluator.scope);
    this.evaluator = new Evaluator(this.scope, path, pre.evaluator.outlook);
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

  /** Gives a final value to the name that a result has for it, if any. */
  bindFinal(expected: Expected, actual: () => Value, actualType?: DataType): void {
    if (expected.kind !== 'open' || expected.name === undefined) return;
    const { name, type, span } = expected;
    const value = actual();
    this.scope.bind(name, value, actualType ?? type);
    if (!type) return;
    const holds = this.evaluator.located(span, () => fits(type, value, this.path));
    this.path.require({ holds, statement: `${name} fits its type`, span });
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
      explain: (run) => {
        const { subject, ...rest } = shown.explain(run);
        const text = (value: Value): string =>
          `${subject ? `${subject} = ` : ''}${formatValue(value, shown.type, path)}`;
        return { expected: text(expected), actual: text(actual), ...rest };
      },
    });
  }

  bindFinalState(): void {
    const { pre, path, world } = this;
    for (const change of pre.behaviour.changes) {
      if (!change.after || change.binders.length > 0) continue;
      const type = isBalance(change) ? undefined : pre.cellOf(change).value.place.type;
      this.bindFinal(
        change.after,
        () => this.defined(pre.valueIn(() => world, change, path)),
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
        const range = 'below' in binder ? undefined : rangeOf(binder.type);
        const key =
          label === undefined
            ? placeholder(range ?? { lo: 0n, hi: HASH_GAP - 1n })
            : variable(`${binder.name}${label}`, range);
        const isInRange = this.inDomain(binder, key, scope);
        this.path.name(key, textOf(binder.span));
        bindKey(scope, binder, key);
        return isInRange;
      }),
    );
    return { scope, guard };
  }

  private inDomain(binder: Binder, key: Int, scope: Scope): Bool {
    if (!('below' in binder)) return inRange(key, rangeOf(binder.type));
    return and(
      ge(key, 0n),
      lt(key, this.defined(this.evaluator.isolated((own) => own.int(binder.below), scope))),
    );
  }

  private requireChange(change: Change, position: number): void {
    const { pre, path } = this;
    const { binders, before, after, span } = change;
    const { scope, guard: isKey } = this.anyKeys(binders, ` #${position}`, this.scope);
    const place = isBalance(change)
      ? undefined
      : this.defined(pre.cellOf(change, scope), isKey).place;
    const guard = and(isKey, binders.length === 0 || isInItsArray(place!));
    const valueIn = (world: World): Value =>
      this.defined(
        pre.valueIn(() => world, change, path, scope),
        guard,
      );
    if (before.kind === 'open' && before.name !== undefined)
      scope.bind(before.name, valueIn(pre.world), place?.type);
    if (after?.kind === 'open') return;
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
      explain: (run) => {
        const blame = new Blame(run, this.context.sources);
        if (!place) return { ...(blame.stepBy(SENDS) ?? blame.omission()) };
        return {
          subject: describePlace(place, (key, type) => formatValue(key, type, path)),
          ...blame.wrongSlot(path.simplify(place.slot) as bigint),
        };
      },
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
    entry: Change,
    slot: Int,
    [binder, ...inner] = entry.binders,
    outer = this.pre.evaluator.scope,
  ): Changeable[] {
    if (!binder) {
      const { place } = this.pre.cellOf(entry, outer).value;
      // A proof cannot tell that an element so far out is no other variable, but a replay can.
      const isExact = this.path.isReplay && entry.binders.length === 0;
      return [{ place, applies: isExact || isInItsArray(place) }];
    }
    const probe = this.anyKeys([binder, ...inner], undefined, outer).scope;
    const index = probe.lookUp(binder.name)!.value as Int;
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
        ? !isPlainIn(entry.place, binder.name)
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

  private changingEntries(party: Party): Change[] {
    return this.pre.behaviour.changes.filter((entry) => {
      if (!entry.after || isBalance(entry)) return false;
      const { scope } = this.anyKeys(entry.binders, undefined, this.pre.evaluator.scope);
      const { value: cell } = this.pre.cellOf(entry, scope);
      if (
        !isValueType(cell.place.type) &&
        cell.place.type.kind !== 'bytes' &&
        cell.place.type.kind !== 'string'
      ) {
        throw new InputError(
          'list the members or elements that change, each on a line of its own or with `forall`',
          entry.place.span,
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
    const { behaviour } = pre;
    behaviour.changes.forEach((change, position) => this.requireChange(change, position));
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
    const changing = behaviour.changes
      .filter(isBalance)
      .filter(({ after }) => after)
      .map(({ place }) => pre.addressIn(place).value);
    for (const obligation of balanceFrame(changing, check)) path.require(obligation);
  }

  requirePostconditions(): void {
    const { path } = this;
    for (const condition of this.pre.behaviour.ensures) {
      path.require({
        holds: this.evaluate((own) => own.bool(condition)),
        statement: textOf(condition.span),
        span: condition.span,
        explain: (run) => ({
          actual: valuesIn(condition, this.evaluator),
          ...new Blame(run, this.context.sources).omission(),
        }),
      });
    }
  }
}
