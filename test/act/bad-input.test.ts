import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact } from '../command.ts';

const TOKEN = `pragma solidity ^0.8.0;
contract Token {
    mapping(address => uint256) balances;
    uint8 constant LOW = uint8(uint256(300));
    enum Phase { Open, Shut }
    event Paid(uint256 amount);
    function pay(address to, uint256 amount) external { balances[to] += amount; }
}`;
const HEAD = 'behaviour pay of Token\ninterface pay(address to, uint256 amount)\n';

function errorOf(files) {
  const { status, stdout, stderr } = kact(['prove'], folderWith(files));
  assert.equal([status, stdout], [2, '']);
  return stderr.trimEnd();
}

const specError = (text) => errorOf({ 'Token.sol': TOKEN, 'token.act': text });

test('an unknown name has a caret and a suggestion', () => {
  assert.is(
    specError(`${HEAD}iff\n    amont > 0\n`),
    'token.act:4:5: error: unknown name `amont`. Did you mean `amount`?\n    amont > 0\n    ^^^^^',
  );
});

for (const [what, text, message] of [
  [
    'a value before a constructor',
    'behaviour new of Token\ninterface constructor()\nstorage\n    balances[0] |-> TIME => 0\n',
    /^token.act:4:21: .*starts with empty storage/,
  ],
  [
    'a name for many keys that another line binds',
    `${HEAD}storage\n    balances[0] |-> B\n    forall(who : address, balances[who] |-> B => B)\n`,
    /^token.act:5:45: .*a new name or `_`/,
  ],
  [
    'a value before a constructor that another line binds',
    'behaviour new of Token\ninterface constructor()\nbalance\n    N\nstorage\n    balances[0] |-> N => N\n',
    /^token.act:6:21: .*starts with empty storage/,
  ],
  [
    'text in a choice with a number',
    `${HEAD}where\n    S := if amount > 0 then "ab" else 1\niff\n    S > 0\n`,
    /^token.act:4:10: .*no declared width/,
  ],
  ['a measure outside a loop', `${HEAD}decreases\n    amount\n`, /^token.act:3:1: .*`pc`/],
  ['a misspelt header', `${HEAD}storge\n    balances[to] |-> B\n`, /^token.act:3:1: .*`storage`/],
  [
    'a misspelt variable',
    `${HEAD}storage\n    balance[to] |-> B\n`,
    /^token.act:4:5: .*no state variable `balance`.*`balances`/,
  ],
  [
    'a misspelt final value',
    `${HEAD}storage\n    balances[to] |-> Before => Befor\n`,
    /^token.act:4:32: .*unknown name `Befor`.*`Before`/,
  ],
  [
    'a wrong signature',
    'behaviour pay of Token\ninterface pay(address to)\n',
    /^token.act:2:.*`pay\(address to, uint256 amount\)`/,
  ],
  ['a wrong contract', HEAD.replace('of Token', 'of Tokn'), /^token.act:1:18: .*`Token`/],
  ['a mapping with no key', `${HEAD}returns balances\n`, /^token.act:3:9: .*needs a key/],
  ['a number as a condition', `${HEAD}iff\n    amount\n`, /^token.act:4:5: .*expected a condition/],
  [
    'a fault in an effect that no path reaches',
    `${HEAD}iff\n    false\nemits\n    Payed(1)\n`,
    /^token.act:6:5: .*`Paid`/,
  ],
  [
    'a circular definition',
    `${HEAD}where\n    A := B\n    B := A\niff\n    A > 0\n`,
    /^token.act:\d:10: .*in terms of itself/,
  ],
  [
    'a key whose name a definition uses otherwise',
    `${HEAD}where\n    Payee := to\nstorage\n    forall(to : address, balances[to] |-> B => B + Payee)\n`,
    /^token.act:6:12: .*another meaning/,
  ],
  [
    'a quantifier over the name of an account',
    `${HEAD}for all\n    to : address Token\nsuch that\n    forall(to : address, to.balances[0] == 0)\n`,
    /^token.act:6:12: .*already has a meaning/,
  ],
  [
    'a final value that `such that` does not speak of',
    `${HEAD}storage\n    balances[to] |-> _ => amont\nsuch that\n    amount >= 0\n`,
    /^token.act:4:27: .*`amont`.*`amount`/,
  ],
  [
    'a result that `such that` spells otherwise',
    `${HEAD}returns Reslt\nsuch that\n    Result > 0\n`,
    /^token.act:3:9: .*`Reslt`.*`Result`/,
  ],
  [
    'a call of a function in a behaviour',
    `${HEAD}iff\n    pay(to, 1) > 0\n`,
    /^token.act:4:5: .*unknown function `pay`. A behaviour reads state variables/,
  ],
  [
    'a misspelt value in a constructor',
    'behaviour new of Token\ninterface constructor()\nstorage\n    balances[0] |-> CALLER_D\n',
    /^token.act:4:21: .*unknown name `CALLER_D`.*`CALLER_ID`/,
  ],
  [
    'a postcondition on the storage before the call',
    `${HEAD}storage\n    balances[to] |-> B => _\nsuch that\n    balances[to] >= B\n`,
    /^token.act:6:5: .*value before the call/,
  ],
  [
    'a postcondition on the balance before the call',
    `${HEAD}balance\n    B => _\nsuch that\n    balance(ACCT_ID) >= B\n`,
    /^token.act:6:5: .*value before the call/,
  ],
  [
    'a fault in an event under a condition',
    `${HEAD}emits\n    if amount > 0 then Payed(1) else nothing\n`,
    /^token.act:4:24: .*`Paid`/,
  ],
  [
    'a constant that wraps',
    `${HEAD}iff\n    amount < LOW\n`,
    /^token.act:4:14: .*cannot compute this constant/,
  ],
  [
    'a misspelt member of an enum',
    `${HEAD}iff\n    amount == Phase.Opn\n`,
    /^token.act:4:15: .*no member `Opn`.*`Open`/,
  ],
  [
    'two fields of one name',
    `${HEAD}for all\n    pair : (uint8 x, uint8 x)\n`,
    /^token.act:4:28: .*two fields named `x`/,
  ],
  [
    'a constant past the limit',
    `${HEAD}returns 2 ^Int (2 ^Int 99)\n`,
    /^token.act:3:9: .*131072 bits/,
  ],
  [
    'two specs of one name',
    `${HEAD}\n${HEAD}`,
    /^token.act:4:11: .*already a spec named Token.pay/,
  ],
]) {
  test(`${what} is a located error`, () => assert.match(specError(text), message));
}

test('a compile error is located in the Solidity', () => {
  assert.match(
    errorOf({ 'Token.sol': TOKEN.replace('+= amount', '+= amont'), 'token.act': HEAD }),
    /^Token.sol:7:\d+: error: .*Undeclared identifier/,
  );
});

test('a missing file and an empty project are bad input', () => {
  const { status, stderr } = kact(['prove', 'absent.act'], folderWith({}));
  assert.equal([status, /absent\.act/.test(stderr), /\n\s+at /.test(stderr)], [2, true, false]);
  assert.match(errorOf({}), /^error: /);
  assert.match(errorOf({ 'Token.sol': TOKEN }), /no spec/);
});

test.run();
