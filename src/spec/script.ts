// Goals that say for themselves what the world around the code does.
import type { Identifier } from '../base/span.ts';
import type { Parameter, StorageField, StorageType } from '../contract/contract.ts';
import type { Assumption } from '../kernel/evm/index.ts';
import type { Expr } from './expression.ts';
import type { Goal } from './goal.ts';
import type { Ghost, Space, Statement } from './protocol.ts';

/** The variables that triggers and handlers have for the message at hand. */
export const MESSAGE = {
  /** The account whose code is running, and the one that it calls. */
  running: '#running',
  callee: '#callee',
  sender: '#sender',
  value: '#value',
  /** Zero if the calldata is too short to have one. */
  selector: '#selector',
  size: '#size',
  isStatic: '#static',
  isDelegated: '#delegated',
  /** In a trigger, where its instruction lies in the code. */
  pc: '#pc',
} as const;

/**
 * Statements that run when any contract does something. They trigger nothing themselves, and
 * their only `answer` makes the running code revert.
 */
export interface Trigger {
  readonly event: /** After an access. Each key in `place` is a variable that it binds. */
    | {
        readonly kind: 'load' | 'store';
        readonly account: string;
        readonly place: Expr;
        /** The variable that `place` begins with, if the contract's layout does not have it. */
        readonly variable?: { readonly space: Space; readonly field: StorageField };
        /** The variables for the value that is loaded or stored, and for the one that is replaced. */
        readonly value: string;
        readonly old?: string;
      }
    /** After an instruction, or before one that halts. The variables get the words as they are. */
    | {
        readonly kind: 'opcode';
        readonly name: string;
        readonly operands: readonly string[];
        readonly result?: string;
      };
  readonly body: readonly Statement[];
}

/** Calls that a contract makes. What is absent may be anything. */
export interface ExternalCalls {
  readonly kind: 'external';
  /** Set for the calls of a precompile, which have no selector and meet no other pattern. */
  readonly precompile?: bigint;
  /** `unknown` where the calling code leaves it open. */
  readonly selector?: bigint | 'unknown';
  /** The contract that the callee surely holds, or that the calling code leaves it or the selector open. */
  readonly callee?: Identifier | 'unknown';
  /** The contract that makes the call, and the function of it that was called. */
  readonly from?: { readonly contract?: Identifier; readonly selector?: bigint };
  readonly inputs: readonly Parameter[];
}

/** The calls of a function from within its contract's code. */
export interface InternalCalls {
  readonly kind: 'internal';
  readonly contract: Identifier;
  readonly code: 'runtime' | 'creation';
  readonly start: number;
  /** Those without a name are not read. */
  readonly inputs: readonly {
    readonly name?: string;
    readonly words: number;
    readonly type?: StorageType;
    readonly location: string;
  }[];
}

/**
 * What is trusted to stand in for some calls. The first handler that gives an `answer` decides, and
 * a call that gets none runs its real code.
 */
export interface Handler {
  readonly calls: ExternalCalls | InternalCalls;
  readonly body: readonly Statement[];
  readonly restsOn: Assumption;
}

/** One claim of a script: no run of the statements breaks an `assert`, and each `cover` is met. */
export interface ScriptPart {
  /** Tells it from the other parts, as the name of a function does. */
  readonly title?: string;
  readonly statements: readonly Statement[];
  /** Set where the script is vacuous if this part is, as an induction is without its base. */
  readonly isEssential?: boolean;
}

/**
 * Statements that send bare messages, from any state of its accounts. Nothing is known of other
 * code but what the handlers say, so it never calls back unless they make it. That no function
 * raises a total has a part for each function: `let`, `send`, `assert`.
 */
export interface Script extends Goal {
  /** They differ from each other and from the goal's own. Each name is a variable for an address. */
  readonly accounts: readonly { readonly name: string; readonly contract: Identifier }[];
  readonly ghosts: readonly Ghost[];
  readonly triggers: readonly Trigger[];
  readonly handlers: readonly Handler[];
  readonly parts: readonly ScriptPart[];
  /**
   * For an induction: a deployment, and then each further call. Put before a part that fails, they
   * show whether its first state can be reached.
   */
  readonly history: readonly (readonly Statement[])[];
  /** The scripts whose conclusions it assumes. */
  readonly uses: readonly string[];
  /** Whether it is vacuous if no run of any part gets through. */
  readonly needsWitness: boolean;
  /** The rounds of a loop beyond which the user asks for nothing. */
  readonly loopLimit?: number;
}
