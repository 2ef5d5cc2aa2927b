// The static site in Chromium, from a folder of a host that sends no special headers.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { linkTo } from '../../src/play/stored.ts';
import { folderWith, kact } from '../command.ts';
import { launchBrowser } from '../report/browser.ts';

const TYPES = { html: 'text/html', css: 'text/css', js: 'text/javascript' };
const SQUARES = {
  'Squares.sol': `contract Squares {
    function gap(uint64 x, uint64 y) external pure returns (bool) {
      return uint(x) * x + uint(y) * y >= 2 * uint(x) * y;
    }
  }`,
  'squares.act':
    'behaviour gap of Squares\ninterface gap(uint64 x, uint64 y)\niff\n    VCallValue == 0\nreturns 1\n',
};

const folder = folderWith({});
const [served, strayRequests, faults] = [[], [], []];
let browser, server, page, address;

test.before(async () => {
  assert.is(kact(['play', '--out', join(folder, 'site')]).status, 0);
  server = createServer(({ url }, response) => {
    const path = join(folder, url.replace(/\/$/, '/index.html'));
    served.push(url);
    if (!existsSync(path)) return void response.writeHead(404).end();
    response.writeHead(200, {
      'Content-Type': TYPES[path.split('.').pop()] ?? 'application/octet-stream',
    });
    response.end(readFileSync(path));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  address = `http://127.0.0.1:${server.address().port}/site/`;
  browser = await launchBrowser();
  page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  page.setDefaultTimeout(60_000);
  page.on('pageerror', ({ message }) => faults.push(message));
  page.on(
    'request',
    (request) => request.url().startsWith(address) || strayRequests.push(request.url()),
  );
  page.on('dialog', (dialog) => dialog.accept());
});

test.after.each(() => assert.equal([faults, strayRequests], [[], []]));

test.after(async () => {
  await browser?.close();
  server?.close();
});

const press = (name) => page.getByRole('button', { name, exact: true }).click();
const outputHas = (text) => page.locator('.output').getByText(text).first().waitFor();
const editor = (file) => page.getByRole('textbox', { name: file });
const verdictsAtLines = () => page.locator('.cm-line .badge').allTextContents();
async function openFiles(files) {
  await page.goto(`${address}#${await linkTo(files)}`);
  await editor(Object.keys(files).at(-1)).waitFor();
}

test('the batch overflow is refuted at its line without Z3, and the stepper opens on it', async () => {
  await page.goto(address);
  await press('Prove');
  await outputHas('unchecked { total = 2 * value; }');
  assert.equal(await verdictsAtLines(), ['refuted']);
  await press('Step through');
  await page.locator('.steps .source .current').getByText('value').first().waitFor();
  const step = await page.locator('.counter').textContent();
  await page.keyboard.press('o');
  assert.is.not(await page.locator('.counter').textContent(), step);
  await page.keyboard.press('Escape');
  assert.not.ok(served.some((url) => url.includes('z3')));
});

test('an edit takes the verdicts away, and gets diagnostics, completion and hovers', async () => {
  await editor('spec.act').press('Control+End');
  await page.keyboard.type('    Sendr');
  assert.equal(await verdictsAtLines(), []);
  await page.locator('.cm-lintRange-error').getByText('Sendr').waitFor();
  await page.keyboard.press('Backspace');
  await page.keyboard.press('Control+Space');
  // The list for `Sendr` stays up, and ignores clicks, until the one for `Send` arrives.
  const suggestions = page.locator(
    '.cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)',
  );
  await suggestions.getByRole('option', { name: 'Sender' }).click();
  await page.keyboard.type(' > 0');
  assert.match(await editor('spec.act').textContent(), /CALLER_ID +Sender > 0$/);
  await page.locator('.specs .cm-line').getByText('interface').hover();
  await page.getByText('The function that is called').waitFor();
});

test('a link carries the files to another browser, as text', async () => {
  await editor('spec.act').press('Control+End');
  await page.keyboard.insertText(' // <img src=x onerror=alert(1)>');
  await press('Share');
  const other = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await other.goto(await page.getByRole('textbox', { name: 'link' }).inputValue());
  const text = await other.getByRole('textbox', { name: 'spec.act' }).textContent();
  assert.match(text, 'Sender > 0 // <img src=x onerror=alert(1)>');
  assert.is(await other.locator('img[src=x]').count(), 0);
  await other.goto(other.url().slice(0, -10));
  await other.getByText('This link is damaged').waitFor();
  await other.close();
});

test('a proof can be stopped, and the next one, which needs Z3, is proved', async () => {
  await openFiles({
    'Spin.sol': 'contract Spin { function f() external pure { for (uint i; i < 1e9; i++) {} } }',
    'spin.act': 'behaviour f of Spin\ninterface f()\niff\n    VCallValue == 0\ngas\n    5\n',
  });
  await press('Prove');
  await page.getByText('Working on Spin.f').waitFor();
  await press('Stop');
  await outputHas('Stopped.');
  await openFiles(SQUARES);
  await press('Prove');
  await outputHas('Squares.gap');
  assert.equal(await verdictsAtLines(), ['proved']);
  assert.ok(served.includes('/site/z3-built.wasm'));
});

test('the bench rewrites a term and judges a new lemma, and a spec can be drafted', async () => {
  await openFiles({ 'C.sol': 'contract C { uint n; function set(uint x) external { n = x; } }' });
  await page.getByText('Lemma bench').click();
  await page.getByLabel('Term').fill('chop(a + b) < a');
  await page.getByLabel('Assuming').fill('#rangeUInt(256, a) and #rangeUInt(256, b)');
  await press('Rewrite');
  await page.locator('.rewrites').getByText('overflow').waitFor();
  await page.getByLabel('It equals').fill('false');
  await press('Add as a lemma');
  await outputHas('lemma-1');
  assert.match(await editor('lemmas.k').textContent(), /chop\(A \+ B\) < A => false.*refuted/);
  await press('Draft');
  await editor('draft.act').getByText('behaviour set of C').waitFor();
});

test('a lesson is done by keyboard, survives a reload, and is downloaded for marking', async () => {
  await page.getByRole('link', { name: 'From Solidity to Act' }).click();
  await page.getByRole('link', { name: 'Open 1.1' }).press('Enter');
  await page.locator('.cm-focused .blank').waitFor();
  await page.keyboard.insertText('_');
  await page.keyboard.press('Control+Enter');
  await outputHas('does not refute a faulty version');
  await page.keyboard.press('Backspace');
  await page.keyboard.insertText('Count + Count');
  await page.keyboard.press('Control+Enter');
  await outputHas('refutes 2 faulty versions');

  await page.reload();
  await editor('answer.act').getByText('Count => Count + Count').waitFor();
  assert.match(await page.getByRole('link', { name: 'From Solidity to Act' }).textContent(), '1/4');
  const [download] = await Promise.all([page.waitForEvent('download'), press('Download answers')]);
  const answers = unzipSync(readFileSync(await download.path()));
  assert.match(strFromU8(answers['1.1/answer.act']), 'Count + Count');
});

test('on a narrow screen nothing sticks out', async () => {
  await page.setViewportSize({ width: 380, height: 700 });
  assert.is(await page.evaluate(() => document.documentElement.scrollWidth), 380);
});

test('on a narrow screen the task is a press away, and the next lesson starts at its top', async () => {
  const isInView = async (name) => {
    const { y } = await page.getByRole('article').getByRole('heading', { name }).boundingBox();
    return y > -1 && y < 700;
  };
  await press('Back to the text');
  assert.ok(await isInView('Exercise 1.1'));
  await page.getByRole('link', { name: 'Counterexamples', exact: true }).click();
  assert.ok(await isInView('2. Counterexamples'));
});

test('the keys work at once in a project that the keyboard opened', async () => {
  await page.getByRole('link', { name: 'Your own contract' }).press('Enter');
  await editor('Token.sol').waitFor();
  await page.keyboard.press('Control+Enter');
  await outputHas('Token.batchTransfer');
});

test.run();
