// What a behaviour says of a call that succeeded, and of the data of one that failed.
import { hex, keccak, NO_BYTES, numberOf } from '../chain/words.ts';
import { assume, claim, Discard, Unsupported } from '../outcomes.ts';
import { decode, encodeCall, isDynamic, tupleType } from './abi.ts';
import { isSame } from './operators.ts';
import { isLocation, Place, WHOLE_WORD } from './places.ts';
import { textOf } from './scope.ts';

const BUILT_IN_ERRORS = [
  { name: 'Error', selector: 0x08c379a0n, inputs: [{ type: { kind: 'string' } }] },
  { name: 'Panic', selector: 0x4e487b71n, inputs: [{ type: WHOLE_WORD }] },
];

/** The location that a line under `storage` names. */
export async function locationOf(world, scope, { account, key }) {
  const address = account ? scope.names[account.name] : scope.address;
  const rootOf = (part) =>
    part.kind === 'index' || part.kind === 'member' ? rootOf(part.object) : part;
  const { storage = [], runtime } = world.contractAt(address);
  const isVariable = [...storage, ...runtime.immutables].some(
    ({ name }) => name === rootOf(key).name,
  );
  if (!isVariable) return new Place(address, await scope.value(key), WHOLE_WORD);
  // The first name is the account's variable, whatever else it means. Keys are read as anywhere in the spec.
  const qualified = (part) =>
    part.kind === 'name'
      ? { kind: 'member', object: { kind: 'number', value: address }, member: part }
      : { ...part, object: qualified(part.object) };
  const location = await scope.locate(qualified(key));
  if (!isLocation(location)) throw new Unsupported('a storage line that names no location');
  return location;
}

/** Compares what happened with what a line expects. A new name is bound, and `_` takes anything. */
async function expect(scope, expected, actual, type?) {
  if (expected.kind === 'wildcard') return;
  if (expected.kind === 'name' && scope.names['#final'].delete(expected.name)) {
    scope.names[expected.name] = actual;
    return;
  }
  const value = await scope.value(expected);
  const isPaddedText = type?.kind === 'fixedBytes' && typeof value !== 'bigint';
  const meant = isPaddedText ? numberOf(Buffer.concat([value], type.bits / 8)) : value;
  claim(isSame(meant, actual), `${textOf(expected)} is not what the call gave`);
}

/** Decodes what the code gave out. Data that does not decode breaks the claim. */
function decodeAll(parameters, data, what) {
  try {
    return decode(tupleType(parameters), data);
  } catch (error) {
    claim(!(error instanceof Discard), `${what} does not decode`);
    throw error;
  }
}

async function checkOutput(scope, { returns, returnsRaw }, entry, output) {
  if (returnsRaw) return expect(scope, returnsRaw, output);
  if (!returns) return claim(output.length === 0, 'the call returns data');
  if (returns.items.length !== entry.outputs?.length)
    throw new Unsupported('results that are listed word by word');
  const results = decodeAll(entry.outputs, output, 'the output');
  for (const [i, item] of returns.items.entries())
    await expect(scope, item, results[i], entry.outputs[i].type);
}

/** `lines` are the storage lines, each with its scope. What they do not list must be as before. */
async function checkStorage(world, lines, before, after) {
  const mayChange = new Map();
  for (const { scope, line } of lines.filter((listed) => listed.line.after)) {
    const location = await locationOf(world, scope, line);
    const key = `${location.address} ${location.slot}`;
    if (location instanceof Place) mayChange.set(key, (mayChange.get(key) ?? 0n) | location.mask);
    await expect(scope, line.after, location.read(after), location.type);
  }
  for (const [address, slot] of after
    .keysOf('slot')
    .filter(([account]) => world.accounts.has(account))) {
    const changed = before.slot(address, slot) ^ after.slot(address, slot);
    claim(
      (changed & ~(mayChange.get(`${address} ${slot}`) ?? 0n)) === 0n,
      `slot ${hex(slot)} of ${hex(address)} changes`,
    );
  }
}

async function checkBalances(scope, { balances }, before, after) {
  const mayChange = new Set();
  for (const line of balances.filter((listed) => listed.after)) {
    const address = line.account ? scope.names[line.account.name] : scope.address;
    mayChange.add(address);
    await expect(scope, line.after, after.balance(address));
  }
  for (const [address] of after.keysOf('balance'))
    claim(
      mayChange.has(address) || before.balance(address) === after.balance(address),
      `the balance of ${hex(address)} changes`,
    );
}

async function expectedEvents(scope, lines) {
  const events = [];
  for (let line of lines) {
    while (line.kind === 'conditional')
      line = (await scope.holds(line.condition)) ? line.ifTrue : line.ifFalse;
    if (line.name !== 'nothing') events.push(line);
  }
  return events;
}

async function checkLogs(world, scope, lines, logs) {
  const events = await expectedEvents(scope, lines);
  claim(events.length === logs.length, `there are ${logs.length} logs`);
  for (const [i, { callee, args }] of events.entries()) {
    const [emitter, topics, data] = logs[i];
    const address = callee.object ? await scope.value(callee.object) : scope.address;
    const { name } = callee.member ?? callee;
    const event = world
      .contractAt(address)
      .abi.events.find((entry) => entry.name === name && entry.inputs.length === args.length);
    if (
      event?.topic === undefined ||
      event.inputs.some(({ indexed, type }) => indexed && isDynamic(type))
    )
      throw new Unsupported('an anonymous event, or a hashed topic');
    claim(
      numberOf(emitter) === address && numberOf(topics[0]) === keccak(Buffer.from(event.signature)),
      `log ${i} is no ${name}`,
    );
    const [inTopics, inData] = [true, false].map((isIndexed) =>
      event.inputs.filter(({ indexed = false }) => indexed === isIndexed),
    );
    const values = [
      ...decodeAll(inTopics, Buffer.concat(topics.slice(1)), name),
      ...decodeAll(inData, data, name),
    ];
    for (const [position, input] of [...inTopics, ...inData].entries())
      await expect(scope, args[event.inputs.indexOf(input)], values[position], input.type);
  }
}

async function checkGas(scope, { kind, cost }, gasUsed) {
  if (kind === 'rewrite') throw new Unsupported('the gas that is left');
  const expected = await scope.value(cost);
  claim(
    kind === 'exact' ? gasUsed === expected : gasUsed <= expected,
    `the call uses ${gasUsed} gas`,
  );
}

/** `scope` reads the state before the call. */
export async function checkEffects(world, scope, { spec, entry, storageLines, result }) {
  const after = world.chain.state;
  if (entry.name !== 'constructor') await checkOutput(scope, spec, entry, result.output);
  await checkStorage(world, storageLines, scope.state, after);
  await checkBalances(scope, spec, scope.state, after);
  if (spec.emits) await checkLogs(world, scope, spec.emits.events, result.logs);
  if (spec.gas) await checkGas(scope, spec.gas, result.gasUsed);
  for (const line of spec.postconditions)
    claim(await scope.holds(line), `${textOf(line)} is false`);
}

async function revertDataOf(world, scope, reason) {
  if (reason.name === 'nothing') return NO_BYTES;
  if (reason.kind === 'string') return encodeCall(BUILT_IN_ERRORS[0], [reason.bytes]);
  const errors = [
    ...BUILT_IN_ERRORS,
    ...[...world.accounts.values()].flatMap(({ abi }) => abi.errors),
  ];
  const error = errors.find(
    ({ name, inputs }) => name === reason.callee?.name && inputs.length === reason.args.length,
  );
  if (!error) throw new Unsupported('a reason that is no error of a declared contract');
  assume(!reason.args.some(({ kind }) => kind === 'wildcard'), 'a reason is left open');
  return encodeCall(error, await scope.values(reason.args));
}

export async function checkReason(world, scope, { reverts }, output) {
  for (const { condition, reason } of reverts) {
    if (condition && !(await scope.holds(condition))) continue;
    return claim(
      output.equals(await revertDataOf(world, scope, reason)),
      `the reason is ${hex(output)}, not ${textOf(reason)}`,
    );
  }
}
