// Reads the files in which compilers and frameworks leave contracts.
import { host } from '#host';
import { cached, cacheKey } from '../base/cache.ts';
import { exists } from '../base/disk.ts';
import { InputError } from '../base/input-error.ts';
import { Datum, parseJson } from '../base/json.ts';
import { readAbi } from '../contract/abi.ts';
import { mayBeCreationCode, runtimeWithin } from '../contract/bytecode.ts';
import { rangeOfNode } from '../contract/source-map.ts';
import { abiBeside, BYTECODE_EXTENSION, readArtifactFile } from './file-roles.ts';
import { bytesOf } from './solc/build-contracts.ts';
import {
  assembleBuild,
  BUILD_FORMAT,
  checkedAbi,
  readAst,
  readCode,
  readContract,
  readMetadata,
  readRemappings,
  readSolcOutput,
  readVersion,
  requireKnownTarget,
  type Build,
  type BuildCode,
} from './solc/build.ts';

const { basename, dirname, join } = host.paths;

/**
 * Reads bytecode beside its ABI, solc's own output, build-info, or the JSON of a single contract.
 */
export function readArtifact(path: string, { needsAbi = true } = {}): Build {
  if (BYTECODE_EXTENSION.test(path)) return readBareBytecode(path, needsAbi);
  const file = readArtifactFile(path);
  // Hardhat 3 keeps the output of a build apart from its input.
  const outputPath = path.replace(/\.json$/, '.output.json');
  const outputFile =
    outputPath !== path && exists(outputPath) ? readArtifactFile(outputPath) : undefined;
  return cached(
    'artifacts',
    cacheKey(BUILD_FORMAT, basename(path), file.text, outputFile?.text ?? ''),
    () => {
      const json = parseJson(file);
      if (json.find('input'))
        return withPlainNames(
          readBuildInfo(json, (outputFile ? parseJson(outputFile) : json).get('output')),
        );
      return withPlainNames(
        json.find('contracts') ? readSolcOutput(json) : readSingleContract(json, basename(path)),
      );
    },
  );
}

function readBuildInfo(info: Datum, output: Datum): Build {
  const input = info.get('input');
  requireKnownTarget(input.get('settings'));
  const { outputSelection: _selection, ...settings } = input.get('settings').record();
  const remappings = readRemappings(input.get('settings').find('remappings'));
  const build = readSolcOutput(output);
  const built = new Map(build.sources.map((source) => [source.name, source]));
  return {
    compiler: {
      version: readVersion(info.get('solcVersion')),
      settings: { ...settings, remappings },
    },
    sources: input
      .get('sources')
      .entries()
      .map(([name, source]) => ({
        ...built.get(name),
        name,
        content: source.find('content')?.string(),
      })),
    contracts: build.contracts,
  };
}

function readSingleContract(json: Datum, fileName: string): Build {
  const metadata = readMetadata(json);
  const name =
    json.find('contractName')?.string() ?? metadata?.target?.[1] ?? fileName.split('.')[0];
  const source =
    metadata?.target?.[0] ??
    (json.find('sourceName') ?? json.find('sourcePath'))?.string() ??
    fileName;
  const tree = readAst(json.find('ast'));
  const trees = [{ name: source, tree, index: tree && rangeOfNode(tree).source }];
  const build = assembleBuild(
    trees,
    [readContract(source, name, json)],
    metadata ? [metadata] : [],
  );
  // Truffle keeps the text of the contract's own file.
  const content = json.find('source')?.value;
  if (typeof content !== 'string') return build;
  return {
    ...build,
    sources: build.sources.map((one) => (one.name === source ? { ...one, content } : one)),
  };
}

/**
 * Hardhat 3 and Truffle mark the names of sources as the project's or a package's. Without the mark
 * they are paths.
 */
function withPlainNames(build: Build): Build {
  const marked = build.sources.every(({ name }) => /^(project|npm)\//.test(name));
  const plain = (name: string): string =>
    marked
      ? name.replace(/^project\//, '').replace(/^npm\/((?:@[^/]+\/)?[^/@]+)@[^/]+\//, '$1/')
      : name.replace(/^project:\//, '');
  const plainLinks = (code: BuildCode): BuildCode => ({
    ...code,
    links: new Map([...code.links].map(([at, id]) => [at, plain(id)])),
  });
  const { compiler } = build;
  const remappings = compiler?.settings.remappings?.map((remapping) =>
    remapping.replace(/^[^:=]*(?=:)|(?<==).*/g, plain),
  );
  return {
    compiler: compiler && { ...compiler, settings: { ...compiler.settings, remappings } },
    sources: build.sources.map((source) => ({
      ...source,
      name: plain(source.name),
      imports: source.imports?.map(plain),
    })),
    contracts: build.contracts.map((contract) => ({
      ...contract,
      source: plain(contract.source),
      runtime: plainLinks(contract.runtime),
      creation: contract.creation && plainLinks(contract.creation),
    })),
  };
}

/**
 * As `solc -o` writes them: X.bin-runtime is deployed code, and X.bin deploys it. X.bin or X.hex
 * alone may be either.
 */
function readBareBytecode(path: string, needsAbi: boolean): Build {
  const stem = path.replace(BYTECODE_EXTENSION, '');
  const name = basename(stem);
  const abiPath = abiBeside(path);
  if (abiPath === undefined && needsAbi)
    throw new InputError(`${path} needs its ABI beside it, as ${name}.abi or ${name}.abi.json`);
  const beside = (...endings: string[]): string[] =>
    endings.map((ending) => join(dirname(path), name + ending)).filter(exists);
  const abiJson = parseJson(abiPath ? readArtifactFile(abiPath) : { path, text: '[]' });
  const abi = Array.isArray(abiJson.value) ? abiJson : abiJson.get('abi').unquoted();
  const selectors = readAbi(abi, false).functions.map(({ selector }) => selector);
  const files = beside('.bin-runtime', '.runtime.bin', '.bin', '.hex').map((one) =>
    codeFileAt(one, selectors),
  );
  const [deployed, creation] = [false, true].map((isCreation) =>
    soleCode(files.filter((file) => file.isCreation === isCreation)),
  );
  const runtime = deployed ?? deployedBy(creation!, path, name);
  const [layoutPath] = beside('_storage.json', '.storage.json');
  const storageLayout = layoutPath && parseJson(readArtifactFile(layoutPath)).record();
  return {
    sources: [],
    contracts: [
      {
        source: basename(abiPath ?? path),
        name,
        abi: checkedAbi(abi),
        runtime,
        creation,
        storageLayout,
      },
    ],
  };
}

interface CodeFile {
  readonly path: string;
  readonly code: BuildCode;
  readonly isCreation: boolean;
}

function codeFileAt(path: string, selectors: readonly bigint[]): CodeFile {
  const code = readHexFile(path);
  const mayCreate = mayBeCreationCode(bytesOf(code), selectors);
  const isCalledDeployed = /\.(bin-runtime|runtime\.bin)$/.test(path);
  if (isCalledDeployed && mayCreate && runtimeWithin(bytesOf(code)))
    throw new InputError(
      `${path} is creation code, though its name says deployed code. End its name in .bin`,
    );
  return { path, code, isCreation: mayCreate && !isCalledDeployed };
}

function soleCode(files: readonly CodeFile[]): BuildCode | undefined {
  const rival = files.find(
    ({ code }) => code.hex.toLowerCase() !== files[0].code.hex.toLowerCase(),
  );
  if (rival)
    throw new InputError(
      `${files[0].path} and ${rival.path} hold different code for one contract. Keep one of them`,
    );
  return files.at(0)?.code;
}

function readHexFile(path: string): BuildCode {
  const file = readArtifactFile(path);
  // solc explains library placeholders in comments after the code.
  const hex = file.text.replace(/^\/\/.*/gm, '');
  const start = /^\s*(?:0x)?(?:[\da-f\s]+|__.{38})*/i.exec(hex)?.[0].trimEnd().length ?? 0;
  return readCode(new Datum(hex, () => ({ file, start, end: start + 1 })));
}

function deployedBy(creation: BuildCode, path: string, name: string): BuildCode {
  const bytes = bytesOf(creation);
  const runtime = runtimeWithin(bytes);
  if (!runtime)
    throw new InputError(
      `${path} may be creation code. Give the deployed code as ${name}.bin-runtime`,
    );
  const start = runtime.byteOffset - bytes.byteOffset;
  return { hex: creation.hex.slice(2 * start, 2 * (start + runtime.length)), links: new Map() };
}
