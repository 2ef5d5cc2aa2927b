// Needs Vyper 0.3 on PATH.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact, kactJson, testFolder } from '../command.ts';

for (const source of ['token.sol', 'token.vy']) {
  test(`the token's spec proves of ${source}`, () => {
    const { status, results } = kactJson([
      'prove',
      `examples/transitions/${source}`,
      '--jobs',
      '1',
    ]);
    assert.equal([status, results.length], [0, 7]);
    assert.match(results[0].build.contract, source);
  });
}

const folder = folderWith({
  'Desk.vy': `
struct Seat:
    level: int8
    owner: address

seats: HashMap[uint256, Seat]
queue: DynArray[address, 4]
is_open: bool
named: HashMap[String[8], uint256]
FEE: immutable(uint8)

@external
def __init__():
    FEE = 3

@external
def lower(id: uint256):
    assert self.is_open
    self.seats[id].level -= 1

@external
def join():
    self.queue.append(msg.sender)

@external
def fee() -> uint8:
    return FEE

@external
def home() -> uint256:
    return self.named["home"]
`,
  'desk.act': `
behaviour lower of Desk
interface lower(uint256 id)
storage
    seats[id].level |-> L => L - 1
iff
    VCallValue == 0
    is_open
    L > -128

// expect: refuted
behaviour lower-always of Desk
interface lower(uint256 id)
storage
    seats[id].level |-> L => L - 1
iff
    VCallValue == 0
    is_open

behaviour join of Desk
interface join()
storage
    queue.length |-> N => N + 1
    queue[N] |-> _ => CALLER_ID
iff
    VCallValue == 0
    N =/= 4

behaviour fee of Desk
interface fee()
iff
    VCallValue == 0
returns FEE

behaviour home of Desk
interface home()
iff
    VCallValue == 0
returns named["home"]

invariant short of Desk
holds
    queue.length <= 4
`,
});
const resultOf = testFolder(test, folder);

test('a counterexample has names and a line of the source', () => {
  const { state, failure } = resultOf('Desk.lower-always').counterexample;
  assert.ok(
    state.some(({ name, value }) => /^seats\[\d+\]\.level$/.test(name) && value === '-128'),
  );
  assert.match(failure.source.lineText, 'level -= 1');
});

test('the two tokens are equivalent until one reverts with a reason', () => {
  const { results } = kactJson([
    'equiv',
    'examples/transitions/token.sol',
    'examples/transitions/token.vy',
  ]);
  const verdicts = Object.fromEntries(
    results[0].comparison.functions.map(({ name, verdict }) => [name, verdict]),
  );
  assert.equal(
    [verdicts['balanceOf(address)'], verdicts['transfer(address,uint256)']],
    ['proved', 'refuted'],
  );
});

test('variables whose slots or widths do not compare leave an equivalence unknown', () => {
  const rows = (first, second) => `N: constant(uint256) = 1 + 1
struct Row:
    cells: uint256[N]
${first}: Row
${second}: Row
@external
def get() -> uint256:
    return self.${first}.cells[1]
`;
  const root = folderWith({
    'Rows.vy': rows('a', 'b'),
    'Swapped.vy': rows('b', 'a'),
    'Tag.vy': 'tag: public(bytes4)\n',
    'Label.sol': 'contract Label { bytes4 public tag; }',
    'a.act': 'equivalence e of Rows and Swapped\nequivalence e of Tag and Label\n',
  });
  const [swapped, tag] = kactJson(['prove', '--jobs', '1'], root).results;
  assert.match(swapped.reason, /which slots `a` takes/);
  assert.match(tag.reason, /another shape/);
});

test("the compiler's complaint is located", () => {
  const { status, stderr } = kact(
    ['prove', 'Bad.vy'],
    folderWith({ 'Bad.vy': '@external\ndef f():\n    x = 1\n' }),
  );
  assert.is(status, 2);
  assert.match(stderr, /Bad.vy:3:5: error: vyper: .*not been declared/);
});

test.run();
