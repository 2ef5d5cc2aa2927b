// What the checks did and found.
export interface Finding {
  readonly check: 'attack' | 'same answer' | 'forge';
  /** The kind of fault that the features involved invite. It only labels the finding. */
  readonly kind: string;
  readonly name: string;
  readonly where: string;
  /** A project that reproduces it. */
  readonly files: Record<string, string>;
  readonly evidence: readonly string[];
}

export class Counts extends Map<string, number> {
  add(key, amount = 1) {
    this.set(key, (this.get(key) ?? 0) + amount);
  }

  toString() {
    return [...this].map(([key, count]) => `${key}: ${count}`).join(', ') || 'none';
  }
}

export class Tally {
  readonly findings: Finding[] = [];
  readonly generated = new Counts();
  readonly shipped = new Counts();
  readonly control = new Counts();
  readonly forge = new Counts();
  readonly skipped = new Counts();

  constructor(private readonly onFinding = (_finding: Finding) => {}) {}

  found(finding: Finding) {
    this.findings.push(finding);
    this.onFinding(finding);
  }

  /** Counts the outcome of an attack under `generated` or `shipped`. */
  attacked(group, { runs, skipped }) {
    this[group].add(skipped ? 'skipped' : 'attacked');
    this[group].add('runs', runs);
    if (skipped) this.skipped.add(`${group}, ${skipped}`);
  }
}

const indented = (lines) => lines.map((line) => `    ${line}`);

export function describeFinding({ check, kind, name, where, files, evidence }: Finding) {
  const listings = Object.entries(files).flatMap(([file, text]) => [
    `  ${file}`,
    ...indented(text.trimEnd().split('\n')),
  ]);
  return [
    `${check}: ${name} (${kind}; ${where})`,
    ...listings,
    '  evidence',
    ...indented(evidence),
  ].join('\n');
}
