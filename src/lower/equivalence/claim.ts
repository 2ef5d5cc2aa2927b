// The claim that the calls of one function end alike. Each path runs one contract and then the other.
import { formatValue } from '../../contract/values.ts';
import { afterUnknownWrites } from '../../../rewrite-rules/evm/unknown-code.ts';
import {
  extend,
  latestOf,
  type Machine,
  type Path,
  STANDING,
  withAccount,
  type World,
} from '../../kernel/evm/index.ts';
import { type Claim, type ClaimPath, copyLoops, type Stage } from '../../kernel/proof/index.ts';
import { all, eq, ne } from '../../kernel/term/index.ts';
import { forBoth, inOrder, otherSide, type Pair, type Side } from '../../spec/equivalence.ts';
import { claimStem } from '../../spec/goal.ts';
import { signatureOfEntry } from '../../spec/protocol.ts';
import { laterBlock, oneOf } from '../protocol/state.ts';
import { presentation } from '../protocol/story.ts';
import type { SharedProducts } from './arithmetic.ts';
import { type Likeness, requireAll } from './likeness.ts';
import type { Entry, LinkedEquivalence } from './linked.ts';
import { outgoingAlike, outgoingOf, outgoingRules } from './outgoing.ts';
import { assumePayable, payableMemory } from './payable.ts';
import { Relation } from './relation.ts';
import { continued, isPaused, type Rounds, type Visits } from './rounds.ts';
import { type Start, startOf } from './start.ts';
import { describeEnding, tellCalls } from './story.ts';

export const claimName = (equivalence: LinkedEquivalence, { name }: Entry): string =>
  `${claimStem(equivalence)}_${name}`;

const worldsOf = (machines: Pair<Machine>): Pair<World> => forBoth((side) => machines[side].world);

function* effectsAlike(
  machines: Pair<Machine>,
  relation: Relation,
  path: Path,
): Generator<Likeness> {
  const worlds = worldsOf(machines);
  yield* outgoingAlike(machines, false, relation, path);
  yield* relation.statesAlike(worlds, path);
  yield* relation.logsAlike(worlds, path);
}

function immutablesAlike(
  ends: Pair<Machine>,
  { contracts }: LinkedEquivalence,
  path: Path,
): Likeness[] {
  return contracts[0].runtime.immutables.flatMap((own) => {
    const other = contracts[1].runtime.immutables.find(({ name }) => name === own.name);
    if (!other) return [];
    const words = forBoth((side) =>
      ends[side].world.accounts[0].code.bytes.load(BigInt([own, other][side].offsets[0]), path),
    );
    const shown = (side: Side): string => formatValue(words[side], undefined, path);
    return { holds: eq(...words), statement: `both have the same \`${own.name}\``, shown };
  });
}

function* endsAlike(
  ends: Pair<Machine>,
  entry: Entry,
  { relation, machines }: Start,
  path: Path,
): Generator<Likeness> {
  const { equivalence } = relation;
  const [first, second] = forBoth((side) => ends[side].outcome!);
  const shown = (side: Side): string =>
    describeEnding(equivalence, entry, side, ends[side].outcome!, path);
  const succeeds = first.status === 'success';
  const holds = succeeds === (second.status === 'success');
  if (!holds) for (const end of ends) assumePayable(end, path);
  yield { holds, statement: 'both succeed or both revert', shown };
  if (succeeds && entry.name === 'constructor') yield* immutablesAlike(ends, equivalence, path);
  else if (succeeds || !equivalence.ignoresRevertData) {
    const statement = `both ${succeeds ? 'return' : 'revert with'} the same data`;
    yield { holds: true, data: [first.output, second.output], statement, shown };
  }
  if (!succeeds) return yield* outgoingAlike(ends, true, relation, path);
  yield* effectsAlike(ends, relation, path);
  const before = entry.name === 'constructor' ? undefined : worldsOf(machines);
  yield* relation.outlastsTransaction(before, worldsOf(ends), path);
}

/** What stands in for running code in full. Without `rounds`, loops are unrolled. */
export interface Means {
  readonly rounds?: Rounds;
  readonly products?: SharedProducts;
  /** Set for a search among well-formed calldata, which can refute but not prove. */
  readonly isSample?: boolean;
  /**
   * Set for a search that leaves out the runs in which the first calls other code and then fails. They
   * differ mostly by answers that no one callee gives, and would crowd out the rest.
   */
  readonly skipsFailedCallers?: boolean;
}

/** The two runs of one path, which take turns. */
class Turns {
  constructor(
    private readonly start: Start,
    private readonly means: Means,
    private readonly conclude: (ends: Pair<Machine>, path: ClaimPath) => void,
  ) {}

  /** Runs each to its end, or both to the head of a loop. */
  both(machines: Pair<Machine>, entered: Visits, path: ClaimPath): Stage {
    return this.one(0, machines, true, path, (half, later) =>
      this.one(1, half, isPaused(half[0]), later, (whole, last) => this.next(whole, entered, last)),
    );
  }

  private next(machines: Pair<Machine>, entered: Visits, path: ClaimPath): Stage | undefined {
    const { relation } = this.start;
    if (!isPaused(machines[0])) {
      this.conclude(machines, path);
      return undefined;
    }
    if (!isPaused(machines[1]))
      return this.one(0, machines, false, path, (ends, later) => this.next(ends, entered, later));
    const requireMatch = (): void =>
      requireAll(effectsAlike(machines, relation, path), relation.equivalence, path);
    const met = this.means.rounds!.meet(machines, entered, relation, requireMatch, path);
    return this.both(met.machines, met.entered, path);
  }

  private one(
    side: Side,
    machines: Pair<Machine>,
    mayPause: boolean,
    path: ClaimPath,
    then: (machines: Pair<Machine>, path: ClaimPath) => Stage | undefined,
  ): Stage {
    const other = machines[otherSide(side)];
    const { rounds, products, skipsFailedCallers } = this.means;
    const { semantics } = this.start.machines[side];
    const rules = [
      payableMemory,
      outgoingRules(side, other, this.start.relation),
      rounds?.pausing(side, mayPause) ?? {},
      products?.rulesFor(semantics, other) ?? {},
    ];
    const machine = machines[side].clone(path, rules.reduce(extend, semantics));
    machine.outcome = undefined;
    machine.openValues = latestOf([machine.openValues, other.openValues]);
    // Paths are merged within a message, and those of different turns must stay apart.
    for (let frame = machine.frame; frame; frame = frame.parent)
      Object.assign(frame, { message: continued(frame.message) });
    return {
      machine,
      shortcuts: copyLoops,
      after(end, later) {
        const hasFailed = end.outcome!.status !== 'success';
        if (skipsFailedCallers && hasFailed && side === 0 && outgoingOf(end).length > 0)
          return undefined;
        if (hasFailed) assumePayable(end, later);
        return then(inOrder(side, end, other), later);
      },
    };
  }
}

export function equivalenceClaim(
  equivalence: LinkedEquivalence,
  entry: Entry,
  means: Means,
): Claim {
  return {
    ...presentation(equivalence.settings[0]),
    title: claimName(equivalence, entry),
    hidesProducts: means.products === undefined,
    start(path) {
      const start = startOf(equivalence, entry, path, { isSample: means.isSample });
      const { machines, encoded } = start;
      path.relyOn(STANDING.gas);
      path.relyOn(STANDING.depth);
      const turns = new Turns(start, path.isReplay ? {} : means, (ends, later) => {
        tellCalls(
          equivalence,
          entry,
          encoded,
          forBoth((side) => ends[side].outcome!),
          later,
        );
        requireAll(endsAlike(ends, entry, start, later), equivalence, later);
      });
      return turns.both(machines, new Map(), path);
    },
  };
}

/** Its witness is a call that succeeds in both, and `report` hears what that costs in each. */
export function gasClaim(
  equivalence: LinkedEquivalence,
  entry: Entry,
  report: (gas: Pair<number>) => void,
): Claim {
  return {
    start(path) {
      const start = startOf(equivalence, entry, path, { isSample: true });
      // The case without zeros comes first, and is more like a real call.
      path.decide(all((start.encoded.words(path) ?? []).map((word) => ne(word, 0n))));
      const turns = new Turns(start, {}, (ends, later) => {
        if (ends.some(({ outcome }) => outcome!.status !== 'success')) return;
        if (later.isReplay)
          report(forBoth((side) => Number(later.simplify(ends[side].outcome!.gasUsed))));
        later.witness();
      });
      return turns.both(start.machines, new Map(), path);
    },
  };
}

/** That the old contract's storage, as it lies, is a state of the new one that matches. */
export const upgradeClaim = (equivalence: LinkedEquivalence): Claim => ({
  ...presentation(equivalence.settings[0]),
  title: `${claimStem(equivalence)}_upgrade`,
  start(path) {
    const entry = oneOf(equivalence.entries, 'entry', path);
    const { relation, machines } = startOf({ ...equivalence, sharesStorage: true }, entry, path);
    requireAll(relation.takenOver(worldsOf(machines), path), equivalence, path);
    return undefined;
  },
});

/**
 * That the lines rest on nothing that changes from one call to the next: the block, other accounts,
 * or a balance, which has already changed when a call with value begins.
 */
export const steadinessClaim = (equivalence: LinkedEquivalence): Claim => ({
  ...presentation(equivalence.settings[0]),
  title: `${claimStem(equivalence)}_between_calls`,
  start(path) {
    const anyCall = { name: signatureOfEntry(undefined) };
    const { relation, machines } = startOf({ ...equivalence, premises: [] }, anyCall, path);
    const worlds = forBoth((side) => {
      const { world } = machines[side];
      return withAccount(afterUnknownWrites(world, ' later'), 0, world.accounts[0]);
    });
    const environment = laterBlock(
      relation.start.environment,
      'later',
      equivalence.settings[0],
      path,
    );
    const later = new Relation(equivalence, { ...relation.start, environment });
    requireAll(later.statedIn(worlds, path), equivalence, path);
    return undefined;
  },
});

/** That there are matching states and a call that meet the conditions. */
export const conditionsClaim = (equivalence: LinkedEquivalence): Claim => ({
  title: `${claimStem(equivalence)}_conditions`,
  vacuity: 'no call from matching states meets its conditions',
  start(path) {
    startOf(equivalence, oneOf(equivalence.entries, 'entry', path), path);
    path.witness();
    return undefined;
  },
});
