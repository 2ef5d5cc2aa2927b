import { isRecord } from '../source/json.ts';
import type { AstNode } from './contract.ts';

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
