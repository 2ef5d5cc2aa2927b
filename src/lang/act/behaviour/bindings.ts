// What each name of a behaviour stands for: a variable, a value of the state, or an account.
import { type Identifier, textOf } from '../../../base/span.ts';
import { parseValueType } from '../../../contract/abi.ts';
import type { AbiType, Contract } from '../../../contract/contract.ts';
import { UINT256 } from '../../../contract/values.ts';
import type { Behaviour, Expected } from '../../../spec/behaviour.ts';
import { builderAt, type Expr, MESSAGE_VARIABLES, SELF, shared } from '../../../spec/expression.ts';
import { deployableContract, projectNames, type SpecContext } from '../context.ts';
import { chainOf, dottedName, isCallOf } from '../names.ts';
import { Names, type Vocabulary } from '../resolve.ts';
import {
  type Accounts,
  type Owner,
  placeOfKey,
  stateVocabulary,
  undeclaredAccount,
  withBlockNames,
} from '../state-names.ts';
import type { BehaviourSyntax, Expression, TypeName } from '../syntax.ts';
import { codeHeld, contractHeld, typeNamed } from '../types.ts';
import type { ListedEntry } from './final-names.ts';
import type { Outline } from './outline.ts';

/** A line under `storage` or `balance`. */
export type StateLine = ListedEntry | BehaviourSyntax['balances'][number];

/** klab gives no range to any other type, not even to `uint`. */
const isKnownToKlab = (type: TypeName): boolean =>
  type.kind === 'named' &&
  /\d$|^(address|bool)$/.test(type.name) &&
  parseValueType(type.name) !== undefined;

/** What the storage line at a position holds. Only the names that klab generates come to this. */
export const LISTED_VALUE = '#value of line';

const stackSizes: Vocabulary = {
  resolve(expression, names) {
    if (!isCallOf(expression, '#sizeWordStack')) return undefined;
    const { span } = expression;
    const items = chainOf(expression.args[0], ':');
    const rest = names.resolve(items.at(-1)!);
    const length: Expr = {
      kind: 'member',
      object: rest,
      member: { name: 'length', span: rest.span },
      span,
    };
    return builderAt(span)('+', length, BigInt(items.length - 1));
  },
  names: () => ['#sizeWordStack'],
};

const withoutViews = ({ abi }: Contract): Vocabulary => ({
  resolve: () => undefined,
  adviseOnCall: (callee) =>
    abi.functions.some(({ name }) => name === dottedName(callee)?.at(-1))
      ? 'A behaviour reads state variables; only invariants and properties call view functions.'
      : undefined,
});

/** Names may stand in any order, so each is resolved when it is first used. */
export class Bindings {
  readonly names: Names;
  readonly variables: Behaviour['variables'][number][] = [];
  readonly accounts: Behaviour['accounts'][number][] = [];
  /** The names that stand for a value of the state, with the lines that read it. */
  readonly patterns = new Map<string, StateLine>();
  /** The lines that speak of one place each. */
  readonly singleLines: readonly StateLine[];
  readonly finalNames: ReadonlySet<string>;
  private readonly places = new Map<StateLine, Expr>();
  private readonly listedValues: Vocabulary = {
    resolve: (call) =>
      isCallOf(call, LISTED_VALUE) && call.args[0].kind === 'number'
        ? this.valueAt(this.outline.entries[Number(call.args[0].value)])
        : undefined,
  };

  constructor(
    readonly outline: Outline,
    readonly context: SpecContext,
  ) {
    const { behaviour, contract, entries, entryPoint, fragment, types, finals } = outline;
    this.singleLines = [
      ...entries.filter(({ binders }) => binders.length === 0),
      ...behaviour.balances,
    ];
    this.finalNames = new Set([...finals].map(({ span }) => textOf(span)));
    const state = stateVocabulary(SELF, contract, this.contractsAt);
    this.names = new Names(projectNames(context), [
      state,
      this.listedValues,
      withoutViews(contract),
      ...(fragment ? [stackSizes] : []),
    ]);
    withBlockNames(this.names).variables(MESSAGE_VARIABLES);
    for (const { name } of entryPoint.inputs) this.names.variable(`ABI_${name}`, name);
    this.names.variables(entryPoint.inputs.map(({ name }) => name));
    if (fragment?.stack?.rest) this.names.variable(fragment.stack.rest);
    this.bindFreeNames();
    this.names.variables(this.finalNames).define(outline.definitions);
    for (const line of this.singleLines) this.bindPattern(line);
    for (const name of types.keys()) this.contractsAt(name);
  }

  declaredType(name: string): AbiType | undefined {
    const type = this.outline.types.get(name);
    return type && (!this.context.klab || isKnownToKlab(type)) ? typeNamed(type) : undefined;
  }

  private bindFree(name: string, stackItem?: number): void {
    const type =
      stackItem === undefined || this.outline.types.has(name) ? this.declaredType(name) : UINT256;
    this.names.bind(name, ({ span }) => {
      this.variables.push({ name, type, stackItem });
      this.names.variable(name);
      return { kind: 'variable', name, span };
    });
  }

  private bindFreeNames(): void {
    const {
      names,
      outline: { fragment, types, mentioned, isGiven },
    } = this;
    fragment?.stack?.before.forEach((item, position) => {
      if (item.kind === 'name' && !isGiven(item.name) && !names.has(item.name))
        this.bindFree(item.name, position);
    });
    const undeclared = this.context.klab
      ? [...mentioned].filter((name) => /^[A-Z]/.test(name) && !names.defines(name))
      : [];
    for (const name of [...types.keys(), ...undeclared]) if (!names.has(name)) this.bindFree(name);
  }

  private bindPattern(line: StateLine): void {
    const { names, patterns } = this;
    if (line.before.kind !== 'name' || this.outline.isGiven(line.before.name)) return;
    const { name } = line.before;
    if (patterns.has(name)) return;
    patterns.set(name, line);
    names.bind(name, (use) => {
      // A key that needs the name itself leaves it free, and the line becomes an equation.
      names.bind(name, (inner) => {
        patterns.delete(name);
        this.bindFree(name);
        return names.named(inner);
      });
      const body = this.valueAt(line);
      if (patterns.has(name))
        names.bind(name, ({ span }) => ({ kind: 'definition', name, body, span }));
      return names.named(use);
    });
  }

  readonly contractsAt: Accounts = (name) => {
    const {
      context,
      accounts,
      outline: { types, behaviour, contract },
    } = this;
    if (name === SELF) return [contract];
    const type = types.get(name);
    const block = behaviour.storage.find(({ account }) => account?.name === name);
    if (!codeHeld(type) || (context.klab && !block)) return undefined;
    const held = contractHeld(type);
    const contracts = held ? [deployableContract(held, context)] : [];
    const address = this.names.named({ name, span: type!.span });
    if (!accounts.some((account) => account.name === name))
      accounts.push({ name, address, contract: held, isNew: block?.creates === true });
    return contracts;
  };

  ownerOf(named: Identifier | undefined): Owner {
    const account = named?.name ?? SELF;
    const contracts = this.contractsAt(account);
    if (!contracts) throw undeclaredAccount(named!);
    return { account, contracts };
  }

  placeOf(line: StateLine): Expr {
    const { names, places } = this;
    const { span } = line;
    const place = (): Expr =>
      'block' in line
        ? shared(placeOfKey(line.key, this.ownerOf(line.block.account), names))
        : {
            kind: 'account',
            fact: 'balance',
            address: line.account
              ? names.named(line.account)
              : { kind: 'variable', name: SELF, span },
            span,
          };
    if (!places.has(line)) places.set(line, place());
    return places.get(line)!;
  }

  valueAt(line: StateLine): Expr {
    return builderAt(line.span)('load', this.placeOf(line));
  }

  /** What a result must be: an expression, `_`, or a new name for it. */
  expected(written: Expression, names = this.names): Expected {
    const { span } = written;
    if (written.kind === 'wildcard') return { kind: 'open', span };
    if (written.kind !== 'name' || !this.outline.finals.has(written)) return names.resolve(written);
    return { kind: 'open', name: written.name, type: this.declaredType(written.name), span };
  }
}
