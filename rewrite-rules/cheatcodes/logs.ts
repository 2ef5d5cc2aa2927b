// Expected and recorded logs.
import type { Log, Path } from '../../src/evm/index.ts';
import { tupleOf } from '../../src/solidity/abi-encoding.ts';
import { all, type Bool, eq, type Int } from '../../src/term/index.ts';
import { type Cheat, cheat, isSet, listed } from './cheat.ts';
import type { CheatState, ExpectedLog, Failure } from './state.ts';

const PARTS = ['topic0', 'topic1', 'topic2', 'topic3', 'data'];
const FLAGS = 'bool topic1, bool topic2, bool topic3, bool data';

function expecting(signature: string): Cheat {
  return cheat<Partial<Record<string, Int>>>(signature, (args, { state, depth, path }) => {
    const compares = PARTS.map((part) => isSet(args[part] ?? 1n, path));
    const count = path.constantOf(args.count ?? 1n, 'the number of expected logs');
    return { state: { expectedLogs: [...state.expectedLogs, { depth, compares, emitter: args.emitter, count, seen: 0n }] } };
  });
}

export const logCheats: readonly Cheat[] = [
  expecting('expectEmit(address emitter?, uint64 count?)'),
  expecting(`expectEmit(${FLAGS}, address emitter?, uint64 count?)`),
  expecting('expectEmitAnonymous(address emitter?)'),
  expecting(`expectEmitAnonymous(bool topic0, ${FLAGS}, address emitter?)`),
  cheat('recordLogs()', () => ({ state: { recordedLogs: [] } })),
  cheat('getRecordedLogs(): Log[]', (_, { state: { recordedLogs } }) => ({
    gives: [listed((recordedLogs ?? []).map(({ topics, data, address }) => tupleOf([listed(topics), data, address])))],
    state: { recordedLogs: recordedLogs && [] },
  })),
];

function matches({ template, compares, emitter }: ExpectedLog, log: Log, path: Path): Bool {
  const { topics, data } = template!;
  return topics.length === log.topics.length && all([
    ...topics.map((topic, i) => !compares[i] || eq(topic, log.topics[i])),
    !compares[4] || data.equals(log.data, path),
    emitter === undefined || eq(emitter, log.address),
  ]);
}

/** Expected logs must come in order, with any others between them. One that is expected zero times may not come at all. */
export function afterLog({ expectedLogs, recordedLogs }: CheatState, log: Log, path: Path): Partial<CheatState> {
  const blank = expectedLogs.findLastIndex(({ template }) => !template);
  const next = expectedLogs.find(({ seen, count }) => seen < count);
  const counted = (expected: ExpectedLog): ExpectedLog =>
    ((expected === next || expected.count === 0n) && path.decide(matches(expected, log, path)) ? { ...expected, seen: expected.seen + 1n } : expected);
  return {
    expectedLogs: blank >= 0 ? expectedLogs.with(blank, { ...expectedLogs[blank], template: log }) : expectedLogs.map(counted),
    recordedLogs: recordedLogs && [...recordedLogs, log],
  };
}

export function unmetLog({ expectedLogs }: CheatState): Failure | undefined {
  const unmet = expectedLogs.find(({ seen, count }) => seen !== count);
  return unmet && { statement: unmet.count === 1n ? 'the expected event is emitted' : `the expected event is emitted ${unmet.count} times` };
}
