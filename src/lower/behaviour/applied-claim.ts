// Proved acts as rules: where the premises can be shown, the effects take the place of running the
// code.
import { paid } from '../../../rewrite-rules/evm/row.ts';
import { InputError } from '../../base/input-error.ts';
import {
  decode,
  encode,
  encodeCall,
  fits,
  LENGTHS,
  staticWords,
  tupleOf,
  tupleType,
  unknownValue,
} from '../../contract/abi-encoding.ts';
import type { ValueType } from '../../contract/contract.ts';
import { valueOnStack } from '../../contract/local-values.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import {
  fromField,
  toNumber,
  toWord,
  type Tuple,
  UINT256,
  type Value,
} from '../../contract/values.ts';
import {
  afterUnknownReads,
  Bytes,
  type Call,
  canPay,
  type Effect,
  type Extension,
  findAccount,
  type Frame,
  type Machine,
  type Memory,
  PROVED,
  returning,
  someGas,
  STANDING,
  Store,
  Stuck,
  unknownAnswer,
  unknownSource,
  withAccount,
  type World,
} from '../../kernel/evm/index.ts';
import {
  attempting,
  type ClaimPath,
  frameWith,
  pathWith,
  type SymbolicPath,
} from '../../kernel/proof/index.ts';
import {
  add,
  bitField,
  type Bool,
  eq,
  inRange,
  type Int,
  isConstant,
  le,
  mod,
  mul,
  not,
  sub,
  unsignedRange,
  variable,
} from '../../kernel/term/index.ts';
import { type Change, isBalance } from '../../spec/behaviour.ts';
import type { Context } from '../../spec/context.ts';
import { type Expr, writtenIn } from '../../spec/expression.ts';
import {
  areSame,
  demand,
  preStateAt,
  type ProvedAct,
  type CallSite,
  suitsMessage,
  Unmet,
} from './call-site.ts';
import { DATA_SIZES } from './calldata.ts';
import {
  argumentWords,
  FIRST_FREE,
  FREE_POINTER,
  hasStepped,
  mostHidden,
  roomOf,
  ZERO_SLOT,
} from './fragment-claim.ts';
import { PostState } from './post-state.ts';
import type { PreState } from './pre-state.ts';

/** One use of an act, from the point where its premises have been shown. */
class Application {
  private readonly label: string;
  /** What the act required has been proved, so here it is a fact. */
  private readonly path: ClaimPath;
  private readonly changes: readonly Change[];
  private unknowns = 0;

  constructor(
    private readonly act: ProvedAct,

    private readonly pre: PreState,
    private readonly machine: Machine,
  ) {
    this.label = `#applied${machine.openValues}`;
    this.path = pathWith(machine.path as ClaimPath, {
      require: ({ holds }) => machine.path.assume(holds, PROVED.theorem),
    });
    this.changes = act.behaviour.changes.filter(({ after }) => after);
    demand(this.changes.every((change) => isValueType(this.typeOf(change))));
  }

  /** Splits the path on the `iff` lines. The act says nothing of a `failure` whose lines hold. */
  succeeds(): boolean {
    const { kind, conditions } = this.act.behaviour;
    const isFailure = kind === 'failure';
    const holds =
      (!isFailure || conditions !== undefined) &&
      this.pre.conditions().every(({ value }) => this.path.decide(value));
    demand(!(isFailure && holds));
    for (const assumption of this.act.assumptions) this.path.relyOn(assumption);
    return holds;
  }

  unknown(type: ValueType = UINT256): Int {
    return unknownValue(type, `${this.label}.${this.unknowns++}`) as Int;
  }

  private typeOf(change: Change): ValueType {
    return isBalance(change) ? UINT256 : (this.pre.cellOf(change).value.place.type as ValueType);
  }

  private written(world: World, change: Change, value: Int): World {
    const { path, pre } = this;
    const type = this.typeOf(change);
    path.assume(fits(type, value, path), PROVED.theorem);
    if (isBalance(change)) {
      const address = path.simplify(pre.addressIn(change.place).value);
      return { ...world, balances: world.balances.write(address, path.simplify(value), path) };
    }
    const { party, space, place } = pre.cellOf(change).value;
    if (space === 'code') return world;
    const [store, slot] = [world.accounts[party.index][space], path.simplify(place.slot)];
    const [old, low] = [
      store.read(slot, path),
      8 * Number(path.constantOf(place.offset, 'the place of an element in its slot')),
    ];
    // Any byte but 0 reads as true.
    const field =
      type.kind === 'bool'
        ? this.unknown({ kind: 'uint', bits: 8 })
        : mod(value, 1n << BigInt(type.bits));
    if (type.kind === 'bool') path.assume(eq(fromField(type, field, 0), value), PROVED.theorem);
    const word = add(old, mul(sub(field, bitField(old, low, type.bits)), 1n << BigInt(low)));
    return withAccount(world, party.index, {
      [space]: store.write(slot, path.simplify(word), path),
    });
  }

  private forgetful(world: World): World {
    const { footprint } = this.act;
    const label = String(this.machine.openValues);
    world = afterUnknownReads(world, label);
    if (footprint.has('logs')) world = { ...world, logs: { last: 'unknown', earlier: world.logs } };
    const accounts = world.accounts.map((account, index) => ({
      ...account,
      transient: Store.unknown(`#transient${label}.${index}`),
    }));
    return footprint.has('transient') ? { ...world, accounts } : world;
  }

  /** The world and the output after a success, and for a `stack` section its right side. */
  effects(): { world: World; output: Bytes; items: Int[] } {
    const { pre, path, changes } = this;
    const { returns, gas, fragment } = pre.behaviour;
    const opened = changes.filter(({ after }) => after!.kind === 'open');
    const start = opened.reduce(
      (world, change) => this.written(world, change, this.unknown(this.typeOf(change))),
      this.forgetful(pre.world),
    );
    const post = new PostState(pre, start, path);
    post.bindFinalState();
    if (gas?.kind === 'left') post.bindFinal(gas.left, () => variable(`${this.label}.left`));
    const { items = [], types = [] } = returns && 'items' in returns ? returns : {};
    const results = [
      ...items.map((item, i) => ({ item, type: types[i].type })),
      ...(fragment?.stack?.after ?? []).map((item) => ({ item, type: UINT256 })),
    ].map(({ item, type }, i) => ({
      item,
      type,
      open: unknownValue(type, `${this.label}.result${i}`),
    }));
    for (const { item, type, open } of results) post.bindFinal(item, () => open, type);
    if (results.some(({ item, type }) => item.kind === 'open' && staticWords(type) === undefined))
      path.relyOn(STANDING.calldata);
    const values = results.map(({ item, type, open }): Value =>
      item.kind === 'open' ? open : post.evaluate((own) => own.valueAs(type, item)),
    );
    results.forEach(({ type }, i) => path.assume(fits(type, values[i], path), PROVED.theorem));
    const world = changes
      .filter((change) => !opened.includes(change))
      .reduce(
        (changed, change) =>
          this.written(
            changed,
            change,
            toNumber(
              post.evaluate((own) => own.valueAs(this.typeOf(change), change.after as Expr)),
              path,
            ),
          ),
        start,
      );
    post.requirePostconditions();
    const output =
      returns && !('items' in returns)
        ? post.evaluate((own) => own.bytes(returns))
        : encode(tupleType(types), tupleOf(values.slice(0, types.length)), path);
    return {
      world,
      output,
      items: values.slice(types.length).map((value) => path.simplify(toNumber(value, path))),
    };
  }

  /** Memory after a fragment, which may have grown, and which a function may have used. */
  memoryAfter({ memory: before }: Frame): Memory {
    const { path } = this;
    const memory = before.clone();
    if (this.act.footprint.has('growth'))
      memory.touch(0n, variable(`${this.label}.memorySize`, unsignedRange(64)));
    if (this.act.behaviour.fragment!.keepsAllMemory || !this.act.footprint.has('memory'))
      return memory;
    const free = path.simplify(before.load(FREE_POINTER, path));
    const allocated = variable(`${this.label}.allocated`, {
      lo: 0n,
      hi: roomOf(this.act.behaviour).allocates - 1n,
    });
    for (const scratch of [0n, 32n]) memory.store(scratch, this.unknown(), path);
    memory.store(FREE_POINTER, add(free, allocated), path);
    memory.write(free, Bytes.window(unknownSource(`${this.label}.memory`), 0n, 1n << 256n), path);
    return memory;
  }
}

const anyOutput = (machine: Machine): Bytes => unknownAnswer(String(machine.openValues)).output;

function applyToCall(act: ProvedAct, context: Context, call: Call, machine: Machine): Effect {
  const { path, world, frame } = machine;
  const { selector } = act.behaviour.entryPoint.abi!;
  const { inputs } = act.behaviour.entryPoint;
  demand(
    frame !== undefined &&
      call.codeAddress === call.address &&
      path.simplify(bitField(call.data.load(0n, path), 224, 32)) === selector,
  );
  demand(
    suitsMessage(act, context, call, machine) &&
      path.holds(inRange(call.data.length, { lo: 4n, hi: LENGTHS.hi })),
  );
  // A call that is refused never reaches the code.
  demand(
    path.decide(le(call.depth, 1024n)) &&
      path.decide(!call.paysValue || canPay(world, call.caller, call.value, path)),
  );
  demand(
    findAccount(world, call.address, path) >= 0 &&
      (call.paysValue || path.holds(canPay(world, call.address, call.value, path))),
  );
  const { items: args } = decode(
    tupleType(inputs),
    call.data.slice(4n, sub(call.data.length, 4n), path),
    path,
  ) as Tuple;
  const knownLength = (length: Int): bigint => {
    demand(isConstant(length));
    return length;
  };
  demand(path.holds(encodeCall(selector, inputs, args, path, knownLength).equals(call.data, path)));
  const pre = preStateAt(
    act,
    context,
    { message: call, world: paid(call, machine), args, shows: (premise) => path.holds(premise) },
    machine,
  );
  const application = new Application(act, pre, machine);
  if (!application.succeeds())
    return {
      next: returning(call, 'revert', anyOutput(machine), someGas(machine)),
      opensValue: true,
    };
  const effects = application.effects();
  return {
    world: effects.world,
    next: returning(call, 'success', effects.output, someGas(machine)),
    opensValue: true,
  };
}

/**
 * The arguments that a stack holds. These are guesses, which the comparison of the whole stack then
 * confirms.
 */
function argumentsIn(
  {
    behaviour: {
      entryPoint: { inputs },
      fragment,
    },
  }: ProvedAct,
  items: readonly Int[],
  { path }: Machine,
): Int[] {
  return inputs.map(({ name, type }, i) => {
    const position =
      fragment!.stack?.before.findIndex(
        (item) =>
          item.kind !== 'open' &&
          writtenIn(item).some((part) => part.kind === 'variable' && part.name === name),
      ) ?? inputs.length - 1 - i;
    return path.simplify(valueOnStack(type as ValueType, items[position] ?? 0n));
  });
}

function siteIn(act: ProvedAct, items: readonly Int[], machine: Machine): CallSite {
  const { behaviour } = act;
  const { message, stack, hiddenItems, memory } = machine.frame!;
  const path = machine.path as SymbolicPath;
  // A loop that its lemma does not close stays open, so there the premises are worth the solver's
  // full effort.
  const triesHard = typeof behaviour.fragment!.end === 'number';
  const shows = (premise: Bool): boolean =>
    path.holds(premise) ||
    (triesHard && path.knowledge.allows(not(path.prepared(premise)), 'full').kind === 'unsat');
  const hidden = add(hiddenItems, BigInt(stack.length - items.length));
  demand(path.holds(le(hidden, mostHidden(behaviour))));
  const isLaidOut = (): boolean =>
    path.holds(
      inRange(memory.load(FREE_POINTER, path), {
        lo: FIRST_FREE,
        hi: roomOf(behaviour).allocated - 1n,
      }),
    ) && path.holds(eq(memory.load(ZERO_SLOT, path), 0n));
  demand(behaviour.fragment!.keepsAllMemory || isLaidOut());

  return {
    message,
    world: machine.world,
    args: argumentsIn(act, items, machine),
    shows,
    stack: { hidden, items },
  };
}

function applyToFragment(act: ProvedAct, context: Context, machine: Machine): Effect {
  const { behaviour } = act;
  const { start, end, stack: pattern, assumesCleanWords } = behaviour.fragment!;
  const [frame, path] = [machine.frame!, machine.path];
  const count = pattern?.before.length ?? behaviour.entryPoint.inputs.length + 1;
  demand(
    start !== end &&
      frame.stack.length >= count &&
      frame.message.kind === 'call' &&
      frame.code === machine.account.code,
  );
  demand(
    frame.code.opcodes.length === behaviour.contract.runtime.bytes.length &&
      suitsMessage(act, context, frame.message, machine),
  );
  demand(
    [frame.calldata, frame.returnData].every(({ length }) =>
      path.holds(inRange(length, DATA_SIZES)),
    ),
  );
  const items = frame.stack.slice(frame.stack.length - count).reverse();
  const target = typeof end === 'number' ? BigInt(end) : items[end.takes];
  demand(isConstant(target) && (typeof end === 'number' || frame.code.isJumpTarget(target)));
  const site = siteIn(act, items, machine);
  const pre = preStateAt(act, context, site, machine);
  const expected = pattern?.before.map((item, i) =>
    item.kind === 'open' ? items[i] : pre.evaluator.isolated((own) => own.int(item)).value,
  );
  // Otherwise a function without a stack is proved for any words as its arguments.
  demand(
    (expected ?? (assumesCleanWords ? argumentWords(behaviour, site.args) : [])).every((word, i) =>
      areSame(word, items[i], site.shows),
    ),
  );
  act.descent?.(pre, machine);

  const application = new Application(act, pre, machine);
  if (!application.succeeds())
    return {
      next: { kind: 'halt', status: 'revert', output: anyOutput(machine) },
      spends: someGas(machine),
      opensValue: true,
    };
  const effects = application.effects();
  const results = (): Int[] =>
    behaviour.entryPoint.abi!.outputs.map(({ type }, i) => {
      const word = path.simplify(effects.output.load(BigInt(32 * i), path));
      if ((type as ValueType).bits === 256) return word;
      const dirty = application.unknown();
      path.assume(
        eq(toWord(type as ValueType, valueOnStack(type as ValueType, dirty)), word),
        PROVED.theorem,
      );
      return dirty;
    });
  const left = pattern ? effects.items.slice(typeof end === 'number' ? 0 : 1).reverse() : results();
  const changes = {
    pc: Number(target),
    stack: [...frame.stack.slice(0, frame.stack.length - count), ...left],
    memory: application.memoryAfter(frame),
  };
  const returnData = act.footprint.has('calls') ? anyOutput(machine) : frame.returnData;
  return {
    world: effects.world,
    frame: frameWith(frame, { ...changes, returnData }),
    spends: someGas(machine),
    opensValue: true,
  };
}

/**
 * `onUse` hears of each act that is applied. A fragment is not applied to the very first step of a
 * run, which keeps a circularity from proving itself.
 */
export function appliedClaims(
  acts: readonly ProvedAct[],
  context: Context,
  onUse: (act: ProvedAct) => void,
): Extension {
  const attempt = (act: ProvedAct, apply: () => Effect): Effect | undefined => {
    try {
      const effect = apply();
      onUse(act);
      return effect;
    } catch (error) {
      if (error instanceof Unmet) return undefined;
      // The act has a meaning on its own terms, but need not have one on those of this site.
      throw error instanceof InputError
        ? new Stuck(`${act.name} cannot be applied: ${error.message}`)
        : error;
    }
  };
  const fragments = acts.filter(({ behaviour }) => behaviour.fragment);
  const starts = new Set(fragments.map(({ behaviour }) => behaviour.fragment!.start));
  const isAtStart = ({ behaviour }: ProvedAct, frame: Frame): boolean =>
    frame.pc === behaviour.fragment!.start && hasStepped(frame);
  return {
    stopsIn: fragments.length > 0 ? () => starts : undefined,
    arrive: fragments.map((act) =>
      attempting(act.name, (_, machine) =>
        isAtStart(act, machine.frame!)
          ? attempt(act, () => applyToFragment(act, context, machine))
          : undefined,
      ),
    ),
    call: acts
      .filter(({ behaviour }) => behaviour.entryPoint.kind === 'function')
      .map((act) =>
        attempting(act.name, (call, machine) =>
          attempt(act, () => applyToCall(act, context, call, machine)),
        ),
      ),
  };
}
