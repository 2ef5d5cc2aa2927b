// The state of an account by name: storage, transient storage and immutables.
import { InputError } from '../base/input-error.ts';
import type { Constant } from '../contract/constants.ts';
import type { Contract } from '../contract/contract.ts';
import type { StateVariable } from '../contract/state-variables.ts';
import { type Place, placeOf, readPlace, wholeSlot } from '../contract/storage-place.ts';
import { fromWord, type Value } from '../contract/values.ts';
import { Bytes, codeSizeIn, type Environment, type Path, type World } from '../kernel/evm/index.ts';
import type { DataType } from '../spec/data-types.ts';
import { declaredIn, refuseUnknownType, unknownState } from '../spec/declared.ts';
import { type Evaluator, meaningless, type StateView } from '../spec/evaluate.ts';
import { BLOCK_FIELDS, type ExprOf, type StateExpr } from '../spec/expression.ts';
import type { Reference } from '../spec/scope.ts';
import type { Party } from './scene.ts';

type Space = 'storage' | 'transient' | 'code';

/** A part of an account's state, which can be read in any world. */
export interface Cell {
  readonly party: Party;
  readonly space: Space;
  /** For an immutable the slot is its offset in the code. */
  readonly place: Place;
}

export function readCell({ party, space, place }: Cell, world: World, path: Path): Value {
  const account = world.accounts[party.index];
  refuseUnknownType(place.type, undefined);
  if (space !== 'code') return readPlace(place, account[space], path);
  return path.simplify(
    fromWord(
      place.type as Parameters<typeof fromWord>[0],
      account.code.bytes.load(place.slot, path),
    ),
  );
}

export const immutablePlace = ({
  name,
  type,
  offsets,
}: Contract['runtime']['immutables'][number]): Place => ({
  slot: BigInt(offsets[0]),
  offset: 0n,
  type,
  steps: [name],
});

export const cellOfVariable = (party: Party, found: StateVariable): Cell => ({
  party,
  space: found.space,
  place: found.space === 'code' ? immutablePlace(found.field) : placeOf(found.field),
});

export type CellReference = Reference & Cell;

/** A world with names for its accounts. It has no other states, and no ghosts, views or frame. */
export class WorldView implements StateView {
  constructor(
    protected readonly partyNamed: (name: string) => Party,
    private readonly world: () => World,
    private readonly environment: Environment,
  ) {}

  private declared({ account, path, span }: ExprOf<'declared'>): Cell | Constant {
    const party = this.partyNamed(account);
    const found = party.contract && declaredIn(party.contract, path, span);
    if (!found) throw unknownState(account, party.contract, { name: path.join('.'), span });
    return 'space' in found ? cellOfVariable(party, found) : found;
  }

  private referenceTo(cell: Cell, path: Path): CellReference {
    return {
      ...cell,
      kind: 'reference',
      read: (place) => readCell({ ...cell, place }, this.world(), path),
    };
  }

  read(expression: StateExpr, evaluator: Evaluator): Value | Reference {
    const { path } = evaluator;
    switch (expression.kind) {
      case 'block':
        return this.environment[BLOCK_FIELDS[expression.name]];
      case 'account': {
        const address = path.simplify(evaluator.int(expression.address));
        if (expression.fact === 'codeSize') return codeSizeIn(this.world(), address);
        return this.world()[expression.fact === 'nonce' ? 'nonces' : 'balances'].read(
          address,
          path,
        );
      }
      case 'slot': {
        const [party, { space, slot }] = [this.partyNamed(expression.account), expression];
        return this.referenceTo({ party, space, place: wholeSlot(evaluator.word(slot)) }, path);
      }
      case 'declared': {
        const found = this.declared(expression);
        if ('place' in found) return this.referenceTo(found, path);
        if (found.value === undefined)
          throw new InputError(
            'kact cannot compute this constant; give its value a name under `where`',
            expression.span,
          );
        return typeof found.value === 'bigint' ? found.value : Bytes.of(found.value);
      }
      default:
        throw meaningless(expression);
    }
  }

  typeOf(expression: StateExpr): DataType | undefined {
    const found = expression.kind === 'declared' ? this.declared(expression) : undefined;
    return found && 'place' in found ? found.place.type : found?.type;
  }

  at(_state: string): StateView | undefined {
    return undefined;
  }
}
