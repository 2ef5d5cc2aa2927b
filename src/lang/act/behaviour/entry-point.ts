// From `interface f(...)` to the function of the ABI that it names.
import { InputError } from '../../../base/input-error.ts';
import { abiTypeName } from '../../../contract/abi.ts';
import type { Contract, Parameter } from '../../../contract/contract.ts';
import type { EntryPoint } from '../../../spec/behaviour.ts';
import { missingFunction } from '../../../spec/declared.ts';
import type { InterfaceSyntax } from '../syntax.ts';
import { agreeingType, typeNamed } from '../types.ts';

function agreeingInputs(
  { parameters }: InterfaceSyntax,
  inputs: readonly Parameter[],
): Parameter[] | undefined {
  if (parameters.length !== inputs.length) return undefined;
  const agreed = parameters.map(({ name, type }, i) => ({
    name: name?.name ?? `#argument${i + 1}`,
    type: agreeingType(type, inputs[i].type)!,
  }));
  return agreed.every(({ type }) => type) ? agreed : undefined;
}

/** As it follows `interface`. */
export const signatureText = (name: string, inputs: readonly Parameter[]): string =>
  `${name}(${inputs.map((input) => `${abiTypeName(input.type)} ${input.name}`.trim()).join(', ')})`;

export function entryPointOf(syntax: InterfaceSyntax, contract: Contract): EntryPoint {
  const {
    name: { name, span },
    parameters,
  } = syntax;
  const repeated = parameters.find(
    (parameter, i) =>
      parameter.name &&
      parameters.findIndex((other) => other.name?.name === parameter.name!.name) < i,
  );
  if (repeated)
    throw new InputError(
      `there are two arguments named \`${repeated.name!.name}\``,
      repeated.name!.span,
    );
  if (contract.runtime.bytes.length === 0) {
    throw new InputError(
      `${contract.name} is ${contract.kind === 'interface' ? 'an interface' : 'abstract'}, and has no code to prove`,
      syntax.span,
    );
  }
  const { functions, constructorInputs } = contract.abi;
  const overloads = functions.filter((candidate) => candidate.name === name);
  if (name === 'constructor') {
    if (!contract.creation)
      throw new InputError(`the creation code of ${contract.name} is not at hand`, span);
    const inputs = agreeingInputs(syntax, constructorInputs);
    if (inputs) return { kind: name, inputs };
    throw new InputError(
      `the constructor of ${contract.name} is \`${signatureText(name, constructorInputs)}\``,
      syntax.span,
    );
  }
  if ((name === 'fallback' || name === 'receive') && overloads.length === 0) {
    const inputs = agreeingInputs(
      syntax,
      name === 'fallback' && parameters.length > 0 ? [{ name: '', type: { kind: 'bytes' } }] : [],
    );
    if (inputs) return { kind: name, inputs };
    throw new InputError('write `receive()`, `fallback()` or `fallback(bytes data)`', syntax.span);
  }
  const matching = overloads.flatMap((abi) => {
    const inputs = agreeingInputs(syntax, abi.inputs);
    return inputs ? [{ kind: 'function' as const, inputs, abi }] : [];
  });
  if (matching.length === 1) return matching[0];
  if (overloads.length === 0) throw missingFunction(contract, { name, span }, functions);
  if (matching.length === 0)
    parameters
      .filter(({ type }) => type.kind === 'named' && !/^[A-Z]/.test(type.name))
      .forEach(({ type }) => typeNamed(type));
  const choices = overloads.map((abi) => `\`${signatureText(name, abi.inputs)}\``).join(' and ');
  const problem =
    matching.length > 1
      ? `this fits more than one function of ${contract.name}`
      : `no function of ${contract.name} takes these arguments`;
  throw new InputError(`${problem}; it has ${choices}`, syntax.span);
}
