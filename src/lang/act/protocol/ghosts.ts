// Ghosts and their hooks in the spec form.
import { InputError } from '../../../base/input-error.ts';
import { type Binder, type Expr, mentionsOf, SELF } from '../../../spec/expression.ts';
import type { Action, Ghost, Hook } from '../../../spec/protocol.ts';
import { projectNames, type SpecContext } from '../context.ts';
import { rootName } from '../names.ts';
import { Names } from '../resolve.ts';
import { placeIn } from '../state-names.ts';
import type { Expression, GhostSyntax, GhostUpdate } from '../syntax.ts';
import { valueTypeNamed } from '../types.ts';
import { ghostEntry, namesFrom, type Viewpoint } from './names.ts';

export function updateOf(
  { binders: written = [], target, value }: GhostUpdate,
  viewpoint: Viewpoint,
  outer: Names,
): Action {
  const { names, binders } = outer.within(written);
  const ghost = ghostEntry(target, viewpoint, names);
  if (!ghost)
    throw new InputError(`only a ghost of ${viewpoint.contract.name} can be updated`, target.span);
  const isKey = ({ name }: Binder): boolean =>
    ghost.args
      .filter((key) => mentionsOf(key).has(name))
      .map(({ kind }) => kind)
      .join() === 'variable';
  const stray = binders.find((binder) => 'below' in binder || !isKey(binder));
  if (stray)
    throw new InputError('this needs a type, and must be one whole key of the ghost', stray.span);
  return {
    kind: 'update',
    ...(binders.length > 0 && { everywhere: binders }),
    ghost,
    value: names.resolve(value),
    span: { ...target.span, end: value.span.end },
  };
}

export function translateGhost(
  { name, contract, declarations, initially, span }: GhostSyntax,
  context: SpecContext,
): Ghost {
  const keys = declarations.map(({ variable, type }) => ({
    name: variable.name,
    type: valueTypeNamed(type),
  }));
  const names = projectNames(context).variables(keys.map((key) => key.name));
  const first = initially ?? { kind: 'number', value: 0n, span };
  return {
    name: name.name,
    contract,
    keys,
    initially: first.kind === 'wildcard' ? undefined : names.resolve(first),
  };
}

export function hooksOf({ name, contract, hooks }: GhostSyntax, outer: Viewpoint): Hook[] {
  const viewpoint = { ...outer, hasOld: true };
  return hooks.map(({ place: pattern, updates }) => {
    const keys: string[] = [];
    const keyOf = (key: Expression): Expr => {
      if (key.kind !== 'wildcard' && (key.kind !== 'name' || keys.includes(key.name)))
        throw new InputError('a key here is a new name, or `_`', key.span);
      keys.push(key.kind === 'name' ? key.name : `#key ${keys.length}`);
      return { kind: 'variable', name: keys.at(-1)!, span: key.span };
    };
    const place = placeIn(pattern, { account: SELF, contracts: [viewpoint.contract] }, keyOf);
    const names = namesFrom(viewpoint, keys);
    const foreign = updates.find(({ target }) => rootName(target) !== name.name);
    if (foreign)
      throw new InputError(`only \`${name.name}\` can be updated here`, foreign.target.span);
    // What is no place of the contract has a fault of its own, or cannot be watched.
    return {
      contract,
      place: place ?? names.resolve(pattern),
      body: updates.map((update) => updateOf(update, viewpoint, names)),
    };
  });
}
