// Makes up the next move, or varies moves that reached something new.
import { tupleType } from '../../contract/abi-encoding.ts';
import { holdsByte } from '../../contract/abi.ts';
import type { AbiFunction, AbiType } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { ADDRESS, UINT256, type Value } from '../../contract/values.ts';
import type { Machine } from '../../kernel/evm/index.ts';
import { argumentsFor } from '../../lang/foundry/translate.ts';
import { meetsAssumptions } from '../../lower/test/test-claim.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import { type FuzzTarget, argumentsOf, type FuzzMove } from './moves.ts';
import type { Random } from './random.ts';
import type { Rig } from './rig.ts';
import { mapNumbers, type Sample, Sampler } from './samples.ts';
import type { FuzzSettings } from './settings.ts';
import type { Targets } from './targets.ts';

const MAX_FIXTURES = 1000;
const FIXTURE_PERCENT = 40;
/** A run has few senders, so that one comes back to what it has done. */
const SENDERS_PER_RUN = 4;

const decoders = new WeakMap<AbiFunction, ReturnType<typeof argumentsFor>>();

/** Whether the callee's decoder takes the arguments. */
export function isWellFormed(move: FuzzMove): boolean {
  const { contract, abi } = move.action;
  if (!decoders.has(abi)) decoders.set(abi, argumentsFor(contract, abi));
  const decoder = decoders.get(abi)!;
  return (
    decoder.assumptions.length === 0 ||
    meetsAssumptions(decoder, argumentsOf(move), new PlainPath()) === true
  );
}

/** Halves each byte that is too large for its enum. */
function wellFormed(move: FuzzMove): FuzzMove {
  if (isWellFormed(move)) return move;
  const withBytes = (bytes: readonly bigint[]): FuzzMove => {
    let at = 0;
    return {
      ...move,
      args: mapNumbers(tupleType(move.action.abi.inputs), move.args, (number, type) =>
        holdsByte(type) ? (bytes[at++] ?? 0n) : number,
      ),
    };
  };
  const bytes: bigint[] = [];
  mapNumbers(tupleType(move.action.abi.inputs), move.args, (number, type) => {
    if (!holdsByte(type)) return number;
    const i = bytes.push(number) - 1;
    while (bytes[i] > 0n && !isWellFormed(withBytes(bytes))) bytes[i] = (bytes[i] - 1n) / 2n;
    return number;
  });
  return withBytes(bytes);
}

export class Mover {
  private readonly sampler: Sampler;
  private readonly fixtures = new Map<string, readonly Value[]>();
  private senders: readonly bigint[] = [];

  constructor(
    private readonly rig: Rig,
    private readonly targets: Targets,
    private readonly settings: FuzzSettings,
    private readonly random: Random,
  ) {
    this.sampler = new Sampler(random, rig.dictionary, settings.dictionaryWeight);
    for (const abi of rig.suite.contract.abi.functions.filter(
      ({ name, inputs }) => name.startsWith('fixture') && inputs.length <= 1,
    )) {
      const values: Value[] = [];
      if (abi.inputs.length === 0) values.push(...rig.askForItems(abi));
      else
        for (
          let value;
          values.length < MAX_FIXTURES &&
          (value = rig.ask(abi, [BigInt(values.length)])) !== undefined;
        )
          values.push(value);
      this.fixtures.set(
        abi.name.replace(/^fixture|_/g, '').toLowerCase(),
        values.filter((value) => typeof value === 'bigint'),
      );
    }
  }

  startRun(): void {
    const {
      rig: { dictionary },
      targets: { senders, excludedSenders },
    } = this;
    dictionary.startRun();
    const anyone = (): bigint => {
      const address = this.random.percent(50)
        ? this.sampler.number(ADDRESS)
        : this.random.bits(160);
      return excludedSenders.has(address) ? anyone() : address;
    };
    this.senders = senders.length > 0 ? senders : Array.from({ length: SENDERS_PER_RUN }, anyone);
  }

  /** Whether a move that was found another way is one that the suite allows. */
  mayMake(move: FuzzMove): boolean {
    const { senders, excludedSenders } = this.targets;
    const mayCall = (sender: bigint): boolean =>
      senders.length > 0 ? senders.includes(sender) : !excludedSenders.has(sender);
    return (move.sender === undefined || mayCall(move.sender)) && isWellFormed(move);
  }

  private argument(name: string, type: AbiType): Sample {
    const { random, sampler } = this;
    const fixtures =
      this.fixtures.size > 0 && isValueType(type)
        ? this.fixtures.get(name.replaceAll('_', '').toLowerCase())
        : undefined;
    if (fixtures?.length && random.percent(FIXTURE_PERCENT)) return random.pick(fixtures) as bigint;
    const sample =
      type.kind === 'address' && random.percent(30) ? random.pick(this.senders) : sampler.any(type);
    if (typeof sample === 'bigint') this.rig.dictionary.note(sample);
    return sample;
  }

  /** A call of the test function itself. */
  ofTest(action: FuzzTarget): FuzzMove {
    return wellFormed({
      action,
      args: action.abi.inputs.map(({ name, type }) => this.argument(name, type)),
      value: 0n,
      salt: this.random.next(),
    });
  }

  /** A payable function gets some of the ether that its sender has. */
  after({ world, path }: Machine): FuzzMove {
    const {
      random,
      sampler,
      settings: { maxTimeDelay, maxBlockDelay },
    } = this;
    const { action, args, salt } = this.ofTest(random.pick(this.targets.actionsIn(world)));
    const sender = random.pick(this.senders);
    const value =
      action.abi.mutability === 'payable'
        ? sampler.number(UINT256) % ((world.balances.read(sender, path) as bigint) + 1n)
        : 0n;
    const wait =
      maxTimeDelay + maxBlockDelay > 0
        ? ([
            BigInt(random.below(maxTimeDelay + 1)),
            BigInt(random.below(maxBlockDelay + 1)),
          ] as const)
        : undefined;
    return { action, args, salt, sender, value, wait };
  }

  varied(moves: readonly FuzzMove[], other: readonly FuzzMove[]): readonly FuzzMove[] {
    const { random, sampler } = this;
    const at = random.percent(50) ? moves.length - 1 : random.below(moves.length);
    const choice = this.settings.depth === 1 ? 0 : random.below(6);
    if (choice === 3) return moves.slice(0, at);
    if (choice === 4) return [...moves, ...other.slice(random.below(other.length))];
    if (choice === 5) return moves.toSpliced(at, 0, random.pick(moves));
    const { action, args } = moves[at];
    return moves.with(
      at,
      wellFormed({
        ...moves[at],
        args: sampler.varied(tupleType(action.abi.inputs), args),
        salt: random.next(),
      }),
    );
  }
}
