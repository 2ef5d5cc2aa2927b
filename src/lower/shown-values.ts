// The values that a counterexample shows: those in the line that it breaks, and those that it read.
import { spelled } from '../base/span.ts';
import { isValueType } from '../contract/storage-layout.ts';
import { formatValue, isTerm } from '../contract/values.ts';
import type { Path, World } from '../kernel/evm/index.ts';
import type { NamedValue, RunSoFar } from '../kernel/proof/index.ts';
import type { Evaluator } from '../spec/evaluate.ts';
import { type Expr, partsIn } from '../spec/expression.ts';
import { isDefined } from '../spec/scope.ts';
import { settled } from './protocol/logic.ts';
import type { Party } from './scene.ts';
import { valuesAt } from './storage-names.ts';

const MAX_SHOWN_SLOTS = 40;

/** Whether its value follows from those of its parts as they are written. */
const isCompound = (part: Expr): boolean =>
  part.kind === 'operator' ||
  part.kind === 'conditional' ||
  (part.kind === 'definition' && part.name === '');

/** `total = 1, credit[who] = 2`: each variable, read, call and sum that the line combines. */
export function valuesIn(line: Expr, evaluator: Evaluator): string | undefined {
  const { path } = evaluator;
  const leaves = partsIn([line], isCompound).filter(
    (part) => !isCompound(part) && part.kind !== 'literal' && spelled(part) !== spelled(line),
  );
  const shown = leaves.flatMap((leaf) => {
    const { value, checks } = evaluator.isolated((own) => own.value(leaf));
    const type = evaluator.typeOf(leaf);
    if (!path.holds(settled(isDefined(checks), path))) return [];
    const known = isTerm(value) ? settled(value, path) : value;
    const text = formatValue(known, type && isValueType(type) ? type : undefined, path);
    return text === spelled(leaf) ? [] : `${spelled(leaf)} = ${text}`;
  });
  return [...new Set(shown)].join(', ') || undefined;
}

/** What each slot that the run has read held in the first world. */
export function valuesRead(
  { readings }: RunSoFar,
  parties: readonly Party[],
  first: World,
  path: Path,
): NamedValue[] {
  return parties.flatMap(({ name, contract, index }) => {
    const { storage, code } = first.accounts[index];
    if (!contract || code.isEmpty) return [];
    const own = readings.filter(({ store }) => store.sharesStartWith(storage));
    const slots = [...new Set(own.map(({ key }) => key))].slice(0, MAX_SHOWN_SLOTS);
    return slots.flatMap((slot) => valuesAt(slot, storage, name, contract, path));
  });
}

export function addNew(state: NamedValue[], values: readonly NamedValue[]): void {
  for (const { name, value } of values)
    if (state.every((known) => known.name !== name)) state.push({ name, value });
}
