// What solc makes of `bytes`, run once with a symbolic length and then compared with @ethereumjs/evm.
import solc from 'solc';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Bytes, ConcretePath, STATED, unknownSource } from '../../src/kernel/evm/index.ts';
import {
  add,
  apply,
  div,
  le,
  Model,
  mul,
  sub,
  unsignedRange,
  variable,
  WORDS,
} from '../../src/kernel/term/index.ts';
import { Dice } from './dice.ts';
import {
  assertSame,
  calling,
  CONTRACTS,
  observed,
  onReference,
  SENDER,
  worldOf,
} from './reference.ts';
import { pathsOf } from './symbolic.ts';

const BODIES = {
  echo: 'returns (bytes memory) { return data; }',
  hash: 'returns (bytes32) { return keccak256(abi.encodePacked(uint8(1), data, x)); }',
  encode: 'returns (bytes memory) { return abi.encode(x, data, data); }',
  concat: 'returns (bytes memory) { return bytes.concat(data, "xy", data); }',
  decode: 'returns (uint, uint) { return abi.decode(data, (uint, uint)); }',
  index: 'returns (bytes1) { bytes memory copy = data; copy[0] = 0x01; return copy[x]; }',
  slice: 'returns (bytes memory) { return data[x:]; }',
  forward: 'returns (bytes memory) { return this.echo(data, x); }',
  key: 'returns (uint) { counts[data] = x; counts[""] = 7; return counts[data]; }',
  log: '{ emit Seen(data, x); }',
  refuse: '{ require(x == 0, string(data)); }',
  recover:
    'returns (string memory) { try this.refuse(data, x) {} catch Error(string memory reason) { return reason; } return "fine"; }',
  allocate:
    'returns (uint) { require(x < 100); uint[] memory list = new uint[](x + 1); list[x] = data.length; return list[0]; }',
};

function compiled(viaIR) {
  const functions = Object.entries(BODIES).map(
    ([name, body]) => `function ${name}(bytes calldata data, uint x) external ${body}`,
  );
  const content = `contract T { mapping(bytes => uint) counts; event Seen(bytes data, uint x); ${functions.join('\n')} }`;
  const settings = {
    viaIR,
    optimizer: { enabled: viaIR },
    evmVersion: viaIR ? 'osaka' : 'paris',
    outputSelection: { '*': { T: ['evm'] } },
  };
  return JSON.parse(
    solc.compile(JSON.stringify({ language: 'Solidity', sources: { T: { content } }, settings })),
  ).contracts.T.T.evm;
}

const [length, x] = [variable('length', unsignedRange(31)), variable('x', WORDS)];
const padding = Bytes.zeros(sub(mul(32n, div(add(length, 31n), 32n)), length));
const encoded = Bytes.concat(
  Bytes.ofWords([64n, x, length]),
  Bytes.window(unknownSource('data'), 0n, length),
  padding,
);

const dice = new Dice('dynamic data');
const contents = dice.times(4, (i) => [
  apply({ name: 'data', range: WORDS }, [BigInt(i)]),
  dice.uniform(),
]);
const models = [0n, 2n, 31n, 32n, 33n, 64n, 100n].flatMap((size) =>
  [0n, 33n].map((index) => new Model(new Map([[length, size], [x, index], ...contents]))),
);

for (const viaIR of [false, true]) {
  test(`dynamic data, ${viaIR ? 'optimised through Yul' : 'not optimised and copied by loops'}`, async () => {
    const { deployedBytecode, methodIdentifiers } = compiled(viaIR);
    const accounts = [{ address: CONTRACTS[0], code: Buffer.from(deployedBytecode.object, 'hex') }];
    for (const [signature, selector] of Object.entries<string>(methodIdentifiers)) {
      const message = {
        caller: SENDER,
        value: 0n,
        gas: 'ample',
        data: Bytes.concat(Bytes.ofInt(BigInt(`0x${selector}`), 4), encoded),
      };
      const { paths, gaps } = pathsOf((path) => {
        // Without MCOPY a copy is a loop.
        path.assume(viaIR || le(length, 100n), STATED);
        return calling('osaka', worldOf(accounts), message, path);
      });
      assert.equal(gaps, [], signature);
      for (const model of models) {
        const path = new ConcretePath(model);
        const scenario = {
          ...message,
          fork: 'osaka',
          accounts,
          data: message.data.toArray(path),
          gas: 10n ** 9n,
        };
        const { status, output, logs, state } = await onReference(scenario);
        const taken = paths.filter(({ isTakenBy }) => isTakenBy(model));
        assert.is(taken.length, 1, signature);
        assertSame(
          observed(taken[0].result, path, scenario),
          { status, output, logs, state },
          () => `${signature} on ${model.int(length)} bytes`,
        );
      }
    }
  });
}

test.run();
