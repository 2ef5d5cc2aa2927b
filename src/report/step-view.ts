// What one step shows, as texts.
import { withShortNumbers } from '../base/numerals.ts';
import type { Excerpt, TraceEvent } from '../base/trace.ts';
import type { Walk } from './walk.ts';

export interface PanelRow {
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
  readonly stack: readonly PanelRow[];
  readonly memory: readonly PanelRow[];
  readonly storage: readonly PanelRow[];
  readonly conditions: readonly PanelRow[];
}

export const STATE_PANELS = {
  storage: 'Storage',
  stack: 'Stack',
  conditions: 'Path condition',
  memory: 'Memory',
};
export type StatePanel = keyof typeof STATE_PANELS;
type Line = Omit<PanelRow, 'isNew'> & { readonly key: string };

type Account = Pick<StepView, 'kind' | 'title' | 'details' | 'spec'>;
type Detail = StepView['details'][number];
type RuleEvent = Extract<TraceEvent, { title: unknown }>;

const RULE_KINDS = { instruction: 'opcode', message: 'rule', rewrite: 'simplify' };

const inHex = (value: string): string | undefined =>
  /^\d{2,}$/.test(value) ? `0x${BigInt(value).toString(16)}` : undefined;

function linesAt({ tree }: Walk, panel: StatePanel, step: number | undefined): Line[] {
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

function rewritesBefore({ tree, steps, position }: Walk): Detail {
  const names: string[] = [];
  for (let at = position - 1; at >= 0; at--) {
    const event = tree.eventAt(steps[at]);
    if (event.kind !== 'rewrite') break;
    names.unshift(tree.text(event.title));
  }
  return ['simplified by', [...new Set(names)].join(', ')];
}

/** What the variables of an opcode's rule stand for. */
function operandsOf({ tree, steps, position }: Walk, rule: string): string {
  const stack = tree.groups(tree.at('stack', steps[position - 1]), 1);
  return [...new Set(rule.match(/\bW\d\b/g))]
    .map((name, i) => `${name} = ${stack.at(i)?.[0]}`)
    .join(', ');
}

function ruleAccount(walk: Walk, { kind, title, details }: RuleEvent): Account {
  const { tree, step } = walk;
  const { pc, instruction } = tree.siteAt(step);
  const [rule, opcode] = [tree.text(title), tree.text(instruction)];
  const own = details.map(([label, text]): Detail => [tree.text(label), tree.text(text)]);
  const account = { kind: RULE_KINDS[kind], title: rule };
  if (kind === 'rewrite') return { ...account, details: [...own, ['at', `pc ${pc}, ${opcode}`]] };
  if (kind === 'message') return { ...account, details: [rewritesBefore(walk)] };
  if (own.length > 0) own.push(['with', operandsOf(walk, own[0][1])]);
  else if (!opcode.startsWith(rule)) own.push(['rule', rule]);
  return { ...account, title: opcode, details: [...own, rewritesBefore(walk), ['at', `pc ${pc}`]] };
}

function goalAccount(walk: Walk, requirement: number): Account {
  const { tree, step } = walk;
  const { statement, place, holds, goals } = tree.graph.requirements[requirement];
  const isReplay = tree.graph.kind === 'replay';
  const parts = goals.map((goal): Detail => [
    goal.closedBy ? `by ${goal.closedBy}` : 'not shown',
    tree.text(goal.holds),
  ]);
  return {
    kind: tree.isOpenGoal(step) ? (isReplay ? 'goal fails' : 'goal not shown') : 'goal holds',
    title: withShortNumbers(statement),
    details: isReplay ? [] : [['goal', tree.text(holds)], ...parts, rewritesBefore(walk)],
    spec: place,
  };
}

function accountOf(walk: Walk): Account {
  const { tree, node, step } = walk;
  const event = tree.eventAt(step);
  if ('title' in event) return ruleAccount(walk, event);
  if (event.kind === 'goal') return goalAccount(walk, event.requirement);
  if (event.kind === 'end') return { kind: 'end', title: tree.endingOf(node), details: [] };
  const { condition, parents } = tree.nodes[node];
  const kind = condition ? 'case' : parents.length > 1 ? 'merge' : 'start';
  return { kind, title: tree.labelOf(node), details: [rewritesBefore(walk)] };
}

/** In a replay, the call that a step belongs to. */
function callDetails({ tree, node }: Walk): Detail[] {
  const { label, sender } = tree.nodes[node];
  return [
    ['call', tree.text(label)],
    ['from', tree.text(sender)],
  ];
}

/** Marks what the call has changed, and puts that first. */
const changesFirst = (storage: readonly PanelRow[]): PanelRow[] =>
  storage
    .map((row) => ({ ...row, isNew: row.aside !== undefined }))
    .sort((a, b) => Number(b.isNew) - Number(a.isNew));

/** `since` is the step to mark changes against. */
export function viewOf(
  walk: Walk,
  since: number | undefined = walk.steps[walk.position - 1],
): StepView {
  const { tree, step } = walk;
  const account = accountOf(walk);
  // The steps around a call of a replay speak of the call as a whole.
  const isOfCall = tree.graph.kind === 'replay' && !('title' in tree.eventAt(step));
  const entries = (panel: StatePanel): PanelRow[] => {
    const earlier = new Set(linesAt(walk, panel, since).map(({ key }) => key));
    return linesAt(walk, panel, step).map((line) => ({ ...line, isNew: !earlier.has(line.key) }));
  };
  const [gasTerm, gas] = [tree.text(tree.at('gasTerm', step)), tree.at('gas', step)];
  const isGoal = tree.eventAt(step).kind === 'goal';
  return {
    ...account,
    details: [...account.details, ...(isOfCall ? callDetails(walk) : [])].filter(
      ([, text]) => text,
    ),
    tone: isGoal ? (tree.isOpenGoal(step) ? 'bad' : 'good') : 'plain',
    frames: tree.groups(tree.at('frames', step), 1).flat().reverse(),
    gas: gasTerm && gas ? `${gas} + ${gasTerm}` : gasTerm || String(gas),
    stack: entries('stack'),
    memory: entries('memory'),
    storage: isOfCall ? changesFirst(entries('storage')) : entries('storage'),
    conditions: entries('conditions'),
  };
}
