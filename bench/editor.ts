// Opens a project's specs in the language server, and waits for their verdicts. bench.ts times it.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { startEditor } from '../test/lsp/client.ts';
import { eventually } from '../test/processes.ts';
import { tally } from './peers.ts';

const VERDICT = /^(proved|refuted|vacuous|bounded|unknown)/;

const folder = resolve(process.argv[2]);
const editor = await startEditor(folder);
const verdicts: string[] = [];
for (const name of readdirSync(folder).filter((file) => file.endsWith('.act'))) {
  await editor.type(name, readFileSync(join(folder, name), 'utf8'));
  verdicts.push(
    ...(await eventually(async () => {
      const labels = ((await editor.ask('inlayHint', name)) as { label: string }[]).map(
        ({ label }) => label,
      );
      return (
        labels.every((label) => VERDICT.test(label)) &&
        labels.map((label) => VERDICT.exec(label)![0])
      );
    })),
  );
}
console.log(tally(verdicts));
await editor.connection.sendRequest('shutdown');
await editor.connection.sendNotification('exit');
await editor.exited;
