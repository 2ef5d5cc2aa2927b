// The search for calls that lead from deployment to a state that breaks an invariant.
import {
  credit,
  endTransaction,
  type Extension,
  mayRun,
  NARROWING,
  READS_BALANCE,
} from '../kernel/evm/index.ts';
import {
  budgeted,
  type Claim,
  type ClaimPath,
  type Counterexample,
  type ProofSettings,
  type Stage,
} from '../kernel/proof/index.ts';
import { not, variable, WORDS } from '../kernel/term/index.ts';
import { anyRequest, isAnyParty, send } from '../lower/protocol/calls.ts';
import { assumeOfCall, assumeStanding } from '../lower/protocol/conditions.ts';
import { deploying } from '../lower/protocol/deployment.ts';
import { requireLines } from '../lower/protocol/hypotheses.ts';
import {
  type InvariantSetting,
  mayWrite,
  type Move,
  movesOf,
  titleOf,
} from '../lower/protocol/invariant-claims.ts';
import { NO_REENTRY } from '../lower/protocol/semantics.ts';
import {
  contractParties,
  type ContractParty,
  laterBlock,
  oneOf,
  partyNamed,
  type State,
} from '../lower/protocol/state.ts';
import { presentation, tellGift, tellWait } from '../lower/protocol/story.ts';
import { sharesTransaction } from '../lower/protocol/transactions.ts';
import { CALLING_BACK, counterexampleTo, PLAIN_CALLEES } from '../search/index.ts';
import { partsIn } from '../spec/expression.ts';
import { linesOf } from '../spec/protocol.ts';
import { movesBearingOn, writesBetween } from './footprints.ts';
import type { Budgeted } from './groundwork.ts';
import { byLength, type Deed, deepening, following, type Itinerary } from './itineraries.ts';

const MAX_SEQUENCE_LENGTH = 8;
/**
 * How many calls, and paths through them, are tried in all. A count, unlike a time, gives the same
 * answer on every machine.
 */
const MAX_CALLS_TRIED = 1500;
const SHORT_CALLS_TRIED = 500;
const DEEP_CALLS_TRIED = 800;

function withGift(state: State, label: string, path: ClaimPath): State {
  const payee = oneOf(contractParties(state), `payee of ${label}`, path);
  const gift = variable(`gift of ${label}`, WORDS);
  tellGift(gift, payee, path);
  return { ...state, world: credit(state.world, payee.address, gift, path) };
}

function usesEtherIn({ plan }: InvariantSetting): boolean {
  const contracts = [plan.contract, ...plan.accounts.flatMap((account) => account.contracts)];
  return (
    partsIn(linesOf(plan)).some((part) => part.kind === 'account' && part.fact === 'balance') ||
    contracts.some(({ runtime }) => mayRun(runtime.bytes, READS_BALANCE))
  );
}

class Search {
  private readonly usesEther: boolean;
  /** The moves of the last replay. */
  private replayed: readonly Move[] = [];

  constructor(
    private readonly setting: InvariantSetting,
    private readonly callees: Extension,
    private triesLeft: number,
    private readonly settings: Budgeted,
  ) {
    this.usesEther = usesEtherIn(setting);
  }

  private get isExhausted(): boolean {
    return this.triesLeft < 0 || this.settings.budget.isSpent;
  }

  private along(itinerary: Itinerary): Counterexample | undefined {
    const start: Claim['start'] = (path) =>
      deploying(this.setting, true, path, {
        done: (state, _, later) => this.goOn(state, [], itinerary, later),
      });
    const claim = { ...presentation(this.setting), title: itinerary.title, start };
    return counterexampleTo(claim, this.settings, [this.callees]);
  }

  shortest(itineraryOf: (length: number) => Itinerary): SequenceFindings {
    for (let length = 0; length <= MAX_SEQUENCE_LENGTH; length++) {
      const counterexample = this.along(itineraryOf(length));
      if (counterexample) return { counterexample, length, last: this.replayed.at(-1) };
      if (this.isExhausted) return { length: length - 1, isOutOfTime: this.triesLeft >= 0 };
    }
    return { length: MAX_SEQUENCE_LENGTH };
  }

  /** A sequence of any length, without the calls that it turns out not to need. */
  shortened(itinerary: Itinerary): SequenceFindings | undefined {
    let counterexample = this.along(itinerary);
    if (!counterexample) return undefined;
    let moves = this.replayed;
    this.triesLeft = Infinity;
    for (let i = moves.length - 2; i >= 0; i--) {
      const fewer = moves.toSpliced(i, 1);
      const shorter = this.along(following(fewer));
      if (shorter) [counterexample, moves] = [shorter, fewer];
    }
    return { counterexample, length: moves.length, last: moves.at(-1) };
  }

  /** The next call is in a later transaction, or in the same one where that can be told. */
  private before(label: string, earlier: State, path: ClaimPath): State {
    const { setting } = this;
    if (sharesTransaction(earlier, label, setting, path)) return earlier;
    const later = {
      ...earlier,
      world: endTransaction(earlier.world),
      environment: laterBlock(earlier.environment, label, setting, path),
    };
    tellWait(earlier, later, path);
    return later;
  }

  private goOn(
    earlier: State,
    deeds: readonly Deed[],
    itinerary: Itinerary,
    path: ClaimPath,
  ): Stage | undefined {
    const { setting } = this;
    if (itinerary.checks(deeds)) {
      if (path.isReplay) this.replayed = deeds.map(({ move }) => move);
      const isDestroyed = earlier.world.accounts.some((account) => account.isDestroyed);
      const last = isDestroyed ? { ...earlier, world: endTransaction(earlier.world) } : earlier;
      const occasion = deeds.length === 0 ? 'after the constructor' : 'after these calls';
      requireLines(setting.plan.holds, occasion, last, setting, path);
    }
    const moves = itinerary.movesAfter(deeds);
    if (moves.length === 0) return undefined;
    if (!path.isReplay && (this.triesLeft < 0 || !itinerary.allows(deeds))) return undefined;
    const label = `call ${deeds.length + 1}`;
    const move = oneOf(moves, label, path);
    this.triesLeft--;
    const state = this.before(label, earlier, path);
    const next = (end: State, later: ClaimPath): Stage | undefined => {
      this.triesLeft--;
      assumeStanding(end, setting, later);
      const deed = { move, writes: writesBetween(state, end, later) };
      return this.goOn(end, [...deeds, deed], itinerary, later);
    };
    assumeStanding(state, setting, path);
    if (move === 'outside')
      return next(this.usesEther ? withGift(state, label, path) : state, path);
    const party = partyNamed(state, move.account) as ContractParty;
    if (party.contract !== move.contract) return undefined;
    const request = anyRequest({ party, abi: move.abi }, label, setting, path);
    path.assume(not(isAnyParty(request.sender, state)), NARROWING);
    assumeOfCall(request, state, setting, path);
    return send(
      request,
      state,
      { setting, reentry: NO_REENTRY, interest: 'successes' },
      path,
      ({ state: end }, later) => next(end, later),
    );
  }
}

export interface SequenceFindings {
  readonly counterexample?: Counterexample;
  /** The move that ends the counterexample, unless the constructor does. */
  readonly last?: Move;
  /** Sequences up to this length were tried to the end. */
  readonly length: number;
  /** Set if more time would have let the search go on. */
  readonly isOutOfTime?: boolean;
}

/**
 * A replayed sequence whose last move is one of the suspects. The moves that bear on them come first,
 * in short sequences and then in long ones. The last turn goes to all moves, with calls back.
 */
export function searchSequences(
  setting: InvariantSetting,
  failing: readonly Move[],
  settings: ProofSettings,
): SequenceFindings {
  const [whole, usesEther] = [budgeted(settings), usesEtherIn(setting)];
  const all = movesOf(setting.plan);
  const moves = all.filter((move) => (move === 'outside' ? usesEther : mayWrite(move)));
  const suspects = [...new Set(failing.map(titleOf))].flatMap((title) =>
    all.filter((move) => titleOf(move) === title && mayWrite(move)),
  );
  const bearing = movesBearingOn(suspects, moves, setting, usesEther, budgeted(whole, 1 / 4));
  const guided = { moves: bearing, suspects };
  const plainSearch = (tries: number, share: number): Search =>
    new Search(setting, PLAIN_CALLEES, tries, budgeted(whole, share));
  const short = plainSearch(SHORT_CALLS_TRIED, 1 / 3).shortest(byLength(guided, true));
  if (short.counterexample) return short;
  return (
    plainSearch(DEEP_CALLS_TRIED, 2 / 3).shortened(deepening(guided)) ??
    new Search(setting, CALLING_BACK, MAX_CALLS_TRIED, whole).shortest(
      byLength({ moves, suspects }, false),
    )
  );
}
