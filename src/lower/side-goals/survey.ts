// A look at all that a contract's code can ever do, for side goals that no spec states: every entry
// point is run once, from any state. Whatever it calls is unknown code, and a call back is one more
// entry, so this is an induction over the calls.
import { TABLES } from '../../../rewrite-rules/evm/index.ts';
import { creationInPlace } from '../../../rewrite-rules/evm/messages.ts';
import { type EffectChange, withEffects } from '../../../rewrite-rules/evm/row.ts';
import { afterUnknownWrites, answering } from '../../../rewrite-rules/evm/unknown-code.ts';
import { describeLocation } from '../../base/input-error.ts';
import type { AbiFunction, Contract } from '../../contract/contract.ts';
import { linkedBytes } from '../../contract/deployed-code.ts';
import { IMPLEMENTATION_SLOT } from '../../contract/proxy.ts';
import {
  Bytes,
  type Call,
  type Creation,
  type Effect,
  extend,
  type Extension,
  findAccount,
  Machine,
  returning,
  sameSlot,
  type Semantics,
  type SideGoal,
  STANDING,
  Store,
  Stuck,
  unknownAnswer,
  withAccount,
  type World,
} from '../../kernel/evm/index.ts';
import type { Budget } from '../../kernel/logic/smt/index.ts';
import {
  type Claim,
  type ClaimPath,
  copyLoops,
  inductionBy,
  isProved,
  LoopGuesses,
  type Outcome,
  type Stage,
  storingLoops,
  summarisedLoops,
} from '../../kernel/proof/index.ts';
import { hasSplitAt } from '../../kernel/proof/loops.ts';
import {
  ADDRESSES,
  not,
  sharedByProofs,
  variable,
  withOwnHashes,
  WORDS,
} from '../../kernel/term/index.ts';
import type { Context } from '../../spec/context.ts';
import { SELF } from '../../spec/expression.ts';
import { anyCalldata, anyCreationArguments } from '../any-calldata.ts';
import { ACCT_ID, unknownEnvironment } from '../environment.ts';
import { endingPast } from '../lookahead.ts';
import { looseCalldata, takesNestedArray, withLooseMemory } from '../loose-data.ts';
import { Scene, semanticsOfContract } from '../scene.ts';
import { type StaticEffects, staticEffectsOf } from '../static-effects.ts';

/** What one survey looks out for. It throws `Stuck` at whatever it cannot allow. */
export interface Watch {
  /** The names of the instructions that bear on it. A run ends once it can meet none. */
  readonly instructions: RegExp;
  readonly rules?: (semantics: Semantics) => Semantics;
  /** Sees each call that the contract makes in its own name. */
  readonly onCall?: (call: Call, machine: Machine) => void;
  /** What is known once other code has run, given that each call back has passed this survey. */
  readonly afterOthers?: (before: World, after: World) => World;
  readonly atEnd?: (start: World, end: World, path: ClaimPath) => void;
  /** Whether a function that has only these effects passes without being run. */
  readonly allows?: (effects: StaticEffects) => boolean;
  /** Unset where a constructor cannot bear on it. */
  readonly coversConstructor?: boolean;
}

/** The position of the contract under survey. */
export const surveyedIn = ({ accounts }: World): number =>
  accounts.findIndex(({ address }) => address === ACCT_ID);

type Finding = ReturnType<SideGoal['attempt']>;
type Entry = AbiFunction | 'fallback' | 'constructor';

const titleOf = (entry: Entry): string =>
  typeof entry === 'string' ? `the ${entry}` : `\`${entry.signature}\``;

/**
 * Only the code of linked libraries is run. Any other message fails, or succeeds having done
 * anything.
 */
function leavingOthersUnknown({ onCall, afterOthers = (_, after) => after }: Watch): Extension {
  const answer = (message: Call | Creation, machine: Machine): Effect => {
    const { world, path, openValues } = machine;
    const { succeeds, output } = unknownAnswer(String(openValues));
    const hasSucceeded = path.decide(succeeds);
    const writes = hasSucceeded && message.isStatic !== true;
    const after = writes
      ? afterOthers(world, afterUnknownWrites(world, String(openValues)))
      : world;
    if (message.kind === 'call') return answering(message, hasSucceeded, output, after, machine);
    return {
      world: after,
      next: returning(message, hasSucceeded ? 'success' : 'revert', output),
      opensValue: true,
    };
  };
  const runsInPlace = (call: Call, { world, path }: Machine): boolean => {
    if (call.address === call.codeAddress) return false;
    const owner = findAccount(world, call.codeAddress, path);
    if (owner < 0) throw new Stuck('it delegates to code that is not known');
    return owner !== surveyedIn(world);
  };
  return {
    call: [
      {
        name: 'call.surveyed',
        when: (call, machine) => machine.frame !== undefined && !runsInPlace(call, machine),
        effect: (call, machine) => {
          onCall?.(call, machine);
          return answer(call, machine);
        },
      },
    ],
    create: [
      { name: 'create.surveyed', when: (_, { frame }) => frame !== undefined, effect: answer },
    ],
  };
}

/**
 * A survey speaks of the code that a proxy is declared to run, so the proxy must never come to run
 * other code.
 */
const NO_UPGRADE: Record<string, EffectChange> = {
  SSTORE: (store) => (operands, machine) => {
    const { path } = machine;
    if (!path.holds(not(sameSlot(operands[0], IMPLEMENTATION_SLOT, path))))
      throw new Stuck('it may be upgraded');
    return store(operands, machine);
  },
};

function entryClaim(
  contract: Contract,
  entry: Entry,
  watch: Watch,
  context: Context,
  forgetsMemory: boolean,
): Claim {
  const base = semanticsOfContract(contract, context);
  const isProxy = contract.implementation !== undefined && entry !== 'constructor';
  const instructions = isProxy
    ? new RegExp(`SSTORE|${watch.instructions.source}`)
    : watch.instructions;
  const plain = [
    creationInPlace,
    leavingOthersUnknown(watch),
    endingPast(instructions, base),
  ].reduce(extend, base);
  const rules = [looseCalldata('the call'), isProxy ? NO_UPGRADE : {}].reduce(withEffects, plain);
  const guesses = new LoopGuesses();
  const loose =
    forgetsMemory && !isProxy
      ? withLooseMemory(rules, guesses)
      : { semantics: rules, shortcuts: [] };
  const semantics = watch.rules?.(loose.semantics) ?? loose.semantics;
  const shortcuts = [
    summarisedLoops(
      (loop) => (head) =>
        hasSplitAt(loop, head) ? inductionBy({}, guesses.of(loop), head) : undefined,
    ),
    copyLoops,
    storingLoops,
    ...loose.shortcuts,
  ];
  const start = (path: ClaimPath): Stage => {
    const scene = new Scene(path, base.fork, {
      contracts: context.contracts,
      storageOf: (name) => Store.unknown(name),
      mayCoincide: 'never',
    });
    const self = scene.party(SELF, ACCT_ID, contract, entry === 'constructor');
    const message = {
      caller: variable('the sender', ADDRESSES),
      address: ACCT_ID,
      value: variable('the value', WORDS),
      paysValue: false,
      isStatic: false,
      gas: 'ample',
      stipend: 0n,
      depth: 0n,
    } as const;
    const creation = (): Creation => {
      const code = linkedBytes(contract, contract.creation!, scene.linking(SELF));
      return {
        ...message,
        kind: 'create',
        initCode: Bytes.concat(code, anyCreationArguments(self, 'the constructor', path)),
      };
    };
    const call = (abi: AbiFunction | undefined): Call => {
      const { data } = anyCalldata(contract.abi, abi, 'the call', path);
      return { ...message, kind: 'call', codeAddress: ACCT_ID, data, returnArea: [0n, 0n] };
    };
    const task =
      entry === 'constructor' ? creation() : call(entry === 'fallback' ? undefined : entry);
    // The contract may have been created earlier in this transaction, which since Cancun decides
    // whether it can be destroyed.
    const world = withAccount(scene.world, self.index, { isNew: true });
    const after: Stage['after'] = (end, later) => {
      if (end.outcome!.status === 'success') watch.atEnd?.(world, end.world, later);
      return undefined;
    };
    const machine = new Machine(semantics, unknownEnvironment(), world, task, path);
    return { machine, shortcuts, after, starved: { gas: true, depth: true, after } };
  };
  return { start, dropsReverts: true, sourceAt: context.sources.spanAt };
}

function survey(contract: Contract, watch: Watch, context: Context, budget: Budget): Finding {
  if (watch.coversConstructor && !contract.creation)
    return { obstacle: 'its creation code is not at hand' };
  const entries: Entry[] = [
    ...contract.abi.functions,
    'fallback',
    ...(watch.coversConstructor ? ['constructor' as const] : []),
  ];
  const isPlainlyAllowed = (entry: Entry): boolean => {
    if (typeof entry === 'string' || !watch.allows || contract.implementation) return false;
    const effects = staticEffectsOf(
      contract,
      entry.selector,
      semanticsOfContract(contract, context),
    );
    return effects !== undefined && watch.allows(effects);
  };
  const toRun = entries.filter((entry) => !isPlainlyAllowed(entry));
  const restsOn = toRun.length < entries.length ? [STANDING.keccak] : [];
  for (const entry of toRun) {
    const attempt = (forgetsMemory: boolean): Outcome =>
      context.proveSideClaim(entryClaim(contract, entry, watch, context, forgetsMemory), {
        tables: TABLES,
        budget,
      });
    const loose = typeof entry !== 'string' && takesNestedArray(entry) ? attempt(true) : undefined;
    const {
      verdict,
      reason,
      open,
      restsOn: used,
    } = loose && isProved(loose) ? loose : attempt(false);
    const source = open?.[0].source;
    if (!isProved({ verdict }))
      return {
        obstacle: `in ${titleOf(entry)}, ${reason}${source ? ` (${describeLocation(source)})` : ''}`,
      };
    restsOn.push(...used);
  }
  return { restsOn };
}

/**
 * The side goal that the contract passes the survey. It is attempted once, apart from the proof
 * that first asks for it.
 */
export function surveyGoal(
  statement: string,
  contract: Contract,
  watch: Watch,
  context: Context,
): SideGoal {
  const findings: { brief?: Finding; full?: Finding } = {};
  return {
    kind: 'side goal',
    statement,
    attempt(budget, effort) {
      const known = findings.full ?? findings[effort];
      if (known) return known;
      const found = withOwnHashes(sharedByProofs(() => survey(contract, watch, context, budget)));
      // The time limit of one result must not decide for the others.
      if (budget.millisecondsToDeadline > 0) findings[budget.isSpent ? effort : 'full'] = found;
      return found;
    },
  };
}

/** One value for each contract of a project, made when it is first asked for. */
export function perContract<T>(
  make: (contract: Contract, context: Context) => T,
): (contract: Contract, context: Context) => T {
  const known = new WeakMap<Context, Map<Contract, T>>();
  return (contract, context) => {
    if (!known.has(context)) known.set(context, new Map());
    const values = known.get(context)!;
    if (!values.has(contract)) values.set(contract, make(contract, context));
    return values.get(contract)!;
  };
}
