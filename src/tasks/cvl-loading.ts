// A Certora configuration with its spec and its contracts.
import { host } from '#host';
import { InputError } from '../base/input-error.ts';
import { type Loading, readThrough } from '../base/loading.ts';
import type { SourceFile, Span } from '../base/span.ts';
import { codeDigest } from '../contract/code-digest.ts';
import type { Contract } from '../contract/contract.ts';
import { SourceFinder } from '../contract/source-finder.ts';
import { type Options, Scene } from '../lang/cvl/scene.ts';
import { type GoalSyntax, Specification } from '../lang/cvl/specification.ts';
import { translate } from '../lang/cvl/translate.ts';
import { Unsupported } from '../lang/cvl/unsupported.ts';
import { buildScene } from '../project/certora/build.ts';
import { type Conf, isOn, partsOf, readConf } from '../project/certora/conf.ts';
import { matchesGlob } from '../project/scan.ts';
import { proveAtOnce } from '../search/index.ts';
import type { Context } from '../spec/context.ts';
import type { Script } from '../spec/script.ts';

const { dirname, resolve } = host.paths;

export type CvlLoading = Loading & { readonly cache?: boolean };

function optionsOf(
  { settings, flags }: Conf,
  built: Pick<Options, 'contracts' | 'compiled'>,
): Options {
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
    hasOptimisticFallback:
      isOn(settings.get('optimistic_fallback')) || flags.get('-optimisticFallback') === 'true',
    hasAutoDispatcher: isOn(settings.get('auto_dispatcher')),
    checksVacuity: settings.get('rule_sanity')?.value !== 'none',
    hasIndependentSatisfy: isOn(settings.get('independent_satisfy')),
    defaultStrength: flags.get('-defaultInvariantType') === 'strong' ? 'strong' : 'weak',
  };
}

export interface LoadedConf {
  readonly conf: Conf;
  readonly scene: Scene;
  readonly context: Context;
  /** Whether the configuration asks for the rule or invariant. */
  isAsked(name: string): boolean;
}

export function specOf(conf: Conf, loading: CvlLoading): Specification {
  const read = (folder: string, name: string, at: Span): SourceFile =>
    readThrough(loading, resolve(folder, name), () => at);
  return new Specification(
    read(conf.root, conf.spec.name, conf.spec.span),
    (name, at) => read(dirname(at.file.path), name, at),
    loading.cache,
  );
}

export async function loadConf(path: string, loading: CvlLoading): Promise<LoadedConf> {
  const conf = readConf(path, loading);
  const spec = specOf(conf, loading);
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

/** The goal's script, or the feature that it lacks. */
export function scriptIn({ scene, conf }: LoadedConf, goal: GoalSyntax): Script | Unsupported {
  try {
    return translate(goal, scene);
  } catch (error) {
    if (error instanceof Unsupported) return error;
    // A key that kact does not know may be what gives the name its meaning.
    const [key] = conf.unknown;
    if (key && error instanceof InputError && error.span)
      return new Unsupported(`\`${key}\`, and without it ${error.message}`, error.span);
    throw error;
  }
}

export async function loadConfs(
  paths: readonly string[],
  loading: CvlLoading,
): Promise<LoadedConf[]> {
  const loaded = [];
  for (const path of paths) loaded.push(await loadConf(path, loading));
  return loaded;
}

export const codeIn = (confs: readonly LoadedConf[]): string =>
  codeDigest(confs.flatMap(({ context }) => context.contracts));
