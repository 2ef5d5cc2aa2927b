// One form for compiler output, whoever ran the compiler. It is plain data, so that the cache can
// hold it.
import valid from 'semver/functions/valid.js';
import { utf8ToBytes } from '../../base/bytes.ts';
import { Datum, isRecord } from '../../base/json.ts';
import { readParameters } from '../../contract/abi.ts';
import { declarationsIn, isAstNode } from '../../contract/ast.ts';
import type { AstNode, Contract } from '../../contract/contract.ts';
import { fromLegacyAst, type LegacyNode } from '../../contract/legacy-ast.ts';
import type { Compiler } from './compiler.ts';
import { readEvmVersion } from './solc-versions.ts';

/**
 * Part of the cache key of every stored build. Raise it when `Build` or the way it is read changes.
 */
export const BUILD_FORMAT = '5';

export interface BuildSource {
  readonly name: string;
  /** The number by which source maps know it. */
  readonly index?: number;
  /** Compact JSON, left unparsed until something needs it. */
  readonly ast?: Uint8Array;
  /** The AST ids of `declarationsIn` it. */
  readonly declares?: readonly number[];
  /** The names of the sources that it imports, where there is an AST to tell. */
  readonly imports?: readonly string[];
  /** The text that was compiled, or its hash, where the output records it. */
  readonly content?: string;
  readonly keccak?: string;
}

export interface BuildCode {
  /** Without `0x`, and with a 40-character placeholder for each unlinked library. */
  readonly hex: string;
  readonly sourceMap?: string;
  /** Library ids by the offset of their placeholder. */
  readonly links: ReadonlyMap<number, string>;
  /** Offsets by AST id; absent when the output does not tell. */
  readonly immutables?: ReadonlyMap<string, readonly number[]>;
}

export interface BuildContract {
  readonly source: string;
  readonly name: string;
  readonly kind?: Contract['kind'];
  readonly astId?: number;
  readonly abi: unknown;
  readonly runtime: BuildCode;
  readonly creation?: BuildCode;
  readonly storageLayout?: unknown;
  readonly transientStorageLayout?: unknown;
}

export interface Build {
  readonly compiler?: Compiler;
  readonly sources: readonly BuildSource[];
  readonly contracts: readonly BuildContract[];
}

/** What solc's metadata says of the compilation of one contract. */
export interface Metadata {
  readonly compiler: Compiler;
  readonly target?: readonly [source: string, name: string];
  readonly sources: readonly BuildSource[];
}

/** Reads standard JSON (`contracts[file][name]`) or combined JSON (`contracts["file:name"]`). */
export function readSolcOutput(output: Datum): Build {
  const entries = (output.find('contracts')?.entries() ?? []).flatMap(
    ([key, entry]): [string, string, Datum][] => {
      if (!isCombinedEntry(key, entry))
        return entry.entries().map(([name, contract]) => [key, name, contract]);
      const colon = key.lastIndexOf(':');
      return [[key.slice(0, colon), key.slice(colon + 1), entry]];
    },
  );
  const order = output.find('sourceList')?.strings() ?? [];
  const listed = new Map(output.find('sources')?.entries());
  const sources = [...new Set([...listed.keys(), ...order])].map((name) => {
    const source = listed.get(name);
    const index =
      source?.find('id')?.count() ?? (order.includes(name) ? order.indexOf(name) : undefined);
    return {
      name,
      index,
      tree: readAst(source?.find('ast') ?? source?.find('AST') ?? source?.find('legacyAST')),
    };
  });
  const contracts = entries.map(([source, name, entry]) => readContract(source, name, entry));
  const build = assembleBuild(
    sources,
    contracts,
    entries.flatMap(([, , entry]) => readMetadata(entry) ?? []),
  );
  const version = output.find('version');
  return {
    ...build,
    compiler: build.compiler ?? (version && { version: readVersion(version), settings: {} }),
  };
}

function isCombinedEntry(key: string, entry: Datum): boolean {
  return key.includes(':') && entry.find('abi') !== undefined;
}

export function assembleBuild(
  trees: readonly { name: string; index?: number; tree?: AstNode }[],
  contracts: readonly BuildContract[],
  metadata: readonly Metadata[],
): Build {
  const sources = new Map(
    metadata.flatMap((one) => one.sources).map((source) => [source.name, source]),
  );
  const definitions = new Map<string, AstNode>();
  for (const { name, index, tree } of trees) {
    const declared = tree ? declarationsIn(tree) : [];
    for (const node of declared)
      if (node.nodeType === 'ContractDefinition')
        definitions.set(`${name}:${String(node.name)}`, node);
    const ast = tree && utf8ToBytes(JSON.stringify(tree));
    const imports =
      tree &&
      declared
        .filter((node) => node.nodeType === 'ImportDirective')
        .map((node) => String(node.absolutePath));
    sources.set(name, {
      ...sources.get(name),
      name,
      index,
      ast,
      imports,
      declares: declared.map((node) => node.id),
    });
  }
  return {
    compiler: metadata.at(0)?.compiler,
    sources: [...sources.values()],
    contracts: contracts.map((contract) => {
      const node = definitions.get(`${contract.source}:${contract.name}`);
      if (!node) return contract;
      const kind = (['library', 'interface'] as const).find((name) => name === node.contractKind);
      return { ...contract, kind, astId: node.id };
    }),
  };
}

export function readAst(json: Datum | undefined): AstNode | undefined {
  if (json === undefined || Object.keys(json.record()).length === 0) return undefined;
  if (isAstNode(json.value)) return json.value;
  try {
    return fromLegacyAst(json.value as LegacyNode);
  } catch {
    return json.expected('an AST');
  }
}

/** Reads one contract as solc, Hardhat, Truffle, Waffle or forge writes it. */
export function readContract(source: string, name: string, entry: Datum): BuildContract {
  const evm = entry.find('evm');
  const runtime =
    evm?.find('deployedBytecode') ??
    findAny(entry, 'deployedBytecode', 'bin-runtime', 'runtimeBytecode');
  const creation = evm?.find('bytecode') ?? findAny(entry, 'bytecode', 'bin');
  const abi = checkedAbi(entry.get('abi').unquoted());
  if (!runtime && creation)
    entry.fail(
      `the runtime code of ${name} is missing here (\`deployedBytecode\` or \`bin-runtime\`)`,
    );
  return {
    source,
    name,
    abi,
    runtime: readCode(runtime ?? storedDatum('', name), {
      sourceMap: findAny(entry, 'srcmap-runtime', 'deployedSourceMap'),
      links: entry.find('deployedLinkReferences'),
      immutables: entry.find('immutableReferences'),
    }),
    creation:
      creation &&
      readCode(creation, {
        sourceMap: findAny(entry, 'srcmap', 'sourceMap'),
        links: entry.find('linkReferences'),
      }),
    storageLayout: findAny(entry, 'storageLayout', 'storage-layout')?.unquoted().value,
    transientStorageLayout: findAny(
      entry,
      'transientStorageLayout',
      'transient-storage-layout',
    )?.unquoted().value,
  };
}

/**
 * Reads the names and types now, while an error can still point into the file. Hashing the
 * signatures can wait.
 */
export function checkedAbi(abi: Datum): unknown {
  for (const item of abi.items()) {
    if (['function', 'event', 'error'].includes(item.find('type')?.string() ?? 'function'))
      item.get('name').string();
    item.find('anonymous')?.boolean();
    for (const list of ['inputs', 'outputs']) readParameters(item.find(list));
  }
  return abi.value;
}

function findAny(entry: Datum, ...keys: readonly string[]): Datum | undefined {
  return keys.map((key) => entry.find(key)).find((found) => found !== undefined);
}

/** `code` is a hex string, with its details `beside` it, or an object that holds both. */
export function readCode(
  code: Datum,
  beside: { sourceMap?: Datum; links?: Datum; immutables?: Datum } = {},
): BuildCode {
  const inside = isRecord(code.value) ? code : undefined;
  const object = inside?.get('object') ?? code;
  const hex = object.string().replace(/\s/g, '').replace(/^0x/i, '');
  const digits = hex.replace(/__.{38}/g, '');
  if (digits.length % 2 !== 0 || /[^\da-f]/i.test(digits))
    object.expected('bytecode as pairs of hex digits');
  const offsetsOf = (references: Datum): number[] =>
    references.items().map((reference) => {
      const start = reference.get('start').count();
      return start + reference.get('length').count() <= hex.length / 2
        ? start
        : reference.fail('this lies outside the code');
    });
  const links = ((inside?.find('linkReferences') ?? beside.links)?.entries() ?? []).flatMap(
    ([file, libraries]) =>
      libraries
        .entries()
        .flatMap(([name, references]) =>
          offsetsOf(references).map((offset) => [offset, `${file}:${name}`] as const),
        ),
  );
  const immutables = (inside?.find('immutableReferences') ?? beside.immutables)?.entries();
  return {
    hex,
    sourceMap: (inside?.find('sourceMap') ?? beside.sourceMap)?.string() || undefined,
    links: new Map(links),
    immutables:
      immutables && new Map(immutables.map(([id, references]) => [id, offsetsOf(references)])),
  };
}

/** Code for another fork would run here as code that it is not. */
export function requireKnownTarget(settings: Datum | undefined): void {
  const target = settings?.find('evmVersion');
  if (target) readEvmVersion(target);
  settings?.find('eofVersion')?.fail('kact cannot run code in the EVM Object Format');
}

export function readMetadata(entry: Datum): Metadata | undefined {
  const written = findAny(entry, 'rawMetadata', 'metadata');
  const metadata = written?.value ? written.unquoted() : undefined;
  requireKnownTarget(metadata?.find('settings'));
  if (metadata?.find('language')?.value !== 'Solidity') return undefined;
  const stated = metadata.get('settings');
  const { compilationTarget: _target, libraries: _libraries, ...settings } = stated.record();
  // Metadata names a hash even where none was appended, and solc refuses that pair as input.
  if (stated.find('metadata')?.find('appendCBOR')?.value === false)
    settings.metadata = { ...stated.get('metadata').record(), bytecodeHash: 'none' };
  const [target] = stated.find('compilationTarget')?.entries() ?? [];
  const addresses = (stated.find('libraries')?.entries() ?? []).map(
    ([id, address]) => `${id}:${address.string()}`,
  );
  return {
    compiler: {
      version: readVersion(metadata.get('compiler').get('version')),
      settings: {
        ...settings,
        remappings: readRemappings(stated.find('remappings')),
        libraries: librarySettings(addresses),
      },
    },
    target: target && [target[0], target[1].string()],
    sources: metadata
      .get('sources')
      .entries()
      .map(([name, source]) => ({
        name,
        content: source.find('content')?.string(),
        keccak: source.find('keccak256')?.string().slice(2),
      })),
  };
}

/** `0.8.20` out of `v0.8.20+commit.a1b79de6`. */
export function readVersion(version: Datum): string {
  const release = /^[v=]?(\d+\.\d+\.\d+)/.exec(version.string())?.[1];
  return valid(release) ?? version.expected('a compiler version such as "0.8.24"');
}

export function readRemappings(list: Datum | undefined): string[] {
  return (list?.items() ?? []).map((item) =>
    /^[^=]+=/.test(item.string()) ? item.string() : item.expected('"prefix=target"'),
  );
}

/** solc's `libraries` setting for addresses written as `file:Name:0x...`. */
export function librarySettings(
  addresses: readonly string[],
): Record<string, Record<string, string>> {
  const libraries: Record<string, Record<string, string>> = Object.create(null);
  for (const text of addresses) {
    const [address, name, ...file] = text.split(':').reverse();
    const source = file.reverse().join(':');
    libraries[source] = { ...libraries[source], [name]: address };
  }
  return { ...libraries };
}

/** A value that was checked only in part when its build was read, to be read in full now. */
export function storedDatum(value: unknown, origin: string): Datum {
  const file = { path: origin, text: '' };
  return new Datum(value, () => ({ file, start: 0, end: 0 }));
}
