import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact, kactJson } from '../command.ts';

const JAR = `pragma solidity ^0.8.0;
contract Jar {
    uint128 low;
    uint128 high;
    uint256 total;
    function fill(uint128 x) external { low = x; if (x > 9) total = x; }
    function peek() external view returns (uint256) { return total; }
    function ping(address to) external view { (bool ok,) = to.staticcall(""); ok; }
}
contract Wide {
    function count(uint256 flags) external pure returns (uint256 n) {
${Array.from({ length: 20 }, (_, i) => `        if (flags & ${2 ** i} != 0) n += ${i + 1};`).join('\n')}
    }
}`;
const FILL = `behaviour fill of Jar
interface fill(uint128 x)
storage
    low |-> Low => x
    total |-> Total => (if x > 9 then x else Total)
iff
    VCallValue == 0
`;
/** Coverage gets a share of the time limit. */
const PATIENT = ['prove', '--timeout', '3600'];
const project = (spec) => folderWith({ 'Jar.sol': JAR, 'jar.act': spec });

test('claims are printed in K notation, with slots, ranges and both claims', () => {
  const { status, stdout } = kact(['claims'], project(FILL));
  assert.is(status, 0);
  for (const part of [
    'claim [Jar_fill_pass]:',
    '#abiCallData("fill", #uint128(x))',
    '#field(0, 0, 16) |-> (Low => x)  // low',
    '1 |-> (Total => #if x <=Int 9 #then Total #else x #fi)',
    'requires #rangeUInt(128, x)',
    'claim [Jar_fill_fail]:',
    'andBool VCallValue =/=Int 0',
  ])
    assert.ok(stdout.includes(part), `${part} is not in\n${stdout}`);
});

test('an invariant has a claim for the constructor and for each way in', () => {
  const [{ claims }] = kactJson(
    ['claims'],
    project('invariant low of Jar\nholds\n    high == 0\n'),
  ).results;
  assert.equal(
    claims.map(({ name }) => name.replace('Jar_low_', '')),
    ['constructor', 'outside', 'fill(uint128)', 'peek()', 'ping(address)', 'fallback'],
  );
  assert.match(
    claims[2].text,
    /#selector\("fill\(uint128\)"\).*requires #holds\(Before, high == 0\)\n ensures #holds\(\?After, high == 0\)/s,
  );
});

test('a gas formula proves when pasted, and not when it is off by one', () => {
  const [{ gas }] = kactJson(['gas'], project(FILL)).results;
  assert.match(gas, /^#if x <= 9 #then\n.*Low/s);
  const verdictWith = (cost) =>
    kactJson(['prove'], project(`${FILL}gas\n${cost.replace(/^/gm, '    ')}\n`)).results[0].verdict;
  assert.equal([verdictWith(gas), verdictWith(`${gas} + 1`)], ['proved', 'refuted']);
});

test('a cost that depends on unknown code has no formula', () => {
  const {
    status,
    results: [{ verdict, gas }],
  } = kactJson(
    ['gas'],
    project('behaviour ping of Jar\ninterface ping(address to)\niff\n    VCallValue == 0\n'),
  );
  assert.equal([status, verdict, gas], [3, 'unknown', undefined]);
});

test('coverage names what no behaviour speaks of, and does not change the exit status', () => {
  const cases = `${FILL}if\n    x < 5\n\n${FILL.replace('fill of', 'fill-more of')}if\n    x > 5\n`;
  const {
    status,
    results,
    coverage: [coverage],
  } = kactJson(PATIENT, project(cases));
  assert.equal([status, results.length], [0, 2]);
  assert.equal(coverage.functionsWithoutBehaviour, ['peek()', 'ping(address)']);
  assert.equal(
    coverage.uncoveredInputs.map(({ example }) => example.calls[0].call),
    ['Jar.fill(x: 5)'],
  );
  assert.is(coverage.unknownSelectorsRevert.verdict, 'proved');
  assert.equal(
    kactJson(PATIENT, project(cases.replace('x > 5', 'x >= 5'))).coverage[0].uncoveredInputs,
    [],
  );
});

test('coverage sees a case in a name before the arrow that is given, repeated or narrowed', () => {
  const peek = (name, lines) =>
    `behaviour peek of ${name}\ninterface peek()\niff\n    VCallValue == 0\nreturns _\nstorage\n${lines}\n`;
  const specs = {
    Given: '    total |-> TIME',
    Repeated: '    total |-> T\n    low |-> T',
    Narrowed: '    total |-> T\nfor all\n    T : uint8',
  };
  const source = `pragma solidity ^0.8.0;\n${Object.keys(specs)
    .map(
      (name) =>
        `contract ${name} { uint128 low; uint256 total; function peek() external view returns (uint256) { return total; } }`,
    )
    .join('\n')}`;
  const { coverage } = kactJson(
    PATIENT,
    folderWith({
      'Jars.sol': source,
      'jars.act': Object.entries(specs)
        .map(([name, lines]) => peek(name, lines))
        .join(''),
    }),
  );
  assert.equal(
    coverage.map(({ uncoveredInputs }) =>
      uncoveredInputs.map(({ example }) => example !== undefined),
    ),
    [[true], [true], [true]],
  );
});

test('independent branches are merged, and a fault on one path in a million is still found', () => {
  const spec = (name, condition) =>
    `behaviour ${name} of Wide\ninterface count(uint256 flags)\niff\n    VCallValue == 0\nreturns N\nsuch that\n    ${condition}\n`;
  const { results } = kactJson(
    ['prove'],
    project(`${spec('most', 'N <= 210')}\n${spec('almost', 'N =/= 209')}`),
  );
  assert.equal(
    results.map(({ verdict }) => verdict),
    ['proved', 'refuted'],
  );
  assert.ok(results[0].paths < 30);
});

test('a spec as Windows saves it, in Markdown, has the same verdict', () => {
  const markdown =
    `\ufeff# Jar é\n\n\`\`\`act\n${FILL.replaceAll('    ', '\t').replace('behaviour', 'behavior')}\`\`\`\n`.replaceAll(
      '\n',
      '\r\n',
    );
  const folder = folderWith({
    'my jar/Jar.sol': `\ufeff${JAR.replaceAll('\n', '\r\n')}`,
    'my jar/spec.md': markdown,
  });
  assert.is(kactJson(['prove', 'my jar'], folder).results[0].verdict, 'proved');
});

test.run();
