// Handlers that stand in for a contract's internal functions.
import { encode } from '../../contract/abi-encoding.ts';
import type { AbiType } from '../../contract/contract.ts';
import { isLegacyCode } from '../../contract/functions.ts';
import { valueInCalldata, valueInMemory } from '../../contract/local-values.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import {
  itemsOf,
  type List,
  toNumber,
  toWord,
  type Tuple,
  type Value,
} from '../../contract/values.ts';
import {
  Bytes,
  type Code,
  type Effect,
  type Extension,
  type Frame,
  type Machine,
  type Path,
} from '../../kernel/evm/index.ts';
import { attempting } from '../../kernel/proof/index.ts';
import { add, type Int } from '../../kernel/term/index.ts';
import { contractNamed } from '../../spec/context.ts';
import { type Handler, type InternalCalls, MESSAGE } from '../../spec/script.ts';
import { selectorIn } from '../protocol/functions.ts';
import type { Occasion } from './interventions.ts';

const FREE_POINTER = 0x40n;

type InternalHandler = Handler & { readonly calls: InternalCalls };

/** The word that stands for a value on the stack. What is larger is laid out in the frame's memory. */
function wordFor(type: AbiType, value: Value, frame: Frame, path: Path): Int {
  if (isValueType(type)) return path.simplify(toWord(type, toNumber(value, path)));
  const contents = (): Bytes => {
    if (type.kind === 'tuple')
      return Bytes.ofWords(
        type.fields.map((field, i) => wordFor(field.type, (value as Tuple).items[i], frame, path)),
      );
    if (type.kind !== 'array' || isValueType(type.element)) return encode(type, value, path);
    const words = itemsOf(value as List, path).map((item) =>
      wordFor(type.element, item, frame, path),
    );
    return Bytes.ofWords(type.length === undefined ? [BigInt(words.length), ...words] : words);
  };
  const data = contents();
  const start = path.simplify(frame.memory.load(FREE_POINTER, path));
  frame.memory.write(start, data, path);
  frame.memory.store(FREE_POINTER, path.simplify(add(start, data.length)), path);
  return start;
}

function handle(
  { calls, body, restsOn }: InternalHandler,
  machine: Machine,
  occasion: Occasion,
): Effect | undefined {
  const { path } = machine;
  const frame = machine.frame!.clone();
  const size = calls.inputs.reduce((count, { words }) => count + words, 0);
  const [returnAddress, ...items] = frame.stack.splice(-size - 1);
  // Through IR the first argument lies on top.
  if (!isLegacyCode(contractNamed(calls.contract, occasion.setting.context))) items.reverse();
  const args = calls.inputs.flatMap(({ name, words, type, location }): [string, Value][] => {
    const own = items.splice(0, words);
    if (!name || !type) return [];
    return [
      [
        name,
        location === 'calldata'
          ? valueInCalldata(type, own, machine.frame!, path)
          : valueInMemory(type, own[0], machine.frame!.clone(), path),
      ],
    ];
  });
  const { message } = frame;
  const bindings = {
    ...Object.fromEntries(args),
    [MESSAGE.running]: message.address,
    [MESSAGE.callee]: message.address,
    [MESSAGE.sender]: message.caller,
    [MESSAGE.value]: message.value,
    [MESSAGE.selector]: message.kind === 'call' ? selectorIn(message.data, path) : 0n,
    [MESSAGE.size]: frame.calldata.length,
    [MESSAGE.isStatic]: message.isStatic,
    [MESSAGE.isDelegated]: false,
  };
  path.relyOn(restsOn);
  const { world, notes, answer } = occasion.perform(body, bindings, machine, 'handler');
  if (!answer || answer.outcome === 'run') return undefined;
  if (answer.outcome === 'revert')
    return { notes, next: { kind: 'halt', status: 'revert', output: Bytes.empty } };
  for (const { type, value } of answer.values ?? [])
    frame.stack.push(wordFor(type, value, frame, path));
  return {
    frame,
    world,
    notes,
    jumpsTo: Number(path.constantOf(returnAddress, 'a return address')),
  };
}

export function internalHandlers(occasion: Occasion): Extension {
  const { script, context } = occasion.setting;
  const handlers = script.handlers.filter(
    (handler): handler is InternalHandler => handler.calls.kind === 'internal',
  );
  const handlersIn = (code: Code): InternalHandler[] =>
    handlers.filter(
      ({ calls }) =>
        context.sources.originOf(code)?.bytecode ===
        contractNamed(calls.contract, context)[calls.code],
    );
  if (handlers.length === 0) return {};
  return {
    stopsIn: (code) => new Set(handlersIn(code).map(({ calls }) => calls.start)),
    arrive: [
      attempting('arrive.handled', (_, machine) => {
        const { code, pc } = machine.frame!;
        const handler = handlersIn(code).find(({ calls }) => calls.start === pc);
        return handler && handle(handler, machine, occasion);
      }),
    ],
  };
}
