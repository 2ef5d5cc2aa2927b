// How a call of the test contract ended.
import {
  CHEATCODE_ERROR,
  dependsOnRefusal,
  errorText,
  FAILED_ASSERTION,
  FAILED_SLOT,
  type Failure,
  hasSelector,
  startsWith,
  stateOf,
  textBytes,
  VM,
  WRONG_GAS,
} from '../../../rewrite-rules/cheatcodes/index.ts';
import { type Bytes, findAccount, type Machine, type Path, Stuck } from '../../kernel/evm/index.ts';
import { and, any, eq, ge, ne } from '../../kernel/term/index.ts';
import type { PanicCodes } from '../../spec/test.ts';

/** Any halt that is no failed assertion counts as a revert. */
export type Ending =
  | { readonly kind: 'passes' | 'reverts' }
  | { readonly kind: 'fails'; readonly failure: Failure };

export const NO_LISTED_PANIC = 'no panic that the test lists occurs';

const PANIC = 0x4e487b71n;
/** hevm takes an `Error(string)` that starts so for a failed assertion. */
const ASSERTION_FAILED = textBytes('assertion failed');

function failureIn(output: Bytes, panicCodes: PanicCodes, path: Path): Failure | undefined {
  if (path.decide(and(ge(output.length, 36n), hasSelector(output, PANIC, path)))) {
    const code = output.load(4n, path);
    if (path.decide(eq(code, 1n))) return FAILED_ASSERTION;
    const isListed =
      panicCodes === 'all' || path.decide(any(panicCodes.map((listed) => eq(code, listed))));
    return isListed ? { statement: NO_LISTED_PANIC } : undefined;
  }
  const text = errorText(output, path);
  return text && path.decide(startsWith(text, ASSERTION_FAILED, path))
    ? FAILED_ASSERTION
    : undefined;
}

function asCounted(end: Machine, path: Path, panicCodes: PanicCodes): Ending {
  const { status, output } = end.outcome!;
  const { failure, hasFailed, isPassingOnInvalid } = stateOf(end);
  const failed = (reported: Failure = FAILED_ASSERTION): Ending => ({
    kind: 'fails',
    failure: reported,
  });
  if (hasFailed) return failed(failure);
  if (status === 'success') {
    const { storage } = end.world.accounts[findAccount(end.world, VM, path)];
    return path.decide(ne(storage.read(FAILED_SLOT, path), 0n))
      ? failed(failure)
      : { kind: 'passes' };
  }
  if (isPassingOnInvalid) return failed();
  if (failure && path.decide(hasSelector(output, CHEATCODE_ERROR, path))) return failed(failure);
  const reported = dependsOnRefusal(output.length)
    ? undefined
    : failureIn(output, panicCodes, path);
  return reported ? failed(reported) : { kind: 'reverts' };
}

export function endingOf(end: Machine, path: Path, panicCodes: PanicCodes = []): Ending {
  const ending = asCounted(end, path, panicCodes);
  const { phase, failuresRevert, hasReadWrongGas } = stateOf(end);
  const isUnjudged = failuresRevert && (phase === 'constructor' || phase === 'listed');
  if (ending.kind === 'fails' && end.outcome!.status === 'success' && isUnjudged)
    throw new Stuck('a failure is noted in a part of the set-up after which forge does not look');
  if (ending.kind !== 'passes' && hasReadWrongGas) throw new Stuck(WRONG_GAS);
  return ending;
}
