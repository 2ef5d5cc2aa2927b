// Finds what looks like a spec and is not read, so that a run that passes it over can say so.
import { host } from '#host';
import { observe, observeList, realPath, recallPrivately } from '../base/disk.ts';
import { codeOf, isMarkdown, linesOf } from '../base/fences.ts';
import { catching } from '../base/input-error.ts';
import { type Loading, isWithin, relativeName } from '../base/loading.ts';
import { mentions } from '../base/read-file.ts';
import { type SourceFile, textOf } from '../base/span.ts';
import { findProjects, loadProjectFiles, type ProjectFiles } from './project.ts';
import { isFolder, isPackage } from './scan.ts';

const { basename, dirname, join } = host.paths;

const TITLE =
  /^[ \t>]*(?:behaviou?r|failure|invariant|property|equivalence)[ \t]+\S+[ \t]+of[ \t]+[\w$]+(?:[ \t]+and[ \t]+[\w$]+)?[ \t]*(?:\/\/.*)?$/m;
/** Also the names that a slip of the hand or an editor gives: `.acts`, `.act.txt`. */
const NAMED_AS_SPEC = /\.acts?(\.txt)?$/i;
const DOCUMENT = /\.(md|markdown|mdx)(\.txt)?$/i;
/** Packages and hidden folders may be vast, and are searched only this many folders deep. */
const FOREIGN_DEPTH = 2;
const MAX_NAMED = 5;

function candidatesIn(
  folder: string,
  isLeftOut: (path: string) => boolean,
  depth: number,
  seen: Set<string>,
): string[] {
  const entries = depth < 0 || seen.has(realPath(folder)) ? [] : observeList('entries', folder);
  seen.add(realPath(folder));
  return entries.flatMap(([name, kind]) => {
    const path = join(folder, name);
    if (isLeftOut(path)) return [];
    if (kind !== 'folder') return NAMED_AS_SPEC.test(name) || DOCUMENT.test(name) ? [path] : [];
    if (name === 'node_modules' || name === '.git' || path === host.cache.folder()) return [];
    const isForeign = name.startsWith('.') || isPackage(path);
    return candidatesIn(
      path,
      isLeftOut,
      Math.min(depth - 1, isForeign ? FOREIGN_DEPTH : Infinity),
      seen,
    );
  });
}

/** Its text is no input of any proof. */
function holdsSpec(path: string): boolean {
  if (NAMED_AS_SPEC.test(path)) return true;
  observe('stamp', path);
  return (
    recallPrivately(
      `presence of a spec in ${path}`,
      () =>
        catching(
          () => mentions(path, TITLE),
          () => false,
        ) || undefined,
    ) === true
  );
}

/**
 * The lines of a document that begin a spec outside its `act` fences: in another block, in a
 * comment or in prose.
 */
function strayTitlesIn(file: SourceFile): number[] {
  if (!isMarkdown(file)) return [];
  const fenced = new Set(
    codeOf(file, (tag) => tag === 'act').flatMap((lines) => lines.map(({ end }) => end)),
  );
  const lines = linesOf({ file, start: 0, end: file.text.length });
  return lines.flatMap((line, index) =>
    !fenced.has(line.end) && TITLE.test(textOf(line)) ? [index + 1] : [],
  );
}

/** What `exclude` or `specs` in kact.json leaves out is the user's own choice. */
export function tellOfUnreadSpecs(target: string, loading: Loading): void {
  const projects = findProjects(target).map((path) =>
    loadProjectFiles(path, { ...loading, notify: undefined }),
  );
  const files = projects.flatMap(({ specFiles, transitionFiles }) => [
    ...specFiles,
    ...transitionFiles,
  ]);
  const read = new Set(files.map(({ path }) => realPath(path)));
  const leavesOut = ({ root, config }: ProjectFiles, path: string): boolean =>
    isWithin(root, path) && (config.specs !== undefined || config.excludes(path));
  const isLeftOut = (path: string): boolean => projects.some((project) => leavesOut(project, path));
  // A contract or a configuration stands for all the specs of its project.
  const isSpec =
    NAMED_AS_SPEC.test(target) || DOCUMENT.test(target) || basename(target).endsWith('.k');
  const folder = isFolder(target) ? target : isSpec ? undefined : projects[0].root;
  const candidates =
    folder === undefined ? [] : candidatesIn(folder, isLeftOut, Infinity, new Set());
  const nameOf = (path: string): string => relativeName(folder ?? dirname(target), path);
  const places = [
    ...candidates.filter((path) => !read.has(realPath(path)) && holdsSpec(path)).map(nameOf),
    ...files.flatMap((file) => strayTitlesIn(file).map((line) => `${nameOf(file.path)}:${line}`)),
  ];
  if (places.length === 0) return;
  const named = [
    ...places.slice(0, MAX_NAMED),
    ...(places.length > MAX_NAMED ? [`and ${places.length - MAX_NAMED} more`] : []),
  ];
  loading.notify?.(
    `these look like specs and are not read: ${named.join(', ')}. A spec is a .act file or an \`act\` fence in the project's own folders. Name others under "specs" or "exclude" in kact.json`,
  );
}
