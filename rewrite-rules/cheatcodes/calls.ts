// Calls that are expected, mocked or allowed.
import { ADDRESS, itemsOf, type List, UINT256 } from '../../src/contract/values.ts';
import { Bytes, type Call, Code, type Path, selectorOfData, Stuck, type Transition, type World } from '../../src/kernel/evm/index.ts';
import { add, and, any, type Bool, eq, ge, indicator, type Int, ite, le, lt, or } from '../../src/kernel/term/index.ts';
import { accountAt, asBytes, changingAccount, type Cheat, cheat, type Context, MAX_UINT64, type Reply, startsWith } from './cheat.ts';
import { type CallPattern, type CheatState, type ExpectedCall, type Failure, type Mock, stateOf } from './state.ts';

/** Solidity refuses to call an account without code, so forge gives a mocked one a single STOP. */
export const STAND_IN = Code.of(Uint8Array.of(0));

const STIPEND = 2300n;
/** Where gas suffices, a call that gets all of it is taken to get this much. */
const AMPLE_GAS = 1n << 24n;

interface Args {
  readonly callee: Int;
  readonly value?: Int;
  readonly data: Bytes | Int;
}

const patternOf = ({ callee, value, data }: Args): CallPattern => ({ callee, value, data: asBytes(data) });

/** A static call has the value zero, and a delegate call has none. */
const hasValue = (call: Call, value: Int): Bool => (call.paysValue ? eq(call.value, value) : and(eq(value, 0n), eq(call.address, call.codeAddress)));

function isLike({ callee, data, value }: CallPattern, call: Call, path: Path): Bool {
  const isCallee = path.simplify(eq(callee, call.codeAddress));
  return isCallee !== false && and(isCallee, startsWith(call.data, data, path), value === undefined || hasValue(call, value));
}

const hasSameTarget = (a: CallPattern, b: CallPattern, path: Path): boolean => path.decide(and(eq(a.callee, b.callee), a.data.equals(b.data, path)));

function withCode(address: Int, { world, path }: Context): World {
  return accountAt(world, address, path).code.isEmpty ? changingAccount(world, address, path, () => ({ code: STAND_IN })) : world;
}

function mocking(args: Args, outputs: readonly Bytes[], reverts: boolean, context: Context): Reply {
  const mocks = [{ ...patternOf(args), outputs, reverts }, ...context.state.mocks];
  return { world: withCode(args.callee, context), accesses: { address: args.callee }, state: { mocks } };
}

function expecting(args: Args & { count?: Int; gas?: Int; minGas?: Int }, { state: { expectedCalls }, path }: Context): Reply {
  const amount = args.gas ?? args.minGas;
  const gas = amount === undefined ? undefined : { amount: add(amount, ite(eq(args.value!, 0n), 0n, STIPEND)), isMinimum: args.gas === undefined };
  if (gas && !path.decide(le(gas.amount, MAX_UINT64))) throw new Stuck('the gas of an expected call overflows');
  const pattern = { ...patternOf(args), gas };
  const index = expectedCalls.findIndex((other) => !other.opcode && hasSameTarget(other, pattern, path));
  const isExact = args.count !== undefined;
  if (index < 0) return { state: { expectedCalls: [...expectedCalls, { ...pattern, isExact, count: args.count ?? 1n, seen: 0n }] } };
  const earlier = expectedCalls[index];
  if (isExact || earlier.isExact) return { fails: { statement: 'a call that is expected with a count is expected only once' } };
  return { state: { expectedCalls: expectedCalls.with(index, { ...earlier, count: add(earlier.count, 1n) }) } };
}

/** Kontrol's. */
function expectingOpcode(name: string, opcode: string, value = ''): Cheat {
  return cheat<Args>(`${name}(address callee, ${value}bytes data)`, (args, { state }) =>
    ({ state: { expectedCalls: [...state.expectedCalls, { ...patternOf(args), opcode, isExact: false, count: 1n, seen: 0n }] } }));
}

const MOCKED = 'address callee, uint256 value?, bytes|bytes4 data';

export const callCheats: readonly Cheat[] = [
  cheat('expectCall(address callee, uint256 value?, bytes data, uint64 count?)', expecting),
  cheat('expectCall(address callee, uint256 value, uint64 gas, bytes data, uint64 count?)', expecting),
  cheat('expectCallMinGas(address callee, uint256 value, uint64 minGas, bytes data, uint64 count?)', expecting),
  expectingOpcode('expectRegularCall', 'CALL', 'uint256 value, '),
  expectingOpcode('expectStaticCall', 'STATICCALL'),
  expectingOpcode('expectDelegateCall', 'DELEGATECALL'),
  cheat<Args & { output: Bytes }>(`mockCall(${MOCKED}, bytes output)`, (args, context) => mocking(args, [args.output], false, context)),
  cheat<Args & { output: Bytes }>(`mockCallRevert(${MOCKED}, bytes output)`, (args, context) => mocking(args, [args.output], true, context)),
  cheat<Args & { outputs: List }>('mockCalls(address callee, uint256 value?, bytes data, bytes[] outputs)', (args, context) =>
    mocking(args, itemsOf(args.outputs, context.path), false, context)),
  cheat('clearMockedCalls()', () => ({ state: { mocks: [] } })),
  cheat<Args & { target: Int }>('mockFunction(address callee, address target, bytes data)', (args, { state }) =>
    ({ state: { redirections: [{ ...patternOf(args), target: args.target }, ...state.redirections] } })),

  cheat<Partial<Args> & { callee: Int }>('allowCalls|allowCallsToAddress(address callee, bytes data?)', ({ callee, data }, context) => ({
    world: data ? withCode(callee, context) : undefined,
    state: { allowedCalls: [...(context.state.allowedCalls ?? []), patternOf({ callee, data: data ?? Bytes.empty })] },
  })),
  cheat('allowChangesToStorage(address address, uint256 slot)', ({ address, slot }, { state }) =>
    ({ state: { allowedWrites: [...(state.allowedWrites ?? []), { address, slot }] } })),
];

/** Of the mocks that match: the one with the longest data, then one that names the value, then the latest. */
export function mockFor(call: Call, { mocks }: CheatState, path: Path): Mock | undefined {
  const isBetter = (a: Mock, b: Mock): boolean =>
    path.decide(or(lt(b.data.length, a.data.length), and(eq(a.data.length, b.data.length), a.value !== undefined && b.value === undefined)));
  const matching = mocks.filter((mock) => path.decide(isLike(mock, call, path)));
  const chosen = matching.reduce<Mock | undefined>((best, mock) => (!best || isBetter(mock, best) ? mock : best), undefined);
  return chosen?.outputs.length ? chosen : undefined;
}

/** The account whose code runs in the callee's place: by all of the calldata, or else by its selector. */
export function redirection(call: Call, { redirections }: CheatState, path: Path): Int | undefined {
  const by = (key: Bytes): Int | undefined =>
    redirections.find(({ callee, data }) => path.decide(and(eq(callee, call.codeAddress), data.equals(key, path))))?.target;
  if (redirections.length === 0) return undefined;
  return by(call.data) ?? (path.decide(ge(call.data.length, 4n)) ? by(Bytes.ofInt(selectorOfData(call.data, path), 4)) : undefined);
}

function isExpected(expected: ExpectedCall, call: Call, opcode: string, path: Path): Bool {
  const [{ gas }, isMatch] = [expected, isLike(expected, call, path)];
  if (expected.opcode) return and(expected.opcode === opcode, isMatch, eq(expected.data.length, call.data.length));
  if (!gas || !path.decide(isMatch)) return isMatch;
  if (typeof call.gas !== 'string') return (gas.isMinimum ? ge : eq)(call.gas, gas.amount);
  if (gas.isMinimum && path.decide(le(gas.amount, AMPLE_GAS))) return true;
  throw new Stuck('a call that is expected with an amount of gas is given all that is left');
}

export function counting(call: Call, opcode: string, { expectedCalls }: CheatState, path: Path): CheatState['expectedCalls'] {
  return expectedCalls.map((expected) => ({ ...expected, seen: path.simplify(add(expected.seen, indicator(isExpected(expected, call, opcode, path)))) }));
}

/** forge lets mocks and expected calls meet the call that starts a transaction, as it does any other. */
export const watchedTransactionRule: Transition<Call> = {
  name: 'call.transaction-watched',
  when: (call, machine) => {
    const { mocks, expectedCalls, redirections } = stateOf(machine);
    return !machine.frame && any([...mocks, ...expectedCalls, ...redirections].map((pattern) => isLike(pattern, call, machine.path)));
  },
  effect: () => {
    throw new Stuck('a mock or an expected call matches the call that starts a transaction');
  },
};

/** Kontrol's list speaks of calls that are not static. An entry without data allows any call to its account. */
export function isAllowed(call: Call, { allowedCalls }: CheatState, path: Path): Bool {
  return !allowedCalls || or(call.isStatic, any(allowedCalls.map(({ callee, data }) =>
    and(eq(callee, call.address), or(eq(data.length, 0n), data.equals(call.data, path))))));
}

export function unmetCall({ expectedCalls }: CheatState, path: Path): Failure | undefined {
  const unmet = expectedCalls.find(({ isExact, seen, count }) => !path.decide(isExact ? eq(seen, count) : ge(seen, count)));
  return unmet && {
    statement: 'the expected call is made',
    values: [
      { name: 'callee', type: ADDRESS, value: unmet.callee }, { name: 'data', type: { kind: 'bytes' }, value: unmet.data },
      { name: unmet.isExact ? 'count' : 'at least', type: UINT256, value: unmet.count }, { name: 'calls', type: UINT256, value: unmet.seen },
    ],
  };
}
