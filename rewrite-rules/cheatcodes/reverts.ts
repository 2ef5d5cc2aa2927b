// Expected reverts.
import { Bytes, type Path, type Return, Stuck } from '../../src/evm/index.ts';
import { decode } from '../../src/solidity/abi-encoding.ts';
import { and, type Bool, eq, ge, type Int, sub } from '../../src/term/index.ts';
import { asBytes, type Cheat, cheat, selectorIn, startsWith } from './cheat.ts';
import { selectorOf } from './signatures.ts';
import type { ExpectedRevert, Failure } from './state.ts';

const ERROR = selectorOf('Error(string)');
export const CHEATCODE_ERROR = selectorOf('CheatcodeError(string)');

interface Args {
  readonly reason?: Bytes | Int;
  readonly reverter?: Int;
  readonly count?: Int;
}

function expecting(signature: string, isPartial: boolean): Cheat {
  return cheat<Args>(signature, ({ reason, reverter, count = 1n }, { state, depth, path }) => {
    if (state.expectedRevert) return { fails: { statement: 'a call is made between one vm.expectRevert and the next' } };
    const times = path.constantOf(count, 'the number of expected reverts');
    return { state: { expectedRevert: { depth, isPartial, reverter, count: times, reason: reason === undefined ? undefined : asBytes(reason) } } };
  });
}

export const revertCheats: readonly Cheat[] = [
  expecting('expectRevert(bytes4|bytes reason?, address reverter?, uint64 count?)', false),
  expecting('expectPartialRevert(bytes4 reason, address reverter?)', true),
];

export const hasSelector = (data: Bytes, selector: bigint, path: Path): Bool => and(ge(data.length, 4n), eq(selectorIn(data, path), selector));

/** The expected data may be all of the revert data, or the text of an `Error(string)`. */
function hasReason(output: Bytes, reason: Bytes, isPartial: boolean, path: Path): boolean {
  if (path.decide(isPartial ? startsWith(output, reason, path) : output.equals(reason, path))) return true;
  if (path.decide(hasSelector(output, CHEATCODE_ERROR, path))) throw new Stuck('the test expects the exact words of an error of forge\'s');
  if (!path.decide(and(ge(output.length, 68n), hasSelector(output, ERROR, path)))) return false;
  const body = output.slice(4n, sub(output.length, 4n), path);
  return path.decide((decode({ kind: 'string' }, body, path, body.load(0n, path)) as Bytes).equals(reason, path));
}

/** What is wrong with how the call ended, if anything. */
export function unmetRevert({ reason, isPartial, reverter, revertedBy, count }: ExpectedRevert, { status, output }: Return, path: Path): Failure | undefined {
  if (count === 0n) return status === 'success' ? undefined : { statement: 'the next call does not revert' };
  if (status === 'success') return { statement: 'the next call reverts' };
  const sides = (type: { kind: 'bytes' } | { kind: 'address'; bits: number }, expected: Bytes | Int, actual: Bytes | Int): Failure['values'] =>
    [{ name: 'expected', type, value: expected }, { name: 'actual', type, value: actual }];
  if (reverter !== undefined && revertedBy !== undefined && !path.decide(eq(reverter, revertedBy))) {
    return { statement: 'the revert comes from the expected account', values: sides({ kind: 'address', bits: 160 }, reverter, revertedBy) };
  }
  if (!reason || hasReason(output, reason, isPartial, path)) return undefined;
  return { statement: 'the next call reverts with the expected data', values: sides({ kind: 'bytes' }, reason, output) };
}
