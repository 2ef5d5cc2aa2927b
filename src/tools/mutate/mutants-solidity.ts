import {
  changeNumber,
  childrenOf,
  edit,
  rangeOf,
  swapTable,
  type Edit,
  type Node,
  type Range,
  type MutationSite,
} from './mutants-edit.ts';

const SWAPS = swapTable({
  'swap-arithmetic': {
    '+': ['-'],
    '-': ['+'],
    '*': ['/', '+'],
    '/': ['*', '%'],
    '%': ['/'],
    '**': ['*'],
    '<<': ['>>'],
    '>>': ['<<'],
    '&': ['|'],
    '|': ['&'],
    '^': ['|'],
  },
  'swap-comparison': {
    '<': ['<=', '>'],
    '<=': ['<', '>='],
    '>': ['>=', '<'],
    '>=': ['>', '<='],
    '==': ['!='],
    '!=': ['=='],
  },
  'swap-logic': { '&&': ['||'], '||': ['&&'] },
  'swap-assignment': {
    '=': ['+='],
    '+=': ['-=', '='],
    '-=': ['+=', '='],
    '*=': ['/='],
    '/=': ['*='],
    '%=': ['/='],
    '<<=': ['>>='],
    '>>=': ['<<='],
    '&=': ['|='],
    '|=': ['&='],
    '^=': ['|='],
  },
});

const CAN_OVERFLOW = new Set(['+', '-', '*', '**', '+=', '-=', '*=', '++', '--']);

function typeOf(node: Node): string {
  return (
    (node.typeDescriptions as { typeString?: string } | undefined)?.typeString?.replace(
      'address payable',
      'address',
    ) ?? ''
  );
}

/**
 * Folded by the compiler with unbounded fractions, where another operator seldom gives a value that
 * fits.
 */
const isFolded = (node: Node): boolean => /^(int|rational)_const/.test(typeOf(node));

function isCallOf(node: Node | undefined, ...names: string[]): boolean {
  return (
    node?.nodeType === 'FunctionCall' && names.includes((node.expression as Node).name as string)
  );
}

function swapOperator({ node, source }: MutationSite, left: Node, right: Node): Edit[] {
  const operator = node.operator as string;
  if (isFolded(node) || (operator === '=' && !/^u?int\d+$/.test(typeOf(left)))) return [];
  const gap = { start: rangeOf(left).end, end: rangeOf(right).start };
  return (SWAPS.get(operator) ?? []).map(([kind, other]) =>
    edit(kind, node, source.rewritten(node, [gap, ` ${other} `])),
  );
}

function changeUnary({ node, source }: MutationSite): Edit[] {
  const operator = node.operator as string;
  const operand = source.text(node.subExpression as Node);
  if (operator !== '++' && operator !== '--')
    return operator === 'delete' ? [] : [edit('drop-unary', node, operand)];
  const other = operator === '++' ? '--' : '++';
  return [edit('swap-assignment', node, node.prefix ? other + operand : operand + other)];
}

function changeCondition(
  { source }: MutationSite,
  condition: Node | undefined,
  ...constants: string[]
): Edit[] {
  if (!condition) return [];
  return [
    edit('negate-condition', condition, `!(${source.text(condition)})`),
    ...constants.map((constant) => edit('fix-condition', condition, constant)),
  ];
}

function changeLiteral(site: MutationSite): Edit[] {
  const { node, source, ancestors } = site;
  if (node.kind === 'number') return changeNumber(site);
  if (node.kind === 'bool')
    return [edit('change-literal', node, node.value === 'true' ? 'false' : 'true')];
  // The wording of a revert is not worth a mutant.
  const isPlainText =
    /^["']/.test(source.text(node)) && !isCallOf(ancestors[0], 'require', 'revert');
  return isPlainText ? [edit('change-literal', node, node.value === '' ? '"?"' : '""')] : [];
}

function changeCall(site: MutationSite): Edit[] {
  const { node, source } = site;
  const args = node.arguments as Node[];
  if (isCallOf(node, 'require', 'assert')) return changeCondition(site, args[0]);
  return args
    .slice(1)
    .flatMap((next, i) =>
      typeOf(args[i]) === typeOf(next)
        ? [edit('swap-arguments', node, source.exchanged(node, args[i], next))]
        : [],
    );
}

function changeIndex({ node, source, ancestors }: MutationSite): Edit[] {
  const base = node.baseExpression as Node;
  const index = node.indexExpression as Node | undefined;
  if (!index) return [];
  const outer = base.indexExpression as Node | undefined;
  const swapped =
    outer && typeOf(outer) === typeOf(index)
      ? [edit('swap-indices', node, source.exchanged(node, outer, index))]
      : [];
  const parameters = ((ancestors.at(-1)?.parameters as Node | undefined)?.parameters ??
    []) as Node[];
  const other = parameters.find(
    (parameter) =>
      parameter.name && parameter.name !== index.name && typeOf(parameter) === typeOf(index),
  );
  return other
    ? [
        ...swapped,
        edit('change-index', node, source.rewritten(node, [index, other.name as string])),
      ]
    : swapped;
}

function changeMember({ node, source }: MutationSite): Edit[] {
  const object = node.expression as Node;
  if (typeOf(object) === 'msg' && node.memberName === 'sender')
    return [edit('use-origin', node, 'tx.origin')];
  const isLimit = isCallOf(object, 'type') && /^u?int\d+$/.test(typeOf(node));
  return isLimit ? [edit('change-literal', node, `(${source.text(node)} ^ 1)`)] : [];
}

function removeModifier({ node }: MutationSite): Edit[] {
  const isBaseConstructor =
    node.kind === 'baseConstructorSpecifier' ||
    typeOf(node.modifierName as Node).startsWith('type(');
  return isBaseConstructor ? [] : [edit('remove-modifier', node, '')];
}

/**
 * A statement with its semicolon, which solc's range mostly leaves out. Absent in the header of a
 * `for`.
 */
function statementRange({ node, source, ancestors: [parent] }: MutationSite): Range | undefined {
  if (parent.nodeType === 'ForStatement' && parent.body !== node) return undefined;
  const { start, end } = rangeOf(node);
  if (source.searchable[end - 1] === ';') return { start, end };
  const rest = /^(\s|\/\/.*|\/\*[^]*?\*\/)*;/.exec(source.searchable.slice(end));
  return rest ? { start, end: end + rest[0].length } : undefined;
}

function canOverflow(node: Node): boolean {
  return (
    (CAN_OVERFLOW.has(node.operator as string) && !isFolded(node)) ||
    childrenOf(node).some(canOverflow)
  );
}

function addUnchecked(site: MutationSite): Edit[] {
  const { node, source, ancestors } = site;
  const range = statementRange(site);
  // The AST names no version, but has this field from 0.8.2 on.
  const isChecked =
    ancestors.at(-1)?.nameLocation !== undefined &&
    !ancestors.some(({ nodeType }) => nodeType === 'UncheckedBlock');
  if (!range || !isChecked || !canOverflow(node)) return [];
  if (node.nodeType !== 'VariableDeclarationStatement') {
    const block = `unchecked { ${source.text(range)} }`;
    return [
      edit('add-unchecked', range, ancestors[0].nodeType === 'Block' ? block : `{ ${block} }`),
    ];
  }
  const [variable, ...others] = node.declarations as (Node | null)[];
  if (!variable || others.length > 0 || !node.initialValue) return [];
  const assignment = `${variable.name as string} = ${source.text(node.initialValue as Node)};`;
  return [edit('add-unchecked', range, `${source.text(variable)}; unchecked { ${assignment} }`)];
}

function changeStatement(site: MutationSite): Edit[] {
  const range = statementRange(site);
  return range ? [edit('delete-statement', range, '{}'), ...addUnchecked(site)] : [];
}

const changeBranch = (site: MutationSite): Edit[] =>
  changeCondition(site, site.node.condition as Node, 'true', 'false');
const changeLoop = (site: MutationSite): Edit[] =>
  changeCondition(site, site.node.condition as Node | undefined, 'false');

const BY_NODE_TYPE: Partial<Record<string, (site: MutationSite) => Edit[]>> = {
  BinaryOperation: (site) =>
    swapOperator(site, site.node.leftExpression as Node, site.node.rightExpression as Node),
  Assignment: (site) =>
    swapOperator(site, site.node.leftHandSide as Node, site.node.rightHandSide as Node),
  UnaryOperation: changeUnary,
  Literal: changeLiteral,
  FunctionCall: changeCall,
  IndexAccess: changeIndex,
  MemberAccess: changeMember,
  ModifierInvocation: removeModifier,
  IfStatement: changeBranch,
  Conditional: changeBranch,
  ForStatement: changeLoop,
  WhileStatement: changeLoop,
  DoWhileStatement: changeLoop,
  ExpressionStatement: changeStatement,
  EmitStatement: changeStatement,
  RevertStatement: changeStatement,
  Throw: changeStatement,
  Return: changeStatement,
  Break: changeStatement,
  Continue: changeStatement,
  VariableDeclarationStatement: addUnchecked,
  UncheckedBlock: ({ node, source }) => [
    edit('remove-unchecked', node, source.text(node).replace(/^unchecked\s*/, '')),
  ],
};

export function solidityEdits(site: MutationSite): Edit[] {
  return BY_NODE_TYPE[site.node.nodeType]?.(site) ?? [];
}
