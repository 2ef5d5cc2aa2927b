// Drafts behaviours for a function from the paths of its code. A behaviour is given out only once
// its text has been proved.
import { host } from '#host';
import { InputError } from '../../base/input-error.ts';
import { abiTypeName } from '../../contract/abi.ts';
import type { AbiType, Contract, Parameter } from '../../contract/contract.ts';
import {
  budgeted,
  conjunction,
  isProved,
  logicOf,
  type Outcome,
  type ProofSettings,
  UNEXPLORED,
} from '../../kernel/proof/index.ts';
import { hasOp, type Int, LimitError, linear, preimageOf } from '../../kernel/term/index.ts';
import type { SpecContext } from '../../lang/act/context.ts';
import { parseSpecs } from '../../lang/act/parse/parse-specs.ts';
import type { BehaviourSyntax } from '../../lang/act/syntax.ts';
import { behaviourClaim } from '../../lower/behaviour/behaviour-claim.ts';
import type { LinkedBehaviour } from '../../lower/behaviour/linked.ts';
import { prove } from '../../search/index.ts';
import { linkedFormOf, readBehaviour } from '../read-behaviour.ts';
import { DETAILS, premisesText, sectionsOf } from './behaviour-text.ts';
import { type Case, casesOf } from './cases.ts';
import { Entries } from './entries.ts';
import { argumentNames, freeName } from './naming.ts';
import { pathsOf, Undraftable } from './paths.ts';
import type { SlotNames } from './wording.ts';

/** A way to call a contract. */
export interface Callable {
  readonly contract: Contract;
  /** The behaviour's name, which tells overloads apart. */
  readonly name: string;
  /** What follows `interface`. */
  readonly signature: string;
  readonly isGetter?: boolean;
}

function typeText(type: AbiType): string {
  if (type.kind === 'array') return `${typeText(type.element)}[${type.length ?? ''}]`;
  return type.kind === 'tuple' ? `(${parametersText(type.fields)})` : abiTypeName(type);
}

function parametersText(inputs: readonly Parameter[]): string {
  const names = argumentNames(inputs);
  return inputs.map(({ type }, i) => `${typeText(type)} ${names[i]}`).join(', ');
}

/** Those that change the state come first. */
export function callablesOf(contract: Contract): Callable[] {
  const { functions, constructorInputs, hasReceive, hasFallback } = contract.abi;
  const names: string[] = [];
  const callable = (name: string, inputs: readonly Parameter[], isGetter = false): Callable => {
    names.push(
      names.includes(name)
        ? freeName([`${name}-`], (other) => other.endsWith('-') || names.includes(other))
        : name,
    );
    return {
      contract,
      name: names.at(-1)!,
      signature: `${name}(${parametersText(inputs)})`,
      isGetter,
    };
  };
  const isView = (mutability: string): boolean => mutability === 'view' || mutability === 'pure';
  const sorted = functions.toSorted(
    (a, b) => Number(isView(a.mutability)) - Number(isView(b.mutability)),
  );
  return [
    ...(contract.creation && contract.kind === 'contract'
      ? [callable('constructor', constructorInputs)]
      : []),
    ...(hasReceive ? [callable('receive', [])] : []),
    ...(hasFallback ? [callable('fallback', [])] : []),
    ...sorted.map(({ name, inputs, outputs, mutability }) =>
      callable(name, inputs, mutability === 'view' && outputs.length === 1),
    ),
  ];
}

const heading = (kind: string, { contract, name, signature }: Callable, suffix = ''): string =>
  `${kind} ${name}${suffix} of ${contract.name}\ninterface ${signature}`;
const parsed = (text: string, { klab }: SpecContext): BehaviourSyntax =>
  parseSpecs(
    { path: 'draft.act', text },
    { klab: klab !== undefined, cache: false },
  )[0] as BehaviourSyntax;
const bareBehaviour = (callable: Callable, context: SpecContext): LinkedBehaviour =>
  linkedFormOf(parsed(heading('behaviour', callable), context), context);

/** What the slots of one hand-made mapping have in common. */
function shapeOf(slot: Int): string {
  const { atoms, constant } = linear(slot);
  const hash = atoms.find((atom) => hasOp(atom, 'keccak'));
  return hash
    ? `${preimageOf(hash).size}(${preimageOf(hash).words.map(shapeOf).join()})+${constant}`
    : String(constant);
}

const gettersByShape = new WeakMap<Contract, Map<string, string>>();

/**
 * Slots that assembly computes have no name in the layout, but a getter that reads just one of them
 * has.
 */
function slotNamesOf(contract: Contract, context: SpecContext, settings: ProofSettings): SlotNames {
  const find = (): Map<string, string> =>
    new Map(
      callablesOf(contract)
        .filter(({ isGetter }) => isGetter)
        .toReversed()
        .flatMap((getter): [string, string][] => {
          try {
            const { invocation, endings } = pathsOf(
              bareBehaviour(getter, context),
              context,
              { conditions: [], codeless: [] },
              logicOf(settings),
            );
            const outputs = endings
              .filter(({ succeeds }) => succeeds)
              .map(({ output, path }) => path.simplify(output.load(0n, path)));
            const [only, ...more] = new Entries(invocation).readIn(outputs);
            return only?.isRaw && more.length === 0
              ? [[shapeOf(only.place.slot), getter.name]]
              : [];
          } catch (error) {
            if (error instanceof Undraftable) return [];
            throw error;
          }
        }),
    );
  return (slot) =>
    (gettersByShape.get(contract) ?? gettersByShape.set(contract, find()).get(contract)!).get(
      shapeOf(slot),
    );
}

interface Drafted {
  readonly text: string;
  readonly outcome: Outcome;
}

const comment = (lines: readonly string[]): string =>
  lines.map((line) => `// ${line.replace(/[\r\n]/g, ' ')}\n`).join('');

/** What is printed for a function, or for a case of one, that has no behaviour. */
const notDrafted = (name: string, reason: string): string =>
  comment([`Not drafted: ${name}`, `${reason[0].toUpperCase()}${reason.slice(1)}.`]).trimEnd();

function gaveUp(name: string, error: unknown): Drafted {
  if (!(error instanceof Undraftable || error instanceof LimitError)) throw error;
  const source = error instanceof Undraftable ? error.source : undefined;
  const place = source
    ? `\n${comment([`${host.paths.basename(source.file)}:${source.line}: ${source.lineText.trim().slice(0, 120)}`]).trimEnd()}`
    : '';
  return {
    text: notDrafted(name, error.message) + place,
    outcome: { verdict: 'unknown', reason: error.message, ...UNEXPLORED },
  };
}

function proved(
  callable: Callable,
  part: Case,
  suffix: string,
  context: SpecContext,
  settings: () => ProofSettings,
): Drafted {
  let reason = '';
  const tried = new Set<string>();
  for (const detail of DETAILS) {
    const sketch = part.sketch();
    const { sections, notes } = sectionsOf(sketch, detail);
    const always = sketch.effects ? [] : ['No such call succeeds.'];
    const text =
      comment([...always, ...part.notes, ...notes]) +
      [heading(sketch.effects ? 'behaviour' : 'failure', callable, suffix), ...sections].join(
        '\n\n',
      );
    if (tried.has(text)) continue;
    tried.add(text);
    try {
      const outcome = prove(
        behaviourClaim(readBehaviour(parsed(text, context), context), context),
        settings(),
      );
      if (isProved(outcome)) return { text, outcome };
      if (!outcome.open && outcome.verdict === 'unknown')
        throw new Undraftable('no input was found for which it succeeds');
      reason =
        outcome.reason ?? `it is not true that ${outcome.counterexample?.failure?.statement}`;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      reason = error.message;
    }
    if (host.isDebugging) console.error(`${text}\n${reason}\n`);
  }
  throw new Undraftable(`its draft could not be proved: ${reason}`);
}

/** `proved` if every case has its behaviour. The text is in `draft` either way. */
export function draft(callable: Callable, context: SpecContext, settings: ProofSettings): Outcome {
  const whole = budgeted(settings);
  // No one proof may take all of the time that the rest need.
  const rest = (): ProofSettings => {
    whole.budget.check();
    return budgeted(whole, 1 / 2);
  };
  const attempt = <T>(name: string, work: () => T): T | Drafted => {
    try {
      return work();
    } catch (error) {
      return gaveUp(name, error);
    }
  };
  const behaviour = bareBehaviour(callable, context);
  const cases = attempt(callable.signature, () =>
    casesOf({
      behaviour,
      context,
      logic: logicOf(settings),
      slotNames: slotNamesOf(callable.contract, context, settings),
    }),
  );
  const suffixes: string[] = [];
  const parts = !Array.isArray(cases)
    ? [cases]
    : cases.map((part) => {
        const repeats = suffixes.filter((other) => other === part.suffix).length;
        const suffix = repeats === 0 ? part.suffix : `${part.suffix}${repeats + 1}`;
        suffixes.push(part.suffix);
        return attempt(
          cases.length > 1
            ? `${callable.name} where ${premisesText(part.sketch())}`
            : callable.signature,
          () => proved(callable, part, suffix, context, rest),
        );
      });
  const outcomes = parts.map(({ outcome }) => outcome);
  return {
    ...(outcomes.find((outcome) => !isProved(outcome)) ?? outcomes[0]),
    ...conjunction(outcomes),
    draft: parts.map(({ text }) => text).join('\n\n'),
  };
}
