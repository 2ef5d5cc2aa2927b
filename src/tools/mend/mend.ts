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
import {
  type Candidate,
  distinctions,
  type DraftedCase,
  draftedCases,
  inSolidityNames,
} from './candidates.ts';

/** Seconds of work, for all attempts together. */
const SECONDS = 4;

/** The headers under which a line could do away with a counterexample that lacks this. */
const HEADERS = {
  condition: /^(iff|for all)/,
  change: /^(storage|balance|for all)/,
  result: /^returns/,
};

/** In the spellings of the spec's own file. A declaration takes only Act's name. */
function sectionsText(candidates: readonly Candidate[], { span }: BehaviourSyntax): string {
  const additions = candidates.flat();
  const prefersSolidity = /\bmsg\.(sender|value)\b/.test(span.file.text);
  const sections = [...new Set(additions.map(({ header }) => header))].map((header) => {
    const lines = additions
      .filter((own) => own.header === header)
      .map(({ line }) => (prefersSolidity && header !== 'for all' ? inSolidityNames(line) : line));
    return [header, ...lines].join(header === 'returns' ? ' ' : '\n    ');
  });
  return sections.join('\n');
}

/** A behaviour of the same function that has only these sections. */
function sibling(written: BehaviourSyntax, sections: string): BehaviourSyntax {
  const signature = textOf(written.interface!.span).replace(/^interface\s+/, '');
  const text = `${textOf(written.span)}\ninterface ${signature}\n${sections}`;
  return parseSpecs({ path: 'mend.act', text }, { cache: false })[0] as BehaviourSyntax;
}

function mended(written: BehaviourSyntax, candidates: readonly Candidate[]): BehaviourSyntax {
  const added = sibling(written, sectionsText(candidates, written));
  return {
    ...written,
    declarations: [...written.declarations, ...added.declarations],
    storage: [...written.storage, ...added.storage],
    balances: [...written.balances, ...added.balances],
    assumptions: [...written.assumptions, ...added.assumptions],
    iff: added.iff ? [...(written.iff ?? []), ...added.iff] : written.iff,
    returns: written.returns ?? added.returns,
  };
}

const distinct = (candidates: readonly Candidate[]): Candidate[] => [
  ...new Map(candidates.map((lines) => [JSON.stringify(lines), lines])).values(),
];

/**
 * The sets of lines to try, the smallest first: each line alone, then all of one case, and then the
 * lines of all cases. At each size, those that narrow the behaviour come last.
 */
function attempts(counterexample: Counterexample, cases: readonly DraftedCase[]): Candidate[][] {
  const { failure, calls } = counterexample;
  const headers = failure?.lacks ? HEADERS[failure.lacks] : /^for all/;
  const drafted = cases.flatMap(({ lines, guarded }) => [...lines, ...guarded]);
  // The commonest omission is tried even for a function that cannot be drafted.
  const isRefusedPayment = failure?.lacks === 'condition' && calls[0]?.value !== '0';
  const singles = distinct([
    ...(isRefusedPayment ? [[{ header: 'iff', line: 'VCallValue == 0' }]] : []),
    ...drafted.filter(([{ header }]) => headers.test(header)),
    ...distinctions(counterexample),
  ]);
  const isChange = ([{ header }]: Candidate): boolean => !header.startsWith('iff');
  const ofAllCases = [
    ...cases.flatMap(({ guarded }) => guarded),
    ...(cases.at(0)?.lines.filter(isChange) ?? []),
  ];
  const sets = [
    ...cases.map(({ lines }) => [...lines]),
    ...(cases.length > 1 ? [distinct(ofAllCases)] : []),
    ...cases.flatMap(({ lines, distinctions: apart }) =>
      apart.length > 0 ? [[...apart, ...lines]] : [],
    ),
  ];
  return [...singles.map((line) => [line]), ...sets];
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
  const least = (enough: Candidate[]): Candidate[] => {
    let needed = enough;
    for (const candidate of enough) {
      const others = needed.filter((other) => other !== candidate);
      if (others.length > 0 && suffice(others)) needed = others;
    }
    return needed;
  };
  const search = (): Candidate[] | undefined => {
    const { failure, callees } = counterexample;
    // A wrong value is no omission, unless it comes from two keys being one or from unknown code.
    const mayLackLines = failure?.lacks !== undefined || callees.length > 0;
    if (!mayLackLines) {
      const apart = distinctions(counterexample);
      return apart.length > 0 && suffice(apart) ? least(apart) : undefined;
    }
    const cases = draftedCases(written, sibling(written, ''), context, settings);
    const enough = attempts(counterexample, cases).find(suffice);
    return enough && least(enough);
  };
  try {
    const found = search();
    return found && sectionsText(found, written);
  } catch (error) {
    // The counterexample stands without advice.
    if (error instanceof TimeoutError || error instanceof LimitError || error instanceof InputError)
      return undefined;
    throw error;
  }
}
