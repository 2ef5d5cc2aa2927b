// A behaviour's variables, accounts and conditions in the state where its call begins.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';
import { unknownValue } from '../../contract/abi-encoding.ts';
import { UINT256, type Value } from '../../contract/values.ts';
import {
  type Environment,
  type Message,
  type Path,
  STATED,
  type World,
} from '../../kernel/evm/index.ts';
import { ADDRESSES, type Bool, inRange, type Int, variable } from '../../kernel/term/index.ts';
import { type Change, isBalance, type Line } from '../../spec/behaviour.ts';
import { type Context, contractNamed } from '../../spec/context.ts';
import { Evaluator, Outlook } from '../../spec/evaluate.ts';
import { type ExprOf, MESSAGE_VARIABLES, SELF } from '../../spec/expression.ts';
import { type Defined, isReference, Scope } from '../../spec/scope.ts';
import { type Cell, type CellReference, readCell, WorldView } from '../cells.ts';
import type { AccountSource, Party } from '../scene.ts';
import type { LinkedBehaviour } from './linked.ts';

/** A line of the spec, evaluated. */
export interface EvaluatedLine extends Defined<Bool> {
  readonly text: string;
  readonly span: Span;
}

/** The call that a behaviour is held against. */
export interface CallStart {
  readonly path: Path;
  readonly accounts: AccountSource;
  readonly self: Party;
  readonly environment: Environment;
  readonly message: Pick<Message, 'address' | 'caller' | 'value' | 'depth'>;
  readonly gas: Int;
  readonly args: readonly Value[];
  /** For a fragment, the number of items below its own, and its own where it is applied. */
  readonly stack?: { readonly hidden: Int; readonly items?: readonly Int[] };
}

function scopeOf(
  { entryPoint, variables, fragment }: LinkedBehaviour,
  { message, gas, args, stack }: CallStart,
): Scope {
  const { address, caller, value, depth } = message;
  const scope = new Scope()
    .bindAll(
      MESSAGE_VARIABLES.map((name) => ({ name })),
      [address, caller, value, depth, gas],
    )
    .bindAll(entryPoint.inputs, args);
  for (const { name, type, stackItem = -1 } of variables)
    scope.bind(
      name,
      stack?.items?.[stackItem] ?? (type ? unknownValue(type, name) : variable(name)),
      type,
    );
  const rest = fragment?.stack?.rest;
  // The code cannot reach these items, so what they hold bears on nothing.
  const at = (index: Int): Value => unknownValue(UINT256, `${rest}[]`, [index]);
  return rest ? scope.bind(rest, { kind: 'list', length: stack!.hidden, at }) : scope;
}

export class PreState {
  readonly evaluator: Evaluator;
  private readonly parties = new Map<string, Party>();

  constructor(
    readonly behaviour: LinkedBehaviour,
    readonly context: Context,
    readonly start: CallStart,
  ) {
    const view = new WorldView(
      (name) => this.partyNamed(name),
      () => this.world,
      start.environment,
    );
    this.evaluator = new Evaluator(
      scopeOf(behaviour, start),
      start.path,
      new Outlook(context.functions, view),
    );
    for (const { name } of behaviour.accounts) this.partyNamed(name);
  }

  /** The same again, for a later point of a path. What is computed on demand must not be shared with other paths. */
  again(): PreState {
    return new PreState(this.behaviour, this.context, this.start);
  }

  get world(): World {
    return this.start.accounts.world;
  }

  /** The spec's accounts, its own contract first. */
  get allParties(): Party[] {
    return [this.start.self, ...this.parties.values()];
  }

  partyNamed(name: string): Party {
    const { behaviour, context, parties, start } = this;
    if (name === SELF) return start.self;
    if (!parties.has(name)) {
      const {
        address: written,
        contract,
        isNew,
      } = behaviour.accounts.find((account) => account.name === name)!;
      const address = this.evaluator.isolated((own) => own.int(written)).value;
      start.path.assume(inRange(address, ADDRESSES), STATED);
      parties.set(
        name,
        start.accounts.party(name, address, contract && contractNamed(contract, context), isNew),
      );
    }
    return parties.get(name)!;
  }

  cellOf({ place }: Change, scope?: Scope): Defined<Cell> {
    const { value, checks } = this.evaluator.isolated((own) => own.reference(place), scope);
    if (isReference(value)) return { value: value as CellReference, checks };
    throw new InputError(
      'this has no slot of its own; list the variable that holds it',
      place.span,
    );
  }

  addressIn({ address }: ExprOf<'account'>): Defined<Int> {
    return this.evaluator.isolated((own) => own.int(address));
  }

  /** What a change speaks of, in a world. */
  valueIn(world: () => World, change: Change, path = this.start.path, scope?: Scope): Defined {
    if (isBalance(change)) {
      const { value: address, checks } = this.addressIn(change.place);
      return { value: world().balances.read(path.simplify(address), path), checks };
    }
    const { value: cell, checks } = this.cellOf(change, scope);
    const value = this.evaluator.located(change.span, () => readCell(cell, world(), path));
    return { value, checks, type: cell.place.type };
  }

  private evaluated({ holds, text }: Line): EvaluatedLine {
    return { ...this.evaluator.isolated((own) => own.bool(holds)), span: holds.span, text };
  }

  premises(): EvaluatedLine[] {
    // A read tells the path what it may know of the value, and settles how its key is encoded.
    for (const change of this.behaviour.changes)
      if (change.binders.length === 0) this.valueIn(() => this.world, change);
    return this.behaviour.premises.map((line) => this.evaluated(line));
  }

  conditions(): EvaluatedLine[] {
    return (this.behaviour.conditions ?? []).map((line) => this.evaluated(line));
  }
}
