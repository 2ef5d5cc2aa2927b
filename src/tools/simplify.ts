// Rewriting one term with a record of each step, for the author of a lemma.
import { TABLES } from '../../rewrite-rules/evm/index.ts';
import { InputError } from '../base/input-error.ts';
import { type SourceFile, textOf } from '../base/span.ts';
import { isTerm, kindOf } from '../contract/values.ts';
import type { RewriteObserver, Rule } from '../kernel/logic/rewrite/index.ts';
import { assuming, Knowledge, logicOf } from '../kernel/proof/index.ts';
import {
  all,
  type Bool,
  isBool,
  isNode,
  LimitError,
  not,
  print,
  type Term,
} from '../kernel/term/index.ts';
import { parseExpression } from '../lang/act/parse/parse-specs.ts';
import type { Expression } from '../lang/act/syntax.ts';
import { LemmaFiles } from '../lang/k/lemma-files.ts';
import { variablesOfRule } from '../lang/k/translate.ts';
import { nodeOf } from '../spec/lemma.ts';
import { LemmaLibrary, namesOf, type UnusableLemma } from '../verify/lemmas/library.ts';

export interface RewriteStep {
  readonly rule: string;
  readonly before: string;
  readonly after: string;
}

/** The left side of a lemma matched, but this part of its condition could not be shown. */
export interface NearMiss {
  readonly rule: string;
  readonly term: string;
  readonly needs: string;
}

export interface RewriteTrace {
  readonly term: string;
  readonly steps: readonly RewriteStep[];
  /** Absent if rewriting was stopped, and then `stopped` says why. */
  readonly result?: string;
  readonly stopped?: string;
  readonly nearMisses: readonly NearMiss[];
  readonly unusableLemmas: readonly UnusableLemma[];
  readonly trustedLemmas: readonly string[];
  /** What may leave the term without a value under the assumptions. */
  readonly warnings: readonly string[];
}

const shown = (term: Term): string => print(term, { k: true });

export function traceOf(
  expression: Expression,
  assumptions: readonly Expression[],
  library: LemmaLibrary<LemmaFiles>,
): RewriteTrace {
  const { definitions } = library;
  const { names, evaluator } = definitions.reading(
    variablesOfRule([expression], assumptions, definitions, true).map(nodeOf),
  );
  const term = evaluator.value(names.resolve(expression));
  if (!isTerm(term))
    throw new InputError(
      `only a number or a condition can be simplified, and this is ${kindOf(term)}`,
      expression.span,
    );
  const given = all(names.resolveAll(assumptions).map((assumption) => evaluator.bool(assumption)));

  const used = new Set<Rule>();
  const steps: RewriteStep[] = [];
  const misses = new Map<string, NearMiss>();
  let isRecording = false;
  const observer: RewriteObserver = {
    applied(rule, before, after) {
      used.add(rule);
      if (isRecording) steps.push({ rule: rule.name, before: shown(before), after: shown(after) });
    },
    missed(rule, subject, condition) {
      const key = `${rule.name} ${shown(subject)}`;
      if (isRecording && rule.lemma && !misses.has(key))
        misses.set(key, { rule: rule.name, term: shown(subject), needs: shown(condition) });
    },
  };
  const logic = logicOf(library.settings({ tables: TABLES }, [...library.lemmas], true));
  let ending: Pick<RewriteTrace, 'result' | 'stopped'>;
  let warnings: string[] = [];
  try {
    const knowledge = assuming(
      Knowledge.empty({ ...logic, rewriting: { ...logic.rewriting, observer } }),
      [given],
    );
    if (!knowledge || knowledge.allows(true, 'quick').kind === 'unsat')
      throw new InputError('the assumptions contradict each other', assumptions.at(-1)?.span);
    isRecording = true;
    let result = knowledge.simplifier.simplify(term);
    isRecording = false;
    if (steps.length === 0 && result !== term)
      steps.push({ rule: 'normal form', before: shown(term), after: shown(result) });
    const isAlways = (value: boolean): boolean =>
      knowledge.allows(value ? not(result as Bool) : (result as Bool), 'full').kind === 'unsat';
    const truth = isNode(result) && isBool(result) ? [true, false].find(isAlways) : undefined;
    if (truth !== undefined) {
      steps.push({ rule: 'Z3', before: shown(result), after: shown(truth) });
      result = truth;
    }
    warnings = evaluator.checks
      .filter(({ holds }) => !knowledge.entails(knowledge.simplifier.simplify(holds)))
      .map(({ span, problem }) => `\`${textOf(span)}\` ${problem}`);
    ending = { result: shown(result) };
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    ending = { stopped: error.message };
  }
  const nearMisses = [...misses.values()].filter(
    (miss) => !steps.some(({ before }) => before === miss.term),
  );
  const { trustedLemmas } = namesOf(
    library.behind([...used].filter(({ lemma }) => lemma).map(({ name }) => name)),
  );
  return {
    term: textOf(expression.span),
    steps,
    ...ending,
    nearMisses,
    unusableLemmas: library.unusable([...library.asked]),
    trustedLemmas,
    warnings,
  };
}

/** It may use the operators that the library's files declare. */
export function readTerm(file: SourceFile, { files }: LemmaLibrary<LemmaFiles>): Expression {
  return parseExpression(file, { operators: files.sources.flatMap(({ operators }) => operators) });
}

export function traceOfText(
  term: string,
  assumptions: readonly string[],
  library: LemmaLibrary<LemmaFiles>,
): RewriteTrace {
  return traceOf(
    readTerm({ path: 'term', text: term }, library),
    assumptions.map((text) => readTerm({ path: '--assume', text }, library)),
    library,
  );
}

const MAX_SHOWN_STEPS = 200;
const MAX_STEPS_OF_A_LOOP = 6;

/** The steps that are worth showing, and the lines that follow them. */
export function abridged({
  steps,
  result,
  stopped,
  nearMisses,
  unusableLemmas,
  trustedLemmas,
  warnings,
}: RewriteTrace): { steps: RewriteStep[]; notes: string[] } {
  const listed = steps.slice(0, stopped ? MAX_STEPS_OF_A_LOOP : MAX_SHOWN_STEPS);
  const notes = [
    ...(listed.length < steps.length ? [`  (${steps.length - listed.length} more steps)`] : []),
    stopped ? `stopped: ${stopped}` : `=> ${result}`,
    ...nearMisses.map(
      (miss) => `near miss: [${miss.rule}] matches ${miss.term}, but needs ${miss.needs}`,
    ),
    ...unusableLemmas.map(({ name, reason }) => `not usable: [${name}] matches, but is ${reason}`),
    ...(trustedLemmas.length > 0 ? [`trusts: ${trustedLemmas.join(', ')}`] : []),
    ...warnings.map((warning) => `warning: ${warning}`),
  ];
  return { steps: listed, notes };
}
