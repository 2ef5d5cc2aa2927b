// The rules and invariants of a Certora configuration as tasks.
import { host } from '#host';
import { InputError } from '../base/input-error.ts';
import { type Loading, readThrough } from '../base/loading.ts';
import { getOrCompute } from '../base/maps.ts';
import { UNEXPLORED } from '../base/result.ts';
import { locate, type SourceFile, type Span } from '../base/span.ts';
import { identityOf } from '../contract/build-identity.ts';
import type { Contract } from '../contract/contract.ts';
import { SourceFinder } from '../contract/source-finder.ts';
import { type Outcome, reported } from '../kernel/proof/index.ts';
import { type Options, Scene } from '../lang/cvl/scene.ts';
import { type GoalSyntax, Specification } from '../lang/cvl/specification.ts';
import { nameOf, translate } from '../lang/cvl/translate.ts';
import { Unsupported } from '../lang/cvl/unsupported.ts';
import { buildScene } from '../project/certora/build.ts';
import { type Conf, isOn, partsOf, readConf } from '../project/certora/conf.ts';
import { matchesGlob } from '../project/scan.ts';
import { proveAtOnce } from '../search/index.ts';
import type { Context } from '../spec/context.ts';
import { claimStem } from '../spec/goal.ts';
import { printScript } from '../spec/print-goals.ts';
import type { Script } from '../spec/script.ts';
import { proveScript, restingOn } from '../verify/script.ts';
import type { Task } from './task.ts';

const { dirname, resolve } = host.paths;

type CvlLoading = Loading & { readonly cache?: boolean };

function optionsOf({ settings }: Conf, built: Pick<Options, 'contracts' | 'compiled'>): Options {
  const links = (key: string): Options['links'] =>
    (settings.get(key)?.oneOrMore() ?? []).map((link) => {
      const [contract, field, target] = partsOf(
        link,
        /^([^:]+):([^=]+)=(.+)$/,
        'Contract:variable=Other',
      );
      return { contract, field: field.name, target, isInStructs: key === 'struct_link' };
    });
  const signatures = (key: string): string[] | undefined =>
    settings
      .get(key)
      ?.strings()
      .map((text) => text.replace(/\s/g, '').replace(/\b(u?int)\b/g, '$1256'));
  return {
    ...built,
    links: [...links('link'), ...links('struct_link')],
    parametricContracts: settings.get('parametric_contracts')?.strings(),
    methods: signatures('method'),
    excludedMethods: signatures('exclude_method') ?? [],
    loopLimit: isOn(settings.get('optimistic_loop'))
      ? Number(settings.get('loop_iter')?.natural() ?? 1)
      : undefined,
    hasOptimisticFallback: isOn(settings.get('optimistic_fallback')),
    hasAutoDispatcher: isOn(settings.get('auto_dispatcher')),
    checksVacuity: settings.get('rule_sanity')?.value !== 'none',
  };
}

interface LoadedConf {
  readonly conf: Conf;
  readonly scene: Scene;
  readonly context: Context;
  /** Whether the configuration asks for the rule or invariant. */
  isAsked(name: string): boolean;
}

async function loadConf(path: string, loading: CvlLoading): Promise<LoadedConf> {
  const conf = readConf(path, loading);
  const read = (folder: string, name: string, at: Span): SourceFile =>
    readThrough(loading, resolve(folder, name), () => at);
  const spec = new Specification(
    read(conf.root, conf.spec.name, conf.spec.span),
    (name, at) => read(dirname(at.file.path), name, at),
    loading.cache,
  );
  const built = await buildScene(
    conf,
    spec.entries.some(({ visibility, summary }) => visibility === 'internal' && summary),
    loading,
  );
  const contracts = built.compiled;
  const findContract = (id: string): Contract => contracts.find((contract) => contract.id === id)!;
  const isAmong = (key: string, name: string): boolean | undefined =>
    conf.settings
      .get(key)
      ?.strings()
      .flatMap((line) => line.split(/\s+/))
      .some((glob) => matchesGlob(glob, name));
  return {
    conf,
    scene: new Scene(spec, optionsOf(conf, built)),
    context: {
      contracts,
      findContract,
      sources: new SourceFinder(contracts),
      proveSideClaim: proveAtOnce,
    },
    isAsked: (name) => (isAmong('rule', name) ?? true) && !isAmong('exclude_rule', name),
  };
}

const unknownBecause = (reason: string): Outcome => ({ verdict: 'unknown', reason, ...UNEXPLORED });

class Tasks {
  private readonly scripts = new Map<GoalSyntax, Script | Unsupported>();
  private readonly whole = new Map<GoalSyntax, Task>();
  private readonly own = new Map<GoalSyntax, Task>();

  constructor(private readonly loaded: LoadedConf) {}

  scriptOf(goal: GoalSyntax): Script | Unsupported {
    return getOrCompute(this.scripts, goal, () => {
      try {
        return translate(goal, this.loaded.scene);
      } catch (error) {
        if (error instanceof Unsupported) return error;
        // A key that kact does not know may be what gives the name its meaning.
        const [key] = this.loaded.conf.unknown;
        if (key && error instanceof InputError && error.span)
          return new Unsupported(`\`${key}\`, and without it ${error.message}`, error.span);
        throw error;
      }
    });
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

  heading({ name, kind }: Pick<GoalSyntax, 'name'> & { readonly kind: string }): Omit<Task, 'run'> {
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
    const run: Task['run'] = (settings) => {
      if (script instanceof Unsupported) return unknownBecause(script.message);
      const outcome = proveScript(script, context, settings);
      if (conf.unknown.length === 0 || outcome.verdict === 'unknown') return outcome;
      const keys = conf.unknown.map((key) => `\`${key}\``).join(' or ');
      return unknownBecause(
        `it is ${reported(outcome).verdict} as kact reads it, but kact does not know what ${keys} changes`,
      );
    };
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

export async function cvlTasks(
  path: string,
  loading: CvlLoading,
  isWanted: (name: string) => boolean,
): Promise<Task[]> {
  const loaded = await loadConf(path, loading);
  const { scene, conf } = loaded;
  if (conf.unknown.length > 0)
    loading.notify?.(
      `kact does not know ${conf.unknown.join(', ')} in ${path}, so its rules are \`unknown\``,
    );
  const tasks = new Tasks(loaded);
  const isChosen = ({ name: { name } }: Pick<GoalSyntax, 'name'>): boolean =>
    loaded.isAsked(name) && isWanted(nameOf(name, scene));
  // A rule about an `optional` function that is absent, or about no method at all, is left out.
  const applies = (goal: GoalSyntax): boolean =>
    (tasks.scriptOf(goal) as Partial<Script>).parts?.length !== 0;
  return [
    ...scene.spec.goals
      .filter(isChosen)
      .filter(applies)
      .map((goal) => tasks.taskOf(goal)),
    ...scene.spec.missing.filter(isChosen).map((use) => ({
      ...tasks.heading(use),
      run: () =>
        unknownBecause(new Unsupported(`the built-in rule \`${use.name.name}\``, use.span).message),
    })),
  ];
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
