// From the parts of a script to its verdict.
import {
  budgeted,
  budgetOf,
  type Claim,
  ClaimProof,
  conjunction,
  copyLoops,
  isProved,
  type Outcome,
  type ProofSettings,
  storingLoops,
} from '../kernel/proof/index.ts';
import { linkModule, type RulePlan } from '../lower/protocol/plan.ts';
import { viewSemantics } from '../lower/protocol/semantics.ts';
import type { ScriptSetting } from '../lower/script/interventions.ts';
import { assertsWithinCalls } from '../lower/script/messages.ts';
import { scriptClaim } from '../lower/script/script-claim.ts';
import { counterexampleTo, prove, seekWitness } from '../search/index.ts';
import type { Context } from '../spec/context.ts';
import { type Ghost, statementsIn } from '../spec/protocol.ts';
import type { Script, ScriptPart } from '../spec/script.ts';
import { proveCovers } from './covers.ts';
import { type Checked, checked, partResultOf } from './parts.ts';
import { holds, proveAssertions, SHARE } from './script-bounds.ts';

/** A verdict stands for the whole if no part has one that comes before it here. */
const GRAVITY: readonly Outcome['verdict'][] = ['refuted', 'vacuous', 'unknown', 'bounded'];

/**
 * A havoc in a trigger or a handler does not count, as a loop with one is only unrolled. Nor does an
 * update of all entries, which is a part of one.
 */
function ghostsOf({ ghosts, triggers, handlers }: Script): Ghost[] {
  const updated = statementsIn([...triggers, ...handlers].flatMap(({ body }) => body)).flatMap(
    (step) => (step.kind === 'update' && !step.everywhere ? [step.ghost.name] : []),
  );
  return ghosts.map((ghost) => ({ ...ghost, isSteady: !updated.includes(ghost.name) }));
}

function settingOf(
  script: Script,
  { title, statements }: ScriptPart,
  context: Context,
): ScriptSetting {
  const accounts = script.accounts.map(({ name, contract }) => ({ name, contracts: [contract] }));
  const goal = {
    ...script,
    kind: 'rule',
    accounts,
    statements,
    variables: [],
    uses: [],
    behaviours: [],
  } as const;
  const { plans, surroundings } = linkModule(
    { goals: [goal], ghosts: ghostsOf(script), hooks: [], summaries: [] },
    context,
  );
  return {
    ...surroundings,
    context,
    viewSemantics,
    script,
    title,
    plan: plans[0] as RulePlan,
    assumed: [],
    purpose: 'proving',
    loopLimit: script.loopLimit,
    // A closed form for a loop would pass over an assertion in it.
    shortcuts: assertsWithinCalls(script) ? [copyLoops] : [copyLoops, storingLoops],
  };
}

type Named = Pick<Checked, 'outcome'> & { readonly name?: string };

/** Why the script may be vacuous. Some run of some part must be replayed to its end. */
function doubtsAboutWitness(parts: readonly ScriptSetting[], settings: ProofSettings): Named[] {
  const claimOf = (part: ScriptSetting): Claim => scriptClaim({ ...part, needsWitness: true });
  const hasWitness = (part: ScriptSetting): boolean => {
    const proof = new ClaimProof(claimOf(part), settings);
    seekWitness(proof, budgeted(settings, parts.length > 1 ? SHARE : 1 / 2));
    return proof.fromWitness() !== undefined;
  };
  const explored = (part: ScriptSetting): Named => ({
    name: part.title,
    outcome: prove(claimOf(part), settings),
  });
  const essential = parts.filter((part, i) => part.script.parts[i].isEssential);
  const unmet = essential.filter((part) => !hasWitness(part));
  const empty = unmet.map(explored).filter(({ outcome }) => outcome.verdict === 'vacuous');
  const others = parts.filter((part) => !essential.includes(part));
  if (empty.length > 0 || others.length === 0 || others.some(hasWitness)) return empty;
  const doubts = others.map(explored).map(({ outcome }) => outcome);
  if (doubts.some(isProved)) return [];
  const doubt = doubts.find(({ verdict }) => verdict !== 'vacuous') ?? doubts[0];
  return [
    {
      outcome:
        doubt.verdict === 'bounded'
          ? {
              ...doubt,
              verdict: 'unknown',
              open: undefined,
              reason: 'no run was found that gets to its end within the limit on loops',
            }
          : doubt,
    },
  ];
}

/** The parts together. The gravest of them speaks for the whole. */
function combined(parts: readonly Named[], stated: Script['restsOn'] = []): Outcome {
  const whole = conjunction(
    parts.map(({ outcome }) => outcome),
    [],
    stated,
  );
  const failed = parts.filter(({ outcome }) => !holds(outcome));
  const gravest = GRAVITY.flatMap((verdict) =>
    (failed.length > 0 ? failed : parts).filter(({ outcome }) => outcome.verdict === verdict),
  ).at(0);
  if (!gravest) return whole;
  const { name, outcome } = gravest;
  const within = (reason: string | undefined): string | undefined =>
    name && reason ? `in ${name}, ${reason}` : reason;
  const open = outcome.open?.map((goal) => ({ ...goal, reason: within(goal.reason)! }));
  return { ...outcome, ...whole, verdict: outcome.verdict, reason: within(outcome.reason), open };
}

function provePart(setting: ScriptSetting, settings: ProofSettings): Outcome {
  const { statements } = setting.plan;
  const covers = proveCovers(statements, scriptClaim, setting, settings);
  const asserts =
    covers.length === 0 || statementsIn(statements).some(({ kind }) => kind === 'assert');
  const outcomes = asserts ? [proveAssertions(setting, settings), ...covers] : covers;
  return combined(outcomes.map((outcome) => ({ outcome })));
}

/** A hard part may not hide that a later one is refuted, so it gets all the time only at the end. */
function proveParts(parts: readonly ScriptSetting[], settings: ProofSettings): Checked[] {
  const check = (part: ScriptSetting, own: ProofSettings): Checked =>
    checked(part.title ?? '', () => provePart(part, own));
  const first = parts.map((part, i) => {
    const own = budgeted(settings, i < parts.length - 1 ? 1 / 2 : undefined);
    const result = check(part, own);
    return { result, wasHurried: own.budget.isSpent && result.outcome.verdict === 'unknown' };
  });
  const mayRetry = (): boolean =>
    !budgetOf(settings).isSpent &&
    first.every(({ result }) => result.outcome.verdict !== 'refuted');
  return first.map(({ result, wasHurried }, i) =>
    wasHurried && mayRetry() ? check(parts[i], settings) : result,
  );
}

/** For a step of an induction that fails: a run from deployment that ends in it, if one is found. */
function fromDeployment(step: ScriptSetting, settings: ProofSettings): Partial<Outcome> {
  const {
    plan,
    script: { history },
  } = step;
  for (let length = 1; length <= history.length; length++) {
    const statements = [...history.slice(0, length).flat(), ...plan.statements];
    const counterexample = counterexampleTo(
      scriptClaim({ ...step, plan: { ...plan, statements }, purpose: 'refuting' }),
      settings,
    );
    if (counterexample) return { counterexample, reason: 'these calls from deployment break it' };
  }
  return {
    reason: `${step.title} breaks it from a state that may be out of reach: no calls from deployment were found to lead there`,
  };
}

/** The verdict on the script's own parts, whatever becomes of the scripts that it uses. */
export function proveScript(script: Script, context: Context, given: ProofSettings): Outcome {
  const settings = budgeted(given);
  const parts = script.parts.map((part) => settingOf(script, part, context));
  const results = proveParts(parts, settings);
  const doubts =
    holds(combined(results)) && script.needsWitness ? doubtsAboutWitness(parts, settings) : [];
  const whole = combined([...results, ...doubts], script.restsOn);
  const broken = results.findIndex(({ outcome }) => outcome.verdict === 'refuted');
  const isStep = script.history.length > 0 && broken >= 0 && !script.parts[broken].isEssential;
  const step = isStep && results[broken].outcome.counterexample;
  if (step) settings.onFailingStep?.(step);
  return {
    ...whole,
    ...(isStep && fromDeployment(parts[broken], budgeted(settings, SHARE))),
    ...(parts[0].title !== undefined && { parts: results.map(partResultOf) }),
  };
}

/** The outcome of a script's own parts, given those of the scripts that it uses. */
export function restingOn(own: Outcome, used: ReadonlyMap<string, Outcome>): Outcome {
  if (!holds(own)) return own;
  const unproved = [...used].filter(([, outcome]) => !isProved(outcome));
  const whole = { ...own, ...conjunction([own], [...used.values()]) };
  if (unproved.length === 0) return whole;
  const failed = unproved.filter(([, outcome]) => !outcome.isBoundAsked);
  const names = (failed.length > 0 ? failed : unproved).map(([name]) => name).join(' and ');
  const areBounded = failed.every(([, { verdict }]) => verdict === 'bounded');
  return failed.length > 0
    ? {
        ...whole,
        verdict: areBounded ? 'bounded' : 'unknown',
        isBoundAsked: undefined,
        reason: `it holds if ${names} does, which is ${areBounded ? 'bounded' : 'not proved'}`,
      }
    : {
        ...whole,
        verdict: 'bounded',
        isBoundAsked: true,
        reason: own.reason ?? `it uses ${names}, which holds within the limit on loops`,
      };
}
