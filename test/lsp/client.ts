// An editor, as far as the protocol goes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-languageserver/node';
import { ROOT } from '../command.ts';
import { eventually } from '../processes.ts';

export async function startEditor(folder, args = [], capabilities = {}) {
  const server = spawn(process.execPath, [join(ROOT, 'dist/kact.js'), 'lsp', '--stdio', ...args], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(server, 'exit');
  process.on('exit', () => server.kill());
  const connection = createMessageConnection(
    new StreamMessageReader(server.stdout),
    new StreamMessageWriter(server.stdin),
  );
  const [texts, diagnostics] = [new Map(), new Map()];
  const uriOf = (name) => pathToFileURL(join(folder, name)).href;
  let version = 0;
  connection.onNotification(
    'textDocument/publishDiagnostics',
    (message) => void diagnostics.set(message.uri, message.diagnostics),
  );
  connection.onRequest(() => null);
  connection.listen();
  await connection.sendRequest('initialize', {
    processId: null,
    rootUri: pathToFileURL(folder).href,
    capabilities,
  });
  await connection.sendNotification('initialized', {});
  return {
    server,
    exited,
    connection,
    uriOf,
    type(name, text) {
      const textDocument = { uri: uriOf(name), version: ++version };
      const wasOpen = texts.has(name);
      texts.set(name, text);
      return wasOpen
        ? connection.sendNotification('textDocument/didChange', {
            textDocument,
            contentChanges: [{ text }],
          })
        : connection.sendNotification('textDocument/didOpen', {
            textDocument: { ...textDocument, languageId: '', text },
          });
    },
    close(name) {
      texts.delete(name);
      return connection.sendNotification('textDocument/didClose', {
        textDocument: { uri: uriOf(name) },
      });
    },
    /** The diagnostics of a file, once they meet the condition. */
    async diagnostics(name, areReady) {
      await eventually(() => areReady(diagnostics.get(uriOf(name)) ?? [])).catch((error) => {
        throw new Error(`${error.message}\n${JSON.stringify([...diagnostics])}`);
      });
      return diagnostics.get(uriOf(name)) ?? [];
    },
    /** `place` is a piece of the document's text, with `^` at the cursor. */
    ask(method, name, place = '^') {
      const offset = texts.get(name).indexOf(place.replace('^', ''));
      if (offset < 0) throw new Error(`${name} has no ${place}`);
      const lines = texts
        .get(name)
        .slice(0, offset + place.indexOf('^'))
        .split('\n');
      const position = { line: lines.length - 1, character: lines.at(-1).length };
      return connection.sendRequest<never>(`textDocument/${method}`, {
        textDocument: { uri: uriOf(name) },
        position,
        range: { start: position, end: { line: 9999, character: 0 } },
      });
    },
  };
}
