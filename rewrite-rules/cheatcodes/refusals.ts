// forge's own accounts revert with a text, and kact does not know its words. So a proof covers every text, and a run
// that fails only for some texts is no counterexample. The same goes for the amounts of gas that they report.
import { Label } from '../../src/contract/abi-encoding.ts';
import { Bytes, ConcretePath, type Effect, type Machine, type Path, type Return, returning } from '../../src/kernel/evm/index.ts';
import { type Term, unknownsOf } from '../../src/kernel/term/index.ts';
import { type Context, hasSelector, type Reply } from './cheat.ts';
import { CHEATCODE_ERROR, errorData } from './reverts.ts';
import { type CheatState, noting, stateOf } from './state.ts';

const NAME = '#refusal';
/** Of an encoded string. */
const LENGTHS = { lo: 64n, hi: 1n << 32n };
const AMOUNTS = { lo: 0n, hi: (1n << 63n) - 1n };
const SOME_GAS = 21_000n;

/** A return that the hooks on returns have seen, or need not see. */
export type Settled = Return & { readonly isSettled: true };
export const settled = (outcome: Return): Settled => ({ ...outcome, isSettled: true });

/** A revert with the error that has this selector. Only a run on constants gets `reason` for its text. */
export function refusing(message: Return['message'], selector: bigint, reason: string, machine: Machine, changes: Partial<CheatState> = {}): Effect {
  const { path, openValues } = machine;
  const text = new Label(`${NAME}${openValues}`);
  const data = path instanceof ConcretePath
    ? errorData(reason, path, selector)
    : Bytes.concat(Bytes.ofInt(selector, 4), Bytes.window(text.contents(), 0n, text.member('length').number(LENGTHS)));
  const notes = noting(machine, { ...changes, refusals: stateOf(machine).refusals + 1 });
  return { next: settled(returning(message, 'revert', data)), notes, opensValue: true };
}

/** So many amounts of gas. */
export function measured(count: number, { path, state: { refusals } }: Context): Reply {
  const isConcrete = path instanceof ConcretePath;
  const gives = Array.from({ length: count }, (_, i) => (isConcrete ? SOME_GAS : new Label(`${NAME}.gas${refusals}.${i}`).number(AMOUNTS)));
  return { gives, state: { refusals: refusals + 1, hasMadeUpGas: isConcrete } };
}

export const dependsOnRefusal = (term: Term): boolean => unknownsOf(term).some(({ symbol }) => symbol.name.startsWith(NAME));

/** Whether a run has gone on after such a revert, and so may have looked at the text. */
export function hasCaughtRefusal(end: Machine, path: Path): boolean {
  const endsWithOne = path.holds(hasSelector(end.outcome!.output, CHEATCODE_ERROR, path));
  return stateOf(end).refusals > (endsWithOne ? 1 : 0);
}
