// Assumptions and assertions.
import { areEqual, type Value } from '../../src/contract/values.ts';
import { ConcretePath, STATED, Stuck } from '../../src/kernel/evm/index.ts';
import { abs, add, type Bool, choose, eq, ge, gt, type Int, le, lt, mul, ne, not, sub } from '../../src/kernel/term/index.ts';
import { changingAccount, type Cheat, cheat, type Context, inert, isSet, isValidText, REJECTION, stringsIn } from './cheat.ts';
import { FAILED_SLOT, VM } from './state.ts';

const COMPARABLE = ['bool', 'uint256', 'int256', 'address', 'bytes32', 'string', 'bytes'].flatMap((type) => [type, `${type}[]`]);
const NUMBERS = ['uint256', 'int256'];
const ORDERS = { Lt: lt, Le: le, Gt: gt, Ge: ge };
const ONE = 10n ** 18n;

function assertion<Args = Record<string, Int>>(name: string, parameters: string, holds: (args: Args, context: Context) => Bool): Cheat {
  return cheat<Args>(`${name}(${parameters}, string message?)`, (args, context) => {
    const { world, path, inputs, harness } = context;
    if (path.decide(holds(args, context))) return {};
    const values = inputs.map(({ name: own, type }) => ({ name: own, type, value: (args as Record<string, Value>)[own] }));
    const failure = { statement: name, values, isAssertion: true };
    if (harness.assertionsRevert) return { fails: failure };
    return { world: changingAccount(world, VM, path, ({ storage }) => ({ storage: storage.set(FAILED_SLOT, 1n) })), state: { failure } };
  });
}

/** Each also has a form that takes the number of decimals to show. */
function onNumbers(name: string, holds: (args: Record<string, Int>) => Bool, tolerance = ''): Cheat[] {
  return NUMBERS.flatMap((type) => [
    assertion(name, `${type} left, ${type} right${tolerance}`, holds),
    assertion(`${name}Decimal`, `${type} left, ${type} right${tolerance}, uint256 decimals`, holds),
  ]);
}

/** The relative difference is rounded down before it is compared. */
function isRelativelyNear({ left, right, maxPercentDelta }: Record<string, Int>): Bool {
  return choose(eq(right, 0n), eq(left, 0n), lt(mul(abs(sub(left, right)), ONE), mul(add(maxPercentDelta, 1n), abs(right))));
}

type Pair = Record<'left' | 'right', Value>;

/**
 * Strings that differ are surely different to forge if one side is valid text. A failure on strings that are not known may
 * go on, since its replay knows them.
 */
function onStrings(type: string, isEq: boolean): Cheat {
  return assertion<Pair>(isEq ? 'assertEq' : 'assertNotEq', `${type} left, ${type} right`, ({ left, right }, { path, harness }) => {
    if (path.decide(areEqual(left, right, path))) return isEq;
    if (!harness.followsForge || (isEq && !(path instanceof ConcretePath))) return !isEq;
    const hasValidSide = [left, right].some((side) => stringsIn(side, path).every((string) => isValidText(string, path)));
    if (!hasValidSide) throw new Stuck('neither of the strings that are compared is known to be valid UTF-8');
    return !isEq;
  });
}

export const assertionCheats: readonly Cheat[] = [
  cheat('assume(bool condition)', ({ condition }, { path, harness }) => {
    if (harness.followsForge) return path.decide(ne(condition, 0n)) ? {} : { reverts: REJECTION, state: { hasRejected: true } };
    path.assume(ne(condition, 0n), STATED);
    return {};
  }),
  cheat('assumeNoRevert()', (_, { depth, state }) =>
    (state.assumesNoRevert === undefined ? { state: { assumesNoRevert: depth } } : { reverts: 'a call must follow vm.assumeNoRevert' })),
  cheat('skip(bool isSkipped, string reason?)', ({ isSkipped }, { path }) => {
    if (isSet(isSkipped, path)) throw new Stuck('the test skips itself');
    return {};
  }),
  // Kontrol drops a condition from the path so that it can merge paths. To keep it changes no verdict on the real runs.
  inert('forgetBranch(uint256 left, uint8 operator, uint256 right)'),

  assertion('assertTrue', 'bool condition', ({ condition }) => ne(condition, 0n)),
  assertion('assertFalse', 'bool condition', ({ condition }) => eq(condition, 0n)),
  ...COMPARABLE.filter((type) => !NUMBERS.includes(type) && !type.startsWith('string')).flatMap((type) => [
    assertion<Pair>('assertEq', `${type} left, ${type} right`, ({ left, right }, { path }) => areEqual(left, right, path)),
    assertion<Pair>('assertNotEq', `${type} left, ${type} right`, ({ left, right }, { path }) => not(areEqual(left, right, path))),
  ]),
  ...[true, false].flatMap((isEq) => [onStrings('string', isEq), onStrings('string[]', isEq)]),
  ...Object.entries({ Eq: eq, NotEq: ne, ...ORDERS }).flatMap(([name, compare]) => onNumbers(`assert${name}`, ({ left, right }) => compare(left, right))),
  ...onNumbers('assertApproxEqAbs', ({ left, right, maxDelta }) => le(abs(sub(left, right)), maxDelta), ', uint256 maxDelta'),
  ...onNumbers('assertApproxEqRel', isRelativelyNear, ', uint256 maxPercentDelta'),
];
