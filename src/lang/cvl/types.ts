// CVL's types of data, and those of Solidity that a spec can name.
import { abiTypeName, parseElementaryType } from '../../contract/abi.ts';
import { nodesIn, typeStringOf } from '../../contract/ast.ts';
import type {
  AbiType,
  AstNode,
  Contract,
  StorageType,
  ValueType,
} from '../../contract/contract.ts';
import { ADDRESS, UINT8 } from '../../contract/values.ts';

/** A constant is a `mathint` that any type of number takes. An enum has the names of its members. */
export type Type =
  | (AbiType & { readonly members?: readonly string[] })
  | { readonly kind: 'mathint'; readonly isConstant?: boolean };

export const MATHINT: Type = { kind: 'mathint' };
export const CONSTANT: Type = { kind: 'mathint', isConstant: true };
export const BOOL: ValueType = { kind: 'bool', bits: 8 };
export const BYTES32: ValueType = { kind: 'fixedBytes', bits: 256 };

export const typeName = (type: Type): string =>
  type.kind === 'mathint' ? type.kind : abiTypeName(type);

export const isWord = (type: Type): type is ValueType => 'bits' in type;
export const isNumber = (type: Type): boolean =>
  type.kind === 'mathint' || (isWord(type) && type.kind !== 'bool');

const isText = ({ kind }: Type): boolean => kind === 'bytes' || kind === 'string';

/** Whether values of the two can be compared. */
export function areAlike(a: Type, b: Type): boolean {
  if (a.kind === 'array' && b.kind === 'array') return areAlike(a.element, b.element);
  if (a.kind === 'tuple' && b.kind === 'tuple')
    return (
      a.fields.length === b.fields.length &&
      a.fields.every(({ type }, i) => areAlike(type, b.fields[i].type))
    );
  return (
    (isNumber(a) && isNumber(b)) ||
    (isText(a) && isText(b)) ||
    (a.kind === 'bool' && b.kind === 'bool')
  );
}

/** Whether every value of the first type is one of the second, as CVL sees it. */
export function isSubtype(from: Type, to: Type): boolean {
  if (!areAlike(from, to)) return false;
  if (to.kind === 'mathint' || from.kind === 'mathint')
    return to.kind === 'mathint' || (from as { isConstant?: boolean }).isConstant === true;
  if (!isWord(from) || !isWord(to)) return true;
  return from.kind === to.kind
    ? from.bits <= to.bits
    : from.kind === 'uint' && to.kind === 'int' && from.bits < to.bits;
}

/** The type that a definition or a type's name in the source stands for. Nothing if CVL has none. */
export function typeOfNode(
  node: AstNode | undefined,
  contract: Contract,
  depth = 0,
): (Type & AbiType) | undefined {
  const inner = (field: string): AbiType | undefined =>
    typeOfNode(nodesIn(node!, field).at(0), contract, depth + 1);
  // A struct may hold itself.
  if (!node || depth > 32) return undefined;
  switch (node.nodeType) {
    case 'VariableDeclaration':
      return inner('typeName');
    case 'UserDefinedValueTypeDefinition':
      return inner('underlyingType');
    case 'UserDefinedTypeName':
      return typeOfNode(
        contract.declaration(node.referencedDeclaration as number),
        contract,
        depth + 1,
      );
    case 'ElementaryTypeName':
      return parseElementaryType(node.name as string);
    case 'ContractDefinition':
      return ADDRESS;
    case 'EnumDefinition':
      return { ...UINT8, members: nodesIn(node, 'members').map(({ name }) => name as string) };
    case 'ArrayTypeName': {
      const [element, length] = [
        inner('baseType'),
        /\[(\d+)\][^\]]*$/.exec(typeStringOf(node))?.[1],
      ];
      return (
        element && {
          kind: 'array',
          element,
          length: length === undefined ? undefined : Number(length),
        }
      );
    }
    case 'StructDefinition': {
      // Its mappings lie only in storage, and a spec reaches them only there.
      const fields = nodesIn(node, 'members').flatMap((member) => {
        const type = typeOfNode(member, contract, depth + 8);
        return type ? [{ name: member.name as string, type }] : [];
      });
      return { kind: 'tuple', fields };
    }
    default:
      return undefined;
  }
}

/** The type that a stored value is read as. */
export function typeOfStored(type: StorageType): AbiType | undefined {
  if (type.kind === 'mapping' || type.kind === 'struct' || type.kind === 'array') return undefined;
  return type;
}
