// A counterexample to a spec as a test: it builds the state, makes the calls, and fails if they do
// what they did.
import { concatBytes, sameBytes } from '../../base/bytes.ts';
import { instructionsOf } from '../../contract/bytecode.ts';
import type { Bytecode, Contract } from '../../contract/contract.ts';
import type { SourceFinder } from '../../contract/source-finder.ts';
import {
  type Account,
  Bytes,
  type Call,
  type Code,
  type Creation,
  logsInOrder,
  type Machine,
  type Store,
  withoutTrailer,
  type World,
} from '../../kernel/evm/index.ts';
import type { RecordedStage, Recording } from '../../kernel/proof/index.ts';
import { type Int, keccakBytes, least, MAX_WORD } from '../../kernel/term/index.ts';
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

const PUSH32 = 0x7f;
/** forge's own limit for a test. A call that was given more is given all that is left. */
const MOST_GAS = 1n << 29n;
const MAX_DEPTH = 1000n;
const MAX_SHOWN_BYTES = 128;

const HELPERS: Helpers = {
  send: block(
    'function send(address sender, address origin, address target, uint256 value, uint256 gas, bytes memory input) private',
    [
      'vm.recordLogs();',
      'vm.prank(sender, origin);',
      '(succeeded, output) = target.call{value: value, gas: gas}(input);',
    ],
  ),
  sendStatic: block(
    'function sendStatic(address sender, address origin, address target, uint256, uint256 gas, bytes memory input) private',
    [
      'vm.recordLogs();',
      'vm.prank(sender, origin);',
      '(succeeded, output) = target.staticcall{gas: gas}(input);',
    ],
  ),
  store: block('function store(address account, uint256 slot, uint256 value) private', [
    'vm.store(account, bytes32(slot), bytes32(value));',
  ]),
  storeTransient: [
    comment('No cheatcode writes transient storage, so the account briefly holds code that does.'),
    ...block('function storeTransient(address account, uint256 slot, uint256 value) private', [
      'bytes memory code = account.code;',
      'vm.etch(account, hex"6020356000355d");',
      '(succeeded,) = account.call(abi.encode(slot, value));',
      'vm.etch(account, code);',
    ]),
  ],
  load: block('function load(address account, uint256 slot) private view returns (uint256)', [
    'return uint256(vm.load(account, bytes32(slot)));',
  ]),
  gasUsed: block('function gasUsed() private view returns (uint64 used)', [
    '(, used,,,) = vm.lastCallGas();',
  ]),
  logsHash: block('function logsHash() private returns (uint256 hash)', [
    'Vm.Log[] memory logs = vm.getRecordedLogs();',
    'for (uint256 i; i < logs.length; i++) hash = uint256(keccak256(abi.encodePacked(hash, logs[i].emitter, logs[i].topics, logs[i].data)));',
  ]),
  runtimeCode: [
    comment('The compiler leaves each immutable as a PUSH32 of zero.'),
    ...block(
      'function runtimeCode(string memory artifact, bytes memory immutables, bytes memory asExported) private view returns (bytes memory code)',
      [
        'try vm.getDeployedCode(artifact) returns (bytes memory compiled) { code = compiled; } catch { return asExported; }',
        'uint256 filled;',
        ...block('for (uint256 at; at + 33 <= code.length && immutables.length > 0; at++)', [
          'uint8 opcode = uint8(code[at]);',
          'uint256 pushed;',
          'assembly { pushed := mload(add(add(code, 33), at)) }',
          ...block('if (opcode == 0x7f && pushed == 0)', [
            'assembly { mstore(add(add(code, 33), at), mload(add(add(immutables, 32), mod(filled, mload(immutables))))) }',
            'filled += 32;',
          ]),
          'if (opcode >= 0x60 && opcode <= 0x7f) at += opcode - 0x5f;',
        ]),
        'require(immutables.length == 32 || filled == immutables.length, "the code uses its immutables in other places now: export the test again");',
      ],
    ),
  ],
  ...CODE_HELPERS,
};

class Writer {
  readonly table = new CodeTable();
  readonly artifacts: Contract[] = [];
  private readonly rules: ReadonlySet<string>;
  /** Every key that the code or the spec has read, of any store. */
  private readonly keys: readonly bigint[];

  constructor(
    private readonly recording: Recording,
    private readonly sources: SourceFinder,
  ) {
    const { trace, readings, stages } = recording;
    this.rules = new Set(trace.map(({ rule }) => rule));
    const storesIn = ({ balances, accounts }: World): Store[] => [
      balances,
      ...accounts.flatMap(({ storage, transient }) => [storage, transient]),
    ];
    const written = stages
      .flatMap(({ end }) => storesIn(end.world))
      .flatMap((store) => store.writtenKeys());
    this.keys = [...new Set([...readings.map(({ key }) => key), ...written.map(this.int)])];
  }

  private readonly int = (term: Int): bigint => this.recording.path.model.int(term);

  private at(store: Store | undefined, key: bigint): bigint {
    return store ? this.int(store.read(key, this.recording.path)) : 0n;
  }

  private accountIn(world: World | undefined, at: bigint): Account | undefined {
    return world?.accounts.find((account) => this.int(account.address) === at);
  }

  /** forge links libraries at addresses of its own, so code that has any runs as it was. */
  private compiled(
    code: Code,
    part: 'runtime' | 'creation',
  ): { contract: Contract; bytecode: Bytecode } | undefined {
    const origin = this.sources.originOf(code);
    if (
      !origin ||
      origin.bytecode !== origin.contract[part] ||
      origin.bytecode.links.length > 0 ||
      origin.contract.kind === 'library'
    )
      return undefined;
    this.artifacts.push(origin.contract);
    return origin;
  }

  private codeOf(code: Code): string {
    const bytes = bytesOf(code.bytes, this.recording.path);
    const origin = this.compiled(code, 'runtime');
    if (!origin) return this.table.constantFor(bytes);
    const holes = [...instructionsOf(withoutTrailer(origin.bytecode.bytes))]
      .filter(
        ({ opcode, pc }) =>
          opcode === PUSH32 && !origin.bytecode.bytes.subarray(pc + 1, pc + 33).some(Boolean),
      )
      .map(({ pc }) => bytes.subarray(pc + 1, pc + 33));
    const immutables = holes.every((hole) => sameBytes(hole, holes[0])) ? holes.slice(0, 1) : holes;
    return `runtimeCode(${artifactOf(origin.contract)}, ${data(concatBytes(...immutables))}, ${this.table.constantFor(bytes)})`;
  }

  private initCodeOf({ initCode }: Creation, code: Code): string {
    const bytes = bytesOf(initCode, this.recording.path);
    const origin = this.compiled(code, 'creation');
    if (!origin) return this.table.constantFor(bytes);
    const size = origin.bytecode.bytes.length;
    const creation = `creationCode(${artifactOf(origin.contract)}, ${this.table.constantFor(bytes.subarray(0, size))})`;
    return `abi.encodePacked(${creation}, ${data(bytes.subarray(size))})`;
  }

  /** Makes the state in which the stage starts out of that in which the one before ended. */
  preparing({ start }: RecordedStage, earlier: Machine | undefined): string[] {
    const { world, environment } = start;
    const message = start.task as Call | Creation;
    const [caller, callee, value] = [message.caller, message.address, message.value].map(this.int);
    const accounts = world.accounts.flatMap(({ address: term, code, storage }) => {
      const at = this.int(term);
      const before = this.accountIn(earlier?.world, at);
      const slots =
        storage === before?.storage
          ? []
          : this.keys.filter((slot) => this.at(storage, slot) !== this.at(before?.storage, slot));
      return [
        ...(code.isEmpty || code === before?.code
          ? []
          : [`vm.etch(${address(at)}, ${this.codeOf(code)});`]),
        ...slots.map(
          (slot) => `store(${address(at)}, ${word(slot)}, ${word(this.at(storage, slot))});`,
        ),
      ];
    });
    const holders = [
      ...new Set([caller, callee, ...this.keys.filter((key) => key >> 160n === 0n)]),
    ];
    // A behaviour starts with the call's value already credited.
    const unpaid = (holder: bigint): bigint =>
      message.paysValue || caller === callee
        ? 0n
        : holder === caller
          ? value
          : holder === callee
            ? -value
            : 0n;
    const differing = (
      store: 'balances' | 'nonces',
      change: (holder: bigint) => bigint = () => 0n,
    ): (readonly [string, string])[] =>
      holders
        .map((holder) => [holder, least(this.at(world[store], holder) + change(holder), MAX_WORD)])
        .filter(([holder, amount]) => amount !== this.at(earlier?.world[store], holder))
        .map(([holder, amount]) => [address(holder), word(amount)]);
    const blocks = new Set(
      this.recording.trace
        .filter(({ rule }) => rule === 'BLOCKHASH')
        .map(({ operands }) => operands[0]),
    );
    const number = this.int(environment.number);
    const recent = [...blocks].filter((asked) => asked < number && asked + 256n >= number);
    return [
      ...settingEnvironment(
        environment,
        earlier?.environment ?? {},
        this.rules,
        this.recording.path,
      ),
      ...recent.map(
        (asked) =>
          `vm.setBlockhash(${word(asked)}, bytes32(uint256(${word(this.int(environment.blockHash(asked)))})));`,
      ),
      ...accounts,
      ...differing('balances', unpaid).map(([holder, amount]) => `vm.deal(${holder}, ${amount});`),
      ...differing('nonces').map(([holder, nonce]) => `vm.setNonceUnsafe(${holder}, ${nonce});`),
    ];
  }

  /**
   * The test is one transaction, so what an earlier call left in transient storage has to be
   * cleared too.
   */
  preparingTransient({ start }: RecordedStage, earlier: Machine | undefined): string[] {
    return start.world.accounts.flatMap(({ address: term, transient }) => {
      const [at, before] = [
        this.int(term),
        this.accountIn(earlier?.world, this.int(term))?.transient,
      ];
      const slots = this.rules.has('TLOAD')
        ? this.keys.filter((slot) => this.at(transient, slot) !== this.at(before, slot))
        : [];
      return slots.map(
        (slot) =>
          `storeTransient(${address(at)}, ${word(slot)}, ${word(this.at(transient, slot))});`,
      );
    });
  }

  /**
   * Creation code runs as a call of its own account, since that is the one way to have it at any
   * address.
   */
  calling({ start, end, code }: RecordedStage): string[] {
    const { path } = this.recording;
    const message = start.task as Call | Creation;
    const { status, output } = end.outcome!;
    if (end.frame || code?.pc) throw new NotExportable('it runs only a part of a call');
    if (this.int(message.depth) > MAX_DEPTH)
      throw new NotExportable('it starts deep in a stack of calls');
    const [callee, gas] = [address(this.int(message.address)), this.int(message.gas as Int)];
    const input =
      message.kind === 'call'
        ? calldata(bytesOf(message.data, path), code && this.sources.originOf(code.code)?.contract)
        : '""';
    const parties = [message.caller, start.environment.origin].map((party) =>
      address(this.int(party)),
    );
    const args = [
      ...parties,
      callee,
      word(this.int(message.value)),
      gas < MOST_GAS ? String(gas) : 'gasleft()',
      input,
    ];
    const sending = `${path.holds(message.isStatic) ? 'sendStatic' : 'send'}(${args.join(', ')});`;
    const ended = status === 'success' ? 'if (!succeeded) return;' : 'if (succeeded) return;';
    if (message.kind === 'create') {
      if (!code) throw new NotExportable('its constructor never starts');
      const etching = (what: string): string => `vm.etch(${callee}, ${what});`;
      return [
        etching(this.initCodeOf(message, code.code)),
        `vm.setNonceUnsafe(${callee}, 1);`,
        sending,
        ended,
        etching('output'),
      ];
    }
    const bytes = bytesOf(output, path);
    const hash =
      bytes.length > MAX_SHOWN_BYTES
        ? `bytes32(uint256(${word(keccakBytes(bytes))}))`
        : `keccak256(${data(bytes)})`;
    return [sending, ended, `if (keccak256(output) != ${hash}) return;`];
  }

  /** What the spec looked at in the end, and all that the calls changed. */
  observing({ statement, expected }: Failure): string[] {
    const { stages, readings, path } = this.recording;
    const {
      end: { world, outcome },
      readingsBefore,
      hasFailures,
    } = stages.at(-1)!;
    const [, atMost, cost] = /^(at most )?(?:gas\D*)?(\d+)$/.exec(expected ?? '') ?? [];
    if (cost && (atMost ? statement.endsWith(' gas') : expected!.startsWith('gas')))
      return [`if (gasUsed() ${atMost ? '<=' : '=='} ${cost}) return;`];
    const last = readings.slice(readingsBefore);
    const watched = (store: Store, first: Store | undefined): bigint[] =>
      this.keys.filter(
        (key) =>
          last.some((reading) => reading.key === key && reading.store === store) ||
          this.at(store, key) !== this.at(first, key),
      );
    const first = stages[0].start.world;
    const logs = logsInOrder(world)
      .slice(logsInOrder(stages.at(-1)!.start.world).length)
      .filter((log) => log !== 'unknown');
    const logsHash = logs.reduce((hash, log) => {
      const head = Bytes.concat(
        Bytes.ofInt(hash),
        Bytes.ofInt(log.address, 20),
        Bytes.ofWords(log.topics),
      );
      return keccakBytes(bytesOf(Bytes.concat(head, log.data), path));
    }, 0n);
    return [
      ...(/\bV?gas\b/i.test(statement) ? [`gasUsed() != ${this.int(outcome!.gasUsed)}`] : []),
      // forge records the logs of calls that were rolled back, too.
      ...(!hasFailures ? [`logsHash() != ${word(logsHash)}`] : []),
      ...world.accounts.flatMap(({ address: term, storage }) =>
        watched(storage, this.accountIn(first, this.int(term))?.storage).map(
          (slot) =>
            `load(${address(this.int(term))}, ${word(slot)}) != ${word(this.at(storage, slot))}`,
        ),
      ),
      ...watched(world.balances, first.balances)
        .filter((holder) => holder >> 160n === 0n)
        .map((holder) => `${address(holder)}.balance != ${word(this.at(world.balances, holder))}`),
    ].map((differs) => `if (${differs}) return;`);
  }
}

export function specTest(recording: Recording, failure: Failure, sources: SourceFinder): TestParts {
  const { stages } = recording;
  if (stages.length === 0) throw new NotExportable('it makes no call');
  const writer = new Writer(recording, sources);
  const calls = stages.flatMap((stage, i) => {
    const earlier = i > 0 ? stages[i - 1].end : undefined;
    return [
      ...(earlier ? ['', ...writer.preparing(stage, earlier)] : []),
      ...writer.preparingTransient(stage, earlier),
      ...writer.calling(stage),
    ];
  });
  const members = [
    ['bool private succeeded;', 'bytes private output;'],
    block('function setUp() public', writer.preparing(stages[0], undefined)),
    [
      comment('It passes as soon as anything differs from the counterexample.'),
      ...block('function test_counterexample() public', [
        ...calls,
        ...writer.observing(failure),
        'refuted();',
      ]),
    ],
  ];
  return { members, helpers: HELPERS, artifacts: writer.artifacts, codes: writer.table.codes };
}
