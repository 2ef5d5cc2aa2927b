// Calls to unknown code. The run that makes one first gets any answer, and the other gets the same.
import { ADDRESS, formatValue } from '../../contract/values.ts';
import {
  asked,
  type Call,
  codeSizeAt,
  type Effect,
  type Extension,
  findAccount,
  type Machine,
  type Path,
  PROVED,
  type Return,
  Stuck,
  type World,
} from '../../kernel/evm/index.ts';
import {
  and,
  type Bool,
  eq,
  indicator,
  type Int,
  isConstant,
  min,
  ne,
  not,
} from '../../kernel/term/index.ts';
import { forBoth, inOrder, type Pair, type Side } from '../../spec/equivalence.ts';
import { grant, isReplay } from '../protocol/logic.ts';
import { SPACES } from './linked.ts';
import { during, isShown, type Likeness, listsAlike } from './likeness.ts';
import type { Relation } from './relation.ts';

interface Outgoing {
  readonly call: Call;
  readonly before: World;
  /** Absent until it has returned. */
  readonly end?: { readonly answer: Return; readonly world: World };
  /** Set if it got the other's answer: because the calls were `shown` alike, or are `presumed` to be. */
  readonly likeness?: 'shown' | 'presumed';
}

const NOTE = 'outgoing calls';
/** A callee with more gas than this has been passed all that there is. */
const AMPLE = 1n << 32n;

const SAME_ANSWERS = asked(
  'equivalence',
  'Where an equivalence covers only some calls or states, code that calls back keeps to those.',
);

export const outgoingOf = ({ notes }: Machine): readonly Outgoing[] =>
  (notes.get(NOTE) as Outgoing[] | undefined) ?? [];

export const withoutOutgoing = ({ notes }: Machine): Machine['notes'] => notes.delete(NOTE);

function gasOf({ gas }: Call, path: Path): Int {
  if (!isReplay(path)) return typeof gas === 'string' ? -1n : gas;
  return min(gas as Int, AMPLE);
}

const sameCall = (a: Call, b: Call, path: Path): Bool =>
  and(
    ...(['codeAddress', 'address', 'caller', 'value'] as const).map((part) => eq(a[part], b[part])),
    a.paysValue === b.paysValue,
    eq(indicator(a.isStatic), indicator(b.isStatic)),
    eq(gasOf(a, path), gasOf(b, path)),
  );

function describeCall(call: Call, path: Path): string {
  const [value, gas] = [call.value, gasOf(call, path)].map((term) => path.simplify(term) as bigint);
  const kind =
    call.address === call.codeAddress
      ? path.holds(call.isStatic)
        ? 'a static call'
        : 'a call'
      : 'a delegated call';
  return [
    `${kind} of ${formatValue(call.codeAddress, ADDRESS, path)} with ${formatValue(call.data, undefined, path)}`,
    ...(value > 0n ? [`${value} wei`] : []),
    ...(gas < AMPLE ? [`${gas} gas`] : []),
  ].join(', ');
}

function callsAlike(calls: Pair<Outgoing | undefined>, relation: Relation, path: Path): Likeness[] {
  const messages = listsAlike(
    forBoth((side) => (calls[side] ? [calls[side].call] : [])),
    'both make the same calls',
    (a, b) => sameCall(a, b, path),
    (call) => describeCall(call, path),
    ({ data }) => data,
  );
  if (!calls[0] || !calls[1]) return messages;
  const worlds = [calls[0].before, calls[1].before] as const;
  const logs = path.holds(calls[0].call.isStatic) ? [] : relation.logsAlike(worlds, path);
  const states = [...relation.statesAlike(worlds, path), ...logs];
  return [...messages, ...during('when they call other code', states)];
}

/**
 * What is yet to be shown of the calls so far, a call at a time. Runs that fail leave no trace of
 * their calls, which then need be alike only where that was presumed.
 */
export function* outgoingAlike(
  machines: Pair<Machine>,
  haveFailed: boolean,
  relation: Relation,
  path: Path,
): Generator<Likeness> {
  const lists = forBoth((side) => outgoingOf(machines[side]));
  for (let i = 0; lists.some(({ length }) => i < length); i++) {
    const calls = forBoth((side) => lists[side].at(i));
    const likeness = calls[0]?.likeness ?? calls[1]?.likeness;
    if (likeness === 'presumed' || (!likeness && !haveFailed))
      yield* callsAlike(calls, relation, path);
  }
}

function leavesKnownCode({ codeAddress }: Call, machine: Machine, relation: Relation): Bool {
  const { world, path, semantics, frame } = machine;
  const last = outgoingOf(machine).at(-1);
  if (!frame || (last && !last.end)) return false;
  const index = findAccount(world, codeAddress, path);
  if (index >= 0)
    return !relation.isKnown(world.accounts[index], index) && !world.accounts[index].code.isEmpty;
  if (path.decide(not(semantics.isPrecompile(codeAddress))))
    return ne(codeSizeAt(world, codeAddress, path), 0n);
  // A precompile that the code names is a way to compute, which the other may do without.
  return !isConstant(path.simplify(codeAddress));
}

/** The world of one side after the call that the other has made already. */
function following(
  side: Side,
  { before, end }: Outgoing,
  machine: Machine,
  relation: Relation,
): World {
  const { world: after } = end!;
  const { world, path, openValues } = machine;
  const own = { ...world.accounts[0] };
  const changed = SPACES.filter((space) => after.accounts[0][space] !== before.accounts[0][space]);
  for (const space of changed)
    own[space] = relation.mirror(side, space, after.accounts[0][space], ` ${openValues}`);
  const logs = after.logs === before.logs ? world.logs : after.logs;
  const followed = { ...after, accounts: after.accounts.with(0, own), logs };
  if (relation.equivalence.isNarrowed) path.relyOn(SAME_ANSWERS);
  if (changed.length === 0) return followed;
  const [earlier, later] = [inOrder(side, world, before), inOrder(side, followed, after)];
  relation.assumeLines(later, path, PROVED.induction);
  for (const { holds } of relation.outlastsTransaction(earlier, later, path))
    grant(holds, path, PROVED.induction);
  return followed;
}

/**
 * The rules for one side's run. Calls that come back into the contract are calls like any other,
 * so by induction on their depth they end alike and leave matching states. `other` is the other
 * run as far as it has come. In a replay real code answers, and the calls are only noted.
 */
export function outgoingRules(side: Side, other: Machine, relation: Relation): Extension {
  const hasOtherFailed = !other.frame && other.outcome?.status !== 'success';
  const likenessTo = (theirs: Outgoing, own: Outgoing, machine: Machine): Outgoing['likeness'] => {
    const { path } = machine;
    if (own.call.address !== own.call.codeAddress && !relation.isBySlot)
      throw new Stuck('unknown code runs on the storage, whose layouts differ');
    if (!hasOtherFailed) return 'presumed';
    const wereAlike = outgoingOf(machine).every(
      ({ likeness }, i) => likeness ?? outgoingOf(other)[i]?.likeness,
    );
    const calls = inOrder(side, own, theirs);
    const isAlike = (likeness: Likeness): boolean => isShown(likeness, path);
    return wereAlike && callsAlike(calls, relation, path).every(isAlike) ? 'shown' : undefined;
  };
  const sending = (call: Call, machine: Machine): Effect => {
    const { world: before, path, notes } = machine;
    const earlier = outgoingOf(machine);
    const theirs = isReplay(path) ? undefined : outgoingOf(other).at(earlier.length);
    const likeness = theirs?.end && likenessTo(theirs, { call, before }, machine);
    const noted = notes.set(NOTE, [...earlier, { call, before, likeness }]);
    if (!likeness) return { notes: noted, next: call };
    const world = following(side, theirs, machine, relation);
    return { notes: noted, world, next: { ...theirs.end.answer, message: call }, opensValue: true };
  };
  return {
    call: [
      {
        name: 'call.outgoing',
        when: (call, machine) => leavesKnownCode(call, machine, relation),
        effect: sending,
      },
    ],
    return: [
      {
        name: 'return.outgoing',
        when({ message }, machine) {
          const last = outgoingOf(machine).at(-1);
          return last?.call === message && !last.end;
        },
        effect(answer, machine) {
          const calls = outgoingOf(machine);
          const ended = { ...calls.at(-1)!, end: { answer, world: machine.world } };
          return { notes: machine.notes.set(NOTE, calls.with(-1, ended)), next: answer };
        },
      },
    ],
  };
}
