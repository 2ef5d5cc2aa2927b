import { pathToFileURL } from 'node:url';
import { ReportBuilder } from '../report/collect.ts';
import { reportHtml } from '../report/html.ts';
import { prepareFiles, writeFile } from './files.ts';
import type { ProofFlags } from './options.ts';
import { runCommand } from './run.ts';
import { notify } from './terminal.ts';

export interface ReportFlags extends ProofFlags {
  readonly out: string;
  readonly tests?: boolean;
}

export async function reportCommand(
  path: string,
  { out, tests, ...flags }: ReportFlags,
): Promise<number> {
  prepareFiles(out);
  const builder = new ReportBuilder();
  const status = await runCommand(tests ? 'tests' : 'specs or tests', path, flags, {
    onTrace: builder.add,
    onResults: (results) => writeFile(out, reportHtml(builder.build(path, results, flags))),
  });
  notify(`Open ${pathToFileURL(out).href}`);
  return status;
}
