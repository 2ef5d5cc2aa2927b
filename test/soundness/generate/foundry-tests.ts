// Foundry tests that prepare forge's world, act in it, and assert something of what they see. They may or may not pass.
import { Dice } from '../../evm/dice.ts';

const HEAD = `// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;
interface Vm {
    function assume(bool) external pure;
    function deal(address, uint256) external;
    function prank(address) external;
    function warp(uint256) external;
    function roll(uint256) external;
    function etch(address, bytes calldata) external;
    function expectRevert() external;
    function expectRevert(bytes calldata) external;
    function getNonce(address) external view returns (uint64);
}
contract Generated {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    function limit(uint256 x) external pure { vm.assume(x < 10); }
    function small(uint256 x) external pure { require(x < 10, "big"); }
    function who() external view returns (address) { return msg.sender; }`;

/** Accounts that forge sets up or treats apart, a precompile, and ordinary ones. */
const ACCOUNTS = [
  'address(vm)',
  'address(uint160(uint88(bytes11("console.log"))))',
  '0x4e59b44847b379578588920cA78FbF26c0B4956C',
  'msg.sender',
  'address(4)',
  'address(0)',
  'address(0xB0B)',
  'address(0xB0B)',
];

function testBody(dice, hasArgument) {
  const account = dice.pick(ACCOUNTS);
  const number = () =>
    hasArgument && !dice.oneIn(4) ? 'x' : dice.pick(['0', '1', '11', 'type(uint256).max']);
  const preparations = [
    () => `vm.deal(${account}, ${number()});`,
    () => `vm.deal(${account}, ${number()});`,
    () => `vm.${dice.pick(['warp', 'roll'])}(${number()});`,
    () => `vm.etch(address(0xB0B), hex"${dice.pick(['00', 'fe'])}");`,
    () => `try this.${dice.pick(['limit', 'small'])}(${number()}) {} catch {}`,
    () =>
      `vm.expectRevert(${dice.pick(['', 'bytes("big")', 'bytes("other")'])}); this.small(${number()});`,
  ];
  const call = (options, data) =>
    `(bool ok,) = ${account}.call${options}(${data}); uint256 seen = ok ? 1 : 0;`;
  const observations = [
    () => call('', dice.pick(['""', 'hex"12345678"'])),
    () => call('{value: 1}', '""'),
    () => `uint256 seen = ${account}.${dice.pick(['code.length', 'code.length', 'balance'])};`,
    () => `uint256 seen = vm.getNonce(${account});`,
    () => `vm.prank(${account}); uint256 seen = this.who() == ${account} ? 1 : 0;`,
    () =>
      `uint256 seen = ${dice.pick(['block.timestamp', 'block.number', 'gasleft() / block.gaslimit', number()])};`,
  ];
  const assertion = `assert(seen ${dice.pick(['== 0', '!= 0', '== 1', '<= 1', '< 10'])});`;
  return [
    ...dice.times(dice.below(3), () => dice.pick(preparations)()),
    dice.pick(observations)(),
    assertion,
  ].join(' ');
}

export function generateFoundryTests(seed, count) {
  const dice = new Dice(`${seed} foundry`);
  return dice.times(count, (i) => {
    const hasArgument = dice.oneIn(2);
    const text = `    function test_${i}(${hasArgument ? 'uint256 x' : ''}) public { ${testBody(dice, hasArgument)} }`;
    return { name: `test_${i}`, hasArgument, text };
  });
}

export const foundryProject = (tests) => ({
  'foundry.toml': '[profile.default]\nsrc = "."\n[fuzz]\nseed = "1"\n',
  'Generated.t.sol': [HEAD, ...tests.map(({ text }) => text), '}', ''].join('\n'),
});
