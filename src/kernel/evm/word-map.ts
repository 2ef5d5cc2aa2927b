import { wordHash } from '../term/index.ts';

const BITS_PER_LEVEL = 4;
const WIDTH = 1 << BITS_PER_LEVEL;

class Entry<Value> {
  constructor(
    readonly hash: number,
    readonly key: bigint,
    readonly value: Value,
    /** Another key with the same hash. */
    readonly next: Entry<Value> | undefined,
  ) {}
}

type Tree<Value> = Entry<Value> | Tree<Value>[] | undefined;

function without<Value>(entry: Entry<Value> | undefined, key: bigint): Entry<Value> | undefined {
  return (
    entry &&
    (entry.key === key
      ? entry.next
      : new Entry(entry.hash, entry.key, entry.value, without(entry.next, key)))
  );
}

function put<Value>(
  tree: Tree<Value>,
  shift: number,
  hash: number,
  key: bigint,
  value: Value,
): Tree<Value> {
  if (!Array.isArray(tree) && (!tree || tree.hash === hash))
    return new Entry(hash, key, value, without(tree, key));
  const branches = Array.isArray(tree) ? tree.slice() : new Array<Tree<Value>>(WIDTH);
  if (!Array.isArray(tree)) branches[(tree.hash >> shift) % WIDTH] = tree;
  const index = (hash >> shift) % WIDTH;
  branches[index] = put(branches[index], shift + BITS_PER_LEVEL, hash, key, value);
  return branches;
}

function collect<Value>(tree: Tree<Value>, into: [bigint, Value][]): [bigint, Value][] {
  if (Array.isArray(tree)) for (const branch of tree) collect(branch, into);
  else for (let entry = tree; entry; entry = entry.next) into.push([entry.key, entry.value]);
  return into;
}

/**
 * A persistent map from words. That of `immutable` hashes a bigint through its decimal text, which
 * took most of the time of a read.
 */
export class WordMap<Value> {
  constructor(private readonly root?: Tree<Value>) {}

  get(key: bigint): Value | undefined {
    let tree = this.root;
    if (Array.isArray(tree))
      for (let hash = wordHash(key); Array.isArray(tree); hash >>= BITS_PER_LEVEL)
        tree = tree[hash % WIDTH];
    while (tree && tree.key !== key) tree = tree.next;
    return tree?.value;
  }

  set(key: bigint, value: Value): WordMap<Value> {
    return this.get(key) === value
      ? this
      : new WordMap(put(this.root, 0, wordHash(key), key, value));
  }

  /** By rising key. */
  entries(): [key: bigint, value: Value][] {
    return collect(this.root, []).sort(([a], [b]) => (a < b ? -1 : 1));
  }
}
