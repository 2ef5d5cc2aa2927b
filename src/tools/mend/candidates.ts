// Lines that a refuted behaviour may lack, in its own names.
import type { Counterexample } from '../../base/result.ts';
import { textOf } from '../../base/span.ts';
import { logicOf, type ProofSettings } from '../../kernel/proof/index.ts';
import type { SpecContext } from '../../lang/act/context.ts';
import { ACT_NAMES } from '../../lang/act/solidity-spellings.ts';
import type { BehaviourSyntax } from '../../lang/act/syntax.ts';
import { sectionsOf } from '../infer/behaviour-text.ts';
import { casesOf } from '../infer/cases.ts';
import { Undraftable } from '../infer/paths.ts';
import { readBehaviour } from '../read-behaviour.ts';

/** A line under its header. That of `returns` stands beside it. */
export interface Addition {
  readonly header: string;
  readonly line: string;
}

/** Lines that only make sense together. */
export type Candidate = readonly Addition[];

/** The lines of one case of the function. */
export interface DraftedCase {
  readonly lines: readonly Candidate[];
  /** Its conditions, each as it holds in all cases. */
  readonly guarded: readonly Candidate[];
  /** The `if` lines that set it apart, as far as they only say that two keys differ. */
  readonly distinctions: readonly Candidate[];
}

const SOLIDITY_NAMES = new Map(
  [...ACT_NAMES]
    .filter(([spelling]) => spelling.includes('.'))
    .map(([spelling, name]) => [name, spelling]),
);

export const inSolidityNames = (text: string): string =>
  text.replace(/(?<![\w.#])[A-Z]\w*/g, (name) => SOLIDITY_NAMES.get(name) ?? name);

/** The same for all spellings of a key. */
const squeezed = (text: string): string => inSolidityNames(text).replace(/\s+/g, '');

/** That two addresses differ, for each two that the counterexample makes equal. */
export function distinctions({ calls: [first] }: Counterexample): Candidate[] {
  const addresses = [...(first?.call ?? '').matchAll(/(\w+): (0x[\da-f]{40})\b/gi)]
    .map(([, name, value]) => ({ name, value }))
    .concat({ name: 'CALLER_ID', value: first?.sender });
  return addresses.flatMap((one, i) =>
    addresses
      .slice(i + 1)
      .filter((other) => other.value === one.value)
      .map((other) => [{ header: 'if', line: `${one.name} =/= ${other.name}` }]),
  );
}

/** The lines of one drafted case, without the names that the draft has made up. */
function candidatesIn(sections: readonly string[], written: BehaviourSyntax): DraftedCase {
  const drafted = sections.flatMap((section) => {
    const [header, ...lines] = section.replace(/^returns /, 'returns\n').split('\n');
    return lines.map((line) => ({ header, line: line.trim().replace(/ +/g, ' ') }));
  });
  const under = (pattern: RegExp): Addition[] =>
    drafted.filter(({ header }) => pattern.test(header));
  const listed = new Map(
    written.storage
      .flatMap(({ account, entries }) => (account ? [] : entries))
      .map(({ key, before }) => [squeezed(textOf(key.span)), before]),
  );
  const meanings = new Map<string, () => string>();
  const inOwnNames = (text: string): string =>
    text.replace(/(?<![\w.#])[A-Z]\w*/g, (name) => meanings.get(name)?.() ?? name);
  for (const { line } of under(/^where$/)) {
    const [name, value] = line.split(' := ');
    meanings.set(name, () => `(${inOwnNames(value)})`);
  }
  const entries = under(/^storage$/).map(({ line }) => line.split(/ \|-> | => /));
  for (const [key, name] of entries) {
    meanings.set(name, () => {
      // A variable may be spelled like the name that the draft gives its value.
      const place = key === name ? key : inOwnNames(key);
      const own = listed.get(squeezed(place));
      if (own?.kind === 'name') return own.name;
      // The key of a slot that has no name may be its number, which is not its value.
      return /^(\d|keccak\()/.test(key) ? `slot(${place})` : place;
    });
  }
  const balances = under(/^balance/).map(({ header, line }) => {
    const [name, after] = line.split(' => ');
    meanings.set(name, () => `balance(${inOwnNames(header.split(' ')[1] ?? 'ACCT_ID')})`);
    return { header, after };
  });
  const own = ({ header, line }: Addition): Addition => ({ header, line: inOwnNames(line) });
  // A condition that the draft has for one case may be needed in that case alone.
  const guard = under(/^if$/)
    .map(({ line }) => (line.includes(' or ') ? `(${line})` : line))
    .join(' and ');
  const guarded = ({ header, line }: Addition): Addition => ({
    header,
    line: header === 'iff' ? `${guard} implies ${line}` : `if ${guard} then ${line} else 0`,
  });
  const isKey = (name: string): boolean => entries.some(([key]) => key.includes(`[${name}]`));
  const lines = [
    ...under(/^iff/).map((condition) => [own(condition)]),
    ...entries
      .filter(([key, , after]) => after && !listed.has(squeezed(inOwnNames(key))))
      .map(([key, , after]) => [own({ header: 'storage', line: `${key} |-> _ => ${after}` })]),
    ...balances.flatMap(({ header, after }) =>
      after ? [[own({ header, line: `_ => ${after}` })]] : [],
    ),
    ...under(/^for all$/).map((account) => {
      const [name] = account.line.split(' ');
      const ties = under(/^if$/).filter(({ line }) => line.startsWith(`${name} == `));
      return [account, ...ties.map(own)];
    }),
    ...(written.returns || written.returnsRaw ? [] : under(/^returns$/).map((line) => [own(line)])),
  ];
  return {
    lines,
    guarded: guard ? under(/^iff/).map((condition) => [own(guarded(condition))]) : [],
    distinctions: under(/^if$/)
      .filter(({ line }) => /^[A-Za-z_]\w* =\/= [A-Za-z_]\w*$/.test(line))
      .filter(({ line }) => line.split(' =/= ').every(isKey))
      .map((line) => [line]),
  };
}

/** What `kact infer` would say of the function. `bare` is the behaviour with only its interface. */
export function draftedCases(
  written: BehaviourSyntax,
  bare: BehaviourSyntax,
  context: SpecContext,
  settings: ProofSettings,
): DraftedCase[] {
  const unlessUndraftable = <T>(work: () => T[]): T[] => {
    try {
      return work();
    } catch (error) {
      if (error instanceof Undraftable) return [];
      throw error;
    }
  };
  const behaviour = readBehaviour(bare, context);
  const logic = logicOf(settings);
  const cases = unlessUndraftable(() =>
    casesOf({ behaviour, context, logic, slotNames: () => undefined }),
  );
  return cases.flatMap((part) =>
    unlessUndraftable(() => {
      const sketch = part.sketch();
      return sketch.effects ? [candidatesIn(sectionsOf(sketch, 'values').sections, written)] : [];
    }),
  );
}
