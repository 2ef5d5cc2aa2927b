import type { AstNode } from './contract.ts';

/** The form in which `solc --combined-json ast` wrote ASTs before 0.8. */
export interface LegacyNode {
  readonly name: string;
  readonly id: number;
  readonly src: string;
  readonly attributes?: Readonly<Record<string, unknown>>;
  readonly children?: readonly LegacyNode[];
}

/**
 * The fields that the children of each kind of node fill, in order. `...` takes all that are left.
 */
const CHILD_FIELDS: Readonly<Record<string, string>> = {
  ArrayTypeName: 'baseType length',
  Assignment: 'leftHandSide rightHandSide',
  BinaryOperation: 'leftExpression rightExpression',
  Block: '...statements',
  Conditional: 'condition trueExpression falseExpression',
  DoWhileStatement: 'condition body',
  EmitStatement: 'eventCall',
  EnumDefinition: '...members',
  EventDefinition: 'parameters',
  ExpressionStatement: 'expression',
  ForStatement: 'initializationExpression condition loopExpression body',
  FunctionCall: 'expression ...arguments',
  FunctionDefinition: 'parameters returnParameters body',
  FunctionTypeName: 'parameterTypes returnParameterTypes',
  IfStatement: 'condition trueBody falseBody',
  IndexAccess: 'baseExpression indexExpression',
  InheritanceSpecifier: 'baseName ...arguments',
  Mapping: 'keyType valueType',
  MemberAccess: 'expression',
  ModifierDefinition: 'parameters body',
  ModifierInvocation: 'modifierName ...arguments',
  NewExpression: 'typeName',
  ParameterList: '...parameters',
  Return: 'expression',
  StructDefinition: '...members',
  TupleExpression: '...components',
  UnaryOperation: 'subExpression',
  UsingForDirective: 'libraryName typeName',
  VariableDeclaration: 'typeName value',
  VariableDeclarationStatement: 'initialValue',
  WhileStatement: 'condition body',
};

/** Children that are known by their own kind, wherever they stand among their siblings. */
function fieldByKind(parent: string, child: string): string | undefined {
  if (parent === 'VariableDeclarationStatement' && child === 'VariableDeclaration')
    return '...declarations';
  return {
    InheritanceSpecifier: '...baseContracts',
    ModifierInvocation: '...modifiers',
    OverrideSpecifier: 'overrides',
    StructuredDocumentation: 'documentation',
  }[child];
}

export function fromLegacyAst({
  name,
  id,
  src,
  attributes = {},
  children = [],
}: LegacyNode): AstNode {
  const { type, member_name: memberName, hexvalue: hexValue, ...rest } = attributes;
  const node: Record<string, unknown> = {
    typeDescriptions: { typeString: type },
    memberName,
    hexValue,
  };
  // An empty list is written as [null], and an absent child as a null attribute.
  for (const [key, value] of Object.entries(rest))
    node[key] = Array.isArray(value) && value.length === 1 && value[0] === null ? [] : value;
  if (name === 'Identifier') node.name = rest.value;
  const open = (CHILD_FIELDS[name]?.split(' ') ?? []).filter((field) => rest[field] !== null);
  const lists = new Map<string, AstNode[]>();
  for (const child of children) {
    const field =
      fieldByKind(name, child.name) ??
      (open[0]?.startsWith('...') ? open[0] : open.shift()) ??
      '...nodes';
    if (!field.startsWith('...')) node[field] = fromLegacyAst(child);
    else (lists.get(field) ?? lists.set(field, []).get(field))?.push(fromLegacyAst(child));
  }
  for (const [field, list] of lists) node[field.slice(3)] = list;
  return { ...node, nodeType: name, id, src };
}
