// The worker that runs kact itself. The page has two: one proves, and one serves the editors.
import { gzipSync } from 'fflate';
import { utf8ToBytes } from '../../base/bytes.ts';
import { DEFAULT_TIMEOUT } from '../../base/defaults.ts';
import { InputError } from '../../base/input-error.ts';
import type { Result } from '../../base/result.ts';
import { PROJECT_FOLDER } from '../../host/browser/files.ts';
import { beforeZ3Loads } from '../../host/browser/z3.ts';
import { isBehaviour, nameOf } from '../../lang/act/syntax.ts';
import { check, CHECK_LIMITS } from '../../learn/check.ts';
import type { Texts } from '../../learn/markup.ts';
import { ReportBuilder } from '../../report/collect.ts';
import { coverageText } from '../../report/coverage.ts';
import { draftSummary, specText } from '../../report/drafts.ts';
import type { JobKind, JobOptions } from '../../run/plan.ts';
import { LOADERS, tasksOf } from '../../tasks/jobs.ts';
import { loadSpecs } from '../../tasks/specs.ts';
import { attemptTask, checkTask, runTask, type Task } from '../../tasks/task.ts';
import { printClaims } from '../../tools/claims/behaviour.ts';
import { readBehaviour } from '../../tools/read-behaviour.ts';
import { Tracer } from '../../tools/trace/tracer.ts';
import { Channel } from '../channel.ts';
import type { PageRequests, ProverRequests } from '../protocol.ts';
import { lemmaText, rewrite } from './bench.ts';
import { complete, hover, remarksOn, shownResult } from './language.ts';
import { install, stage } from './project.ts';

const LIMITS = { timeout: DEFAULT_TIMEOUT };

const showStatus = (text: string): void => void page.ask('showStatus', text);
const show = (result: Result, files: Texts): void =>
  void page.ask('showResult', shownResult(result, files));

async function tasksIn(files: Texts, kind: JobKind, options: JobOptions = {}): Promise<Task[]> {
  stage(files);
  const { all, asked } = await tasksOf({ kind, path: PROJECT_FOLDER, options }, () => {});
  if (asked === 0) throw new InputError(`there is no ${LOADERS[kind].noun} in these files`);
  all.forEach(checkTask);
  return all.slice(0, asked);
}

function* resultsFrom(tasks: readonly Task[], limits = LIMITS): Iterable<Result> {
  const known = new Map<Task, Result>();
  for (const task of tasks) {
    showStatus(`Working on ${task.name}`);
    yield runTask(task, limits, known);
  }
}

async function* resultsOf(
  files: Texts,
  options: JobOptions,
  limits = LIMITS,
): AsyncIterable<Result> {
  yield* resultsFrom(
    await tasksIn(files, 'lemmas and specs', { ...options, mends: false }),
    limits,
  );
}

/** There is one current folder, so a request waits until the one before it is done with it. */
let turn: Promise<unknown> = Promise.resolve();
function inTurn<Argument, Answer>(
  work: (argument: Argument) => Answer | Promise<Answer>,
): (argument: Argument) => Promise<Answer> {
  return (argument) => {
    const answer = turn.then(() => work(argument));
    turn = answer.catch(() => {});
    return answer.catch((error: unknown) => {
      throw new Error(
        error instanceof InputError ? error.render() : `internal error: ${String(error)}`,
      );
    });
  };
}

const handlers: ProverRequests = {
  install: (installation) => install(installation, (input) => page.ask('compile', input)),
  hover,
  complete,
  analyse: inTurn((files) => {
    stage(files);
    return remarksOn(files);
  }),

  prove: inTurn(async (files) => {
    const gaps: string[] = [];
    for await (const result of resultsOf(files, { coverage: true })) {
      if (result.kind !== 'coverage') show(result, files);
      else if (result.coverage) gaps.push(coverageText(result.coverage) ?? '');
    }
    return gaps.filter(Boolean);
  }),

  check: inTurn(async ({ exercise, files }) => {
    const { results, ...mark } = await check(exercise, files, (project, options) =>
      resultsOf(project, options, CHECK_LIMITS),
    );
    for (const result of results) show(result, files);
    return mark;
  }),

  trace: inTurn(async ({ files, name }) => {
    const task = (await tasksIn(files, 'specs')).find((candidate) => candidate.name === name)!;
    const tracer = new Tracer(task.sources!, (text) => gzipSync(utf8ToBytes(text)));
    const known = new Map<Task, Result>();
    for (const need of task.needs ?? []) runTask(need, LIMITS, known);
    const { result, trace } = attemptTask(task, { ...LIMITS, tracer }, (need) => known.get(need)!);
    const builder = new ReportBuilder();
    if (trace) builder.add(result, trace);
    return builder.build(PROJECT_FOLDER, [result]);
  }),

  draft: inTurn(async (files) => {
    const tasks = await tasksIn(files, 'drafts');
    const { specs } = await loadSpecs(PROJECT_FOLDER, {});
    // A second behaviour of the same name would be an error.
    const described = specs.flatMap((spec) => [
      nameOf(spec),
      ...(isBehaviour(spec) && spec.interface
        ? [nameOf({ ...spec, name: spec.interface.name })]
        : []),
    ]);
    const results = [...resultsFrom(tasks.filter(({ name }) => !described.includes(name)))];
    if (results.length === 0) throw new InputError('every function has a behaviour already');
    return { text: `${specText(results)}\n`, summary: draftSummary(results) };
  }),

  claims: inTurn(async (files) => {
    stage(files);
    const { specs, context } = await loadSpecs(PROJECT_FOLDER, {});
    const claims = specs
      .filter(isBehaviour)
      .flatMap((spec) => printClaims(readBehaviour(spec, context), context));
    if (claims.length === 0) throw new InputError('there is no behaviour in these files');
    return claims.map(({ text }) => text).join('\n\n');
  }),

  rewrite: inTurn(rewrite),
  lemma: inTurn(lemmaText),
};

const page = new Channel<PageRequests>(self, handlers);
beforeZ3Loads(() => showStatus('Loading Z3, which is 40 MB'));
