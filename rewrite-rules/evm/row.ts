// Shorthand for the tables.
import { type Call, type Effect, extend, failure, type Fork, type Machine, type Operands, type RuleRow, type Semantics, type Status, transfer, type Transition, wordsIn, type World } from '../../src/kernel/evm/index.ts';
import { eq, type Int, ite, mul } from '../../src/kernel/term/index.ts';

export const price = (machine: Machine, item: keyof Fork['gas']): bigint => BigInt(machine.semantics.fork.gas[item]);

export const perWord = (machine: Machine, item: keyof Fork['gas'], length: Int): Int => mul(price(machine, item), wordsIn(length));

export function ifColdAccount(machine: Machine, address: Int, item: keyof Fork['gas'] = 'coldAccount'): Int {
  return ite(eq(machine.world.warmAccounts.read(address, machine.path), 0n), price(machine, item), 0n);
}

export const fails = (status: Status) => (): Effect => ({ next: failure(status) });

/** The one rule of an opcode that has no cases. */
export const always = (name: string, effect: Transition<Operands>['effect']): Transition<Operands>[] => [{ name, effect }];

/** An opcode that takes nothing and pushes a value of the configuration. */
export function reading(code: number, name: string, value: (machine: Machine) => Int, rest: Partial<RuleRow> = {}): RuleRow {
  return { code, name, gas: 'base', takes: 0, rules: always(name, (_, machine) => ({ gives: value(machine) })), ...rest };
}

export type EffectChange = (effect: Transition<Operands>['effect']) => Transition<Operands>['effect'];

/** The same rows, with the effects of those that are named passed through a function. */
export function withEffects(base: Semantics, changes: Readonly<Record<string, EffectChange | undefined>>): Semantics {
  const changed = (row: RuleRow): RuleRow => ({ ...row, rules: row.rules.map((rule) => ({ ...rule, effect: changes[row.name]!(rule.effect) })) });
  return extend(base, { opcodes: base.opcodes.flatMap((row) => (row && changes[row.name] ? [changed(row as RuleRow)] : [])) });
}

/** The world once a call's value has moved. */
export function paid({ caller, address, value, paysValue }: Call, { world, path }: Machine): World {
  return paysValue ? transfer(world, caller, address, value, path) : world;
}
