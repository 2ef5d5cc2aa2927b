// What outlasts a page: a link that carries files, and the work that a browser keeps. Each says
// which version of its format it has. Links live in other people's messages, so a new version must
// go on reading the old ones.
import { bytesToBase64 } from '../base/bytes.ts';
import { isFileName, type Texts } from '../learn/markup.ts';

const LINK_VERSION = '1';
const WORK_VERSION = 1;
/** A short link can unpack to gigabytes. */
const MAX_LINK_BYTES = 2 ** 20;
const MAX_FILES = 100;

/** Its message is for the user. */
export class UnreadableError extends Error {}

const tooNew = (what: string): UnreadableError =>
  new UnreadableError(`${what} was made by a newer version of kact than this page has.`);

function isTexts(value: unknown): value is Texts {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return false;
  const entries = Object.entries(value);
  return (
    entries.length <= MAX_FILES &&
    entries.every(([name, text]) => isFileName(name) && typeof text === 'string')
  );
}

/** The part of a link after `#`, which a browser never sends: `share/1/` and gzipped JSON in base64url. */
export async function linkTo(files: Texts): Promise<string> {
  const json = new Blob([JSON.stringify({ files })]);
  if (json.size > MAX_LINK_BYTES || !isTexts(files))
    throw new UnreadableError('These files are too much for a link. Download them instead.');
  const packed = new Response(json.stream().pipeThrough(new CompressionStream('gzip')));
  const base64 = bytesToBase64(new Uint8Array(await packed.arrayBuffer()));
  return `share/${LINK_VERSION}/${base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')}`;
}

async function unpacked(payload: string): Promise<unknown> {
  const binary = atob(payload.replaceAll('-', '+').replaceAll('_', '/'));
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_LINK_BYTES) throw new RangeError('it is too large');
      controller.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Response(stream.pipeThrough(limit)).json();
}

export async function filesOfLink(link: string): Promise<Texts> {
  const [, version, payload = ''] = link.split('/');
  if (Number(version) > Number(LINK_VERSION)) throw tooNew('This link');
  const content = (await unpacked(payload).catch(() => undefined)) as
    | { files?: unknown }
    | undefined;
  if (version === LINK_VERSION && isTexts(content?.files)) return content.files;
  throw new UnreadableError('This link is damaged. It may have been cut short when it was copied.');
}

/** One project, as the user left it. */
export interface Work {
  /** For an exercise, only the files that the student writes. */
  readonly files: Texts;
  /** Whether these very files have passed their exercise. */
  readonly passed: boolean;
}

export const workText = (work: Work): string => JSON.stringify({ version: WORK_VERSION, ...work });

export function readWork(text: string): Work {
  const damaged = new UnreadableError('The saved work is damaged.');
  let stored: { version?: unknown; files?: unknown; passed?: unknown } | null;
  try {
    stored = JSON.parse(text) as typeof stored;
  } catch {
    throw damaged;
  }
  if (Number(stored?.version) > WORK_VERSION) throw tooNew('The saved work');
  if (stored?.version !== WORK_VERSION || !isTexts(stored.files)) throw damaged;
  return { files: stored.files, passed: stored.passed === true };
}
