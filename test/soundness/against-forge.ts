// What kact proves of generated Foundry tests, real forge must pass. What it refutes without arguments, forge must fail.
import { folderWith } from '../command.ts';
import { forge } from '../foundry/forge.ts';
import { foundryProject, generateFoundryTests } from './generate/foundry-tests.ts';
import { runKact } from './prover.ts';

function forgeResults(folder) {
  const { stdout, stderr } = forge(['test', '--json'], folder);
  if (!stdout.startsWith('{')) throw new Error(stdout + stderr);
  const [{ test_results: results }] = Object.values<{ test_results: object }>(JSON.parse(stdout));
  return new Map(
    Object.entries(results).map(([signature, result]) => [signature.split('(')[0], result]),
  );
}

export function compareWithForge({ kact, seed, count }, tally) {
  const tests = generateFoundryTests(seed, count);
  const folder = folderWith(foundryProject(tests));
  const { results, refusal } = runKact(kact, ['test', '--no-cache', '--timeout', '3'], folder);
  if (refusal) throw new Error(refusal);
  const byForge = forgeResults(folder);
  for (const generated of tests) {
    const name = `Generated.${generated.name}`;
    const { verdict } = results.find((result) => result.name === name);
    const { status, reason, counterexample } = byForge.get(generated.name);
    tally.forge.add('tests');
    tally.forge.add(verdict);
    // A fuzzer that gives up on `vm.assume` has found no failing run.
    const hasFailed = status === 'Failure' && !/rejected too many|FOUNDRY::ASSUME/.test(reason);
    const isWrong =
      verdict === 'proved'
        ? hasFailed
        : verdict === 'refuted' && status === 'Success' && !generated.hasArgument;
    if (!isWrong) continue;
    const input = counterexample?.Single?.args;
    const evidence = [
      `kact: ${verdict}`,
      `forge: ${[status, reason, input && `x = ${input}`].filter(Boolean).join(', ')}`,
    ];
    tally.found({
      check: 'forge',
      kind: "forge's world",
      name,
      where: `seed ${seed}`,
      files: foundryProject([generated]),
      evidence,
    });
  }
}
