import { ConcretePath, type Path } from '../../kernel/evm/index.ts';
import { Simplifier } from '../../kernel/logic/rewrite/index.ts';
import type { ClaimPath, Knowledge, SymbolicPath } from '../../kernel/proof/index.ts';
import { PlainPath } from '../../lang/act/plain-path.ts';

const readers = new WeakMap<Knowledge, Path>();

/**
 * A path that knows what the given one does, but asks no solver, learns nothing and uses no lemma
 * on the proof's account.
 */
export function readerOf(path: ClaimPath): Path {
  if (path instanceof ConcretePath) return path;
  const { knowledge } = path as SymbolicPath;
  if (!readers.has(knowledge))
    readers.set(
      knowledge,
      new PlainPath(
        new Simplifier({ rules: knowledge.logic.rewriting.rules }, knowledge.simplifier.facts),
      ),
    );
  return readers.get(knowledge)!;
}
