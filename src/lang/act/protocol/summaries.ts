// A summary in the spec form, which has one for each of its `interface` lines.
import { InputError } from '../../../base/input-error.ts';
import { abiTypeName, selectorOfSignature } from '../../../contract/abi.ts';
import type { Contract } from '../../../contract/contract.ts';
import { asAbiType } from '../../../contract/local-values.ts';
import { isValueType } from '../../../contract/storage-layout.ts';
import { type Expr, OLD } from '../../../spec/expression.ts';
import type { Action, Summary } from '../../../spec/protocol.ts';
import { internalFunction, placeOf } from '../behaviour/fragment.ts';
import { type InterfaceSyntax, nameOf, type SummarySyntax } from '../syntax.ts';
import { typeNamed } from '../types.ts';
import { updateOf } from './ghosts.ts';
import { namesFrom, type Viewpoint } from './names.ts';

type Calls = Pick<Summary, 'pattern' | 'inputs'>;

function externalCalls({ name: { name }, parameters }: InterfaceSyntax): Calls {
  const inputs = parameters.map((parameter) => ({
    name: parameter.name?.name ?? '',
    type: typeNamed(parameter.type),
  }));
  if (name === 'receive' && inputs.length === 0) return { pattern: { kind: name }, inputs };
  const signature = `${name}(${inputs.map(({ type }) => abiTypeName(type)).join(',')})`;
  return { pattern: { kind: 'function', selector: selectorOfSignature(signature) }, inputs };
}

function internalCalls(
  { interfaces: [first, second], updates, returns }: SummarySyntax,
  contract: Contract,
): Calls {
  if (second)
    throw new InputError('a summary of an internal function has one `interface`', second.span);
  const {
    entryPoint,
    fragment,
    parameters: declared,
  } = internalFunction(first, undefined, contract, { readsReferences: true });
  const parameters = declared.map((parameter) => placeOf(parameter, contract));
  const { outputs } = entryPoint.abi!;
  if (updates.length > 0)
    throw new InputError(
      'a summary of an internal function cannot update a ghost',
      updates[0].target.span,
    );
  if (returns && returns.length !== outputs.length)
    throw new InputError(
      `\`${first.name.name}\` returns ${outputs.length} values`,
      returns[0].span,
    );
  return {
    pattern: { kind: 'internal', start: fragment.start, parameters, outputs },
    // A reference to storage is its slot.
    inputs: entryPoint.inputs.map((input, i) => {
      const { type, location } = parameters[i];
      return isValueType(type) || location === 'storage'
        ? input
        : { ...input, type: asAbiType(type) };
    }),
  };
}

function callsOf(written: SummarySyntax, contract: Contract): Calls[] {
  const { interfaces } = written;
  if (interfaces.some(({ isInternal }) => isInternal)) return [internalCalls(written, contract)];
  return interfaces.length > 0
    ? interfaces.map(externalCalls)
    : [{ pattern: { kind: 'any' }, inputs: [] }];
}

export function translateSummary(written: SummarySyntax, viewpoint: Viewpoint): Summary[] {
  const { contract, span, declarations, iff, returns, postconditions, updates, isTrusted } =
    written;
  const calls = callsOf(written, viewpoint.contract);
  if (!isTrusted)
    throw new InputError(
      'nothing checks a summary, so it needs the header `trusted`. To have it proved, write a behaviour and list that under `using`',
      span,
    );
  return calls.map(({ pattern, inputs }) => {
    const given = [
      ...inputs.map(({ name }) => name),
      ...(pattern.kind === 'internal' ? [] : ['CALLEE_ID', 'VCallValue']),
    ];
    const variables = declarations
      .filter(({ variable }) => !given.includes(variable.name))
      .map(({ variable, type }) => ({ name: variable.name, type: typeNamed(type) }));
    const names = namesFrom(viewpoint, [...given, ...variables.map(({ name }) => name)]);
    const assumed = (body: Expr): Action => ({
      kind: 'assume',
      condition: { kind: 'at', state: OLD, body, span: body.span },
      span: body.span,
    });
    return {
      name: nameOf(written),
      contract,
      span,
      pattern,
      inputs,
      variables,
      succeedsIff: iff && names.resolveAll(iff),
      returns: returns && names.resolveAll(returns),
      body: [
        ...names.resolveAll(postconditions).map(assumed),
        ...updates.map((update) => updateOf(update, viewpoint, names)),
      ],
    };
  });
}
