// The EVM's rules as invariants and properties extend them.
import { isPrecompile } from '../../../rewrite-rules/evm/precompiles.ts';
import { paid, price } from '../../../rewrite-rules/evm/row.ts';
import {
  afterCheapWrites,
  afterUnknownWrites,
  answering,
} from '../../../rewrite-rules/evm/unknown-code.ts';
import {
  type Call,
  codeSizeAt,
  type Effect,
  extend,
  type Extension,
  type Frame,
  type Machine,
  NARROWING,
  type Operands,
  PROVED,
  type RuleRow,
  type Semantics,
  unknownAnswer,
  withAccount,
} from '../../kernel/evm/index.ts';
import type { ClaimPath } from '../../kernel/proof/index.ts';
import { and, type Bool, gt, isConstant, le, not, or } from '../../kernel/term/index.ts';
import { ghostsUpdatedBy } from '../../spec/protocol.ts';
import { callingBackWithinConditions } from './conditions.ts';
import { withHooks } from './ghost-updates.ts';
import { withUnknownGhosts } from './ghost-values.ts';
import { isReplay } from './logic.ts';
import { watchesReentry } from './plan.ts';
import {
  afterAnything,
  contractParties,
  semanticsFor,
  type Setting,
  type State,
  stateOf,
} from './state.ts';
import { externalSummaries, isUnknownAccount, refuseUnseenCall } from './summaries.ts';

const [SLOAD, SSTORE] = [0x54, 0x55];

const PHASE = 'where a call stands with storage and unknown code';
type Phase = undefined | 'has accessed' | 'has called' | 'is unsafe';

export const isReentrySafe = ({ notes }: Machine): boolean => notes.get(PHASE) !== 'is unsafe';

/** What is required and known where unknown code takes over and may call back. */
export interface Reentry {
  leave(state: State, path: ClaimPath): void;
  /**
   * Gives the state to go on from. `before` is what `old` reads, if an invariant would see this
   * very call.
   */
  resume(before: State | undefined, after: State, path: ClaimPath): State;
}

/** For a search, whose unknown callees each do one particular thing. */
export const NO_REENTRY: Reentry = { leave: () => {}, resume: (_, after) => after };

function amending(
  semantics: Semantics,
  codes: readonly number[],
  amend: (effect: Effect, operands: Operands, machine: Machine) => Effect,
): Semantics {
  const opcodes = codes
    .map((code) => semantics.opcodes[code] as RuleRow)
    .map((row): RuleRow => ({
      ...row,
      rules: row.rules.map((rule) => ({
        ...rule,
        effect: (operands, machine) => amend(rule.effect(operands, machine), operands, machine),
      })),
    }));
  return extend(semantics, { opcodes });
}

const hasCode = ({ codeAddress }: Call, { world, path }: Machine): Bool =>
  gt(codeSizeAt(world, codeAddress, path), 0n);

/** Notes whether storage is accessed on both sides of a call to unknown code that is not static. */
function watchingReentry(semantics: Semantics, setting: Setting, start: State): Semantics {
  const phaseOf = ({ notes }: Machine): Phase => notes.get(PHASE) as Phase;
  const isParty = (frame: Frame | undefined): boolean =>
    contractParties(start).some(({ index }) => index === frame?.account);
  const isCalledBack = (frame: Frame | undefined): boolean =>
    frame !== undefined && (!isParty(frame) || isCalledBack(frame.parent));
  const watching = amending(semantics, [SLOAD, SSTORE], (effect, _, machine) => {
    if (isReplay(machine.path) ? isCalledBack(machine.frame) : !isParty(machine.frame))
      return effect;
    const phase = phaseOf(machine);
    return {
      ...effect,
      notes: machine.notes.set(
        PHASE,
        phase === undefined || phase === 'has accessed' ? 'has accessed' : 'is unsafe',
      ),
    };
  });
  return extend(watching, {
    call: [
      {
        name: 'call.leaves-after-access',
        when: (call, machine) =>
          phaseOf(machine) === 'has accessed' &&
          isUnknownAccount(call.codeAddress, machine, setting) &&
          and(not(call.isStatic), hasCode(call, machine)),
        effect: (call, { notes }) => ({ notes: notes.set(PHASE, 'has called'), next: call }),
      },
    ],
  });
}

/**
 * In a static call, a precompile at an address that is not known can do nothing that unknown code
 * cannot. One path serves both.
 */
function fewerCallees(setting: Setting): Extension {
  const when = (call: Call, machine: Machine): Bool => {
    if (
      isConstant(call.codeAddress) ||
      isReplay(machine.path) ||
      !isUnknownAccount(call.codeAddress, machine, setting)
    )
      return false;
    const [isBuiltIn, holdsCode] = [
      isPrecompile(call.codeAddress, machine.semantics.fork),
      hasCode(call, machine),
    ];
    machine.path.assume(not(and(isBuiltIn, holdsCode)), PROVED.protocol);
    return setting.purpose === 'proving' && and(call.isStatic, or(isBuiltIn, holdsCode));
  };
  return {
    call: [
      {
        name: 'call.static-unknown-code',
        when,
        effect: (call) => ({ next: { kind: 'unknownCall', call } }),
      },
    ],
  };
}

/**
 * A replay cannot make a precompile answer as a model wishes, so in a search no address turns out
 * to be one.
 */
const noPrecompileByChance: Extension = {
  call: [
    {
      name: 'call.no-precompile',
      when: ({ codeAddress }, { path, semantics }) => {
        if (!isConstant(codeAddress))
          path.assume(not(isPrecompile(codeAddress, semantics.fork)), NARROWING);
        return false;
      },
      effect: () => ({}),
    },
  ],
};

/**
 * An account that an earlier step has created is unknown code to an invariant, for which the call
 * out began there.
 */
function seesNoEarlierAccount(start: State, { frame }: Machine): boolean {
  for (let outer = frame; outer; outer = outer.parent) {
    const { account } = outer;
    if (
      account < start.world.accounts.length &&
      start.parties.every(({ index }) => index !== account)
    )
      return false;
  }
  return true;
}

function reentering(setting: Setting, start: State, reentry: Reentry): Extension {
  const effect = (call: Call, machine: Machine): Effect => {
    const [label, path] = [String(machine.openValues), machine.path as ClaimPath];
    let before = { ...stateOf(start, machine), world: paid(call, machine) };
    // Code that runs in the caller's place can write anything, to a contract under construction
    // too.
    if (call.address !== call.codeAddress) {
      const { world } = afterAnything(before, `${label} delegated`, setting);
      const { account } = machine.frame!;
      const { storage, transient } = afterUnknownWrites(world, `${label} delegated`).accounts[
        account
      ];
      before = {
        ...before,
        world: withAccount(world, account, { storage, transient, isDestroyed: true }),
      };
    }
    refuseUnseenCall(machine, start, setting);
    reentry.leave(before, path);
    const after = reentry.resume(
      seesNoEarlierAccount(start, machine) ? before : undefined,
      afterAnything(before, label, setting),
      path,
    );
    return answering(call, true, unknownAnswer(label).output, after.world, machine);
  };
  /**
   * A stipend pays for no write, but a call back can still make a call whose summary updates a
   * ghost.
   */
  const withinStipend = (call: Call, machine: Machine): Effect => {
    const label = String(machine.openValues);
    const updated = contractParties(start).filter(({ contract }) =>
      setting.summaries.some(
        (summary) => summary.contract === contract && ghostsUpdatedBy(summary).length > 0,
      ),
    );
    const world = updated.reduce(
      (known, { index }) => withUnknownGhosts(known, index, label),
      afterCheapWrites(paid(call, machine), label),
    );
    return answering(call, true, unknownAnswer(label).output, world, machine);
  };
  // Each proof splits on the stipend, whatever it knows, so that all agree on where an invariant is
  // required.
  const isStipend = ({ gas }: Call, machine: Machine): boolean =>
    typeof gas !== 'string' && machine.path.decide(le(gas, price(machine, 'callStipend')));
  return {
    unknownCall: [
      {
        name: 'unknown-code.re-enters',
        when: ({ call }, machine) =>
          and(not(call.isStatic), unknownAnswer(String(machine.openValues)).succeeds),
        effect: ({ call }, machine) =>
          (isStipend(call, machine) ? withinStipend : effect)(call, machine),
      },
    ],
  };
}

export const viewSemantics = (setting: Setting, state: State): Semantics =>
  extend(semanticsFor(setting), externalSummaries(setting, state));

export function callSemantics(setting: Setting, start: State, reentry: Reentry): Semantics {
  let semantics = [fewerCallees(setting), reentering(setting, start, reentry)].reduce(
    extend,
    semanticsFor(setting),
  );
  if (watchesReentry(setting.plan)) semantics = watchingReentry(semantics, setting, start);
  if (setting.hooks.length > 0) {
    semantics = amending(semantics, [SSTORE], (effect, operands, machine) =>
      withHooks(effect, operands, machine, start, setting),
    );
  }
  const first = setting.purpose === 'refuting' ? noPrecompileByChance : {};
  return [
    externalSummaries(setting, start),
    setting.abstraction?.rulesFor(semanticsFor(setting)) ?? {},
    first,
    callingBackWithinConditions(setting, start),
  ].reduce(extend, semantics);
}
