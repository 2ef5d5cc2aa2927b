import { host } from '#host';
import { cacheKey } from '../../../base/cache.ts';
import type { Z3Instance } from '../../../base/host.ts';
import { COST, spend, type WorkScope, workScope } from '../../../base/work.ts';

/**
 * An SMT-LIB problem, and the integer or bit-vector expressions whose values are wanted if it has a
 * solution.
 */
export interface Z3Query {
  readonly assertions: string;
  readonly wanted: readonly string[];
  /** Z3's own count of work, which unlike time does not depend on the machine. */
  readonly resourceLimit: number;
  /**
   * A tactic solves the problem afresh; without one the incremental core does, which starts much
   * faster.
   */
  readonly tactic?: string;
  readonly seed?: number;
}

export type Z3Answer =
  | { readonly kind: 'unsat' }
  | { readonly kind: 'sat'; readonly values: readonly bigint[] }
  | { readonly kind: 'unknown'; readonly reason: string };

/** The last token of each `(expression value)` pair: `5`, `(- 5)`, `#x05` or `#b101`. */
const VALUE = /^ ?\(?\(\S+\s+(?:\(-\s+(\d+)\)|(\d+)|#([xb][0-9a-f]+))\)/gm;

/** Where its incremental core gives up, Z3 would go on to tactics that it switches by the clock. */
const NO_FALLBACK = '(set-option :combined_solver.solver2_unknown 0)';

const RESOURCE_COUNT = /\(:rlimit (\d+)\)\n$/;

function readAnswer(output: string, wanted: number): Z3Answer {
  // After an error Z3 drops the assertion and answers anyway, so nothing that follows one can be
  // believed.
  if (output.includes('(error'))
    return {
      kind: 'unknown',
      reason: `Z3 reported ${output.slice(output.indexOf('(error')).split('\n')[0]}`,
    };
  if (output === 'unsat\n') return { kind: 'unsat' };
  if (!output.startsWith('sat\n')) return { kind: 'unknown', reason: 'Z3 could not decide it' };
  const values = [...output.matchAll(VALUE)].map(([, negative, natural, bits]) =>
    negative ? -BigInt(negative) : BigInt(natural ?? `0${bits}`),
  );
  return values.length === wanted
    ? { kind: 'sat', values }
    : { kind: 'unknown', reason: 'Z3 gave a model that is not made of integers' };
}

const crashReason = (message: string): string =>
  message.includes('(OOM)') ? 'Z3 ran out of memory' : `Z3 stopped: ${message}`;

/**
 * A run of queries in one context. What Z3 answers, and with how much work, depends on all that the
 * context was asked before, even after `(reset)`. So each proof starts a new one, and what proofs
 * share has its own, since any of them may be the first to ask for it.
 */
class Session {
  needsNewContext = true;
  /** Z3's own count of work in the context. */
  resourcesUsed = 0;
  /** Paths that differ only in what a slice leaves out ask the same again. */
  readonly answers = new Map<string, Z3Answer>();

  constructor(readonly scope: WorkScope) {}
}

/**
 * One Z3 instance, started on first use and again after it had to be stopped. Calls block until it
 * answers.
 */
export class Z3 {
  private running?: Z3Instance;
  /** By the depth of their scope. */
  private readonly sessions = new Map<number, Session>();
  /** Counts the queries that were lost to the clock or to a crash, which another try may decide. */
  lostQueries = 0;

  private session(): Session {
    const scope = workScope();
    if (this.sessions.get(scope.depth)?.scope !== scope)
      this.sessions.set(scope.depth, new Session(scope));
    return this.sessions.get(scope.depth)!;
  }

  stop(): void {
    this.running?.stop();
    this.running = undefined;
    for (const session of this.sessions.values()) session.needsNewContext = true;
  }

  /** Makes later answers independent of earlier queries. */
  forget(): void {
    this.sessions.delete(workScope().depth);
  }

  /**
   * Give it all the time that the result has left. Z3 does not count all of its work, but to stop it
   * sooner and try another way would let the machine's speed choose the proof.
   */
  solve(query: Z3Query, milliseconds: number): Z3Answer {
    const { assertions, wanted, resourceLimit, tactic, seed } = query;
    const key = cacheKey(assertions, JSON.stringify([wanted, resourceLimit, tactic, seed]));
    const { lostQueries } = this;
    const session = this.session();
    spend(assertions.length * COST.z3Character);
    const answer = session.answers.get(key) ?? this.ask(query, session, milliseconds);
    if (this.lostQueries === lostQueries) session.answers.set(key, answer);
    return answer;
  }

  private ask(
    { assertions, wanted, resourceLimit, tactic, seed = 0 }: Z3Query,
    session: Session,
    milliseconds: number,
  ): Z3Answer {
    const instance = (this.running ??= host.startZ3());
    if (session.needsNewContext) session.resourcesUsed = 0;
    const options = `${NO_FALLBACK}(set-option :smt.random_seed ${seed})(set-option :rlimit ${resourceLimit})`;
    const request = {
      slot: session.scope.depth,
      isFresh: session.needsNewContext,
      check: `(push)\n${assertions}\n${options}${tactic ? `(check-sat-using ${tactic})` : '(check-sat)'}(set-option :rlimit 0)`,
      onSat: wanted.length > 0 ? `(get-value (${wanted.join(' ')}))` : '',
      cleanUp: '(pop)(get-info :rlimit)',
    };
    const reply = instance.run(request, milliseconds);
    if (reply && 'output' in reply) {
      session.needsNewContext = reply.output.includes('(error');
      const [report = '', count = session.resourcesUsed] = RESOURCE_COUNT.exec(reply.output) ?? [];
      spend(Math.max(0, Number(count) - session.resourcesUsed) * COST.z3Resource);
      session.resourcesUsed = Number(count);
      return readAnswer(reply.output.replace(report, ''), wanted.length);
    }
    this.stop();
    this.lostQueries++;
    spend(resourceLimit * COST.z3Resource);
    return {
      kind: 'unknown',
      reason: reply ? crashReason(reply.crash) : 'Z3 did not answer in time',
    };
  }
}

/** The instance that all proofs on this thread share. */
export const z3 = new Z3();
