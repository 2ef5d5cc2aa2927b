// The names for the state of accounts, and for the block and the message.
import { InputError } from '../../base/input-error.ts';
import type { Identifier, Span } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { constantNamed, constantNames, namesAfter } from '../../contract/constants.ts';
import type { Contract } from '../../contract/contract.ts';
import { stateVariableNamed } from '../../contract/state-variables.ts';
import { declaredIn, stateNames, UnclearNameError, unknownState } from '../../spec/declared.ts';
import {
  BLOCK_FIELDS,
  type BlockName,
  builderAt,
  type Expr,
  MESSAGE_VARIABLES,
} from '../../spec/expression.ts';
import { builtInConstant, isBuiltInConstant } from './built-ins.ts';
import { dottedName, isCallOf, rootName } from './names.ts';
import { Names, type Vocabulary } from './resolve.ts';
import type { Expression } from './syntax.ts';

export const BLOCK_NAMES = Object.keys(BLOCK_FIELDS) as BlockName[];
export const ENVIRONMENT: ReadonlySet<string> = new Set([...BLOCK_NAMES, ...MESSAGE_VARIABLES]);

export function withBlockNames(names: Names): Names {
  for (const name of BLOCK_NAMES) names.bind(name, ({ span }) => ({ kind: 'block', name, span }));
  return names;
}

/** The contracts that a declared account may hold. Nothing if the name is no account's. */
export type Accounts = (name: string) => readonly Contract[] | undefined;

/** An account of the spec form, with the contracts that it may hold. */
export interface Owner {
  readonly account: string;
  readonly contracts: readonly Contract[];
}

/** `name` as a member of the own account, or `Account.name`. */
export function ownedName(
  expression: Expression,
  self: Owner,
  accounts: Accounts,
): (Owner & Identifier) | undefined {
  if (expression.kind === 'name') return { ...self, ...expression };
  if (expression.kind !== 'member' || expression.object.kind !== 'name') return undefined;
  const account = expression.object.name;
  const contracts = accounts(account);
  return contracts && { account, contracts, ...expression.member };
}

/**
 * For a name that the language itself gives a meaning. A Solidity constant with the same `value`
 * does no harm.
 */
export function refuseNamesake(
  { name, span }: Identifier,
  contract: Contract,
  value?: unknown,
): void {
  const constant = constantNamed(contract, [name]);
  const differs =
    constant !== undefined && (constant.value === undefined || constant.value !== value);
  if (differs || stateVariableNamed(contract, [name]))
    throw new UnclearNameError(
      `\`${name}\` is built in, and ${contract.name} declares it too; write \`ACCT_ID.${name}\` for the contract's`,
      span,
    );
}

const FACTS = ['balance', 'nonce', 'codeSize'] as const;

/** Whether a function of one argument reads the state. */
export const isStateFunction = (name: string): boolean =>
  [...FACTS, 'slot', 'transient'].includes(name);

export const accountFact = (fact: (typeof FACTS)[number], address: Expr, span: Span): Expr => ({
  kind: 'account',
  fact,
  address: builderAt(span)('word', address, 160n),
  span,
});

/** `slot(e)` and `transient(e)`, for slots that have no name. */
function rawSlot(
  account: string,
  name: string,
  { args, span }: Expression & { kind: 'call' },
  names: Names,
): Expr | undefined {
  if ((name !== 'slot' && name !== 'transient') || args.length !== 1) return undefined;
  return {
    kind: 'slot',
    account,
    space: name === 'slot' ? 'storage' : name,
    slot: names.resolve(args[0]),
    span,
  };
}

const isDefinedCall = ({ callee }: Expression & { kind: 'call' }, names: Names): boolean =>
  callee.kind === 'name' && names.defines(`${callee.name}(_)`);

function variableAt(
  { account, contracts }: Owner,
  path: readonly string[],
  span: Span,
): Expr | undefined {
  const holders = contracts.filter((contract) => stateVariableNamed(contract, path));
  for (const contract of holders) declaredIn(contract, path, span);
  return holders.length > 0 ? { kind: 'declared', account, path, span } : undefined;
}

function constantAt(
  { account, contracts }: Owner,
  path: readonly string[],
  span: Span,
): Expr | undefined {
  if (contracts.some((contract) => declaredIn(contract, path, span)))
    return { kind: 'declared', account, path, span };
  const siblings =
    path.length === 1
      ? []
      : contracts.flatMap((contract) => namesAfter(contract, path.slice(0, -1)));
  if (siblings.length === 0) return undefined;
  const member = path.at(-1)!;
  throw new InputError(
    `${path.at(-2)} has no member \`${member}\`.${didYouMean(member, siblings)}`,
    span,
  );
}

/**
 * Lets expressions read a state: `total`, `Token.balanceOf[who]`, `slot(5)`, `balance(who)`. What no
 * variable is named after may be a constant of the source: `CAP`, `Phase.Open`, `V.CAP`.
 */
export function stateVocabulary(
  account: string,
  contract: Contract,
  accounts: Accounts,
): Vocabulary {
  const self = { account, contracts: [contract] };
  const ofCall = (call: Expression & { kind: 'call' }, names: Names): Expr | undefined => {
    if (call.args.length !== 1 || isDefinedCall(call, names)) return undefined;
    const fact = FACTS.find((name) => isCallOf(call, name));
    if (fact) return accountFact(fact, names.resolve(call.args[0]), call.span);
    const callee = ownedName(call.callee, self, accounts);
    return callee && rawSlot(callee.account, callee.name, call, names);
  };
  const ofPath = (parts: readonly string[], span: Span, names: Names): Expr | undefined => {
    const [root, ...path] = parts;
    const mayBeConstant =
      !root.startsWith('#') && !isBuiltInConstant(root) && !names.defines(parts.join('.'));
    const contracts = path.length > 0 ? accounts(root) : undefined;
    if (contracts) {
      const owner = { account: root, contracts };
      return (
        variableAt(owner, path, span) ?? (mayBeConstant ? constantAt(owner, path, span) : undefined)
      );
    }
    if (!names.has(root))
      return (
        variableAt(self, parts, span) ?? (mayBeConstant ? constantAt(self, parts, span) : undefined)
      );
    if (!mayBeConstant || !constantNamed(contract, parts)) return undefined;
    const namesake = names.named({ name: root, span: { ...span, end: span.start + root.length } });
    return builderAt(span)('besideNumber', namesake, constantAt(self, parts, span)!);
  };
  return {
    resolve(expression, names) {
      if (expression.kind === 'call') return ofCall(expression, names);
      const parts = dottedName(expression);
      const found = parts && ofPath(parts, expression.span, names);
      const member =
        found || expression.kind !== 'member' ? undefined : ownedName(expression, self, accounts);
      if (member) throw unknownState(member.account, member.contracts[0], member);
      return found;
    },
    checkName(identifier, names) {
      const { name, span } = identifier;
      const isBuiltIn = ENVIRONMENT.has(name);
      if (
        names.defines(name) &&
        (isBuiltIn || (!names.has(name) && variableAt(self, [name], span)))
      )
        throw new UnclearNameError(
          `a K rule defines \`${name}\`, which is also ${isBuiltIn ? 'built in' : 'a state variable'}; rename the definition`,
          span,
        );
      if (isBuiltIn) refuseNamesake(identifier, contract);
      else if (isBuiltInConstant(name) && !names.has(name))
        refuseNamesake(identifier, contract, builtInConstant(name));
    },
    names: () => [...stateNames(contract), ...constantNames(contract)],
  };
}

/** `seats[room].until` as a place of the owner, whatever other meaning its first name has. */
export function placeIn(
  written: Expression,
  owner: Owner,
  keyOf: (key: Expression) => Expr,
): Expr | undefined {
  const path = dottedName(written);
  const variable = path && variableAt(owner, path, written.span);
  if (variable || (written.kind !== 'member' && written.kind !== 'index')) return variable;
  const object = placeIn(written.object, owner, keyOf);
  if (!object) return undefined;
  return written.kind === 'member'
    ? { ...written, object }
    : { ...written, object, index: keyOf(written.index) };
}

/** The key of a storage entry: a place, or else any expression for a slot. */
export function placeOfKey(key: Expression, owner: Owner, names: Names): Expr {
  const place = placeIn(key, owner, (index) => names.resolve(index));
  if (place) return place;
  const {
    account,
    contracts: [contract],
  } = owner;
  const root = rootName(key);
  const isConstant =
    contract !== undefined && constantNamed(contract, dottedName(key) ?? []) !== undefined;
  if (root !== undefined && !root.startsWith('#') && !names.has(root) && !isConstant)
    throw unknownState(account, contract, { name: root, span: key.span });
  const isRaw = key.kind === 'call' && key.callee.kind === 'name' && !isDefinedCall(key, names);
  const raw = isRaw ? rawSlot(account, rootName(key.callee)!, key, names) : undefined;
  return (
    raw ?? { kind: 'slot', account, space: 'storage', slot: names.resolve(key), span: key.span }
  );
}

export const undeclaredAccount = ({ name, span }: Identifier): InputError =>
  new InputError(
    `say which code \`${name}\` holds, under \`for all\`: \`${name} : address SomeContract\``,
    span,
  );
