// A replayed counterexample as a Foundry test that needs no other file.
import { VM } from '../../../rewrite-rules/cheatcodes/index.ts';
import type { SourceFinder } from '../../contract/source-finder.ts';
import { Stuck } from '../../kernel/evm/index.ts';
import {
  type FoundryTest,
  type RecordedCounterexample,
  RECORDING,
} from '../../kernel/proof/index.ts';
import { LimitError } from '../../kernel/term/index.ts';
import { identifier, NotExportable, testFile } from './solidity.ts';
import { specTest } from './spec-test.ts';
import { suiteTest } from './suite-test.ts';

function storyOf(
  name: string,
  { state, calls, callees, failure }: RecordedCounterexample,
): string[] {
  const rows = (label: string, texts: readonly (string | undefined)[]): string[] =>
    texts.flatMap((text) => (text === undefined ? [] : [`  ${label.padEnd(9)}${text}`]));
  return [
    `A counterexample to ${name}, written by kact.`,
    ...rows('fails', [failure?.statement]),
    ...rows(
      'given',
      state.map((given) => `${given.name} = ${given.value}`),
    ),
    ...rows(
      'call',
      calls.map(({ call, sender }) => (sender === '' ? call : `${call} from ${sender}`)),
    ),
    ...rows('callee', callees),
    ...rows('expected', [failure?.expected]),
    ...rows('actual', [failure?.actual]),
  ];
}

export function foundryTestOf(
  name: string,
  counterexample: RecordedCounterexample,
  sources: SourceFinder,
): FoundryTest {
  const { [RECORDING]: recording, failure } = counterexample;
  const contract = `Counterexample_${identifier(name)}`;
  try {
    if (!recording || !failure) throw new NotExportable('it makes no call');
    const write =
      recording.stages[0]?.start.world.accounts[0]?.address === VM ? suiteTest : specTest;
    return {
      contract,
      text: testFile(
        contract,
        storyOf(name, counterexample),
        failure.statement,
        write(recording, failure, sources),
      ),
    };
  } catch (error) {
    if (error instanceof NotExportable || error instanceof LimitError || error instanceof Stuck)
      return { contract, obstacle: error.message };
    throw error;
  }
}
