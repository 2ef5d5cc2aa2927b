// What a spec's proof reads of the specs: itself, those that it names, and those that apply
// everywhere.
import { cacheKey } from '../base/cache.ts';
import { InputError } from '../base/input-error.ts';
import { locate, type Location, type Span } from '../base/span.ts';
import { nameOf } from '../lang/act/syntax.ts';
import { codeDigest } from '../contract/code-digest.ts';
import type { Spec, SpecReference } from '../lang/act/syntax.ts';
import type { Anchor } from '../run/plan.ts';
import type { SpecSuite } from './specs.ts';
import type { Task } from './task.ts';

const isSpan = (value: unknown): value is Span =>
  typeof value === 'object' && value !== null && 'file' in value && 'start' in value;
const placeOf = (location?: Location): string => `${location?.file}:${location?.line}`;
const appliesEverywhere = ({ kind }: Spec): boolean => kind === 'ghost' || kind === 'summary';
const referencesIn = (spec: Spec): readonly SpecReference[] => [
  ...('calls' in spec ? spec.calls : []),
  ...('using' in spec ? spec.using : []),
];

/**
 * The tree stands for the meaning, and the lines for what a result quotes. Neither tells where in
 * its file the spec is.
 */
function describe(spec: Spec): { digest: string; anchor: Anchor } {
  const { file, start } = spec.span;
  let { end } = spec.span;
  const tree = JSON.stringify(spec, (_, value: unknown) => {
    if (!isSpan(value)) return typeof value === 'bigint' ? `${value}n` : value;
    if (value.file.path !== file.path || value.start < start) return value.start;
    end = Math.max(end, value.end);
    return value.start - start;
  });
  const [first, last] = [locate(spec.span), locate({ file, start: end, end })];
  const digest = cacheKey(tree, first.lineText, file.text.slice(start, end), last.lineText);
  return {
    digest,
    anchor: {
      name: `${file.path} ${nameOf(spec)}`,
      file: file.path,
      firstLine: first.line,
      lastLine: last.line,
    },
  };
}

function othersIn({ otherSpecs }: SpecSuite): readonly Spec[] | undefined {
  try {
    return otherSpecs();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

class Fingerprints {
  /** By full name, by name without the contract, and by place. */
  private readonly index = new Map<string, Spec[]>();
  private readonly described = new Map<Spec, ReturnType<typeof describe>>();
  private readonly everywhere: readonly Spec[];
  private readonly common: string;

  constructor(suite: SpecSuite) {
    const { project, context, specs } = suite;
    const others = othersIn(suite);
    const all = [...specs, ...(others ?? [])];
    for (const spec of all) {
      for (const key of [nameOf(spec), spec.name.name, placeOf(locate(spec.span))])
        this.index
          .set(key, this.index.get(key) ?? [])
          .get(key)!
          .push(spec);
    }
    this.everywhere = all.filter(appliesEverywhere);
    this.common = cacheKey(
      codeDigest(project.contracts),
      JSON.stringify([
        project.root,
        context.fork,
        project.lemmaFiles.map(({ path }) => path),
        this.everywhere.map((spec) => [this.describe(spec).digest, specs.includes(spec)]),
        others ? [] : project.otherSpecFiles,
      ]),
    );
  }

  private describe(spec: Spec): ReturnType<typeof describe> {
    if (!this.described.has(spec)) this.described.set(spec, describe(spec));
    return this.described.get(spec)!;
  }

  /**
   * A contract may go by an alias, so a reference that fits no spec exactly counts for all that it
   * could mean.
   */
  private closureOf({ location }: Task): Spec[] {
    const closure = new Set(this.index.get(placeOf(location)));
    for (const spec of closure) {
      for (const {
        contract = spec.contract,
        name: { name: part },
      } of referencesIn(spec)) {
        for (const named of this.index.get(`${contract.name}.${part}`) ??
          this.index.get(part) ??
          [])
          closure.add(named);
      }
    }
    return [...closure];
  }

  fingerprint(task: Task): string | undefined {
    const digests = this.closureOf(task).map((spec) => this.describe(spec).digest);
    return digests.length > 0 ? cacheKey(this.common, digests.join('')) : undefined;
  }

  anchors(task: Task): Anchor[] {
    return [...this.closureOf(task), ...this.everywhere].map((spec) => this.describe(spec).anchor);
  }
}

/** Lets the results of these tasks, and of those that they need, outlast edits to other specs. */
export function withFingerprints(tasks: Task[], suite: SpecSuite): Task[] {
  let fingerprints: Fingerprints | undefined;
  const code = (): string => codeDigest(suite.project.contracts);
  const all = new Set(tasks);
  for (const task of all) {
    task.code = code;
    task.fingerprint = () => (fingerprints ??= new Fingerprints(suite)).fingerprint(task);
    task.anchors = () => (fingerprints ??= new Fingerprints(suite)).anchors(task);
    for (const need of task.needs ?? []) all.add(need);
  }
  return tasks;
}
