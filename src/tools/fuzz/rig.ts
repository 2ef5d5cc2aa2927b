// A test contract that has been set up, on which moves are played.
import { decode, tupleType } from '../../contract/abi-encoding.ts';
import type { AbiFunction } from '../../contract/contract.ts';
import { itemsOf, type List, type Tuple, type Value } from '../../contract/values.ts';
import { InfeasiblePath, type Machine, type Semantics } from '../../kernel/evm/index.ts';
import type { Budget } from '../../kernel/logic/smt/index.ts';
import { endingOf } from '../../lower/test/ending.ts';
import type { Suite } from '../../lower/test/suite.ts';
import { ChancePath } from './chance.ts';
import { Coverage, watched } from './coverage.ts';
import { Dictionary } from './dictionary.ts';
import type { Footprint } from './footprint.ts';
import { finished, type FuzzMove, ownMove, starting } from './moves.ts';
import type { Sample } from './samples.ts';
import type { FuzzSettings } from './settings.ts';

export class Rig {
  readonly dictionary = new Dictionary();
  readonly coverage: Coverage;
  /** The state after `setUp`. */
  readonly start: Machine;
  readonly isSetUp: boolean;
  readonly learnsStorage: boolean;
  private readonly semantics: Semantics;
  private readonly setUpPath = new ChancePath();

  constructor(
    readonly suite: Suite,
    settings: FuzzSettings,
    salt: number,
    public budget: Budget,
  ) {
    const { dictionary, setUpPath } = this;
    this.learnsStorage = settings.learnsStorage;
    this.coverage = new Coverage(suite.project.sources);
    const watching = (semantics: Semantics): Semantics =>
      watched(semantics, this.coverage, settings.learnsStorage ? dictionary : undefined);
    this.semantics = watching(suite.semantics);
    const inSetUp =
      suite.setUpSemantics === suite.semantics ? this.semantics : watching(suite.setUpSemantics);
    setUpPath.draws.reseed(salt);
    const passes = (end: Machine): boolean => endingOf(end, setUpPath).kind === 'passes';
    const deployed = finished(
      suite.deployment(setUpPath, { failuresRevert: true }).clone(setUpPath, inSetUp),
      budget,
    );
    const manner = { semantics: inSetUp };
    const setUp =
      suite.setUp &&
      passes(deployed) &&
      starting(suite, deployed, ownMove(suite, suite.setUp), setUpPath, manner);
    this.start = setUp ? finished(setUp, budget) : deployed;
    this.isSetUp = passes(this.start);
    const { accounts, balances } = this.start.world;
    for (const address of [
      ...accounts.map((account) => account.address),
      ...balances.writtenKeys(),
    ])
      dictionary.addAddress(address as bigint);
    if (settings.learnsPushes) for (const { code } of accounts) dictionary.addPushesOf(code);
  }

  /** Each run has its own, which keeps what cheatcodes make up. */
  newPath(): ChancePath {
    return new ChancePath(this.setUpPath.draws);
  }

  /** The state after the move, or nothing if it breaks an assumption. */
  play(
    state: Machine,
    move: FuzzMove,
    path: ChancePath,
    footprint?: Footprint,
  ): Machine | undefined {
    path.draws.reseed(move.salt);
    try {
      const machine = starting(this.suite, state, move, path, { semantics: this.semantics });
      footprint?.watch(machine);
      return finished(machine, this.budget);
    } catch (error) {
      if (error instanceof InfeasiblePath) return undefined;
      throw error;
    }
  }

  /** What a function of the test contract returns after the set-up. */
  ask(abi: AbiFunction, args: Sample = []): Value | undefined {
    const path = this.newPath();
    const outcome = this.play(this.start, ownMove(this.suite, abi, args), path)?.outcome;
    return outcome?.status === 'success'
      ? (decode(tupleType(abi.outputs), outcome.output, path) as Tuple).items[0]
      : undefined;
  }

  /**
   * The items of the array that it returns. None if there is no such function, or it returns
   * something else.
   */
  askForItems(abi: AbiFunction | undefined, args: Sample = []): Value[] {
    const list = abi?.outputs[0]?.type.kind === 'array' ? this.ask(abi, args) : undefined;
    return list ? itemsOf(list as List, this.setUpPath) : [];
  }
}
