// How the report copes with a proof of 5,000 paths. Needs chromium on PATH.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { folderWith, kact } from '../test/command.ts';
import { launchBrowser } from '../test/report/browser.ts';

const CASES = [5, 5, 5, 5, 2, 2, 2];
const PRESSES = 20;

// Each path leaves memory at another size, so none can be merged.
const switches = CASES.map((count, i) => {
  const weight = 32 * CASES.slice(0, i).reduce((product, earlier) => product * earlier, 1);
  const arms = Array.from(
    { length: count - 1 },
    (_, arm) =>
      `if (x${i} == ${arm}) assembly { mstore(0x40, add(mload(0x40), ${weight * (arm + 1)})) }`,
  );
  return `        ${arms.join('\n        else ')}`;
});
const signature = `route(${CASES.map((_, i) => `uint256 x${i}`).join(', ')})`;
const folder = folderWith({
  'Maze.sol': `pragma solidity ^0.8.0;
contract Maze {
    function ${signature} external payable {
${switches.join('\n')}
    }
}`,
  'maze.act': `behaviour route of Maze\ninterface ${signature}\n`,
});

async function milliseconds(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return Math.round(performance.now() - started);
}

const run = (...args: string[]) =>
  kact([...args, '--no-cache', '--no-coverage', '--jobs', '1', '--timeout', '600'], folder);
const [{ verdict, paths }] = JSON.parse(run('prove', '--json').stdout).results;
const file = join(folder, 'kact-report.html');
console.log(`${verdict}, ${paths} paths`);
console.log(`kact prove: ${await milliseconds(() => run('prove'))} ms`);
console.log(
  `kact report: ${await milliseconds(() => run('report'))} ms, ${Math.round(statSync(file).size / 1000)} kB`,
);

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
const devtools = await page.context().newCDPSession(page);
await devtools.send('Performance.enable');

/**
 * The CPU time of the page's thread, for script, layout and painting alike. Other work on the
 * machine does not count.
 */
async function pageMilliseconds(work: () => Promise<unknown>): Promise<number> {
  const spent = async () =>
    1000 *
    (await devtools.send('Performance.getMetrics')).metrics.find(
      ({ name }) => name === 'ThreadTime',
    )!.value;
  const before = await spent();
  await work();
  return (await spent()) - before;
}

await page.goto(pathToFileURL(file).href);
const opening = await pageMilliseconds(() =>
  page.keyboard.press(']').then(() => page.waitForSelector('.now h2')),
);
console.log(`open the proof: ${Math.round(opening)} ms of CPU`);
for (const key of ['ArrowRight', 'ArrowDown', 'PageDown', 'x']) {
  const total = await pageMilliseconds(async () => {
    for (let i = 0; i < PRESSES; i++) await page.keyboard.press(key);
  });
  console.log(`${key}: ${(total / PRESSES).toFixed(1)} ms of CPU a press`);
}
await browser.close();
