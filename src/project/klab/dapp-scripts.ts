// What the scripts that build a dapp say of its compiler: Makefiles, .dapprc and Nix files. They
// are read and never run.
import { host } from '#host';
import { exists } from '../../base/disk.ts';
import { linesOf } from '../../base/fences.ts';
import { InputError } from '../../base/input-error.ts';
import { Datum } from '../../base/json.ts';
import { readSourceFile } from '../../base/read-file.ts';
import { type Span, textOf } from '../../base/span.ts';
import { type CompilerSettings, DEFAULT_RUNS } from '../solc/compiler.ts';
import { readEvmVersion } from '../solc/solc-versions.ts';

const { dirname, join, resolve } = host.paths;

export interface StatedCompiler {
  readonly version?: string;
  readonly settings: CompilerSettings;
}

/**
 * A line with those that continue it, without its comment, and with the file's own variables filled
 * in.
 */
interface Line {
  readonly text: string;
  readonly span: Span;
}

const ASSIGNMENT = /^\s*(?:export\s+)?(\w+)\s*[:?]?=\s*(.*?);?\s*$/;
const MAX_EXPANSIONS = 4;
const IS = String.raw`\s*[:?]?=\s*["']?`;
const RUNS_DAPP_BUILD = /(?<![\w/.-])dapp\s(?:[^;&|]*\s)?build\b/;
const RUNS_COMPILER = /(?<![\w/.-])dapp\s+(?:--use|test)\b|(?<![\w.:=-])solc(?:-[\d.]+)?\s+[-$]/;

const VERSION = String.raw`v?(0[._]\d+[._]\d+)`;
const CHOSEN_VERSION = new RegExp(String.raw`--use[ =]+\S*?${VERSION}`, 'g');
const ANY_VERSION = new RegExp(
  String.raw`(?:\bsolc[-_:]|SOLC_VERSION${IS}|solc-select use\s+)${VERSION}`,
  'g',
);
const NAMES_COMPILER = new RegExp(String.raw`--use\b|\bDAPP_SOLC(?:_VERSION)?${IS}`);
const OPTIMIZES = new RegExp(
  String.raw`--(optimize)(?![\w-])|\bDAPP_BUILD_OPTIMIZE${IS}([^\s"';]*)`,
  'g',
);
const RUNS = new RegExp(
  String.raw`(?:--optimize-runs[ =]+|\bDAPP_BUILD_OPTIMIZE_RUNS${IS})([^\s"';]+)`,
  'g',
);
const VIA_IR = new RegExp(
  String.raw`--(?:experimental-)?(via-ir)\b|\bDAPP_VIA_IR${IS}([^\s"';]*)`,
  'g',
);
const TARGET = new RegExp(
  String.raw`(?:--evm-version[ =]+|\bDAPP_EVM_VERSION${IS})([^\s"';]+)`,
  'g',
);
const HASH = /--metadata-hash[ =]+(\w+)/g;
const UNFOLLOWED =
  /--(?:libraries|(?:no-)?optimize-yul|yul-optimizations|revert-strings|no-cbor-metadata|standard-json)\b|\bDAPP_(?:LIBRARIES|STANDARD_JSON|REMAPPINGS(?!.*remappings\.txt))\b/;
const REMEDY = 'Build the project, so that kact reads its output, or set the compiler in kact.json';

function linesIn(path: string | undefined): Line[] {
  if (path === undefined || !exists(path)) return [];
  const file = readSourceFile(path);
  const lines: Line[] = [];
  for (const span of linesOf({ file, start: 0, end: file.text.length })) {
    const text = textOf(span).replace(/(^|\s)#.*/, '');
    const open = lines.at(-1)?.text.endsWith('\\') ? lines.pop() : undefined;
    lines.push(
      open ? { ...open, text: `${open.text.slice(0, -1)} ${text.trim()}` } : { text, span },
    );
  }
  const values = new Map(
    lines
      .map(({ text }) => ASSIGNMENT.exec(text))
      .flatMap((found) => (found ? [[found[1], found[2].replace(/^(["'])(.*)\1$/, '$2')]] : [])),
  );
  const expanded = (text: string, depth: number): string =>
    text.replace(/\$[({]?(\w+)[)}]?/g, (use, name: string) =>
      values.has(name) && depth > 0 ? expanded(values.get(name)!, depth - 1) : use,
    );
  return lines.map(({ text, span }) => ({ text: expanded(text, MAX_EXPANSIONS), span }));
}

/**
 * The commands that build, in a folder's Makefile or in the shell scripts that it names, and the
 * variables that reach them.
 */
function buildLinesIn(folder: string): Line[] {
  const makefile = linesIn(
    ['GNUmakefile', 'makefile', 'Makefile'].map((name) => join(folder, name)).find(exists),
  );
  const scripts = makefile.flatMap(({ text, span }) =>
    (text.match(/[\w./-]+\.sh\b/g) ?? []).map((name) => resolve(dirname(span.file.path), name)),
  );
  const files = [makefile, ...[...new Set(scripts)].map(linesIn)];
  const running = (command: RegExp): Line[] =>
    files.flatMap((lines) => {
      const commands = lines.filter(({ text }) => command.test(text));
      const exports = (name: string): boolean =>
        lines.some(({ text }) =>
          new RegExp(
            String.raw`^\s*export(\s[\w\s]*\b${name}\b[\w\s]*|\s*)$|^\.EXPORT_ALL_VARIABLES`,
          ).test(text),
        );
      const isExported = ({ text }: Line): boolean =>
        /(^|:)\s*export\s[^;&]*;?$/.test(text) || exports(ASSIGNMENT.exec(text)?.[1] ?? '-');
      return commands.length > 0 ? [...commands, ...lines.filter(isExported)] : [];
    });
  return [running(RUNS_DAPP_BUILD), running(RUNS_COMPILER)].find((lines) => lines.length > 0) ?? [];
}

/** The value in the first of the sources that states one. */
function statedIn(
  sources: readonly (readonly Line[])[],
  pattern: RegExp,
  read = (text: string): string => text,
): Datum | undefined {
  for (const lines of sources) {
    const found = lines.flatMap(({ text, span }) =>
      [...text.matchAll(pattern)].map((match) => new Datum(read(match[1] ?? match[2]), () => span)),
    );
    const [first] = found;
    const unfilled = found.find((one) => one.string().includes('$'));
    unfilled?.fail(`kact cannot tell the value of ${unfilled.string()}. ${REMEDY}`);
    found
      .find(({ value }) => value !== first.value)
      ?.fail(`this builds otherwise than an earlier line. ${REMEDY}`);
    if (first) return first;
  }
  return undefined;
}

function refuseLines(
  sources: readonly (readonly Line[])[],
  pattern: RegExp,
  problem: string,
): void {
  const line = sources.flat().find(({ text }) => pattern.test(text));
  if (line) throw new InputError(`${problem}. ${REMEDY}`, line.span);
}

/**
 * The klab project's own Makefile is what builds its dapp, and the dapp's counts only if that does
 * not.
 */
const commandsFor = (root: string, dappRoot: string): Line[] =>
  [root, dappRoot].map(buildLinesIn).find((lines) => lines.length > 0) ?? [];

export const isBuiltByMake = (root: string, dappRoot: string): boolean =>
  commandsFor(root, dappRoot).length > 0;

export function compilerInScripts(root: string, dappRoot: string): StatedCompiler {
  const commands = commandsFor(root, dappRoot);
  const filesNamed = (name: string): Line[][] =>
    [...new Set([root, dappRoot])].map((folder) => linesIn(join(folder, name)));
  // dapp reads .dapprc after it has been given its environment.
  const environment = [linesIn(join(dappRoot, '.dapprc')), commands, ...filesNamed('shell.nix')];
  const packages = filesNamed('default.nix');
  const sources = commands.length > 0 ? environment : [...environment, ...packages];
  refuseLines(sources, UNFOLLOWED, 'kact cannot follow this setting of the compiler');

  const dotted = (text: string): string => text.replaceAll('_', '.');
  const chosen = statedIn([commands], CHOSEN_VERSION, dotted);
  if (!chosen) refuseLines([commands], /--use\b/, 'kact cannot tell which compiler this is');
  const version = (
    chosen ?? statedIn([...environment, ...packages], ANY_VERSION, dotted)
  )?.string();
  if (version === undefined)
    refuseLines(sources, NAMES_COMPILER, 'kact cannot tell which compiler this is');

  const isOn = (pattern: RegExp): boolean =>
    statedIn(sources, pattern, (text) =>
      text.includes('$') ? text : String(!/^(0|false|no|)$/.test(text)),
    )?.value === 'true';
  const [runs, target, hash] = [RUNS, TARGET, HASH].map((pattern) => statedIn(sources, pattern));
  const enabled = isOn(OPTIMIZES);
  return {
    version,
    settings: {
      ...((enabled || runs || commands.length > 0) && {
        optimizer: { enabled, runs: Number(runs?.natural() ?? DEFAULT_RUNS) },
      }),
      ...(isOn(VIA_IR) && { viaIR: true }),
      ...(target && { evmVersion: readEvmVersion(target) }),
      ...(hash && { metadata: { bytecodeHash: hash.string() } }),
    },
  };
}
