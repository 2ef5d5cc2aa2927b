// Statements about a subject. They are written without regard to whether they are true.
//
// Those with the same `question` must not be both proved and refuted. One with `narrows` is a special case of that question.
const section = (header, lines) =>
  lines.length > 0 ? [header, ...lines.map((line) => `    ${line}`)] : [];
const parametersOf = ({ parameters = '' }) =>
  parameters
    .split(', ')
    .filter(Boolean)
    .map((text) => text.split(/ +/));

/** Variables for a function's arguments, and the step that calls it. */
function callOf(entry, suffix = '') {
  const names = parametersOf(entry).map((words) => words.at(-1) + suffix);
  return {
    variables: parametersOf(entry).map(([type], i) => `${names[i]} : ${type}`),
    step: `call ${entry.name}(${names.join(', ')})`,
  };
}

class Writer {
  readonly statements = [];

  constructor(
    private readonly subject,
    private readonly dice,
  ) {}

  all = (part) => this.subject.features.flatMap((feature) => feature[part] ?? []);

  /** That the watched number is within its bound, wherever it exists. */
  bound({ spec, exists } = this.subject.cell) {
    const guards = [...this.all('premise'), exists].filter(Boolean);
    const claim = this.subject.cell.bound(spec);
    return guards.length > 0 ? `(${guards.join(' and ')}) implies ${claim}` : claim;
  }

  add(kind, label, lines, more = {}) {
    const { name } = this.subject;
    const question = `${name}.${more.question ?? label}`;
    const text = [`${kind} ${label} of ${name}`, ...lines].join('\n');
    this.statements.push({
      ...more,
      name: `${name}.${label}`,
      question,
      narrows: more.narrows && `${name}.${more.narrows}`,
      text,
    });
  }

  /** Also with the proved behaviours that could stand in for code. */
  protocol(kind, label, variables, lines, more = {}) {
    const head = (used) => [
      ...section('for all', [...this.all('accounts'), ...variables]),
      ...section('using', used),
    ];
    this.add(kind, label, [...head(this.all('using')), ...lines], more);
    if (this.all('shortcuts').length === 0) return;
    const shortened = [...head([...this.all('using'), ...this.all('shortcuts')]), ...lines];
    this.add(kind, `${label}-using`, shortened, { ...more, question: label });
  }

  invariant(label, claims, variables = []) {
    this.protocol('invariant', label, variables, [
      ...section('holds', claims),
      ...section('assuming', this.all('given')),
    ]);
  }

  property(label, variables, assumed, steps, more = {}) {
    const assumptions = [...this.all('given'), ...assumed].map((line) => `assume ${line}`);
    this.protocol('property', label, variables, section('steps', [...assumptions, ...steps]), more);
  }

  invariants() {
    const { cell, name } = this.subject;
    const { general } = cell;
    this.invariant('bounded', [this.bound(), ...this.all('holds')]);
    if (general)
      this.invariant('all-bounded', [this.bound(general), ...this.all('holds')], ['k : uint256']);
    for (const [i, claim] of this.all('invariants').entries()) this.invariant(`kept-${i}`, [claim]);
    const watched = general?.spec ?? cell.spec;
    // A hook takes no constant key.
    const canWatch = cell.key && !/\[\d+\]/.test(watched) && this.all('premise').length === 0;
    if (!canWatch || !(general || this.dice.oneIn(3))) return;
    const update = `worst := if ${cell.bound(watched)} then worst else 1`;
    this.statements.push({
      text: [`ghost worst of ${name}`, ...section(`on change ${watched}`, [update])].join('\n'),
    });
    this.invariant('never-out', ['worst == 0', ...this.all('holds')]);
  }

  properties() {
    const { cell } = this.subject;
    const functions = this.all('functions');
    const start = [cell.exists, this.bound(), ...this.all('holds')].filter(Boolean);
    const kept = `assert ${this.bound()}`;
    this.property('any-call', [], start, ['call any', kept]);
    for (const entry of functions.filter(({ narrowed }) => narrowed)) {
      const { variables, step } = callOf(entry);
      const claim = this.all('callsOut').length > 0 ? 'assert reentrySafe' : kept;
      this.property(`${entry.name}-in-general`, variables, start, [step, claim]);
      this.property(
        `${entry.name}-narrowed`,
        variables,
        [...start, entry.narrowed],
        [step, claim],
        {
          narrows: `${entry.name}-in-general`,
        },
      );
    }
    for (const feature of this.subject.features.filter((one) => one.functions?.length > 1)) {
      const calls = feature.functions.slice(-2).map((entry, i) => callOf(entry, `${i}`));
      const variables = calls.flatMap((call) => call.variables);
      this.property(`then-${feature.functions.at(-1).name}`, variables, start, [
        ...calls.map(({ step }) => step),
        kept,
      ]);
    }
    if (this.all('callsOut').length > 0)
      this.property('reentry', [], [], ['call any', 'assert reentrySafe']);
    for (const entry of this.subject.features
      .filter(({ mayDie }) => mayDie)
      .flatMap((feature) => feature.functions)) {
      const { variables, step } = callOf(entry);
      this.property(`survives-${entry.name}`, variables, [], [step, 'assert hasCode(ACCT_ID)']);
    }
  }

  /** Only where one feature alone has a part in the constructor, since a behaviour lists all that is written. */
  deployment() {
    const [lines, parameter] = [this.all('deployment'), this.all('parameter')];
    if (lines.length === 0 || this.all('setUp').length > 1) return;
    this.add('behaviour', 'deploy', [
      `interface constructor(${parameter.join(' ')})`,
      ...lines,
      ...section('iff', ['VCallValue == 0']),
    ]);
  }

  behaviours(entry) {
    const { cell } = this.subject;
    const face = `interface ${entry.name}(${parametersOf(entry)
      .map((words) => `${words[0]} ${words.at(-1)}`)
      .join(', ')})`;
    if (entry.alwaysFails) this.add('failure', entry.name, [face]);
    if (!entry.iff || !cell.key) return;
    const lines = [
      face,
      ...section('for all', entry.calls ? this.all('accounts') : []),
      ...section('storage', [
        `${cell.key} |-> Before => After`,
        ...(entry.writes ?? []).map((key) => `${key} |-> _ => _`),
      ]),
      ...(entry.section ?? []),
      ...section('such that', [cell.bound('After')]),
      ...section('iff', ['VCallValue == 0', ...entry.iff]),
      ...section(
        'if',
        [cell.exists, cell.bound('Before'), ...(entry.calls ? this.all('given') : [])].filter(
          Boolean,
        ),
      ),
    ];
    const question = entry.name;
    this.add('behaviour', question, lines);
    if (entry.calls)
      this.add('behaviour', `${question}-calls`, [...lines, ...section('calls', [entry.calls])], {
        question,
      });
    if (entry.loop)
      this.add(
        'behaviour',
        `${question}-loop`,
        [...lines, ...section(`loop ${entry.name}`, entry.loop)],
        {
          question,
          namesLocals: true,
        },
      );
    if (entry.narrowed)
      this.add('behaviour', `${question}-pinned`, [...lines, ...section('if', [entry.narrowed])], {
        narrows: question,
      });
  }
}

/** One without a `name` only serves others: a ghost, or a spec of a companion. */
export function statementsAbout(subject, dice) {
  const writer = new Writer(subject, dice);
  writer.statements.push(...writer.all('specs').map((lines) => ({ text: lines.join('\n') })));
  writer.invariants();
  writer.properties();
  writer.deployment();
  for (const entry of writer.all('functions')) writer.behaviours(entry);
  return writer.statements;
}
