import { type Command, InvalidArgumentError } from 'commander';
import { positiveInteger, withTestFlags } from './options.ts';

const DEFAULT_TIMEOUT = 3600;

function seed(text: string): string {
  if (!/^(\d{1,78}|0x[\da-f]{1,64})$/i.test(text))
    throw new InvalidArgumentError('It must be a whole number.');
  return text;
}

export function withFuzzFlags(command: Command): Command {
  // The runs limit a campaign, and forge's default of 128,000 calls can take minutes on a large
  // suite.
  const timeout = withTestFlags(command).options.find(({ long }) => long === '--timeout')!;
  timeout.description = `the time limit for each result (default: ${DEFAULT_TIMEOUT})`;
  return command
    .setOptionValue('timeout', DEFAULT_TIMEOUT)
    .option(
      '--seed <n>',
      'repeat the runs of an earlier campaign (default: from foundry.toml, or a new one)',
      seed,
    )
    .option(
      '--runs <n>',
      'how many runs each test gets (default: from foundry.toml, or 256)',
      positiveInteger,
    )
    .option(
      '--depth <n>',
      'how many calls a run of an invariant makes (default: from foundry.toml, or 500)',
      positiveInteger,
    )
    .option('--no-solver', 'never ask the solver for inputs');
}
