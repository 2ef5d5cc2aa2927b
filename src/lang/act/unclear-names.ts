// Names that have two meanings, or a type that is not known.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import { constantNamed } from '../../contract/constants.ts';
import type { AbiType, Contract, StorageType } from '../../contract/contract.ts';
import { stateVariableNamed } from '../../contract/state-variables.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import type { Identifier } from './syntax.ts';

/**
 * The spec is well formed, but has no one meaning for this contract. That makes its own result
 * `unknown`, and no other.
 */
export class UnclearNameError extends InputError {}

/**
 * For a name that the language itself gives a meaning. A Solidity constant with the same `value`
 * does no harm.
 */
export function refuseNamesake(
  { name, span }: Identifier,
  contract: Contract | undefined,
  value?: unknown,
): void {
  if (!contract) return;
  const constant = constantNamed(contract, [name]);
  const differs =
    constant !== undefined && (constant.value === undefined || constant.value !== value);
  if (differs || stateVariableNamed(contract, [name]))
    throw new UnclearNameError(
      `\`${name}\` is built in, and ${contract.name} declares it too; write \`ACCT_ID.${name}\` for the contract's`,
      span,
    );
}

/** The name of a user's value type that a value holds and of which only the size is known. */
function unknownTypeIn(type: StorageType | AbiType, seen = new Set<object>()): string | undefined {
  if (isValueType(type)) return type.standsFor;
  if (seen.has(type)) return undefined;
  seen.add(type);
  if (type.kind === 'array') return unknownTypeIn(type.element, seen);
  return type.kind === 'struct'
    ? type.members.map((member) => unknownTypeIn(member.type, seen)).find(Boolean)
    : undefined;
}

export function refuseUnknownType(type: StorageType | AbiType, span: Span | undefined): void {
  const name = unknownTypeIn(type);
  if (name !== undefined)
    throw new UnclearNameError(
      `the build does not say which type \`${name}\` wraps; give the sources, or use a view function or the slot`,
      span,
    );
}
