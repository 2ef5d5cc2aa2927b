// Which functions are tests, and what each kind asks for.
import type { AbiFunction, Contract } from '../solidity/contract.ts';

export interface Test {
  readonly contract: Contract;
  readonly abi: AbiFunction;
  /** `Contract.function`; overloads and namesakes have what tells them apart. */
  readonly name: string;
  /** forge's rule, under which any revert is a failure. Under Halmos's only an assertion is. */
  readonly failsOnRevert: boolean;
  /** Every run must fail. */
  readonly mustFail: boolean;
}

const TEST = /^(test|(check|prove)(?![a-z]))/;
const SURELY_A_TEST = /^(test|(check|prove)_|setUp$|IS_TEST$)/;

/** forge leaves out a contract that it could not deploy. */
export function isDeployable({ isOwn, kind, abi, creation }: Contract): boolean {
  return isOwn && kind === 'contract' && abi.constructorInputs.length === 0 && Boolean(creation?.bytes.length);
}

/** In the code under test, which `isSource` tells, a name such as `checkUpkeep` does not make a test. */
export function findTests(contracts: readonly Contract[], isSource: (contract: Contract) => boolean): Test[] {
  const suites = contracts.filter((contract) => isDeployable(contract) && contract.abi.functions.some(({ name }) => (isSource(contract) ? SURELY_A_TEST : TEST).test(name)));
  return suites.flatMap((contract) => {
    const tests = contract.abi.functions.filter(({ name }) => TEST.test(name));
    const owner = suites.some((other) => other !== contract && other.name === contract.name) ? contract.id : contract.name;
    return tests.map((abi): Test => ({
      contract,
      abi,
      name: `${owner}.${tests.some((other) => other !== abi && other.name === abi.name) ? abi.signature : abi.name}`,
      failsOnRevert: abi.name.startsWith('test'),
      mustFail: /^(test|prove)Fail/.test(abi.name),
    }));
  });
}
