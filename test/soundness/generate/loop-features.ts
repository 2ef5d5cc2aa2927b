// Features with loops that no statement has a section for, and with data of any length. They have the form of those in
// local-features.ts.

/** Pays a list of any length, under a sum. */
export function airdrop({ dice, dialect, either }) {
  const paid = either(
    'v',
    dice.pick([`i == ${dice.below(3)} ? 0 : v`, 'people[i] == msg.sender ? 0 : v']),
  );
  const body = `require(supply < 2 ** 200); for (uint256 i = 0; i < people.length; i++) { dropped[people[i]] += ${paid}; supply += v; require(supply < 2 ** 200); }`;
  return {
    kind: 'loops',
    members: ['mapping(address => uint256) dropped;', 'uint256 dropSupply;'],
    functions: [
      {
        name: 'drop',
        parameters: `address[] ${dialect.calldata} people, uint64 v`,
        body: body.replaceAll('supply', 'dropSupply'),
      },
    ],
    invariants: ['dropSupply == sum(a : address, dropped[a])'],
  };
}

/** Writes a run of entries, and reads one back. */
export function filledRange({ cell, dice, either }) {
  const stride = dice.pick([1, 2]);
  const loop = `for (uint256 i = 0; i < n; i++) { filled[${stride} * i] = ${either('7', `i == ${dice.below(3)} ? 8 : 7`)}; }`;
  const body = `require(n < 50); ${loop} if (k < n && filled[${stride} * k] != 7) { ${cell.breach} }`;
  return {
    kind: 'loops',
    members: [dice.pick(['uint256[100] filled;', 'mapping(uint256 => uint256) filled;'])],
    functions: [{ name: 'fill', parameters: 'uint256 n, uint256 k', body }],
  };
}

/** What a search has passed over is not what it looked for. */
export function byteSearch({ cell, dialect, either }) {
  const loop = `uint256 i = ${either(0, 1)}; while (i < data.length && data[i] != 0) { i++; }`;
  const body = `${loop} if (k < i && k < data.length && data[k] == 0) { ${cell.breach} }`;
  return {
    kind: 'loops',
    functions: [{ name: 'scan', parameters: `bytes ${dialect.calldata} data, uint8 k`, body }],
  };
}

/** Equal hashes are of equal data, and of nothing else. */
export function equalHashes({ cell, dialect, either }) {
  const differs = either('a.length > 0 && a[0] != b[0]', 'a.length == b.length');
  const body = `if (keccak256(a) == keccak256(b) && ${differs}) { ${cell.breach} }`;
  const parameters = `bytes ${dialect.calldata} a, bytes ${dialect.calldata} b`;
  return { kind: 'calldata', functions: [{ name: 'sameData', parameters, body }] };
}

/** Copies a list of byte strings, whose contents a proof first leaves open, and acts on how many there were. */
export function nestedList({ cell, dice, either }) {
  const loop = 'uint256 i; for (; i < items.length; i++) { sizes[i] = items[i].length; }';
  const isWrong = either('i > 3', dice.pick(['i > 1', 'i > 0 && sizes[0] == 0']));
  const body = `require(items.length < 4); uint256[4] memory sizes; ${loop} if (${isWrong}) { ${cell.breach} }`;
  return {
    kind: 'shortcuts',
    functions: [{ name: 'measure', parameters: 'bytes[] calldata items', body }],
  };
}

/** Calls itself in a loop, with each of a list of selectors. */
export function batchToItself({ cell, either }) {
  const call = `address(this).${either('delegatecall', 'call')}(abi.encodeWithSelector(bytes4(selectors[i])))`;
  const body = `for (uint256 i = 0; i < selectors.length; i++) { (bool ok,) = ${call}; require(ok); }`;
  return {
    kind: 'shortcuts',
    functions: [
      { name: 'batch', parameters: 'uint32[] calldata selectors', body },
      { name: 'own', body: `require(msg.sender == address(this)); ${cell.breach}` },
    ],
  };
}

/** Keeps a sum of differences, which bounds each only if none is negative. */
export function netted({ either }) {
  const check = either('require(spent[who] + v <= granted[who]);', '');
  return {
    kind: 'shortcuts',
    members: [
      'mapping(address => uint256) granted;',
      'mapping(address => uint256) spent;',
      'uint256 net;',
    ],
    functions: [
      {
        name: 'grant',
        parameters: 'address who, uint8 v',
        body: 'require(net < 2 ** 200 && granted[who] < 2 ** 200); granted[who] += v; net += v;',
      },
      {
        name: 'spend',
        parameters: 'address who, uint8 v',
        body: `require(v <= net && spent[who] < 2 ** 200); ${check} spent[who] += v; net -= v;`,
      },
    ],
    invariants: [
      'net == sum(a : address, granted[a] - spent[a]) and forall(a : address, granted[a] >= spent[a]) and granted[1] - spent[1] <= net',
    ],
  };
}
