// A behaviour's terms and counterexamples in the user's words.
import { textOf } from '../../base/span.ts';
import { unknownValue } from '../../contract/abi-encoding.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { describePlace } from '../../contract/storage-place.ts';
import { ADDRESS, formatValue, isTerm, type Value } from '../../contract/values.ts';
import type { Claim, ClaimPath, NamedValue } from '../../kernel/proof/index.ts';
import { isNode, type Term } from '../../kernel/term/index.ts';
import { type Change, isBalance } from '../../spec/behaviour.ts';
import { type Context, contractNamed } from '../../spec/context.ts';
import { BLOCK_FIELDS, type BlockName, type Expr, SELF } from '../../spec/expression.ts';
import { addNew, valuesRead } from '../shown-values.ts';
import { nameStorage } from '../storage-names.ts';
import type { Invocation } from './invocation.ts';
import type { LinkedBehaviour } from './linked.ts';
import { PreState } from './pre-state.ts';

/** By the instruction that reads each. */
const BLOCK_READS: Readonly<Record<string, BlockName>> = {
  TIMESTAMP: 'TIME',
  NUMBER: 'BLOCK_NUMBER',
  CHAINID: 'VChainId',
  ORIGIN: 'ORIGIN_ID',
  COINBASE: 'COINBASE',
  GASPRICE: 'GAS_PRICE',
  GASLIMIT: 'GAS_LIMIT',
  BASEFEE: 'BASE_FEE',
  BLOBBASEFEE: 'BLOB_BASE_FEE',
  PREVRANDAO: 'PREVRANDAO',
};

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
    addNew(state, values);
  });
}

/** Adds the first value of all that the run has read and the spec does not list. */
export function tellReadings({ pre }: Invocation, path: ClaimPath): void {
  path.narrate(({ state }, run) => {
    const { trace } = run;
    const { world, allParties, start } = pre;
    const rules = new Set(trace.map(({ rule }) => rule));
    const fields = Object.entries(BLOCK_READS).flatMap(([rule, name]) => {
      const value = start.environment[BLOCK_FIELDS[name]];
      const type = name === 'ORIGIN_ID' || name === 'COINBASE' ? ADDRESS : undefined;
      return rules.has(rule) ? { name, value: formatValue(value, type, path) } : [];
    });
    const stored = valuesRead(run, allParties, world, path);
    const balances = trace.flatMap(({ rule, operands }) => {
      if (rule !== 'BALANCE' && rule !== 'SELFBALANCE') return [];
      const address = rule === 'BALANCE' ? operands[0] : path.simplify(start.self.address);
      const party = allParties.find((known) => path.simplify(known.address) === address);
      return {
        name: `balance(${party?.name ?? formatValue(address, ADDRESS, path)})`,
        value: formatValue(world.balances.read(address, path), undefined, path),
      };
    });
    const immutables = allParties.flatMap(({ name: owner, contract, index }) => {
      const { code } = world.accounts[index];
      // An immutable is read by the push in front of it.
      const pushed = new Set(trace.flatMap((step) => (step.code === code ? step.pc + 1 : [])));
      return (contract?.runtime.immutables ?? [])
        .filter(({ offsets }) => offsets.some((offset) => pushed.has(offset)))
        .map(({ name, type }) => ({
          name: owner === SELF ? name : `${owner}.${name}`,
          value: formatValue(unknownValue(type, `${owner}.${name}`), type, path),
        }));
    });
    addNew(state, [...stored, ...immutables, ...balances, ...fields]);
  });
}
