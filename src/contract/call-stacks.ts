// Where in the source each step of a run is, and how the run came there.
import { getOrCompute } from '../base/maps.ts';
import { type Span, textOf } from '../base/span.ts';
import type { Code } from '../kernel/evm/index.ts';
import type { TracedMessage, TraceStep } from '../kernel/proof/index.ts';
import { declarationsIn, definitionOf, nameOf } from './ast.ts';
import type { AstNode, CompiledSource, Contract } from './contract.ts';
import type { SourceFinder } from './source-finder.ts';
import { rangeOfNode, spanOfBytes, spanOfRange, widthOf } from './source-map.ts';

/** A function or a modifier. */
interface Routine {
  readonly name: string;
  readonly span: Span;
}

interface Site {
  readonly span: Span;
  /** Absent for a variable's getter or its initial value, and for a source without an AST. */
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

/** They run without being named. */
const UNNAMED = ['constructor', 'fallback', 'receive'];

const routinesBySource = new WeakMap<CompiledSource, readonly Routine[]>();
const wordsBySpan = new WeakMap<Span, ReadonlySet<string>>();

const isRoutine = ({ nodeType }: AstNode): boolean =>
  nodeType === 'FunctionDefinition' || nodeType === 'ModifierDefinition';

function routinesIn(source: CompiledSource): readonly Routine[] {
  return getOrCompute(routinesBySource, source, () => {
    const unit = source.ast();
    return (unit ? declarationsIn(unit) : []).filter(isRoutine).flatMap((node) => {
      const { start, length } = rangeOfNode(node);
      const span = spanOfBytes(source.file, start, start + length);
      return span ? { name: nameOf(node), span } : [];
    });
  });
}

function siteAt(span: Span, contract: Contract): Site {
  const source = [...contract.sources.values()].find(({ file }) => file === span.file);
  const isAround = ({ span: { start, end } }: Routine): boolean =>
    start <= span.start && span.end <= end;
  return { span, routine: source && routinesIn(source).find(isAround) };
}

const names = (span: Span, { name }: Routine): boolean =>
  getOrCompute(wordsBySpan, span, () => new Set(textOf(span).match(/[\w$]+/g))).has(name);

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
    contract: Contract | undefined,
    { selector }: TracedMessage,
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
    return !this.current || UNNAMED.includes(name);
  }

  /** Nothing if the routine cannot have been entered. */
  private callOf(routine: Routine): Pick<CallStack, 'caller'> | undefined {
    const calls = [...callsIn(this.current)];
    const running = this.sender ? calls.slice(0, calls.indexOf(this.sender)) : calls;
    const resumed = running.find((call) => call.routine === routine);
    if (resumed) return resumed;
    const caller =
      running.find((call) => !widthOf(call.span) && names(call.span, routine)) ??
      running.find((call) => call.routine && names(call.routine.span, routine));
    if (caller) return { caller };
    return this.isEntry(routine) ? { caller: this.sender } : this.lastVisits.get(routine);
  }

  /** Nothing for a site in a function that was not entered. */
  follow(site: Site): CallStack | undefined {
    const { routine } = site;
    if (!routine) return { ...site, caller: this.current?.routine ? this.current : this.sender };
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
      return new Follower(sources.originOf(code)?.contract, message, sender);
    };
    const follower = getOrCompute(followers, message, start);
    const site = siteOf(step);
    if (site) return follower.follow(site);
    return step.pc === 0 ? follower.current : undefined;
  });
}
