// Looks for the lines that a refuted behaviour lacks. They are offered only once the behaviour has
// been proved with them.
import { InputError } from '../../base/input-error.ts';
import type { Counterexample } from '../../base/result.ts';
import { textOf } from '../../base/span.ts';
import { TimeoutError } from '../../kernel/logic/smt/index.ts';
import { budgetOf, isProved, type ProofSettings } from '../../kernel/proof/index.ts';
import { LimitError } from '../../kernel/term/index.ts';
import type { SpecContext } from '../../lang/act/context.ts';
import { parseSpecs } from '../../lang/act/parse/parse-specs.ts';
import type { BehaviourSyntax } from '../../lang/act/syntax.ts';
import { behaviourClaim } from '../../lower/behaviour/behaviour-claim.ts';
import { prove } from '../../search/index.ts';
import { readBehaviour } from '../read-behaviour.ts';
import { type Candidate, distinctions, draftedLines } from './candidates.ts';

/** Seconds of work, for all attempts together. */
const SECONDS = 4;

function sectionsText(candidates: readonly Candidate[]): string {
  const additions = candidates.flat();
  return [...new Set(additions.map(({ header }) => header))]
    .flatMap((header) => [
      header,
      ...additions.filter((own) => own.header === header).map(({ line }) => `    ${line}`),
    ])
    .join('\n');
}

/** A behaviour of the same function that has only these sections. */
function sibling(written: BehaviourSyntax, sections: string): BehaviourSyntax {
  const signature = textOf(written.interface!.span).replace(/^interface\s+/, '');
  const text = `${textOf(written.span)}\ninterface ${signature}\n${sections}`;
  return parseSpecs({ path: 'mend.act', text }, { cache: false })[0] as BehaviourSyntax;
}

function mended(written: BehaviourSyntax, candidates: readonly Candidate[]): BehaviourSyntax {
  const added = sibling(written, sectionsText(candidates));
  return {
    ...written,
    declarations: [...written.declarations, ...added.declarations],
    storage: [...written.storage, ...added.storage],
    balances: [...written.balances, ...added.balances],
    assumptions: [...written.assumptions, ...added.assumptions],
    iff: added.iff ? [...(written.iff ?? []), ...added.iff] : written.iff,
  };
}

/** The headers under which a line could do away with the counterexample. */
function headersFor({ failure, callees }: Counterexample): RegExp | undefined {
  if (failure?.expected === 'success') return /^(iff|for all)/;
  if (failure?.statement.includes('unchanged')) return /^(storage|balance|for all)/;
  return callees.length > 0 ? /^for all/ : undefined;
}

/** Sections of Act with which the behaviour is proved, if any are found. */
export function mendFor(
  written: BehaviourSyntax,
  counterexample: Counterexample,
  context: SpecContext,
  given: ProofSettings,
): string | undefined {
  if (written.kind !== 'behaviour' || !written.interface) return undefined;
  const settings = { ...given, observer: undefined, budget: budgetOf(given).atMost(SECONDS) };
  const suffice = (candidates: readonly Candidate[]): boolean => {
    settings.budget.check();
    try {
      const behaviour = readBehaviour(mended(written, candidates), context);
      return isProved(prove(behaviourClaim(behaviour, context), settings));
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  };
  const search = (): Candidate[] | undefined => {
    const headers = headersFor(counterexample);
    const drafted = headers ? draftedLines(written, sibling(written, ''), context, settings) : [];
    const likely = drafted.filter(([{ header }]) => headers!.test(header));
    // The commonest omission is tried even for a function that cannot be drafted.
    const isRefusedPayment =
      counterexample.failure?.expected === 'success' && counterexample.calls[0]?.value !== '0';
    const unpaid = isRefusedPayment ? [[{ header: 'iff', line: 'VCallValue == 0' }]] : [];
    const single = [...unpaid, ...likely, ...distinctions(counterexample)].find((one) =>
      suffice([one]),
    );
    if (single) return [single];
    if (drafted.length < 2 || !suffice(drafted)) return undefined;
    let needed = drafted;
    for (const candidate of drafted) {
      const others = needed.filter((other) => other !== candidate);
      if (suffice(others)) needed = others;
    }
    return needed;
  };
  try {
    const found = search();
    return found && sectionsText(found);
  } catch (error) {
    // The counterexample stands without advice.
    if (error instanceof TimeoutError || error instanceof LimitError || error instanceof InputError)
      return undefined;
    throw error;
  }
}
