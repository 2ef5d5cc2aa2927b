// Recursive functions as terms. Each is total on the integers: outside its cases it is 0, which no spec or lemma can observe.
import { type Rule, rule } from '../rewrite/index.ts';
import {
  all, apply, type Bool, BITS, hasOp, type Int, intArgs, INTEGERS, isBinder, isConstant, isNode, ite, LimitError, magnitude, MAX_CONSTANT_BITS,
  NATURALS, type Node, not, occursIn, type Range, subterms, type Symbol, type Term, transformer,
} from '../term/index.ts';

/** How many different calls one computation may make. */
const MAX_CALLS = 3000;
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
  /** Stands for the function in the bodies of its group, and means nothing. Whatever is proved with it holds of any function. */
  readonly opaque: Symbol;
  /** The function itself. It may be used only once the group has been shown to terminate. */
  symbol: Symbol;
  cases: readonly Case[] = [];
  /** Where some case applies and its own operations are defined. */
  domain: Bool = true;
  /** Terms over the parameters that fall with each call, the most significant first. */
  measures: readonly Int[] = [];
  private readonly values = new Map<string, bigint>();

  constructor(
    readonly label: string,
    readonly parameters: readonly Node[],
    readonly isCondition: boolean,
    readonly group: RecursiveFunction[],
  ) {
    this.opaque = { name: `recursive call of ${label}/${parameters.length}`, label, range: isCondition ? BITS : INTEGERS };
    this.symbol = this.withRange(this.opaque.range);
  }

  private withRange(range: Range): Symbol {
    return { name: `function ${this.label}/${this.parameters.length}`, label: this.label, range, compute: (args) => this.compute(args) };
  }

  markNatural(): void {
    if (!this.isCondition) this.symbol = this.withRange(NATURALS);
  }

  get body(): Int {
    return this.cases.reduceRight<Int>((otherwise, { guard, value }) => ite(guard, value, otherwise), 0n);
  }

  /** A term over the parameters, at the given arguments. A branch that is not taken makes no call. */
  at<T extends Term>(term: T, args: readonly Int[], call = (callee: RecursiveFunction, inner: readonly Int[]): Int => apply(callee.symbol, inner)): T {
    return transformer((node, image) => {
      const callee = this.calleeOf(node);
      return callee ? call(callee, node.args.map(image) as Int[]) : args[this.parameters.indexOf(node)];
    })(term) as Term as T;
  }

  calleeOf(node: Node): RecursiveFunction | undefined {
    return this.group.find(({ opaque }) => node.op === 'apply' && node.symbol.name === opaque.name);
  }

  /** Follows the order of evaluation: only a choice guards what lies in its branches. */
  innerCalls(): InnerCall[] {
    const visit = (term: Term, given: readonly Bool[]): InnerCall[] => {
      if (!isNode(term) || !subterms([term]).some((node) => this.calleeOf(node))) return [];
      if (isBinder(term)) throw new LimitError('a recursive call stands under a quantifier');
      if (hasOp(term, 'ite')) {
        const [condition, ifTrue, ifFalse] = term.args as [Bool, Int, Int];
        return [...visit(condition, given), ...visit(ifTrue, [...given, condition]), ...visit(ifFalse, [...given, not(condition)])];
      }
      const callee = this.calleeOf(term);
      return [...[...new Set<Term>((term as Node).args)].flatMap((arg) => visit(arg, given)), ...(callee ? [{ caller: this, callee, args: intArgs(term), given }] : [])];
    };
    return visit(this.body, []);
  }

  /** Keeps its own stack, since recursion thousands deep would overflow JavaScript's. */
  private compute(args: readonly bigint[]): bigint {
    const key = (values: readonly Int[]): string => (values as bigint[]).map((value) => value.toString(32)).join();
    const stack: [RecursiveFunction, readonly Int[]][] = this.values.has(key(args)) ? [] : [[this, args]];
    const bodies = new Map(this.group.map((member) => [member, member.body]));
    for (let calls = 0; stack.length > 0; ) {
      const [caller, values] = stack[stack.length - 1];
      const depth = stack.length;
      const value = caller.at(bodies.get(caller)!, values, (callee, inner) => {
        const known = stack.length === depth ? callee.values.get(key(inner)) : undefined;
        if (known === undefined && stack.length === depth) stack.push([callee, inner]);
        return known ?? apply(callee.opaque, inner);
      });
      if (stack.length > depth ? ++calls > MAX_CALLS : !isConstant(value) || magnitude(value) > TOO_LARGE) {
        throw new LimitError(`${this.label} cannot be computed within ${MAX_CALLS} calls and ${MAX_CONSTANT_BITS} bits`);
      }
      if (stack.length === depth) caller.values.set(key(stack.pop()![1]), value as bigint);
    }
    return this.values.get(key(args))!;
  }

  /**
   * A rule for each case. In proofs a case that recurses waits until its measure is a constant, since unfolding as far as the
   * bounds on a symbolic one allow might never end; Z3 is given the other unfoldings.
   */
  unfoldings(isEager: boolean): Rule[] {
    const left = apply(this.symbol, this.parameters);
    const concrete = isEager ? [] : this.parameters.filter((parameter) => this.measures.some((measure) => occursIn(parameter, measure)));
    return this.cases.map(({ name, guard, value }, i) => {
      const recurses = subterms([value]).some((node) => this.calleeOf(node));
      const requires = all([guard, ...this.cases.slice(0, i).map((earlier) => not(earlier.guard))]);
      return rule(name, left, this.at(value, this.parameters), { requires, concrete: recurses ? concrete : [] });
    });
  }
}
