import { spawn } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { locate, textOf } from '../../src/base/span.ts';
import { decodeSourceMap, sourceSpanAt } from '../../src/contract/source-map.ts';
import { childrenOf, eventually, isAlive } from '../processes.ts';
import {
  hexOf,
  load,
  refusal,
  slotsOf,
  withPackages,
  workspace,
  write,
} from '../project/workspace.ts';

/** A package that answers like solc 0.6.1. */
const standIn = (compile) => ({
  'package.json': { name: 'solc', version: '0.6.1' },
  'soljson.js': `var Module = { cwrap: () => () => { ${compile} } };`,
});
const under = (folder, files) =>
  Object.fromEntries(
    Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]),
  );
const EMPTY_BUILD = `return '{}';`;

test('imports come from relative paths, packages up the tree and remappings', async () => {
  const top = withPackages(
    workspace({
      'Token.sol': 'contract Above {}',
      'app/kact.json': { remappings: ['short/=third party/long/'], sources: 'Token.sol' },
      'app/third party/long/M.sol': 'import "./N.sol"; library M {}',
      'app/third party/long/N.sol': 'library N {}',
      'app/Token.sol': `// import "./Commented.sol";
      import {ERC20} from /* "no" */ '@openzeppelin/contracts/token/ERC20/ERC20.sol';
      import * as Short from "short/M.sol";
      import "../Token.sol";
      contract Token is Above, ERC20("import 'x';", "T") {}`,
    }),
  );
  const project = await load(join(top, 'app'));
  assert.is(
    slotsOf(project.contract('Token')),
    '_balances@0.0 _allowances@1.0 _totalSupply@2.0 _name@3.0 _symbol@4.0',
  );
  assert.equal(
    ['Token', 'ERC20', 'IERC20', 'N', 'Above']
      .map(project.contract)
      .map(({ id, kind }) => `${id} ${kind}`),
    [
      'Token.sol:Token contract',
      '@openzeppelin/contracts/token/ERC20/ERC20.sol:ERC20 abstract',
      '@openzeppelin/contracts/token/ERC20/IERC20.sol:IERC20 interface',
      'third party/long/N.sol:N library',
      '../Token.sol:Above contract',
    ],
  );
  assert.equal(
    ['Token', 'ERC20'].map((name) => project.contract(name).isOwn),
    [true, false],
  );
});

test('each file gets a compiler that its pragmas allow, and an import that of its importer', async () => {
  const project = await load(
    workspace({
      'Old.sol':
        'pragma solidity >=0.4.22<0.5.0; import "./Loose.sol"; contract Old is Loose { uint8 b; }',
      'Loose.sol':
        'pragma solidity >=0.4.0; contract Loose { uint8 a; function Loose() { a = 1; } }',
      'Mid.sol': 'pragma solidity ^0.5.0; contract Mid {}',
    }),
  );
  const targets = ['Old', 'Loose', 'Mid']
    .map(project.contract)
    .map((one) => `${one.solcVersion} ${one.evmVersion}`);
  assert.equal(targets, ['0.4.24 byzantium', '0.4.24 byzantium', '0.5.16 istanbul']);
  assert.is(slotsOf(project.contract('Old')), 'a@0.0 b@0.1');
});

test('immutables, links and source lines, in a file with a BOM, CRLF and accents', async () => {
  const lines = [
    '\uFEFF// ééé 🙂',
    'library L { function f() external {} }',
    'contract A {',
    '  int64 immutable cap = int64(uint64(block.number));',
    '  function g() external returns (int64) { /* ü */ L.f(); return h(); }',
    '  function h() internal view returns (int64) { /* ü */ return cap + 77; }',
    '}',
  ];
  const contract = (await load(workspace({ 'A.sol': lines.join('\r\n') }))).contract('A');
  const { runtime } = contract;
  const [{ name, type, offsets }] = runtime.immutables;
  assert.equal(
    [name, type, runtime.bytes[offsets[0] - 1]],
    ['cap', { kind: 'int', bits: 64 }, 0x7f],
  );
  assert.equal(
    runtime.links.map((link) => [link.library, runtime.bytes[link.offsets[0] - 1]]),
    [['A.sol:L', 0x73]],
  );
  const span = sourceSpanAt(contract, runtime, hexOf(runtime).indexOf('604d') / 2);
  assert.equal([textOf(span), locate(span).line], ['77', 6]);
  const calls = [...decodeSourceMap(runtime).values()].filter(({ jump }) => jump === 'in');
  assert.ok(calls.every(({ pc }) => runtime.bytes[pc] === 0x56));
  assert.ok(
    calls
      .map(({ pc }) => sourceSpanAt(contract, runtime, pc))
      .some((call) => call && textOf(call) === 'h()'),
  );
});

test('errors point at their place', async () => {
  const error = (text, more = {}) => refusal(() => load(workspace({ 'A.sol': text, ...more })));
  assert.match(
    await error('// é\ncontract A { /* é */ uint x = y; }'),
    /A\.sol:2:31: error: Undeclared identifier.*\n.*\n {30}\^$/,
  );
  assert.match(
    await error('\nimport "./None.sol";'),
    /A\.sol:2:8: error: cannot find the import "\.\/None\.sol"/,
  );
  assert.match(
    await error('pragma solidity ^0.3.0;'),
    /A\.sol:1:1: error: no release of solc from 0\.4\.12 on/,
  );
  assert.match(
    await error('pragma solidity ^0.8.0; import "B.sol";', { 'B.sol': 'pragma solidity ^0.5.0;' }),
    /B\.sol:1:1: .* both this pragma and `\^0\.8\.0`/,
  );
  assert.match(
    await error('pragma solidity ^0.8.0;', { 'kact.json': { solc: '0.5.16' } }),
    /A\.sol:1:1: .* set to solc 0\.5\.16/,
  );
  assert.match(
    await error('pragma solidity ^0.7.1;'),
    /A\.sol:1:1: error: solc 0\.7\.6 is needed and not installed.*--offline/,
  );
});

test('a stack too deep is met with the optimizer, unless the settings are chosen', async () => {
  const names = Array.from({ length: 18 }, (_, index) => `a${index}`);
  const source = `contract A { function f(uint ${names.join(', uint ')}) external pure returns (uint) { return a0 + a17; } }`;
  const root = workspace({ 'A.sol': source });
  const project = await load(root);
  assert.match(project.notices[0], /compiled with the optimizer and viaIR/);
  assert.is(project.contract('A').abi.functions[0].inputs.length, 18);
  assert.match(
    await refusal(() => load(write(root, { 'kact.json': { viaIR: false } }))),
    /stack too deep/i,
  );
});

test("a project's own solc is used, once for each content", async () => {
  const root = workspace({
    'A.sol': 'pragma solidity 0.6.1;',
    ...under('node_modules/any-alias', standIn(EMPTY_BUILD)),
  });
  await load(root);
  write(root, under('node_modules/any-alias', standIn(`throw 'it ran again';`)));
  await load(root);
  write(root, { 'A.sol': 'pragma solidity 0.6.1; // edited' });
  assert.match(await refusal(() => load(root)), /solc 0\.6\.1 .* stopped: it ran again/);
});

test("a project's own solc can reach nothing outside itself", async () => {
  const seen = `throw [typeof require, typeof process, typeof fetch, typeof Buffer, this.constructor.constructor('return typeof process')()].join();`;
  const root = workspace({
    'A.sol': 'pragma solidity 0.6.1;',
    ...under('node_modules/solc', {
      ...standIn(seen),
      'index.js': `require('fs').writeFileSync(__dirname + '/ran', '');`,
    }),
  });
  assert.match(
    await refusal(() => load(root)),
    /stopped: undefined,undefined,undefined,undefined,undefined$/,
  );
  assert.not.ok(existsSync(join(root, 'node_modules/solc/ran')));
  write(root, { 'node_modules/solc/soljson.js': 'not JavaScript' });
  assert.match(await refusal(() => load(root)), /stopped: its soljson\.js is not a compiler/);
});

test('a missing compiler comes from npm without scripts, and stays in the cache', async () => {
  const tools = workspace({
    ...under('solc', {
      ...standIn(EMPTY_BUILD),
      'package.json': { name: 'solc', version: '0.6.2' },
    }),
    npm: '#!/bin/sh\nhere=$(dirname "$0")\necho "$@" >> "$here/calls"\n[ "$2" = solc@0.6.2 ] || { echo no such version >&2; exit 1; }\nmkdir node_modules && cp -r "$here/solc" node_modules/',
  });
  chmodSync(join(tools, 'npm'), 0o755);
  const { PATH } = process.env;
  process.env.PATH = tools + delimiter + PATH;
  try {
    const root = workspace({ 'A.sol': 'pragma solidity 0.6.2;' });
    assert.match(
      (await load(root, { offline: false })).notices[0],
      /getting solc 0\.6\.2 from npm/,
    );
    assert.equal((await load(root)).notices, []);
    assert.match(
      readFileSync(join(tools, 'calls'), 'utf8'),
      /^install solc@0\.6\.2 .*--ignore-scripts.*\n$/,
    );
    write(root, { 'A.sol': 'pragma solidity 0.6.3;' });
    assert.match(
      await refusal(() => load(root, { offline: false })),
      /cannot get solc 0\.6\.3 from npm \(no such version\)/,
    );
  } finally {
    process.env.PATH = PATH;
  }
});

test('a busy compiler does not outlive its parent', async () => {
  const folder = workspace(standIn('for (;;);'));
  const script = `import('./src/host/node/run-solc.ts').then(({ runSolc }) => runSolc({ folder: process.argv[1] }, '{}'))`;
  const parent = spawn(process.execPath, ['--import', 'tsx', '-e', script, folder], {
    stdio: 'ignore',
    cwd: join(import.meta.dirname, '../..'),
  });
  const [compiler] = await eventually(() => childrenOf(parent.pid, 'solc.worker'));
  parent.kill('SIGKILL');
  assert.ok(await eventually(() => !isAlive(compiler)));
});

test.run();
