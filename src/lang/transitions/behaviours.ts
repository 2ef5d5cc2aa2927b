// The actions of today's Act as behaviours of the code, one for each way through them.
import { InputError } from '../../base/input-error.ts';
import { type Identifier, type Span, spelled } from '../../base/span.ts';
import type { Contract, Parameter } from '../../contract/contract.ts';
import { UINT256 } from '../../contract/values.ts';
import { asked } from '../../kernel/evm/index.ts';
import {
  type Behaviour,
  type Change,
  type EntryPoint,
  type Line,
  NOTHING_SAID,
} from '../../spec/behaviour.ts';
import { type Context, contractNamed } from '../../spec/context.ts';
import { missingFunction, unknownState } from '../../spec/declared.ts';
import {
  type Binder,
  type BlockName,
  builderAt,
  type Expr,
  SELF,
  type Variable,
} from '../../spec/expression.ts';
import { printExpr } from '../../spec/print.ts';
import { circumstancesOf, OWNERSHIP, rootsOf } from './formulas.ts';
import { refuseReserved, signatureOf, type Specs } from './read.ts';
import { argumentsOf, type Run, runsOf } from './run.ts';
import { type Action, BALANCE, type ContractSpec, type Type } from './syntax.ts';
import { abiTypeOf, inCode, typeName } from './types.ts';
import {
  DEFAULTS,
  indicesOf,
  type Instance,
  isStruct,
  literal,
  placeAt,
  type Scalar,
  type Value,
} from './values.ts';
import { type Account, created, existing, haveNewAddresses, treeOf, type World } from './world.ts';

const MESSAGE: Partial<Record<string, string>> = {
  CALLER: 'CALLER_ID',
  CALLVALUE: 'VCallValue',
  THIS: SELF,
};
const BLOCK: Partial<Record<string, BlockName>> = {
  ORIGIN: 'ORIGIN_ID',
  COINBASE: 'COINBASE',
  TIMESTAMP: 'TIME',
  BLOCKNUMBER: 'BLOCK_NUMBER',
  CHAINID: 'VChainId',
  GASLIMIT: 'GAS_LIMIT',
  DIFFICULTY: 'PREVRANDAO',
};
const LAST_NONCE = (1n << 64n) - 1n;

const CREATION = asked(
  'creation',
  'As Act has it, `new` finds its address free, and its creator below the last nonce.',
);

const accountOf = ({ name }: Account): string => (name === 'THIS' ? SELF : name);
const factOf = (fact: 'balance' | 'nonce', { address }: Account): Expr => ({
  kind: 'account',
  fact,
  address,
  span: address.span,
});

/** The spec's own checks show that each expression has a value wherever it counts. */
const total = (expr: Expr): Expr => builderAt(expr.span)('unchecked', expr);
const lineOf = (holds: Expr): Line => ({ holds: total(holds), text: spelled(holds) });

/** The code's name for a variable: the same, or else that of the variable in the same position. */
function nameInCode(spec: ContractSpec, { name, span }: Identifier, contract: Contract): string {
  const position = spec.fields.findIndex((field) => field.name.name === name);
  const { storage = [], runtime } = contract;
  const isUnclaimed = (other: { name: string }): boolean =>
    spec.fields.every((field) => field.name.name !== other.name);
  const found =
    [...storage, ...runtime.immutables].find((other) => other.name === name) ??
    storage.slice(position, position + 1).find(isUnclaimed);
  if (!found) throw unknownState(spec.name.name, contract, { name, span });
  const [declared, actual] = [inCode(spec.fields[position].type), found.type].map((type) =>
    typeName(type),
  );
  if (declared !== actual)
    throw new InputError(`in the code, \`${found.name}\` is ${actual}`, span);
  return found.name;
}

class CodeWorld implements World {
  /** What the spec names and the code cannot read. */
  readonly unknowns = new Map<string, Variable>();

  constructor(
    readonly specs: Specs,
    private readonly context: Context,
    private readonly called: ContractSpec,
  ) {}

  environment(word: string, span: Span): Expr {
    const block = BLOCK[word];
    if (block) return { kind: 'block', name: block, span };
    if (!MESSAGE[word]) this.unknowns.set(word, { name: word, type: UINT256 });
    return { kind: 'variable', name: MESSAGE[word] ?? word, span };
  }

  argument(name: string, _type: Type, span: Span): Expr {
    return { kind: 'variable', name, span };
  }

  variable(account: Account, name: string, _type: Type, span: Span): Expr {
    const { spec } = account;
    if (name !== BALANCE) {
      const path = [nameInCode(spec, { name, span }, contractNamed(spec.name, this.context))];
      return { kind: 'declared', account: accountOf(account), path, span };
    }
    // The code finds the call's value credited already, and an argument may be the called account.
    const [balance, apply] = [factOf('balance', account), builderAt(span)];
    if (spec !== this.called) return balance;
    const unpaid = apply('number', apply('-', balance, this.environment('CALLVALUE', span)));
    if (account.name === 'THIS') return unpaid;
    const condition = apply('==', account.address, this.environment('THIS', span));
    return { kind: 'conditional', condition, ifTrue: unpaid, ifFalse: balance, span };
  }

  newAddress(creator: Instance, count: number, span: Span): Expr {
    const apply = builderAt(span);
    const nonce = apply('+', creator.isNew ? 1n : factOf('nonce', creator), BigInt(count));
    return total(apply('newAddress', creator.address, nonce));
  }
}

/** The numbers within a place that may differ from what it held, which in a new account is zeros. */
function changesAt(
  place: Expr,
  value: Value,
  instance: Instance,
  binders: readonly Binder[],
  span: Span,
): Change[] {
  if (value.kind !== 'table') {
    const after = total(value.kind === 'instance' ? value.address : value.expr);
    return [
      {
        binders,
        place: total(place),
        account: accountOf(instance),
        before: { kind: 'open', span },
        after,
        span,
      },
    ];
  }
  const inner = (index: Expr, more = binders): Change[] =>
    changesAt(placeAt(place, value.type, index, span), value.at(index), instance, more, span);
  const keys = new Map(value.keys.map((key) => [printExpr(key), key]));
  if (value.origin === (instance.isNew ? DEFAULTS : printExpr(place)))
    return [...keys.values()].flatMap((key) => inner(key));
  if (value.type?.kind !== 'mapping')
    return indicesOf(value.length!, span).flatMap((index) => inner(index));
  const binder = { name: `any key ${binders.length + 1}`, type: value.type.key, span };
  return inner({ kind: 'variable', name: binder.name, span }, [...binders, binder]);
}

function balanceChange(instance: Instance, run: Run): Change {
  const { span } = run.writes.get(instance)?.get(BALANCE) ?? run.action;
  const declared = (run.after(instance, BALANCE) as Scalar).expr;
  // Ether may lie at an address before its contract does.
  const after = instance.isNew
    ? builderAt(span)('+', declared, run.world.variable(instance, BALANCE, UINT256, span))
    : declared;
  return {
    binders: [],
    place: factOf('balance', instance),
    account: accountOf(instance),
    before: { kind: 'open', span },
    after: total(after),
    span,
  };
}

function changesOf(run: Run): Change[] {
  const { writes, world, call, action } = run;
  const stored = [...writes].flatMap(([instance, fields]) =>
    instance.spec.fields.flatMap(({ name, type }) => {
      const write = fields.get(name.name);
      return write
        ? changesAt(
            world.variable(instance, name.name, type, name.span),
            write.value,
            instance,
            [],
            write.span,
          )
        : [];
    }),
  );
  const paid = [...writes]
    .filter(([, fields]) => fields.has(BALANCE))
    .map(([instance]) => instance);
  return [
    ...stored,
    ...[...new Set([...paid, ...(action.isPayable ? [call.self] : [])])].map((instance) =>
      balanceChange(instance, run),
    ),
  ];
}

/** An array or a struct is one value of the spec form again. */
function exprOf(value: Value, span: Span): Expr {
  if (value.kind !== 'table') return value.kind === 'instance' ? value.address : value.expr;
  return {
    kind: isStruct(value) ? 'tuple' : 'array',
    args: indicesOf(value.length!, span).map((index) => exprOf(value.at(index), span)),
    span,
  };
}

function entryPointOf(action: Action, contract: Contract): EntryPoint {
  const { span, name } = action;
  const inputs = action.inputs.map((input): Parameter => ({
    name: input.name.name,
    type: abiTypeOf(input.type, span),
  }));
  const { functions, constructorInputs } = contract.abi;
  if (action.kind === 'constructor') {
    const signature = `constructor(${constructorInputs.map(({ type }) => typeName(type)).join(',')})`;
    if (!contract.creation)
      throw new InputError(`the creation code of ${contract.name} is not at hand`, span);
    if (signature !== signatureOf(action))
      throw new InputError(`the code has \`${signature}\``, span);
    return { kind: 'constructor', inputs };
  }
  const abi = functions.find(({ signature }) => signature === signatureOf(action));
  if (abi) return { kind: 'function', inputs, abi };
  const namesake = functions.find((other) => other.name === name.name);
  throw namesake
    ? new InputError(`the code has \`${namesake.signature}\``, span)
    : missingFunction(contract, name, functions);
}

const bare = (
  name: string,
  contract: Identifier,
  entryPoint: EntryPoint,
  span: Span,
): Behaviour => ({
  kind: 'failure',
  name,
  contract,
  span,
  restsOn: [],
  entryPoint,
  circumstances: {
    gas: 'any',
    depth: 'any',
    calldata: 'any encoding',
    mayBeStatic: false,
    startsCold: false,
    accountsDiffer: false,
  },
  mayBeVacuous: true,
  ...NOTHING_SAID,
});

export function behavioursOf(
  name: string,
  spec: ContractSpec,
  action: Action,
  specs: Specs,
  context: Context,
): Behaviour[] {
  const { span, output } = action;
  refuseReserved(action.inputs, [...Object.values(MESSAGE), ...Object.values(BLOCK)]);
  const [world, apply] = [new CodeWorld(specs, context, spec), builderAt(span)];
  const address = world.environment('THIS', span);
  const self =
    action.kind === 'constructor'
      ? created('THIS', spec, address)
      : existing({ name: 'THIS', spec, address }, world);
  const args = argumentsOf(action, world);
  const entryPoint = entryPointOf(action, contractNamed(spec.name, context));
  const others = rootsOf(self, args)
    .flatMap((root) => treeOf(root))
    .slice(1)
    .map(({ instance }) => instance);
  return runsOf(action, self, args, world).map((run): Behaviour => {
    const { creations, returns } = run;
    const made = BigInt(creations.length);
    const hasNonces =
      made > 0n && !self.isNew
        ? [apply('<=', apply('+', factOf('nonce', self), made), LAST_NONCE)]
        : [];
    const areNew = haveNewAddresses(
      creations.map(({ instance }) => instance),
      [self, ...others],
      span,
    );
    const conditions = run.iff.map(lineOf);
    return {
      ...bare(name, spec.name, entryPoint, span),
      kind: 'behaviour',
      restsOn: [...(others.length > 0 ? [OWNERSHIP] : []), ...(made > 0n ? [CREATION] : [])],
      variables: [...world.unknowns.values()],
      accounts: [...others, ...creations.map(({ instance }) => instance)].map((instance) => ({
        name: instance.name,
        address: instance.address,
        contract: instance.spec.name,
        isNew: instance.isNew,
      })),
      premises: [...circumstancesOf(run), ...hasNonces, ...areNew, ...run.guards].map(lineOf),
      conditions: action.isPayable
        ? conditions
        : conditions.with(0, { ...conditions[0], text: 'CALLVALUE == 0' }),
      changes: changesOf(run),
      returns: returns && {
        items: [total(exprOf(returns.value, span))],
        types: [{ name: '', type: abiTypeOf(output!, span) }],
        span: returns.span,
      },
    };
  });
}

/** That all calls fail for which the spec has no transition. */
export function unspecifiedCalls(name: string, spec: ContractSpec, context: Context): Behaviour[] {
  const { functions, hasReceive } = contractNamed(spec.name, context).abi;
  const specified = spec.transitions.map(signatureOf);
  const entryPoints: EntryPoint[] = [
    ...functions
      .filter(({ signature }) => !specified.includes(signature))
      .map((abi) => ({
        kind: 'function' as const,
        abi,
        inputs: abi.inputs.map((input, i) => ({
          ...input,
          name: input.name || `argument${i + 1}`,
        })),
      })),
    ...(hasReceive ? [{ kind: 'receive' as const, inputs: [] }] : []),
    { kind: 'fallback', inputs: [] },
  ];
  const { span } = spec.name;
  const conditions = [{ holds: literal(false, span), text: 'the spec has a transition for it' }];
  return entryPoints.map((entryPoint) => ({
    ...bare(name, spec.name, entryPoint, span),
    conditions,
  }));
}
