import type { Code } from './code.ts';
import type { Opcode, Semantics, TaskRules } from './machine.ts';

/** Rules to try before the EVM's own, and rows to stand in for its own. */
export interface Extension extends Partial<TaskRules>, Pick<Semantics, 'stopsIn'> {
  readonly opcodes?: readonly Opcode[];
}

export function extend(base: Semantics, { opcodes = [], stopsIn, ...tasks }: Extension): Semantics {
  const before = <K extends keyof TaskRules>(kind: K): TaskRules[K] =>
    [...(tasks[kind] ?? []), ...base.tasks[kind]] as TaskRules[K];
  const allStopsIn = (code: Code): Set<number> =>
    new Set([
      ...(stopsIn?.(code, base.tables) ?? []),
      ...(base.stopsIn?.(code, base.tables) ?? []),
    ]);
  return {
    fork: base.fork,
    isPrecompile: base.isPrecompile,
    tables: base.tables,
    opcodes: opcodes.reduce((table, row) => table.with(row.code, row), base.opcodes),
    tasks: {
      call: before('call'),
      unknownCall: before('unknownCall'),
      create: before('create'),
      halt: before('halt'),
      return: before('return'),
      arrive: before('arrive'),
    },
    stopsIn: stopsIn && base.stopsIn ? allStopsIn : (stopsIn ?? base.stopsIn),
  };
}
