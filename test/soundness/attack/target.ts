// A project's specs and compiled contracts. Only the parser and the compiler's output are taken from kact.
import { parseSpecs } from '../../../src/lang/act/parse/parse-specs.ts';
import { loadProject } from '../../../src/project/project.ts';

export const nameOf = ({ contract, name }) => `${contract.name}.${name.name}`;

export async function loadTarget(folder) {
  const project = await loadProject(folder, { offline: true });
  const specs = project.specFiles.flatMap((file) => parseSpecs(file, { cache: false }));
  return {
    specs,
    specNamed: (name) => specs.find((spec) => nameOf(spec) === name),
    contractNamed: ({ name, span }) => project.findContract(name, span),
    forkOf: (contract) => project.fork ?? contract.evmVersion,
  };
}
