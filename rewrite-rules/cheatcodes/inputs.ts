// Arguments that may be anything.
import { encodeCall, LENGTHS, selectsNoFunction, unknownCalldata, unknownValue } from '../../src/contract/abi-encoding.ts';
import type { Abi, AbiFunction } from '../../src/contract/contract.ts';
import { isList, isTuple, type Value } from '../../src/contract/values.ts';
import { Bytes, type Path, STANDING, STATED } from '../../src/kernel/evm/index.ts';
import type { ClaimPath } from '../../src/kernel/proof/index.ts';
import { eq, flag, inRange, type Int, isConstant, or } from '../../src/kernel/term/index.ts';

/** The lengths that are tried where a proof for all lengths has failed. */
const SHORT_ARRAYS = [0n, 1n, 2n, 3n];
const SHORT_DATA = [0n, 1n, 32n, 33n, 65n];

function shortLength(length: Int, lengths: readonly bigint[], what: string, path: Path): bigint {
  const chosen = lengths.find((short) => path.decide(eq(length, short)));
  if (chosen === undefined)
    (path as ClaimPath).stopAtBound(
      `${what} were tried only with the lengths ${lengths.join(', ')}`,
    );
  return chosen ?? path.constantOf(length, 'a length');
}

function shortened(value: Value, path: Path): Value {
  if (value instanceof Bytes)
    return value.slice(0n, shortLength(value.length, SHORT_DATA, 'bytes and strings', path), path);
  if (isTuple(value)) return { ...value, items: value.items.map((item) => shortened(item, path)) };
  if (!isList(value)) return value;
  const length = isConstant(value.length)
    ? value.length
    : shortLength(value.length, SHORT_ARRAYS, 'arrays', path);
  const items = Array.from({ length: Number(length) }, (_, i) =>
    shortened(value.at(BigInt(i)), path),
  );
  return {
    kind: 'list',
    length,
    at: (index) => (isConstant(index) ? items[Number(index)] : value.at(index)),
  };
}

export function arbitraryArguments(
  { inputs }: AbiFunction,
  prefix: string,
  boundsLengths: boolean,
  path: Path,
): Value[] {
  const args = inputs.map(({ name, type }, i) =>
    unknownValue(type, prefix + (name || `#argument${i}`)),
  );
  return boundsLengths ? args.map((arg) => shortened(arg, path)) : args;
}

export function calldataOf(abi: AbiFunction, args: readonly Value[], path: Path): Bytes {
  const data = encodeCall(abi.selector, abi.inputs, args, path, 'any');
  path.assume(inRange(data.length, LENGTHS), STANDING.calldata);
  return data;
}

/**
 * A well-formed call of any function of the ABIs, or any data that names none of the functions of
 * one of them.
 */
export function arbitraryCalldata(
  abis: readonly Abi[],
  name: string,
  how: { includesViews: boolean; boundsLengths: boolean },
  path: Path,
): Bytes {
  const isCallable = ({ mutability }: AbiFunction): boolean =>
    how.includesViews || (mutability !== 'view' && mutability !== 'pure');
  const callable = abis.flatMap(({ functions }) => functions).filter(isCallable);
  const chosen = callable.find(({ signature }) => path.decide(flag(`${name} calls ${signature}`)));
  if (chosen)
    return calldataOf(
      chosen,
      arbitraryArguments(chosen, `${name}.`, how.boundsLengths, path),
      path,
    );
  const any = unknownCalldata(name, path);
  const data = how.boundsLengths
    ? any.slice(0n, shortLength(any.length, [0n, 4n, 1028n], 'calls of no function', path), path)
    : any;
  path.assume(
    abis.map((abi) => selectsNoFunction(abi, data, path)).reduce((a, b) => or(a, b)),
    STATED,
  );
  return data;
}
