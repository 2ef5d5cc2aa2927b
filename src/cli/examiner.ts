import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { errorFrom, faultOf } from '../base/processes.ts';
import type { Result } from '../base/result.ts';
import { check, CHECK_LIMITS, type Mark } from '../learn/check.ts';
import type { Exercise } from '../learn/lesson.ts';
import type { Texts } from '../learn/markup.ts';
import type { Snapshot } from '../run/plan.ts';
import { Pool } from '../run/pool.ts';
import { Schedule } from '../run/schedule.ts';

/**
 * Checks answers, one after another, with one prover and one compiler. Each is proved in a scratch
 * folder with the lesson's own files, so nothing else in a student's folder has a say.
 */
export class Examiner {
  private readonly pool = new Pool({ jobs: 1 });

  private readonly limits: { readonly timeout: number; readonly workLimit?: number };

  constructor(timeout?: number) {
    this.limits = timeout === undefined ? CHECK_LIMITS : { timeout };
  }

  private async *prove(files: Texts, coverage: boolean): AsyncIterable<Result> {
    const path = realpathSync(mkdtempSync(join(tmpdir(), 'kact-learn-')));
    // Locations name the file alone, as the student knows it.
    const withoutFolder = <T>(data: T): T =>
      JSON.parse(JSON.stringify(data).replaceAll(JSON.stringify(path + sep).slice(1, -1), '')) as T;
    try {
      for (const [name, text] of Object.entries({ ...files, 'kact.json': '{}' }))
        writeFileSync(join(path, name), text);
      const { timeout, workLimit } = this.limits;
      const options = { coverage, workLimit, cache: false, keepsCompiler: true };
      const snapshot: Snapshot = {
        id: crypto.randomUUID(),
        // A mend would give the answer away.
        job: { kind: 'lemmas and specs', path, options: { ...options, mends: false } },
        observations: new Map(),
      };
      const plan = await this.pool.plan(snapshot);
      const mistake = plan.entries.find(({ fault }) => fault)?.fault;
      if (mistake) throw errorFrom(mistake);
      const schedule = new Schedule(snapshot, plan, this.pool, { timeout });
      for (let index = 0; index < plan.asked; index++)
        yield withoutFolder(await schedule.resultAt(index));
    } catch (error) {
      const fault = withoutFolder(faultOf(error));
      throw errorFrom({ ...fault, message: fault.message.replace(path, 'the answer') });
    } finally {
      rmSync(path, { recursive: true, force: true });
    }
  }

  check(exercise: Exercise, answers: Texts): Promise<Mark> {
    return check(exercise, answers, (files, { coverage }) => this.prove(files, coverage));
  }

  close(): void {
    this.pool.close();
  }
}
