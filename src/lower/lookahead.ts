// Two things that can be seen from the code alone: that it can only fail from here, and that it
// writes nothing from here. Neither asks the solver, and both see through loops.
import {
  Bytes,
  type Code,
  type Extension,
  type Machine,
  OpenCount,
  type Operands,
  PROVED,
  type RuleRow,
  type Semantics,
  type StackRow,
  type Transition,
  unknownAnswer,
} from '../kernel/evm/index.ts';
import { bytesToInt, eq, type Int, isConstant, ne } from '../kernel/term/index.ts';

/** Of the stack only jump targets are followed. */
type Targets = (number | undefined)[];

const JUMPI = 0x57;
const MAX_STEPS = 60_000;
/**
 * A run that fails still matters if it calls out first: whoever catches the failure has relied on
 * the invariant there.
 */
const SUCCEEDS_OR_CALLS = /^(STOP|RETURN|SELFDESTRUCT|CALL|CALLCODE|DELEGATECALL|CREATE2?)$/;
const WRITES = /^(SSTORE|TSTORE|CALL|CALLCODE|DELEGATECALL|CREATE2?|SELFDESTRUCT)$/;
export const ENDS = /^(STOP|RETURN|REVERT|SELFDESTRUCT)$/;
export const GIVES_NOTHING = /^(JUMPI?|[MST]STORE8?|\w*COPY|LOG\d)$/;

export const asTarget = (code: Code, word: Int): number | undefined =>
  isConstant(word) && word < code.knownEnd && code.isJumpTarget(word) ? Number(word) : undefined;

/** Does a `DUP`, `SWAP` or `POP` on a stack of which only some items are known. */
export function rearrange<Item>(items: (Item | undefined)[], row: StackRow): void {
  if ('duplicates' in row) items.push(items.at(-row.duplicates));
  else if ('drops' in row) items.length = Math.max(0, items.length - row.drops);
  else if ('swaps' in row) {
    while (items.length <= row.swaps) items.unshift(undefined);
    const [top, other] = [items.length - 1, items.length - 1 - row.swaps];
    [items[top], items[other]] = [items[other], items[top]];
  }
}

/** True only if no run from here meets such an instruction. */
function avoids(
  unwanted: RegExp,
  code: Code,
  start: number,
  stack: Targets,
  { opcodes }: Semantics,
): boolean {
  const waiting = [{ pc: start, stack }];
  const seen = new Set<string>();
  let steps = 0;
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const items = [...next.stack];
    for (let { pc } = next; ; pc++) {
      if (pc >= code.knownEnd || steps++ > MAX_STEPS) return false;
      const row = opcodes[code.opcodes[pc] ?? 0];
      if (row && unwanted.test(row.name)) return false;
      if (!row || ENDS.test(row.name)) break;
      if ('pushes' in row) {
        // Longer data may be an immutable, which is blank here.
        const data =
          row.pushes > 0 && row.pushes <= 4 && pc + row.pushes < code.opcodes.length
            ? code.opcodes.subarray(pc + 1, pc + 1 + row.pushes)
            : undefined;
        items.push(data && asTarget(code, bytesToInt(data)));
        pc += row.pushes;
      } else if (!('takes' in row)) rearrange(items, row);
      else {
        const target = items.at(-1);
        items.length = Math.max(0, items.length - row.takes);
        if (!GIVES_NOTHING.test(row.name)) items.push(undefined);
        if (!row.name.startsWith('JUMP')) continue;
        if (target === undefined) return false;
        const key = `${target} ${items.join()}`;
        if (!seen.has(key)) waiting.push({ pc: target, stack: [...items] });
        seen.add(key);
        if (row.name === 'JUMP') break;
      }
    }
  }
  return true;
}

const answers = new WeakMap<Code, Map<string, boolean>>();

function avoidsFrom(
  unwanted: RegExp,
  pc: number | undefined,
  stack: Targets,
  { frame, semantics }: Machine,
): boolean {
  const { code } = frame!;
  if (pc === undefined) return false;
  if (!answers.has(code)) answers.set(code, new Map());
  const [known, key] = [
    answers.get(code)!,
    `${unwanted.source} ${semantics.fork.name} ${pc} ${stack.join()}`,
  ];
  if (!known.has(key)) known.set(key, avoids(unwanted, code, pc, stack, semantics));
  return known.get(key)!;
}

function isPast(instructions: RegExp, machine: Machine): boolean {
  const { code, pc, stack } = machine.frame!;
  const targets = stack.map((word) => asTarget(code, word));
  return avoidsFrom(instructions, pc, targets, machine);
}

const isOpenBranch = ([, condition]: Operands, { frame }: Machine): boolean =>
  !isConstant(condition) && frame!.parent === undefined;

/** Whether the outermost call can only fail if it jumps, and if it does not. */
function doomedSides([target]: Operands, machine: Machine): boolean[] {
  const { code, pc } = machine.frame!;
  return [asTarget(code, target), pc + 1].map((start) =>
    avoidsFrom(SUCCEEDS_OR_CALLS, start, [], machine),
  );
}

/** Whether the code can only fail from an instruction on, whatever is on the stack. */
export const canOnlyFail = (code: Code, pc: number, semantics: Semantics): boolean =>
  avoids(SUCCEEDS_OR_CALLS, code, pc, [], semantics);

/** Ends a call that has written nothing and will write nothing, as if it succeeded. */
function skippingReads(opened: OpenCount): Transition<Operands> {
  const hasWrittenNothing = ({ frame, world, openValues }: Machine): boolean =>
    !opened.isBefore(openValues) &&
    world.accounts.every(
      ({ storage, transient }, i) =>
        storage === frame!.checkpoint.accounts[i]?.storage &&
        transient === frame!.checkpoint.accounts[i].transient,
    );
  return {
    name: 'JUMPI.only-reads',
    when: (operands, machine) =>
      isOpenBranch(operands, machine) &&
      hasWrittenNothing(machine) &&
      machine.path.simplify(machine.frame!.message.value) === 0n &&
      isPast(WRITES, machine),
    effect: () => ({
      next: { kind: 'halt', status: 'success', output: unknownAnswer(String(opened)).output },
      opensValue: true,
    }),
  };
}

/**
 * For a call of which only the successful runs matter. With `opened`, the count of open values at
 * its start, its output must not matter either, nor whether it succeeds at all if it changes
 * nothing.
 */
export function lookingAhead(semantics: Semantics, opened?: OpenCount): Extension {
  const row = semantics.opcodes[JUMPI] as RuleRow;
  const passingGuard: Transition<Operands> = {
    name: 'JUMPI.guard',
    when: (operands, machine) =>
      isOpenBranch(operands, machine) && doomedSides(operands, machine).includes(true),
    effect: (operands, machine) => {
      const [ifJumping, ifNot] = doomedSides(operands, machine);
      machine.path.assume(
        ifJumping ? !ifNot && eq(operands[1], 0n) : ne(operands[1], 0n),
        PROVED.case,
      );
      return ifJumping ? {} : row.rules[row.rules.length - 1].effect(operands, machine);
    },
  };
  return {
    opcodes: [
      {
        ...row,
        rules: [
          ...(opened === undefined ? [] : [skippingReads(opened)]),
          passingGuard,
          ...row.rules,
        ],
      },
    ],
  };
}

/**
 * For a run of which only certain instructions matter: it ends, as if it succeeded, once it can
 * meet no more of them.
 */
export function endingPast(instructions: RegExp, semantics: Semantics): Extension {
  const row = lookingAhead(semantics).opcodes![0] as RuleRow;
  const ending: Transition<Operands> = {
    name: 'JUMPI.nothing-follows',
    when: (operands, machine) => isOpenBranch(operands, machine) && isPast(instructions, machine),
    effect: () => ({ next: { kind: 'halt', status: 'success', output: Bytes.empty } }),
  };
  return { opcodes: [{ ...row, rules: [ending, ...row.rules] }] };
}
