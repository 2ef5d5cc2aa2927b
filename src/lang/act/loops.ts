// `loop` sections: an invariant and a measure over the names of the source, for a loop that is
// named by its function.
import { describeLocation, InputError } from '../../base/input-error.ts';
import { type Identifier, locate, type Span } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import type { Bytecode, Contract } from '../../contract/contract.ts';
import { functionsOf, isLegacyCode } from '../../contract/functions.ts';
import {
  type LocalVariable,
  loopsOf,
  type SourceLoop,
  variablesAt,
} from '../../contract/source-loops.ts';
import { spanOfRange } from '../../contract/source-map.ts';
import type { LoopInvariant, Measure } from '../../spec/behaviour.ts';
import { type Local, OLD } from '../../spec/expression.ts';
import { placeOf } from './behaviour/fragment.ts';
import { isCallOf } from './names.ts';
import { Names, type Vocabulary } from './resolve.ts';
import type { LoopSyntax, MeasureSyntax } from './syntax.ts';

/** Code in which a loop may stand. */
export interface Home {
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

export const measureOf = (written: MeasureSyntax | undefined, names: Names): Measure | undefined =>
  written && { items: names.resolveAll(written.items), span: written.span };

/** One for each copy of each loop. Local variables hide the names that the spec has. */
export function translateLoops(
  sections: readonly LoopSyntax[],
  homes: readonly Home[],
  namesIn: (running: Contract) => Names,
): LoopInvariant[] {
  const distinct = homes.filter(
    (home, i) => homes.findIndex(({ bytecode }) => bytecode === home.bytecode) === i,
  );
  const loops = sections.flatMap((section) => {
    const { loop, ...home } = loopNamed(section, distinct);
    return loop.copies.map((copy): LoopInvariant => {
      const variables = variablesAt(loop, copy, home.contract);
      const outer = namesIn(home.contract);
      const names = new Names(outer, [machineNames]);
      for (const [name, local] of variables)
        names.bind(name, ({ span }) => ({
          ...localOf(name, local, home.contract, section.span),
          span,
        }));
      return {
        code: home.bytecode.bytes,
        contract: home.reference,
        head: copy.head,
        lines: names.resolveAll(section.invariant),
        measure: measureOf(section.measure, names),
        locals: [...variables].flatMap(([name, { depth }]) =>
          depth === undefined ? [] : { name: outer.has(name) ? `${name}'` : name, depth },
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
