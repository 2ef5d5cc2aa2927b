// Non-linear questions at full word width, in the shapes that compiled contracts give them.
import { builtInRules } from '../../rewrite-rules/simplify/index.ts';
import { Budget } from '../../src/kernel/logic/smt/index.ts';
import { Knowledge } from '../../src/kernel/proof/knowledge.ts';
import * as T from '../../src/kernel/term/index.ts';

const {
  add,
  and,
  chop,
  div,
  eq,
  ge,
  gt,
  iff,
  implies,
  indicator,
  ite,
  le,
  lt,
  MAX_WORD,
  mod,
  mul,
  ne,
  not,
  or,
  quot,
  signed,
  sub,
} = T;
const [WAD, RAY, MIN] = [10n ** 18n, 10n ** 27n, 1n << 255n];
const words = (names, bits = 256) =>
  names.split(' ').map((name) => T.variable(name, T.unsignedRange(bits)));
const [a, b, c, d, x, y, A, S, p, t] = words('a b c d x y A S p t');
const [r0, r1] = words('r0 r1', 112);
const sdiv = (m, n) => chop(quot(signed(m), signed(n)));
const slt = (m, n) => lt(signed(m), signed(n));
const product = chop(mul(a, b));
const exact = mul(signed(a), signed(b));
const [fits, fitsSigned] = [le(mul(a, b), MAX_WORD), T.inRange(exact, T.signedRange(256))];
const spread = (m, n, most) => and(le(m, n), le(n, add(m, most)));

/** Checked arithmetic on a path, which assumes that no check fails. */
class Path {
  knowledge = Knowledge.empty({ rewriting: { rules: builtInRules }, budget: Budget.unlimited });

  given(...conditions) {
    for (const condition of conditions)
      this.knowledge = this.knowledge.with(this.knowledge.simplifier.simplify(condition));
  }

  checked(value, condition) {
    this.given(condition);
    return this.knowledge.simplifier.simplify(value);
  }

  add = (m, n) => this.checked(chop(add(m, n)), le(m, chop(add(m, n))));
  sub = (m, n) => this.checked(chop(sub(m, n)), le(chop(sub(m, n)), m));
  mul = (m, n) => this.checked(chop(mul(m, n)), or(eq(m, 0n), eq(div(chop(mul(m, n)), m), n)));
  div = (m, n) => this.checked(div(m, n), ne(n, 0n));
  down = (m, n, by) => this.div(this.mul(m, n), by);
  up = (m, n, by) => this.add(this.down(m, n, by), indicator(gt(mod(mul(m, n), by), 0n)));
  ceil = (m, by) => this.div(this.add(m, this.sub(by, 1n)), by);
  rayMul = (m, n) => div(this.add(this.mul(m, n), RAY / 2n), RAY);
  rayDiv = (m, n) => this.div(this.add(this.mul(m, RAY), div(n, 2n)), n);
  shares = (assets, [held, supply], round = this.down) =>
    round(assets, this.add(supply, 1000n), this.add(held, 1n));
  assets = (shares, [held, supply], round = this.down) =>
    round(shares, this.add(held, 1n), this.add(supply, 1000n));
  deposit = (assets, vault) => [
    this.add(vault[0], assets),
    this.add(vault[1], this.shares(assets, vault)),
  ];
  redeem = (shares, vault) => [
    this.sub(vault[0], this.assets(shares, vault)),
    this.sub(vault[1], shares),
  ];
  out = (paid, from, to) =>
    this.down(this.mul(paid, 997n), to, this.add(this.mul(from, 1000n), this.mul(paid, 997n)));
  cost = (taken, from, to) =>
    this.add(
      this.div(this.mul(this.mul(from, taken), 1000n), this.mul(this.sub(to, taken), 997n)),
      1n,
    );
  health = (held, price, debt) =>
    this.down(this.down(this.down(held, price, WAD), t, 10_000n), WAD, debt);

  /** Facts on the same values that have no bearing on the goal. */
  addNoise() {
    const [e, f, g, h] = words('e f g h');
    this.given(
      ge(this.down(e, f, this.add(g, A)), h),
      le(this.up(a, h, e), this.down(g, x, f)),
      ge(this.rayMul(h, S), this.div(b, e)),
    );
  }
}

const vault = [A, S];
const isNoCheaper = ([held, supply], [later, laterSupply]) =>
  ge(mul(add(later, 1n), add(supply, 1000n)), mul(add(held, 1n), add(laterSupply, 1000n)));
const after = (_, goal) => goal;

export const THEOREMS = {
  'SafeMath product check': () => iff(or(eq(a, 0n), eq(div(product, a), b)), fits),
  'product check by the other operand': () => iff(or(eq(b, 0n), eq(div(product, b), a)), fits),
  'solc 0.8.0 product check': () => iff(and(ne(a, 0n), gt(b, div(MAX_WORD, a))), not(fits)),
  'product check through a difference': () =>
    iff(or(eq(a, 0n), eq(chop(sub(div(product, a), b)), 0n)), fits),
  'solc 0.8.17 signed product check': () =>
    iff(and(not(and(slt(a, 0n), eq(b, MIN))), or(eq(a, 0n), eq(b, sdiv(product, a)))), fitsSigned),
  'SignedSafeMath product check': () =>
    iff(
      or(eq(a, 0n), and(not(and(eq(a, MAX_WORD), eq(b, MIN))), eq(sdiv(product, a), b))),
      fitsSigned,
    ),
  'solc 0.8.0 signed product check': () =>
    iff(
      not(fitsSigned),
      or(
        and(slt(0n, a), slt(0n, b), gt(a, div(MIN - 1n, b))),
        and(slt(0n, a), slt(b, 0n), slt(b, sdiv(MIN, a))),
        and(slt(a, 0n), slt(0n, b), slt(a, sdiv(MIN, b))),
        and(slt(a, 0n), slt(b, 0n), slt(a, sdiv(MIN - 1n, b))),
      ),
    ),
  'signed product value': (on) =>
    after(
      on.given(not(and(slt(a, 0n), eq(b, MIN))), or(eq(a, 0n), eq(b, sdiv(product, a)))),
      eq(signed(product), exact),
    ),
  'DSMath unsigned by signed': (on) =>
    after(
      on.given(not(slt(a, 0n))),
      iff(or(eq(b, 0n), eq(sdiv(product, b), a)), T.inRange(mul(a, signed(b)), T.signedRange(256))),
    ),
  'signed quotient fits': (on) =>
    after(
      on.given(not(and(eq(a, MIN), eq(b, MAX_WORD)))),
      eq(signed(sdiv(a, b)), quot(signed(a), signed(b))),
    ),
  'rounding down': (on) => lt(sub(mul(a, b), mul(on.down(a, b, c), c)), c),
  'rounding up': (on) => spread(mul(a, b), mul(on.up(a, b, c), c), sub(c, 1n)),
  'two ways to round up': (on) => eq(on.up(a, b, c), on.ceil(on.mul(a, b), c)),
  'rounding up from one less': (on) =>
    eq(on.up(a, b, c), ite(eq(mul(a, b), 0n), 0n, add(div(chop(sub(product, 1n)), c), 1n))),
  'rounding up cannot overflow': (on) =>
    le(add(on.down(a, b, c), indicator(gt(mod(product, c), 0n))), MAX_WORD),
  'a fraction of a value is no more': (on) => after(on.given(le(b, c)), le(on.up(a, b, c), a)),
  'floor grows with the dividend': (on) =>
    implies(le(a, b), le(on.down(a, x, y), on.down(b, x, y))),
  'ceiling grows with the dividend': (on) => implies(le(a, b), le(on.up(a, x, y), on.up(b, x, y))),
  'floor falls with the divisor': (on) => implies(le(x, y), ge(on.down(a, b, x), on.down(a, b, y))),
  'ceiling falls with the divisor': (on) => implies(le(x, y), ge(on.ceil(a, x), on.ceil(a, y))),
  'floor follows the rate': (on) =>
    implies(le(mul(x, d), mul(c, y)), le(on.down(a, x, y), on.down(a, c, d))),
  'splitting loses at most one': (on) =>
    spread(add(on.down(a, x, y), on.down(b, x, y)), on.down(on.add(a, b), x, y), 1n),
  'nested quotients': (on) => eq(on.div(on.div(a, x), y), on.div(a, on.mul(x, y))),
  'a common factor cancels': (on) => eq(on.div(on.mul(a, c), on.mul(b, c)), div(a, b)),
  'dividing first loses': (on) => le(on.mul(on.div(a, c), b), on.down(a, b, c)),
  'there and back': (on) => le(on.assets(on.shares(a, vault), vault), a),
  'there and back, rounding up': (on) => ge(on.assets(on.shares(a, vault, on.up), vault, on.up), a),
  'deposit then redeem': (on) => le(on.assets(on.shares(a, vault), on.deposit(a, vault)), a),
  'redeem then deposit': (on) => le(on.shares(on.assets(a, vault), on.redeem(a, vault)), a),
  'deposit then withdraw': (on) =>
    ge(on.shares(a, on.deposit(a, vault), on.up), on.shares(a, vault)),
  'mint then redeem': (on) => {
    const paid = on.assets(a, vault, on.up);
    return le(on.assets(a, [on.add(A, paid), on.add(S, a)]), paid);
  },
  'a deposit keeps the price': (on) => isNoCheaper(vault, on.deposit(a, vault)),
  'a redemption keeps the price': (on) => isNoCheaper(vault, on.redeem(a, vault)),
  'a withdrawal keeps the price': (on) =>
    isNoCheaper(vault, [on.sub(A, a), on.sub(S, on.shares(a, vault, on.up))]),
  'two deposits keep the price': (on) => isNoCheaper(vault, on.deposit(b, on.deposit(a, vault))),
  'a deposit costs others nothing': (on) =>
    ge(on.assets(b, on.deposit(a, vault)), on.assets(b, vault)),
  'a redemption costs others nothing': (on) =>
    ge(on.assets(b, on.redeem(a, vault)), on.assets(b, vault)),
  'a deposit in two parts gains nothing': (on) =>
    le(on.deposit(b, on.deposit(a, vault))[1], on.deposit(on.add(a, b), vault)[1]),
  'a donation gains nothing': (on) => le(on.assets(S, on.deposit(a, [on.add(A, x), S])), add(A, x)),
  'all shares are covered': (on) =>
    implies(le(add(a, b), S), le(add(on.assets(a, vault), on.assets(b, vault)), A)),
  'a swap keeps the product': (on) => ge(mul(add(r0, a), sub(r1, on.out(a, r0, r1))), mul(r0, r1)),
  'a swap passes the fee check': (on) =>
    ge(
      mul(sub(mul(add(r0, a), 1000n), mul(a, 3n)), mul(sub(r1, on.out(a, r0, r1)), 1000n)),
      mul(mul(r0, r1), 1_000_000n),
    ),
  'the fee check keeps the product': (on) => {
    const [in0, in1] = [
      [x, r0, a],
      [y, r1, b],
    ].map(([held, reserve, taken]) => T.max(sub(held, on.sub(reserve, taken)), 0n));
    on.given(
      ge(
        on.mul(
          on.sub(on.mul(x, 1000n), on.mul(in0, 3n)),
          on.sub(on.mul(y, 1000n), on.mul(in1, 3n)),
        ),
        on.mul(on.mul(r0, r1), 1_000_000n),
      ),
    );
    return ge(mul(x, y), mul(r0, r1));
  },
  'a swap leaves a reserve': (on) =>
    after(on.given(gt(r0, 0n), gt(r1, 0n)), lt(on.out(a, r0, r1), r1)),
  'paying more gets no less': (on) => implies(le(a, b), le(on.out(a, r0, r1), on.out(b, r0, r1))),
  'the quoted cost is enough': (on) => ge(on.out(on.cost(a, r0, r1), r0, r1), a),
  'swapping back gains nothing': (on) => {
    const got = on.out(a, r0, r1);
    return le(on.out(got, on.sub(r1, got), on.add(r0, a)), a);
  },
  'adding and removing liquidity gains nothing': (on) => {
    const minted = T.min(on.down(a, S, r0), on.down(b, S, r1));
    return and(
      ...[
        [a, r0],
        [b, r1],
      ].map(([paid, reserve]) =>
        le(on.down(minted, on.add(reserve, paid), on.add(S, minted)), paid),
      ),
    );
  },
  'removing liquidity keeps the product per share': (on) => {
    const [left0, left1] = [r0, r1].map((reserve) => on.sub(reserve, on.down(a, reserve, S)));
    const rest = on.sub(S, a);
    return ge(T.mulAll([left0, left1, S, S]), T.mulAll([r0, r1, rest, rest]));
  },
  'health grows with collateral': (on) =>
    implies(le(a, b), le(on.health(a, p, d), on.health(b, p, d))),
  'health follows price and debt': (on) =>
    implies(and(le(x, y), le(d, c)), le(on.health(a, x, c), on.health(a, y, d))),
  'healthy means covered': (on) =>
    implies(and(ge(on.health(a, p, d), WAD), le(t, 10_000n)), ge(mul(a, p), mul(d, WAD))),
  'healthy is within the limit': (on) =>
    implies(ge(on.health(a, p, d), WAD), ge(T.mulAll([a, p, t]), mul(d, WAD * 10_000n))),
  'a liquidation seizes no more than its bonus': (on) =>
    le(mul(on.down(on.down(a, x, y), t, 10_000n), mul(y, 10_000n)), T.mulAll([a, x, t])),
  'a ray index never shrinks a balance': (on) => implies(ge(x, RAY), ge(on.rayMul(a, x), a)),
  'scaling by a ray index and back': (on) =>
    implies(ge(x, RAY), eq(on.rayDiv(on.rayMul(a, x), x), a)),
  'interest twice': (on) =>
    implies(and(ge(x, RAY), le(x, y)), ge(on.rayMul(on.rayMul(a, y), y), on.rayMul(a, x))),
  'wad quotient and back': (on) => le(on.down(on.down(a, WAD, b), b, WAD), a),
  'debt follows a changed rate': (on) =>
    after(on.given(eq(d, mul(a, x))), eq(on.add(d, on.mul(b, x)), mul(add(a, b), x))),
  'rewards stay within the pot': (on) =>
    implies(
      le(add(a, b), S),
      le(add(on.down(a, on.down(x, WAD, S), WAD), on.down(b, on.down(x, WAD, S), WAD)), x),
    ),
  'vesting grows with time': (on) =>
    implies(
      and(le(x, y), le(y, add(t, d))),
      spread(on.down(a, on.sub(x, t), d), on.down(a, on.sub(y, t), d), a),
    ),
};

/** Each is false, and a counterexample has to be found. */
export const FALLACIES = {
  'a product never wraps': () => implies(and(gt(a, 1n), gt(b, 1n)), ge(product, a)),
  'a wrapped product is not zero': () =>
    implies(and(gt(a, 1n), gt(b, 1n), le(a, 20n)), ne(product, 0n)),
  'the signed check needs no special case': () =>
    iff(or(eq(a, 0n), eq(b, sdiv(product, a))), fitsSigned),
  'rounding is exact': (on) => eq(on.up(a, b, c), on.down(a, b, c)),
  'the order of division is free': (on) => eq(on.mul(on.div(a, c), b), on.down(a, b, c)),
  'splitting loses nothing': (on) =>
    eq(add(on.down(a, x, y), on.down(b, x, y)), on.down(on.add(a, b), x, y)),
  'a large deposit gets shares': (on) => implies(gt(a, WAD), gt(on.shares(a, vault), 0n)),
  'a deposit loses at most one': (on) =>
    ge(add(on.assets(on.shares(a, vault), on.deposit(a, vault)), 1n), a),
  'rounding a deposit up is safe': (on) => {
    const minted = on.shares(a, vault, on.up);
    return le(on.assets(minted, [on.add(A, a), on.add(S, minted)]), a);
  },
  'rounding a withdrawal down is safe': (on) =>
    isNoCheaper(vault, [on.sub(A, a), on.sub(S, on.shares(a, vault))]),
  'a swap keeps the product exactly': (on) =>
    implies(
      and(gt(r0, WAD), gt(on.out(a, r0, r1), WAD)),
      eq(mul(add(r0, a), sub(r1, on.out(a, r0, r1))), mul(r0, r1)),
    ),
  'one more out passes': (on) =>
    implies(
      and(gt(r0, 1000n), gt(r1, 1000n), gt(a, 0n)),
      ge(mul(add(r0, a), sub(sub(r1, 1n), on.out(a, r0, r1))), mul(r0, r1)),
    ),
  'health grows strictly': (on) =>
    implies(and(lt(a, b), ge(on.health(a, p, d), WAD)), lt(on.health(a, p, d), on.health(b, p, d))),
  'no borrower becomes unhealthy': (on) =>
    implies(and(le(t, 9000n), ge(on.health(a, p, d), WAD)), ge(on.health(a, p, on.add(d, b)), WAD)),
  'a ray quotient comes back': (on) => implies(gt(x, RAY), eq(on.rayMul(on.rayDiv(a, x), x), a)),
  'rewards add up': (on) =>
    implies(
      and(eq(add(a, b), S), gt(x, WAD)),
      eq(add(on.down(a, on.down(x, WAD, S), WAD), on.down(b, on.down(x, WAD, S), WAD)), x),
    ),
};

/** Whether the statement can fail: `unsat` for a theorem. */
export function ask(statement, { isNoisy = false, effort = 'full' } = {}) {
  const path = new Path();
  if (isNoisy) path.addNoise();
  const goal = not(statement(path));
  return path.knowledge.allows(path.knowledge.simplifier.simplify(goal), effort).kind;
}
