// The line that a counterexample names and the values that it shows, with the optimizer on.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact } from '../command.ts';

const SOLIDITY = `pragma solidity ^0.8.20;
contract Fees {
    function cut(uint256 amount) external pure returns (uint256) {
        require(amount != 9);
        return amount;
    }
}
contract Safe {
    string public title = "safe";
    address owner;
    uint256 total;
    uint256 spare;
    bool isShut;
    Fees fees;
    event Kept(uint256 amount);
    event Done();
    modifier onlyOwner() {
        require(msg.sender >= boss());
        _;
    }
    function boss() private view returns (address) {
        return owner;
    }
    function keep(uint256 amount) external returns (bool) {
        require(amount != 1, "one");
        require(amount != 2, "two");
        store(amount + 1);
        clear();
        emit Kept(0);
        emit Done();
        return true;
    }
    function store(uint256 amount) private {
        total = amount;
    }
    function clear() private {
        if (total > 0)
            spare = 0;
    }
    function reset() external onlyOwner {
        spare = 0;
    }
    function quote(uint256 amount) external {
        uint256 price = priceOf(amount);
        uint256 other = uint160(boss());
        spare = other;
        total = price + 1;
    }
    function priceOf(uint256 amount) private pure returns (uint256) {
        return amount / 2;
    }
    function retire() external view {
        require(!isShut);
        revert("never");
    }
    function charge(uint256 amount) external view {
        fees.cut(amount);
    }
}
contract Gate {
    bool isShut;
    uint256 passes;
    function pass() external {
        require(!isShut || passes > 0);
        passes = 1;
    }
}
contract OpenGate {
    bool isShut;
    uint256 passes;
    function pass() external {
        passes = 1;
    }
}`;

const behaviour = (name, signature, sections) =>
  `behaviour ${name} of Safe\ninterface ${signature}\n${sections}\n`;
const keeping = (
  name,
  { iff = 'amount > 2', total = 'amount + 1', spare = 0, rest = 'returns true' },
) =>
  behaviour(
    name,
    'keep(uint256 amount)',
    `storage\n    total |-> _ => ${total}\n    spare |-> _ => ${spare}
iff\n    msg.value == 0\n    ${iff}\nif\n    amount > 0 and amount < 100\n${rest}`,
  );

const SPECS = [
  keeping('second-check', { iff: 'amount =/= 1' }),
  keeping('wrong-write', { iff: 'amount > 2', total: 'amount' }),
  keeping('inlined', { spare: 1 }),
  keeping('wrong-result', { rest: 'returns false' }),
  keeping('wrong-log', { rest: 'returns true\nemits\n    Kept(amount)\n    Done()' }),
  keeping('missing-log', { rest: 'returns true\nemits\n    Done()\n    Kept(0)\n    Done()' }),
  behaviour('paid', 'reset()', 'storage\n    spare |-> _ => 0'),
  behaviour(
    'quote',
    'quote(uint256 amount)',
    'storage\n    total |-> _ => 1\n    spare |-> _ => _\niff\n    msg.value == 0',
  ),
  behaviour('retire', 'retire()', 'if\n    msg.value == 0 and not isShut'),
  behaviour(
    'unchecked',
    'reset()',
    'storage\n    spare |-> _ => 0\niff\n    msg.value == 0\n    msg.sender == owner',
  ),
  behaviour(
    'inner',
    'charge(uint256 amount)',
    'for all\n    F : address Fees\nif\n    fees == F and msg.value == 0 and VCallDepth < 1024',
  ),
  'invariant small of Safe\nholds\n    total =/= 4 or spare > 0\n',
  'property shut of Gate\nsteps\n    assume passes == 0\n    call pass()\n    assert passes == 2\n',
  'equivalence open of Gate and OpenGate\n',
].join('\n');

const folder = folderWith({
  'kact.json': '{"optimizer": 200}',
  'Safe.sol': SOLIDITY,
  'safe.act': SPECS,
});
let run;
function counterexampleOf(name) {
  run ??= kact(['prove', '--json', '--jobs', '1'], folder);
  return JSON.parse(run.stdout).results.find((result) => result.name === name).counterexample;
}
const givenIn = (name) => counterexampleOf(name).state.map((one) => `${one.name} = ${one.value}`);

for (const [what, name, ...lines] of [
  ['a revert names the check that failed', 'Safe.second-check', 'require(amount != 2, "two");'],
  ['a revert without a check names itself', 'Safe.retire', 'revert("never");'],
  ['a refused payment names the function', 'Safe.paid', 'function reset() external onlyOwner {'],
  [
    'a revert is followed into the callee',
    'Safe.inner',
    'require(amount != 9);',
    'fees.cut(amount);',
  ],
  ['a wrong variable names its write', 'Safe.wrong-write', 'total = amount;', 'store(amount + 1);'],
  ['a call that is inlined is named too', 'Safe.inlined', 'spare = 0;', 'clear();'],
  ['a wrong result names its source', 'Safe.wrong-result', 'return true;'],
  ['a missing log names the change before it', 'Safe.missing-log', 'spare = 0;', 'clear();'],
  ['a wrong log names that log', 'Safe.wrong-log', 'emit Kept(0);'],
  [
    'a missing check names where its variable is read',
    'Safe.unchecked',
    'return owner;',
    'require(msg.sender >= boss());',
    'function reset() external onlyOwner {',
  ],
  ['an equivalence names the check that one lacks', 'Gate.open', 'require(!isShut || passes > 0);'],
  ['a property names the write of what it reads', 'Gate.shut', 'passes = 1;'],
]) {
  test(what, () => {
    const { source, callers = [] } = counterexampleOf(name).failure;
    const named = [source, ...callers].map(({ lineText }) => lineText.trim());
    assert.equal(named, lines);
  });
}

test('a wrong value names the function that made it, and no other that ran', () => {
  const { source, origins } = counterexampleOf('Safe.quote').failure;
  assert.equal(
    [source, ...origins].map(({ lineText }) => lineText.trim()),
    ['total = price + 1;', 'return amount / 2;'],
  );
});

test('a broken line shows the values of its parts', () => {
  assert.is(counterexampleOf('Safe.small').failure.actual, 'total = 4, spare = 0');
});

test('properties and equivalences show what was read, even if it is zero', () => {
  assert.ok(givenIn('Gate.shut').includes('isShut = false'));
  assert.equal(givenIn('Gate.open').slice(1).sort(), ['isShut = true', 'passes = 0']);
});

test('a failing step is told before the calls that lead to it are sought', () => {
  counterexampleOf('Safe.small');
  assert.match(run.stderr, /Safe.small: a step fails[^]*call +Safe.\w+\(amount: \d+\)/);
});

test.run();
