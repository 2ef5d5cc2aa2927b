// The kernel and the Act front end, bundled for a browser and run in Chromium on what solc has compiled.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runSolc } from '../../src/host/node/run-solc.ts';
import { ROOT } from '../command.ts';
import { launchBrowser } from '../report/browser.ts';

/** Z3's memory is shared, which a browser allows only to a page with these headers. */
const ISOLATED = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};
const SOLC = { version: '0.4.24', folder: join(ROOT, 'node_modules/solc-0.4.24') };
const SQUARES = `contract Squares {
  function gap(uint64 x, uint64 y) external pure returns (bool) {
    return uint(x) * x + uint(y) * y >= 2 * uint(x) * y;
  }
}`;
const squaresSpec = (name, result) => `behaviour ${name} of Squares
interface gap(uint64 x, uint64 y)
iff
    VCallValue == 0
returns ${result}
`;

let browser, server, page;

test.before(async () => {
  const entryPoints = [join(import.meta.dirname, 'prover.ts')];
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    platform: 'browser',
    target: 'es2023',
    write: false,
  });
  const ofZ3 = (name) =>
    readFileSync(createRequire(import.meta.url).resolve(`z3-solver/build/${name}`));
  const served = {
    '/': ['text/html', '<!doctype html>'],
    '/prover.js': ['text/javascript', outputFiles[0].text],
    '/z3/z3-built.js': ['text/javascript', ofZ3('z3-built.js')],
    '/z3/z3-built.wasm': ['application/wasm', ofZ3('z3-built.wasm')],
  };
  server = createServer(({ url }, response) => {
    const [type, body] = served[url] ?? ['text/plain'];
    response.writeHead(body ? 200 : 404, { ...ISOLATED, 'Content-Type': type }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  browser = await launchBrowser();
  page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
});

test.after(async () => {
  await browser?.close();
  server?.close();
});

async function proveInBrowser(source, spec, z3Folder?) {
  const settings = { outputSelection: { '*': { '*': ['*'], '': ['ast'] } } };
  const output = await runSolc(
    SOLC,
    JSON.stringify({
      language: 'Solidity',
      sources: { 'Source.sol': { content: source } },
      settings,
    }),
  );
  return page.evaluate(
    (job) =>
      new Promise((resolve, reject) => {
        const worker = new Worker('/prover.js');
        worker.addEventListener('message', ({ data }) => resolve(data));
        worker.addEventListener('error', ({ message }) => reject(new Error(message)));
        worker.postMessage(job);
      }),
    { source, output, spec, z3Folder },
  );
}

const verdictsOf = (results) =>
  Object.fromEntries(results.map(({ name, verdict }) => [name, verdict]));

test('the batch overflow is refuted, and its repair proved', async () => {
  const [source, spec] = ['Token.sol', 'token.act'].map((name) =>
    readFileSync(join(ROOT, 'examples/batch-overflow', name), 'utf8'),
  );
  const results = await proveInBrowser(source, spec, '/z3');
  assert.equal(verdictsOf(results), {
    'BuggyToken.batchTransfer': 'refuted',
    'FixedToken.batchTransfer': 'proved',
  });
  const [, value] = /(\w+)\)$/.exec(results[0].counterexample.calls[0].call);
  assert.ok(BigInt(value) >= 2n ** 255n);
});

test('what needs Z3 is unknown without it, and proved with it', async () => {
  const spec = `${squaresSpec('always', 1)}\n${squaresSpec('never', 0)}`;
  assert.is(verdictsOf(await proveInBrowser(SQUARES, spec))['Squares.always'], 'unknown');
  assert.equal(verdictsOf(await proveInBrowser(SQUARES, spec, '/z3')), {
    'Squares.always': 'proved',
    'Squares.never': 'refuted',
  });
});

test.run();
