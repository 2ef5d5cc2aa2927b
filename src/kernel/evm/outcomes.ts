// What a message leaves when it fails, or is not run. The tables and the kernel's own rules share it.
import { add, BITS, type Bool, flag, type Int, unsignedRange, variable } from '../term/index.ts';
import { Bytes } from './bytes.ts';
import type { Effect, Machine } from './machine.ts';
import type { Call, Creation, Return, Status } from './message.ts';
import { unknownSource } from './source.ts';
import { Store } from './store.ts';
import { type Account, warmed, type World } from './world.ts';

export function returning(
  message: Call | Creation,
  status: Status,
  output = Bytes.empty,
  gasUsed: Int = 0n,
): Return {
  return { kind: 'return', message, status, output, gasUsed };
}

/** Some amount of gas that is not known. The rule that uses it sets `opensValue`. */
export const someGas = (machine: Machine): Int =>
  variable(`#used${machine.openValues}`, unsignedRange(64));

/** An exceptional halt takes all of the message's gas. */
export function exhausted(message: Call | Creation, status: Status, machine: Machine): Effect {
  const isAmple = typeof message.gas === 'string';
  return {
    next: returning(
      message,
      status,
      Bytes.empty,
      isAmple ? someGas(machine) : (message.gas as Int),
    ),
    opensValue: isAmple,
  };
}

/** What stays even if the creation fails: the creator's nonce goes up and the new address is warm. */
export function attempted({ caller, address }: Creation, { world, path }: Machine): World {
  return warmed(
    {
      ...world,
      nonces: world.nonces.write(caller, add(world.nonces.read(caller, path), 1n), path),
    },
    address,
  );
}

/** What an unknown callee answers. `label` tells calls apart. */
export function unknownAnswer(label: string): { succeeds: Bool; output: Bytes } {
  const length = variable(`#returned${label}.length`, unsignedRange(32));
  return {
    succeeds: flag(`#succeeds${label}`),
    output: Bytes.window(unknownSource(`#returned${label}`), 0n, length),
  };
}

export function withAccounts(
  world: World,
  changes: (account: Account, index: number) => Partial<Account>,
): World {
  return {
    ...world,
    accounts: world.accounts.map((account, index) => ({ ...account, ...changes(account, index) })),
  };
}

/** Forgets which accounts and slots are warm. */
export function afterUnknownReads(world: World, label: string): World {
  const warmAccounts = Store.unknown(`#warm${label}`, BITS);
  return withAccounts({ ...world, warmAccounts }, (_, index) => ({
    warmSlots: Store.unknown(`#warm${label}.${index}`, BITS),
  }));
}
