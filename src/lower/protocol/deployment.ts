// The state after the constructor, with any arguments and any deployer.
import { InputError } from '../../base/input-error.ts';
import { boundedLength, encode, tupleOf, tupleType } from '../../contract/abi-encoding.ts';
import { sameCodeButMetadata } from '../../contract/bytecode.ts';
import type { Contract } from '../../contract/contract.ts';
import { linkedBytes, type Linking, runtimeCode } from '../../contract/deployed-code.ts';
import { fromWord, toWord, type Value } from '../../contract/values.ts';
import {
  type Account,
  Bytes,
  Code,
  CREATES,
  type Creation,
  findAccount,
  InfeasiblePath,
  type Machine,
  mayRun,
  newAccount,
  NONE_OPEN,
  type Path,
  PROVED,
  SENDS_MESSAGES,
  STANDING,
  STATED,
  Store,
  Stuck,
  type Transition,
  unknownCodeSize,
  withAccount,
  type World,
} from '../../kernel/evm/index.ts';
import type { ClaimPath, Stage } from '../../kernel/proof/index.ts';
import { and, eq, flag, type Int, ne, not, sub } from '../../kernel/term/index.ts';
import { SELF } from '../../spec/expression.ts';
import { ghostsUpdatedBy } from '../../spec/protocol.ts';
import { anyCreationArguments } from '../any-calldata.ts';
import { ACCT_ID, unknownEnvironment } from '../environment.ts';
import { type Party, type Scene, storageName, transientName } from '../scene.ts';
import { unknownStorage } from '../side-goals/short-arrays.ts';
import {
  anyArguments,
  anyRequest,
  anySender,
  anyValue,
  entriesOf,
  isAnyParty,
  refuseDestruction,
  type Request,
  send,
} from './calls.ts';
import { assumeOfCall, assumeStanding } from './conditions.ts';
import { decodeAll } from './functions.ts';
import { withInitialGhosts, withUnknownGhosts } from './ghost-values.ts';
import { assumeInvariants, type Moment } from './hypotheses.ts';
import type { Reentry } from './semantics.ts';
import {
  addressOf,
  afterAnything,
  afterTransaction,
  contractOf,
  type ContractParty,
  newScene,
  oneOf,
  type Setting,
  type State,
  stateOf,
} from './state.ts';
import { tellStart } from './story.ts';

/** What becomes of the runs that deploy the contract. */
export interface Deployed {
  /**
   * The outermost call is over. If it was made by unknown code that a declared contract has called,
   * that is `during calls`.
   */
  done(state: State, moment: Moment, path: ClaimPath): Stage | undefined;
  /** The contract holds its code, and the call that has deployed it calls unknown code. */
  leaves?(state: State, path: ClaimPath): void;
  /** Hears that the contract may be called during that call. */
  onReentry?(): void;
}

/** Whether the code is the contract's, with some value of its type for each immutable. */
function isCodeOf(contract: Contract, code: Code, name: string, scene: Scene, path: Path): boolean {
  if (code.size !== BigInt(contract.runtime.bytes.length)) return false;
  const own: Linking = {
    ...scene.linkingIn(code, name, contract, path),
    immutable: ({ type, offsets }) =>
      toWord(type, fromWord(type, code.bytes.load(BigInt(offsets[0]), path))),
  };
  return path.holds(linkedBytes(contract, contract.runtime, own).equals(code.bytes, path));
}

/**
 * A proof covers any bytes after the creation code; a counterexample is sought among well-formed
 * encodings.
 */
export function creationOf(
  party: ContractParty,
  scene: Scene,
  { plan, purpose }: Setting,
  path: ClaimPath,
): Request {
  const { contract, name, implementation } = party;
  if (!contract.creation)
    throw new InputError(`the creation code of ${contract.name} is not at hand`, plan.contractSpan);
  const [inputs, label] = [
    contract.abi.constructorInputs,
    name === SELF ? 'the constructor' : `the constructor of ${name}`,
  ];
  const code = linkedBytes(contract, contract.creation, scene.linking(name));
  const common = {
    party,
    label,
    isCreation: true,
    inputs,
    sender: anySender(label),
    value: anyValue(label),
  };
  const logicAt =
    implementation === undefined ? -1 : inputs.findIndex(({ type }) => type.kind === 'address');
  if (purpose === 'proving' && logicAt < 0) {
    const encoded = anyCreationArguments(party, label, path);
    return {
      ...common,
      data: Bytes.concat(code, encoded),
      args: () => decodeAll(inputs, encoded, path).items,
    };
  }
  const args = anyArguments(inputs, label).map((arg, i) => (i === logicAt ? implementation! : arg));
  return {
    ...common,
    data: Bytes.concat(
      code,
      encode(tupleType(inputs), tupleOf(args), path, purpose === 'proving' ? 'any' : boundedLength),
    ),
    args: () => args,
  };
}

const startsWithCreationOf = ({ creation }: Contract, code: Uint8Array): boolean =>
  creation !== undefined &&
  sameCodeButMetadata(code.subarray(0, creation.bytes.length), creation.bytes);

interface Declared {
  readonly name: string;
  readonly contract: Contract | undefined;
}

/** A declared contract, in whose call or constructor the spec's contract comes into being. */
interface Factory {
  readonly name: string;
  readonly isUnderConstruction: boolean;
}

/**
 * A search for a counterexample leaves out the contracts that could deploy only by way of unknown
 * code.
 */
function factoriesAmong(accounts: readonly Declared[], { purpose }: Setting): Factory[] {
  const opcodes = purpose === 'refuting' ? CREATES : SENDS_MESSAGES;
  return accounts.flatMap(({ name, contract }) => [
    ...(contract && mayRun(contract.runtime.bytes, opcodes)
      ? [{ name, isUnderConstruction: false }]
      : []),
    ...(contract?.creation && mayRun(contract.creation.bytes, opcodes)
      ? [{ name, isUnderConstruction: true }]
      : []),
  ]);
}

/** One way for the accounts of a spec to come together. It is made anew on each path. */
class Deployment {
  private readonly scene: Scene;
  /** The declared accounts that come into being with the spec's contract. */
  private readonly created: readonly Declared[];
  private readonly factory: Factory | undefined;
  private readonly self: ContractParty;
  private readonly others: readonly Party[];
  /** Where some path has run other creation code than that of a declared account's contract. */
  private readonly foreignCreations: { readonly name: string; readonly address: Int }[] = [];

  constructor(
    private readonly setting: Setting,
    private readonly isFromScratch: boolean,
    private readonly deployed: Deployed,
    path: ClaimPath,
  ) {
    const { plan } = setting;
    const accounts = plan.accounts.map((account) => ({
      name: account.name,
      contract: contractOf(account, path),
    }));
    this.scene = newScene(setting, path);
    this.created = accounts.filter(
      ({ name, contract }) => contract && path.decide(flag(`#${name} is created`)),
    );
    const earlier = accounts.filter((account) => !this.created.includes(account));
    this.factory = oneOf([undefined, ...factoriesAmong(earlier, setting)], 'deployer', path);
    this.self = this.scene.party(SELF, ACCT_ID, plan.contract, true) as ContractParty;
    this.others = earlier.map(({ name, contract }) =>
      this.scene.party(name, addressOf(name), contract, this.isFuture(name, contract)),
    );
  }

  private isFuture(name: string, contract: Contract | undefined): boolean {
    const isUnderConstruction = this.factory?.name === name && this.factory.isUnderConstruction;
    return contract !== undefined && (this.isFromScratch || isUnderConstruction);
  }

  start(path: ClaimPath): Stage {
    const { setting, scene, self, others, factory } = this;
    const host = others.find(({ name }) => name === factory?.name) as ContractParty | undefined;
    const future = others.filter((party): party is ContractParty =>
      this.isFuture(party.name, party.contract),
    );
    const first = future.filter((party) => party !== host || !factory!.isUnderConstruction);
    const last = (): Request => {
      if (!host || factory!.isUnderConstruction)
        return creationOf(host ?? self, scene, setting, path);
      return anyRequest(
        oneOf(entriesOf(host), 'entry of the deployer', path),
        'the call that deploys',
        setting,
        path,
      );
    };
    const requests = [...first.map((party) => creationOf(party, scene, setting, path)), last()];
    // Linked libraries are accounts of the first state, whoever deploys the contract.
    linkedBytes(self.contract, self.contract.creation!, scene.linking(SELF));
    for (const { name, contract } of this.created)
      linkedBytes(contract!, contract!.runtime, scene.linking(name, contract));
    const world = [self, ...future].reduce(
      (known, { index }) => withInitialGhosts(known, index),
      scene.world,
    );
    const state: State = {
      world,
      environment: unknownEnvironment(),
      parties: [self, ...others],
      opened: NONE_OPEN,
    };
    const mayBeDuringCalls =
      !this.isFromScratch &&
      setting.assumed.some(({ duringCalls }) => duringCalls) &&
      others.some(({ contract }) => contract);
    const moment = oneOf<Moment>(
      mayBeDuringCalls ? ['between calls', 'during calls'] : ['between calls'],
      'moment of deployment',
      path,
    );
    tellStart(state, setting, path);
    assumeInvariants(moment, state, setting, path);
    return this.sendAll(requests, state, moment, path);
  }

  private sendAll(
    [request, ...rest]: readonly Request[],
    state: State,
    moment: Moment,
    path: ClaimPath,
  ): Stage {
    const { setting, self } = this;
    if (request.isCreation && this.isFromScratch)
      path.assume(ne(request.party.address, 0n), STANDING.newAddress);
    // What a declared contract sends is covered where it is the factory.
    path.assume(not(isAnyParty(request.sender, state)), PROVED.case);
    assumeOfCall(request, state, setting, path);
    const isByFactory = this.factory !== undefined && rest.length === 0;
    const reentry = this.reentry(isByFactory);
    const rules = {
      create: [this.notingCreations(), ...(isByFactory ? [this.creatingSelf(state)] : [])],
    };
    return send(
      request,
      state,
      { setting, reentry, interest: 'successes', rules },
      path,
      ({ state: end }, later) => {
        if (isByFactory && !this.isThere(end)) return undefined;
        refuseDestruction(end);
        if (request.isCreation) this.checkCode(request.party, end, later);
        if (rest.length > 0)
          return this.sendAll(rest, afterTransaction(end, request.party.name), moment, later);
        if (isByFactory) this.checkCode(self, end, later);
        const whole = this.withCreated(end, later);
        assumeStanding(whole, setting, later);
        return this.deployed.done(whole, moment, later);
      },
    );
  }

  private isThere({ world }: State): boolean {
    return !world.accounts[this.self.index].code.isEmpty;
  }

  private checkCode({ contract, index, name }: ContractParty, { world }: State, path: Path): void {
    if (!isCodeOf(contract, world.accounts[index].code, name, this.scene, path))
      throw new Stuck(`other code than that of ${contract.name} may be deployed`);
  }

  private withCreated(state: State, path: Path): State {
    return this.created.reduce((known, { name, contract }) => {
      const address = addressOf(name);
      const isIt = (account: Account): boolean =>
        account.isNew &&
        isCodeOf(contract!, account.code, name, this.scene, path) &&
        path.decide(eq(address, account.address));
      const found = known.world.accounts.findIndex(isIt);
      const isForeign = this.foreignCreations.some(
        (other) => other.name === name && other.address === known.world.accounts[found]?.address,
      );
      const used = this.setting.assumed.find(
        (plan) => plan !== this.setting.plan && plan.contract === contract,
      );
      if (isForeign && used)
        throw new Stuck(`${name} may be made by other creation code than ${used.name} speaks of`);
      this.refuseMissedUpdates(name, contract!);
      const world =
        found >= 0 ? known.world : this.createdByUnknownCode(name, contract!, known.world, path);
      const index = found >= 0 ? found : known.world.accounts.length;
      return { ...known, world, parties: [...known.parties, { name, address, contract, index }] };
    }, state);
  }

  /**
   * The same in the middle of the deployer's call, where an account that is missing may yet be
   * created.
   */
  private withCreatedSoFar(state: State, path: Path): State {
    try {
      return this.withCreated(state, path);
    } catch (error) {
      if (!(error instanceof InfeasiblePath)) throw error;
      throw new Stuck(
        'its deployer calls unknown code, and an account that it declares may be created later',
      );
    }
  }

  /**
   * The ghosts of a created account have not followed its writes so far, and may have any values.
   * That is safe in a proof, but no ground for a counterexample.
   */
  private refuseMissedUpdates(name: string, contract: Contract): void {
    const { purpose, seeksWitness, hooks, summaries } = this.setting;
    const hasUpdates = [...hooks, ...summaries].some(
      (part) => part.contract === contract && ghostsUpdatedBy(part).length > 0,
    );
    if (purpose === 'refuting' && !seeksWitness && hasUpdates)
      throw new Stuck(`the ghosts of ${name} are not followed while it is created`);
  }

  /**
   * The world with an account that had no code at the start, and that unknown code has created and
   * left in any state.
   */
  private createdByUnknownCode(name: string, contract: Contract, world: World, path: Path): World {
    const { scene, setting } = this;
    const [address, first] = [addressOf(name), scene.world.unknownCode!];
    if (
      world.unknownCode === first ||
      world.unknownCode === undefined ||
      findAccount(world, address, path) >= 0
    )
      throw new InfeasiblePath();
    const code = runtimeCode(contract, scene.linking(name, contract), path);
    path.assume(
      and(
        eq(unknownCodeSize(first, address), 0n),
        eq(unknownCodeSize(world.unknownCode, address), code.size),
      ),
      PROVED.case,
    );
    const account = newAccount(
      address,
      code,
      unknownStorage(storageName(name), contract, setting.context),
    );
    return {
      ...world,
      accounts: [
        ...world.accounts,
        { ...account, isNew: true, transient: Store.unknown(transientName(name)) },
      ],
    };
  }

  /** A contract without code cannot be called back, but the others can be called. */
  private reentry(isByFactory: boolean): Reentry {
    const { setting, self, scene } = this;
    return {
      leave: (state, path) => {
        if (!this.isThere(state)) return;
        this.deployed.onReentry?.();
        this.deployed.leaves?.(this.withCreatedSoFar(state, path), path);
      },
      resume: (before, after, path) => {
        assumeInvariants('during calls', after, setting, path, before);
        const mayBeDeployed =
          isByFactory && !after.world.accounts[self.index].isNew && !this.isThere(after);
        if (!mayBeDeployed || !path.decide(flag(`#unknown code deploys ${after.opened}`)))
          return after;
        // That deployment is a case of its own, so the contract is as any call back can leave it.
        this.deployed.onReentry?.();
        const code = runtimeCode(self.contract, scene.linking(SELF), path);
        const withSelf = { ...after, world: withAccount(after.world, self.index, { code }) };
        const { storage, transient } = afterAnything(withSelf, `${after.opened} deployed`, setting)
          .world.accounts[self.index];
        const world = withUnknownGhosts(
          withAccount(withSelf.world, self.index, { storage, transient }),
          self.index,
          'deployment',
        );
        const whole = this.withCreated({ ...after, world }, path);
        assumeInvariants('during calls', whole, setting, path);
        return { ...after, world: whole.world };
      },
    };
  }

  /**
   * The spec speaks of an account that its contract's creation code has made, with what it assumes
   * of the constructor.
   */
  private creatingSelf(start: State): Transition<Creation> {
    const { setting, self } = this;
    const { creation, abi } = self.contract;
    const size = creation!.bytes.length;
    const when = ({ address, caller, value, initCode }: Creation, machine: Machine): false => {
      const { path, frame } = machine;
      if (!frame) return false;
      const { opcodes, knownEnd } = Code.from(initCode, path);
      const isKnown = opcodes.length >= size || knownEnd === Infinity;
      const isOwn = startsWithCreationOf(self.contract, opcodes);
      if (isKnown && !isOwn) path.assume(not(eq(address, self.address)), STATED);
      if (!isOwn || !path.decide(eq(address, self.address))) return false;
      const encoded = initCode.slice(BigInt(size), sub(initCode.length, BigInt(size)), path);
      const args = (): readonly Value[] => decodeAll(abi.constructorInputs, encoded, path).items;
      assumeOfCall(
        { party: self, isCreation: true, sender: caller, value, args },
        stateOf(start, machine),
        setting,
        path,
      );
      return false;
    };
    return { name: 'create.own-contract', when, effect: () => ({}) };
  }

  private notingCreations(): Transition<Creation> {
    const when = ({ address, initCode }: Creation, { frame, path }: Machine): false => {
      const opcodes =
        frame && this.created.length > 0 ? Code.from(initCode, path).opcodes : undefined;
      for (const { name, contract } of opcodes ? this.created : [])
        if (!startsWithCreationOf(contract!, opcodes!))
          this.foreignCreations.push({ name, address });
      return false;
    };
    return { name: 'create.noted', when, effect: () => ({}) };
  }
}

/**
 * Deploys the spec's contract, from outside or in a call of a declared contract. Each other
 * contract is created with it or was there before: in any state that meets the assumed invariants,
 * or, where `isFromScratch`, as its constructor left it.
 */
export const deploying = (
  setting: Setting,
  isFromScratch: boolean,
  path: ClaimPath,
  deployed: Deployed,
): Stage => new Deployment(setting, isFromScratch, deployed, path).start(path);
