// Each command is loaded only when it runs, so that `--help` and small runs start at once.
import { Command, CommanderError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import type { LoadOptions } from '../index.ts';
import { InputError } from '../base/input-error.ts';
import type { DebugFlags } from './debug.ts';
import { addExamples } from './examples.ts';
import { withFuzzFlags } from './fuzz.ts';
import type { InferFlags } from './infer.ts';
import type { LearnFlags, MarkFlags, StartFlags } from './learn.ts';
import type { LspFlags } from './lsp.ts';
import type { MutateFlags } from './mutate.ts';
import {
  portNumber,
  positiveInteger,
  positiveNumber,
  type ProjectFlags,
  type ProofFlags,
  repeated,
  wholeNumber,
  withLimitFlags,
  withLocalProofFlags,
  withPoolFlags,
  withProjectFlags,
  withProofFlags,
  withTestFlags,
} from './options.ts';
import type { PlayFlags } from './play.ts';
import type { ReportFlags } from './report.ts';
import type { SimplifyFlags } from './simplify.ts';
import { BAD_INPUT } from './terminal.ts';
import type { WorkerFlags } from './worker.ts';

const UNDECIDED = 3;

function exitWith(status: number): void {
  process.exitCode = status;
}

const proving =
  (kind: LoadOptions['kind']) =>
  async (path: string, flags: ProofFlags): Promise<void> =>
    exitWith(await (await import('./run.ts')).runCommand(kind, path, flags));

const program = new Command('kact')
  .description('Proves Act specs against Ethereum bytecode.')
  .version(manifest.version)
  .exitOverride()
  .showHelpAfterError('See kact --help.');

withProofFlags(program.command('prove'))
  .description('prove behaviours, invariants, properties and equivalences')
  .option('--no-coverage', 'do not look for functions and inputs that no behaviour covers')
  .option('--no-code', "check specs in today's Act by themselves")
  .action(proving('specs'));

withLimitFlags(program.command('equiv'))
  .description('prove that two contracts behave alike, or list their differences')
  .argument('<first>', 'a contract: Name, PATH:Name, a source, an artifact or a file of bytecode')
  .argument('<second>', 'the contract to compare it with')
  .option('--upgrade', "the second takes over the first's storage, as behind a proxy")
  .option('--only <glob>', 'pick functions by name; may be repeated', repeated)
  .option('--json', 'print one JSON object and nothing else')
  .option('--offline', 'never fetch a compiler')
  .option('--no-cache', 'work afresh, keeping only compiler output')
  .action((first: string, second: string, flags: ProofFlags) =>
    proving('comparison')('.', { ...flags, compared: [first, second] }),
  );

withProjectFlags(program.command('claims'))
  .description('print the reachability claims in K notation')
  .option('--form', 'print the spec form that is proved, with its assumptions')
  .action(async (path: string, flags: ProjectFlags) =>
    exitWith(await (await import('./claims.ts')).claimsCommand(path, flags)),
  );

withProofFlags(program.command('gas'))
  .description("print each behaviour's gas as a formula")
  .action(proving('gas'));

withProofFlags(program.command('lemma').description('work with lemmas').command('check'))
  .description('prove or refute lemmas')
  .action(proving('lemmas'));

program
  .command('simplify')
  .description('show each step that rewrites a term')
  .argument('<term>', 'an expression, whose unknown names are variables')
  .argument('[path]', 'a lemma file or a project, whose rules apply', '.')
  .option('--assume <condition>', 'take this for granted; may be repeated', repeated)
  .option('--json', 'print one JSON object and nothing else')
  .action(async (term: string, path: string, flags: SimplifyFlags) =>
    exitWith((await import('./simplify.ts')).simplifyCommand(term, path, flags)),
  );

withTestFlags(program.command('test'))
  .description('prove Foundry tests on all arguments')
  .action(proving('tests'));

withFuzzFlags(program.command('fuzz'))
  .description('run Foundry invariant suites and fuzz tests')
  .action(proving('fuzz'));

withLocalProofFlags(program.command('mutate'))
  .description('seed faults into the code, and list those that the specs miss')
  .option('--limit <n>', 'try only this many mutants', positiveInteger)
  .option('--seed <n>', 'which mutants --limit picks (default: 0)', wholeNumber)
  .action(async (path: string, flags: MutateFlags) =>
    exitWith(await (await import('./mutate.ts')).mutateCommand(path, flags)),
  );

withLimitFlags(program.command('debug'))
  .description('step through a proof in the terminal')
  .argument('<name>', 'a spec or a test')
  .argument('[path]', 'a file or a folder', '.')
  .option('--offline', 'never fetch a compiler')
  .option('--no-cache', 'work afresh, keeping only compiler output')
  .action(async (name: string, path: string, flags: DebugFlags) =>
    exitWith(await (await import('./debug.ts')).debugCommand(name, path, flags)),
  );

withLocalProofFlags(program.command('report'))
  .description('write the proofs as one HTML file, to step through in a browser')
  .option('--out <file>', 'where to write it', 'kact-report.html')
  .option('--tests', 'take the Foundry tests even if there are specs')
  .option('--no-coverage', 'do not look for functions and inputs that no behaviour covers')
  .action(async (path: string, flags: ReportFlags) =>
    exitWith(await (await import('./report.ts')).reportCommand(path, flags)),
  );

withPoolFlags(program.command('worker'))
  .description('prove for the runs that use a Redis queue')
  .requiredOption('--queue <url>', 'redis://host:port')
  .action(async (flags: WorkerFlags) => (await import('./worker.ts')).workerCommand(flags));

const DRAFTING_TIME = ['--timeout <seconds>', 'the time limit for each function'] as const;
const DRAFTING_SECONDS = 60;

withPoolFlags(withProjectFlags(program.command('infer')))
  .description('print behaviours drafted from the code, each of which proves')
  .option(...DRAFTING_TIME, positiveNumber, DRAFTING_SECONDS)
  .action(async (path: string, flags: InferFlags) =>
    exitWith(await (await import('./infer.ts')).inferCommand(path, flags)),
  );

withPoolFlags(program.command('init'))
  .description('start a project, with specs drafted from its contracts')
  .argument('[folder]', 'a Foundry, Hardhat or plain project, or a new folder', '.')
  .option('--offline', 'never fetch a compiler')
  .option(...DRAFTING_TIME, positiveNumber, DRAFTING_SECONDS)
  .action(async (path: string, flags: InferFlags) =>
    exitWith(await (await import('./init.ts')).initCommand(path, flags)),
  );

const PROBLEM_SET = [
  '--set <path>',
  'a lesson, or a folder of lessons (default: the course)',
] as const;
const CHECKING_TIME = [
  '--timeout <seconds>',
  'the time limit for each proof (default: about a second of work)',
] as const;

program
  .command('play')
  .description('serve the playground and the course to a browser')
  .option('--port <n>', 'where to listen on this machine; 0 takes any', portNumber, 7340)
  .option('--out <folder>', 'write it as a static site, and serve nothing')
  .option(...PROBLEM_SET)
  .action(async (flags: PlayFlags) => (await import('./play.ts')).playCommand(flags));

const learn = program
  .command('learn')
  .description("check the course's exercises")
  .argument('[path]', "an exercise's folder, or the folder that holds them", '.')
  .option('--hint [n]', 'show the first n hints, and check nothing', positiveInteger)
  .option('--set <path>', 'check by this problem set, and not by the lessons in the folder')
  .option(...CHECKING_TIME, positiveNumber)
  .option('--json', 'print one JSON object and nothing else')
  .action(async (path: string, flags: LearnFlags) =>
    exitWith(await (await import('./learn.ts')).learnCommand(path, flags)),
  );

learn
  .command('start')
  .description('make a folder with the lessons and their exercises')
  .argument('[folder]', 'answers that are already there are kept', 'kact-course')
  .option(...PROBLEM_SET)
  .action(async (folder: string, _flags: unknown, command: Command) =>
    (await import('./learn.ts')).startCommand(folder, command.optsWithGlobals<StartFlags>()),
  );

learn
  .command('mark')
  .description("check every student's answers, and write the marks as CSV")
  .argument('<submissions>', 'a folder that holds a folder for each student')
  .option(...PROBLEM_SET)
  .option('--out <file>', 'where to write them', 'marks.csv')
  .action(async (folder: string, _flags: unknown, command: Command) =>
    (await import('./learn.ts')).markCommand(folder, command.optsWithGlobals<MarkFlags>()),
  );

program
  .command('lsp')
  .description('serve an editor over standard input and output')
  .option('--no-prove', 'show faults and names, but prove nothing')
  .option('--jobs <n>', 'how many proofs run at once (default: 1)', positiveInteger)
  .option('--timeout <seconds>', 'the time limit for each result', positiveNumber, 30)
  .option('--offline', 'never fetch a compiler')
  .addOption(new Option('--stdio').hideHelp())
  .addOption(new Option('--clientProcessId <id>').hideHelp())
  .action(async (flags: LspFlags) => (await import('./lsp.ts')).lspCommand(flags));

addExamples(program);

// A reader that has seen enough, as `head` does, must not change the exit status.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE' || stream === process.stderr) return;
    console.error(`error: cannot write the results: ${error.message}`);
    process.exit(BAD_INPUT);
  });
}

/** Prints the error, and gives the exit status. Commander has printed its own. */
function reported(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_INPUT;
  if (error instanceof InputError) {
    console.error(error.render());
    return BAD_INPUT;
  }
  console.error(
    process.env.KACT_DEBUG
      ? error
      : `internal error: ${error instanceof Error ? error.message : String(error)}`,
  );
  return UNDECIDED;
}

export const main = (): Promise<unknown> =>
  program.parseAsync().catch((error: unknown) => exitWith(reported(error)));
