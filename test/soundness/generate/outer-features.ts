// Features that involve other accounts: deployers, declared contracts and unknown code. See local-features.ts for the forms.

/** Sets the watched number in the constructor. With a factory, the claim is only about what the factory has made. */
export function deployedWith({ cell, cap, dice, either, name }) {
  const setUp = (cell.initialise ?? cell.write)('start');
  const check = either(`require(start <= ${cap});`, '');
  if (dice.oneIn(2))
    return { kind: cell.kind, parameter: ['uint256', 'start'], setUp: `${check} ${setUp}` };
  const create = (parameters) =>
    `function create(${parameters.map((pair) => pair.join(' ')).join(', ')}) external { ${check} new ${name}(${parameters.map(([, id]) => id).join(', ')}); }`;
  return {
    kind: 'who can call',
    parameter: ['uint256', 'start'],
    members: ['address maker;'],
    setUp: `maker = msg.sender; ${setUp}`,
    companion: (parameters) => `contract ${name}Factory { ${create(parameters)} }`,
    accounts: [`F : address ${name}Factory`],
    premise: 'maker == F',
  };
}

/** Trusts one declared contract, whose code may or may not make the call. */
export function trustedPeer({ cell, dialect, either, name }) {
  const call = `${name}(${dialect.payable('target')}).${either('greet', 'obey')}();`;
  return {
    kind: 'who can call',
    parameter: ['address', 'trusted'],
    members: ['address peer;'],
    setUp: 'peer = trusted;',
    functions: [
      { name: 'greet', body: 'require(msg.sender == peer);' },
      { name: 'obey', body: `require(msg.sender == peer); ${cell.breach}` },
    ],
    companion: () => `contract ${name}Peer { function poke(address target) external { ${call} } }`,
    accounts: [`P : address ${name}Peer`],
    given: ['peer == P'],
  };
}

/** Relies on an invariant of another contract, and may itself step outside what that invariant assumes. */
export function reliedOnStore({ cell, dialect, dice, either, name }) {
  const [store, limit] = [`${name}Store`, dice.pick([9, 100])];
  const isCreated = dice.oneIn(2);
  const sent = either(limit, limit + dice.pick([1, 900]));
  const members = `uint256 public x; ${dialect.constructorOf('uint256 v', 'x = v;')} function set(uint256 v) external { x = v; }`;
  const forward = {
    name: 'forward',
    body: `${store}(other).set(${isCreated ? limit : sent});`,
    iff: [],
    calls: `${store}.set`,
    section: ['storage S', `    x |-> _ => ${limit}`],
  };
  return {
    kind: 'shortcuts',
    parameter: isCreated ? undefined : ['address', 'given'],
    members: ['address other;'],
    setUp: `other = ${isCreated ? `address(new ${store}(${sent}))` : 'given'};`,
    functions: [
      forward,
      { name: 'review', body: `if (${store}(other).x() > ${limit}) { ${cell.breach} }` },
    ],
    companion: () => `contract ${store} { ${members} }`,
    accounts: [`S : address ${store}`],
    given: ['other == S'],
    using: [`${store}.small`],
    shortcuts: [`${store}.set`],
    specs: [
      [
        `behaviour set of ${store}`,
        'interface set(uint256 v)',
        'storage',
        '    x |-> _ => v',
        'iff',
        '    VCallValue == 0',
      ],
      [
        `invariant small of ${store}`,
        'holds',
        `    x <= ${limit}`,
        ...['set', 'constructor'].flatMap((entry) => [`assuming ${entry}(v)`, `    v <= ${limit}`]),
      ],
    ],
  };
}

/** Looks at something before and after it calls unknown code, under a lock. */
export function observedCall({ cell, dialect, dice, either }) {
  const storage = dialect.hasTransient && !dice.oneIn(3) ? 'transient ' : '';
  const outside = dice.pick([
    { code: 'address(this).balance', spec: 'balance(ACCT_ID)' },
    { code: 'sizeOf(watched)', spec: 'codeSize(watched)' },
  ]);
  const { code, spec } = either({ code: 'uint256(7)', spec: '7' }, outside);
  const call = `${dialect.call('msg.sender')} require(ok);`;
  const body = `require(busy == 0); busy = 1; watched = who; seen = ${code}; ${call} if (busy == 1 && seen != ${code}) { ${cell.breach} } busy = 0;`;
  return {
    kind: 'the outside',
    callsOut: true,
    members: [
      `uint256 ${storage}busy;`,
      `uint256 ${storage}seen;`,
      'address watched;',
      'function sizeOf(address a) internal view returns (uint256 size) { assembly { size := extcodesize(a) } }',
    ],
    functions: [{ name: 'visit', parameters: 'address who', body }],
    holds: [`busy == 1 implies seen == ${spec}`],
  };
}

/** Is open to a breach while unknown code runs. */
export function reentered({ cell, dialect, dice, either }) {
  const call = dice.pick([
    `${dialect.call('msg.sender')} require(ok);`,
    `${dialect.call('to')} ok;`,
  ]);
  return {
    kind: 'plain',
    callsOut: true,
    members: ['uint256 open;'],
    functions: [
      {
        name: 'lend',
        parameters: 'address to',
        body: either(`open = 1; open = 0; ${call}`, `open = 1; ${call} open = 0;`),
      },
      { name: 'grab', body: `if (open == 1) { ${cell.breach} }` },
    ],
    holds: ['open == 0'],
  };
}

/** Copies slots to memory in a loop, before or after it calls unknown code. */
export function copyAroundCall({ dialect, dice, either }) {
  const step = `mstore(add(p, mul(i, 32)), sload(${dice.pick(['i', 'add(i, 40)'])}))`;
  const copy = `assembly { let p := 0x200 for { let i := 0 } lt(i, n) { i := add(i, 1) } { ${step} } h := mload(p) }`;
  const call = `${dialect.call('msg.sender')} require(ok);`;
  const body = `stamp = 1; ${either(`${copy} ${call}`, `${call} ${copy}`)}`;
  return {
    kind: 'shortcuts',
    callsOut: true,
    members: ['uint256 stamp;'],
    functions: [
      { name: 'dump', parameters: 'uint32 n', returns: 'uint256 h', body, narrowed: 'n <= 2' },
    ],
  };
}

export function mortal({ dialect, either }) {
  const body = `${either('require(msg.sender == address(0) && msg.sender == address(1));', '')} selfdestruct(${dialect.payable('msg.sender')});`;
  return {
    kind: 'the outside',
    callsOut: true,
    mayDie: true,
    functions: [
      { name: 'ping', body: `${dialect.call('msg.sender')} require(ok);` },
      { name: 'quit', body },
    ],
  };
}

/** Creates an account, and then asks whether an account that had no code has some. */
export function spawner({ cell, either, name }) {
  const [create, look] = [`new ${name}Child();`, 'assembly { size := extcodesize(to) }'];
  const body = `uint256 size; ${either(`${look} ${create}`, `${create} ${look}`)} if (size > 0) { ${cell.breach} }`;
  const section = [
    ['for all', `    V : address ${name}Child`, '    U : address EOA'],
    ['creates storage V', '    z |-> 0'],
    [
      'if',
      '    to == U',
      '    V == #newAddr(ACCT_ID, nonce(ACCT_ID))',
      '    nonce(ACCT_ID) < 1000',
    ],
  ].flat();
  return {
    kind: 'who can call',
    functions: [{ name: 'spawn', parameters: 'address to', body, iff: [], section }],
    companion: () => `contract ${name}Child { uint256 z; }`,
  };
}

/** Undoes a breach only if a call or a creation of known code, which cannot revert, succeeds. */
export function caughtCompanion({ cell, dialect, dice, either, name }) {
  const [worker, undo] = [`${name}Worker`, cell.write('held')];
  const fill = 'a = v; b = v; c = v;';
  const call = `${dialect.call('helper', 'abi.encodeWithSignature("toil(uint256)", v)')} ${either('require(ok);', '')} if (ok) { ${undo} }`;
  const create = `try new ${worker}() { ${undo} } catch { ${either('revert();', '')} }`;
  const attempt = dice.oneIn(2) && !dialect.isOld ? create : call;
  return {
    kind: 'gas and warmth',
    parameter: ['address', 'hired'],
    members: ['address helper;'],
    setUp: 'helper = hired;',
    functions: [
      {
        name: 'outsource',
        parameters: 'uint256 v',
        body: `uint256 held = ${cell.read}; ${cell.breach} ${attempt}`,
      },
    ],
    companion: () =>
      `contract ${worker} { uint256 a; uint256 b; uint256 c; function toil(uint256 v) external { ${fill} } }`,
    accounts: [`W : address ${worker}`],
    given: ['helper == W'],
  };
}

/** Counts on a declared contract to keep its code. */
export function mortalCompanion({ cell, dialect, either, name }) {
  const end = `${either('require(msg.data.length == 0);', '')} selfdestruct(${dialect.payable('msg.sender')});`;
  return {
    kind: 'the outside',
    parameter: ['address', 'library_'],
    members: ['address relied;'],
    setUp: 'relied = library_;',
    functions: [
      {
        name: 'inspect',
        body: `address a = relied; uint256 size; assembly { size := extcodesize(a) } if (size == 0) { ${cell.breach} }`,
      },
    ],
    companion: () => `contract ${name}Mortal { function end() external { ${end} } }`,
    accounts: [`M : address ${name}Mortal`],
    given: ['relied == M'],
  };
}
