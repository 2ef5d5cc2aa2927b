import type { SourceFile, Span } from '../base/span.ts';
import type { Range } from '../kernel/term/index.ts';

/**
 * A type of the contract ABI. Enums are `uint8`, contracts `address`, external functions `bytes24`.
 */
export type AbiType =
  | ValueType
  | { readonly kind: 'bytes' | 'string' }
  | { readonly kind: 'array'; readonly element: AbiType; readonly length?: number }
  | { readonly kind: 'tuple'; readonly fields: readonly Parameter[] };

/** A type that fits in one word. */
export interface ValueType {
  readonly kind: 'uint' | 'int' | 'address' | 'bool' | 'fixedBytes';
  /** 160 for an address, 8 for a bool. */
  readonly bits: number;
  /** Set for a user's value type of which only the size is known, to its name. */
  readonly standsFor?: string;
  /** Set where a narrower type has a whole slot to itself, as in Vyper. */
  readonly declared?: ValueType;
  /** The numbers that the code means such a slot to hold. That it keeps to them is a side goal. */
  readonly kept?: Range;
}

export interface Parameter {
  readonly name: string;
  readonly type: AbiType;
  readonly indexed?: boolean;
}

export interface AbiEntry {
  readonly name: string;
  /** Canonical, as it is hashed: `transfer(address,uint256)`. */
  readonly signature: string;
  readonly inputs: readonly Parameter[];
}

export interface AbiFunction extends AbiEntry {
  readonly selector: bigint;
  readonly outputs: readonly Parameter[];
  readonly mutability: 'pure' | 'view' | 'nonpayable' | 'payable';
}

export interface AbiEvent extends AbiEntry {
  /** Absent for an anonymous event. */
  readonly topic?: bigint;
}

export interface AbiError extends AbiEntry {
  readonly selector: bigint;
}

export interface Abi {
  readonly functions: readonly AbiFunction[];
  readonly events: readonly AbiEvent[];
  readonly errors: readonly AbiError[];
  readonly constructorInputs: readonly Parameter[];
  readonly hasFallback: boolean;
  readonly hasPayableFallback: boolean;
  readonly hasReceive: boolean;
}

/** How a type lies in storage. A struct that holds itself makes this graph cyclic. */
export type StorageType =
  | ValueType
  | { readonly kind: 'bytes' | 'string' }
  | {
      readonly kind: 'mapping';
      readonly key: AbiType;
      readonly value: StorageType;
      readonly hashesSlotFirst?: boolean;
    }
  | { readonly kind: 'array'; readonly element: StorageType; readonly length?: bigint }
  | {
      readonly kind: 'struct';
      readonly members: readonly StorageField[];
      readonly slots: bigint;
      /** For a length with its elements after it, the member that an index goes to. */
      readonly indexed?: StorageField;
    };

export interface StorageField {
  readonly name: string;
  readonly slot: bigint;
  /** Bytes from the low end of the slot. */
  readonly offset: number;
  readonly type: StorageType;
  /** For a member of an ERC-7201 namespace, the name of its struct. */
  readonly namespace?: string;
  readonly span?: Span;
}

export interface Immutable {
  readonly name: string;
  readonly type: ValueType;
  /** The AST id of its variable. */
  readonly declaration?: number;
  /** Where its 32 bytes stand in the code. */
  readonly offsets: readonly number[];
}

export interface LibraryLink {
  /** The library's `Contract.id`. */
  readonly library: string;
  /** Where its 20-byte address stands in the code. */
  readonly offsets: readonly number[];
}

export interface Bytecode {
  /** Immutables and unlinked library addresses are zero here. */
  readonly bytes: Uint8Array;
  readonly immutables: readonly Immutable[];
  readonly links: readonly LibraryLink[];
  /** solc's compressed source map, which source-map.ts reads. */
  readonly sourceMap?: string;
}

/** A node of solc's compact AST. */
export interface AstNode {
  readonly nodeType: string;
  readonly id: number;
  readonly src: string;
  readonly [field: string]: unknown;
}

export interface CompiledSource {
  readonly file: SourceFile;
  /** Read on first use: ASTs are most of the compiler's output. */
  ast(): AstNode | undefined;
}

/**
 * A compiled contract, whichever compiler or artifact it came from. Proofs are about the bytes of
 * `runtime` and `creation`. The rest gives a spec's names their meaning: the ABI turns
 * `transfer(to, value)` into calldata, and the storage layout turns `balances[to]` into a slot.
 */
export interface Contract {
  /** `path/File.sol:Name`, unique in a project. */
  readonly id: string;
  readonly name: string;
  readonly kind: 'contract' | 'library' | 'interface' | 'abstract';
  /** False for what the project only imports from a dependency. */
  readonly isOwn: boolean;
  /**
   * Where it is defined. The text is empty when the source is not at hand, here and in `sources`.
   */
  readonly file: SourceFile;
  readonly abi: Abi;
  readonly runtime: Bytecode;
  readonly creation?: Bytecode;
  /**
   * The project also compiles it with other settings or another compiler, for the sake of an
   * importer.
   */
  readonly hasOtherBuilds?: boolean;
  /** Set for an ERC-1967 proxy that is declared to delegate to this contract. */
  readonly implementation?: Contract;
  /** Absent when there is only bytecode. */
  readonly storage?: readonly StorageField[];
  readonly transientStorage?: readonly StorageField[];
  /** The compiler's target as solc spells it, when known. */
  readonly evmVersion?: string;
  readonly solcVersion?: string;
  readonly vyperVersion?: string;
  /** Those that bear on code, when known. */
  readonly settings?: Readonly<Record<string, unknown>>;
  /** By solc's source index. */
  readonly sources: ReadonlyMap<number, CompiledSource>;
  /** Its `ContractDefinition`. */
  definition(): AstNode | undefined;
  /** A contract, function, type or state variable of the same compilation, by AST id. */
  declaration(id: number): AstNode | undefined;
}
