// Globs and regular expressions as forge reads them.
import { basename } from 'node:path';
import type { Datum } from '../../base/json.ts';

const GLOB_PART = /\\.|\[!?\]?[^\]]*\]|(?<=^|\/)\*\*\/|\*+|[^]/g;

function globPattern(glob: Datum): RegExp {
  let openBraces = 0;
  const source = glob.string().replace(GLOB_PART, (part) => {
    if (part === '**/') return '(?:.*/)?';
    if (part.startsWith('*')) return '.*';
    if (part === '?') return '.';
    if (part.length > 1 && part.startsWith('[')) return part.replace(/^\[!/, '[^');
    if (part === '{' || part === '}') openBraces += part === '{' ? 1 : -1;
    const ofChoice = { '{': '(?:', '}': ')', ',': openBraces > 0 ? '|' : ',' }[part];
    return ofChoice ?? part.slice(-1).replace(/\W/, '\\$&');
  });
  try {
    return new RegExp(`^${source}$`);
  } catch {
    return glob.expected('a glob');
  }
}

/** A star crosses folders, and a glob also matches a file whose name contains it. */
export function matchesForgeGlob(glob: Datum, name: string): boolean {
  const pattern = globPattern(glob);
  return (
    basename(name).includes(glob.string()) || pattern.test(name) || (glob.string().startsWith('./') && pattern.test(`./${name}`))
  );
}

/** Rust's syntax, where it differs from JavaScript's in flags and anchors. What else differs is an error under the flag `u`. */
export function forgePattern(pattern: Datum): RegExp {
  const [, flags = '', rest] = /^(?:\(\?([ims]+)\))?([^]*)$/.exec(pattern.string())!;
  const spellings: Record<string, string | undefined> = { '\\A': '^', '\\z': '$', '(?P<': '(?<', '\\-': '\\x2d' };
  if (/\[:\w+:\]|\[[^\]]*(&&|--|~~)/.test(rest)) pattern.fail('kact cannot read this class of characters. List them one by one');
  try {
    return new RegExp(
      rest.replace(/\\.|\(\?P</g, (part) => spellings[part] ?? part),
      `${flags}u`,
    );
  } catch {
    return pattern.expected('a regular expression, with flags such as `(?i)` only at its start,');
  }
}
