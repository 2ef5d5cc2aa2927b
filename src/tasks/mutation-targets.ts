// The mutants of the code that a project's specs reach, each with the specs that reach it.
import { InputError } from '../base/input-error.ts';
import { getOrCompute } from '../base/maps.ts';
import type { Span } from '../base/span.ts';
import { codeDigest } from '../contract/code-digest.ts';
import type { Contract } from '../contract/contract.ts';
import { Reach } from '../contract/reach.ts';
import { rangeOfNode, spanOfBytes } from '../contract/source-map.ts';
import { isBehaviour, nameOf, type Spec } from '../lang/act/syntax.ts';
import { Unsupported } from '../lang/cvl/unsupported.ts';
import { filesToMutate } from '../project/certora/conf.ts';
import { confsToRun } from '../project/certora/find-confs.ts';
import { statementsIn } from '../spec/protocol.ts';
import { type Mutant, mutantsOf } from '../tools/mutate/mutants.ts';
import { codeIn, loadConfs, type LoadedConf, scriptIn } from './cvl-loading.ts';
import { loadSpecs, type SpecSuite } from './specs.ts';

export interface Target {
  readonly mutant: Mutant;
  /** By name. */
  readonly specs: ReadonlySet<string>;
}

/** What one spec runs. */
interface Use {
  readonly name: string;
  readonly contracts: readonly Contract[];
  /** The names of functions. Undefined stands for all. */
  readonly calls: readonly (string | undefined)[];
}

/** The code under a path, and what its specs run of it. */
export interface Subject {
  readonly root: string;
  /** A digest of the bytecode. */
  readonly code: string;
  readonly uses: readonly Use[];
  /** Set where only some sources are to be changed. */
  readonly files?: readonly string[];
  /** Whether a mutant can be proved to behave as the real code does. */
  readonly isComparable: boolean;
}

/** Every node of a spec's tree. */
function* partsOf(value: unknown): Generator<Record<string, unknown>> {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return;
  yield value as Record<string, unknown>;
  for (const [key, part] of Object.entries(value)) if (key !== 'span') yield* partsOf(part);
}

/** The names of the functions that a spec calls. Undefined stands for all. */
function callsIn(spec: Spec): (string | undefined)[] {
  if (isBehaviour(spec)) return [spec.interface?.name.name];
  if (spec.kind !== 'property') return [undefined];
  const views = [...partsOf(spec)].flatMap(({ kind, callee }) =>
    kind === 'call'
      ? [...partsOf(callee)].flatMap(({ name }) => (typeof name === 'string' ? name : []))
      : [],
  );
  return [
    ...views,
    ...spec.steps.flatMap((step) =>
      step.kind === 'call' ? [step.name.name] : step.kind === 'callAny' ? [undefined] : [],
    ),
  ];
}

function contractsIn(spec: Spec, { project }: SpecSuite): Contract[] {
  const held = [...partsOf(spec)].flatMap(
    ({ holds, contracts }) =>
      [holds, contracts].flat() as (Partial<Spec['contract']> | undefined)[],
  );
  return [
    ...new Set(
      [spec.contract, ...('second' in spec ? [spec.second] : []), ...held].flatMap((word) => {
        try {
          return word?.name && word.span && !('kind' in word)
            ? project.findContract(word.name, word.span)
            : [];
        } catch (error) {
          // `EOA` is no contract.
          if (error instanceof InputError) return [];
          throw error;
        }
      }),
    ),
  ];
}

function actSubject(suite: SpecSuite): Subject {
  const { project, specs } = suite;
  const uses = specs.map((spec) => ({
    name: nameOf(spec),
    contracts: contractsIn(spec, suite),
    calls: callsIn(spec),
  }));
  return { root: project.root, code: codeDigest(project.contracts), uses, isComparable: true };
}

function usesIn(loaded: LoadedConf): Use[] {
  const { spec, accounts } = loaded.scene;
  const contracts = accounts.map(({ contract }) => contract);
  return spec.goals.flatMap((goal) => {
    const script = loaded.isAsked(goal.name.name) && scriptIn(loaded, goal);
    if (!script || script instanceof Unsupported) return [];
    const calls = statementsIn(script.parts.flatMap(({ statements }) => statements))
      .filter((step) => step.kind === 'send')
      .map(({ callee }) =>
        callee.kind === 'constructor' ? callee.kind : callee.signature.split('(')[0],
      );
    return [{ name: script.name, contracts, calls: [...new Set(calls)] }];
  });
}

function cvlSubject(confs: readonly LoadedConf[]): Subject {
  const files = confs.flatMap(({ conf }) => filesToMutate(conf));
  return {
    root: confs[0].conf.root,
    code: codeIn(confs),
    uses: confs.flatMap(usesIn),
    files: files.length > 0 ? files : undefined,
    isComparable: false,
  };
}

export async function subjectAt(
  path: string,
  options: Parameters<typeof loadSpecs>[1] & object,
): Promise<Subject> {
  const confs = confsToRun(path);
  return confs.length > 0
    ? cvlSubject(await loadConfs(confs, options))
    : actSubject(await loadSpecs(path, options));
}

export function targetsOf(subject: Subject, isUsed: (name: string) => boolean): Target[] {
  const reach = new Reach();
  const files = new Map<
    string,
    { mutants: Mutant[]; members: Map<string, { span: Span; specs: Set<string> }> }
  >();
  for (const { name, contracts, calls } of subject.uses.filter((use) => isUsed(use.name))) {
    for (const { node, source } of reach.from(contracts, calls)) {
      const { start, length } = rangeOfNode(node);
      const span = spanOfBytes(source.file, start, start + length);
      if (!span || subject.files?.includes(source.file.path) === false) continue;
      const { members } = getOrCompute(files, source.file.path, () => ({
        mutants: mutantsOf(source),
        members: new Map(),
      }));
      const member = getOrCompute(members, `${start}:${length}`, () => ({
        span,
        specs: new Set<string>(),
      }));
      member.specs.add(name);
    }
  }
  return [...files]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([, { mutants, members }]) =>
      mutants.flatMap((mutant) => {
        const member = [...members.values()].find(
          ({ span }) => span.start <= mutant.span.start && mutant.span.end <= span.end,
        );
        return member ? [{ mutant, specs: member.specs }] : [];
      }),
    );
}
