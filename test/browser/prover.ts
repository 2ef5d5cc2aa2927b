// The web worker that kernel.system.ts bundles. It answers solc's output and a spec with the results.
import { parseJson } from '../../src/base/json.ts';
import { SourceFinder } from '../../src/contract/source-finder.ts';
import { loadZ3 } from '../../src/host/browser/z3.ts';
import { parseSpecs } from '../../src/lang/act/parse/parse-specs.ts';
import { isBehaviour } from '../../src/lang/act/syntax.ts';
import { contractsOf } from '../../src/project/solc/build-contracts.ts';
import { readSolcOutput } from '../../src/project/solc/build.ts';
import { proveAtOnce } from '../../src/search/index.ts';
import { Behaviours } from '../../src/tasks/behaviours.ts';
import { runTask } from '../../src/tasks/task.ts';

async function resultsOf({ source, output, spec, z3Folder }) {
  if (z3Folder) await loadZ3(z3Folder);
  const build = readSolcOutput(parseJson({ path: '/output.json', text: output }));
  const contracts = contractsOf(build, {
    origin: '/output.json',
    fileOf: (path) => ({ path, text: source }),
    isOwn: () => true,
  });
  const context = {
    contracts,
    findContract: (wanted) => contracts.find(({ name }) => name === wanted),
    sources: new SourceFinder(contracts),
    proveSideClaim: proveAtOnce,
    vocabularies: [],
  };
  const specs = parseSpecs({ path: '/spec.act', text: spec }, {}).filter(isBehaviour);
  const behaviours = new Behaviours(
    context,
    specs,
    () => [],
    (_, task) => task(),
  );
  return specs.map((behaviour) => runTask(behaviours.taskOf(behaviour), { timeout: 60 }));
}

self.onmessage = ({ data }) =>
  resultsOf(data).then((results) => self.postMessage(results), reportError);
