// Throwaway projects on disk, with a cache of their own.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { InputError } from '../../src/base/input-error.ts';
import { runSolc } from '../../src/host/node/run-solc.ts';
import { loadProject } from '../../src/project/project.ts';
import { SolcFinder } from '../../src/project/solc/solc-packages.ts';

const top = realpathSync(mkdtempSync(join(tmpdir(), 'kact test é ')));
process.env.KACT_CACHE_DIR = join(top, '.cache');
// Neither the user's settings for forge nor an installed forge may have a say, unless a test asks for them.
for (const name of Object.keys(process.env))
  if (/^(FOUNDRY|DAPP)_/.test(name)) delete process.env[name];
process.env.HOME = top;
process.env.PATH = process.env.PATH.split(delimiter)
  .filter((folder) => !existsSync(join(folder, 'forge')))
  .join(delimiter);
process.on('exit', () => rmSync(top, { recursive: true, force: true }));

export const SPEC = 'behaviour get of A\ninterface get()\n';

export function write(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(
      join(root, name),
      typeof content === 'string' ? content : JSON.stringify(content, null, 2),
    );
  }
  return root;
}

export function workspace(files) {
  return write(mkdtempSync(join(top, 'project ')), { '.git/HEAD': '', ...files });
}

export async function withVariables(variables, action) {
  const before = { ...process.env };
  Object.assign(process.env, variables);
  try {
    return await action();
  } finally {
    for (const name of Object.keys(variables)) delete process.env[name];
    Object.assign(process.env, before);
  }
}

export function withPackages(root) {
  symlinkSync(join(import.meta.dirname, '../../node_modules'), join(root, 'node_modules'));
  return root;
}

/** The project, with the notices that loading gave and a short way to a contract. */
export async function load(path, options = {}) {
  const notices = [];
  const project = await loadProject(path, {
    offline: true,
    notify: (message) => notices.push(message),
    ...options,
  });
  const contract = (name) =>
    project.findContract(name, {
      file: { path: 'spec.act', text: name },
      start: 0,
      end: name.length,
    });
  return { ...project, notices, contract };
}

/** The rendered error that `action` must end in. */
export async function refusal(action) {
  try {
    await action();
  } catch (error) {
    if (error instanceof InputError) return error.render();
    throw error;
  }
  return assert.unreachable('it was accepted');
}

/** solc's own output, from which tests build the artifacts of other tools. */
export async function solcOutput(version, sources, settings = {}) {
  const outputSelection = {
    '*': {
      '': ['ast', 'legacyAST'],
      '*': ['abi', 'metadata', 'storageLayout', 'evm.bytecode', 'evm.deployedBytecode'],
    },
  };
  const contents = Object.fromEntries(
    Object.entries(sources).map(([name, content]) => [name, { content }]),
  );
  const input = {
    language: 'Solidity',
    sources: contents,
    settings: { ...settings, outputSelection },
  };
  const solc = await new SolcFinder(top, { offline: true }).obtain(version);
  const output = JSON.parse(await runSolc(solc, JSON.stringify(input)));
  assert.equal(output.errors?.filter((error) => error.severity === 'error') ?? [], []);
  return { input, output };
}

export const hexOf = (code) => Buffer.from(code.bytes).toString('hex');
export const slotsOf = (contract) =>
  contract.storage?.map(({ name, slot, offset }) => `${name}@${slot}.${offset}`).join(' ');
