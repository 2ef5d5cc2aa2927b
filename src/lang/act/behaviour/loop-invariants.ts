// `loop` sections: an invariant and a measure over the names of the source, for a loop that is
// named by its function.
import { sameBytes } from '../../../base/bytes.ts';
import { describeLocation, InputError } from '../../../base/input-error.ts';
import { locate, textOf } from '../../../base/span.ts';
import { didYouMean } from '../../../base/suggest.ts';
import { typeStringOf } from '../../../contract/ast.ts';
import type { Bytecode, Contract } from '../../../contract/contract.ts';
import { functionsOf, isLegacyCode, stackWords } from '../../../contract/functions.ts';
import { valueInCalldata, valueInMemory } from '../../../contract/local-values.ts';
import {
  type LocalVariable,
  loopsOf,
  type SourceLoop,
  variablesAt,
} from '../../../contract/source-loops.ts';
import { spanOfRange } from '../../../contract/source-map.ts';
import { declaredType, isValueType } from '../../../contract/storage-layout.ts';
import { readPlace } from '../../../contract/storage-place.ts';
import { isList, isTuple, UINT256, type Value } from '../../../contract/values.ts';
import {
  type Code,
  type Extension,
  InfeasiblePath,
  type Machine,
  type Path,
} from '../../../kernel/evm/index.ts';
import {
  type ClaimPath,
  InferredMeasure,
  isFirstRound,
  limitedRounds,
  type LoopGuesses,
  type LoopSummary,
  progressOf,
  summarisedLoops,
  supposing,
  type SymbolicPath,
} from '../../../kernel/proof/index.ts';
import {
  add,
  and,
  ge,
  type Int,
  isNode,
  lt,
  mul,
  unsignedRange,
  variable,
} from '../../../kernel/term/index.ts';
import { stateVocabulary } from '../cells.ts';
import type { SpecContext } from '../context.ts';
import { Evaluator } from '../evaluate.ts';
import { isCallOf, namesIn } from '../names.ts';
import { type Reference, Scope, type Vocabulary } from '../scope.ts';
import type { Behaviour, LoopSyntax } from '../syntax.ts';
import { contractHeld } from '../types.ts';
import type { Invocation } from './behaviour-claim.ts';
import type { Outline } from './outline.ts';
import { isDefined, type PreState } from './pre-state.ts';
import { mustEnd, requireDecrease } from './termination.ts';

/** A `loop` section with one copy of its loop in the code. */
export interface NamedLoop {
  readonly syntax: LoopSyntax;
  readonly contract: Contract;
  readonly bytecode: Bytecode;
  readonly head: number;
  readonly variables: ReadonlyMap<string, LocalVariable>;
}

type Home = Pick<NamedLoop, 'contract' | 'bytecode'>;

function loopNamed(
  { owner, name: { name, span }, position }: LoopSyntax,
  homes: readonly Home[],
): Home & { loop: SourceLoop } {
  const functions = homes.flatMap((home) =>
    functionsOf(home.contract, home.bytecode).map((known) => ({ ...home, known })),
  );
  if (functions.length === 0)
    throw new InputError(
      `finding a loop takes the source map and the AST of ${homes[0].contract.name}, which are not at hand`,
      span,
    );
  const named = functions.filter(
    ({ known, contract }) =>
      known.name === name && (!owner || owner.name === known.owner || owner.name === contract.name),
  );
  if (named.length === 0) {
    const hint = didYouMean(
      name,
      functions.map(({ known }) => known.name),
    );
    throw new InputError(
      `there is no function \`${owner ? `${owner.name}.` : ''}${name}\` in the code.${hint}`,
      span,
    );
  }
  const all = named.map(({ known, ...home }) =>
    loopsOf(known, home.contract, home.bytecode).map((loop) => ({ ...home, loop })),
  );
  const compiled = all.filter((loops) => loops.some(({ loop }) => loop.copies.length > 0)).flat();
  const loops = compiled.filter(({ bytecode }) => bytecode === compiled[0].bytecode);
  if (all.flat().length === 0)
    throw new InputError(
      `\`${name}\` has no loop; name the function in whose own text the loop stands`,
      span,
    );
  const chosen = position
    ? loops[Number(position.value) - 1]
    : loops.length === 1
      ? loops[0]
      : undefined;
  if (loops.length === 0 || chosen?.loop.copies.length === 0) {
    throw new InputError(
      'this loop cannot be found in the code: nothing runs it, or the compiler has removed it or lost its place',
      span,
    );
  }
  if (chosen) return chosen;
  const places = loops.map(({ loop, contract }, i) => {
    const at = spanOfRange(contract.sources, loop.range);
    return `\`loop ${name} ${i + 1}\`${at ? ` (${describeLocation(locate(at))})` : ''}`;
  });
  throw new InputError(`say which loop is meant: ${places.join(' or ')}`, position?.span ?? span);
}

/**
 * Finds the loops of a behaviour's `loop` sections, in its own code or in that of an account that
 * it declares.
 */
export function namedLoops(
  behaviour: Behaviour,
  contract: Contract,
  isCreation: boolean,
  context: SpecContext,
): NamedLoop[] {
  if (behaviour.loops.length === 0) return [];
  const declared = behaviour.declarations
    .flatMap(({ type }) => contractHeld(type) ?? [])
    .map(({ name, span }) => context.findContract(name, span));
  const others = [...new Set(declared)].filter((other) => other !== contract || isCreation);
  const homes = [
    { contract, bytecode: isCreation ? contract.creation! : contract.runtime },
    ...others.map((other) => ({ contract: other, bytecode: other.runtime })),
  ];
  const loops = behaviour.loops.flatMap((syntax) => {
    const { loop, ...home } = loopNamed(syntax, homes);
    return loop.copies.map((copy) => ({
      ...home,
      syntax,
      head: copy.head,
      variables: variablesAt(loop, copy, home.contract),
    }));
  });
  const repeated = loops.find(
    (loop, i) =>
      loops.findIndex(({ bytecode, head }) => bytecode === loop.bytecode && head === loop.head) < i,
  );
  if (repeated) throw new InputError('this loop already has a section', repeated.syntax.span);
  return loops;
}

/**
 * An index out of bounds leaves a line undefined, so elements are read knowing that theirs is not.
 */
function withinBounds(value: Value, path: Path): Value {
  if (isTuple(value))
    return { ...value, items: value.items.map((item) => withinBounds(item, path)) };
  if (!isList(value)) return value;
  const at = (index: Int): Value => {
    const isInside = and(ge(index, 0n), lt(index, value.length));
    try {
      return supposing(path as SymbolicPath, isInside, () => withinBounds(value.at(index), path));
    } catch (error) {
      if (error instanceof InfeasiblePath) return value.at(index);
      throw error;
    }
  };
  return { ...value, at };
}

function localValue(
  name: string,
  { contract, variables, syntax }: NamedLoop,
  { frame, account, path }: Machine,
): Value | Reference {
  const { declaration, depth } = variables.get(name)!;
  if (depth === undefined) {
    const why = isLegacyCode(contract)
      ? 'assembly may have moved it'
      : `${contract.name} was built via IR, which keeps no variable in a fixed place`;
    throw new InputError(
      `\`${name}\` cannot be located on the stack: ${why}. Speak of storage and of arguments as \`ABI_name\`, or write a \`lemma\` act with \`pc\` and \`stack\``,
      syntax.span,
    );
  }
  const words = Array.from({ length: stackWords(declaration) }, (_, i) =>
    path.simplify(frame!.stack.at(i - 1 - depth) ?? 0n),
  );
  const type =
    (declaration.typeName
      ? declaredType(declaration, { node: (id) => contract.declaration(id), span: () => undefined })
      : undefined) ?? UINT256;
  if (declaration.storageLocation === 'calldata')
    return withinBounds(valueInCalldata(type, words, frame!, path), path);
  const isStored =
    !isValueType(type) &&
    (declaration.storageLocation === 'storage' || typeStringOf(declaration).includes(' storage'));
  if (!isStored) return withinBounds(valueInMemory(type, words[0], frame!, path), path);
  return {
    kind: 'reference',
    place: { slot: words[0], offset: 0n, type, steps: [name] },
    read: (place) => readPlace(place, account.storage, path),
  };
}

/** The state of a machine by name, and `memory(offset)` for a word of its memory. */
function stateOf(machine: Machine, { contract }: NamedLoop, pre: PreState): Vocabulary[] {
  const { frame, world, account, path } = machine;
  const self = { ...pre.setting.self, address: account.address, contract, index: frame!.account };
  const memory: Vocabulary = {
    evaluate: (expression, evaluator) =>
      isCallOf(expression, 'memory')
        ? frame!.memory.load(
            evaluator.word(evaluator.int(expression.args[0]), expression.span),
            path,
          )
        : undefined,
    names: () => ['memory'],
  };
  return [
    memory,
    stateVocabulary(
      () => self,
      (name) => pre.partyNamed(name),
      () => world,
    ),
  ];
}

/** Local variables shadow the spec's names, and `old(e)` is `e` as it was when the loop began. */
function evaluatorAt(loop: NamedLoop, before: PreState, entry: Machine, now: Machine): Evaluator {
  const pre = before.again();
  const old: Vocabulary = {
    evaluate(expression, evaluator) {
      if (!isCallOf(expression, 'old')) return undefined;
      const earlier = new Scope(evaluator.scope, stateOf(entry, loop, pre));
      const isLocal = (name: string): boolean =>
        loop.variables.has(name) && evaluator.scope.lookUp(name) === scope.lookUp(name);
      for (const name of namesIn(expression.args).filter(isLocal))
        earlier.bind(name, localValue(name, loop, entry));
      return evaluator.in(earlier).reference(expression.args[0]);
    },
    names: () => ['old'],
  };
  const scope: Scope = new Scope(pre.scope, [old, ...stateOf(now, loop, pre)]);
  for (const name of loop.variables.keys())
    scope.defer(name, () => ({ value: localValue(name, loop, now), checks: [] }));
  return new Evaluator(scope, now.path);
}

function summaryOf(loop: NamedLoop, invocation: Invocation): Required<Omit<LoopSummary, 'isDue'>> {
  const { pre } = invocation;
  const { invariant, measure, span } = loop.syntax;
  const inferred = new InferredMeasure();
  return {
    invariant(entry, now) {
      const evaluator = evaluatorAt(loop, pre, entry, now);
      return invariant.map((line) => {
        const { value, checks } = evaluator.isolated((own) => own.bool(line));
        return {
          holds: and(isDefined(checks), value),
          statement: `\`${textOf(line.span)}\` holds`,
          span: line.span,
        };
      });
    },
    progress(visit, now) {
      const path = now.path as SymbolicPath;
      const at = (state: Machine): Evaluator => evaluatorAt(loop, pre, visit.entry, state);
      if (measure) requireDecrease(measure, at(visit.head), at(now), path);
      // With a limit on gas, the path on which it runs out stands for the runs that never end.
      else if (now.frame!.gasLeft === undefined)
        inferred.require(
          progressOf(visit, now),
          path,
          mustEnd(invocation, now),
          span,
          isFirstRound(visit),
        );
    },
    describe({ frame, path }) {
      for (const [name, { depth }] of loop.variables) {
        const word = depth === undefined ? 0n : (frame!.stack.at(-1 - depth) ?? 0n);
        if (isNode(word) && word.symbol.name.startsWith('#loop'))
          (path as ClaimPath).name(word, pre.scope.has(name) ? `${name}'` : name);
      }
    },
  };
}

function sectionAt(
  code: Code,
  head: number,
  { loops }: Outline,
  context: SpecContext,
): NamedLoop | undefined {
  const bytes = context.sources.originOf(code)?.bytecode.bytes;
  return bytes && loops.find((loop) => loop.head === head && sameBytes(loop.bytecode.bytes, bytes));
}

export function loopInvariants(
  invocation: Invocation,
  context: SpecContext,
  guesses: LoopGuesses,
): Extension {
  return summarisedLoops((loop, code) => {
    const named = sectionAt(code, loop.head, invocation.pre.outline, context);
    return named && summaryOf(named, invocation);
  }, guesses);
}

/** The rules for when a loop's section has failed and it is unrolled instead. */
export const unrolledLoops = (outline: Outline, context: SpecContext): Extension =>
  limitedRounds((code, head) => sectionAt(code, head, outline, context) !== undefined);

/**
 * Evaluates each line of a loop's section once, on a stack of unknown words, to find its faults.
 */
export function checkLoop(loop: NamedLoop, invocation: Invocation, machine: Machine): void {
  const deepest = Math.max(0, ...[...loop.variables.values()].map(({ depth = 0 }) => depth));
  // Any of them may be an offset into calldata, and one that may fall between arguments' words
  // makes every read enormous.
  machine.frame!.stack = Array.from({ length: deepest + 1 }, (_, i) =>
    add(4n, mul(32n, variable(`#loop.${i}`, unsignedRange(250)))),
  );
  const { invariant, progress } = summaryOf(loop, invocation);
  invariant(machine, machine);
  if (loop.syntax.measure) progress({ entry: machine, head: machine }, machine);
}
