// The language server: the protocol's requests, answered from the workspace.
import { fileURLToPath, pathToFileURL } from 'node:url';
import {
  type ClientCapabilities,
  type Connection,
  type Diagnostic,
  DidChangeWatchedFilesNotification,
  type Location,
  type SymbolInformation,
  SymbolKind,
  type TextDocumentPositionParams,
  TextDocuments,
  TextDocumentSyncKind,
} from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import manifest from '../../package.json' with { type: 'json' };
import type { Result } from '../base/result.ts';
import { toneOf } from '../report/details.ts';
import { catching } from '../base/input-error.ts';
import { type Cursor, cursorAt, meaningOf } from './cursor.ts';
import type { Name, Place } from './model.ts';
import { placeOf } from './places.ts';
import {
  completions,
  description,
  faultDiagnostic,
  verdictDiagnostic,
  verdictHint,
} from './presentation.ts';
import { quickFix } from './quick-fix.ts';
import { type Document, Workspace, type WorkspaceOptions } from './workspace.ts';

const WATCHED =
  '**/{*.sol,*.act,*.k,*.md,*.spec,*.cvl,*.conf,kact.json,config.json,foundry.toml,remappings.txt}';
/**
 * How long a request waits for a document's first reading before it is answered with what there is.
 */
const FIRST_READING_MS = 60_000;

const pathOf = (uri: string): string | undefined =>
  uri.startsWith('file:') ? fileURLToPath(uri) : undefined;

class Server {
  private readonly texts = new TextDocuments(TextDocument);
  private readonly workspace: Workspace;
  private client: ClientCapabilities = {};
  /** What each file was last told, as JSON. */
  private readonly published = new Map<string, string>();
  private hints = '[]';

  constructor(
    private readonly connection: Connection,
    options: WorkspaceOptions,
  ) {
    this.workspace = new Workspace(options, () => this.publish());
  }

  /** Editors spell URIs in their own ways, and know only their own. */
  private readonly locationOf = ({ path, range }: Place): Location => ({
    uri: this.texts.keys().find((uri) => pathOf(uri) === path) ?? pathToFileURL(path).href,
    range,
  });

  private get results(): Result[] {
    return [...this.workspace.documents.values()].flatMap(({ verdicts }) =>
      verdicts.flatMap(({ result }) => result ?? []),
    );
  }

  private publish(): void {
    // Where hints cannot be refreshed, they would say `proving` until the next edit.
    const hasHints = this.client.workspace?.inlayHint?.refreshSupport === true;
    const documents = [...this.workspace.documents.values()];
    const byUri = new Map<string, Map<string, Diagnostic>>(
      [...this.published.keys()].map((uri) => [uri, new Map()]),
    );
    const add = (path: string, diagnostic: Diagnostic): void => {
      const { uri } = this.locationOf({ path, range: diagnostic.range });
      byUri.set(
        uri,
        (byUri.get(uri) ?? new Map<string, Diagnostic>()).set(
          JSON.stringify(diagnostic),
          diagnostic,
        ),
      );
    };
    for (const fault of documents.flatMap(({ faults }) => faults))
      add(fault.place.path, faultDiagnostic(fault));
    for (const result of this.results)
      if (!hasHints || toneOf(result.verdict) !== 'good')
        add(result.location!.file, verdictDiagnostic(result, this.locationOf));
    for (const [uri, diagnostics] of byUri) {
      const told = [...diagnostics.keys()].join();
      if (told !== this.published.get(uri))
        void this.connection.sendDiagnostics({ uri, diagnostics: [...diagnostics.values()] });
      if (told === '') this.published.delete(uri);
      else this.published.set(uri, told);
    }
    const hints = JSON.stringify(
      documents.flatMap(({ verdicts }) =>
        verdicts.map(({ heading, result }) => [heading.name, result?.verdict]),
      ),
    );
    if (hasHints && hints !== this.hints)
      this.connection.languages.inlayHint.refresh().catch(() => {});
    this.hints = hints;
  }

  private async documentAt(uri: string): Promise<Document | undefined> {
    const document = this.workspace.documents.get(pathOf(uri) ?? '');
    await Promise.race([
      document?.known,
      new Promise((resolve) => setTimeout(resolve, FIRST_READING_MS).unref()),
    ]);
    return document;
  }

  private async cursorOf({
    textDocument: { uri },
    position,
  }: TextDocumentPositionParams): Promise<Cursor | undefined> {
    const [document, text] = [await this.documentAt(uri), this.texts.get(uri)];
    if (!document || !text) return undefined;
    return catching(
      () =>
        cursorAt(
          { path: document.path, text: text.getText() },
          text.offsetAt(position),
          document.names,
        ),
      () => undefined,
    );
  }

  private symbolsIn(
    documents: readonly Document[],
    isWanted: (name: Name) => boolean,
  ): SymbolInformation[] {
    const names = documents
      .flatMap(({ names: { specs, lemmas } }) => [...specs, ...lemmas])
      .filter(isWanted);
    const symbols = names.map(({ name, kind, contract, place }) => ({
      name,
      containerName: contract,
      kind: kind === 'definition' ? SymbolKind.Function : SymbolKind.Property,
      location: this.locationOf(place!),
    }));
    return [...new Map(symbols.map((symbol) => [JSON.stringify(symbol), symbol])).values()];
  }

  private answerRequests(): void {
    const { connection, workspace } = this;
    connection.onHover(async (request) => {
      const cursor = await this.cursorOf(request);
      const name = cursor && meaningOf(cursor);
      if (!name) return null;
      const title =
        name.kind === 'spec'
          ? `${name.contract}.${name.name}`
          : name.kind === 'lemma'
            ? name.name
            : undefined;
      const contents = description(
        name,
        this.results.find(
          (result) => result.name === title && result.location?.file === name.place?.path,
        ),
      );
      return contents.value === '' ? null : { contents, range: placeOf(cursor.word).range };
    });
    connection.onCodeAction(({ textDocument: { uri }, range }) =>
      (workspace.documents.get(pathOf(uri) ?? '')?.verdicts ?? []).flatMap(({ result }) => {
        if (!result) return [];
        const { line } = verdictDiagnostic(result, this.locationOf).range.start;
        const isInRange = range.start.line <= line && line <= range.end.line;
        return (isInRange && quickFix(result, uri)) || [];
      }),
    );
    connection.onDefinition(async (request) => {
      const cursor = await this.cursorOf(request);
      const place = cursor && meaningOf(cursor)?.place;
      return place ? this.locationOf(place) : null;
    });
    connection.onCompletion(async (request) => {
      const cursor = await this.cursorOf(request);
      return cursor ? completions(cursor) : [];
    });
    connection.languages.inlayHint.on(({ textDocument: { uri } }) =>
      (workspace.documents.get(pathOf(uri) ?? '')?.verdicts ?? []).map(({ heading, result }) =>
        verdictHint(heading.location!, result),
      ),
    );
    connection.onDocumentSymbol(async ({ textDocument: { uri } }) => {
      const document = await this.documentAt(uri);
      return document
        ? this.symbolsIn([document], ({ place }) => place?.path === document.path)
        : [];
    });
    connection.onWorkspaceSymbol(({ query }) =>
      this.symbolsIn([...workspace.documents.values()], ({ name }) =>
        name.toLowerCase().includes(query.toLowerCase()),
      ),
    );
  }

  listen(): void {
    const { connection, texts, workspace } = this;
    connection.onInitialize(({ capabilities }) => {
      this.client = capabilities;
      return {
        serverInfo: { name: 'kact', version: manifest.version },
        capabilities: {
          textDocumentSync: {
            openClose: true,
            change: TextDocumentSyncKind.Incremental,
            save: true,
          },
          completionProvider: { triggerCharacters: ['.', '#'] },
          codeActionProvider: true,
          hoverProvider: true,
          definitionProvider: true,
          inlayHintProvider: true,
          documentSymbolProvider: true,
          workspaceSymbolProvider: true,
        },
      };
    });
    connection.onInitialized(() => {
      if (!this.client.workspace?.didChangeWatchedFiles?.dynamicRegistration) return;
      connection.client
        .register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: WATCHED }] })
        .catch(() => {});
    });
    // What is open is read from the editor, so a change to its file means nothing.
    connection.onDidChangeWatchedFiles(({ changes }) => {
      if (changes.some(({ uri }) => !workspace.documents.has(pathOf(uri) ?? '')))
        workspace.refresh();
    });
    const withPath =
      (act: (path: string, document: TextDocument) => void) =>
      ({ document }: { document: TextDocument }): void => {
        const path = pathOf(document.uri);
        if (path !== undefined) act(path, document);
      };
    texts.onDidChangeContent(
      withPath((path, document) => workspace.setText(path, document.getText())),
    );
    texts.onDidSave(withPath((path, document) => workspace.setText(path, document.getText())));
    texts.onDidClose(withPath((path) => workspace.close(path)));
    connection.onShutdown(() => workspace.stop());
    this.answerRequests();
    texts.listen(connection);
    connection.listen();
  }
}

export const serve = (connection: Connection, options: WorkspaceOptions): void =>
  new Server(connection, options).listen();
