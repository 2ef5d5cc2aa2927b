// A rule or an invariant of CVL as a script.
import { spelled } from '../../base/span.ts';
import { asked, type Assumption } from '../../kernel/evm/index.ts';
import { childrenOf, type Expr } from '../../spec/expression.ts';
import { expressionsIn, type Ghost, type Statement, statementsIn } from '../../spec/protocol.ts';
import type { Script } from '../../spec/script.ts';
import { builtInRule } from './built-in-rules.ts';
import { claim, TRANSLATOR } from './commands.ts';
import { ghostOf, WIDE } from './ghosts.ts';
import { triggersOf } from './hooks.ts';
import { historyOf, partsOfInvariant } from './induction.ts';
import { linksOf, linkTriggers, refuseReadsOfLinkedEntries } from './links.ts';
import { allHandlers } from './methods-block.ts';
import { declareAll, partsOfRule } from './parts.ts';
import type { Scene } from './scene.ts';
import { recovering, signers } from './signatures.ts';
import type { GoalSyntax } from './specification.ts';
import type { AroundUnknownCode } from './summaries.ts';
import { Unsupported } from './unsupported.ts';
import { IS_DEPLOYED, Writer } from './writer.ts';

export const nameOf = (goal: string, { main }: Scene): string => `${main.contract.name}.${goal}`;

/** Only an assumption about all integers may be cut down to the wide ones. `sign` is 1 where the expression is assumed, -1 where it is denied. */
function refuseWideQuantifiers(expr: Expr, sign: number): void {
  if (
    expr.kind === 'quantifier' &&
    expr.binders.some((binder) => 'type' in binder && binder.type === WIDE)
  ) {
    const isWeakened = sign === { forall: 1, exists: -1, sum: NaN }[expr.quantifier];
    if (!isWeakened)
      throw new Unsupported(
        'a quantifier over `mathint` other than a `forall` that is required',
        expr.span,
      );
  }
  const operator = expr.kind === 'operator' ? expr.operator : expr.kind;
  childrenOf(expr).forEach((child, i) => {
    const isDenied = operator === 'not' || (operator === 'implies' && i === 0);
    refuseWideQuantifiers(
      child,
      isDenied ? -sign : ['and', 'or', 'implies', 'quantifier'].includes(operator) ? sign : 0,
    );
  });
}

function assumptionsOf(
  goal: GoalSyntax,
  { options, accounts }: Scene,
  hasLinks: boolean,
): Assumption[] {
  const name = goal.name.name;
  const isNarrowed =
    options.methods !== undefined ||
    options.excludedMethods.length > 0 ||
    options.parametricContracts !== undefined;
  const isInvariant = goal.kind === 'invariant';
  const statements = {
    link:
      hasLinks && 'Linked variables hold the addresses of the contracts that they are linked to.',
    filter:
      isInvariant &&
      goal.filters.length > 0 &&
      `The functions that the filter of ${name} leaves out keep it: ${goal.filters.map(({ condition }) => spelled(condition)).join()}`,
    methods:
      isInvariant && isNarrowed && 'The functions that the conf leaves out keep each invariant.',
    preserved:
      isInvariant &&
      goal.preserved.length > 0 &&
      `Each call meets the \`preserved\` blocks of ${name}.`,
    scene:
      isInvariant &&
      accounts.length > 1 &&
      "The scene's other contracts have empty storage when the constructor runs.",
  };
  return Object.entries(statements).flatMap(([tag, statement]) =>
    statement ? [asked(tag, statement)] : [],
  );
}

function scriptOf(goal: GoalSyntax, scene: Scene, around?: AroundUnknownCode): Script {
  const { spec, options, accounts, main } = scene;
  const { span } = goal;
  const writer = new Writer(scene, TRANSLATOR);
  const links = linksOf(writer);
  if (goal.kind === 'invariant') declareAll(goal.parameters, writer);
  const claiming = (kind: 'assert' | 'assume'): Statement[] =>
    goal.kind === 'invariant'
      ? writer.attempt((inner) => claim(kind, goal, writer.names, inner))
      : [];
  const whenDeployed = (ifTrue: Statement[]): Statement[] => [
    {
      kind: 'if',
      condition: { kind: 'variable', name: IS_DEPLOYED, span },
      ifTrue,
      ifFalse: [],
      span,
    },
  ];
  const strong =
    goal.kind === 'invariant' && (goal.strength ?? options.defaultStrength) === 'strong'
      ? { assert: whenDeployed(claiming('assert')), assume: whenDeployed(claiming('assume')) }
      : undefined;
  const constants: Ghost[] = [];
  const handlers = allHandlers(
    { links, constants, strong, around },
    span,
    writer.with({ names: new Map() }),
  );
  const hooks = spec.all('hook').flatMap((hook) => triggersOf(hook, writer));
  const triggers = [
    ...linkTriggers(links),
    ...hooks.toSorted(
      (a, b) => Number(a.event.kind === 'opcode') - Number(b.event.kind === 'opcode'),
    ),
  ];
  const history = goal.kind === 'invariant' ? historyOf(links, span, writer) : [];
  const parts =
    goal.kind === 'rule' ? partsOfRule(goal, links, writer) : partsOfInvariant(goal, links, writer);
  const statements = [
    ...parts.flatMap((part) => part.statements),
    ...[...triggers, ...handlers].flatMap(({ body }) => body),
  ];
  for (const step of statementsIn(statements))
    for (const expr of expressionsIn(step)) {
      refuseWideQuantifiers(expr, Number(step.kind === 'assume'));
      refuseReadsOfLinkedEntries(expr, links);
    }
  const named = ({ id }: { readonly id: string }): Script['contract'] => ({ name: id, span });
  return {
    name: nameOf(goal.name.name, scene),
    contract: named(main.contract),
    span,
    restsOn: assumptionsOf(goal, scene, links.length > 0),
    accounts: accounts.slice(1).map(({ name, contract }) => ({ name, contract: named(contract) })),
    ghosts: [
      ...spec.all('ghost').map((ghost) => ghostOf(ghost, scene)),
      ...constants,
      signers(named(main.contract)),
    ],
    triggers,
    handlers: [...handlers, recovering(span)],
    parts,
    history,
    uses: [...writer.uses].map((name) => nameOf(name, scene)),
    needsWitness: options.checksVacuity,
    loopLimit: options.loopLimit,
  };
}

/** Throws `Unsupported` for what every part would need. */
export function translate(goal: GoalSyntax, scene: Scene): Script {
  if (goal.kind !== 'rule' || !goal.isBuiltIn) return scriptOf(goal, scene);
  const builtIn = builtInRule(goal, scene);
  return scriptOf(builtIn.rule, builtIn.scene, builtIn.around);
}
