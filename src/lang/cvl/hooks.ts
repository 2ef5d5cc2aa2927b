// Hooks as triggers.
import { InputError } from '../../base/input-error.ts';
import type { StorageType, ValueType } from '../../contract/contract.ts';
import { slotsOf } from '../../contract/storage-layout.ts';
import { ADDRESS } from '../../contract/values.ts';
import { builderAt } from '../../spec/expression.ts';
import { MESSAGE, type Trigger } from '../../spec/script.ts';
import { entryOfPlace, memberOfPlace, SELECTOR, stateVariable } from './expressions.ts';
import { data, type MeaningOf, variableNamed } from './meanings.ts';
import type { Scene } from './scene.ts';
import type { HookPattern, ItemOf, Parameter, PathStep } from './syntax.ts';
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

function accessOf(pattern: Access, writer: Writer): Trigger['event'] {
  const { kind, path, value, old, isTransient, span } = pattern;
  const { scene } = writer;
  if (!isWord(scene.type(value.type)))
    throw new Unsupported('a hook on a value that is not one word', span);
  const isOwned = path[0].kind === 'name' && (path[1]?.kind === 'name' || path[1]?.kind === 'slot');
  const owner =
    isOwned && path[0].kind === 'name' ? scene.findAccount(path[0].name.name) : undefined;
  const account = owner ?? scene.main;
  const [first, ...steps] = path.slice(owner ? 1 : 0);
  if (
    first.kind !== 'slot' &&
    (first.kind !== 'name' || steps.some((step) => step.kind === 'offset'))
  )
    throw new Unsupported('an offset from a named variable in a hook', span);
  const variable =
    first.kind === 'slot'
      ? {
          space: isTransient ? ('transient' as const) : ('storage' as const),
          field: {
            name: `slot ${first.number}`,
            slot: first.number,
            offset: 0,
            type: layoutFor(steps, pattern, scene),
          },
        }
      : undefined;
  const root: MeaningOf<'place'> = variable
    ? {
        kind: 'place',
        expr: { kind: 'declared', account: account.name, path: [variable.field.name], span },
        type: variable.field.type,
      }
    : stateVariable(account, (first as PathStep & { kind: 'name' }).name);
  const place = steps.reduce((outer, step) => {
    if (step.kind === 'key')
      return entryOfPlace(outer, variableNamed(bind(step.key, writer), span), span);
    return memberOfPlace(
      outer,
      step.kind === 'name' ? step.name : { name: String(step.number), span },
      span,
    );
  }, root);
  if (!('bits' in place.type))
    throw new Unsupported('a hook on a value that is not one word', span);
  return {
    kind,
    account: account.name,
    place: place.expr,
    variable,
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
    names: new Map([['executingContract', data(ADDRESS, variableNamed(MESSAGE.running, span))]]),
  });
  try {
    const event = eventOf(pattern, writer);
    const { message: reason } = new Unsupported('a revert in a hook', span);
    const onRevert = [{ kind: 'unsupported', reason, span } as const];
    return [{ event, body: writer.attempt((inner) => inner.run(commands), { onRevert }) }];
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    // Any access may be the one that it watches.
    const body = [{ kind: 'unsupported', reason: error.message, span } as const];
    const names = pattern.kind === 'load' ? ['SLOAD', 'TLOAD'] : ['SSTORE', 'TSTORE'];
    return names.map((name) => ({ event: { kind: 'opcode', name, operands: [] }, body }));
  }
}
