// What later versions of JavaScript have as `getOrInsertComputed` and `Map.groupBy`.

interface Keyed<K, V> {
  has(key: K): boolean;
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** The value under a key, which is computed and stored if there is none. */
export function getOrCompute<K, V>(map: Keyed<K, V>, key: K, compute: () => V): V {
  if (!map.has(key)) map.set(key, compute());
  return map.get(key) as V;
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) getOrCompute(groups, keyOf(item), (): T[] => []).push(item);
  return groups;
}

/** The first item with each key. */
export const distinctBy = <T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] =>
  [...groupBy(items, keyOf).values()].map(([first]) => first);
