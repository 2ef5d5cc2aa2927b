// The code of the accounts that forge itself puts into a test's world.
import { TABLES } from '../evm/index.ts';
import { resized } from '../../src/base/bytes.ts';
import { Code, findAccount, type Machine, type Operands, Stuck, toAddress } from '../../src/kernel/evm/index.ts';
import { assemble } from '../../src/kernel/proof/callee-code.ts';
import { keccakBytes, wordsToBytes } from '../../src/kernel/term/index.ts';
import type { EffectChange } from '../evm/row.ts';
import { VM } from './state.ts';

/** A single STOP, since Solidity refuses to call an account without code. */
export const VM_CODE = Code.of(Uint8Array.of(0));
/** forge gives that account the hash of its address. */
const VM_HASH = keccakBytes(wordsToBytes(20, [VM]));

const FACTORY_SIZE = 69;
const FACTORY_HASH = 0x2fa86add0aed31f33a762c9d88e807c475bd51d0f52bd0955754b2608f7e4989n;

let factory: Code | undefined;

/** Does as the CREATE2 factory does, and is as long: it creates the code that follows a salt, and returns the 20 bytes of the address. */
export function factoryCode(): Code {
  return (factory ??= Code.of(resized(assemble([
    32n, 'CALLDATASIZE', 'SUB', 'DUP1', 32n, 0n, 'CALLDATACOPY',
    0n, 'CALLDATALOAD', 'SWAP1', 0n, 'CALLVALUE', 'CREATE2',
    'DUP1', { to: 'created' }, 'JUMPI', 0n, 0n, 'REVERT',
    { label: 'created' }, 0n, 'MSTORE', 20n, 12n, 'RETURN',
  ], TABLES), FACTORY_SIZE)));
}

function codeAsked([word]: Operands, { world, path }: Machine): Code {
  return world.accounts[findAccount(world, path.simplify(toAddress(word)), path)]?.code ?? Code.empty;
}

export const OWN_CODE: Readonly<Record<string, EffectChange>> = {
  EXTCODEHASH: (effect) => (operands, machine) => {
    const [code, usual] = [codeAsked(operands, machine), effect(operands, machine)];
    return { ...usual, gives: code === VM_CODE ? VM_HASH : code === factory ? FACTORY_HASH : usual.gives };
  },
  EXTCODECOPY: (effect) => (operands, machine) => {
    if (codeAsked(operands, machine) === factory) throw new Stuck('the test reads the code of the CREATE2 factory, of which kact knows only the size and hash');
    return effect(operands, machine);
  },
};
