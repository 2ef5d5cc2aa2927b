// A test function in the spec form.
import type { Span } from '../../base/span.ts';
import { tupleType } from '../../contract/abi-encoding.ts';
import { holdsByte } from '../../contract/abi.ts';
import { definitionOf, parametersOf } from '../../contract/ast.ts';
import type { AbiFunction, AstNode, Contract } from '../../contract/contract.ts';
import type { SetUp, TestGoal, TestSettings } from '../../spec/test.ts';
import { ANNOTATED_LENGTHS, annotatedLengths, enumBounds } from './argument-bounds.ts';
import type { Test } from './discovery.ts';
import { KONTROL_RANGES } from './settings.ts';

/** Found in the text, since the AST is slow to read. An inherited test is placed at its contract. */
export function spanOfTest({
  contract: { file, name },
  abi,
}: Pick<Test, 'contract' | 'abi'>): Span {
  const after = (keyword: string, word: string, from: number): number => {
    const offset = file.text
      .slice(from)
      .search(new RegExp(`\\b${keyword}\\s+${word.replaceAll('$', '\\$')}\\b`));
    return offset < 0 ? from : from + offset;
  };
  const start = after('function', abi.name, after('contract', name, 0));
  return { file, start, end: start };
}

export function setUpOf({ id, abi: { functions } }: Contract, settings: TestSettings): SetUp {
  // Halmos prefers a `setUpSymbolic`, which may take arguments: of several, the last by signature.
  const isForHalmos = !settings.followsForge && !settings.isKontrol;
  const symbolic = isForHalmos
    ? functions
        .filter(({ name }) => name === 'setUpSymbolic')
        .sort((a, b) => (a.signature < b.signature ? 1 : -1))[0]
    : undefined;
  const setUp = symbolic ?? functions.find(({ signature }) => signature === 'setUp()');
  const listing = functions.find(
    ({ signature, outputs }) =>
      signature === 'beforeTestSetup(bytes4)' && outputs[0]?.type.kind === 'array',
  );
  return { contractId: id, settings, function: setUp?.signature, listing: listing?.signature };
}

/** The arguments of a function, and what its decoder asks of them beyond their types. */
export function argumentsFor(
  contract: Contract,
  abi: AbiFunction,
): Pick<TestGoal, 'variables' | 'assumptions'> {
  const span = spanOfTest({ contract, abi });
  const variables = abi.inputs.map((input, i) => ({
    name: input.name || `#argument${i}`,
    type: input.type,
  }));
  const definition = holdsByte(tupleType(abi.inputs)) ? definitionOf(contract, abi) : undefined;
  const parameters = definition?.parameters ? parametersOf(definition, 'parameters') : [];
  const assumptions = parameters.flatMap(({ typeName }, i) =>
    enumBounds(typeName as AstNode, { kind: 'variable', name: variables[i].name, span }, contract),
  );
  return { variables, assumptions };
}

export function translateTest(test: Test, setUp: SetUp): TestGoal {
  const { name, contract, abi, failsOnRevert, mustFail } = test;
  const { isKontrol } = setUp.settings;
  const [span, { variables, assumptions }] = [spanOfTest(test), argumentsFor(contract, abi)];
  const lengths = isKontrol ? annotatedLengths(test, variables, span) : [];
  return {
    kind: 'test',
    name,
    span,
    restsOn: [
      ...(isKontrol ? [KONTROL_RANGES] : []),
      ...(lengths.length > 0 ? [ANNOTATED_LENGTHS] : []),
    ],
    setUp,
    function: abi.signature,
    variables,
    assumptions: [...assumptions, ...lengths],
    failsOnRevert,
    mustFail,
  };
}
