// Acts about a stretch of code: `interface ... internal`, and `lemma` with `pc`.
import { InputError } from '../../../base/input-error.ts';
import type { Span } from '../../../base/span.ts';
import { abiTypeName } from '../../../contract/abi.ts';
import { parametersOf, typeStringOf } from '../../../contract/ast.ts';
import { instructionsOf } from '../../../contract/bytecode.ts';
import type { AbiFunction, AstNode, Contract, ValueType } from '../../../contract/contract.ts';
import {
  declaredValueType,
  entryOf,
  isLegacyCode,
  stackWords,
} from '../../../contract/functions.ts';
import { declaredType, isValueType } from '../../../contract/storage-layout.ts';
import { UINT256 } from '../../../contract/values.ts';
import type { EntryPoint, Fragment } from '../../../spec/behaviour.ts';
import type { Local } from '../../../spec/expression.ts';
import { chainOf } from '../names.ts';
import type { BehaviourSyntax, Expression, InterfaceSyntax } from '../syntax.ts';
import { functionNamed } from './internal-function.ts';

/** A `stack` section. Items stand top first. */
interface StackPattern {
  readonly before: readonly Expression[];
  readonly after: readonly Expression[];
  readonly rest?: string;
  readonly span: Span;
}

export interface FragmentSyntax extends Pick<Fragment, 'start' | 'end'> {
  readonly stack?: StackPattern;
}

const EMPTY_STACK = '.WordStack';

function stackPattern({
  before,
  after = before,
  span,
}: NonNullable<BehaviourSyntax['stack']>): StackPattern {
  const [left, right] = [before, after].map((side) => chainOf(side, ':'));
  const [rest, restAfter] = [left.pop()!, right.pop()!];
  if (rest.kind !== 'name')
    throw new InputError(
      `a stack ends in a name for the rest of it, such as \`WS\`, or in \`${EMPTY_STACK}\``,
      rest.span,
    );
  if (restAfter.kind !== 'name' || restAfter.name !== rest.name)
    throw new InputError(
      `the rest of the stack stays as it is, so this side ends in \`${rest.name}\` too`,
      restAfter.span,
    );
  return {
    before: left,
    after: right,
    rest: rest.name === EMPTY_STACK ? undefined : rest.name,
    span,
  };
}

function instructionAt(expression: Expression, contract: Contract): number {
  if (expression.kind !== 'number') throw new InputError('a pc is a number', expression.span);
  const pc = Number(expression.value);
  if ([...instructionsOf(contract.runtime.bytes)].some((instruction) => instruction.pc === pc))
    return pc;
  throw new InputError(
    `no instruction of ${contract.name} starts at ${expression.value}`,
    expression.span,
  );
}

/** How a variable of the source lies on the stack. */
export function placeOf(
  declaration: AstNode,
  contract: Contract,
): Pick<Local, 'words' | 'type' | 'location'> {
  const lookup = { node: (id: number) => contract.declaration(id), span: () => undefined };
  const type = (declaration.typeName ? declaredType(declaration, lookup) : undefined) ?? UINT256;
  const isStored =
    !isValueType(type) &&
    (declaration.storageLocation === 'storage' || typeStringOf(declaration).includes(' storage'));
  const location =
    declaration.storageLocation === 'calldata' ? 'calldata' : isStored ? 'storage' : 'memory';
  return { words: stackWords(declaration), type, location };
}

/** With `readsReferences` the arguments may be references even without a `stack`. */
export function internalFunction(
  syntax: InterfaceSyntax,
  stack: StackPattern | undefined,
  contract: Contract,
  { readsReferences = false } = {},
): { entryPoint: EntryPoint; fragment: FragmentSyntax; parameters: AstNode[] } {
  const { name } = syntax.name;
  const { node, inputs } = functionNamed(syntax, contract);
  const start = entryOf(node, contract, contract.runtime);
  if (start === undefined)
    throw new InputError(
      `\`${name}\` has no code of its own in ${contract.name}: nothing calls it, or the compiler inlined, copied or split it`,
      syntax.span,
    );
  const [parameters, results] = [
    parametersOf(node, 'parameters'),
    parametersOf(node, 'returnParameters'),
  ];
  const [takes, gives] = [parameters, results].map((variables) =>
    variables.reduce((words, variable) => words + stackWords(variable), 0),
  );
  if (!stack && !isLegacyCode(contract))
    throw new InputError(
      'code built via IR keeps no fixed order of arguments, so this act needs a `stack` section',
      syntax.span,
    );
  if (
    !stack &&
    [...(readsReferences ? [] : parameters), ...results].some(
      (variable) => !declaredValueType(variable, contract) || stackWords(variable) > 1,
    )
  ) {
    throw new InputError(
      `\`${name}\` takes or returns a reference, so this act needs a \`stack\` section`,
      syntax.span,
    );
  }
  if (stack && stack.before.length <= takes)
    throw new InputError(
      `the stack must list the ${takes} words of the arguments and then the return address`,
      stack.span,
    );
  const wordsOf = (variable: AstNode): ValueType[] =>
    stackWords(variable) === 1
      ? [declaredValueType(variable, contract) ?? UINT256]
      : [UINT256, UINT256];
  const outputs = results.flatMap(wordsOf).map((type) => ({ name: '', type }));
  const signature = `${name}(${inputs.map(({ type }) => abiTypeName(type)).join(',')}) internal`;
  const abi = {
    name,
    signature,
    selector: -1n,
    inputs,
    outputs,
    mutability: node.stateMutability as AbiFunction['mutability'],
  };
  return {
    entryPoint: { kind: 'fragment', inputs, abi },
    fragment: { start, end: { takes, gives }, stack },
    parameters,
  };
}

/** Nothing for an act about a whole call. */
export function fragmentOf(
  behaviour: BehaviourSyntax,
  contract: Contract,
): { entryPoint: EntryPoint; fragment: FragmentSyntax } | undefined {
  const { interface: syntax, pc, span } = behaviour;
  if (behaviour.measure && !pc)
    throw new InputError(
      'only an act with a `pc` has a `decreases` section; under `loop`, indent the line',
      behaviour.measure.span,
    );
  if (syntax && !syntax.isInternal) {
    const misplaced = behaviour.stack ?? pc;
    if (misplaced)
      throw new InputError(
        'only an `internal` function or a `lemma` has a `stack` and a `pc`',
        misplaced.span,
      );
    return undefined;
  }
  const stack = behaviour.stack && stackPattern(behaviour.stack);
  if (syntax && !pc) return internalFunction(syntax, stack, contract);
  if (!pc?.after)
    throw new InputError(
      'say where this code starts and ends, as in `pc 10 => 42`',
      pc?.span ?? span,
    );
  if (!stack) throw new InputError('an act with a `pc` needs a `stack` section', span);
  const inputs = syntax ? functionNamed(syntax, contract).inputs : [];
  return {
    entryPoint: { kind: 'fragment', inputs },
    fragment: {
      start: instructionAt(pc.before, contract),
      end: instructionAt(pc.after, contract),
      stack,
    },
  };
}
