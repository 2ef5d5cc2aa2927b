// A behaviour's terms and counterexamples in the user's words.
import { textOf } from '../../base/span.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { describePlace } from '../../contract/storage-place.ts';
import { ADDRESS, formatValue, isTerm, type Value } from '../../contract/values.ts';
import type { Claim, ClaimPath, NamedValue } from '../../kernel/proof/index.ts';
import { isNode, type Term } from '../../kernel/term/index.ts';
import { type Change, isBalance } from '../../spec/behaviour.ts';
import { type Context, contractNamed } from '../../spec/context.ts';
import { type Expr, SELF } from '../../spec/expression.ts';
import { nameStorage } from '../storage-names.ts';
import type { Invocation } from './invocation.ts';
import type { LinkedBehaviour } from './linked.ts';
import { PreState } from './pre-state.ts';

export const namesOfState = (
  { contract, accounts }: LinkedBehaviour,
  context: Context,
  isExact?: boolean,
): NonNullable<Claim['nameOf']> =>
  nameStorage(
    contract,
    accounts.map(({ name, contract: held }) => ({
      name,
      contract: held && contractNamed(held, context),
    })),
    isExact,
  );

function tellChange(change: Change, pre: PreState, path: ClaimPath): NamedValue {
  const { value, type } = pre.valueIn(() => pre.world, change, path);
  const shown = formatValue(value, type && isValueType(type) ? type : undefined, path);
  if (isBalance(change)) return { name: `balance(${change.account})`, value: shown };
  const { place } = pre.cellOf(change).value;
  // A slot that an expression gives has no name but that expression.
  const written = textOf(change.place.span);
  const isComputed = place.steps[0] === 'slot ' && !/^(0x[\da-f]+|\d+)$/i.test(written);
  const name = isComputed
    ? written
    : describePlace(place, (key, keyType) => formatValue(key, keyType, path));
  return { name: change.account === SELF ? name : `${change.account}.${name}`, value: shown };
}

export function tellCall(
  { pre, args, scene }: Invocation,
  path: ClaimPath,
  nameTerm = (term: Term, name: string): unknown => path.name(term, name),
): void {
  const { contract, entryPoint, fragment, labels, shown, changes } = pre.behaviour;
  const valueOf = (expression: Expr): Value =>
    pre.evaluator.isolated((own) => own.value(expression)).value;
  for (const label of labels) {
    const value = valueOf(label);
    if (isTerm(value) && isNode(value)) nameTerm(value, label.name);
  }
  path.narrate(({ calls, state }) => {
    const { inputs, abi, kind } = entryPoint;
    const { caller, value: sent } = pre.start.message;
    const shownArgs = args.map(
      (arg, i) =>
        `${inputs[i] ? `${inputs[i].name}: ` : ''}${formatValue(arg, inputs[i]?.type, path)}`,
    );
    calls.push({
      call:
        typeof fragment?.end === 'number'
          ? `${contract.name} from pc ${fragment.start}`
          : `${contract.name}.${abi?.name ?? kind}(${shownArgs.join(', ')})`,
      sender: formatValue(caller, ADDRESS, path),
      value: formatValue(sent, undefined, path),
    });
    const values = [
      ...scene.parties.map(({ name, address }) => ({
        name,
        value: formatValue(address, ADDRESS, path),
      })),
      ...shown.map(({ name, value, type }) => ({
        name,
        value: formatValue(valueOf(value), type, path),
      })),
      ...changes
        .filter(({ binders }) => binders.length === 0)
        .map((change) => tellChange(change, pre, path)),
    ];
    for (const value of values)
      if (!state.some(({ name }) => name === value.name)) state.push(value);
  });
}
