// The outermost calls of a replay, as a user would write them.
import type { Parameter } from '../../contract/contract.ts';
import { shownData } from '../../contract/outcomes.ts';
import type { SourceFinder } from '../../contract/source-finder.ts';
import { ADDRESS, formatValue } from '../../contract/values.ts';
import { type Bytes, type Frame, type Path, selectorOfData } from '../../kernel/evm/index.ts';
import { ge, sub } from '../../kernel/term/index.ts';

/** `Token.transfer(0x1002, 5)`. */
export function callText(
  { message, code, calldata }: Frame,
  sources: SourceFinder,
  path: Path,
): string {
  const origin = sources.originOf(code);
  if (!origin) return 'code without source';
  const { name, abi } = origin.contract;
  const shownFrom = (start: bigint, data: Bytes, inputs: readonly Parameter[]): string => {
    const length = path.simplify(sub(data.length, start));
    return length === 0n ? '' : shownData(inputs, data.slice(start, length, path), path);
  };
  if (message.kind === 'create') {
    const start = BigInt(origin.bytecode.bytes.length);
    return `${name}.constructor(${shownFrom(start, code.bytes, abi.constructorInputs)})`;
  }
  const selector = path.simplify(selectorOfData(calldata, path));
  const entry = abi.functions.find((known) => known.selector === selector);
  const isNamed = entry !== undefined && path.holds(ge(calldata.length, 4n));
  return isNamed
    ? `${name}.${entry.name}(${shownFrom(4n, calldata, entry.inputs)})`
    : `${name}.fallback(${shownFrom(0n, calldata, [])})`;
}

export function senderText({ message: { caller, value } }: Frame, path: Path): string {
  const amount = formatValue(value, undefined, path);
  return `${formatValue(caller, ADDRESS, path)}${amount === '0' ? '' : ` with ${amount} wei`}`;
}
