import type { Fork, Opcode, RuleTables, Semantics } from '../../src/kernel/evm/index.ts';
import { builtInRules } from '../simplify/index.ts';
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

function opcodesOf(fork: Fork): Semantics['opcodes'] {
  const opcodes = Array.from<Opcode | undefined>({ length: 256 });
  for (const row of OPCODES) if (isSince(fork, row.since)) opcodes[row.code] = row;
  return opcodes;
}

export const semanticsOf = (fork: Fork['name']): Semantics => SEMANTICS.get(fork)!;

export const TABLES: RuleTables = { semanticsOf, opcodes: opcodesOf(FORKS.at(-1)!), rewriting: builtInRules };

const SEMANTICS = new Map(FORKS.map((fork): [Fork['name'], Semantics] => [
  fork.name, { fork, opcodes: opcodesOf(fork), tasks: taskRules, isPrecompile: (address) => isPrecompile(address, fork), tables: TABLES },
]));
