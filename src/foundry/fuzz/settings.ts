// What foundry.toml, `forge-config:` comments and the command line say about a campaign.
import { InputError } from '../../source/input-error.ts';
import { Datum } from '../../source/json.ts';
import type { Span } from '../../source/span.ts';
import { nodesIn } from '../../solidity/ast.ts';
import type { AstNode } from '../../solidity/contract.ts';
import { isInvariant, type Test } from '../discovery.ts';
import { definitionOf } from '../inputs.ts';

export interface FuzzOptions {
  readonly seed?: string | number;
  readonly runs?: number;
  readonly depth?: number;
  /** False leaves branches to chance. */
  readonly solver?: boolean;
}

export interface FuzzSettings {
  readonly seed: bigint | undefined;
  readonly runs: number;
  readonly depth: number;
  /** If set, runs go on for this many seconds, however many they are. */
  readonly seconds: number | undefined;
  readonly failsOnRevert: boolean;
  readonly maxRejects: number;
  readonly maxShrinkRuns: number;
  /** Invariants are checked after every so many calls, and after the last. Zero means only then. */
  readonly checkInterval: number;
  readonly maxTimeDelay: number;
  readonly maxBlockDelay: number;
  /** In percent. */
  readonly dictionaryWeight: number;
  readonly learnsStorage: boolean;
  readonly learnsPushes: boolean;
  readonly usesSolver: boolean;
  readonly overridesCalls: boolean;
}

export interface Profile {
  readonly profileName: string;
  readonly profile?: Datum;
}

/** The comment that ends where a declaration begins. */
function commentAbove({ contract }: Test, declaration: AstNode | undefined): Span | undefined {
  const [end, , source] = declaration?.src.split(':').map(Number) ?? [];
  const file = contract.sources.get(source)?.file;
  if (!file) return undefined;
  const before = Buffer.from(file.text).subarray(0, end).toString();
  const code = before.trimEnd();
  if (code.endsWith('*/')) return { file, start: code.lastIndexOf('/*'), end: code.length };
  const lines = code.split('\n');
  const kept = lines.slice(0, lines.findLastIndex((line) => !/^\s*(\/\/|$)/.test(line)) + 1);
  return { file, start: kept.join('\n').length, end: code.length };
}

/** By `profile.section.key`. What stands above the function overrides what stands above its contract. */
function inlineConfig(test: Test): Map<string, Datum> {
  const { contract, abi } = test;
  if (![...contract.sources.values()].some(({ file }) => file.text.includes('forge-config:'))) return new Map();
  const definition = contract.definition();
  const declarations = [definition, definition && (definitionOf(contract, abi) ?? nodesIn(definition, 'nodes').find(({ name }) => name === abi.name))];
  return new Map(declarations.flatMap((declaration) => commentAbove(test, declaration) ?? []).flatMap(({ file, start, end }) =>
    [...file.text.slice(start, end).matchAll(/forge-config:[ \t]*(.*?)[ \t]*(?:\*\/|$)/gm)].map((line): [string, Datum] => {
      const span = { file, start: start + line.index, end: start + line.index + line[0].length };
      const [, key, text] = /^([\w.-]+)\s*=\s*(\S.*)$/.exec(line[1]) ?? [];
      if (key === undefined) throw new InputError('expected a setting such as `default.fuzz.runs = 1000`', span);
      const value = /^\d[\d_]*$/.test(text) ? Number(text.replaceAll('_', '')) : /^(true|false)$/.test(text) ? text === 'true' : text.replace(/^["']|["']$/g, '');
      return [key.replaceAll('-', '_'), new Datum(value, () => span)];
    })));
}

/** Finds what `forge-config:` comments say of a test, by a key such as `fuzz.runs`. */
export function inlineSettings(test: Test, profileName: string): (key: string) => Datum | undefined {
  const inline = inlineConfig(test);
  return (key) => [profileName, 'default'].map((name) => inline.get(`${name.replaceAll('-', '_')}.${key}`)).find(Boolean);
}

function readSeed(datum: Datum | undefined): bigint | undefined {
  const text = typeof datum?.value === 'object' ? '' : String(datum?.value as string | number | bigint);
  return datum && (/^(\d+|0x[\da-f]+)$/i.test(text) ? BigInt(text) : datum.expected('a whole number'));
}

export function fuzzSettings(test: Test, { profileName, profile }: Profile, options: FuzzOptions): FuzzSettings {
  const inline = inlineSettings(test, profileName);
  const isStateful = isInvariant(test.abi);
  const find = (key: string, within = isStateful ? 'invariant' : 'fuzz'): Datum | undefined =>
    inline(`${within}.${key}`) ?? profile?.find(within)?.find(key);
  const count = (key: string, otherwise: number): number => find(key)?.count() ?? otherwise;
  const isOn = (key: string, otherwise: boolean): boolean => find(key)?.boolean() ?? otherwise;
  return {
    seed: options.seed === undefined ? readSeed(find('seed', 'fuzz')) : BigInt(options.seed),
    runs: !isStateful && test.abi.inputs.length === 0 ? 1 : (options.runs ?? count('runs', 256)),
    depth: isStateful ? (options.depth ?? count('depth', 500)) : 1,
    seconds: options.runs === undefined && (isStateful || test.abi.inputs.length > 0) ? find('timeout')?.count() : undefined,
    failsOnRevert: isOn('fail_on_revert', !isStateful),
    maxRejects: count(isStateful ? 'max_assume_rejects' : 'max_test_rejects', 65536),
    maxShrinkRuns: count('shrink_run_limit', 5000),
    checkInterval: count('check_interval', 1),
    maxTimeDelay: count('max_time_delay', 0),
    maxBlockDelay: count('max_block_delay', 0),
    dictionaryWeight: count('dictionary_weight', 40),
    learnsStorage: isOn('include_storage', true),
    learnsPushes: isOn('include_push_bytes', true),
    usesSolver: options.solver ?? true,
    overridesCalls: isOn('call_override', false),
  };
}
