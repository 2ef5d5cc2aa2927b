// K definitions that are named like something else. They stay out of the tree, where other tests would read them.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson } from '../command.ts';

test("a project's own slot(_) takes the place of the built-in one as a storage key too", () => {
  const folder = folderWith({
    'C.sol': `pragma solidity ^0.8.0;
contract C {
  function wrong() external view returns (uint r) { assembly { r := sload(1) } }
  function right() external view returns (uint r) { assembly { r := sload(6) } }
}
`,
    'c.act': `behaviour wrong of C
interface wrong()
storage
    slot(1) |-> V
iff
    VCallValue == 0
returns V
behaviour right of C
interface right()
storage
    slot(1) |-> V
iff
    VCallValue == 0
returns V
behaviour plusZero of C
interface right()
storage
    0 + slot(1) |-> V
iff
    VCallValue == 0
returns V
`,
    'c.k': `syntax Int ::= slot(Int) [function]
rule slot(I) => 5 +Int I
claim [six]: slot(1) => 6
`,
  });
  const { results } = kactJson(['prove', folder]);
  assert.equal(
    results.map(({ verdict }) => verdict),
    ['refuted', 'proved', 'proved'],
  );
});

test('a K constant that is named like a value of the environment or a state variable has two meanings', () => {
  const folder = folderWith({
    'C.sol': `pragma solidity ^0.8.0;
contract C {
  uint RATE;
  function wrong() external view returns (uint) { return block.basefee; }
  function right() external pure returns (uint) { return 30; }
  function rate() external view returns (uint) { return RATE; }
}
`,
    'c.act': `behaviour wrong of C
interface wrong()
iff
    VCallValue == 0
returns BASE_FEE
behaviour right of C
interface right()
iff
    VCallValue == 0
returns BASE_FEE
behaviour rate of C
interface rate()
iff
    VCallValue == 0
returns RATE
`,
    'c.k': `syntax Int ::= "BASE_FEE" [macro] | "RATE" [macro]
rule BASE_FEE => 30
rule RATE => 30
claim [thirty]: BASE_FEE => 30
`,
  });
  const { results } = kactJson(['prove', folder]);
  assert.equal(
    results.map(({ verdict }) => verdict),
    ['unknown', 'unknown', 'unknown'],
  );
});

test.run();
