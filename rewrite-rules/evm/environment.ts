// The message, the block and other accounts.
import {
  Bytes, codeAt, codeHashAt, codeSizeAt, type Machine, type Opcode, type RuleRow, toAddress, warmed, wordSource,
} from '../../src/kernel/evm/index.ts';
import { add, and, apply, type Int, ite, le, lt, sub, WORDS } from '../../src/kernel/term/index.ts';
import { always, ifColdAccount, perWord, reading } from './row.ts';

function ofAccount(code: number, name: string, value: (address: Int, machine: Machine) => Int): RuleRow {
  return {
    code, name, gas: 'accountAccess', takes: 1,
    extraGas: ([word], machine) => ifColdAccount(machine, toAddress(word)),
    rules: always(name, ([word], machine) => {
      const address = machine.path.simplify(toAddress(word));
      return { gives: value(address, machine), world: warmed(machine.world, address) };
    }),
  };
}

function codeBytesAt(address: Int, { world, path }: Machine): Bytes {
  const known = codeAt(world, address, path);
  if (known) return known.bytes;
  const source = wordSource((index) => apply({ name: `#code${world.unknownCode}`, range: WORDS }, [address, index]));
  return Bytes.window(source, 0n, codeSizeAt(world, address, path));
}

export const environmentOpcodes: readonly Opcode[] = [
  reading(0x30, 'ADDRESS', ({ frame }) => frame!.message.address),
  ofAccount(0x31, 'BALANCE', (address, { world, path }) => world.balances.read(address, path)),
  reading(0x32, 'ORIGIN', ({ environment }) => environment.origin),
  reading(0x33, 'CALLER', ({ frame }) => frame!.message.caller),
  reading(0x34, 'CALLVALUE', ({ frame }) => frame!.message.value),
  reading(0x3a, 'GASPRICE', ({ environment }) => environment.gasPrice),
  ofAccount(0x3b, 'EXTCODESIZE', (address, { world, path }) => codeSizeAt(world, address, path)),
  {
    code: 0x3c, name: 'EXTCODECOPY', gas: 'accountAccess', takes: 4,
    touches: ([, to, , length]) => [[to, length]],
    extraGas: ([word, , , length], machine) => add(ifColdAccount(machine, toAddress(word)), perWord(machine, 'copyWord', length)),
    rules: always('EXTCODECOPY', ([word, to, from, length], machine) => ({
      writes: [to, codeBytesAt(toAddress(word), machine).slice(from, length, machine.path)],
      world: warmed(machine.world, toAddress(word)),
    })),
  },
  ofAccount(0x3f, 'EXTCODEHASH', (address, { world, path }) => codeHashAt(world, address, path)),
  {
    code: 0x40, name: 'BLOCKHASH', gas: 'blockHash', takes: 1,
    rules: always('BLOCKHASH', ([number], { environment }) => {
      const isRecent = and(lt(number, environment.number), le(sub(environment.number, 256n), number));
      return { gives: isRecent === false ? 0n : ite(isRecent, environment.blockHash(number), 0n) };
    }),
  },
  reading(0x41, 'COINBASE', ({ environment }) => environment.coinbase),
  reading(0x42, 'TIMESTAMP', ({ environment }) => environment.timestamp),
  reading(0x43, 'NUMBER', ({ environment }) => environment.number),
  reading(0x44, 'PREVRANDAO', ({ environment }) => environment.prevRandao),
  reading(0x45, 'GASLIMIT', ({ environment }) => environment.gasLimit),
  reading(0x46, 'CHAINID', ({ environment }) => environment.chainId),
  reading(0x47, 'SELFBALANCE', ({ world, frame, path }) => world.balances.read(frame!.message.address, path), { gas: 'low' }),
  reading(0x48, 'BASEFEE', ({ environment }) => environment.baseFee, { since: 'london' }),
  {
    code: 0x49, name: 'BLOBHASH', since: 'cancun', gas: 'veryLow', takes: 1,
    rules: always('BLOBHASH', ([index], { environment }) => ({ gives: environment.blobHash(index) })),
  },
  reading(0x4a, 'BLOBBASEFEE', ({ environment }) => environment.blobBaseFee, { since: 'cancun' }),
];
