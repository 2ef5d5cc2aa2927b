// Functions as the source has them, and where their code begins.
import lt from 'semver/functions/lt.js';
import { bytesToHex } from '../base/bytes.ts';
import {
  basesOf,
  declarationsIn,
  descendants,
  memberNodesOf,
  nameOf,
  nodesIn,
  signatureOf,
  typeStringOf,
} from './ast.ts';
import { instructionsOf, pushedNumber } from './bytecode.ts';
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
  /**
   * Its owner's place in the order of inheritance, the most derived first. Infinity outside that
   * order.
   */
  readonly rank: number;
}

const sameRange = (a: SourceRange | undefined, b: SourceRange): boolean =>
  a?.start === b.start && a.length === b.length && a.source === b.source;

export const liesWithin = (inner: SourceRange | undefined, outer: SourceRange): boolean =>
  inner?.source === outer.source &&
  inner.start >= outer.start &&
  inner.start + inner.length <= outer.start + outer.length;

export const declaredValueType = (variable: AstNode, contract: Contract): ValueType | undefined =>
  variable.typeName
    ? valueTypeOf(variable, { node: (id) => contract.declaration(id), span: () => undefined })
    : undefined;

/**
 * How many stack items a variable takes: two for a slice of calldata and for an external function.
 */
export function stackWords(variable: AstNode): number {
  const type = typeStringOf(variable);
  const isSlice =
    variable.storageLocation === 'calldata' && /(^bytes|^string|\[\])( calldata)?$/.test(type);
  return isSlice || nodesIn(variable, 'typeName')[0]?.visibility === 'external' ? 2 : 1;
}

const functionsMemo = new WeakMap<Bytecode, readonly SourceFunction[]>();

/**
 * The functions and modifiers with a body that a contract's code may hold: its own, inherited ones,
 * those of libraries, and free ones.
 */
export function functionsOf(contract: Contract, bytecode: Bytecode): readonly SourceFunction[] {
  const known = functionsMemo.get(bytecode);
  if (known) return known;
  const bases = basesOf(contract);
  const mapped = new Set([...decodeSourceMap(bytecode).values()].map(({ source }) => source));
  const units = [...mapped].flatMap((index) => contract.sources.get(index)?.ast() ?? []);
  const libraries = units
    .flatMap(declarationsIn)
    .filter(({ contractKind }) => contractKind === 'library');
  const functions = [...new Set([...bases, ...libraries, ...units])].flatMap((owner) =>
    nodesIn(owner, 'nodes')
      .filter(
        (node) =>
          (node.nodeType === 'FunctionDefinition' || node.nodeType === 'ModifierDefinition') &&
          node.body,
      )
      .map((node) => ({
        node,
        name: nameOf(node),
        owner: owner.name as string | undefined,
        rank: bases.some(({ id }) => id === owner.id)
          ? bases.findIndex(({ id }) => id === owner.id)
          : Infinity,
      })),
  );
  functionsMemo.set(bytecode, functions);
  return functions;
}

/**
 * The functions and modifiers that the contract's text leads to, whether or not the compiler left
 * code of them.
 */
export function functionsUsedBy(contract: Contract): Set<AstNode> {
  const used = new Set(memberNodesOf(contract));
  for (const user of used) {
    for (const { referencedDeclaration, function: operator } of descendants(user)) {
      const id = referencedDeclaration ?? operator;
      const declaration = typeof id === 'number' ? contract.declaration(id) : undefined;
      if (declaration?.body) used.add(declaration);
    }
  }
  return new Set([...used].filter(({ body }) => body));
}

interface Jump {
  readonly pc: number;
  readonly target: number;
}

/**
 * The optimiser keeps one of two equal functions, and then only the calls tell where the other is.
 */
function sharedEntryOf(
  node: AstNode,
  calls: readonly Jump[],
  contract: Contract,
  bytecode: Bytecode,
): number | undefined {
  const map = decodeSourceMap(bytecode);
  const functions = functionsOf(contract, bytecode);
  const alike = functions.filter((other) => signatureOf(other.node) === signatureOf(node));
  const isVirtual = alike.some(
    (other) => other.name === node.name && other.node !== node && other.rank < Infinity,
  );
  if (isVirtual) return undefined;
  const isUse = ({ nodeType, expression }: AstNode): boolean =>
    nodeType === 'FunctionCall' && (expression as AstNode).referencedDeclaration === node.id;
  const uses = functions.flatMap((caller) => [...descendants(caller.node)]).filter(isUse);
  const isAt = (pc: number, place: AstNode): boolean => sameRange(map.get(pc), rangeOfNode(place));
  return calls.find(
    ({ pc, target }) =>
      uses.some((use) => isAt(pc, use)) && alike.some((other) => isAt(target, other.node)),
  )?.target;
}

/**
 * Where calls from inside the contract enter a function. Nothing if it was inlined, is never used,
 * or is in several pieces.
 */
export function entryOf(node: AstNode, contract: Contract, bytecode: Bytecode): number | undefined {
  const map = decodeSourceMap(bytecode);
  const range = rangeOfNode(node);
  const instructions = [...instructionsOf(bytecode.bytes)];
  const labels = instructions
    .filter(({ opcode, pc }) => opcode === JUMPDEST && sameRange(map.get(pc), range))
    .map(({ pc }) => pc);
  const jumps = instructions.flatMap(({ opcode, pc }, i): Jump[] =>
    opcode === JUMP && instructions[i - 1]?.data.length
      ? [{ pc, target: pushedNumber(instructions[i - 1]) }]
      : [],
  );
  const calls = jumps.filter(({ pc }) => map.get(pc)?.jump === 'in');
  const called = labels.filter((label) => calls.some(({ target }) => target === label));
  // Through IR, a copy for constant arguments and the body within modifiers are mapped to the
  // function as well.
  if (!isLegacyCode(contract) && (called.length > 1 || nodesIn(node, 'modifiers').length > 0))
    return undefined;
  const entry = called.at(0) ?? sharedEntryOf(node, calls, contract, bytecode);
  if (entry !== undefined) return entry;
  // Old compilers do not mark the jump from the dispatcher, nor a jump to a masked address.
  if (node.visibility !== 'public' && node.visibility !== 'external')
    return isLegacyCode(contract) && !mayInline(contract) ? labels[0] : undefined;
  return jumps.find(
    ({ pc, target }) =>
      sameRange(map.get(pc), range) && labels.includes(target) && isBefore(contract, '0.6.0'),
  )?.target;
}

function mayInline(contract: Contract): boolean {
  if (isBefore(contract, '0.8.0')) return false;
  const { settings } = contract;
  const { enabled, details } = (settings?.optimizer ?? {}) as {
    enabled?: boolean;
    details?: { inliner?: boolean };
  };
  return !settings || (details?.inliner ?? enabled ?? false);
}

export const isBefore = ({ solcVersion = '0.0.0' }: Contract, version: string): boolean =>
  lt(solcVersion, version);

/**
 * Whether the code comes from solc's legacy generator, which keeps each variable in one place on
 * the stack. Code built via IR has no such order, and its dispatcher negates the test for short
 * calldata.
 */
export function isLegacyCode(contract: Contract): boolean {
  const opcodes = bytesToHex(
    Uint8Array.from(
      instructionsOf(contract.runtime.bytes.subarray(0, 128)),
      ({ opcode }) => opcode,
    ),
  );
  return (
    /^(..)*?3610(?!15)/.test(opcodes) ||
    (contract.solcVersion !== undefined && isBefore(contract, '0.7.0'))
  );
}
