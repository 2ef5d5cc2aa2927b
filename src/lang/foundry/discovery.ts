// Which functions are tests, and what each kind asks for.
import type { AbiFunction, Contract } from '../../contract/contract.ts';
import type { TestGoal } from '../../spec/test.ts';

export interface Test extends Pick<TestGoal, 'failsOnRevert' | 'mustFail'> {
  readonly contract: Contract;
  readonly abi: AbiFunction;
  /** `Contract.function`; overloads and namesakes have what tells them apart. */
  readonly name: string;
}

/**
 * The names that a command takes for tests, and the names that make a test contract of one among
 * the code under test.
 */
export interface TestNames {
  readonly any: RegExp;
  readonly sure: RegExp;
}

export const PROVED_NAMES: TestNames = {
  any: /^(test|table|(check|prove)(?![a-z]))/,
  sure: /^(test|(check|prove)_|setUp$|IS_TEST$)/,
};
export const FUZZED_NAMES: TestNames = {
  any: /^(test|table|invariant|statefulFuzz)/,
  sure: /^(test|invariant_|setUp$|IS_TEST$)/,
};

export const isInvariant = ({ name }: AbiFunction): boolean =>
  /^(invariant|statefulFuzz)/.test(name);
export const isTable = ({ name }: AbiFunction): boolean => name.startsWith('table');

/** forge runs a table test on the values of its first parameter's fixture. */
function hasFixture({ inputs }: AbiFunction, { abi }: Contract): boolean {
  const plain = (name: string): string => name.replaceAll('_', '').toLowerCase();
  return (
    inputs.length > 0 &&
    abi.functions.some(({ name }) => plain(name) === `fixture${plain(inputs[0].name)}`)
  );
}

/** To Kontrol any revert is a failure, whatever the test's prefix. */
export const asInKontrol = (test: Test): Test => ({
  ...test,
  failsOnRevert: true,
  mustFail: /^(test|check|prove)Fail/.test(test.abi.name),
});

/** forge leaves out a contract that it could not deploy. */
function isDeployable(contract: Contract): boolean {
  // The ABI and the code are read on first use, which those of a library are spared.
  return (
    contract.isOwn &&
    contract.kind === 'contract' &&
    contract.abi.constructorInputs.length === 0 &&
    Boolean(contract.creation?.bytes.length)
  );
}

/**
 * In the code under test, which `isSource` tells, a name such as `checkUpkeep` does not make a
 * test, unless that is where the project keeps them all.
 */
export function findTests(
  contracts: readonly Contract[],
  isSource: (contract: Contract) => boolean,
  { any, sure } = PROVED_NAMES,
): Test[] {
  const testsOf = (contract: Contract): AbiFunction[] =>
    contract.abi.functions.filter(
      (abi) =>
        any.test(abi.name) &&
        (isTable(abi) ? hasFixture(abi, contract) : !isInvariant(abi) || abi.inputs.length === 0),
    );
  const isSure = ({ abi }: Contract): boolean => abi.functions.some(({ name }) => sure.test(name));
  const candidates = contracts.filter(
    (contract) => isDeployable(contract) && testsOf(contract).length > 0,
  );
  const keepsTestsInSource = candidates.some(isSure) && candidates.every(isSource);
  const suites = candidates.filter(
    (contract) => keepsTestsInSource || !isSource(contract) || isSure(contract),
  );
  return suites.flatMap((contract) => {
    const tests = testsOf(contract);
    const owner = suites.some((other) => other !== contract && other.name === contract.name)
      ? contract.id
      : contract.name;
    return tests.map((abi): Test => ({
      contract,
      abi,
      name: `${owner}.${tests.some((other) => other !== abi && other.name === abi.name) ? abi.signature : abi.name}`,
      failsOnRevert: abi.name.startsWith('test'),
      mustFail: /^(test|prove)Fail/.test(abi.name),
    }));
  });
}
