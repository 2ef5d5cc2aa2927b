import { exitStatus, InputError, type Result, resultText } from '../index.ts';
import { load } from '../run/suite.ts';
import { ReportBuilder } from '../report/collect.ts';
import { NO_STEPS, Proof } from '../report/data.ts';
import { Screen } from '../report/screen.ts';
import { debug } from './debugger.ts';
import type { ProofFlags } from './options.ts';
import { hideStatus, notify, print, showStatus } from './terminal.ts';

export type DebugFlags = Pick<ProofFlags, 'offline' | 'cache' | 'timeout' | 'loopBound'>;

const MAX_LISTED_NAMES = 8;

async function traced(
  name: string,
  path: string,
  { timeout, ...options }: DebugFlags,
  builder: ReportBuilder,
): Promise<Result[]> {
  try {
    showStatus(() => `proving ${name}`);
    const suite = await load(path, {
      ...options,
      kind: 'specs or tests',
      only: [name],
      onNotice: notify,
    });
    const names = [...new Set(suite.items.map((item) => item.name))];
    const listed =
      names.slice(0, MAX_LISTED_NAMES).join(', ') +
      (names.length > MAX_LISTED_NAMES ? ' and more' : '');
    if (names.length > 1) throw new InputError(`${name} may be any of ${listed}; name one`);
    return await suite.prove({ timeout, onTrace: builder.add });
  } finally {
    hideStatus();
  }
}

export async function debugCommand(name: string, path: string, flags: DebugFlags): Promise<number> {
  const builder = new ReportBuilder();
  const results = await traced(name, path, flags, builder);
  const report = builder.build(path, results);
  const { stdin, stdout } = process;
  for (const [i, reported] of report.results.entries()) {
    const proof = await Proof.open(report, reported);
    const isInteractive = proof && stdin.isTTY && stdout.isTTY && process.env.TERM !== 'dumb';
    if (isInteractive) await debug(proof, stdin, stdout);
    print(resultText(results[i]));
    if (!isInteractive) print(proof ? new Screen(proof).print() : NO_STEPS);
  }
  return exitStatus(results);
}
