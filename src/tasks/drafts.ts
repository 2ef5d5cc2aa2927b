// A task for each function of the contracts in a file or a folder, which drafts its behaviours.
import { isWithin, relativeName } from '../base/loading.ts';
import { locate } from '../base/span.ts';
import { identityOf } from '../contract/build-identity.ts';
import type { Contract } from '../contract/contract.ts';
import { callablesOf, draft } from '../tools/infer/draft.ts';
import { withLemmas } from './lemmas.ts';
import { loadContext, type LoadOptions } from './specs.ts';
import type { Task } from './task.ts';

const TEST_OR_SCRIPT = /\.[ts]\.sol$|(^|\/)(tests?|scripts?|mocks?)\//;

export async function draftTasks(
  path: string,
  options: LoadOptions,
  isWanted: (name: string) => boolean,
): Promise<Task[]> {
  const {
    project: { contracts, target },
    context,
    library,
  } = await loadContext(path, options);
  // An artifact's contracts are defined elsewhere, or nowhere.
  const isAsked = ({ file, isOwn }: Contract): boolean =>
    target.endsWith('.sol')
      ? file.path === target
      : isOwn &&
        !(isWithin(target, file.path) && TEST_OR_SCRIPT.test(relativeName(target, file.path)));
  const inTarget = contracts.filter(
    (contract) => isAsked(contract) && isWithin(target, contract.file.path),
  );
  const chosen = (
    inTarget.length > 0 || !/\.(json|bin|bin-runtime|hex)$/.test(target)
      ? inTarget
      : contracts.filter(isAsked)
  ).filter(({ runtime }) => runtime.bytes.length > 0);
  return chosen.flatMap(callablesOf).flatMap((callable): Task[] => {
    const {
      contract: { name: owner, file },
    } = callable;
    const [name, at] = [`${owner}.${callable.name}`, { file, start: 0, end: 0 }];
    if (!isWanted(name)) return [];
    const task: Task = {
      name,
      kind: 'behaviour',
      location: locate(at),
      build: identityOf(callable.contract, context.fork),
      claims: [],
      check: () => void context.findContract(owner, at),
      run: (settings) => draft(callable, context, settings),
    };
    return [withLemmas(task, library)];
  });
}
