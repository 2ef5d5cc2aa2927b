// The functions that steps and expressions name.
import { InputError } from '../../base/input-error.ts';
import type { Identifier } from '../../base/span.ts';
import {
  decode,
  encodeCall,
  fits,
  selectorOf,
  tupleOf,
  tupleType,
  unknownValue,
} from '../../contract/abi-encoding.ts';
import { abiTypeName } from '../../contract/abi.ts';
import type { AbiFunction, AbiType, Contract, Parameter } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { MismatchError, type Tuple, type Value } from '../../contract/values.ts';
import type { Bytes, Path } from '../../kernel/evm/index.ts';
import { and, type Bool, eq, ge, type Int, ite, sub } from '../../kernel/term/index.ts';
import { functionsNamed } from '../../spec/declared.ts';
import type { Evaluator } from '../../spec/evaluate.ts';
import type { Expr } from '../../spec/expression.ts';

export const decodeAll = (fields: readonly Parameter[], data: Bytes, path: Path): Tuple =>
  decode(tupleType(fields), data, path) as Tuple;

export const hasSelector = (data: Bytes, selector: bigint, path: Path): Bool =>
  and(ge(data.length, 4n), eq(selectorOf(data, path), selector));

/** Zero if the calldata is too short to have one. */
export const selectorIn = (data: Bytes, path: Path): Int =>
  path.simplify(ite(ge(data.length, 4n), selectorOf(data, path), 0n));

/** The arguments in calldata. */
export const decodeCall = (
  inputs: readonly Parameter[],
  data: Bytes,
  path: Path,
): readonly Value[] =>
  inputs.length > 0
    ? decodeAll(inputs, data.slice(4n, sub(data.length, 4n), path), path).items
    : [];

/** One result stands for itself, and several make a tuple. */
export const asResult = (results: Tuple): Value =>
  results.items.length === 1 ? results.items[0] : results;

export const unknownResults = (
  outputs: readonly Parameter[],
  nameAt: (i: number) => string,
): Tuple =>
  tupleOf(
    outputs.map(({ type }, i) => unknownValue(type, nameAt(i))),
    outputs,
  );

export const resultType = (outputs: readonly Parameter[]): AbiType =>
  outputs.length === 1 ? outputs[0].type : tupleType(outputs);

function hasShape({ inputs }: AbiFunction, args: readonly Value[], path: Path): boolean {
  try {
    inputs.forEach(({ type }, i) => fits(type, args[i], path));
    return true;
  } catch (error) {
    if (error instanceof MismatchError) return false;
    throw error;
  }
}

/** Overloads of one shape are told apart by the types that variables were declared with. */
function overloadsFor(
  overloads: readonly AbiFunction[],
  written: readonly Expr[],
  args: readonly Value[],
  evaluator: Evaluator,
): readonly AbiFunction[] {
  const shaped =
    overloads.length === 1
      ? overloads
      : overloads.filter((abi) => hasShape(abi, args, evaluator.path));
  const isDeclaredAs = (type: AbiType, arg: Expr): boolean => {
    const declared = evaluator.typeOf(arg) as AbiType | undefined;
    return (
      !declared ||
      !isValueType(type) ||
      !isValueType(declared) ||
      abiTypeName(declared) === abiTypeName(type)
    );
  };
  return shaped.length === 1
    ? shaped
    : shaped.filter(({ inputs }) => inputs.every(({ type }, i) => isDeclaredAs(type, written[i])));
}

export interface ResolvedCall {
  readonly abi: AbiFunction;
  readonly args: readonly Value[];
  readonly data: Bytes;
}

/**
 * The call that `name(args)` means. An argument that may not fit its type is a check of the
 * evaluator.
 */
export function resolveCall(
  name: Identifier,
  written: readonly Expr[],
  contract: Contract,
  evaluator: Evaluator,
  value = (arg: Expr): Value => evaluator.value(arg),
): ResolvedCall {
  const { path } = evaluator;
  const args = written.map(value);
  const overloads = functionsNamed(name, contract, (inputs) => inputs.length === args.length);
  const [abi, other] = overloadsFor(overloads, written, args, evaluator);
  if (!abi || other) {
    const choices = overloads.map(({ signature }) => `\`${signature}\``).join(' and ');
    throw new InputError(
      `the arguments do not tell ${choices} apart; pass variables that are declared with the types of one`,
      name.span,
    );
  }
  abi.inputs.forEach(({ type }, i) =>
    evaluator.check(
      evaluator.located(written[i].span, () => fits(type, args[i], path)),
      'may not fit the type of the argument',
      written[i].span,
    ),
  );
  return {
    abi,
    args,
    data: encodeCall(
      abi.selector,
      abi.inputs,
      args,
      path,
      'stopAtBound' in path ? 'any' : undefined,
    ),
  };
}
