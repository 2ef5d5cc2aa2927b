// Projects of any size, each of which grows in one direction.
export interface Family {
  readonly name: string;
  /** The usual size. The benchmark also runs ten times this. */
  readonly size: number;
  readonly command?: readonly string[];
  files(size: number): Record<string, string>;
}

const times = (count: number, line: (i: number) => string, separator = '\n'): string =>
  Array.from({ length: count }, (_, i) => line(i)).join(separator);
const solidity = (body: string): string => `pragma solidity ^0.8.0;\ncontract C {\n${body}\n}\n`;
const NO_VALUE = 'iff\n    VCallValue == 0\n';

const ledger = solidity(
  'mapping(uint => uint) held;\nfunction add(uint key, uint amount) external { held[key] += amount; }',
);
const adding = (i: number): string =>
  `behaviour add-${i} of C\ninterface add(uint256 key, uint256 amount)\nstorage\n    held[key] |-> Held => Held + amount\nif\n    key == ${i}\n${NO_VALUE}    Held + amount <= maxUInt256\n`;
const lemmas = (size: number): string =>
  times(
    size,
    (i) =>
      `rule [split-${i}]: (X *Int ${i + 2} +Int Y) /Int ${i + 2} => X\n  requires 0 <=Int X andBool 0 <=Int Y andBool Y <Int ${i + 2}\n  [simplification]\n`,
  );

export const behaviours: Family = {
  name: 'behaviours',
  size: 300,
  files: (size) => ({ 'C.sol': ledger, 'c.act': times(size, adding) }),
};

export const FAMILIES: readonly Family[] = [
  behaviours,
  {
    name: 'storage entries',
    size: 20,
    files: (size) => ({
      'C.sol': solidity(
        `${times(size, (i) => `uint v${i};`)}\nfunction bump(uint by) external { ${times(size, (i) => `v${i} += by;`, ' ')} }`,
      ),
      'c.act': `behaviour bump of C\ninterface bump(uint256 by)\nstorage\n${times(size, (i) => `    v${i} |-> V${i} => V${i} + by`)}\n${NO_VALUE}${times(size, (i) => `    V${i} + by <= maxUInt256`)}\n`,
    }),
  },
  {
    name: 'mapping entries',
    size: 10,
    files: (size) => ({
      'C.sol': solidity(
        `mapping(address => mapping(uint => uint)) m;\nfunction fill(uint x) external { ${times(size, (i) => `m[msg.sender][${i}] = x;`, ' ')} }`,
      ),
      'c.act': `behaviour fill of C\ninterface fill(uint256 x)\nstorage\n${times(size, (i) => `    m[CALLER_ID][${i}] |-> _ => x`)}\n${NO_VALUE}`,
    }),
  },
  {
    name: 'lemmas checked',
    size: 30,
    command: ['lemma', 'check'],
    files: (size) => ({ 'facts.k': lemmas(size) }),
  },
  {
    name: 'lemmas beside 30 behaviours',
    size: 30,
    files: (size) => ({ 'C.sol': ledger, 'c.act': times(30, adding), 'facts.k': lemmas(size) }),
  },
  {
    name: 'functions, each with a behaviour',
    size: 30,
    files: (size) => ({
      'C.sol': solidity(
        times(
          size,
          (i) => `function f${i}(uint x) external pure returns (uint) { return x + ${i}; }`,
        ),
      ),
      'c.act': times(
        size,
        (i) =>
          `behaviour f${i} of C\ninterface f${i}(uint256 x)\n${NO_VALUE}    x + ${i} <= maxUInt256\nreturns x + ${i}\n`,
      ),
    }),
  },
  {
    name: 'loop rounds',
    size: 200,
    files: (size) => ({
      'C.sol': solidity(
        `function total(uint x) external pure returns (uint sum) { for (uint i; i < ${size}; i++) sum += x; }`,
      ),
      'c.act': `behaviour total of C\ninterface total(uint256 x)\n${NO_VALUE}    ${size} * x <= maxUInt256\nreturns ${size} * x\n`,
    }),
  },
  {
    name: 'independent branches',
    size: 2,
    files: (size) => ({
      'C.sol': solidity(
        `function count(uint[${size}] calldata xs) external pure returns (uint n) { ${times(size, (i) => `if (xs[${i}] > ${i}) n += ${i + 1};`, ' ')} }`,
      ),
      'c.act': `behaviour count of C\ninterface count(uint256[${size}] xs)\n${NO_VALUE}returns ${times(size, (i) => `(if xs[${i}] > ${i} then ${i + 1} else 0)`, ' + ')}\n`,
    }),
  },
  {
    name: 'Foundry tests',
    size: 30,
    command: ['test'],
    files: (size) => ({
      'foundry.toml': '[profile.default]\ntest = "."\nevm_version = "cancun"\n',
      'C.t.sol': `pragma solidity ^0.8.0;\ncontract CTest {\n${times(size, (i) => `function check_${i}(uint128 x) external pure { assert(uint(x) + ${i + 1} > x); }`)}\n}\n`,
    }),
  },
];
