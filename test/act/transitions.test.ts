// Today's Act: a spec by itself, and against code.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { InputError } from '../../src/base/input-error.ts';
import { tasksOf } from '../../src/tasks/jobs.ts';
import { runTask } from '../../src/tasks/task.ts';
import { folderWith } from '../command.ts';

/** Each result that is not proved, with why; or else the fault in the input. */
async function problemsOf(files, target = 'a.act') {
  try {
    const path = `${folderWith(files)}/${target}`;
    const { all } = await tasksOf({ kind: 'specs', path, options: {} }, () => {});
    const known = new Map();
    return all
      .map((task) => runTask(task, { timeout: 60 }, known))
      .filter(({ verdict }) => verdict !== 'proved')
      .map(
        (result) =>
          `${result.name} ${result.verdict}: ${result.counterexample?.failure.statement ?? result.reason}`,
      )
      .join('\n');
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

const CELL = `contract Cell
constructor(uint8 first) iff first > 0 creates uint8 level := first
transition set(uint8 to) updates level := to
`;
const box = (rest, creates = '') => `${CELL}
contract Box
constructor() creates
  uint8 n := 0
  uint8[2] pair := [1, 2]
  mapping(uint8 => uint8) table := []
  Cell left := new Cell(1)
  Cell right := new Cell(2)
  ${creates}
${rest}`;

for (const [spec, problem] of [
  [
    box(
      'transition f(uint8 x) iff inRange(uint8, x + n) updates n := x + n ensures post(n) >= pre(n)',
    ),
    /^$/,
  ],
  [box('transition f(uint8 x) updates n := x + n'), /^Box.f refuted: `x \+ n` fits in uint8$/],
  [box('transition f(uint8 x) iff inRange(uint8, x * x / x) updates n := x * x'), /^$/],
  [box('transition f(uint8 x) updates n := n / x'), /the divisor `x` is not zero/],
  [box('transition f(uint8 x) case x < 5: case x > 5:'), /some case applies/],
  [box('transition f(uint8 x) case x <= 5: case x >= 5:'), /exclude each other/],
  [box('transition f(uint8 x) iff x <= 2 updates pair[x] := 0'), /within bounds/],
  [
    box('transition f(uint8 x) updates table := table[x => 1, 7 => 2]'),
    /the keys `x` and `7` differ/,
  ],
  [box('transition f(uint8 x) updates table[x] := 1 table[7] := 2'), /different places/],
  [
    box('transition f(uint8 x) updates left := new Cell(x)'),
    /the conditions of the constructor of Cell hold/,
  ],
  [box('transition f() updates left := right right := left'), /^$/],
  [
    box('transition f() updates left := right'),
    /`THIS.left` and `THIS.right` are different contracts/,
  ],
  [box('transition f(address<Cell> c) updates left := c'), /are different contracts/],
  [
    box('transition f() updates n := 1 ensures post(n) == pre(n)'),
    /refuted: post\(n\) == pre\(n\)/,
  ],
  [box('transition f() iff n < 9 updates n := n + 1', 'invariants n <= 9'), /^$/],
  [
    box('transition f() iff n <= 9 updates n := n + 1', 'invariants n <= 9'),
    /unknown: it is not inductive/,
  ],
  [box('', 'invariants n == 1'), /Box.invariants refuted/],
  // Anyone may call the cell, or force ether on the box.
  [box('', 'invariants left.level == 1'), /not inductive/],
  [box('', 'invariants BALANCE == 0'), /Box.invariants refuted/],
  [
    box('transition f(uint8 x) ensures inRange(uint8, if 1 / x == 0 then 0 else 1)'),
    /the divisor `x`/,
  ],
  [box('transition f(uint8 x) ensures inRange(uint8, pre(table[1 / x]))'), /the divisor `x`/],
  [box('transition f(uint8 x) iff inRange(uint8, 1 / x) ensures x > 0'), /^$/],
  [box('transition f(uint8 x) updates n := x + 9 - 9 ensures inRange(uint8, post(n))'), /^$/],
  [box('transition f() updates n := 200 ensures inRange(uint8, post(n) * 2 / 2)'), /refuted/],
  // The argument may be the owned cell.
  [
    box(
      'transition f(address<Cell> c) updates left.level := 1 ensures post(c.level) == pre(c.level)',
    ),
    /refuted/,
  ],
  [
    box(
      'transition f(address<Cell> c) iff address(c) == address(left) updates left.level := 1 ensures post(c.level) == 1 and pre(c.level) == pre(left.level)',
    ),
    /^$/,
  ],
  [box('transition f(uint CALLVALUE) ensures CALLVALUE == 0'), /`CALLVALUE` is reserved/],
  [box('transition f() updates n := true'), /expected uint8, but this is a condition/],
  [box('transition f() updates nn := 1'), /no variable `nn`. Did you mean `n`/],
  [box('transition f() ensures n == 0'), /write `pre\(n\)` or `post\(n\)`/],
  [box('transition f() updates left.level := 1 left := new Cell(3)'), /must stand before/],
  [box('transition f() : bool'), /expected `returns`/],
  [box('', 'uint8 copy := n'), /no value before the constructor/],
  [box('transition f() iff n =='), /expected/],
] as const) {
  test(spec.replace(/^[^]*Cell\(2\)\s*/, '').replace(/\s+/g, ' '), async () =>
    assert.match(await problemsOf({ 'a.act': spec }), problem),
  );
}

const SHELF_CODE = `
contract Cell {
  uint8 level;
  constructor(uint8 first) { require(first > 0); level = first; }
  function set(uint8 to) external { level = to; }
}
contract Shelf {
  Cell cell = new Cell(1);
  mapping(address => mapping(uint => uint)) marks;
  function swap(uint8 x) external { cell = new Cell(x); cell.set(9); }
  function mark(uint key) external payable { marks[msg.sender][key] = msg.value; }
}`;
const SHELF = `${CELL}
contract Shelf
constructor() creates
  Cell cell := new Cell(1)
  mapping(address => mapping(uint => uint)) marks := []
transition swap(uint8 x) iff x > 0 updates cell := new Cell(x) cell.level := 9
transition mark(uint key) payable iff inRange(uint, BALANCE + CALLVALUE) updates
  marks := marks[CALLER => marks[CALLER][key => CALLVALUE]]
  BALANCE := BALANCE + CALLVALUE`;

for (const [from, to, problem] of [
  ['', '', /^$/],
  ['cell.level := 9', '', /^Shelf.swap refuted/],
  [
    'iff x > 0 updates cell',
    'iff x > 1 updates cell',
    /^Shelf.swap refuted: the call reverts unless x > 1/,
  ],
  ['BALANCE := BALANCE + CALLVALUE', '', /^Shelf.mark refuted/],
  // This would clear the caller's other marks.
  ['marks[CALLER][key =>', '[key =>', /^Shelf.mark refuted/],
  [
    'transition set(uint8 to) updates level := to',
    '',
    /^Cell.other-calls refuted: .* a transition for it/,
  ],
  [
    'swap(uint8 x) iff x > 0 updates cell := new Cell(x)',
    'swap(uint8 TIME) updates cell := new Cell(1)',
    /`TIME` is reserved/,
  ],
  ['mark(uint key)', 'mark(uint8 key)', /the code has `mark\(uint256\)`/],
] as const) {
  test(`against code, with \`${to}\` for \`${from}\``, async () =>
    assert.match(
      await problemsOf({ 'a.act': SHELF.replace(from, to), 'a.sol': SHELF_CODE }),
      problem,
    ));
}

const ORDERS_CODE = `
contract Orders {
  struct Order { uint128 price; bool isOpen; uint[2] marks; }
  Order last = Order(1, false, [uint(0), 0]);
  mapping(uint => Order) orders;
  function place(uint id, Order calldata order) external { orders[id] = order; }
  function close(uint id) external returns (Order memory) { orders[id].isOpen = false; return last; }
  function swap(uint a, uint b) external { orders[a].price = 1; orders[b].price = 2; delete last; }
}`;
const ORDERS = `struct Order { uint128 price; bool isOpen; uint[2] marks; }
contract Orders
constructor() creates Order last := { price: 1 } mapping(uint => Order) orders := []
invariants last.price <= 1
transition place(uint id, Order order) updates orders := orders[id => order]
transition close(uint id) : Order updates orders[id].isOpen := false returns last
transition swap(uint a, uint b)
case a == b: updates orders[a].price := 2 last := {}
case a != b: updates orders[a].price := 1 orders[b].price := 2 last := {}`;

for (const [from, to, problem] of [
  ['', '', /^$/],
  // This would clear the other members.
  ['orders[id].isOpen := false', 'orders[id] := { isOpen: false }', /^Orders.close refuted/],
  ['returns last', 'returns orders[id]', /^Orders.close refuted/],
  ['{ price: 1 }', '{ price: 1, marks: [0, 1] }', /^Orders.constructor refuted/],
  ['price: 1', 'prize: 1', /no member `prize`. Did you mean `price`/],
  ['last.price', 'last[0]', /expected an array or a mapping/],
  ['uint128 price', 'uint64 price', /in the code, `last` is { uint128 price;|the code has/],
] as const) {
  test(`structs, with \`${to}\` for \`${from}\``, async () =>
    assert.match(
      await problemsOf({ 'a.act': ORDERS.replace(from, to), 'a.sol': ORDERS_CODE }),
      problem,
    ));
}

test('an argument that is the called contract has its balance from before the call', async () => {
  const problemsWith = (returned) =>
    problemsOf({
      'a.act': `contract Till constructor() creates uint8 n := 0
        transition held(address<Till> till) payable : uint256
        iff address(till) == THIS inRange(uint256, BALANCE + CALLVALUE)
        updates BALANCE := BALANCE + CALLVALUE returns till.BALANCE`,
      'a.sol': `contract Till { uint8 n;
        function held(address till) external payable returns (uint) { require(till == address(this)); return ${returned}; }
      }`,
    });
  assert.is(await problemsWith('till.balance - msg.value'), '');
  assert.match(await problemsWith('till.balance'), /^Till.held refuted/);
});

test('a list of sources joins files', async () => {
  const source = { source: 'code/Shelf.sol' };
  const files = {
    'cell.act': CELL,
    'a.act': SHELF.replace(CELL, '').replace(':= 9', ':= 8'),
    'code/Shelf.sol': SHELF_CODE,
    'list.json': JSON.stringify({
      specifications: ['cell.act', 'a.act'],
      contracts: { Cell: source, Shelf: source },
    }),
  };
  for (const target of ['a.act', 'list.json'])
    assert.match(await problemsOf(files, target), /^Shelf.swap refuted: cell.level := 8$/);
});

test.run();
