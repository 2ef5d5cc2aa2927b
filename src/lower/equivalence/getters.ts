// Where only one contract has a variable, a getter that both have shows where the other keeps it.
import { encodeCall, unknownValue } from '../../contract/abi-encoding.ts';
import type { AbiFunction, StorageField } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { placesAt } from '../../contract/storage-lookup.ts';
import { readPlace } from '../../contract/storage-place.ts';
import {
  closedWorld,
  Code,
  newAccount,
  NONE_OPEN,
  type Path,
  Store,
  Stuck,
} from '../../kernel/evm/index.ts';
import {
  add,
  type Bool,
  eq,
  forall,
  hasOp,
  type Int,
  intArgs,
  type Node,
  transformer,
  unknownsOf,
} from '../../kernel/term/index.ts';
import { forBoth, type Pair, type Side } from '../../spec/equivalence.ts';
import { SELF } from '../../spec/expression.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import { ACCT_ID, unknownEnvironment } from '../environment.ts';
import { decodeAll } from '../protocol/functions.ts';
import { semanticsFor } from '../protocol/state.ts';
import { runView, type ViewCall } from '../protocol/views.ts';
import type { Getter, LinkedEquivalence } from './linked.ts';
import { matchLayouts } from './pairing.ts';

const STORAGE = '#storage of a getter';

const readsIn = (term: Int): Node[] =>
  unknownsOf(term).filter(({ symbol }) => symbol.name === STORAGE);

/** The case of a result that comes from storage. What the code answers in any other is no state. */
function storedCase(result: Int): Int {
  const stored = hasOp(result, 'ite')
    ? intArgs(result)
        .slice(1)
        .filter((part) => readsIn(part).length > 0)
    : [];
  return stored.length === 1 ? storedCase(stored[0]) : result;
}

/** What the function gives, if that comes from one slot and from nothing else that can change. */
function storedResult(
  abi: AbiFunction,
  keys: readonly Node[],
  side: Side,
  { contracts, settings }: LinkedEquivalence,
): Int | undefined {
  const path = new PlainPath();
  const party = { name: SELF, address: ACCT_ID, contract: contracts[side], index: 0 };
  const call: ViewCall = {
    text: abi.name,
    party,
    data: encodeCall(abi.selector, abi.inputs, keys, path),
    read: (output, own) => decodeAll(abi.outputs, output, own).items[0],
  };
  const account = newAccount(
    ACCT_ID,
    Code.of(contracts[side].runtime.bytes),
    Store.unknown(STORAGE),
  );
  const state = {
    world: closedWorld([account]),
    environment: unknownEnvironment(),
    parties: [party],
    opened: NONE_OPEN,
  };
  try {
    const { value } = runView(call, state, semanticsFor(settings[side]), path);
    const stored = value === undefined ? 0n : storedCase(value as Int);
    const [reads, fixed] = [readsIn(stored), [...keys, ACCT_ID]];
    const isSteady = unknownsOf(stored).every(
      (part) => reads.includes(part) || fixed.includes(part),
    );
    return reads.length === 1 && isSteady ? stored : undefined;
  } catch (error) {
    if (error instanceof Stuck) return undefined;
    throw error;
  }
}

function isEntryOf(fields: readonly StorageField[], stored: Int): boolean {
  const path = new PlainPath();
  return placesAt(fields, intArgs(readsIn(stored)[0])[0], path).some(
    (place) => isValueType(place.type) && readPlace(place, Store.unknown(STORAGE), path) === stored,
  );
}

/** That the two keep the same numbers where the getter looks, for all keys. */
export function keepAlike({ keys, results }: Getter, stores: Pair<Store>, path: Path): Bool {
  const forKeys = (values: readonly Int[]): Bool => {
    if (values.length < keys.length) {
      const { lo, hi } = keys[values.length].range as { lo: bigint; hi: bigint };
      return forall(hi - lo + 1n, (index) => forKeys([...values, add(index, lo)]));
    }
    const resultOf = (side: Side): Int =>
      transformer((node, image) =>
        node.symbol.name === STORAGE
          ? stores[side].read(image(intArgs(node)[0]) as Int, path)
          : values[keys.indexOf(node)],
      )(results[side]);
    return eq(resultOf(0), resultOf(1));
  };
  return forKeys([]);
}

/** The equivalence with the getters that lead from a variable without a partner to a slot of the other. */
export function withGetters(equivalence: LinkedEquivalence): LinkedEquivalence {
  const { contracts, functions } = equivalence;
  const { unmatched } = matchLayouts(equivalence, 'storage');
  if (equivalence.isUpgrade || unmatched.flat().length === 0) return equivalence;
  const isShared = ({ selector, inputs, outputs }: AbiFunction): boolean =>
    outputs.length === 1 &&
    [...inputs, ...outputs].every(({ type }) => isValueType(type)) &&
    contracts.every(({ abi }) =>
      abi.functions.some((own) => own.selector === selector && own.mutability === 'view'),
    );
  const getters = functions.filter(isShared).flatMap((abi): Getter[] => {
    const keys = abi.inputs.map(({ type }, i) => unknownValue(type, `key ${i}`) as Node);
    const [first, second] = forBoth((side) => storedResult(abi, keys, side, equivalence));
    if (first === undefined || second === undefined) return [];
    const isNeeded = isEntryOf(unmatched[0], first) || isEntryOf(unmatched[1], second);
    const statement = `both keep the same where \`${abi.signature}\` looks`;
    return isNeeded ? [{ statement, keys, results: [first, second] }] : [];
  });
  return { ...equivalence, getters };
}
