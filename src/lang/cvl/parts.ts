// A rule has a part for each choice of methods, and an invariant one for each step of its induction.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import { mayRun, READS_TRANSIENT } from '../../kernel/evm/index.ts';
import { declaredIn } from '../../spec/declared.ts';
import { Evaluator, Outlook } from '../../spec/evaluate.ts';
import { SELF } from '../../spec/expression.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import { Scope } from '../../spec/scope.ts';
import type { ScriptPart } from '../../spec/script.ts';
import { FIRST_STATE, holds, IS_DEPLOYED } from './commands.ts';
import { assumeAxioms } from './ghosts.ts';
import { assumeLinks, type Link } from './links.ts';
import { asCondition, literal, type Meaning, type MeaningOf } from './meanings.ts';
import { messageOf, send } from './messages.ts';
import type { Method } from './scene.ts';
import type { Filter, ItemOf, Parameter, Preserved } from './syntax.ts';
import { Inapplicable } from './unsupported.ts';
import { LAST_REVERTED, type Writer } from './writer.ts';

/** Whether the method passes the filters on a variable. They are computed here, with a number for each account. */
function passes(filters: readonly Filter[], method: Method, outer: Writer): boolean {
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

function begin(isDeployed: boolean, links: readonly Link[], span: Span, writer: Writer): void {
  writer.write(
    { kind: 'let', name: LAST_REVERTED, value: literal(false, span), span },
    { kind: 'let', name: IS_DEPLOYED, value: literal(isDeployed, span), span },
  );
  assumeAxioms(writer.scene.spec.all('ghost'), false, writer);
  if (isDeployed) assumeLinks(links, writer);
  writer.write({ kind: 'snapshot', name: FIRST_STATE, span });
}

function partOf(
  title: string | undefined,
  outer: Writer,
  work: (writer: Writer) => void,
): ScriptPart[] {
  try {
    const statements = outer.attempt(work, {
      taken: new Set(outer.taken),
      unknowns: new Set(outer.unknowns),
    });
    return [{ title, statements: [...outer.out, ...statements] }];
  } catch (error) {
    if (error instanceof Inapplicable) return [];
    throw error;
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

/** The most specific block for the method. */
function preservedFor(
  blocks: readonly Preserved[],
  method: Method,
  { scene }: Writer,
): Preserved | undefined {
  const named = blocks.filter(({ pattern }) => pattern && scene.covers(pattern, method));
  return (
    named.find(({ pattern }) => pattern!.owner?.name !== '_') ??
    named.at(0) ??
    blocks.find(({ pattern }) => !pattern)
  );
}

/** `outer` has declared the invariant's parameters. */
export function partsOfInvariant(
  invariant: ItemOf<'invariant'>,
  links: readonly Link[],
  outer: Writer,
): ScriptPart[] {
  const {
    filters,
    preserved,
    condition: { span },
  } = invariant;
  const { scene, names } = outer;
  const assertIt = (writer: Writer): void =>
    writer.write({ kind: 'assert', condition: holds(invariant, names, writer), span });
  const fromAnyState = (writer: Writer): void => {
    begin(true, links, span, writer);
    writer.assume(holds(invariant, names, writer));
  };
  /** Runs the block, and gives the environment and the arguments that it has named. */
  const prepare = (
    block: Preserved | undefined,
    writer: Writer,
  ): { env: MeaningOf<'env'>; args: Meaning[] } => {
    const declare = ({ type, name }: Parameter, unnamed: string): Meaning => {
      const meaning = writer.declare(type, name?.name ?? unnamed);
      if (name) writer.names.set(name.name, meaning);
      return meaning;
    };
    const ofType = (word: string): Parameter => ({ type: { path: [word], dimensions: [], span } });
    const env = declare(block?.env ?? ofType('env'), '#env') as MeaningOf<'env'>;
    const named = block?.pattern?.parameters ?? [];
    const args = (named.length > 0 ? named : [ofType('calldataarg')]).map((parameter) =>
      declare(parameter, '#args'),
    );
    writer.run(block?.body ?? []);
    return { env, args };
  };
  const clear = (space: 'storage' | 'transient', writer: Writer): void =>
    writer.write(
      ...scene.accounts.map(({ name }) => ({ kind: 'clear', account: name, space, span }) as const),
    );

  const base = partOf('the constructor', outer, (writer) => {
    clear('storage', writer);
    clear('transient', writer);
    begin(false, links, span, writer);
    assumeAxioms(scene.spec.all('ghost'), true, writer);
    const { env } = prepare(
      preserved.find(({ pattern }) => pattern?.name.name === 'constructor'),
      writer,
    );
    writer.write({
      kind: 'send',
      label: '#deployment',
      account: SELF,
      callee: { kind: 'constructor' },
      isView: false,
      ...messageOf(env),
      results: [],
      span,
    });
    for (const link of links.filter(({ isPattern }) => !isPattern)) {
      const { account, place, target } = link;
      const found =
        place.kind === 'declared' ? declaredIn(account.contract, place.path, span) : undefined;
      if (found && 'space' in found && found.space === 'code') assumeLinks([link], writer);
      else writer.write({ kind: 'store', place, value: target, span });
    }
    assertIt(writer);
  });
  const steps = scene.parametricMethods().flatMap((method) => {
    const block = preservedFor(preserved, method, outer);
    const isView = method.abi?.mutability === 'view' || method.abi?.mutability === 'pure';
    if (isView || (!block?.pattern && !passes(filters, method, outer))) return [];
    return partOf(scene.titleOf(method), outer, (writer) => {
      fromAnyState(writer);
      send(method, { ...prepare(block, writer), span }, writer);
      assertIt(writer);
    });
  });
  const hasTransients = scene.accounts.some(({ contract }) =>
    mayRun(contract.runtime.bytes, READS_TRANSIENT),
  );
  const boundary = !hasTransients
    ? []
    : partOf('the end of a transaction', outer, (writer) => {
        fromAnyState(writer);
        prepare(
          preserved.find(({ pattern }) => pattern?.name.name === 'onTransactionBoundary'),
          writer,
        );
        clear('transient', writer);
        assertIt(writer);
      });
  return [...base.map((part) => ({ ...part, isEssential: true })), ...steps, ...boundary];
}
