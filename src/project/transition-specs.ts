// Specs in today's Act: which files are read together, and where their code comes from.
import { host } from '#host';
import { exists } from '../base/disk.ts';
import { parseJson } from '../base/json.ts';
import { type Loading, readThrough } from '../base/loading.ts';
import { mentions } from '../base/read-file.ts';
import type { SourceFile } from '../base/span.ts';
import type { ProjectFiles } from './project-files.ts';
import { entriesOf } from './scan.ts';

const { dirname, resolve } = host.paths;

/** Spec files that share their contracts' names. */
export interface SpecUnit {
  /** Each may speak of the contracts of those before it. */
  readonly files: readonly SourceFile[];
  /** Those that were asked for. */
  readonly asked: readonly string[];
  /** The source of a contract. Absent where the project's own contracts are meant. */
  readonly sourceOf?: (contract: string) => string | undefined;
  readonly sources: readonly string[];
}

const isListOfSources = (path: string): boolean =>
  path.endsWith('.json') && mentions(path, /"specifications"\s*:/);

/** The JSON file in which that language's own tool is told of specs and sources. */
function listedUnit(path: string, loading: Loading): SpecUnit {
  const json = parseJson(readThrough(loading, path));
  const located = (item: typeof json): string => {
    const target = resolve(dirname(path), item.string());
    return exists(target) ? target : item.fail(`there is no file ${item.string()}`);
  };
  const asked = json.get('specifications').oneOrMore().map(located);
  const sources = new Map(
    json
      .get('contracts')
      .entries()
      .map(([name, entry]) => {
        const source =
          entry.find('source') ??
          entry.fail(
            'expected a "source"; give bytecode as an artifact with its layout, in kact.json',
          );
        return [name, located(source)];
      }),
  );
  const files = asked.map((spec) => readThrough(loading, spec));
  return {
    files,
    asked,
    sourceOf: (name) => sources.get(name),
    sources: [...new Set(sources.values())],
  };
}

function unitOf(file: SourceFile, target: string, loading: Loading): SpecUnit {
  const asked = [file.path];
  const listed = entriesOf(dirname(file.path))
    .files.filter(isListOfSources)
    .map((path) => listedUnit(path, loading))
    .filter((unit) => unit.asked.includes(file.path));
  const beside = ['.sol', '.vy']
    .map((ending) => file.path.replace(/\.act$/i, ending))
    .filter(exists)
    .map((source) => ({ files: [file], sourceOf: () => source, sources: [source] }));
  const units = [...listed, ...beside];
  const chosen = units.find(({ sources }) => sources.includes(target)) ?? units.at(0);
  return { files: [file], sources: [], ...chosen, asked };
}

export function specUnitsOf(
  { target, transitionFiles }: ProjectFiles,
  loading: Loading,
): SpecUnit[] {
  if (isListOfSources(target)) return [listedUnit(target, loading)];
  const isOfTarget = ({ sources }: SpecUnit): boolean =>
    !/\.(sol|vy)$/.test(target) || sources.length === 0 || sources.includes(target);
  return transitionFiles.map((file) => unitOf(file, target, loading)).filter(isOfTarget);
}
