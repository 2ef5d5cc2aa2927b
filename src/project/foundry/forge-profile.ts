// Lays forge's sources of configuration over each other: the user's foundry.toml, the project's,
// and the variables.
import { host } from '#host';
import { exists, observe, recall, recallPrivately } from '../../base/disk.ts';
import { InputError } from '../../base/input-error.ts';
import { type DataPath, Datum, isRecord } from '../../base/json.ts';
import { type Loading, readThrough } from '../../base/loading.ts';
import type { SourceFile, Span } from '../../base/span.ts';
import { parseToml, spanOfKey } from '../../base/toml.ts';
import { isKnownKey, withoutSecrets } from './forge-keys.ts';
import {
  type ForgeVariable,
  forgeVariables,
  settingOf,
  spanOfVariable,
} from './forge-variables.ts';

const { dirname, join, resolve } = host.paths;

type Table = Readonly<Record<string, unknown>>;

export interface Layer {
  readonly table: Table;
  /** Whether it defines the chosen profile. */
  readonly hasProfile?: boolean;
  spanOf(path: DataPath): Span;
}

/** What holds for a project and for each of its libraries alike. */
export interface ForgeEnvironment {
  readonly profileName: string;
  readonly variables: readonly ForgeVariable[];
  /** `~/.foundry/foundry.toml`. */
  readonly userLayer: Layer;
  readonly loading: Loading;
}

export const layerAt = (path: string, table: Table): Layer => ({
  table,
  spanOf: () => ({ file: { path, text: '' }, start: 0, end: 0 }),
});

const snakeCase = (key: string): string =>
  key
    .replaceAll('-', '_')
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, '_')
    .toLowerCase();

/**
 * forge takes `via-ir` and `viaIR` for `via_ir`. The keys of other tables than these two are
 * solc's or the user's, and stay as they are.
 */
function inSnakeCase(section: Datum): Table {
  const table: Record<string, unknown> = {};
  for (const [written, setting] of section.entries()) {
    const key = snakeCase(written);
    if (Object.hasOwn(table, key)) setting.fail(`\`${key}\` is set twice here, in two spellings`);
    table[key] =
      isRecord(setting.value) && /^(fuzz|invariant)$/.test(key)
        ? inSnakeCase(setting)
        : setting.value;
  }
  return table;
}

function merged(base: Table, over: Table, joinsLists = false): Table {
  const valueOf = (key: string): unknown => {
    const [old, value] = [base[key], over[key]];
    if (isRecord(old) && isRecord(value)) return merged(old, value, joinsLists);
    return joinsLists && Array.isArray(old) && Array.isArray(value) ? [...old, ...value] : value;
  };
  return { ...base, ...Object.fromEntries(Object.keys(over).map((key) => [key, valueOf(key)])) };
}

/** Names are compared without regard to case. */
const tablesNamed = (toml: Datum, name: string): Datum[] =>
  toml
    .entries()
    .flatMap(([written, table]) => (written.toLowerCase() === name.toLowerCase() ? [table] : []));

/** `[name]` is the old spelling of `[profile.name]`, unless forge has a use of its own for it. */
function sectionsOf(toml: Datum, name: string): Datum[] {
  const [profiles, ...others] = tablesNamed(toml, 'profile');
  const sections = profiles ? tablesNamed(profiles, name) : [];
  const repeated = others.at(0) ?? sections.at(1);
  repeated?.fail('this section is there twice, in two spellings');
  return [...(isKnownKey(name) ? [] : tablesNamed(toml, name)), ...sections];
}

/** The file that a profile extends, and whether lists in both are joined. */
function inheritance(
  sections: readonly Datum[],
  { path }: SourceFile,
  loading: Loading,
): { file: SourceFile; joinsLists: boolean } | undefined {
  const written = sections.at(-1)?.find('extends');
  if (!written) return undefined;
  const [name, strategy] = isRecord(written.value)
    ? [written.get('path'), written.find('strategy')?.string()]
    : [written];
  return {
    file: readThrough(loading, resolve(dirname(path), name.string()), () => name.span),
    joinsLists: (strategy ?? 'extend-arrays') === 'extend-arrays',
  };
}

function fileLayer(file: SourceFile, profileName: string, loading: Loading): Layer {
  const own = parseToml(file);
  for (const [key, value] of own.entries())
    if (!isRecord(value.value)) value.fail(`\`${key}\` belongs under [profile.default]`);
  const base = inheritance(sectionsOf(own, profileName), file, loading);
  const tomls = base ? [parseToml(base.file), own] : [own];
  for (const section of tomls.flatMap((toml) => tablesNamed(toml, 'global')))
    section.fail('kact does not read [global]. Move its keys to [profile.default]');
  const tableOf = (name: string, find = sectionsOf): Table => {
    const sections = tomls
      .flatMap((toml) => find(toml, name))
      .map((section) => inSnakeCase(section));
    const { solc_version: solc, ...table } = sections.reduce(
      (under, over) => merged(under, over, base?.joinsLists),
      {},
    );
    return solc === undefined ? table : { solc, ...table };
  };
  const [fuzz, invariant] = [tableOf('fuzz', tablesNamed), tableOf('invariant', tablesNamed)];
  // Outside a profile, `[invariant]` takes what it lacks from `[fuzz]`. Both lie over the default
  // profile and under the chosen one.
  const layers = [
    tableOf('default'),
    { fuzz, invariant: { ...fuzz, ...invariant } },
    ...tomls.flatMap((toml) => tablesNamed(toml, 'labels')).map(({ value }) => ({ labels: value })),
    tableOf(profileName),
  ];
  const from = file.text.indexOf(`[profile.${profileName}`);
  const spanOf = (path: DataPath): Span | undefined =>
    spanOfKey(file, path, from) ?? (base && spanOfKey(base.file, path));
  return {
    table: layers.reduce((under, over) => merged(under, over)),
    hasProfile: tomls.some((toml) => sectionsOf(toml, profileName).length > 0),
    spanOf: (path) =>
      spanOf(path) ?? spanOf([`${path.at(-1)}_version`]) ?? { file, start: 0, end: 1 },
  };
}

export function homeFolder(): string {
  observe('variables', '^(HOME|USERPROFILE)$');
  return recall('home folder', () => host.homeFolder());
}

function userLayer(profileName: string): Layer {
  const path = join(homeFolder(), '.foundry', 'foundry.toml');
  observe('stamp', path);
  const { table, hasProfile } = recallPrivately(`profile ${profileName} in ${path}`, () => {
    const layer = exists(path) ? fileLayer(readThrough({}, path), profileName, {}) : undefined;
    return { table: withoutSecrets(layer?.table ?? {}), hasProfile: layer?.hasProfile };
  });
  return { ...layerAt(path, table), hasProfile };
}

export const variableNamed = (
  variables: readonly ForgeVariable[],
  name: string,
): ForgeVariable | undefined => variables.find((variable) => variable.name === name);

export function forgeEnvironment(
  root: string,
  chosenProfile: string | undefined,
  loading: Loading,
): ForgeEnvironment {
  const variables = forgeVariables(root);
  const profileName =
    chosenProfile ?? (variableNamed(variables, 'FOUNDRY_PROFILE')?.text.trim() || 'default');
  return { profileName, variables, userLayer: userLayer(profileName), loading };
}

/** forge falls back on Hardhat's folders where its own are missing. */
function folderDefaults(root: string): Table {
  const has = (name: string): boolean => exists(join(root, name));
  const either = (own: string, hardhats: string): string =>
    !has(own) && has(hardhats) ? hardhats : own;
  const libs = has('node_modules') ? ['lib', 'node_modules'].filter(has) : ['lib'];
  return {
    src: either('src', 'contracts'),
    out: either('out', 'artifacts'),
    test: 'test',
    script: 'script',
    libs,
  };
}

/** In rising priority. */
export function layersOf(
  root: string,
  { profileName, variables, userLayer: user, loading }: ForgeEnvironment,
): Layer[] {
  const elsewhere = variableNamed(variables, 'FOUNDRY_CONFIG');
  const path = resolve(root, elsewhere?.text ?? 'foundry.toml');
  if (elsewhere && !exists(path))
    throw new InputError(`there is no ${path}`, spanOfVariable(elsewhere));
  return [
    layerAt(path, folderDefaults(root)),
    user,
    fileLayer(readThrough(loading, path), profileName, loading),
    ...variables.map((variable) => ({
      table: settingOf(variable),
      spanOf: () => spanOfVariable(variable),
    })),
  ];
}

/** An error in a setting points at the layer that it came from. */
export function profileOf(layers: readonly Layer[]): Datum {
  const table = layers.reduce<Table>((under, layer) => merged(under, layer.table), {});
  const holds = ({ table: own }: Layer, path: DataPath): boolean =>
    path.reduce<unknown>((value, step) => (value as Table | undefined)?.[step], own) !== undefined;
  return new Datum(table, (path) =>
    (layers.findLast((layer) => holds(layer, path)) ?? layers[0]).spanOf(path),
  );
}
