// Storage that a contract keeps outside the compiler's layout, as ERC-7201 describes.
import { bytesToHex, utf8ToBytes } from '../base/bytes.ts';
import { keccakBytes, wordsToBytes } from '../kernel/term/index.ts';
import { memberNodesOf } from './ast.ts';
import type { AstNode, Contract, StorageField } from './contract.ts';
import { type Declarations, structLayout } from './storage-layout.ts';

const ANNOTATION = /@custom:storage-location\s+erc7201:(\S+)/;

const annotatedId = ({ documentation }: AstNode): string | undefined =>
  ANNOTATION.exec((documentation as { text?: string } | undefined)?.text ?? '')?.[1];

/**
 * The first slot of a namespace. The compiler does not check the annotation, so it counts only if
 * the code holds the slot, or what the slot is computed from.
 */
function rootOf(id: string, { runtime }: Contract): bigint | undefined {
  const text = utf8ToBytes(id);
  const idHash = keccakBytes(text);
  const root = keccakBytes(wordsToBytes(32, [idHash - 1n])) & ~0xffn;
  const traces = [
    ...[root >> 8n, idHash >> 8n].map((start) => start.toString(16)),
    bytesToHex(text.subarray(0, 32)),
  ];
  const code = bytesToHex(runtime.bytes);
  return traces.some((trace) => code.includes(trace)) ? root : undefined;
}

/** The annotated structs that the contract declares or inherits. */
export function namespacesOf(contract: Contract): { id: string; node: AstNode }[] {
  // Syntax trees are large, and are read only when they are needed.
  if (![...contract.sources.values()].some(({ file }) => file.text.includes('erc7201:'))) return [];
  return memberNodesOf(contract).flatMap((node) => {
    const id = node.nodeType === 'StructDefinition' ? annotatedId(node) : undefined;
    return id === undefined ? [] : [{ id, node }];
  });
}

export function namespacedFields(contract: Contract, declarations: Declarations): StorageField[] {
  return namespacesOf(contract).flatMap(({ id, node }) => {
    const root = rootOf(id, contract);
    const fields = root === undefined ? [] : (structLayout(node, root, declarations) ?? []);
    return fields.map((field) => Object.assign(field, { namespace: node.name as string }));
  });
}
