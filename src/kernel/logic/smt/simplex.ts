// Bounds on linear forms, solved over the rationals by the general simplex method of Dutertre and
// de Moura. The tableau is not trusted: a contradiction counts only once it has been checked
// against the terms themselves.
import {
  addRanges,
  type Bool,
  clamp,
  contains,
  exactly,
  floorDiv,
  gcd,
  type Int,
  isConstant,
  isEmpty,
  isUnknown,
  le,
  LimitError,
  linear,
  magnitude,
  type Node,
  primitiveForm,
  type Range,
  scaleRange,
  unscaleRange,
  weightedSum,
} from '../../term/index.ts';

/** The guesses that something rests on, one bit for each. */
export type Guesses = bigint;

/** What a step gives: the guesses behind a contradiction, or nothing. */
export type Conflict = Guesses | undefined;

interface Bounds extends Range {
  readonly loRestsOn: Guesses;
  readonly hiRestsOn: Guesses;
}

type Row = Map<Variable, bigint>;

/** An atom or a sum. With a row, `scale * this` is the sum of that row; without, its scale is 1. */
class Variable {
  row: Row | undefined;
  scale = 1n;
  bounds: Bounds;

  constructor(
    readonly term: Node,
    readonly index: number,
    { lo, hi }: Range,
    /** Its value times its scale. */
    public numerator: bigint,
  ) {
    this.bounds = { lo, hi, loRestsOn: 0n, hiRestsOn: 0n };
  }

  /** The bound that its value lies beyond. */
  get brokenBound(): bigint | undefined {
    const {
      bounds: { lo, hi },
      numerator,
      scale,
    } = this;
    if (typeof lo === 'bigint' && numerator < (scale === 1n ? lo : lo * scale)) return lo;
    return typeof hi === 'bigint' && numerator > (scale === 1n ? hi : hi * scale) ? hi : undefined;
  }

  /** Adds `weight * other` to its row, in terms of variables that have none. */
  include(other: Variable, weight: bigint): void {
    const row = this.row!;
    if (other.scale !== 1n) {
      for (const [variable, coefficient] of row) row.set(variable, coefficient * other.scale);
      this.scale *= other.scale;
    }
    for (const [variable, coefficient] of other.row ?? [[other, 1n] as const]) {
      const total = (row.get(variable) ?? 0n) + weight * coefficient;
      if (total === 0n) row.delete(variable);
      else row.set(variable, total);
    }
  }

  /** Cancels the common factor of its row, and takes the row's value. */
  settle(): void {
    const row = this.row!;
    let common = this.scale;
    for (const coefficient of row.values()) if (common !== 1n) common = gcd(common, coefficient);
    this.scale /= common;
    this.numerator = 0n;
    for (const [variable, coefficient] of row) {
      if (common !== 1n) row.set(variable, coefficient / common);
      this.numerator += row.get(variable)! * variable.numerator;
    }
  }
}

/**
 * Choosing the cheapest pivot can go round in circles. After this many, Bland's rule takes over.
 */
const FREE_PIVOTS = 20;

/** Moving an unknown, or a sum, keeps the solution one that real functions can have. */
const isFree = ({ term }: Variable): boolean => term.op === 'sum' || isUnknown(term);

/**
 * Keeps bounds on linear forms, and a value for each atom. Bounds are added one by one and taken
 * back to a `mark`, as a search by cases needs. Given `x <= 2`, `y <= 3` and `x + y >= 6`, it
 * reports a conflict, which is believed only because the bounds add up to `6 <= 5`.
 */
export class Simplex {
  private readonly variables = new Map<Node, Variable>();
  private readonly trail: [Variable, Bounds][] = [];

  constructor(
    /** The range of an atom, and the value to start it with. */
    private readonly describe: (atom: Node) => { range: Range; start: bigint },
    /** Hears of work, and may throw to end it. */
    private readonly spend: (amount: number) => void,
  ) {}

  /** Grows with each bound that says something new. */
  get mark(): number {
    return this.trail.length;
  }

  undoTo(mark: number): void {
    for (const [variable, bounds] of this.trail.splice(mark).reverse()) variable.bounds = bounds;
  }

  /** Rounded down. Nothing for an atom that no bound has spoken of. */
  valueOf(atom: Node): bigint | undefined {
    const variable = this.variables.get(atom);
    return (
      variable &&
      (variable.scale === 1n ? variable.numerator : floorDiv(variable.numerator, variable.scale))
    );
  }

  isFractional(atom: Node): boolean {
    const variable = this.variables.get(atom);
    return variable !== undefined && variable.numerator % variable.scale !== 0n;
  }

  /**
   * A condition of which neither case allows the atom's fraction. What moves in step with the atom
   * is taken off it, since two quotients of one word could otherwise chase each other through all
   * their values.
   */
  cutAt(atom: Node): Bool {
    const { row, scale } = this.variables.get(atom)!;
    const others = [...row!.keys()];
    const weights = others.map((other) => -floorDiv(2n * row!.get(other)! + scale, 2n * scale));
    const limit = others.reduce(
      (sum, { numerator }, i) => sum + weights[i] * numerator,
      this.valueOf(atom)!,
    );
    return le(weightedSum([atom, ...others.map(({ term }) => term)], [1n, ...weights]), limit);
  }

  /** Keeps a term within a range. The term is an integer, so the ends are rounded inwards. */
  bound(term: Int, range: Range, restsOn: Guesses): Conflict {
    if (isConstant(term)) return contains(range, term) ? undefined : restsOn;
    const { scale, form, offset } = primitiveForm(term);
    const { lo, hi } =
      form === term ? range : unscaleRange(addRanges(range, exactly(-offset)), scale);
    const variable = this.variableOf(form);
    const old = variable.bounds;
    if (lo <= old.lo && hi >= old.hi) return undefined;
    const [below, above] = [
      lo > old.lo ? { lo, loRestsOn: restsOn } : old,
      hi < old.hi ? { hi, hiRestsOn: restsOn } : old,
    ];
    const bounds = {
      lo: below.lo,
      hi: above.hi,
      loRestsOn: below.loRestsOn,
      hiRestsOn: above.hiRestsOn,
    };
    if (isEmpty(bounds)) return bounds.loRestsOn | bounds.hiRestsOn;
    this.trail.push([variable, old]);
    variable.bounds = bounds;
    if (!variable.row) this.move(variable, clamp(variable.numerator, bounds));
    return undefined;
  }

  /** Finds values within all bounds. */
  solve(): Conflict {
    for (let pivots = 0; ; pivots++) {
      let leaving: Variable | undefined;
      for (const variable of this.variables.values())
        if (variable.row && variable.brokenBound !== undefined) leaving ??= variable;
      if (!leaving) return undefined;
      const target = leaving.brokenBound!;
      const mustRise = leaving.numerator < target * leaving.scale;
      const entering = this.enteringFor(leaving.row!, mustRise, pivots >= FREE_PIVOTS);
      if (!entering)
        return checkedConflict(new Map([...leaving.row!, [leaving, -leaving.scale]]), mustRise);
      this.pivot(leaving, entering, target);
    }
  }

  private variableOf(form: Node): Variable {
    let variable = this.variables.get(form);
    if (variable) return variable;
    if (form.op === 'sum') {
      const { atoms, coefficients } = linear(form);
      const parts = atoms.map((atom) => this.variableOf(atom));
      variable = new Variable(form, this.variables.size, form.range, 0n);
      variable.row = new Map();
      for (const [i, part] of parts.entries())
        variable.include(part, coefficients[i] * variable.scale);
      variable.settle();
    } else {
      const { range, start } = this.describe(form);
      const kept = isEmpty(range) ? form.range : range;
      variable = new Variable(form, this.variables.size, kept, clamp(start, kept));
    }
    this.variables.set(form, variable);
    return variable;
  }

  private move(moved: Variable, value: bigint): void {
    const change = value - moved.numerator;
    if (change === 0n) return;
    moved.numerator = value;
    for (const variable of this.variables.values()) {
      const coefficient = variable.row?.get(moved);
      if (coefficient !== undefined) variable.numerator += coefficient * change;
    }
  }

  /**
   * A variable of the row with room to move it the right way. A small coefficient keeps values
   * whole.
   */
  private enteringFor(row: Row, mustRise: boolean, byIndex: boolean): Variable | undefined {
    const isBetter = (a: Variable, b: Variable): boolean => {
      const [sizeA, sizeB] = [magnitude(row.get(a)!), magnitude(row.get(b)!)];
      if (!byIndex && sizeA !== sizeB) return sizeA < sizeB;
      return byIndex || isFree(a) === isFree(b) ? a.index < b.index : isFree(a);
    };
    let best: Variable | undefined;
    for (const [variable, coefficient] of row) {
      const hasRoom =
        coefficient > 0n === mustRise
          ? variable.numerator < variable.bounds.hi
          : variable.numerator > variable.bounds.lo;
      if (hasRoom && (!best || isBetter(variable, best))) best = variable;
    }
    return best;
  }

  private pivot(leaving: Variable, entering: Variable, target: bigint): void {
    const row = leaving.row!;
    const sign = row.get(entering)! < 0n ? -1n : 1n;
    entering.scale = sign * row.get(entering)!;
    row.delete(entering);
    for (const [variable, coefficient] of row) row.set(variable, -sign * coefficient);
    entering.row = row.set(leaving, sign * leaving.scale);
    [leaving.row, leaving.scale] = [undefined, 1n];
    leaving.numerator = target;
    entering.settle();
    let work = this.variables.size;
    for (const variable of this.variables.values()) {
      const weight = variable.row?.get(entering);
      if (weight === undefined) continue;
      variable.row!.delete(entering);
      variable.include(entering, weight);
      variable.settle();
      work += 4 * variable.row!.size;
    }
    this.spend(work);
  }
}

/**
 * The weighted terms add up to zero, yet their bounds keep that sum below zero, or else above it.
 */
function checkedConflict(row: Row, isBelow: boolean): Guesses {
  let [range, restsOn] = [exactly(0n), 0n];
  for (const [{ bounds }, weight] of row) {
    range = addRanges(range, scaleRange(bounds, weight));
    restsOn |= weight > 0n === isBelow ? bounds.hiRestsOn : bounds.loRestsOn;
  }
  const isZero =
    weightedSum(
      [...row.keys()].map(({ term }) => term),
      [...row.values()],
    ) === 0n;
  if (!isZero || (isBelow ? range.hi >= 0n : range.lo <= 0n))
    throw new LimitError('a contradiction could not be confirmed');
  return restsOn;
}
