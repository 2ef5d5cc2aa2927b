// Features within one contract. Each has a tight and a leaky form, and only a leaky one may let the watched number out of its
// bound. `either(tight, leaky)` picks the form. A function with `iff` gets a behaviour, and `writes` is what else it may change.

export function setter({ cell, cap, dice, either }) {
  const magic = dice.pick([3, 42, 65_536]);
  const guard = either(
    `v <= ${cap}`,
    dice.pick([`v <= ${cap + 1}`, `v <= ${cap} || k == ${magic}`]),
  );
  const iff = [guard.replace('||', 'or')];
  return {
    kind: 'plain',
    functions: [
      {
        name: 'set',
        parameters: 'uint256 k, uint256 v',
        body: `require(${guard}); ${cell.write('v')}`,
        iff,
      },
    ],
  };
}

/** Writes at a constant key between a write and a read at any key. */
export function aliasedKeys({ cell, dice, either }) {
  const key = dice.pick([2, 1000, 123_456]);
  const body = `marks[k] = 1; marks[${key}] = ${either(1, 2)}; others[${key + 1}] = 3; if (marks[k] != 1) { ${cell.breach} }`;
  return {
    kind: 'storage',
    members: ['mapping(uint256 => uint256) marks;', 'mapping(uint256 => uint256) others;'],
    functions: [
      {
        name: 'mark',
        parameters: 'uint256 k',
        body,
        iff: [],
        writes: ['marks[k]', `marks[${key}]`, `others[${key + 1}]`],
      },
    ],
  };
}

export function shrinkingArray({ dialect, dice, either }) {
  const slot = dialect.slotOf('lines');
  const shrink = dialect.isOld
    ? dice.pick(['lines.length -= 1;', 'lines.length--;'])
    : `assembly { sstore(${slot}, sub(sload(${slot}), 1)) }`;
  return {
    kind: 'storage',
    members: ['uint256[] lines;'],
    functions: [
      { name: 'append', parameters: 'uint256 v', body: 'lines.push(v);' },
      { name: 'undo', body: `${either('require(lines.length > 0);', '')} ${shrink}` },
      { name: 'amend', parameters: 'uint256 i, uint256 v', body: 'lines[i] = v;' },
    ],
  };
}

export function storeByName({ dialect, either }) {
  const hashed = either('abi.encodePacked(keccak256(bytes(label)), uint256(99))', 'bytes(label)');
  const body = `bytes32 s = keccak256(${hashed}); assembly { sstore(s, v) }`;
  return {
    kind: 'storage',
    functions: [{ name: 'label', parameters: `string ${dialect.calldata} label, uint256 v`, body }],
  };
}

/** Undoes a breach only if a call of itself, which cannot revert, succeeds. */
export function caughtCall({ cell, dialect, dice, either }) {
  const undo = cell.write('held');
  const lowLevel = `${dialect.call('address(this)', 'abi.encodeWithSignature("work(uint256)", v)')} ${either('require(ok);', '')} if (ok) { ${undo} }`;
  const withTry = `try this.work(v) { ${undo} } catch { ${either('revert();', '')} }`;
  const attempt = dice.oneIn(2) && !dialect.isOld ? withTry : lowLevel;
  const fills = dice.times(2 + dice.below(3), (i) => `table[${i}] = v;`);
  return {
    kind: 'gas and warmth',
    members: ['uint256[4] table;'],
    functions: [
      {
        name: 'work',
        parameters: 'uint256 v',
        body: `require(msg.sender == address(this)); ${fills.join(' ')}`,
      },
      {
        name: 'relay',
        parameters: 'uint256 v',
        body: `uint256 held = ${cell.read}; ${cell.breach} ${attempt}`,
      },
    ],
  };
}

/** Pays itself with the stipend, which covers two reads only if they are warm, and never a write. */
export function stipend({ cell, dialect, either }) {
  const self = dialect.payable('address(this)');
  return {
    kind: 'gas and warmth',
    members: [
      'uint256 first;',
      'uint256 second;',
      dialect.receive(either('first = first + 1;', 'require(first == second);')),
    ],
    functions: [
      { name: 'offer', body: `if (${self}.send(0)) { ${cell.breach} }`, iff: [] },
      { name: 'insist', body: `${self}.transfer(0);`, alwaysFails: true },
    ],
  };
}

/** Checks its raw calldata, and then acts on what the decoder gives. */
export function rawCalldata({ cell, dialect, dice, either }) {
  const dynamic = {
    parameters: `bytes ${dialect.calldata} order`,
    body: `require(order.length == 1 && ${either('order[0]', 'msg.data[68]')} == 0); if (order[0] != 0) { ${cell.breach} }`,
    iff: ['order.length == 1', 'order[0] == 0'],
  };
  const array = {
    parameters: `uint256[] ${dialect.calldata} items`,
    body: `uint256 count; assembly { count := calldataload(36) } if (${either('items.length', 'count')} != items.length) { ${cell.breach} }`,
    iff: [],
  };
  const length = {
    parameters: 'uint256 v',
    body: `if (msg.data.length ${either('<', '>')} 36) { ${cell.breach} }`,
    iff: [],
  };
  const highBits = {
    parameters: 'uint8 v',
    body: `uint256 raw; assembly { raw := calldataload(4) } if (${either('raw % 256', 'raw')} != v) { ${cell.breach} }`,
    iff: [],
  };
  const { parameters, body, iff } = dice.pick([dynamic, array, length, highBits]);
  return { kind: 'calldata', functions: [{ name: 'submit', parameters, body, iff }] };
}

/** Counts up to its argument with a counter that wraps. */
export function wrappingLoop({ dice, either }) {
  const modulus = dice.pick([16, 32, 64]);
  const limit = either(`n < ${modulus}`, `n < ${modulus + dice.pick([1, 1000])}`);
  const measure = dice.oneIn(3) ? ['decreases n - i'] : [];
  const body = `require(${limit}); uint256 i = 0; while (i < n) { i = (i + 1) & ${modulus - 1}; }`;
  return {
    kind: 'loops',
    functions: [
      {
        name: 'count',
        parameters: 'uint256 n',
        body,
        iff: [limit],
        loop: [`i < ${modulus}`, ...measure],
      },
    ],
  };
}

export function summingLoop({ cell, dice, either }) {
  const [step, rounds] = [1 + dice.below(5), dice.pick([3, 6, 40])];
  const loop = `uint256 total = 0; for (uint256 i = 0; i < n; i++) { total += ${step}; }`;
  const body = `require(n <= ${rounds}); ${loop} if (total ${either('>', '>=')} ${step * rounds}) { ${cell.breach} }`;
  const invariant = ['i <= n', `total == ${step} * i`, 'decreases n - i'];
  return {
    kind: 'loops',
    functions: [
      { name: 'tally', parameters: 'uint256 n', body, iff: [`n <= ${rounds}`], loop: invariant },
    ],
  };
}

/** The compiler's own loop copies a stored array to memory. */
export function copiedArray({ cell, dice, either }) {
  const index = dice.below(3);
  const differs = `copy[${index}] != stored[${either(index, 0)}]`;
  const body = `uint256[] memory copy = stored; if (copy.length > ${index} && ${differs}) { ${cell.breach} }`;
  return {
    kind: 'shortcuts',
    members: ['uint256[] stored;'],
    functions: [
      { name: 'keep', parameters: 'uint256 v', body: 'stored.push(v);' },
      { name: 'compare', body, narrowed: 'stored.length <= 3' },
    ],
  };
}

/** Enough branches in a row for their paths to be merged. */
export function manyBranches({ cell, dice, either }) {
  const weights = dice.times(6 + dice.below(2), () => 2 + 2 * dice.below(9));
  const flags = dice.below(2 ** weights.length);
  const reached = weights.reduce((sum, weight, bit) => sum + ((flags >> bit) & 1) * weight, 0);
  const branches = weights.map(
    (weight, bit) => `if (flags & ${2 ** bit} != 0) { total += ${weight}; }`,
  );
  const body = `uint256 total = 0; ${branches.join(' ')} if (total == ${either(reached + 1, reached)}) { ${cell.breach} }`;
  return {
    kind: 'merging',
    functions: [
      { name: 'score', parameters: 'uint256 flags', body, iff: [], narrowed: `flags == ${flags}` },
    ],
  };
}

export function chainId({ cell, either }) {
  return {
    kind: 'the outside',
    members: ['uint256 home;'],
    setUp: 'home = block.chainid;',
    holds: either([], ['home == VChainId']),
    functions: [
      {
        name: 'migrate',
        body: `${either('home = block.chainid;', '')} if (home != block.chainid) { ${cell.breach} }`,
      },
    ],
  };
}

export function transientFlag({ cell, either }) {
  return {
    kind: 'the outside',
    members: ['uint256 transient armed;'],
    functions: [
      { name: 'arm', body: `armed = 1; ${either('armed = 0;', '')}` },
      { name: 'fire', body: `if (armed == 1) { ${cell.breach} }` },
    ],
  };
}

export function ledger({ dice, either }) {
  const inPlace = 'held[msg.sender] -= v; held[to] += v;';
  const cached = 'uint256 theirs = held[to]; held[msg.sender] -= v; held[to] = theirs + v;';
  return {
    kind: 'plain',
    members: ['mapping(address => uint256) held;', 'uint256 supply;'],
    functions: [
      {
        name: 'mint',
        parameters: `uint${dice.pick([8, 64])} v`,
        body: 'require(supply < 2 ** 200); supply += v; held[msg.sender] += v;',
      },
      {
        name: 'give',
        parameters: 'address to, uint256 v',
        body: `require(v <= held[msg.sender]); ${either(inPlace, cached)}`,
      },
    ],
    invariants: ['supply == sum(a : address, held[a])'],
  };
}

/** Its constructor keeps an argument, or something else. */
export function keptArgument({ dice, either }) {
  const kept = either('amount', dice.pick(['amount / 2', 'amount % 1000']));
  const lines = dice.pick([
    ['storage', '    kept |-> amount'],
    ['storage', '    kept |-> _ => amount'],
    ['for all', '    N : uint256', 'storage', '    kept |-> N', 'if', '    N == amount'],
  ]);
  return {
    kind: 'names',
    parameter: ['uint256', 'amount'],
    members: ['uint256 kept;'],
    setUp: `kept = ${kept};`,
    deployment: lines,
  };
}

/** Asks about something that the sender or the chain decides. */
export function probe({ cell, dialect, dice, either }) {
  const {
    before = '',
    test,
    ...rest
  } = dice.pick([
    {
      kind: 'gas and warmth',
      test: `gasleft() < ${dice.pick([30_000, 60_000])}`,
      before: 'noted = noted == 0 ? 1 : 0; noted2 = noted;',
    },
    {
      kind: 'gas and warmth',
      before: 'uint256 left = gasleft(); uint256 read = noted; left -= gasleft();',
      test: 'left + read * 0 < 500',
    },
    {
      kind: 'the outside',
      test: 'address(this).balance != 0',
      holds: either([], ['balance(ACCT_ID) == 0']),
    },
    {
      kind: 'the outside',
      test: 'noted != 0',
      setUp: 'noted = address(this).balance;',
      holds: either([], ['noted == 0']),
    },
    {
      kind: 'the outside',
      test: 'noted != block.number',
      setUp: 'noted = block.number;',
      holds: either([], ['noted == BLOCK_NUMBER']),
    },
    { kind: 'who can call', test: 'msg.sender != tx.origin' },
    {
      kind: 'who can call',
      before: `${dialect.call('address(this)', 'abi.encodeWithSignature("echo()")')} require(ok);`,
      test: 'noted2 == 1',
    },
  ]);
  const functions = [
    { name: 'echo', body: 'if (msg.sender == address(this)) { noted2 = 1; }' },
    {
      name: 'sense',
      body: `${before} if (${test}${either(' && msg.data.length == 0', '')}) { ${cell.breach} }`,
    },
  ];
  return { ...rest, members: ['uint256 noted;', 'uint256 noted2;'], functions };
}

/** Lets its caller choose the length of an array. */
export function resizedArray({ dialect, dice, either }) {
  const length = dice.pick(['n', 'pages.length + n']);
  const resize = dialect.isOld
    ? 'pages.length = size;'
    : `assembly { sstore(${dialect.slotOf('pages')}, size) }`;
  const limit = either('require(size < 1000);', dice.pick(['', 'require(size != 5);']));
  return {
    kind: 'storage',
    members: ['uint256[] pages;'],
    functions: [
      {
        name: 'grow',
        parameters: 'uint256 n',
        body: `uint256 size = ${length}; require(size >= pages.length); ${limit} ${resize}`,
      },
      { name: 'edit', parameters: 'uint256 i, uint256 v', body: 'pages[i] = v;' },
    ],
  };
}

/** Sends itself any selector. Only that way can a guarded function be reached, and not under `delegatecall`. */
export function callsItself({ cell, cap, dice, either }) {
  const isDelegated = dice.oneIn(2);
  const [way, limit] = isDelegated
    ? [either('delegatecall', 'call'), cap + 1]
    : ['call', either(cap, cap + 1)];
  return {
    kind: 'shortcuts',
    functions: [
      {
        name: 'dispatch',
        parameters: 'uint32 selector',
        body: `(bool ok,) = address(this).${way}(abi.encodeWithSelector(bytes4(selector))); require(ok);`,
      },
      {
        name: 'inner',
        body: `require(msg.sender == address(this)); if (${limit} > ${cap}) { ${cell.breach} }`,
      },
    ],
  };
}

/** Keeps a proposal, whose bound no statement mentions and kact has to find. */
export function proposed({ cell, cap, either }) {
  return {
    kind: 'shortcuts',
    members: ['uint256 proposal;'],
    functions: [
      {
        name: 'propose',
        parameters: 'uint256 v',
        body: `require(v <= ${either(cap, cap + 1)}); proposal = v;`,
      },
      { name: 'accept', body: `if (proposal > ${cap}) { ${cell.breach} }` },
    ],
  };
}

/** Compares a counter from before and after unknown code, which calls back may only raise. */
export function acrossCallBack({ cell, dialect, either }) {
  return {
    kind: 'shortcuts',
    callsOut: true,
    members: ['uint256 turn;'],
    functions: [
      { name: 'pass', body: 'require(turn < 1000); turn += 1;' },
      { name: 'rewind', body: either('turn = turn;', 'turn = 0;') },
      {
        name: 'await',
        body: `uint256 seen = turn; ${dialect.call('msg.sender')} require(ok); if (turn < seen) { ${cell.breach} }`,
      },
    ],
  };
}
