// Behaviours are proved after those that they name under `calls`, and each only once.
import { appliedClaims } from '../act/applied-claim.ts';
import { allowsStatic, behaviourClaim } from '../act/behaviour-claim.ts';
import type { ProvedAct } from '../act/call-site.ts';
import { checkBehaviour } from '../act/check.ts';
import type { SpecContext } from '../act/context.ts';
import type { Deed } from '../act/footprint.ts';
import type { Outline } from '../act/outline.ts';
import type { Behaviour, Spec, SpecReference } from '../act/syntax.ts';
import { type Outcome, type ProofSettings, prove, Restart, TERMINATION } from '../prove/index.ts';
import { InputError } from '../source/input-error.ts';
import { didYouMean } from '../source/suggest.ts';

export const nameOf = ({ contract, name }: Spec): string => `${contract.name}.${name.name}`;

interface Proof {
  readonly outcome: Outcome;
  /** Set if it was proved. */
  readonly act?: ProvedAct;
}

interface Plan {
  readonly outline: Outline;
  readonly needs: readonly Plan[];
  proof?: Proof;
  /** The proof with the static flag left open, which calls of a view function need. */
  staticProof?: Proof;
}

const merged = (lists: readonly (readonly string[])[]): string[] => [...new Set(lists.flat())].sort();

export class Behaviours {
  private readonly plans = new Map<Behaviour, Plan>();

  constructor(
    private readonly context: SpecContext,
    /** The specs that were asked for, and then the rest of the project's, which are read only if a name is missing. */
    private readonly specs: readonly Spec[],
    private readonly otherSpecs: () => readonly Spec[],
  ) {}

  private named(reference: SpecReference, user: Behaviour): Behaviour {
    const name = `${(reference.contract ?? user.contract).name}.${reference.name.name}`;
    const spec = this.specs.find((known) => nameOf(known) === name) ?? this.otherSpecs().find((known) => nameOf(known) === name);
    if (!spec) throw new InputError(`there is no behaviour ${name}.${didYouMean(name, [...this.specs, ...this.otherSpecs()].map(nameOf))}`, reference.span);
    if (!('storage' in spec)) throw new InputError(`${name} is ${spec.kind === 'invariant' ? 'an' : 'a'} ${spec.kind}, and \`calls\` names behaviours`, reference.span);
    return spec;
  }

  private planOf(behaviour: Behaviour, users: readonly Behaviour[] = []): Plan {
    const known = this.plans.get(behaviour);
    if (known) return known;
    const outline = checkBehaviour(behaviour, this.context);
    const chain = [...users, behaviour];
    const needs = behaviour.calls.flatMap((reference) => {
      const callee = this.named(reference, behaviour);
      if (callee === behaviour && isCircular(outline)) return [];
      if (!chain.includes(callee)) return [this.planOf(callee, chain)];
      throw new InputError(`these behaviours need each other: ${[...chain.slice(chain.indexOf(callee)), callee].map(nameOf).join(' calls ')}`, reference.span);
    });
    const plan = { outline, needs: [...new Set(needs)] };
    this.plans.set(behaviour, plan);
    return plan;
  }

  /** Checks the behaviour and all that it needs. */
  outlineOf(behaviour: Behaviour): Outline {
    return this.planOf(behaviour).outline;
  }

  prove(behaviour: Behaviour, settings: ProofSettings): Outcome {
    return this.proofOf(this.planOf(behaviour), settings).outcome;
  }

  /** The behaviour as a rule for other proofs, if it is proved. */
  asRule(behaviour: Behaviour, settings: ProofSettings): Proof {
    return this.usableProofOf(this.planOf(behaviour), settings);
  }

  private proofOf(plan: Plan, settings: ProofSettings): Proof {
    return (plan.proof ??= this.attempt(plan.outline, plan.needs, settings));
  }

  private usableProofOf(plan: Plan, settings: ProofSettings): Proof {
    const { outline, needs } = plan;
    const mutability = outline.entryPoint.abi?.mutability;
    if (this.context.isKlab || (mutability !== 'view' && mutability !== 'pure') || allowsStatic(outline, this.context)) return this.proofOf(plan, settings);
    plan.staticProof ??= this.attempt({ ...outline, mayBeStatic: true }, needs, settings);
    return plan.staticProof.outcome.verdict === 'refuted' ? this.proofOf(plan, settings) : plan.staticProof;
  }

  private attempt(outline: Outline, needs: readonly Plan[], settings: ProofSettings): Proof {
    const { context } = this;
    const proofs = needs.map((need) => this.usableProofOf(need, settings)).filter(({ act }) => act);
    const footprint = new Set<Deed>();
    const self: ProvedAct = { name: nameOf(outline.behaviour), outline, footprint, assumptions: [TERMINATION] };
    let hasAppliedItself = false;
    const note = (deed: Deed): void => {
      if (footprint.has(deed)) return;
      footprint.add(deed);
      // The circularity has been applied with a footprint that has turned out too small.
      if (hasAppliedItself) throw new Restart();
    };
    const noteCalls = (act: ProvedAct): void => void ((!act.outline.fragment || act.footprint.has('calls')) && note('calls'));
    const claims = proofs.length > 0 ? appliedClaims(proofs.map(({ act }) => act!), context, noteCalls) : undefined;
    const circularity = isCircular(outline) ? appliedClaims([self], context, () => (hasAppliedItself = true)) : undefined;
    const own = prove(behaviourClaim(outline, context, { note, claims, circularity }), settings);
    const outcomes = [own, ...proofs.filter(({ act }) => own.applied?.includes(act!.name)).map(({ outcome }) => outcome)];
    const outcome = { ...own, lemmas: merged(outcomes.map(({ lemmas }) => lemmas)), trustedLemmas: merged(outcomes.map(({ trustedLemmas }) => trustedLemmas)) };
    return { outcome, act: outcome.verdict === 'proved' ? { ...self, assumptions: outcome.assumptions } : undefined };
  }
}

const isCircular = ({ fragment }: Outline): boolean => typeof fragment?.end === 'number';
