// Random programs that get far: statements over expressions, as a compiler would write them, with hostile operands mixed in.
import { isSince } from '../../rewrite-rules/evm/schedule.ts';
import { assemble, inMemory, INVALID, op, raw, repeat, when } from './assembly.ts';
import type { Dice } from './dice.ts';
import { CONTRACTS, DELEGATORS, NOBODY, SENDER } from './reference.ts';

const LINEAR = ['ADD', 'ADD', 'SUB', 'SUB', 'LT', 'GT', 'SLT', 'SGT', 'EQ'];
const NONLINEAR = ['MUL', 'DIV', 'SDIV', 'MOD', 'SMOD', 'AND', 'OR', 'XOR', 'EXP'];
const INDEXED = ['SHL', 'SHR', 'SAR', 'BYTE', 'SIGNEXTEND'];
const READINGS = [
  'ADDRESS',
  'ORIGIN',
  'CALLER',
  'CALLVALUE',
  'CALLVALUE',
  'CALLDATASIZE',
  'CODESIZE',
  'RETURNDATASIZE',
  'SELFBALANCE',
  'MSIZE',
  'PC',
  'GASPRICE',
  'COINBASE',
  'TIMESTAMP',
  'NUMBER',
  'PREVRANDAO',
  'GASLIMIT',
  'CHAINID',
];

export interface Style {
  readonly fork;
  /** Gas is a known amount, so that programs may read it, run out of it and touch any offset. */
  readonly hasGasLimit: boolean;
  /** Anything goes: stray bytes, recursion, every precompile, opcodes that the fork lacks. */
  readonly isWild: boolean;
  readonly statements: number;
}

class Writer {
  constructor(
    private readonly dice: Dice,
    private readonly style: Style,
    /** The contracts that may be called without recursion. */
    private readonly callees: readonly bigint[],
  ) {}

  private since = (fork, weight) =>
    isSince(this.style.fork, fork) || (this.style.isWild && this.dice.oneIn(20)) ? weight : 0;
  private wild = (weight) => (this.style.isWild ? weight : 0);
  private limited = (weight) => (this.style.hasGasLimit ? weight : 0);
  private argument = () => op.CALLDATALOAD(32 * this.dice.below(3));
  /** Shared by offsets and lengths, so that copies meet end to end as those of dynamic data do. */
  private declaredLength = () => op.AND(op.CALLDATALOAD(0), 255);
  private mask = () =>
    (2n ** BigInt(this.dice.pick([1, 8, 8, 32, 96, 128, 160])) - 1n) <<
    BigInt(this.dice.pick([0, 0, 8, 13, 96]));

  private value(depth = 2) {
    const { dice } = this;
    if (depth === 0)
      return dice.weighted([
        [5, this.argument],
        [2, () => dice.word()],
        [1, () => op[dice.pick(READINGS)]()],
        [1, () => op.SLOAD(dice.below(3))],
      ]);
    const inner = () => this.value(dice.below(depth));
    return dice.weighted([
      [8, inner],
      [14, () => op[dice.pick(LINEAR)](inner(), inner())],
      [5, () => op[dice.pick(NONLINEAR)](inner(), inner())],
      [6, () => op[dice.pick(NONLINEAR)](inner(), dice.word())],
      [4, () => op[dice.pick(['AND', 'OR', 'XOR'])](inner(), this.mask())],
      [
        8,
        () =>
          op[dice.pick(INDEXED)](
            dice.oneIn(5) ? inner() : dice.pick([0, 1, 3, 8, 15, 30, 31, 32, 96, 160, 255, 256]),
            inner(),
          ),
      ],
      [2, () => op[dice.pick(['ADDMOD', 'MULMOD'])](inner(), inner(), inner())],
      [4, () => op[dice.pick(['NOT', 'ISZERO'])](inner())],
      [8, () => op.MLOAD(this.offset())],
      [3, () => op.CALLDATALOAD(dice.oneIn(3) ? inner() : this.offset())],
      [8, () => op.SLOAD(this.key())],
      [3, () => op.KECCAK256(this.offset(), this.length())],
      [
        4,
        () => op[dice.pick(['BALANCE', 'BALANCE', 'EXTCODESIZE', 'EXTCODEHASH'])](this.address()),
      ],
      [this.since('cancun', 2), () => op.TLOAD(this.key())],
      [this.since('osaka', 2), () => op.CLZ(inner())],
      [this.since('shanghai', 1), () => op.PUSH0()],
      [this.since('london', 1), () => op.BASEFEE()],
      [this.since('cancun', 1), () => (dice.oneIn(2) ? op.BLOBBASEFEE() : op.BLOBHASH(inner()))],
      [this.limited(1), () => op.GAS()],
    ]);
  }

  private offset() {
    const { dice } = this;
    return dice.weighted([
      [20, () => 32 * dice.below(5)],
      [8, () => dice.below(130)],
      [5, () => op.ADD(op.AND(this.value(0), dice.pick([1, 3, 31, 63])), dice.below(100))],
      [3, () => op.ADD(op.AND(op.ADD(this.declaredLength(), 31), op.NOT(31)), 32 * dice.below(6))],
      [1, () => op.ADD(this.declaredLength(), 32 * dice.below(6))],
      [5, () => op.ADD(op.MUL(op.AND(this.value(0), 3), 32), dice.pick([0, 4, 32, 128]))],
      [this.limited(dice.oneIn(3) ? 1 : 0), () => this.value(0)],
    ]);
  }

  private length() {
    const { dice } = this;
    return dice.weighted([
      [16, () => 32 * dice.below(4)],
      [8, () => dice.below(70)],
      [4, () => op.AND(this.value(0), dice.pick([1, 7, 63, 96]))],
      [3, this.declaredLength],
      [2, () => op[dice.pick(['CALLDATASIZE', 'RETURNDATASIZE'])]()],
      [this.limited(dice.oneIn(3) ? 1 : 0), () => this.value(0)],
    ]);
  }

  private key() {
    const { dice } = this;
    const entry = (key, slot) => [key, slot, op.MSTORE(32), op.MSTORE(0), op.KECCAK256(0, 64)];
    const index = () => (dice.oneIn(3) ? dice.below(3) : this.value(0));
    return dice.weighted([
      [6, () => dice.below(3)],
      [2, () => this.value(0)],
      [1, () => op.AND(this.value(0), 3)],
      [4, () => entry(index(), dice.below(2))],
      [1, () => op.ADD(entry(index(), 0), dice.oneIn(2) ? dice.below(3) : index())],
      [1, () => entry(index(), entry(index(), 1))],
    ]);
  }

  private address() {
    const { dice } = this;
    return dice.weighted([
      [
        3,
        () =>
          dice.pick([...CONTRACTS, ...DELEGATORS, NOBODY, SENDER, 4n, 2n ** 160n + CONTRACTS[0]]),
      ],
      [2, () => op[dice.pick(['CALLER', 'ADDRESS', 'ORIGIN'])]()],
      [2, () => this.value(0)],
    ]);
  }

  private target() {
    const { dice, callees } = this;
    return dice.weighted([
      [callees.length > 0 ? 10 : 0, () => dice.pick(callees)],
      [callees.length > 1 ? 2 : 0, () => op.ADD(callees[0], op.AND(this.value(0), 1))],
      [3, () => dice.pick([NOBODY, op.ORIGIN(), 4])],
      [
        this.wild(6),
        () =>
          dice.pick([
            ...CONTRACTS,
            ...DELEGATORS,
            ...DELEGATORS,
            0x100,
            1 + dice.below(9),
            11 + dice.below(8),
          ]),
      ],
    ]);
  }

  private amount = () => this.dice.pick([0, 0, 1, this.value(0), op.CALLVALUE(), op.SELFBALANCE()]);

  /** Keeps a result where the test will see it. */
  private kept = (value) =>
    this.dice.oneIn(4)
      ? op.SSTORE(this.dice.below(3), value)
      : op.MSTORE(32 * this.dice.below(8), value);

  private call() {
    const { dice } = this;
    const name = dice.pick(['CALL', 'CALL', 'CALL', 'STATICCALL', 'DELEGATECALL', 'CALLCODE']);
    const gas = dice.weighted([
      [6, op.GAS],
      [1, () => dice.pick([0, 2300, 30000])],
      [this.limited(1), () => this.value(0)],
    ]);
    const [target, input] = dice.oneIn(12)
      ? [1 + dice.below(3), [0, dice.below(140)]]
      : [this.target(), dice.oneIn(2) ? [0, 96] : [this.offset(), this.length()]];
    const amount = name.startsWith('CALL') ? [this.amount()] : [];
    return this.kept(op[name](gas, target, ...amount, ...input, this.offset(), this.length()));
  }

  private creation() {
    const { dice } = this;
    const child = new Writer(dice, { ...this.style, statements: 1 }, []);
    const runtime = dice.oneIn(8)
      ? Buffer.of(0xef, 0)
      : assemble(
          dice.oneIn(2)
            ? op.SELFDESTRUCT(dice.pick([op.ADDRESS(), NOBODY]))
            : op.SSTORE(0, op.CALLER()),
        );
    const init = assemble(
      child.statement(0),
      dice.oneIn(4)
        ? dice.pick([op.REVERT(0, 33), INVALID, op.SELFDESTRUCT(NOBODY)])
        : [inMemory(runtime), op.RETURN(0, runtime.length)],
    );
    const created = dice.oneIn(2)
      ? op.CREATE(this.amount(), 0, init.length)
      : op.CREATE2(this.amount(), 0, init.length, dice.below(2));
    const once = [
      inMemory(init),
      created,
      dice.oneIn(2) ? op.POP(op.CALL(op.GAS(), op.DUP6(), 0, 0, 0, 0, 0)) : [],
      this.kept([]),
    ];
    return dice.oneIn(4) ? [once, once] : once;
  }

  private ending() {
    const { dice } = this;
    return dice.weighted([
      [6, () => op.RETURN(0, 256)],
      [3, () => op.RETURN(this.offset(), this.length())],
      [2, () => op.REVERT(this.offset(), this.length())],
      [1, () => dice.pick([op.STOP(), INVALID, op.SELFDESTRUCT(this.address())])],
    ]);
  }

  private packedWrite() {
    const [slot, mask] = [this.dice.below(3), this.mask()];
    return op.SSTORE(
      slot,
      op.OR(
        op.AND(op.SLOAD(slot), op.NOT(mask)),
        op.AND(op.MUL(this.value(1), mask & -mask), mask),
      ),
    );
  }

  private statement(depth) {
    const { dice } = this;
    const block = () => dice.times(1 + dice.below(2), () => this.statement(depth - 1));
    const nested = (weight) => (depth > 0 ? weight : 0);
    const source = () => (dice.oneIn(5) ? this.value(0) : this.offset());
    return dice.weighted([
      [8, () => this.kept(this.value(3))],
      [8, () => op.MSTORE(this.offset(), this.value())],
      [2, () => op.MSTORE8(this.offset(), this.value(1))],
      [6, () => op.SSTORE(this.key(), dice.oneIn(4) ? dice.below(2) : this.value())],
      [
        3,
        () => [
          this.key(),
          op[dice.pick(['ADD', 'SUB'])](op.SLOAD(op.DUP2()), this.value(0)),
          op.SWAP1(),
          op.SSTORE(),
        ],
      ],
      [2, () => this.packedWrite()],
      [
        4,
        () =>
          op[dice.pick(['CALLDATACOPY', 'CALLDATACOPY', 'CODECOPY'])](
            this.offset(),
            source(),
            this.length(),
          ),
      ],
      [1, () => op.EXTCODECOPY(this.address(), this.offset(), source(), this.length())],
      [
        1,
        () =>
          op.RETURNDATACOPY(
            this.offset(),
            dice.oneIn(4) ? source() : 0,
            dice.oneIn(4) ? this.length() : op.RETURNDATASIZE(),
          ),
      ],
      [this.since('cancun', 3), () => op.MCOPY(this.offset(), this.offset(), this.length())],
      [this.since('cancun', 2), () => op.TSTORE(this.key(), this.value(1))],
      [
        2,
        () =>
          ((topics) => op[`LOG${topics.length}`](this.offset(), this.length(), ...topics))(
            dice.times(dice.below(5), () => this.value(0)),
          ),
      ],
      [nested(7), () => this.call()],
      [nested(1 + this.wild(2)), () => this.creation()],
      [nested(5), () => when(this.value(), block())],
      [
        nested(2),
        () => when(op[dice.pick(LINEAR.slice(4))](this.value(1), this.value(1)), this.ending()),
      ],
      [nested(1), () => repeat(op.AND(this.value(0), 3), this.statement(0))],
      [
        this.wild(dice.oneIn(3) ? 1 : 0),
        () => [
          dice.times(dice.below(18), () => dice.word()),
          raw(...dice.bytes(1 + dice.below(3)).filter((byte) => byte !== 0x40)),
        ],
      ],
    ]);
  }

  program() {
    const { dice } = this;
    const arguments_ = dice.oneIn(2) ? op.CALLDATACOPY(0, 0, 96) : [];
    return assemble(
      arguments_,
      dice.times(1 + dice.below(this.style.statements), () => this.statement(2)),
      this.ending(),
    );
  }
}

/** The code of each of CONTRACTS. */
export function randomPrograms(dice: Dice, style: Style) {
  return CONTRACTS.map((_, i) =>
    new Writer(
      dice,
      { ...style, statements: i === 0 ? style.statements : style.statements >> 1 },
      CONTRACTS.slice(i + 1),
    ).program(),
  );
}
