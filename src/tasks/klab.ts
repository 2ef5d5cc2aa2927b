// The acts of a klab project. Such a project has hundreds, so one that kact cannot read costs only
// its own result.
import { catching, describeLocation, type InputError } from '../base/input-error.ts';
import { locate, type SourceFile, type Span, textOf } from '../base/span.ts';
import { isProved, type Outcome, UNEXPLORED } from '../kernel/proof/index.ts';
import type { SpecContext } from '../lang/act/context.ts';
import { type ParseOptions, parseSpecs } from '../lang/act/parse/parse-specs.ts';
import { type BehaviourSyntax, isBehaviour, nameOf, type Spec } from '../lang/act/syntax.ts';
import type { Definitions } from '../lang/k/definitions.ts';
import { outOfGasAct, spelledOut } from '../lang/k/klab-acts.ts';
import type { KlabConfig } from '../project/klab/klab-config.ts';
import type { Heading } from '../run/attempt.ts';
import { readBehaviour } from '../tools/read-behaviour.ts';
import { requireSameMeaning } from './klab-meaning.ts';
import type { Library } from './lemmas.ts';
import type { Task } from './task.ts';

export interface KlabActs {
  readonly specs: readonly Spec[];
  /** Tasks that only report why their act could not be read. */
  readonly unreadable: readonly Task[];
}

const HEADER = /^[ \t]*(behaviou?r|failure)\s+(\S+)\s+of\s+(\S+)/m;

function failed({ message, span }: InputError): Outcome {
  const reason = `kact cannot read this act: ${message}`;
  return {
    verdict: 'unknown',
    reason,
    open: [{ reason, location: span && locate(span) }],
    ...UNEXPLORED,
  };
}

const failing = (heading: Omit<Heading, 'claims'>, fault: InputError): Task => ({
  ...heading,
  claims: [],
  run: () => failed(fault),
});

/** klab lets two acts share a name. The second is `name#2`. */
function withUniqueNames(specs: readonly Spec[]): Spec[] {
  const counts = new Map<string, number>();
  return specs.map((spec) => {
    const count = counts.set(nameOf(spec), (counts.get(nameOf(spec)) ?? 0) + 1).get(nameOf(spec))!;
    return count === 1
      ? spec
      : { ...spec, name: { ...spec.name, name: `${spec.name.name}#${count}` } };
  });
}

/**
 * Inlining proves what a `calls` line would, so one that names no readable act, or leads back to
 * its own, is dropped.
 */
function withUsableCalls(specs: readonly Spec[], context: SpecContext): Spec[] {
  const acts = new Map(specs.filter(isBehaviour).map((act) => [nameOf(act), act]));
  const callees = (act: BehaviourSyntax): (BehaviourSyntax | undefined)[] =>
    act.calls.map(({ contract = act.contract, name }) => acts.get(`${contract.name}.${name.name}`));
  const readable = new Map<BehaviourSyntax, boolean>();
  const isReadable = (act: BehaviourSyntax): boolean =>
    readable.get(act) ??
    readable
      .set(
        act,
        catching(
          () => Boolean(readBehaviour(act, context)),
          () => false,
        ),
      )
      .get(act)!;
  const leadsTo = (start: BehaviourSyntax, goal: BehaviourSyntax): boolean => {
    const reached = new Set([start]);
    for (const act of reached) for (const callee of callees(act)) if (callee) reached.add(callee);
    return reached.has(goal);
  };
  return specs.map((spec) => {
    if (!isBehaviour(spec)) return spec;
    return {
      ...spec,
      calls: spec.calls.filter((_, i) =>
        [callees(spec)[i]].every(
          (callee) => callee && !leadsTo(callee, spec) && isReadable(callee),
        ),
      ),
    };
  });
}

export function readKlabActs(
  files: readonly SourceFile[],
  klab: KlabConfig,
  definitions: Definitions,
  context: SpecContext,
  options: ParseOptions,
): KlabActs {
  const unreadable: Task[] = [];
  const onFault = (fault: InputError, fence: Span): void => {
    const [, kind, name, contract] = HEADER.exec(textOf(fence)) ?? [];
    const location = locate(fence);
    unreadable.push(
      failing(
        {
          name: name ? `${contract}.${name}` : describeLocation(location),
          kind: kind === 'failure' ? kind : 'behaviour',
          location,
        },
        fault,
      ),
    );
  };
  const specs = withUniqueNames(
    files.flatMap((file) => parseSpecs(file, { ...options, onFault })),
  ).flatMap((spec): Spec[] => {
    if (!isBehaviour(spec)) return [spec];
    return catching(
      () => {
        const shortOfGas =
          klab.oog.includes(`${spec.contract.name}_${spec.name.name}`) &&
          outOfGasAct(spelledOut(spec, 'M', definitions));
        return [spelledOut(spec, klab.generator, definitions), ...(shortOfGas ? [shortOfGas] : [])];
      },
      (fault) => {
        unreadable.push(
          failing({ name: nameOf(spec), kind: spec.kind, location: locate(spec.span) }, fault),
        );
        return [];
      },
    );
  });
  return { specs: withUsableCalls(specs, context), unreadable };
}

/** The act's task, which turns a fault in the act into its result. */
export function klabTask(act: BehaviourSyntax, library: Library, build: () => Task): Task {
  return catching(
    () => {
      const task = build();
      const [run, check] = [task.run.bind(task), task.check?.bind(task)];
      task.check = undefined;
      task.run = (...args) =>
        catching(() => {
          check?.();
          const outcome = run(...args);
          if (isProved(outcome)) requireSameMeaning(act, library);
          return outcome;
        }, failed);
      return task;
    },
    (fault) => failing({ name: nameOf(act), kind: act.kind, location: locate(act.span) }, fault),
  );
}
