// What names mean in invariants, properties, ghosts and summaries.
import { InputError } from '../../../base/input-error.ts';
import type { Identifier } from '../../../base/span.ts';
import { didYouMean } from '../../../base/suggest.ts';
import { constantNamed } from '../../../contract/constants.ts';
import type { Contract } from '../../../contract/contract.ts';
import { stateVariableNamed } from '../../../contract/state-variables.ts';
import { stateNames, UnclearNameError } from '../../../spec/declared.ts';
import {
  BLOCK_FIELDS,
  builderAt,
  type Expr,
  type ExprOf,
  OLD,
  REENTRY_SAFE,
  SELF,
} from '../../../spec/expression.ts';
import { isBuiltInConstant, isBuiltInFunction } from '../built-ins.ts';
import { projectNames, type SpecContext } from '../context.ts';
import { isCallOf } from '../names.ts';
import { Names, type Vocabulary } from '../resolve.ts';
import {
  accountFact,
  type Accounts,
  isStateFunction,
  ownedName,
  type Owner,
  refuseNamesake,
  stateVocabulary,
  withBlockNames,
} from '../state-names.ts';
import type { Expression, GhostSyntax } from '../syntax.ts';

/** From where a spec looks at states. */
export interface Viewpoint {
  readonly context: SpecContext;
  /** The contract that `ACCT_ID` and plain storage names mean. */
  readonly contract: Contract;
  readonly accounts: ReadonlyMap<string, readonly Contract[]>;
  readonly ghosts: readonly { readonly syntax: GhostSyntax; readonly contract: Contract }[];
  readonly definitions: ReadonlyMap<string, Expression>;
  /** The names under `for all`. */
  readonly declared: readonly string[];
  /** Whether `old(e)` has a meaning, and the states that `at(name, e)` can read. */
  readonly hasOld?: boolean;
  readonly snapshots?: ReadonlySet<string>;
}

export const MESSAGE_NAMES: readonly string[] = ['CALLER_ID', 'VCallValue'];

/** Whether the name has one meaning all through the spec. */
export const isReserved = (name: string, { accounts, definitions }: Viewpoint): boolean =>
  name === SELF || Object.hasOwn(BLOCK_FIELDS, name) || accounts.has(name) || definitions.has(name);

export const unknownSnapshot = ({ name, span }: Identifier, known: Iterable<string>): InputError =>
  new InputError(`there is no snapshot \`${name}\`.${didYouMean(name, known)}`, span);

const accountsOf =
  ({ contract, accounts }: Viewpoint): Accounts =>
  (name) =>
    name === SELF ? [contract] : accounts.get(name);

const memberNamed = (written: Expression, viewpoint: Viewpoint): (Owner & Identifier) | undefined =>
  ownedName(written, { account: SELF, contracts: [viewpoint.contract] }, accountsOf(viewpoint));

/** The entry of a ghost that an expression such as `paid[who]` names. */
export function ghostEntry(
  written: Expression,
  viewpoint: Viewpoint,
  names: Names,
): ExprOf<'ghost'> | undefined {
  const keys: Expression[] = [];
  let root = written;
  for (; root.kind === 'index'; root = root.object) keys.unshift(root.index);
  const member =
    root.kind === 'name' && names.has(root.name) ? undefined : memberNamed(root, viewpoint);
  const ghost = viewpoint.ghosts.find(
    ({ syntax, contract }) =>
      syntax.name.name === member?.name && member.contracts.includes(contract),
  );
  if (!member || !ghost) return undefined;
  const { account, name } = member;
  const { length } = ghost.syntax.declarations;
  if (stateNames(ghost.contract).includes(name))
    throw new InputError(
      `${ghost.contract.name} has a state variable of this name`,
      ghost.syntax.name.span,
    );
  if (keys.length !== length)
    throw new InputError(
      `the ghost \`${name}\` takes ${length} key${length === 1 ? '' : 's'}`,
      written.span,
    );
  return { kind: 'ghost', account, name, args: names.resolveAll(keys), span: written.span };
}

const ghostsAndViews = (viewpoint: Viewpoint): Vocabulary => ({
  resolve(expression, names) {
    if (expression.kind !== 'call') return ghostEntry(expression, viewpoint, names);
    const { callee, args, span } = expression;
    const member = memberNamed(callee, viewpoint);
    const isOfContract = member?.contracts
      .flatMap(({ abi }) => abi.functions)
      .some(
        ({ name, inputs }) =>
          name === member.name && (inputs.length === args.length || callee.kind === 'member'),
      );
    if (!member || !isOfContract) return undefined;
    const called = { name: member.name, span: callee.span };
    return {
      kind: 'view',
      account: member.account,
      function: called,
      args: names.resolveAll(args),
      span,
    };
  },
  names: () => viewpoint.ghosts.map(({ syntax }) => syntax.name.name),
  functions: () => viewpoint.contract.abi.functions.map(({ name }) => name),
  adviseOnCall(callee) {
    if (callee.kind !== 'member' || memberNamed(callee, viewpoint)) return undefined;
    const declared = `T.${callee.member.name}(...)`;
    return `To call another contract, declare it under \`for all\`, as in \`T : address Token\`, and write \`${declared}\`.`;
  },
});

const hasCode: Vocabulary = {
  resolve(expression, names) {
    if (!isCallOf(expression, 'hasCode')) return undefined;
    const { args, span } = expression;
    return builderAt(span)('>', accountFact('codeSize', names.resolve(args[0]), span), 0n);
  },
  functions: () => ['hasCode'],
};

/** `old(e)` and `at(snapshot, e)`. */
const earlierStates = ({ hasOld, snapshots }: Viewpoint): Vocabulary => ({
  resolve(expression, names) {
    if (expression.kind !== 'call') return undefined;
    const {
      args: [first, second],
      span,
    } = expression;
    if (isCallOf(expression, 'old')) {
      if (hasOld) return { kind: 'at', state: OLD, body: names.resolve(first), span };
      throw new InputError(
        '`old` has a meaning only under `during calls` and `on change`; in steps, use `snapshot s` and `at(s, ...)`',
        span,
      );
    }
    if (!isCallOf(expression, 'at', 2) || first.kind !== 'name' || !snapshots) return undefined;
    if (snapshots.has(first.name))
      return { kind: 'at', state: first.name, body: names.resolve(second), span };
    if (!names.has(first.name)) throw unknownSnapshot(first, snapshots);
    return undefined;
  },
});

function isGeneralFunction(
  name: string,
  args: readonly Expression[],
  { hasOld, snapshots }: Viewpoint,
  names: Names,
): boolean {
  const [first] = args;
  if (name === 'at')
    return args.length === 2 && first.kind === 'name' && snapshots?.has(first.name) === true;
  if (
    args.length === 1 &&
    (isStateFunction(name) || name === 'hasCode' || (name === 'old' && hasOld))
  )
    return true;
  return (
    isBuiltInFunction(name, args.length) ||
    names.defines(`${name}(${args.map(() => '_').join(',')})`)
  );
}

/**
 * Refuses the names that could be read in two ways, and reads `#max(a, b)` with the `general`
 * vocabularies where the contract has a `max` of its own.
 */
function namesakes(
  viewpoint: Viewpoint,
  locals: Names,
  general: readonly Vocabulary[],
  own: () => Names,
): Vocabulary {
  const { contract, accounts } = viewpoint;
  return {
    resolve(expression, names) {
      if (expression.kind === 'member' && expression.object.kind === 'name') {
        const { name, span } = expression.object;
        if (accounts.has(name) && names.meaningOf(name) !== own().meaningOf(name))
          throw new UnclearNameError(
            `\`${name}\` is a declared account, and a quantifier binds it too`,
            span,
          );
      }
      if (expression.kind !== 'call' || expression.callee.kind !== 'name') return undefined;
      const { callee, args } = expression;
      const name = callee.name.replace(/^#/, '');
      const overloads = contract.abi.functions.filter(
        (entry) => entry.name === name && entry.inputs.length === args.length,
      );
      if (overloads.length === 0 || !isGeneralFunction(name, args, viewpoint, names))
        return undefined;
      if (
        name === callee.name &&
        overloads.some(({ mutability }) => mutability === 'view' || mutability === 'pure')
      )
        throw new UnclearNameError(
          `\`${name}\` is a function of ${contract.name} too; write \`ACCT_ID.${name}\` for that one, or \`#${name}\` for the other`,
          callee.span,
        );
      const plain = { ...expression, callee: { ...callee, name } };
      return general.reduce<Expr | undefined>(
        (found, vocabulary) => found ?? vocabulary.resolve(plain, names),
        undefined,
      );
    },
    checkName(identifier) {
      const { name, span } = identifier;
      if (!locals.has(name)) return;
      if (name === REENTRY_SAFE || name === 'CALLEE_ID') refuseNamesake(identifier, contract);
      if (isReserved(name, viewpoint))
        throw new UnclearNameError(
          `\`${name}\` names an argument or a key here, and has another meaning in this spec`,
          span,
        );
    },
  };
}

/** A definition that speaks of the state must not come to mean an argument or a step's variable. */
const noCapture = ({ contract, ghosts, declared }: Viewpoint, locals: Names): Vocabulary => ({
  resolve: () => undefined,
  checkName({ name, span }, names) {
    if (
      declared.includes(name) ||
      !locals.has(name) ||
      names.meaningOf(name) !== locals.meaningOf(name)
    )
      return;
    const isOfState =
      stateVariableNamed(contract, [name]) ??
      constantNamed(contract, [name]) ??
      ghosts.find(({ syntax }) => syntax.name.name === name);
    if (isOfState || isBuiltInConstant(name) || names.defines(name))
      throw new UnclearNameError(
        `\`${name}\` has another meaning where this definition is used; rename that variable`,
        span,
      );
  },
});

/** The names of a state. `locals` are the variables, arguments and results. */
export function namesFrom(viewpoint: Viewpoint, locals: Iterable<string>): Names {
  const { context, contract, accounts, definitions } = viewpoint;
  const outer = projectNames(context).variables(locals);
  const [earlier, state] = [
    earlierStates(viewpoint),
    stateVocabulary(SELF, contract, accountsOf(viewpoint)),
  ];
  const general = [earlier, hasCode, state, ...outer.vocabularies];
  const names: Names = new Names(outer, [
    namesakes(viewpoint, outer, general, () => names),
    earlier,
    ghostsAndViews(viewpoint),
    hasCode,
    state,
  ]);
  return withBlockNames(names)
    .variables([SELF, ...accounts.keys()])
    .define(definitions, new Names(names, [noCapture(viewpoint, outer)]));
}
