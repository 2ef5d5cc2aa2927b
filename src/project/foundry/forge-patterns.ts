// Globs and regular expressions as forge reads them.
import picomatch from 'picomatch';
import { host } from '#host';
import type { Datum } from '../../base/json.ts';

const { basename } = host.paths;

const AS_FORGE = {
  bash: true,
  dot: true,
  posix: true,
  nonegate: true,
  strictBrackets: true,
  strictSlashes: true,
  fastpaths: false,
};

function globPattern(glob: Datum): RegExp {
  const withPlainGroups = glob.string().replace(/(?<!\\)[()|]/g, '\\$&');
  try {
    return picomatch.makeRe(withPlainGroups, AS_FORGE);
  } catch {
    return glob.expected('a glob');
  }
}

/** A star crosses folders, and a glob also matches a file whose name contains it. */
export function matchesForgeGlob(glob: Datum, name: string): boolean {
  return globPattern(glob).test(name) || basename(name).includes(glob.string());
}

/**
 * Rust's syntax, where it differs from JavaScript's in flags and anchors. What else differs is an
 * error under the flag `u`.
 */
export function forgePattern(pattern: Datum): RegExp {
  const [, flags = '', rest] = /^(?:\(\?([ims]+)\))?([^]*)$/.exec(pattern.string())!;
  const spellings: Record<string, string | undefined> = {
    '\\A': '^',
    '\\z': '$',
    '(?P<': '(?<',
    '\\-': '\\x2d',
  };
  if (/\[:\w+:\]|\[[^\]]*(&&|--|~~)/.test(rest))
    pattern.fail('kact cannot read this class of characters. List them one by one');
  try {
    return new RegExp(
      rest.replace(/\\.|\(\?P</g, (part) => spellings[part] ?? part),
      `${flags}u`,
    );
  } catch {
    return pattern.expected('a regular expression, with flags such as `(?i)` only at its start,');
  }
}
