// What cheatcodes remember. It lives in the machine's notes, so a failed call does not roll it back.
import type { AbiType } from '../../src/contract/contract.ts';
import type { Value } from '../../src/contract/values.ts';
import type { Bytes, Code, Environment, Log, Machine, Message, World } from '../../src/kernel/evm/index.ts';
import type { Int } from '../../src/kernel/term/index.ts';

export const VM = 0x7109709ecfa91a80626ff3989d68f67f5b1dd12dn;
export const SVM = 0xf3993a62377bcd56ae39d773740a5390411e8bc9n;
export const CONSOLE = 0x636f6e736f6c652e6c6f67n;
export const FACTORY_DEPLOYER = 0x3fab184622dc19b6109349b94811493bf2a45362n;
export const CREATE2_FACTORY = 0x4e59b44847b379578588920ca78fbf26c0b4956cn;
/** `bytes32("failed")`: the slot of `VM` in which ds-test and forge-std note a failed assertion. */
export const FAILED_SLOT = 0x6661696c6564n << 208n;

export interface NamedTyped {
  readonly name: string;
  readonly type: AbiType;
  readonly value: Value;
}

export interface Failure {
  /** What should have held. */
  readonly statement: string;
  readonly values?: readonly NamedTyped[];
  /** Otherwise an expectation is not met or a cheatcode is misused, which to forge is a revert like any other. */
  readonly isAssertion?: boolean;
  /** The instruction that reported it. */
  readonly site?: { readonly code: Code; readonly pc: number };
}

export const FAILED_ASSERTION: Failure = { statement: 'every assertion holds', isAssertion: true };

export interface Prank {
  /** The depth and address of the frame whose calls it changes. */
  readonly depth: bigint;
  readonly prankster: Int;
  readonly sender: Int;
  readonly origin?: Int;
  readonly originBefore: Int;
  readonly isSingle: boolean;
  readonly coversDelegateCalls: boolean;
  readonly isUsed: boolean;
  /** Then it is the only one. */
  readonly isBroadcast?: boolean;
}

export interface ExpectedRevert {
  readonly depth: bigint;
  readonly reason?: Bytes;
  readonly isPartial: boolean;
  readonly reverter?: Int;
  /** How many more calls must revert. */
  readonly count: bigint;
  /** Whether several were asked for. Then the outermost callee that reverts counts as the reverter, and otherwise the innermost. */
  readonly isRepeated: boolean;
  readonly revertedBy?: Int;
}

export interface ExpectedLog {
  readonly depth: bigint;
  /** Whether each of the four topics, and then the data, must match. */
  readonly compares: readonly boolean[];
  readonly emitter?: Int;
  readonly count: bigint;
  readonly seen: bigint;
  readonly seenFrom?: Int;
  readonly isAnonymous: boolean;
  /** The first log after the cheatcode. */
  readonly template?: Log;
}

export interface CallPattern {
  readonly callee: Int;
  /** A prefix of the calldata. */
  readonly data: Bytes;
  readonly value?: Int;
}

export interface ExpectedCall extends CallPattern {
  readonly count: Int;
  readonly isExact: boolean;
  /** The instruction that must make it. All of its data must then match. */
  readonly opcode?: string;
  /** What the call must be given, with the stipend that comes with ether. */
  readonly gas?: { readonly amount: Int; readonly isMinimum: boolean };
  readonly seen: Int;
}

export interface Mock extends CallPattern {
  /** One for each call in turn; the last stays. */
  readonly outputs: readonly Bytes[];
  readonly reverts: boolean;
}

export interface AccountPart {
  readonly address: Int;
  readonly part: 'balance' | 'code';
}

/** A `deal`, or an `etch` over other code, which a revert does not undo as the EVM would. */
export interface LastingChange extends AccountPart {
  /** Of the innermost running frame that it was made in. */
  readonly depth: bigint;
  /** What a deal has added to the balance. */
  readonly gain?: Int;
  readonly isReverted?: boolean;
}

export interface MappingEntry {
  readonly address: Int;
  /** The hash of `key` and `parent`. */
  readonly slot: Int;
  readonly key: Int;
  readonly parent: Int;
}

interface Snapshot {
  readonly depth: bigint;
  readonly world: World;
  readonly environment: Environment;
  readonly excessBlobGas: Int;
}

export interface CheatState {
  /** Which transaction is running. `listed` is one that `beforeTestSetup` asks for. */
  readonly phase: 'constructor' | 'setUp' | 'listed' | 'test';
  /** As in forge, a failed assertion or expectation reverts and so can be caught. Otherwise it ends the run. */
  readonly failuresRevert: boolean;
  /** Dynamic data that cheatcodes make up gets a few short lengths, not all. */
  readonly boundsLengths: boolean;
  readonly failure?: Failure;
  /** Set once a failure can no longer be caught or undone. */
  readonly hasFailed?: boolean;
  /** The last call hit INVALID, as `assert` did before Solidity 0.8, and only reverts have followed. */
  readonly isPassingOnInvalid?: boolean;
  /** How often one of forge's own accounts has reverted with a text, or has given an amount of gas. */
  readonly refusals: number;
  readonly pranks: readonly Prank[];
  readonly expectedRevert?: ExpectedRevert;
  /** The depth of the frame whose next call is assumed not to revert. */
  readonly assumesNoRevert?: bigint;
  /** The depth of the innermost running frame in which a cheatcode changed the world outside the EVM's journal. */
  readonly unjournaledAt?: bigint;
  /** Those of this transaction. */
  readonly lasting: readonly LastingChange[];
  /** What earlier transactions changed in calls that reverted. */
  readonly doubtful: readonly AccountPart[];
  /** Storage was copied to an account that forge saves only if something else changes it. */
  readonly hasUnsavedCopy?: boolean;
  /** An assumption was broken, and has made a call revert. */
  readonly hasRejected?: boolean;
  /** That revert has left such a frame, so the state is in doubt if the run goes on. */
  readonly hasRejectedUnjournaled?: boolean;
  /** A cheatcode has changed how forge counts gas. */
  readonly miscountsGas?: boolean;
  /** The frame that has paused the count while it was right, and what that had spent. */
  readonly gasPause?: { readonly message: Message; readonly spent: Int };
  /** From then on forge gives all its gas back to a call that has spent less than its refund. */
  readonly hasResumedGas?: boolean;
  readonly hasReadWrongGas?: boolean;
  /** A call has ended, other than one of forge's own accounts. */
  readonly hasCalled?: boolean;
  /** The group and the name of the running snapshot of gas. */
  readonly gasSection?: string;
  /** A run on constants has been given an amount of gas that kact made up. */
  readonly hasMadeUpGas?: boolean;
  /** The environment variables that the test has set. */
  readonly variables?: ReadonlyMap<string, string>;
  /** By the name of the file. */
  readonly linesRead?: ReadonlyMap<string, number>;
  readonly mappings?: { readonly hashed: readonly MappingEntry[]; readonly written: readonly MappingEntry[] };
  readonly expectedLogs: readonly ExpectedLog[];
  readonly recordedLogs?: readonly Log[];
  readonly expectedCalls: readonly ExpectedCall[];
  readonly mocks: readonly Mock[];
  readonly redirections: readonly (CallPattern & { readonly target: Int })[];
  readonly allowedCalls?: readonly CallPattern[];
  readonly allowedWrites?: readonly { readonly address: Int; readonly slot: Int }[];
  readonly accesses: readonly { readonly address: Int; readonly slot: Int; readonly isWrite: boolean }[];
  readonly recordsAccesses?: boolean;
  /** By id. One that was deleted leaves a gap. */
  readonly snapshots: readonly (Snapshot | undefined)[];
  readonly excessBlobGas: Int;
  /** The values that the environment gets back when the transaction ends. */
  readonly lapsing?: Partial<Environment>;
  readonly labels: readonly { readonly address: Int; readonly label: Bytes }[];
  readonly labelsRead?: number;
  readonly keys: readonly Int[];
  /** forge has been given a key to sign transactions with. */
  readonly hasSigners?: boolean;
  /** The accounts that got their code from `etch`. */
  readonly etched: readonly Int[];
  /** The values made up so far. Their number names the next, alike in a proof and in its replay. */
  readonly madeUp: readonly NamedTyped[];
  /** The accounts whose storage was made arbitrary, with the name of the function that gives its contents. */
  readonly arbitraryStorages: readonly { readonly address: Int; readonly name: string }[];
  /** The accounts whose storage is arbitrary in forge's way, slot by slot as it is read. */
  readonly drawnStorages: readonly Int[];
  /** The accounts that forge has paid for the gas of earlier transactions. */
  readonly paidForGas: readonly Int[];
  /** The words of memory that were in use when calls ended, where that is no constant. */
  readonly memorySizes: readonly Int[];
}

const KEY = 'cheatcodes';

const AT_FIRST: CheatState = {
  phase: 'constructor', failuresRevert: false, boundsLengths: false, refusals: 0,
  lasting: [], doubtful: [], etched: [], pranks: [], expectedLogs: [], expectedCalls: [], mocks: [], redirections: [], accesses: [],
  snapshots: [], excessBlobGas: 0n, labels: [], keys: [], madeUp: [], arbitraryStorages: [], drawnStorages: [], paidForGas: [], memorySizes: [],
};

export const stateOf = ({ notes }: Pick<Machine, 'notes'>): CheatState => (notes.get(KEY) as CheatState | undefined) ?? AT_FIRST;

export function noting(machine: Pick<Machine, 'notes'>, changes: Partial<CheatState>): Machine['notes'] {
  return machine.notes.set(KEY, { ...stateOf(machine), ...changes });
}
