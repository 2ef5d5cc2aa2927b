// Turns a build into contracts. Each part is worked out on first use, since a run looks at few of
// them.
import { hexToBytes } from '../../base/bytes.ts';
import { InputError } from '../../base/input-error.ts';
import type { Datum } from '../../base/json.ts';
import { groupBy } from '../../base/maps.ts';
import { once } from '../../base/once.ts';
import type { SourceFile } from '../../base/span.ts';
import { keccakHex, readAbi } from '../../contract/abi.ts';
import { declarationsIn, typeStringOf } from '../../contract/ast.ts';
import { hasBlankImmutable } from '../../contract/bytecode.ts';
import type {
  AstNode,
  Bytecode,
  CompiledSource,
  Contract,
  Immutable,
  LibraryLink,
  StorageField,
} from '../../contract/contract.ts';
import { namespacedFields } from '../../contract/namespaces.ts';
import { rangeOfNode, spanOfRange } from '../../contract/source-map.ts';
import {
  layoutFromAst,
  readStorageLayout,
  valueTypeOf,
  type Declarations,
} from '../../contract/storage-layout.ts';
import { readCode, storedDatum, type Build, type BuildCode, type BuildSource } from './build.ts';
import { codeSettings, defaultEvmVersion } from './solc-versions.ts';

export interface BuildContext {
  /** The file that errors in the build are laid to. */
  readonly origin: string;
  /** The text that was compiled; empty when it is not at hand. */
  fileOf(sourceName: string): SourceFile;
  isOwn(sourceName: string): boolean;
}

export function contractsOf(build: Build, context: BuildContext): Contract[] {
  /** Layouts and ASTs are too large to check on reading, so a fault in one shows here. */
  const lazily = <T>(part: string, compute: () => T): (() => T) =>
    once(() => {
      try {
        return compute();
      } catch (error) {
        throw new InputError(`${context.origin}: cannot read ${part}: ${(error as Error).message}`);
      }
    });
  const { sources, declarations } = openSources(build.sources, context);
  const ids = build.contracts.map(({ source, name }) => `${source}:${name}`);
  // Combined JSON without metadata names a compiler and no settings.
  const settings =
    build.compiler && Object.keys(build.compiler.settings).length > 0
      ? codeSettings(build.compiler)
      : undefined;

  return build.contracts.map((built, position): Contract => {
    const { name, astId } = built;
    const layoutOf = (
      json: unknown,
      space: 'storage' | 'transient',
    ): StorageField[] | undefined => {
      if (json !== undefined)
        return readStorageLayout(
          storedDatum(json, context.origin),
          declarations,
          storedDatum(built.abi, context.origin),
        );
      return astId === undefined ? undefined : layoutFromAst(astId, space, declarations);
    };
    const abi = lazily(`the ABI of ${name}`, () =>
      readAbi(storedDatum(built.abi, context.origin), built.kind === 'library'),
    );
    const runtime = lazily(`the code of ${name}`, () => {
      refuseBlanks(built.runtime, (problem) => {
        throw new Error(problem);
      });
      return bytecodeOf(built.runtime, ids, declarations, astId);
    });
    const creation = once(() =>
      built.creation?.hex ? bytecodeOf(built.creation, ids, declarations) : undefined,
    );
    const storage = lazily(`the storage layout of ${name}`, (): StorageField[] | undefined =>
      layoutOf(built.storageLayout, 'storage')?.concat(namespacedFields(contract, declarations)),
    );
    const transient = lazily(`the transient layout of ${name}`, () =>
      layoutOf(built.transientStorageLayout, 'transient'),
    );
    const contract: Contract = {
      id: ids[position],
      name,
      kind: built.kind ?? (built.runtime.hex === '' ? 'abstract' : 'contract'),
      isOwn: context.isOwn(built.source),
      file: context.fileOf(built.source),
      evmVersion:
        build.compiler &&
        (build.compiler.settings.evmVersion ?? defaultEvmVersion(build.compiler.version)),
      solcVersion: build.compiler?.version,
      settings,
      sources,
      definition: () => (astId === undefined ? undefined : declarations.node(astId)),
      declaration: (id) => declarations.node(id),
      get abi() {
        return abi();
      },
      get runtime() {
        return runtime();
      },
      get creation() {
        return creation();
      },
      get storage() {
        return storage();
      },
      get transientStorage() {
        return transient();
      },
    };
    return contract;
  });
}

function openSources(
  built: readonly BuildSource[],
  context: BuildContext,
): { sources: Contract['sources']; declarations: Declarations } {
  const sources = new Map<number, CompiledSource>();
  const homes = built.map(({ name, index, ast: json, declares = [] }) => {
    const ast = once(() => json && (JSON.parse(new TextDecoder().decode(json)) as AstNode));
    if (index !== undefined) sources.set(index, { file: context.fileOf(name), ast });
    return {
      declares,
      nodes: once(() => new Map(declarationsIn(ast() as AstNode).map((node) => [node.id, node]))),
    };
  });
  const node = (id: number): AstNode | undefined =>
    homes
      .find((home) => home.declares.includes(id))
      ?.nodes()
      .get(id);
  return {
    sources,
    declarations: {
      node,
      span(id) {
        const found = node(id);
        return found && spanOfRange(sources, rangeOfNode(found));
      },
    },
  };
}

/** Proving code with zeros in place of its immutables would prove another contract. */
function refuseBlanks(code: BuildCode, fail: (problem: string) => never): void {
  if (code.immutables === undefined && hasBlankImmutable(bytesOf(code))) {
    fail(
      'it has immutables that are left blank. Give its sources or `immutableReferences`. If they are zero on the chain, give the code as JSON with `abi`, `deployedBytecode` and `"immutableReferences": {}`',
    );
  }
}

/** Deployed code of which there is nothing but its hex. */
export function bareRuntime(json: Datum): Bytecode {
  const code = readCode(json);
  refuseBlanks(code, (problem) => json.fail(`cannot read this code: ${problem}`));
  return bytecodeOf(code, [], { node: () => undefined, span: () => undefined });
}

const PLACEHOLDER = /__.{38}/g;

export function bytesOf(code: BuildCode): Uint8Array {
  return hexToBytes(code.hex.replace(PLACEHOLDER, '0'.repeat(40)));
}

/**
 * Bases may have private immutables of one name. The most derived keeps it, and the others are
 * named with their contracts.
 */
function immutableName(
  variable: AstNode,
  all: readonly (AstNode | undefined)[],
  declarations: Declarations,
  contractId: number | undefined,
): string {
  const name = String(variable.name);
  const namesakes = all.filter((other) => other?.name === name) as AstNode[];
  if (namesakes.length === 1) return name;
  const bases = (declarations.node(contractId ?? -1)?.linearizedBaseContracts ?? []) as number[];
  const [nearest] = namesakes.toSorted(
    (a, b) => bases.indexOf(a.scope as number) - bases.indexOf(b.scope as number),
  );
  if (variable === nearest) return name;
  const ownerOf = ({ scope }: AstNode): string => String(declarations.node(scope as number)?.name);
  // Bases from different files may have one name too.
  const twins = namesakes.filter((other) => ownerOf(other) === ownerOf(variable));
  return `${ownerOf(variable)}${twins.length > 1 ? `#${twins.indexOf(variable) + 1}` : ''}.${name}`;
}

function bytecodeOf(
  code: BuildCode,
  contractIds: readonly string[],
  declarations: Declarations,
  contractId?: number,
): Bytecode {
  const placeholders = groupBy(
    code.hex.matchAll(PLACEHOLDER),
    ({ 0: text, index }) => code.links.get(index / 2) ?? libraryBehind(text, contractIds),
  );
  const links = [...placeholders].map(([library, matches]): LibraryLink => ({
    library,
    offsets: matches.map(({ index }) => index / 2),
  }));
  const variables = [...(code.immutables?.keys() ?? [])].map((id) => declarations.node(Number(id)));
  const immutables = [...(code.immutables ?? [])].map(([id, offsets], i): Immutable => {
    // Through IR, the address with which a library guards against direct calls is an immutable too.
    if (id === 'library_deploy_address')
      return { name: id, type: { kind: 'address', bits: 160 }, offsets };
    const variable = variables[i];
    const type = (variable && valueTypeOf(variable, declarations)) ?? {
      kind: 'uint',
      bits: 256,
      standsFor: variable && typeStringOf(variable),
    };
    const name = variable
      ? immutableName(variable, variables, declarations, contractId)
      : `immutable${id}`;
    return { name, type, declaration: variable?.id, offsets };
  });
  return { bytes: bytesOf(code), immutables, links, sourceMap: code.sourceMap };
}

/**
 * A placeholder holds the start of the library's id or, since 0.5, of its hash. Truffle writes the
 * bare name.
 */
function libraryBehind(placeholder: string, contractIds: readonly string[]): string {
  const label = placeholder.replace(/^__|_+$/g, '');
  const matches = (id: string): boolean =>
    [id.slice(0, 36), id.split(':').at(-1), `$${keccakHex(id).slice(0, 34)}$`].includes(label);
  const candidates = contractIds.filter(matches);
  return candidates.length === 1 ? candidates[0] : label;
}
