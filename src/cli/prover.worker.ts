// The thread of a prover's process that does the work.
import { createRequire } from 'node:module';
import { parentPort } from 'node:worker_threads';
import { type CachedScript, loadScript } from '../host/node/cached-script.ts';
import type { ProverMessage, ProverRequest } from '../host/node/messages.ts';
import { tuneV8 } from '../host/node/v8-flags.ts';
import type { Snapshot } from '../run/plan.ts';
import type { Requests } from '../run/requests.ts';
import type * as Script from './script.ts';

const send = (message: ProverMessage): void => parentPort!.postMessage(message);
const gzip = (text: string): Uint8Array =>
  (createRequire(import.meta.url)('node:zlib') as typeof import('node:zlib')).gzipSync(text);

let script: CachedScript<typeof Script> | undefined;
let handlers: Requests | undefined;

async function answerTo({ name, argument }: ProverRequest<keyof Requests>): Promise<ProverMessage> {
  // The first request is always to load a job.
  script ??= loadScript('script.cjs', (argument as Snapshot).job.kind);
  handlers ??= (await script.exports.prover()).proverHandlers((notice) => send({ notice }), gzip);
  try {
    const answer = await handlers[name](argument as never);
    if (name === 'run') script.keep();
    return { answer };
  } catch (error) {
    return { fault: script.exports.faultOf(error) };
  }
}

tuneV8();
parentPort!.on('message', (request: ProverRequest<keyof Requests>) => {
  void answerTo(request).then(send);
});
