// Expected and recorded logs.
import { tupleOf } from '../../src/contract/abi-encoding.ts';
import { listOf } from '../../src/contract/values.ts';
import { type Log, type Path, Stuck } from '../../src/kernel/evm/index.ts';
import { all, type Bool, eq, type Int } from '../../src/kernel/term/index.ts';
import { type Cheat, cheat, isSame, isSet, type Reply } from './cheat.ts';
import type { CheatState, ExpectedLog, Failure } from './state.ts';

const PARTS = ['topic0', 'topic1', 'topic2', 'topic3', 'data'];
const FLAGS = 'bool topic1, bool topic2, bool topic3, bool data';

function expecting(signature: string): Cheat {
  return cheat<Partial<Record<string, Int>>>(signature, (args, { state, depth, path }) => {
    const compares = PARTS.map((part) => isSet(args[part] ?? 1n, path));
    const count = path.constantOf(args.count ?? 1n, 'the number of expected logs');
    const expected = { depth, compares, emitter: args.emitter, count, seen: 0n, isAnonymous: signature.includes('Anonymous') };
    return { state: { expectedLogs: [...state.expectedLogs, expected] } };
  });
}

export const logCheats: readonly Cheat[] = [
  expecting('expectEmit(address emitter?, uint64 count?)'),
  expecting(`expectEmit(${FLAGS}, address emitter?, uint64 count?)`),
  expecting('expectEmitAnonymous(address emitter?)'),
  expecting(`expectEmitAnonymous(bool topic0, ${FLAGS}, address emitter?)`),
  cheat('recordLogs()', () => ({ state: { recordedLogs: [] } })),
  cheat('getRecordedLogs(): Log[]', (_, { state: { recordedLogs } }) => ({
    gives: [listOf((recordedLogs ?? []).map(({ topics, data, address }) => tupleOf([listOf(topics), data, address])))],
    state: { recordedLogs: [] },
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

function counted(expected: ExpectedLog, log: Log, path: Path): ExpectedLog {
  if (!path.decide(matches(expected, log, path))) return expected;
  if (expected.count === 0n) throw new Stuck('an event that is expected zero times is emitted, which in forge fails only the call that emits it');
  if (expected.count > 1n && !isSame(expected.seenFrom ?? log.address, log.address, path)) {
    throw new Stuck('an event that is expected with a count comes from several accounts, which forge counts in no fixed way');
  }
  return { ...expected, seen: expected.seen + 1n, seenFrom: log.address };
}

/** Expected logs must come in order, with any others between them. One that is expected zero times may not come at all. */
export function afterLog({ expectedLogs, recordedLogs }: CheatState, log: Log, path: Path): Pick<Reply, 'state' | 'fails'> {
  const [blank, ...others] = expectedLogs.filter(({ template }) => !template);
  if (others.length > 0) throw new Stuck('vm.expectEmit is called again before the event that it expects is given');
  if (blank && !blank.isAnonymous && log.topics.length === 0) return { fails: { statement: 'an event without topics is expected with vm.expectEmitAnonymous' } };
  const next = blank ? undefined : expectedLogs.find(({ seen, count }) => seen < count);
  const after = (expected: ExpectedLog): ExpectedLog => {
    if (expected === blank) return { ...expected, template: log };
    return expected === next || expected.count === 0n ? counted(expected, log, path) : expected;
  };
  return { state: { expectedLogs: expectedLogs.map(after), recordedLogs: recordedLogs && [...recordedLogs, log] } };
}

export function unmetLog({ expectedLogs }: CheatState): Failure | undefined {
  const unmet = expectedLogs.find(({ seen, count }) => seen !== count);
  return unmet && { statement: unmet.count === 1n ? 'the expected event is emitted' : `the expected event is emitted ${unmet.count} times` };
}
