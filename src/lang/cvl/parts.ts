// The parts of a rule, one for each choice of methods.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import { Evaluator, Outlook } from '../../spec/evaluate.ts';
import { builderAt, type Expr } from '../../spec/expression.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import type { Statement } from '../../spec/protocol.ts';
import { Scope } from '../../spec/scope.ts';
import type { ScriptPart } from '../../spec/script.ts';
import { assumeAxioms } from './axioms.ts';
import { assumeLinks, type Link } from './links.ts';
import { asCondition, literal } from './meanings.ts';
import type { Method } from './scene.ts';
import type { Filter, ItemOf, Parameter } from './syntax.ts';
import { Inapplicable, Unsupported } from './unsupported.ts';
import { FIRST_STATE, IS_DEPLOYED, LAST_REVERTED, type Writer } from './writer.ts';

/** Whether the method passes the filters on a variable. They are computed here, with a number for each account. */
export function passes(filters: readonly Filter[], method: Method, outer: Writer): boolean {
  const scope = outer.scene.accounts.reduce(
    (known, { name }, i) => known.bind(name, BigInt(i + 1)),
    new Scope(),
  );
  return filters.every(({ variable, condition }) => {
    const writer = outer.with({
      names: new Map([[variable.name, { kind: 'method', method }]]),
      isQuantified: true,
    });
    const expr = asCondition(writer.meaningOf(condition), condition.span);
    return new Evaluator(scope, new PlainPath(), new Outlook(undefined)).bool(expr) === true;
  });
}

export function declareAll(parameters: readonly Parameter[], writer: Writer): void {
  for (const { type, name } of parameters)
    if (name && !writer.names.has(name.name))
      writer.names.set(name.name, writer.declare(type, name.name));
}

export function begin(
  isDeployed: boolean,
  links: readonly Link[],
  span: Span,
  writer: Writer,
): void {
  writer.write(
    { kind: 'let', name: LAST_REVERTED, value: literal(false, span), span },
    { kind: 'let', name: IS_DEPLOYED, value: literal(isDeployed, span), span },
  );
  // No one can deploy to the zero address.
  const codeAtZero: Expr = { kind: 'account', fact: 'codeSize', address: literal(0n, span), span };
  writer.assume(builderAt(span)('==', codeAtZero, 0n));
  assumeAxioms(writer.scene.spec.all('ghost'), !isDeployed, writer);
  if (isDeployed) assumeLinks(links, writer);
  writer.write({ kind: 'snapshot', name: FIRST_STATE, span });
}

export function partOf(
  title: string | undefined,
  outer: Writer,
  work: (writer: Writer) => void,
): ScriptPart[] {
  const scope = { taken: new Set(outer.taken), unknowns: new Set(outer.unknowns) };
  const partWith = (statements: readonly Statement[]): ScriptPart[] => [
    { title, statements: [...outer.out, ...statements] },
  ];
  try {
    return partWith(outer.apart(work, scope)[0]);
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    return error instanceof Inapplicable ? [] : partWith([error.statement]);
  }
}

export function partsOfRule(
  { parameters, filters, body, span }: ItemOf<'rule'>,
  links: readonly Link[],
  outer: Writer,
): ScriptPart[] {
  const { scene } = outer;
  const declared = [
    ...parameters,
    ...body.flatMap((command) =>
      command.kind === 'declare' && !command.value ? command.variables : [],
    ),
  ];
  const variables = declared.flatMap(({ type, name }) =>
    type.path[0] === 'method' && name ? [name.name] : [],
  );
  const stray = filters.find(({ variable }) => !variables.includes(variable.name));
  if (stray)
    throw new InputError(`the rule has no method \`${stray.variable.name}\``, stray.variable.span);
  const choices = variables.reduce<Method[][]>(
    (earlier, name) => {
      const own = filters.filter(({ variable }) => variable.name === name);
      const methods = scene.parametricMethods().filter((method) => passes(own, method, outer));
      return earlier.flatMap((choice) => methods.map((method) => [...choice, method]));
    },
    [[]],
  );
  return choices.flatMap((methods) =>
    partOf(
      methods.map((method) => scene.titleOf(method)).join(', ') || undefined,
      outer,
      (writer) => {
        methods.forEach((method, i) => writer.names.set(variables[i], { kind: 'method', method }));
        declareAll(parameters, writer);
        begin(true, links, span, writer);
        writer.run(body);
      },
    ),
  );
}
