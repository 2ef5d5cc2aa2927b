// Hooks as triggers.
import { InputError } from '../../base/input-error.ts';
import { ADDRESS } from '../../contract/values.ts';
import { builderAt } from '../../spec/expression.ts';
import { MESSAGE, type Trigger } from '../../spec/script.ts';
import { entryOfPlace, memberOfPlace, SELECTOR, stateVariable } from './expressions.ts';
import { data, type MeaningOf, variableNamed } from './meanings.ts';
import type { HookPattern, ItemOf, Parameter } from './syntax.ts';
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

function accessOf(
  pattern: HookPattern & { kind: 'load' | 'store' },
  writer: Writer,
): Trigger['event'] {
  const { kind, path, value, old, span } = pattern;
  const [first, second] = path;
  if (first.kind !== 'name' || path.some((step) => step.kind === 'slot' || step.kind === 'offset'))
    throw new Unsupported('a hook on a slot by its number', span);
  const owner = second?.kind === 'name' ? writer.scene.findAccount(first.name.name) : undefined;
  const account = owner ?? writer.scene.main;
  const root = stateVariable(account, owner && second.kind === 'name' ? second.name : first.name);
  const place = path.slice(owner ? 2 : 1).reduce((outer: MeaningOf<'place'>, step) => {
    if (step.kind === 'key')
      return entryOfPlace(outer, variableNamed(bind(step.key, writer), span), span);
    return step.kind === 'name' ? memberOfPlace(outer, step.name, span) : outer;
  }, root);
  if (!('bits' in place.type) || !isWord(writer.scene.type(value.type)))
    throw new Unsupported('a hook on a value that is not one word', span);
  return {
    kind,
    account: account.name,
    place: place.expr,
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
    return [{ event, body: writer.attempt((inner) => inner.run(commands)) }];
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    // Any access may be the one that it watches.
    const body = [{ kind: 'unsupported', reason: error.message, span } as const];
    const names = pattern.kind === 'load' ? ['SLOAD', 'TLOAD'] : ['SSTORE', 'TSTORE'];
    return names.map((name) => ({ event: { kind: 'opcode', name, operands: [] }, body }));
  }
}
