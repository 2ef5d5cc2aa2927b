// The verdict of an invariant.
import { getOrCompute } from '../base/maps.ts';
import type { PartResult } from '../base/result.ts';
import type { Outcome } from '../kernel/proof/index.ts';
import { titleOf } from '../lower/protocol/invariant-claims.ts';
import type { InvariantPlan } from '../lower/protocol/plan.ts';
import { explained, type Groundwork, lacking, unlessRefuted, usableBy } from './groundwork.ts';
import { type CheckedStep, induct, type Induction } from './induction.ts';
import { partResultOf } from './parts.ts';
import type { SequenceFindings } from './sequences.ts';

/** A step may begin in a state that is out of reach, so it refutes nothing. */
function partOf(step: CheckedStep): PartResult {
  const part = partResultOf(step);
  return part.verdict === 'refuted' ? { ...part, verdict: 'unknown' } : part;
}

/** The step in which a sequence from deployment ends is refuted by that sequence. */
function partGiven({ counterexample, last }: SequenceFindings, checked: CheckedStep): PartResult {
  const part = partOf(checked);
  const isLast = last ? checked.step.title === titleOf(last) : !checked.step.move;
  return counterexample && isLast && part.verdict !== 'proved'
    ? { ...part, verdict: 'refuted' }
    : part;
}

/** How far a search that found nothing went, as the end of a reason. */
function extentOf({ length, isOutOfTime }: SequenceFindings): string {
  const calls = `${length} call${length === 1 ? '' : 's'}`;
  if (length > 0) return `; no sequence of up to ${calls} from deployment was found to break it`;
  return isOutOfTime ? '; the search for calls from deployment ran out of time' : '';
}

function unproved(plan: InvariantPlan, induction: Induction, groundwork: Groundwork): Outcome {
  const { outcome, step } = induction.failure!;
  const common = groundwork.concluded(plan, induction.outcomes);
  if (outcome.verdict === 'vacuous')
    return { ...common, verdict: 'vacuous', reason: outcome.reason };

  const findings = induction.sequence();
  const { counterexample } = findings;
  const parts = induction.checked.map((checked) => partGiven(findings, checked));
  if (counterexample) return { ...common, verdict: 'refuted', counterexample, parts };

  const breaking = induction.breakingRun();
  const searched = extentOf(findings);
  const missing = lacking(plan, groundwork);
  const open = unlessRefuted(outcome, 'cannot be shown');
  if (!breaking)
    return {
      ...common,
      ...explained(open, (reason) => `${missing}in ${step.place}, ${reason}${searched}`),
      parts,
    };
  return {
    ...common,
    verdict: 'unknown',
    reason: `${missing}it is not inductive: ${step.place} breaks it from a state that may be out of reach${searched}`,
    step: breaking,
    parts,
  };
}

/** `group` has the invariants that are proved by one induction, the one that is asked for first. */
export function proveInvariant(group: readonly InvariantPlan[], groundwork: Groundwork): Outcome {
  const [[plan], { standing }] = [group, groundwork];
  const inductions = new Map<string, Induction>();
  const inductionOf = (member: InvariantPlan): Induction =>
    getOrCompute(
      inductions,
      [member, ...usableBy(member, groundwork)].map(({ name }) => name).join(),
      () => induct(member, groundwork),
    );
  for (const member of group) standing.add(member);
  // What remains is the largest part of the group in which each is proved given the others.
  for (let size = -1; size !== standing.size;) {
    size = standing.size;
    if (inductionOf(plan).failure) return unproved(plan, inductionOf(plan), groundwork);
    for (const member of group.slice(1))
      if (standing.has(member) && inductionOf(member).failure) standing.delete(member);
  }
  const members = group.filter((member) => standing.has(member));
  const { checked, support } = inductionOf(plan);
  return {
    ...groundwork.concluded(
      plan,
      members.flatMap((member) => inductionOf(member).outcomes),
    ),
    parts: checked.map(partOf),
    ...(support && { support: String(support) }),
  };
}
