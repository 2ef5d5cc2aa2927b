// A tree and its recorded steps, in the form that a report holds.
import { written } from '../../base/proof-tree.ts';
import type { Span } from '../../base/span.ts';
import { COLUMNS, type Excerpt, type Graph, type NearMiss } from '../../base/trace.ts';
import { encodingUnknownsIn } from '../../contract/any-encoding.ts';
import type { TermTree } from '../../kernel/proof/index.ts';
import { subterms, type Term } from '../../kernel/term/index.ts';
import { addStep, END_EVENT, type Recorder, type Stretch } from './recorder.ts';

/** The nodes whose splits only turn malformed calldata away. */
function decoderChecksIn({ nodes }: TermTree): Set<number> {
  const turnedAway = nodes.filter(
    ({ condition = true, ending }) =>
      ending === 'impossible' && encodingUnknownsIn([condition]).length > 0,
  );
  return new Set(turnedAway.map(({ parents }) => parents[0]));
}

/** The rules that have matched a part of an open goal in vain, and the lemmas that have matched anything. */
function nearMissesIn({ requirements }: TermTree, { misses, tables }: Recorder): NearMiss[] {
  const open = requirements.flatMap(({ goals }) => goals.filter(({ closedBy }) => !closedBy));
  if (open.length === 0) return [];
  const parts = new Set<Term>(subterms(open.map(({ holds }) => holds)));
  const byRule = new Map(
    [...misses].flatMap(([subject, rules]) =>
      [...rules].filter(([{ lemma }]) => lemma || parts.has(subject)),
    ),
  );
  return [...byRule].map(([{ name, lemma }, condition]) => ({
    name,
    isLemma: lemma !== undefined,
    lacks: tables.term(condition),
  }));
}

/** One column of all steps, as the differences from each to the next. */
function differences(stretches: readonly Stretch[], column: number): number[] {
  const values: number[] = [];
  let last = 0;
  for (const { columns } of stretches) {
    for (let at = column; at < columns.length; at += COLUMNS.length) {
      values.push(columns[at] - last);
      last = columns[at];
    }
  }
  return values;
}

export function graphOf(
  tree: TermTree,
  recorder: Recorder,
  excerptOf: (span: Span) => Excerpt,
): Graph {
  const { tables, stretches, sites, events } = recorder;
  const { nodes, ...rest } = written(tree, tables.term, excerptOf);
  const checks = decoderChecksIn(tree);
  const inner = new Set(nodes.flatMap(({ parents }) => parents));
  for (const [node, stretch] of stretches.entries())
    if (!inner.has(node) || nodes[node].ending === 'continued') addStep(stretch, END_EVENT);
  const nearMisses = nearMissesIn(tree, recorder);
  const columns = COLUMNS.map((name, column) => [name, differences(stretches, column)]);
  return {
    ...rest,
    nodes: nodes.map((node, i) => ({
      ...node,
      length: stretches[i].columns.length / COLUMNS.length,
      label: stretches[i].label,
      sender: stretches[i].sender,
      outcome: stretches[i].outcome,
      checksEncoding: checks.has(i) || undefined,
    })),
    steps: Object.fromEntries(columns) as Graph['steps'],
    texts: tables.texts(),
    heads: tables.heads,
    tails: tables.tails,
    sites,
    events,
    nearMisses,
    isCut: recorder.stepsLeft <= 0,
  };
}
