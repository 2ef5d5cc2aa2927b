import { type Command, InvalidArgumentError } from 'commander';
import { positiveInteger, withProofFlags } from './options.ts';

function seed(text: string): string {
  if (!/^(\d{1,78}|0x[\da-f]{1,64})$/i.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return text;
}

export function withFuzzFlags(command: Command): Command {
  return withProofFlags(command)
    .option('--seed <n>', 'repeat the runs of an earlier campaign (default: from foundry.toml, or a new one)', seed)
    .option('--runs <n>', 'how many runs each test gets (default: from foundry.toml, or 256)', positiveInteger)
    .option('--depth <n>', 'how many calls a run of an invariant makes (default: from foundry.toml, or 500)', positiveInteger)
    .option('--no-solver', 'never ask the solver for inputs');
}
