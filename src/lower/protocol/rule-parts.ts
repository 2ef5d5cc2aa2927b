// A rule is proved in parts, each of which is a smaller claim.
import type { Contract } from '../../contract/contract.ts';
import { type Context, contractNamed } from '../../spec/context.ts';
import { SELF } from '../../spec/expression.ts';
import { type Callee, type CallStatement, signatureOfEntry } from '../../spec/protocol.ts';
import type { Entry } from './calls.ts';
import type { RulePlan } from './plan.ts';

/** One of the claims that together make a rule. */
export interface Part {
  /**
   * It checks the steps from one `forget` to the next. Of the calls before them it knows only what
   * the lines between say.
   */
  readonly from: number;
  readonly to: number;
  /** The one function that it covers of a `call any` step. */
  readonly entry?: { readonly step: CallStatement; readonly abi: Entry['abi'] };
}

/** The entries of the contract that a call may go to, unless it names a function. */
export function entriesFor(callee: Callee, contract: Contract, context: Context): Entry['abi'][] {
  const entries = [...contract.abi.functions, undefined];
  if (callee.kind !== 'any') return entries;
  const listed = callee.entries.filter(
    (entry) => contractNamed(entry.contract, context) === contract,
  );
  return entries.filter((abi) =>
    listed.some(({ signature }) => signature === signatureOfEntry(abi)),
  );
}

/**
 * A part for each stretch between `forget` steps, and for each function of the stretch's first
 * `call any`.
 */
export function partsOf({ statements: steps, contract }: RulePlan, context: Context): Part[] {
  const cuts = [0, ...steps.flatMap(({ kind }, i) => (kind === 'forget' ? [i] : [])), steps.length];
  return cuts.slice(1).flatMap((to, i): Part[] => {
    const part = { from: cuts[i], to };
    const step = steps
      .slice(part.from, to)
      .filter((candidate) => candidate.kind === 'call')
      .find(({ callee, account }) => callee.kind === 'any' && account === SELF);
    return step
      ? entriesFor(step.callee, contract, context).map((abi) => ({ ...part, entry: { step, abi } }))
      : [part];
  });
}
