// `loop` sections: an invariant and a measure over the names of the source, for a loop that is
// named by its function.
import { describeLocation, InputError } from '../../../base/input-error.ts';
import { type Identifier, locate, type Span } from '../../../base/span.ts';
import { didYouMean } from '../../../base/suggest.ts';
import type { Bytecode, Contract } from '../../../contract/contract.ts';
import { functionsOf, isLegacyCode } from '../../../contract/functions.ts';
import {
  type LocalVariable,
  loopsOf,
  type SourceLoop,
  variablesAt,
} from '../../../contract/source-loops.ts';
import { spanOfRange } from '../../../contract/source-map.ts';
import type { LoopInvariant, Measure } from '../../../spec/behaviour.ts';
import { contractNamed } from '../../../spec/context.ts';
import { type Expr, type Local, OLD, RUNNING, SELF, START } from '../../../spec/expression.ts';
import { projectNames } from '../context.ts';
import { isCallOf } from '../names.ts';
import { Names, type Vocabulary } from '../resolve.ts';
import { stateVocabulary } from '../state-names.ts';
import type { LoopSyntax, MeasureSyntax } from '../syntax.ts';
import { contractHeld } from '../types.ts';
import { Bindings } from './bindings.ts';
import { placeOf } from './fragment.ts';

/** Code in which a loop may stand. */
interface Home {
  readonly reference: Identifier;
  readonly contract: Contract;
  readonly bytecode: Bytecode;
}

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

function localOf(
  name: string,
  { declaration, depth }: LocalVariable,
  contract: Contract,
  span: Span,
): Local {
  if (depth === undefined) {
    const why = isLegacyCode(contract)
      ? 'assembly may have moved it'
      : `${contract.name} was built via IR, which keeps no variable in a fixed place`;
    throw new InputError(
      `\`${name}\` cannot be located on the stack: ${why}. Speak of storage and of arguments as \`ABI_name\`, or write a \`lemma\` act with \`pc\` and \`stack\``,
      span,
    );
  }
  return { kind: 'local', name, depth, ...placeOf(declaration, contract) };
}

const atStart = (body: Expr): Expr => ({ kind: 'at', state: START, body, span: body.span });

const machineNames: Vocabulary = {
  resolve(expression, names) {
    const { span } = expression;
    if (isCallOf(expression, 'old'))
      return { kind: 'at', state: OLD, body: names.resolve(expression.args[0]), span };
    return isCallOf(expression, 'memory')
      ? { kind: 'memory', offset: names.resolve(expression.args[0]), span }
      : undefined;
  },
  names: () => ['old', 'memory'],
};

/** Local variables hide the behaviour's names, which mean what they do at the start of the call. */
function namesAt(
  contract: Contract,
  locals: ReadonlyMap<string, LocalVariable>,
  section: Span,
  bindings: Bindings,
): Names {
  const { names: outer, context, outline, contractsAt } = bindings;
  const own = stateVocabulary(SELF, outline.contract, contractsAt);
  const ownAtStart: Vocabulary = {
    ...own,
    resolve(expression, names) {
      const found = own.resolve(expression, names);
      return found && atStart(found);
    },
  };
  const names = new Names(projectNames(context), [
    machineNames,
    stateVocabulary(RUNNING, contract, contractsAt),
    ownAtStart,
  ]);
  for (const name of outer.bound()) names.bind(name, (use) => atStart(outer.named(use)));
  for (const [name, local] of locals)
    names.bind(name, ({ span }) => ({ ...localOf(name, local, contract, section), span }));
  return names;
}

export const measureOf = (written: MeasureSyntax | undefined, names: Names): Measure | undefined =>
  written && { items: names.resolveAll(written.items), span: written.span };

/** One for each copy of each loop, in the behaviour's own code or in that of a declared account. */
export function loopsIn(bindings: Bindings): LoopInvariant[] {
  const {
    context,
    outline: { behaviour, contract, entryPoint },
  } = bindings;
  if (behaviour.loops.length === 0) return [];
  const bytecode = entryPoint.kind === 'constructor' ? contract.creation! : contract.runtime;
  const declared = behaviour.declarations
    .flatMap(({ type }) => contractHeld(type) ?? [])
    .map((reference) => ({ reference, contract: contractNamed(reference, context) }))
    .map((home) => ({ ...home, bytecode: home.contract.runtime }));
  const homes = [{ reference: behaviour.contract, contract, bytecode }, ...declared].filter(
    (home, i, all) => all.findIndex((other) => other.bytecode === home.bytecode) === i,
  );
  const loops = behaviour.loops.flatMap((section) => {
    const { loop, ...home } = loopNamed(section, homes);
    return loop.copies.map((copy): LoopInvariant => {
      const variables = variablesAt(loop, copy, home.contract);
      const names = namesAt(home.contract, variables, section.span, bindings);
      return {
        code: home.bytecode.bytes,
        contract: home.reference,
        head: copy.head,
        lines: names.resolveAll(section.invariant),
        measure: measureOf(section.measure, names),
        locals: [...variables].flatMap(([name, { depth }]) =>
          depth === undefined ? [] : { name: bindings.names.has(name) ? `${name}'` : name, depth },
        ),
        span: section.span,
      };
    });
  });
  const repeated = loops.find(
    (loop, i) => loops.findIndex(({ code, head }) => code === loop.code && head === loop.head) < i,
  );
  if (repeated) throw new InputError('this loop already has a section', repeated.span);
  return loops;
}
