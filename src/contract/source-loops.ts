// The loops of a function in the source, and where its variables lie on the stack while one runs.
import { TABLES } from '../../rewrite-rules/evm/index.ts';
import { utf8ToBytes } from '../base/bytes.ts';
import { textOf } from '../base/span.ts';
import { type CodeLoop, loopsIn } from '../kernel/proof/index.ts';
import { descendants, isAstNode, nodesIn, parametersOf } from './ast.ts';
import type { AstNode, Bytecode, Contract } from './contract.ts';
import {
  functionsOf,
  isBefore,
  isLegacyCode,
  liesWithin,
  type SourceFunction,
  stackWords,
} from './functions.ts';
import { decodeSourceMap, rangeOfNode, type SourceRange, spanOfRange } from './source-map.ts';

const LOOPS = new Set(['ForStatement', 'WhileStatement', 'DoWhileStatement', 'YulForLoop']);

export interface SourceLoop {
  readonly owner: SourceFunction;
  readonly range: SourceRange;
  /** Its copies in the code: a modifier has one for each use. */
  readonly copies: readonly CodeLoop[];
}

/** Where the loops start. Before 0.6 assembly has no AST, only its text. */
function loopRanges(node: AstNode, contract: Contract): SourceRange[] {
  const range = rangeOfNode(node);
  if (LOOPS.has(node.nodeType)) return [range];
  const span =
    node.nodeType === 'InlineAssembly' && !isAstNode(node.AST)
      ? spanOfRange(contract.sources, range)
      : undefined;
  const text = span ? textOf(span) : '';
  const keywords = [...text.matchAll(/\/\/.*|\/\*[^]*?\*\/|\bfor\s*\{/g)].filter(([match]) =>
    match.startsWith('for'),
  );
  return keywords.map(({ index }) => ({
    ...range,
    start: range.start + utf8ToBytes(text.slice(0, index)).length,
    length: 3,
  }));
}

/** In the order of the source. */
export function loopsOf(
  owner: SourceFunction,
  contract: Contract,
  bytecode: Bytecode,
): SourceLoop[] {
  const map = decodeSourceMap(bytecode);
  const nodes = [...descendants(owner.node)].filter(({ src }) => src);
  const ranges = nodes
    .flatMap((node) => loopRanges(node, contract))
    .sort((a, b) => a.start - b.start);
  // Via IR a loop's jumps have the place of its condition.
  const startAt = (place: SourceRange | undefined): number | undefined => {
    const tests = (node: AstNode): boolean =>
      nodesIn(node, 'condition').some((test) => liesWithin(place, rangeOfNode(test)));
    const tested = isLegacyCode(contract)
      ? undefined
      : nodes.find((node) => LOOPS.has(node.nodeType) && tests(node));
    return tested ? rangeOfNode(tested).start : place?.start;
  };
  const loops = loopsIn(bytecode.bytes, TABLES);
  // Inlining may leave a head with the place of its first statement, so the test and the jump back
  // are asked too.
  const rangeOf = ({ head, backJumps, tests }: CodeLoop): SourceRange | undefined => {
    const places = [head, ...backJumps, ...tests.map(({ pc }) => pc)].map((pc) => map.get(pc));
    return places.flatMap((place) =>
      ranges.filter(({ source, start }) => place?.source === source && startAt(place) === start),
    )[0];
  };
  return ranges.map((range) => ({
    owner,
    range,
    copies: loops.filter((loop) => rangeOf(loop) === range),
  }));
}

export interface LocalVariable {
  readonly declaration: AstNode;
  /** How far below the top of the stack its first word lies. Absent where that cannot be told. */
  readonly depth?: number;
}

/** A word on the stack that has no name, such as the value that a `switch` looks at. */
const UNNAMED: AstNode = { nodeType: 'YulTypedName', id: -1, src: '' };

const wordsOf = (variables: readonly AstNode[]): number =>
  variables.reduce((words, variable) => words + stackWords(variable), 0);

function declaredBy(statement: AstNode): AstNode[] {
  return statement.nodeType === 'YulVariableDeclaration'
    ? nodesIn(statement, 'variables')
    : nodesIn(statement, 'declarations');
}

/** The variables that a body has put on the stack when it is at the head of the loop, in order. */
function declaredAround(node: AstNode, loop: SourceRange): AstNode[] {
  const range = rangeOfNode(node);
  const preamble = nodesIn(node, 'pre').flatMap((block) => nodesIn(block, 'statements'));
  const opening = [...nodesIn(node, 'initializationExpression'), ...preamble].flatMap(declaredBy);
  if (range.start === loop.start && LOOPS.has(node.nodeType)) return opening;
  const endsBefore = ({ start, length }: SourceRange): boolean => start + length <= loop.start;
  const earlier = nodesIn(node, 'statements')
    .filter((statement) => endsBefore(rangeOfNode(statement)))
    .flatMap(declaredBy);
  const own =
    node.nodeType === 'YulSwitch'
      ? [UNNAMED]
      : node.nodeType === 'TryCatchClause'
        ? parametersOf(node, 'parameters')
        : [];
  const inner = Object.keys(node)
    .flatMap((field) => nodesIn(node, field))
    .find((child) => child.src && liesWithin(loop, rangeOfNode(child)));
  return [...own, ...opening, ...earlier, ...(inner ? declaredAround(inner, loop) : [])];
}

/** Whether a modifier of the function has variables, or is not at hand to tell. */
function modifiersMayDeclare(node: AstNode, contract: Contract): boolean {
  const modifiers = functionsOf(contract, contract.runtime).filter(
    (known) => known.node.nodeType === 'ModifierDefinition',
  );
  const declares = (known: SourceFunction): boolean =>
    [...descendants(known.node)].some(({ nodeType }) => nodeType === 'VariableDeclaration');
  return nodesIn(node, 'modifiers').some(({ modifierName }) => {
    const named = modifiers.filter(({ name }) => name === (modifierName as AstNode).name);
    return named.length === 0 || named.some(declares);
  });
}

/**
 * The variables in scope at a loop's head. The legacy generator stacks them in the order of their
 * declarations: the return address, the parameters, the results, the variables of the modifiers,
 * those of the body, and those of assembly.
 */
export function variablesAt(
  { owner: { node }, range }: SourceLoop,
  { returnDepth }: CodeLoop,
  contract: Contract,
): Map<string, LocalVariable> {
  const [body] = nodesIn(node, 'body');
  const inScope = declaredAround(body, range);
  const isYul = ({ nodeType }: AstNode): boolean => nodeType === 'YulTypedName';
  // Before 0.5 all variables of a function are in scope from its start, and lie below those of its
  // modifiers.
  const areHoisted = contract.solcVersion !== undefined && isBefore(contract, '0.5.0');
  const hoisted = areHoisted
    ? [...descendants(body)]
        .flatMap(declaredBy)
        .sort((a, b) => rangeOfNode(a).start - rangeOfNode(b).start)
    : [];
  const signature = [
    ...parametersOf(node, 'parameters'),
    ...parametersOf(node, 'returnParameters'),
    ...hoisted,
  ];
  const locals = areHoisted ? [] : inScope.filter((variable) => !isYul(variable));
  const assembly = inScope.filter(isYul);
  const liesIn = (kind: string): boolean =>
    [...descendants(body)].some(
      (child) => child.nodeType === kind && liesWithin(range, rangeOfNode(child)),
    );
  const [isInAssembly, isInYulFunction] = [
    liesIn('InlineAssembly'),
    liesIn('YulFunctionDefinition'),
  ];
  const isModifier = node.nodeType === 'ModifierDefinition';
  const hasGap = modifiersMayDeclare(node, contract);
  const base =
    isModifier || returnDepth === undefined || node.kind === 'constructor'
      ? undefined
      : returnDepth;
  // Assembly may drop variables that it has done with, so its own are found only if they account
  // for the whole stack.
  const above = !isInAssembly
    ? 0
    : base === undefined || hasGap
      ? undefined
      : base - wordsOf([...signature, ...locals]);
  const signatureTop =
    base === undefined
      ? above === undefined || hasGap
        ? undefined
        : above + wordsOf(locals)
      : base - wordsOf(signature);
  const isLaidOut = isLegacyCode(contract) && !isInYulFunction;
  const placed = (variables: readonly AstNode[], top: number | undefined): LocalVariable[] =>
    variables.map((declaration, i) => ({
      declaration,
      depth: isLaidOut && top !== undefined ? top + wordsOf(variables.slice(i)) - 1 : undefined,
    }));
  const all = [
    ...placed(signature, signatureTop),
    ...placed(locals, above),
    ...placed(assembly, above === assembly.length ? 0 : undefined),
  ];
  return new Map(
    all
      .filter(({ declaration }) => declaration.name)
      .map((variable) => [variable.declaration.name as string, variable]),
  );
}
