// The functions of the source that an entry names: internal ones, and those of libraries.
import { getOrCompute } from '../../base/maps.ts';
import { parseElementaryType } from '../../contract/abi.ts';
import { memberNodesOf, parametersOf } from '../../contract/ast.ts';
import type { AbiType, AstNode, Contract } from '../../contract/contract.ts';
import {
  entryOf,
  functionsOf,
  liesWithin,
  type SourceFunction,
  stackWords,
} from '../../contract/functions.ts';
import { decodeSourceMap, rangeOfNode } from '../../contract/source-map.ts';
import { declaredType } from '../../contract/storage-layout.ts';
import type { InternalCalls } from '../../spec/script.ts';
import type { Scene } from './scene.ts';
import type { Entry, TypeName } from './syntax.ts';
import { typeName, typeOfNode } from './types.ts';
import { Unsupported } from './unsupported.ts';

export interface InternalTarget {
  readonly calls: InternalCalls;
  /** Undefined where CVL has no type for one. */
  readonly outputs: readonly (AbiType | undefined)[];
}

function isNamedBy(
  { pattern }: Entry,
  { node, name, owner, rank }: SourceFunction,
  contract: Contract,
  scene: Scene,
): boolean {
  if (
    node.nodeType !== 'FunctionDefinition' ||
    node.visibility === 'external' ||
    name !== pattern.name.name
  )
    return false;
  const wanted = pattern.owner?.name ?? 'currentContract';
  const named = scene.findContract(wanted)?.name;
  const isOwners =
    wanted === '_' ||
    named === owner ||
    (named === contract.name && (rank < Infinity || owner === undefined));
  return isOwners && takesAsWritten(node, pattern, contract, scene);
}

/** The types of a mapping's keys and then that of its values. Any other type is its one part. */
function partsOf(type: AstNode): AstNode[] {
  return type.nodeType === 'Mapping'
    ? [type.keyType as AstNode, ...partsOf(type.valueType as AstNode)]
    : [type];
}

/** Whether each part of each parameter's type agrees with the one that is written in its place. */
function agreesWith(
  node: AstNode,
  { parameters: written = [] }: Entry['pattern'],
  agree: (declared: AstNode, written: TypeName) => boolean,
): boolean {
  const declared = parametersOf(node, 'parameters');
  const isAlike = (variable: AstNode, i: number): boolean => {
    const { type, location } = written[i];
    const [own, parts] = [partsOf(variable.typeName as AstNode), type.parts ?? [type]];
    const isMapping = type.parts !== undefined;
    return (
      (isMapping || (variable.storageLocation === 'storage') === (location === 'storage')) &&
      own.length === parts.length &&
      own.every((part, j) => agree(part, parts[j]))
    );
  };
  return declared.length === written.length && declared.every(isAlike);
}

function takesAsWritten(
  node: AstNode,
  pattern: Entry['pattern'],
  contract: Contract,
  scene: Scene,
): boolean {
  return agreesWith(node, pattern, (declared, written) => {
    const type = typeOfNode(declared, contract);
    return type !== undefined && typeName(type) === typeName(scene.type(written));
  });
}

/** The name of the struct, enum or value type that a type is, or has elements of. */
function ownTypeName(type: AstNode, contract: Contract): string | undefined {
  if (type.nodeType === 'ArrayTypeName') return ownTypeName(type.baseType as AstNode, contract);
  if (type.nodeType !== 'UserDefinedTypeName') return undefined;
  return contract.declaration(type.referencedDeclaration as number)?.name as string | undefined;
}

/** Overloads may differ only in the names of their types. Then those that the entry spells are meant. */
function bestSpelled(
  overloads: readonly SourceFunction[],
  { pattern }: Entry,
  contract: Contract,
): readonly SourceFunction[] {
  const isSpelled = (declared: AstNode, { path }: TypeName): boolean => {
    const name = path.at(-1)!;
    return ownTypeName(declared, contract) === (parseElementaryType(name) ? undefined : name);
  };
  const exact = overloads.filter(({ node }) => agreesWith(node, pattern, isSpelled));
  return overloads.filter(
    (overload) => exact.includes(overload) || exact.every(({ owner }) => owner !== overload.owner),
  );
}

const found = new WeakMap<Entry, InternalTarget[]>();

export const internalTargets = (entry: Entry, scene: Scene): InternalTarget[] =>
  getOrCompute(found, entry, () => findTargets(entry, scene));

function findTargets(entry: Entry, scene: Scene): InternalTarget[] {
  const libraries = scene.options.compiled.filter(
    ({ kind, abi }) => kind === 'library' && abi.functions.length > 0,
  );
  return [...scene.accounts.map(({ contract }) => contract), ...libraries].flatMap((contract) => {
    const codes =
      contract === scene.main.contract
        ? (['runtime', 'creation'] as const)
        : (['runtime'] as const);
    const overloads = functionsOf(contract, contract.runtime).filter((candidate) =>
      isNamedBy(entry, candidate, contract, scene),
    );
    const named = bestSpelled(overloads, entry, contract);
    return named.flatMap(({ node, rank }) => {
      // The name of a contract means the function that it ends up with, and not those which that overrides.
      const isOverridden =
        named.some((other) => other.rank < rank && rank < Infinity) &&
        entry.pattern.owner?.name !== '_';
      if (isOverridden) return [];
      const starts = codes.flatMap((code) => {
        const start = contract[code] && entryOf(node, contract, contract[code]);
        return start === undefined ? [] : [{ code, start }];
      });
      if (starts.length === 0 && hasCodeOf(node, contract))
        throw new Unsupported(
          `a summary of \`${entry.pattern.name.name}\`, which has no one entry in the code of ${contract.name}`,
          entry.span,
        );
      const inputs = parametersOf(node, 'parameters').map((variable) => ({
        words: stackWords(variable),
        type: declaredType(variable, {
          node: (id) => contract.declaration(id),
          span: () => undefined,
        }),
        location: variable.storageLocation as string,
      }));
      const outputs = parametersOf(node, 'returnParameters').map((variable) =>
        variable.storageLocation === 'storage' || variable.storageLocation === 'calldata'
          ? undefined
          : typeOfNode(variable, contract),
      );
      return starts.map((at) => ({
        calls: {
          kind: 'internal' as const,
          contract: { name: contract.id, span: entry.span },
          ...at,
          inputs,
        },
        outputs,
      }));
    });
  });
}

/** Whether some instruction of the contract comes from the function's body. */
function hasCodeOf(node: AstNode, { runtime }: Contract): boolean {
  const body = rangeOfNode(node);
  return [...decodeSourceMap(runtime).values()].some((range) => liesWithin(range, body));
}

/** A library spells its types otherwise in a signature, and only it takes `storage`. */
export function librarySelectors({ pattern }: Entry, scene: Scene): bigint[] {
  const owner = pattern.owner?.name;
  return scene.options.compiled
    .filter(
      (library) =>
        library.kind === 'library' &&
        (owner === '_' || scene.findContract(owner ?? '') === library),
    )
    .flatMap((library) =>
      memberNodesOf(library).filter(
        (node) =>
          node.name === pattern.name.name &&
          node.functionSelector &&
          takesAsWritten(node, pattern, library, scene),
      ),
    )
    .map(({ functionSelector }) => BigInt(`0x${functionSelector as string}`));
}
