import { isRecord } from '../base/json.ts';
import type { AbiFunction, AstNode, Contract } from './contract.ts';

export function isAstNode(value: unknown): value is AstNode {
  return isRecord(value) && typeof value.nodeType === 'string';
}

/** The nodes in one field, whether it holds a list, one node or none. */
export function nodesIn(node: AstNode, field: string): AstNode[] {
  return [node[field]].flat().filter(isAstNode);
}

/** A node and all below it, parents first. */
export function* descendants(node: AstNode): Generator<AstNode> {
  yield node;
  for (const field in node) for (const child of nodesIn(node, field)) yield* descendants(child);
}

/**
 * What a source unit declares: its own items, those of its contracts and the members of their
 * structs.
 */
export function declarationsIn(node: AstNode): AstNode[] {
  return [...nodesIn(node, 'nodes'), ...nodesIn(node, 'members')].flatMap((child) => [
    child,
    ...declarationsIn(child),
  ]);
}

/** The type of an expression, declaration or type name as the compiler prints it. */
export function typeStringOf(node: AstNode): string {
  return (node.typeDescriptions as { typeString?: string } | undefined)?.typeString ?? '';
}

/**
 * The value of an expression that the compiler has folded to a whole number. The legacy AST tells
 * it only if it is short.
 */
export function rationalValue(node: AstNode): bigint | undefined {
  const { typeIdentifier = '' } = (node.typeDescriptions ?? {}) as { typeIdentifier?: string };
  const [, sign, digits] =
    /^t_rational_(minus_|-)?(\d+)_by_1$/.exec(typeIdentifier) ??
    /^int_const (-)?(\d+)$/.exec(typeStringOf(node)) ??
    [];
  return digits === undefined ? undefined : BigInt(`${sign ? '-' : ''}${digits}`);
}

/** The definitions of a contract and of those that it inherits from, the most derived first. */
export function basesOf(contract: Contract): AstNode[] {
  return ((contract.definition()?.linearizedBaseContracts ?? []) as number[]).flatMap(
    (id) => contract.declaration(id) ?? [],
  );
}

/** What the contract and its bases declare, in that order. */
export const memberNodesOf = (contract: Contract): AstNode[] =>
  basesOf(contract).flatMap((base) => nodesIn(base, 'nodes'));

/** Functions, modifiers, and variables with their initial values. */
export const holdsCode = ({ nodeType }: Pick<AstNode, 'nodeType'>): boolean =>
  nodeType === 'FunctionDefinition' ||
  nodeType === 'ModifierDefinition' ||
  nodeType === 'VariableDeclaration';

/**
 * A member's name, or `constructor`, `fallback` or `receive`. Before 0.5 a function has no `kind`.
 */
export function nameOf({ name, kind, isConstructor }: Readonly<Record<string, unknown>>): string {
  return isConstructor ? 'constructor' : ((name || kind || 'fallback') as string);
}

export function parametersOf(node: AstNode, field: 'parameters' | 'returnParameters'): AstNode[] {
  return nodesIn(node, field).flatMap((list) => nodesIn(list, 'parameters'));
}

/** The types of the parameters, as overloads differ in them. */
export function signatureOf(node: AstNode): string {
  return parametersOf(node, 'parameters')
    .map((parameter) => typeStringOf(parameter).replace(/ (memory|calldata)\b/g, ''))
    .join(', ');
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
