// What a run made of the project's lemmas.
import { listed, type Result } from '../base/result.ts';

export interface LemmaUse {
  readonly used: readonly string[];
  readonly neverUsed: readonly string[];
  readonly unusable: NonNullable<Result['unusableLemmas']>;
}

/** Nothing for a run that met no lemma. */
export function lemmaUseOf(results: readonly Result[]): LemmaUse | undefined {
  const proofs = results.filter(({ kind }) => kind !== 'lemma');
  const used = listed(proofs.flatMap(({ lemmas }) => lemmas));
  const unusable = [
    ...new Map(
      proofs
        .flatMap(({ unusableLemmas = [] }) => unusableLemmas)
        .map((lemma) => [lemma.name, lemma]),
    ).values(),
  ];
  const neverUsed = [...new Set(proofs.flatMap(({ unusedLemmas = [] }) => unusedLemmas))].filter(
    (name) => !used.includes(name) && !unusable.some((lemma) => lemma.name === name),
  );
  return used.length + neverUsed.length + unusable.length > 0
    ? { used, neverUsed, unusable }
    : undefined;
}

export function lemmaLines(results: readonly Result[]): string[] {
  const use = lemmaUseOf(results);
  if (!use) return [];
  return [
    ...(use.used.length > 0 ? [`Lemmas used: ${use.used.join(', ')}`] : []),
    ...(use.neverUsed.length > 0 ? [`Lemmas never used: ${use.neverUsed.join(', ')}`] : []),
    ...(use.unusable.length > 0
      ? [
          'Lemmas that no proof may use:',
          ...use.unusable.map(({ name, reason }) => `  - ${name} is ${reason}`),
        ]
      : []),
    '',
  ];
}
