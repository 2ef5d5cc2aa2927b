// A property is proved in parts, each of which is a smaller claim.
import { InputError } from '../../../base/input-error.ts';
import type { Contract } from '../../../contract/contract.ts';
import type { AnyCallStep, Property, Step } from '../syntax.ts';
import type { Entry } from './calls.ts';
import { functionsNamed, meansFallback } from './functions.ts';
import type { Plan } from './plan.ts';

/** One of the claims that together make a property. */
export interface Part {
  /**
   * It checks the steps from one `forget` to the next. Of the calls before them it knows only what
   * the lines between say.
   */
  readonly from: number;
  readonly to: number;
  /** The one function that it covers of a `call any` step. */
  readonly entry?: { readonly step: Step; readonly abi: Entry['abi'] };
}

export function entriesFor(
  { filter, span }: AnyCallStep & Pick<Step, 'span'>,
  contract: Contract,
): Entry['abi'][] {
  const lone = filter?.functions.find(
    ({ name }) => meansFallback(name, contract) && name.name === 'receive',
  );
  if (lone)
    throw new InputError(
      'write `fallback` here, for all calldata that selects no function',
      lone.name.span,
    );
  const listed = (filter?.functions ?? []).flatMap(({ name, parameters }): Entry['abi'][] =>
    meansFallback(name, contract) ? [undefined] : functionsNamed(name, parameters, contract),
  );
  const entries = [...contract.abi.functions, undefined].filter(
    (abi) => listed.includes(abi) === (filter?.kind === 'only'),
  );
  if (entries.length === 0) throw new InputError('this leaves no function to call', span);
  return entries;
}

/**
 * A part for each stretch between `forget` steps, and for each function of the stretch's first
 * `call any`.
 */
export function partsOf({ spec: { steps }, contract }: Plan<Property>): Part[] {
  const cuts = [0, ...steps.flatMap(({ kind }, i) => (kind === 'forget' ? [i] : [])), steps.length];
  return cuts.slice(1).flatMap((to, i): Part[] => {
    const part = { from: cuts[i], to };
    const step = steps
      .slice(part.from, to)
      .find((candidate) => candidate.kind === 'callAny' && !candidate.account);
    return step?.kind === 'callAny'
      ? entriesFor(step, contract).map((abi) => ({ ...part, entry: { step, abi } }))
      : [part];
  });
}
