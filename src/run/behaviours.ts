// Behaviours as tasks. Each needs those that it names under `calls`.
import { appliedClaims } from '../act/applied-claim.ts';
import { behaviourClaim } from '../act/behaviour-claim.ts';
import type { ProvedAct } from '../act/call-site.ts';
import { checkBehaviour } from '../act/check.ts';
import type { SpecContext } from '../act/context.ts';
import type { Deed } from '../act/footprint.ts';
import { type Outline, outlineOf } from '../act/outline.ts';
import type { Behaviour, Spec, SpecReference } from '../act/syntax.ts';
import { type Outcome, type ProofSettings, prove, Restart, TERMINATION } from '../prove/index.ts';
import { InputError } from '../source/input-error.ts';
import { locate } from '../source/span.ts';
import { didYouMean } from '../source/suggest.ts';
import type { Task } from './task.ts';

export const nameOf = ({ contract, name }: Spec): string => `${contract.name}.${name.name}`;

export function claimNames({ behaviour }: Pick<Outline, 'behaviour'>): string[] {
  const stem = `${behaviour.contract.name}_${behaviour.name.name}`;
  return [...(behaviour.kind === 'behaviour' ? [`${stem}_pass`] : []), ...(behaviour.iff || behaviour.kind === 'failure' ? [`${stem}_fail`] : [])];
}

interface BehaviourOutcome extends Outcome {
  /** What the proved code does beyond what its act says, if anything. */
  readonly footprint?: readonly Deed[];
}

const merged = (lists: readonly (readonly string[])[]): string[] => [...new Set(lists.flat())].sort();

/** Proves an act, applying those of `callees` that are proved. */
function proveAct(outline: Outline, callees: readonly (readonly [Outline, BehaviourOutcome])[], context: SpecContext, settings: ProofSettings): BehaviourOutcome {
  const proved = callees.filter(([, { verdict }]) => verdict === 'proved').map(([callee, outcome]) =>
    ({ name: nameOf(callee.behaviour), outline: callee, assumptions: outcome.assumptions, footprint: new Set(outcome.footprint), outcome }));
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
  const self: ProvedAct = { name: nameOf(outline.behaviour), outline, footprint, assumptions: [TERMINATION] };
  const claims = proved.length > 0 ? appliedClaims(proved, context, noteCalls) : undefined;
  const circularity = outline.behaviour.pc && appliedClaims([self], context, () => (hasAppliedItself = true));
  const own = prove(behaviourClaim(outline, context, { note, claims, circularity }), settings);
  const outcomes = [own, ...proved.filter(({ name }) => own.applied?.includes(name)).map(({ outcome }) => outcome)];
  return {
    ...own,
    lemmas: merged(outcomes.map(({ lemmas }) => lemmas)),
    trustedLemmas: merged(outcomes.map(({ trustedLemmas }) => trustedLemmas)),
    ...(own.verdict === 'proved' && footprint.size > 0 && { footprint: [...footprint].sort() }),
  };
}

interface Plan {
  readonly outline: Outline;
  readonly task: Task;
}

export class Behaviours {
  private readonly plans = { asWritten: new Map<Behaviour, Plan>(), asCallee: new Map<Behaviour, Plan>() };

  constructor(
    private readonly context: SpecContext,
    /** The specs that were asked for, and then the rest of the project's, which are read only if a name is missing. */
    private readonly specs: readonly Spec[],
    private readonly otherSpecs: () => readonly Spec[],
    /** Adds what the tasks of all specs have. It gets those that are only needed, too. */
    private readonly complete: (task: Task, behaviour: Behaviour) => Task = (task) => task,
  ) {}

  taskOf(behaviour: Behaviour): Task {
    return this.planOf(behaviour, []).task;
  }

  private named(reference: SpecReference, user: Behaviour): Behaviour {
    const name = `${(reference.contract ?? user.contract).name}.${reference.name.name}`;
    const spec = this.specs.find((known) => nameOf(known) === name) ?? this.otherSpecs().find((known) => nameOf(known) === name);
    if (!spec) throw new InputError(`there is no behaviour ${name}.${didYouMean(name, [...this.specs, ...this.otherSpecs()].map(nameOf))}`, reference.span);
    if (!('storage' in spec)) throw new InputError(`${name} is no behaviour, and only behaviours stand under \`calls\``, reference.span);
    return spec;
  }

  private calleesOf(behaviour: Behaviour, users: readonly Behaviour[]): Plan[] {
    const chain = [...users, behaviour];
    return [...new Set(behaviour.calls.flatMap((reference) => {
      const callee = this.named(reference, behaviour);
      if (callee === behaviour && behaviour.pc) return [];
      if (!chain.includes(callee)) return [this.calleePlan(callee, chain)];
      throw new InputError(`these behaviours need each other: ${[...chain.slice(chain.indexOf(callee)), callee].map(nameOf).join(' calls ')}`, reference.span);
    }))];
  }

  private planOf(behaviour: Behaviour, users: readonly Behaviour[]): Plan {
    const { asWritten } = this.plans;
    if (!asWritten.has(behaviour)) asWritten.set(behaviour, this.newPlan(outlineOf(behaviour, this.context), users));
    return asWritten.get(behaviour)!;
  }

  /** Outside klab an act says nothing of static calls, so a view function is proved for those as well before it is applied. */
  private calleePlan(behaviour: Behaviour, users: readonly Behaviour[]): Plan {
    const plan = this.planOf(behaviour, users);
    const mutability = plan.outline.entryPoint.abi?.mutability;
    if (this.context.isKlab || (mutability !== 'view' && mutability !== 'pure')) return plan;
    const { asCallee } = this.plans;
    if (!asCallee.has(behaviour)) asCallee.set(behaviour, this.newPlan({ ...plan.outline, mayBeStatic: true }, users));
    return asCallee.get(behaviour)!;
  }

  private newPlan(outline: Outline, users: readonly Behaviour[]): Plan {
    const { behaviour } = outline;
    const { context } = this;
    const callees = this.calleesOf(behaviour, users);
    const task: Task = {
      name: nameOf(behaviour) + (outline.mayBeStatic ? ' (static)' : ''),
      kind: behaviour.kind,
      location: locate(behaviour.span),
      claims: claimNames(outline),
      needs: callees.map((callee) => callee.task),
      check: () => void checkBehaviour(behaviour, context),
      run: (settings, resultOf) => proveAct(outline, callees.map((callee) => [callee.outline, resultOf(callee.task)]), context, settings),
    };
    return { outline, task: this.complete(task, behaviour) };
  }
}
