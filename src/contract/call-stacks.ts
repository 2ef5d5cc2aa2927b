// Where in the source each step of a run is, and how the run came there.
import { getOrCompute } from '../base/maps.ts';
import { type Span, textOf } from '../base/span.ts';
import type { Code } from '../kernel/evm/index.ts';
import type { TracedMessage, TraceStep } from '../kernel/proof/index.ts';
import { declarationsIn, definitionOf, holdsCode, nameOf } from './ast.ts';
import type { CompiledSource, Contract } from './contract.ts';
import type { SourceFinder } from './source-finder.ts';
import { rangeOfNode, spanOfBytes, spanOfRange, widthOf } from './source-map.ts';

/** A function, a modifier, or a variable with its getter and its initial value. */
interface Routine {
  readonly name: string;
  readonly span: Span;
  /** Code that names a variable runs nothing of it, unless it is a constant. */
  readonly runsWhereNamed: boolean;
}

interface Site {
  readonly span: Span;
  /** Absent for a source without a Solidity AST. */
  readonly routine?: Routine;
}

/**
 * A place in the source, with the calls in progress that lead to it. The source map alone does not
 * tell these: the optimizer inlines calls, and it keeps one copy of equal blocks and maps that to
 * just one of the functions that share it. So a run seems to visit functions that it never entered.
 * A function therefore counts as entered only if its selector was sent, or if one that is running
 * names it.
 */
export interface CallStack extends Site {
  readonly caller?: CallStack;
}

const WORDS = /[\w$]+/g;
const FALLBACKS = ['fallback', 'receive'];

const routinesBySource = new WeakMap<CompiledSource, readonly Routine[]>();
const namersByRoutine = new WeakMap<Routine, readonly Routine[]>();
const wordsBySpan = new WeakMap<Span, ReadonlySet<string>>();

function routinesIn(source: CompiledSource): readonly Routine[] {
  return getOrCompute(routinesBySource, source, () => {
    const unit = source.ast();
    return (unit ? declarationsIn(unit) : []).filter(holdsCode).flatMap((node) => {
      const { start, length } = rangeOfNode(node);
      const span = spanOfBytes(source.file, start, start + length);
      const runsWhereNamed = node.nodeType !== 'VariableDeclaration' || node.constant === true;
      return span ? { name: nameOf(node), span, runsWhereNamed } : [];
    });
  });
}

function siteAt(span: Span, contract: Contract): Site {
  const source = [...contract.sources.values()].find(({ file }) => file === span.file);
  const isAround = ({ span: { start, end } }: Routine): boolean =>
    start <= span.start && span.end <= end;
  return { span, routine: source && routinesIn(source).find(isAround) };
}

const names = (span: Span, { name, runsWhereNamed }: Routine): boolean =>
  runsWhereNamed &&
  getOrCompute(wordsBySpan, span, () => new Set(textOf(span).match(WORDS))).has(name);

const namersOf = (routine: Routine, { sources }: Contract): readonly Routine[] =>
  getOrCompute(namersByRoutine, routine, () =>
    [...sources.values()].flatMap(routinesIn).filter(({ span }) => names(span, routine)),
  );

/**
 * Where a routine names its callee, for a call that has left no step of its own: in the statement
 * that was last running, or else next after it.
 */
function mentionOf({ name }: Routine, { span }: Routine, last = span): Span {
  const { file } = span;
  const statementStart = Math.max(span.start, file.text.lastIndexOf(';', last.start));
  const starts = [...textOf(span).matchAll(WORDS)]
    .filter(([word]) => word === name)
    .map(({ index }) => span.start + index);
  const start = starts.find((own) => own >= statementStart) ?? starts.at(-1)!;
  return { file, start, end: start + name.length };
}

/** From the innermost call outwards. */
export function* callsIn(stack: CallStack | undefined): Generator<CallStack> {
  for (let call = stack; call; call = call.caller) yield call;
}

/** Follows the steps of one message. */
class Follower {
  /** Where the message was last known to be. */
  current: CallStack | undefined;
  private readonly lastVisits = new Map<Routine, CallStack>();
  private readonly entryName: string | undefined;

  constructor(
    private readonly contract: Contract | undefined,
    private readonly selector: bigint | undefined,
    private readonly sender: CallStack | undefined,
  ) {
    const entry = contract?.abi.functions.find((known) => known.selector === selector);
    const node = entry && definitionOf(contract!, entry);
    const span = node && spanOfRange(contract!.sources, rangeOfNode(node));
    this.entryName = entry?.name;
    this.current = span ? { ...siteAt(span, contract!), caller: sender } : undefined;
  }

  private isEntry({ name }: Routine): boolean {
    if (this.entryName !== undefined) return name === this.entryName;
    const isCreation = this.selector === undefined;
    // The ABI of a library leaves out some of its functions.
    return isCreation || FALLBACKS.includes(name) || !this.current;
  }

  /** The calls in progress within this message. */
  private get running(): CallStack[] {
    const calls = [...callsIn(this.current)];
    return this.sender ? calls.slice(0, calls.indexOf(this.sender)) : calls;
  }

  private callerNaming(routine: Routine): CallStack | undefined {
    const { running } = this;
    const calling = running.find((call) => !widthOf(call.span) && names(call.span, routine));
    if (calling) return calling;
    const inlining = running.find((call) => call.routine && names(call.routine.span, routine));
    return inlining && { ...inlining, span: mentionOf(routine, inlining.routine!, inlining.span) };
  }

  /** A routine that begins with a call which is inlined has taken no step of its own by then. */
  private unseenCallerOf(routine: Routine): CallStack | undefined {
    for (const between of namersOf(routine, this.contract!)) {
      const caller = this.callerNaming(between);
      if (caller) return { routine: between, span: mentionOf(routine, between), caller };
    }
    return undefined;
  }

  /** Nothing if the routine cannot have been entered. */
  private callOf(routine: Routine): Pick<CallStack, 'caller'> | undefined {
    const resumed = this.running.find((call) => call.routine === routine);
    if (resumed) return resumed;
    const caller = this.callerNaming(routine);
    if (caller) return { caller };
    if (this.isEntry(routine)) return { caller: this.sender };
    const unseen = this.unseenCallerOf(routine);
    return unseen ? { caller: unseen } : this.lastVisits.get(routine);
  }

  /** Nothing for a site in a function that was not entered. */
  follow(site: Site): CallStack | undefined {
    const { routine } = site;
    if (!routine) return { ...site, caller: this.sender };
    const call = this.callOf(routine);
    if (!call) return undefined;
    this.current = { ...site, caller: call.caller };
    this.lastVisits.set(routine, this.current);
    return this.current;
  }
}

/**
 * One for each step that has a source; the dispatcher and the compiler's helpers have none. The
 * first step of a message stands for the function that it selects.
 */
export function callStacksOf(
  trace: readonly TraceStep[],
  sources: SourceFinder,
): (CallStack | undefined)[] {
  const sites = new Map<Code, Map<number, Site | undefined>>();
  const siteOf = ({ code, pc }: TraceStep): Site | undefined =>
    getOrCompute(
      getOrCompute(sites, code, () => new Map()),
      pc,
      () => {
        const span = sources.spanAt(code, pc);
        if (!span || widthOf(span) === 'contract') return undefined;
        return siteAt(span, sources.originOf(code)!.contract);
      },
    );
  const followers = new Map<TracedMessage, Follower>();
  return trace.map((step) => {
    const { message, code } = step;
    const start = (): Follower => {
      const sender = message.sender && followers.get(message.sender)?.current;
      return new Follower(sources.originOf(code)?.contract, message.selector, sender);
    };
    const follower = getOrCompute(followers, message, start);
    const site = siteOf(step);
    if (site) return follower.follow(site);
    return step.pc === 0 ? follower.current : undefined;
  });
}
