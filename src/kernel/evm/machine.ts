// The configuration that the rule tables rewrite, and the shapes of their rows. Each is defined by
// the other.
import { Map as SharedMap } from 'immutable';
import type { RuleSet } from '../logic/rewrite/index.ts';
import type { Bool, Int } from '../term/index.ts';
import type { Bytes } from './bytes.ts';
import type { Code } from './code.ts';
import type { Fork } from './fork.ts';
import type { Frame } from './frame.ts';
import type { Arrival, Call, Creation, Halt, Return, Task, UnknownCall } from './message.ts';
import { NONE_OPEN } from './open-values.ts';
import type { Path } from './path.ts';
import type { Account, World } from './world.ts';

/** The block and the transaction. */
export interface Environment {
  readonly origin: Int;
  readonly gasPrice: Int;
  readonly coinbase: Int;
  readonly timestamp: Int;
  readonly number: Int;
  readonly prevRandao: Int;
  readonly gasLimit: Int;
  readonly chainId: Int;
  readonly baseFee: Int;
  readonly blobBaseFee: Int;
  /** Asked only about the last 256 blocks. */
  blockHash(number: Int): Int;
  readonly blobHash: (index: Int) => Int;
}

/**
 * The whole state of one run of the EVM, over terms. A step runs the next instruction of `frame`,
 * or the `task` if there is one. `CALL`, for one, only sets a task of kind `call`; the next step
 * finds the rule for that, which starts a new frame. What the terms leave open, such as whether a
 * `JUMPI` jumps, is put to the `path`, so one machine serves proofs and replays.
 */
export class Machine {
  frame: Frame | undefined;
  /** Set once the outermost message has returned, or a rule has ended the run. */
  outcome: Return | undefined;
  /** Names the next value that is left open. */
  openValues = NONE_OPEN;
  /** State of rules beyond the EVM's own, such as cheatcodes. Values must be immutable. */
  notes = SharedMap<string, unknown>();
  /** Set when the `arrive` rules have had their turn at this instruction. */
  hasArrived = false;
  /** How many rules have been applied since this was last reset. */
  steps = 0;

  constructor(
    readonly semantics: Semantics,
    public environment: Environment,
    public world: World,
    public task: Task | undefined,
    public path: Path,
  ) {}

  /** A copy that goes on along another path, or by other rules. */
  clone(path: Path, semantics = this.semantics): Machine {
    return Object.assign(Object.create(Machine.prototype) as Machine, this, {
      frame: this.frame?.clone(),
      path,
      semantics,
    });
  }

  /** The account that the running code works on. */
  get account(): Account {
    return this.world.accounts[this.frame!.account];
  }
}

/**
 * The right side of a rule: the cells that change. Rules only describe changes and never make them,
 * so that a step which splits the path half-way can be run again for the other case.
 */
export interface Effect {
  /** Pushed on the stack. */
  readonly gives?: Int;
  readonly world?: World;
  readonly stores?: readonly [offset: Int, word: Int];
  readonly writes?: readonly [offset: Int, data: Bytes];
  readonly jumpsTo?: number;
  readonly returnData?: Bytes;
  readonly spends?: Int;
  /** The frame to run from now on: a new one, or `null` for the parent of the current one. */
  readonly frame?: Frame | null;
  readonly next?: Task;
  readonly outcome?: Return;
  readonly environment?: Environment;
  readonly notes?: Machine['notes'];
  /** Set by a rule that used `machine.openValues` in a name. */
  readonly opensValue?: boolean;
}

/**
 * Of a list of rules the first whose condition holds applies; a condition that may go either way
 * splits the path.
 */
export interface Transition<Subject> {
  readonly name: string;
  readonly when?: (subject: Subject, machine: Machine) => Bool;
  readonly effect: (subject: Subject, machine: Machine) => Effect;
}

interface Row {
  readonly code: number;
  readonly name: string;
  readonly since?: Fork['name'];
  /** The fixed cost. */
  readonly gas: keyof Fork['gas'];
}

/** An opcode that only moves items on the stack. */
export type StackRow = Row &
  (
    | { readonly pushes: number }
    | { readonly duplicates: number }
    | { readonly swaps: number }
    | { readonly drops: number }
  );

/** An opcode whose result depends on its operands alone, top of the stack first. */
export interface PureRow extends Row {
  readonly takes: 1 | 2 | 3;
  readonly gives: (a: Int, b: Int, c: Int) => Int;
  /** Set where a wrap left in an operand would make later reasoning much harder. */
  readonly isNonlinear?: boolean;
}

export type Operands = readonly Int[];

/** Any other opcode. Its parts apply in the order in which they stand here. */
export interface RuleRow extends Row {
  readonly takes: number;
  /** When it counts as a write, which a static call forbids. */
  readonly changesState?: (operands: Operands) => Bool;
  /** The memory that it touches. */
  readonly touches?: (
    operands: Operands,
    frame: Frame,
  ) => readonly (readonly [offset: Int, length: Int])[];
  readonly extraGas?: (operands: Operands, machine: Machine) => Int;
  /**
   * Set if the rules need the gas left after this instruction's cost. They find it after the
   * operands, unless gas is ample.
   */
  readonly readsGas?: boolean;
  readonly rules: readonly Transition<Operands>[];
}

export type Opcode = StackRow | PureRow | RuleRow;

export interface TaskRules {
  readonly call: readonly Transition<Call>[];
  readonly unknownCall: readonly Transition<UnknownCall>[];
  readonly create: readonly Transition<Creation>[];
  readonly halt: readonly Transition<Halt>[];
  readonly return: readonly Transition<Return>[];
  readonly arrive: readonly Transition<Arrival>[];
}

/**
 * The rule tables of one fork, as the machine is handed them. `semanticsOf('cancun')` in
 * rewrite-rules/evm gives the EVM's own, and `extend` puts more in front of those, as the
 * cheatcodes do.
 */
export interface Semantics {
  readonly fork: Fork;
  /** By opcode byte. */
  readonly opcodes: readonly (Opcode | undefined)[];
  readonly tasks: TaskRules;
  /** The instructions before which the `arrive` rules are consulted. */
  readonly stopsIn?: (code: Code, tables: RuleTables) => ReadonlySet<number> | undefined;
  readonly isPrecompile: (address: Int) => Bool;
  /** What these rules were taken from, without any extension. */
  readonly tables: RuleTables;
}

/**
 * All that rewrite-rules/ tells the kernel, which imports none of it. A proof is handed the tables
 * in its settings, and a machine in its semantics.
 */
export interface RuleTables {
  readonly semanticsOf: (fork: Fork['name']) => Semantics;
  /** The rows of the newest fork by opcode byte, for reading and writing code of any fork. */
  readonly opcodes: Semantics['opcodes'];
  /** The built-in rewrite rules. */
  readonly rewriting: RuleSet;
}
