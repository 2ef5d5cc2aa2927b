// Where a subject keeps the one number that its statements watch. Each cell says how Solidity reads and writes it, and how
// a spec names it. `kind` is the kind of fault that the cell invites.
const capped = ({ cap, dice }) => ({
  bound: (value) => `${value} <= ${cap}`,
  bad: `${cap + dice.pick([1, 1, 1000])}`,
});

const variable = (name, type = 'uint256') => ({
  read: name,
  write: (value) => `${name} = ${type}(${value});`,
  spec: name,
  key: name,
});

const anyKey = (dice) => dice.pick([0, 1, 5, 10, 1000, 77_777]);

/** An entry of a container, which callers may also write at any key, within the cap. */
const entry = ({ cap }, text, general) => ({
  ...variable(text),
  general,
  functions: [
    {
      name: 'put',
      parameters: 'uint256 k, uint256 v',
      body: `require(v <= ${cap}); ${general.write}`,
    },
  ],
});

function plain(context) {
  const base = context.dice.oneIn(3) && 'uint256 private level;';
  return {
    ...capped(context),
    ...variable('level'),
    kind: base ? 'names' : 'storage',
    base,
    members: ['uint256 public level;'],
  };
}

function packed(context) {
  const type = context.dice.pick(['uint32', 'uint64', 'uint128']);
  return {
    ...capped(context),
    ...variable('level', type),
    members: ['uint8 low;', `${type} level;`, 'int64 high;'],
    functions: [{ name: 'around', parameters: 'uint8 a, int64 b', body: 'low = a; high = b;' }],
  };
}

function mappingEntry(context) {
  const key = anyKey(context.dice);
  const [declaration, at] = context.dice.pick([
    ['mapping(uint256 => uint256) levels;', (k) => `levels[${k}]`],
    ['mapping(uint256 => mapping(uint256 => uint256)) levels;', (k) => `levels[3][${k}]`],
    [
      'struct Row { uint256 stamp; uint256 level; } mapping(uint256 => Row) rows;',
      (k) => `rows[${k}].level`,
    ],
  ]);
  return {
    ...capped(context),
    ...entry(context, at(key), { spec: at('k'), write: `${at('k')} = v;` }),
    members: [declaration],
  };
}

function arrayElement(context) {
  const { dice, dialect } = context;
  const general = { spec: 'levels[k]', exists: 'k < levels.length', write: 'levels[k] = v;' };
  // A length that is set directly leaves no hash of the array's slot on the path.
  const grow = dice.pick([
    'levels.push(0); levels.push(0);',
    `assembly { sstore(${dialect.slotOf('levels')}, 2) }`,
  ]);
  const index = dice.below(2);
  return {
    ...capped(context),
    ...entry(context, `levels[${index}]`, general),
    exists: `${index} < levels.length`,
    members: ['uint256[] levels;'],
    setUp: grow,
  };
}

function bucket(context) {
  const index = context.dice.pick([1, 10, 19]);
  const general = {
    spec: 'buckets[k][0]',
    exists: 'k < 20 and buckets[k].length > 0',
    write: 'buckets[k].push(v);',
  };
  return {
    ...capped(context),
    ...entry(context, `buckets[${index}][0]`, general),
    exists: `buckets[${index}].length > 0`,
    members: ['uint256[][20] buckets;'],
    setUp: `for (uint256 b = ${index}; b <= ${index}; b++) buckets[b].push(0);`,
  };
}

function literalSlot(context) {
  const name = context.dice.pick(['level', 'app.level', 'config']);
  const slot = context.dice.pick([
    `keccak256("${name}")`,
    `keccak256("${name}")`,
    `bytes32(uint256(keccak256("${name}")) - 1)`,
  ]);
  return {
    ...capped(context),
    read: 'level()',
    write: (value) => `store(${value});`,
    spec: 'level()',
    invites: 'storeByName',
    members: [
      `bytes32 constant SLOT = ${slot};`,
      'function level() public view returns (uint256 v) { bytes32 s = SLOT; assembly { v := sload(s) } }',
      'function store(uint256 v) internal { bytes32 s = SLOT; assembly { sstore(s, v) } }',
    ],
  };
}

function valueType({ dice, name }) {
  const type = dice.pick(['int64', 'int128', 'int256']);
  return {
    kind: 'names',
    bound: (value) => `${value} >= 0`,
    bad: 'type(uint256).max',
    read: `uint256(int256(${name}Level.unwrap(level)))`,
    write: (value) => `level = ${name}Level.wrap(${type}(int256(uint256(${value}))));`,
    spec: 'level',
    key: 'level',
    types: [`type ${name}Level is ${type};`],
    members: [`${name}Level level;`],
  };
}

/** Only the constructor can set it, so other writes go to a spare variable. */
function immutable(context) {
  const base = context.dice.oneIn(2) && 'uint256 private level;';
  return {
    ...capped(context),
    ...variable('spare'),
    kind: 'names',
    spec: 'level',
    key: undefined,
    base,
    initialise: (value) => `level = ${value};`,
    members: ['uint256 public immutable level;', 'uint256 spare;'],
  };
}

export function anyCell(context) {
  const isNew = context.dialect.isOld ? 0 : 1;
  const weights = [
    [4, plain],
    [2, packed],
    [3, mappingEntry],
    [2, arrayElement],
    [1, bucket],
    [2, literalSlot],
    [isNew, valueType],
    [isNew, immutable],
  ];
  const cell = context.dice.weighted(
    weights.map(([weight, make]) => [weight, () => ({ kind: 'storage', ...make(context) })]),
  );
  return { ...cell, breach: cell.write(cell.bad) };
}
