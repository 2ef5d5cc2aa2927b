// Which functions an invariant campaign calls and who calls them, by forge's rules.
import { knownText } from '../../../rewrite-rules/cheatcodes/cheat.ts';
import { CONSOLE, CREATE2_FACTORY, SVM, VM } from '../../../rewrite-rules/cheatcodes/index.ts';
import { precompileAddresses } from '../../../rewrite-rules/evm/precompiles.ts';
import type { AbiFunction, Contract } from '../../contract/contract.ts';
import { itemsOf, type List, type Tuple, type Value } from '../../contract/values.ts';
import { type Account, type Bytes, type Path, Stuck, type World } from '../../kernel/evm/index.ts';
import { wordsToHex } from '../../kernel/term/index.ts';
import type { Suite } from '../../lower/test/suite.ts';
import type { FuzzTarget } from './moves.ts';

export interface Targets {
  /** One that is listed twice is called twice as often. */
  actionsIn(world: World): readonly FuzzTarget[];
  /** Anyone, if there are none. */
  readonly senders: readonly bigint[];
  readonly excludedSenders: ReadonlySet<bigint>;
}

const FORGES_OWN = [VM, SVM, CONSOLE, CREATE2_FACTORY];
const RESERVED =
  /^(test|invariant|statefulFuzz|table|fixture|setUp$|afterInvariant$|beforeTestSetup$)/;

/**
 * `ask` gives the items that a getter of the test contract returns, and none if it has no such
 * getter.
 */
export function targetsOf(
  suite: Suite,
  setUp: World,
  ask: (getter: string) => Value[],
  path: Path,
): Targets {
  const { contracts, sources } = suite.project;
  const text = (value: Value): string => knownText(value as Bytes, path, 'the name of an artifact');
  const contractCalled = (artifact: Value): Contract => {
    const [name, file = ''] = text(artifact).split(':').reverse();
    const found = contracts.find(
      (contract) => contract.name === name && contract.file.path.endsWith(file),
    );
    if (!found)
      throw new Stuck(`the test names the artifact ${text(artifact)}, which is not in the project`);
    return found;
  };
  /** For the getters that list pairs of a key and an array. */
  const table = <Key>(getter: string, keyOf: (key: Value) => Key): Map<Key, Value[]> =>
    ask(getter).reduce((lists, pair) => {
      const [key, list] = (pair as Tuple).items;
      return lists.set(keyOf(key), [
        ...(lists.get(keyOf(key)) ?? []),
        ...itemsOf(list as List, path),
      ]);
    }, new Map<Key, Value[]>());

  const [chosen, excluded] = [ask('targetContracts'), ask('excludeContracts')];
  const [selectors, excludedSelectors, interfaces] = [
    'targetSelectors',
    'excludeSelectors',
    'targetInterfaces',
  ].map((getter) => table(getter, (key) => key));
  const artifactSelectors = table('targetArtifactSelectors', contractCalled);
  const artifacts = [...ask('targetArtifacts').map(contractCalled), ...artifactSelectors.keys()];
  const excludedArtifacts = ask('excludeArtifacts').map(contractCalled);

  const isTarget = (address: bigint, contract: Contract): boolean => {
    if (selectors.get(address)?.length || (address === suite.address && chosen.includes(address)))
      return true;
    if (
      address === suite.address ||
      contract.kind === 'library' ||
      excluded.includes(address) ||
      excludedArtifacts.includes(contract)
    )
      return false;
    return (
      (chosen.length === 0 || chosen.includes(address)) &&
      (artifacts.length === 0 || artifacts.includes(contract))
    );
  };

  const actionsAt = ({ address: term, code }: Account): FuzzTarget[] => {
    const address = term as bigint;
    if (code.isEmpty || FORGES_OWN.includes(address)) return [];
    const own = sources.originOf(code)?.contract;
    const owners = [
      ...(own && isTarget(address, own) ? [own] : []),
      ...(interfaces.get(address) ?? []).map(contractCalled),
    ];
    const offered = owners.flatMap((contract) =>
      contract.abi.functions.map((abi): FuzzTarget => {
        const isOverloaded = contract.abi.functions.some(
          (other) => other !== abi && other.name === abi.name,
        );
        return {
          address,
          contract,
          abi,
          name: `${contract.name}.${isOverloaded ? abi.signature : abi.name}`,
        };
      }),
    );
    const listed = [
      ...(selectors.get(address) ?? []),
      ...((own && artifactSelectors.get(own)) ?? []),
    ]
      .map((selector) => {
        const action = offered.find(({ abi }) => abi.selector === selector);
        if (!action && selectors.has(address)) {
          const target = own?.name ?? `0x${wordsToHex(20, [address])}`;
          throw new Stuck(
            `the target ${target} has no function with the selector 0x${wordsToHex(4, [selector as bigint])}`,
          );
        }
        return action ?? [];
      })
      .flat();
    const changesState = ({ name, mutability }: AbiFunction): boolean =>
      mutability.endsWith('payable') && !(address === suite.address && RESERVED.test(name));
    const wanted = listed.length > 0 ? listed : offered.filter(({ abi }) => changesState(abi));
    return wanted.filter(({ abi }) => !excludedSelectors.get(address)?.includes(abi.selector));
  };

  const first = setUp.accounts.flatMap(actionsAt);
  let latest = { newcomers: [] as readonly Account[], actions: first };
  const excludedSenders = new Set([
    ...FORGES_OWN,
    ...precompileAddresses(suite.semantics.fork),
    ...(ask('excludeSenders') as bigint[]),
  ]);
  return {
    // Contracts that a run creates become targets too, unless the test has named its own.
    actionsIn({ accounts }) {
      if (chosen.length > 0 || accounts.length === setUp.accounts.length) return first;
      const newcomers = accounts.slice(setUp.accounts.length);
      if (
        newcomers.length !== latest.newcomers.length ||
        newcomers.some(({ code }, i) => code !== latest.newcomers[i].code)
      ) {
        latest = { newcomers, actions: [...first, ...newcomers.flatMap(actionsAt)] };
      }
      return latest.actions;
    },
    senders: (ask('targetSenders') as bigint[]).filter((sender) => !excludedSenders.has(sender)),
    excludedSenders,
  };
}
