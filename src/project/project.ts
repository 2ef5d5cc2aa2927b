import { InputError } from '../base/input-error.ts';
import { readThrough, relativeName } from '../base/loading.ts';
import type { Span } from '../base/span.ts';
import { didYouMean } from '../base/suggest.ts';
import { sameCodeButMetadata } from '../contract/bytecode.ts';
import type { Contract } from '../contract/contract.ts';
import { behindProxy } from '../contract/proxy.ts';
import { loadKlabContracts } from './klab/klab-contracts.ts';
import { loadContracts, type ContractOptions } from './project-contracts.ts';
import { loadProjectFiles, type FileOptions, type ProjectFiles } from './project-files.ts';
import { holdsContracts } from './project-root.ts';
import { isSolidity } from './scan.ts';
import { contractNamesIn } from './solc/imports.ts';

export { loadProjectFiles, type ProjectFiles } from './project-files.ts';
export { findProjects } from './project-root.ts';

export interface ProjectOptions extends FileOptions, ContractOptions {}

/**
 * All that a run takes from a user's folder: its spec and lemma files, and its contracts as one
 * build gives them. A Foundry project, a klab project and a lone `Token.sol` beside `token.act`
 * all come to this, so what follows need not know how they were built.
 */
export interface Project extends ProjectFiles {
  readonly contracts: readonly Contract[];
  /** The contract that a spec means by an alias, a name or a `Contract.id`. */
  findContract(name: string, at: Span): Contract;
}

/** PATH must be, or lie in, one project. `findProjects` splits a folder of several. */
export async function loadProject(path: string, options: ProjectOptions = {}): Promise<Project> {
  const files = loadProjectFiles(path, options);
  const home = homeOfContracts(files, options);
  const loaded = home.klab
    ? await loadKlabContracts(home, home.klab, options)
    : { contracts: await loadContracts(home, options), aliases: [] };
  const contracts = distinct(loaded.contracts);
  const aliases = new Map(loaded.aliases);
  // A name that is misspelt has had nothing compiled for it.
  const namesInSources = (): string[] =>
    home.scan.files
      .filter(isSolidity)
      .flatMap((source) => contractNamesIn(readThrough(options, source)));
  for (const [alias, id] of files.config.aliases) {
    const [contract, ...proxies] = id
      .string()
      .split(' behind ')
      .map((name) => contractCalled(name.trim(), contracts, namesInSources, () => id.span));
    if (proxies.length > 1) id.expected('`Contract` or `Implementation behind Proxy`');
    const abstract =
      proxies.length > 0 &&
      [contract, ...proxies].find(({ runtime }) => runtime.bytes.length === 0);
    if (abstract) id.fail(`${abstract.name} has no code; name a contract that can be deployed`);
    aliases.set(alias, proxies.length > 0 ? behindProxy(alias, contract, proxies[0]) : contract);
  }
  return {
    ...files,
    contracts,
    findContract: (name, at) =>
      aliases.get(name) ??
      contractCalled(
        name,
        contracts,
        () => [...aliases.keys(), ...namesInSources()],
        () => at,
      ),
  };
}

/**
 * Specs may lie beside the folder of a Foundry or Hardhat project, with no contracts of their own.
 */
function homeOfContracts(files: ProjectFiles, options: ProjectOptions): ProjectFiles {
  const { root, scan, config, target } = files;
  if (
    scan.nestedProjects.length === 1 &&
    !config.sources &&
    !config.artifacts &&
    !holdsContracts(scan)
  ) {
    return loadProjectFiles(scan.nestedProjects[0], options);
  }
  const names = scan.nestedProjects.map((folder) => relativeName(root, folder));
  if (names.length > 0 && target === root)
    options.notify?.(
      `these folders are projects of their own, and are left out: ${names.join(', ')}`,
    );
  return files;
}

/**
 * Several builds may hold one contract. Contracts that differ keep apart, each with an id of its
 * own.
 */
function distinct(contracts: readonly Contract[]): Contract[] {
  const byId = new Map<string, Contract>();
  const places = new Map<string, Contract>();
  for (const contract of contracts) {
    const place = `${contract.file.path}:${contract.name}`;
    const twin = places.get(place);
    if (
      twin &&
      (!contract.isOwn || sameCodeButMetadata(twin.runtime.bytes, contract.runtime.bytes))
    )
      continue;
    places.set(place, contract);
    let id = contract.id;
    for (let copy = 2; byId.has(id); copy++) id = contract.id.replace(/:(?=[^:]*$)/, `#${copy}:`);
    byId.set(id, id === contract.id ? contract : { ...contract, id });
  }
  return [...byId.values()];
}

function contractCalled(
  name: string,
  contracts: readonly Contract[],
  otherNames: () => string[],
  at: () => Span,
): Contract {
  const rank = (contract: Contract): number =>
    (contract.isOwn ? 2 : 0) +
    (contract.kind === 'contract' || contract.kind === 'library' ? 1 : 0);
  const named = contracts.filter((contract) => contract.name === name || contract.id === name);
  const best = named.filter((contract) => rank(contract) === Math.max(...named.map(rank)));
  if (best.length === 1) return best[0];
  if (best.length > 1) {
    const remedy = `Choose one in kact.json: "contracts": { "${name}": "${best[0].id}" }`;
    throw new InputError(
      `\`${name}\` could be ${best.map(({ id }) => id).join(' or ')}. ${remedy}`,
      at(),
    );
  }
  const known = [
    ...otherNames(),
    ...contracts
      .toSorted((a, b) => rank(b) - rank(a))
      .map((contract) => (name.includes(':') ? contract.id : contract.name)),
  ];
  const listing =
    known.length === 0
      ? ' The project has no Solidity files or artifacts.'
      : ` The project has ${[...new Set(known)].slice(0, 8).join(', ')}.`;
  throw new InputError(
    `there is no contract \`${name}\`.${didYouMean(name, known) || listing}`,
    at(),
  );
}
