import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact } from '../command.ts';

const SOURCE = `pragma solidity 0.5.16;
contract Stub { uint public born = 7; }
contract Desk {
  struct Lot { uint price; address owner; uint48 until; }
  mapping(uint => Lot) lots;
  uint count;
  Stub stub;
  function open(uint price) external { require(count < uint(-1)); lots[++count].price = price; }
  function extend(uint id, uint48 until) external { lots[id].until = until; }
  function square(uint64 x) external pure returns (uint) { return (uint(x) * x + 500) / 1000; }
  function name() external pure returns (string memory) { return "Desk"; }
  function funds() external view returns (uint) { return address(this).balance; }
  function one() external pure returns (uint) { return 1; }
  function reset() external { count = 0; }
  function spawn() external { stub = new Stub(); }
}`;

const RULES = `# Storage
\`\`\`
syntax Int ::= "#Desk.lots" "[" Int "].price" [function]
rule #Desk.lots[I].price => #hashedLocation("Solidity", 0, I)
syntax Int ::= "#Desk.lots[" Int "]" ".owner_until" [function]
rule #Desk.lots[I].owner_until => #hashedLocation("Solidity", 0, I) +Int 1
syntax Int ::= "#Desk.total" [function] | "#Desk.stub" [function] | "#Stub.born" [function] | "#Wad" [function] | "One"
rule #Desk.total => 1
rule #Desk.stub => 2
rule #Stub.born => 0
rule #Wad => 1000 [macro]
rule One => 1 [macro]
syntax Int ::= "#Pack" "(" Int "," Int ")" [function]
rule #Pack(A, T) => T *Int pow160 +Int A requires #rangeAddress(A) andBool #rangeUInt(48, T)
syntax Int ::= "#rpow" "(" Int "," Int "," Int "," Int ")" [function, smtlib(smt_rpow)]
rule #rpow(Z *Int B, X, N, B) => 0 requires N ==Int 2
syntax Int ::= "#sqrt" "(" Int ")" [function]
rule #sqrt(X) => X -Int 8
syntax Int ::= "#opaque" "(" Int ")" [function]
rule #opaque(X) => M [ X <- 1 ]
rule chop(X +Int Y) => X +Int Y
\`\`\``;

const FREE = 'iff\n  VCallValue == 0';
const RESET = 'interface reset()\nstorage\n  total |-> N => 0';
const RESET_COST = '#if Junk_0 == 0 #then 1024 #else 5224 #fi';
const ACTS = {
  open: [
    'proved',
    `interface open(uint price)\nstorage\n  total |-> N => N + 1\n  lots[N + 1].price |-> _ => ABI_price\n${FREE}\niff in range uint256\n  N + 1`,
  ],
  extend: [
    'proved',
    `interface extend(uint id, uint48 until)\nstorage\n  lots[id].owner_until |-> #Pack(Owner, Old) => #Pack(Owner, until)\n${FREE}`,
  ],
  swapped: [
    'refuted',
    `interface extend(uint id, uint48 until)\nstorage\n  lots[id].owner_until |-> #Pack(Owner, Old) => #Pack(Owner, Old)\n${FREE}`,
  ],
  square: [
    'proved',
    `interface square(uint64 x)\nwhere\n  Unused := Nothing.at.all\n${FREE}\nreturns #rpow(#Wad, x, 2, #Wad)`,
  ],
  zero: ['refuted', `interface square(uint64 x)\n${FREE}\nreturns 0`],
  name: [
    'proved',
    `interface name()\n${FREE}\nreturnsRaw #asByteStackInWidthaux(32, 31, 32, #enc(#string("Desk")))`,
  ],
  funds: ['proved', `interface funds()\n${FREE}\nreturns ACCT_ID_balance`],
  one: [
    'proved',
    `interface one()\n${FREE}\nreturns One\ncalls\n  Desk.opaque\n  Desk.missing\n  Desk.one`,
  ],
  own: ['proved', `interface one()\n${FREE}\nreturns #sqrt(9)`],
  floor: ['proved', `interface one()\n${FREE}\nif\n  VGas < 4000000\nreturns 1`],
  reset: ['proved', `${RESET}\ngas\n  ${RESET_COST}\n${FREE}`],
  spawn: [
    'proved',
    `interface spawn()\ntypes\n  New : address Stub\ncreates storage New\n  born |-> 7\nstorage\n  stub |-> 0 => New\n${FREE}\nif\n  VCallDepth < 1024\n  New == #newAddr(ACCT_ID, Nonce_Desk)`,
  ],
  opaque: ['unknown', `interface one()\n${FREE}\nreturns #opaque(1)`],
  garbled: ['unknown', 'interface one(\nreturns )( 1'],
};

const fence = (name, body) => `\`\`\`act\nbehaviour ${name} of Desk\n${body}\n\`\`\`\n`;
const project = (spec) =>
  folderWith({
    'dapp/src/desk.sol': SOURCE,
    'src/spec.md': spec,
    'src/storage.k.md': RULES,
    'src/prelude.smt2.md': '```\n(assert false)\n```',
    'config.json': JSON.stringify({
      src: {
        specification: 'src/spec.md',
        rules: ['src/storage.k.md'],
        smt_prelude: 'src/prelude.smt2.md',
      },
      implementations: { Desk: { src: 'src/desk.sol' }, Stub: { src: 'src/desk.sol' } },
      dapp_root: 'dapp',
      oog: ['Desk_reset'],
    }),
  });

const spec = [
  ...Object.entries(ACTS).map(([name, [, body]]) => fence(name, body)),
  fence('one', `interface one()\n${FREE}\nreturns 2`),
].join('\n');
const run = kact(['prove', project(spec), '--json', '--no-cache', '--jobs', '1']);
const resultOf = (name) =>
  JSON.parse(run.stdout).results.find((result) => result.name === `Desk.${name}`);

for (const [name, [verdict]] of Object.entries({
  ...ACTS,
  'one#2': ['refuted'],
  'reset-oog': ['proved'],
})) {
  test(`${name} is ${verdict}`, () =>
    assert.is(resultOf(name).verdict, verdict, JSON.stringify(resultOf(name), undefined, 2)));
}

test('an act that cannot be read, or needs a definition that cannot, says where', () => {
  assert.match(resultOf('opaque').open[0].location.lineText, 'rule #opaque(X)');
  assert.match(resultOf('garbled').reason, 'cannot read this act');
  assert.match(run.stderr, '1 rule written for K is skipped');
});

test("results list klab's assumptions, and rest on no hint", () => {
  const assumed = (name) =>
    resultOf(name)
      .assumptions.filter((text) => text.startsWith('klab'))
      .join();
  assert.equal(
    [/any tail/, /not static/, /Junk/, /nonce/].map((pattern) =>
      ['one', 'reset', 'spawn'].filter((name) => pattern.test(assumed(name))),
    ),
    [['one', 'reset', 'spawn'], ['reset', 'spawn'], ['reset'], ['spawn']],
  );
  assert.equal(
    JSON.parse(run.stdout).results.flatMap(({ lemmas }) => lemmas),
    [],
  );
});

test('a counterexample names slots by their keys', () => {
  assert.ok(
    resultOf('swapped').counterexample.state.some(({ name }) => name === 'lots[id].owner_until'),
  );
});

test('lemma check refutes the false hints', () => {
  const { stdout } = kact(['lemma', 'check', project(spec), '--json', '--no-cache', '--jobs', '1']);
  assert.equal(
    JSON.parse(stdout).results.map(({ name, verdict }) => `${name} ${verdict}`),
    ['storage.k.md:16 refuted', 'storage.k.md:21 refuted'],
  );
});

test.run();
