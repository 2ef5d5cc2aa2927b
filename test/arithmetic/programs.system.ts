// Arithmetic as compiled code does it. Each true test has a false twin.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson, ROOT } from '../command.ts';
import { expectationsIn, resultsIn } from '../foundry/run-tests.ts';

const SOLADY = readFileSync(
  join(ROOT, 'node_modules/solady/src/utils/FixedPointMathLib.sol'),
  'utf8',
);

const SOURCE = `pragma solidity ^0.8.20;
contract Arithmetic {
    function power(uint b, uint e, uint m) internal view returns (uint) {
        (, bytes memory out) = address(5).staticcall(abi.encode(32, 32, 32, b, e, m));
        return abi.decode(out, (uint));
    }
    // expect: proved
    function test_cube(uint b, uint m) public view { if (m > 0) assert(power(b, 3, m) == mulmod(b, mulmod(b, b, m), m)); }
    // expect: proved
    function test_reduced(uint b, uint e, uint m) public view { assert(m == 0 || power(b, e, m) < m); }
    // expect: refuted
    function test_reducedByZero(uint b, uint e, uint m) public view { assert(power(b, e, m) < m); }

    function reversed(uint64 v, uint64 mask) internal pure returns (uint64) {
        v = ((v >> 1) & mask) | ((v & mask) << 1);
        return (v >> 32) | (v << 32);
    }
    // expect: proved
    function test_twice(uint64 v) public pure { assert(reversed(reversed(v, 0x5555555555555555), 0x5555555555555555) == v); }
    // expect: refuted
    function test_twiceLosingBits(uint64 v) public pure { assert(reversed(reversed(v, 0x5555555555555555), 0x5555555155555555) == v); }

    // expect: proved
    function test_cleared(uint flags, uint8 n) public pure { assert((flags & ~(1 << n)) & (1 << n) == 0); }
    // expect: refuted
    function test_setBeyondTheWord(uint flags, uint16 n) public pure { assert((flags | 1 << n) >> n & 1 == 1); }

    function inverse(uint d, uint rounds) internal pure returns (uint v) {
        unchecked { v = 2 - d; uint e = 1 - d; for (uint i; i < rounds; i++) { e *= e; v *= 1 + e; } }
    }
    // expect: proved
    function test_inverse(uint d) public pure { unchecked { assert((d | 1) * inverse(d | 1, 7) == 1); } }
    // expect: refuted
    function test_shortInverse(uint d) public pure { unchecked { assert((d | 1) * inverse(d | 1, 6) == 1); } }

    function root(uint x, uint rounds) internal pure returns (uint r) {
        uint bits;
        for (uint s = 128; s > 1; s /= 2) assembly { bits := add(bits, mul(s, gt(shr(add(bits, s), x), 0))) }
        r = 1 << (bits / 2);
        unchecked { for (uint i; i < rounds; i++) r = (r + x / r) >> 1; }
        return r < x / r ? r : x / r;
    }
    // expect: proved
    function test_root(uint x) public pure { if (x > 0) { uint r = root(x, 7); assert(r * r <= x && x - r * r <= 2 * r); } }
    // expect: refuted
    function test_shortRoot(uint x) public pure { if (x > 0) { uint r = root(x, 6); assert(r * r <= x && x - r * r <= 2 * r); } }

    function up(uint n, uint d) internal pure returns (uint q) { q = n / d; if (n % d != 0) q++; }
    function next(uint p, uint t, uint k, uint paid, uint spare) internal pure returns (uint) {
        if (t == 0 || t >= p || paid >= up(up(k * (p - t), p), t) + spare) return t;
        return up(k * p, k + paid * p);
    }
    // expect: proved
    function test_staysAbove(uint64 p, uint64 t, uint64 k, uint64 paid) public pure { assert(next(p, t, k, paid, 0) >= t); }
    // expect: refuted
    function test_overpaidStaysAbove(uint64 p, uint64 t, uint64 k, uint64 paid) public pure { if (k > 0) assert(next(p, t, k, paid, 1) >= t); }

    function high(uint a, uint b, uint borrow) internal pure returns (uint h) {
        unchecked { uint folded = mulmod(a, b, type(uint).max); h = folded - a * b; if (folded < a * b) h -= borrow; }
    }
    // expect: proved
    function test_borrow(uint a, uint b) public pure { if (a > 0) assert((high(a, b, 1) == 0) == (b <= type(uint).max / a)); }
    // expect: refuted
    function test_noBorrow(uint a, uint b) public pure { assert(high(a, b, 0) == high(a, b, 1)); }

    function survivesPacking(bytes memory data) internal pure returns (bool) {
        bytes32 word = bytes32(data) | bytes32(data.length);
        bytes memory back = abi.encode(word);
        assembly { mstore(back, and(word, 0xff)) }
        return keccak256(back) == keccak256(data);
    }
    // expect: proved
    function test_packed(bytes memory data) public pure { if (data.length < 32) assert(survivesPacking(data)); }
    // expect: refuted
    function test_packedFull(bytes memory data) public pure { if (data.length <= 32) assert(survivesPacking(data)); }

    function draw(uint seed, uint n) internal pure returns (uint r) {
        r = uint(keccak256(abi.encode(seed, n)));
        uint y = mulmod(r, r, 2 ** 127 - 1);
        if (y & 0xf0 == 0) return 7;
        if (y & 1 == 0) return r & 0xfe;
        return y & 2 == 0 ? uint64(r) >> (y >> 8 & 63) : uint64(~r);
    }
    // expect: proved
    function test_drawn(uint seed) public pure { uint d = draw(seed, 0) + 1; assert(draw(seed, 1) * draw(seed, 2) % d < d); }
    // expect: refuted
    function test_drawnTwice(uint seed) public pure { assert(draw(seed, 0) == draw(seed, 1)); }
    // expect: proved
    function test_drawnEven(uint seed) public pure { uint r = uint(keccak256(abi.encode(seed))); assert((r & 1 == 0 ? r & 0xf0 : r & 0xe) % 2 == 0); }
}`;

test('powers, swaps, flags, inverses, roots, roundings and draws are decided', async () => {
  const results = await resultsIn(folderWith({ 'Arithmetic.t.sol': SOURCE }));
  const verdicts = Object.entries(results).map(([name, { verdict }]) => [name, verdict]);
  assert.equal(Object.fromEntries(verdicts), expectationsIn(SOURCE));
});

test('a caller of a 512-bit division has as many paths as one of a plain division', () => {
  const project = folderWith({
    'Math.sol': SOLADY,
    'Pool.sol': `pragma solidity ^0.8.20;
      import {FixedPointMathLib as M} from "./Math.sol";
      contract Pool {
        function thrice(uint a, uint b, uint d) external pure returns (uint) {
          return M.fullMulDiv(M.fullMulDiv(M.fullMulDiv(a, b, d), b, d), b, d);
        }
      }`,
    'pool.act': `behaviour thrice of Pool
interface thrice(uint256 a, uint256 b, uint256 d)
iff in range uint256
    a * b / d
    a * b / d * b / d
    a * b / d * b / d * b / d
iff
    VCallValue == 0
if
    d > 0
returns a * b / d * b / d * b / d`,
  });
  const [{ verdict, paths }] = kactJson(['prove', project, '--no-coverage']).results;
  assert.is(verdict, 'proved');
  assert.ok(paths < 8, `${paths}`);
});

test('a 512-bit division of a difference is a quotient, whichever sign the product is given', () => {
  const shares = ['a * (b - c) / d', 'a * (c - b) / d', 'a * (b - c) / b', 'a * (c - b) / 2 ^ 96'];
  const functions = shares.map((share, i) => {
    const operands = share.replace(' * ', ', ').replace(' / ', ', ').replace('^', '**');
    return `function f${i}(uint a, uint b, uint c, uint d) external pure returns (uint) { return Math.fullMulDiv(${operands}); }`;
  });
  const properties = shares.map(
    (share, i) => `property p${i} of Pool
for all
${['a', 'b', 'c', 'd'].map((name) => `    ${name} : uint256`).join('\n')}
steps
    r := call f${i}(a, b, c, d)
    assert r == ${share}`,
  );
  const project = folderWith({
    'Pool.sol': `pragma solidity ^0.8.20;
      import {FixedPointMathLib as Math} from "./Math.sol";
      contract Pool { ${functions.join('\n')} }`,
    'Math.sol': SOLADY,
    'pool.act': properties.join('\n\n'),
  });
  const { results } = kactJson(['prove', project, '--no-coverage']);
  assert.equal(
    results.map(({ verdict }) => verdict),
    shares.map(() => 'proved'),
  );
});

test.run();
