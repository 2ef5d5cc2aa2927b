// What a name means in a contract: a state variable, a constant or a function.
import { InputError } from '../base/input-error.ts';
import type { Identifier, Span } from '../base/span.ts';
import { didYouMean } from '../base/suggest.ts';
import { type Constant, constantNamed } from '../contract/constants.ts';
import type {
  AbiFunction,
  AbiType,
  Contract,
  Parameter,
  StorageType,
} from '../contract/contract.ts';
import {
  ambiguityOf,
  type StateVariable,
  stateVariableNamed,
} from '../contract/state-variables.ts';
import { isValueType } from '../contract/storage-layout.ts';

/**
 * The spec is well formed, but has no one meaning for this contract. That makes its own result
 * `unknown`, and no other.
 */
export class UnclearNameError extends InputError {}

export function stateNames(contract: Contract | undefined): string[] {
  return contract
    ? [contract.storage ?? [], contract.transientStorage ?? [], contract.runtime.immutables]
        .flat()
        .map(({ name }) => name)
    : [];
}

export function declaredIn(
  contract: Contract,
  path: readonly string[],
  span: Span,
): StateVariable | Constant | undefined {
  const variable = stateVariableNamed(contract, path);
  if (variable && 'problem' in variable) throw new UnclearNameError(variable.problem, span);
  if (variable) return variable;
  const constant = constantNamed(contract, path);
  const ambiguity = constant && ambiguityOf(contract, path[0]);
  if (ambiguity) throw new UnclearNameError(ambiguity.problem, span);
  return constant;
}

export function unknownState(
  account: string,
  contract: Contract | undefined,
  { name, span }: Identifier,
): InputError {
  if (!contract) return new InputError(`${account} holds no code, and so no storage`, span);
  const hint = contract.storage
    ? didYouMean(name, stateNames(contract))
    : ' Its layout is not known, so write the slot as a number or a hash.';
  return new InputError(`${contract.name} has no state variable \`${name}\`.${hint}`, span);
}

export function missingFunction(
  contract: Contract,
  { name, span }: Identifier,
  known: readonly { name: string }[],
): InputError {
  const names = known.map((other) => other.name);
  return new InputError(
    `${contract.name} has no function \`${name}\`.${didYouMean(name, names)}`,
    span,
  );
}

/** The functions of that name whose inputs fit. There is at least one. */
export function functionsNamed(
  name: Identifier,
  contract: Contract,
  fit: (inputs: readonly Parameter[]) => boolean,
): AbiFunction[] {
  const overloads = contract.abi.functions.filter((abi) => abi.name === name.name);
  if (overloads.length === 0) throw missingFunction(contract, name, contract.abi.functions);
  const found = overloads.filter(({ inputs }) => fit(inputs));
  if (found.length > 0) return found;
  const choices = overloads.map(({ signature }) => `\`${signature}\``).join(' and ');
  throw new InputError(
    `no function of ${contract.name} takes these arguments; it has ${choices}`,
    name.span,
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
