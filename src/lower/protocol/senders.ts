// Who can send the call of a property's step. An account without known code can send anything; a
// contract under proof only what its code does.
import { type Call, type Extension, NARROWING, PROVED, returning } from '../../kernel/evm/index.ts';
import type { ClaimPath, Stage } from '../../kernel/proof/index.ts';
import { all, and, type Bool, eq, ge, type Int, ne, not } from '../../kernel/term/index.ts';
import { neverCalls } from '../side-goals/code-facts.ts';
import { anyRequest, entriesOf, type Entry, isAnyParty, type Request, send } from './calls.ts';
import { NO_REENTRY } from './semantics.ts';
import { type ContractParty, contractParties, oneOf, type Setting, type State } from './state.ts';

type Continuation = (request: Request, path: ClaimPath) => Stage | undefined;

/**
 * Ends the run at the point where the relay is about to make the call, perhaps with more bytes
 * after its arguments.
 */
function stoppingAt({ party, data, value }: Request, relay: ContractParty): Extension {
  return {
    call: [
      {
        name: 'call.relayed',
        when: (call, { frame, path }) =>
          frame?.account === relay.index &&
          call.address === call.codeAddress &&
          and(
            not(call.isStatic),
            eq(call.address, party.address),
            eq(call.value, value),
            ge(call.data.length, data.length),
            call.data.slice(0n, data.length, path).equals(data, path),
          ),
        effect: (call) => ({ outcome: returning(call, 'success') }),
      },
    ],
  };
}

/**
 * Goes on once some call of the relay has shown that it can make the request. That call leaves no
 * trace.
 */
function relaying(
  request: Request,
  relay: ContractParty,
  state: State,
  setting: Setting,
  path: ClaimPath,
  then: Continuation,
): Stage {
  const label = `the call that leads to ${request.label}`;
  const outer = anyRequest(oneOf(entriesOf(relay), label, path), label, setting, path);
  path.assume(not(isAnyParty(outer.sender, state)), NARROWING);
  const sending = {
    setting,
    reentry: NO_REENTRY,
    interest: 'all runs',
    rules: stoppingAt(request, relay),
  } as const;
  return send(outer, state, sending, path, ({ machine }, later) => {
    const isStopped = machine.frame !== undefined;
    later.narrate(({ calls }) => void (calls[calls.length - 1].outcome = 'can make the next call'));
    return isStopped
      ? then({ ...request, data: (machine.outcome!.message as Call).data }, later)
      : undefined;
  });
}

/**
 * Solidity without a fallback turns away all calldata that selects no function, whoever sends it.
 */
export const maySucceed = ({ party: { contract }, abi }: Entry): boolean =>
  abi !== undefined ||
  contract.abi.hasFallback ||
  contract.abi.hasReceive ||
  !contract.definition();

/**
 * Leaves out the contracts under proof that are shown never to call any of the functions, and gives
 * the others.
 */
export function possibleSenders(
  sender: Int,
  entries: readonly Entry[],
  state: State,
  { context }: Setting,
  path: ClaimPath,
): ContractParty[] {
  const possible: ContractParty[] = [];
  for (const other of contractParties(state)) {
    const isOther = ne(sender, other.address);
    if (path.simplify(isOther) === true) continue;
    const neverSends = entries.every(({ party, abi }) =>
      path.shows(neverCalls(other.contract, party.contract, abi, context)),
    );
    if (neverSends) path.assume(isOther, PROVED.theorem);
    else possible.push(other);
  }
  return possible;
}

/**
 * Goes on with a sender that may be one of those contracts. A proof covers it whatever the
 * arguments. A counterexample may have it only if a call of that contract really leads there.
 */
export function fromPossibleSender(
  request: Request,
  possible: readonly ContractParty[],
  state: State,
  setting: Setting,
  path: ClaimPath,
  then: Continuation,
): Stage | undefined {
  const isOther = ({ address }: ContractParty): Bool => ne(request.sender, address);
  if (setting.purpose !== 'refuting' && path.isReplay)
    path.assume(all(possible.map(isOther)), NARROWING);
  const relay =
    setting.purpose === 'refuting'
      ? possible.find((party) => !path.decide(isOther(party)))
      : undefined;
  return relay ? relaying(request, relay, state, setting, path, then) : then(request, path);
}
