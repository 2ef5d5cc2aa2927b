// The acts of a klab project. Such a project has hundreds, so one that kact cannot read costs only
// its own result.
import { catching, describeLocation, type InputError } from '../base/input-error.ts';
import { locate, type SourceFile, type Span, textOf } from '../base/span.ts';
import { asked } from '../kernel/evm/index.ts';
import { isProved, type Outcome, UNEXPLORED } from '../kernel/proof/index.ts';
import { checkBehaviour } from '../lang/act/behaviour/check.ts';
import type { SpecContext } from '../lang/act/context.ts';
import { type ParseOptions, parseSpecs } from '../lang/act/parse/parse-specs.ts';
import { type Behaviour, isBehaviour, type Spec } from '../lang/act/syntax.ts';
import type { Definitions } from '../lang/k/definitions.ts';
import { namesGas, outOfGasAct, spelledOut } from '../lang/k/klab-acts.ts';
import { requireSameMeaning } from '../lang/k/klab-meaning.ts';
import type { Library } from '../lang/k/library.ts';
import type { KlabConfig } from '../project/klab/klab-config.ts';
import type { Heading } from '../run/attempt.ts';
import { nameOf } from './behaviours.ts';
import type { Task } from './task.ts';

export interface KlabActs {
  readonly specs: readonly Spec[];
  /** Tasks that only report why their act could not be read. */
  readonly unreadable: readonly Task[];
}

const HEADER = /^[ \t]*(behaviou?r|failure)\s+(\S+)\s+of\s+(\S+)/m;

const ASSUMED = {
  always: [
    'klab: calldata is the selector and well-formed arguments, with any tail of up to 1.25e9 bytes.',
    'klab: the contract and each account with a `storage` section are different accounts, and no declared address is 1 to 9.',
    'klab: a variable named after another contract under `calls` is not zero.',
    'klab: the rules are those of Istanbul, and call depth is at most 1024.',
  ],
  distinctKeys: 'klab: the listed keys of one account are pairwise different.',
  notStatic: 'klab: the call is not static, since the act writes to storage.',
  nonces: 'klab: no creation fails because a nonce has reached its limit.',
  leastGas:
    'klab: a call has at least 3,000,000 gas, or what its `gas` and `fail_gas` sections ask for.',
  cleanSlots:
    'klab: the `Junk` values that slots had when the transaction began are those that they have at the call.',
};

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
  const callees = (act: Behaviour): (Behaviour | undefined)[] =>
    act.calls.map(({ contract = act.contract, name }) => acts.get(`${contract.name}.${name.name}`));
  const readable = new Map<Behaviour, boolean>();
  const isReadable = (act: Behaviour): boolean =>
    readable.get(act) ??
    readable
      .set(
        act,
        catching(
          () => Boolean(checkBehaviour(act, context)),
          () => false,
        ),
      )
      .get(act)!;
  const leadsTo = (start: Behaviour, goal: Behaviour): boolean => {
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

function assumedBy(act: Behaviour, { generator }: KlabConfig): string[] {
  const { storage, definitions } = act;
  return [
    ...ASSUMED.always,
    ...(generator === 'M' && storage.some(({ entries }) => entries.length > 1)
      ? [ASSUMED.distinctKeys]
      : []),
    ...(storage.some(({ creates, entries }) => creates || entries.some(({ after }) => after))
      ? [ASSUMED.notStatic]
      : []),
    ...(generator === 'D' && namesGas(act) && !act.name.name.endsWith('-oog')
      ? [ASSUMED.leastGas]
      : []),
    ...(storage.some(({ creates }) => creates) ? [ASSUMED.nonces] : []),
    ...(definitions.some(({ variable }) => variable.name.startsWith('Junk_'))
      ? [ASSUMED.cleanSlots]
      : []),
  ];
}

/** The act's task, which lists klab's assumptions and turns a fault in the act into its result. */
export function klabTask(
  act: Behaviour,
  klab: KlabConfig,
  library: Library,
  build: () => Task,
): Task {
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
          const conventions = assumedBy(act, klab).map((statement) => asked('klab', statement));
          return { ...outcome, restsOn: [...outcome.restsOn, ...conventions] };
        }, failed);
      return task;
    },
    (fault) => failing({ name: nameOf(act), kind: act.kind, location: locate(act.span) }, fault),
  );
}
