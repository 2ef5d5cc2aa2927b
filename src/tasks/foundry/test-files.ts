// The files that tests may read: those of the project that `fs_permissions` opens to them.
import { host } from '#host';
import type { ProjectFile, TestFiles } from '../../../rewrite-rules/cheatcodes/index.ts';
import { utf8ToBytes } from '../../base/bytes.ts';
import { isFailure, isSealed, observe, realPath } from '../../base/disk.ts';
import { isWithin, relativeName } from '../../base/loading.ts';
import { MEGABYTE } from '../../base/read-file.ts';
import { Stuck } from '../../kernel/evm/index.ts';
import { foundryFolders } from '../../project/foundry/foundry-config.ts';
import type { ProjectFiles } from '../../project/project-files.ts';

const { resolve } = host.paths;

const MAX_BYTES = 16 * MEGABYTE;
const READING = new Set<unknown>([true, 'true', 'read', 'read-write']);

function textAt(path: string, name: string): string {
  const size = observe('size', path);
  const text = isFailure(size) || size > MAX_BYTES ? undefined : observe('text', path);
  if (typeof text !== 'string' || text.includes('\uFFFD') || utf8ToBytes(text).length !== size)
    throw new Stuck(`${name} is not plain UTF-8 text of at most ${MAX_BYTES / MEGABYTE} MB`);
  return text;
}

/** A test computes the names of its files, so they are read as it runs and are no part of a plan. */
export class PermittedFiles implements TestFiles {
  /** From then on no result may be kept: the tests of a contract share what `setUp` has read. */
  wereUsed = false;
  readonly root: string;

  constructor(private readonly project: ProjectFiles) {
    this.root = realPath(project.root);
  }

  open(written: string): ProjectFile | undefined {
    const { root, project } = this;
    this.wereUsed = true;
    if (!project.foundry || isSealed())
      throw new Stuck(
        'files are read only under a foundry.toml, and not by the workers of a queue',
      );
    const path = realPath(resolve(root, written));
    const name = relativeName(root, path);
    // Hidden files, such as .env, hold secrets.
    if (!isWithin(root, path) || /(^|\/)\./.test(name))
      throw new Stuck(`${written} is hidden or lies outside the project, and is not read`);
    if (foundryFolders(project.foundry, root, 'out').some((out) => isWithin(out, path)))
      throw new Stuck(`${name} is output of forge, which may be out of date`);
    if (!this.mayRead(path)) return undefined;
    const kind = observe('kind', path);
    return { name, kind: isFailure(kind) ? undefined : kind, text: () => textAt(path, name) };
  }

  artifactAt(written: string): string | undefined {
    const { foundry } = this.project;
    if (!foundry || isSealed()) return undefined;
    const [[out], path] = [foundryFolders(foundry, this.root, 'out'), resolve(this.root, written)];
    const [, file, name] = /^([^/]+\.sol)\/([\w$]+)\.json$/.exec(relativeName(out, path)) ?? [];
    // By default a test may read forge's output, and nothing else.
    const isAllowed = (): boolean => !foundry.profile.find('fs_permissions') || this.mayRead(path);
    return name !== undefined && isAllowed() ? `${file}:${name}` : undefined;
  }

  /** The permissions for the nearest folder decide. */
  private mayRead(path: string): boolean {
    const around = (this.project.foundry?.profile.find('fs_permissions')?.items() ?? [])
      .map((permission) => ({
        folder: realPath(resolve(this.root, permission.get('path').string())),
        reads: READING.has(permission.get('access').value),
      }))
      .filter(({ folder }) => isWithin(folder, path));
    const nearest = Math.max(...around.map(({ folder }) => folder.length));
    return around.some(({ folder, reads }) => reads && folder.length === nearest);
  }
}
