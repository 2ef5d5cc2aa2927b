// A test's counterexample in the user's words.
import {
  CHEATCODE_ERROR,
  type Failure,
  hasSelector,
  stateOf,
} from '../../../rewrite-rules/cheatcodes/index.ts';
import { Blame } from '../../contract/blame.ts';
import type { AbiFunction, Contract } from '../../contract/contract.ts';
import { describeOutcome } from '../../contract/outcomes.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { placesAt } from '../../contract/storage-lookup.ts';
import { describePlace } from '../../contract/storage-place.ts';
import { ADDRESS, formatValue, isTerm, type Value } from '../../contract/values.ts';
import { findAccount, type Machine, type Path } from '../../kernel/evm/index.ts';
import type { ClaimPath, Explanation, NamedValue, RunSoFar } from '../../kernel/proof/index.ts';
import { isConstant, type Model, WORDS } from '../../kernel/term/index.ts';
import { environmentByName } from './environment.ts';
import type { Suite } from './suite.ts';

const MAX_SHOWN_SLOTS = 40;

export function explain(
  suite: Suite,
  end: Machine,
  failure: Failure | undefined,
  path: Path,
  run: RunSoFar,
): Explanation {
  const { contracts, sources } = suite.project;
  // An assertion in a test library shows as the line that called it.
  const foreign = new Set(contracts.filter(({ isOwn }) => !isOwn).map(({ file }) => file.path));
  const blame = new Blame(run, sources, (file) => foreign.has(file));
  const { site, values } = failure ?? {};
  const reported = site
    ? run.trace.findLastIndex(({ code, pc }) => code === site.code && pc === site.pc)
    : -1;
  const isReported = path.holds(hasSelector(end.outcome!.output, CHEATCODE_ERROR, path));
  const shown = values
    ?.map(({ name, type, value }) => `${name} = ${formatValue(value, type, path)}`)
    .join(', ');
  return {
    actual:
      shown ??
      (site || isReported
        ? undefined
        : `the call ${describeOutcome(end.outcome!, [], contracts, path)}`),
    ...(blame.at(reported) ??
      (end.outcome!.status === 'success' ? blame.result() : blame.failedCheck())),
  };
}

export function callText(
  contract: Contract,
  abi: AbiFunction,
  args: readonly Value[],
  path: Path,
): string {
  const shown = args.map(
    (arg, i) =>
      `${abi.inputs[i].name && `${abi.inputs[i].name}: `}${formatValue(arg, abi.inputs[i].type, path)}`,
  );
  return `${contract.name}.${abi.name}(${shown.join(', ')})`;
}

export function tellCall(
  suite: Suite,
  abi: AbiFunction,
  args: readonly Value[],
  path: ClaimPath,
): void {
  path.narrate(({ calls }) => {
    calls.push({
      call: callText(suite.contract, abi, args, path),
      sender: formatValue(suite.settings.sender, ADDRESS, path),
      value: '0',
    });
  });
}

/** The slots of arbitrary storage that the replay found other than zero. */
function arbitrarySlots(
  { project }: Suite,
  end: Machine,
  path: Path & { model: Model },
): NamedValue[] {
  return stateOf(end)
    .arbitraryStorages.flatMap(({ address, name }) => {
      const account = end.world.accounts[findAccount(end.world, address, path)];
      const contract = account && project.sources.originOf(account.code)?.contract;
      const owner = `${contract?.name ?? 'account'}(${formatValue(address, ADDRESS, path)})`;
      return path.model
        .entries({ name, range: WORDS })
        .filter(({ value }) => value !== 0n)
        .map(({ args: [slot], value }) => {
          const places = placesAt(contract?.storage ?? [], slot, path);
          const isWhole =
            places.length === 1 &&
            isValueType(places[0].type) &&
            places[0].type.kind === 'uint' &&
            places[0].type.bits === 256;
          const names = places
            .map((place) => describePlace(place, (key, type) => formatValue(key, type, path)))
            .join(', ');
          if (isWhole) return { name: `${owner}.${names}`, value: String(value) };
          return {
            name: `${owner} slot 0x${slot.toString(16)}${names && ` (${names})`}`,
            value: `0x${value.toString(16)}`,
          };
        });
    })
    .slice(0, MAX_SHOWN_SLOTS);
}

/** Names what cheatcodes made up, for open goals and for the counterexample. */
export function tellState(suite: Suite, end: Machine, path: ClaimPath): void {
  const { madeUp } = stateOf(end);
  for (const { name, value } of madeUp) if (isTerm(value)) path.name(value, name);
  path.narrate(({ state }) => {
    const open = Object.entries(environmentByName(suite.settings, suite.address)).filter(
      ([, value]) => !isConstant(value),
    );
    state.splice(
      0,
      state.length,
      ...open.map(([name, value]) => ({ name, value: formatValue(value, undefined, path) })),
      ...madeUp.map(({ name, type, value }) => ({ name, value: formatValue(value, type, path) })),
      ...arbitrarySlots(suite, end, path as ClaimPath & { model: Model }),
    );
  });
}
