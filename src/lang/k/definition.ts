import { InputError } from '../../base/input-error.ts';
import { RecursiveFunction } from '../../spec/recursion.ts';
import type { Clause } from './clauses.ts';
import type { Production } from './syntax.ts';

/** A form that `syntax` declares, with the rules that define it. */
export interface Definition {
  readonly production: Production;
  readonly sort: string;
  /** With none, the form is a built-in function or else an arbitrary one. */
  clauses: Clause[];
  /** Set for a rule of it that cannot be read, or once a check has failed. */
  fault?: InputError;
  /** Set where only its rules declare it. */
  readonly isImplied?: boolean;
  isChecked?: boolean;
  recursive?: RecursiveFunction;
}

export const isTermSort = (sort: string): boolean => sort === 'Int' || sort === 'Bool';

export const labelOf = ({ production: { head, form } }: Definition): string =>
  head && form.startsWith(`${head}(`) ? head : form;
