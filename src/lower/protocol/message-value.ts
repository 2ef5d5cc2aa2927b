// The message that a step names with `c := call any`, as a value of the spec.
import type { Tuple, Value } from '../../contract/values.ts';
import type { Path } from '../../kernel/evm/index.ts';
import { add, mul, WORDS } from '../../kernel/term/index.ts';
import type { Request } from './calls.ts';
import { selectorIn } from './functions.ts';

export type Message = Pick<Request, 'sender' | 'value' | 'data'>;

export function messageValue({ sender, value, data }: Message, path: Path): Tuple {
  const args: Value = {
    kind: 'list',
    length: WORDS.hi as bigint,
    at: (index) => path.simplify(data.load(add(4n, mul(32n, index)), path)),
  };
  const members = { selector: selectorIn(data, path), sender, value, calldata: data, args };
  return {
    kind: 'tuple',
    names: Object.keys(members),
    items: Object.values(members),
  };
}
