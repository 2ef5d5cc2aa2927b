// Storage layouts, from the compiler's own account or, where it gave none, from the AST by the
// language's rules.
import type { Datum } from '../base/json.ts';
import type { Span } from '../base/span.ts';
import { EXTERNAL_FUNCTION, parseElementaryType } from './abi.ts';
import { nodesIn, rationalValue, typeStringOf } from './ast.ts';
import type { AbiType, AstNode, StorageField, StorageType, ValueType } from './contract.ts';
import { ADDRESS } from './values.ts';

/** The declarations of one compilation, by AST id. */
export interface Declarations {
  node(id: number): AstNode | undefined;
  span(id: number): Span | undefined;
}

const INTERNAL_FUNCTION: ValueType = { kind: 'uint', bits: 64 };

export function isValueType(type: StorageType | AbiType): type is ValueType {
  return 'bits' in type;
}

/** How many slots a type takes when nothing shares them. */
export function slotsOf(type: StorageType): bigint {
  if (type.kind === 'struct') return type.slots;
  if (type.kind !== 'array' || type.length === undefined) return 1n;
  if (!isValueType(type.element)) return type.length * slotsOf(type.element);
  const perSlot = BigInt(Math.floor(256 / type.element.bits));
  return (type.length + perSlot - 1n) / perSlot;
}

function fieldAt(
  id: number | undefined,
  field: StorageField,
  declarations: Declarations,
): StorageField {
  return Object.defineProperty(field, 'span', {
    get: () => (id === undefined ? undefined : declarations.span(id)),
  });
}

function parametersIn(entries: readonly Datum[]): Datum[] {
  const parameters = entries.flatMap((entry) =>
    ['inputs', 'outputs', 'components'].flatMap((list) => entry.find(list)?.items() ?? []),
  );
  return parameters.length === 0 ? [] : [...parameters, ...parametersIn(parameters)];
}

/** The type that a user's value type wraps, if the ABI uses that name for one type only. */
function wrappedInAbi(label: string, abi: Datum): string | undefined {
  const elementOf = (type: Datum | undefined): string | undefined =>
    type?.string().replace(/\[.*/, '');
  const uses = parametersIn(abi.items()).filter(
    (parameter) => elementOf(parameter.find('internalType')) === label,
  );
  const types = new Set(uses.map((parameter) => elementOf(parameter.get('type'))));
  return types.size === 1 ? [...types][0] : undefined;
}

/** Reads solc's `storageLayout` or `transientStorageLayout`. */
export function readStorageLayout(
  layout: Datum,
  declarations: Declarations,
  abi: Datum,
): StorageField[] {
  const structs = new Map<string, StorageType>();

  const readFields = (list: Datum): StorageField[] =>
    list.items().map((item) => {
      const [name, slot, offset] = [
        item.get('label').string(),
        item.get('slot').natural(),
        item.get('offset').count(),
      ];
      const type = readType(item.get('type').string());
      if (offset * 8 + (isValueType(type) ? type.bits : 256) > 256)
        item.fail(`\`${name}\` does not fit in its slot`);
      return fieldAt(item.find('astId')?.count(), { name, slot, offset, type }, declarations);
    });

  const readType = (id: string): StorageType => {
    const type = layout.get('types').get(id);
    const label = type.get('label').string();
    const size = type.get('numberOfBytes').natural();
    const [key, base, members] = [type.find('key'), type.find('base'), type.find('members')];
    if (key)
      return {
        kind: 'mapping',
        key: readType(key.string()) as AbiType,
        value: readType(type.get('value').string()),
      };
    if (base) return arrayOf(readType(base.string()), label);
    if (members) {
      const known = structs.get(id);
      if (known) return known;
      const struct = { kind: 'struct' as const, members: [] as StorageField[], slots: size / 32n };
      structs.set(id, struct);
      struct.members = readFields(members);
      return struct;
    }
    if (id.startsWith('t_contract')) return ADDRESS;
    if (id.startsWith('t_function_external')) return EXTERNAL_FUNCTION;
    const elementary = parseElementaryType(label);
    if (elementary) return elementary;
    if (size < 1n || size > 32n) return type.expected('a storage type');
    const unsigned: ValueType = { kind: 'uint', bits: Number(size) * 8 };
    const wrapper = /^t_userDefinedValueType\(.*\)(\d+)$/.exec(id);
    // An enum and an internal function are unsigned numbers.
    if (!wrapper) return unsigned;
    const wrapped = parseElementaryType(wrappedBy(Number(wrapper[1]), label) ?? '');
    return wrapped && isValueType(wrapped) && wrapped.bits === unsigned.bits
      ? wrapped
      : { ...unsigned, standsFor: label };
  };

  const wrappedBy = (id: number, label: string): string | undefined => {
    const definition = declarations.node(id);
    if (definition) return typeStringOf(definition.underlyingType as AstNode);
    const namesakes = layout
      .get('types')
      .entries()
      .filter(([, type]) => type.get('label').string() === label);
    return namesakes.length === 1 ? wrappedInAbi(label, abi) : undefined;
  };

  return readFields(layout.get('storage'));
}

function arrayOf(element: StorageType, typeString: string): StorageType {
  const length = /\[(\d+)\][^\]]*$/.exec(typeString)?.[1];
  return length === undefined
    ? { kind: 'array', element }
    : { kind: 'array', element, length: BigInt(length) };
}

/** Thrown inside this file when the AST lacks a part that the layout depends on. */
class IncompleteAst extends Error {}

/** Lays out variables from their declarations. A struct is built once, since it may hold itself. */
class AstLayout {
  private readonly structs = new Map<number, StorageType>();
  /**
   * Structs behind a mapping or a dynamic array wait here, since their size may need that of a
   * struct still open.
   */
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly declarations: Declarations) {}

  declared(id: unknown): AstNode {
    const node = this.declarations.node(Number(id));
    if (!node) throw new IncompleteAst();
    return node;
  }

  layOut(variables: readonly AstNode[], firstSlot: bigint): StorageField[] {
    const { fields } = this.pack(variables, firstSlot);
    for (const finish of this.waiting) finish();
    return fields;
  }

  private pack(
    variables: readonly AstNode[],
    firstSlot: bigint,
  ): { fields: StorageField[]; end: bigint } {
    let [slot, offset] = [firstSlot, 0];
    const fields = variables.map((variable) => {
      const type = this.typeOf(variable.typeName as AstNode);
      const size = isValueType(type) ? type.bits / 8 : 32;
      if (offset + size > 32) [slot, offset] = [slot + 1n, 0];
      const field = fieldAt(
        variable.id,
        { name: String(variable.name), slot, offset, type },
        this.declarations,
      );
      if (isValueType(type)) offset += size;
      else slot += slotsOf(type);
      return field;
    });
    return { fields, end: offset > 0 ? slot + 1n : slot };
  }

  private later<T extends object>(holder: T, field: keyof T, typeName: unknown): T {
    this.waiting.push(() => Object.assign(holder, { [field]: this.typeOf(typeName as AstNode) }));
    return holder;
  }

  typeOf(typeName: AstNode): StorageType {
    switch (typeName.nodeType) {
      case 'Mapping':
        return this.later(
          {
            kind: 'mapping',
            key: this.typeOf(typeName.keyType as AstNode) as AbiType,
            value: ADDRESS,
          },
          'value',
          typeName.valueType,
        );
      case 'ArrayTypeName':
        if (!typeName.length)
          return this.later({ kind: 'array', element: ADDRESS }, 'element', typeName.baseType);
        return arrayOf(this.typeOf(typeName.baseType as AstNode), typeStringOf(typeName));
      case 'FunctionTypeName':
        return typeName.visibility === 'external' ? EXTERNAL_FUNCTION : INTERNAL_FUNCTION;
      case 'UserDefinedTypeName':
        return this.typeDefinedBy(this.declared(typeName.referencedDeclaration));
      default: {
        const type =
          parseElementaryType(String(typeName.name)) ?? parseElementaryType(typeStringOf(typeName));
        if (!type) throw new IncompleteAst();
        return type;
      }
    }
  }

  private typeDefinedBy(definition: AstNode): StorageType {
    if (definition.nodeType === 'ContractDefinition') return ADDRESS;
    if (definition.nodeType === 'UserDefinedValueTypeDefinition')
      return this.typeOf(definition.underlyingType as AstNode);
    const members = nodesIn(definition, 'members');
    if (definition.nodeType === 'EnumDefinition')
      return { kind: 'uint', bits: members.length > 256 ? 16 : 8 };
    let struct = this.structs.get(definition.id);
    if (!struct) {
      const { fields, end } = this.pack(members, 0n);
      struct = { kind: 'struct', members: fields, slots: end > 0n ? end : 1n };
      this.structs.set(definition.id, struct);
    }
    return struct;
  }
}

function unlessIncomplete<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof IncompleteAst) return undefined;
    throw error;
  }
}

/** Undefined when the AST of a base contract or of a type is missing. */
export function layoutFromAst(
  contractId: number,
  space: 'storage' | 'transient',
  declarations: Declarations,
): StorageField[] | undefined {
  const layout = new AstLayout(declarations);
  return unlessIncomplete(() => {
    const contract = layout.declared(contractId);
    const variables = (contract.linearizedBaseContracts as number[])
      .toReversed()
      .flatMap((base) => nodesIn(layout.declared(base), 'nodes'))
      .filter(
        (node) =>
          node.nodeType === 'VariableDeclaration' &&
          !node.constant &&
          node.mutability !== 'immutable',
      )
      .filter((node) => (node.storageLocation === 'transient') === (space === 'transient'));
    return layout.layOut(variables, space === 'storage' ? firstSlotOf(contract) : 0n);
  });
}

/** The slot of `layout at`. The AST holds its value only where it is made of literals. */
function firstSlotOf(contract: AstNode): bigint {
  const [specifier] = nodesIn(contract, 'storageLayout');
  if (!specifier) return 0n;
  const slot = rationalValue(specifier.baseSlotExpression as AstNode);
  if (slot === undefined) throw new IncompleteAst();
  return slot;
}

/** The type of a local variable, wherever its value lies. */
export function declaredType(
  variable: AstNode,
  declarations: Declarations,
): StorageType | undefined {
  return unlessIncomplete(() => new AstLayout(declarations).layOut([variable], 0n)[0].type);
}

/** The members of a struct that starts at the slot. */
export function structLayout(
  definition: AstNode,
  slot: bigint,
  declarations: Declarations,
): StorageField[] | undefined {
  return unlessIncomplete(() =>
    new AstLayout(declarations).layOut(nodesIn(definition, 'members'), slot),
  );
}

/** The type of an immutable. */
export function valueTypeOf(variable: AstNode, declarations: Declarations): ValueType | undefined {
  const type = unlessIncomplete(() =>
    new AstLayout(declarations).typeOf(variable.typeName as AstNode),
  );
  return type && isValueType(type) ? type : undefined;
}
