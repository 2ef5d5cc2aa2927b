// Behaviours as tasks. Each needs those that it names under `calls`.
import { InputError } from '../base/input-error.ts';
import { locate } from '../base/span.ts';
import { didYouMean } from '../base/suggest.ts';
import {
  conjunction,
  isProved,
  type Outcome,
  type ProofSettings,
  Restart,
} from '../kernel/proof/index.ts';
import { appliedClaims } from '../lang/act/behaviour/applied-claim.ts';
import { behaviourClaim, type Ties } from '../lang/act/behaviour/behaviour-claim.ts';
import type { ProvedAct } from '../lang/act/behaviour/call-site.ts';
import { hasManyEncodings } from '../lang/act/behaviour/calldata.ts';
import { checkBehaviour } from '../lang/act/behaviour/check.ts';
import type { Deed } from '../lang/act/behaviour/footprint.ts';
import { claimNames } from '../lang/act/behaviour/k-notation.ts';
import { CANONICAL_CALLDATA, type Outline, outlineOf } from '../lang/act/behaviour/outline.ts';
import type { SpecContext } from '../lang/act/context.ts';
import { type Behaviour, isBehaviour, type Spec, type SpecReference } from '../lang/act/syntax.ts';
import { type Offer, prove, pursue } from '../search/index.ts';
import type { Task } from './task.ts';

export const nameOf = ({ contract, name }: Spec): string => `${contract.name}.${name.name}`;

interface BehaviourOutcome extends Outcome {
  /** What the proved code does beyond what its act says, if anything. */
  readonly footprint?: readonly Deed[];
}

/** An act, and the task that proves it. The outline is absent if the act cannot be read. */
export interface ActTask {
  readonly outline?: Outline;
  readonly task: Task;
}

/** The act as a rule for other proofs, if its task has proved it. */
export function ruleFrom(
  { outline, task }: ActTask,
  resultOf: (need: Task) => BehaviourOutcome,
): { outcome: Outcome; act?: ProvedAct } {
  const outcome = resultOf(task);
  if (!outline || !isProved(outcome)) return { outcome };
  return {
    outcome,
    act: {
      name: nameOf(outline.behaviour),
      outline,
      assumptions: outcome.restsOn,
      footprint: new Set(outcome.footprint),
    },
  };
}

/**
 * What fails on some instance of all encodings may fail on a real one, which only a search among
 * those can show.
 */
function proveBehaviour(
  outline: Outline,
  context: SpecContext,
  ties: Ties,
  settings: ProofSettings,
): Outcome {
  const sampled: Offer = (own, soFar) => {
    const outcome = soFar.outcome!;
    if (!hasManyEncodings(outline, context)) return soFar;
    const searched = prove(
      behaviourClaim(outline, context, { claims: ties.claims }, 'samples'),
      own,
    );
    if (searched.verdict === 'refuted') return { outcome: searched };
    const advice = `It holds for the canonical encoding of the arguments; to speak of that alone, write \`${CANONICAL_CALLDATA}\` under \`if\``;
    return searched.open || !outcome.open
      ? soFar
      : { outcome: { ...outcome, reason: `${outcome.reason}. ${advice}` } };
  };
  const asStated: Offer = (own) => ({
    outcome: prove(behaviourClaim(outline, context, ties), own),
  });
  return pursue({ 'as stated': asStated, 'sampled calldata': sampled }, settings).outcome;
}

function proveAct(
  outline: Outline,
  rules: readonly ReturnType<typeof ruleFrom>[],
  context: SpecContext,
  settings: ProofSettings,
): BehaviourOutcome {
  const proved = rules.flatMap(({ act }) => act ?? []);
  const footprint = new Set<Deed>();
  let hasAppliedItself = false;
  const note = (deed: Deed): void => {
    if (footprint.has(deed)) return;
    footprint.add(deed);
    // The circularity has been applied with a footprint that has turned out too small.
    if (hasAppliedItself) throw new Restart();
  };
  const noteCalls = (act: ProvedAct): void => {
    if (!act.outline.fragment || act.footprint.has('calls')) note('calls');
  };
  const self: ProvedAct = { name: nameOf(outline.behaviour), outline, footprint, assumptions: [] };
  // A stretch of code ends where it first reaches its pc, which another fragment might pass unseen.
  const end = outline.fragment?.end;
  const applicable = proved.filter(
    ({ outline: { fragment } }) => typeof end !== 'number' || !fragment || fragment.end === end,
  );
  const claims = applicable.length > 0 ? appliedClaims(applicable, context, noteCalls) : undefined;
  const circularity: Ties['circularity'] =
    outline.behaviour.pc &&
    ((descent) => appliedClaims([{ ...self, descent }], context, () => (hasAppliedItself = true)));
  const own = proveBehaviour(outline, context, { note, claims, circularity }, settings);
  const premises = rules
    .filter(({ act }) => act && own.applied?.includes(act.name))
    .map(({ outcome }) => outcome);
  return {
    ...own,
    ...conjunction([own], premises),
    ...(isProved(own) && footprint.size > 0 && { footprint: [...footprint].sort() }),
  };
}

export class Behaviours {
  private readonly asWritten = new Map<Behaviour, ActTask>();
  private readonly asStatic = new Map<Behaviour, ActTask>();

  constructor(
    private readonly context: SpecContext,
    /**
     * The specs that were asked for, and then the rest of the project's, which are read only if a
     * name is missing.
     */
    private readonly specs: readonly Spec[],
    private readonly otherSpecs: () => readonly Spec[],
    /** Builds a task with what the project adds to it. It gets those that are only needed, too. */
    private readonly complete: (behaviour: Behaviour, build: () => Task) => Task,
  ) {}

  taskOf(behaviour: Behaviour): Task {
    return this.actTask(this.asWritten, behaviour, []).task;
  }

  /**
   * Outside klab an act says nothing of static calls, so a view function is proved for those as
   * well before it is applied.
   */
  calleeOf(behaviour: Behaviour, users: readonly Behaviour[] = []): ActTask {
    const written = this.actTask(this.asWritten, behaviour, users);
    const mutability = written.outline?.entryPoint.abi?.mutability;
    return !this.context.isKlab && (mutability === 'view' || mutability === 'pure')
      ? this.actTask(this.asStatic, behaviour, users)
      : written;
  }

  private named(reference: SpecReference, user: Behaviour): Behaviour {
    const name = `${(reference.contract ?? user.contract).name}.${reference.name.name}`;
    const spec =
      this.specs.find((known) => nameOf(known) === name) ??
      this.otherSpecs().find((known) => nameOf(known) === name);
    if (!spec)
      throw new InputError(
        `there is no behaviour ${name}.${didYouMean(name, [...this.specs, ...this.otherSpecs()].map(nameOf))}`,
        reference.span,
      );
    if (!isBehaviour(spec))
      throw new InputError(
        `${name} is no behaviour, and only behaviours stand under \`calls\``,
        reference.span,
      );
    return spec;
  }

  private calleesOf(behaviour: Behaviour, users: readonly Behaviour[]): ActTask[] {
    const chain = [...users, behaviour];
    return [
      ...new Set(
        behaviour.calls.flatMap((reference) => {
          const callee = this.named(reference, behaviour);
          if (callee === behaviour && behaviour.pc) return [];
          if (!chain.includes(callee)) return [this.calleeOf(callee, chain)];
          throw new InputError(
            `these behaviours need each other: ${[...chain.slice(chain.indexOf(callee)), callee].map(nameOf).join(' calls ')}`,
            reference.span,
          );
        }),
      ),
    ];
  }

  private actTask(
    known: Map<Behaviour, ActTask>,
    behaviour: Behaviour,
    users: readonly Behaviour[],
  ): ActTask {
    if (known.has(behaviour)) return known.get(behaviour)!;
    const { context } = this;
    let outline: Outline | undefined;
    const task = this.complete(behaviour, () => {
      const callees = this.calleesOf(behaviour, users);
      const level = Math.max(0, ...callees.map((callee) => (callee.outline?.level ?? 0) + 1));
      const own = (outline = {
        ...outlineOf(behaviour, context),
        level,
        mayBeStatic: known === this.asStatic,
      });
      return {
        name: nameOf(behaviour) + (own.mayBeStatic ? ' (static)' : ''),
        kind: behaviour.kind,
        location: locate(behaviour.span),
        claims: claimNames(own),
        needs: callees.map((callee) => callee.task),
        check: () => void checkBehaviour(behaviour, context),
        run: (settings, resultOf) =>
          proveAct(
            own,
            callees.map((callee) => ruleFrom(callee, resultOf)),
            context,
            settings,
          ),
      };
    });
    return known.set(behaviour, { outline, task }).get(behaviour)!;
  }
}
