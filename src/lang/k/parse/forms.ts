import { isBuiltInOperator } from '../../act/parse/operators.ts';
import type { Expression } from '../../act/syntax.ts';
import type { Production, ProductionItem } from '../syntax.ts';

/** The functions by which K describes a type of argument, each with its sort. */
export const ARGUMENT_FUNCTIONS: ReadonlyMap<string, string> = new Map([
  ['#enc', 'Bytes'],
  ['#getValue', 'Int'],
  ['#typeName', 'String'],
  ['#lenOfHead', 'Int'],
  ['#isStaticType', 'Bool'],
]);

export interface FormUse {
  /**
   * Equal to the `form` of the production that declares it, wherever that draws the lines between
   * its tokens.
   */
  readonly form: string;
  readonly args: readonly Expression[];
}

/** Reads a name with its members, indexes and arguments as the use of a declared form. */
export function formOf(expression: Expression): FormUse | undefined {
  const extend = (
    base: Expression,
    text: string,
    args: readonly Expression[],
  ): FormUse | undefined => {
    const use = formOf(base);
    return use && { form: use.form + text, args: [...use.args, ...args] };
  };
  switch (expression.kind) {
    case 'name':
      return { form: expression.name, args: [] };
    case 'member':
      return extend(expression.object, `.${expression.member.name}`, []);
    case 'index':
      return extend(expression.object, '[_]', [expression.index]);
    case 'call': {
      const { callee, args } = expression;
      // A rule for one type of argument, as in `#enc(#bytes4(X))`, is a function of its own.
      const typed =
        callee.kind === 'name' &&
        ARGUMENT_FUNCTIONS.has(callee.name) &&
        args.length === 1 &&
        args[0].kind === 'call' &&
        formOf(args[0]);
      if (typed) return extend(callee, `(${typed.form})`, typed.args);
      const isInfix =
        callee.kind === 'name' && args.length === 2 && callee.span.start >= args[0].span.end;
      return extend(callee, isInfix ? '' : `(${args.map(() => '_').join(',')})`, args);
    }
    default:
      return undefined;
  }
}

/** The dotted name at the start of a text. */
export function leadingName(text: string): string | undefined {
  return /^[#.]?[A-Za-z][\w$']*(?:\.[A-Za-z_][\w$']*)*/.exec(text)?.[0];
}

export function describeItems(
  items: readonly ProductionItem[],
): Pick<Production, 'items' | 'form' | 'head' | 'argumentSorts'> {
  const spelled = (hole: string): string =>
    items.map((item) => ('token' in item ? item.token.replaceAll(' ', '') : hole)).join('');
  const argumentSorts = items.flatMap((item) => ('sort' in item ? [item.sort] : []));
  return { items, form: spelled('_'), head: leadingName(spelled(' ')), argumentSorts };
}

/** The token of `Sort "token" Sort`, unless the grammar has that operator already. */
export function newInfixOperator({ items }: Production): string | undefined {
  const [left, middle, right] = items;
  if (items.length !== 3 || 'token' in left || 'sort' in middle || 'token' in right)
    return undefined;
  return isBuiltInOperator(middle.token) ||
    !/^[^\s()[\]",]+$/.test(middle.token) ||
    middle.token === '=>'
    ? undefined
    : middle.token;
}
