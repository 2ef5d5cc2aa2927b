// The invariants, properties, ghosts and summaries of a project, as modules of the spec form.
import { InputError } from '../../../base/input-error.ts';
import type { Span } from '../../../base/span.ts';
import { didYouMean } from '../../../base/suggest.ts';
import type { Contract } from '../../../contract/contract.ts';
import { BLOCK_FIELDS, type Expr, SELF } from '../../../spec/expression.ts';
import {
  expressionsIn,
  ghostsIn,
  type Hook,
  type Invariant,
  linesOf,
  type Module,
  type RuleGoal,
  type Summary,
} from '../../../spec/protocol.ts';
import { deployableContract, type SpecContext } from '../context.ts';
import { type Home, translateLoops } from '../loops.ts';
import { definitionsOf, refuseRepeats, rootName } from '../names.ts';
import {
  type GhostSyntax,
  type InvariantSyntax,
  isBehaviour,
  nameOf,
  type PropertySyntax,
  referenceName,
  type Spec,
  type SpecReference,
  type SummarySyntax,
} from '../syntax.ts';
import { codeHeld, typeNamed } from '../types.ts';
import { hooksOf, translateGhost } from './ghosts.ts';
import { assumedByLines, invariantLines } from './invariant.ts';
import { MESSAGE_NAMES, namesFrom, type Viewpoint } from './names.ts';
import { statementsOf } from './steps.ts';
import { translateSummary } from './summaries.ts';

export type GoalSyntax = InvariantSyntax | PropertySyntax;

export const isGoal = (spec: Spec): spec is GoalSyntax =>
  spec.kind === 'invariant' || spec.kind === 'property';

/** A goal with the specs that it lists under `using`. */
interface Translated {
  readonly goal: Invariant | RuleGoal;
  readonly invariants: readonly InvariantSyntax[];
  readonly summaries: readonly SummarySyntax[];
}

function declaredBy({
  declarations,
  callees,
  definitions,
}: GoalSyntax): Pick<RuleGoal, 'accounts' | 'variables'> {
  refuseRepeats(
    [
      ...declarations.map(({ variable }) => variable),
      ...callees.map(({ account }) => account),
      ...definitions.map(({ variable }) => variable),
    ],
    (name) => name === SELF || Object.hasOwn(BLOCK_FIELDS, name) || MESSAGE_NAMES.includes(name),
  );
  const declared = declarations.map(({ variable: { name }, type }) => ({
    name,
    type: typeNamed(type),
    holds: codeHeld(type),
  }));
  const misplaced = declared.find(({ type, holds }) => holds && type.kind !== 'address');
  if (misplaced) throw new InputError('only an address holds code', misplaced.holds!.span);
  return {
    accounts: [
      ...declared.flatMap(({ name, holds }) =>
        holds ? { name, contracts: holds.name === 'EOA' ? [] : [holds] } : [],
      ),
      ...callees.map(({ account, contracts }) => ({ name: account.name, contracts })),
    ],
    variables: declared.filter(({ holds }) => !holds).map(({ name, type }) => ({ name, type })),
  };
}

export class Protocol {
  private readonly translated = new Map<GoalSyntax, Translated>();

  constructor(
    private readonly specs: () => readonly Spec[],
    private readonly context: SpecContext,
  ) {}

  named(name: string): Spec | undefined {
    return this.specs().find((spec) => nameOf(spec) === name);
  }

  private contractOf({ contract }: Pick<Spec, 'contract'>): Contract {
    return deployableContract(contract, this.context);
  }

  private viewpointOf(spec: Spec, accounts: RuleGoal['accounts'] = []): Viewpoint {
    const { context } = this;
    return {
      context,
      contract: this.contractOf(spec),
      accounts: new Map(
        accounts.map(({ name, contracts }) => [
          name,
          contracts.map((held) => deployableContract(held, context)),
        ]),
      ),
      ghosts: this.specs()
        .filter((other) => other.kind === 'ghost')
        .map((syntax) => ({ syntax, contract: this.contractOf(syntax) })),
      declared: spec.declarations.map(({ variable }) => variable.name),
      definitions: 'definitions' in spec ? definitionsOf(spec) : new Map(),
    };
  }

  /** The code in which its loops may stand. */
  private homesOf(spec: GoalSyntax, accounts: RuleGoal['accounts']): Home[] {
    return [spec.contract, ...accounts.flatMap(({ contracts }) => contracts)].flatMap(
      (reference) => {
        const contract = this.contractOf({ contract: reference });
        const codes = [
          contract.runtime,
          (spec.kind === 'invariant' && contract.creation) || [],
        ].flat();
        return codes.map((bytecode) => ({ reference, contract, bytecode }));
      },
    );
  }

  private used(reference: SpecReference, user: Spec): Spec {
    const name = referenceName(reference, user);
    const found = this.named(name);
    if (found?.kind === 'invariant' || found?.kind === 'summary' || found?.kind === 'behaviour')
      return found;
    if (found)
      throw new InputError(
        `${name} is a ${found.kind}; only invariants, summaries and behaviours can be used`,
        reference.span,
      );
    const known = this.specs()
      .filter(({ kind }) => kind === 'invariant' || kind === 'summary')
      .map(nameOf);
    throw new InputError(
      `there is no invariant or summary ${name}.${didYouMean(name, known)}`,
      reference.span,
    );
  }

  /** An invariant speaks of accounts, and its user must have them. */
  private requireUsable(invariant: InvariantSyntax, user: Viewpoint, span: Span): void {
    const used = this.viewpointOf(invariant, declaredBy(invariant).accounts);
    const [title, owner] = [nameOf(invariant), invariant.contract.name];
    if (![user.contract, ...[...user.accounts.values()].flat()].includes(used.contract))
      throw new InputError(
        `${title} is about ${owner}; declare an account that holds it, as in \`Other : address ${owner}\``,
        span,
      );
    for (const [name, contracts] of used.accounts) {
      const own = user.accounts.get(name);
      const agrees =
        own &&
        (own.length === 0) === (contracts.length === 0) &&
        own.every((contract) => contracts.includes(contract));
      if (!agrees)
        throw new InputError(
          `${title} speaks of the account \`${name}\`; declare it here in the same way`,
          span,
        );
    }
  }

  private translate(spec: GoalSyntax): Translated {
    const declared = declaredBy(spec);
    const viewpoint = this.viewpointOf(spec, declared.accounts);
    const listed = spec.using.map((reference) => this.used(reference, spec));
    listed.forEach(
      (used, i) =>
        used.kind === 'invariant' && this.requireUsable(used, viewpoint, spec.using[i].span),
    );
    const invariants = listed
      .filter((used) => used.kind === 'invariant')
      .filter((used) => used !== spec);
    const name = nameOf(spec);
    const variables = declared.variables.map((variable) => variable.name);
    const common = {
      name,
      contract: spec.contract,
      span: spec.span,
      ...declared,
      uses: invariants.map(nameOf),
      behaviours: listed.filter(isBehaviour).map(nameOf),
      loops: translateLoops(spec.loops, this.homesOf(spec, declared.accounts), () =>
        namesFrom(viewpoint, variables),
      ),
    };
    const goal: Invariant | RuleGoal =
      spec.kind === 'property'
        ? {
            kind: 'rule',
            ...common,
            restsOn: [],
            statements: statementsOf(spec, declared, viewpoint),
          }
        : {
            kind: 'invariant',
            ...common,
            restsOn: assumedByLines(spec, name),
            ...invariantLines(spec, variables, viewpoint),
          };
    return { goal, invariants, summaries: listed.filter((used) => used.kind === 'summary') };
  }

  /**
   * The goal, and then all that it rests on. It takes on the summaries of all that it uses. A ghost
   * means one thing everywhere, so it brings the summaries that update it.
   */
  moduleOf(root: GoalSyntax): Module {
    const closure = new Set([root]);
    for (const spec of closure) {
      if (!this.translated.has(spec)) this.translated.set(spec, this.translate(spec));
      for (const used of this.translated.get(spec)!.invariants) closure.add(used);
    }
    const parts = [...closure].map((spec) => this.translated.get(spec)!);
    const goals = parts.map(({ goal }) => goal);
    const contracts = goals
      .flatMap(({ contract, accounts }) => [
        contract,
        ...accounts.flatMap((account) => account.contracts),
      ])
      .map((contract) => this.contractOf({ contract }));
    const candidates = this.specs()
      .filter((spec) => spec.kind === 'ghost' || spec.kind === 'summary')
      .filter((spec) => contracts.includes(this.contractOf(spec)));

    const reached = new Set(
      parts.flatMap(({ summaries }): (GhostSyntax | SummarySyntax)[] => [...summaries]),
    );
    const reachGhostsIn = (lines: readonly Expr[]): void => {
      const read = ghostsIn(lines);
      for (const ghost of candidates.filter(
        ({ kind, name }) => kind === 'ghost' && read.includes(name.name),
      )) {
        const updatesIt = (spec: GhostSyntax | SummarySyntax): boolean =>
          spec.kind === 'summary' &&
          this.contractOf(spec) === this.contractOf(ghost) &&
          spec.updates.some(({ target }) => rootName(target) === ghost.name.name);
        for (const spec of [ghost, ...candidates.filter(updatesIt)]) reached.add(spec);
      }
    };
    reachGhostsIn(goals.flatMap(linesOf));
    reachGhostsIn(goals[0].loops!.flatMap(({ lines }) => lines));
    const [hooks, summaries] = [new Map<Spec, Hook[]>(), new Map<Spec, Summary[]>()];
    for (const spec of reached) {
      if (spec.kind === 'ghost') hooks.set(spec, hooksOf(spec, this.viewpointOf(spec)));
      else summaries.set(spec, translateSummary(spec, this.viewpointOf(spec)));
      reachGhostsIn(
        (summaries.get(spec) ?? []).flatMap(({ succeedsIff = [], returns = [] }) => [
          ...succeedsIff,
          ...returns,
        ]),
      );
      reachGhostsIn(
        (hooks.get(spec) ?? summaries.get(spec)!).flatMap(({ body }) =>
          body.flatMap(expressionsIn),
        ),
      );
    }
    // Hooks and summaries take effect in the order in which they are written.
    const active = candidates.filter((spec) => reached.has(spec));
    return {
      goals,
      ghosts: active
        .filter((spec) => spec.kind === 'ghost')
        .map((spec) => translateGhost(spec, this.context)),
      hooks: active.flatMap((spec) => hooks.get(spec) ?? []),
      summaries: active.flatMap((spec) => summaries.get(spec) ?? []),
    };
  }
}
