// A behaviour in the spec form.
import { InputError } from '../../../base/input-error.ts';
import { textOf } from '../../../base/span.ts';
import type {
  Behaviour,
  Change,
  Circumstances,
  Cost,
  Fragment,
  Open,
} from '../../../spec/behaviour.ts';
import { type ExprOf, SELF, shared } from '../../../spec/expression.ts';
import type { SpecContext } from '../context.ts';
import { namesIn } from '../names.ts';
import { Names } from '../resolve.ts';
import { BLOCK_NAMES, placeOfKey } from '../state-names.ts';
import { type BehaviourSyntax, type GasSyntax, nameOf } from '../syntax.ts';
import { Bindings, type StateLine } from './bindings.ts';
import type { ListedEntry } from './final-names.ts';
import type { FragmentSyntax } from './fragment.ts';
import { klabAssumptions } from './klab-assumptions.ts';
import { measureOf } from '../loops.ts';
import { loopsIn } from './loops.ts';
import { type Outline, outlineOf } from './outline.ts';
import { emissionsOf, returnsOf, revertReasonOf } from './outputs.ts';
import { conditionOf, premisesOf } from './premises.ts';

/**
 * A definition may use the names that a line for many keys binds, so none of those can mean
 * something else outside the line.
 */
function refuseCapture(
  { binders, key, before, after }: ListedEntry,
  { names, outline: { definitions } }: Bindings,
): void {
  const bound = [
    ...binders.map(({ variable }) => variable),
    ...(before.kind === 'name' ? [before] : []),
  ];
  const used = namesIn([key, after]).flatMap((name) =>
    namesIn([definitions.get(name)], definitions),
  );
  const captured = bound.find(
    ({ name }) => definitions.has(name) || (used.includes(name) && names.all().includes(name)),
  );
  if (captured)
    throw new InputError(
      `\`${captured.name}\` has another meaning in this spec, which a \`where\` line uses; choose another name here`,
      captured.span,
    );
}

function changeOfMany(entry: ListedEntry, bindings: Bindings): Change {
  const { isGiven, finals, definitions } = bindings.outline;
  const { before, after, span } = entry;
  const owner = bindings.ownerOf(entry.block.account);
  const { names: withKeys, binders } = bindings.names.within(entry.binders);
  const place = shared(placeOfKey(entry.key, owner, withKeys));
  refuseCapture(entry, bindings);
  const isNew =
    before.kind === 'name' && !isGiven(before.name) && !bindings.patterns.has(before.name);
  if (!isNew && before.kind !== 'wildcard')
    throw new InputError(
      'for many keys at once, the value before is a new name or `_`; put conditions on it under `if`',
      before.span,
    );
  if (after && finals.has(after))
    throw new InputError(
      'for many keys at once, the value after is an expression or `_`',
      after.span,
    );
  const names = new Names(withKeys).define(definitions);
  const open: Open = {
    kind: 'open',
    name: isNew ? names.hiding(before.name) : undefined,
    span: before.span,
  };
  return {
    binders,
    place,
    account: owner.account,
    before: open,
    after: after && bindings.expected(after, names),
    span,
  };
}

function changeOf(line: StateLine, bindings: Bindings): Change {
  if ('block' in line && line.binders.length > 0) return changeOfMany(line, bindings);
  return {
    binders: [],
    place: bindings.placeOf(line),
    account: ('block' in line ? line.block : line).account?.name ?? SELF,
    before: bindings.expected(line.before),
    after: line.after && bindings.expected(line.after),
    span: line.span,
  };
}

function costOf(gas: GasSyntax, bindings: Bindings): Cost {
  if (gas.kind !== 'rewrite') return { ...gas, cost: bindings.names.resolve(gas.cost) };
  if (textOf(gas.before.span) !== 'VGas')
    throw new InputError(
      'the gas before the call is `VGas`; put conditions on it under `if`',
      gas.before.span,
    );
  return { kind: 'left', left: bindings.expected(gas.after), span: gas.span };
}

function fragmentFrom({ start, end, stack }: FragmentSyntax, bindings: Bindings): Fragment {
  const { behaviour, conditioned } = bindings.outline;
  const isKlab = bindings.context.klab !== undefined;
  return {
    start,
    end,
    stack: stack && {
      ...stack,
      before: stack.before.map((item) => bindings.expected(item)),
      after: stack.after.map((item) => bindings.expected(item)),
      isUnchanged: stack.after.every((item, i) => item === stack.before[i]),
      limitsDepth: isKlab || stack.rest === undefined || conditioned.has(stack.rest),
    },
    keepsAllMemory: isKlab || typeof end === 'number',
    assumesCleanWords: isKlab,
    span: (behaviour.pc ?? behaviour).span,
  };
}

function circumstancesOf(
  { conditioned, isCanonical, entries, entryPoint }: Outline,
  isKlab: boolean,
): Circumstances {
  const hasTail = isKlab && entryPoint.kind === 'function';
  return {
    gas: conditioned.has('VGas') ? 'named' : isKlab ? 'enough' : 'any',
    depth: isKlab ? 'ranged' : conditioned.has('VCallDepth') ? 'named' : 'any',
    calldata: hasTail
      ? 'canonical, with any tail'
      : isKlab || isCanonical
        ? 'canonical'
        : 'any encoding',
    mayBeStatic: isKlab && !entries.some(({ after }) => after),
    startsCold: isKlab,
    accountsDiffer: isKlab,
  };
}

/** The names that a counterexample lists, beside the arguments and the lines of state. */
function shownBy(bindings: Bindings): Behaviour['shown'] {
  const {
    names,
    patterns,
    finalNames,
    outline: {
      behaviour: { span },
      types,
      mentioned,
      isGiven,
    },
  } = bindings;
  const undeclared = [...mentioned].filter((name) => /^[A-Z]/.test(name) && !isGiven(name));
  const environment = [...BLOCK_NAMES, 'VGas', 'VCallDepth'].filter((name) => mentioned.has(name));
  return [...new Set([...types.keys(), ...undeclared, ...environment])]
    .filter((name) => names.has(name) && !patterns.has(name) && !finalNames.has(name))
    .map((name) => ({
      name,
      value: names.meaningOf(name)!({ name, span }),
      type: bindings.declaredType(name),
    }));
}

export function translateBehaviour(written: BehaviourSyntax, context: SpecContext): Behaviour {
  const outline = outlineOf(written, context);
  const bindings = new Bindings(outline, context);
  const { behaviour, entryPoint, fragment, entries, definitions, mentioned } = outline;
  const { kind, contract, span, iff, balances, emits, gas, postconditions, reverts } = behaviour;
  const { names, variables, accounts, patterns } = bindings;
  const translated: Behaviour = {
    kind,
    name: nameOf(behaviour),
    contract,
    span,
    restsOn: context.klab ? klabAssumptions(outline, context.klab) : [],
    entryPoint,
    circumstances: circumstancesOf(outline, context.klab !== undefined),
    variables,
    accounts,
    premises: premisesOf(bindings),
    fragment: fragment && fragmentFrom(fragment, bindings),
    conditions: iff?.map((line) => conditionOf(line, names)),
    changes: [...entries, ...balances].map((line) => changeOf(line, bindings)),
    returns: returnsOf(bindings),
    gas: gas && costOf(gas, bindings),
    emits: emits && {
      events: emits.events.flatMap((line) => emissionsOf(line, bindings)),
      span: emits.span,
    },
    ensures: names.resolveAll(postconditions),
    reverts: reverts.map((line) => revertReasonOf(line, bindings)),
    loops: loopsIn(bindings),
    measure: measureOf(behaviour.measure, names),
    labels: [...patterns.keys()].map(
      (name) => names.meaningOf(name)!({ name, span }) as ExprOf<'definition'>,
    ),
    shown: shownBy(bindings),
  };
  // A misspelt name is a fault even in a definition that nothing uses.
  const plain = [...definitions].filter(([, { kind }]) => kind !== 'template');
  for (const [name] of plain) if (!mentioned.has(name)) names.meaningOf(name)!({ name, span });
  return translated;
}
