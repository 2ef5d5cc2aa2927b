// The declarations that a name may stand for in a contract.
import { basesOf, nodesIn } from './ast.ts';
import type { AstNode, Contract } from './contract.ts';
import { rangeOfNode } from './source-map.ts';

export interface Declared {
  readonly node: AstNode;
  /** The contract that declares it, unless a file does. */
  readonly owner?: AstNode;
}

interface Scopes {
  /** The most derived first. */
  readonly members: ReadonlyMap<string, readonly Declared[]>;
  /** What the contract's own file can name, and then the files of its bases. */
  readonly files: readonly ReadonlyMap<string, AstNode>[];
}

export const isVariable = ({ nodeType }: AstNode): boolean => nodeType === 'VariableDeclaration';
const holdsValues = (node: AstNode): boolean =>
  isVariable(node) || node.nodeType === 'EnumDefinition' || node.nodeType === 'ContractDefinition';
const isCallable = ({ nodeType, visibility }: AstNode): boolean =>
  nodeType === 'FunctionDefinition' && (visibility === 'public' || visibility === 'external');

function namesOfFile(base: AstNode, contract: Contract): Map<string, AstNode> {
  const unit = (contract.implementation ?? contract).sources.get(rangeOfNode(base).source)?.ast();
  const exported = Object.entries((unit?.exportedSymbols ?? {}) as Record<string, number[]>);
  return new Map(
    exported.flatMap(([name, [id]]) => {
      const node = contract.declaration(id);
      return node && holdsValues(node) ? [[name, node] as const] : [];
    }),
  );
}

const scopes = new WeakMap<Contract, Scopes>();

function scopesOf(contract: Contract): Scopes {
  if (!scopes.has(contract)) {
    const bases = basesOf(contract);
    const members = new Map<string, Declared[]>();
    for (const owner of bases)
      for (const node of nodesIn(owner, 'nodes'))
        members.set(node.name as string, [
          ...(members.get(node.name as string) ?? []),
          { node, owner },
        ]);
    scopes.set(contract, { members, files: bases.map((base) => namesOfFile(base, contract)) });
  }
  return scopes.get(contract)!;
}

export function declaredNames(contract: Contract): string[] {
  const { members, files } = scopesOf(contract);
  return [...new Set([members, ...files].flatMap((names) => [...names.keys()]))];
}

/** What the contract and its bases declare under a name, the most derived first. */
export const membersNamed = (contract: Contract, name: string): readonly Declared[] =>
  scopesOf(contract).members.get(name) ?? [];

/**
 * The variable, constant or enum that the contract declares or inherits. Failing that, all that a
 * reader might mean: the private ones of its bases, what a file declares, and a function that
 * passes for their getter. More than one makes the name ambiguous.
 */
export function declarationsNamed(contract: Contract, name: string): Declared[] {
  const members = membersNamed(contract, name);
  const values = members.filter(({ node }) => holdsValues(node));
  const visible = values.find(
    ({ node, owner }) => node.visibility !== 'private' || owner === contract.definition(),
  );
  if (visible) return [visible];
  const inFiles = scopesOf(contract).files.map((names) => names.get(name));
  const outer = inFiles[0]
    ? [inFiles[0]]
    : [...new Set(inFiles)].filter((node) => node !== undefined);
  const candidates = [...values, ...outer.map((node) => ({ node }))];
  const getter = members.find(({ node }) => isCallable(node));
  return getter && candidates.length > 0 ? [...candidates, getter] : candidates;
}
