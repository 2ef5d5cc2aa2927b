import { createRequire } from 'node:module';
import { cacheKey } from '../base/cache.ts';

const require = createRequire(import.meta.url);
const versionOf = (name: string): string =>
  (require(`${name}/package.json`) as { version: string }).version;

/**
 * Tells apart any two installations that could differ in a verdict: by kact's code and rule tables,
 * Z3 and solc.
 */
export const BUILD_ID = cacheKey(
  require('#built/build-id.json') as string,
  versionOf('z3-solver'),
  versionOf('solc'),
);
