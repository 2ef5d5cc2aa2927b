// forge reverts a call to the console that it cannot print, such as a plain payment.
import { parseElementaryType, selectorOfSignature } from '../../src/contract/abi.ts';
import { type Bytes, type Call, type Path, selectorOfData, Stuck, type Transition } from '../../src/kernel/evm/index.ts';
import { any, eq, isConstant, lt, sub } from '../../src/kernel/term/index.ts';
import { holdsArguments } from './encoding.ts';
import { refusing } from './refusals.ts';
import { ERROR } from './reverts.ts';
import { CONSOLE } from './state.ts';

type Types = readonly string[];

const MIXED = ['uint256', 'string', 'bool', 'address'];
const COLUMNS = [...MIXED, 'int256', 'bytes32'].map((type) => `${type}[]`);

const mixesOf = (length: number): Types[] => (length === 0 ? [[]] : mixesOf(length - 1).flatMap((types) => MIXED.map((type) => [...types, type])));

function printersBySelector(): Map<bigint, Types> {
  const singles = ['int256', 'bytes', ...Array.from({ length: 32 }, (_, i) => `bytes${i + 1}`)].map((type) => [type]);
  const log = [...[0, 1, 2, 3, 4].flatMap(mixesOf), ...singles, ['string', 'int256']];
  const table = COLUMNS.flatMap((column) => [[column], ['string[]', column]]);
  return new Map(Object.entries({ log, table }).flatMap(([name, overloads]) =>
    overloads.map((types): [bigint, Types] => [selectorOfSignature(`${name}(${types.join()})`), types])));
}

let printers: ReadonlyMap<bigint, Types> | undefined;

function isPrintable(data: Bytes, path: Path): boolean {
  if (path.decide(lt(data.length, 4n))) return false;
  printers ??= printersBySelector();
  const selector = path.simplify(selectorOfData(data, path));
  if (!isConstant(selector)) {
    if (path.decide(any([...printers.keys()].map((known) => eq(selector, known))))) throw new Stuck('a call with any selector may reach forge\'s console');
    return false;
  }
  const [types, args] = [printers.get(selector), data.slice(4n, sub(data.length, 4n), path)];
  if (types?.some((type) => type.endsWith('[]'))) throw new Stuck('console.table is not supported');
  return types !== undefined && path.decide(holdsArguments(args, types.map((type) => parseElementaryType(type)!), path));
}

export const consoleRule: Transition<Call> = {
  name: 'call.console-refuses',
  when: ({ address, data }, { path }) => path.decide(eq(address, CONSOLE)) && !isPrintable(data, path),
  effect: (call, machine) => refusing(call, ERROR, 'the console cannot print this', machine),
};
