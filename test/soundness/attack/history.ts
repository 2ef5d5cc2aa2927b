// States that can really be reached: a deployment and then calls, within what the `assuming` lines allow.
import { numberOf } from '../chain/words.ts';
import { decode, encodeCall, tupleType } from '../oracle/abi.ts';
import { createdAddress } from '../oracle/operators.ts';
import { definitionsOf, mentions, Scope, textOf } from '../oracle/scope.ts';
import { assume, Unsupported } from '../outcomes.ts';
import { PEOPLE, show } from './adversary.ts';

const speaksOfCall = (line) => mentions(line, 'CALLER_ID', 'VCallValue');

export class History {
  /** The declared accounts, by name. */
  readonly names = {};
  private isDeployed = false;

  /** `invariants` are the statement, if it is one, and all that it uses. */
  constructor(
    private readonly world,
    private readonly contract,
    private readonly invariants,
  ) {
    world.admit = (message) => this.admit(message);
  }

  async deploy(declared) {
    const { world, contract } = this;
    for (const { name, holds } of declared)
      this.names[name] = holds ? await this.construct(holds) : world.dice.pick(PEOPLE);
    const earlier = new Set(world.accounts.keys());
    const mayUseFactory =
      earlier.size > 0 &&
      this.assumptionsOn(contract, 'constructor').length === 0 &&
      world.dice.oneIn(3);
    world.subject =
      (mayUseFactory && (await this.fromFactory(earlier))) || (await this.construct(contract));
    // The constructor may have created a declared account.
    for (const { name, holds } of declared.filter((account) => account.holds)) {
      const created = world.holdersOf(holds).filter((address) => !world.accounts.has(address));
      if (created.length === 0) continue;
      world.accounts.delete(this.names[name]);
      this.names[name] = world.dice.pick(created);
      world.declare(this.names[name], holds);
    }
    world.chain.endTransaction();
    this.isDeployed = true;
    this.assumeAllHoldTheirCode();
    await this.assumeStandingLines();
  }

  /** Where a statement starts, each declared account holds its code. One may lose it later. */
  assumeAllHoldTheirCode() {
    for (const [address, contract] of this.world.accounts)
      assume(this.world.holds(address, contract), 'a contract is gone');
  }

  /** A call, time passing, or forced ether. */
  async step() {
    const { world } = this;
    const { dice, adversary } = world;
    if (dice.oneIn(8)) world.wait(BigInt(dice.pick([1, 12, 1000, 1_000_000])));
    else if (dice.oneIn(20)) world.forceEther(dice.pick([...world.accounts.keys()]));
    else {
      const call = adversary.anyCall();
      world.maybeWarm();
      await world.send({ ...call, from: adversary.anySender(), gas: adversary.anyGas(call.data) });
      world.maybeEndTransaction();
    }
    await this.assumeStandingLines();
  }

  /** The first line of the invariant that is false now, with the values of its variables. */
  async brokenLineOf(invariant) {
    for (const scope of await this.scopesOf(invariant))
      for (const line of invariant.holds) {
        if (await scope.holds(line)) continue;
        const values = invariant.declarations.map(
          ({ variable: { name } }) => `${name} = ${show(scope.names[name])}`,
        );
        return `${textOf(line)} is false${values.length > 0 ? ` for ${values.join(', ')}` : ''}`;
      }
    return undefined;
  }

  private isAbout = (invariant, contract) =>
    this.world.target.contractNamed(invariant.contract) === contract;

  private accountsOf(invariant) {
    const { accounts, subject } = this.world;
    if (this.isAbout(invariant, this.contract)) return [subject];
    return [...accounts.keys()].filter((address) => this.isAbout(invariant, accounts.get(address)));
  }

  private async scopesOf(invariant, addresses = this.accountsOf(invariant)) {
    const variables = invariant.declarations.filter(({ type }) => !type.holds);
    const scopes = [];
    for (const address of addresses) {
      const scope = new Scope(this.world, address, { ...definitionsOf(invariant), ...this.names });
      scopes.push(...(await scope.instances(variables)));
    }
    return scopes;
  }

  private async assumeLines(invariant, lines, addresses, names = {}) {
    if (lines.length === 0) return;
    for (const scope of await this.scopesOf(invariant, addresses))
      for (const line of lines)
        assume(await scope.with(names).holds(line), 'an `assuming` line is broken');
  }

  private async assumeStandingLines() {
    for (const invariant of this.invariants) {
      const lines = invariant.assumptions.filter((line) => !speaksOfCall(line));
      await this.assumeLines(invariant, lines, this.accountsOf(invariant));
    }
  }

  private assumptionsOn(contract, name) {
    return this.invariants
      .filter((invariant) => this.isAbout(invariant, contract))
      .flatMap((invariant) =>
        invariant.functionAssumptions.map((assumption) => ({ invariant, ...assumption })),
      )
      .filter((assumption) => assumption.name.name === name);
  }

  private async assumeOfCall(contract, name, { from, to, value }, argumentsOf) {
    const parties = { CALLER_ID: from, VCallValue: value };
    for (const invariant of this.invariants.filter((used) => this.isAbout(used, contract)))
      await this.assumeLines(invariant, invariant.assumptions.filter(speaksOfCall), [to], parties);
    for (const { invariant, parameters, conditions } of this.assumptionsOn(contract, name)) {
      const args = argumentsOf();
      const named = Object.fromEntries(
        parameters.map((parameter, i) => [parameter.name?.name, args[i]]),
      );
      await this.assumeLines(invariant, conditions, [to], { ...parties, ...named });
    }
  }

  private async admit(message) {
    const { accounts } = this.world;
    const contract = accounts.get(message.to);
    if (!contract) return;
    if (this.isDeployed) await this.assumeStandingLines();
    // What another contract's invariant assumes binds the outside only. That the contracts under proof keep to it is claimed.
    if (contract !== this.contract && accounts.has(message.from)) return;
    const selector = message.data.length >= 4 ? numberOf(message.data.subarray(0, 4)) : undefined;
    const entry = contract.abi.functions.find((candidate) => candidate.selector === selector);
    const argumentsOf = () =>
      entry ? decode(tupleType(entry.inputs), message.data.subarray(4)) : [];
    for (const name of entry ? [entry.name] : ['fallback', 'receive'])
      await this.assumeOfCall(contract, name, message, argumentsOf);
  }

  private async construct(contract) {
    const { world } = this;
    const { creation, abi, name } = contract;
    if (!creation || creation.links.length > 0)
      throw new Unsupported('a contract that cannot be deployed alone');
    const [from, inputs] = [world.adversary.anySender(), abi.constructorInputs];
    const declared = Object.values(this.names);
    const isWired = (type) =>
      type.kind === 'address' && declared.length > 0 && !world.dice.oneIn(5);
    const args = inputs.map(({ type }) =>
      isWired(type) ? world.dice.pick(declared) : world.dictionary.draw(type),
    );
    const address = createdAddress(from, world.chain.state.nonce(from));
    world.accounts.set(address, contract);
    if (world.dice.oneIn(8)) world.forceEther(address);
    await this.assumeOfCall(contract, 'constructor', { from, to: address, value: 0n }, () => args);
    const data = Buffer.concat([creation.bytes, encodeCall({ inputs }, args)]);
    const { succeeded } = await world.send({
      from,
      data,
      says: `new ${name}(${args.map(show).join(', ')})`,
    });
    assume(succeeded, 'the constructor reverts');
    world.declare(address, contract);
    return address;
  }

  /** Calls the declared accounts, in the hope that one of them creates the contract. */
  private async fromFactory(earlier) {
    const { world, contract } = this;
    await world.send({ ...world.adversary.anyCall(), from: world.adversary.anySender() });
    const address = world.holdersOf(contract).find((holder) => !earlier.has(holder));
    if (address) world.declare(address, contract);
    return address;
  }
}
