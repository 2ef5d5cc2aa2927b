// Reads the signatures in the tables.
import { cached, cacheKey } from '../../src/base/cache.ts';
import { getOrCompute } from '../../src/base/maps.ts';
import { abiTypeName, parseElementaryType, selectorOfSignature } from '../../src/contract/abi.ts';
import type { AbiType, Parameter } from '../../src/contract/contract.ts';
import type { Cheat } from './cheat.ts';

export interface Overload {
  readonly name: string;
  readonly inputs: readonly Parameter[];
  readonly outputs: readonly Parameter[];
  readonly effect: Cheat['effect'];
}

const STRUCTS: Readonly<Record<string, string | undefined>> = {
  Gas: 'uint64 limit, uint64 used, uint64 forMemory, int64 refunded, uint64 left',
  Wallet: 'address address, uint256 x, uint256 y, uint256 key',
  Log: 'bytes32[] topics, bytes data, address emitter',
};

function typeCalled(name: string): AbiType {
  if (name.endsWith('[]')) return { kind: 'array', element: typeCalled(name.slice(0, -2)) };
  return parseElementaryType(name) ?? { kind: 'tuple', fields: parameterLists(STRUCTS[name]!)[0] };
}

function parameterLists(text: string): Parameter[][] {
  return text.split(', ').filter(Boolean).reduce<Parameter[][]>((lists, parameter) => {
    const [types, name = ''] = parameter.replace('?', '').split(' ');
    const longer = lists.flatMap((list) => types.split('|').map((type) => [...list, { name, type: typeCalled(type) }]));
    return parameter.endsWith('?') ? [...lists, ...longer] : longer;
  }, [[]]);
}

export function overloadsOf({ signature, effect }: Cheat): Map<bigint, Overload> {
  const [, names, parameters, results = ''] = /^([\w|]+)\((.*)\)(?:: (.*))?$/.exec(signature)!;
  const [outputs] = parameterLists(results);
  return new Map(names.split('|').flatMap((name) => parameterLists(parameters).map((inputs): [bigint, Overload] =>
    [selectorOfSignature(name + abiTypeName({ kind: 'tuple', fields: inputs })), { name, inputs, outputs, effect }])));
}

/** Finds an overload by its selector. Hashing every signature outlasts a small proof, so the cache says in which row to look first. */
export function overloadFinder(cheats: readonly Cheat[]): (selector: bigint) => Overload | undefined {
  const read = new Map<Cheat, Map<bigint, Overload>>();
  const overloadsIn = (row: Cheat): Map<bigint, Overload> => getOrCompute(read, row, () => overloadsOf(row));
  const index = (): Map<bigint, number> => new Map(cheats.flatMap((row, position) => [...overloadsIn(row).keys()].map((selector) => [selector, position])));
  let rows: Map<bigint, number> | undefined;
  return (selector) => {
    rows ??= cached('selectors', cacheKey(cheats.map(({ signature }) => signature).join()), index);
    const likely = rows.get(selector);
    const holdsIt = (each: Cheat): boolean => overloadsIn(each).has(selector);
    const row = likely !== undefined && holdsIt(cheats[likely]) ? cheats[likely] : cheats.find(holdsIt);
    return row && overloadsIn(row).get(selector);
  };
}
