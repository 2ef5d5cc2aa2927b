// Terms and counterexamples in the user's words.
import { textOf } from '../../../base/span.ts';
import { isValueType } from '../../../contract/storage-layout.ts';
import { placesAt } from '../../../contract/storage-lookup.ts';
import { describePlace, type Place } from '../../../contract/storage-place.ts';
import { ADDRESS, formatValue, fromField, isTerm, UINT8 } from '../../../contract/values.ts';
import type { Claim, ClaimPath } from '../../../kernel/proof/index.ts';
import {
  asField,
  hasOp,
  type Int,
  intArgs,
  isConstant,
  type Node,
  type Term,
} from '../../../kernel/term/index.ts';
import { readCell } from '../cells.ts';
import type { SpecContext } from '../context.ts';
import { environmentNames } from '../environment.ts';
import { PlainPath } from '../plain-path.ts';
import { SELF, storageName } from '../scene.ts';
import { contractHeld } from '../types.ts';
import type { Invocation } from './behaviour-claim.ts';
import type { Outline } from './outline.ts';

/**
 * Prints reads of storage, balances and arrays as a spec would write them. Unless `isExact`, a
 * bool's whole byte goes by its name.
 */
export function nameStorage(
  { contract, types }: Pick<Outline, 'contract' | 'types'>,
  context: SpecContext,
  isExact = false,
): NonNullable<Claim['nameOf']> {
  const declared = [...types].flatMap(([name, type]) => {
    const held = contractHeld(type);
    return held
      ? [
          {
            name,
            prefix: `${name}.`,
            layout: context.contracts.find((known) => known.name === held.name)?.storage,
          },
        ]
      : [];
  });
  const owners = new Map(
    [{ name: SELF, prefix: '', layout: contract.storage }, ...declared].map((owner) => [
      storageName(owner.name),
      owner,
    ]),
  );
  const fieldName = (node: Node, print: (term: Term) => string): string | undefined => {
    const { base } = asField(node);
    const owner = hasOp(base, 'apply') ? owners.get(base.symbol.name) : undefined;
    const isRead = ({ type, offset }: Place): boolean => {
      if (!isValueType(type) || !isConstant(offset)) return false;
      // Code tests the byte of a bool against zero, which reads as well under the bool's name.
      return [type, ...(type.kind === 'bool' && !isExact ? [UINT8] : [])].some(
        (read) => fromField(read, base, 8 * Number(offset)) === node,
      );
    };
    const place =
      owner && placesAt(owner.layout ?? [], intArgs(base as Node)[0], new PlainPath()).find(isRead);
    return (
      place && owner.prefix + describePlace(place, (key) => (isTerm(key) ? print(key) : '...'))
    );
  };
  return (node, print) => {
    if (node.op !== 'apply') return fieldName(node, print);
    const { name } = node.symbol;
    const args = intArgs(node);
    if (['#balance', '#nonce', '#codeSize'].includes(name))
      return `${name.slice(1)}(${print(args[0])})`;
    if (name.includes('[]'))
      return args.reduce<string>(
        (text, arg) =>
          text.includes('[]')
            ? text.replace('[]', () => `[${print(arg)}]`)
            : `${text}(${print(arg)})`,
        name,
      );
    const owner = owners.get(name);
    if (!owner) return undefined;
    const places = placesAt(owner.layout ?? [], args[0], new PlainPath());
    const texts = places.map(
      (place) =>
        describePlace(place, (key) => (isTerm(key) ? print(key) : '...')) +
        (place.type.kind === 'array' ? '.length' : ''),
    );
    const isWhole =
      places.length === 1 &&
      (places[0].type.kind === 'array' ||
        (isValueType(places[0].type) &&
          places[0].type.bits === 256 &&
          places[0].type.kind !== 'int'));
    return owner.prefix + (isWhole ? texts[0] : `slot(${print(args[0])})`);
  };
}

export function tellCall(
  { pre, args, machine, scene }: Invocation,
  path: ClaimPath,
  nameTerm = (term: Term, name: string): unknown => path.name(term, name),
): void {
  const { outline, scope, setting } = pre;
  for (const name of pre.patterns.keys()) {
    const { value } = scope.lookUp(name)!;
    if (typeof value === 'object' && 'op' in value) nameTerm(value, name);
  }
  path.narrate(({ calls, state }) => {
    const { contract, entryPoint, entries, behaviour, types, mentioned } = outline;
    const show = (name: string, value: string): unknown =>
      state.some((known) => known.name === name) || state.push({ name, value });
    const message = machine.task as { caller: Int; value: Int };
    const shownArgs = args.map(
      (arg, i) =>
        `${entryPoint.inputs[i] ? `${entryPoint.inputs[i].name}: ` : ''}${formatValue(arg, entryPoint.inputs[i]?.type, path)}`,
    );
    calls.push({
      call: behaviour.pc
        ? `${contract.name} from pc ${outline.fragment!.start}`
        : `${contract.name}.${entryPoint.abi?.name ?? entryPoint.kind}(${shownArgs.join(', ')})`,
      sender: formatValue(message.caller, ADDRESS, path),
      value: formatValue(message.value, undefined, path),
    });
    for (const party of scene.parties) show(party.name, formatValue(party.address, ADDRESS, path));
    const undeclared = [...mentioned].filter(
      (name) => /^[A-Z]/.test(name) && !outline.isGiven(name),
    );
    const environment = [
      ...Object.keys(environmentNames(machine.environment)),
      'VGas',
      'VCallDepth',
    ].filter((name) => mentioned.has(name));
    for (const name of [...types.keys(), ...undeclared, ...environment]) {
      const bound = pre.patterns.has(name) ? undefined : scope.lookUp(name);
      if (bound)
        show(
          name,
          formatValue(
            pre.evaluator.value({ kind: 'name', name, span: behaviour.span }),
            pre.declaredType(name),
            path,
          ),
        );
    }
    for (const entry of entries.filter(({ binders }) => binders.length === 0)) {
      const cell = pre.cellOf(entry).value;
      // A slot that an expression gives has no name but that expression.
      const isComputed = cell.place.steps[0] === 'slot ' && entry.key.kind !== 'number';
      const place = isComputed
        ? textOf(entry.key.span)
        : describePlace(cell.place, (key, type) => formatValue(key, type, path));
      const name = `${cell.party === setting.self ? '' : `${cell.party.name}.`}${place}`;
      show(
        name,
        formatValue(
          readCell(cell, pre.world, path),
          isValueType(cell.place.type) ? cell.place.type : undefined,
          path,
        ),
      );
    }
    for (const line of behaviour.balances)
      show(
        `balance(${line.account?.name ?? 'ACCT_ID'})`,
        formatValue(pre.valueIn(() => pre.world, line).value, undefined, path),
      );
  });
}
