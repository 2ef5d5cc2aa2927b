// What Hardhat's configuration plainly says of the compiler. It is a program, so only its literals are read.
import { join } from 'node:path';
import { exists } from '../base/disk.ts';
import { Datum } from '../base/json.ts';
import { readSourceFile } from '../base/read-file.ts';
import { HARDHAT_CONFIGS } from './scan.ts';
import type { Compiler, CompilerSettings } from './solc/build.ts';
import { codeSettings, readEvmVersion } from './solc/solc-versions.ts';

const STRING_OR_COMMENT = /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|\/\/.*|\/\*[^]*?\*\//g;
const LITERAL = String.raw`(?:(true|false|\d[\d_]*)|["'](\w+)["'])(?=\s*[,}])`;
const VERSION = /(?<=(?:\b(?:solidity|version)["']?\s*:|=)\s*["'])0\.[4-9]\.\d+(?=["'])/g;
const IN_OPTIMIZER = String.raw`optimizer["']?\s*:\s*\{[^{}]*?\b`;

/** For each setting, the text before its value, and its value in a build. */
const SETTINGS = {
  enabled: [`${IN_OPTIMIZER}enabled`, ({ optimizer }) => optimizer?.enabled],
  runs: [`${IN_OPTIMIZER}runs`, ({ optimizer }) => optimizer?.runs],
  viaIR: ['viaIR', ({ viaIR }) => viaIR ?? false],
  evmVersion: ['evmVersion', ({ evmVersion }) => evmVersion],
  bytecodeHash: ['bytecodeHash', ({ metadata }) => metadata?.bytecodeHash ?? 'ipfs'],
} satisfies Record<string, [string, (settings: CompilerSettings) => unknown]>;

export class HardhatConfig {
  /** Empty where the configuration computes a version. */
  private readonly versions: Datum[] = [];
  /** Empty with several compilers, profiles or overrides, where a setting may be meant for another. */
  private readonly literals = new Map<string, Datum>();

  constructor(root: string) {
    const path = HARDHAT_CONFIGS.map((name) => join(root, name)).find(exists);
    if (path === undefined) return;
    const file = readSourceFile(path);
    const code = file.text.replace(STRING_OR_COMMENT, (found, string?: string) => string ?? ' '.repeat(found.length));
    const at = ({ 0: found, index }: RegExpExecArray, value: unknown = found): Datum =>
      new Datum(value, () => ({ file, start: index, end: index + found.length }));
    if (/\bversion["']?\s*:\s*[^\s"']|\.\.\./.test(code)) return;
    this.versions = [...code.matchAll(VERSION)].map((found) => at(found));
    for (const [name, [key]] of this.versions.length === 1 ? Object.entries(SETTINGS) : []) {
      const [stated, ...others] = code.matchAll(new RegExp(String.raw`\b${key}["']?\s*:\s*(?:${LITERAL})?`, 'g'));
      const value: unknown = stated?.[1] === undefined ? stated?.[2] : JSON.parse(stated[1].replaceAll('_', ''));
      if (value !== undefined && others.length === 0) this.literals.set(name, at(stated, value));
    }
  }

  /** For sources that Hardhat has not compiled. `version` is a range. */
  get compiler(): { version?: string; settings: CompilerSettings } {
    const [enabled, runs, viaIR, target, hash] = Object.keys(SETTINGS).map((name) => this.literals.get(name));
    return {
      version: this.versions.map((version) => version.string()).join(' || ') || undefined,
      settings: {
        ...((enabled ?? runs) && { optimizer: { enabled: enabled?.boolean() ?? false, runs: runs?.count() ?? 200 } }),
        ...(viaIR && { viaIR: viaIR.boolean() }),
        ...(target && { evmVersion: readEvmVersion(target) }),
        ...(hash && { metadata: { bytecodeHash: hash.string() } }),
      },
    };
  }

  /** Artifacts that the configuration contradicts were built before it was changed. */
  refuseOutdated(built: Compiler): void {
    const refuse = (stated: Datum, value: unknown): never =>
      stated.fail(
        `the artifacts were built with ${String(value)} here. Compile with Hardhat again, or set the compiler in kact.json`,
      );
    if (this.versions.length > 0 && this.versions.every(({ value }) => value !== built.version))
      refuse(this.versions[0], built.version);
    for (const [name, [, valueIn]] of Object.entries(SETTINGS)) {
      const [stated, value] = [this.literals.get(name), valueIn(codeSettings(built))];
      if (stated && stated.value !== value) refuse(stated, value);
    }
  }
}
