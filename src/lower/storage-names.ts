// Reads of the state, as a spec would write them.
import type { Contract } from '../contract/contract.ts';
import { isValueType } from '../contract/storage-layout.ts';
import { placesAt } from '../contract/storage-lookup.ts';
import {
  describePlace,
  lengthPlace,
  type Place,
  readPlace,
  wholeSlot,
} from '../contract/storage-place.ts';
import { formatValue, fromField, isTerm, UINT8 } from '../contract/values.ts';
import type { Path, Store } from '../kernel/evm/index.ts';
import type { Claim, NamedValue } from '../kernel/proof/index.ts';
import {
  asField,
  hasOp,
  type Int,
  intArgs,
  isConstant,
  Node,
  type Term,
} from '../kernel/term/index.ts';
import { SELF } from '../spec/expression.ts';
import { PlainPath } from '../spec/plain-path.ts';
import { storageName } from './scene.ts';

/**
 * Prints reads of storage, balances and arrays as a spec would write them. Unless `isExact`, a
 * bool's whole byte goes by its name.
 */
export function nameStorage(
  contract: Contract,
  accounts: readonly { readonly name: string; readonly contract?: Contract }[],
  isExact = false,
): NonNullable<Claim['nameOf']> {
  const owners = new Map(
    [{ name: SELF, contract }, ...accounts].map(({ name, contract: held }) => [
      storageName(name),
      { prefix: name === SELF ? '' : `${name}.`, layout: held?.storage },
    ]),
  );
  const fieldName = (node: Node, print: (term: Term) => string): string | undefined => {
    const { base } = asField(node);
    const owner = hasOp(base, 'apply') ? owners.get(base.symbol.name) : undefined;
    const isRead = ({ type, offset }: Place): boolean => {
      if (!isValueType(type) || !isConstant(offset)) return false;
      // Code tests the byte of a bool against zero, which reads as well under the bool's name.
      return [type, ...(type.kind === 'bool' && !isExact ? [UINT8] : [])].some(
        (read) => fromField(read, base, 8 * Number(offset)) === node,
      );
    };
    const place =
      owner && placesAt(owner.layout ?? [], intArgs(base as Node)[0], new PlainPath()).find(isRead);
    return (
      place && owner.prefix + describePlace(place, (key) => (isTerm(key) ? print(key) : '...'))
    );
  };
  return (node, print) => {
    if (node.op !== 'apply') return fieldName(node, print);
    const { name } = node.symbol;
    const args = intArgs(node);
    if (['#balance', '#nonce', '#codeSize'].includes(name))
      return `${name.slice(1)}(${print(args[0])})`;
    if (name.includes('[]'))
      return args.reduce<string>(
        (text, arg) =>
          text.includes('[]')
            ? text.replace('[]', () => `[${print(arg)}]`)
            : `${text}(${print(arg)})`,
        name,
      );
    const owner = owners.get(name);
    if (!owner) return undefined;
    const places = placesAt(owner.layout ?? [], args[0], new PlainPath());
    const texts = places.map(
      (place) =>
        describePlace(place, (key) => (isTerm(key) ? print(key) : '...')) +
        (place.type.kind === 'array' ? '.length' : ''),
    );
    const isWhole =
      places.length === 1 &&
      (places[0].type.kind === 'array' ||
        (isValueType(places[0].type) &&
          places[0].type.bits === 256 &&
          places[0].type.kind !== 'int'));
    return owner.prefix + (isWhole ? texts[0] : `slot(${print(args[0])})`);
  };
}

/** The variables in a slot of an account, with the values that a replay gives them. */
export function valuesAt(
  slot: bigint,
  storage: Store,
  account: string,
  contract: Contract,
  path: Path,
): (NamedValue & { readonly isZero: boolean })[] {
  const places = placesAt(contract.storage ?? [], slot, path)
    .map((place) => (place.type.kind === 'array' ? lengthPlace(place) : place))
    .filter(({ type }) => isValueType(type));
  return (places.length > 0 ? places : [wholeSlot(slot)]).map((place) => {
    const value = readPlace(place, storage, path) as Int;
    const name = describePlace(place, (key, type) => formatValue(key, type, path));
    return {
      name: account === SELF ? name : `${account}.${name}`,
      value: formatValue(value, isValueType(place.type) ? place.type : undefined, path),
      isZero: path.simplify(value) === 0n,
    };
  });
}
