// kact supplies some functions that klab leaves to each project. An act that uses one is proved
// only if the project means the same.
import { InputError } from '../base/input-error.ts';
import { type Span, textOf } from '../base/span.ts';
import { namesIn } from '../lang/act/names.ts';
import type { BehaviourSyntax } from '../lang/act/syntax.ts';
import type { Definitions } from '../lang/k/definitions.ts';
import { namesUsedBy } from '../lang/k/klab-acts.ts';
import type { Library } from './lemmas.ts';

/**
 * These are klab's conventions and no part of KEVM, whose functions a false rule does not change.
 */
const CONVENTION = /^(?:#(?:Ray|Wad|Rad|rmul|rpow|sqrt|min|string2Word|WordPack\w+)|num[01])$/;
/** klab builds the calldata of every act with these. */
const FOR_CALLDATA = [
  '#abiCallData',
  '#encodeArgs',
  '#encodeArgsAux',
  '#generateSignature',
  '#generateSignatureArgs',
];
/**
 * A rule that gives a function's value outright, from nothing but variables and numbers. Others
 * state consequences.
 */
const DEFINING = /^rule\s+(?:\[[^\]]*\]\s*:\s*)?(#?\w+)\s*(?:\([\w\s,:"]*\))?\s*=>/;

const definedBy = (rule: Span): string => DEFINING.exec(textOf(rule))?.[1] ?? '';

function namesReachedFrom(act: BehaviourSyntax, definitions: Definitions): Set<string> {
  const names = new Set(namesUsedBy(act));
  for (const name of names) {
    const clauses = definitions.all
      .filter(({ production }) => production.head?.split('.')[0] === name)
      .flatMap((one) => one.clauses);
    for (const used of namesIn(clauses.flatMap(({ syntax }) => [syntax.right, syntax.condition])))
      names.add(used);
  }
  return names;
}

/**
 * Throws if a rule that says what the act means was not taken as a definition, and kact cannot read
 * it or finds it false.
 */
export function requireSameMeaning(act: BehaviourSyntax, library: Library): void {
  const { definitions } = library;
  const names = namesReachedFrom(act, definitions);
  const isDeclared = (name: string): boolean =>
    definitions.all.some(({ production }) => production.head === name);
  const bears = (name: string): boolean =>
    names.has(name) && (CONVENTION.test(name) || isDeclared(name));
  const shapesCalldata = (rule: Span): boolean =>
    act.interface?.isInternal === false &&
    FOR_CALLDATA.includes(/#\w+/.exec(textOf(rule))?.[0] ?? '');
  const unread = library.skipped.find(({ span }) => bears(definedBy(span)) || shapesCalldata(span));
  if (unread)
    throw new InputError(
      `its meaning depends on a rule that kact cannot read: ${unread.reason}`,
      unread.span,
    );
  for (const lemma of library.lemmas.filter(({ origin }) => origin === 'hint')) {
    const { span } = lemma;
    if (
      (bears(definedBy(span)) || shapesCalldata(span)) &&
      library.check(lemma, 'refutation', 'quick').verdict === 'refuted'
    )
      throw new InputError(
        `by this rule the project means another function than kact's ${definedBy(span) || '#abiCallData'}`,
        span,
      );
  }
}
