// A property's steps, run from any state, or from a reachable one where it rests on invariants, sums or ghosts.
import { AMPLE_GAS } from '../chain/chain.ts';
import { fits } from '../chain/words.ts';
import { decode, encodeCall, tupleType } from '../oracle/abi.ts';
import { truth } from '../oracle/operators.ts';
import { contains, definitionsOf, Scope, textOf } from '../oracle/scope.ts';
import { assume, claim, Discard, Unsupported } from '../outcomes.ts';
import { show } from './adversary.ts';
import { describeVariables, drawVariables, startAnywhere, steer } from './any-state.ts';
import { History } from './history.ts';

const MAX_EARLIER_STEPS = 8;

async function startReachable(world, { contract, declared, invariants }) {
  const history = new History(world, contract, invariants);
  await history.deploy(declared);
  for (let left = world.dice.below(MAX_EARLIER_STEPS); left > 0; left--) await history.step();
  world.chain.endTransaction();
  history.assumeAllHoldTheirCode();
  for (const invariant of invariants) assume((await history.brokenLineOf(invariant)) === undefined);
  return history.names;
}

/** A call of `to` that a declared contract's code really makes. The call that brought it out is undone. */
async function callByDeclaredContract(world, to, others) {
  const { state } = world.chain;
  const lines = world.transcript.length;
  const isWanted = (message) =>
    message.to === to && others.includes(message.from) && !message.isStatic && !message.isDelegated;
  for (let tries = 0; tries < 4; tries++) {
    const cause = world.adversary.anyCall(world.dice.pick(others));
    await world.send({ ...cause, from: world.adversary.anySender() });
    const made = world.messages.find(isWanted);
    world.chain.reset(state);
    // What was drawn of the first state on the way stays as it is.
    world.transcript.push(
      ...world.transcript.splice(lines).filter((line) => line.startsWith('slot ')),
    );
    if (made)
      return {
        from: made.from,
        to,
        data: made.data,
        value: made.value,
        says: `the call that ${cause.says} makes`,
      };
  }
  throw new Discard('the declared contracts make no such call');
}

async function partiesOf(world, scope, { account, sender, value }) {
  const to = account ? scope.names[account.name] : world.subject;
  const from = sender ? await scope.value(sender) : world.adversary.anySender();
  assume(!world.accounts.has(from), 'a contract under proof sends only what its code does');
  return { to, from, ...(value && { value: await scope.value(value) }) };
}

async function callAny(world, scope, step) {
  const { adversary, dice } = world;
  const parties = await partiesOf(world, scope, step);
  const others = [...world.accounts.keys()].filter((address) => address !== parties.to);
  const isOpen = !step.sender && !step.value && !step.filter;
  if (isOpen && others.length > 0 && dice.oneIn(3))
    return callByDeclaredContract(world, parties.to, others);
  const isListed = (name) => step.filter.functions.some((listed) => listed.name.name === name);
  const isAllowed = (name) => !step.filter || isListed(name) === (step.filter.kind === 'only');
  return { ...adversary.anyCall(parties.to, isAllowed), ...parties };
}

async function namedCall(world, scope, step) {
  const parties = await partiesOf(world, scope, step);
  const { name, abi } = world.contractAt(parties.to);
  const entries = abi.functions.filter(
    (entry) => entry.name === step.name.name && entry.inputs.length === step.args.length,
  );
  if (entries.length !== 1)
    throw new Unsupported('a step that calls an overload, `receive` or `fallback`');
  const args = await scope.values(step.args);
  const says = `${name}.${step.name.name}(${args.map(show).join(', ')})`;
  return { ...parties, data: encodeCall(entries[0], args), says, outputs: entries[0].outputs };
}

async function runCall(world, scope, step) {
  const { mode = 'call', success, results = [] } = step;
  const speaksOfSuccess = mode === 'must' || mode === 'try';
  const send = async () => {
    const { outputs, ...call } = await (step.kind === 'call' ? namedCall : callAny)(
      world,
      scope,
      step,
    );
    world.maybeWarm();
    return {
      outputs,
      ...(await world.send({
        ...call,
        gas: speaksOfSuccess ? AMPLE_GAS : world.adversary.anyGas(call.data),
      })),
    };
  };
  let result = await send();
  // A call that reverts changes nothing, so the adversary may choose again.
  for (let tries = 1; step.kind === 'callAny' && !result.succeeded && tries < 3; tries++)
    result = await send();
  world.maybeEndTransaction();

  if (speaksOfSuccess) assume(!result.ranOutOfGas || result.neverEnds, 'the gas did not suffice');
  if (mode === 'call') assume(result.succeeded, 'the call reverts');
  if (mode === 'must') claim(result.succeeded, `${textOf(step)} fails`);
  if (mode === 'reverts') claim(!result.succeeded, `${textOf(step)} succeeds`);
  const { events } = world;
  const isBetweenAccesses = (event, i) =>
    event === 'call' && events.indexOf('access') < i && events.lastIndexOf('access') > i;
  scope.names.reentrySafe = truth(!events.some(isBetweenAccesses));
  if (success) scope.names[success.name] = truth(result.succeeded);
  const values =
    result.succeeded && results.length > 0 ? decode(tupleType(result.outputs), result.output) : [];
  for (const [i, { name }] of results.entries())
    scope.names[name] = values[i] ?? (() => assume(false, 'a call has no result'));
}

async function runStep(world, scope, step) {
  switch (step.kind) {
    case 'assume':
      return assume(await scope.holds(step.condition));
    case 'assert':
      return claim(await scope.holds(step.condition), `${textOf(step)} is false`);
    case 'assign':
      scope.names[step.variable.name] = await scope.value(step.value);
      return;
    case 'call':
    case 'callAny':
      return runCall(world, scope, step);
    case 'wait':
      return world.wait(
        step.seconds ? await scope.value(step.seconds) : BigInt(world.dice.below(100_000)),
      );
    case 'snapshot':
      scope.names[`#snapshot ${step.name.name}`] = world.moment;
      return;
    case 'restore': {
      const { state, environment } = scope.names[`#snapshot ${step.name.name}`];
      world.chain.reset(state);
      return world.change(environment);
    }
    case 'forget':
      return;
    default:
      throw new Unsupported(`the step ${step.kind}`);
  }
}

export async function attackProperty(world, statement) {
  const { spec, contract, declared, invariants } = statement;
  const isOverAllKeys = contains(
    spec,
    ({ kind, binders }) => kind === 'quantifier' && binders.some(({ type }) => type),
  );
  const mustBeReachable = invariants.length > 0 || isOverAllKeys || world.ghosts.areRead;
  const isReachable = mustBeReachable || (contract.creation && world.dice.oneIn(4));
  const accounts = isReachable
    ? await startReachable(world, statement)
    : startAnywhere(world, contract, declared);
  const scope = new Scope(world, world.subject, { ...definitionsOf(spec), ...accounts });
  const types = drawVariables(world, spec.declarations, scope.names);

  const assign = (name, value) => {
    if (!types[name]?.bits || !fits(types[name], value)) return false;
    scope.names[name] = value;
    return true;
  };
  for (const step of spec.steps) {
    if (step.kind !== 'assume') break;
    await steer(world, scope, step.condition, assign);
  }
  world.chain.reset(world.chain.state);
  describeVariables(world, scope.names);
  for (const step of spec.steps) await runStep(world, scope, step);
}
