// Checks a job's tasks, and describes them as a plan.
import { cacheKey } from '../base/cache.ts';
import { isPrivate, probeOf } from '../base/disk.ts';
import { codeBlocks, isMarkdown } from '../base/fences.ts';
import { catching, InputError } from '../base/input-error.ts';
import { faultOf } from '../base/processes.ts';
import { type SourceFile, textOf } from '../base/span.ts';
import type { Anchor, PlannedResult, Job, Plan, Snapshot } from '../run/plan.ts';
import { LOADERS, type Tasks } from './jobs.ts';
import { checkTask, type Task } from './task.ts';

/**
 * What is left of a file without its specs, and of Markdown without its prose. Undefined if nothing
 * of it can bear on a proof.
 */
function withoutSpecs(file: SourceFile): string | undefined {
  if (!isMarkdown(file)) return /\.act$/i.test(file.path) ? undefined : file.text;
  const blocks = catching(
    () => codeBlocks(file),
    () => undefined,
  );
  if (!blocks) return file.text;
  const code = blocks.flatMap(({ tag, lines }) =>
    tag === 'act' ? [] : [`\0${tag}`, ...lines.map(textOf)],
  );
  return code.length > 0 ? code.join('\n') : undefined;
}

/**
 * Where files were looked for matters only through what was read and compiled. Even an empty
 * configuration has its effect.
 */
function digestOfReads(
  { observations }: Snapshot,
  partOf = ({ text }: SourceFile): string | undefined => text,
): string {
  const reads = [...observations].map(([question, answer]) => {
    const [probe, subject] = probeOf(question) ?? [];
    if (isPrivate(question))
      return answer === undefined ? '' : cacheKey(question, JSON.stringify(answer));
    if (probe === undefined) return cacheKey(question);
    const part =
      probe === 'text' && typeof answer === 'string'
        ? partOf({ path: subject!, text: answer })
        : undefined;
    return part === undefined ? '' : cacheKey(question, part);
  });
  return cacheKey(reads.sort().join(''));
}

function nothingFound({ kind, path, options: { only } }: Job): InputError {
  const { noun } = LOADERS[kind];
  return new InputError(
    only ? `no ${noun} in ${path} is named ${only.join(' or ')}` : `there is no ${noun} in ${path}`,
  );
}

export function planOf(
  { all, asked }: Tasks,
  snapshot: Snapshot,
  notices: readonly string[],
): Plan {
  const { job } = snapshot;
  if (asked === 0) throw nothingFound(job);

  const {
    only: _only,
    offline: _offline,
    coverage: _coverage,
    cache = true,
    overlay,
    ...given
  } = job.options;
  // The command spells out switches that the library leaves unsaid, and the two share verdicts.
  const settings = { code: true, mends: true, ...given };
  // An overlay is no part of what was read, so a result outlasts it only where a fingerprint covers
  // its text.
  const isKept = cache && [...(overlay?.keys() ?? [])].every((path) => path.endsWith('.act'));
  const indices = new Map(all.map((task, index) => [task, index]));
  const groups = new Map<readonly Task[], number>();
  const anchors = new Map<string, Anchor>();
  const reads: { all?: string; butSpecs?: string } = {};
  const entries = all.map((task): PlannedResult => {
    const { name, kind, location, build, claims, needs = [] } = task;
    const heading = { name, package: task.package, kind, location, build, claims };
    if (needs.length > 0 && !groups.has(needs)) groups.set(needs, groups.size);
    if (!isKept || task.isRandom || (overlay && !task.fingerprint?.()))
      return { ...heading, needs: groups.get(needs) };
    for (const anchor of task.anchors?.() ?? []) anchors.set(anchor.name, anchor);
    const specs = task.fingerprint?.();
    const inputs = specs
      ? cacheKey((reads.butSpecs ??= digestOfReads(snapshot, withoutSpecs)), specs)
      : cacheKey(
          (reads.all ??= digestOfReads(snapshot)),
          JSON.stringify([job.kind, job.path, location]),
        );
    return {
      ...heading,
      needs: groups.get(needs),
      fingerprint: cacheKey(
        JSON.stringify([name, task.package, kind, build, claims, settings]),
        inputs,
      ),
    };
  });
  for (const [index, { fingerprint }] of entries.entries()) {
    if (fingerprint && snapshot.checked?.has(fingerprint)) continue;
    catching(
      () => checkTask(all[index]),
      (fault) =>
        void (entries[index] = {
          ...entries[index],
          fingerprint: undefined,
          fault: faultOf(fault),
        }),
    );
  }
  const members = [...groups.keys()].map((needs) => needs.map((need) => indices.get(need)!));
  return {
    entries,
    asked,
    groups: members,
    anchors: [...anchors.values()],
    notices,
    code: overlay && all[0].code?.(),
  };
}
