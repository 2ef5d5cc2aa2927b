// Names that an invariant or a property could read in two ways.
import { builtIns, isBuiltInFunction } from '../built-ins.ts';
import { isStateFunction } from '../cells.ts';
import { isDefinedBy, type Vocabulary } from '../scope.ts';
import type { Expression } from '../syntax.ts';
import { refuseNamesake, UnclearNameError } from '../unclear-names.ts';
import { ENVIRONMENT_NAMES } from './plan.ts';
import type { Standpoint } from './scopes.ts';
import { REENTRY_SAFE } from './semantics.ts';
import { addressOf } from './state.ts';

function isGeneralFunction(
  name: string,
  args: readonly Expression[],
  { setting, old, snapshots }: Standpoint,
): boolean {
  const [first] = args;
  if (name === 'at')
    return args.length === 2 && first.kind === 'name' && snapshots?.has(first.name) === true;
  if (args.length === 1 && (isStateFunction(name) || name === 'hasCode' || (name === 'old' && old)))
    return true;
  const signature = `${name}(${args.map(() => '_').join(',')})`;
  return (
    isBuiltInFunction(name, args.length) || isDefinedBy(setting.context.vocabularies, signature)
  );
}

/**
 * It refuses such names, and reads `#max(a, b)` with the `general` vocabularies where the contract
 * has a `max` of its own.
 */
export function namesakes(standpoint: Standpoint, general: readonly Vocabulary[]): Vocabulary {
  const { self, plan, locals } = standpoint;
  const isAccount = (name: string): boolean =>
    plan?.accounts.some((account) => account.name === name) === true;
  return {
    evaluate(expression, evaluator) {
      if (expression.kind === 'member' && expression.object.kind === 'name') {
        const { name, span } = expression.object;
        if (isAccount(name) && evaluator.scope.lookUp(name)?.value !== addressOf(name))
          throw new UnclearNameError(
            `\`${name}\` is a declared account, and a quantifier binds it too`,
            span,
          );
      }
      if (expression.kind !== 'call' || expression.callee.kind !== 'name') return undefined;
      const { callee, args } = expression;
      const name = callee.name.replace(/^#/, '');
      const own = self.contract!.abi.functions.filter(
        (entry) => entry.name === name && entry.inputs.length === args.length,
      );
      if (own.length === 0 || !isGeneralFunction(name, args, standpoint)) return undefined;
      if (
        name === callee.name &&
        own.some(({ mutability }) => mutability === 'view' || mutability === 'pure')
      )
        throw new UnclearNameError(
          `\`${name}\` is a function of ${self.contract!.name} too; write \`ACCT_ID.${name}\` for that one, or \`#${name}\` for the other`,
          callee.span,
        );
      for (const vocabulary of [...general, builtIns]) {
        const value = vocabulary.evaluate(
          { ...expression, callee: { ...callee, name } },
          evaluator,
        );
        if (value !== undefined) return value;
      }
      return undefined;
    },
    checkName(identifier) {
      const { name, span } = identifier;
      if (!locals.has(name)) return;
      if (name === REENTRY_SAFE || name === 'CALLEE_ID') refuseNamesake(identifier, self.contract);
      if (ENVIRONMENT_NAMES.includes(name) || isAccount(name) || plan?.definitions.has(name))
        throw new UnclearNameError(
          `\`${name}\` names an argument or a key here, and has another meaning in this spec`,
          span,
        );
    },
    names: () => [],
  };
}
