// Small faults to seed into a source file, found in its AST. Nearly all compile; some do not change
// what the code does.
import type { Span } from '../../base/span.ts';
import { holdsCode, nameOf } from '../../contract/ast.ts';
import type { CompiledSource } from '../../contract/contract.ts';
import { assemblyEdits, assemblyOf } from './mutants-assembly.ts';
import {
  childrenOf,
  SourceBytes,
  type MutationOperator,
  type Node,
  type MutationSite,
} from './mutants-edit.ts';
import { solidityEdits } from './mutants-solidity.ts';

export interface Mutant {
  readonly span: Span;
  /** The text that takes the span's place. */
  readonly replacement: string;
  readonly operator: MutationOperator;
  /** Absent outside any contract. */
  readonly contractName?: string;
  /** The function or modifier, or the state variable whose initial value it is. */
  readonly functionName: string;
}

/** Types, and the labels of a `switch`, where a change would only fail to compile. */
function isOffLimits(node: Node, parent: Node): boolean {
  return node === parent.typeName || (parent.nodeType === 'YulCase' && node === parent.value);
}

function* sitesIn(site: MutationSite): Generator<MutationSite> {
  yield site;
  const { node, source, ancestors } = site;
  for (const child of node.nodeType === 'InlineAssembly'
    ? [assemblyOf(node, source)]
    : childrenOf(node)) {
    if (!isOffLimits(child, node))
      yield* sitesIn({ node: child, source, ancestors: [node, ...ancestors] });
  }
}

/** In the order of the text, without repeats. */
export function mutantsOf(compiled: CompiledSource): Mutant[] {
  const unit = compiled.ast();
  const source = new SourceBytes(compiled.file);
  const mutants = new Map<string, Mutant>();
  for (const top of unit ? childrenOf(unit) : []) {
    const contractName = top.nodeType === 'ContractDefinition' ? (top.name as string) : undefined;
    for (const member of contractName === undefined ? [top] : childrenOf(top)) {
      if (!holdsCode(member)) continue;
      for (const site of sitesIn({ node: member, source, ancestors: [] })) {
        for (const { range, replacement, operator } of site.node.nodeType.startsWith('Yul')
          ? assemblyEdits(site)
          : solidityEdits(site)) {
          const key = `${range.start}:${range.end}:${replacement}`;
          if (replacement === source.text(range) || mutants.has(key)) continue;
          mutants.set(key, {
            span: source.span(range),
            replacement,
            operator,
            contractName,
            functionName: nameOf(member),
          });
        }
      }
    }
  }
  return [...mutants.values()].sort(
    (a, b) => a.span.start - b.span.start || b.span.end - a.span.end,
  );
}

/** The whole text of the mutant's file. */
export function mutatedText({ span, replacement }: Mutant): string {
  return span.file.text.slice(0, span.start) + replacement + span.file.text.slice(span.end);
}
