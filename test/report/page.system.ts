// The report in a real browser.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { kact } from '../command.ts';
import { launchBrowser } from './browser.ts';
import { CONTROLS, lineOf, MARKUP, tillFolder } from './till.ts';

const folder = tillFolder();
const url = pathToFileURL(join(folder, 'kact-report.html')).href;
let browser;
let page;
let troubles;

const textOf = async (selector) =>
  (await page.locator(selector).first().innerText()).replace(/\s+/g, ' ').trim();
const sourceLine = async () =>
  Number(await page.locator('.source .current').getAttribute('data-line'));
const shown = (name) => page.locator(`main:has(h1:text-is("${name}")) .now h2`).waitFor();

async function pick(name) {
  await page.locator('nav').getByTitle(`${name} is`).click();
  await shown(name);
}

test.before(async () => {
  assert.is(kact(['report', '--junit', 'junit.xml'], folder).status, 1);
  browser = await launchBrowser();
});

test.before.each(async () => {
  page = await browser.newPage({ viewport: { width: 1400, height: 900 }, offline: true });
  troubles = [];
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('console', (message) => troubles.push(message.text()));
  page.on(
    'request',
    (request) => request.url().split('#')[0] === url || troubles.push(request.url()),
  );
  await page.goto(url);
});

test.after(() => browser.close());

/** The page must also have thrown nothing, logged nothing and asked for nothing. */
const inPage = (name, check) =>
  test(name, async () => {
    await check();
    assert.equal(troubles, []);
    await page.close();
  });

inPage('the overview leads to the first failure, which opens where it goes wrong', async () => {
  assert.match(await textOf('.top'), '3 proved 3 refuted 1 bounded');
  assert.match(await textOf('.sheet'), 'Keccak is injective');
  await page.locator('.lead a').click();
  await shown('Till.double');
  assert.equal(
    [
      await sourceLine(),
      (await page.locator('.source mark').allTextContents()).join(''),
      await textOf('.now h2'),
      await textOf('.stack dd'),
    ],
    [lineOf('price * 2'), 'price * 2', 'opcode MUL', '0'],
  );
  await page.getByLabel('previous opcode').click();
  assert.is(await textOf('.stack dd'), '2 ^ 255');
  await page.getByLabel('next line').click();
  await page.getByLabel('next line').click();
  assert.is(await sourceLine(), lineOf('= total'));
  assert.match(await textOf('.storage .values'), /^credit\[0x\w+\] 0$/);
});

inPage('a node of the tree can be picked, and shows its path condition', async () => {
  await pick('Till.pay');
  await page.getByRole('treeitem').filter({ hasText: 'Panic(17)' }).click();
  assert.is(await textOf('.conditions dd'), 'amount > Credit');
  await page.getByLabel('find in the tree').fill('closed');
  await page.keyboard.press('Enter');
  assert.is(await textOf('[aria-selected=true]'), 'isOpen == 0 reverts with Error("closed")');
});

inPage('the keyboard alone reaches a result, a node and a value', async () => {
  await page.keyboard.press('/');
  await page.keyboard.type('pay\n');
  await shown('Till.pay');
  for (const key of ['ArrowDown', 'ArrowDown', 'ArrowDown', 'x', 'End'])
    await page.keyboard.press(key);
  assert.is(await textOf('[aria-selected=true]'), 'amount <= Credit succeeds');
  assert.match(await textOf('.storage .values'), 'credit[CALLER_ID] Credit - amount');
  await page.keyboard.press('ArrowLeft');
  assert.match(await textOf('.now h2'), 'goal holds');
  for (const key of ['Home', 'z']) await page.keyboard.press(key);
  assert.is(await page.getByRole('treeitem').count(), 1);
});

inPage('coverage marks each line, and links to the results that run it', async () => {
  await page.locator('.coverage a').click();
  const line = (text) => page.locator(`[data-line="${lineOf(text)}"]`);
  assert.equal(
    await Promise.all(
      ['-= amount', 'price * 2', 'return 1'].map((text) => line(text).getAttribute('class')),
    ),
    ['line good', 'line open', 'line bad'],
  );
  await line('-= amount').click();
  assert.match(await textOf('.runners'), 'Till.pay');
});

inPage('it follows the dark or light setting, and can be switched', async () => {
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  assert.is.not(await background(), light);
  await page.keyboard.press('t');
  assert.is(await background(), light);
});

inPage('markup in a file name, a comment or a revert string stays text', async () => {
  await pick("Till.won't-refuse");
  for (const part of ['.source .code', '.spec .code', '.verdict'])
    assert.match(await textOf(part), MARKUP);
  assert.match(await textOf('.spec h3'), '<b>&"till"\\x07.act');
  assert.not.match(await textOf('main'), CONTROLS);
  assert.is(await page.locator('img, main b').count(), 0);
  const xml = readFileSync(join(folder, 'junit.xml'), 'utf8');
  const failures = await page.evaluate(
    (text) =>
      [
        ...new DOMParser()
          .parseFromString(text, 'text/xml')
          .querySelectorAll('failure, parsererror'),
      ].map((node) => node.textContent),
    xml,
  );
  assert.is(failures.length, 3);
  assert.match(failures[1], MARKUP);
});

inPage('a reload and Back keep the result, the step, the filter and the theme', async () => {
  await page.keyboard.press('t');
  await page.getByLabel('filter the results').fill('pay');
  assert.is(await page.locator('[data-result]:visible').count(), 1);
  await pick('Till.pay');
  await page.locator('.source .code').click();
  const inView = () => Promise.all(['.counter', '.now h2', '[aria-selected=true]'].map(textOf));
  const first = await inView();
  for (const key of ['ArrowRight', 'ArrowRight', 'o']) await page.keyboard.press(key);
  const stepped = await inView();
  assert.not.equal(stepped, first);
  await page.waitForTimeout(300);
  assert.match(page.url(), /result=Till.pay.*step=/);
  await page.locator('.top a').click();
  await page.locator('.lead').waitFor();
  await page.goBack();
  await shown('Till.pay');
  assert.equal(await inView(), stepped);
  await page.reload();
  await shown('Till.pay');
  assert.equal(await inView(), stepped);
  assert.is(await page.getByLabel('filter the results').inputValue(), 'pay');
  assert.is(await page.locator('html').getAttribute('data-theme'), 'dark');
});

inPage('a source position is a link to its line', async () => {
  await pick('Till.double');
  await page.locator('.verdict a').last().click();
  assert.match(await textOf('.file .current'), 'price * 2');
});

inPage('a narrow screen shows the controls and the current line together', async () => {
  await pick('Till.double');
  for (const width of [390, 860]) {
    await page.setViewportSize({ width, height: 700 });
    await page.locator('.spec').scrollIntoViewIfNeeded();
    const { y, height } = await page.locator('.controls').boundingBox();
    assert.ok(y >= 0 && y + height <= 700);
    assert.match(await textOf('.controls'), 'price * 2');
  }
});

inPage('the banner says what a run left out', async () => {
  kact(['report', '--only', 'Till.pay', '--shard', '2/2', '--out', 'part.html'], folder);
  const part = await browser.newPage();
  await part.goto(pathToFileURL(join(folder, 'part.html')).href);
  assert.match(
    await part.locator('.lead').textContent(),
    /Nothing was checked.*Till.pay.*shard 2 of 2/,
  );
});

test.run();
