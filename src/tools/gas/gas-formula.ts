// What a behaviour's successful calls cost, as an expression for its `gas` section.
import { catching, type InputError } from '../../base/input-error.ts';
import { textOf } from '../../base/span.ts';
import { STATED } from '../../kernel/evm/index.ts';
import {
  type Claim,
  isProved,
  type Outcome,
  type ProofSettings,
} from '../../kernel/proof/index.ts';
import {
  add,
  addAll,
  all,
  asField,
  type Bool,
  div,
  eq,
  hasOp,
  type Int,
  isConstant,
  isIndicator,
  isWithin,
  linear,
  magnitude,
  mod,
  mul,
  type Node,
  not,
  POW256,
  print,
  sub,
  type Term,
  transformer,
  WORDS,
} from '../../kernel/term/index.ts';
import type { SpecContext } from '../../lang/act/context.ts';
import { parseExpression } from '../../lang/act/parse/parse-specs.ts';
import type { BehaviourSyntax } from '../../lang/act/syntax.ts';
import { behaviourClaim } from '../../lower/behaviour/behaviour-claim.ts';
import { namesOfState, tellCall } from '../../lower/behaviour/counterexample.ts';
import { invoke } from '../../lower/behaviour/invocation.ts';
import type { LinkedBehaviour } from '../../lower/behaviour/linked.ts';
import { prove } from '../../search/index.ts';
import { readBehaviour } from '../read-behaviour.ts';

/** The cost on one path, and the conditions that set the path apart. */
interface Case {
  readonly conditions: readonly Bool[];
  readonly cost: Int;
}

type Formula =
  | Int
  | { readonly condition: Bool; readonly ifTrue: Formula; readonly ifFalse: Formula };

const isChoice = (formula: Formula): formula is Exclude<Formula, Int> =>
  typeof formula === 'object' && 'condition' in formula;
const isSame = (a: Formula, b: Formula): boolean =>
  a === b ||
  (isChoice(a) &&
    isChoice(b) &&
    a.condition === b.condition &&
    isSame(a.ifTrue, b.ifTrue) &&
    isSame(a.ifFalse, b.ifFalse));

/** A split whose other case never succeeds, or costs the same, is left out. */
function decisionTree(cases: readonly Case[], depth = 0): Formula {
  const [first] = cases;
  if (cases.length === 1 || depth >= first.conditions.length) return first.cost;
  const condition = first.conditions[depth];
  const [taken, others] = [true, false].map((side) =>
    cases.filter(({ conditions }) => (conditions[depth] === condition) === side),
  );
  const ifTrue = decisionTree(taken, depth + 1);
  if (others.length === 0) return ifTrue;
  const ifFalse = decisionTree(others, depth);
  if (isSame(ifTrue, ifFalse)) return ifTrue;
  const isComplement = others.every(({ conditions }) => conditions[depth] === not(condition));
  // Merged paths part on several conditions at once.
  const test = isComplement
    ? condition
    : all(
        first.conditions
          .slice(depth)
          .filter((own) => taken.every(({ conditions }) => conditions.includes(own))),
      );
  return hasOp(test, 'not')
    ? { condition: not(test), ifTrue: ifFalse, ifFalse: ifTrue }
    : { condition: test, ifTrue, ifFalse };
}

/** `a == b` for two packed words, without the fields at either end that they share. */
const withoutSharedFields = transformer((node, image) => {
  if (node.op !== 'eq') return undefined;
  let difference = sub(image(node.args[0]) as Int, node.args[1] as Int);
  const weightOf = (atom: Int): bigint =>
    linear(difference).coefficients[linear(difference).atoms.indexOf(atom as Node)] ?? 0n;
  for (const word of linear(difference).atoms) {
    const fields = linear(difference)
      .atoms.map(asField)
      .filter(({ base, unit, span }) => base === word && (unit === 1n) !== (span === undefined));
    if (word.op !== 'apply' || fields.length === 0) continue;
    const low = fields.find(({ unit }) => unit === 1n)?.span ?? 1n;
    const high = fields.find(({ span }) => span === undefined)?.unit ?? POW256;
    const parts = addAll([
      mod(word, low),
      mul(low, mod(div(word, low), high / low)),
      mul(high, div(word, high)),
    ]);
    if (high % low === 0n && isWithin(word.range, WORDS))
      difference = add(difference, mul(weightOf(word), sub(parts, word)));
  }
  return eq(difference, 0n);
});

/** The least cost first, then one surcharge on each line. */
function sumLines(cost: Int, text: (term: Term) => string): string[] {
  const { atoms, coefficients } = linear(cost);
  let base = cost;
  const lines = atoms.map((atom, i) => {
    const [weight, isNegative] = [magnitude(coefficients[i]), coefficients[i] < 0n];
    base = sub(base, mul(coefficients[i], atom));
    if (!isIndicator(atom))
      return `${isNegative ? '-' : '+'} ${weight === 1n && atom.op === 'ite' ? text(atom) : `${weight} * (${text(atom)})`}`;
    if (isNegative) base = add(base, coefficients[i]);
    return `+ (if ${text(isNegative ? not(atom.args[0] as Bool) : atom.args[0])} then ${weight} else 0)`;
  });
  return [isConstant(base) ? base.toString() : text(base), ...lines.sort()];
}

function formulaLines(formula: Formula, text: (term: Term) => string): string[] {
  if (!isChoice(formula)) return sumLines(formula, text);
  const branch = (part: Formula): string[] => formulaLines(part, text).map((line) => `    ${line}`);
  return [
    `#if ${text(formula.condition)} #then`,
    ...branch(formula.ifTrue),
    '#else',
    ...branch(formula.ifFalse),
    '#fi',
  ];
}

/**
 * The formulas say the same, the most readable first. Only the last is sure to hold where a bool's
 * byte is neither 0 nor 1.
 */
function measure(
  behaviour: LinkedBehaviour,
  context: SpecContext,
  settings: ProofSettings,
): { outcome: Outcome; formulas: string[] } {
  const names = new Map<Term, string>();
  let cases: Case[] = [];
  const claim: Claim = {
    ...behaviourClaim(behaviour, context),
    forWitness: undefined,
    start(path) {
      // An exploration that starts over finds all of its paths again.
      if (!path.isReplay && path.cases.length === 0) cases = [];
      const invocation = invoke(behaviour, context, path, 'canonical', true);
      tellCall(invocation, path, (term, name) => names.set(term, name));
      for (const { value } of invocation.conditions) path.assume(value, STATED);
      return {
        machine: invocation.machine,
        after({ outcome }) {
          if (outcome!.status !== 'success') return undefined;
          path.witness();
          cases.push({
            conditions: path.cases,
            cost: withoutSharedFields(path.simplify(outcome!.gasUsed)),
          });
          return undefined;
        },
      };
    },
  };
  const outcome = prove(claim, settings);
  if (!isProved(outcome)) return { outcome, formulas: [] };
  const tree = decisionTree(cases);
  const formulas = [false, true].map((isExact) => {
    const nameOf = namesOfState(behaviour, context, isExact);
    const lines = formulaLines(tree, (term) =>
      print(term, { nameOf: (node, inner) => names.get(node) ?? nameOf(node, inner) }),
    );
    return lines.length === 1 || lines[0].startsWith('#if')
      ? lines.join('\n')
      : `(${lines.join('\n ')})`;
  });
  return { outcome, formulas: [...new Set(formulas)] };
}

/** The behaviour, proved with the formula as its `gas` section. */
function checked(
  formula: string,
  written: BehaviourSyntax,
  context: SpecContext,
  settings: ProofSettings,
): Outcome {
  const cost = parseExpression({ path: `the gas of ${written.name.name}`, text: formula });
  const behaviour = readBehaviour(
    { ...written, gas: { kind: 'exact', cost, span: cost.span } },
    context,
  );
  const outcome = prove(behaviourClaim(behaviour, context), settings);
  return isProved(outcome) ? { ...outcome, gas: textOf(cost.span) } : outcome;
}

export function gasFormula(
  written: BehaviourSyntax,
  context: SpecContext,
  settings: ProofSettings,
): Outcome {
  const { outcome, formulas } = measure(readBehaviour(written, context), context, settings);
  const unwritable = ({ message }: InputError): Outcome => ({
    ...outcome,
    verdict: 'unknown',
    reason: `the cost depends on something that a spec cannot say, such as what unknown code spends: ${message}`,
  });
  let last = outcome;
  for (const formula of formulas) {
    last = catching(() => checked(formula, written, context, settings), unwritable);
    if (last.verdict !== 'refuted') break;
  }
  return last;
}
