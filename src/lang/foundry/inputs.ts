// Arguments that may be anything.
import {
  boundedLength,
  encodeCall,
  LENGTHS,
  selectsNoFunction,
  staticWords,
  tupleOf,
  tupleType,
  unknownCalldata,
  unknownValue,
} from '../../contract/abi-encoding.ts';
import { memberNodesOf, nodesIn } from '../../contract/ast.ts';
import type { Abi, AbiFunction, AbiType, AstNode, Contract } from '../../contract/contract.ts';
import { isList, isTuple, type List, type Tuple, type Value } from '../../contract/values.ts';
import { Bytes, type Path, STANDING, STATED } from '../../kernel/evm/index.ts';
import type { ClaimPath } from '../../kernel/proof/index.ts';
import {
  all,
  type Bool,
  eq,
  flag,
  forall,
  inRange,
  type Int,
  isConstant,
  lt,
  or,
} from '../../kernel/term/index.ts';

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

export const isDynamic = ({ inputs }: AbiFunction): boolean =>
  staticWords(tupleType(inputs)) === undefined;

export function holdsByte(type: AbiType): boolean {
  if (type.kind === 'tuple') return type.fields.some((field) => holdsByte(field.type));
  return type.kind === 'array' ? holdsByte(type.element) : type.kind === 'uint' && type.bits === 8;
}

export function definitionOf(
  contract: Contract,
  { name, selector }: AbiFunction,
): AstNode | undefined {
  const named = memberNodesOf(contract).filter((node) => node.name === name);
  return (
    named.find(
      ({ functionSelector }) => functionSelector === selector.toString(16).padStart(8, '0'),
    ) ?? (named.length === 1 ? named[0] : undefined)
  );
}

/** The ABI has an enum as any `uint8`, on most of which the decoder reverts. */
export function hasValidEnums(contract: Contract, abi: AbiFunction, args: readonly Value[]): Bool {
  const members = (declarations: readonly AstNode[], { items }: Tuple): Bool =>
    all(declarations.map((member, i) => isValid(member.typeName as AstNode, items[i])));
  const isValid = (typeName: AstNode, value: Value): Bool => {
    if (typeName.nodeType === 'ArrayTypeName')
      return forall((value as List).length, (i) =>
        isValid(typeName.baseType as AstNode, (value as List).at(i)),
      );
    const declared =
      typeName.nodeType === 'UserDefinedTypeName'
        ? contract.declaration(typeName.referencedDeclaration as number)
        : undefined;
    if (declared?.nodeType === 'EnumDefinition')
      return lt(value as Int, BigInt(nodesIn(declared, 'members').length));
    return (
      declared?.nodeType !== 'StructDefinition' ||
      members(nodesIn(declared, 'members'), value as Tuple)
    );
  };
  const parameters = holdsByte(tupleType(abi.inputs))
    ? (definitionOf(contract, abi)?.parameters as AstNode | undefined)
    : undefined;
  return !parameters || members(nodesIn(parameters, 'parameters'), tupleOf(args));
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
  const data = encodeCall(abi.selector, abi.inputs, args, path, boundedLength);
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
