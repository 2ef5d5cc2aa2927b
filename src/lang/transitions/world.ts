// The state and the message that an action starts from: unknowns of the spec's own, or those of the code.
import type { Span } from '../../base/span.ts';
import { UINT256 } from '../../contract/values.ts';
import { builderAt, type Expr } from '../../spec/expression.ts';
import { specNamed, type Specs } from './read.ts';
import { BALANCE, type ContractSpec, type Type } from './syntax.ts';
import { defaultOf, type Instance, scalarOf, type Value, valueAt } from './values.ts';

export type Account = Pick<Instance, 'name' | 'spec' | 'address'>;

/**
 * Whether two accounts that are there before a call may be one. Ownership keeps apart only those
 * under one root, and an argument is a root of its own.
 */
export const mayCoincide = (a: Account, b: Account): boolean =>
  a.spec === b.spec && a.name.split('.')[0] !== b.name.split('.')[0];

export interface World {
  readonly specs: Specs;
  /** One of the names above. */
  environment(name: string, span: Span): Expr;
  argument(name: string, type: Type, span: Span): Expr;
  /** Where an account keeps a variable, or for `BALANCE`, what it had before the call. */
  variable(account: Account, name: string, type: Type, span: Span): Expr;
  /** The address of the account that the creator makes after `count` others in this call. */
  newAddress(creator: Instance, count: number, span: Span): Expr;
}

/** An argument or a variable. Each contract in it is an account that is there already. */
export function given(place: Expr, type: Type, name: string, world: World): Value {
  if (type.kind !== 'contract') return valueAt(place, type);
  return existing({ name, spec: specNamed(type.name, world.specs), address: place }, world);
}

export function existing(account: Account, world: World): Instance {
  const before = new Map<string, Value>();
  for (const { name, type } of account.spec.fields) {
    const place = world.variable(account, name.name, type, name.span);
    before.set(name.name, given(place, type, `${account.name}.${name.name}`, world));
  }
  before.set(
    BALANCE,
    scalarOf(UINT256, world.variable(account, BALANCE, UINT256, account.spec.name.span)),
  );
  return { kind: 'instance', ...account, isNew: false, before };
}

export function created(name: string, spec: ContractSpec, address: Expr): Instance {
  const before = new Map([[BALANCE, defaultOf(UINT256, address.span)]]);
  return { kind: 'instance', name, spec, address, isNew: true, before };
}

/** An instance, with the variable through which it is owned. */
export interface Owned {
  readonly instance: Instance;
  readonly owner?: Instance;
  readonly field?: string;
  /** The variables that lead to it. */
  readonly route: string;
}

/** The instance and all that it owns, given what their variables hold. */
export function treeOf(
  root: Instance,
  valueOf = (owner: Instance, field: string) => owner.before.get(field),
): Owned[] {
  const tree: Owned[] = [{ instance: root, route: root.name }];
  for (const { instance: owner, route } of tree)
    for (const {
      name: { name: field },
    } of owner.spec.fields) {
      const instance = valueOf(owner, field);
      if (instance?.kind === 'instance')
        tree.push({ instance, owner, field, route: `${route}.${field}` });
    }
  return tree;
}

export const pairsOf = <T>(items: readonly T[]): [T, T][] =>
  items.flatMap((later, i) => items.slice(0, i).map((earlier): [T, T] => [earlier, later]));

/** That no contract is held by two variables. The roots have no owner, and may be any of them. */
export function uniqueOwnership(roots: readonly Instance[], span: Span): Expr[] {
  const apply = builderAt(span);
  const owned = roots.flatMap((root) => treeOf(root).slice(1));
  return pairsOf(owned)
    .filter(([a, b]) => a.instance.spec === b.instance.spec)
    .map(([a, b]) => {
      const differ = apply('=/=', a.instance.address, b.instance.address);
      const mayBeOneVariable = a.field === b.field && a.owner!.spec === b.owner!.spec;
      return mayBeOneVariable
        ? apply('or', differ, apply('==', a.owner!.address, b.owner!.address))
        : differ;
    });
}

export const haveNewAddresses = (
  made: readonly Instance[],
  others: readonly Instance[],
  span: Span,
): Expr[] =>
  pairsOf([...others, ...made])
    .filter(([, later]) => made.includes(later))
    .map(([a, b]) => builderAt(span)('=/=', a.address, b.address));
