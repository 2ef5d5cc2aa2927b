// A behaviour's claims as K writes them, from the same terms that the prover is given.
import { describeLocation } from '../../../base/input-error.ts';
import { locate, textOf } from '../../../base/span.ts';
import { abiTypeName } from '../../../contract/abi.ts';
import { isValueType } from '../../../contract/storage-layout.ts';
import { describePlace } from '../../../contract/storage-place.ts';
import { isList, isTerm, type Value } from '../../../contract/values.ts';
import { Bytes } from '../../../kernel/evm/index.ts';
import {
  all,
  type Bool,
  conjuncts,
  isConstant,
  not,
  print,
  type Term,
  variable,
} from '../../../kernel/term/index.ts';
import type { SpecContext } from '../context.ts';
import { Evaluator } from '../evaluate.ts';
import { PlainPath } from '../plain-path.ts';
import type { Party } from '../scene.ts';
import { Scope } from '../scope.ts';
import type { Expression, Rewrite } from '../syntax.ts';
import { type Invocation, invoke } from './behaviour-claim.ts';
import type { ListedEntry, Outline } from './outline.ts';
import { bindDefinitions } from './pre-state.ts';
import { nameStorage, tellCall } from './story.ts';

export interface PrintedClaim {
  readonly name: string;
  readonly text: string;
}

export function claimNames({ behaviour }: Outline): string[] {
  const stem = `${behaviour.contract.name}_${behaviour.name.name}`;
  return [
    ...(behaviour.kind === 'behaviour' ? [`${stem}_pass`] : []),
    ...(behaviour.iff || behaviour.kind === 'failure' ? [`${stem}_fail`] : []),
  ];
}

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
export const cell = (name: string, content: string | readonly string[]): string[] =>
  typeof content === 'string'
    ? [`<${name}> ${content} </${name}>`]
    : [`<${name}>`, ...indented(content), `</${name}>`];

export function clause(keyword: 'requires' | 'ensures', conditions: readonly string[]): string[] {
  return conditions.map(
    (condition, i) =>
      `${(i === 0 ? keyword : 'andBool').padStart(8)} ${/ (or|implies)Bool /.test(condition) ? `(${condition})` : condition}`,
  );
}

class Notation {
  private readonly path = new PlainPath();
  private readonly invocation: Invocation;
  private readonly evaluator: Evaluator;
  private readonly storageName: ReturnType<typeof nameStorage>;

  constructor(
    private readonly outline: Outline,
    context: SpecContext,
  ) {
    this.invocation = invoke(outline, context, this.path, 'canonical');
    tellCall(this.invocation, this.path);
    this.storageName = nameStorage(outline, context);
    const scope = new Scope(this.invocation.pre.scope);
    for (const { span } of outline.finals) scope.bind(textOf(span), variable(`?${textOf(span)}`));
    this.evaluator = new Evaluator(scope, this.path);
    bindDefinitions(scope, outline.definitions, this.evaluator);
  }

  private readonly term = (term: Term): string =>
    print(this.path.simplify(term), {
      k: true,
      nameOf: (node, inner) => this.path.names.get(node) ?? this.storageName(node, inner),
    });

  /** Bytes, arrays and whatever speaks of a final value's parts stay as they were written. */
  private expression(expression: Expression, scope = this.evaluator.scope): string {
    if (expression.kind === 'wildcard') return '_';
    const isOpaque = [...this.outline.finals].some(({ span }) =>
      new RegExp(`\\b${textOf(span)}\\s*[.[]`).test(textOf(expression.span)),
    );
    const value: Value = isOpaque ? Bytes.empty : this.evaluator.in(scope).value(expression);
    return isTerm(value) ? this.term(value) : textOf(expression.span);
  }

  private conditions(condition: Bool): string[] {
    return conjuncts(this.path.simplify(condition))
      .filter((part) => part !== true)
      .map(this.term);
  }

  private rewrite({ before, after }: Rewrite, succeeds: boolean, scope?: Scope): string {
    const left =
      before.kind === 'name' || before.kind === 'wildcard'
        ? textOf(before.span)
        : this.expression(before);
    return succeeds
      ? after
        ? `(${left} => ${this.expression(after, scope)})`
        : left
      : `(${left} => _)`;
  }

  private entry(entry: ListedEntry, succeeds: boolean): string {
    const scope = new Scope(this.evaluator.scope);
    const bound = [
      ...entry.binders.map((binder) => binder.variable.name),
      ...(entry.binders.length > 0 && entry.before.kind === 'name' ? [entry.before.name] : []),
    ];
    for (const name of bound) scope.bind(name, variable(name));
    const { place, space } = this.invocation.pre.cellOf(entry, scope).value;
    const name = describePlace(place, (key) => (isTerm(key) ? this.term(key) : '...'));
    const bits = isValueType(place.type) && place.type.bits < 256 ? place.type.bits : undefined;
    const slot = print(place.slot, { k: true });
    const key =
      space === 'code'
        ? `#immutable(${name})`
        : bits
          ? `#field(${slot}, ${isConstant(place.offset) ? place.offset : this.term(place.offset)}, ${bits / 8})`
          : slot;
    const binders = entry.binders.map((binder) => `#Forall ${binder.variable.name} . `).join('');
    return `${binders}${space === 'transient' ? `#transient(${key})` : key} |-> ${this.rewrite(entry, succeeds, scope)}${name.startsWith('slot ') ? '' : `  // ${name}`}`;
  }

  private account(party: Party, succeeds: boolean): string[] {
    const { pre } = this.invocation;
    const balance = this.outline.behaviour.balances.find(
      ({ account }) => pre.addressOf(account) === party.address,
    );
    const entries = this.outline.entries.filter(
      ({ block }) => pre.partyOf(block.account) === party,
    );
    const code = party.contract ? `#binRuntime(${party.contract.name})` : '.Bytes';
    return cell('account', [
      ...cell('acctID', party.name),
      ...cell(
        'code',
        pre.world.accounts[party.index].code.isEmpty && party.contract && succeeds
          ? `.Bytes => ${code}`
          : code,
      ),
      ...(balance ? cell('balance', this.rewrite(balance, succeeds)) : []),
      ...(party.contract
        ? cell('storage', [...entries.map((entry) => this.entry(entry, succeeds)), '...'])
        : []),
    ]);
  }

  private calldata(): string {
    const {
      entryPoint: { kind, inputs, abi },
      contract,
    } = this.outline;
    const args = inputs.map(
      ({ name, type }, i) =>
        `#${isList(this.invocation.args[i]) ? 'array' : type.kind === 'tuple' ? 'tuple' : abiTypeName(type)}(${name})`,
    );
    if (abi) return `#abiCallData(${[JSON.stringify(abi.name), ...args].join(', ')})`;
    if (kind === 'constructor')
      return `#binCreation(${contract.name}) +Bytes #encodeArgs(${args.join(', ')})`;
    return kind === 'receive' ? '.Bytes' : (inputs[0]?.name ?? '_');
  }

  private effects(): { cells: string[]; ensures: string[] } {
    const { returns, returnsRaw, emits, gas, postconditions } = this.outline.behaviour;
    const output = returns
      ? `#encodeArgs(${returns.items.map((item) => this.expression(item)).join(', ')})`
      : returnsRaw
        ? textOf(returnsRaw.span)
        : '.Bytes';
    const left =
      gas?.kind === 'rewrite'
        ? this.expression(gas.after)
        : gas?.kind === 'exact'
          ? `VGas -Int (${this.expression(gas.cost)})`
          : '?Left';
    return {
      cells: [
        ...cell(
          'output',
          `_ => ${this.outline.entryPoint.kind === 'constructor' || this.outline.fragment ? '_' : output}`,
        ),
        ...(emits
          ? cell(
              'log',
              `.List => ${emits.events.map(({ span }) => `ListItem(${textOf(span)})`).join(' ') || '.List'}`,
            )
          : []),
        ...(gas ? cell('gas', `VGas => ${left}`) : []),
      ],
      ensures: [
        ...postconditions.map((condition) => this.expression(condition)),
        ...(gas?.kind === 'atMost' ? [`VGas -Int ?Left <=Int ${this.expression(gas.cost)}`] : []),
      ],
    };
  }

  claim(name: string): PrintedClaim {
    const { behaviour, fragment } = this.outline;
    const { pre, premises, conditions, args } = this.invocation;
    const succeeds = name.endsWith('_pass');
    const mustSucceed = all(conditions.map(({ value }) => value));
    const ranges = args.flatMap((arg, i) => {
      const { name: argument, type } = this.outline.entryPoint.inputs[i] ?? {};
      if (!type || !isTerm(arg) || !isValueType(type)) return [];
      const bySize = `#range${type.kind === 'int' ? 'S' : 'U'}Int(${type.bits}, ${argument})`;
      return [
        type.kind === 'address'
          ? `#rangeAddress(${argument})`
          : type.kind === 'bool'
            ? `#rangeBool(${argument})`
            : bySize,
      ];
    });
    const { cells, ensures } = succeeds
      ? this.effects()
      : { cells: [], ensures: ['?Status =/=K EVMC_SUCCESS'] };
    const moved = (label: string, rewrite: Rewrite | undefined): string[] =>
      rewrite
        ? cell(label, succeeds ? textOf(rewrite.span) : `${textOf(rewrite.before.span)} => _`)
        : [];
    const lines = [
      ...cell('k', fragment && succeeds ? '#execute ...' : '#execute => #halt ...'),
      ...cell('statusCode', succeeds ? (fragment ? '_' : '_ => EVMC_SUCCESS') : '_ => ?Status'),
      ...cell('id', 'ACCT_ID'),
      ...cell('caller', 'CALLER_ID'),
      ...cell('callValue', 'VCallValue'),
      ...(fragment
        ? [...moved('pc', behaviour.pc), ...moved('wordStack', behaviour.stack)]
        : cell('callData', this.calldata())),
      ...cells,
      ...cell('accounts', [
        ...pre.allParties.flatMap((party) => this.account(party, succeeds)),
        '...',
      ]),
    ];
    const requires = [...ranges, ...premises.flatMap(({ value }) => this.conditions(value))];
    const cases = succeeds
      ? conditions.flatMap(({ value }) => this.conditions(value))
      : behaviour.iff
        ? [this.term(not(mustSucceed))]
        : [];
    const body = [
      ...indented(indented(lines)),
      ...clause('requires', [...new Set([...requires, ...cases])]),
      ...clause('ensures', ensures),
    ];
    return {
      name,
      text: [`// ${describeLocation(locate(behaviour.span))}`, `claim [${name}]:`, ...body].join(
        '\n',
      ),
    };
  }
}

export function printClaims(outline: Outline, context: SpecContext): PrintedClaim[] {
  const notation = new Notation(outline, context);
  return claimNames(outline).map((name) => notation.claim(name));
}
