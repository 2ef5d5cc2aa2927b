// A batch of generated subjects for one compiler, and kact's verdicts on it.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../command.ts';
import { codeFiles, SPEC_FILE, specText, statementsFor, withSource } from './builds.ts';
import { generateSubjects } from './generate/subjects.ts';
import { proveSubjects } from './prover.ts';

const TIME_LIMIT = ['--timeout', '1'];

export class Batch {
  readonly subjects;
  /** By build, and then by name. */
  readonly verdicts = new Map();
  private readonly folders = new Map();

  constructor(
    readonly options: { kact: string; seed: number | string; compiler: string; count: number },
    private readonly tally,
  ) {
    this.subjects = generateSubjects(options);
    tally.generated.add('contracts', this.subjects.length);
    tally.generated.add('statements', this.statements.length);
  }

  get statements() {
    return this.subjects.flatMap((subject) =>
      subject.statements.filter(({ name }) => name).map((one) => ({ ...one, subject })),
    );
  }

  where = (build) => `seed ${this.options.seed}, solc ${this.options.compiler}, ${build}`;

  /** A folder with all statements, even those that kact refuses. */
  wholeProject(build) {
    const folder = this.folderOf(build);
    writeFileSync(
      join(folder, SPEC_FILE),
      specText(this.subjects.flatMap(({ statements }) => statements)),
    );
    return folder;
  }

  private folderOf(build) {
    if (!this.folders.has(build))
      this.folders.set(build, folderWith(codeFiles(this.subjects, this.options.compiler, build)));
    return this.folders.get(build);
  }

  prove(build) {
    this.record(build, this.proveIn(this.folderOf(build), build, ['--no-cache']));
  }

  /** Fills the cache from the same statements about mended code, and then edits the code. */
  proveAfterEdit() {
    const { compiler } = this.options;
    const folder = folderWith(
      codeFiles(generateSubjects({ ...this.options, isMended: true }), compiler, 'plain'),
    );
    this.proveIn(folder, 'plain', []);
    for (const [name, text] of Object.entries<string>(codeFiles(this.subjects, compiler, 'plain')))
      writeFileSync(join(folder, name), text);
    this.record('cache', this.proveIn(folder, 'plain', []));
    rmSync(folder, { recursive: true });
  }

  /** The smallest project with these statements of a subject: its own code, and what they may use. */
  filesFor(subject, names, build) {
    const statements = subject.statements.filter(
      ({ name }) => name === undefined || names.includes(name),
    );
    const sourceBuild = build === 'cache' ? 'plain' : withSource(build);
    return {
      ...codeFiles([subject], this.options.compiler, sourceBuild),
      [SPEC_FILE]: specText(statements),
    };
  }

  remove() {
    for (const folder of this.folders.values()) rmSync(folder, { recursive: true });
  }

  private proveIn(folder, build, flags) {
    const lists = this.subjects.map((subject) => statementsFor(subject, build));
    return proveSubjects(this.options.kact, folder, lists, [...TIME_LIMIT, ...flags]);
  }

  private record(build, verdicts) {
    this.verdicts.set(build, verdicts);
    for (const { name } of this.statements)
      if (verdicts.has(name)) this.tally.generated.add(verdicts.get(name));
  }
}
