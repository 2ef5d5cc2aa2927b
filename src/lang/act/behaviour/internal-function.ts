// Which function of the source an `interface ... internal` line means.
import { InputError } from '../../../base/input-error.ts';
import { abiTypeName, parseValueType } from '../../../contract/abi.ts';
import {
  descendants,
  nameOf,
  parametersOf,
  signatureOf,
  typeStringOf,
} from '../../../contract/ast.ts';
import type { AstNode, Contract, Parameter } from '../../../contract/contract.ts';
import {
  declaredValueType,
  functionsOf,
  functionsUsedBy,
  type SourceFunction,
} from '../../../contract/functions.ts';
import { UINT256 } from '../../../contract/values.ts';
import { missingFunction } from '../../../spec/declared.ts';
import type { InterfaceSyntax, TypeName } from '../syntax.ts';
import { agreeingType } from '../types.ts';

/** The parameters under the spec's names. One that is no value is its word on the stack. */
function agreeingParameters(
  { parameters }: InterfaceSyntax,
  node: AstNode,
  contract: Contract,
): Parameter[] | undefined {
  const declared = parametersOf(node, 'parameters');
  if (declared.length !== parameters.length) return undefined;
  const agreed = parameters.map(({ name, type }, i) => {
    const actual = declaredValueType(declared[i], contract);
    const isValue = type.kind === 'named' && parseValueType(type.name) !== undefined;
    return {
      name: name?.name ?? `#argument${i + 1}`,
      type: (actual ? agreeingType(type, actual) : isValue ? undefined : UINT256)!,
    };
  });
  return agreed.every(({ type }) => type) ? agreed : undefined;
}

/** Whether the spec writes this very type, and not only one that is encoded alike. */
function spells(written: TypeName, declared: string): boolean {
  if (written.kind === 'array') {
    const suffix = `[${written.length ?? ''}]`;
    return declared.endsWith(suffix) && spells(written.element, declared.slice(0, -suffix.length));
  }
  if (written.kind !== 'named') return false;
  const elementary = parseValueType(written.name);
  return declared.split(/[ .]/).at(-1) === (elementary ? abiTypeName(elementary) : written.name);
}

function isSpelledBy({ parameters }: InterfaceSyntax, node: AstNode): boolean {
  return parametersOf(node, 'parameters').every((parameter, i) =>
    spells(
      parameters[i].type,
      typeStringOf(parameter).replace(/ (memory|calldata|storage|pointer|ref|payable)\b/g, ''),
    ),
  );
}

/** Types of one name may come from different files, so their declarations count too. */
function overrides(derived: SourceFunction, base: SourceFunction): boolean {
  const typesOf = ({ node }: SourceFunction): string => {
    const parts = parametersOf(node, 'parameters').flatMap((parameter) => [
      ...descendants(parameter),
    ]);
    const named = parts.filter(({ nodeType }) => nodeType === 'UserDefinedTypeName');
    return [
      signatureOf(node),
      ...named.map(({ referencedDeclaration }) => referencedDeclaration),
    ].join();
  };
  return derived.rank < base.rank && base.rank < Infinity && typesOf(derived) === typesOf(base);
}

/** Those in the source map, and those that the compiler has inlined without a trace. */
function candidatesIn(contract: Contract, used: ReadonlySet<AstNode>): SourceFunction[] {
  const mapped = functionsOf(contract, contract.runtime);
  const unmapped = [...used]
    .filter(({ id }) => !mapped.some(({ node }) => node.id === id))
    .map((node) => ({
      node,
      name: nameOf(node),
      owner: contract.declaration(node.scope as number)?.name as string | undefined,
      rank: Infinity,
    }));
  return [...mapped, ...unmapped].filter(({ node }) => node.nodeType === 'FunctionDefinition');
}

const preferring = <T>(items: T[], isPreferred: (item: T) => boolean): T[] =>
  items.some(isPreferred) ? items.filter(isPreferred) : items;

/**
 * The choice rests on the source alone: what the optimiser did must not change which function is
 * meant.
 */
export function functionNamed(
  syntax: InterfaceSyntax,
  contract: Contract,
): { node: AstNode; inputs: Parameter[] } {
  const { name, span } = syntax.name;
  if (!contract.runtime.sourceMap || !contract.definition()) {
    throw new InputError(
      `finding an internal function takes the source map and the AST of ${contract.name}, which are not at hand; give its \`pc\` in a \`lemma\` act`,
      syntax.span,
    );
  }
  const used = functionsUsedBy(contract);
  const functions = candidatesIn(contract, used);
  const namesakes = functions.filter((candidate) => candidate.name === name);
  if (namesakes.length === 0) throw missingFunction(contract, { name, span }, functions);
  const overloads = namesakes.filter(
    (candidate) => !namesakes.some((other) => overrides(other, candidate)),
  );
  const fitting = overloads.flatMap((candidate) => {
    const inputs = agreeingParameters(syntax, candidate.node, contract);
    return inputs ? [{ ...candidate, inputs }] : [];
  });
  const inUse = preferring(fitting, ({ node }) => [...used].some(({ id }) => id === node.id));
  const spelled = preferring(inUse, ({ node }) => isSpelledBy(syntax, node));
  const meant = preferring(spelled, ({ rank }) => rank < Infinity);
  if (meant.length === 1) return meant[0];
  const choices = [
    ...new Set(
      overloads.map(
        ({ owner, node }) => `\`${owner ? `${owner}.` : ''}${name}(${signatureOf(node)})\``,
      ),
    ),
  ].join(' and ');
  const problem =
    fitting.length > 1 ? 'this fits more than one function' : 'no function takes these arguments';
  throw new InputError(
    `${problem}; there ${overloads.length > 1 ? 'are' : 'is'} ${choices}`,
    syntax.span,
  );
}
