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
  type Creation,
  extend,
  Machine,
  PROVED,
  STATED,
  withAccount,
} from '../../kernel/evm/index.ts';
import type { ClaimPath } from '../../kernel/proof/index.ts';
import { flag, ge, sub } from '../../kernel/term/index.ts';
import { forBoth, type Pair } from '../../spec/equivalence.ts';
import { SELF } from '../../spec/expression.ts';
import { anyCalldata, anyCreationArguments } from '../any-calldata.ts';
import { ACCT_ID, CALL_VALUE, CALLER_ID, unknownEnvironment } from '../environment.ts';
import { decodeAll } from '../protocol/functions.ts';
import { defined } from '../protocol/goals.ts';
import { assumeInvariants } from '../protocol/hypotheses.ts';
import { grant } from '../protocol/logic.ts';
import { variablesOf } from '../protocol/scopes.ts';
import { addressOf, contractOf, newScene, semanticsFor } from '../protocol/state.ts';
import type { Scene } from '../scene.ts';
import { withWarmStart } from '../warmth.ts';
import { comparingWithZero } from './arithmetic.ts';
import { type Entry, type LinkedEquivalence, SPACES } from './link.ts';
import { Relation } from './relation.ts';
import { tellStates } from './story.ts';

export interface Start {
  readonly relation: Relation;
  readonly machines: Pair<Machine>;
  /** The arguments as they are sent. */
  readonly encoded: Bytes;
}

/** The second has the first's immutables of the same name and type, and its libraries of the same code. */
function secondLinking({ contracts, names, settings }: LinkedEquivalence, scene: Scene): Linking {
  const [shared, own] = [SELF, names[1]].map((owner) => scene.linking(owner, contracts[1]));
  return {
    self: () => ACCT_ID,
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
}

/** Only calldata as the ABI prescribes it, where a model's values are sure to replay. */
function wellFormedCalldata(
  { selector, inputs }: AbiFunction,
  path: ClaimPath,
): { data: Bytes; encoded: Bytes } {
  const args = inputs.map(({ name, type }, i) => unknownValue(type, `${name || i} of the call`));
  const encoded = encode(tupleType(inputs), tupleOf(args), path, boundedLength);
  return { data: Bytes.concat(Bytes.ofInt(selector, 4), encoded), encoded };
}

export function startOf(
  equivalence: LinkedEquivalence,
  entry: Entry,
  path: ClaimPath,
  isSample = false,
): Start {
  const { contracts, settings, functions, parameters, premises } = equivalence;
  const { plan } = settings[0];
  const creates = entry.name === 'constructor';
  const [scene, semantics] = [newScene(settings[0], path), semanticsFor(settings[0])];
  const self = scene.party(SELF, ACCT_ID, contracts[0], creates);
  for (const account of plan.accounts)
    scene.party(account.name, addressOf(account.name), contractOf(account, path));
  const linkings = [scene.linking(SELF), secondLinking(equivalence, scene)];
  const creation = forBoth((side) =>
    creates ? linkedBytes(contracts[side], contracts[side].creation!, linkings[side]) : Bytes.empty,
  );
  const code = creates ? undefined : runtimeCode(contracts[1], linkings[1], path);

  const environment = unknownEnvironment();
  const relation = new Relation(equivalence, { parties: scene.parties, environment });
  const common = withWarmStart(
    scene.worldOfAnyAge(),
    environment,
    [ACCT_ID, CALLER_ID],
    semantics.fork,
  );
  const accounts = forBoth(() => ({ ...common.accounts[0] }));
  if (code) {
    accounts[1].code = code;
    for (const space of SPACES) {
      accounts[0][space] = relation.layouts[space].fitting(0, accounts[0][space]);
      accounts[1][space] = relation.mirror(1, space, accounts[0][space]);
    }
  }
  const worlds = forBoth((side) =>
    withAccount(common, 0, { ...accounts[side], original: accounts[side].storage }),
  );
  const states = forBoth((side) => relation.stateOf(side, worlds[side]));
  path.assume(ge(common.balances.read(ACCT_ID, path), CALL_VALUE), PROVED.protocol);
  if (code) relation.assumeLines(worlds, path, STATED);
  // An invariant speaks of the state before the call's value has arrived.
  for (const side of [0, 1] as const) {
    const { balances } = common;
    const unpaid = balances.write(ACCT_ID, sub(balances.read(ACCT_ID, path), CALL_VALUE), path);
    const state = { ...states[side], world: { ...worlds[side], balances: unpaid } };
    assumeInvariants('between calls', state, settings[side], path);
  }

  const abi = { ...contracts[0].abi, functions };
  const { data, encoded } = creates
    ? { data: Bytes.empty, encoded: anyCreationArguments(self, 'the call', path) }
    : isSample && entry.abi
      ? wellFormedCalldata(entry.abi, path)
      : anyCalldata(abi, entry.abi, 'the call', path);
  const inputs = creates ? abi.constructorInputs : entry.abi?.inputs;
  const locals = variablesOf(plan).bind('CALLER_ID', CALLER_ID).bind('VCallValue', CALL_VALUE);
  if (premises.length > 0 && parameters.length > 0)
    locals.bindAll(
      parameters.map((name, i) => ({ name, type: inputs?.[i].type })),
      inputs ? decodeAll(inputs, encoded, path).items : [data],
    );
  for (const line of premises) {
    const premise = relation.evaluator(worlds, path, locals).isolated((own) => own.bool(line));
    grant(defined(premise, settings[0], path), path, STATED);
  }
  tellStates(equivalence, states, path);

  const isView = contracts.some(({ abi: own }) =>
    own.functions.some(
      ({ selector, mutability }) =>
        selector === entry.abi?.selector && /view|pure/.test(mutability),
    ),
  );
  const message = {
    caller: CALLER_ID,
    address: ACCT_ID,
    value: CALL_VALUE,
    isStatic: isView && flag('VStatic'),
    gas: 'ample',
    stipend: 0n,
    depth: 0n,
    paysValue: false,
  } as const;
  const rules = [creationInPlace, comparingWithZero(semantics)].reduce(extend, semantics);
  const machines = forBoth((side) => {
    const task: Call | Creation = creates
      ? { ...message, kind: 'create', initCode: Bytes.concat(creation[side], encoded) }
      : { ...message, kind: 'call', codeAddress: ACCT_ID, data, returnArea: [0n, 0n] };
    return new Machine(rules, environment, worlds[side], task, path);
  });
  return { relation, machines, encoded };
}
