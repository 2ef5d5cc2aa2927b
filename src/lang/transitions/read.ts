// Reads the contracts of today's Act, and checks what they declare.
import { linesOf } from '../../base/fences.ts';
import { InputError } from '../../base/input-error.ts';
import type { Identifier, SourceFile } from '../../base/span.ts';
import { didYouMean } from '../../base/suggest.ts';
import { Reader } from '../act/parse/reader.ts';
import { slice, STRING, withoutComments } from '../act/parse/text.ts';
import { TRANSITIONS } from './parse/builders.ts';
import {
  type Action,
  ADDRESS_NAMES,
  BALANCE,
  type Block,
  type ContractSpec,
  type StructType,
  NUMBER_NAMES,
  type Type,
  type Typed,
} from './syntax.ts';
import { abiTypeOf, partTypes, typeName, withParts } from './types.ts';

export type Specs = ReadonlyMap<string, ContractSpec>;

const HEADER = new RegExp(
  String.raw`${STRING}|(?<![\w$.])(contract|struct|constructor|transition)(?![\w$])`,
  'g',
);

export const signatureOf = ({ name, inputs, span }: Action): string =>
  `${name.name}(${inputs.map(({ type }) => typeName(abiTypeOf(type, span))).join(',')})`;

function blocksOf(file: SourceFile): Block[] {
  const text = withoutComments(linesOf({ file, start: 0, end: file.text.length }));
  const starts = [...text.code.matchAll(HEADER)]
    .filter(([, word]) => word)
    .map(({ index }) => index);
  const reader = new Reader(TRANSITIONS, {});
  return starts.map((start, i) =>
    reader.parse('Block', slice(text, i === 0 ? 0 : start, starts.at(i + 1))),
  );
}

export function refuseRepeats<T extends { readonly name: Identifier }>(
  items: readonly T[],
  keyOf = (item: T): string => item.name.name,
): void {
  const repeated = items.find(
    (item, i) => items.findIndex((other) => keyOf(other) === keyOf(item)) < i,
  );
  if (repeated)
    throw new InputError(`\`${keyOf(repeated)}\` is declared twice`, repeated.name.span);
}

/** A name that stands for something else would hide it. */
export function refuseReserved(items: readonly Typed[], reserved: readonly unknown[]): void {
  const taken = items.find(({ name }) => reserved.includes(name.name))?.name;
  if (taken)
    throw new InputError(`the name \`${taken.name}\` is reserved; choose another`, taken.span);
}

export function specNamed({ name, span }: Identifier, specs: Specs): ContractSpec {
  const spec = specs.get(name);
  if (spec) return spec;
  throw new InputError(
    `\`${name}\` is no type, and no contract that stands before this one.${didYouMean(name, specs.keys())}`,
    span,
  );
}

function checkType(type: Type, specs: Specs, isPart = false): void {
  for (const part of partTypes(type)) checkType(part, specs, true);
  if (type.kind !== 'contract') return;
  specNamed(type.name, specs);
  if (isPart)
    throw new InputError('an array, a mapping or a struct cannot hold contracts', type.name.span);
}

function checkShape(action: Action, specs: Specs): void {
  const { kind, inputs, output, cases, invariants, span } = action;
  refuseRepeats(inputs);
  refuseReserved(inputs, [...ADDRESS_NAMES, ...NUMBER_NAMES, BALANCE]);
  for (const type of [...inputs.map((input) => input.type), output ?? []].flat()) {
    checkType(type, specs);
    abiTypeOf(type, span);
  }
  if (kind === 'transition' && invariants.length > 0)
    throw new InputError('invariants stand under the constructor', invariants[0].span);
  for (const { condition, creates, updates, returns } of cases) {
    const [stray] = kind === 'constructor' ? updates : creates;
    if (stray)
      throw new InputError(
        `a ${kind} has \`${kind === 'constructor' ? 'creates' : 'updates'}\` here`,
        stray.span,
      );
    if (returns && !output)
      throw new InputError(`this ${kind} declares no type to return`, returns.span);
    if (output && !returns)
      throw new InputError('expected `returns` here', condition?.span ?? span);
  }
}

/** Each case of the constructor must create the same variables. */
function fieldsOf({ cases, isPayable, span }: Action, specs: Specs): Typed[] {
  const declarations = cases.map(({ creates, condition }) => {
    refuseRepeats(creates);
    refuseReserved(creates, [...ADDRESS_NAMES, ...NUMBER_NAMES]);
    const balance = creates.find(({ name }) => name.name === BALANCE);
    if (balance && typeName(balance.type) !== 'uint256')
      throw new InputError('`BALANCE` is a uint256', balance.span);
    if (isPayable && !balance)
      throw new InputError(
        'a payable constructor creates `uint256 BALANCE`',
        condition?.span ?? span,
      );
    return creates.filter((line) => line !== balance);
  });
  const spelled = declarations.map((fields) =>
    fields
      .map(({ name, type }) => `${typeName(type)} ${name.name}`)
      .sort()
      .join(),
  );
  const odd = spelled.findIndex((text) => text !== spelled[0]);
  if (odd >= 0)
    throw new InputError(
      'this case creates other variables than the first',
      cases[odd].condition!.span,
    );
  for (const { type } of declarations[0]) checkType(type, specs);
  return declarations[0];
}

/** The contracts' blocks, in which each name of a struct has given way to the struct. */
function withStructs(blocks: readonly Block[]): Exclude<Block, { kind: 'struct' }>[] {
  const structs = new Map<string, StructType>();
  const resolved = (type: Type): Type =>
    (type.kind === 'contract' && structs.get(type.name.name)) || withParts(type, resolved);
  const retyped = <T extends Typed>(items: readonly T[]): T[] =>
    items.map((item) => ({ ...item, type: resolved(item.type) }));
  return blocks.flatMap((block): Exclude<Block, { kind: 'struct' }> | [] => {
    if (block.kind === 'contract') return block;
    if (block.kind === 'struct') {
      refuseRepeats(block.members);
      const members = retyped(block.members).map(({ name, type }) => ({ name: name.name, type }));
      structs.set(block.name.name, { kind: 'struct', members });
      return [];
    }
    const { inputs, output, cases } = block;
    return {
      ...block,
      inputs: retyped(inputs),
      output: output && resolved(output),
      cases: cases.map((one) => ({ ...one, creates: retyped(one.creates) })),
    };
  });
}

/** A contract may speak of the contracts and structs before it, in its own file or an earlier one. */
export function readContracts(files: readonly SourceFile[]): Specs {
  const blocks = files.flatMap(blocksOf);
  refuseRepeats(blocks.filter(({ kind }) => kind === 'contract' || kind === 'struct'));
  const contracts: { name: Identifier; actions: Action[] }[] = [];
  for (const block of withStructs(blocks)) {
    if (block.kind === 'contract') contracts.push({ name: block.name, actions: [] });
    else if (contracts.length > 0) contracts.at(-1)!.actions.push(block);
    else throw new InputError('expected `contract` and its name before this', block.span);
  }
  const specs = new Map<string, ContractSpec>();
  for (const { name, actions } of contracts) {
    const [creation, ...transitions] = actions;
    if (creation?.kind !== 'constructor')
      throw new InputError('a contract begins with its `constructor`', name.span);
    const second = transitions.find(({ kind }) => kind === 'constructor');
    if (second) throw new InputError(`${name.name} has a constructor already`, second.span);
    refuseRepeats(transitions, signatureOf);
    checkShape(creation, specs);
    specs.set(name.name, { name, fields: fieldsOf(creation, specs), creation, transitions });
    for (const transition of transitions) checkShape(transition, specs);
  }
  return specs;
}
