// Tells what a file is to a project, by its name and, where that is not enough, by its text.
import { host } from '#host';
import { exists } from '../base/disk.ts';
import { codeBlocks, isMarkdown } from '../base/fences.ts';
import { readThrough, type Loading } from '../base/loading.ts';
import { MEGABYTE, mentions, readSourceFile } from '../base/read-file.ts';
import type { SourceFile } from '../base/span.ts';

const { basename } = host.paths;

const MAX_ARTIFACT_BYTES = 480 * MEGABYTE;

export function mayHold(language: 'act' | 'k', path: string): boolean {
  return path.toLowerCase().endsWith(`.${language}`) || isMarkdown({ path, text: '' });
}

/** Files with this extension, and Markdown files with a fence of this tag. */
export function filesInLanguage(
  language: 'act' | 'k',
  paths: readonly string[],
  loading: Loading,
): SourceFile[] {
  const fence = new RegExp(String.raw`(?:\`{3}|~{3})[ \t{.]*${language}\b`, 'i');
  const mayHaveFence = (path: string): boolean =>
    loading.overlay?.has(path) === true || mentions(path, fence);
  return paths
    .filter(
      (path) => mayHold(language, path) && (!isMarkdown({ path, text: '' }) || mayHaveFence(path)),
    )
    .map((path) => readThrough(loading, path))
    .filter((file) => !isMarkdown(file) || codeBlocks(file).some(({ tag }) => tag === language));
}

/** Whether a spec is in today's Act, whose first header is `contract`. */
export const hasTransitions = ({ path, text }: SourceFile): boolean =>
  /\.act$/i.test(path) && /^\s*(contract|struct)\b/.test(text.replace(/\/\/.*|\/\*[^]*?\*\//g, ''));

export const BYTECODE_EXTENSION = /\.(bin-runtime|runtime\.bin|bin|hex)$/;

/** The ABI that lies beside a file of bytecode. */
export function abiBeside(bytecodePath: string): string | undefined {
  return ['.abi', '.abi.json']
    .map((extension) => bytecodePath.replace(BYTECODE_EXTENSION, extension))
    .find((path) => exists(path));
}

export function readArtifactFile(path: string): SourceFile {
  return readSourceFile(path, { maxBytes: MAX_ARTIFACT_BYTES });
}

export const isVyperOutput = (path: string): boolean =>
  path.endsWith('.json') &&
  mentions(path, /"bytecode_runtime"\s*:/, { maxBytes: MAX_ARTIFACT_BYTES });

export function isArtifact(path: string): boolean {
  if (BYTECODE_EXTENSION.test(path)) return abiBeside(path) !== undefined;
  if (
    !path.endsWith('.json') ||
    /^(package(-lock)?|kact|config|tsconfig)\.json$/.test(basename(path))
  )
    return false;
  const keys = [/"abi"\s*:/, /"(deployedBytecode|bin-runtime|runtimeBytecode)"\s*:/];
  return keys.every((key) => mentions(path, key, { maxBytes: MAX_ARTIFACT_BYTES }));
}
