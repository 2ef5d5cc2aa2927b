import type * as Ohm from 'ohm-js';
import { host } from '#host';
import { cached, cacheKey } from '../../../base/cache.ts';
import type { SourceFile } from '../../../base/span.ts';

export type GrammarName = 'act' | 'lemma' | 'transitions' | 'cvl';

const loaded = new Map<GrammarName, { grammar: Ohm.Grammar; wrap: Ohm.Semantics }>();

/** Loads Ohm and the recipe that the build made of the grammar, on first use. */
export function loadGrammar(name: GrammarName): { grammar: Ohm.Grammar; wrap: Ohm.Semantics } {
  if (!loaded.has(name)) {
    const { makeRecipe } = host.load('ohm-js') as {
      makeRecipe(this: void, recipe: unknown): Ohm.Grammar;
    };
    const grammar = makeRecipe(host.load(`#built/${name}-grammar.json`));
    loaded.set(name, { grammar, wrap: grammar.createSemantics() });
  }
  return loaded.get(name)!;
}

/**
 * The result of `parse`, from the cache when this parser has read the same file with the same
 * settings before.
 */
export function cachedParse<T>(file: SourceFile, settings: readonly unknown[], parse: () => T): T {
  const version = host.load('#built/parser-version.json') as string;
  return cached('parsed', cacheKey(version, JSON.stringify(settings), file.path, file.text), parse);
}
