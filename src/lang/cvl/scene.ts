// The contracts that a spec is checked against, and what the spec's names mean among them.
import { InputError } from '../../base/input-error.ts';
import { getOrCompute } from '../../base/maps.ts';
import type { Identifier } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { abiTypeName, parseElementaryType, selectorOfSignature } from '../../contract/abi.ts';
import { basesOf, declarationsIn, nodesIn } from '../../contract/ast.ts';
import type { AbiFunction, AbiType, AstNode, Contract } from '../../contract/contract.ts';
import { ADDRESS, UINT256 } from '../../contract/values.ts';
import { SELF } from '../../spec/expression.ts';
import type { Specification } from './specification.ts';
import type { Entry, Pattern, TypeName } from './syntax.ts';
import { Unsupported } from './unsupported.ts';
import { once } from '../../base/once.ts';
import { MATHINT, type Type, typeOfNode } from './types.ts';

/** What a run's configuration says of the meaning of a spec. */
export interface Options {
  /** The contract under proof first. */
  readonly contracts: readonly Contract[];
  /** These and all that was compiled with them. */
  readonly compiled: readonly Contract[];
  readonly links: readonly {
    readonly contract: Identifier;
    readonly field: string;
    readonly target: Identifier;
    readonly isInStructs: boolean;
  }[];
  readonly parametricContracts?: readonly string[];
  readonly methods?: readonly string[];
  readonly excludedMethods: readonly string[];
  readonly loopLimit?: number;
  readonly hasOptimisticFallback: boolean;
  readonly hasAutoDispatcher: boolean;
  readonly checksVacuity: boolean;
  readonly hasIndependentSatisfy: boolean;
  readonly defaultStrength: 'weak' | 'strong';
}

export interface Account {
  readonly name: string;
  readonly contract: Contract;
}

/** A function of an account, or without `abi` its fallback. */
export interface Method {
  readonly account: Account;
  readonly abi?: AbiFunction;
}

/** The selector by which CVL knows a fallback. */
export const FALLBACK_SELECTOR = selectorOfSignature('<receiveOrFallback>()');

const TYPE_DEFINITION = /^(Struct|Enum|UserDefinedValueType|Contract)Definition$/;

export class Scene {
  readonly accounts: readonly Account[];
  private readonly types = new Map<string, Type | undefined>();

  constructor(
    readonly spec: Specification,
    readonly options: Options,
  ) {
    this.accounts = options.contracts
      .filter(({ kind, runtime }, i) => i === 0 || (kind !== 'library' && runtime.bytes.length > 0))
      .map((contract, i) => ({ name: i === 0 ? SELF : contract.name, contract }));
  }

  get main(): Account {
    return this.accounts[0];
  }

  /** By `currentContract`, a name from `using`, or the contract's own. */
  findAccount(name: string): Account | undefined {
    if (name === 'currentContract') return this.main;
    const [alias] = this.spec.named('using', name);
    const account = this.accounts.find(
      ({ contract }) => contract.name === (alias?.contract.name ?? name),
    );
    if (alias && !account && !this.findContract(alias.contract.name))
      throw this.unknownContract(alias.contract);
    return account;
  }

  account(name: Identifier | undefined): Account {
    const found = name ? this.findAccount(name.name) : this.main;
    if (!found) throw this.unknownContract(name!);
    return found;
  }

  /** Also one that is only a base, an interface or a library. */
  findContract(name: string): Contract | undefined {
    const [alias] = this.spec.named('using', name);
    const wanted =
      name === 'currentContract' ? this.main.contract.name : (alias?.contract.name ?? name);
    return [...this.options.contracts, ...this.options.compiled].find(
      (contract) => contract.name === wanted,
    );
  }

  unknownContract({ name, span }: Identifier): InputError {
    const known = this.accounts.map(({ contract }) => contract.name);
    return new InputError(
      `the conf's \`files\` have no contract \`${name}\`.${didYouMean(name, known)}`,
      span,
    );
  }

  /** A type that a contract declares or inherits, or failing that, one in the files that it was compiled from. */
  findType(path: readonly string[]): Type | undefined {
    return getOrCompute(this.types, path.join('.'), () => {
      const [owner, name] = [this.findContract(path.at(-2) ?? 'currentContract'), path.at(-1)!];
      if (!owner) return undefined;
      const isIt = (node: AstNode): boolean =>
        node.name === name && TYPE_DEFINITION.test(node.nodeType);
      const units = (): AstNode[] =>
        [...owner.sources.values()].flatMap((source) => source.ast() ?? []);
      const node =
        basesOf(owner)
          .flatMap((base) => nodesIn(base, 'nodes'))
          .find(isIt) ??
        units()
          .flatMap((unit) => nodesIn(unit, 'nodes'))
          .find(isIt) ??
        (path.length > 1 ? units().flatMap(declarationsIn).find(isIt) : undefined);
      return typeOfNode(node, owner);
    });
  }

  type({ path, dimensions, span }: TypeName): Type {
    const name = path.join('.');
    // A function is given the slot of a mapping.
    if (name === 'mapping') return UINT256;
    const base =
      name === 'mathint'
        ? MATHINT
        : (parseElementaryType(name) ??
          (this.spec.named('sort', name).length > 0
            ? UINT256
            : path.length === 1 && this.findContract(name)
              ? ADDRESS
              : this.findType(path)));
    if (!base) throw new InputError(`there is no type \`${name}\``, span);
    if (base.kind === 'mathint' && dimensions.length > 0)
      throw new Unsupported('an array of `mathint`', span);
    return dimensions.reduce<Type>(
      (element, length) => ({ kind: 'array', element: element as AbiType, length }),
      base,
    );
  }

  abiType(written: TypeName): AbiType {
    const type = this.type(written);
    if (type.kind === 'mathint') throw new InputError('a contract has no `mathint`', written.span);
    return type;
  }

  signatureOf({ name, parameters = [] }: Pattern): string {
    return `${name.name}(${parameters.map(({ type }) => abiTypeName(this.abiType(type))).join(',')})`;
  }

  /** Whether the pattern names the function. A library's signature spells its types otherwise. */
  names(pattern: Pattern, abi: AbiFunction | undefined): boolean {
    if (pattern.name.name === '_') return true;
    if (!abi) return pattern.name.name === 'fallback';
    const written = `${abi.name}(${abi.inputs.map(({ type }) => abiTypeName(type)).join(',')})`;
    return pattern.name.name === abi.name && this.signatureOf(pattern) === written;
  }

  /** Whether the pattern names the method. One without an owner is about the contract under proof. */
  covers(pattern: Pattern, { account, abi }: Method): boolean {
    const owner = pattern.owner?.name ?? 'currentContract';
    return (owner === '_' || this.findAccount(owner) === account) && this.names(pattern, abi);
  }

  entriesFor(method: Method): Entry[] {
    return this.spec.entries.filter(
      ({ visibility, pattern }) => visibility === 'external' && this.covers(pattern, method),
    );
  }

  methodsOf(account: Account): Method[] {
    const { functions, hasFallback, hasReceive } = account.contract.abi;
    const methods = [
      ...functions.map((abi) => ({ account, abi })),
      ...(hasFallback || hasReceive ? [{ account }] : []),
    ];
    return methods.filter((method) =>
      this.entriesFor(method).every(({ policy }) => policy !== 'DELETE'),
    );
  }

  titleOf({ account, abi }: Method): string {
    return `${account === this.main ? '' : `${account.contract.name}.`}${abi?.signature ?? 'fallback'}`;
  }

  /** What a `method` variable may be. */
  readonly parametricMethods = once((): Method[] => {
    const { parametricContracts, methods, excludedMethods } = this.options;
    const isAmong = (names: readonly string[], { account, abi }: Method): boolean =>
      ['', '_.', `${account.contract.name}.`].some((owner) =>
        names.includes(owner + (abi?.signature ?? 'fallback()')),
      );
    return this.accounts
      .filter(({ contract }) => parametricContracts?.includes(contract.name) ?? true)
      .flatMap((account) => this.methodsOf(account))
      .filter(
        (method) => (!methods || isAmong(methods, method)) && !isAmong(excludedMethods, method),
      );
  });
}
