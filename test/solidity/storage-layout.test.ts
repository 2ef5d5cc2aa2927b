import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { textOf } from '../../src/base/span.ts';
import { descendants } from '../../src/contract/ast.ts';
import { fromLegacyAst } from '../../src/contract/legacy-ast.ts';
import { contractsOf } from '../../src/project/solc/build-contracts.ts';
import { readSolcOutput, storedDatum } from '../../src/project/solc/build.ts';
import { solcOutput } from '../project/workspace.ts';

const COMMON = `
  contract Root { uint8 a; bool b; }
  contract Left is Root { int48 c; address d; }
  contract Right is Root { bytes3 e; uint constant N = 5; }
  contract Shapes is Left, Right {
    enum Colour { Red, Green }
    struct Pair { uint128 x; uint136 y; Colour colour; }
    struct Tree { uint8 size; Tree[] children; mapping(string => Forest) near; }
    struct Forest { Tree[2] trees; bool wet; }
    Colour colour; Pair pair; uint8 afterPair; uint24[N * 5] packed; uint8 afterArray; Pair[3][2] grid; uint136[3] halves;
    mapping(address => mapping(int8 => Pair[])) nested; Tree tree; Forest forest; string text; bytes blob; Root other;
    function(uint) internal returns (uint) inner; function() external outer; bytes32[][2] lists; bytes1 last;
    modifier ok(uint n) { require(n > 0); _; }
    function sum(uint n) public ok(n) returns (uint s) {
      for (uint i = 0; i < n; i++) s += i;
      for (; ; n--) { if (n == 0) break; else last = n > 1 ? bytes1(0) : last; }
      while (s > 9) s = pair.x / 2;
      return s;
    }
  }`;
const NEW = `${COMMON}
  type Price is int96;
  contract Modern is Shapes layout at 2**64 + 1 {
    Price price; uint immutable fixedOnce = 1; uint8 transient lock; Price transient pending; mapping(Price => Price) prices;
  }`;

function contractsIn(output, text) {
  const context = { origin: 'test', fileOf: (path) => ({ path, text }), isOwn: () => true };
  return contractsOf(readSolcOutput(storedDatum(output, 'test')), context);
}

/** Types are cyclic, so they are compared to a depth. */
function unfolded(value, depth = 12) {
  if (typeof value !== 'object') return value;
  return depth === 0
    ? '...'
    : Object.fromEntries(
        Object.entries(value).map(([key, item]) => [key, unfolded(item, depth - 1)]),
      );
}

function without(output, ...keys) {
  return JSON.parse(
    JSON.stringify(output, (key, value) => (keys.includes(key) ? undefined : value)),
  );
}

test("the layout from the AST is solc's own", async () => {
  const { output } = await solcOutput(
    (await import('solc/package.json', { with: { type: 'json' } })).default.version,
    {
      'A.sol': NEW,
    },
  );
  const [bySolc, byAst] = [output, without(output, 'storageLayout')].map((one, position) => {
    // The AST has a field of the same name for `layout at`.
    return contractsIn(position === 0 ? one : { ...one, sources: output.sources }, NEW);
  });
  assert.equal(
    byAst.map(({ storage }) => unfolded(storage)),
    bySolc.map(({ storage }) => unfolded(storage)),
  );
  const modern = byAst.find(({ name }) => name === 'Modern');
  assert.is(modern.storage[0].slot, 2n ** 64n + 1n);
  assert.equal(modern.storage.at(-1).type, {
    kind: 'mapping',
    key: { kind: 'int', bits: 96 },
    value: { kind: 'int', bits: 96 },
  });
  assert.equal(
    modern.transientStorage.map(({ name, slot, offset }) => [name, slot, offset]),
    [
      ['lock', 0n, 0],
      ['pending', 0n, 1],
    ],
  );
  assert.is(textOf(modern.storage[1].span), 'bool b');
});

test('a legacy AST gives the same layout and the same tree', async () => {
  const { output } = await solcOutput('0.5.16', { 'A.sol': COMMON });
  const [bySolc, byLegacy] = [output, without(output, 'storageLayout', 'ast')].map((one) =>
    contractsIn(one, COMMON),
  );
  assert.equal(
    byLegacy.map(({ storage }) => unfolded(storage)),
    bySolc.map(({ storage }) => unfolded(storage)),
  );

  const edges = (tree) =>
    [...descendants(tree)]
      .flatMap((node) =>
        Object.entries(node).flatMap(([field, value]) =>
          [value]
            .flat()
            .filter((child) => child?.nodeType)
            .map((child) => `${node.id}.${field} ${child.nodeType} ${child.src}`),
        ),
      )
      .sort((a, b) => a.localeCompare(b));
  const { ast, legacyAST } = output.sources['A.sol'];
  assert.equal(edges(fromLegacyAst(legacyAST)), edges(ast));
});

test('without the AST of a base there is no layout, rather than a shifted one', async () => {
  const { output } = await solcOutput('0.4.24', {
    'A.sol': 'import "B.sol"; contract A is B { uint a; }',
    'B.sol': 'contract B { uint b; }',
  });
  assert.equal(
    contractsIn(output, '')[0].storage.map(({ slot }) => slot),
    [0n, 1n],
  );
  delete output.sources['B.sol'];
  assert.is(contractsIn(output, '')[0].storage, undefined);
});

test.run();
