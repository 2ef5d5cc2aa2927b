import { utf8ToBytes } from '../../base/bytes.ts';
import type { Files, PathKind } from '../../base/host.ts';

/** It is the current folder too. */
export const PROJECT_FOLDER = '/project';
export const INSTALL_FOLDER = '/kact';

/** The files that the page has given, by absolute path. A folder is there while it holds one. */
export const texts = new Map<string, string>();

function pathsBelow(folder: string): string[] {
  const prefix = folder.endsWith('/') ? folder : `${folder}/`;
  return [...texts.keys()]
    .filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length));
}

function missing(): never {
  throw new Error('no such file or directory');
}

const exists = (path: string): boolean => texts.has(path) || pathsBelow(path).length > 0;
const text = (path: string): string => texts.get(path) ?? missing();

function entries(folder: string): [string, PathKind][] {
  const kinds = new Map(
    pathsBelow(folder).map((path): [string, PathKind] => [
      path.split('/')[0],
      path.includes('/') ? 'folder' : 'file',
    ]),
  );
  return [...kinds]
    .filter(([name, kind]) => kind === 'folder' || !name.startsWith('.'))
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

export const files: Files = {
  exists,
  text,
  entries,
  kind: (path) => (texts.has(path) ? 'file' : exists(path) ? 'folder' : missing()),
  size: (path) => utf8ToBytes(text(path)).length,
  realPath: (path) => path,
  subfoldersAsStored: (folder) =>
    entries(folder).flatMap(([name, kind]) => (kind === 'folder' ? [name] : [])),
  stamp: (path) => JSON.stringify(texts.get(path) ?? entries(path)),
  variables: () => '',
  variableNames: () => [],
  programs: () => [],
};
