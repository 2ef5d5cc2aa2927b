// Functions as the source has them, and where their code begins.
import { declarationsIn, descendants, nodesIn, typeStringOf } from './ast.ts';
import { type Instruction, instructionsOf } from './bytecode.ts';
import type { AstNode, Bytecode, Contract, ValueType } from './contract.ts';
import { decodeSourceMap, rangeOfNode, type SourceRange } from './source-map.ts';
import { valueTypeOf } from './storage-layout.ts';

const [JUMP, JUMPDEST] = [0x56, 0x5b];

export interface SourceFunction {
  /** A `FunctionDefinition` or `ModifierDefinition`. */
  readonly node: AstNode;
  readonly name: string;
  /** The contract or library that declares it. Absent for a free function. */
  readonly owner?: string;
  /** Its owner's place in the order of inheritance, the most derived first. Infinity outside that order. */
  readonly rank: number;
}

export const sameRange = (a: SourceRange | undefined, b: SourceRange): boolean => a?.start === b.start && a.length === b.length && a.source === b.source;

export const liesWithin = (inner: SourceRange | undefined, outer: SourceRange): boolean =>
  inner?.source === outer.source && inner.start >= outer.start && inner.start + inner.length <= outer.start + outer.length;

export const pushedNumber = ({ data }: Instruction): number => data.reduce((value, byte) => value * 256 + byte, 0);

export const parametersOf = (node: AstNode, field: 'parameters' | 'returnParameters'): AstNode[] => nodesIn(node, field).flatMap((list) => nodesIn(list, 'parameters'));

export const declaredValueType = (variable: AstNode, contract: Contract): ValueType | undefined =>
  variable.typeName ? valueTypeOf(variable, { node: (id) => contract.declaration(id), span: () => undefined }) : undefined;

/** How many stack items a variable takes: two for a slice of calldata and for an external function. */
export function stackWords(variable: AstNode): number {
  const type = typeStringOf(variable);
  const isSlice = variable.storageLocation === 'calldata' && /(^bytes|^string|\[\])( calldata)?$/.test(type);
  return isSlice || nodesIn(variable, 'typeName')[0]?.visibility === 'external' ? 2 : 1;
}

const functionsMemo = new WeakMap<Bytecode, readonly SourceFunction[]>();

/** The functions and modifiers with a body that a contract's code may hold: its own, inherited ones, those of libraries, and free ones. */
export function functionsOf(contract: Contract, bytecode: Bytecode): readonly SourceFunction[] {
  const known = functionsMemo.get(bytecode);
  if (known) return known;
  const bases = (contract.definition()?.linearizedBaseContracts ?? []) as number[];
  const mapped = new Set([...decodeSourceMap(bytecode).values()].map(({ source }) => source));
  const units = [...mapped].flatMap((index) => contract.sources.get(index)?.ast() ?? []);
  const libraries = units.flatMap(declarationsIn).filter(({ contractKind }) => contractKind === 'library');
  const functions = [...new Set([...bases.flatMap((id) => contract.declaration(id) ?? []), ...libraries, ...units])].flatMap((owner) =>
    nodesIn(owner, 'nodes')
      .filter((node) => (node.nodeType === 'FunctionDefinition' || node.nodeType === 'ModifierDefinition') && node.body)
      .map((node) => ({
        node,
        name: node.isConstructor ? 'constructor' : (node.name as string) || ((node.kind as string | undefined) ?? 'fallback'),
        owner: owner.name as string | undefined,
        rank: bases.includes(owner.id) ? bases.indexOf(owner.id) : Infinity,
      })));
  functionsMemo.set(bytecode, functions);
  return functions;
}

/** Where calls from inside the contract enter a function. Nothing if it was inlined or is never used. */
export function entryOf(node: AstNode, contract: Contract, bytecode: Bytecode): number | undefined {
  const map = decodeSourceMap(bytecode);
  const range = rangeOfNode(node);
  const instructions = [...instructionsOf(bytecode.bytes)];
  const labels = instructions.filter(({ opcode, pc }) => opcode === JUMPDEST && sameRange(map.get(pc), range)).map(({ pc }) => pc);
  const jumps = instructions.flatMap(({ opcode, pc }, i) => (opcode === JUMP && instructions[i - 1]?.data.length ? [{ pc, target: pushedNumber(instructions[i - 1]) }] : []));
  const calls = jumps.filter(({ pc }) => map.get(pc)?.jump === 'in');
  const called = labels.find((label) => calls.some(({ target }) => target === label));
  if (called !== undefined) return called;
  // The optimiser keeps one of two equal functions, and then only the calls tell where the other is.
  const uses = functionsOf(contract, bytecode).flatMap((caller) => [...descendants(caller.node)]).filter(({ nodeType, expression }) =>
    nodeType === 'FunctionCall' && (expression as AstNode).referencedDeclaration === node.id);
  const isVirtual = functionsOf(contract, bytecode).some((other) => other.name === node.name && other.node !== node && other.rank < Infinity && signatureOf(other.node) === signatureOf(node));
  const shared = isVirtual ? undefined : calls.find(({ pc, target }) => uses.some((use) => sameRange(map.get(pc), rangeOfNode(use))) && isFunctionStart(target));
  if (shared) return shared.target;
  // Old compilers do not mark the jump from the dispatcher, nor a jump to a masked address.
  if (node.visibility !== 'public' && node.visibility !== 'external') return isLegacyCode(contract) && isBefore(contract, 8) ? labels[0] : undefined;
  return jumps.find(({ pc, target }) => sameRange(map.get(pc), range) && labels.includes(target) && isBefore(contract, 6))?.target;

  function isFunctionStart(pc: number): boolean {
    return functionsOf(contract, bytecode).some((other) => sameRange(map.get(pc), rangeOfNode(other.node)) && signatureOf(other.node) === signatureOf(node));
  }
}

/** The types of the parameters, as overloads differ in them. */
export const signatureOf = (node: AstNode): string => parametersOf(node, 'parameters').map((parameter) => typeStringOf(parameter).replace(/ (memory|calldata)$/, '')).join(', ');

export const isBefore = ({ solcVersion = '0.0' }: Contract, minor: number): boolean => solcVersion.startsWith('0.') && Number(solcVersion.split('.')[1]) < minor;

/**
 * Whether the code comes from solc's legacy generator, which keeps each variable in one place on the stack. Code built
 * via IR has no such order, and its dispatcher negates the test for short calldata.
 */
export function isLegacyCode(contract: Contract): boolean {
  const opcodes = Buffer.from([...instructionsOf(contract.runtime.bytes.subarray(0, 128))].map(({ opcode }) => opcode)).toString('hex');
  return /^(..)*?3610(?!15)/.test(opcodes) || (contract.solcVersion !== undefined && isBefore(contract, 7));
}
