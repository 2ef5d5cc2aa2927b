// Writes subjects as a project, in one of several builds that should all mean the same.
import { createRequire } from 'node:module';
import { dialectOf } from './generate/dialect.ts';

const BUILDS = {
  plain: {},
  optimizer: { optimizer: 200 },
  'via-IR': { optimizer: 200, viaIR: true },
  'artifact only': { optimizer: 200 },
};

export const SPEC_FILE = 'subjects.act';

export function buildsFor(compiler) {
  const isPossible = {
    'via-IR': !dialectOf(compiler).isOld,
    'artifact only': compiler === 'current',
  };
  return Object.keys(BUILDS).filter((build) => isPossible[build] ?? true);
}

export const sourceOf = (subjects, compiler) =>
  [
    '// SPDX-License-Identifier: MIT',
    dialectOf(compiler).pragma,
    ...subjects.map(({ source }) => source),
    '',
  ].join('\n');

/** Bytecode, ABI and layout, with no source and no AST. */
function artifactsOf(source) {
  const outputSelection = {
    '*': {
      '*': [
        'abi',
        'storageLayout',
        'transientStorageLayout',
        'evm.bytecode.object',
        'evm.deployedBytecode',
      ],
    },
  };
  const settings = { optimizer: { enabled: true, runs: 200 }, outputSelection };
  const input = {
    language: 'Solidity',
    sources: { 'Subjects.sol': { content: source } },
    settings,
  };
  const { contracts } = JSON.parse(
    createRequire(import.meta.url)('solc').compile(JSON.stringify(input)),
  );
  const artifacts = Object.entries<{ evm }>(contracts['Subjects.sol']).map(
    ([contractName, { evm, ...layouts }]) => {
      const { object, immutableReferences } = evm.deployedBytecode;
      const code = {
        bytecode: `0x${evm.bytecode.object}`,
        deployedBytecode: { object: `0x${object}`, immutableReferences },
      };
      return [`${contractName}.json`, JSON.stringify({ contractName, ...layouts, ...code })];
    },
  );
  return Object.fromEntries(artifacts);
}

/** All files but the specs. */
export function codeFiles(subjects, compiler, build) {
  const source = sourceOf(subjects, compiler);
  return build === 'artifact only'
    ? artifactsOf(source)
    : { 'Subjects.sol': source, 'kact.json': JSON.stringify(BUILDS[build]) };
}

/** The build whose source gives the oracle the names and types of this one. */
export const withSource = (build) => (build === 'artifact only' ? 'optimizer' : build);

/** Those that the docs say the build cannot take are left out, as each would cost a run of kact. */
export function statementsFor(subject, build) {
  const hasLocals = build === 'plain' || build === 'optimizer';
  if (build === 'artifact only' && subject.cell.initialise) return [];
  return subject.statements.filter(({ namesLocals }) => hasLocals || !namesLocals);
}

export const specText = (statements) => statements.map(({ text }) => `${text}\n`).join('\n');
