// Who can send the call of a property's step. An account without known code can send anything; a contract under proof only what its code does.
import { returning } from '../../../../rewrite-rules/evm/row.ts';
import { type Call, type Extension, NARROWING, PROVED } from '../../../kernel/evm/index.ts';
import type { ClaimPath, Stage } from '../../../kernel/proof/index.ts';
import { and, eq, ge, ne, not } from '../../../kernel/term/index.ts';
import { anyRequest, entriesOf, isAnyParty, type Request, send } from './calls.ts';
import { NO_REENTRY } from './semantics.ts';
import { neverCalls } from './side-goals.ts';
import { type ContractParty, contractParties, oneOf, type Setting, type State } from './state.ts';

type Continuation = (request: Request, path: ClaimPath) => Stage | undefined;

/** Ends the run at the point where the relay is about to make the call, perhaps with more bytes after its arguments. */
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

/** Goes on once some call of the relay has shown that it can make the request. That call leaves no trace. */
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
  const sending = { setting, reentry: NO_REENTRY, interest: 'all runs', rules: stoppingAt(request, relay) } as const;
  return send(outer, state, sending, path, ({ machine }, later) => {
    const isStopped = machine.frame !== undefined;
    later.narrate(({ calls }) => void (calls[calls.length - 1].outcome = 'can make the next call'));
    return isStopped ? then({ ...request, data: (machine.outcome!.message as Call).data }, later) : undefined;
  });
}

/**
 * Leaves out the senders that cannot make the call, and goes on. A proof covers a contract that is not shown never to
 * call this function. A counterexample may have it as its sender only if a call of that contract really leads there.
 */
export function fromPossibleSender(
  request: Request,
  named: string | undefined,
  state: State,
  setting: Setting,
  path: ClaimPath,
  then: Continuation,
): Stage | undefined {
  const { sender, party, abi } = request;
  // A step that names the sender asks what happens if that account calls.
  if (contractParties(state).some(({ name }) => name === named)) return then(request, path);
  const relays: ContractParty[] = [];
  for (const other of contractParties(state)) {
    const isOther = ne(sender, other.address);
    if (path.simplify(isOther) === true) continue;
    if (path.shows(neverCalls(other.contract, party.contract, abi, setting.context))) path.assume(isOther, PROVED.theorem);
    else if (setting.purpose === 'refuting') relays.push(other);
    else if (path.isReplay) path.assume(isOther, NARROWING);
  }
  const relay = relays.find(({ address }) => !path.decide(ne(sender, address)));
  return relay ? relaying(request, relay, state, setting, path, then) : then(request, path);
}
