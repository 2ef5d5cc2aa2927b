// One test contract as forge runs it: deployed, set up, and called. Nothing here depends on whether the path is symbolic.
import {
  CHEATCODE_ERROR,
  type CheatState,
  CREATE2_FACTORY,
  FAILED_ASSERTION,
  FAILED_SLOT,
  type Failure,
  type Harness,
  hasSelector,
  mentions,
  noting,
  STAND_IN,
  stateOf,
  SVM,
  VM,
  withCheatcodes,
} from '../../rewrite-rules/cheatcodes/index.ts';
import { semanticsOf } from '../../rewrite-rules/evm/index.ts';
import {
  type Account,
  type Allowance,
  Bytes,
  type Call,
  closedWorld,
  Code,
  createdAddress,
  type Creation,
  endTransaction,
  findAccount,
  Machine,
  newAccount,
  type Path,
  type Semantics,
  startTransaction,
  Store,
  Stuck,
  type World,
} from '../evm/index.ts';
import { assemble } from '../prove/callee-code.ts';
import type { AbiFunction, Contract } from '../solidity/contract.ts';
import { forkOf, linkedBytes, type Linking, runtimeCode } from '../solidity/deployed-code.ts';
import type { SourceFinder } from '../solidity/source-finder.ts';
import { and, eq, ge, ne } from '../term/index.ts';
import { isInvariant } from './discovery.ts';
import { DEFAULT_SENDER, environmentOf, type TestSettings } from './settings.ts';

/** What the test contracts of one project share. */
export interface TestProject {
  readonly contracts: readonly Contract[];
  readonly sources: SourceFinder;
  readonly settings: TestSettings;
}

const LIBRARY_DEPLOYER = 0x1f95d37f27ea0dea9c252fc09d5a6eaa97647353n;
const PANIC = 0x4e487b71n;

/** Creates the code that follows a salt in its calldata, and returns the 20 bytes of the address. */
const create2Factory = (): Code =>
  Code.of(
    assemble([
      32n,
      'CALLDATASIZE',
      'SUB',
      'DUP1',
      32n,
      0n,
      'CALLDATACOPY',
      0n,
      'CALLDATALOAD',
      'SWAP1',
      0n,
      'CALLVALUE',
      'CREATE2',
      'DUP1',
      { to: 'created' },
      'JUMPI',
      0n,
      0n,
      'REVERT',
      { label: 'created' },
      0n,
      'MSTORE',
      20n,
      12n,
      'RETURN',
    ]),
  );

function librariesOf(contract: Contract, contracts: readonly Contract[]): Contract[] {
  const found = new Set([contract]);
  for (const { creation, runtime } of found) {
    for (const { library } of [...(creation?.links ?? []), ...runtime.links]) {
      const linked = contracts.find(({ id }) => id === library);
      if (linked) found.add(linked);
    }
  }
  return [...found].slice(1);
}

/** What one transaction leaves for the next. */
type Ended = Pick<Machine, 'world' | 'environment' | 'notes' | 'openValues'>;

export class Suite {
  readonly address: bigint;
  readonly semantics: Semantics;
  readonly setUp: AbiFunction | undefined;
  /** Lists, for a test's selector, calls to make between `setUp` and that test. */
  readonly beforeTest: AbiFunction | undefined;
  private readonly libraries: readonly Contract[];

  constructor(
    readonly contract: Contract,
    readonly project: TestProject,
  ) {
    const { contracts, sources, settings } = project;
    this.address = createdAddress(settings.sender, 1n) as bigint;
    this.setUp = contract.abi.functions.find(({ signature }) => signature === 'setUp()');
    this.beforeTest = contract.abi.functions.find(
      ({ signature, outputs }) => signature === 'beforeTestSetup(bytes4)' && outputs[0]?.type.kind === 'array',
    );
    this.libraries = librariesOf(contract, contracts);
    const harness: Harness = {
      ...settings,
      contracts,
      contractIn: ({ code }) => sources.originOf(code)?.contract,
      codeOf: (wanted, part) => (wanted[part] ? linkedBytes(wanted, wanted[part], this.linking(0n)) : Bytes.empty),
    };
    this.semantics = withCheatcodes(semanticsOf(forkOf(settings.fork ?? contract.evmVersion)), harness);
  }

  /** The only immutable that is not set by a constructor is a library's own address. */
  private linking(ownAddress: bigint): Linking {
    return {
      immutable: () => ownAddress,
      library: (id) => {
        const index = this.libraries.findIndex((library) => library.id === id);
        if (index < 0) throw new Stuck(`the library ${id} is not linked into the test contract`);
        return createdAddress(LIBRARY_DEPLOYER, BigInt(index));
      },
    };
  }

  /** Every account is a case for each symbolic address that is called, so a prover's test has forge's and Halmos's only if some code names them. */
  private firstWorld(path: Path): World {
    const {
      contracts,
      settings: { sender, balance, followsForge },
    } = this.project;
    const isNamed = (address: bigint): boolean =>
      contracts.some(({ creation, runtime }) => mentions((creation ?? runtime).bytes, address));
    const libraries = this.libraries.map((library): Account => {
      const address = this.linking(0n).library(library.id) as bigint;
      return newAccount(address, runtimeCode(library, this.linking(address), path));
    });
    const world = closedWorld([
      newAccount(VM, STAND_IN),
      ...(isNamed(SVM) ? [newAccount(SVM, STAND_IN)] : []),
      ...(followsForge || isNamed(CREATE2_FACTORY) ? [newAccount(CREATE2_FACTORY, create2Factory())] : []),
      ...libraries,
    ]);
    const nonces = libraries.reduce((counts, { address }) => counts.set(address, 1n), Store.zeros.set(sender, 1n));
    const funded = [sender, this.address, ...(followsForge ? [DEFAULT_SENDER, LIBRARY_DEPLOYER] : [])];
    return { ...world, nonces, balances: funded.reduce((balances, address) => balances.set(address, balance), Store.zeros) };
  }

  private message(gas: Allowance): Omit<Creation, 'kind' | 'initCode'> {
    return {
      caller: this.project.settings.sender,
      address: this.address,
      value: 0n,
      paysValue: true,
      isStatic: false,
      gas,
      stipend: 0n,
      depth: 0n,
    };
  }

  /** Who calls a function of the test contract. */
  callerOf(abi: AbiFunction): bigint {
    const { sender, followsForge } = this.project.settings;
    return followsForge && (abi === this.setUp || isInvariant(abi) || abi.name === 'afterInvariant') ? DEFAULT_SENDER : sender;
  }

  /** Runs the constructor. */
  deployment(path: Path, state: Partial<CheatState> = {}, gas: Allowance = 'ample'): Machine {
    const { contract, semantics } = this;
    const environment = environmentOf(this.project.settings);
    const world = startTransaction(this.firstWorld(path), semantics.fork, environment, undefined, path);
    const initCode = linkedBytes(contract, contract.creation!, this.linking(0n));
    const machine = new Machine(semantics, environment, world, { ...this.message(gas), kind: 'create', initCode }, path);
    machine.notes = noting(machine, state);
    return machine;
  }

  /** A new transaction after the one that `end` has finished: by default a call of the test contract. `end` is left as it is. */
  call(
    end: Ended,
    data: Bytes,
    path: Path,
    state: Partial<CheatState> = {},
    changes: Partial<Call> = {},
    semantics = this.semantics,
  ): Machine {
    const { address } = this;
    const call: Call = {
      ...this.message('ample'),
      kind: 'call',
      codeAddress: changes.address ?? address,
      data,
      returnArea: [0n, 0n],
      ...changes,
    };
    const environment = { ...end.environment, origin: call.caller };
    const world = startTransaction(endTransaction(end.world), semantics.fork, environment, call.address, path);
    const machine = new Machine(semantics, environment, world, call, path);
    machine.notes = noting(end, state);
    machine.openValues = end.openValues;
    return machine;
  }
}

/** How a call of the test contract ended. Any halt that is no failed assertion counts as a revert. */
export type Ending = { readonly kind: 'passes' | 'reverts' } | { readonly kind: 'fails'; readonly failure: Failure };

export function endingOf(end: Machine, path: Path): Ending {
  const { status, output } = end.outcome!;
  const { failure, hasFailed, isPassingOnInvalid } = stateOf(end);
  const failed = (reported: Failure = FAILED_ASSERTION): Ending => ({ kind: 'fails', failure: reported });
  if (hasFailed) return failed(failure);
  if (status === 'success') {
    const { storage } = end.world.accounts[findAccount(end.world, VM, path)];
    return path.decide(ne(storage.read(FAILED_SLOT, path), 0n)) ? failed(failure) : { kind: 'passes' };
  }
  if (isPassingOnInvalid) return failed();
  if (failure && path.decide(hasSelector(output, CHEATCODE_ERROR, path))) return failed(failure);
  const isAssertion =
    path.decide(and(ge(output.length, 36n), hasSelector(output, PANIC, path))) && path.decide(eq(output.load(4n, path), 1n));
  return isAssertion ? failed() : { kind: 'reverts' };
}
