// The mutants of the code that a project's specs reach, each with the specs that reach it.
import { InputError } from '../base/input-error.ts';
import { getOrCompute } from '../base/maps.ts';
import type { Span } from '../base/span.ts';
import { nameOf } from '../lang/act/syntax.ts';
import type { Contract } from '../contract/contract.ts';
import { Reach } from '../contract/reach.ts';
import { rangeOfNode, spanOfBytes } from '../contract/source-map.ts';
import { isBehaviour, type Spec } from '../lang/act/syntax.ts';
import { type Mutant, mutantsOf } from '../tools/mutate/mutants.ts';
import type { SpecSuite } from './specs.ts';

export interface Target {
  readonly mutant: Mutant;
  /** By name. */
  readonly specs: ReadonlySet<string>;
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

export function targetsOf(suite: SpecSuite, isUsed: (name: string) => boolean): Target[] {
  const reach = new Reach();
  const files = new Map<
    string,
    { mutants: Mutant[]; members: Map<string, { span: Span; specs: Set<string> }> }
  >();
  for (const spec of suite.specs.filter((one) => isUsed(nameOf(one)))) {
    for (const { node, source } of reach.from(contractsIn(spec, suite), callsIn(spec))) {
      const { start, length } = rangeOfNode(node);
      const span = spanOfBytes(source.file, start, start + length);
      if (!span) continue;
      const { members } = getOrCompute(files, source.file.path, () => ({
        mutants: mutantsOf(source),
        members: new Map(),
      }));
      const member = getOrCompute(members, `${start}:${length}`, () => ({
        span,
        specs: new Set<string>(),
      }));
      member.specs.add(nameOf(spec));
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
