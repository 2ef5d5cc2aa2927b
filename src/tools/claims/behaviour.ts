// A behaviour's claims as K writes them, from the same terms that the prover is given.
import { describeLocation } from '../../base/input-error.ts';
import { locate, type Span, textOf } from '../../base/span.ts';
import { abiTypeName } from '../../contract/abi.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { describePlace } from '../../contract/storage-place.ts';
import { isList, isTerm, type Value } from '../../contract/values.ts';
import { Bytes } from '../../kernel/evm/index.ts';
import {
  all,
  type Bool,
  conjuncts,
  isConstant,
  not,
  print,
  type Term,
  variable,
} from '../../kernel/term/index.ts';
import { namesOfState, tellCall } from '../../lower/behaviour/counterexample.ts';
import { type Invocation, invoke } from '../../lower/behaviour/invocation.ts';
import { claimNames, type LinkedBehaviour } from '../../lower/behaviour/linked.ts';
import type { Party } from '../../lower/scene.ts';
import { nameStorage } from '../../lower/storage-names.ts';
import {
  type Change,
  type Emission,
  type Expected,
  finalsOf,
  isBalance,
} from '../../spec/behaviour.ts';
import type { Context } from '../../spec/context.ts';
import { Evaluator } from '../../spec/evaluate.ts';
import { partsIn } from '../../spec/expression.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import { printExpr } from '../../spec/print.ts';
import { Scope } from '../../spec/scope.ts';
import { cell, clause, indented, type PrintedClaim } from './notation.ts';

function listItem({ conditions, span }: Emission): string {
  const item = `ListItem(${textOf(span)})`;
  return conditions.length === 0
    ? item
    : `#if ${conditions.map(printExpr).join(' and ')} #then ${item} #else .List #fi`;
}

class Notation {
  private readonly path = new PlainPath();
  private readonly invocation: Invocation;
  private readonly evaluator: Evaluator;
  private readonly storageName: ReturnType<typeof nameStorage>;

  constructor(
    private readonly behaviour: LinkedBehaviour,
    context: Context,
  ) {
    this.invocation = invoke(behaviour, context, this.path, 'canonical');
    tellCall(this.invocation, this.path);
    this.storageName = namesOfState(behaviour, context);
    const { evaluator } = this.invocation.pre;
    const scope = new Scope(evaluator.scope);
    for (const name of finalsOf(behaviour)) scope.bind(name, variable(`?${name}`));
    this.evaluator = evaluator.in(scope);
  }

  private readonly term = (term: Term): string =>
    print(this.path.simplify(term), {
      k: true,
      nameOf: (node, inner) => this.path.names.get(node) ?? this.storageName(node, inner),
    });

  /** Bytes, arrays and whatever speaks of a final value's parts stay as they were written. */
  private expression(expression: Expected, scope = this.evaluator.scope): string {
    if (expression.kind === 'open')
      return expression.name === undefined ? '_' : `?${expression.name}`;
    const finals = finalsOf(this.behaviour);
    const isOpaque = partsIn([expression]).some(
      (part) =>
        'object' in part && part.object.kind === 'variable' && finals.includes(part.object.name),
    );
    const value: Value = isOpaque ? Bytes.empty : this.evaluator.in(scope).value(expression);
    return isTerm(value) ? this.term(value) : textOf(expression.span);
  }

  private conditions(condition: Bool): string[] {
    return conjuncts(this.path.simplify(condition))
      .filter((part) => part !== true)
      .map(this.term);
  }

  private rewrite({ before, after }: Change, succeeds: boolean, scope?: Scope): string {
    const written = textOf(before.span);
    const isName = /^[#A-Za-z_][\w$']*$/.test(written);
    const left = isName ? written : this.expression(before);
    return succeeds
      ? after
        ? `(${left} => ${this.expression(after, scope)})`
        : left
      : `(${left} => _)`;
  }

  private entry(entry: Change, succeeds: boolean): string {
    const scope = new Scope(this.evaluator.scope);
    const bound = [
      ...entry.binders,
      ...(entry.before.kind === 'open' ? [entry.before] : []),
    ].flatMap(({ name }) => name ?? []);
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
    const binders = entry.binders.map((binder) => `#Forall ${binder.name} . `).join('');
    return `${binders}${space === 'transient' ? `#transient(${key})` : key} |-> ${this.rewrite(entry, succeeds, scope)}${name.startsWith('slot ') ? '' : `  // ${name}`}`;
  }

  private account(party: Party, succeeds: boolean): string[] {
    const { pre } = this.invocation;
    const { changes } = this.behaviour;
    const balance = changes
      .filter(isBalance)
      .find(({ place }) => pre.addressIn(place).value === party.address);
    const entries = changes.filter((change) => !isBalance(change) && change.account === party.name);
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
    } = this.behaviour;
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
    const { returns, emits, gas, ensures } = this.behaviour;
    const output =
      returns && 'items' in returns
        ? `#encodeArgs(${returns.items.map((item) => this.expression(item)).join(', ')})`
        : returns
          ? textOf(returns.span)
          : '.Bytes';
    const left =
      gas?.kind === 'left'
        ? this.expression(gas.left)
        : gas?.kind === 'exact'
          ? `VGas -Int (${this.expression(gas.cost)})`
          : '?Left';
    return {
      cells: [
        ...cell(
          'output',
          `_ => ${this.behaviour.entryPoint.kind === 'constructor' || this.behaviour.fragment ? '_' : output}`,
        ),
        ...(emits
          ? cell('log', `.List => ${emits.events.map(listItem).join(' ') || '.List'}`)
          : []),
        ...(gas ? cell('gas', `VGas => ${left}`) : []),
      ],
      ensures: [
        ...ensures.map((condition) => this.expression(condition)),
        ...(gas?.kind === 'atMost' ? [`VGas -Int ?Left <=Int ${this.expression(gas.cost)}`] : []),
      ],
    };
  }

  claim(name: string): PrintedClaim {
    const { behaviour } = this;
    const { fragment } = behaviour;
    const { pre, premises, conditions, args } = this.invocation;
    const succeeds = name.endsWith('_pass');
    const mustSucceed = all(conditions.map(({ value }) => value));
    const ranges = args.flatMap((arg, i) => {
      const { name: argument, type } = this.behaviour.entryPoint.inputs[i] ?? {};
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
    const moved = (label: string, part: { span: Span } | false | undefined): string[] => {
      const text = part && textOf(part.span);
      return text ? cell(label, succeeds ? text : `${text.split('=>')[0].trim()} => _`) : [];
    };
    const lines = [
      ...cell('k', fragment && succeeds ? '#execute ...' : '#execute => #halt ...'),
      ...cell('statusCode', succeeds ? (fragment ? '_' : '_ => EVMC_SUCCESS') : '_ => ?Status'),
      ...cell('id', 'ACCT_ID'),
      ...cell('caller', 'CALLER_ID'),
      ...cell('callValue', 'VCallValue'),
      ...(fragment
        ? [
            ...moved('pc', typeof fragment.end === 'number' && fragment),
            ...moved('wordStack', fragment.stack),
          ]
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
      : behaviour.conditions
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

export function printClaims(behaviour: LinkedBehaviour, context: Context): PrintedClaim[] {
  const notation = new Notation(behaviour, context);
  return claimNames(behaviour).map((name) => notation.claim(name));
}
