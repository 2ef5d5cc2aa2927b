import { createRequire } from 'node:module';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { textOf } from '../../src/base/span.ts';
import { mutantsOf, mutatedText } from '../../src/tools/mutate/mutants.ts';

const require = createRequire(import.meta.url);

/** Parses and type-checks in this process, since the tests do so hundreds of times. */
function analyse(compiler, content) {
  const solc = require(compiler);
  const input = {
    language: 'Solidity',
    sources: { 'A.sol': { content } },
    settings: { outputSelection: { '*': { '': ['ast'] } } },
  };
  const output = JSON.parse((solc.compileStandardWrapper ?? solc.compile)(JSON.stringify(input)));
  const errors = (output.errors ?? [])
    .filter(({ severity }) => severity === 'error')
    .map(({ formattedMessage }) => formattedMessage);
  return { errors, ast: output.sources?.['A.sol']?.ast };
}

function mutate(compiler, text) {
  const { errors, ast } = analyse(compiler, text);
  assert.equal(errors, []);
  return mutantsOf({ file: { path: 'A.sol', text }, ast: () => ast });
}

const describe = (mutant) => `${mutant.operator}: ${textOf(mutant.span)} -> ${mutant.replacement}`;

function assertIncludes(mutants, expected) {
  const found = mutants.map(describe);
  assert.equal(
    expected.filter((line) => !found.includes(line)),
    [],
  );
}

function assertAllCompile(compiler, mutants) {
  assert.equal(
    mutants.flatMap((mutant) => analyse(compiler, mutatedText(mutant)).errors),
    [],
  );
}

/** Valid from 0.4.24 on, with CRLF and with characters of two to four bytes ahead of the code. */
const PORTABLE = `// déjà vu, 金, 🪙
contract Base { uint256 seed; }
contract Bank is Base {
    uint256 constant FEE = 0x10;
    address owner;
    mapping(address => mapping(address => uint256)) owed;
    event Lent(address from, address to);
    modifier onlyOwner { require(msg.sender == owner, "no"); _; }
    function lend(address from, address to, uint256 x) public onlyOwner returns (bool) {
        if (x < 1 ether && from != to) owed[from][to] += x /* é + */ + FEE; else return false;
        for (uint256 i = 0; i < 3; i++) { if (i == x) break; }
        emit Lent(from, to);
        return true;
    }
    function raw(uint256 x) public returns (uint256 z) {
        assembly {
            function twice(a) -> b, c { b := mul(a, 2) } // ü }
            let p, q := twice(x)
            if lt(p, 0x20) { sstore(p, caller()) }
            switch x case 0 { z := sub(p, q) } case 1 {} default { z := not(x) }
            for { let i := 0 } iszero(eq(i, x)) { i := add(i, 1) } {}
        }
    }
}`.replaceAll('\n', '\r\n');

for (const compiler of ['solc-0.4.24', 'solc-0.5.16', 'solc']) {
  test(`Solidity and assembly, by ${compiler}`, () => {
    const mutants = mutate(compiler, PORTABLE);
    assertIncludes(mutants, [
      'change-literal: 0x10 -> 0x11',
      'change-literal: 1 ether -> 0 ether',
      'change-literal: true -> false',
      'use-origin: msg.sender -> tx.origin',
      'negate-condition: msg.sender == owner -> !(msg.sender == owner)',
      'remove-modifier: onlyOwner -> ',
      'swap-comparison: x < 1 ether -> x <= 1 ether',
      'swap-logic: x < 1 ether && from != to -> x < 1 ether || from != to',
      'swap-arithmetic: x /* é + */ + FEE -> x - FEE',
      'swap-assignment: i++ -> i--',
      'fix-condition: i == x -> true',
      'swap-indices: owed[from][to] -> owed[to][from]',
      'change-index: owed[from] -> owed[to]',
      'swap-arguments: Lent(from, to) -> Lent(to, from)',
      'delete-statement: emit Lent(from, to); -> {}',
      'delete-statement: return false; -> {}',
      'delete-statement: break; -> {}',
      'swap-arithmetic: mul(a, 2) -> div(a, 2)',
      'swap-comparison: lt(p, 0x20) -> iszero(gt(p, 0x20))',
      'negate-condition: lt(p, 0x20) -> iszero(lt(p, 0x20))',
      'change-literal: 0x20 -> 0x21',
      'use-origin: caller() -> origin()',
      'swap-arguments: sub(p, q) -> sub(q, p)',
      'drop-unary: not(x) -> x',
      'delete-statement: sstore(p, caller()) -> {}',
      'delete-statement: z := not(x) -> {}',
    ]);
    assert.equal(
      [...new Set(mutants.map((mutant) => `${mutant.contractName}.${mutant.functionName}`))],
      ['Bank.FEE', 'Bank.onlyOwner', 'Bank.lend', 'Bank.raw'],
    );
    assert.is(new Set([PORTABLE, ...mutants.map(mutatedText)]).size, mutants.length + 1);
    assertAllCompile(compiler, mutants);
  });
}

test('assembly gives the same mutants with and without an AST', () => {
  const inAssembly = (compiler) =>
    mutate(compiler, PORTABLE)
      .filter(({ functionName }) => functionName === 'raw')
      .map(describe);
  assert.equal(inAssembly('solc-0.4.24'), inAssembly('solc'));
});

test('checked arithmetic, custom errors, constructors and free functions', () => {
  const mutants = mutate(
    'solc',
    `
    function double(uint256 x) pure returns (uint256) { return 2 * x; }
    contract Base { constructor(string memory) {} }
    contract Counter is Base {
        error Full();
        uint256[4] counts;
        constructor() Base("name") {}
        function add(uint256 x) external {
            uint256 total = counts[0] + x;
            if (total == type(uint256).max) revert Full();
            if (x > 0) counts[1] -= x;
            unchecked { counts[0] = total + 1; }
        }
    }`,
  );
  assertIncludes(mutants, [
    'add-unchecked: return 2 * x; -> unchecked { return 2 * x; }',
    'add-unchecked: uint256 total = counts[0] + x; -> uint256 total; unchecked { total = counts[0] + x; }',
    'add-unchecked: counts[1] -= x; -> { unchecked { counts[1] -= x; } }',
    'remove-unchecked: unchecked { counts[0] = total + 1; } -> { counts[0] = total + 1; }',
    'change-literal: type(uint256).max -> (type(uint256).max ^ 1)',
    'change-literal: "name" -> ""',
    'delete-statement: revert Full(); -> {}',
  ]);
  assert.equal(
    [...new Set(mutants.map((mutant) => `${mutant.contractName}.${mutant.functionName}`))],
    ['undefined.double', 'Counter.constructor', 'Counter.add'],
  );
  assertAllCompile('solc', mutants);
});

test('a source without an AST has no mutants', () => {
  assert.equal(mutantsOf({ file: { path: 'A.sol', text: PORTABLE }, ast: () => undefined }), []);
});

test.run();
