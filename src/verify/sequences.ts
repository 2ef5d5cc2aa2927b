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
import { type InvariantSetting, type Move, movesOf } from '../lower/protocol/invariant-claims.ts';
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

const MAX_SEQUENCE_LENGTH = 8;
/**
 * How many calls, and paths through them, are tried in all. A count, unlike a time, gives the same
 * answer on every machine.
 */
const MAX_CALLS_TRIED = 1500;
const LIKELIEST_CALLS_TRIED = 400;

function withGift(state: State, label: string, path: ClaimPath): State {
  const payee = oneOf(contractParties(state), `payee of ${label}`, path);
  const gift = variable(`gift of ${label}`, WORDS);
  tellGift(gift, payee, path);
  return { ...state, world: credit(state.world, payee.address, gift, path) };
}

function hasChanged({ world: before }: State, { world: after }: State): boolean {
  return (
    before.ghosts !== after.ghosts ||
    after.accounts.some(
      ({ storage, transient, isDestroyed }, i) =>
        storage !== before.accounts[i]?.storage ||
        transient !== before.accounts[i].transient ||
        isDestroyed,
    )
  );
}

class Search {
  private readonly usesEther: boolean;
  private readonly moves: readonly Move[];

  constructor(
    private readonly setting: InvariantSetting,
    /** The moves that may break the invariant, the likeliest first. */
    private readonly suspects: readonly Move[],
    private triesLeft: number,
  ) {
    const { plan } = setting;
    const contracts = [plan.contract, ...plan.accounts.flatMap((account) => account.contracts)];
    this.usesEther =
      partsIn(linesOf(plan)).some((part) => part.kind === 'account' && part.fact === 'balance') ||
      contracts.some(({ runtime }) => mayRun(runtime.bytes, READS_BALANCE));
    this.moves = movesOf(plan).filter((move) =>
      move === 'outside' ? this.usesEther : this.mayWrite(move),
    );
  }

  get isExhausted(): boolean {
    return this.triesLeft < 0;
  }

  private mayWrite(move: Move): boolean {
    if (move === 'outside') return true;
    const { abi, contract } = move;
    return abi
      ? abi.mutability !== 'view' && abi.mutability !== 'pure'
      : contract.abi.hasFallback || contract.abi.hasReceive || contract.abi.functions.length === 0;
  }

  claim(length: number): Claim {
    const start: Claim['start'] = (path) =>
      deploying(this.setting, true, path, {
        done: (state, _, later) => this.goOn(state, 1, length, later),
      });
    return { ...presentation(this.setting), title: `${length} calls from deployment`, start };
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
    position: number,
    length: number,
    path: ClaimPath,
  ): Stage | undefined {
    const { setting } = this;
    if (position > length) {
      const isDestroyed = earlier.world.accounts.some((account) => account.isDestroyed);
      const last = isDestroyed ? { ...earlier, world: endTransaction(earlier.world) } : earlier;
      requireLines(
        setting.plan.holds,
        length === 0 ? 'after the constructor' : 'after these calls',
        last,
        setting,
        path,
      );
      return undefined;
    }
    const moves =
      position === length ? this.suspects.filter((move) => this.mayWrite(move)) : this.moves;
    if (moves.length === 0 || this.isExhausted) return undefined;
    const label = `call ${position}`;
    const move = oneOf(moves, label, path);
    this.triesLeft--;
    const state = this.before(label, earlier, path);
    const next = (end: State, later: ClaimPath): Stage | undefined => {
      this.triesLeft--;
      assumeStanding(end, setting, later);
      return this.goOn(end, position + 1, length, later);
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
      ({ state: end }, later) =>
        this.usesEther || later.simplify(request.value) !== 0n || hasChanged(state, end)
          ? next(end, later)
          : undefined,
    );
  }
}

export interface SequenceFindings {
  readonly counterexample?: Counterexample;
  /** Sequences up to this length were tried to the end. */
  readonly length: number;
}

function shortest(
  search: Search,
  callees: Extension,
  settings: ReturnType<typeof budgeted>,
): SequenceFindings {
  for (let length = 0; length <= MAX_SEQUENCE_LENGTH; length++) {
    const counterexample = counterexampleTo(search.claim(length), settings, [callees]);
    if (counterexample) return { counterexample, length };
    if (search.isExhausted || settings.budget.isSpent) return { length: length - 1 };
  }
  return { length: MAX_SEQUENCE_LENGTH };
}

/**
 * A replayed sequence whose last move is one of the suspects. The first of them, with no calls
 * back, has the first turn.
 */
export function searchSequences(
  setting: InvariantSetting,
  suspects: readonly Move[],
  settings: ProofSettings,
): SequenceFindings {
  const whole = budgeted(settings);
  const likeliest = shortest(
    new Search(setting, suspects.slice(0, 1), LIKELIEST_CALLS_TRIED),
    PLAIN_CALLEES,
    budgeted(whole, 1 / 2),
  );
  return likeliest.counterexample
    ? likeliest
    : shortest(new Search(setting, suspects, MAX_CALLS_TRIED), CALLING_BACK, whole);
}
