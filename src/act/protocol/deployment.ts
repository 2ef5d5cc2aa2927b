// The state after the constructor, with any arguments.
import { Bytes, InfeasiblePath, type Code, type Path, Stuck } from '../../evm/index.ts';
import type { ClaimPath, Stage } from '../../prove/index.ts';
import { encode, tupleOf, tupleType } from '../../solidity/abi-encoding.ts';
import type { Contract } from '../../solidity/contract.ts';
import { linkedBytes, type Linking } from '../../solidity/deployed-code.ts';
import { fromWord, toWord } from '../../solidity/values.ts';
import { InputError } from '../../source/input-error.ts';
import { eq, flag } from '../../term/index.ts';
import { boundedLength } from '../calldata.ts';
import { ACCT_ID, unknownEnvironment } from '../environment.ts';
import { type Party, type Scene, SELF } from '../scene.ts';
import { anyArguments, anySender, anyValue, refuseDestruction, type Request, send } from './calls.ts';
import { assumeOfCall, assumeStanding } from './conditions.ts';
import { withInitialGhosts } from './ghost-values.ts';
import { assumeInvariants } from './hypotheses.ts';
import type { Reentry } from './semantics.ts';
import { addressOf, afterTransaction, contractOf, type ContractParty, newScene, type Setting, type State } from './state.ts';
import { tellStart } from './story.ts';

export type Continuation = (state: State, path: ClaimPath) => Stage | undefined;

/** Whether the code is the contract's, with some value of its type for each immutable. */
function isCodeOf(contract: Contract, code: Code, linking: Linking, path: Path): boolean {
  if (code.size !== BigInt(contract.runtime.bytes.length)) return false;
  const own: Linking = {
    library: (id) => linking.library(id),
    immutable: ({ type, offsets }) => toWord(type, fromWord(type, code.bytes.load(BigInt(offsets[0]), path))),
  };
  return path.holds(linkedBytes(contract, contract.runtime, own).equals(code.bytes, path));
}

export function creationOf(party: ContractParty, scene: Scene, { plan }: Setting, path: Path): Request {
  const { contract, name } = party;
  if (!contract.creation) throw new InputError(`the creation code of ${contract.name} is not at hand`, plan.spec.contract.span);
  const [inputs, label] = [contract.abi.constructorInputs, name === SELF ? 'the constructor' : `the constructor of ${name}`];
  const logicAt = party.implementation === undefined ? -1 : inputs.findIndex(({ type }) => type.kind === 'address');
  const args = anyArguments(inputs, label).map((arg, i) => (i === logicAt ? party.implementation! : arg));
  const data = Bytes.concat(
    linkedBytes(contract, contract.creation, scene.linking(name)),
    encode(tupleType(inputs), tupleOf(args), path, boundedLength),
  );
  return { party, label, isCreation: true, data, inputs, args: () => args, sender: anySender(label), value: anyValue(label) };
}

/**
 * Deploys the spec's contract. Each other contract is created by its constructor or was there before: in any state that
 * meets the assumed invariants, or, where `isFromScratch`, just as its own constructor left it.
 */
export function deploying(setting: Setting, isFromScratch: boolean, path: ClaimPath, then: Continuation): Stage | undefined {
  const { plan } = setting;
  const scene = newScene(setting, path);
  const accounts = plan.accounts.map((account) => ({ name: account.name, contract: contractOf(account, path) }));
  const created = accounts.filter(({ name, contract }) => contract && path.decide(flag(`#${name} is created`)));
  const self = scene.party(SELF, ACCT_ID, plan.contract, true);
  const others = accounts
    .filter((account) => !created.includes(account))
    .map(({ name, contract }) => scene.party(name, addressOf(name), contract, isFromScratch && contract !== undefined));
  const creations = [...(isFromScratch ? others : []), self]
    .filter((party): party is ContractParty => party.contract !== undefined)
    .map((party) => creationOf(party, scene, setting, path));
  const world = creations.reduce((known, { party }) => withInitialGhosts(known, party.index), scene.world);
  const first: State = { world, environment: unknownEnvironment(), parties: [self, ...others], opened: 0 };
  tellStart(first, setting, path);
  assumeInvariants('between calls', first, setting, path);

  // A contract without code cannot be called back, but the others can be called.
  const reentry: Reentry = {
    leave: () => {},
    resume: (_, after, later) => assumeInvariants('during calls', after, setting, later),
  };
  const createdParty = ({ name, contract }: (typeof created)[number], state: State, later: Path): Party => {
    const address = addressOf(name);
    const index = state.world.accounts.findIndex(
      (account) =>
        account.isNew &&
        isCodeOf(contract!, account.code, scene.linking(name), later) &&
        later.decide(eq(address, account.address)),
    );
    if (index < 0) throw new InfeasiblePath();
    return { name, address, contract, index };
  };
  const deploy = ([request, ...rest]: readonly Request[], state: State, now: ClaimPath): Stage => {
    assumeOfCall(request, state, setting, now);
    return send(request, state, { setting, reentry, interest: 'successes' }, now, ({ state: end }, later) => {
      const { contract, index, name } = request.party;
      refuseDestruction(end);
      if (!isCodeOf(contract, end.world.accounts[index].code, scene.linking(name), later))
        throw new Stuck(`other code than that of ${contract.name} may be deployed`);
      if (rest.length > 0) return deploy(rest, afterTransaction(end, name), later);
      const deployed = { ...end, parties: [...end.parties, ...created.map((account) => createdParty(account, end, later))] };
      assumeStanding(deployed, setting, later);
      return then(deployed, later);
    });
  };
  return deploy(creations, first, path);
}
