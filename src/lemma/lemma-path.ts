import { PlainPath } from '../act/plain-path.ts';
import { MismatchError } from '../solidity/values.ts';
import { type Bool, type Int, isConstant } from '../term/index.ts';

/** A rule is one term for all values of its variables, so nothing in it may be settled case by case. */
export class LemmaPath extends PlainPath {
  override decide(condition: Bool): boolean {
    const truth = this.simplify(condition);
    if (typeof truth !== 'boolean') throw new MismatchError('in a rule, the shape of bytes cannot depend on a variable');
    return truth;
  }

  override constantOf(term: Int): bigint {
    const value = this.simplify(term);
    if (!isConstant(value)) throw new MismatchError('in a rule, the length of bytes cannot depend on a variable');
    return value;
  }
}
