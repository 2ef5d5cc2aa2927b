// The entries of the `methods` block as handlers, the most specific first.
import { distinctBy } from '../../base/maps.ts';
import { type Span, spelled } from '../../base/span.ts';
import { staticWords } from '../../contract/abi-encoding.ts';
import { abiTypeName, selectorOfSignature } from '../../contract/abi.ts';
import type { AbiType, Contract } from '../../contract/contract.ts';
import { ADDRESS, UINT256 } from '../../contract/values.ts';
import { asked } from '../../kernel/evm/index.ts';
import { type Expr, mentionsOf } from '../../spec/expression.ts';
import { expressionsIn, statementsIn } from '../../spec/protocol.ts';
import { type ExternalCalls, type Handler, MESSAGE } from '../../spec/script.ts';
import { internalTargets, librarySelectors } from './internal-functions.ts';
import { choice, data, ENV_FIELDS, type Meaning, variableNamed } from './meanings.ts';
import type { Scene } from './scene.ts';
import { summarise, type Surroundings } from './summaries.ts';
import type { Entry, Summary } from './syntax.ts';
import { Unsupported } from './unsupported.ts';
import type { Writer } from './writer.ts';

const trusting = (text: string): Handler['restsOn'] =>
  asked('summary', `Calls go as the summary says: ${text}`, text);
const AUTO = asked(
  'summary',
  'Unresolved calls go as AUTO says: they do not call back into their caller.',
  'AUTO',
);

const isAny = (name: { readonly name: string } | undefined): boolean => name?.name === '_';

/** The names that a summary has beside the arguments. */
function namesIn({ env, span }: Entry): Map<string, Meaning> {
  const [running, callee, sender, value, isDelegated] = (
    ['running', 'callee', 'sender', 'value', 'isDelegated'] as const
  ).map((name) => variableNamed(MESSAGE[name], span));
  const fields = Object.entries(ENV_FIELDS).map(([field, { block }]): [string, Expr] => [
    field,
    block ? { kind: 'block', name: block, span } : field === 'msg.sender' ? sender : value,
  ]);
  return new Map<string, Meaning>([
    ['executingContract', data(ADDRESS, running)],
    ['calledContract', data(ADDRESS, choice(isDelegated, running, callee))],
    [env?.name?.name ?? '_', { kind: 'env', fields: Object.fromEntries(fields) }],
  ]);
}

/**
 * What the contracts' functions with the selector return. Where they disagree, it is as many words
 * as the longest has.
 */
function outputsAmong(
  contracts: readonly Contract[],
  selector: bigint | undefined,
): AbiType[] | undefined {
  const lists = contracts
    .flatMap(({ abi }) => abi.functions.filter((other) => other.selector === selector))
    .map(({ outputs }) => outputs.map(({ type }) => type));
  if (distinctBy(lists, (types) => types.map(abiTypeName).join()).length <= 1) return lists.at(0);
  const sizes = lists.map((types) =>
    types.reduce((words, type) => words + (staticWords(type) ?? 1), 0),
  );
  return Array.from({ length: Math.max(...sizes) }, () => UINT256);
}

/** What the calls of an external entry return. Unknown code may return anything, whatever its namesakes do. */
function outputsOf(
  { pattern: { owner }, returns, summary }: Entry & { summary: Summary },
  selector: bigint | undefined,
  scene: Scene,
): AbiType[] | undefined {
  if (returns) return returns.map(({ type }) => scene.abiType(type));
  const named = !isAny(owner) && scene.findContract(owner?.name ?? 'currentContract');
  if (named) return outputsAmong([named], selector);
  if (summary.kind === 'expression') return outputsAmong(scene.options.contracts, selector);
  const isFixed = ['always', 'CONSTANT', 'PER_CALLEE_CONSTANT'].includes(summary.kind);
  return isFixed ? outputsAmong(scene.options.compiled, selector) : undefined;
}

/** Nothing if the entry meets no call. */
function externalCallsOf(
  { visibility, pattern, policy }: Entry,
  scene: Scene,
): Omit<ExternalCalls, 'inputs'> | undefined {
  const { owner, name, span } = pattern;
  const contract = isAny(owner) ? undefined : scene.findContract(owner?.name ?? 'currentContract');
  if (!contract && !isAny(owner)) throw scene.unknownContract(owner!);
  const id = contract && { name: contract.id, span };
  const selector = isAny(name)
    ? undefined
    : (contract?.abi.functions.find((abi) => scene.names(pattern, abi))?.selector ??
      selectorOfSignature(scene.signatureOf(pattern)));
  if (visibility === 'unresolved')
    return { kind: 'external', selector: 'unknown', from: { contract: id, selector } };
  const isUnresolvedOnly = (policy ?? (id ? 'ALL' : 'UNRESOLVED')) === 'UNRESOLVED';
  if (!isUnresolvedOnly) return { kind: 'external', selector, callee: id };
  if (!id) return { kind: 'external', selector, callee: 'unknown' };
  // A call that is known to go to the contract is unresolved only in its selector.
  return isAny(name) ? { kind: 'external', selector: 'unknown', callee: id } : undefined;
}

function handlersOf(
  entry: Entry & { summary: Summary },
  surroundings: Surroundings,
  outer: Writer,
): Handler[] {
  const { scene } = outer;
  const { pattern, summary, span } = entry;
  const writer = outer.with({ names: namesIn(entry) });
  const inputs = (entry.visibility === 'unresolved' ? [] : (pattern.parameters ?? [])).map(
    ({ type: written, name, location }) => {
      const input = { name: writer.fresh(`#${name?.name}`), type: scene.abiType(written) };
      if (name && location !== 'storage')
        writer.names.set(name.name, data(input.type, variableNamed(input.name, name.span)));
      return input;
    },
  );
  const restsOn = trusting(`${spelled(pattern)} => ${spelled(summary)}`);
  const bodyFor = (calls: Parameters<typeof summarise>[1]): Handler['body'] =>
    writer.attempt((inner) => {
      if (
        pattern.parameters?.some(
          ({ name, location }) =>
            location === 'storage' &&
            name &&
            new RegExp(`\\b${name.name}\\b`).test(spelled(summary)),
        )
      )
        throw new Unsupported('a summary that hands storage on to a library', span);
      summarise(summary, calls, surroundings, inner);
    });
  const readBy = (body: Handler['body']): Set<string> =>
    new Set(
      statementsIn(body)
        .flatMap(expressionsIn)
        .flatMap((expr) => [...mentionsOf(expr)]),
    );
  if (entry.visibility === 'internal')
    return internalTargets(entry, scene).map(({ calls, outputs }) => {
      const body = outputs.every((type) => type !== undefined)
        ? bodyFor({ outputs, isInternal: true })
        : [new Unsupported('a summary that returns a reference', span).statement];
      const read = readBy(body);
      return {
        calls: {
          ...calls,
          inputs: calls.inputs.map((input, i) =>
            read.has(inputs[i].name) ? { ...input, name: inputs[i].name } : input,
          ),
        },
        body,
        restsOn,
      };
    });
  const calls = externalCallsOf(entry, scene);
  if (!calls) return [];
  const selector = typeof calls.selector === 'bigint' ? calls.selector : undefined;
  const body = bodyFor({ selector, outputs: outputsOf(entry, selector, scene) });
  const read = readBy(body);
  const takesStorage = pattern.parameters?.some(({ location }) => location === 'storage');
  const selectors = new Set([
    ...(takesStorage ? [] : [calls.selector]),
    ...(selector === undefined ? [] : librarySelectors(entry, scene)),
  ]);
  // A library is handed the slot of what lies in storage.
  const encoded = inputs.map((input, i) =>
    pattern.parameters![i].location === 'storage' ? { ...input, type: UINT256 } : input,
  );
  const decoded = inputs.some(({ name }) => read.has(name)) ? encoded : [];
  return [...selectors].map((own) => ({
    calls: { ...calls, selector: own, inputs: decoded },
    body,
    restsOn,
  }));
}

const rankOf = ({ visibility, pattern: { owner, name } }: Entry): number =>
  (visibility === 'unresolved' ? 4 : 0) + (isAny(name) ? 2 : 0) + (isAny(owner) ? 1 : 0);

export function allHandlers(surroundings: Surroundings, span: Span, writer: Writer): Handler[] {
  const { spec, options, accounts } = writer.scene;
  const entries = spec.entries.filter(
    (entry): entry is Entry & { summary: Summary } => entry.summary !== undefined,
  );
  const unresolved = (
    selector: bigint | undefined,
    summary: Summary,
    restsOn: Handler['restsOn'],
  ): Handler => ({
    calls: { kind: 'external', selector, callee: 'unknown', inputs: [] },
    body: writer.attempt((inner) => summarise(summary, { selector }, surroundings, inner)),
    restsOn,
  });
  const selectors = options.hasAutoDispatcher
    ? new Set(
        accounts.flatMap(({ contract }) => contract.abi.functions.map(({ selector }) => selector)),
      )
    : [];
  return [
    ...entries
      .toSorted((a, b) => rankOf(a) - rankOf(b))
      .flatMap((entry) => handlersOf(entry, surroundings, writer)),
    ...[...selectors].map((selector) =>
      unresolved(
        selector,
        { kind: 'dispatch', options: { optimistic: true }, span },
        trusting('auto_dispatcher'),
      ),
    ),
    unresolved(undefined, { kind: 'AUTO', span }, AUTO),
  ];
}
