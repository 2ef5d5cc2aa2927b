// Environment variables. A value may be a secret, so a test gets only those that it has set itself or that the user has named.
import { listOf, type Value } from '../../src/contract/values.ts';
import { asked, type Bytes, Stuck } from '../../src/kernel/evm/index.ts';
import { type Cheat, cheat, type Context, knownText, stringsIn } from './cheat.ts';
import { allOrNothing, type Parser, PARSERS } from './parsing.ts';

interface Args {
  readonly variable: Bytes;
  readonly delimiter?: Bytes;
  readonly otherwise?: Value;
}

const nameIn = (variable: Bytes, { path }: Context): string => knownText(variable, path, 'the name of an environment variable');

/** The value, or else whether it is set. */
function lookUp(name: string, { harness, path, state }: Context): string | boolean {
  const own = state.variables?.get(name);
  if (own !== undefined) return own;
  const found = harness.variables.get(name);
  if (found === undefined) throw new Stuck(`the name of the environment variable ${name} is no literal in a file that reads variables`);
  path.relyOn(asked('environment variable', `The environment variable ${name} is ${found === false ? 'unset' : 'set'}, as it was for this run.`, name));
  return found;
}

/** Nothing if the variable is not set, or cannot be parsed. */
function valueOf({ variable, delimiter }: Args, parse: Parser[2], context: Context): Value | undefined {
  const name = nameIn(variable, context);
  const text = lookUp(name, context);
  if (text === true) throw new Stuck(`the environment variable ${name} is set, and a test gets its value only with --env ${name}`);
  if (text === false) return undefined;
  if (!delimiter) return parse(text);
  const separator = knownText(delimiter, context.path, 'the delimiter');
  const parts = text.split(separator).map((part) => part.replace(/^ +| +$/g, ''));
  if (separator === '' || parts[0] === '') throw new Stuck('an environment variable is read as a list with an empty delimiter or first item');
  const items = allOrNothing(parts.map(parse));
  return items && listOf(items);
}

function reading([name, type, parse]: Parser): Cheat[] {
  const signatures = [
    `env${name}(string variable): ${type}`, `env${name}(string variable, string delimiter): ${type}[]`,
    `envOr(string variable, ${type} otherwise): ${type}`, `envOr(string variable, string delimiter, ${type}[] otherwise): ${type}[]`,
  ];
  return signatures.map((signature) => cheat<Args>(signature, (args, context) => {
    const { otherwise } = args;
    if (type === 'string' && otherwise) for (const text of stringsIn(otherwise, context.path)) knownText(text, context.path, 'the default of envOr');
    const value = valueOf(args, parse, context) ?? otherwise;
    return value === undefined ? { reverts: 'the environment variable is not set, or not of this type' } : { gives: [value] };
  }));
}

export const variableCheats: readonly Cheat[] = [
  ...PARSERS.flatMap(reading),
  cheat<Args>('envExists(string variable): bool', ({ variable }, context) => ({ gives: [BigInt(lookUp(nameIn(variable, context), context) !== false)] })),
  cheat<Args & { value: Bytes }>('setEnv(string variable, string value)', ({ variable, value }, context) => {
    const [name, text] = [nameIn(variable, context), knownText(value, context.path, 'the value of an environment variable')];
    if (!/^[^=]+$/.test(name) || (name + text).includes('\0')) return { reverts: 'an environment variable cannot have this name or value' };
    context.path.relyOn(asked('environment variable', `No other test or run sets the environment variable ${name}.`, name));
    return { state: { variables: new Map(context.state.variables).set(name, text) } };
  }),
  // Of forge's contexts, the first two are those of `forge test`.
  cheat('isContext(uint8 context): bool', ({ context }, { path }) => {
    const index = path.constantOf(context, 'the context');
    if (index > 8n) throw new Stuck('forge has no such context');
    return { gives: [BigInt(index < 2n)] };
  }),
];
