// A project's specs, read and checked.
import { behaviourClaim } from '../act/behaviour-claim.ts';
import { checkBehaviour } from '../act/check.ts';
import type { SpecContext } from '../act/context.ts';
import type { Outline } from '../act/outline.ts';
import { parseSpecs } from '../act/parse/parse-specs.ts';
import type { Behaviour, Spec } from '../act/syntax.ts';
import { loadProject, type Project, type ProjectOptions } from '../project/project.ts';
import { prove } from '../prove/index.ts';
import { SourceFinder } from '../solidity/deployed-code.ts';
import { describeLocation, InputError } from '../source/input-error.ts';
import { locate } from '../source/span.ts';
import type { Task } from './task.ts';

export interface LoadOptions extends ProjectOptions {
  /** False reads and writes no cache but the compiler's. */
  readonly cache?: boolean;
}

export interface SpecSuite {
  readonly project: Project;
  readonly context: SpecContext;
  readonly specs: readonly Spec[];
}

export const nameOf = ({ contract, name }: Spec): string => `${contract.name}.${name.name}`;

function refuseNamesakes(specs: readonly Spec[]): void {
  const seen = new Map<string, Spec>();
  for (const spec of specs) {
    const earlier = seen.get(nameOf(spec));
    if (earlier) throw new InputError(`there is already a spec named ${nameOf(spec)}, at ${describeLocation(locate(earlier.span))}`, spec.name.span);
    seen.set(nameOf(spec), spec);
  }
}

export async function loadSpecs(path: string, options: LoadOptions): Promise<SpecSuite> {
  const project = await loadProject(path, options);
  const isKlab = project.klab !== undefined;
  const warn = (warning: InputError): void => options.notify?.(warning.render().replace(': error: ', ': warning: '));
  const specs = project.specFiles.flatMap((file) => parseSpecs(file, { klab: isKlab, cache: options.cache, warn }));
  if (!isKlab) refuseNamesakes(specs);
  const context: SpecContext = {
    contracts: project.contracts,
    findContract: (name, at) => project.findContract(name, at),
    sources: new SourceFinder(project.contracts),
    fork: project.fork,
    isKlab,
    assumesDistinctKeys: project.klab?.generator === 'M',
    vocabularies: [],
  };
  return { project, context, specs };
}

export function claimNames({ behaviour }: Outline): string[] {
  const stem = `${behaviour.contract.name}_${behaviour.name.name}`;
  return [...(behaviour.kind === 'behaviour' ? [`${stem}_pass`] : []), ...(behaviour.iff || behaviour.kind === 'failure' ? [`${stem}_fail`] : [])];
}

function behaviourTask(behaviour: Behaviour, context: SpecContext): Task {
  const outline = checkBehaviour(behaviour, context);
  return {
    name: nameOf(behaviour),
    kind: behaviour.kind,
    location: locate(behaviour.span),
    claims: claimNames(outline),
    run: (settings) => prove(behaviourClaim(outline, context), settings),
  };
}

export function specTasks({ specs, context }: SpecSuite, isWanted: (name: string) => boolean): Task[] {
  return specs.filter((spec) => isWanted(nameOf(spec))).map((spec) => {
    if (!('storage' in spec)) throw new InputError(`${spec.kind} specs cannot be proved yet`, spec.span);
    return behaviourTask(spec, context);
  });
}
