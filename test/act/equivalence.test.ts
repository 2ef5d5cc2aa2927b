import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact, kactJson } from '../command.ts';

const verdictsOf = ({ comparison }) =>
  comparison.functions.map(({ name, verdict }) => `${name} ${verdict}`);

test('bytecode without an ABI is matched by slot', () => {
  // Each stores the first word of its calldata: in slot 1, in slot 0 + 1, and in slot 2.
  const folder = folderWith({
    'A.hex': '5f35600155',
    'B.hex': '5f355f60010155',
    'C.hex': '5f35600255',
  });
  const [same, other] = ['B.hex', 'C.hex'].map((file) =>
    kactJson(['equiv', 'A.hex', file], folder),
  );
  assert.equal([same.status, same.results[0].comparison.storage], [0, 'by slot']);
  assert.equal([other.status, other.results[0].verdict], [1, 'refuted']);
});

test('a getter shows where the other contract keeps a variable, and hides no difference', () => {
  const folder = folderWith({
    'Named.sol': `contract Named {
      mapping(address => uint) public held;
      function set(uint x) external { held[msg.sender] = x; }
    }`,
    'Raw.sol': `contract Raw {
      function held(address who) external view returns (uint x) {
        if (who == address(9)) return 1;
        assembly { mstore(0, or(shl(96, who), 77)) x := sload(keccak256(0, 32)) }
      }
      function set(uint x) external { assembly { mstore(0, or(shl(96, caller()), 77)) sstore(keccak256(0, 32), x) } }
    }`,
  });
  const { results } = kactJson(['equiv', 'Named.sol', 'Raw'], folder);
  assert.equal(verdictsOf(results[0]), [
    'held(address) refuted',
    'set(uint256) proved',
    'fallback proved',
  ]);
});

test('private namesakes are matched by their base, not by their order', () => {
  const folder = folderWith({
    'Bases.sol': `contract Left { uint private k; function left() internal view returns (uint) { return k; } }
    contract Right { uint private k; function right() internal view returns (uint) { return k; } }
    contract First is Left, Right { function get() external view returns (uint) { return left(); } }
    contract Reordered is Right, Left { function get() external view returns (uint) { return left(); } }
    contract Confused is Right, Left { function get() external view returns (uint) { return right(); } }`,
  });
  const verdictOn = (other) => kactJson(['equiv', 'First', other], folder).results[0].verdict;
  assert.equal(['Reordered', 'Confused'].map(verdictOn), ['proved', 'refuted']);
});

test('another error message hides no graver difference', () => {
  const folder = folderWith({
    'Both.sol': `contract Wordy {
      function f(uint x) external pure { require(x > 0, "zero"); }
      function g(uint x) external pure { require(x > 0, "zero"); require(x != 77); }
    }
    contract Terse {
      function f(uint x) external pure { require(x > 0); }
      function g(uint x) external pure { require(x > 0); }
    }`,
  });
  const [f, g] = kactJson(['equiv', 'Wordy', 'Terse'], folder).results[0].comparison.functions;
  assert.equal([f.verdict, f.isOnlyRevertData], ['refuted', true]);
  assert.equal(
    [g.isOnlyRevertData, g.counterexample.failure.actual],
    [undefined, 'Terse: succeeds'],
  );
});

test('a contract that cannot be found is bad input', () => {
  const folder = join(import.meta.dirname, 'equivalence');
  for (const [argument, message] of [
    ['Boks', /no contract `Boks`.*Books/],
    ['Gone.sol', /cannot read Gone.sol/],
    ['Layouts.sol', /Name one, as in Layouts.sol:/],
  ] as const) {
    const { status, stderr } = kact(['equiv', argument, 'Packed'], folder);
    assert.is(status, 2);
    assert.match(stderr, message);
  }
});

test.run();
