// The places in a contract's storage that a spec names.
import { InputError } from '../../base/input-error.ts';
import type { Identifier, Span } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import type { StorageType } from '../../contract/contract.ts';
import { namespacesOf } from '../../contract/namespaces.ts';
import { UINT256 } from '../../contract/values.ts';
import { declaredIn, stateNames } from '../../spec/declared.ts';
import type { Expr } from '../../spec/expression.ts';
import { type MeaningOf, noMember } from './meanings.ts';
import type { Account } from './scene.ts';

export function stateVariable(
  { name: account, contract }: Account,
  { name, span }: Identifier,
  namespace?: string,
): MeaningOf<'place'> {
  const path = namespace === undefined ? [name] : [namespace, name];
  const found = declaredIn(contract, path, span);
  if (!found || !('space' in found))
    throw new InputError(
      `${contract.name} has no state variable \`${name}\`.${didYouMean(name, stateNames(contract))}`,
      span,
    );
  return {
    kind: 'place',
    expr: { kind: 'declared', account, path, span },
    type: found.field.type,
  };
}

export function memberOfPlace(
  place: MeaningOf<'place'>,
  member: Identifier,
  span: Span,
): MeaningOf<'place'> {
  const { type } = place;
  const members: readonly { name: string; type: StorageType }[] =
    type.kind === 'struct'
      ? type.members
      : 'key' in type || 'bits' in type
        ? []
        : [{ name: 'length', type: UINT256 }];
  const found = members.find(({ name }) => name === member.name);
  if (!found)
    throw noMember(
      place,
      member,
      members.map(({ name }) => name),
    );
  return {
    kind: 'place',
    expr: { kind: 'member', object: place.expr, member, span },
    type: found.type,
  };
}

export function entryOfPlace(
  place: MeaningOf<'place'>,
  index: Expr,
  span: Span,
): MeaningOf<'place'> {
  const { type } = place;
  if (type.kind !== 'mapping' && type.kind !== 'array')
    throw new InputError('only a mapping or an array has an index', span);
  return {
    kind: 'place',
    expr: { kind: 'index', object: place.expr, index, span },
    type: type.kind === 'array' ? type.element : type.value,
  };
}

/** `ext_vault_main` is the namespace `vault.main`. */
export function namespaceNamed(account: Account, name: string): MeaningOf<'namespace'> | undefined {
  const found = name.startsWith('ext_')
    ? namespacesOf(account.contract).find(({ id }) => `ext_${id.replace(/\W/g, '_')}` === name)
    : undefined;
  return found && { kind: 'namespace', account, name: found.node.name as string };
}

/**
 * The innermost part of a place that begins so many bytes into it. That of an array is the array,
 * whose own slot holds its length.
 */
export function partAt(
  place: MeaningOf<'place'>,
  bytes: bigint,
  span: Span,
): MeaningOf<'place'> | undefined {
  const { type } = place;
  if (type.kind !== 'struct') return bytes === 0n ? place : undefined;
  const startOf = ({ slot, offset }: (typeof type.members)[number]): bigint =>
    32n * slot + BigInt(offset);
  const member = type.members.findLast((candidate) => startOf(candidate) <= bytes)!;
  return partAt(
    memberOfPlace(place, { name: member.name, span }, span),
    bytes - startOf(member),
    span,
  );
}
