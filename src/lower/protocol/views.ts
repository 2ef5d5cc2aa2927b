// A view function in an expression. It is run on all its paths, and their results are joined into
// one value.
import { either, isTerm, type Value } from '../../contract/values.ts';
import {
  type Bytes,
  Machine,
  OpenCount,
  type Path,
  run,
  type Semantics,
  Stuck,
} from '../../kernel/evm/index.ts';
import { openingsIn } from '../../kernel/proof/openings.ts';
import { type Bool, choose, type Term } from '../../kernel/term/index.ts';
import type { Party } from '../scene.ts';
import { Case, inAllCases } from './all-cases.ts';
import type { State } from './state.ts';

const MAX_STEPS = 2_000_000;
/** A view numbers the values that it leaves open from here, which tells them from all others. */
const FIRST_OPEN_VALUE = new OpenCount(7_000_000_000);
const PAST_OPEN_VALUES = FIRST_OPEN_VALUE.plus(1_000_000);

const isLeftOpenByView = (term: Term): boolean =>
  openingsIn(term).some(
    (opened) => !opened.isBefore(FIRST_OPEN_VALUE) && opened.isBefore(PAST_OPEN_VALUES),
  );

export interface ViewCall {
  /** As the user wrote it. */
  readonly text: string;
  readonly party: Party;
  readonly data: Bytes;
  readonly read: (output: Bytes, path: Path) => Value;
}

/** The value means nothing where the view fails, and is absent if it always does. */
export interface ViewResult {
  readonly succeeds: Bool;
  readonly value?: Value;
}

export function runView(
  { text, party: { address }, data, read }: ViewCall,
  { world, environment }: State,
  semantics: Semantics,
  path: Path,
): ViewResult {
  const join = (condition: Bool, yes: ViewResult, no: ViewResult): ViewResult => {
    const value =
      yes.value === undefined || no.value === undefined
        ? (yes.value ?? no.value)
        : either(condition, yes.value, no.value, path);
    if (isLeftOpenByView(condition)) throw unsteady();
    return { succeeds: choose(condition, yes.succeeds, no.succeeds), value };
  };
  const finish = (machine: Machine, own: Case): ViewResult => {
    run(machine, MAX_STEPS);
    if (!machine.outcome) throw new Stuck(`\`${text}\` takes more than ${MAX_STEPS} steps`);
    if (machine.outcome.status !== 'success') return { succeeds: false };
    const value = read(machine.outcome.output, own);
    const parts = isTerm(value)
      ? [value]
      : machine.openValues === FIRST_OPEN_VALUE
        ? []
        : machine.outcome.output.words(own);
    if (!parts || parts.some(isLeftOpenByView)) throw unsteady();
    return { succeeds: true, value };
  };
  const unsteady = (): Stuck =>
    new Stuck(
      `\`${text}\` depends on code that is not known, or on gas; declare the account that it reads, or summarise the call`,
    );
  const message = {
    caller: 0n,
    address,
    value: 0n,
    isStatic: true,
    gas: 'ample',
    stipend: 0n,
    depth: 0n,
    paysValue: false,
  } as const;
  const machine = new Machine(
    semantics,
    environment,
    world,
    { ...message, kind: 'call', codeAddress: address, data, returnArea: [0n, 0n] },
    path,
  );
  machine.openValues = FIRST_OPEN_VALUE;
  const work = { text, copy: (from: Machine, own: Case) => from.clone(own), finish, join };
  return inAllCases(machine, new Case(path), work) ?? { succeeds: false };
}
