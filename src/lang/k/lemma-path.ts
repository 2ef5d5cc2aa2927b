import { MismatchError } from '../../contract/values.ts';
import { type Bool, type Int, isConstant } from '../../kernel/term/index.ts';
import { PlainPath } from '../../spec/plain-path.ts';

/**
 * A rule is one term for all values of its variables, so nothing in it may be settled case by case.
 */
export class LemmaPath extends PlainPath {
  override decide(condition: Bool): boolean {
    const truth = this.simplify(condition);
    if (typeof truth !== 'boolean')
      throw new MismatchError('in a rule, the shape of bytes cannot depend on a variable');
    return truth;
  }

  override constantOf(term: Int): bigint {
    const value = this.simplify(term);
    if (!isConstant(value))
      throw new MismatchError('in a rule, the length of bytes cannot depend on a variable');
    return value;
  }
}
