// Goals as text: `kact claims --form`.
import { describeLocation } from '../base/input-error.ts';
import { isRecord } from '../base/json.ts';
import { locate } from '../base/span.ts';
import { abiTypeName } from '../contract/abi.ts';
import type { Behaviour, Change, Expected, LoopInvariant, Measure } from './behaviour.ts';
import type { Equivalence } from './equivalence.ts';
import type { Expr, Variable } from './expression.ts';
import type { Goal } from './goal.ts';
import { printBinders, printExpr } from './print.ts';
import type {
  CallStatement,
  Invariant,
  Module,
  RuleGoal,
  SendStatement,
  Statement,
  Summary,
} from './protocol.ts';
import type { Handler, Script, Trigger } from './script.ts';
import type { TestGoal } from './test.ts';

type Lines = readonly (string | false | undefined | Lines)[];

/** A list within the lines is indented. */
const laidOut = (lines: Lines, indent = ''): string[] =>
  lines.flatMap((line) =>
    typeof line === 'string' ? indent + line : line ? laidOut(line, `${indent}  `) : [],
  );

const section = (title: string, body: Lines): Lines =>
  laidOut(body).length > 0 ? [title, body] : [];

const typed = ({ name, type }: Partial<Variable>): string =>
  `${name} : ${type ? abiTypeName(type) : 'integer'}`;
const claiming =
  (keyword: string) =>
  (line: Expr): string =>
    `${keyword} ${printExpr(line)}`;

const isExpr = (part: object): part is Expr => 'kind' in part && 'span' in part;

/** The named definitions anywhere in a part of the form. */
function definitionsIn(whole: object): string[] {
  const [seen, found] = [new Set<unknown>([whole]), new Set<string>()];
  for (const part of seen) {
    if (typeof part !== 'object' || part === null || part instanceof Uint8Array) continue;
    if (isExpr(part) && part.kind === 'definition' && part.name)
      found.add(`define ${part.name} = ${printExpr(part.body)}`);
    for (const child of Object.values(part)) seen.add(child);
  }
  return [...found];
}

const goalText = (kind: string, goal: Omit<Goal, 'contract'>, body: Lines): string =>
  laidOut([
    `// ${describeLocation(locate(goal.span))}`,
    `${kind} ${goal.name}`,
    goal.restsOn.map(({ statement }) => `rests on: ${statement}`),
    definitionsIn(goal),
    body,
  ]).join('\n');

function send({ account, callee, sender, value, block, success, results }: SendStatement): string {
  const target =
    callee.kind === 'function'
      ? `${callee.signature} with (${callee.args.map(printExpr).join(', ')})${callee.tail ? ` and then ${printExpr(callee.tail)}` : ''}`
      : callee.kind === 'any'
        ? `${callee.signature} with any ${callee.name}`
        : callee.kind;
  const fields = Object.entries(block).map(([name, field]) => `, ${name} ${printExpr(field)}`);
  const text = `${success ? 'try to ' : ''}send ${account}.${target} from ${sender ? printExpr(sender) : 'anyone'} value ${value ? printExpr(value) : 0}${fields.join('')}`;
  const names = [success ?? [], results].flat();
  return names.length > 0 ? `let ${names.join(', ')} = ${text}` : text;
}

function heading(step: Statement): string {
  switch (step.kind) {
    case 'assume':
    case 'assert':
    case 'cover':
    case 'if':
      return claiming(step.kind)(step.condition);
    case 'let':
      return `let ${step.name} = ${printExpr(step.value)}`;
    case 'havoc':
      return `havoc ${typed(step)}`;
    case 'havocGhost':
      return `havoc ghost ${step.name}`;
    case 'havocState':
      if (step.only) return `havoc the storage of ${printExpr(step.only)}`;
      return `havoc all storage and ether${step.except ? ` but that of ${printExpr(step.except)}` : ''}`;
    case 'store':
      return `${printExpr(step.place)} := ${printExpr(step.value)}`;
    case 'clear':
      return `clear ${step.account}.${step.space}`;
    case 'update':
      return `${step.everywhere ? `for all ${printBinders(step.everywhere)}: ` : ''}${printExpr(step.ghost)} := ${printExpr(step.value)}`;
    case 'block':
    case 'exit':
      return `${step.kind} ${step.label}`;
    case 'within':
      return `within ${step.state}`;
    case 'answer':
      return `${step.outcome} ${step.values?.map(({ value }) => printExpr(value)).join(', ') ?? (step.outcome === 'run' ? 'the code' : 'any bytes')}`;
    case 'unsupported':
      return `unsupported: ${step.reason}`;
    case 'wait':
      return `wait ${step.seconds ? printExpr(step.seconds) : 'any'}`;
    case 'snapshot':
    case 'restore':
      return `${step.kind} ${step.name}`;
    case 'forget':
      return step.kind;
    case 'call':
      return call(step);
    case 'send':
      return send(step);
  }
}

const statements = (steps: readonly Statement[]): Lines =>
  steps.flatMap((step): Lines =>
    step.kind === 'if'
      ? [heading(step), statements(step.ifTrue), ...section('else', statements(step.ifFalse))]
      : [heading(step), 'body' in step && statements(step.body)],
  );

function call({
  mode,
  account,
  callee,
  sender,
  value,
  success,
  output,
  message,
  results,
}: CallStatement): string {
  const names = [
    success,
    output && `bytes ${output}`,
    message && `message ${message}`,
    ...results.map(({ name }) => name),
  ].filter(Boolean);
  const target =
    callee.kind === 'function'
      ? `${callee.function.name}(${callee.args.map(printExpr).join(', ')})`
      : callee.kind === 'calldata'
        ? `calldata(${printExpr(callee.data)})`
        : `{${[...new Set(callee.entries.map(({ signature }) => signature))].join(', ')}}`;
  const paid = value ? printExpr(value) : callee.kind === 'any' ? 'any' : '0';
  const text = `${mode} ${account}.${target} from ${sender ? printExpr(sender) : 'anyone'} value ${paid}`;
  return names.length > 0 ? `let ${names.join(', ')} = ${text}` : text;
}

const decreases = (own: Measure | undefined): string | undefined =>
  own && `decreases ${own.items.map(printExpr).join(', ')}`;

const loopLines = ({ head, lines, measure }: LoopInvariant): Lines => [
  `at the loop at pc ${head}`,
  [...lines.map(claiming('invariant')), decreases(measure)],
];

function protocolGoal(goal: Invariant | RuleGoal): string {
  const declared = [
    ...goal.accounts.map(
      ({ name, contracts }) =>
        `account ${name} holds ${contracts.map((held) => held.name).join(' or ') || 'no code'}`,
    ),
    ...goal.variables.map((variable) => `havoc ${typed(variable)}`),
    ...[...goal.uses, ...goal.behaviours].map((name) => `use ${name}`),
    ...(goal.loops ?? []).flatMap(loopLines),
  ];
  if (goal.kind === 'rule')
    return goalText('rule', goal, [...declared, ...statements(goal.statements), 'cover']);
  return goalText('invariant', goal, [
    ...declared,
    ...section('in every state', goal.assumptions.map(claiming('assume'))),
    ...goal.callAssumptions.flatMap(({ entries = ['anything'], parameters, lines }) =>
      section(
        `in calls of ${entries.join(', ')} with (${parameters.map((name = '_') => name).join(', ')})`,
        lines.map(claiming('assume')),
      ),
    ),
    ...section(
      goal.duringCalls ? 'between calls' : 'between calls and during calls',
      goal.holds.map(claiming('assert')),
    ),
    ...section('during calls', (goal.duringCalls ?? []).map(claiming('assert'))),
  ]);
}

function summary({ name, pattern, inputs, variables, succeedsIff, returns, body }: Summary): Lines {
  const calls =
    pattern.kind === 'function'
      ? `selector 0x${pattern.selector.toString(16).padStart(8, '0')}`
      : pattern.kind === 'internal'
        ? `the function at pc ${pattern.start}`
        : pattern.kind;
  return [
    `trusted summary ${name} for ${calls} (${inputs.map(typed).join(', ')})`,
    variables.map((variable) => `havoc ${typed(variable)}`),
    [
      succeedsIff && `succeeds iff ${succeedsIff.map(printExpr).join(', ')}`,
      returns && `returns ${returns.map(printExpr).join(', ')}`,
    ],
    statements(body),
  ];
}

/** Its first goal, with all that stands beside the code in its proof. */
export function printModule({ goals: [goal], ghosts, hooks, summaries }: Module): string {
  const surroundings = laidOut([
    ...ghosts.map(
      ({ contract, name, keys, initially }) =>
        `ghost ${contract.name}.${name}(${keys.map(typed).join(', ')}) starts as ${initially ? printExpr(initially) : 'anything'}`,
    ),
    ...hooks.flatMap(({ contract, place, body }) => [
      `hook in ${contract.name} on change of ${printExpr(place)}`,
      statements(body),
    ]),
    ...summaries.flatMap(summary),
  ]);
  return [protocolGoal(goal), ...surroundings].join('\n');
}

function triggered({ event, body }: Trigger): Lines {
  const text =
    event.kind === 'opcode'
      ? `${event.name}(${event.operands.join(', ')})${event.result ? ` giving ${event.result}` : ''}`
      : `${event.kind} of ${event.value} at ${printExpr(event.place)}${event.old ? `, which was ${event.old}` : ''}`;
  return [`on ${text}`, statements(body)];
}

function handled({ calls: { kind, inputs, ...pattern }, body }: Handler): Lines {
  const shown = (_: string, part: unknown): unknown =>
    typeof part === 'bigint'
      ? `0x${part.toString(16)}`
      : isRecord(part) && 'span' in part
        ? part.name
        : part;
  const names = inputs.map(({ name = '_' }) => name);
  return [
    `trusted for ${kind} calls ${JSON.stringify(pattern, shown)} (${names.join(', ')})`,
    statements(body),
  ];
}

export function printScript(script: Script): string {
  const { accounts, uses, ghosts, triggers, handlers, parts, loopLimit, needsWitness } = script;
  return goalText('script', script, [
    ...accounts.map(({ name, contract }) => `account ${name} holds ${contract.name}`),
    ...uses.map((name) => `use ${name}`),
    ...ghosts.map(
      ({ name, keys, range, isPersistent }) =>
        `${isPersistent ? 'persistent ' : ''}ghost ${name}(${keys.map(typed).join(', ')}) from ${range?.lo} to ${range?.hi}`,
    ),
    ...triggers.flatMap(triggered),
    ...handlers.flatMap(handled),
    loopLimit !== undefined && `rounds of a loop asked for: ${loopLimit}`,
    ...parts.flatMap(({ title = 'the whole', statements: steps }) => [
      `part ${title}`,
      statements(steps),
    ]),
    needsWitness && 'cover the end of some part',
  ]);
}

const expected = (result: Expected): string =>
  result.kind === 'open'
    ? result.name
      ? `?${result.type ? `(${typed(result)})` : result.name}`
      : '_'
    : printExpr(result);

function change({ binders, place, before, after }: Change): string {
  const many = binders.length > 0 ? `for all ${printBinders(binders)}: ` : '';
  const named = before.kind === 'open' && before.name ? `, which was ${before.name},` : '';
  return `${many}${printExpr(place)}${named} ${after ? `becomes ${expected(after)}` : 'is unchanged'}`;
}

function effects({ changes, returns, emits, gas, fragment, ensures }: Behaviour): Lines {
  const output = !returns
    ? 'nothing'
    : 'items' in returns
      ? returns.items.map(expected).join(', ')
      : `the bytes ${printExpr(returns)}`;
  const events = emits?.events.map(({ conditions, account, events: [{ name }], args }) =>
    [
      `${account}.${name}(${args.map(expected).join(', ')})`,
      ...conditions.map(claiming('if')),
    ].join(' '),
  );
  return [
    'cover',
    ...changes.map((one) => `assert ${change(one)}`),
    'assert all other storage, code and balances are unchanged',
    `assert it returns ${output}`,
    fragment?.stack && `assert the stack is ${fragment.stack.after.map(expected).join(' : ')}`,
    events && `assert it emits exactly [${events.join(', ')}]`,
    gas &&
      (gas.kind === 'left'
        ? `assert it leaves ${expected(gas.left)} gas`
        : `assert its gas ${gas.kind === 'exact' ? '==' : '<='} ${printExpr(gas.cost)}`),
    ...ensures.map(claiming('assert')),
  ];
}

export function printBehaviour(behaviour: Behaviour): string {
  const { kind, entryPoint, fragment, circumstances, conditions, reverts, loops, measure } =
    behaviour;
  const isFailure = kind === 'failure';
  const mustSucceed = conditions?.map(({ holds }) => holds) ?? [];
  const excluded = `not(${mustSucceed.map((line) => `(${printExpr(line)})`).join(' and ') || 'true'})`;
  const target = fragment
    ? `the code from pc ${fragment.start}`
    : (entryPoint.abi?.signature ?? entryPoint.kind);
  return goalText(kind, behaviour, [
    ...[...entryPoint.inputs, ...behaviour.variables].map((variable) => `havoc ${typed(variable)}`),
    ...behaviour.accounts.map(
      ({ name, address, contract, isNew }) =>
        `account ${name} at ${printExpr(address)} ${isNew ? 'will hold' : 'holds'} ${contract?.name ?? 'no code'}`,
    ),
    ...behaviour.premises.map(({ holds }) => claiming('assume')(holds)),
    fragment?.stack && `assume the stack is ${fragment.stack.before.map(expected).join(' : ')}`,
    `call ${target}`,
    Object.entries(circumstances).map(([name, value]) => `${name}: ${value}`),
    ...loops.flatMap(loopLines),
    decreases(measure),
    ...section('if it succeeds', [
      ...(isFailure && !conditions ? ['assert false'] : mustSucceed.map(claiming('assert'))),
      ...(isFailure ? [] : effects(behaviour)),
    ]),
    ...section('if it fails on well-formed calldata', [
      ...(isFailure ? [conditions && `assume ${excluded}`, 'cover'] : [`assert ${excluded}`]),
      ...reverts.map(
        ({ condition, error, args }, i) =>
          `${i > 0 ? 'else ' : ''}${condition ? `if ${printExpr(condition)} ` : ''}assert it reverts with ${error ? `${error.name}(${args.map(expected).join(', ')})` : 'nothing'}`,
      ),
    ]),
  ]);
}

export function printTest(test: TestGoal): string {
  const { setUp, variables, assumptions, failsOnRevert, mustFail } = test;
  const shown = (value: unknown): string =>
    JSON.stringify(value, (_, part: unknown) => (typeof part === 'bigint' ? String(part) : part));
  const failure = failsOnRevert ? 'reverts or fails an assertion' : 'fails an assertion';
  return goalText('test', test, [
    `deploy ${setUp.contractId}`,
    Object.entries(setUp.settings).map(
      ([name, value]) =>
        value !== undefined && `${name}: ${typeof value === 'bigint' ? value : shown(value)}`,
    ),
    setUp.function && `call ${setUp.function}`,
    setUp.listing && `call what ${setUp.listing} lists`,
    ...variables.map((variable) => `havoc ${typed(variable)}`),
    ...assumptions.map(claiming('assume')),
    `call ${test.function}`,
    mustFail ? 'assert it does not pass' : `assert it never ${failure}`,
    'cover',
  ]);
}

export function printEquivalence(equivalence: Equivalence): string {
  const { name, sides, entries, premises, relations } = equivalence;
  const goals = sides.map(({ goals: [goal] }) => goal);
  return laidOut([
    `equivalence ${name} of ${goals.map(({ contract }) => contract.name).join(' and ')}`,
    [
      ...goals[0].variables.map((variable) => `for all ${typed(variable)}`),
      ...goals.flatMap(({ uses }) => uses.map((used) => `using ${used}`)),
      ...relations.map(claiming('assume and keep')),
      ...premises.map(claiming('assume')),
      `call ${entries?.join(' or ') ?? 'any'} of each`,
      'assert the same status, data, logs, outgoing calls, ether and variables',
    ],
  ]).join('\n');
}
