// Every way in which a call can end.
import { locate } from '../../base/span.ts';
import {
  type Bytes,
  type Call,
  type Extension,
  type Machine,
  STATED,
  type World,
} from '../../kernel/evm/index.ts';
import {
  type Claim,
  type ClaimPath,
  copyLoops,
  explore,
  type Findings,
  type Knowledge,
  type Logic,
  type OpenGoal,
  type SymbolicPath,
} from '../../kernel/proof/index.ts';
import {
  type Bool,
  constantDivisor,
  eq,
  hasOp,
  inRange,
  type Int,
  isConstant,
  not,
  transformer,
} from '../../kernel/term/index.ts';
import type { SpecContext } from '../../lang/act/context.ts';
import { type Invocation, invoke } from '../../lower/behaviour/invocation.ts';
import type { LinkedBehaviour } from '../../lower/behaviour/linked.ts';
import { tacticsFor } from '../../search/index.ts';
import { PlainPath } from '../../spec/plain-path.ts';

/** With more, a draft is too long to be read. */
const MAX_PATHS = 300;

/** A path that has ended. It answers from what it knew then, and splits no further. */
export class EndedPath extends PlainPath {
  constructor(private readonly knowledge: Knowledge) {
    super(knowledge.simplifier);
  }

  override holds(condition: Bool): boolean {
    return this.knowledge.entails(this.simplify(condition));
  }

  override unwrapped(term: Int): Int {
    return this.simplify(
      transformer((node, image) => {
        const [modulus, dividend] = [constantDivisor(node, 'mod'), node.args[0] as Int];
        const isWrap =
          modulus !== undefined &&
          modulus >= 256n &&
          (hasOp(dividend, 'sum') || hasOp(dividend, 'product'));
        return isWrap && this.holds(inRange(dividend, { lo: 0n, hi: modulus - 1n }))
          ? image(dividend)
          : undefined;
      })(this.simplify(term)),
    );
  }
}

export interface PathResult {
  readonly succeeds: boolean;
  /**
   * Set for a success that no input was found for, such as one that needs a hash with a given
   * value.
   */
  readonly isDoubtful: boolean;
  /** The conditions on which the path split, each as it holds here. */
  readonly cases: readonly Bool[];
  readonly path: EndedPath;
  readonly world: World;
  readonly output: Bytes;
}

/** The calls that one behaviour speaks of. */
export interface Premises {
  readonly conditions: readonly Bool[];
  /** Addresses that hold no code. */
  readonly codeless: readonly Int[];
}

export interface Paths {
  readonly invocation: Invocation;
  readonly endings: readonly PathResult[];
  /** Why some path could not be followed to its end. */
  readonly gap?: Undraftable;
}

/** Says why a function gets no behaviour. */
export class Undraftable extends Error {
  constructor(
    reason: string,
    readonly source?: OpenGoal['source'],
  ) {
    super(reason);
  }
}

export class UnknownCallee extends Undraftable {
  constructor(
    readonly address: Int,
    source: OpenGoal['source'],
  ) {
    super(
      'it calls code that is not known. Declare the callee under `for all`, as `V : address SomeContract`',
      source,
    );
  }
}

function stoppingAtUnknownCode({ sources }: SpecContext): Extension {
  const sourceOf = ({ frame }: Machine): OpenGoal['source'] => {
    const span = frame && sources.spanAt(frame.code, frame.pc);
    return span && locate(span);
  };
  const stop = ({ codeAddress }: Call, machine: Machine): never => {
    throw new UnknownCallee(codeAddress, sourceOf(machine));
  };
  const stopCreating = (_: unknown, machine: Machine): never => {
    throw new Undraftable(
      'it creates a contract. Declare that under `for all`, and describe it under `creates storage`',
      sourceOf(machine),
    );
  };
  // An unknown address is first tried as each known account, and following those cases could take
  // all of the time.
  const isSurely = (isSame: Bool, path: ClaimPath): boolean =>
    path.holds(isSame) && !path.cases.includes(isSame);
  const isUnknown = ({ codeAddress }: Call, { world, path }: Machine): boolean =>
    !isConstant(path.simplify(codeAddress)) &&
    !world.accounts.some(({ address }) => isSurely(eq(address, codeAddress), path as ClaimPath));
  return {
    call: [{ name: 'draft.unknown-address', when: isUnknown, effect: stop }],
    create: [
      { name: 'draft.creation', when: (_, { frame }) => frame !== undefined, effect: stopCreating },
    ],
    unknownCall: [
      { name: 'draft.unknown-code', effect: ({ call }, machine) => stop(call, machine) },
    ],
  };
}

function gapIn({ open, bounds }: Findings): Undraftable | undefined {
  const [goal] = [...bounds, ...open];
  const isLoop = bounds.length > 0 && goal.reason.includes('loop');
  return (
    goal &&
    new Undraftable(
      isLoop
        ? 'it has a loop that nothing bounds. Limit the loop under `if`, or give it an invariant under `loop`'
        : goal.reason,
      goal.source,
    )
  );
}

class SeenEnough extends Error {}

/** The search ends early at a path for which `isEnough` holds. */
export function pathsOf(
  behaviour: LinkedBehaviour,
  context: SpecContext,
  { conditions, codeless }: Premises,
  logic: Logic,
  isEnough?: (ending: PathResult, invocation: Invocation) => boolean,
): Paths {
  let invocation!: Invocation;
  let endings: PathResult[] = [];
  const claim: Claim = {
    vacuity: '',
    sourceAt: context.sources.spanAt,
    start(path) {
      // An exploration that starts over finds all of its paths again.
      if (path.cases.length === 0) endings = [];
      const { scene, machine } = (invocation = invoke(behaviour, context, path, 'canonical'));
      for (const condition of conditions) path.assume(condition, STATED);
      codeless.forEach((address, i) => scene.party(`#codeless${i}`, address, undefined));
      machine.world = { ...machine.world, accounts: scene.world.accounts };
      return {
        machine,
        shortcuts: copyLoops,
        after({ outcome, world }, later) {
          const { knowledge, cases } = later as SymbolicPath;
          const succeeds = outcome!.status === 'success';
          const isDoubtful = succeeds && !(later as SymbolicPath).model();
          endings.push({
            succeeds,
            isDoubtful,
            cases,
            world,
            output: outcome!.output,
            path: new EndedPath(knowledge),
          });
          if (isEnough?.(endings[endings.length - 1], invocation)) throw new SeenEnough();
          if (endings.length > MAX_PATHS)
            throw new Undraftable(`it has more than ${MAX_PATHS} paths`);
          return undefined;
        },
      };
    },
  };
  try {
    const gap = gapIn(
      explore(claim, {
        logic,
        ...tacticsFor({ usesShortcuts: true, narrowing: stoppingAtUnknownCode(context) }),
      }),
    );
    return { invocation, endings, gap };
  } catch (error) {
    if (error instanceof SeenEnough) return { invocation, endings };
    throw error;
  }
}

/** The first condition on which these paths part, and those on which it holds and does not. */
export function fork<T extends { readonly cases: readonly Bool[] }>(
  paths: readonly T[],
): { condition: Bool; taken: T[]; others: T[] } {
  const [first] = paths;
  const depth = first.cases.findIndex((condition, i) =>
    paths.some(({ cases }) => cases[i] !== condition),
  );
  const condition = first.cases[depth];
  return {
    condition,
    taken: paths.filter(({ cases }) => cases[depth] === condition),
    others: paths.filter(({ cases }) => cases[depth] !== condition),
  };
}

/**
 * Each condition of the paths that is settled on all of them, with those on which it holds and does
 * not.
 */
export function* partitions<T extends PathResult>(
  endings: readonly T[],
): Generator<ReturnType<typeof fork<T>>> {
  const holdsOn = ({ cases, path }: T, condition: Bool): boolean =>
    cases.includes(condition) || (!cases.includes(not(condition)) && path.holds(condition));
  const conditions = new Set(endings.flatMap(({ cases }) => cases));
  for (const condition of conditions) {
    // Only what some path has seen both ways can tell them apart, and one way is enough to try.
    if (!conditions.delete(not(condition))) continue;
    const [taken, others] = [condition, not(condition)].map((side) =>
      endings.filter((ending) => holdsOn(ending, side)),
    );
    if (taken.length + others.length === endings.length) yield { condition, taken, others };
  }
}
