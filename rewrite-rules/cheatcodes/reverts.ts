// Expected reverts.
import { bytesToUtf8 } from '../../src/base/bytes.ts';
import { decode, encode, encodeCall, tupleOf, tupleType } from '../../src/contract/abi-encoding.ts';
import { selectorOfSignature } from '../../src/contract/abi.ts';
import type { AbiType, Parameter } from '../../src/contract/contract.ts';
import { ADDRESS, type Tuple } from '../../src/contract/values.ts';
import { Bytes, type Path, type Return, Stuck } from '../../src/kernel/evm/index.ts';
import { and, eq, ge, gt, type Int, not, sub } from '../../src/kernel/term/index.ts';
import { asBytes, type Cheat, cheat, hasSelector, startsWith, textBytes } from './cheat.ts';
import { holdsArguments } from './encoding.ts';
import type { ExpectedRevert, Failure } from './state.ts';

export const ERROR = selectorOfSignature('Error(string)');
export const CHEATCODE_ERROR = selectorOfSignature('CheatcodeError(string)');
const TEXT: readonly Parameter[] = [{ name: '', type: { kind: 'string' } }];
const ONE_STRING = tupleType(TEXT);

interface Args {
  readonly reason?: Bytes | Int;
  readonly reverter?: Int;
  readonly count?: Int;
}

function expecting(signature: string, isPartial: boolean): Cheat {
  return cheat<Args>(signature, ({ reason, reverter, count = 1n }, { state, depth, path }) => {
    if (state.expectedRevert) return { fails: { statement: 'a call is made between one vm.expectRevert and the next' } };
    const times = path.constantOf(count, 'the number of expected reverts');
    const data = reason === undefined ? undefined : asBytes(reason);
    return { state: { expectedRevert: { depth, isPartial, reverter, count: times, isRepeated: times > 1n, reason: data } } };
  });
}

export const revertCheats: readonly Cheat[] = [
  expecting('expectRevert(bytes4|bytes reason?, address reverter?, uint64 count?)', false),
  expecting('expectPartialRevert(bytes4 reason, address reverter?)', true),
];

/** forge tells a revert, which keeps its gas, from an exceptional halt. */
export const isRevert = ({ status }: Return): boolean => status === 'revert' || status === 'refused';

/** Whether a return is the one that a cheatcode at that depth waits for: of the frame's next message, or of the frame itself. */
export const isAwaited = (depth: bigint, { message }: Return): boolean => (message.depth as bigint) <= depth + 1n;

/** Notes who has reverted. A creation counts only if it is the awaited message. */
export function withReverter(expected: ExpectedRevert, outcome: Return): ExpectedRevert {
  const counts = isRevert(outcome) && (outcome.message.kind === 'call' || isAwaited(expected.depth, outcome));
  return counts && (expected.revertedBy === undefined || expected.isRepeated) ? { ...expected, revertedBy: outcome.message.address } : expected;
}

const stringIn = (data: Bytes, path: Path): Bytes => (decode(ONE_STRING, data, path) as Tuple).items[0] as Bytes;

export const errorData = (text: string, path: Path, selector: bigint): Bytes => encodeCall(selector, TEXT, [textBytes(text)], path);

/** The text of an `Error(string)` that is not cut short. */
export function errorText(data: Bytes, path: Path): Bytes | undefined {
  const isError = path.decide(and(ge(data.length, 68n), hasSelector(data, ERROR, path)));
  const encoded = isError && data.slice(4n, sub(data.length, 4n), path);
  return encoded && path.decide(holdsArguments(encoded, [TEXT[0].type], path)) ? stringIn(encoded, path) : undefined;
}

/** The plain words in known data, whether they stand bare, encoded as a string, or in an `Error(string)`. */
function wordsIn(data: Bytes, path: Path): string | undefined {
  const size = data.toArray(path)?.length;
  if (!size) return undefined;
  const mayBeString = size >= 64 && data.load(0n, path) === 32n && (data.load(32n, path) as bigint) < size;
  const isString = mayBeString && path.holds(encode(ONE_STRING, tupleOf([stringIn(data, path)]), path).equals(data, path));
  const bytes = (errorText(data, path) ?? (isString ? stringIn(data, path) : data)).toArray(path);
  const text = bytes ? bytesToUtf8(bytes) : '';
  return /^[ -~]+$/.test(text) ? text : undefined;
}

/** Plain words, or the selector and arguments of an error that is no string. How forge prints any other data is not followed. */
function isPrintedPlainly(data: Bytes, path: Path): boolean {
  const words = wordsIn(data, path);
  if (words !== undefined) return !/^(panic: |custom error |EvmError|\w+\(.*\)$)/.test(words);
  return path.decide(and(ge(data.length, 4n), not(hasSelector(data, ERROR, path)), not(hasSelector(data, CHEATCODE_ERROR, path))));
}

/** forge also compares reasons as it prints them. Of reasons that are not known, the replay of the failure will tell. */
function mayPrintAlike(a: Bytes, b: Bytes, path: Path): boolean {
  if (![a, b].every((data) => data.toArray(path)?.length)) return false;
  const isPadded = (long: Bytes, short: Bytes): boolean =>
    wordsIn(short, path) === undefined && path.decide(and(gt(short.length, 4n), startsWith(long, short, path)));
  return !isPrintedPlainly(a, path) || !isPrintedPlainly(b, path) || isPadded(a, b) || isPadded(b, a);
}

/** The expected data may be all of the revert data, the text of an `Error(string)`, or anything that forge would print alike. */
function hasReason(output: Bytes, reason: Bytes, isPartial: boolean, path: Path): boolean {
  if (path.decide(isPartial ? startsWith(output, reason, path) : output.equals(reason, path))) return true;
  if (path.decide(hasSelector(output, CHEATCODE_ERROR, path))) throw new Stuck('the test expects the exact words of an error of forge\'s');
  if (path.decide(errorText(output, path)?.equals(reason, path) ?? false)) return true;
  const words = wordsIn(reason, path);
  if (words !== undefined && words === wordsIn(output, path)) return true;
  if (mayPrintAlike(output, reason, path)) throw new Stuck('the revert data is not as expected, but forge may print the two alike and accept it');
  return false;
}

/** What is wrong with how the call ended, if anything. */
export function unmetRevert({ reason, isPartial, reverter, revertedBy, count }: ExpectedRevert, { status, output }: Return, path: Path): Failure | undefined {
  if (count === 0n) return status === 'success' ? undefined : { statement: 'the next call does not revert' };
  if (status === 'success') return { statement: 'the next call reverts' };
  const sides = (type: AbiType, expected: Bytes | Int, actual: Bytes | Int): Failure['values'] =>
    [{ name: 'expected', type, value: expected }, { name: 'actual', type, value: actual }];
  if (reverter !== undefined && revertedBy !== undefined && !path.decide(eq(reverter, revertedBy))) {
    return { statement: 'the revert comes from the expected account', values: sides(ADDRESS, reverter, revertedBy) };
  }
  if (!reason || hasReason(output, reason, isPartial, path)) return undefined;
  return { statement: 'the next call reverts with the expected data', values: sides({ kind: 'bytes' }, reason, output) };
}
