// Which functions, modifiers and constants a call can come to, as far as the ASTs tell. It errs
// towards more.
import { memberNodesOf, descendants, holdsCode, nameOf, nodesIn, signatureOf } from './ast.ts';
import type { AstNode, CompiledSource, Contract } from './contract.ts';
import { rangeOfNode } from './source-map.ts';

export interface Member {
  readonly node: AstNode;
  readonly source: CompiledSource;
}

const isPublic = ({ visibility }: AstNode): boolean =>
  visibility === 'public' || visibility === 'external';
const identityOf = (node: AstNode): string => `${nameOf(node)}(${signatureOf(node)})`;

/** The members of one deployed contract, from the most derived base on. */
class Members {
  readonly all: readonly AstNode[];
  private readonly inForce = new Map<string, AstNode>();

  constructor(readonly contract: Contract) {
    this.all = memberNodesOf(contract).filter(holdsCode);
    for (const node of this.all.toReversed()) this.inForce.set(identityOf(node), node);
  }

  /** What runs when a member is called by its bare name. */
  overrideOf(node: AstNode): AstNode {
    return this.all.includes(node) && node.visibility !== 'private'
      ? this.inForce.get(identityOf(node))!
      : node;
  }

  /** What a call of this name from outside runs. Without a name it is any call, and deployment. */
  entries(name?: string): AstNode[] {
    const deployment = this.all.filter(
      (node) =>
        nameOf(node) === 'constructor' ||
        (node.nodeType === 'VariableDeclaration' && !node.constant),
    );
    if (name === 'constructor') return deployment;
    const current = [...this.inForce.values()];
    if (name === undefined) return [...deployment, ...current.filter(isPublic)];
    const named = current.filter(
      (node) => nameOf(node) === name && (node.nodeType !== 'VariableDeclaration' || node.constant),
    );
    return current.some((node) => nameOf(node) === name)
      ? named
      : current.filter((node) => nameOf(node) === 'fallback');
  }
}

export class Reach {
  private readonly members = new Map<Contract, Members>();

  private membersOf(contract: Contract): Members {
    if (!this.members.has(contract)) this.members.set(contract, new Members(contract));
    return this.members.get(contract)!;
  }

  /**
   * From the calls of these names, or of any name, on `contracts`, which may also call each other.
   */
  from(contracts: readonly Contract[], names: readonly (string | undefined)[]): Member[] {
    const found = new Map(contracts.map((contract) => [contract, new Set<AstNode>()]));
    const queue: [Members, AstNode][] = [];
    const add = (members: Members, nodes: readonly AstNode[]): void => {
      const known = found.get(members.contract)!;
      for (const node of nodes) if (known.size < known.add(node).size) queue.push([members, node]);
    };
    const everyone = contracts.map((contract) => this.membersOf(contract));
    for (const members of everyone)
      add(
        members,
        names.flatMap((name) => members.entries(name)),
      );
    for (const [members, member] of queue) {
      for (const node of descendants(member)) {
        for (const id of referencesOf(node)) {
          const target = members.contract.declaration(id);
          // A variable's initial value is code only in deployment, unless it is a constant.
          if (
            !target ||
            !holdsCode(target) ||
            (target.nodeType === 'VariableDeclaration' && !target.constant)
          )
            continue;
          if (node.nodeType !== 'MemberAccess') add(members, [members.overrideOf(target)]);
          else if (nodesIn(node, 'expression')[0].name === 'super')
            add(
              members,
              members.all.filter((other) => identityOf(other) === identityOf(target)),
            );
          else add(members, [target]);
          if (node.nodeType === 'MemberAccess' && isPublic(target))
            for (const callee of everyone) add(callee, callee.entries(nameOf(target)));
        }
      }
    }
    return queue.flatMap(([{ contract }, node]) => {
      const source = contract.sources.get(rangeOfNode(node).source);
      return source ? [{ node, source }] : [];
    });
  }
}

/** Assembly lists its references by name before 0.6, and directly since. */
function referencesOf(node: AstNode): number[] {
  const inAssembly = ((node.externalReferences ?? []) as Record<string, unknown>[]).flatMap(
    (entry) => [entry, ...Object.values(entry)],
  );
  const ids = [
    node.referencedDeclaration,
    node.function,
    ...inAssembly.map((entry) => (entry as { declaration?: unknown } | null)?.declaration),
  ];
  return ids.filter((id) => typeof id === 'number');
}
