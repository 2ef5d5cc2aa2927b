// Recursive functions as terms. Each is total on the integers: outside its cases it is 0, which no
// spec or lemma can observe.
import { type Rule, rule } from '../kernel/logic/rewrite/index.ts';
import {
  apply,
  type Bool,
  BITS,
  eq,
  implies,
  indicator,
  type Int,
  intArgs,
  INTEGERS,
  isBinder,
  isConstant,
  LimitError,
  magnitude,
  MAX_CONSTANT_BITS,
  NATURALS,
  ne,
  type Node,
  occursIn,
  type Range,
  subterms,
  type Symbol,
  type Term,
  transformer,
} from '../kernel/term/index.ts';

/** How many different calls one computation may make. */
const MAX_CALLS = 3000;
const NEIGHBOURS = 16;
const TOO_LARGE = 1n << BigInt(MAX_CONSTANT_BITS);

export interface Case {
  readonly name: string;
  readonly guard: Bool;
  readonly value: Int;
}

/** A recursive call in a body, with the conditions under which it is evaluated. */
export interface InnerCall {
  readonly caller: RecursiveFunction;
  readonly callee: RecursiveFunction;
  readonly args: readonly Int[];
  readonly given: readonly Bool[];
}

export class RecursiveFunction {
  /**
   * Stands for the function in the bodies of its group. Its first argument is 1 where the value
   * matters, and only there is it called.
   */
  private readonly opaque: Symbol;
  /** The function itself. It may be used only once the group has been shown to terminate. */
  symbol: Symbol;
  /** No two guards hold together. */
  cases: readonly Case[] = [];
  /** Where some case applies and its own operations are defined. */
  domain: Bool = true;
  /** Terms over the parameters that fall with each call, the most significant first. */
  measures: readonly Int[] = [];
  /**
   * Arguments that were given up on. A search for a model comes back to them, and to their
   * neighbours, again and again.
   */
  protected readonly tooDeep = new Set<string>();
  private readonly values = new Map<string, bigint>();

  constructor(
    /** Two forms may share a label. */
    private readonly form: string,
    readonly label: string,
    readonly parameters: readonly Node[],
    readonly isCondition: boolean,
    readonly group: RecursiveFunction[],
  ) {
    this.opaque = {
      name: `recursive call of ${form}`,
      label,
      range: isCondition ? BITS : INTEGERS,
    };
    this.symbol = this.withRange(this.opaque.range);
  }

  private withRange(range: Range): Symbol {
    return {
      name: `function ${this.form}`,
      label: this.label,
      range,
      compute: (args) => this.compute(args),
    };
  }

  markNatural(): void {
    if (!this.isCondition) this.symbol = this.withRange(NATURALS);
  }

  /**
   * A call in a body of the group. It means nothing yet, so whatever is proved with it holds of any
   * function.
   */
  innerCall(args: readonly Int[], guard: Bool = true): Int {
    return apply(this.opaque, [indicator(guard), ...args]);
  }

  /** A term over the parameters, at the given arguments. */
  at<T extends Term>(
    term: T,
    args: readonly Int[],
    call = (callee: RecursiveFunction, inner: readonly Int[]): Int => apply(callee.symbol, inner),
  ): T {
    return transformer((node, image) => {
      const callee = this.calleeOf(node);
      if (!callee) return args[this.parameters.indexOf(node)];
      return image(node.args[0]) === 0n ? 0n : call(callee, node.args.slice(1).map(image) as Int[]);
    })(term) as Term as T;
  }

  calleeOf(node: Node): RecursiveFunction | undefined {
    return this.group.find(({ opaque }) => node.op === 'apply' && node.symbol.name === opaque.name);
  }

  innerCalls(): InnerCall[] {
    return this.cases.flatMap(({ guard, value }) =>
      subterms([value]).flatMap((node) => {
        if (isBinder(node) && subterms([node]).some((part) => this.calleeOf(part)))
          throw new LimitError('a recursive call stands under a quantifier');
        const [callee, [matters, ...args]] = [this.calleeOf(node), intArgs(node)];
        return callee ? [{ caller: this, callee, args, given: [guard, ne(matters, 0n)] }] : [];
      }),
    );
  }

  /**
   * What the cases say of one application. `simplify` knows the conditions under which it is said.
   */
  unfolded(application: Node, simplify = (term: Term): Term => term): Bool[] {
    const args = intArgs(application);
    return this.cases.flatMap(({ guard, value }) => {
      const applies = simplify(this.at(guard, args)) as Bool;
      return applies === false
        ? []
        : [implies(applies, eq(application, simplify(this.at(value, args)) as Int))];
    });
  }

  /** Keeps its own stack, since recursion thousands deep would overflow JavaScript's. */
  private compute(args: readonly bigint[]): bigint {
    const key = (values: readonly Int[]): string =>
      (values as bigint[]).map((value) => value.toString(32)).join();
    const stack: [RecursiveFunction, readonly Int[]][] = this.values.has(key(args))
      ? []
      : [[this, args]];
    for (let calls = 0; stack.length > 0;) {
      const [caller, values] = stack[stack.length - 1];
      const depth = stack.length;
      if (caller.tooDeep.has(key(values))) calls = Infinity;
      const value = caller.at(
        caller.cases.find(({ guard }) => caller.at(guard, values) === true)?.value ?? 0n,
        values,
        (callee, inner) => {
          const known = stack.length === depth ? callee.values.get(key(inner)) : undefined;
          if (known === undefined && stack.length === depth) stack.push([callee, inner]);
          return known ?? callee.innerCall(inner);
        },
      );
      if (
        stack.length > depth
          ? ++calls > MAX_CALLS
          : !isConstant(value) || magnitude(value) > TOO_LARGE
      ) {
        for (const [owner, inner] of stack.slice(0, NEIGHBOURS)) owner.tooDeep.add(key(inner));
        throw new LimitError(
          `${this.label} cannot be computed within ${MAX_CALLS} calls and ${MAX_CONSTANT_BITS} bits`,
        );
      }
      if (stack.length === depth) caller.values.set(key(stack.pop()![1]), value as bigint);
    }
    return this.values.get(key(args))!;
  }

  /**
   * A rule for each case. In proofs a case that recurses waits until its measure is a constant,
   * since unfolding as far as the bounds on a symbolic one allow might never end; Z3 is given the
   * other unfoldings.
   */
  unfoldings(isEager: boolean): Rule[] {
    const left = apply(this.symbol, this.parameters);
    const concrete = isEager
      ? []
      : this.parameters.filter((parameter) =>
          this.measures.some((measure) => occursIn(parameter, measure)),
        );
    return this.cases.map(({ name, guard, value }) => {
      const recurses = subterms([value]).some((node) => this.calleeOf(node));
      return rule(name, left, this.at(value, this.parameters), {
        requires: guard,
        concrete: recurses ? concrete : [],
      });
    });
  }
}
