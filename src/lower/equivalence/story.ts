// A difference between two contracts, in the user's words.
import type { Contract } from '../../contract/contract.ts';
import { describeOutcome, shownData } from '../../contract/outcomes.ts';
import { ADDRESS, formatValue, fromWord } from '../../contract/values.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { Bytes, type Log, type Path, type Return } from '../../kernel/evm/index.ts';
import type { ClaimPath } from '../../kernel/proof/index.ts';
import { type Pair, type Side, SIDES } from '../../spec/equivalence.ts';
import { CALL_VALUE, CALLER_ID } from '../environment.ts';
import type { State } from '../protocol/state.ts';
import { tellStart } from '../protocol/story.ts';
import { type Entry, inputsOf, type LinkedEquivalence } from './linked.ts';

export function describeLog({ topics, data }: Log, { abi }: Contract, path: Path): string {
  const event = abi.events.find(({ topic }) => topic === path.simplify(topics[0] ?? -1n));
  const inputs = event?.inputs ?? [];
  const indexed = inputs.filter((input) => input.indexed);
  const words = topics.slice(event ? 1 : 0).map((word, i) => {
    const type = indexed.at(i)?.type;
    return type && isValueType(type)
      ? formatValue(fromWord(type, word), type, path)
      : formatValue(Bytes.ofInt(word), undefined, path);
  });
  const rest = inputs.filter((input) => !input.indexed);
  const shown = path.simplify(data.length) === 0n ? [] : [shownData(rest, data, path)];
  return `${event?.name ?? 'a log'}(${[...words, ...shown].join(', ')})`;
}

export function describeEnding(
  { contracts }: LinkedEquivalence,
  { name, abi }: Entry,
  side: Side,
  outcome: Return,
  path: Path,
): string {
  const returnsCode = name === 'constructor' && outcome.status === 'success';
  const own = contracts[side].abi.functions.find(({ selector }) => selector === abi?.selector);
  const shown = returnsCode ? { ...outcome, output: Bytes.empty } : outcome;
  return describeOutcome(shown, own?.outputs ?? [], [contracts[side]], path);
}

/** Lists the first state, with what only the second contract has in it. */
export function tellStates(
  { settings, names }: LinkedEquivalence,
  states: Pair<State>,
  path: ClaimPath,
): void {
  tellStart(states[0], settings[0], path);
  path.narrate((story) => {
    const known = story.state.length;
    const parties = [{ ...states[1].parties[0], name: names[1] }];
    tellStart({ ...states[1], parties }, settings[1], path);
    const isNews = ({ name }: { name: string }): boolean =>
      name.startsWith(`${names[1]}.`) &&
      !story.state.some((other) => `${names[1]}.${other.name}` === name);
    story.state.push(...story.state.splice(known).filter(isNews));
  });
  path.narrate(({ state }) => {
    const ofFirst = new Set(state.map(({ name, value }) => `${names[1]}.${name} = ${value}`));
    state.push(...state.splice(0).filter(({ name, value }) => !ofFirst.has(`${name} = ${value}`)));
  }, 'last');
}

/** `encoded` is the calldata after the selector, or all of it if there is none. */
export function tellCalls(
  equivalence: LinkedEquivalence,
  entry: Entry,
  encoded: Bytes,
  outcomes: Pair<Return>,
  path: ClaimPath,
): void {
  path.narrate(({ calls }) => {
    const { name, abi } = entry;
    const inputs = inputsOf(entry, equivalence) ?? [];
    const args = path.simplify(encoded.length) === 0n ? '' : shownData(inputs, encoded, path);
    for (const side of SIDES)
      calls.push({
        call: `${equivalence.names[side]}.${abi?.name ?? name}(${args})`,
        sender: formatValue(CALLER_ID, ADDRESS, path),
        value: formatValue(CALL_VALUE, undefined, path),
        outcome: describeEnding(equivalence, entry, side, outcomes[side], path),
      });
  });
}
