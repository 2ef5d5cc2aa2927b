import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Files, PathKind } from '../../base/host.ts';

const kindIn = (stats: fs.Stats | fs.Dirent): PathKind =>
  stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other';

export const files: Files = {
  kind: (path: string): PathKind => kindIn(fs.statSync(path)),
  exists: (path: string): boolean => fs.existsSync(path),
  size: (path: string): number => fs.statSync(path).size,
  text: (path: string): string => new TextDecoder().decode(fs.readFileSync(path)),
  realPath: (path: string): string => fs.realpathSync(path),
  entries: (folder: string): [name: string, kind: PathKind][] =>
    fs
      .readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.name.startsWith('.') || entry.isDirectory())
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map((entry) => {
        const path = join(folder, entry.name);
        return [
          entry.name,
          kindIn(entry.isSymbolicLink() && fs.existsSync(path) ? fs.statSync(path) : entry),
        ];
      }),
  subfoldersAsStored(folder: string): string[] {
    const [listing, names] = [fs.opendirSync(folder), [] as string[]];
    for (let entry = listing.readSync(); entry; entry = listing.readSync())
      if (entry.isDirectory()) names.push(entry.name);
    listing.closeSync();
    return names;
  },
  stamp(path: string): string {
    const stats = fs.statSync(path, { bigint: true, throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : 'absent';
  },
  variables(pattern: string): string {
    const names = Object.keys(process.env).filter((name) => new RegExp(pattern).test(name));
    return createHash('sha256')
      .update(JSON.stringify(names.sort().map((name) => [name, process.env[name]])))
      .digest('hex');
  },
  variableNames: (names: string): string[] =>
    names.split(' ').filter((name) => Object.hasOwn(process.env, name)),
  programs: (name: string): string[] =>
    (process.env.PATH ?? '')
      .split(delimiter)
      .map((folder) => join(folder, process.platform === 'win32' ? `${name}.exe` : name))
      .filter((path) => fs.existsSync(path)),
};
