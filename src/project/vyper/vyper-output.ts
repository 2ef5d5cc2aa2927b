// Reads what `vyper -f combined_json` prints.
import { host } from '#host';
import { hexToBytes } from '../../base/bytes.ts';
import type { Datum } from '../../base/json.ts';
import type { SourceFile } from '../../base/span.ts';
import { readAbi } from '../../contract/abi.ts';
import type { Bytecode, Contract } from '../../contract/contract.ts';
import { vyperFields, vyperImmutables } from '../../contract/vyper-layout.ts';

/** A Vyper file is one contract, which goes by the file's name. */
export const vyperName = (path: string): string => host.paths.basename(path).replace(/\.vy$/, '');

function codeIn(hex: Datum, map: Datum | undefined): Bytecode {
  const digits =
    /^0x((?:[\da-f]{2})*)$/i.exec(hex.string())?.[1] ?? hex.expected('bytecode in hexadecimal');
  const sourceMap = map?.find('pc_pos_map_compressed')?.string();
  return { bytes: hexToBytes(digits), immutables: [], links: [], sourceMap };
}

function contractOf(source: string, output: Datum, file: SourceFile, version: string): Contract {
  const name = vyperName(source);
  const layout = output.get('layout');
  // Before 0.4 there is one map, and it is the deployed code's.
  const runtimeMap = output.find('source_map_runtime');
  const code = codeIn(output.get('bytecode_runtime'), runtimeMap ?? output.find('source_map'));
  const immutables = vyperImmutables(layout.find('code_layout'), code.bytes.length, file.text);
  const bytes = new Uint8Array(
    Math.max(code.bytes.length, ...immutables.map(({ offsets }) => offsets[0] + 32)),
  );
  bytes.set(code.bytes);
  return {
    id: `${source}:${name}`,
    name,
    kind: 'contract',
    isOwn: true,
    file,
    abi: readAbi(output.get('abi'), false),
    runtime: { ...code, bytes, immutables },
    creation: codeIn(output.get('bytecode'), runtimeMap && output.find('source_map')),
    storage: vyperFields(layout.find('storage_layout'), file.text),
    transientStorage: vyperFields(layout.find('transient_storage_layout'), file.text),
    vyperVersion: version,
    sources: new Map([[0, { file, ast: () => undefined }]]),
    definition: () => undefined,
    declaration: () => undefined,
  };
}

/** `fileOf` gives the source of a name in the output, with no text if that is not at hand. */
export function readVyperOutput(json: Datum, fileOf: (source: string) => SourceFile): Contract[] {
  const version = json.get('version').string();
  return json
    .entries()
    .filter(([source]) => source !== 'version')
    .map(([source, output]) => contractOf(source, output, fileOf(source), version));
}
