// How a call ended, in words.
import { Bytes, type Path, type Return } from '../kernel/evm/index.ts';
import { sub } from '../kernel/term/index.ts';
import { decode, encode, tupleType } from './abi-encoding.ts';
import type { AbiError, Contract, Parameter } from './contract.ts';
import { isValueType } from './storage-layout.ts';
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

/** The entry whose selector the data begins with. */
function selectedBy<T extends { readonly selector: bigint }>(
  data: Bytes,
  entries: readonly T[],
  path: Path,
): T | undefined {
  if ((path.simplify(data.length) as bigint) < 4n) return undefined;
  const selector = (path.simplify(data.load(0n, path)) as bigint) >> 224n;
  return entries.find((known) => known.selector === selector);
}

/** A call of one of the contracts' functions, without any words after arguments of a fixed size. */
export function describeCalldata(
  data: Bytes,
  contracts: readonly Contract[],
  path: Path,
): string | undefined {
  const called = selectedBy(
    data,
    contracts.flatMap(({ abi }) => abi.functions),
    path,
  );
  if (!called) return undefined;
  const { name, inputs } = called;
  const isFixed = inputs.every(({ type }) => isValueType(type));
  const size = isFixed ? 32n * BigInt(inputs.length) : sub(data.length, 4n);
  return `${name}(${inputs.length > 0 ? shownData(inputs, data.slice(4n, size, path), path) : ''})`;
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
  const errors = [...BUILT_IN_ERRORS, ...contracts.flatMap(({ abi }) => abi.errors)];
  const error = selectedBy(output, errors, path);
  if (!error) return `reverts with ${formatValue(output, undefined, path)}`;
  const data = output.slice(4n, sub(output.length, 4n), path);
  return `reverts with ${error.name}(${error.inputs.length > 0 ? shownData(error.inputs, data, path) : ''})`;
}
