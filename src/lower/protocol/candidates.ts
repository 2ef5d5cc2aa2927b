// Guesses at the lines of a supporting invariant, the plainest first. Most are false, and none is
// assumed before it is proved.
import { catching } from '../../base/input-error.ts';
import { spelled } from '../../base/span.ts';
import { abiTypeName } from '../../contract/abi.ts';
import { rangeOf } from '../../contract/values.ts';
import { inRange } from '../../kernel/term/index.ts';
import { type Expr, mentionsOf, SELF, type Variable, writtenIn } from '../../spec/expression.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import { linesOf, statementsIn } from '../../spec/protocol.ts';
import { requireLines } from './hypotheses.ts';
import { bracketed, infix, negated, number, old, TIME, total } from './phrases.ts';
import { hasOld, type Plan } from './plan.ts';
import { constantsOf, quantitiesOf, type Quantity, stageCountOf } from './quantities.ts';
import { anyState, type Setting } from './state.ts';

export interface Candidates {
  /** The plan's own, and the keys that the lines have. */
  readonly variables: readonly Variable[];
  /** Lines about one state. */
  readonly facts: readonly Expr[];
  /** Lines that compare a state with an `old` one. */
  readonly relations: readonly Expr[];
}

const MAX_QUANTITIES = 10;
const MAX_SUMMANDS = 5;
const MAX_STAGES = 12;
const MAX_UNCHANGED = 40;

const [ZERO, ONE] = [0n, 1n].map(number);
const isNumber = ({ type }: Quantity): boolean => type.kind === 'uint' || type.kind === 'int';
const isScalar = ({ keys }: Quantity): boolean => keys.length === 0;

const pairsOf = <T>(items: readonly T[]): (readonly [T, T])[] =>
  items.flatMap((first) =>
    items.filter((item) => item !== first).map((item) => [first, item] as const),
  );

/** Entries are compared with plain variables, and with entries at the same keys. */
const goTogether = (a: Quantity, b: Quantity): boolean =>
  isScalar(a) || isScalar(b) || a.keys[0].name === b.keys[0].name;

const isSet = ({ place, type }: Quantity): Expr =>
  type.kind === 'bool' ? place : infix(place, '=/=', ZERO);
const isUnset = ({ place, type }: Quantity): Expr =>
  type.kind === 'bool' ? negated(place) : infix(place, '==', ZERO);

function rangesOf(quantity: Quantity, constants: readonly bigint[]): Expr[] {
  const { place, type } = quantity;
  const { lo, hi } = rangeOf(type);
  const bounds = isNumber(quantity)
    ? constants.filter((bound) => bound !== 1n && inRange(bound, { lo, hi }) === true)
    : [];
  return [
    isSet(quantity),
    isUnset(quantity),
    ...(isNumber(quantity) ? [infix(place, '<=', ONE), infix(place, '<=', TIME)] : []),
    ...bounds.flatMap((bound) =>
      bound === lo ? [] : [infix(place, '<=', number(bound)), infix(place, '>=', number(bound))],
    ),
  ];
}

function comparisonsOf(quantities: readonly Quantity[]): Expr[] {
  return pairsOf(quantities)
    .filter(([a, b]) => goTogether(a, b))
    .flatMap(([a, b]) => {
      if (isNumber(a) && isNumber(b)) return [infix(a.place, '<=', b.place)];
      const areAlike = a.type.kind !== 'bool' && abiTypeName(a.type) === abiTypeName(b.type);
      return areAlike && spelled(a.place) < spelled(b.place)
        ? [infix(a.place, '==', b.place), infix(a.place, '=/=', b.place)]
        : [];
    });
}

/** Totals of mappings, and of two variables. */
function balancesOf(numbers: readonly Quantity[], constants: readonly bigint[]): Expr[] {
  const scalars = numbers.filter(isScalar).map(({ place }) => place);
  const summands = scalars.slice(0, MAX_SUMMANDS);
  const totals = numbers
    .filter((each) => !isScalar(each))
    .map(({ keys, place }) => total(keys, place));
  const additions = summands.flatMap((a, i) => summands.slice(i + 1).map((b) => ({ a, b })));
  const limits = constants.filter((constant) => constant > 1n).map(number);
  return [
    ...totals.flatMap((sum) =>
      scalars.flatMap((other) => [infix(sum, '==', other), infix(sum, '<=', other)]),
    ),
    ...additions.flatMap(({ a, b }) =>
      [...summands, ...limits]
        .filter((other) => other !== a && other !== b)
        .flatMap((other) =>
          (['==', '<='] as const).map((is) => infix(infix(a, '+', b), is, other)),
        ),
    ),
  ];
}

/** What holds while a flag is set or not, an enum has one value, or a number is zero. */
function factsPerStage(quantities: readonly Quantity[], stageCount: number): Expr[] {
  const stagesOf = (quantity: Quantity): Expr[] =>
    abiTypeName(quantity.type) === 'uint8' && stageCount > 0
      ? Array.from({ length: stageCount }, (_, i) => infix(quantity.place, '==', number(BigInt(i))))
      : quantity.type.kind === 'bool'
        ? [isSet(quantity), isUnset(quantity)]
        : [isUnset(quantity)];
  return quantities
    .toSorted((a, b) => a.type.bits - b.type.bits)
    .flatMap((quantity) => stagesOf(quantity).map((stage) => ({ quantity, stage })))
    .slice(0, MAX_STAGES)
    .flatMap(({ quantity, stage }) => {
      const others = quantities.filter(
        (other) =>
          other !== quantity &&
          isScalar(other) === isScalar(quantity) &&
          goTogether(quantity, other),
      );
      const compared =
        quantity.type.bits === 8 ? others.filter(isNumber).slice(0, MAX_SUMMANDS) : [];
      return [
        ...others.flatMap((other) => [isUnset(other), isSet(other)]),
        ...comparisonsOf(compared),
      ].map((fact) => infix(stage, 'implies', fact));
    });
}

const isUnchanged = (value: Expr): Expr => infix(value, '==', old(value));
const stays = (condition: Expr): Expr => infix(old(condition), 'implies', bracketed(condition));

/** That a number only rises, only falls, or is written once. */
const trendsOf = (value: Expr): Expr[] => [
  infix(value, '>=', old(value)),
  infix(value, '<=', old(value)),
  infix(infix(old(value), '=/=', ZERO), 'implies', isUnchanged(value)),
];

/** What the plan's own lines suggest: that a condition stays true, and a view or a sum the same. */
function relationsWrittenIn(plan: Plan): Expr[] {
  const known = [SELF, ...[...plan.variables, ...plan.accounts].map(({ name }) => name)];
  const isOfOneState = (part: Expr): boolean =>
    [...mentionsOf(part)].every((name) => known.includes(name)) && !hasOld(part);
  const lines = linesOf(plan);
  const readings = lines
    .flatMap(writtenIn)
    .filter(({ kind }) =>
      ['view', 'ghost', 'quantifier', 'account', 'index', 'declared'].includes(kind),
    )
    .filter(isOfOneState);
  const conditions =
    plan.kind === 'rule'
      ? statementsIn(plan.statements).flatMap((step) =>
          'condition' in step ? [step.condition] : [],
        )
      : [];
  return [
    ...readings.map(isUnchanged),
    ...conditions.filter(isOfOneState).map(stays),
    ...readings.flatMap(trendsOf),
  ];
}

/** The lines that are well typed, each once. */
function meaningful(lines: readonly Expr[], setting: Setting): Expr[] {
  const path = new PlainPath();
  const state = anyState(setting, path);
  const hasMeaning = (line: Expr): boolean =>
    catching(
      () => (requireLines([line], '', state, setting, path, state), true),
      () => false,
    );
  return [...new Map(lines.map((line) => [spelled(line), line])).values()].filter(hasMeaning);
}

export function candidatesFor(setting: Setting): Candidates {
  const { plan } = setting;
  const taken = [...plan.variables, ...plan.accounts].map(({ name }) => name);
  const all = quantitiesOf(plan).filter(({ keys }) =>
    keys.every(({ name }) => !taken.includes(name)),
  );
  const [quantities, constants] = [all.slice(0, MAX_QUANTITIES), constantsOf(plan)];
  const keys = new Map(all.flatMap((each) => each.keys).map((key) => [key.name, key]));
  const variables = [...plan.variables, ...keys.values()];
  const checking: Setting = { ...setting, plan: { ...plan, variables }, purpose: 'checking' };
  // A property is claimed of every state, also of those that cannot be reached.
  const facts =
    plan.kind === 'rule'
      ? []
      : [
          ...quantities.flatMap((quantity) => rangesOf(quantity, constants)),
          ...comparisonsOf(quantities),
          ...balancesOf(quantities.filter(isNumber), constants),
          ...factsPerStage(quantities, stageCountOf(plan.contract)),
        ];
  const relations = [
    ...relationsWrittenIn(plan),
    ...all.slice(0, MAX_UNCHANGED).map(({ place }) => isUnchanged(place)),
    ...quantities.flatMap(({ place }) => [...trendsOf(place), stays(infix(place, '==', ONE))]),
  ];
  return {
    variables,
    facts: meaningful(facts, checking),
    relations: meaningful(relations, checking),
  };
}
