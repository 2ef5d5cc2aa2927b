// The same call to either contract, from states that match.
import { creationInPlace } from '../../../rewrite-rules/evm/messages.ts';
import {
  boundedLength,
  encode,
  tupleOf,
  tupleType,
  unknownValue,
} from '../../contract/abi-encoding.ts';
import type { AbiFunction } from '../../contract/contract.ts';
import { abiTypeName } from '../../contract/abi.ts';
import {
  linkedBytes,
  linkedLibrary,
  type Linking,
  runtimeCode,
} from '../../contract/deployed-code.ts';
import {
  Bytes,
  type Call,
  type Code,
  type Creation,
  extend,
  Machine,
  mayRun,
  PROVED,
  SELF_DESTRUCTS,
  STATED,
  withAccount,
  type World,
} from '../../kernel/evm/index.ts';
import type { ClaimPath } from '../../kernel/proof/index.ts';
import { ADDRESSES, flag, ge, type Int, sub, variable } from '../../kernel/term/index.ts';
import { forBoth, type Pair, SIDES } from '../../spec/equivalence.ts';
import { SELF } from '../../spec/expression.ts';
import { anyCalldata, anyCreationArguments } from '../any-calldata.ts';
import { ACCT_ID, CALL_VALUE, CALLER_ID, unknownEnvironment } from '../environment.ts';
import { decodeAll } from '../protocol/functions.ts';
import { defined } from '../protocol/goals.ts';
import { assumeInvariants } from '../protocol/hypotheses.ts';
import { grant } from '../protocol/logic.ts';
import { variablesOf } from '../protocol/scopes.ts';
import {
  addressOf,
  contractOf,
  newScene,
  semanticsFor,
  type Setting,
  type State,
} from '../protocol/state.ts';
import type { Scene } from '../scene.ts';
import { withWarmStart } from '../warmth.ts';
import { comparingWithZero } from './arithmetic.ts';
import { type Entry, inputsOf, type LinkedEquivalence, type Space, SPACES } from './linked.ts';
import { Relation } from './relation.ts';
import { tellStates } from './story.ts';

export interface Start {
  readonly relation: Relation;
  readonly machines: Pair<Machine>;
  /** The arguments as they are sent. */
  readonly encoded: Bytes;
}

interface Calldata {
  readonly data: Bytes;
  readonly encoded: Bytes;
}

/**
 * The second has the first's immutables of the same name and type, and its libraries of the same
 * code. A library that is itself compared may have been deployed here or anywhere else, which covers
 * both the calls to it and those that are delegated to it.
 */
function linkingsOf(
  { contracts, names, settings }: LinkedEquivalence,
  scene: Scene,
): Pair<Linking> {
  const self = (): Int => variable('address of the library', ADDRESSES);
  const [shared, own] = [SELF, names[1]].map((owner) => scene.linking(owner, contracts[1]));
  const second: Linking = {
    self,
    immutable(immutable) {
      const isShared = contracts[0].runtime.immutables.some(
        ({ name, type }) =>
          name === immutable.name && abiTypeName(type) === abiTypeName(immutable.type),
      );
      return (isShared ? shared : own).immutable(immutable);
    },
    library(id, offset) {
      const [a, b] = contracts.map((user) =>
        linkedLibrary(id, user, settings[0].context.contracts),
      );
      return (a === b ? shared : own).library(id, offset);
    },
  };
  return [{ ...scene.linking(SELF), self }, second];
}

/** Only calldata as the ABI prescribes it, where a model's values are sure to replay. */
function wellFormedCalldata({ selector, inputs }: AbiFunction, path: ClaimPath): Calldata {
  const args = inputs.map(({ name, type }, i) => unknownValue(type, `${name || i} of the call`));
  const encoded = encode(tupleType(inputs), tupleOf(args), path, boundedLength);
  return { data: Bytes.concat(Bytes.ofInt(selector, 4), encoded), encoded };
}

/** The account's age matters if either code can destroy it. */
function worldOfAnyAge(scene: Scene, codes: Pair<Code>): World {
  const { world } = scene;
  const code = codes.find(({ opcodes }) => mayRun(opcodes, SELF_DESTRUCTS)) ?? codes[0];
  return scene.worldOfAnyAge(withAccount(world, 0, { ...world.accounts[0], code }));
}

/** The worlds that differ only in the first account: its code, and stores that agree by the layouts. */
function worldsWith(
  codes: Pair<Code>,
  common: World,
  relation: Relation,
  matched: readonly Space[],
): Pair<World> {
  const accounts = forBoth((side) => ({ ...common.accounts[0], code: codes[side] }));
  for (const space of matched) {
    accounts[0][space] = relation.layouts[space].fitting(0, accounts[0][space]);
    accounts[1][space] = relation.mirror(1, space, accounts[0][space]);
  }
  return forBoth((side) =>
    withAccount(common, 0, { ...accounts[side], original: accounts[side].storage }),
  );
}

/** An invariant speaks of the state before the call's value has arrived. */
function assumeUsed(state: State, setting: Setting, path: ClaimPath): void {
  const { world } = state;
  const unpaid = sub(world.balances.read(ACCT_ID, path), CALL_VALUE);
  const balances = world.balances.write(ACCT_ID, unpaid, path);
  assumeInvariants('between calls', { ...state, world: { ...world, balances } }, setting, path);
}

/** The lines under `if`, with the arguments that `calldata` holds. */
function assumePremises(
  entry: Entry,
  { data, encoded }: Calldata,
  worlds: Pair<World>,
  relation: Relation,
  path: ClaimPath,
): void {
  const { settings, parameters, premises } = relation.equivalence;
  if (premises.length === 0) return;
  const inputs = inputsOf(entry, relation.equivalence);
  const locals = variablesOf(settings[0].plan)
    .bind('CALLER_ID', CALLER_ID)
    .bind('VCallValue', CALL_VALUE);
  if (parameters.length > 0)
    locals.bindAll(
      parameters.map((name, i) => ({ name, type: inputs?.[i].type })),
      inputs ? decodeAll(inputs, encoded, path).items : [data],
    );
  for (const line of premises) {
    const premise = relation.evaluator(worlds, path, locals).isolated((own) => own.bool(line));
    grant(defined(premise, settings[0], path), path, STATED);
  }
}

/** The message but for its code and data. Only a function that is declared to read alone may be called statically. */
function messageOf(
  { abi }: Entry,
  { contracts }: LinkedEquivalence,
): Omit<Call, 'kind' | 'codeAddress' | 'data' | 'returnArea'> {
  const isView = contracts
    .flatMap((contract) => contract.abi.functions)
    .some(({ selector, mutability }) => selector === abi?.selector && /view|pure/.test(mutability));
  return {
    caller: CALLER_ID,
    address: ACCT_ID,
    value: CALL_VALUE,
    isStatic: isView && flag('VStatic'),
    gas: 'ample',
    stipend: 0n,
    depth: 0n,
    paysValue: false,
  };
}

/** `isSample` is set for only the plainest calldata. */
export function startOf(
  equivalence: LinkedEquivalence,
  entry: Entry,
  path: ClaimPath,
  { isSample = false } = {},
): Start {
  const { contracts, settings, functions, sharesStorage } = equivalence;
  const creates = entry.name === 'constructor';
  const [scene, semantics] = [newScene(settings[0], path), semanticsFor(settings[0])];
  const self = scene.party(SELF, ACCT_ID, contracts[0], creates);
  for (const account of settings[0].plan.accounts)
    scene.party(account.name, addressOf(account.name), contractOf(account, path));
  // Linking adds the libraries to the scene, so it comes before the world is taken from that.
  const linkings = linkingsOf(equivalence, scene);
  const initCodes = forBoth((side) =>
    creates ? linkedBytes(contracts[side], contracts[side].creation!, linkings[side]) : Bytes.empty,
  );
  const codes = forBoth((side) =>
    creates ? scene.world.accounts[0].code : runtimeCode(contracts[side], linkings[side], path),
  );

  const environment = unknownEnvironment();
  const relation = new Relation(equivalence, { parties: scene.parties, environment });
  const common = withWarmStart(
    worldOfAnyAge(scene, codes),
    environment,
    [ACCT_ID, CALLER_ID],
    semantics.fork,
  );
  const matched = SPACES.filter((space) => !creates && !(sharesStorage && space === 'storage'));
  const worlds = worldsWith(codes, common, relation, matched);
  const states = forBoth((side) => relation.stateOf(side, worlds[side]));
  path.assume(ge(common.balances.read(ACCT_ID, path), CALL_VALUE), PROVED.protocol);
  if (matched.includes('storage')) relation.assumeLines(worlds, path, STATED);
  for (const side of SIDES) assumeUsed(states[side], settings[side], path);

  const calldata = creates
    ? { data: Bytes.empty, encoded: anyCreationArguments(self, 'the call', path) }
    : isSample && entry.abi
      ? wellFormedCalldata(entry.abi, path)
      : anyCalldata({ ...contracts[0].abi, functions }, entry.abi, 'the call', path);
  assumePremises(entry, calldata, worlds, relation, path);
  tellStates(equivalence, states, path);

  const { data, encoded } = calldata;
  const message = messageOf(entry, equivalence);
  const rules = [creationInPlace, comparingWithZero(semantics)].reduce(extend, semantics);
  const machines = forBoth((side) => {
    const task: Call | Creation = creates
      ? { ...message, kind: 'create', initCode: Bytes.concat(initCodes[side], encoded) }
      : { ...message, kind: 'call', codeAddress: ACCT_ID, data, returnArea: [0n, 0n] };
    return new Machine(rules, environment, worlds[side], task, path);
  });
  return { relation, machines, encoded };
}
