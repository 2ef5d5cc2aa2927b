// The rules and invariants of a Certora configuration as tasks.
import { getOrCompute } from '../base/maps.ts';
import { UNEXPLORED } from '../base/result.ts';
import { locate } from '../base/span.ts';
import { identityOf } from '../contract/build-identity.ts';
import { type Outcome, reported } from '../kernel/proof/index.ts';
import type { GoalSyntax } from '../lang/cvl/specification.ts';
import { nameOf } from '../lang/cvl/translate.ts';
import { Unsupported } from '../lang/cvl/unsupported.ts';
import type { Conf } from '../project/certora/conf.ts';
import { claimStem } from '../spec/goal.ts';
import { printScript } from '../spec/print-goals.ts';
import { statementsIn } from '../spec/protocol.ts';
import type { Script } from '../spec/script.ts';
import { proveScript, restingOn } from '../verify/script.ts';
import {
  codeIn,
  type CvlLoading,
  loadConf,
  loadConfs,
  type LoadedConf,
  scriptIn,
} from './cvl-loading.ts';
import type { Task } from './task.ts';

const unknownBecause = (reason: string): Outcome => ({ verdict: 'unknown', reason, ...UNEXPLORED });

/** The outcome, unless a key that kact passes over may change it. */
function despiteKeys(outcome: Outcome, { parts }: Script, conf: Conf): Outcome {
  const hasCover = parts.some(({ statements }) =>
    statementsIn(statements).some(({ kind }) => kind === 'cover'),
  );
  const restsOnRun = outcome.verdict === 'refuted' || hasCover;
  const keys = [...conf.unknown, ...(restsOnRun ? conf.unmetAssumptions : [])];
  if (keys.length === 0 || outcome.verdict === 'unknown') return outcome;
  const named = keys.map((key) => `\`${key}\``).join(' or ');
  return unknownBecause(
    `it is ${reported(outcome).verdict} as kact reads it, but kact does not know what ${named} changes`,
  );
}

class Tasks {
  private readonly scripts = new Map<GoalSyntax, Script | Unsupported>();
  private readonly whole = new Map<GoalSyntax, Task>();
  private readonly own = new Map<GoalSyntax, Task>();

  constructor(private readonly loaded: LoadedConf) {}

  scriptOf(goal: GoalSyntax): Script | Unsupported {
    return getOrCompute(this.scripts, goal, () => scriptIn(this.loaded, goal));
  }

  /** The invariants that it rests on, by way of others too. */
  private closureOf(goal: GoalSyntax): GoalSyntax[] {
    const closure = new Set([goal]);
    for (const member of closure) {
      const script = this.scriptOf(member);
      for (const name of script instanceof Unsupported ? [] : script.uses)
        closure.add(this.loaded.scene.spec.invariant(name.split('.')[1])!);
    }
    return [...closure].slice(1);
  }

  private heading({ name, kind }: GoalSyntax): Omit<Task, 'run'> {
    const { scene, context } = this.loaded;
    const title = nameOf(name.name, scene);
    return {
      name: title,
      kind: kind === 'invariant' ? kind : 'property',
      location: locate(name.span),
      claims: [claimStem({ name: title })],
      build: identityOf(scene.main.contract, undefined),
      sources: context.sources,
    };
  }

  /** The goal's own parts, whatever becomes of the invariants that it requires. */
  private ownTask(goal: GoalSyntax): Task {
    const { conf, context } = this.loaded;
    const script = this.scriptOf(goal);
    const run: Task['run'] = (settings) =>
      script instanceof Unsupported
        ? unknownBecause(script.message)
        : despiteKeys(proveScript(script, context, settings), script, conf);
    return getOrCompute(this.own, goal, () => ({
      ...this.heading(goal),
      claims: [`${claimStem(this.heading(goal))}_own`],
      run,
    }));
  }

  /** Invariants that require each other are proved by one induction, so each needs only the others' own parts. */
  taskOf(goal: GoalSyntax): Task {
    return getOrCompute(this.whole, goal, () => {
      const closure = this.closureOf(goal);
      const isMutual = (other: GoalSyntax): boolean => this.closureOf(other).includes(goal);
      const used = closure.map((other) =>
        isMutual(other) ? this.ownTask(other) : this.taskOf(other),
      );
      const own = this.ownTask(goal);
      const isShared = closure.some(isMutual);
      return {
        ...this.heading(goal),
        needs: isShared ? [own, ...used] : used,
        run: (settings, outcomeOf) =>
          restingOn(
            isShared ? outcomeOf(own) : own.run(settings, outcomeOf),
            new Map(used.map((task) => [task.name, outcomeOf(task)])),
          ),
      };
    });
  }
}

function tasksIn(loaded: LoadedConf, isWanted: (name: string) => boolean): Task[] {
  const { scene } = loaded;
  const tasks = new Tasks(loaded);
  const isChosen = ({ name: { name } }: GoalSyntax): boolean =>
    loaded.isAsked(name) && isWanted(nameOf(name, scene));
  // A rule about an `optional` function that is absent, or about no method at all, is left out.
  const applies = (goal: GoalSyntax): boolean =>
    (tasks.scriptOf(goal) as Partial<Script>).parts?.length !== 0;
  return scene.spec.goals
    .filter(isChosen)
    .filter(applies)
    .map((goal) => tasks.taskOf(goal));
}

export async function cvlTasks(
  paths: readonly string[],
  loading: CvlLoading,
  isWanted: (name: string) => boolean,
): Promise<Task[]> {
  const confs = await loadConfs(paths, loading);
  for (const [i, { conf }] of confs.entries())
    if (conf.unknown.length > 0)
      loading.notify?.(
        `kact does not know ${conf.unknown.join(', ')} in ${paths[i]}, so its rules are \`unknown\``,
      );
  const code = (): string => codeIn(confs);
  return confs
    .flatMap((loaded) => tasksIn(loaded, isWanted))
    .map((task) => Object.assign(task, { code }));
}

/** The spec form of each rule and invariant, as text. */
export async function cvlForms(
  path: string,
  loading: CvlLoading,
  isWanted: (name: string) => boolean,
): Promise<{ name: string; text: string }[]> {
  const loaded = await loadConf(path, loading);
  const [{ scene }, tasks] = [loaded, new Tasks(loaded)];
  return scene.spec.goals.flatMap((goal) => {
    const name = nameOf(goal.name.name, scene);
    const script = isWanted(name) ? tasks.scriptOf(goal) : undefined;
    return script
      ? [
          {
            name,
            text: script instanceof Unsupported ? `// ${script.message}` : printScript(script),
          },
        ]
      : [];
  });
}
