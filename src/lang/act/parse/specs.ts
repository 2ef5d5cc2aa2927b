import type {
  BehaviourSyntax,
  Condition,
  Declaration,
  EquivalenceSyntax,
  Expression,
  FunctionAssumption,
  GhostSyntax,
  InterfaceSyntax,
  InvariantSyntax,
  LoopSyntax,
  ParameterSyntax,
  PropertySyntax,
  ProtocolSections,
  Rewrite,
  Spec,
  SpecReference,
  StepSyntax,
  StorageBlock,
  SummarySyntax,
  TypeName,
} from '../syntax.ts';
import type { Header, Section } from './sections.ts';
import type { SpecSections } from './spec-sections.ts';
import * as errors from './errors.ts';

type Common = Pick<Spec, 'name' | 'contract' | 'span' | 'declarations'>;

const BEHAVIOUR_HEADERS: readonly Header[] = [
  'interface',
  'for all',
  'where',
  'storage',
  'creates storage',
  'balance',
  'iff',
  'iff in range',
  'if',
  'returns',
  'returnsRaw',
  'such that',
  'emits',
  'reverts',
  'calls',
  'gas',
  'fail_gas',
  'lemma',
  'stack',
  'pc',
  'loop',
  'decreases',
];
const ELEMENTARY_TYPE = /^(?:u?int\d*|bytes\d*|address|bool|string)$/;

const KINDS: Partial<Record<Header, (spec: SpecSections, common: Common) => Spec>> = {
  behaviour,
  failure: behaviour,
  invariant,
  property,
  equivalence,
  ghost,
  summary,
};

export const beginsSpec = (header: Header): boolean => header in KINDS;

export function buildSpec(spec: SpecSections): Spec {
  const { title } = spec;
  const names = spec.rest<Pick<Spec, 'name' | 'contract'>>(
    title,
    title.header === 'equivalence' ? 'PairTitle' : 'Title',
  );
  spec.refuseLines(title, title.body);
  const declarations = spec.gather<Declaration[]>('for all', 'Declarations').flat();
  return KINDS[title.header]!(spec, { ...names, span: title.span, declarations });
}

function behaviour(spec: SpecSections, common: Common): BehaviourSyntax {
  spec.allowOnly(BEHAVIOUR_HEADERS);
  const optional = <T>(header: Header, read: (section: Section) => T): T | undefined => {
    const section = spec.single(header);
    return section && read(section);
  };
  const one = <T>(header: Header, rule: string): T | undefined =>
    optional(header, (section) => spec.only<T>(section, rule));

  for (const [header, other] of [
    ['lemma', 'interface'],
    ['returnsRaw', 'returns'],
  ] as const) {
    const [section] = spec.all(header);
    if (section && spec.all(other).length > 0)
      throw errors.conflictingSections(section.span, header, other);
  }
  const lemma = spec.single('lemma');
  if (lemma) spec.refuseLines(lemma, spec.linesOf(lemma));
  else if (spec.all('interface').length === 0)
    throw errors.missingSection(common.span, spec.title.header, 'interface');

  const iff = spec.all('iff', 'iff in range');
  return {
    kind: spec.title.header as BehaviourSyntax['kind'],
    ...common,
    interface: one('interface', 'Interface'),
    storage: spec.all('storage', 'creates storage').map((section) => storageBlock(spec, section)),
    balances: spec.all('balance').map((section) => ({
      ...spec.only<Rewrite>(section, 'Rewrite', section.body),
      account: spec.account(section),
    })),
    iff: iff.length === 0 ? undefined : iff.flatMap((section) => conditions(spec, section)),
    assumptions: spec.gather('if', 'Expression'),
    definitions: spec.gather('where', 'Definition'),
    postconditions: spec.gather('such that', 'Expression'),
    returns: optional('returns', (section) => ({
      items: spec.items<Expression[]>(section, 'Items').flat(),
      span: section.span,
    })),
    returnsRaw: one('returnsRaw', 'Expression'),
    emits: optional('emits', (section) => ({
      events: spec.items<Expression>(section, 'Expression'),
      span: section.span,
    })),
    reverts: spec.gather('reverts', 'Revert'),
    calls: spec.gather<SpecReference[]>('calls', 'References').flat(),
    loops: spec.all('loop').map((section) => loop(spec, section)),
    gas: one('gas', 'Gas'),
    failGas: one('fail_gas', 'Expression'),
    stack: one('stack', 'Rewrite'),
    pc: one('pc', 'Rewrite'),
    measure: optional('decreases', (section) => ({
      items: spec.items<Expression>(section, 'Expression'),
      span: section.span,
    })),
  };
}

function storageBlock(spec: SpecSections, section: Section): StorageBlock {
  const creates = section.header === 'creates storage';
  const account = creates
    ? spec.rest<StorageBlock['account']>(section, 'Account')
    : spec.account(section);
  return { account, creates, entries: spec.body(section, 'StorageEntry'), span: section.span };
}

function loop(spec: SpecSections, section: Section): LoopSyntax {
  const lines = spec.body<Expression | NonNullable<LoopSyntax['measure']>>(section, 'LoopLine');
  const [measure, second] = lines.filter((line) => !('kind' in line)) as NonNullable<
    LoopSyntax['measure']
  >[];
  if (second) throw errors.repeatedSection(second.span, 'decreases', measure.span);
  const title = spec.rest<Pick<LoopSyntax, 'owner' | 'name' | 'position'>>(section, 'LoopTitle');
  return {
    ...title,
    invariant: lines.filter((line) => 'kind' in line),
    measure,
    span: section.span,
  };
}

function conditions(spec: SpecSections, section: Section): Condition[] {
  if (section.header === 'iff')
    return spec.items<Expression>(section, 'Expression').map((expression) => ({ expression }));
  const range = spec.rest<TypeName>(section, 'Type');
  return spec.body<Expression>(section, 'Expression').map((expression) => ({ expression, range }));
}

function required<T>(spec: SpecSections, header: Header, items: T[]): T[] {
  if (items.length > 0) return items;
  const [section] = spec.all(header);
  throw section
    ? errors.emptySection(section.span, header)
    : errors.missingSection(spec.title.span, spec.title.header, header);
}

function protocolSections(spec: SpecSections, common: Common): ProtocolSections {
  return {
    ...common,
    callees: spec.gather('callees', 'Callees'),
    definitions: spec.gather('where', 'Definition'),
    using: spec.gather<SpecReference[]>('using', 'References').flat(),
    loops: spec.all('loop').map((section) => loop(spec, section)),
  };
}

function invariant(spec: SpecSections, common: Common): InvariantSyntax {
  spec.allowOnly([
    'for all',
    'callees',
    'where',
    'holds',
    'using',
    'assuming',
    'during calls',
    'loop',
  ]);
  const assuming = spec.all('assuming');
  const hasWeakerForm = spec.all('during calls').length > 0;
  return {
    kind: 'invariant',
    ...protocolSections(spec, common),
    holds: required(spec, 'holds', spec.gather('holds', 'Expression')),
    assumptions: assuming
      .filter(({ rest }) => !rest.code)
      .flatMap((section) => spec.body<Expression>(section, 'Expression')),
    functionAssumptions: assuming
      .filter(({ rest }) => rest.code)
      .map((section) => functionAssumption(spec, section)),
    duringCalls: hasWeakerForm
      ? required(spec, 'during calls', spec.gather('during calls', 'Expression'))
      : undefined,
  };
}

function functionAssumption(spec: SpecSections, section: Section): FunctionAssumption {
  const { name, parameters } = spec.rest<Pick<InterfaceSyntax, 'name' | 'parameters'>>(
    section,
    'Signature',
  );
  if (section.body.length === 0) throw errors.emptySection(section.span, section.header);
  return {
    name,
    parameters: parameters.map(loneWordAsName),
    conditions: spec.body(section, 'Expression'),
    span: section.span,
  };
}

function loneWordAsName({ type, name }: ParameterSyntax): Partial<ParameterSyntax> {
  if (name || type.kind !== 'named' || ELEMENTARY_TYPE.test(type.name)) return { type, name };
  return { name: { name: type.name, span: type.span } };
}

function property(spec: SpecSections, common: Common): PropertySyntax {
  spec.allowOnly(['for all', 'callees', 'where', 'using', 'steps', 'loop']);
  const steps = spec.single('steps');
  return {
    kind: 'property',
    ...protocolSections(spec, common),
    steps: required(spec, 'steps', steps ? spec.items<StepSyntax>(steps, 'Step') : []),
  };
}

function equivalence(spec: SpecSections, common: Common): EquivalenceSyntax {
  spec.allowOnly(['interface', 'for all', 'if', 'using', 'where']);
  const called = spec.single('interface');
  return {
    kind: 'equivalence',
    ...(common as Common & Pick<EquivalenceSyntax, 'second'>),
    interface: called && spec.only(called, 'Interface'),
    assumptions: spec.gather('if', 'Expression'),
    using: spec.gather<SpecReference[]>('using', 'References').flat(),
    relations: spec.gather('where', 'Expression'),
  };
}

function ghost(spec: SpecSections, common: Common): GhostSyntax {
  spec.allowOnly(['for all', 'initially', 'on change']);
  const initially = spec.single('initially');
  const hooks = spec.all('on change').map((section) => {
    if (section.body.length === 0) throw errors.emptySection(section.span, section.header);
    return {
      place: spec.rest<Expression>(section, 'Expression'),
      updates: spec.body<SummarySyntax['updates'][number]>(section, 'Update'),
    };
  });
  return {
    kind: 'ghost',
    ...common,
    initially: initially && spec.only(initially, 'Expression'),
    hooks,
  };
}

function summary(spec: SpecSections, common: Common): SummarySyntax {
  spec.allowOnly(['interface', 'for all', 'iff', 'returns', 'such that', 'updates', 'trusted']);
  const [returns, trusted] = [spec.single('returns'), spec.single('trusted')];
  if (trusted) spec.refuseLines(trusted, spec.linesOf(trusted));
  return {
    kind: 'summary',
    ...common,
    interfaces: spec.gather('interface', 'Interface'),
    iff:
      spec.all('iff').length > 0
        ? required(spec, 'iff', spec.gather('iff', 'Expression'))
        : undefined,
    returns: returns && spec.items<Expression[]>(returns, 'Items').flat(),
    postconditions: spec.gather('such that', 'Expression'),
    updates: spec.gather('updates', 'Update'),
    isTrusted: trusted !== undefined,
  };
}
