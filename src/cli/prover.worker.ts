// The thread of a prover's process that does the work.
import { parentPort } from 'node:worker_threads';
import { gzipSync } from 'node:zlib';
import { faultOf } from '../base/processes.ts';
import type { ProverMessage, ProverRequest } from '../host/node/messages.ts';
import type { Requests } from '../run/requests.ts';
import { proverHandlers } from '../tasks/prover.ts';

const send = (message: ProverMessage): void => parentPort!.postMessage(message);
const handlers = proverHandlers((notice) => send({ notice }), gzipSync);

parentPort!.on('message', ({ name, argument }: ProverRequest<keyof Requests>) => {
  handlers[name](argument as never)
    .then((answer) => send({ answer }))
    .catch((error: unknown) => send({ fault: faultOf(error) }));
});
