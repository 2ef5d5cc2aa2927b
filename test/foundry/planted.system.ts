// Tests that are false on few inputs, in places where a shortcut of the prover could pass them by.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson } from '../command.ts';
import { assemble, op, repeat, returning } from '../evm/assembly.ts';

/** A loop that seems to do only what `body` does. Its rounds also run `detour`, through jumps whose targets are computed. */
function loopWithDetour(body, detour, result) {
  const [there, back] = [{}, {}];
  const computed = (label) => op.ADD({ to: label }, 0);
  const round = [body, op.JUMPI(computed(there), 1), { label: back }];
  return assemble(
    repeat(op.CALLDATALOAD(0), round),
    returning(result),
    { label: there },
    detour,
    op.JUMP(computed(back)),
  ).toString('hex');
}

const filling = op.MSTORE(op.ADD(1024, op.MUL(32, op.SUB(op.CALLDATALOAD(0), op.DUP2()))), 1);
const DETOURS = {
  stores: loopWithDetour([], op.SSTORE(0, 1), op.SLOAD(0)),
  writes: loopWithDetour([], op.MSTORE(0, 1), op.MLOAD(0)),
  fillsAndStores: loopWithDetour(filling, op.SSTORE(0, 1), op.SLOAD(0)),
};

const detour = ([name, code]) => `function check_${name}(uint16 n) public {
  vm.etch(address(77), hex"${code}");
  (bool ok, bytes memory result) = address(77).call(abi.encode(n));
  assert(!ok || n < 50 || abi.decode(result, (uint256)) == 0);
}`;

const folder = folderWith({
  'Planted.t.sol': `interface Vm { function etch(address, bytes calldata) external; }
contract Planted {
  Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
  mapping(bytes => uint256) byData;
  mapping(uint256 => uint256) byNumber;
  function check_longKey(bytes memory key) public { byData[new bytes(1100)] = 1; assert(byData[key] == 0); }
  function check_longKeyApart(uint256 key) public { byData[new bytes(1100)] = 1; assert(byNumber[key] == 0); }
  function check_noRun(uint256 n) public pure { uint256 k; for (uint256 i; i < n; i++) k ^= 2; require(k == 1); }
  function check_someRun(uint256 n) public pure { uint256 k; for (uint256 i; i < n; i++) k ^= 2; require(k == 2); }
  function check_longRun(uint128 n) public pure { uint256 k; for (uint256 i; i < n; i++) k += 3; require(k == 300); }
  ${Object.entries(DETOURS).map(detour).join('\n')}
}`,
});

const { results } = kactJson(['test', folder, '--jobs', '1']);
const verdictOf = (key) => results.find(({ name }) => name === `Planted.check_${key}`).verdict;

test('the slot of a long constant key is that of an equal key, and of no other', () => {
  assert.equal([verdictOf('longKey'), verdictOf('longKeyApart')], ['refuted', 'proved']);
});

test('a loop is not put in closed form if it writes where its code does not show', () => {
  assert.equal(
    Object.keys(DETOURS).filter((key) => !['refuted', 'bounded'].includes(verdictOf(key))),
    [],
  );
});

test('a test whose loops are skipped is proved only if a real run passes it', () => {
  assert.equal(['noRun', 'someRun', 'longRun'].map(verdictOf), ['unknown', 'proved', 'proved']);
});

test.run();
