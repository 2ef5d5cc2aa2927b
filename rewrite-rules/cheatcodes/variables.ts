// Environment variables. kact looks whether one is set, but gives no test its value, which may be a secret.
import type { Value } from '../../src/contract/values.ts';
import { asked, type Bytes, Stuck } from '../../src/kernel/evm/index.ts';
import { type Cheat, cheat, type Context, knownText, stringsIn } from './cheat.ts';

function lookUp(text: Bytes, { harness, path }: Context): { name: string; isSet: boolean } {
  const name = knownText(text, path, 'the name of an environment variable');
  const isSet = harness.variables.get(name);
  if (isSet === undefined) throw new Stuck(`the name of the environment variable ${name} is no literal in a file that uses envOr or envExists`);
  path.relyOn(asked('environment variable', `The environment variable ${name} is ${isSet ? 'set' : 'unset'}, as it was for this run.`, name));
  return { name, isSet };
}

const withDefault = (signature: string): Cheat => cheat<{ text: Bytes; value: Value }>(signature, ({ text, value }, context) => {
  const { name, isSet } = lookUp(text, context);
  if (isSet) throw new Stuck(`the environment variable ${name} is set, and kact gives no test its value`);
  if (signature.includes('): string')) for (const string of stringsIn(value, context.path)) knownText(string, context.path, 'the default of envOr');
  return { gives: [value] };
});

export const variableCheats: readonly Cheat[] = [
  cheat<{ text: Bytes }>('envExists(string text): bool', ({ text }, context) => ({ gives: [BigInt(lookUp(text, context).isSet)] })),
  ...['bool', 'uint256', 'int256', 'address', 'bytes32', 'string', 'bytes'].flatMap((type) => [
    withDefault(`envOr(string text, ${type} value): ${type}`),
    withDefault(`envOr(string text, string delimiter, ${type}[] value): ${type}[]`),
  ]),
];
