// A start in any state: storage is drawn as it is read, and then bent to meet the statement's equalities.
import { hex } from '../chain/words.ts';
import { isBytes, typeNamed } from '../oracle/abi.ts';
import { Immutable, isLocation, Place, slotsOf, WHOLE_WORD } from '../oracle/places.ts';
import { Discard, Unsupported } from '../outcomes.ts';
import { PEOPLE, show } from './adversary.ts';

const FIRST_ADDRESS = 0xc0de00n;
const hasLength = (type) => isBytes(type) || (type.kind === 'array' && type.length === undefined);

function holdsLength(type, depth = 0) {
  if (depth > 8 || hasLength(type)) return true;
  const parts =
    type.members?.map((member) => member.type) ?? [type.value ?? type.element].filter(Boolean);
  return parts.some((part) => holdsLength(part, depth + 1));
}

/** Arrays stay short and strings empty: a longer one may be out of reach, and is then no counterexample. */
function drawSlot({ dictionary }, contract, slot, hint) {
  const fields = contract.storage ?? [];
  const atRoot = fields.filter(
    (field) => field.slot === slot && slotsOf(field.type) === 1n && field.type.kind !== 'struct',
  );
  const known = atRoot.length > 0 ? atRoot : [hint].filter(Boolean);
  if (known.length === 0) {
    const mayBeLength = fields.some(({ type }) =>
      holdsLength(type.value ?? type.element ?? (type.members ? type : WHOLE_WORD)),
    );
    return mayBeLength ? 2n * dictionary.draw({ kind: 'bool' }) : dictionary.draw(WHOLE_WORD);
  }
  let word = 0n;
  for (const { type, offset } of known) {
    const drawn = type.kind === 'array' && hasLength(type) ? { kind: 'length', bits: 256 } : type;
    if ('bits' in drawn)
      word |=
        (dictionary.draw(drawn) << BigInt(8 * offset)) & new Place(0n, slot, drawn, offset).mask;
  }
  return word;
}

function install(world, contract) {
  if (contract.runtime.links.length > 0) throw new Unsupported('a linked library');
  const { chain, dictionary } = world;
  const address = FIRST_ADDRESS + BigInt(world.accounts.size);
  chain.state = chain.state
    .with(['code', address], contract.runtime.bytes)
    .with(['nonce', address], 1n);
  chain.state = chain.state.credited(address, dictionary.ether());
  world.declare(address, contract);
  for (const { type, offsets } of contract.runtime.immutables)
    chain.state = new Immutable(address, type, offsets).written(chain.state, dictionary.draw(type));
  return address;
}

/**
 * Installs the subject, unless it is yet to be created at `futureAddress`, and gives the declared accounts by name. Accounts
 * that hold the same contract sometimes coincide.
 */
export function startAnywhere(world, contract, declared, futureAddress?) {
  const drawn = new Map();
  const installed = new Map();
  world.drawSlot = (address, slot, hint) => {
    if (!installed.has(address)) return 0n;
    const key = `slot ${hex(slot)} of ${hex(address)}`;
    if (!drawn.has(key)) {
      drawn.set(key, drawSlot(world, installed.get(address), slot, hint));
      if (drawn.get(key) !== 0n) world.transcript.push(`${key} starts as ${hex(drawn.get(key))}`);
    }
    return drawn.get(key);
  };
  const accountWith = (code) => {
    const twins = [...installed.keys()].filter((address) => installed.get(address) === code);
    const address =
      twins.length > 0 && world.dice.oneIn(6) ? world.dice.pick(twins) : install(world, code);
    installed.set(address, code);
    return address;
  };
  world.subject = futureAddress ?? accountWith(contract);
  if (futureAddress) world.declare(futureAddress, contract);
  const codeless = () =>
    world.dictionary.addresses.filter(
      (address) => world.chain.state.code(address).length === 0 && address > 0n,
    );
  const anyPerson = () => world.dice.pick([...PEOPLE, ...codeless()]);
  return Object.fromEntries(
    declared.map(({ name, holds }) => [name, holds ? accountWith(holds) : anyPerson()]),
  );
}

/** Draws the variables that are not accounts, and gives their types. */
export function drawVariables(world, declarations, names) {
  const types = {};
  for (const { variable, type } of declarations.filter((declaration) => !declaration.type.holds)) {
    types[variable.name] = typeNamed(type);
    if (!types[variable.name]) throw new Unsupported(`the type ${type.name}`);
    names[variable.name] = world.dictionary.draw(types[variable.name]);
  }
  return types;
}

export function describeVariables(world, names) {
  const values = Object.entries(names).filter(([, value]) => typeof value !== 'function');
  if (values.length > 0)
    world.transcript.push(
      `with ${values.map(([name, value]) => `${name} = ${show(value)}`).join(', ')}`,
    );
}

export function overwrite(world, location, value) {
  world.chain.state = location.written(world.chain.state, value);
  const where =
    location instanceof Place
      ? `slot ${hex(location.slot)}, byte ${location.offset},`
      : 'an immutable';
  world.transcript.push(`${where} of ${hex(location.address)} is set to ${show(value)}`);
}

/**
 * Tries to make a condition true, by assigning to one side of an equality. `assign(name, value)` says whether it could set a
 * variable. This only raises the odds: the condition is evaluated again afterwards.
 */
export async function steer(world, scope, condition, assign) {
  const { operator, left, right } = condition;
  if (operator === 'and' || operator === 'or') {
    for (const part of operator === 'and' ? [left, right] : [world.dice.pick([left, right])])
      await steer(world, scope, part, assign);
    return;
  }
  if (!['==', '<=', '>='].includes(operator)) return;
  try {
    if (await scope.holds(condition)) return;
    for (const [side, other] of [
      [left, right],
      [right, left],
    ]) {
      const value = await scope.value(other);
      if (side.kind === 'name' && assign(side.name, value)) return;
      const location = await scope.locate(side);
      const isLongArray = location.type?.kind === 'length' && value > 64n;
      if (world.isArbitrary && isLocation(location) && !isLongArray)
        return overwrite(world, location, value);
    }
  } catch (error) {
    if (!(error instanceof Discard)) throw error;
  }
}
