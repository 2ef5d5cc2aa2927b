// The names that contracts, specs and lemma files declare.
import { textOf } from '../base/span.ts';
import { abiTypeName } from '../contract/abi.ts';
import { memberNodesOf, parametersOf } from '../contract/ast.ts';
import { constantNames } from '../contract/constants.ts';
import type {
  AbiEntry,
  AbiFunction,
  AstNode,
  Contract,
  StorageField,
  StorageType,
} from '../contract/contract.ts';
import { rangeOfNode, spanOfRange } from '../contract/source-map.ts';
import { isValueType } from '../contract/storage-layout.ts';
import { signatureText } from '../lang/act/behaviour/entry-point.ts';
import type { Spec } from '../lang/act/syntax.ts';
import type { LemmaSource } from '../lang/k/sources.ts';
import type { RuleSyntax } from '../lang/k/syntax.ts';
import type { Name, NameKind, Place } from './model.ts';
import { placeOf } from './places.ts';

/** A struct may hold itself. */
const MAX_MEMBER_DEPTH = 4;
const MAX_SHOWN_RULES = 6;

function typeText(type: StorageType, depth = 0): string {
  if (type.kind === 'mapping')
    return `mapping(${abiTypeName(type.key)} => ${typeText(type.value, depth)})`;
  if (type.kind === 'array') return `${typeText(type.element, depth)}[${type.length ?? ''}]`;
  if (type.kind !== 'struct') return abiTypeName(type);
  return depth > 0
    ? 'struct'
    : `struct { ${type.members.map((member) => `${typeText(member.type, 1)} ${member.name};`).join(' ')} }`;
}

/** Those of the type itself and of its entries, since indices are passed over. */
function membersOf(type: StorageType, depth: number): Name[] {
  if (isValueType(type) || depth > MAX_MEMBER_DEPTH) return [];
  if (type.kind === 'struct')
    return type.members.map((member) => fieldName(member, 'member', 'its struct', depth + 1));
  if (type.kind === 'mapping') return membersOf(type.value, depth);
  return [
    { name: 'length', kind: 'member', code: 'uint256 length' },
    ...(type.kind === 'array' ? membersOf(type.element, depth) : []),
  ];
}

function fieldName(field: StorageField, kind: NameKind, space: string, depth = 0): Name {
  const { name, type, slot, offset, span } = field;
  const bytes =
    isValueType(type) && type.bits < 256
      ? `, bytes ${offset} to ${offset + type.bits / 8 - 1}`
      : '';
  return {
    name,
    kind,
    code: `${typeText(type)} ${name}`,
    about: `Slot ${slot} of ${space}${bytes}.`,
    place: span && placeOf(span),
    members: membersOf(type, depth),
  };
}

function placeOfNode({ sources }: Contract, node: AstNode | undefined): Place | undefined {
  const span = node && spanOfRange(sources, rangeOfNode(node));
  return span?.file.text ? placeOf({ ...span, end: span.start }) : undefined;
}

function contractMembers(contract: Contract): Name[] {
  const { abi, storage = [], transientStorage = [], runtime } = contract;
  const declared = memberNodesOf(contract);
  const find = (name: string, count?: number): AstNode | undefined =>
    declared.find(
      (node) =>
        node.name === name &&
        (node.nodeType === 'VariableDeclaration' ||
          parametersOf(node, 'parameters').length === count),
    );
  const entry = (
    kind: NameKind,
    { name, inputs }: Omit<AbiEntry, 'signature'>,
    about?: string,
  ): Name => ({
    name,
    kind,
    about,
    code: signatureText(name, inputs),
    place: placeOfNode(contract, find(name, inputs.length)),
  });
  const aboutFunction = ({ mutability, outputs }: AbiFunction): string =>
    `A ${mutability} function${outputs.length > 0 ? ` that returns ${outputs.map(({ type }) => abiTypeName(type)).join(', ')}` : ''}.`;
  return [
    ...storage.toReversed().map((field) => fieldName(field, 'state', `${contract.name}'s storage`)),
    ...transientStorage.map((field) =>
      fieldName(field, 'state', `${contract.name}'s transient storage`),
    ),
    ...runtime.immutables.map(({ name, type }): Name => ({
      name,
      kind: 'state',
      code: `${abiTypeName(type)} immutable ${name}`,
      place: placeOfNode(contract, find(name)),
    })),
    ...constantNames(contract).map((name): Name => ({
      name,
      kind: 'state',
      code: `constant ${name}`,
      place: placeOfNode(contract, find(name)),
    })),
    ...abi.functions.map((known) => entry('function', known, aboutFunction(known))),
    entry('function', { name: 'constructor', inputs: abi.constructorInputs }),
    ...[abi.hasReceive && 'receive', abi.hasFallback && 'fallback'].flatMap((name) =>
      name ? [entry('function', { name, inputs: [] })] : [],
    ),
    ...abi.events.map((event) => entry('event', event)),
    ...abi.errors.map((error) => entry('error', error)),
  ];
}

/** Only a contract that is spoken of has members and a place, which take its AST to find. */
export function contractName(name: string, contract: Contract, isSpokenOf: boolean): Name {
  const heading: Name = {
    name,
    kind: 'contract',
    code: `${contract.kind} ${contract.name}`,
    about: contract.id,
  };
  return isSpokenOf
    ? {
        ...heading,
        place: placeOfNode(contract, contract.definition()),
        members: contractMembers(contract),
      }
    : heading;
}

export const specName = ({ name, contract, span }: Spec): Name => ({
  name: name.name,
  kind: 'spec',
  contract: contract.name,
  code: textOf(span),
  place: placeOf(name.span),
});

export function lemmaNames(sources: readonly LemmaSource[]): Name[] {
  const items = sources.flatMap((source) => source.items);
  const rules = items.filter(
    (item): item is RuleSyntax => item.kind === 'rule' || item.kind === 'claim',
  );
  const rulesFor = (head: string): RuleSyntax[] =>
    rules
      .filter(({ left }) => /^[#\w$.']+/.exec(textOf(left.span))?.[0] === head)
      .slice(0, MAX_SHOWN_RULES);
  const definitions = items
    .filter((item) => item.kind === 'syntax')
    .flatMap((item) =>
      item.productions.flatMap(({ head, span }): Name[] => {
        if (head === undefined) return [];
        const code = [item, ...rulesFor(head)].map((part) => textOf(part.span).trim()).join('\n');
        return [{ name: head, kind: 'definition', code, place: placeOf(span) }];
      }),
    );
  return [
    ...definitions,
    ...rules.flatMap(({ label, span }): Name[] =>
      label
        ? [
            {
              name: label.name,
              kind: 'lemma',
              code: textOf(span).trim(),
              place: placeOf(label.span),
            },
          ]
        : [],
    ),
  ];
}
