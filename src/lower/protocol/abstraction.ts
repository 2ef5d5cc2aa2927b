// A first try at a proof, with rules that forget what seldom matters and costs much to keep. They
// only add runs.
import {
  type Account,
  type Call,
  codeSizeIn,
  type Extension,
  latestOf,
  Machine,
  type Path,
  PROVED,
  type PureRow,
  returning,
  type RuleRow,
  type Semantics,
  someGas,
  toAddress,
  type Transition,
  unknownAnswer,
  warmed,
} from '../../kernel/evm/index.ts';
import { labelOf } from '../../kernel/logic/smt/folds.ts';
import { withProductsHidden } from '../../kernel/proof/hidden-products.ts';
import { certainStatus } from '../../kernel/proof/index.ts';
import { openingsIn } from '../../kernel/proof/openings.ts';
import {
  all,
  type Bool,
  eq,
  flag,
  type Int,
  isNode,
  ne,
  type Node,
  not,
  type Term,
  transformer,
  unknownsOf,
  variable,
  WORDS,
} from '../../kernel/term/index.ts';

const PREFIX = '#abstract ';
const EXTCODESIZE = 0x3b;

/** An `EXTCODESIZE` that does not split the path on which account is meant. */
export const plainCodeSize = (semantics: Semantics): RuleRow => ({
  ...(semantics.opcodes[EXTCODESIZE] as RuleRow),
  rules: [
    {
      name: 'EXTCODESIZE',
      effect: ([word], { world }) => ({
        gives: codeSizeIn(world, toAddress(word)),
        world: warmed(world, toAddress(word)),
      }),
    },
  ],
});

/** Ends a first try, which has met a goal on a path that it made up. */
export class NeedsRefinement extends Error {}

/**
 * Whether the account would revert on the call without a branch that could go either way, as for a
 * selector that it lacks.
 */
function refuses(
  { address }: Account,
  call: Call,
  semantics: Semantics,
  { environment, world, path, openValues }: Machine,
): boolean {
  if (call.paysValue && path.simplify(call.value) !== 0n) return false;
  const machine = new Machine(
    semantics,
    environment,
    world,
    { ...call, address, codeAddress: address, paysValue: false },
    path,
  );
  machine.openValues = openValues;
  return (
    certainStatus(
      machine,
      ({ frame, task }) => frame?.parent !== undefined || task?.kind === 'unknownCall',
    ) === 'revert'
  );
}

/**
 * An over-approximation of the semantics, refined on demand. It gives `assets * shares / total` as
 * an unknown word and remembers the exact term, which a goal can have put back if it needs to.
 */
export class Abstraction {
  /** Until it is, a first try is no different from a full one. */
  isUsed = false;
  private isSuspended = false;
  /**
   * What each result that was left open comes to, and the longest chain of such results that leads
   * to it.
   */
  private readonly meanings = new Map<Node, { readonly exact: Int; readonly height: number }>();

  /**
   * The rules, with nothing left open while they work. Those for loops must see which results
   * depend on the round.
   */
  sparing({ arrive = [], ...others }: Extension): Extension {
    const spared =
      <A extends unknown[], R>(work: (...args: A) => R) =>
      (...args: A): R => {
        const { isSuspended } = this;
        this.isSuspended = true;
        try {
          return work(...args);
        } finally {
          this.isSuspended = isSuspended;
        }
      };
    return {
      ...others,
      arrive: arrive.map((rule) => ({
        ...rule,
        when: rule.when && spared(rule.when),
        effect: spared(rule.effect),
      })),
    };
  }

  heightOf(term: Term): number {
    return Math.max(0, ...unknownsOf(term).map((node) => this.meanings.get(node)?.height ?? 0));
  }

  /** The condition with the products and quotients above a height put back. */
  exact(condition: Bool, above: number, path: Path): Bool {
    return transformer((node, image) => {
      const meaning = this.meanings.get(node);
      return meaning && meaning.height > above ? path.simplify(image(meaning.exact)) : undefined;
    })(condition);
  }

  /**
   * Most goals hold whatever a product or a quotient comes to, and leaving those open keeps the
   * search for paths linear.
   */
  private withOpenResult(row: PureRow): PureRow {
    return withProductsHidden(row, (exact) => {
      if (this.isSuspended) return exact;
      this.isUsed = true;
      // The name tells a loop whether the result may differ from round to round.
      const openings = openingsIn(exact);
      const name = `${PREFIX}${row.name} ${labelOf(exact)}${openings.length > 0 ? latestOf(openings) : ''}`;
      const result = variable(name, WORDS);
      this.meanings.set(result, { exact, height: this.heightOf(exact) + 1 });
      return result;
    });
  }

  /**
   * A callee may be a known account that refuses the call. That case fails without saying so, which
   * would restate every fact about the address.
   */
  private refusedCall(semantics: Semantics): Transition<Call> {
    const when = (call: Call, machine: Machine): Bool => {
      const { world, path, frame, openValues } = machine;
      const mayBe = ({ address }: Account): boolean =>
        isNode(path.simplify(eq(call.codeAddress, address)));
      if (!frame || call.address !== call.codeAddress) return false;
      const refusing = world.accounts.filter(
        (account) => mayBe(account) && refuses(account, call, semantics, machine),
      );
      if (refusing.length === 0) return false;
      this.isUsed = true;
      const isAnother = all(refusing.map(({ address }) => ne(call.codeAddress, address)));
      if (path.decide(flag(`${PREFIX}refusal ${openValues} ${labelOf(isAnother as Node)}`)))
        return true;
      path.assume(isAnother, PROVED.case);
      return false;
    };
    return {
      name: 'call.may-be-refused',
      when,
      effect: (call, machine) => ({
        next: returning(
          call,
          'revert',
          unknownAnswer(String(machine.openValues)).output,
          someGas(machine),
        ),
        opensValue: true,
      }),
    };
  }

  rulesFor(semantics: Semantics): Extension {
    const arithmetic = semantics.opcodes
      .filter((row): row is PureRow => row !== undefined && 'isNonlinear' in row)
      .map((row) => this.withOpenResult(row));
    return {
      opcodes: [...arithmetic, plainCodeSize(semantics)],
      call: [this.refusedCall(semantics)],
    };
  }
}

/**
 * Whether a path with this condition may be one that no real run takes, whatever its results come
 * to.
 */
export const isRefusal = (condition: Bool): boolean =>
  unknownsOf(condition).some(
    (node) => node.op === 'flag' && node.symbol.name.startsWith(PREFIX) && condition !== not(node),
  );
