// The loops of a function in the source, and where its variables lie on the stack while one runs.
import { type CodeLoop, loopsIn } from '../prove/index.ts';
import { textOf } from '../source/span.ts';
import { descendants, isAstNode, nodesIn } from './ast.ts';
import type { AstNode, Bytecode, Contract } from './contract.ts';
import { functionsOf, isBefore, isLegacyCode, liesWithin, parametersOf, type SourceFunction, stackWords } from './functions.ts';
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
  const span = node.nodeType === 'InlineAssembly' && !isAstNode(node.AST) ? spanOfRange(contract.sources, range) : undefined;
  const text = span ? textOf(span) : '';
  const keywords = [...text.matchAll(/\/\/.*|\/\*[^]*?\*\/|\bfor\s*\{/g)].filter(([match]) => match.startsWith('for'));
  return keywords.map(({ index }) => ({ ...range, start: range.start + Buffer.byteLength(text.slice(0, index)), length: 3 }));
}

/** In the order of the source. */
export function loopsOf(owner: SourceFunction, contract: Contract, bytecode: Bytecode): SourceLoop[] {
  const map = decodeSourceMap(bytecode);
  const nodes = [...descendants(owner.node)].filter(({ src }) => src);
  const ranges = nodes.flatMap((node) => loopRanges(node, contract)).sort((a, b) => a.start - b.start);
  // Via IR a loop's jumps have the place of its condition.
  const startAt = (place: SourceRange | undefined): number | undefined => {
    const tested = isLegacyCode(contract) ? undefined : nodes.find((node) => LOOPS.has(node.nodeType) && nodesIn(node, 'condition').some((test) => liesWithin(place, rangeOfNode(test))));
    return tested ? rangeOfNode(tested).start : place?.start;
  };
  const loops = loopsIn(bytecode.bytes);
  // Inlining may leave a head with the place of its first statement, so the test and the jump back are asked too.
  const rangeOf = ({ head, backJumps, tests }: CodeLoop): SourceRange | undefined => {
    const places = [head, ...backJumps, ...tests.map(({ pc }) => pc)].map((pc) => map.get(pc));
    return places.flatMap((place) => ranges.filter(({ source, start }) => place?.source === source && startAt(place) === start))[0];
  };
  return ranges.map((range) => ({ owner, range, copies: loops.filter((loop) => rangeOf(loop) === range) }));
}

export interface LocalVariable {
  readonly declaration: AstNode;
  /** How far below the top of the stack its first word lies. Absent where that cannot be told. */
  readonly depth?: number;
}

/** A word on the stack that has no name, such as the value that a `switch` looks at. */
const UNNAMED: AstNode = { nodeType: 'YulTypedName', id: -1, src: '' };

const wordsOf = (variables: readonly AstNode[]): number => variables.reduce((words, variable) => words + stackWords(variable), 0);

function declaredBy(statement: AstNode): AstNode[] {
  return statement.nodeType === 'YulVariableDeclaration' ? nodesIn(statement, 'variables') : nodesIn(statement, 'declarations');
}

/** The variables that a body has put on the stack when it is at the head of the loop, in order. */
function declaredAround(node: AstNode, loop: SourceRange): AstNode[] {
  const range = rangeOfNode(node);
  const opening = [...nodesIn(node, 'initializationExpression'), ...nodesIn(node, 'pre').flatMap((block) => nodesIn(block, 'statements'))].flatMap(declaredBy);
  if (range.start === loop.start && LOOPS.has(node.nodeType)) return opening;
  const earlier = nodesIn(node, 'statements').filter((statement) => rangeOfNode(statement).start + rangeOfNode(statement).length <= loop.start).flatMap(declaredBy);
  const own = node.nodeType === 'YulSwitch' ? [UNNAMED] : node.nodeType === 'TryCatchClause' ? parametersOf(node, 'parameters') : [];
  const inner = Object.keys(node).flatMap((field) => nodesIn(node, field)).find((child) => child.src && liesWithin(loop, rangeOfNode(child)));
  return [...own, ...opening, ...earlier, ...(inner ? declaredAround(inner, loop) : [])];
}

/**
 * The variables in scope at a loop's head. The legacy generator stacks them in the order of their declarations: the return
 * address, the parameters, the results, the variables of the modifiers, those of the body, and those of assembly.
 */
export function variablesAt({ owner: { node }, range }: SourceLoop, { returnDepth }: CodeLoop, contract: Contract): Map<string, LocalVariable> {
  const [body] = nodesIn(node, 'body');
  const inScope = declaredAround(body, range);
  const isYul = ({ nodeType }: AstNode): boolean => nodeType === 'YulTypedName';
  // Before 0.5 all variables of a function are in scope from its start, and lie below those of its modifiers.
  const areHoisted = contract.solcVersion !== undefined && isBefore(contract, 5);
  const hoisted = areHoisted ? [...descendants(body)].flatMap(declaredBy).sort((a, b) => rangeOfNode(a).start - rangeOfNode(b).start) : [];
  const signature = [...parametersOf(node, 'parameters'), ...parametersOf(node, 'returnParameters'), ...hoisted];
  const locals = areHoisted ? [] : inScope.filter((variable) => !isYul(variable));
  const assembly = inScope.filter(isYul);
  const isInAssembly = [...descendants(body)].some((child) => child.nodeType === 'InlineAssembly' && liesWithin(range, rangeOfNode(child)));
  const isInYulFunction = [...descendants(body)].some((child) => child.nodeType === 'YulFunctionDefinition' && liesWithin(range, rangeOfNode(child)));
  const isModifier = node.nodeType === 'ModifierDefinition';
  const modifiers = functionsOf(contract, contract.runtime).filter((known) => known.node.nodeType === 'ModifierDefinition');
  const hasGap = nodesIn(node, 'modifiers').some(({ modifierName }) => modifiers.every((known) => known.name !== (modifierName as AstNode).name)
    || modifiers.some((known) => known.name === (modifierName as AstNode).name && [...descendants(known.node)].some(({ nodeType }) => nodeType === 'VariableDeclaration')));
  const base = isModifier || returnDepth === undefined || node.kind === 'constructor' ? undefined : returnDepth;
  // Assembly may drop variables that it has done with, so its own are found only if they account for the whole stack.
  const above = !isInAssembly ? 0 : base === undefined || hasGap ? undefined : base - wordsOf([...signature, ...locals]);
  const signatureTop = base === undefined ? (above === undefined || hasGap ? undefined : above + wordsOf(locals)) : base - wordsOf(signature);
  const isLaidOut = isLegacyCode(contract) && !isInYulFunction;
  const placed = (variables: readonly AstNode[], top: number | undefined): [string, LocalVariable][] =>
    variables.map((declaration, i) => [declaration.name as string, { declaration, depth: isLaidOut && top !== undefined ? top + wordsOf(variables.slice(i)) - 1 : undefined }]);
  return new Map([...placed(signature, signatureTop), ...placed(locals, above), ...placed(assembly, above === assembly.length ? 0 : undefined)].filter(([name]) => name));
}
