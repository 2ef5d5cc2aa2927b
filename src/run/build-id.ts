import { host } from '#host';
import { cacheKey } from '../base/cache.ts';
import { once } from '../base/once.ts';

const versionOf = (name: string): string =>
  (host.load(`${name}/package.json`) as { version: string }).version;

/**
 * Tells apart any two installations that could differ in a verdict: by kact's code and rule tables,
 * Z3 and solc.
 */
export const buildId = once(() =>
  cacheKey(host.load('#built/build-id.json') as string, versionOf('z3-solver'), versionOf('solc')),
);
