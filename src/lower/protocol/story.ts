// Counterexamples and open goals in the user's words.
import { unknownValue } from '../../contract/abi-encoding.ts';
import { Blame } from '../../contract/blame.ts';
import { ADDRESS, formatValue } from '../../contract/values.ts';
import { foldOf } from '../../kernel/logic/smt/folds.ts';
import type { Claim, ClaimPath, Obligation } from '../../kernel/proof/index.ts';
import { type Int, intArgs, sub, variable, WORDS } from '../../kernel/term/index.ts';
import type { Evaluator } from '../../spec/evaluate.ts';
import { type Expr, SELF } from '../../spec/expression.ts';
import { type Presentation, presentedWith } from '../presentation.ts';
import { storageName } from '../scene.ts';
import { addNew, valuesIn, valuesRead } from '../shown-values.ts';
import { nameStorage, valuesAt } from '../storage-names.ts';
import { ghostSymbol } from './ghost-values.ts';
import { isReplay } from './logic.ts';
import { contractParties, type ContractParty, type Setting, type State } from './state.ts';

/** Lists the accounts and the variables, and of the first state all that is read or is not zero. */
export function tellStart(first: State, { plan, ghosts }: Setting, path: ClaimPath): void {
  if (!isReplay(path)) return;
  const { world, environment, parties } = first;
  path.narrate(({ state }) => {
    const show = (name: string, value: Int, text = formatValue(value, undefined, path)): unknown =>
      path.simplify(value) !== 0n && state.push({ name, value: text });
    for (const { name, address } of parties)
      state.push({ name, value: formatValue(address, ADDRESS, path) });
    for (const { name, type } of plan.variables)
      state.push({ name, value: formatValue(unknownValue(type, name), type, path) });
    show('TIME', environment.timestamp);
    show('BLOCK_NUMBER', environment.number);
    for (const { name, contract, index, address } of contractParties(first)) {
      const { storage, code } = world.accounts[index];
      const owner = name === SELF ? '' : `${name}.`;
      show(`balance(${name})`, world.balances.read(address, path));
      if (code.isEmpty) continue;
      for (const immutable of contract.runtime.immutables) {
        const value = unknownValue(immutable.type, `${name}.${immutable.name}`) as Int;
        show(owner + immutable.name, value, formatValue(value, immutable.type, path));
      }
      for (const {
        args: [slot],
      } of path.model.entries({ name: storageName(name), range: WORDS })) {
        for (const { isZero, ...stored } of valuesAt(slot, storage, name, contract, path))
          if (!isZero) state.push(stored);
      }
      for (const ghost of ghosts.filter((candidate) => candidate.contract === contract)) {
        for (const { args, value } of path.model.entries(ghostSymbol(ghost, index))) {
          const keys = args.map((key, i) => `[${formatValue(key, ghost.keys[i].type, path)}]`);
          show(owner + ghost.name + keys.join(''), value);
        }
      }
    }
  });
  path.narrate(({ state }, run) => addNew(state, valuesRead(run, parties, world, path)), 'last');
}

/** Tells of something between calls, unless its amount is zero. */
export function tellEvent(
  amount: Int,
  describe: (amount: string) => string,
  path: ClaimPath,
): void {
  path.narrate(({ calls }) => {
    if (path.simplify(amount) !== 0n)
      calls.push({ call: describe(formatValue(amount, undefined, path)), sender: '', value: '0' });
  });
}

export function tellGift(gift: Int, { name, contract }: ContractParty, path: ClaimPath): void {
  tellEvent(
    gift,
    (amount) => `${amount} wei are forced into ${name === SELF ? contract.name : name}`,
    path,
  );
}

export function tellWait(
  { environment: before }: State,
  { environment: after }: State,
  path: ClaimPath,
): void {
  const blocks = (): string => formatValue(sub(after.number, before.number), undefined, path);
  tellEvent(
    sub(after.timestamp, before.timestamp),
    (seconds) => `wait ${seconds}${blocks() === '1' ? '' : `, over ${blocks()} blocks`}`,
    path,
  );
  tellEvent(
    sub(after.chainId, before.chainId),
    () => `the chain id becomes ${formatValue(after.chainId, undefined, path)}`,
    path,
  );
}

/** For a line that fails: the values of its parts, and the code that they come from. */
export const explainLine =
  (line: Expr, evaluator: () => Evaluator, { context }: Setting): Obligation['explain'] =>
  (run) => ({
    // This comes first, so that the line's slots are the last that were read.
    actual: valuesIn(line, evaluator()),
    ...new Blame(run, context.sources).brokenState(),
  });

export function presentation({ plan, context }: Setting): Presentation {
  const accounts = plan.accounts.flatMap(({ name, contracts }) =>
    contracts.length === 1 ? { name, contract: contracts[0] } : [],
  );
  const stored = nameStorage(plan.contract, accounts);
  let depth = 0;
  const nameOf: Claim['nameOf'] = (node, print) => {
    const ghost = /^#ghost \d+ (.+)/.exec(node.symbol.name)?.[1];
    if (ghost)
      return (
        ghost +
        intArgs(node)
          .map((key) => `[${print(key)}]`)
          .join('')
      );
    const fold = foldOf(node);
    if (!fold) return stored(node, print);
    const key = `key${++depth}`;
    const body = print(fold.at(variable(key, WORDS)));
    depth--;
    return `${fold.isSum ? 'sum' : 'forall'}(${key} < ${print(fold.count)}, ${body})`;
  };
  return presentedWith(nameOf, context);
}
