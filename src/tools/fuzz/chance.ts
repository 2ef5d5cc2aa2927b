// Values that cheatcodes make up, such as those of `vm.randomUint`, are drawn when they are first
// looked at.
import { TABLES } from '../../../rewrite-rules/evm/index.ts';
import { ConcretePath } from '../../kernel/evm/index.ts';
import { Knowledge, logicOf } from '../../kernel/proof/index.ts';
import { type Bool, isNode, Model, type Node, unknownsOf } from '../../kernel/term/index.ts';
import { Random } from './random.ts';

/** Made-up data and arrays are kept short. */
const MAX_LENGTH = 64n;

class Draws extends Map<Node, bigint> {
  private salt = 0;
  private stream: Random | undefined;

  get random(): Random {
    return (this.stream ??= new Random(this.salt));
  }

  reseed(salt: number): void {
    [this.salt, this.stream] = [salt, undefined];
  }

  override get(unknown: Node): bigint {
    const isLength = /\.(length|size)$/.test(unknown.symbol.name);
    if (!this.has(unknown))
      this.set(unknown, this.random.within(isLength ? { lo: 0n, hi: MAX_LENGTH } : unknown.range));
    return super.get(unknown)!;
  }
}

export class ChancePath extends ConcretePath {
  readonly draws: Draws;

  constructor(earlier: ReadonlyMap<Node, bigint> = new Map()) {
    const draws = new Draws(earlier);
    super(new Model(draws));
    this.draws = draws;
  }

  /** What has not been drawn yet is drawn within the bounds that the condition sets. */
  override assume(condition: Bool): void {
    const open = isNode(condition)
      ? unknownsOf(condition).filter((unknown) => !this.draws.has(unknown))
      : [];
    const bounds =
      open.length > 0
        ? Knowledge.empty(logicOf({ tables: TABLES })).with(condition)?.simplifier
        : undefined;
    if (bounds)
      for (const unknown of open)
        this.draws.set(
          unknown,
          this.draws.random.within(bounds.range(bounds.simplify(unknown) as Node)),
        );
    super.assume(condition);
  }
}
