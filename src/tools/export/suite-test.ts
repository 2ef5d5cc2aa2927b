// A counterexample to a Foundry test as a test: the new contract takes the place of the old, and
// makes the same calls.
import {
  CREATE2_FACTORY,
  FLAG_STAYS_FALSE,
  noting,
  stateOf,
  SVM,
  VM,
} from '../../../rewrite-rules/cheatcodes/index.ts';
import type { SourceFinder } from '../../contract/source-finder.ts';
import { type Call, type Creation, type Path, run } from '../../kernel/evm/index.ts';
import type { RecordedStage, Recording } from '../../kernel/proof/index.ts';
import { FORGE_DEFAULTS } from '../../lang/foundry/settings.ts';
import { endingOf, NO_LISTED_PANIC } from '../../lower/test/ending.ts';
import { environmentOf } from '../../lower/test/environment.ts';
import { DEFAULT_SENDER } from '../../spec/test.ts';
import { speaksOfAssertion } from '../fuzz/moves.ts';
import { type Answer, answersIn, redirected } from './answers.ts';
import { settingEnvironment } from './environment.ts';
import {
  address,
  artifactOf,
  block,
  bytesOf,
  calldata,
  CODE_HELPERS,
  CodeTable,
  comment,
  data,
  type Failure,
  type Helpers,
  NotExportable,
  type TestParts,
  word,
} from './solidity.ts';

const MAX_STEPS = 10_000_000;

const HELPERS: Helpers = {
  hasFailed: block('function hasFailed() private returns (bool)', [
    '(bool answered, bytes memory output) = own(abi.encodeWithSignature("failed()"));',
    'return answered && abi.decode(output, (bool));',
  ]),
  own: block('function own(bytes memory input) private returns (bool, bytes memory)', [
    'return SUITE.delegatecall(input);',
  ]),
  send: block(
    'function send(address sender, address target, uint256 value, bytes memory input) private returns (bool, bytes memory)',
    ['vm.prank(sender, sender);', 'return target.call{value: value}(input);'],
  ),
  sendUnpranked: [
    comment(
      'forge refuses vm.startPrank within a pranked call, so the sender holds this code until it makes the call.',
    ),
    ...block(
      'function sendUnpranked(address sender, address target, uint256 value, bytes memory input) private returns (bool, bytes memory)',
      [
        'bytes memory relaying = abi.encodeWithSelector(this.relay.selector, sender.code, target, value, input);',
        'vm.etch(sender, address(this).code);',
        '(, bytes memory output) = sender.call(relaying);',
        'return abi.decode(output, (bool, bytes));',
      ],
    ),
    '',
    ...block(
      'function relay(bytes memory code, address target, uint256 value, bytes memory input) external returns (bool, bytes memory)',
      ['vm.etch(address(this), code);', 'return target.call{value: value}(input);'],
    ),
  ],
  isAssertion: block('function isAssertion(bytes memory output) private pure returns (bool)', [
    'if (keccak256(output) == keccak256(abi.encodeWithSignature("Panic(uint256)", 1))) return true;',
    'if (output.length < 4) return false;',
    'return keccak256(abi.encodePacked(output[0], output[1], output[2], output[3])) == keccak256(abi.encodeWithSignature("CheatcodeError(string)"));',
  ]),
  isRejected: block('function isRejected(bytes memory output) private pure returns (bool)', [
    'return keccak256(output) == keccak256("FOUNDRY::ASSUME");',
  ]),
  ...CODE_HELPERS,
};

/**
 * A call for the mocked account that makes storage arbitrary is passed on to `fallback`, which
 * writes the counterexample's slots.
 */
function answering(answers: readonly Answer[]): { mocks: string[]; storing: string[] } {
  if (answers.length === 0) return { mocks: [], storing: [] };
  const byInput = new Map<string, Answer[]>();
  for (const answer of answers)
    byInput.set(data(answer.input), [...(byInput.get(data(answer.input)) ?? []), answer]);
  const [mocks, storing] = [[] as string[], [] as string[]];
  const asBytes32 = (value: bigint): string => `bytes32(uint256(${word(value)}))`;
  for (const [input, same] of byInput) {
    const stores = same
      .at(-1)!
      .stores.map(
        ([account, slot, value]) =>
          `vm.store(${address(account)}, ${asBytes32(slot)}, ${asBytes32(value)});`,
      );
    const outputs = same.map(({ output }, i) => `answers[${i}] = ${data(output)};`);
    if (stores.length > 0)
      storing.push(...block(`if (keccak256(input) == keccak256(${input}))`, stores));
    else
      mocks.push(
        `answers = new bytes[](${same.length});`,
        ...outputs,
        `vm.mockCalls(${address(SVM)}, ${input}, answers);`,
      );
  }
  return {
    mocks: [
      comment('The values that cheatcodes made up.'),
      `vm.etch(${address(SVM)}, address(this).code);`,
      ...(mocks.length > 0 ? ['bytes[] memory answers;', ...mocks] : []),
    ],
    storing: block(`if (address(this) == ${address(SVM)})`, [...storing, 'return "";']),
  };
}

/** When the last call shows the fault, in terms of `succeeded` and `output`. */
function failing(
  { start, end }: RecordedStage,
  isOwn: boolean,
  statement: string,
  output: Uint8Array,
): string[] {
  const isSameOutput = `keccak256(output) == keccak256(${data(output)})`;
  if (end.outcome!.status === 'success') {
    if (statement === 'the test fails') return ['succeeded'];
    if (statement === FLAG_STAYS_FALSE) return ['succeeded && hasFailed()'];
    // forge itself looks for a failure that was noted with its own account.
    return stateOf(end).failure ? [] : [`succeeded && ${isSameOutput}`];
  }
  if (statement === NO_LISTED_PANIC) return [`!succeeded && ${isSameOutput}`];
  const { failure, isPassingOnInvalid } = stateOf(end);
  const anyRevertFails =
    statement.includes('revert') ||
    failure ||
    speaksOfAssertion(end, end.path) ||
    (isOwn && stateOf(start).failuresRevert);
  if (anyRevertFails) return ['!succeeded && !isRejected(output)'];
  return [
    `!succeeded && (isAssertion(output)${isPassingOnInvalid ? ' || output.length == 0' : ''})`,
  ];
}

/**
 * In a `check` test a failed assertion ends the run, where under forge it reverts and may be
 * caught.
 */
function isCaughtInForge({ start, end }: RecordedStage, path: Path): boolean {
  if (!stateOf(end).hasFailed) return false;
  const machine = start.clone(path);
  machine.notes = noting(machine, { failuresRevert: true });
  run(machine, MAX_STEPS);
  return machine.outcome === undefined || endingOf(machine, path).kind === 'passes';
}

function startsLastingPrank({ start }: RecordedStage, path: Path): boolean {
  const machine = start.clone(path);
  run(machine, MAX_STEPS, () =>
    stateOf(machine).pranks.some(
      (prank) => !prank.isSingle && !stateOf(start).pranks.includes(prank),
    ),
  );
  return machine.outcome === undefined;
}

export function suiteTest(
  recording: Recording,
  { statement }: Failure,
  sources: SourceFinder,
): TestParts {
  const { stages, path, trace } = recording;
  if (statement.includes('only allowed'))
    throw new NotExportable('forge has no lists of allowed calls and slots');
  if (isCaughtInForge(stages.at(-1)!, path))
    throw new NotExportable('forge would let the caller catch the failed assertion');
  const [deployment] = stages;
  const { address: suite, caller: runner, initCode } = deployment.start.task as Creation;
  const contract = sources.originOf(deployment.code!.code)!.contract;
  const [table, answers, rules] = [
    new CodeTable(),
    answersIn(recording),
    new Set(trace.map(({ rule }) => rule)),
  ];
  const { mocks, storing } = answering(answers);
  const setUpStages = contract.abi.functions.some(
    ({ name }) => name === 'setUp' || name === 'setUpSymbolic',
  )
    ? 2
    : 1;
  const sites = answers.flatMap(({ site }) => site ?? []);

  const redirecting = (stage: number): string[] =>
    [...new Set(sites.map(({ account }) => account))].flatMap((account) => {
      const own = sites.filter((site) => site.account === account);
      if (own[0].stage !== stage) return [];
      if (!stages[stage].start.world.accounts.some(({ code }) => code === own[0].code)) {
        throw new NotExportable(
          'a new contract uses a cheatcode whose result cannot be set in forge',
        );
      }
      return [
        `vm.etch(${account === suite ? 'SUITE' : address(account)}, ${table.constantFor(
          redirected(
            own[0].code,
            own.map(({ pc }) => pc),
          ),
        )});`,
      ];
    });

  const lines = stages.map((stage, i): string[] => {
    const { start, code } = stage;
    const message = start.task as Call | Creation;
    const isOwn =
      (message.caller === runner || message.caller === DEFAULT_SENDER) && message.address === suite;
    const faults =
      i < stages.length - 1
        ? []
        : failing(stage, isOwn, statement, bytesOf(stage.end.outcome!.output, path));
    const judging = faults.map((condition) => `if (${condition}) refuted();`);
    const waiting = settingEnvironment(
      start.environment,
      i === 0 ? environmentOf(FORGE_DEFAULTS) : stages[i - 1].end.environment,
      rules,
      path,
    );
    if (message.kind === 'create') {
      const creation = `creationCode(${artifactOf(contract)}, ${table.constantFor(bytesOf(initCode, path))})`;
      return [
        ...waiting,
        `vm.etch(SUITE, ${creation});`,
        '(bool succeeded, bytes memory output) = own("");',
        ...judging,
        'require(succeeded, "the constructor reverts");',
        'vm.etch(SUITE, output);',
      ];
    }
    const input = calldata(
      bytesOf(message.data, path),
      code && sources.originOf(code.code)?.contract,
    );
    const [caller, callee, value] = [message.caller, message.address, message.value].map((term) =>
      path.model.int(term),
    );
    const sent = `(${address(caller)}, ${address(callee)}, ${word(value)}, ${input});`;
    const call = isOwn
      ? `own(${input});`
      : (startsLastingPrank(stage, path) ? 'sendUnpranked' : 'send') + sent;
    const isSetUp = i < setUpStages;
    const rest = isSetUp
      ? ['require(succeeded, "setUp reverts");']
      : i < stages.length - 1
        ? ['if (isRejected(output)) return;']
        : [];
    return [...waiting, ...redirecting(i), `(succeeded, output) = ${call}`, ...judging, ...rest];
  });

  const libraries = deployment.start.world.accounts
    .filter(({ address: at }) => at !== VM && at !== SVM && at !== CREATE2_FACTORY)
    .map(
      ({ address: at, code }) =>
        `if (${address(at as bigint)}.code.length == 0) vm.etch(${address(at as bigint)}, ${table.constantFor(code.opcodes)});`,
    );
  const calls = lines.slice(setUpStages).flat();
  const members = [
    [
      comment(`Holds the code of ${contract.name}, which runs on the storage of this contract.`),
      'address constant SUITE = address(uint160(uint256(keccak256("kact suite"))));',
    ],
    block('function setUp() public', [
      ...libraries,
      ...mocks,
      ...lines.slice(0, setUpStages).flat(),
    ]),
    block(
      'function test_counterexample() public',
      calls.length > 0 ? ['bool succeeded;', 'bytes memory output;', ...calls] : [],
    ),
    block('fallback(bytes calldata input) external payable returns (bytes memory)', [
      ...storing,
      '(bool succeeded, bytes memory output) = own(input);',
      'if (!succeeded) assembly { revert(add(output, 32), mload(output)) }',
      'return output;',
    ]),
  ];
  return { members, helpers: HELPERS, artifacts: [contract], codes: table.codes };
}
