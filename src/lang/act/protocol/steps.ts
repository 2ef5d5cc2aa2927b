// The steps of a property as the statements of a rule.
import { InputError } from '../../../base/input-error.ts';
import { type Identifier, locate, type Span } from '../../../base/span.ts';
import { contractNamed } from '../../../spec/context.ts';
import { builderAt, REENTRY_SAFE, SELF } from '../../../spec/expression.ts';
import type { Callee, CallStatement, RuleGoal, Statement } from '../../../spec/protocol.ts';
import { refuseRepeats } from '../names.ts';
import { Names } from '../resolve.ts';
import { undeclaredAccount } from '../state-names.ts';
import type { AnyCallStep, CallStep, PropertySyntax, StepSyntax } from '../syntax.ts';
import { entriesCalled } from './entries.ts';
import { isReserved, namesFrom, unknownSnapshot, type Viewpoint } from './names.ts';

export function statementsOf(
  property: PropertySyntax,
  { variables, accounts }: Pick<RuleGoal, 'variables' | 'accounts'>,
  viewpoint: Viewpoint,
): Statement[] {
  let locals = new Set(variables.map(({ name }) => name));
  let snapshots = new Set<string>();
  const bound = (variable: Identifier): Identifier => {
    refuseRepeats([variable], (name) => isReserved(name, viewpoint));
    if (variable.name !== '_') locals.add(variable.name);
    return variable;
  };

  const anyEntry = (step: AnyCallStep, span: Span): Callee => {
    const contracts = accounts.find(({ name }) => name === step.account?.name)?.contracts ?? [
      property.contract,
    ];
    const entries = contracts.flatMap((contract) =>
      entriesCalled(step, span, contractNamed(contract, viewpoint.context)).map((signature) => ({
        contract,
        signature,
      })),
    );
    return { kind: 'any', entries };
  };

  const callOf = (step: CallStep | AnyCallStep, span: Span, names: Names): CallStatement => {
    const account = step.account?.name ?? SELF;
    if (account !== SELF && !viewpoint.accounts.get(account)?.length)
      throw undeclaredAccount(step.account!);
    const callee: Callee =
      step.kind === 'call'
        ? { kind: 'function', function: step.name, args: names.resolveAll(step.args) }
        : anyEntry(step, span);
    const [value, sender] = [step.value, step.sender].map((part) => part && names.resolve(part));
    const call = { kind: 'call', account, callee, sender, value, span } as const;
    locals.add(REENTRY_SAFE);
    if (step.kind === 'callAny') {
      const given = step.results.map((variable) => bound(variable).name);
      const [success, message, ...surplus] = step.mode === 'try' ? given : [undefined, ...given];
      if (surplus.length > 0)
        throw new InputError(
          'a call of any function gives only its message',
          step.results.at(-1)!.span,
        );
      return { ...call, mode: step.mode, success, message, results: [] };
    }
    return {
      ...call,
      mode: step.mode,
      success: step.success && bound(step.success).name,
      results: step.results.map(bound),
    };
  };

  const statementOf = (step: Exclude<StepSyntax, { kind: 'else' }>, names: Names): Statement => {
    const { span } = step;
    switch (step.kind) {
      case 'assume':
      case 'assert':
      case 'satisfy':
      case 'if':
        return {
          kind: step.kind === 'satisfy' ? 'cover' : (step.kind as 'assume'),
          condition: names.resolve(step.condition),
          span,
        };
      case 'assign': {
        const value = names.resolve(step.value);
        return { kind: 'let', name: bound(step.variable).name, value, span };
      }
      case 'wait':
        return { ...step, seconds: step.seconds && names.resolve(step.seconds) };
      case 'forget':
        return step;
      case 'snapshot':
      case 'restore':
        if (step.kind === 'snapshot') snapshots.add(step.name.name);
        if (!snapshots.has(step.name.name)) throw unknownSnapshot(step.name, snapshots);
        return { ...step, name: step.name.name };
      default:
        return callOf(step, span, names);
    }
  };

  const waiting = [...property.steps];
  const columnOf = ({ span }: StepSyntax): number => locate(span).column;

  /** What a branch names is known after the `if` only where both branches name it. */
  const branchesOf = (opener: StepSyntax): Record<'ifTrue' | 'ifFalse', Statement[]> => {
    const before = { locals, snapshots };
    const branch = (head: StepSyntax | undefined): typeof before & { body: Statement[] } => {
      [locals, snapshots] = [new Set(before.locals), new Set(before.snapshots)];
      const body = head ? stepsBeyond(columnOf(opener)) : [];
      if (head && body.length === 0)
        throw new InputError('indent the steps that belong to this line', head.span);
      return { locals, snapshots, body };
    };
    const yes = branch(opener);
    const hasElse = waiting[0]?.kind === 'else' && columnOf(waiting[0]) === columnOf(opener);
    const no = branch(hasElse ? waiting.shift() : undefined);
    locals = new Set([...yes.locals].filter((name) => no.locals.has(name)));
    snapshots = new Set([...yes.snapshots].filter((name) => no.snapshots.has(name)));
    return { ifTrue: yes.body, ifFalse: no.body };
  };

  const stepsBeyond = (column: number): Statement[] => {
    const statements: Statement[] = [];
    while (waiting.length > 0 && columnOf(waiting[0]) > column) {
      const step = waiting.shift()!;
      const { span } = step;
      if (step.kind === 'else') throw new InputError('this `else` stands under no `if`', span);
      if (step.kind === 'forget' && column > 0)
        throw new InputError('`forget` cannot stand under an `if`', span);
      const names = namesFrom({ ...viewpoint, snapshots }, locals);
      if ('time' in step && step.time) {
        const seconds = builderAt(step.time.span)('-', names.resolve(step.time), {
          kind: 'block',
          name: 'TIME',
          span,
        });
        statements.push({ kind: 'wait', seconds, span });
      }
      if (step.kind !== 'if') statements.push(statementOf(step, names));
      else
        statements.push({
          kind: 'if',
          condition: names.resolve(step.condition),
          ...branchesOf(step),
          span,
        });
    }
    return statements;
  };

  return stepsBeyond(0);
}
