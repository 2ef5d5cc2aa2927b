// What a contract's behaviours leave unsaid. It is advice, and no part of any verdict.
import type { AbiFunction } from '../../../contract/contract.ts';
import {
  budgetOf,
  type Claim,
  type Coverage,
  DEFAULT_TIMEOUT,
  isProved,
  type ProofSettings,
  reported,
} from '../../../kernel/proof/index.ts';
import { all, any, type Bool } from '../../../kernel/term/index.ts';
import { prove } from '../../../search/index.ts';
import type { SpecContext } from '../context.ts';
import { Scope } from '../scope.ts';
import type { Behaviour } from '../syntax.ts';
import { codeHeld } from '../types.ts';
import { behaviourClaim, invoke } from './behaviour-claim.ts';
import { bindArguments } from './entry-point.ts';
import { type Outline, outlineOf } from './outline.ts';
import { describeOutcome } from './output.ts';
import { PreState } from './pre-state.ts';
import { tellCall } from './story.ts';

/** Advice gets a twenty-fourth of the time limit, but this much if the limit allows. */
const [TIME_SHARE, LEAST_SECONDS] = [1 / 24, 5];

function bare({ behaviour }: Outline, changes: Partial<Behaviour>, context: SpecContext): Outline {
  const nothing = {
    declarations: [],
    storage: [],
    balances: [],
    assumptions: [],
    definitions: [],
    postconditions: [],
    reverts: [],
    calls: [],
    measure: undefined,
  };
  return outlineOf(
    {
      ...behaviour,
      ...nothing,
      iff: undefined,
      returns: undefined,
      gas: undefined,
      emits: undefined,
      ...changes,
    },
    context,
  );
}

/**
 * Whether it may speak of only some calls. A name before `=>` assumes something unless it is new
 * and has no type.
 */
function hasCases(
  { behaviour, entries, types, isGiven }: Outline,
  { isKlab }: SpecContext,
): boolean {
  const patterns = [
    ...entries.filter(({ binders }) => binders.length === 0),
    ...behaviour.balances,
  ].map(({ before }) => before);
  const names = patterns.flatMap((pattern) => (pattern.kind === 'name' ? [pattern.name] : []));
  const hasEquations =
    patterns.some(({ kind }) => kind !== 'name' && kind !== 'wildcard') ||
    names.some((name, i) => isGiven(name) || names.indexOf(name) < i);
  // klab acts declare every name, so there a type is no case.
  const hasTypes =
    !isKlab &&
    [...types].some(([name, type]) => !codeHeld(type) && (isGiven(name) || names.includes(name)));
  return behaviour.assumptions.length > 0 || hasEquations || hasTypes;
}

const hasFreeVariable = ({
  outline: { conditioned, types, isGiven },
  patterns,
}: PreState): boolean =>
  [...conditioned].some((name) => types.has(name) && !patterns.has(name) && !isGiven(name));

/**
 * Every input meets the premises of one of the behaviours. The accounts that they declare are taken
 * as given.
 */
function coverageClaim(
  outlines: readonly Outline[],
  context: SpecContext,
  onFreeVariable: () => void,
): Claim {
  const [first] = outlines;
  const unconditional = bare(first, {}, context);
  return {
    start(path) {
      const invocation = invoke(unconditional, context, path, 'canonical');
      const {
        scene,
        args,
        pre: { setting },
      } = invocation;
      const states = outlines.map((outline) => {
        const given = bindArguments(new Scope(setting.given), outline.entryPoint, args);
        return new PreState(outline, context, { ...setting, given, accounts: scene });
      });
      const cases = states.map((state): Bool => all(state.premises().map(({ value }) => value)));
      if (states.some(hasFreeVariable)) onFreeVariable();
      else {
        tellCall({ ...invocation, pre: states[0] }, path);
        path.require({ holds: any(cases), statement: 'some behaviour covers the call' });
      }
      return undefined;
    },
  };
}

/** Whether one name stands for accounts with different code, which no single world can hold. */
function disagreeOnAccounts(outlines: readonly Outline[]): boolean {
  const accounts = outlines.flatMap(({ types }) =>
    [...types].flatMap(([name, type]) =>
      codeHeld(type) ? [{ name, code: codeHeld(type)!.name }] : [],
    ),
  );
  return accounts.some((one) =>
    accounts.some((other) => one.name === other.name && one.code !== other.code),
  );
}

function forOneQuestion(settings: ProofSettings): ProofSettings {
  const { timeout = DEFAULT_TIMEOUT } = settings;
  return {
    ...settings,
    budget: budgetOf(settings).atMost(Math.max(timeout * TIME_SHARE, LEAST_SECONDS)),
  };
}

function uncovered(
  abi: AbiFunction,
  outlines: readonly Outline[],
  context: SpecContext,
  settings: ProofSettings,
): Coverage['uncoveredInputs'] {
  if (!outlines.every((outline) => hasCases(outline, context))) return [];
  if (disagreeOnAccounts(outlines)) return [{ function: abi.signature, example: undefined }];
  // A condition on a variable of the spec's own says that a value exists, which one counterexample
  // cannot refute.
  let isUndecided = false;
  const outcome = prove(
    coverageClaim(outlines, context, () => (isUndecided = true)),
    forOneQuestion(settings),
  );
  return isProved(outcome) && !isUndecided
    ? []
    : [{ function: abi.signature, example: outcome.counterexample }];
}

function unknownSelectors(
  some: Outline,
  context: SpecContext,
  settings: ProofSettings,
): Coverage['unknownSelectorsRevert'] {
  const { span } = some.behaviour;
  const outline = bare(
    some,
    {
      interface: { name: { name: 'fallback', span }, parameters: [], isInternal: false, span },
      stack: undefined,
      pc: undefined,
    },
    context,
  );
  const found = prove(
    {
      ...behaviourClaim(outline, context),
      forWitness: undefined,
      start(path) {
        const invocation = invoke(outline, context, path, 'canonical');
        tellCall(invocation, path);
        return {
          machine: invocation.machine,
          after({ outcome }) {
            path.narrate(({ calls }) =>
              Object.assign(calls[0], {
                outcome: describeOutcome(outcome!, [], context.contracts, path),
              }),
            );
            path.require({
              holds: outcome!.status === 'revert',
              statement: 'calldata with no known selector reverts',
            });
            path.witness();
            return undefined;
          },
        };
      },
    },
    forOneQuestion(settings),
  );
  return { verdict: reported(found).verdict, example: found.counterexample };
}

/** `outlines` are all of the contract's behaviours, and there is at least one. */
export function coverageOf(
  name: string,
  outlines: readonly Outline[],
  context: SpecContext,
  settings: ProofSettings,
): Coverage {
  const { functions, hasFallback } = outlines[0].contract.abi;
  const behavioursOf = (abi: AbiFunction): Outline[] =>
    outlines.filter(
      ({ entryPoint }) =>
        entryPoint.kind === 'function' && entryPoint.abi?.selector === abi.selector,
    );
  const hasOwnFallback = hasFallback || functions.some((known) => known.name === 'fallback');
  return {
    contract: name,
    functionsWithoutBehaviour: functions
      .filter((abi) => behavioursOf(abi).length === 0)
      .map(({ signature }) => signature),
    uncoveredInputs: functions.flatMap((abi) =>
      behavioursOf(abi).length > 0 ? uncovered(abi, behavioursOf(abi), context, settings) : [],
    ),
    unknownSelectorsRevert: hasOwnFallback
      ? undefined
      : unknownSelectors(outlines[0], context, settings),
  };
}
