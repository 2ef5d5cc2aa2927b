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

/** A link for all keys is assumed of each entry as it is loaded. */
export const linkTriggers = (links: readonly Link[]): Trigger[] =>
  links
    .filter(({ isPattern }) => isPattern)
    .map(({ account, place, target }) => {
      const { span } = place;
      const condition = builderAt(span)('==', variableNamed('#linked value', span), target);
      return {
        event: { kind: 'load', account: account.name, place, value: '#linked value' },
        body: [{ kind: 'assume', condition, span }],
      };
    });
