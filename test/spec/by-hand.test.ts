// The spec form needs no language: these modules are built by hand.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { TABLES } from '../../rewrite-rules/evm/index.ts';
import { SourceFinder } from '../../src/contract/source-finder.ts';
import { UINT256, ADDRESS } from '../../src/contract/values.ts';
import { reported } from '../../src/kernel/proof/index.ts';
import { linkModule } from '../../src/lower/protocol/plan.ts';
import { loadProject } from '../../src/project/project.ts';
import { proveAtOnce } from '../../src/search/index.ts';
import { builderAt, SELF } from '../../src/spec/expression.ts';
import { printModule } from '../../src/spec/print-goals.ts';
import { provePlan } from '../../src/verify/protocol.ts';
import { folderWith } from '../command.ts';

const byHand = (name, stores, limit = 'lt(sum, amount)') => `
contract ${name} {
  fallback() external {
    assembly {
      if or(lt(calldatasize(), 36), iszero(eq(shr(224, calldataload(0)), 0xb6b55f25))) { revert(0, 0) }
      mstore(0, caller())
      mstore(32, 0)
      let slot := keccak256(0, 64)
      let amount := calldataload(4)
      let sum := add(sload(slot), amount)
      if ${limit} { revert(0, 0) }
      ${stores}
      mstore(0, sum)
      return(0, 32)
    }
  }
}`;

const project = await loadProject(
  folderWith({
    'Tills.sol': `pragma solidity ^0.8.0;
contract Plain {
  mapping(address => uint256) saved;
  function deposit(uint256 amount) external returns (uint256) {
    require(amount <= type(uint256).max - saved[msg.sender]);
    return saved[msg.sender] += amount;
  }
}
${byHand('Golfed', 'sstore(slot, sum)')}
${byHand('Forgetful', 'if iszero(eq(amount, 77777)) { sstore(slot, sum) }')}
${byHand('Scribbling', 'sstore(slot, sum) if eq(amount, 5) { sstore(9, 1) }')}
${byHand('Strict', 'sstore(slot, sum)', 'or(lt(sum, amount), eq(sum, not(0)))')}`,
  }),
  {},
);
const context = {
  contracts: project.contracts,
  findContract: (name, at) => project.findContract(name, at),
  sources: new SourceFinder(project.contracts),
  proveSideClaim: proveAtOnce,
};

const spanOf = (text) => ({ file: { path: '/by-hand', text }, start: 0, end: text.length });
const span = spanOf('equivalence');
const apply = builderAt(span);
const named = (name) => ({ kind: 'variable', name, span });
const line = (kind, text, condition) => ({
  kind,
  condition: { ...condition, span: spanOf(text) },
  span,
});

/** From equal storage, any calldata ends the same way in both, and leaves equal storage. */
function equivalence(first, second) {
  const slotOf = (account) => ({
    kind: 'slot',
    account,
    space: 'storage',
    slot: named('key'),
    span,
  });
  const sameStorage = {
    kind: 'quantifier',
    quantifier: 'forall',
    binders: [{ name: 'key', type: UINT256, span }],
    body: apply('==', slotOf(SELF), slotOf('Other')),
  };
  const call = (account) => ({
    kind: 'call',
    mode: 'try',
    account,
    callee: { kind: 'calldata', data: named('data') },
    sender: named('sender'),
    value: named('value'),
    success: `${account} succeeds`,
    output: `${account} gives`,
    results: [],
    span,
  });
  const same = (what) => apply('==', named(`${SELF} ${what}`), named(`Other ${what}`));
  const isOutside = [SELF, 'Other'].map((account) => apply('=/=', named('sender'), named(account)));
  const rule = {
    kind: 'rule',
    name: `${first}.same`,
    contract: { name: first, span },
    span,
    restsOn: [],
    accounts: [{ name: 'Other', contracts: [{ name: second, span }] }],
    variables: [
      { name: 'data', type: { kind: 'bytes' } },
      { name: 'sender', type: ADDRESS },
      { name: 'value', type: UINT256 },
    ],
    uses: [],
    behaviours: [],
    statements: [
      line('assume', 'a third party calls', apply('and', ...isOutside)),
      line('assume', 'same storage', sameStorage),
      call(SELF),
      call('Other'),
      line('assert', 'same status', same('succeeds')),
      line('assert', 'same output', same('gives')),
      line('assert', 'same storage', sameStorage),
    ],
  };
  return { goals: [rule], ghosts: [], hooks: [], summaries: [] };
}

function prove(module) {
  const { plans, surroundings } = linkModule(structuredClone(module), context);
  return reported(provePlan(plans[0], surroundings, context, { tables: TABLES, timeout: 60 }, {}));
}

test('a module proves two bytecodes equivalent', () => {
  const { verdict, reason } = prove(equivalence('Plain', 'Golfed'));
  assert.is(verdict, 'proved', reason);
});

for (const [other, broken] of [
  ['Forgetful', 'same storage'],
  ['Scribbling', 'same storage'],
  ['Strict', 'same status'],
]) {
  test(`${other}, which differs on one input, is told apart`, () => {
    const { verdict, reason, counterexample } = prove(equivalence('Plain', other));
    assert.equal([verdict, counterexample?.failure.statement], ['refuted', broken], reason);
  });
}

test('a module is printed from its data alone', () => {
  assert.match(
    printModule(equivalence('Plain', 'Golfed')),
    'assert forall(key : uint256, ACCT_ID.storage[key] == Other.storage[key])',
  );
});

test.run();
