// The options of Halmos that change what a test means, from halmos.toml and `@custom:halmos`
// comments.
import { host } from '#host';
import { exists } from '../../base/disk.ts';
import { Datum } from '../../base/json.ts';
import { type Loading, readThrough } from '../../base/loading.ts';
import type { Span } from '../../base/span.ts';
import { parseToml } from '../../base/toml.ts';
import type { Test } from '../../lang/foundry/discovery.ts';
import { commentsOn } from '../../lang/foundry/inline-config.ts';
import type { PanicCodes, TestSettings } from '../../spec/test.ts';
import { readPattern } from './test-filter.ts';

const { join } = host.paths;

/** Values by the option's name without its leading dashes. */
export type HalmosOptions = ReadonlyMap<string, Datum>;

const PANIC_CODES = 'panic-error-codes';
/**
 * These choose tests, bound Halmos's search, tune its solver or shape its output. A proof for all
 * runs needs none of them.
 */
const WITHOUT_EFFECT = new RegExp(
  `^(${[
    'root|config|forge-build-out|contract|function|match-contract|match-test|mc|mt|m|ffi',
    'loop|width|depth|invariant-depth|array-lengths|default-(array|bytes)-lengths|storage-layout|symbolic-jump|early-exit',
    'solver.*|(no-)?smt-.*|cache-solver|test-parallel|disable-gc|error-unknown',
    'v+|verbose|st|statistics|no-status|debug.*|print-.*|dump-.*|trace-.*|.*-output|log|flamegraph|profile-instructions',
  ].join('|')})$`,
);

export function readHalmosConfig(root: string, loading: Loading): HalmosOptions {
  const path = join(root, 'halmos.toml');
  if (!exists(path)) return new Map();
  const toml = parseToml(readThrough(loading, path));
  toml.allowKeys(['global']);
  return new Map(
    toml
      .find('global')
      ?.entries()
      .map(([key, value]) => [key.replaceAll('_', '-'), value]),
  );
}

/** A tag runs up to the next one, over any number of lines. */
function optionsIn({ file, start, end }: Span): [string, Datum][] {
  const blank = (text: string): string => ' '.repeat(text.length);
  const plainLines = /^[ \t]*\/\/(?!\/).*/gm;
  const marks = /\/\/\/|\/\*\*|\*\/|^[ \t]*\*/gm;
  const text = file.text.slice(start, end).replace(plainLines, blank).replace(marks, blank);
  return [...text.matchAll(/@custom:halmos\s[^@]*/g)].flatMap((tag) =>
    [...tag[0].matchAll(/(?<=\s)--?([a-z][\w-]*)(?:(?:=|\s+)("[^"]*"|'[^']*'|[^-\s]\S*))?/g)].map(
      (option): [string, Datum] => {
        const [written, name, value = ''] = option;
        const from = start + tag.index + option.index;
        return [
          name,
          new Datum(value.replace(/^["']|["']$/g, ''), () => ({
            file,
            start: from,
            end: from + written.length,
          })),
        ];
      },
    ),
  );
}

function readPanicCodes(datum: Datum): PanicCodes {
  const text = (typeof datum.value === 'number' ? String(datum.value) : datum.string()).trim();
  if (text === '*') return 'all';
  const codes = text
    .split(',')
    .map((code) => code.trim())
    .filter(Boolean);
  const areNumbers =
    codes.length > 0 && codes.every((code) => /^(\d+|0x[\da-f]+|0o[0-7]+|0b[01]+)$/i.test(code));
  return areNumbers
    ? codes.map(BigInt)
    : datum.expected('`*` or a list of panic codes, such as `0x01,0x11`');
}

const annotationsOn = (test: Test): [string, Datum][] =>
  commentsOn(test, '@custom:halmos').flatMap(optionsIn);

/**
 * What stands above the function overrides what stands above its contract, and that the file. The
 * set-up has options of its own.
 */
export function halmosRules(
  test: Test,
  configured: HalmosOptions,
): Pick<TestSettings, 'panicCodes' | 'obstacle'> {
  const options = new Map([...configured, ...annotationsOn(test)]);
  const setUps = test.contract.abi.functions.filter(
    ({ name }) => name === 'setUp' || name === 'setUpSymbolic',
  );
  const all = [...options, ...setUps.flatMap((abi) => annotationsOn({ ...test, abi }))];
  const [unfollowed] =
    all.find(
      ([name, { value }]) => name !== PANIC_CODES && !WITHOUT_EFFECT.test(name) && value !== false,
    ) ?? [];
  const codes = options.get(PANIC_CODES);
  return {
    panicCodes: codes && readPanicCodes(codes),
    obstacle: unfollowed && `Halmos's option --${unfollowed} is not supported`,
  };
}

/** The further functions that halmos.toml takes for tests. */
export function halmosTestNames(configured: HalmosOptions): RegExp | undefined {
  const prefix = configured.get('function');
  return prefix && readPattern(prefix, `^(?:${prefix.string()})`);
}
