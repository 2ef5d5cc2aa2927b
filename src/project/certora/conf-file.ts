// Certora's configuration files, which are JSON5 and may build on each other.
import { host } from '#host';
import { exists } from '../../base/disk.ts';
import { type Datum, parseJson } from '../../base/json.ts';
import { foldersUpFrom, type Loading, readThrough } from '../../base/loading.ts';
import type { SourceFile } from '../../base/span.ts';

const { dirname, resolve } = host.paths;

const STRING_OR_COMMENT = /"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'|\/\/[^\n]*|\/\*[^]*?\*\//g;
const STRING_KEY_OR_COMMA = /"(?:\\[^]|[^"\\])*"|[A-Za-z_$][\w$]*(?=\s*:)|,(?=\s*[\]}])/g;

/** JSON with the same lines, so that an error still points at the right one. */
function asJson({ path, text }: SourceFile): SourceFile {
  const plain = text.replace(STRING_OR_COMMENT, (token) => {
    if (token[0] === '/') return token.replace(/[^\n]/g, ' ');
    return token[0] === '"'
      ? token
      : `"${token.slice(1, -1).replaceAll("\\'", "'").replaceAll('"', '\\"')}"`;
  });
  return {
    path,
    text: plain.replace(STRING_KEY_OR_COMMA, (token) =>
      token === ',' ? ' ' : token[0] === '"' ? token : `"${token}"`,
    ),
  };
}

/** Certora reads paths from the folder in which it is run. That is the nearest one in which they lead somewhere. */
export function folderWith(paths: readonly string[], conf: string): string {
  const folders = [...foldersUpFrom(dirname(conf)), resolve('.')];
  return (
    folders.find((folder) => paths.every((path) => exists(resolve(folder, path)))) ??
    folders.find((folder) => exists(resolve(folder, paths[0]))) ??
    folders[0]
  );
}

/** The settings by key, with those of the configurations that it overrides. */
export function readSettings(
  path: string,
  loading: Loading,
  within: readonly Datum[] = [],
): Map<string, Datum> {
  const own = new Map(
    parseJson(
      asJson(readThrough(loading, path, within.at(-1) && (() => within.at(-1)!.span))),
    ).entries(),
  );
  const base = own.get('override_base_config');
  if (!base) return own;
  if (within.some(({ value }) => value === base.value))
    base.fail('these configurations override each other');
  const inherited = readSettings(
    resolve(folderWith([base.string()], path), base.string()),
    loading,
    [...within, base],
  );
  return new Map([...inherited, ...own]);
}
