// The contract that one argument of `kact equiv` means.
import { host } from '#host';
import { exists } from '../base/disk.ts';
import { InputError } from '../base/input-error.ts';
import { didYouMean } from '../base/suggest.ts';
import type { Contract } from '../contract/contract.ts';
import { readArtifact } from './artifacts.ts';
import { BYTECODE_EXTENSION, isVyperOutput } from './file-roles.ts';
import { checkBuild, contractsAsBuilt } from './prebuilt.ts';
import { loadProject, type ProjectOptions } from './project.ts';
import { contractsInVyperOutput } from './vyper/vyper-contracts.ts';

const { basename, dirname, resolve } = host.paths;

export interface Compared {
  readonly contract: Contract;
  /** Those of its build, its libraries among them. */
  readonly contracts: readonly Contract[];
  readonly fork?: string;
}

/** An artifact stands for the code in it, whatever has become of its sources. */
function contractsIn(origin: string, options: ProjectOptions): Contract[] {
  if (isVyperOutput(origin)) return contractsInVyperOutput(origin, options);
  const build = readArtifact(origin, { needsAbi: false });
  return contractsAsBuilt(
    checkBuild({ build, origin, root: dirname(origin), isOwn: () => true }, options),
  );
}

/** `Name` of the project in `folder`, `PATH:Name`, or a file with one contract. */
export async function loadCompared(
  argument: string,
  folder: string,
  options: ProjectOptions,
): Promise<Compared> {
  const isPath = exists(resolve(folder, argument));
  const [, given = '.', name] = isPath ? ['', argument] : /^(?:(.*):)?([^:]*)$/s.exec(argument)!;
  const path = resolve(folder, given);
  if (!exists(path) || /[./]/.test(name ?? ''))
    throw new InputError(`cannot read ${name === argument ? name : given}: there is no such file`);
  const isBuilt = BYTECODE_EXTENSION.test(path) || path.endsWith('.json');
  const project = isBuilt
    ? undefined
    : await loadProject(path, { ...options, names: name ? [name] : [] });
  const contracts = project?.contracts ?? contractsIn(path, options);
  const isSource = /\.(sol|vy)$/.test(path);
  const span = {
    file: { path: 'the command line', text: argument },
    start: 0,
    end: argument.length,
  };
  if (project && !isSource && name)
    return { ...project, contract: project.findContract(name, span) };
  const deployable = contracts.filter(
    ({ file, runtime }) => runtime.bytes.length > 0 && (!isSource || file.path === path),
  );
  const wanted = name ?? basename(path).split('.')[0];
  const own = deployable.filter(({ kind, isOwn }) => kind === 'contract' && isOwn);
  const named = deployable.filter((contract) => contract.name === wanted);
  const [contract, rival] = named.length === 0 && !name ? own : named;
  if (contract && !rival) return { contract, contracts, fork: project?.fork };
  const names = deployable.map((one) => one.name);
  if (names.length === 0) throw new InputError(`${given} holds no contract with code`);
  throw new InputError(
    name && !rival
      ? `${given} has no contract \`${name}\`.${didYouMean(name, names)}`
      : `${given} holds ${names.join(', ')}. Name one, as in ${given}:${(own[0] ?? deployable[0]).name}`,
  );
}
