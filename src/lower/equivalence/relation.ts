// What it means for the worlds of the two contracts to match.
import { spelled } from '../../base/span.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { placesAt } from '../../contract/storage-lookup.ts';
import { describePlace, readPlace } from '../../contract/storage-place.ts';
import { ADDRESS, formatValue } from '../../contract/values.ts';
import {
  type Account,
  type Log,
  type Logs,
  mayRun,
  NONE_OPEN,
  type Path,
  READS_TRANSIENT,
  type Reason,
  Store,
  Stuck,
  withAccount,
  type World,
} from '../../kernel/evm/index.ts';
import { all, and, type Bool, eq, implies, type Int } from '../../kernel/term/index.ts';
import { forBoth, type Pair, type Side } from '../../spec/equivalence.ts';
import { Evaluator, Outlook, type StateView } from '../../spec/evaluate.ts';
import { type Expr, SELF, type StateExpr } from '../../spec/expression.ts';
import { isDefined, Scope } from '../../spec/scope.ts';
import { grant } from '../protocol/logic.ts';
import { ProtocolView, variablesOf } from '../protocol/scopes.ts';
import type { State } from '../protocol/state.ts';
import { storageName, transientName } from '../scene.ts';
import { keepAlike } from './getters.ts';
import { LayoutMatch, type SharedValue } from './layouts.ts';
import { during, type Likeness, listsAlike } from './likeness.ts';
import { type LinkedEquivalence, type Space, SPACES } from './linked.ts';
import { isRenaming, matchLayouts } from './pairing.ts';
import { describeLog } from './story.ts';

const BY_SLOT = new LayoutMatch([[], []], [], true);

/** The logs after those that the two have from the same unknown code. */
function ownLogs([first, second]: Pair<World>): Pair<Log[]> {
  const chainOf = (logs: Logs | undefined): Logs[] => {
    const chain = [];
    for (let entry = logs; entry; entry = entry.earlier) chain.push(entry);
    return chain.reverse();
  };
  const chains = [chainOf(first.logs), chainOf(second.logs)];
  return forBoth((side) =>
    chains[side]
      .filter((entry, i) => entry !== chains[1 - side][i])
      .map(({ last }) => {
        if (last === 'unknown')
          throw new Stuck('unknown code may have logged for only one of them');
        return last;
      }),
  );
}

/** Makes worlds that match, and says what it takes for two to match again. */
export class Relation {
  readonly layouts: Readonly<Record<Space, LayoutMatch>>;
  private readonly lines: readonly Expr[];

  constructor(
    readonly equivalence: LinkedEquivalence,
    /** The accounts and the block, which the two have in common but for the first account's code. */
    readonly start: Pick<State, 'parties' | 'environment'>,
  ) {
    this.layouts = {
      storage: matchLayouts(equivalence, 'storage'),
      transient: matchLayouts(equivalence, 'transient'),
    };
    this.lines = equivalence.relations.filter((line) => !isRenaming(line, equivalence));
  }

  /** Whether other code, run on the storage of either, would find the same there. */
  get isBySlot(): boolean {
    return SPACES.every((space) => this.layouts[space].isBySlot);
  }

  stateOf(side: Side, world: World): State {
    const contract = this.equivalence.contracts[side];
    const { environment, parties } = this.start;
    const own = parties.map((party) => (party.index === 0 ? { ...party, contract } : party));
    return { world, environment, parties: own, opened: NONE_OPEN };
  }

  /** Whether the account is one that the spec speaks of, or that the call has created. */
  isKnown({ isNew }: Account, index: number): boolean {
    return isNew || this.start.parties.some((party) => party.index === index);
  }

  /** Reads each contract's variables in its own world. */
  evaluator(worlds: Pair<World>, path: Path, locals?: Scope): Evaluator {
    const { settings, names } = this.equivalence;
    const scope = locals ?? variablesOf(settings[0].plan);
    const views = forBoth((side) => {
      const state = this.stateOf(side, worlds[side]);
      const standpoint = { setting: settings[side], path, self: state.parties[0], locals: scope };
      return new ProtocolView(state, standpoint);
    });
    const placed = (read: StateExpr): [ProtocolView, StateExpr] => {
      const side = names.findIndex((name) => 'account' in read && read.account === name);
      return side < 0 ? [views[0], read] : [views[side], { ...read, account: SELF } as StateExpr];
    };
    const view: StateView = {
      read(read, evaluator) {
        const [own, asOwn] = placed(read);
        return own.read(asOwn, evaluator);
      },
      typeOf(read) {
        const [own, asOwn] = placed(read);
        return own.typeOf(asOwn);
      },
      at: () => undefined,
    };
    const withAddresses = new Scope(scope);
    for (const name of [SELF, ...names]) withAddresses.bind(name, this.start.parties[0].address);
    return new Evaluator(withAddresses, path, new Outlook(settings[0].context.functions, view));
  }

  /** The lines under `where`, and those for the numbers that the two keep in different ways. */
  statedIn(worlds: Pair<World>, path: Path): Likeness[] {
    return this.lines.map((line) => {
      const { value, checks } = this.evaluator(worlds, path).isolated((own) => own.bool(line));
      const span = line.span.file.path ? line.span : undefined;
      return { holds: and(isDefined(checks), value), statement: spelled(line), span };
    });
  }

  private linesIn(worlds: Pair<World>, path: Path): Likeness[] {
    const stores = forBoth((side) => worlds[side].accounts[0].storage);
    const ofGetters = this.equivalence.getters.map((getter) => ({
      holds: keepAlike(getter, stores, path),
      statement: getter.statement,
    }));
    return [...this.statedIn(worlds, path), ...ofGetters];
  }

  /**
   * That the lines hold once transient storage is cleared, if they did so `before`. In the middle
   * of a transaction they need not, as while a lock is held. A constructor has no `before`.
   */
  outlastsTransaction(before: Pair<World> | undefined, after: Pair<World>, path: Path): Likeness[] {
    if (!after.some(({ accounts }) => mayRun(accounts[0].code.opcodes, READS_TRANSIENT))) return [];
    const onceCleared = (worlds: Pair<World>): Likeness[] =>
      this.statedIn(
        forBoth((side) => withAccount(worlds[side], 0, { transient: Store.zeros })),
        path,
      );
    const didHold = !before || all(onceCleared(before).map(({ holds }) => holds));
    return during('when the transaction has ended', onceCleared(after)).map((line) => ({
      ...line,
      holds: implies(didHold, line.holds),
    }));
  }

  assumeLines(worlds: Pair<World>, path: Path, reason: Reason): void {
    for (const { holds } of this.linesIn(worlds, path)) grant(holds, path, reason);
  }

  /** Any contents for one side that agree with the other's. `label` is new on the path. */
  mirror(side: Side, space: Space, ofOther: Store, label = ''): Store {
    const nameOf = space === 'storage' ? storageName : transientName;
    const own = Store.unknown(`${nameOf(this.equivalence.names[side])}${label}`);
    return this.layouts[space].mirror(side, ofOther, own);
  }

  private variableAlike(
    { place, values, when }: SharedValue,
    accounts: Pair<Account>,
    space: Space,
    path: Path,
  ): Likeness {
    const { contracts } = this.equivalence;
    const isSlot = place.steps[0] === 'slot ';
    const layout = space === 'storage' ? contracts[0].storage : contracts[0].transientStorage;
    const named = isSlot
      ? placesAt(layout ?? [], place.slot, path).filter(({ type }) => isValueType(type))
      : [];
    const shown = (side: Side): string => {
      const show = (own: typeof place, value: Int): string =>
        `${describePlace(own, (key, type) => formatValue(key, type, path))} = ${formatValue(value, isValueType(own.type) ? own.type : undefined, path)}`;
      const parts = named.map((part) =>
        show(part, readPlace(part, accounts[side][space], path) as Int),
      );
      return parts.join(', ') || show(place, values[side]);
    };
    const variables = (isSlot ? named : [place]).map(({ steps }) => `\`${steps[0] as string}\``);
    const subject = [...new Set(variables)].join(' and ') || space;
    return {
      holds: implies(when, eq(...values)),
      statement: `both have the same ${subject}`,
      shown,
    };
  }

  private otherAccountsAlike(worlds: Pair<World>, path: Path): Likeness[] {
    const others = forBoth((side) =>
      worlds[side].accounts.filter((account, i) => i > 0 && this.isKnown(account, i)),
    );
    const alike = (a: Account, b: Account): Bool =>
      and(
        a.isDestroyed === b.isDestroyed,
        eq(a.address, b.address),
        ...SPACES.flatMap((space) => BY_SLOT.sharedIn([a[space], b[space]], path)).map(
          ({ values }) => eq(...values),
        ),
      );
    const show = ({ address, code }: Account): string =>
      `${formatValue(address, ADDRESS, path)}, with ${formatValue(code.size, undefined, path)} bytes of code`;
    return listsAlike(
      others,
      'other accounts have the same code and storage',
      alike,
      show,
      ({ code }) => code.bytes,
    );
  }

  statesAlike(worlds: Pair<World>, path: Path): Likeness[] {
    const own = forBoth((side) => worlds[side].accounts[0]);
    const variables = SPACES.flatMap((space) =>
      this.layouts[space]
        .sharedIn([own[0][space], own[1][space]], path)
        .map((shared) => this.variableAlike(shared, own, space, path)),
    );
    const ofAddresses = (['balances', 'nonces'] as const).flatMap((table) =>
      BY_SLOT.sharedIn([worlds[0][table], worlds[1][table]], path).map(({ place, values }) => ({
        holds: eq(...values),
        statement: `both leave the same ${table}`,
        shown: (side: Side) =>
          `${formatValue(place.slot, ADDRESS, path)} has ${formatValue(values[side], undefined, path)}`,
      })),
    );
    return [
      {
        holds: own[0].isDestroyed === own[1].isDestroyed,
        statement: 'both or neither are destroyed',
      },
      ...variables,
      ...this.linesIn(worlds, path),
      ...ofAddresses,
      ...this.otherAccountsAlike(worlds, path),
    ];
  }

  /** What it takes for two worlds with the very same storage to match. */
  takenOver(worlds: Pair<World>, path: Path): Likeness[] {
    const own = forBoth((side) => worlds[side].accounts[0]);
    const variables = this.layouts.storage
      .looseNumbersIn([own[0].storage, own[1].storage], path)
      .map((shared) => this.variableAlike(shared, own, 'storage', path));
    return during('right after the upgrade', [...variables, ...this.linesIn(worlds, path)]);
  }

  logsAlike(worlds: Pair<World>, path: Path): Likeness[] {
    const alike = (a: Log, b: Log): Bool =>
      a.topics.length === b.topics.length &&
      and(eq(a.address, b.address), all(a.topics.map((topic, i) => eq(topic, b.topics[i]))));
    return listsAlike(
      ownLogs(worlds),
      'both emit the same logs',
      alike,
      (log, side) => describeLog(log, this.equivalence.contracts[side], path),
      ({ data }) => data,
    );
  }
}
