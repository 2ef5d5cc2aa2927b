// What each kind of summary does, as the body of a handler.
import { describeLocation, InputError } from '../../base/input-error.ts';
import { locate, type Span } from '../../base/span.ts';
import type { AbiType } from '../../contract/contract.ts';
import { ADDRESS, rangeOf, UINT256 } from '../../contract/values.ts';
import { builderAt, type Expr, SELF } from '../../spec/expression.ts';
import type { Ghost, Statement } from '../../spec/protocol.ts';
import { MESSAGE } from '../../spec/script.ts';
import { havocGhosts } from './axioms.ts';
import { assumeLinks, type Link } from './links.ts';
import { allOf, asData, asType, itemsOf, literal, variableNamed } from './meanings.ts';
import type { Command, Summary } from './syntax.ts';
import { BOOL, isWord } from './types.ts';
import { Unsupported } from './unsupported.ts';
import { typed, type Writer } from './writer.ts';

export interface AroundUnknownCode {
  readonly before: readonly Command[];
  readonly after: readonly Command[];
}

/** What the summaries of one goal share. */
export interface Surroundings {
  readonly links: readonly Link[];
  /** Gets a ghost for each value that stays the same from call to call. */
  readonly constants: Ghost[];
  readonly around?: AroundUnknownCode;
  /** For a strong invariant: what is required before unknown code runs, and known after it. */
  readonly strong?: {
    readonly assert: readonly Statement[];
    readonly assume: readonly Statement[];
  };
}

/** The calls that a summary stands in for. */
export interface Summarised {
  /** Undefined if it is not known what they return. */
  readonly outputs?: readonly AbiType[];
  readonly selector?: bigint;
  readonly isInternal?: boolean;
}

const message = (name: keyof typeof MESSAGE, span: Span): Expr =>
  variableNamed(MESSAGE[name], span);

export const answer = (outcome: 'return' | 'revert' | 'run', span: Span): Statement => ({
  kind: 'answer',
  outcome,
  span,
});

function returnValues(
  outputs: readonly AbiType[] | undefined,
  valueAt: (type: AbiType, i: number) => Expr,
  span: Span,
  writer: Writer,
): void {
  writer.write({
    kind: 'answer',
    outcome: 'return',
    values: outputs?.map((type, i) => ({ type, value: valueAt(type, i) })),
    span,
  });
}

const returnAnything = ({ outputs }: Summarised, span: Span, writer: Writer): void =>
  returnValues(outputs, (type) => writer.havoc(type, '#answer', span), span, writer);

function mayRevert({ isInternal }: Summarised, span: Span, writer: Writer): void {
  if (!isInternal) writer.when(writer.havoc(BOOL, '#reverts', span), [answer('revert', span)]);
}

function havocState(
  scope: { only?: Expr; except?: Expr },
  { links, strong, around }: Surroundings,
  span: Span,
  writer: Writer,
): void {
  const watcher = writer.with({ names: new Map() });
  watcher.run(around?.before ?? []);
  writer.write(...(strong?.assert ?? []), {
    kind: 'havocState',
    label: writer.fresh('#havoc'),
    ...scope,
    span,
  });
  havocGhosts(
    writer.scene.spec.all('ghost').filter(({ isPersistent }) => !isPersistent),
    span,
    writer,
  );
  // An account that is spared keeps what its own code has written to a linked variable.
  for (const link of links) {
    const [build, owner] = [builderAt(span), variableNamed(link.account.name, span)];
    const isHit = scope.only
      ? build('==', owner, scope.only)
      : scope.except
        ? build('=/=', owner, scope.except)
        : literal(true, span);
    writer.when(isHit, writer.apart((inner) => assumeLinks([link], inner))[0]);
  }
  watcher.run(around?.after ?? []);
  // Code that runs in the caller's place is bound by nothing.
  writer.write(...((scope.only ? strong?.assert : strong?.assume) ?? []));
}

function auto(calls: Summarised, surroundings: Surroundings, span: Span, writer: Writer): void {
  const build = builderAt(span);
  const running = message('running', span);
  const havocking = (scope: { only?: Expr; except?: Expr }): Statement[] =>
    writer.apart((inner) => havocState(scope, surroundings, span, inner))[0];
  if (writer.scene.options.hasOptimisticFallback) {
    const [plain] = writer.apart((inner) => {
      for (const {
        name,
        contract: { abi },
      } of writer.scene.accounts)
        if (abi.hasFallback || abi.hasReceive)
          inner.when(build('==', message('callee', span), variableNamed(name, span)), [
            answer('run', span),
          ]);
      mayRevert(calls, span, inner);
      returnValues([], () => running, span, inner);
    });
    writer.when(
      build(
        'and',
        build('==', message('size', span), 0n),
        build('not', message('isDelegated', span)),
      ),
      plain,
    );
  }
  mayRevert(calls, span, writer);
  const change: Statement = {
    kind: 'if',
    condition: message('isDelegated', span),
    ifTrue: havocking({ only: running }),
    ifFalse: havocking({ except: running }),
    span,
  };
  writer.when(build('not', message('isStatic', span)), [change]);
  returnAnything(calls, span, writer);
}

function dispatch(
  summary: Summary & { kind: 'dispatch' },
  calls: Summarised,
  surroundings: Surroundings,
  writer: Writer,
): void {
  const { options, targets, otherwise, span } = summary;
  const [{ scene }, build] = [writer, builderAt(span)];
  for (const account of scene.accounts) {
    const methods = scene
      .methodsOf(account)
      .filter((method) => targets?.some((pattern) => scene.covers(pattern, method)) ?? true);
    const selectorIs = ({ selector }: { selector: bigint }): Expr =>
      build('==', message('selector', span), selector);
    const lacks = (functions: readonly { selector: bigint }[]): Expr =>
      allOf(
        functions.map((abi) => build('not', selectorIs(abi))),
        span,
      );
    const listed = methods.flatMap(({ abi }) =>
      abi && (calls.selector ?? abi.selector) === abi.selector ? [abi] : [],
    );
    const hasFallback =
      methods.some(({ abi }) => !abi) &&
      (options.use_fallback ?? (targets !== undefined && calls.selector === undefined));
    if (listed.length === 0 && !hasFallback) continue;
    const isListed = build('not', lacks(listed));
    const isTaken = hasFallback
      ? build('or', isListed, lacks(account.contract.abi.functions))
      : isListed;
    writer.when(
      build(
        'and',
        build('==', message('callee', span), variableNamed(account.name, span)),
        isTaken,
      ),
      [answer('run', span)],
    );
  }
  if (options.optimistic) writer.assume(literal(false, span));
  else summarise(otherwise ?? { kind: 'AUTO', span }, calls, surroundings, writer);
}

function constant(
  isPerCallee: boolean,
  { outputs = [UINT256] }: Summarised,
  { constants }: Surroundings,
  span: Span,
  writer: Writer,
): void {
  const valueAt = (type: AbiType, i: number): Expr => {
    if (!isWord(type)) throw new Unsupported('a constant summary of more than numbers', span);
    const name = `the constant at ${describeLocation(locate(span))}${i > 0 ? `, ${i + 1}` : ''}`;
    const keys = isPerCallee ? [{ name: 'callee', type: ADDRESS }] : [];
    constants.push({
      name,
      contract: { name: writer.scene.main.contract.id, span },
      keys,
      range: rangeOf(type),
      isPersistent: true,
    });
    return {
      kind: 'ghost',
      account: SELF,
      name,
      args: keys.map(() => message('callee', span)),
      span,
    };
  };
  returnValues(outputs, valueAt, span, writer);
}

export function summarise(
  summary: Summary,
  calls: Summarised,
  surroundings: Surroundings,
  writer: Writer,
): void {
  const { span } = summary;
  switch (summary.kind) {
    case 'AUTO':
      return auto(calls, surroundings, span, writer);
    case 'HAVOC_ALL':
    case 'HAVOC_ECF':
      mayRevert(calls, span, writer);
      havocState(
        summary.kind === 'HAVOC_ALL' ? {} : { except: message('running', span) },
        surroundings,
        span,
        writer,
      );
      return returnAnything(calls, span, writer);
    case 'NONDET':
      return returnAnything(calls, span, writer);
    case 'ASSERT_FALSE':
      return writer.write({
        kind: 'assert',
        condition: literal(false, span),
        message: 'no such call is made',
        span,
      });
    case 'CONSTANT':
    case 'PER_CALLEE_CONSTANT':
      return constant(summary.kind !== 'CONSTANT', calls, surroundings, span, writer);
    case 'dispatch':
      return dispatch(summary, calls, surroundings, writer);
    case 'always': {
      const word = builderAt(span)('chop', asData(writer.meaningOf(summary.value), span).expr);
      return returnValues(calls.outputs?.map(() => UINT256) ?? [UINT256], () => word, span, writer);
    }
    case 'expression': {
      const inner = writer.with({ onRevert: [answer('revert', span)] });
      const items = itemsOf(inner.meaningOf(summary.value));
      const outputs =
        summary.expects?.map(({ type }) => writer.scene.abiType(type)) ?? calls.outputs ?? [];
      if (items.length < outputs.length)
        throw new InputError(
          `expected ${outputs.length} values, but this gives ${items.length}`,
          span,
        );
      return returnValues(
        outputs,
        (type, i) => typed(type, asType(type, items[i], span)),
        span,
        writer,
      );
    }
  }
}
