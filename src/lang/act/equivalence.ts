// An equivalence in the spec form.
import { InputError } from '../../base/input-error.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { type Equivalence, forBoth, type Side } from '../../spec/equivalence.ts';
import { type Expr, mentionsOf } from '../../spec/expression.ts';
import type { Module } from '../../spec/protocol.ts';
import { deployableContract, type SpecContext } from './context.ts';
import { entriesAssumed } from './protocol/entries.ts';
import { MESSAGE_NAMES, namesFrom } from './protocol/names.ts';
import type { Protocol } from './protocol/protocol.ts';
import { type EquivalenceSyntax, nameOf, referenceName } from './syntax.ts';

/** What one of the contracts uses, as a property of it with no steps would. */
function sideOf(spec: EquivalenceSyntax, side: Side, protocol: Protocol): Module {
  const using = spec.using.filter(
    ({ contract }) => (contract?.name === spec.second.name) === (side === 1),
  );
  const contract = side === 0 ? spec.contract : spec.second;
  const module = protocol.moduleOf({
    ...spec,
    kind: 'property',
    contract,
    using,
    callees: [],
    definitions: [],
    steps: [],
    loops: [],
  });
  const stray = using.find(
    (used) => protocol.named(referenceName(used, spec))!.kind !== 'invariant',
  );
  if (stray) throw new InputError('an equivalence can use only invariants', stray.span);
  return module;
}

export function translateEquivalence(
  spec: EquivalenceSyntax,
  protocol: Protocol,
  context: SpecContext,
): Equivalence {
  const { contract, second, span, interface: called } = spec;
  if (contract.name === second.name)
    throw new InputError(
      'name two contracts; kact.json can give another build a name of its own',
      second.span,
    );
  const contracts = [contract, second].map((name) => deployableContract(name, context));
  const sides = forBoth((side) => sideOf(spec, side, protocol));
  const [{ accounts, variables }] = sides[0].goals;
  const viewpoint = {
    context,
    contract: contracts[0],
    accounts: new Map([
      ...accounts.map(
        ({ name, contracts: held }) =>
          [name, held.map((one) => deployableContract(one, context))] as const,
      ),
      [contract.name, [contracts[0]]],
      [second.name, [contracts[1]]],
    ]),
    ghosts: [],
    declared: spec.declarations.map(({ variable }) => variable.name),
    definitions: new Map(),
  };
  if (called?.isInternal || called?.name.name === 'receive')
    throw new InputError('name an external function, `fallback` or `constructor`', called.span);
  if (called?.name.name === 'constructor' && contracts.some(({ creation }) => !creation))
    throw new InputError('the creation code of both contracts is needed', called.span);
  const parameters = called?.parameters.map(({ name }) => name?.name) ?? [];
  const general = variables.map(({ name }) => name);
  const locals = [...general, ...MESSAGE_NAMES, ...parameters.filter((name) => name !== undefined)];
  const relations = namesFrom(viewpoint, general).resolveAll(spec.relations);
  // A line holds for all values of the variables, before a call as after it.
  const forAll = (body: Expr): Expr => {
    const binders = variables
      .filter(({ name }) => mentionsOf(body).has(name))
      .map(({ name, type }) => {
        if (!isValueType(type))
          throw new InputError(
            `\`where\` cannot range over \`${name}\`, which is no number`,
            body.span,
          );
        return { name, type, span: body.span };
      });
    return binders.length === 0
      ? body
      : { kind: 'quantifier', quantifier: 'forall', binders, body, span: body.span };
  };
  return {
    kind: 'equivalence',
    name: nameOf(spec),
    contract,
    span,
    restsOn: [],
    sides,
    entries: called && entriesAssumed({ ...called, conditions: [] }, contracts[0]),
    parameters,
    premises: namesFrom(viewpoint, locals).resolveAll(spec.assumptions),
    relations: relations.map(forAll),
    isUpgrade: false,
  };
}
