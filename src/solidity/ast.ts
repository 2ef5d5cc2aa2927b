import { isRecord } from '../source/json.ts';
import type { AstNode, Contract } from './contract.ts';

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

/** What a source unit declares: its own items, those of its contracts and the members of their structs. */
export function declarationsIn(node: AstNode): AstNode[] {
  return [...nodesIn(node, 'nodes'), ...nodesIn(node, 'members')].flatMap((child) => [child, ...declarationsIn(child)]);
}

/** The type of an expression, declaration or type name as the compiler prints it. */
export function typeStringOf(node: AstNode): string {
  return (node.typeDescriptions as { typeString?: string } | undefined)?.typeString ?? '';
}

/** The value of an expression that the compiler has folded to a whole number. */
export function rationalValue(node: AstNode): bigint | undefined {
  const { typeIdentifier = '' } = (node.typeDescriptions ?? {}) as { typeIdentifier?: string };
  const [, sign, digits] = /^t_rational_(minus_|-)?(\d+)_by_1$/.exec(typeIdentifier) ?? [];
  return digits === undefined ? undefined : BigInt(`${sign ? '-' : ''}${digits}`);
}

/** The definitions of a contract and of those that it inherits from, the most derived first. */
export function basesOf(contract: Contract): AstNode[] {
  return ((contract.definition()?.linearizedBaseContracts ?? []) as number[]).flatMap((id) => contract.declaration(id) ?? []);
}
