import type { Fork, Opcode, Semantics } from '../../src/kernel/evm/index.ts';
import { arithmeticOpcodes } from './arithmetic.ts';
import { bitwiseOpcodes } from './bitwise.ts';
import { controlOpcodes } from './control.ts';
import { environmentOpcodes } from './environment.ts';
import { memoryOpcodes } from './memory.ts';
import { taskRules } from './messages.ts';
import { isPrecompile } from './precompiles.ts';
import { FORKS, isSince } from './schedule.ts';
import { stackOpcodes } from './stack.ts';
import { storageOpcodes } from './storage.ts';
import { systemOpcodes } from './system.ts';

const OPCODES: readonly Opcode[] = [
  arithmeticOpcodes, bitwiseOpcodes, controlOpcodes, environmentOpcodes, memoryOpcodes, stackOpcodes, storageOpcodes, systemOpcodes,
].flat();

const SEMANTICS = new Map(FORKS.map((fork): [Fork['name'], Semantics] => {
  const opcodes = Array.from<Opcode | undefined>({ length: 256 });
  for (const row of OPCODES) if (isSince(fork, row.since)) opcodes[row.code] = row;
  return [fork.name, { fork, opcodes, tasks: taskRules, isPrecompile: (address) => isPrecompile(address, fork) }];
}));

export const semanticsOf = (fork: Fork['name']): Semantics => SEMANTICS.get(fork)!;
