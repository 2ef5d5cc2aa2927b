import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith } from '../command.ts';
import { childrenOf, eventually, isAlive } from '../processes.ts';
import { startEditor } from './client.ts';

const SOURCE = `pragma solidity ^0.8.0;
// Café
contract Hall {
    struct Seat { address holder; uint48 until; }
    uint256 total;
    mapping(uint256 => Seat) seats;
    event Added(uint256 by);
    function add(uint256 by) external { total += by; emit Added(by); }
    function holder(uint256 id) external view returns (address) { return seats[id].holder; }
    function spin() external pure { for (uint256 i = 0; i < LIMIT; i++) {} }
    uint256 constant LIMIT = 2 ** 200;
}
`;
const SPEC = `behaviour add-some of Hall
interface add(uint256 by)
storage
    total |-> Total => Total + double(by) - by
iff in range uint256
    Total + by
iff
    VCallValue == 0
emits
    Added(by)

behaviour holder of Hall
interface holder(uint256 id)
storage
    seats[id].holder |-> Holder
iff
    VCallValue == 0
calls
    Hall.add-some
returns Holder
`.replaceAll('\n', '\r\n');
const LEMMAS = `syntax Int ::= double(Int) [function]
rule double(X) => 2 *Int X
rule [halve]: double(X) /Int 2 => X [simplification]
`;

const folder = join(
  folderWith({ 'my hall/Hall.sol': SOURCE, 'my hall/hall.act': SPEC, 'my hall/hall.k': LEMMAS }),
  'my hall',
);
const WITH_HINTS = { workspace: { inlayHint: { refreshSupport: true } } };
const linesAndMessages = (diagnostics) =>
  diagnostics.map(({ range, message }) => `${range.start.line + 1}: ${message}`).sort();
const labelsOf = (items) => items.map(({ label }) => label);
let editor;

async function placeOf(name, cursor) {
  const {
    uri,
    range: { start },
  } = await editor.ask('definition', name, cursor);
  return `${uri.replace(/.*\//, '')}:${start.line + 1}`;
}

async function verdictsIn(name) {
  return eventually(async () => {
    const labels = labelsOf(await editor.ask('inlayHint', name));
    return !labels.includes('proving') && labels;
  });
}

test('hover and go-to-definition know storage, functions, events, variables, specs and lemmas', async () => {
  editor = await startEditor(folder, ['--no-prove']);
  await editor.type('hall.act', SPEC);
  const hover = async (cursor) => (await editor.ask('hover', 'hall.act', cursor))?.contents.value;
  assert.match(
    await hover('se^ats['),
    /mapping\(uint256 => struct \{ address holder; uint48 until; \}\) seats[^]*Slot 1 /,
  );
  assert.match(await hover('].hol^der'), /address holder[^]*bytes 0 to 19/);
  assert.match(await hover('VCall^Value'), 'msg.value');
  assert.match(await hover('iff in ra^nge'), 'fits the type');
  assert.match(await hover('dou^ble'), 'rule double(X) => 2 *Int X');
  const places = {
    '^total |': 'Hall.sol:5',
    '].holder^': 'Hall.sol:4',
    'interface ad^d': 'Hall.sol:8',
    'Ad^ded': 'Hall.sol:7',
    'of H^all': 'Hall.sol:3',
    'returns Hol^der': 'hall.act:15',
    '- b^y': 'hall.act:2',
    'Hall.add-so^me': 'hall.act:1',
    'dou^ble': 'hall.k:1',
  };
  for (const [cursor, place] of Object.entries(places))
    assert.is(await placeOf('hall.act', cursor), place, cursor);
  assert.equal(
    (await editor.ask('documentSymbol', 'hall.act')).map(({ name }) => name),
    ['add-some', 'holder'],
  );
  assert.equal(
    (await editor.connection.sendRequest('workspace/symbol', { query: 'halv' })).map(
      ({ location }) => location.range.start.line,
    ),
    [2],
  );
});

test('completion fits the section, in a spec that does not parse', async () => {
  await editor.type(
    'hall.act',
    `${SPEC}\nbehaviour next of Hall\ninterface \nfor all\n    V : address Hall\nstorage\n    seats[seats[1].until].\n    to\nemits\n    Ad(\niff\n    V.\nsuch t\ncalls\n    Hall.\n// tot`,
  );
  const choices = async (cursor) => labelsOf(await editor.ask('completion', 'hall.act', cursor));
  assert.equal(await choices('interface ^\n'), [
    'add(uint256 by)',
    'holder(uint256 id)',
    'spin()',
    'constructor()',
  ]);
  assert.equal(await choices('until].^'), ['holder', 'until']);
  assert.equal((await choices('    to^\n')).slice(0, 4), ['seats', 'total', 'LIMIT', 'V']);
  assert.ok((await choices('Ad^(')).includes('Added'));
  assert.ok((await choices('V.^')).includes('total'));
  assert.ok((await choices('such t^')).includes('such that'));
  assert.equal(await choices('Hall.^\n'), ['add-some', 'holder']);
  assert.equal(await choices('// tot^'), []);
});

test('every spec with a fault is marked, in text that is not saved', async () => {
  const more =
    'behaviour third of Hal\ninterface add(uint256 by)\nbehaviour fourth of Hall\ninterface add(uint256 by)\niff\n    by +\ninvariant fifth of Hall\nholds\n    totl == 0\n';
  await editor.type('hall.act', SPEC.replace('.holder |', '.holdr |') + more);
  const faults = linesAndMessages(
    await editor.diagnostics('hall.act', (all) =>
      all.some(({ message }) => message.includes('totl')),
    ),
  );
  assert.equal(
    faults.map((fault) => parseInt(fault)),
    [15, 21, 26, 29],
  );
  assert.match(faults[0], 'Did you mean `holder`');
  await editor.type('hall.act', SPEC);
  await editor.diagnostics('hall.act', (all) => all.length === 0);
});

test('so is every rule of a lemma file, and the specs that rest on it say so', async () => {
  await editor.type(
    'hall.k',
    `${LEMMAS}rule [a]: X + => 1\nrule [b]: triple(X) => X [simplification]\nrule [c]: double(X) - X => X [simplificaton]\n`,
  );
  assert.equal(
    linesAndMessages(await editor.diagnostics('hall.k', (all) => all.length >= 3)).map((fault) =>
      parseInt(fault),
    ),
    [4, 5, 6],
  );
  assert.match(
    (await editor.diagnostics('hall.act', (all) => all.length > 0))[0].message,
    'hall.k:4',
  );
  assert.is(await placeOf('hall.k', ']: dou^ble(X) /Int'), 'hall.k:1');
  await editor.close('hall.k');
  await editor.diagnostics('hall.k', (all) => all.length === 0);
});

test('a new Markdown file is checked in its fences only', async () => {
  await editor.type(
    'notes.md',
    'total\n\n```act\nbehaviour noted of Hall\ninterface add(uint256 by)\niff\n    total > bye\n```\n',
  );
  assert.match(
    linesAndMessages(await editor.diagnostics('notes.md', (all) => all.length > 0))[0],
    /^7: unknown name `bye`/,
  );
  assert.is(await placeOf('notes.md', 'tot^al >'), 'Hall.sol:5');
  assert.is(await editor.ask('hover', 'notes.md', 'tot^al\n'), null);
  await editor.connection.sendRequest('shutdown');
  await editor.connection.sendNotification('exit');
  assert.equal(await editor.exited, [0, null]);
});

test('verdicts stand inline, and follow the text and the code', async () => {
  editor = await startEditor(folder, ['--timeout', '3600'], WITH_HINTS);
  await editor.type('hall.act', SPEC);
  assert.equal(await verdictsIn('hall.act'), ['proved', 'proved']);
  assert.match(
    (await editor.ask('hover', 'hall.act', 'add-^some of')).contents.value,
    'Hall.add-some is proved',
  );

  await editor.type('hall.act', SPEC.replace(' - by', ''));
  assert.equal(await verdictsIn('hall.act'), ['refuted', 'proved']);
  const [{ range, code, message, relatedInformation }] = await editor.diagnostics(
    'hall.act',
    (all) => all.length > 0,
  );
  assert.equal(
    [range.start.line, code, relatedInformation[0].location.uri],
    [3, 'refuted', editor.uriOf('Hall.sol')],
  );
  assert.match(message, 'Hall.add(by: ');

  writeFileSync(
    join(folder, 'Hall.sol'),
    SOURCE.replace('.holder;', '.holder > msg.sender ? msg.sender : address(0);'),
  );
  await editor.connection.sendNotification('workspace/didChangeWatchedFiles', {
    changes: [{ uri: editor.uriOf('Hall.sol'), type: 2 }],
  });
  assert.equal(await verdictsIn('hall.act'), ['refuted', 'refuted']);
});

test('no prover outlives its run, or an editor that goes away', async () => {
  await eventually(() => childrenOf(editor.server.pid, 'prover').length === 0);
  // This proof never ends, so its prover is there to be seen.
  await editor.type(
    'hall.act',
    'behaviour spin of Hall\ninterface spin()\niff\n    VCallValue == 0\n',
  );
  const provers = await eventually(() => childrenOf(editor.server.pid, 'prover'));
  const children = [...provers, ...childrenOf(editor.server.pid)];
  editor.server.stdin.end();
  await editor.exited;
  await eventually(() => !children.some(isAlive));
});

test.run();
