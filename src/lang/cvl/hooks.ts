// Hooks as triggers.
import { InputError } from '../../base/input-error.ts';
import type { StorageType, ValueType } from '../../contract/contract.ts';
import { slotsOf } from '../../contract/storage-layout.ts';
import { ADDRESS, UINT256 } from '../../contract/values.ts';
import { builderAt } from '../../spec/expression.ts';
import { MESSAGE, type Trigger } from '../../spec/script.ts';
import { SELECTOR } from './expressions.ts';
import { entryOfPlace, memberOfPlace, namespaceNamed, partAt, stateVariable } from './places.ts';
import { data, type MeaningOf, variableNamed } from './meanings.ts';
import type { Account, Scene } from './scene.ts';
import type { HookPattern, ItemOf, Parameter, PathStep } from './syntax.ts';
import { answer } from './summaries.ts';
import { isWord } from './types.ts';
import { Unsupported } from './unsupported.ts';
import type { Writer } from './writer.ts';

const OPCODES = new Set(
  `ADDRESS BALANCE ORIGIN CALLER CALLVALUE CODESIZE CODECOPY GASPRICE EXTCODESIZE EXTCODECOPY EXTCODEHASH BLOCKHASH
  COINBASE TIMESTAMP NUMBER GASLIMIT CHAINID SELFBALANCE BASEFEE BLOBBASEFEE MSIZE GAS LOG0 LOG1 LOG2 LOG3 LOG4 CREATE2
  CALL CALLCODE DELEGATECALL STATICCALL REVERT BLOBHASH SELFDESTRUCT`.split(/\s+/),
);
const OTHER_NAMES: Readonly<Record<string, string | undefined>> = {
  ALL_SLOAD: 'SLOAD',
  ALL_SSTORE: 'SSTORE',
  ALL_TLOAD: 'TLOAD',
  ALL_TSTORE: 'TSTORE',
  CREATE1: 'CREATE',
  DIFFICULTY: 'PREVRANDAO',
};

/** Declares a variable of the pattern, and gives the name under which the trigger binds it. */
function bind({ type: written, name }: Parameter, writer: Writer, isRaw = false): string {
  const [type, bound] = [
    writer.scene.type(written),
    variableNamed(writer.fresh(`#${name?.name}`), written.span),
  ];
  const isAddress = isRaw && type.kind === 'address';
  if (name)
    writer.names.set(
      name.name,
      data(type, isAddress ? builderAt(written.span)('mod', bound, 1n << 160n) : bound),
    );
  return bound.name;
}

type Access = HookPattern & { kind: 'load' | 'store' };

/** What must lie at a slot for the steps to lead from there to a value of the type. */
function layoutFor(
  [step, ...rest]: readonly PathStep[],
  access: Access,
  scene: Scene,
): StorageType {
  const { value, span } = access;
  if (!step) return scene.type(value.type) as ValueType;
  const inner = layoutFor(rest, access, scene);
  if (step.kind === 'offset') {
    const member = {
      name: String(step.number),
      slot: step.number / 32n,
      offset: Number(step.number % 32n),
      type: inner,
    };
    return { kind: 'struct', members: [member], slots: member.slot + slotsOf(inner) };
  }
  if (step.kind === 'key' && !step.isIndex)
    return { kind: 'mapping', key: scene.abiType(step.key.type), value: inner };
  const isOfArray = step.kind === 'key' || (step.kind === 'name' && step.name.name === 'length');
  if (!isOfArray || rest.length > 0)
    throw new Unsupported('this mix of names, indices and offsets in a hook', span);
  return { kind: 'array', element: inner };
}

/** Where a path begins, and the steps that lead on from there. */
interface Root {
  readonly place: MeaningOf<'place'>;
  readonly steps: readonly PathStep[];
  readonly variable?: (Trigger['event'] & { kind: 'load' | 'store' })['variable'];
}

function rootOf(
  [first, ...steps]: readonly PathStep[],
  account: Account,
  access: Access,
  scene: Scene,
): Root {
  const { isTransient, span } = access;
  if (first.kind === 'name') {
    const [namespace, [second, ...rest]] = [namespaceNamed(account, first.name.name), steps];
    return namespace && second?.kind === 'name'
      ? { place: stateVariable(account, second.name, namespace.name), steps: rest }
      : { place: stateVariable(account, first.name), steps };
  }
  if (first.kind !== 'slot') throw new InputError('expected a variable or a slot', span);
  const [name, type] = [`slot ${first.number}`, layoutFor(steps, access, scene)];
  return {
    place: {
      kind: 'place',
      expr: { kind: 'declared', account: account.name, path: [name], span },
      type,
    },
    steps,
    variable: {
      space: isTransient ? 'transient' : 'storage',
      field: { name, slot: first.number, offset: 0, type },
    },
  };
}

function placeAfter(
  { place, steps, variable }: Root,
  { value, span }: Access,
  writer: Writer,
): MeaningOf<'place'> {
  const end = steps.reduce((outer, step) => {
    if (step.kind === 'key')
      return entryOfPlace(outer, variableNamed(bind(step.key, writer), span), span);
    if (step.kind === 'name') return memberOfPlace(outer, step.name, span);
    if (variable) return memberOfPlace(outer, { name: String(step.number), span }, span);
    const part = partAt(outer, step.number, span);
    if (!part) throw new Unsupported('a hook at an offset where no member begins', span);
    return part;
  }, place);
  if (variable || steps.at(-1)?.kind !== 'offset') return end;
  const word = end.type.kind === 'array' ? memberOfPlace(end, { name: 'length', span }, span) : end;
  const { bits } = writer.scene.type(value.type) as ValueType;
  if ('bits' in word.type && word.type.bits !== bits)
    throw new Unsupported('a hook at an offset where a value of another size lies', span);
  return word;
}

function accessOf(pattern: Access, writer: Writer): Trigger['event'] {
  const { kind, path, value, old, span } = pattern;
  const { scene } = writer;
  if (!isWord(scene.type(value.type)))
    throw new Unsupported('a hook on a value that is not one word', span);
  const [first, second] = path;
  const mayBeOwned = second?.kind === 'name' || second?.kind === 'slot';
  const owner =
    mayBeOwned && first.kind === 'name' ? scene.findAccount(first.name.name) : undefined;
  const account = owner ?? scene.main;
  const root = rootOf(path.slice(owner ? 1 : 0), account, pattern, scene);
  const place = placeAfter(root, pattern, writer);
  if (!('bits' in place.type))
    throw new Unsupported('a hook on a value that is not one word', span);
  return {
    kind,
    account: account.name,
    place: place.expr,
    variable: root.variable,
    value: bind(value, writer),
    old: old && bind(old, writer),
  };
}

function eventOf(pattern: HookPattern, writer: Writer): Trigger['event'] {
  if (pattern.kind !== 'opcode') return accessOf(pattern, writer);
  const { name, span } = pattern.name;
  if (!OPCODES.has(name) && !OTHER_NAMES[name])
    throw new InputError(`there is no hook \`${name}\``, span);
  if (name.includes('CALL') && pattern.operands.length > 0)
    writer.names.set('selector', data(SELECTOR, variableNamed(MESSAGE.selector, span)));
  const operands = pattern.operands.map((operand) => bind(operand, writer, true));
  return {
    kind: 'opcode',
    name: OTHER_NAMES[name] ?? name,
    operands,
    result: pattern.result && bind(pattern.result, writer, true),
  };
}

export function triggersOf(
  { pattern, body: commands, span }: ItemOf<'hook'>,
  outer: Writer,
): Trigger[] {
  const writer = outer.with({
    names: new Map([
      ['executingContract', data(ADDRESS, variableNamed(MESSAGE.running, span))],
      ['pc', data(UINT256, variableNamed(MESSAGE.pc, span))],
    ]),
  });
  try {
    const event = eventOf(pattern, writer);
    const onRevert = [answer('revert', span)];
    return [{ event, body: writer.attempt((inner) => inner.run(commands), { onRevert }) }];
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    // Any access may be the one that it watches.
    const body = [error.statement];
    const names = pattern.kind === 'load' ? ['SLOAD', 'TLOAD'] : ['SSTORE', 'TSTORE'];
    return names.map((name) => ({ event: { kind: 'opcode', name, operands: [] }, body }));
  }
}
