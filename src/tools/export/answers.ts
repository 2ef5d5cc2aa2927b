// forge cannot be told what a cheatcode should make up, and lacks those of Halmos and Kontrol. Such
// calls go to a mocked account.
import { TABLES } from '../../../rewrite-rules/evm/index.ts';
import { accountAt } from '../../../rewrite-rules/cheatcodes/cheat.ts';
import { overloadWith } from '../../../rewrite-rules/cheatcodes/dispatch.ts';
import { stateOf, SVM, VM } from '../../../rewrite-rules/cheatcodes/index.ts';
import {
  type Code,
  ConcretePath,
  type Frame,
  immediateSize,
  type Return,
  step,
  type World,
} from '../../kernel/evm/index.ts';
import { assemble } from '../../kernel/proof/callee-code.ts';
import type { Recording } from '../../kernel/proof/index.ts';
import { bytesToInt, type Int } from '../../kernel/term/index.ts';
import { bytesOf, NotExportable } from './solidity.ts';

const NOT_IN_FORGE = /^(forgetBranch|infiniteGas|allowCalls|allowChanges)/;
const JUMPDEST = 0x5b;
/** A PUSH3, a JUMP and a JUMPDEST. */
const DETOUR_SIZE = 6;

export interface Answer {
  readonly input: Uint8Array;
  readonly output: Uint8Array;
  /** For storage that it made arbitrary: the slots that the run went on to read. */
  readonly stores: readonly (readonly [account: bigint, slot: bigint, value: bigint])[];
  /** Where the call is made, if it goes to forge's own account. */
  readonly site?: {
    readonly stage: number;
    readonly account: bigint;
    readonly code: Code;
    readonly pc: number;
  };
}

/** The slots of an account that have just come to differ, among those that the run read. */
function changedSlots(
  address: Int,
  before: World,
  after: World,
  keys: readonly bigint[],
  path: ConcretePath,
): Answer['stores'] {
  const valueIn = (world: World, slot: bigint): bigint =>
    path.constantOf(accountAt(world, address, path).storage.read(slot, path));
  return keys
    .filter((slot) => valueIn(after, slot) !== valueIn(before, slot))
    .map((slot) => [path.constantOf(address), slot, valueIn(after, slot)]);
}

function siteOf({ message, code, pc }: Frame, stage: number, path: ConcretePath): Answer['site'] {
  if (message.kind === 'create')
    throw new NotExportable('a constructor uses a cheatcode whose result cannot be set in forge');
  return { stage, account: path.constantOf(message.codeAddress), code, pc: pc - 1 };
}

export function answersIn({ stages, readings, path: { model } }: Recording): Answer[] {
  const path = new ConcretePath(model);
  const keys = [...new Set(readings.map(({ key }) => key))];
  const answers: Answer[] = [];
  stages.forEach(({ start }, stage) => {
    for (const machine = start.clone(path); !machine.outcome;) {
      const { task, frame, world } = machine;
      const before = stateOf(machine);
      if (step(machine) !== 'call.cheatcode' || task?.kind !== 'call' || machine.outcome) continue;
      const [input, after] = [bytesOf(task.data, path), stateOf(machine)];
      if (after.drawnStorages.length > 0)
        throw new NotExportable('forge draws the slots of `setArbitraryStorage` at random');
      const isMadeUp =
        after.madeUp !== before.madeUp || after.arbitraryStorages !== before.arbitraryStorages;
      if (
        task.codeAddress === VM &&
        !isMadeUp &&
        !NOT_IN_FORGE.test(overloadWith(bytesToInt(input.subarray(0, 4)))?.name ?? '')
      )
        continue;
      const opened = after.arbitraryStorages.slice(before.arbitraryStorages.length);
      answers.push({
        input,
        output: bytesOf((machine.task as Return).output, path),
        stores: opened.flatMap(({ address }) =>
          changedSlots(address, world, machine.world, keys, path),
        ),
        site: task.codeAddress === VM ? siteOf(frame!, stage, path) : undefined,
      });
    }
  });
  return answers;
}

/**
 * The code with the calls at these places sent to the mocked account. Each, with what follows it,
 * moves to the end.
 */
export function redirected({ opcodes }: Code, places: Iterable<number>): Uint8Array {
  const jumpTo = (target: number): number[] => [
    0x62,
    target >> 16,
    (target >> 8) & 0xff,
    target & 0xff,
    0x56,
  ];
  // The zeros end any PUSH that the data after the code seems to start.
  const code = [...opcodes, ...new Uint8Array(33)];
  for (const pc of new Set(places)) {
    let end = pc;
    for (; end < pc + DETOUR_SIZE; end += 1 + immediateSize(opcodes[end])) {
      if (opcodes[end] === JUMPDEST)
        throw new NotExportable(
          'a cheatcode whose result cannot be set in forge is called where the call cannot be redirected',
        );
    }
    const detour = [
      JUMPDEST,
      ...assemble(['SWAP1', 'POP', SVM, 'SWAP1'], TABLES),
      ...opcodes.subarray(pc, end),
      ...jumpTo(end - 1),
    ];
    code.splice(
      pc,
      end - pc,
      ...jumpTo(code.length),
      ...new Uint8Array(end - pc - DETOUR_SIZE),
      JUMPDEST,
    );
    code.push(...detour);
  }
  return Uint8Array.from(code);
}
