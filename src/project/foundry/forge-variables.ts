// The variables that configure forge, from the process's environment and from the project's `.env`.
import { host } from '#host';
import { exists, observe, recallPrivately } from '../../base/disk.ts';
import { InputError } from '../../base/input-error.ts';
import { readSourceFile } from '../../base/read-file.ts';
import { locate, type Span } from '../../base/span.ts';
import { parseToml } from '../../base/toml.ts';
import { bearsOnProofs, isKnownKey } from './forge-keys.ts';

const { join } = host.paths;

export interface ForgeVariable {
  readonly name: string;
  readonly text: string;
  /** The line of `.env`. Absent for a variable of the process. */
  readonly place?: { readonly path: string; readonly line: number };
}

/** forge finds most variables in any case of letters. */
const PREFIX = '^([Ff][Oo][Uu][Nn][Dd][Rr][Yy]|[Dd][Aa][Pp][Pp])_';
/** These choose what is read, or are lists of their own form. */
const SPECIAL = /^(FOUNDRY_(PROFILE|CONFIG)|(FOUNDRY|DAPP)_REMAPPINGS)$/;
/** Those of forge's installer and of its log. */
const NO_SETTING =
  /^FOUNDRY_(DIR|BIN|BIN_DIR|HOME|PATH|VERSION|DEBUG|DISABLE_NIGHTLY_WARNING|LINT_\w+|FMT_\w+|DOC_\w+|VYPER_\w+)$/;
const OLD_NAMES: Readonly<Record<string, string | undefined>> = {
  DAPP_SOLC_VERSION: 'solc',
  FOUNDRY_SOLC_VERSION: 'solc',
  DAPP_BUILD_OPTIMIZE: 'optimizer',
  DAPP_BUILD_OPTIMIZE_RUNS: 'optimizer_runs',
  DAPP_TEST_NUMBER: 'block_number',
  DAPP_TEST_TIMESTAMP: 'block_timestamp',
  DAPP_TEST_ADDRESS: 'sender',
  DAPP_TEST_FUZZ_RUNS: 'fuzz.runs',
  DAPP_TEST_DEPTH: 'invariant.depth',
  FOUNDRY_LIBRARIES: 'libraries',
};
/** Of two variables for one key, the later one here wins. */
const RANKS = [
  ...Object.keys(OLD_NAMES).map((name) => new RegExp(`^${name}$`)),
  /^DAPP_TEST_/,
  /^DAPP_/,
  /^FOUNDRY_/,
];
const rankOf = ({ name }: ForgeVariable): number =>
  RANKS.findIndex((pattern) => pattern.test(name));

function keyOf(name: string): string[] {
  const written = name.replace(/^(FOUNDRY|DAPP_TEST(?=_)|DAPP)_/, '').toLowerCase();
  const key =
    OLD_NAMES[name] ??
    (name.startsWith('FOUNDRY_') ? written.replace(/^(fuzz|invariant)_/, '$1.') : written);
  return key.split('.');
}

const isRead = (name: string): boolean =>
  new RegExp(PREFIX).test(name) && (SPECIAL.test(name) || bearsOnProofs(keyOf(name)[0]));
export const isUnknown = ({ name }: Pick<ForgeVariable, 'name'>): boolean =>
  name.startsWith('FOUNDRY_') &&
  !SPECIAL.test(name) &&
  !NO_SETTING.test(name) &&
  !isKnownKey(keyOf(name)[0]);

/** The rest of `.env` holds secrets, so an error shows this line alone. */
export function spanOfVariable({ name, text, place }: ForgeVariable): Span {
  const [path, above] = [place?.path ?? 'environment', '\n'.repeat((place?.line ?? 1) - 1)];
  return {
    file: { path, text: `${above}${name}=${text}` },
    start: above.length,
    end: above.length + name.length,
  };
}

const QUOTED = String.raw`"(?:\\[^]|[^"\\])*"|'[^']*'`;
const ASSIGNMENT = String.raw`(?:export[ \t]+)?([A-Za-z_][\w.]*)[ \t]*=[ \t]*((?!#)(?:${QUOTED}|\\.|[^\s"'\\])*)`;
/** An assignment or nothing, with any comment; or else a line that cannot be read. */
const LINE = new RegExp(
  String.raw`[ \t]*(?:${ASSIGNMENT})?[ \t]*(?:#.*)?\r?(?:\n|$)|(.+)\r?\n?`,
  'g',
);

const unescaped = (text: string): string =>
  text.replace(/\\(.)/g, (_, next: string) => (next === 'n' ? '\n' : next));
const unquoted = (value: string): string =>
  value.replace(new RegExp(String.raw`${QUOTED}|\\.`, 'g'), (part) =>
    part.startsWith("'")
      ? part.slice(1, -1)
      : unescaped(part.startsWith('"') ? part.slice(1, -1) : part),
  );

function variablesInFile(path: string, forTests: readonly string[] = []): ForgeVariable[] {
  const file = readSourceFile(path);
  let firstBadLine: number | undefined;
  return [...file.text.matchAll(LINE)].flatMap(
    ({ 1: assigned, 2: value = '', 3: unreadable, index }) => {
      const { line } = locate({ file, start: index, end: index });
      if (unreadable !== undefined) firstBadLine ??= line;
      const name = assigned ?? /\w+(?=\s*=)/.exec(unreadable ?? '')?.[0] ?? '';
      const variable = { name, text: unquoted(value), place: { path, line } };
      const refuse = (problem: string): InputError =>
        new InputError(problem, spanOfVariable({ ...variable, text: '' }));
      const isUsed = isRead(name) || forTests.includes(name);
      if (isUsed && firstBadLine !== undefined)
        throw refuse(
          `forge stops reading this file at line ${firstBadLine}, which is not of the form NAME=value or NAME="value"`,
        );
      if (
        isUsed &&
        keyOf(name)[0] !== 'eth_rpc_url' &&
        value.replace(/'[^']*'|\\./g, '').includes('$')
      )
        throw refuse('kact does not substitute variables here. Write the value out');
      return [variable];
    },
  );
}

/**
 * In rising priority. The first definition of a name counts, and the process comes before the file.
 */
export function forgeVariables(root: string): ForgeVariable[] {
  const path = join(root, '.env');
  observe('variables', PREFIX);
  observe('stamp', path);
  return recallPrivately(`variables for forge in ${root}`, () => {
    const inherited = Object.entries(host.environment()).map(([name, text = '']) => ({
      name,
      text,
    }));
    const all = [
      ...inherited,
      ...(exists(path) && observe('kind', path) === 'file' ? variablesInFile(path) : []),
    ];
    const miscased = all.find(
      ({ name }) => name !== name.toUpperCase() && isRead(name.toUpperCase()),
    );
    if (miscased)
      throw new InputError(
        `write this name as ${miscased.name.toUpperCase()}`,
        spanOfVariable({ ...miscased, text: '' }),
      );
    const isSecret = (variable: ForgeVariable): boolean =>
      isUnknown(variable) || keyOf(variable.name)[0] === 'eth_rpc_url';
    return all
      .filter((variable) => isRead(variable.name) || isUnknown(variable))
      .filter((variable) => variable === all.find(({ name }) => name === variable.name))
      .map((variable) =>
        isSecret(variable) ? { ...variable, text: String(variable.text !== '') } : variable,
      )
      .sort((a, b) => rankOf(a) - rankOf(b) || a.name.localeCompare(b.name));
  });
}

/**
 * Whether each variable that these sources may ask for is set. Only those are looked at, so that no
 * other bears on the cache.
 */
export function variablesNamedIn(texts: readonly string[], root: string): Map<string, boolean> {
  const asking = texts.filter((text) => /\.env[A-Z]\w*\s*\(/.test(text));
  const names = [
    ...new Set(asking.flatMap((text) => text.match(/(?<=["'])[A-Za-z_]\w*(?=["'])/g) ?? [])),
  ].sort();
  if (names.length === 0) return new Map();
  const path = join(root, '.env');
  const inherited = observe('variableNames', names.join(' ')) as string[];
  observe('stamp', path);
  // A proof's key holds private answers, so this one must cover the environment too.
  const set = recallPrivately(`which of ${names.join(' ')} are set in ${root}`, () => {
    const inFile = (observe('kind', path) === 'file' ? variablesInFile(path) : []).map(
      ({ name }) => name,
    );
    return names.filter((name) => inherited.includes(name) || inFile.includes(name));
  });
  return new Map(names.map((name) => [name, set.includes(name)]));
}

/** The values of the variables that the user has named for tests to read. False where one is unset. */
export function valuesOfVariables(
  names: readonly string[],
  root: string,
): Map<string, string | false> {
  if (names.length === 0) return new Map();
  if (!names.every((name) => /^\w+$/.test(name)))
    throw new InputError('--env takes the name of a variable, and no value');
  const path = join(root, '.env');
  observe('variables', `^(${names.join('|')})$`);
  observe('stamp', path);
  const values = recallPrivately(`values of ${names.join(' ')} in ${root}`, () => {
    const unset = names.filter((name) => host.environment()[name] === undefined);
    const inFile = observe('kind', path) === 'file' ? variablesInFile(path, unset) : [];
    return names.map(
      (name) => host.environment()[name] ?? inFile.find((one) => one.name === name)?.text ?? false,
    );
  });
  return new Map(names.map((name, i) => [name, values[i]]));
}

function valueIn(text: string, variable: ForgeVariable): unknown {
  if (/^(true|false)$/.test(text)) return text === 'true';
  if (/^\d{1,15}$/.test(text)) return Number(text);
  if (/\{/.test(text) && /^[[{]/.test(text))
    return parseToml(spanOfVariable({ ...variable, text }).file).get(variable.name).value;
  const items = /^\[(.*)\]$/s.exec(text)?.[1];
  if (items === undefined) return text.replace(/^"(.*)"$/s, '$1');
  return items
    .split(',')
    .flatMap((item) => (item.trim() === '' ? [] : [valueIn(item.trim(), variable)]));
}

/** The part of a profile that the variable stands for. */
export function settingOf(variable: ForgeVariable): Record<string, unknown> {
  const { name, text } = variable;
  if (SPECIAL.test(name) || isUnknown(variable)) return {};
  const [key, inner] = keyOf(name);
  if (name === 'DAPP_BUILD_OPTIMIZE' && /^[01]$/.test(text)) return { [key]: text === '1' };
  const value = valueIn(
    key === 'libraries' && !text.startsWith('[') ? `[${text}]` : text.trim(),
    variable,
  );
  return { [key]: inner === undefined ? value : { [inner]: value } };
}
