// How the report copes with a proof of 5,000 paths. Needs chromium on PATH.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { folderWith, kact } from '../test/command.ts';
import { launchBrowser } from '../test/report/browser.ts';

const CASES = [5, 5, 5, 5, 2, 2, 2];
const PRESSES = 100;

// Each path leaves memory at another size, so none can be merged.
const switches = CASES.map((count, i) => {
  const weight = 32 * CASES.slice(0, i).reduce((product, earlier) => product * earlier, 1);
  const arms = Array.from({ length: count - 1 }, (_, arm) => `if (x${i} == ${arm}) grow(${weight * (arm + 1)});`);
  return `        ${arms.join('\n        else ')}`;
});
const signature = `route(${CASES.map((_, i) => `uint256 x${i}`).join(', ')})`;
const folder = folderWith({
  'Maze.sol': `pragma solidity ^0.8.0;
contract Maze {
    function grow(uint256 size) private pure { assembly { mstore(0x40, add(mload(0x40), size)) } }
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

const run = (...args: string[]) => kact([...args, '--no-cache', '--no-coverage', '--timeout', '600'], folder);
const [{ verdict, paths }] = JSON.parse(run('prove', '--json').stdout).results;
const file = join(folder, 'kact-report.html');
console.log(`${verdict}, ${paths} paths`);
console.log(`kact prove: ${await milliseconds(() => run('prove'))} ms`);
console.log(`kact report: ${await milliseconds(() => run('report'))} ms, ${Math.round(statSync(file).size / 1000)} kB`);

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
console.log(`open the proof: ${await milliseconds(() => page.goto(`${pathToFileURL(file).href}#result/0`).then(() => page.waitForSelector('.now h2')))} ms`);
for (const key of ['ArrowRight', 'o', 'ArrowDown', 'PageDown', 'x']) {
  // Reading a height makes the browser lay the page out, so that is counted too.
  const times = await page.evaluate(`Array.from({ length: ${PRESSES} }, () => {
    const started = performance.now();
    document.body.dispatchEvent(new KeyboardEvent('keydown', { key: '${key}', bubbles: true }));
    return document.body.offsetHeight && performance.now() - started;
  })`) as number[];
  times.sort((a, b) => a - b);
  console.log(`${key}: median ${times[PRESSES / 2].toFixed(1)} ms, slowest ${times[PRESSES - 1].toFixed(1)} ms`);
}
await browser.close();
