// Invariants and properties with their references resolved: accounts, the invariants they use,
// summaries and ghosts.
import { InputError } from '../../../base/input-error.ts';
import type { Span } from '../../../base/span.ts';
import { didYouMean } from '../../../base/suggest.ts';
import type { AbiType, Contract } from '../../../contract/contract.ts';
import type { SpecContext } from '../context.ts';
import { environmentNames, unknownEnvironment } from '../environment.ts';
import { operandsOf, rootName } from '../names.ts';
import {
  type Behaviour,
  type Expression,
  type Ghost,
  type Identifier,
  type Invariant,
  isBehaviour,
  type Property,
  type Spec,
  type SpecReference,
  type Step,
  type Summary,
} from '../syntax.ts';
import { typeNamed } from '../types.ts';

export interface DeclaredAccount {
  readonly name: string;
  /** The contracts whose code it may hold. Empty for an account without code. */
  readonly contracts: readonly Contract[];
}

/** A spec with the contract that it is about. */
export interface Owned<S extends Spec> {
  readonly spec: S;
  readonly name: string;
  readonly contract: Contract;
}

export interface Plan<S extends Invariant | Property = Invariant | Property> extends Owned<S> {
  readonly accounts: readonly DeclaredAccount[];
  readonly variables: readonly { readonly name: string; readonly type: AbiType }[];
  readonly definitions: ReadonlyMap<string, Expression>;
  /** What it lists under `using`. Invariants may use each other. */
  readonly uses: Plan<Invariant>[];
  readonly listedSummaries: Owned<Summary>[];
  readonly behaviours: Behaviour[];
}

/** What stands beside the code in a proof. */
export interface Surroundings {
  readonly summaries: readonly Owned<Summary>[];
  readonly ghosts: readonly Owned<Ghost>[];
}

export const MESSAGE_NAMES: readonly string[] = ['CALLER_ID', 'VCallValue'];
export const ENVIRONMENT_NAMES: readonly string[] = [
  'ACCT_ID',
  ...Object.keys(environmentNames(unknownEnvironment())),
];

function stepExpressions(step: Step): (Expression | undefined)[] {
  switch (step.kind) {
    case 'assume':
    case 'assert':
      return [step.condition];
    case 'assign':
      return [step.value];
    case 'call':
      return [...step.args, step.sender, step.value];
    case 'callAny':
      return [step.sender, step.value];
    default:
      return step.kind === 'wait' ? [step.seconds] : [];
  }
}

function expressionsOf(spec: Invariant | Property | Ghost | Summary): (Expression | undefined)[] {
  const ofUpdates = (updates: Summary['updates']): Expression[] =>
    updates.flatMap(({ target, value }) => [target, value]);
  if (spec.kind === 'ghost') return spec.hooks.flatMap(({ updates }) => ofUpdates(updates));
  if (spec.kind === 'summary')
    return [
      ...(spec.iff ?? []),
      ...(spec.returns ?? []),
      ...spec.postconditions,
      ...ofUpdates(spec.updates),
    ];
  const definitions = spec.definitions.map(({ value }) => value);
  if (spec.kind === 'property') return [...definitions, ...spec.steps.flatMap(stepExpressions)];
  return [
    ...definitions,
    ...spec.holds,
    ...(spec.duringCalls ?? []),
    ...spec.assumptions,
    ...spec.functionAssumptions.flatMap(({ conditions }) => conditions),
  ];
}

const wordsIn = (expression: Expression | undefined): string[] =>
  expression
    ? [
        ...(expression.kind === 'name'
          ? [expression.name]
          : expression.kind === 'member'
            ? [expression.member.name]
            : []),
        ...operandsOf(expression).flatMap(wordsIn),
      ]
    : [];

/** Whether a name or a member anywhere in the spec is spelled so. */
export const mentions = (spec: Invariant | Property | Ghost | Summary, word: string): boolean =>
  expressionsOf(spec).flatMap(wordsIn).includes(word);

export const updatesGhost = ({ spec, contract }: Owned<Summary>, ghost: Owned<Ghost>): boolean =>
  contract === ghost.contract &&
  spec.updates.some(({ target }) => rootName(target) === ghost.spec.name.name);

/** The plan and every invariant that it rests on. */
export function closureOf(plan: Plan): Plan[] {
  const closure = new Set([plan]);
  for (const member of closure) for (const used of member.uses) closure.add(used);
  return [...closure];
}

export const invariantsBehind = (plan: Plan): Plan<Invariant>[] =>
  closureOf(plan).filter((member): member is Plan<Invariant> => member.spec.kind === 'invariant');

export const hasAssumptions = ({ spec }: Plan<Invariant>): boolean =>
  spec.assumptions.length + spec.functionAssumptions.length > 0;

function refuseRepeats(names: readonly Identifier[]): void {
  const isTaken = (name: string): boolean =>
    ENVIRONMENT_NAMES.includes(name) || MESSAGE_NAMES.includes(name);
  const repeated = names.find(
    ({ name }, i) => isTaken(name) || names.findIndex((other) => other.name === name) < i,
  );
  if (repeated)
    throw new InputError(`\`${repeated.name}\` already has a meaning in this spec`, repeated.span);
}

/** The invariants, properties, ghosts and summaries of a project. */
export class Protocol {
  private readonly plans = new Map<Spec, Plan>();

  constructor(
    private readonly specs: () => readonly Spec[],
    readonly context: SpecContext,
  ) {}

  private codeNamed({ name, span }: Identifier): Contract {
    const contract = this.context.findContract(name, span);
    if (contract.runtime.bytes.length === 0)
      throw new InputError(
        `${contract.name} has no code; name a contract that can be deployed`,
        span,
      );
    return contract;
  }

  owned<S extends Spec>(spec: S): Owned<S> {
    return {
      spec,
      name: `${spec.contract.name}.${spec.name.name}`,
      contract: this.codeNamed(spec.contract),
    };
  }

  planOf<S extends Invariant | Property>(spec: S): Plan<S> {
    if (this.plans.has(spec)) return this.plans.get(spec) as Plan<S>;
    const { declarations, callees, definitions, using } = spec;
    refuseRepeats([
      ...declarations.map(({ variable }) => variable),
      ...callees.map(({ account }) => account),
      ...definitions.map(({ variable }) => variable),
    ]);
    const held = declarations.map(({ variable: { name }, type }) => ({
      name,
      type: typeNamed(type),
      holds: type.kind === 'named' ? type.holds : undefined,
    }));
    const misplaced = held.find(({ type, holds }) => holds && type.kind !== 'address');
    if (misplaced) throw new InputError('only an address holds code', misplaced.holds!.span);
    const plan: Plan<S> = {
      ...this.owned(spec),
      accounts: [
        ...held.flatMap(({ name, holds }) =>
          holds ? [{ name, contracts: holds.name === 'EOA' ? [] : [this.codeNamed(holds)] }] : [],
        ),
        ...callees.map(({ account, contracts }) => ({
          name: account.name,
          contracts: contracts.map((name) => this.codeNamed(name)),
        })),
      ],
      variables: held.filter(({ holds }) => !holds),
      definitions: new Map(definitions.map(({ variable, value }) => [variable.name, value])),
      uses: [],
      listedSummaries: [],
      behaviours: [],
    };
    this.plans.set(spec, plan);
    for (const reference of using) {
      const used = this.find(reference, spec);
      if (used.kind === 'summary') plan.listedSummaries.push(this.owned(used));
      else if (isBehaviour(used)) plan.behaviours.push(used);
      else if (used !== spec) plan.uses.push(this.usable(this.planOf(used), plan, reference.span));
    }
    return plan;
  }

  private find(
    { contract, name, span }: SpecReference,
    user: Spec,
  ): Invariant | Summary | Behaviour {
    const owner = (contract ?? user.contract).name;
    const found = this.specs().find(
      (spec) => spec.contract.name === owner && spec.name.name === name.name,
    );
    if (found?.kind === 'invariant' || found?.kind === 'summary' || found?.kind === 'behaviour')
      return found;
    if (found)
      throw new InputError(
        `${owner}.${name.name} is a ${found.kind}; only invariants, summaries and behaviours can be used`,
        span,
      );
    const known = this.specs()
      .filter(({ kind }) => kind === 'invariant' || kind === 'summary')
      .map((spec) => `${spec.contract.name}.${spec.name.name}`);
    throw new InputError(
      `there is no invariant or summary ${owner}.${name.name}.${didYouMean(`${owner}.${name.name}`, known)}`,
      span,
    );
  }

  /** An invariant speaks of accounts, and its user must have them. */
  private usable(used: Plan<Invariant>, user: Plan, span: Span): Plan<Invariant> {
    if (
      used.contract !== user.contract &&
      !user.accounts.some(({ contracts }) => contracts.includes(used.contract))
    ) {
      throw new InputError(
        `${used.name} is about ${used.spec.contract.name}; declare an account that holds it, as in \`Other : address ${used.spec.contract.name}\``,
        span,
      );
    }
    for (const { name, contracts } of used.accounts) {
      const own = user.accounts.find((account) => account.name === name);
      const agrees =
        own &&
        (own.contracts.length === 0) === (contracts.length === 0) &&
        own.contracts.every((contract) => contracts.includes(contract));
      if (!agrees)
        throw new InputError(
          `${used.name} speaks of the account \`${name}\`; declare it here in the same way`,
          span,
        );
    }
    return used;
  }

  /**
   * A proof takes on the summaries of all that it uses. A ghost means one thing everywhere, so it
   * brings the summaries that update it.
   */
  surroundingsOf(plan: Plan): Surroundings {
    const closure = closureOf(plan);
    const contracts = closure.flatMap(({ contract, accounts }) => [
      contract,
      ...accounts.flatMap((account) => account.contracts),
    ]);
    const ofKind = <K extends 'ghost' | 'summary'>(kind: K): Owned<Spec & { kind: K }>[] =>
      this.specs()
        .filter((spec): spec is Spec & { kind: K } => spec.kind === kind)
        .map((spec) => this.owned(spec))
        .filter(({ contract }) => contracts.includes(contract));
    const [ghosts, summaries] = [ofKind('ghost'), ofKind('summary')];
    const active = new Set<Invariant | Property | Ghost | Summary>(
      closure.flatMap(({ spec, listedSummaries }) => [
        spec,
        ...listedSummaries.map((summary) => summary.spec),
      ]),
    );
    for (const spec of active) {
      for (const ghost of ghosts.filter((candidate) => mentions(spec, candidate.spec.name.name))) {
        active.add(ghost.spec);
        for (const summary of summaries) if (updatesGhost(summary, ghost)) active.add(summary.spec);
      }
    }
    return {
      ghosts: ghosts.filter(({ spec }) => active.has(spec)),
      summaries: summaries.filter(({ spec }) => active.has(spec)),
    };
  }
}
