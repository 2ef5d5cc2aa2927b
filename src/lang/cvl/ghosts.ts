// Ghosts, and the snapshots that they are a part of.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import type { ValueType } from '../../contract/contract.ts';
import { rangeOf } from '../../contract/values.ts';
import { INTEGERS } from '../../kernel/term/index.ts';
import { builderAt, type Expr, type ExprOf, SELF } from '../../spec/expression.ts';
import type { Ghost } from '../../spec/protocol.ts';
import {
  allOf,
  asType,
  data,
  type Meaning,
  type MeaningOf,
  mismatch,
  variableNamed,
} from './meanings.ts';
import type { Scene } from './scene.ts';
import type { ItemOf, TypeName } from './syntax.ts';
import { BYTES32, isWord, type Type } from './types.ts';
import { Unsupported } from './unsupported.ts';
import { typed } from './writer.ts';

type GhostSyntax = ItemOf<'ghost'>;

/** What a quantifier over `mathint` ranges over. That only weakens an assumption about all values. */
export const WIDE: ValueType = { kind: 'int', bits: 512 };

export const wordTypeOf = (type: Type): ValueType | undefined =>
  type.kind === 'mathint' ? WIDE : isWord(type) ? type : undefined;

/** Whether it is a `mathint` of which the spec takes an unsigned sum, so that no entry may be negative. */
export const isUnsigned = ({ name, type }: GhostSyntax, { spec }: Scene): boolean =>
  type.path[0] === 'mathint' && spec.unsignedSummands.has(name.name);

export function ghostOf(ghost: GhostSyntax, scene: Scene): Ghost {
  const type = scene.type(ghost.type);
  const members = 'members' in type ? type.members : undefined;
  const range = members
    ? { lo: 0n, hi: BigInt(members.length - 1) }
    : isWord(type)
      ? rangeOf(type)
      : isUnsigned(ghost, scene)
        ? { ...INTEGERS, lo: 0n }
        : INTEGERS;
  return {
    name: ghost.name.name,
    contract: { name: scene.main.contract.id, span: ghost.span },
    keys: ghost.keys.map((key, i) => ({
      name: `key ${i + 1}`,
      type: wordTypeOf(scene.type(key)) ?? BYTES32,
    })),
    range,
    isPersistent: ghost.isPersistent,
  };
}

export const entryOf = ({ ghost, keys }: MeaningOf<'ghost'>, span: Span): ExprOf<'ghost'> => ({
  kind: 'ghost',
  account: SELF,
  name: ghost.name.name,
  args: keys,
  span,
});

/** The ghost with one more key. Bytes are known by their hash. */
export function withKey(
  whole: MeaningOf<'ghost'>,
  key: Meaning,
  span: Span,
  scene: Scene,
): MeaningOf<'ghost'> {
  const { ghost, keys } = whole;
  const written: TypeName | undefined = ghost.keys.at(keys.length);
  if (!written)
    throw new InputError(`the ghost \`${ghost.name.name}\` takes ${keys.length} keys`, span);
  const type = scene.type(written);
  if (type.kind === 'array' || type.kind === 'tuple')
    throw new Unsupported('an array or a struct as the key of a ghost', span);
  const value = typed(type, asType(type, key, span));
  return { ...whole, keys: [...keys, wordTypeOf(type) ? value : builderAt(span)('keccak', value)] };
}

/** Its value, once it has all its keys. */
export function readGhost(whole: MeaningOf<'ghost'>, span: Span, scene: Scene): Meaning {
  if (whole.keys.length < whole.ghost.keys.length) return whole;
  const type = scene.type(whole.ghost.type);
  if (!wordTypeOf(type)) throw new Unsupported('a ghost that holds more than a number', span);
  const body = entryOf(whole, span);
  return data(
    type,
    whole.state === undefined ? body : { kind: 'at', state: whole.state, body, span },
  );
}

/** What tells one part of a snapshot from another. */
const basisOf = (part: Meaning | undefined): unknown =>
  part?.kind === 'ghost' ? part.ghost : part?.kind === 'data' ? part.account : part?.kind;

/** Whether two snapshots agree, in all or in the part that both name. */
export function compareStates(
  a: MeaningOf<'storage'>,
  b: MeaningOf<'storage'>,
  span: Span,
  scene: Scene,
): Expr {
  const sameStore = (account?: string): Expr => ({
    kind: 'at',
    state: a.name,
    body: { kind: 'same', state: b.name, account, span },
    span,
  });
  const sameGhost = (ghost: GhostSyntax): Expr => {
    const binders = ghostOf(ghost, scene).keys.map(({ name, type }) => ({
      name: `#${name}`,
      type,
      span,
    }));
    const body = entryOf(
      { kind: 'ghost', ghost, keys: binders.map(({ name }) => variableNamed(name, span)) },
      span,
    );
    const isSame = builderAt(span)(
      '==',
      ...[a, b].map(({ name }): Expr => ({ kind: 'at', state: name, body, span })),
    );
    return binders.length > 0
      ? { kind: 'quantifier', quantifier: 'forall', binders, body: isSame, span }
      : isSame;
  };
  const { part } = a;
  if (basisOf(part) !== basisOf(b.part))
    throw new InputError('both sides must name the same part of the storage', span);
  if (!part) {
    const ghosts = scene.spec.all('ghost').filter(({ isPersistent }) => !isPersistent);
    return allOf(
      [...scene.accounts.map(({ name }) => sameStore(name)), sameStore(), ...ghosts.map(sameGhost)],
      span,
    );
  }
  if (part.kind === 'ghost') return sameGhost(part.ghost);
  if (part.kind === 'nativeBalances') return sameStore();
  if (part.kind === 'data' && part.account) return sameStore(part.account.name);
  throw mismatch('a contract, a ghost or `nativeBalances`', part, span);
}
