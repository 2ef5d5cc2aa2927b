import { type Command, InvalidArgumentError } from 'commander';

export interface ProjectFlags {
  readonly json?: boolean;
  readonly offline?: boolean;
  readonly cache: boolean;
  readonly only?: readonly string[];
}

export interface ProofFlags extends ProjectFlags {
  readonly jobs?: number;
  readonly timeout?: number;
  readonly loopBound?: number;
}

export function positiveNumber(text: string): number {
  if (!(Number(text) > 0 && Number(text) < Infinity)) throw new InvalidArgumentError('It must be a positive number.');
  return Number(text);
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a positive whole number.');
  return Number(text);
}

export function withProjectFlags(command: Command): Command {
  return command
    .argument('[path]', 'a file or a folder', '.')
    .option('--only <glob>', 'pick by name; may be repeated', (glob: string, earlier: string[] = []) => [...earlier, glob])
    .option('--json', 'print one JSON object and nothing else')
    .option('--offline', 'never fetch a compiler')
    .option('--no-cache', 'work afresh, keeping only compiler output');
}

export function withProofFlags(command: Command): Command {
  return withProjectFlags(command)
    .option('--jobs <n>', 'how many proofs run at once (default: one for each core)', positiveInteger)
    .option('--timeout <seconds>', 'the time limit for each result (default: 120)', positiveNumber)
    .option('--loop-bound <rounds>', 'how far a loop is followed if nothing limits it (default: 4)', positiveInteger);
}
