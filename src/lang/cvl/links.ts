// The variables that are said to hold the addresses of other contracts of the scene.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import { builderAt, type Expr, partsIn } from '../../spec/expression.ts';
import type { Trigger } from '../../spec/script.ts';
import { entryOfPlace, memberOfPlace, stateVariable } from './places.ts';
import { asData, literal, type MeaningOf, variableNamed } from './meanings.ts';
import type { Account } from './scene.ts';
import type { Expression } from './syntax.ts';
import { Unsupported } from './unsupported.ts';
import type { Writer } from './writer.ts';

export interface Link {
  readonly account: Account;
  readonly place: Expr;
  readonly target: Expr;
  /** Set where the place has variables for keys, and stands for all its like. */
  readonly isPattern?: boolean;
}

const anyKey = (span: Span, writer: Writer): Expr => variableNamed(writer.fresh('#key'), span);

/** The members of that name in all structs within a place. */
function membersNamed(name: string, place: MeaningOf<'place'>, writer: Writer, depth = 0): Expr[] {
  const {
    type,
    expr: { span },
  } = place;
  // A struct may hold itself.
  if (depth > 8) return [];
  if (type.kind === 'mapping' || type.kind === 'array')
    return membersNamed(name, entryOfPlace(place, anyKey(span, writer), span), writer, depth + 1);
  return (type.kind === 'struct' ? type.members : []).flatMap((member) => {
    const inner = memberOfPlace(place, { name: member.name, span }, span);
    return member.name === name ? [inner.expr] : membersNamed(name, inner, writer, depth + 1);
  });
}

function linkOf(written: Expression, writer: Writer): Link {
  if (written.kind !== 'infix' || written.operator !== '=>')
    throw new InputError('expected `variable => contract`', written.span);
  const { left, right, span } = written;
  if (right.kind === 'array') throw new Unsupported('a link to one of several contracts', span);
  let isPattern = false;
  const placeOf = (part: Expression): MeaningOf<'place'> => {
    if (part.kind === 'member' && part.object.kind === 'name')
      return stateVariable(writer.scene.account(part.object), part.member);
    if (part.kind === 'member') return memberOfPlace(placeOf(part.object), part.member, span);
    if (part.kind !== 'index') throw new InputError('expected a state variable', part.span);
    const isAny = part.index.kind === 'name' && part.index.name === '_';
    isPattern ||= isAny;
    return entryOfPlace(
      placeOf(part.object),
      isAny ? anyKey(span, writer) : asData(writer.meaningOf(part.index), span).expr,
      span,
    );
  };
  const place = placeOf(left).expr;
  const owner = partsIn([place]).find((part) => part.kind === 'declared')!.account;
  const account = writer.scene.accounts.find(({ name }) => name === owner)!;
  return { account, place, target: asData(writer.meaningOf(right), right.span).expr, isPattern };
}

export function linksOf(writer: Writer): Link[] {
  const { scene } = writer;
  const configured = scene.options.links.flatMap(
    ({ contract, field, target: name, isInStructs }): Link[] => {
      const [account, { span }] = [scene.account(contract), contract];
      const target = variableNamed(scene.account(name).name, span);
      if (/^\d/.test(field)) {
        if (isInStructs) throw new Unsupported('`struct_link` by the number of a slot', span);
        return [
          {
            account,
            target,
            place: {
              kind: 'slot',
              account: account.name,
              space: 'storage',
              slot: literal(BigInt(field), span),
              span,
            },
          },
        ];
      }
      if (!isInStructs)
        return [{ account, target, place: stateVariable(account, { name: field, span }).expr }];
      const variables = (account.contract.storage ?? [])
        .filter(({ type }) => !('bits' in type))
        .map((variable) => stateVariable(account, { name: variable.name, span }));
      return variables
        .flatMap((place) => membersNamed(field, place, writer))
        .map((place) => ({ account, target, place, isPattern: true }));
    },
  );
  const written = scene.spec
    .all('links')
    .flatMap(({ links }) => links.map((link) => linkOf(link, writer)));
  if (
    written.some(({ isPattern }) => isPattern) &&
    written.some(
      ({ isPattern, place }) => !isPattern && partsIn([place]).some(({ kind }) => kind === 'index'),
    )
  )
    throw new Unsupported('links by key beside links for all keys', written[0].place.span);
  return [...configured, ...written];
}

export function assumeLinks(links: readonly Link[], writer: Writer): void {
  for (const { place, target, isPattern } of links)
    if (!isPattern) writer.assume(builderAt(place.span)('==', place, target));
}

/**
 * A link for all keys is assumed of each entry as it is loaded. That would leave out the runs which
 * have stored another address there, so those are not followed.
 */
export const linkTriggers = (links: readonly Link[]): Trigger[] =>
  links
    .filter(({ isPattern }) => isPattern)
    .flatMap(({ account, place, target }): Trigger[] => {
      const { span } = place;
      const access = { account: account.name, place, value: '#linked value' };
      const condition = builderAt(span)('==', variableNamed(access.value, span), target);
      const ifFalse = [
        new Unsupported('a write of another address to a linked entry', span).statement,
      ];
      return [
        { event: { kind: 'load', ...access }, body: [{ kind: 'assume', condition, span }] },
        {
          event: { kind: 'store', ...access },
          body: [{ kind: 'if', condition, ifTrue: [], ifFalse, span }],
        },
      ];
    });

/** A place without its keys, such as `Pool.tokens[].feed`. */
function shapeOf(place: Expr): string {
  if (place.kind === 'index') return `${shapeOf(place.object)}[]`;
  if (place.kind === 'member') return `${shapeOf(place.object)}.${place.member.name}`;
  return place.kind === 'declared' ? [place.account, ...place.path].join('.') : '';
}

/** The spec's own reads trigger nothing, and so would not find the link there. */
export function refuseReadsOfLinkedEntries(expr: Expr, links: readonly Link[]): void {
  const shapes = links.filter(({ isPattern }) => isPattern).map(({ place }) => shapeOf(place));
  const read = shapes.length > 0 && partsIn([expr]).find((part) => shapes.includes(shapeOf(part)));
  if (read)
    throw new Unsupported('a direct read of an entry that is linked for all keys', read.span);
}
