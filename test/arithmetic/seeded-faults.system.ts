// Each function of act-specs/fixed-point-math, with a fault put into its library, is refuted.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { kactJson, ROOT } from '../command.ts';

const OPENZEPPELIN = '@openzeppelin/contracts/utils/math/Math.sol';
const SOLADY = 'solady/src/utils/FixedPointMathLib.sol';
const LIB_BIT = 'solady/src/utils/LibBit.sol';
const SOLMATE = 'solmate/src/utils/FixedPointMathLib.sol';
const SQUARE_STEP = 'z := shr(1, add(z, div(x, z)))';

/** A file, a function in it, a text in that, and what replaces the first of it. */
const FAULTS = {
  'a round too few': [
    [OPENZEPPELIN, 'mulDiv', 'inverse *= 2 - denominator * inverse;', ''],
    [OPENZEPPELIN, 'sqrt', 'xn = (xn + a / xn) >> 1;', ''],
    [OPENZEPPELIN, 'log2', '> 0xff) << 3', '> 0xffff) << 3'],
    [OPENZEPPELIN, 'log10', 'value /= 10 ** 2;', ''],
    [SOLADY, 'fullMulDiv', 'inv := mul(inv, sub(2, mul(d, inv)))', ''],
    [SOLADY, 'sqrt', SQUARE_STEP, ''],
    [SOLADY, 'cbrt', 'z := div(add(add(div(x, mul(z, z)), z), z), 3)', ''],
    [SOLADY, 'log2', 'r := or(r, shl(3, lt(0xff, shr(r, x))))', ''],
    [LIB_BIT, 'popCount', 'add(x, shr(4, x))', 'x'],
    [LIB_BIT, 'ffs', 'x := and(x, add(not(x), 1))', ''],
    [SOLMATE, 'sqrt', SQUARE_STEP, ''],
  ],
  'a wrong constant': [
    [OPENZEPPELIN, 'mulDiv', '(3 * denominator) ^ 2', '(3 * denominator) ^ 6'],
    [OPENZEPPELIN, 'sqrt', '(3 * xn) >> 1', '(7 * xn) >> 1'],
    [OPENZEPPELIN, 'log2', '0x00000101020202020303', '0x00000101020202030303'],
    [OPENZEPPELIN, 'log10', 'value >= 10 ** 32', 'value > 10 ** 32'],
    [OPENZEPPELIN, 'average', '(a ^ b) / 2', '(a ^ b) / 4'],
    [SOLADY, 'fullMulDiv', 'div(sub(0, t), t), 1)', 'div(sub(0, t), t), 2)'],
    [SOLADY, 'sqrt', 'z := 181', 'z := 81'],
    [SOLADY, 'cbrt', 'xor(7, mod', 'xor(3, mod'],
    [SOLADY, 'log2', 'lt(0xffff,', 'lt(0xfffe,'],
    [LIB_BIT, 'popCount', 'shl(8, isMax)', 'shl(7, isMax)'],
    [LIB_BIT, 'ffs', '0xd76453e0', '0xd76453e1'],
    [SOLMATE, 'sqrt', 'z := 181', 'z := 1810'],
  ],
  'a wrong rounding': [
    [OPENZEPPELIN, 'mulDiv', 'gt(remainder, low)', '0'],
    [OPENZEPPELIN, 'sqrt', 'xn > a / xn', 'false'],
    [OPENZEPPELIN, 'average', '(a ^ b) / 2', '((a ^ b) + 1) / 2'],
    [SOLADY, 'fullMulDivUp', 'if mulmod(x, y, d)', 'if gt(mulmod(x, y, d), 1)'],
    [SOLADY, 'sqrt', 'lt(div(x, z), z)', '0'],
    [SOLADY, 'cbrt', 'lt(div(x, mul(z, z)), z)', '0'],
    [SOLMATE, 'sqrt', 'lt(div(x, z), z)', 'gt(div(x, z), z)'],
  ],
  'a lost carry': [[OPENZEPPELIN, 'mul512', 'lt(mm, low)', '0']],
};

function resultOf(file, name) {
  const contract = { [OPENZEPPELIN]: 'OpenZeppelin', [SOLMATE]: 'Solmate' }[file] ?? 'Solady';
  return `${contract}Math.${name === 'mulDiv' ? 'mulDivDown' : name}`;
}

for (const [kind, faults] of Object.entries(FAULTS)) {
  test(`${kind} is refuted`, () => {
    const project = mkdtempSync(join(tmpdir(), 'kact-faults-'));
    cpSync(join(ROOT, 'act-specs/fixed-point-math'), project, { recursive: true });
    for (const folder of ['@openzeppelin/contracts/utils', 'solady/src/utils', 'solmate/src/utils'])
      cpSync(join(ROOT, 'node_modules', folder), join(project, 'node_modules', folder), {
        recursive: true,
      });
    for (const [file, name, right, wrong] of faults) {
      const path = join(project, 'node_modules', file);
      const text = readFileSync(path, 'utf8');
      const start = text.indexOf(`function ${name}(`);
      assert.ok(text.includes(right, start), right);
      writeFileSync(path, text.slice(0, start) + text.slice(start).replace(right, wrong));
    }
    const names = faults.map(([file, name]) => resultOf(file, name));
    const { results } = kactJson(
      ['prove', ...names.flatMap((name) => ['--only', name]), '--no-coverage', '--timeout', '120'],
      project,
    );
    rmSync(project, { recursive: true });
    assert.equal(
      results.map(({ name, verdict }) => `${name} ${verdict}`).sort(),
      names.map((name) => `${name} refuted`).sort(),
    );
  });
}

test.run();
