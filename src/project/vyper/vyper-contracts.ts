// A project's Vyper contracts, from the `vyper` on PATH or from its output.
import { processes } from '#host/processes';
import { host } from '#host';
import { cacheKey } from '../../base/cache.ts';
import { exists, observe, observeList, realPath, recallPrivately } from '../../base/disk.ts';
import { InputError } from '../../base/input-error.ts';
import { parseJson } from '../../base/json.ts';
import { isWithin, type Loading, readThrough, relativeName } from '../../base/loading.ts';
import type { SourceFile } from '../../base/span.ts';
import type { Contract } from '../../contract/contract.ts';
import { isVyperOutput, readArtifactFile } from '../file-roles.ts';
import type { ProjectFiles } from '../project-files.ts';
import { isVyper } from '../scan.ts';
import { readVyperOutput, vyperName } from './vyper-output.ts';

const { dirname, isAbsolute, resolve } = host.paths;

/** A compiler within the project is code that a checkout brought, and is never run. */
function installedVyper(root: string): string | undefined {
  const isForeign = (path: string): boolean =>
    isAbsolute(path) && !isWithin(realPath(root), realPath(path));
  return observeList('programs', 'vyper').find(isForeign);
}

/** The compiler's complaint, at its line if it names one of the file. */
function faultIn(file: SourceFile, errors: string): InputError {
  const message =
    /^(?:vyper\.exceptions\.)?(\w+(?:Exception|Error|Mismatch|Definition|Violation|Type|Literal)?: .*)/m.exec(
      errors.replace(/^Error compiling.*/m, ''),
    )?.[1] ?? errors.trim();
  const [line, column] = /\bline (\d+):(\d+)/.exec(errors)?.slice(1).map(Number) ?? [1, 0];
  const start = Math.min(
    file.text.split('\n', line - 1).join('\n').length + Number(line > 1) + column,
    file.text.length,
  );
  return new InputError(`vyper: ${message}`, { file, start, end: start });
}

function compiled(
  file: SourceFile,
  { root, scan, config }: ProjectFiles,
  loading: Loading,
): Contract[] {
  const vyper = installedVyper(root);
  const name = relativeName(root, file.path);
  if (vyper === undefined)
    throw new InputError(
      `${name} needs \`vyper\` on PATH, outside the project. Install it, as with \`pipx install vyper\`, or put the output of \`vyper -f combined_json ${name}\` in a .json file of the project`,
    );
  observe('stamp', vyper);
  // Any of these may be imported.
  const modules = scan.files
    .filter((path) => /\.vyi?$/.test(path))
    .map((path) => readThrough(loading, path).text);
  const { evmVersion } = config.settings;
  const args = [
    '-f',
    'combined_json',
    ...(evmVersion ? ['--evm-version', evmVersion] : []),
    `./${name}`,
  ];
  const { stdout, errors } = recallPrivately(
    `output of vyper ${args.join(' ')} for ${cacheKey(root, file.text, ...modules)}`,
    () => processes.run(vyper, args, root),
  );
  if (errors !== undefined) throw faultIn(file, errors);
  return readVyperOutput(
    parseJson({ path: `the output of vyper for ${name}`, text: stdout }),
    () => file,
  ).map((contract) => ({
    ...contract,
    id: `${name}:${contract.name}`,
    evmVersion,
  }));
}

export function contractsInVyperOutput(path: string, loading: Loading): Contract[] {
  return readVyperOutput(parseJson(readArtifactFile(path)), (name) => {
    const source = resolve(dirname(path), name);
    return exists(source) ? readThrough(loading, source) : { path: source, text: '' };
  });
}

/**
 * A file is compiled if it is the target, or if `names` has its name, since any other may be a
 * module that is no contract by itself. Output on disk stands in where it cannot be compiled.
 */
export function loadVyper(
  files: ProjectFiles,
  names: ReadonlySet<string>,
  loading: Loading,
): Contract[] {
  const { root, target, scan } = files;
  const outputs = scan.files
    .filter(isVyperOutput)
    .sort((a, b) => Number(b === target) - Number(a === target));
  const built = outputs.flatMap((path) =>
    contractsInVyperOutput(path, loading).map((contract) => ({ contract, path })),
  );
  const isReplaced = (source: string): boolean =>
    built.some(
      ({ contract, path }) =>
        contract.name === vyperName(source) &&
        (path === target || installedVyper(root) === undefined),
    );
  const sources = scan.files.filter(
    (path) => isVyper(path) && (path === target || names.has(vyperName(path))) && !isReplaced(path),
  );
  const kept = built.filter(({ contract }) =>
    sources.every((source) => vyperName(source) !== contract.name),
  );
  for (const { contract, path } of kept.filter(
    ({ contract: { file, name } }) => file.text !== '' && names.has(name),
  ))
    loading.notify?.(
      `${relativeName(root, path)} does not record what it was compiled from: its code is proved, whether or not ${relativeName(root, contract.file.path)} has changed since`,
    );
  return [
    ...sources.flatMap((path) => compiled(readThrough(loading, path), files, loading)),
    ...kept.map(({ contract }) => contract),
  ];
}
