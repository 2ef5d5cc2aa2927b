// What one step shows, as texts.
import type { Excerpt, TraceEvent } from '../base/trace.ts';
import type { Walk } from './walk.ts';

export interface Entry {
  readonly label: string;
  readonly value: string;
  /** A number in hexadecimal, or what a variable held when the call began. */
  readonly aside?: string;
  /** Set if this step made or changed it. */
  readonly isNew: boolean;
}

export interface StepView {
  /** What kind of step it is, in a word or two. */
  readonly kind: string;
  readonly title: string;
  readonly tone: 'plain' | 'good' | 'bad';
  readonly details: readonly (readonly [label: string, text: string])[];
  readonly spec?: Excerpt;
  /** The calls in progress, outermost first. */
  readonly frames: readonly string[];
  readonly gas: string;
  readonly stack: readonly Entry[];
  readonly memory: readonly Entry[];
  readonly storage: readonly Entry[];
  readonly conditions: readonly Entry[];
}

type Panel = 'stack' | 'memory' | 'storage' | 'conditions';
type Line = Omit<Entry, 'isNew'> & { readonly key: string };

const KINDS: Record<TraceEvent['kind'], string> = {
  start: 'start',
  case: 'case',
  merge: 'merge',
  instruction: 'opcode',
  message: 'rule',
  rewrite: 'simplify',
  goal: 'goal',
  end: 'end',
};

const inHex = (value: string): string | undefined =>
  /^\d{2,}$/.test(value) ? `0x${BigInt(value).toString(16)}` : undefined;

function linesAt({ tree }: Walk, panel: Panel, step: number | undefined): Line[] {
  const groups =
    step === undefined
      ? []
      : tree.groups(
          tree.at(panel, step),
          { stack: 1, conditions: 1, memory: 2, storage: 3 }[panel],
        );
  switch (panel) {
    case 'stack':
      return groups.map(([value], i) => ({
        label: String(i),
        value,
        aside: inHex(value),
        key: `${groups.length - i} ${value}`,
      }));
    case 'conditions':
      return groups.map(([value]) => ({ label: '', value, key: value }));
    case 'storage':
      return groups.reverse().map(([label, first, value]) => ({
        label,
        value,
        aside: first && first !== value ? `was ${first}` : undefined,
        key: `${label} ${value}`,
      }));
    case 'memory': {
      const place = (label: string): number =>
        /^0x[\da-f]+$/.test(label) ? Number(label) : Number.MAX_VALUE;
      const words = new Map(groups.reverse() as [string, string][]);
      return [...words]
        .sort(([a], [b]) => place(a) - place(b))
        .map(([label, value]) => ({ label, value, aside: inHex(value), key: `${label} ${value}` }));
    }
  }
}

function rewritesBefore({ tree, steps, position }: Walk): string[] {
  const names: string[] = [];
  for (let at = position - 1; at >= 0 && tree.eventAt(steps[at]).kind === 'rewrite'; at--)
    names.unshift(tree.text(tree.eventAt(steps[at]).title));
  return [...new Set(names)];
}

/** What the variables of an opcode's rule stand for. */
function operandsOf({ tree, steps, position }: Walk, rule: string): string {
  const stack = tree.groups(tree.at('stack', steps[position - 1]), 1);
  return [...new Set(rule.match(/\bW\d\b/g))]
    .map((name, i) => `${name} = ${stack.at(i)?.[0]}`)
    .join(', ');
}

/** `since` is the step to mark changes against. */
export function viewOf(
  walk: Walk,
  since: number | undefined = walk.steps[walk.position - 1],
): StepView {
  const { tree, step } = walk;
  const { kind, title, details = [], spec, left } = tree.eventAt(step);
  const { pc, instruction } = tree.siteAt(step);
  const entries = (panel: Panel): Entry[] => {
    const earlier = new Set(linesAt(walk, panel, since).map(({ key }) => key));
    return linesAt(walk, panel, step).map((line) => ({ ...line, isNew: !earlier.has(line.key) }));
  };
  const rule = tree.text(title);
  const isInstruction = kind === 'instruction';
  const rewrites = kind === 'rewrite' ? [] : rewritesBefore(walk);
  const [gasTerm, gas] = [tree.text(tree.at('gasTerm', step)), tree.at('gas', step)];
  const failed = tree.graph.kind === 'replay' ? 'goal fails' : 'goal not shown';
  return {
    kind: kind === 'goal' ? (left ? failed : 'goal holds') : KINDS[kind],
    title:
      kind === 'end' ? tree.endingOf(walk.node) : isInstruction ? tree.text(instruction) : rule,
    tone: kind === 'goal' ? (left ? 'bad' : 'good') : 'plain',
    details: [
      ...(isInstruction && details.length === 0 && !tree.text(instruction).startsWith(rule)
        ? [['rule', rule] as const]
        : []),
      ...details.flatMap((text, i) =>
        i % 2 === 0 ? [[tree.text(text), tree.text(details[i + 1])] as const] : [],
      ),
      ...(isInstruction && details.length > 0
        ? [['with', operandsOf(walk, tree.text(details[1]))] as const]
        : []),
      ...(rewrites.length > 0 ? [['simplified by', rewrites.join(', ')] as const] : []),
      ...(isInstruction || kind === 'rewrite'
        ? [['at', `pc ${pc}${isInstruction ? '' : `, ${tree.text(instruction)}`}`] as const]
        : []),
    ],
    spec,
    frames: tree.groups(tree.at('frames', step), 1).flat().reverse(),
    gas: gasTerm && gas ? `${gas} + ${gasTerm}` : gasTerm || String(gas),
    stack: entries('stack'),
    memory: entries('memory'),
    storage: entries('storage'),
    conditions: entries('conditions'),
  };
}
