import { createConnection } from 'vscode-languageserver/node';
import { serve } from '../lsp/server.ts';
import type { WorkspaceOptions } from '../lsp/workspace.ts';

export type LspFlags = WorkspaceOptions;

/** The process ends when the editor says so or closes the pipe, and its provers end with it. */
export const lspCommand = (flags: LspFlags): void =>
  serve(createConnection(process.stdin, process.stdout), flags);
