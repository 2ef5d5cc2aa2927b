// A K rule as a lemma of the spec form.
import { InputError } from '../../base/input-error.ts';
import { textOf } from '../../base/span.ts';
import type { Lemma, LemmaVariable } from '../../spec/lemma.ts';
import { chainOf, operandsOf } from '../act/names.ts';
import type { Expression } from '../act/syntax.ts';
import type { Definitions } from './definitions.ts';
import { formOf } from './parse/forms.ts';
import type { LemmaSource } from './sources.ts';
import type { RuleSyntax } from './syntax.ts';

const ON_CONDITIONS = new Set(['and', 'or', 'implies', 'xorBool', 'not', 'bool2Word']);
/** Built-in functions whose last argument is bytes, and the sorts that are. */
const ON_BYTES =
  /^(?:#asWord|#take|#drop|#pad(?:Right)?ToWidth|lengthBytes|#sizeByteArray|#sizeWordStack|keccakIntList)$/;
const ANNOTATION = /^\s*:\s*([A-Z]\w*[a-z]\w*)/;

/**
 * The operands of an expression that must be conditions, and those that must be something other
 * than numbers or conditions.
 */
function sortedOperands(
  expression: Expression,
  definitions: Definitions,
): { conditions: Expression[]; others: Expression[] } {
  const sorts = definitions.of(expression)?.production.argumentSorts;
  if (sorts) {
    const { args } = formOf(expression)!;
    return {
      conditions: args.filter((_, i) => sorts[i] === 'Bool'),
      others: args.filter((_, i) => sorts[i] !== 'Bool' && sorts[i] !== 'Int'),
    };
  }
  const operands = [...operandsOf(expression)];
  const operator =
    'operator' in expression
      ? expression.operator
      : expression.kind === 'call'
        ? textOf(expression.callee.span)
        : '';
  const isOnConditions =
    ON_CONDITIONS.has(operator) ||
    ((operator === '==' || operator === '=/=') && operands.some(({ kind }) => kind === 'boolean'));
  return {
    conditions:
      expression.kind === 'conditional' ? [expression.condition] : isOnConditions ? operands : [],
    others:
      operator === '++'
        ? operands
        : operator === ':' || ON_BYTES.test(operator)
          ? operands.slice(-1)
          : [],
  };
}

/** Each is a condition where it is used or annotated as one. */
export function variablesOfRule(
  terms: readonly Expression[],
  conditions: readonly Expression[],
  definitions: Definitions,
  isAnyCase = false,
): LemmaVariable[] {
  const names = definitions.variablesIn([...terms, ...conditions], isAnyCase);
  const flags = new Set(conditions.map(({ span }) => textOf(span)));
  const visit = (expression: Expression): void => {
    const sorted = sortedOperands(expression, definitions);
    if (expression.kind === 'name' && names.includes(expression.name)) {
      const sort =
        ANNOTATION.exec(
          expression.span.file.text.slice(
            expression.span.start + expression.name.length,
            expression.span.end + 40,
          ),
        )?.[1] ?? 'Int';
      if (sort !== 'Int') (sort === 'Bool' ? sorted.conditions : sorted.others).push(expression);
    }
    for (const operand of sorted.conditions) if (operand.kind === 'name') flags.add(operand.name);
    const other = sorted.others.find(
      (operand) => operand.kind === 'name' && names.includes(operand.name),
    );
    if (other)
      throw new InputError(
        'a variable of a lemma stands for an integer or a condition',
        other.span,
      );
    operandsOf(expression).forEach(visit);
  };
  [...terms, ...conditions].forEach(visit);
  return names.map((name) => ({ name, sort: flags.has(name) ? 'Bool' : 'Int' }));
}

/** On the left of a rule each `_` is a variable of its own. */
function namingWildcards<T>(part: T, count = { value: 0 }): T {
  if (Array.isArray(part)) return part.map((item: unknown) => namingWildcards(item, count)) as T;
  if (typeof part !== 'object' || part === null || !('kind' in part)) return part;
  if (part.kind === 'wildcard') return { ...part, kind: 'name', name: `_${++count.value}` };
  return Object.fromEntries(
    Object.entries(part).map(([key, value]) => [key, namingWildcards(value, count)]),
  ) as T;
}

export const hasAttribute = (
  { attributes }: Pick<RuleSyntax, 'attributes'>,
  name: string,
): boolean => attributes.some((attribute) => attribute.name === name);

export function translateLemma(
  syntax: RuleSyntax,
  name: string,
  source: LemmaSource,
  definitions: Definitions,
): Lemma {
  const sides = [namingWildcards(syntax.left), syntax.right];
  const premises = syntax.condition ? chainOf(syntax.condition, 'and') : [];
  const variables = variablesOfRule(sides, premises, definitions);
  const known = variables.map((one) => one.name);
  const names = definitions.namesWith(known);
  const conditions = names.resolveAll(premises);
  const [left, right] = names.resolveAll(sides);
  // A mark that names no variable is on all of them.
  const marked = (mark: string): string[] =>
    syntax.attributes
      .filter((attribute) => attribute.name === mark && syntax.kind === 'rule')
      .flatMap(({ argument, span }) => {
        const listed = argument?.split(',').map((text) => text.trim()) ?? known;
        const unknown = listed.find((text) => !known.includes(text));
        if (unknown !== undefined)
          throw new InputError(`the rule has no variable \`${unknown}\``, span);
        return listed;
      });
  return {
    name,
    span: syntax.span,
    kind: syntax.kind,
    variables,
    left,
    right,
    conditions,
    isTrusted: hasAttribute(syntax, 'trusted'),
    origin: source.isForK ? 'hint' : source.isShipped ? 'kact' : 'user',
    isForSolver: hasAttribute(syntax, 'smt-lemma'),
    concrete: marked('concrete'),
    symbolic: marked('symbolic'),
  };
}
