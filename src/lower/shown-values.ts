// The values in a line that a replay breaks.
import { spelled } from '../base/span.ts';
import { isValueType } from '../contract/storage-layout.ts';
import { formatValue, isTerm } from '../contract/values.ts';
import type { Evaluator } from '../spec/evaluate.ts';
import { type Expr, partsIn } from '../spec/expression.ts';
import { isDefined } from '../spec/scope.ts';
import { settled } from './protocol/logic.ts';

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
