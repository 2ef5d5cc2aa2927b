/** The `settings` of solc's standard JSON, without the output selection. */
export interface CompilerSettings {
  readonly remappings?: readonly string[];
  readonly optimizer?: {
    readonly enabled?: boolean;
    readonly runs?: number;
    readonly details?: unknown;
  };
  readonly viaIR?: boolean;
  readonly evmVersion?: string;
  readonly metadata?: {
    readonly bytecodeHash?: string;
    readonly appendCBOR?: boolean;
    readonly useLiteralContent?: boolean;
  };
  readonly [other: string]: unknown;
}

export interface Compiler {
  readonly version: string;
  readonly settings: CompilerSettings;
}

/** The optimizer's `runs`, where none is given. */
export const DEFAULT_RUNS = 200;
