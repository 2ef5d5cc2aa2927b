// The accounts that a spec speaks of, in a world about which nothing else is known.
import { semanticsOf } from '../../rewrite-rules/evm/index.ts';
import { isPrecompile } from '../../rewrite-rules/evm/precompiles.ts';
import { sameBytes } from '../base/bytes.ts';
import { Label, unknownValue } from '../contract/abi-encoding.ts';
import { rawWord } from '../contract/abi-layout.ts';
import type { Contract } from '../contract/contract.ts';
import { forkOf, linkedLibrary, type Linking, runtimeCode } from '../contract/deployed-code.ts';
import { IMPLEMENTATION_SLOT } from '../contract/proxy.ts';
import { toWord } from '../contract/values.ts';
import {
  type Account,
  asked,
  Bytes,
  type Code,
  DESTROYS,
  type Fork,
  mayRun,
  newAccount,
  NONCES,
  type Path,
  PROVED,
  sameSlot,
  SELF_DESTRUCTS,
  type Semantics,
  STATED,
  Store,
  type World,
} from '../kernel/evm/index.ts';
import type { ClaimPath } from '../kernel/proof/index.ts';
import { ADDRESSES, eq, flag, type Int, ite, ne, not, variable } from '../kernel/term/index.ts';
import type { Context } from '../spec/context.ts';

/** An account by the name that a spec gives it. Several may be one account. */
export interface Party {
  readonly name: string;
  readonly address: Int;
  /** Absent for an account without code. */
  readonly contract: Contract | undefined;
  /** Its position among the world's accounts. */
  readonly index: number;
  /** For a proxy, the account that it is declared to delegate to. */
  readonly implementation?: Int;
}

/**
 * Where a spec finds its accounts: among those of a running call, or by adding them to a new world.
 */
export interface AccountSource {
  readonly world: World;
  /** `isFuture` is for an account that is yet to be created. */
  party(name: string, address: Int, contract: Contract | undefined, isFuture?: boolean): Party;
}

export const storageName = (party: string): string => `#storage of ${party}`;
export const transientName = (party: string): string => `#transient of ${party}`;

const haveSameCode = (a: Contract | undefined, b: Contract | undefined): boolean =>
  a === b ||
  (!!a &&
    !!b &&
    sameBytes(a.runtime.bytes, b.runtime.bytes) &&
    haveSameCode(a.implementation, b.implementation));

/**
 * Via IR solc stores an immutable as it is given, and assembly can give it with unused bits set.
 */
const mayHaveDirtyImmutables = ({ settings, sources }: Contract): boolean =>
  settings?.viaIR === true &&
  [...sources.values()].some(({ file }) => file.text === '' || file.text.includes('assembly'));

/** The storage, but with the address in the slot of ERC-1967. */
const delegating = (storage: Store, implementation: Int): Store =>
  Store.over((key, path) =>
    ite(sameSlot(key, IMPLEMENTATION_SLOT, path), implementation, storage.read(key, path)),
  );

export interface SceneRules {
  readonly contracts: readonly Contract[];
  /** What the storage of an account that is there already may hold. */
  storageOf(name: string, contract: Contract): Store;
  /**
   * When two names may stand for one account: if they are declared with the same code, or also if
   * neither has any yet.
   */
  readonly mayCoincide: 'never' | 'with the same code' | 'with the same code now';
}

export class Scene implements AccountSource {
  readonly parties: Party[] = [];
  private readonly accounts: Account[] = [];
  private readonly declared = new Map<string, Party>();
  private readonly libraries = new Map<string, Int>();
  private readonly futures = new Set<Party>();
  private readonly balances = Store.unknown('#balance');
  private readonly nonces = Store.unknown('#nonce', NONCES);

  constructor(
    private readonly path: ClaimPath,
    private readonly fork: Fork,
    private readonly rules: SceneRules,
  ) {}

  get world(): World {
    const { balances, nonces } = this;
    return {
      accounts: [...this.accounts],
      unknownCode: '',
      balances,
      nonces,
      warmAccounts: Store.zeros,
      logs: undefined,
      refund: 0n,
    };
  }

  /**
   * Since Cancun only the transaction that creates an account can destroy it. Where that can be
   * told, the path splits on it.
   */
  worldOfAnyAge(world = this.world): World {
    const { fork, path } = this;
    if (
      !fork.destroysOnlyNewAccounts ||
      !world.accounts.some(({ code }) => mayRun(code.opcodes, SELF_DESTRUCTS))
    )
      return world;
    const accounts = world.accounts.map((account, index) => {
      const { name } = this.parties.find((party) => party.index === index)!;
      if (
        !mayRun(account.code.opcodes, DESTROYS) ||
        path.decide(flag(`#${name} is from an earlier transaction`))
      )
        return account;
      path.narrate(
        ({ state }) =>
          void state.push({ name: `${name} was created`, value: 'in this transaction' }),
      );
      return { ...account, isNew: true };
    });
    return { ...world, accounts };
  }

  /** Accounts that may coincide split the path, so that the world's accounts always differ. */
  party(name: string, address: Int, contract: Contract | undefined, isFuture = false): Party {
    const { path } = this;
    const known = this.declared.get(name);
    if (known) return known;
    address = path.simplify(address);
    path.assume(not(isPrecompile(address, this.fork)), PROVED.protocol);
    const twin = this.parties.find(
      (other) => this.mayBe(other, contract, isFuture) && path.decide(eq(address, other.address)),
    );
    const implementation =
      twin?.implementation ??
      (contract?.implementation && this.implementationOf(name, contract.implementation));
    const party = {
      name,
      address,
      contract,
      index: twin?.index ?? this.accounts.length,
      implementation,
    };
    this.parties.push(party);
    this.declared.set(name, party);
    if (isFuture) {
      this.futures.add(party);
      path.assume(eq(this.nonces.read(address, path), 0n), STATED);
    }
    if (twin) return party;
    for (const other of this.accounts) path.assume(ne(address, other.address), PROVED.case);
    this.accounts.push(newAccount(address));
    if (contract && !isFuture) {
      const storage = this.rules.storageOf(storageName(name), contract);
      const account = newAccount(
        address,
        runtimeCode(contract, this.linking(name), path),
        implementation === undefined ? storage : delegating(storage, implementation),
      );
      this.accounts[party.index] = { ...account, transient: Store.unknown(transientName(name)) };
    }
    return party;
  }

  private mayBe(other: Party, contract: Contract | undefined, isFuture: boolean): boolean {
    const { mayCoincide } = this.rules;
    const otherIsFuture = this.futures.has(other);
    if (!isFuture && !otherIsFuture)
      return mayCoincide !== 'never' && haveSameCode(contract, other.contract);
    return (
      mayCoincide === 'with the same code now' &&
      (isFuture || !contract) &&
      (otherIsFuture || !other.contract)
    );
  }

  private implementationOf(proxy: string, contract: Contract): Int {
    const name = `implementation of ${proxy}`;
    this.path.relyOn(
      asked(
        'proxy',
        `A proxy that is declared to stand before ${contract.name} starts with such an account in its slot of ERC-1967.`,
      ),
    );
    return this.party(name, variable(name, ADDRESSES), contract).address;
  }

  /**
   * Immutables may be anything of their type. Each owner has its own deployment of a library, which
   * may be another's too.
   */
  linking(owner: string, user = this.declared.get(owner)?.contract): Linking {
    return {
      immutable({ name, type }) {
        const label = `${owner}.${name}`;
        return user && mayHaveDirtyImmutables(user)
          ? rawWord(type, new Label(label)).word
          : toWord(type, unknownValue(type, label) as Int);
      },
      self: () => this.declared.get(owner)?.address ?? variable(owner, ADDRESSES),
      library: (id) => {
        const name = `library ${id} of ${owner}`;
        // Libraries that link each other have no last deployment, so the circle ends at an unknown
        // account.
        const isCircular = owner.includes(`library ${id} of `);
        const library = isCircular ? undefined : linkedLibrary(id, user, this.rules.contracts);
        if (!this.libraries.has(name)) this.libraries.set(name, this.deploymentOf(library, name));
        return this.libraries.get(name)!;
      },
    };
  }

  /**
   * For code that a run has deployed. It has the libraries of its creator, so any deployment of
   * each will do.
   */
  linkingIn(code: Code, owner: string, user: Contract, path: Path): Linking {
    return {
      ...this.linking(owner, user),
      library: (id, offset) => {
        const linked = Bytes.concat(
          Bytes.zeros(12n),
          code.bytes.slice(BigInt(offset), 20n, path),
        ).load(0n, path);
        const library = linkedLibrary(id, user, this.rules.contracts);
        const isDeployed = this.parties.some(
          ({ contract, address }) => contract === library && path.holds(eq(address, linked)),
        );
        return !library || isDeployed ? linked : variable(`#some deployment of ${id}`, ADDRESSES);
      },
    };
  }

  private deploymentOf(library: Contract | undefined, name: string): Int {
    const address = variable(name, ADDRESSES);
    if (!library) return address;
    const shared = this.parties.find(
      (party) => party.contract === library && this.path.decide(eq(address, party.address)),
    );
    return (shared ?? this.party(name, address, library)).address;
  }
}

export const semanticsOfContract = ({ evmVersion }: Contract, { fork }: Context): Semantics =>
  semanticsOf(forkOf(fork ?? evmVersion));
