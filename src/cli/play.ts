// The playground is a set of static files. This serves them, or writes them to a folder.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { basename, extname, join } from 'node:path';
import { host } from '#host';
import { InputError } from '../base/input-error.ts';
import { exercisesOf } from '../learn/lesson.ts';
import type { Site } from '../play/protocol.ts';
import { plain } from '../report/words.ts';
import { prepareFolder, writeFile } from './files.ts';
import { namesIn, problemSet } from './lessons.ts';
import { print } from './terminal.ts';

export interface PlayFlags {
  readonly port: number;
  readonly out?: string;
  readonly set?: string;
}

/** The batch overflow, with which the free playground starts. */
const SAMPLE = '3a';
const FROM_PACKAGES = [
  'solc/soljson.js',
  'z3-solver/build/z3-built.js',
  'z3-solver/build/z3-built.wasm',
];
const MEDIA_TYPES: Readonly<Record<string, string>> = {
  '.css': 'text/css',
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.txt': 'text/plain; charset=utf-8',
  '.wasm': 'application/wasm',
};

const pathsIn = (...names: string[]): string[] => {
  const folder = join(host.installFolder(), ...names);
  return namesIn(folder).map((name) => join(folder, name));
};

function siteOf(set: string | undefined): Site {
  const { given, statement } = exercisesOf(problemSet()).find(({ id }) => id === SAMPLE)!;
  return {
    lessons: problemSet(set)
      .filter(({ file }) => basename(file.path) !== 'README.md')
      .map(({ file, title, sections }) => ({ name: basename(file.path), title, sections })),
    sample: { ...given, ...statement },
    installation: {
      solcVersion: (host.load('solc/package.json') as { version: string }).version,
      lemmas: Object.fromEntries(
        pathsIn('lemmas').map((path) => [basename(path), host.files.text(path)]),
      ),
    },
  };
}

/** Each file of the site by its name. They are read when they are asked for. */
function siteFiles(set: string | undefined): Map<string, () => string | Uint8Array> {
  // A token's span would carry the whole lesson once more, and its path on this machine.
  const json = JSON.stringify(siteOf(set), (key, value: unknown) =>
    key === 'span' ? undefined : value,
  );
  const paths = [
    ...pathsIn('dist', 'play'),
    ...FROM_PACKAGES.map((name) => createRequire(import.meta.url).resolve(name)),
  ];
  const files = new Map<string, () => string | Uint8Array>([['site.json', () => json]]);
  for (const path of paths) files.set(basename(path), () => readFileSync(path));
  return files;
}

async function serve(files: ReturnType<typeof siteFiles>, port: number): Promise<void> {
  const server = createServer(({ url = '/' }, response) => {
    const name = url.slice(1).replace(/\?.*/, '') || 'index.html';
    const read = files.get(name);
    if (read) response.writeHead(200, { 'Content-Type': MEDIA_TYPES[extname(name)] }).end(read());
    else response.writeHead(404).end();
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new InputError(
      `cannot listen on port ${port}: ${host.describeFailure(error)}. Choose another with --port`,
    );
  });
  print(
    `Open http://127.0.0.1:${(server.address() as AddressInfo).port}/ in a browser. Ctrl-C stops the server.`,
  );
}

export async function playCommand({ port, out, set }: PlayFlags): Promise<void> {
  const files = siteFiles(set);
  if (out === undefined) return serve(files, port);
  const isEarlierSite = ['site.json', 'prover.js'].every((name) => existsSync(join(out, name)));
  const inTheWay = [...files.keys()].find((name) => existsSync(join(out, name)));
  if (inTheWay && !isEarlierSite)
    throw new InputError(
      `cannot write ${join(out, inTheWay)}: it is there already, and is not the playground's`,
    );
  prepareFolder(out);
  for (const [name, read] of files) writeFile(join(out, name), read());
  print(plain(`Wrote the playground to ${out}. Any host of static files can serve it.`));
}
