// One test contract as forge runs it: deployed, set up, and called. Nothing here depends on whether
// the path is symbolic.
import { host } from '#host';
import {
  type CheatState,
  type Harness,
  mentions,
  noting,
  withCheatcodes,
} from '../../../rewrite-rules/cheatcodes/index.ts';
import { semanticsOf } from '../../../rewrite-rules/evm/index.ts';
import type { AbiFunction, Contract } from '../../contract/contract.ts';
import { forkOf, linkedBytes, type Linking, runtimeCode } from '../../contract/deployed-code.ts';
import type { SourceFinder } from '../../contract/source-finder.ts';
import {
  type Account,
  type Allowance,
  Bytes,
  type Call,
  ConcretePath,
  createdAddress,
  type Creation,
  endTransaction,
  extend,
  intrinsicGas,
  Machine,
  newAccount,
  type Path,
  type Semantics,
  startTransaction,
  Stuck,
  type World,
} from '../../kernel/evm/index.ts';
import { greatest, type Int, isConstant, variable } from '../../kernel/term/index.ts';
import { DEFAULT_SENDER, type SetUp, type TestSettings } from '../../spec/test.ts';
import { environmentOf } from './environment.ts';
import { afterConstructor, firstWorld, LIBRARY_DEPLOYER } from './first-world.ts';

/** What the test contracts of one project share. */
export interface TestProject {
  readonly contracts: readonly Contract[];
  readonly sources: SourceFinder;
  readonly variables: Harness['variables'];
  readonly files: Harness['files'];
  readonly structs: Harness['structs'];
}

/**
 * Those that the contracts link, directly or not. forge deploys them in the order of their
 * artifacts' paths.
 */
function librariesOf(linking: readonly Contract[], contracts: readonly Contract[]): Contract[] {
  const [visited, libraries] = [new Set(linking), new Set<Contract>()];
  for (const { creation, runtime } of visited) {
    for (const { library } of [...(creation?.links ?? []), ...runtime.links]) {
      const linked = contracts.find(({ id }) => id === library);
      if (linked) for (const set of [visited, libraries]) set.add(linked);
    }
  }
  const artifactOf = ({ file, name }: Contract): string =>
    `${host.paths.basename(file.path)}\0${name}.json`;
  return [...libraries].sort((a, b) => (artifactOf(a) < artifactOf(b) ? -1 : 1));
}

/** What one transaction leaves for the next. */
type Ended = Pick<Machine, 'world' | 'environment' | 'notes' | 'openValues'>;

export class Suite {
  readonly address: bigint;
  readonly semantics: Semantics;
  readonly contract: Contract;
  readonly settings: TestSettings;
  readonly setUp: AbiFunction | undefined;
  /** Lists, for a test's selector, calls to make between `setUp` and that test. */
  readonly beforeTest: AbiFunction | undefined;
  readonly setUpSemantics: Semantics;
  private readonly libraries: readonly Contract[];

  constructor(
    readonly form: SetUp,
    readonly project: TestProject,
  ) {
    const { contracts, sources, variables, files, structs } = project;
    const [contract, { settings }] = [contracts.find(({ id }) => id === form.contractId)!, form];
    [this.contract, this.settings] = [contract, settings];
    this.address = createdAddress(settings.sender, 1n) as bigint;
    const { functions } = contract.abi;
    this.setUp = functions.find(({ signature }) => signature === form.function);
    this.beforeTest = functions.find(({ signature }) => signature === form.listing);
    this.libraries = librariesOf(settings.followsForge ? contracts : [contract], contracts);
    const hasFlag = functions.some(
      ({ signature, outputs }) => signature === 'failed()' && outputs[0]?.type.kind === 'bool',
    );
    const harness: Harness = {
      ...settings,
      flagOwner:
        settings.hasLegacyAssertions || (settings.asksFailed && hasFlag) ? this.address : undefined,
      contracts,
      variables,
      files,
      structs,
      contractIn: ({ code }) => sources.originOf(code)?.contract,
      codeOf: (wanted, part) =>
        wanted[part] ? linkedBytes(wanted, wanted[part], this.linking(0n)) : Bytes.empty,
    };
    const semanticsUnder = (changes: Partial<TestSettings>): Semantics => {
      const evm = semanticsOf(forkOf({ ...settings, ...changes }.fork ?? contract.evmVersion));
      return withCheatcodes(extend(evm, afterConstructor(settings)), { ...harness, ...changes });
    };
    this.semantics = semanticsUnder({});
    this.setUpSemantics = settings.inSetUp ? semanticsUnder(settings.inSetUp) : this.semantics;
  }

  /** The only immutable that is not set by a constructor is a library's own address. */
  private linking(ownAddress: bigint): Linking {
    return {
      immutable: () => ownAddress,
      self: () => ownAddress,
      library: (id) => {
        const index = this.libraries.findIndex((library) => library.id === id);
        if (index < 0) throw new Stuck(`the library ${id} is not linked into the test contract`);
        return createdAddress(LIBRARY_DEPLOYER, BigInt(index));
      },
    };
  }

  private firstWorld(path: Path): World {
    const [{ contracts }, { settings }] = [this.project, this];
    const isNamed = (address: bigint): boolean =>
      contracts.some(({ creation, runtime }) => mentions((creation ?? runtime).bytes, address));
    const libraries = this.libraries.map((library): Account => {
      const address = this.linking(0n).library(library.id, 0) as bigint;
      return newAccount(address, runtimeCode(library, this.linking(address), path));
    });
    return firstWorld(this.address, libraries, isNamed, settings);
  }

  /** A run on constants has the gas that forge gives it. `to` is absent for a creation. */
  private gasFor(to: bigint | undefined, data: Bytes, path: Path): Allowance {
    if (!(path instanceof ConcretePath)) return 'ample';
    const bytes = data.toArray(path);
    if (!bytes) throw new Stuck('the calldata is too long to run');
    return this.gasAfter(to, bytes);
  }

  private gasAfter(to: bigint | undefined, data: Uint8Array): bigint {
    const { upFront } = intrinsicGas({ to, data }, this.semantics.fork);
    return greatest(0n, this.settings.gasLimit - upFront);
  }

  /** What forge leaves a call with this data. The price of the data depends on how much of it is zero. */
  realGasFor(data: Bytes, path: Path): Int {
    const leftAfter = (bytes: Uint8Array): bigint => this.gasAfter(this.address, bytes);
    const [known, length] = [data.toArray(path), path.simplify(data.length)];
    if (known) return leftAfter(known);
    if (!isConstant(length)) throw new Stuck('the gas depends on the length of the arguments');
    const zeros = new Uint8Array(Number(length));
    return variable('#allowance', { lo: leftAfter(zeros.map(() => 1)), hi: leftAfter(zeros) });
  }

  private message(gas: Allowance): Omit<Creation, 'kind' | 'initCode'> {
    return {
      caller: this.settings.sender,
      address: this.address,
      value: 0n,
      paysValue: true,
      isStatic: false,
      gas,
      stipend: 0n,
      depth: 0n,
    };
  }

  get setUpCaller(): bigint {
    return this.settings.followsForge ? DEFAULT_SENDER : this.settings.sender;
  }

  /** Runs the constructor. */
  deployment(path: Path, state: Partial<CheatState> = {}): Machine {
    const { contract, setUpSemantics: semantics } = this;
    const environment = environmentOf(this.settings);
    const world = startTransaction(this.firstWorld(path), semantics, environment, undefined, path);
    const initCode = linkedBytes(contract, contract.creation!, this.linking(0n));
    const message = this.message(this.gasFor(undefined, initCode, path));
    const machine = new Machine(
      semantics,
      environment,
      world,
      { ...message, kind: 'create', initCode },
      path,
    );
    machine.notes = noting(machine, state);
    return machine;
  }

  /**
   * A new transaction after the one that `end` has finished: by default a call of the test
   * contract. `end` is left as it is.
   */
  call(
    end: Ended,
    data: Bytes,
    path: Path,
    state: Partial<CheatState> = {},
    changes: Partial<Call> = {},
    semantics = state.phase === 'setUp' ? this.setUpSemantics : this.semantics,
  ): Machine {
    const { address } = this;
    const call: Call = {
      ...this.message(this.gasFor(address, data, path)),
      kind: 'call',
      codeAddress: changes.address ?? address,
      data,
      returnArea: [0n, 0n],
      ...changes,
    };
    const environment = { ...end.environment, origin: call.caller };
    const world = startTransaction(
      endTransaction(end.world),
      semantics,
      environment,
      call.address,
      path,
    );
    const machine = new Machine(semantics, environment, world, call, path);
    machine.notes = noting(end, { phase: 'test', ...state });
    machine.openValues = end.openValues;
    return machine;
  }
}
