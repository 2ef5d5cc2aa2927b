// What a spec in today's Act must meet by itself, whatever the code does.
import { distinctBy } from '../../base/maps.ts';
import { type Span, spelled } from '../../base/span.ts';
import type { AbiType } from '../../contract/contract.ts';
import { ADDRESS, UINT256 } from '../../contract/values.ts';
import { asked } from '../../kernel/evm/index.ts';
import { builderAt, type Expr } from '../../spec/expression.ts';
import type { Assertion, Formula } from '../../spec/formula.ts';
import { printExpr } from '../../spec/print.ts';
import type { Specs } from './read.ts';
import { Reading, type Surroundings } from './reading.ts';
import { argumentsOf, type Run, runsOf } from './run.ts';
import { type Action, ADDRESS_NAMES, BALANCE, type ContractSpec, type Type } from './syntax.ts';
import { toAbiType } from './types.ts';
import { conjoined, type Instance, type Scalar, scalarOf, type Value } from './values.ts';
import {
  type Account,
  created,
  existing,
  haveNewAddresses,
  mayCoincide,
  treeOf,
  uniqueOwnership,
  type World,
} from './world.ts';

export const OWNERSHIP = asked(
  'ownership',
  'As Act has it, before a call each variable or argument of a contract type names such a contract, and no two variables name the same.',
);

/** The spec form has no mappings, so one is an array with an element for every key. */
const unknownType = (type: Type): AbiType =>
  toAbiType(type, (element) => ({ kind: 'array', element, length: 2 ** 256 }));

/** Any state and message. `suffix` tells apart those of one formula. */
class Unknowns implements World {
  private readonly accounts = new Map<string, Account>();

  constructor(
    readonly specs: Specs,
    readonly declared = new Map<string, AbiType>(),
    private readonly suffix = '',
  ) {}

  private unknown(name: string, type: Type, span: Span): Expr {
    this.declared.set(name, unknownType(type));
    return { kind: 'variable', name, span };
  }

  environment(name: string, span: Span): Expr {
    return this.unknown(
      name === 'THIS' ? name : name + this.suffix,
      ADDRESS_NAMES.includes(name) ? ADDRESS : UINT256,
      span,
    );
  }

  argument(name: string, type: Type, span: Span): Expr {
    return this.unknown(name + this.suffix, type, span);
  }

  /** Of the accounts at one address, the first that was met holds the state. */
  variable(account: Account, name: string, type: Type, span: Span): Expr {
    const placeIn = (holder: Account): Expr =>
      this.unknown(`${holder.name}.${name}${this.suffix}`, type, span);
    const met = [...this.accounts.set(account.name, account).values()];
    return met
      .slice(0, met.indexOf(account))
      .filter((other) => mayCoincide(account, other))
      .reduceRight((ifFalse: Expr, other): Expr => {
        const condition = builderAt(span)('==', account.address, other.address);
        return { kind: 'conditional', condition, ifTrue: placeIn(other), ifFalse, span };
      }, placeIn(account));
  }

  newAddress(creator: Instance, count: number, span: Span): Expr {
    return this.unknown(
      `address ${count + 1} made by ${creator.name}${this.suffix}`,
      ADDRESS,
      span,
    );
  }
}

function selfIn(spec: ContractSpec, action: Action, world: World): Instance {
  const address = world.environment('THIS', action.span);
  return action.kind === 'constructor'
    ? created('THIS', spec, address)
    : existing({ name: 'THIS', spec, address }, world);
}

export const rootsOf = (self: Instance, args: ReadonlyMap<string, Value>): Instance[] =>
  [self, ...args.values()].filter((value) => value.kind === 'instance');

/** What holds of every call that succeeds, beside its conditions. */
export function circumstancesOf({
  call: { self, args, environment },
  action: { span },
}: Run): Expr[] {
  const isNotItsCreator = builderAt(span)('=/=', environment('CALLER', span), self.address);
  return [...uniqueOwnership(rootsOf(self, args), span), ...(self.isNew ? [isNotItsCreator] : [])];
}

const where = ({ guards }: Run, holds: Expr, statement: string): Assertion => ({
  holds: builderAt(holds.span)('implies', conjoined(guards, holds.span), holds),
  statement,
  span: holds.span,
});

function formulaOf(
  name: string,
  { name: contract }: ContractSpec,
  runs: readonly Run[],
  { declared }: Unknowns,
  premises: readonly Expr[],
  assertions: readonly Assertion[],
): Formula {
  const [{ action, iff, call }] = runs;
  const accounts = rootsOf(call.self, call.args).flatMap((root) =>
    treeOf(root).map(({ instance }) => instance),
  );
  const made = distinctBy(
    runs.flatMap(({ creations }) => creations.map(({ instance }) => instance)),
    ({ address }) => printExpr(address),
  );
  const circumstances = circumstancesOf(runs[0]);
  return {
    name,
    contract,
    span: action.span,
    restsOn: accounts.length > 1 ? [OWNERSHIP] : [],
    variables: [...declared].map(([variable, type]) => ({ name: variable, type })),
    premises: [
      ...circumstances,
      ...haveNewAddresses(made, accounts, action.span),
      ...premises,
      ...iff,
    ],
    assertions,
  };
}

/** That its cases are exhaustive and disjoint, its numbers fit, each contract keeps one owner, and `ensures` holds. */
export function actionFormula(
  name: string,
  spec: ContractSpec,
  action: Action,
  specs: Specs,
): Formula {
  const world = new Unknowns(specs);
  const runs = runsOf(action, selfIn(spec, action, world), argumentsOf(action, world), world);
  const assertions = runs.flatMap((run) => {
    run.checkOwnership();
    const ensured = run.claims(action.ensures).map((line) => where(run, line, spelled(line)));
    return [...run.checks, ...ensured];
  });
  return formulaOf(name, spec, runs, world, [], assertions);
}

/** The invariants in a state. In them, arguments and the message are those of the constructor. */
function invariantsIn(
  self: Instance,
  stateOf: (instance: Instance, name: string) => Value | undefined,
  creation: Run,
): Assertion[] {
  const checks: Assertion[] = [];
  const never = (): never => {
    throw new Error('an invariant stores nothing');
  };
  const surroundings: Surroundings = {
    self,
    args: creation.call.args,
    environment: creation.call.environment,
    variable: (instance, name, moment) =>
      moment === 'pre' ? instance.before.get(name) : stateOf(instance, name),
    check: (holds, statement, span) => void checks.push({ holds, statement, span }),
    choose: never,
    create: never,
  };
  const reading = new Reading(surroundings, { plain: 'post', allowed: [] });
  const lines = self.spec.creation.invariants.map((line) => reading.condition(line));
  return [
    ...checks,
    ...lines.map((holds) => ({ holds, statement: spelled(holds), span: holds.span })),
  ];
}

/** The invariants after a run, and after any ether that is then forced on the accounts. */
function invariantsAfter(run: Run, self: Instance, creation: Run, world: Unknowns): Assertion[] {
  const { span, name: action } = run.action;
  const stateOf = (instance: Instance, name: string): Value | undefined => {
    const value = run.after(instance, name);
    if (name !== BALANCE) return value;
    const forced = world.argument(`ether forced on ${instance.name}`, UINT256, span);
    return scalarOf(UINT256, builderAt(span)('+', (value as Scalar).expr, forced));
  };
  return invariantsIn(self, stateOf, creation).map(({ holds, statement, span: line }) =>
    where(
      run,
      { ...holds, span: line },
      `${statement} after \`${run.call.self.spec.name.name}.${action.name}\``,
    ),
  );
}

/**
 * The induction: the constructor, and then a step for each transition. Anyone may call a contract
 * that this one owns, so each whose variables the invariants read adds its transitions.
 */
export function invariantFormulas(
  name: string,
  spec: ContractSpec,
  specs: Specs,
): { base: Formula; steps: Formula[] } {
  const { creation } = spec;
  const creationsIn = (world: World): Run[] =>
    runsOf(creation, selfIn(spec, creation, world), argumentsOf(creation, world), world);
  const first = new Unknowns(specs);
  const creations = creationsIn(first);
  const established = creations.flatMap((run) => invariantsAfter(run, run.call.self, run, first));
  const base = formulaOf(name, spec, creations, first, [], established);

  const earlier = new Unknowns(specs, new Map(), ' at creation');
  const [past] = creationsIn(earlier);
  const self = existing(
    { name: 'THIS', spec, address: past.call.self.address },
    new Unknowns(specs, earlier.declared),
  );
  const read = new Set([self]);
  const assumed = invariantsIn(
    self,
    (instance, field) => read.add(instance) && instance.before.get(field),
    past,
  );
  const premises = [
    ...past.iff,
    ...uniqueOwnership([self], creation.span),
    ...assumed.map(({ holds }) => holds),
  ];
  const movers = treeOf(self).filter(({ instance }) => read.has(instance));
  const steps = movers.flatMap(({ instance }) =>
    instance.spec.transitions.map((transition) => {
      const world = new Unknowns(specs, new Map(earlier.declared));
      const message: World = Object.assign(Object.create(world) as World, {
        environment: (word: string, span: Span) =>
          word === 'THIS' ? instance.address : world.environment(word, span),
      });
      const runs = runsOf(transition, instance, argumentsOf(transition, message), message);
      const kept = runs.flatMap((run) => invariantsAfter(run, self, past, world));
      return { ...formulaOf(name, spec, runs, world, premises, kept), mayBeVacuous: true };
    }),
  );
  return { base, steps };
}
