// Checks a job's tasks, and describes them as a plan.
import { cacheKey } from '../source/cache.ts';
import { probeOf } from '../source/disk.ts';
import { InputError } from '../source/input-error.ts';
import { withOwnHashes } from '../term/index.ts';
import { LOADERS, type Tasks } from './jobs.ts';
import type { Entry, Job, Plan, Snapshot } from './plan.ts';
import type { Anchor, Task } from './task.ts';

/** Where files were looked for matters only through what was read and compiled. */
function digestOfReads({ observations }: Snapshot): string {
  const reads = [...observations].map(([question, answer]) => {
    const probe = probeOf(question);
    return probe === undefined ? cacheKey(question) : probe === 'text' || probe === 'variable' ? cacheKey(question, JSON.stringify([answer])) : '';
  });
  return cacheKey(reads.sort().join(''));
}

function nothingFound({ kind, path, options: { only } }: Job): InputError {
  const { noun } = LOADERS[kind];
  return new InputError(only ? `no ${noun} in ${path} is named ${only.join(' or ')}` : `there is no ${noun} in ${path}`);
}

export function planOf({ all, asked }: Tasks, snapshot: Snapshot, notices: readonly string[]): Plan {
  const { job } = snapshot;
  if (asked === 0) throw nothingFound(job);
  for (const task of all) withOwnHashes(() => task.check?.());

  const { only: _only, offline: _offline, cache = true, overlay, ...settings } = job.options;
  const isKept = cache && overlay === undefined;
  const indices = new Map(all.map((task, index) => [task, index]));
  const groups = new Map<readonly Task[], number>();
  const anchors = new Map<string, Anchor>();
  let reads: string | undefined;
  const entries = all.map((task): Entry => {
    const { name, kind, location, claims, needs = [] } = task;
    if (needs.length > 0 && !groups.has(needs)) groups.set(needs, groups.size);
    if (!isKept || task.isRandom) return { name, kind, location, claims, needs: groups.get(needs) };
    for (const anchor of task.anchors?.() ?? []) anchors.set(anchor.name, anchor);
    const inputs = task.fingerprint?.() ?? cacheKey((reads ??= digestOfReads(snapshot)), JSON.stringify([job.kind, location]));
    return { name, kind, location, claims, needs: groups.get(needs), fingerprint: cacheKey(JSON.stringify([name, kind, claims, settings]), inputs) };
  });
  return { entries, asked, groups: [...groups.keys()].map((needs) => needs.map((need) => indices.get(need)!)), anchors: [...anchors.values()], notices };
}
