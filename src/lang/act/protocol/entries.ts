// The functions that `assuming` sections and `call any` steps name.
import { InputError } from '../../../base/input-error.ts';
import type { Identifier, Span } from '../../../base/span.ts';
import type { Contract, Parameter } from '../../../contract/contract.ts';
import { functionsNamed } from '../../../spec/declared.ts';
import { type Signature, signatureOfEntry } from '../../../spec/protocol.ts';
import type { AnyCallStep, FunctionAssumption, ParameterSyntax } from '../syntax.ts';
import { agreeingType } from '../types.ts';

/** Whether the name stands for calldata that selects no function. */
const meansFallback = ({ name }: Identifier, contract: Contract): boolean =>
  (name === 'fallback' || name === 'receive') &&
  !contract.abi.functions.some((abi) => abi.name === name);

const agree = (
  parameters: readonly Partial<ParameterSyntax>[],
  inputs: readonly Parameter[],
): boolean =>
  parameters.length === inputs.length &&
  parameters.every(({ type }, i) => !type || agreeingType(type, inputs[i].type));

const signaturesOf = (
  name: Identifier,
  parameters: readonly Partial<ParameterSyntax>[] | undefined,
  contract: Contract,
): Signature[] =>
  functionsNamed(name, contract, (inputs) => !parameters || agree(parameters, inputs)).map(
    signatureOfEntry,
  );

export function entriesAssumed(
  { name, parameters }: FunctionAssumption,
  contract: Contract,
): Signature[] {
  if (name.name === 'constructor') {
    if (agree(parameters, contract.abi.constructorInputs)) return [name.name];
    throw new InputError(`the constructor of ${contract.name} takes other arguments`, name.span);
  }
  if (!meansFallback(name, contract)) return signaturesOf(name, parameters, contract);
  if (agree(parameters, []) || agree(parameters, [{ name: '', type: { kind: 'bytes' } }]))
    return [name.name];
  throw new InputError('write `fallback` or `fallback(bytes data)`', name.span);
}

export function entriesCalled(
  { filter }: AnyCallStep,
  span: Span,
  contract: Contract,
): Signature[] {
  const listed = (filter?.functions ?? []).flatMap(({ name, parameters }) => {
    if (!meansFallback(name, contract)) return signaturesOf(name, parameters, contract);
    if (name.name === 'fallback') return [name.name];
    throw new InputError(
      'write `fallback` here, for all calldata that selects no function',
      name.span,
    );
  });
  const entries = [...contract.abi.functions, undefined]
    .map(signatureOfEntry)
    .filter((signature) => listed.includes(signature) === (filter?.kind === 'only'));
  if (entries.length === 0) throw new InputError('this leaves no function to call', span);
  return entries;
}
