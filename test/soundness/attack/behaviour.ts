// A behaviour's call, from any state that meets its conditions.
import { AMPLE_GAS } from '../chain/chain.ts';
import { fits } from '../chain/words.ts';
import { encodeCall, typeNamed } from '../oracle/abi.ts';
import { checkEffects, checkReason, locationOf } from '../oracle/effects.ts';
import { createdAddress, isSame } from '../oracle/operators.ts';
import { variableOf, WHOLE_WORD } from '../oracle/places.ts';
import { definitionsOf, mentions, Scope } from '../oracle/scope.ts';
import { assume, claim, Discard, Unsupported } from '../outcomes.ts';
import { PEOPLE, show } from './adversary.ts';
import { describeVariables, drawVariables, overwrite, startAnywhere, steer } from './any-state.ts';

const ADDRESS = { kind: 'address', bits: 160 };
const ENVIRONMENT_WORDS = ['TIME', 'BLOCK_NUMBER', 'VChainId'];

function entryOf({ abi }, { interface: face }) {
  if (!face || face.isInternal) throw new Unsupported('an internal function or a stretch of code');
  const { name } = face.name;
  if (name === 'receive') return { name, inputs: [], mutability: 'payable' };
  if (name === 'constructor') return { name, inputs: abi.constructorInputs };
  if (name === 'fallback') throw new Unsupported('a behaviour of the fallback');
  const isMeant = ({ type }, i) =>
    [undefined, type.kind].includes(typeNamed(face.parameters[i].type)?.kind);
  const entries = abi.functions.filter(
    (entry) =>
      entry.name === name &&
      entry.inputs.length === face.parameters.length &&
      entry.inputs.every(isMeant),
  );
  if (entries.length !== 1) throw new Unsupported('overloads that differ only in width');
  return entries[0];
}

/** The storage of a new account starts empty, so there a line gives the final value. */
function storageLinesOf({ storage }, isConstructor) {
  return storage.flatMap(({ account, creates, entries }) => {
    const isNew = creates || (isConstructor && !account);
    const asFinal = ({ before, after = before }) => ({ before: { kind: 'wildcard' }, after });
    return entries.map((line) => ({ ...line, account, ...(isNew && asFinal(line)) }));
  });
}

/** A behaviour's variables, and the state in which its call starts. */
class Start {
  readonly scope: Scope;
  readonly lines;
  finalNames: Set<string>;
  private readonly types;
  /** The accounts that must have no code yet, with the contracts that the call puts there. */
  private readonly codeless;
  private readonly binding = new Set();

  constructor(
    private readonly world,
    { spec, contract, declared },
    entry,
  ) {
    const { dictionary, dice } = world;
    const isCreated = ({ name }) =>
      spec.storage.some(({ creates, account }) => creates && account.name === name);
    this.codeless = declared.filter((account) => isCreated(account) || !account.holds);
    const present = declared.map((account) =>
      isCreated(account) ? { name: account.name } : account,
    );
    const deployer = entry.name === 'constructor' ? dice.pick(PEOPLE) : undefined;
    const accounts = startAnywhere(
      world,
      contract,
      present,
      deployer && createdAddress(deployer, 0n),
    );
    this.scope = new Scope(world, world.subject, definitionsOf(spec));
    const { names } = this.scope;

    this.types = {
      ...drawVariables(world, spec.declarations, names),
      CALLER_ID: ADDRESS,
      VCallValue: { kind: 'uint', bits: 96 },
    };
    for (const [i, { name }] of spec.interface.parameters.entries()) {
      this.types[name?.name ?? `#${i}`] = entry.inputs[i].type;
      names[name?.name ?? `#${i}`] = dictionary.draw(entry.inputs[i].type);
    }
    for (const { name } of declared) delete this.types[name];
    for (const { name } of this.codeless) this.types[name] = ADDRESS;
    Object.assign(names, accounts, {
      CALLER_ID: deployer ?? dictionary.draw(ADDRESS),
      VCallValue: dictionary.ether(),
    });
    if (deployer) delete this.types.CALLER_ID;
    if (dice.oneIn(2))
      world.change(
        Object.fromEntries(ENVIRONMENT_WORDS.map((name) => [name, dictionary.draw(WHOLE_WORD)])),
      );

    this.lines = storageLinesOf(spec, deployer !== undefined);
    this.bindNewNames(spec);
  }

  private isNew({ kind, name }) {
    return (
      kind === 'name' &&
      !this.scope.knows(name) &&
      !variableOf(this.world.contractAt(this.scope.address), 0n, name)
    );
  }

  private bindNewNames(spec) {
    const { names } = this.scope;
    const bind = (line, meaning) => {
      if (!this.isNew(line.before)) return;
      names[line.before.name] = meaning;
      this.binding.add(line);
    };
    for (const line of this.lines) bind(line, (scope) => locationOf(this.world, scope, line));
    for (const line of spec.balances)
      bind(line, (scope) => scope.state.balance(this.accountOf(line)));
    const results = [
      ...[...this.lines, ...spec.balances].flatMap(({ after }) => after ?? []),
      ...(spec.returns?.items ?? []),
    ];
    const isLeftOpen = ({ kind, name }) =>
      kind === 'name' &&
      spec.declarations.some(({ variable }) => variable.name === name) &&
      mentions(spec.postconditions, name);
    if (results.some(isLeftOpen)) throw new Unsupported('a declared name for a final value');
    this.finalNames = new Set(
      results.filter((result) => this.isNew(result)).map(({ name }) => name),
    );
  }

  private accountOf = ({ account }) =>
    account ? this.scope.names[account.name] : this.scope.address;
  private isConstraint = (line) => line.before.kind !== 'wildcard' && !this.binding.has(line);

  /** Bends the state and the variables towards the conditions. The `iff` lines are sometimes left alone, for the fail claim. */
  async steer(spec) {
    const { world, scope, types } = this;
    const assign = (name, value) => {
      if (!types[name]?.bits || !fits(types[name], value)) return false;
      scope.names[name] = value;
      return true;
    };
    const wanted = (spec.iff ?? [])
      .filter(() => !world.dice.oneIn(8))
      .map(({ expression }) => expression);
    for (const condition of [...spec.assumptions, ...wanted, ...spec.assumptions])
      await steer(world, scope, condition, assign);
    for (const { name, holds } of this.codeless)
      if (holds) world.accounts.set(scope.names[name], holds);
    for (const line of this.lines.filter(this.isConstraint)) {
      if (line.binders.length > 0) throw new Unsupported('a condition on all keys');
      overwrite(world, await locationOf(world, scope, line), await scope.value(line.before));
    }
    // On entry the contract already holds the call's value.
    world.chain.state = world.chain.state.credited(scope.address, scope.names.VCallValue);
  }

  async assumeConditions(spec) {
    const { world, scope } = this;
    for (const { name } of this.codeless)
      assume(scope.names[name] > 0x100n && scope.state.code(scope.names[name]).length === 0);
    for (const line of this.lines.filter(
      ({ binders, before }) => binders.length === 0 && before.kind !== 'wildcard',
    )) {
      const stored = scope.read(await locationOf(world, scope, line));
      assume(isSame(stored, await scope.value(line.before)));
    }
    for (const line of spec.balances.filter(this.isConstraint))
      assume(scope.state.balance(this.accountOf(line)) === (await scope.value(line.before)));
    for (const line of spec.assumptions) assume(await scope.holds(line));
  }
}

/** The lines guard each other, so one that is false settles it even if another is undefined. */
async function meetsIff(scope, { iff = [], kind }) {
  let undefinedLine;
  for (const { expression, range } of iff) {
    try {
      const value = await scope.value(expression);
      if (range ? !fits(typeNamed(range), value) : value === 0n) return false;
    } catch (error) {
      if (!(error instanceof Discard)) throw error;
      undefinedLine = error;
    }
  }
  if (undefinedLine) throw undefinedLine;
  return kind === 'behaviour' || iff.length > 0;
}

export async function attackBehaviour(world, statement) {
  const { spec, contract } = statement;
  const { chain, adversary, dice } = world;
  if (mentions(spec, 'VGas', 'VCallDepth')) throw new Unsupported('a condition on gas or depth');
  const entry = entryOf(contract, spec);
  const start = new Start(world, statement, entry);
  await start.steer(spec);
  await start.assumeConditions(spec);
  const scope = start.scope.at(world.moment).with({ '#final': start.finalNames });
  const mustSucceed = await meetsIff(scope, spec);
  assume(!mustSucceed || spec.kind === 'behaviour', 'a `failure` claims nothing here');
  describeVariables(world, start.scope.names);

  const { CALLER_ID: from, VCallValue: value } = scope.names;
  const args = spec.interface.parameters.map(({ name }, i) => scope.names[name?.name ?? `#${i}`]);
  const isOdd = entry.selector !== undefined && !spec.gas && dice.oneIn(3);
  const { data, mayBeRefused } = isOdd
    ? adversary.oddEncoding(entry, args)
    : { data: encodeCall(entry, args) };
  const gas = mustSucceed ? AMPLE_GAS : adversary.anyGas(data);
  chain.reset(chain.state.credited(world.subject, -value).credited(from, value));
  if (!spec.gas) world.maybeWarm();
  const says = `${contract.name}.${entry.name}(${args.map(show).join(', ')})`;
  const message =
    entry.name === 'constructor'
      ? { data: Buffer.concat([contract.creation.bytes, data]) }
      : { to: world.subject, data };
  const result = await world.send({ ...message, from, value, gas, says });

  if (!mustSucceed) claim(!result.succeeded, 'the call succeeds, though it is said to fail');
  assume(!result.ranOutOfGas || result.neverEnds, 'the gas did not suffice');
  assume(result.succeeded || !mayBeRefused, 'the decoder may have refused the encoding');
  if (!mustSucceed)
    return gas === AMPLE_GAS ? checkReason(world, scope, spec, result.output) : undefined;
  claim(
    result.succeeded,
    result.neverEnds ? 'the call never ends' : 'the call fails, though it is said to succeed',
  );
  const storageLines = [];
  for (const line of start.lines)
    for (const instance of line.binders.length > 0 ? await scope.instances(line.binders) : [scope])
      storageLines.push({ scope: instance, line });
  return checkEffects(world, scope, { spec, entry, storageLines, result });
}
