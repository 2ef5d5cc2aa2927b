// The state variable that a name stands for: where the layouts or the code keep what the source
// declares.
import { constantOf, isConstantDeclaration } from './constants.ts';
import type { AstNode, Contract, Immutable, StorageField } from './contract.ts';
import { type Declared, declarationsNamed, isVariable, membersNamed } from './declared-names.ts';

export type StateVariable =
  | { readonly space: 'storage' | 'transient'; readonly field: StorageField }
  | { readonly space: 'code'; readonly field: Immutable };

/** Why a name cannot be given a meaning. */
export interface Unresolved {
  readonly problem: string;
}

function spaceOf({ mutability, storageLocation }: AstNode): StateVariable['space'] {
  if (mutability === 'immutable') return 'code';
  return storageLocation === 'transient' ? 'transient' : 'storage';
}

const isStateVariable = (node: AstNode): boolean =>
  isVariable(node) && !isConstantDeclaration(node);

function keptUnder(
  name: string,
  { storage = [], transientStorage = [], runtime }: Contract,
): StateVariable[] {
  const variables: StateVariable[] = [
    ...storage.map((field) => ({ space: 'storage' as const, field })),
    ...transientStorage.map((field) => ({ space: 'transient' as const, field })),
    ...runtime.immutables.map((field) => ({ space: 'code' as const, field })),
  ];
  return variables.filter(({ field }) => field.name === name);
}

const namespaceOf = ({ field }: StateVariable): string | undefined =>
  'namespace' in field ? field.namespace : undefined;

const withoutSource = (name: string, contract: Contract): Unresolved => ({
  problem: `${contract.name} has several variables named \`${name}\`, and no source to tell them apart; write the slot`,
});

function variableOf(node: AstNode, contract: Contract): StateVariable | Unresolved | undefined {
  const [name, space] = [node.name as string, spaceOf(node)];
  if (space === 'code') {
    const field = contract.runtime.immutables.find(({ declaration }) => declaration === node.id);
    return field
      ? { space, field }
      : { problem: `the code of ${contract.name} does not hold the immutable \`${name}\`` };
  }
  const kept = keptUnder(name, contract).filter(
    (variable) => variable.space === space && !namespaceOf(variable),
  );
  const declared = membersNamed(contract, name).filter(
    (member) => isStateVariable(member.node) && spaceOf(member.node) === space,
  );
  if (kept.length === 0) return undefined;
  if (kept.length !== declared.length) return withoutSource(name, contract);
  // A layout starts with the bases.
  return kept[declared.toReversed().findIndex((member) => member.node === node)];
}

function spelling({ node, owner }: Declared): string {
  if (!owner) return 'what a file declares';
  return node.nodeType === 'FunctionDefinition'
    ? `the function \`${node.name as string}\``
    : `\`${owner.name as string}.${node.name as string}\``;
}

/** Set if the name may stand for several declarations, unless they are constants of one value. */
export function ambiguityOf(contract: Contract, name: string): Unresolved | undefined {
  const candidates = declarationsNamed(contract, name);
  if (candidates.length <= 1) return undefined;
  const values = candidates.map(({ node }) =>
    isConstantDeclaration(node) ? constantOf(node, contract).value : undefined,
  );
  if (typeof values[0] === 'bigint' && values.every((value) => value === values[0]))
    return undefined;
  return {
    problem: `in ${contract.name}, \`${name}\` may mean ${[...new Set(candidates.map(spelling))].join(' or ')}`,
  };
}

/**
 * What `total`, or `Base.total`, means in the contract, given as its parts. Nothing if it is no
 * state variable.
 */
export function stateVariableNamed(
  contract: Contract,
  names: readonly string[],
): StateVariable | Unresolved | undefined {
  const [name, member, ...more] = names;
  if (member !== undefined) {
    if (more.length > 0 || keptUnder(name, contract).length > 0) return undefined;
    const [spaced, twin] = keptUnder(member, contract).filter((kept) => namespaceOf(kept) === name);
    if (twin)
      return { problem: `${contract.name} has several namespaces named ${name}; write the slot` };
    if (spaced) return spaced;
    const declared = membersNamed(contract, member).filter(
      ({ node, owner }) => isStateVariable(node) && owner!.name === name,
    );
    if (declared.length > 1)
      return { problem: `${contract.name} has several bases named ${name}; write the slot` };
    return declared[0] && variableOf(declared[0].node, contract);
  }
  const candidates = declarationsNamed(contract, name);
  if (candidates.length === 0) {
    const kept = keptUnder(name, contract);
    if (kept.length <= 1) return kept[0];
    const spellings = kept
      .flatMap((variable) => namespaceOf(variable) ?? [])
      .map((owner) => `\`${owner}.${name}\``);
    return spellings.length > 1
      ? { problem: `in ${contract.name}, \`${name}\` may mean ${spellings.join(' or ')}` }
      : withoutSource(name, contract);
  }
  if (!candidates.some(({ node }) => isStateVariable(node))) return undefined;
  return ambiguityOf(contract, name) ?? variableOf(candidates[0].node, contract);
}

/** The base contract or the namespace that a variable belongs to, if the source tells. */
export function ownerOf(field: StorageField, contract: Contract): string | undefined {
  const isIt = (node: AstNode): boolean => {
    const found = isStateVariable(node) ? variableOf(node, contract) : undefined;
    return found !== undefined && 'field' in found && found.field === field;
  };
  const declared = membersNamed(contract, field.name).find(({ node }) => isIt(node));
  return field.namespace ?? (declared?.owner?.name as string | undefined);
}
