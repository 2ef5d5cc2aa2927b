// The numbers in a contract's state and source that a supporting invariant may speak of.
import { abiTypeName } from '../../contract/abi.ts';
import {
  descendants,
  holdsCode,
  memberNodesOf,
  nodesIn,
  rationalValue,
} from '../../contract/ast.ts';
import type { AstNode, Contract, StorageType, ValueType } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { UINT256 } from '../../contract/values.ts';
import { type Expr, partsIn, type Variable } from '../../spec/expression.ts';
import { linesOf } from '../../spec/protocol.ts';
import { entry, member, named, stored } from './phrases.ts';
import type { Plan } from './plan.ts';

/** A value in storage, or one for each value of its keys: `total`, `streams[anyAddress].rate`. */
export interface Quantity {
  readonly place: Expr;
  readonly type: ValueType;
  readonly keys: readonly Variable[];
}

const MAX_KEYS = 2;
const MAX_NESTING = 4;
const MAX_CONSTANTS = 10;

/** Keys of one type go by one name, so that the entries of different mappings can be compared. */
function nextKey(type: ValueType, earlier: readonly Variable[]): Variable {
  const typeName = abiTypeName(type);
  const alike = earlier.filter((key) => abiTypeName(key.type) === typeName).length;
  return {
    name: `${alike > 0 ? 'other' : 'any'}${typeName[0].toUpperCase()}${typeName.slice(1)}`,
    type,
  };
}

function quantitiesAt(
  place: Expr,
  type: StorageType,
  keys: readonly Variable[] = [],
  nesting = 0,
): Quantity[] {
  if (isValueType(type)) return [{ place, type, keys }];
  if (nesting === MAX_NESTING) return [];
  if (type.kind === 'array') return [{ place: member(place, 'length'), type: UINT256, keys }];
  if (type.kind === 'struct')
    return type.members.flatMap((field) =>
      quantitiesAt(member(place, field.name), field.type, keys, nesting + 1),
    );
  if (type.kind !== 'mapping' || !isValueType(type.key) || keys.length === MAX_KEYS) return [];
  const key = nextKey(type.key, keys);
  return quantitiesAt(entry(place, named(key)), type.value, [...keys, key], nesting + 1);
}

const namesUsedIn = (node: AstNode): unknown[] =>
  [...descendants(node)]
    .filter(({ nodeType }) => nodeType === 'Identifier')
    .map(({ name }) => name);

/** The names that the plan reads, then those that a function uses beside them, and so on. */
function namesByDistance(plan: Plan): unknown[] {
  const read = partsIn(linesOf(plan)).flatMap((part) =>
    part.kind === 'declared' ? part.path : part.kind === 'view' ? [part.function.name] : [],
  );
  const functions = memberNodesOf(plan.contract)
    .filter(holdsCode)
    .map((node) => [node.name, ...namesUsedIn(node)]);
  const near = new Set<unknown>(read);
  for (const name of near)
    for (const other of functions.filter((names) => names.includes(name)).flat()) near.add(other);
  return [...near];
}

/** Those of the plan's own contract that can bear on its lines, the nearest first. */
export function quantitiesOf(plan: Plan): Quantity[] {
  const { storage = [], transientStorage = [], runtime } = plan.contract;
  const variables = [...storage, ...transientStorage, ...runtime.immutables];
  const order = plan.contract.definition()
    ? namesByDistance(plan)
    : variables.map(({ name }) => name);
  return order
    .flatMap((name) => variables.filter((variable) => variable.name === name))
    .flatMap(({ name, type }) => quantitiesAt(stored(name), type));
}

function numbersIn(node: AstNode): bigint[] {
  const value = rationalValue(node);
  if (value !== undefined) return [value];
  return Object.keys(node).flatMap((field) => nodesIn(node, field).flatMap(numbersIn));
}

/** The numbers that are written in the plan or the source, from the least on. */
export function constantsOf(plan: Plan): bigint[] {
  const own = partsIn(linesOf(plan)).flatMap((part) =>
    part.kind === 'literal' && typeof part.value === 'bigint' ? [part.value] : [],
  );
  const written = new Set([0n, 1n, ...own, ...memberNodesOf(plan.contract).flatMap(numbersIn)]);
  return [...written].slice(0, MAX_CONSTANTS).sort((a, b) => Number(a - b));
}

/** How many members the largest enum of the contract has. */
export const stageCountOf = (contract: Contract): number =>
  Math.max(
    0,
    ...memberNodesOf(contract)
      .filter(({ nodeType }) => nodeType === 'EnumDefinition')
      .map((node) => nodesIn(node, 'members').length),
  );
