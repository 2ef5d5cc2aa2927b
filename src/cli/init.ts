// Starts a project: drafts specs for the contracts that are there, or for a sample if there are
// none.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { host } from '#host';
import { exists } from '../base/disk.ts';
import { InputError } from '../base/input-error.ts';
import { foundryFolders } from '../project/foundry/foundry-config.ts';
import { holdsContracts, rootOf } from '../project/project-root.ts';
import { loadProjectFiles } from '../project/project.ts';
import { configuredKind, isFolder, scanProject } from '../project/scan.ts';
import { behavioursIn, draftSummary, specText } from '../report/drafts.ts';
import { plain } from '../report/words.ts';
import { drafts, type InferFlags } from './infer.ts';
import { print } from './terminal.ts';

const SAMPLE = `// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

contract Counter {
    mapping(address => uint256) public counts;

    event Counted(address indexed who, uint256 count);

    function increase(uint256 by) external {
        counts[msg.sender] += by;
        emit Counted(msg.sender, counts[msg.sender]);
    }

    function decrease(uint256 by) external {
        require(by <= counts[msg.sender], "below zero");
        counts[msg.sender] -= by;
        emit Counted(msg.sender, counts[msg.sender]);
    }
}
`;

const shown = (path: string): string => plain(relative('.', path) || '.');

/** Never replaces a file. */
function create(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: 'wx' });
  } catch (error) {
    throw new InputError(`cannot write ${shown(path)}: ${host.describeFailure(error)}`);
  }
  print(`Wrote ${shown(path)}`);
}

function sourceFolderOf(root: string): string {
  const kind = configuredKind(root);
  return kind === 'hardhat'
    ? join(root, 'contracts')
    : kind === 'foundry'
      ? join(root, 'src')
      : root;
}

export async function initCommand(path: string, flags: InferFlags): Promise<number> {
  if (exists(path) && !isFolder(path))
    throw new InputError(`${path} is no folder. To draft specs for one file, run kact infer`);
  const root = exists(path) ? rootOf(resolve(path)) : resolve(path);
  const scan = exists(root) ? scanProject(root) : undefined;
  // These configurations may name contracts that lie elsewhere.
  const isEmpty =
    !scan ||
    (!holdsContracts(scan) && configuredKind(root) !== 'klab' && !exists(join(root, 'kact.json')));
  const prove = `kact prove${shown(root) === '.' ? '' : ` in ${shown(root)}`}`;
  if (isEmpty && scan?.nestedProjects.length)
    throw new InputError(
      `${path} holds other projects. Run kact init in one of them, or in a new folder`,
    );
  if (isEmpty && !scan?.files.some((file) => /\.act$/i.test(file)))
    create(join(sourceFolderOf(root), 'Counter.sol'), SAMPLE);
  const { specFiles, foundry, config } = loadProjectFiles(root);
  if (specFiles.length > 0) {
    print(
      `This project already has specs, such as ${shown(specFiles[0].path)}. Run ${prove}, or kact infer FILE.sol to draft more.`,
    );
    return 0;
  }
  const sources =
    foundry && !config.sources ? foundryFolders(foundry, root, 'src').find(exists) : undefined;
  const results = await drafts(sources ?? root, flags);
  for (const contract of new Set(results.map(({ name }) => name.split('.')[0]))) {
    const own = results.filter(({ name }) => name.startsWith(`${contract}.`));
    create(join(root, 'specs', `${contract}.act`), `${specText(own)}\n`);
  }
  print(
    `${plain(draftSummary(results))}\nThey say what the code does, bugs included. Read them, change them to what you meant, and run ${prove}`,
  );
  return behavioursIn(results) > 0 ? 0 : 3;
}
