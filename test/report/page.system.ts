// The report in a real browser.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { kact } from '../command.ts';
import { launchBrowser } from './browser.ts';
import { depotFolder, forgeFolder, LOOKALIKE } from './projects.ts';
import { CONTROLS, lineOf, MARKUP, tillFolder } from './till.ts';

const folder = tillFolder();
const urlIn = (place, file = 'kact-report.html') => pathToFileURL(join(place, file)).href;
const url = urlIn(folder);
const depot = depotFolder();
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

async function inDepot(name) {
  await page.goto(`${urlIn(depot)}#result=Depot.${name}`);
  await shown(`Depot.${name}`);
}

const textsOf = async (selector) =>
  (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());

test.before(async () => {
  assert.is(kact(['report', '--junit', 'junit.xml'], folder).status, 1);
  assert.is(kact(['report', '--jobs', '1'], depot).status, 1);
  browser = await launchBrowser();
});

test.before.each(async () => {
  page = await browser.newPage({ viewport: { width: 1400, height: 900 }, offline: true });
  troubles = [];
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('console', (message) => troubles.push(message.text()));
  page.on('request', (request) => request.isNavigationRequest() || troubles.push(request.url()));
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
  await page.goto(urlIn(folder, 'part.html'));
  assert.match(await textOf('.lead'), /Nothing was checked.*Till.pay.*shard 2 of 2/);
});

inPage('the banner names assumed conditions and a false lemma', async () => {
  await page.goto(urlIn(depot));
  assert.match(await textOf('.lead'), /if lines of 1 behaviour are assumed.*doubling.*refuted/);
  assert.match(await textOf('.sheet'), 'x < 10');
  await inDepot('steps');
  assert.match(await textOf('.verdict'), 'doubling is refuted');
});

inPage('a link names its result, also in another report', async () => {
  await pick('Till.pay');
  await page.goto(urlIn(depot) + new URL(page.url()).hash);
  assert.match(await textOf('.lead'), 'no result named Till.pay');
});

inPage('the overview and the result count the same paths', async () => {
  const count = async (selector) => /(\d+) paths/.exec(await textOf(selector))[1];
  const listed = await count('tr:has(a:text-is("Till.pay"))');
  await pick('Till.pay');
  assert.equal([await count('main header'), await count('.paths h3')], [listed, listed]);
  assert.is(await page.locator('.node:not([aria-expanded])').count(), Number(listed));
});

inPage('a sequence is replayed with the arguments that are listed', async () => {
  await inDepot('never-ships');
  const listed = (await textsOf('.verdict dd')).filter((text) => /^Depot\.\w+\(/.test(text));
  assert.is(listed.length, 5);
  assert.equal(
    await textsOf('.node code'),
    listed.map((call) => call.replace(/\w+: /g, '')),
  );
});

inPage('a call shows its sender, its arguments and the state after it, changes first', async () => {
  await inDepot('never-ships');
  await page.getByRole('treeitem').filter({ hasText: 'Depot.fill' }).click();
  const sender = /from (\w+)/.exec(await textOf('.now'))[1];
  assert.match(await textOf('.now'), 'Depot.fill(42)');
  assert.match(await textOf('.verdict'), `Depot.fill(amount: 42) from ${sender}`);
  assert.equal(await textsOf('.storage .values > div'), [
    `stock[${sender}] 42was 0`,
    `ghost filled[${sender}] 42was 0`,
    'stage 1',
  ]);
  assert.is(await page.locator('.storage .new').count(), 2);
});

inPage("an invariant's parts are a table of functions", async () => {
  await inDepot('never-ships');
  const rows = await textsOf('.parts tr');
  assert.ok(rows.some((row) => row.startsWith('proved open()')));
  assert.ok(rows.some((row) => row.startsWith('refuted ship()')));
});

inPage(
  'an unknown shows its goal in full, the advice, and the rules that nearly fired',
  async () => {
    await inDepot('steps');
    assert.match(
      await textOf('.verdict'),
      /goal sumTo\(n\).*next State the open goal.*fired .*nearly tail needs n > 99/,
    );
    const isCutOff = (selector) =>
      page.locator(selector).evaluate((box) => box.scrollHeight > box.clientHeight);
    assert.not.ok(await isCutOff('.now'));
    const advice = await page.getByText('State the open goal').boundingBox();
    const box = await page.locator('.verdict').boundingBox();
    assert.ok(advice.y + advice.height <= box.y + box.height);
  },
);

inPage('a string that looks like an address is shown as it is', async () => {
  await inDepot('label');
  assert.match(await textOf('.verdict'), `expected "0x1001" actual "${LOOKALIKE}"`);
});

inPage("a long path does not hide the file's name", async () => {
  await inDepot('label');
  assert.match(await textOf('.source h3'), /^Source Depot.sol:\d+ in contracts/);
});

inPage('a large number has one spelling, and chop is explained', async () => {
  await pick('Till.double');
  assert.match(await textOf('.verdict'), 'price: 2 ^ 255');
  await inDepot('twice');
  await page.keyboard.press('End');
  assert.match(await textOf('.now'), 'chop(x) is x modulo 2 ^ 256');
});

inPage("a test that uses forge-std opens at its own line, and not at the library's", async () => {
  const project = forgeFolder();
  const { stderr } = kact(['report', '--tests', '--jobs', '1'], project);
  assert.match(stderr, 'invariant_ tests are left out');
  await page.goto(urlIn(project));
  assert.match(await textOf('.lead'), 'invariant_ tests are left out');
  assert.not.match(await textOf('.coverage'), 'forge-std');
  await pick('JarTest.test_keeps');
  assert.match(await textOf('.source .current'), 'assertEq(jar.held(), amount)');
  await pick('JarTest.test_takes');
  assert.match(await textOf('.source .current'), 'require(amount != 77');
  assert.match(await textOf('.verdict'), /called at check\(amount\);.* jar.put\(amount\);/);
});

test.run();
