// How a call ended, in words.
import { Bytes, type Path, type Return } from '../kernel/evm/index.ts';
import { sub } from '../kernel/term/index.ts';
import { decode, encode, tupleType } from './abi-encoding.ts';
import type { AbiError, Contract, Parameter } from './contract.ts';
import { formatValue, type Tuple, UINT256, type Value } from './values.ts';

/** Longer data is shown as bytes. */
const [MAX_DECODED_BYTES, MAX_DECODED_ITEMS] = [100_000n, 4096n];

export const BUILT_IN_ERRORS: readonly AbiError[] = [
  {
    name: 'Error',
    signature: 'Error(string)',
    selector: 0x08c379a0n,
    inputs: [{ name: 'reason', type: { kind: 'string' } }],
  },
  {
    name: 'Panic',
    signature: 'Panic(uint256)',
    selector: 0x4e487b71n,
    inputs: [{ name: 'code', type: UINT256 }],
  },
];

export function shownData(types: readonly Parameter[], data: Bytes, path: Path): string {
  const values = decode(tupleType(types), data, path) as Tuple;
  const lengthOf = (value: Value): bigint =>
    typeof value === 'object' && 'length' in value ? (path.simplify(value.length) as bigint) : 0n;
  const isShort =
    lengthOf(data) < MAX_DECODED_BYTES &&
    values.items.every((item) => lengthOf(item) < MAX_DECODED_ITEMS);
  const isWellFormed =
    isShort &&
    types.length > 0 &&
    path.holds(encode(tupleType(types), values, path).equals(data, path));
  return isWellFormed
    ? formatValue(values, tupleType(types), path).slice(1, -1)
    : formatValue(data, undefined, path);
}

/** How a call ended, for people. */
export function describeOutcome(
  { status, output }: Return,
  outputs: readonly Parameter[],
  contracts: readonly Contract[],
  path: Path,
): string {
  if (status === 'success')
    return path.simplify(output.length) === 0n
      ? 'succeeds'
      : `returns ${shownData(outputs, output, path)}`;
  if (status !== 'revert') return `fails: ${status}`;
  if (path.simplify(output.length) === 0n) return 'reverts';
  const selector = (path.simplify(output.load(0n, path)) as bigint) >> 224n;
  const error = [...BUILT_IN_ERRORS, ...contracts.flatMap(({ abi }) => abi.errors)].find(
    (known) => known.selector === selector,
  );
  if (!error || (path.simplify(output.length) as bigint) < 4n)
    return `reverts with ${formatValue(output, undefined, path)}`;
  const data = output.slice(4n, sub(output.length, 4n), path);
  return `reverts with ${error.name}(${error.inputs.length > 0 ? shownData(error.inputs, data, path) : ''})`;
}
