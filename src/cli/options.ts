import { type Command, InvalidArgumentError } from 'commander';
import type { Shard } from '../index.ts';
import type { FileFlags } from './files.ts';

export interface ProjectFlags {
  readonly json?: boolean;
  readonly offline?: boolean;
  readonly cache: boolean;
  readonly only?: readonly string[];
}

export interface ProofFlags extends ProjectFlags, FileFlags {
  readonly jobs?: number;
  readonly memory?: number;
  readonly timeout?: number;
  readonly shard?: Shard;
  readonly queue?: string;
  readonly loopBound?: number;
  readonly watch?: boolean;
  readonly compared?: readonly [string, string];
}

export function positiveNumber(text: string): number {
  if (!(Number(text) > 0 && Number(text) < Infinity))
    throw new InvalidArgumentError('It must be a positive number.');
  return Number(text);
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text))
    throw new InvalidArgumentError('It must be a positive whole number.');
  return Number(text);
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

export function portNumber(text: string): number {
  if (wholeNumber(text) > 65_535) throw new InvalidArgumentError('It must be at most 65535.');
  return Number(text);
}

function shard(text: string): Shard {
  const [index, count] = /^(\d{1,9})\/(\d{1,9})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (!(index >= 1 && index <= count))
    throw new InvalidArgumentError('It must be i/n, with i from 1 to n.');
  return { index, count };
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function withProjectFlags(command: Command): Command {
  return command
    .argument('[path]', 'a file or a folder', '.')
    .option('--only <glob>', 'pick by name; may be repeated', repeated)
    .option('--json', 'print one JSON object and nothing else')
    .option('--offline', 'never fetch a compiler')
    .option('--no-cache', 'work afresh, keeping only compiler output');
}

export function withPoolFlags(command: Command): Command {
  return command
    .option(
      '--jobs <n>',
      'how many proofs run at once (default: one for each core)',
      positiveInteger,
    )
    .option(
      '--memory <megabytes>',
      'the budget of all proofs together (default: three quarters of the memory)',
      positiveInteger,
    );
}

export function withLimitFlags(command: Command): Command {
  return command
    .option('--timeout <seconds>', 'the time limit for each result (default: 120)', positiveNumber)
    .option(
      '--loop-bound <rounds>',
      'how far a loop is followed if nothing limits it (default: 4)',
      positiveInteger,
    );
}

export function withLocalProofFlags(command: Command): Command {
  return withLimitFlags(withPoolFlags(withProjectFlags(command)))
    .option('--shard <i/n>', 'take only the i-th of n parts', shard)
    .option('--junit <file>', 'also write the results as JUnit XML')
    .option('--sarif <file>', 'also write the results as SARIF');
}

export function withTestFlags(command: Command): Command {
  return withProofFlags(command).option(
    '--env <name>',
    'let tests read the value of this environment variable; may be repeated',
    repeated,
  );
}

export function withProofFlags(command: Command): Command {
  return withLocalProofFlags(command)
    .option('--export <folder>', 'write each counterexample as a Foundry test')
    .option('--queue <url>', 'leave the proofs to the workers of a Redis queue')
    .option('--watch', 'run again whenever a file of the project is saved');
}
