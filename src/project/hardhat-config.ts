// What Hardhat's configuration plainly says of the compiler. It is a program, so only its literals
// are read.
import { host } from '#host';
import { exists } from '../base/disk.ts';
import { Datum, parseJson } from '../base/json.ts';
import { readSourceFile } from '../base/read-file.ts';
import { HARDHAT_CONFIGS } from './scan.ts';
import type { Compiler, CompilerSettings } from './solc/compiler.ts';
import { codeSettings, readEvmVersion } from './solc/solc-versions.ts';

const { join } = host.paths;

const STRING_OR_COMMENT = /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|\/\/.*|\/\*[^]*?\*\//g;
const LITERAL = String.raw`(?:(true|false|\d[\d_]*)|["'](\w+)["'])(?=\s*[,}])`;
const VERSION = /(?<=(?:\b(?:solidity|version)["']?\s*:|=)\s*["'])0\.[4-9]\.\d+(?=["'])/g;
const IN_OPTIMIZER = String.raw`optimizer["']?\s*:\s*\{[^{}]*?\b`;

/** For each setting, the text before its value, and its value in a build. */
const SETTINGS = {
  enabled: [`${IN_OPTIMIZER}enabled`, ({ optimizer }) => optimizer?.enabled],
  runs: [`${IN_OPTIMIZER}runs`, ({ optimizer }) => optimizer?.runs],
  viaIR: ['viaIR', ({ viaIR }) => viaIR ?? false],
  evmVersion: ['evmVersion', ({ evmVersion }) => evmVersion],
  bytecodeHash: ['bytecodeHash', ({ metadata }) => metadata?.bytecodeHash ?? 'ipfs'],
} satisfies Record<string, [string, (settings: CompilerSettings) => unknown]>;

const TOKEN = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\.\.\.|[\w$]+|\S/g;
const NESTING: Readonly<Record<string, number | undefined>> = {
  '{': 1,
  '[': 1,
  '(': 1,
  '}': -1,
  ']': -1,
  ')': -1,
};
const PLAIN_VALUE = /^([{}[\],:]|true|false|\d[\d_]*|["'].*)$/;
const VERSION_PATH = /^(compilers|(compilers\.)?version)$/;
/** From the object that has the version. Hardhat ignores these keys anywhere else. */
const SETTING_PATH =
  /^settings(\.(optimizer(\.(enabled|runs))?|viaIR|evmVersion|metadata(\.bytecodeHash)?))?$/;

const TEST_FOLDER_PATHS = ['paths.tests.solidity', 'paths.tests'];

type Token = RegExpExecArray;

const unquoted = ([text]: Token): string => text.replace(/^["']|["']$/g, '');

/**
 * The tokens up to the end of the brackets that the first stands in, without those in inner
 * brackets.
 */
function siblings(tokens: readonly Token[]): Token[] {
  const found: Token[] = [];
  let depth = 0;
  for (const token of tokens) {
    if (depth === 0) found.push(token);
    depth += NESTING[token[0]] ?? 0;
    if (depth < 0) break;
  }
  return found;
}

/**
 * The value of the `solidity` key, unless something else may replace it: another mention, or a
 * later spread.
 */
function solidityValue(tokens: readonly Token[]): Token[] | undefined {
  const paths = keyPaths(tokens);
  const [key, ...others] = tokens.filter(
    (token) =>
      unquoted(token) === 'solidity' && !/\btests?\.solidity$/.test(paths.get(token) ?? ''),
  );
  const [colon, ...rest] = tokens.slice(tokens.indexOf(key) + 1);
  if (!key || others.length > 0 || colon?.[0] !== ':') return undefined;
  const later = siblings(rest);
  const end = later.find(([text]) => text === ',' || text === '}');
  return end && later.every(([text]) => text !== '...')
    ? rest.slice(0, rest.indexOf(end))
    : undefined;
}

/** The way to each key, such as `settings.optimizer.runs`. */
function keyPaths(value: readonly Token[]): Map<Token, string> {
  const paths = new Map<Token, string>();
  const keysByDepth: (string | undefined)[] = [undefined];
  value.forEach((token, i) => {
    if (NESTING[token[0]] === 1) keysByDepth.push(undefined);
    if (NESTING[token[0]] === -1) keysByDepth.pop();
    if (value[i + 1]?.[0] !== ':') return;
    keysByDepth[keysByDepth.length - 1] = unquoted(token);
    paths.set(token, keysByDepth.filter(Boolean).join('.'));
  });
  return paths;
}

/** The tokens of the value under a key such as `paths.tests`. */
function valueAt(path: string, tokens: readonly Token[]): Token[] | undefined {
  const [key] = [...keyPaths(tokens)].find(([, found]) => found === path) ?? [];
  const rest = key ? tokens.slice(tokens.indexOf(key) + 2) : [];
  const end = siblings(rest).find(([text]) => text === ',' || text === '}');
  return end && rest.slice(0, rest.indexOf(end));
}

/**
 * The first token that is neither a literal nor a key that kact reads there. Several compilers may
 * have no settings.
 */
function firstUnread(value: readonly Token[], hasOneVersion: boolean): Token | undefined {
  const paths = keyPaths(value);
  const compiler = [...paths.values()].includes('compilers') ? 'compilers.' : '';
  const isRead = (path: string): boolean =>
    VERSION_PATH.test(path) ||
    (hasOneVersion && path.startsWith(compiler) && SETTING_PATH.test(path.slice(compiler.length)));
  return value.find((token) =>
    paths.has(token) ? !isRead(paths.get(token)!) : !PLAIN_VALUE.test(token[0]),
  );
}

function withoutSettings(value: readonly Token[]): Token[] {
  const key = value.findIndex(
    (token, i) => unquoted(token) === 'settings' && /^[{,]$/.test(value[i - 1]?.[0]),
  );
  const end =
    key < 0 ? undefined : siblings(value.slice(key)).find(([text]) => text === ',' || text === '}');
  return end ? value.toSpliced(key, value.indexOf(end) - key) : [...value];
}

/**
 * Hardhat 3 runs only in a package of ES modules, where Hardhat 2 needs a configuration in
 * CommonJS.
 */
function isHardhat2(root: string, configPath: string): boolean {
  const manifest = join(root, 'package.json');
  return (
    /\.c[jt]s$/.test(configPath) ||
    !exists(manifest) ||
    parseJson(readSourceFile(manifest)).find('type')?.value !== 'module'
  );
}

/** The settings of Solidity tests in Hardhat 3, but those of the fuzzer and of what kact never runs. */
const TEST_SETTING_PATH =
  /(^|\.)(test\.solidity|solidityTest)(\.(?!fuzz$|invariant$|ffi$|fsPermissions$)\w+)?$/;

/** The first key that may change the world of Solidity tests, or whose value is not written out. */
function firstTestSetting(code: string): string | undefined {
  const tokens = [...code.matchAll(TOKEN)];
  const isWrittenOut = (key: Token): boolean => {
    const [, opening, ...rest] = tokens.slice(tokens.indexOf(key) + 1);
    const inside = siblings(rest).filter(([text]) => text !== '}');
    const count = (mark: string): number => inside.filter(([text]) => text === mark).length;
    const entries = count(',') + (inside.length > 0 && inside.at(-1)![0] !== ',' ? 1 : 0);
    return opening?.[0] === '{' && count(':') === entries;
  };
  return [...keyPaths(tokens)].find(([key, path]) => {
    const found = TEST_SETTING_PATH.exec(path);
    return found && (found[3] !== undefined || !isWrittenOut(key));
  })?.[1];
}

export class HardhatConfig {
  /** A setting of Solidity tests that kact does not follow. */
  readonly testSetting?: string;
  /** Empty where the configuration computes a version. */
  private readonly versions: Datum[] = [];
  /**
   * Empty with several compilers, profiles or overrides, where a setting may be meant for another.
   */
  private readonly literals = new Map<string, Datum>();
  /** Where the configuration says more of the compiler than kact can read. */
  private readonly unread?: Datum;
  /** Whether all files get one compiler and the same settings, be those readable or not. */
  readonly isUniform: boolean = false;
  private readonly defaultsToParis: boolean = false;

  /** Where Hardhat 3 looks for Solidity tests, beside the `.t.sol` files among the sources. */
  readonly testFolder: string = 'test';

  /** Tests are built with the default profile, and artifacts may come from any. */
  constructor(root: string, isForTests = false) {
    const path = HARDHAT_CONFIGS.map((name) => join(root, name)).find(exists);
    if (path === undefined) return;
    const file = readSourceFile(path);
    const whole = file.text.replace(
      STRING_OR_COMMENT,
      (found, string?: string) => string ?? ' '.repeat(found.length),
    );
    const at = ({ 0: found, index }: Token, value: unknown = found): Datum =>
      new Datum(value, () => ({ file, start: index, end: index + found.length }));
    this.testSetting = firstTestSetting(whole);
    const tokens = [...whole.matchAll(TOKEN)];
    const folder = TEST_FOLDER_PATHS.map((key) => valueAt(key, tokens)).find(
      (value) => value?.length === 1,
    );
    if (folder && /^["']/.test(folder[0][0])) this.testFolder = unquoted(folder[0]);
    const profiles = solidityValue(tokens) ?? [];
    const solidity = (isForTests && valueAt('profiles.default', profiles)) || profiles;
    const versions = solidity.filter((token) => /^0\.\d+\.\d+$/.test(unquoted(token)));
    // A configuration that neither speaks of the compiler nor loads other code sets nothing.
    const unread =
      versions.length === 0
        ? (/\bsolidity\b(?!-)/.exec(whole) ?? /\b(require|import|from)\b/.exec(whole))
        : firstUnread(solidity, versions.length === 1);
    this.unread = unread ? at(unread) : undefined;
    this.isUniform =
      versions.length === 0
        ? !unread
        : versions.length === 1 && !firstUnread(withoutSettings(solidity), false);
    this.defaultsToParis = isHardhat2(root, path);

    // A value without a version of its own may name constants from anywhere in the file.
    const [start, end] =
      versions.length > 0 ? [solidity[0].index, solidity.at(-1)!.index + 1] : [0, whole.length];
    const code = whole.slice(start, end).padStart(end);
    if (/\bversion["']?\s*:\s*[^\s"']|\.\.\./.test(code)) return;
    this.versions =
      versions.length > 0
        ? versions.map((token) => at(token, unquoted(token)))
        : [...code.matchAll(VERSION)].map((found) => at(found));
    for (const [name, [key]] of this.versions.length === 1 ? Object.entries(SETTINGS) : []) {
      const [stated, ...others] = code.matchAll(
        new RegExp(String.raw`\b${key}["']?\s*:\s*(?:${LITERAL})?`, 'g'),
      );
      const value: unknown =
        stated?.[1] === undefined ? stated?.[2] : JSON.parse(stated[1].replaceAll('_', ''));
      if (value !== undefined && others.length === 0) this.literals.set(name, at(stated, value));
    }
  }

  get isReadInFull(): boolean {
    return this.versions.length > 0 && !this.unread;
  }

  /** For sources that Hardhat has not compiled. */
  get compiler(): { versions: string[]; settings: CompilerSettings } {
    const [enabled, runs, viaIR, target, hash] = Object.keys(SETTINGS).map((name) =>
      this.literals.get(name),
    );
    const evmVersion = target ? readEvmVersion(target) : this.defaultsToParis ? 'paris' : undefined;
    return {
      versions: this.versions.map((version) => version.string()),
      settings: {
        ...((enabled ?? runs) && {
          optimizer: { enabled: enabled?.boolean() ?? false, runs: runs?.count() ?? 200 },
        }),
        ...(viaIR && { viaIR: viaIR.boolean() }),
        ...(evmVersion && { evmVersion }),
        ...(hash && { metadata: { bytecodeHash: hash.string() } }),
      },
    };
  }

  /** Without artifacts, a setting that is not read would give other code than Hardhat's. */
  refuseUnread(source: string): void {
    this.unread?.fail(
      `kact cannot read the settings of the compiler here, and ${source} has no current artifact. Run \`npx hardhat compile\`, or set the compiler in kact.json`,
    );
  }

  /** Artifacts that the configuration contradicts were built before it was changed. */
  refuseOutdated(built: Compiler): void {
    const refuse = (stated: Datum, value: unknown): never =>
      stated.fail(
        `the artifacts were built with ${String(value)} here. Compile with Hardhat again, or set the compiler in kact.json`,
      );
    if (this.versions.length > 0 && this.versions.every(({ value }) => value !== built.version))
      refuse(this.versions[0], built.version);
    for (const [name, [, valueIn]] of Object.entries(SETTINGS)) {
      const [stated, value] = [this.literals.get(name), valueIn(codeSettings(built))];
      if (stated && stated.value !== value) refuse(stated, value);
    }
  }
}
