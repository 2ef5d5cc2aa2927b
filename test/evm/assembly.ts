// Programs as nested calls: op.SSTORE(0, op.ADD(1, 2)). Operands are listed top of the stack first.
import { semanticsOf } from '../../rewrite-rules/evm/index.ts';

const ROWS = semanticsOf('osaka').opcodes.filter((row) => row !== undefined);
const CODES = Object.fromEntries(ROWS.map(({ name, code }) => [name, code]));

export const raw = (...bytes) => ({ bytes });
export const op: Record<string, (...operands: unknown[]) => unknown[]> = Object.fromEntries(
  ROWS.map(({ name, code }) => [name, (...operands) => [...operands.toReversed(), raw(code)]]),
);
export const INVALID = raw(0xfe);

export const wordBytes = (value, size = 32) =>
  Buffer.from(
    BigInt(value)
      .toString(16)
      .padStart(2 * size, '0'),
    'hex',
  );

export function when(condition, body) {
  const end = {};
  return [op.JUMPI({ to: end }, op.ISZERO(condition)), body, { label: end }];
}

/** The body runs with the count of rounds left on top of the stack. */
export function repeat(count, body) {
  const [start, end] = [{}, {}];
  return [
    count,
    { label: start },
    op.JUMPI({ to: end }, op.ISZERO(op.DUP1())),
    body,
    1,
    op.SWAP1(),
    op.SUB(),
    op.JUMP({ to: start }),
    { label: end },
    op.POP(),
  ];
}

/** Puts bytes at the start of memory. */
export function inMemory(bytes) {
  const padded = Buffer.concat([bytes, Buffer.alloc(31)]);
  return Array.from({ length: Math.ceil(bytes.length / 32) }, (_, i) =>
    op.MSTORE(32 * i, raw(CODES.PUSH32, ...padded.subarray(32 * i, 32 * i + 32))),
  );
}

export const returning = (...words) => [
  words.map((word, i) => op.MSTORE(32 * i, word)),
  op.RETURN(0, 32 * words.length),
];

/** Numbers are pushed. */
export function assemble(...program) {
  const [bytes, labels, jumps] = [[], new Map(), []];
  for (const item of program.flat(Infinity)) {
    if (item.bytes) bytes.push(...item.bytes);
    else if (item.label) labels.set(item.label, bytes.push(CODES.JUMPDEST) - 1);
    else if (item.to) jumps.push([bytes.push(CODES.PUSH2, 0, 0) - 2, item.to]);
    else {
      const size = Math.ceil(item.toString(16).length / 2);
      bytes.push(CODES.PUSH0 + size, ...wordBytes(item, size));
    }
  }
  const code = Buffer.from(bytes);
  for (const [at, label] of jumps) code.writeUInt16BE(labels.get(label), at);
  return code;
}

export function disassemble(code) {
  const lines = [];
  for (let pc = 0; pc < code.length; pc++) {
    const row = ROWS.find((candidate) => candidate.code === code[pc]);
    lines.push(
      row?.pushes
        ? `0x${code.subarray(pc + 1, (pc += row.pushes) + 1).toString('hex')}`
        : (row?.name ?? 'INVALID'),
    );
  }
  return lines.join(' ');
}
