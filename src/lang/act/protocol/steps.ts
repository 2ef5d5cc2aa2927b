// The steps of a property as the statements of a rule.
import type { Identifier, Span } from '../../../base/span.ts';
import { contractNamed } from '../../../spec/context.ts';
import { REENTRY_SAFE, SELF } from '../../../spec/expression.ts';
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
  const locals = new Set(variables.map(({ name }) => name));
  const snapshots = new Set<string>();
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
    if (step.kind === 'callAny') return { ...call, mode: 'call', results: [] };
    return {
      ...call,
      mode: step.mode,
      success: step.success && bound(step.success).name,
      results: step.results.map(bound),
    };
  };

  const statementOf = (step: StepSyntax): Statement => {
    const { span } = step;
    const names = namesFrom({ ...viewpoint, snapshots }, locals);
    switch (step.kind) {
      case 'assume':
      case 'assert':
        return { ...step, condition: names.resolve(step.condition) };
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

  return property.steps.map(statementOf);
}
