// Runs a command again whenever one of the project's files is saved. Results that a change does not touch come from the cache.
import { type FSWatcher, watch } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProjects, loadProjectFiles } from '../project/project.ts';
import { isFolder } from '../project/scan.ts';
import { exists } from '../source/disk.ts';
import { InputError } from '../source/input-error.ts';
import { notify } from './terminal.ts';

const INPUT = /^[^.].*\.(?:act|k|md|markdown|sol|json|toml|abi|bin)$/i;
/** Editors save in several steps. */
const SETTLING_MS = 80;

/** Folders and not files, since an editor may save by replacing the file. A project that does not load keeps those that it had. */
function foldersOf(path: string, earlier: readonly string[]): string[] {
  const own = isFolder(path) ? resolve(path) : dirname(resolve(path));
  try {
    const files = findProjects(path)
      .map((project) => loadProjectFiles(project))
      .flatMap(({ root, scan, specFiles, otherSpecFiles, lemmaFiles }) => [
        resolve(root, 'kact.json'),
        ...scan.files,
        ...[...specFiles, ...otherSpecFiles, ...lemmaFiles].map((file) => file.path),
      ]);
    return [...new Set([own, ...files.map((file) => dirname(file))])];
  } catch (error) {
    if (error instanceof InputError && exists(path)) return [...new Set([own, ...earlier])].filter(exists);
    if (earlier.length === 0) throw error;
    return earlier.filter(exists);
  }
}

/** `outputs` are files that the command writes itself. */
export async function watching(path: string, outputs: readonly string[], run: () => Promise<unknown>): Promise<never> {
  for (let folders: string[] = []; ;) {
    folders = foldersOf(path, folders);
    let watchers: FSWatcher[] = [];
    const saved = new Promise<void>((wake) => {
      watchers = folders.map((folder) =>
        watch(folder, (_, name) => {
          if (name !== null && INPUT.test(name) && !outputs.some((output) => resolve(output) === resolve(folder, name))) wake();
        }).on('error', () => wake()),
      );
    });
    await run().catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      notify(error.render());
    });
    notify('Watching for changes. Press Ctrl+C to stop.');
    await saved;
    await sleep(SETTLING_MS);
    for (const watcher of watchers) watcher.close();
  }
}
