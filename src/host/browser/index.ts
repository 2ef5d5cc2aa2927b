import * as bls12381 from '@noble/curves/bls12-381.js';
import * as bn254 from '@noble/curves/bn254.js';
import * as nist from '@noble/curves/nist.js';
import * as secp256k1 from '@noble/curves/secp256k1.js';
import * as legacy from '@noble/hashes/legacy.js';
import * as sha2 from '@noble/hashes/sha2.js';
import * as sha3 from '@noble/hashes/sha3.js';
import * as jsonc from 'jsonc-parser';
import * as ohm from 'ohm-js';
import * as paths from 'pathe';
import actGrammar from '#built/act-grammar.json' with { type: 'json' };
import cvlGrammar from '#built/cvl-grammar.json' with { type: 'json' };
import lemmaGrammar from '#built/lemma-grammar.json' with { type: 'json' };
import transitionsGrammar from '#built/transitions-grammar.json' with { type: 'json' };
import parserVersion from '#built/parser-version.json' with { type: 'json' };
import { bytesToHex, concatBytes } from '../../base/bytes.ts';
import type { Host } from '../../base/host.ts';
import { files, INSTALL_FOLDER, PROJECT_FOLDER } from './files.ts';
import { startZ3 } from './z3.ts';

/** A browser cannot load a module while its caller waits, so all are in the bundle. */
const MODULES: Readonly<Record<string, unknown>> = {
  '@noble/curves/bls12-381.js': bls12381,
  '@noble/curves/bn254.js': bn254,
  '@noble/curves/nist.js': nist,
  '@noble/curves/secp256k1.js': secp256k1,
  '@noble/hashes/legacy.js': legacy,
  '@noble/hashes/sha2.js': sha2,
  '@noble/hashes/sha3.js': sha3,
  'jsonc-parser': jsonc,
  'ohm-js': ohm,
  '#built/act-grammar.json': actGrammar,
  '#built/cvl-grammar.json': cvlGrammar,
  '#built/lemma-grammar.json': lemmaGrammar,
  '#built/transitions-grammar.json': transitionsGrammar,
  '#built/parser-version.json': parserVersion,
};

const resolve = (...parts: string[]): string => paths.resolve(PROJECT_FOLDER, ...parts);

export const host: Host = {
  files,
  paths: {
    ...paths,
    resolve,
    relative: (from, to) => paths.relative(resolve(from), resolve(to)),
  },
  // It keeps nothing: only parsing is cached here, and a page parses little.
  cache: { read: () => undefined, write: () => {}, evict: () => {}, folder: () => '/cache' },
  isDebugging: false,
  sha256: (parts) => bytesToHex(sha2.sha256(concatBytes(...parts))),
  load(name) {
    if (!Object.hasOwn(MODULES, name)) throw new Error(`${name} is not in the bundle`);
    return MODULES[name];
  },
  installFolder: () => INSTALL_FOLDER,
  homeFolder: () => '/',
  environment: () => ({}),
  styled: (_style, text) => text,
  describeFailure: (error) => (error as Error).message,
  startZ3,
};
