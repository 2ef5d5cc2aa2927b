// The Certora configurations that a path stands for.
import { host } from '#host';
import { catching } from '../../base/input-error.ts';
import { foldersUpFrom } from '../../base/loading.ts';
import { mentions } from '../../base/read-file.ts';
import { filesInLanguage } from '../file-roles.ts';
import { filesBelow, isFolder, isPackage } from '../scan.ts';
import { readConf } from './conf.ts';

const { basename, dirname, resolve } = host.paths;

/** A spec's configuration is looked for this many folders up, and as many down from there. */
const REACH = 2;

export const isCvl = (path: string): boolean => /\.(spec|cvl)$/.test(path);

/** One that only others build on verifies nothing. */
const isRunnable = (path: string): boolean =>
  path.endsWith('.conf') && mentions(path, /\b(verify|override_base_config)["']?\s*:/);

const isOwnFolder = (folder: string): boolean =>
  !isPackage(folder) && !/^(\.|node_modules$)/.test(basename(folder));

/** The configurations that may use a spec, the nearest first. */
export function confsNear(spec: string): string[] {
  const homes = [...foldersUpFrom(dirname(spec))].slice(0, REACH + 1);
  const files = homes.flatMap((home) => {
    const isNear = (folder: string): boolean => [...foldersUpFrom(folder)].indexOf(home) <= REACH;
    return filesBelow(home, (folder) => isNear(folder) && isOwnFolder(folder));
  });
  return [...new Set(files)].filter(isRunnable);
}

const verifies = (conf: string, spec: string): boolean =>
  catching(
    () => {
      const read = readConf(conf, {});
      return resolve(read.root, read.spec.name) === spec;
    },
    () => false,
  );

/** A spec stands for the nearest that verifies it. A folder that has Act specs stands for those instead. */
export function confsToRun(target: string): string[] {
  const path = resolve(target);
  if (isCvl(path))
    return confsNear(path)
      .filter((conf) => verifies(conf, path))
      .slice(0, 1);
  if (!isFolder(path)) return path.endsWith('.conf') ? [path] : [];
  const files = filesBelow(path, isOwnFolder);
  const confs = files.filter(isRunnable);
  return confs.length > 0 && filesInLanguage('act', files, {}).length === 0 ? confs : [];
}
