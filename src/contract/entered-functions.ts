// The optimizer keeps one copy of equal blocks, and maps it to just one of the functions that share
// it. So a run seems to visit functions that it never entered.
import { type Span, textOf } from '../base/span.ts';
import type { TraceStep } from '../kernel/proof/index.ts';
import { declarationsIn, nameOf } from './ast.ts';
import type { CompiledSource, Contract } from './contract.ts';
import { rangeOfNode, spanOfBytes } from './source-map.ts';

interface Definition {
  readonly name: string;
  readonly span: Span;
}

/** What runs without being named. */
const UNNAMED = ['constructor', 'fallback', 'receive'];
/** How dispatchers compare selectors. */
const COMPARISONS = new Set(['EQ', 'SUB', 'XOR']);

const known = new WeakMap<CompiledSource, readonly Definition[]>();

function definitionsIn(source: CompiledSource): readonly Definition[] {
  if (known.has(source)) return known.get(source)!;
  const unit = source.ast();
  const definitions = (unit ? declarationsIn(unit) : []).flatMap((node) => {
    if (node.nodeType !== 'FunctionDefinition' && node.nodeType !== 'ModifierDefinition') return [];
    const { start, length } = rangeOfNode(node);
    const span = spanOfBytes(source.file, start, start + length);
    return span ? { name: nameOf(node), span } : [];
  });
  known.set(source, definitions);
  return definitions;
}

function definitionAround({ file, start, end }: Span, contract: Contract): Definition | undefined {
  const source = [...contract.sources.values()].find((own) => own.file === file);
  return source && definitionsIn(source).find(({ span }) => span.start <= start && end <= span.end);
}

/**
 * Tells whether a step lies outside every function that the run can have entered: those whose
 * selector was matched, and those that one of them names.
 */
export function strayStepsOf(
  trace: readonly TraceStep[],
  contractAt: (step: TraceStep) => Contract | undefined,
  spanAt: (step: TraceStep) => Span | undefined,
): (step: TraceStep) => boolean {
  const selected = trace.flatMap((step) => {
    const [a, b] = step.operands;
    if (!COMPARISONS.has(step.rule) || a !== b) return [];
    return contractAt(step)?.abi.functions.find(({ selector }) => selector === a)?.name ?? [];
  });
  if (selected.length === 0) return () => false;
  const visited = new Map<TraceStep['code'], Map<number, Definition | undefined>>();
  for (const step of trace) {
    const byPc = visited.get(step.code) ?? new Map<number, Definition | undefined>();
    visited.set(step.code, byPc);
    if (byPc.has(step.pc)) continue;
    const span = spanAt(step);
    byPc.set(step.pc, span && definitionAround(span, contractAt(step)!));
  }
  const definitions = [...new Set([...visited.values()].flatMap((byPc) => [...byPc.values()]))];
  // A set's iteration takes in what is added on the way.
  const entered = new Set([...UNNAMED, ...selected]);
  for (const name of entered) {
    for (const { span } of definitions.flatMap((own) => (own?.name === name ? own : [])))
      for (const word of textOf(span).match(/[\w$]+/g) ?? []) entered.add(word);
  }
  return ({ code, pc }) => {
    const definition = visited.get(code)?.get(pc);
    return definition !== undefined && !entered.has(definition.name);
  };
}
