// Gives names to what a draft's terms read and to the long terms that they share, and writes them
// with those names.
import type { ValueType } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { isTerm, rangeOf } from '../../contract/values.ts';
import { Bytes } from '../../kernel/evm/index.ts';
import {
  addAll,
  bitField,
  type Bool,
  hasOp,
  type Int,
  isBinder,
  isBool,
  isConstant,
  isNode,
  isUnknown,
  le,
  linear,
  lt,
  mod,
  mul,
  type Node,
  ownRange,
  sub,
  subterms,
  type Term,
  transformer,
  unknownsOf,
  variable,
  WORDS,
} from '../../kernel/term/index.ts';
import { isConstantName } from '../../lang/act/behaviour/outline.ts';
import type { SpecContext } from '../../lang/act/context.ts';
import { ENVIRONMENT } from '../../lang/act/state-names.ts';
import { namesOfState } from '../../lower/behaviour/counterexample.ts';
import type { Invocation } from '../../lower/behaviour/invocation.ts';
import { nameStorage } from '../../lower/storage-names.ts';
import { stateNames } from '../../spec/declared.ts';
import { SELF } from '../../spec/expression.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import { type Entries, type StateEntry, isText } from './entries.ts';
import { capitalised, freeName, nameForTerm, roleOf, singular } from './naming.ts';
import { written } from './notation.ts';
import { isTermPart, type Phrase } from './phrases.ts';

/** A term with more distinct parts than this, or nested deeper, says nothing to a reader. */
const MAX_NODES = 120;
const MAX_DEPTH = 24;
/**
 * In characters: a term that is longer gets a name if it is used twice, and a hash inside a hash
 * even if it is used once.
 */
const LONG_TERM = 32;

/** The name of the getter that reads a slot that has none in the layout. */
export type SlotNames = (slot: Int) => string | undefined;

/** A test of a slot's top variable is a test of the whole word, in which the others do not matter. */
function atMost(word: Int, limit: bigint): Bool {
  const { atoms, coefficients } = linear(word);
  const top = atoms.findIndex((atom, i) => {
    const unit = coefficients[i];
    const { lo, hi } = ownRange(sub(word, mul(unit, atom)));
    return unit > 1n && (limit + 1n) % unit === 0n && lo >= 0n && hi < unit;
  });
  return top < 0 ? le(word, limit) : lt(atoms[top], (limit + 1n) / coefficients[top]);
}

export class Wording {
  private readonly plain = new PlainPath();
  private readonly variables = new Map<StateEntry, Node>();
  private readonly entryOf = new Map<Term, StateEntry>();
  private readonly names = new Map<Term, string>();
  /** Hashes of whole arguments. */
  private readonly digests = new Map<Term, string>();
  private readonly taken: Set<string>;
  private readonly withVariables = transformer((node, image) =>
    node.op === 'le'
      ? atMost(image(node.args[0]) as Int, node.args[1] as bigint)
      : this.wordOf(node),
  );
  private readonly arrayReads: ReturnType<typeof nameStorage>;

  constructor(
    private readonly invocation: Invocation,
    private readonly context: SpecContext,
    private readonly entries: Entries,
    private readonly slotNames: SlotNames,
  ) {
    const {
      pre: { behaviour },
      args,
    } = invocation;
    this.taken = new Set([
      ...behaviour.entryPoint.inputs.map(({ name }) => name),
      ...stateNames(behaviour.contract),
    ]);
    this.arrayReads = namesOfState(behaviour, context);
    behaviour.entryPoint.inputs.forEach(
      ({ name }, i) =>
        args[i] instanceof Bytes && this.digests.set(args[i].hash(this.plain), `keccak(${name})`),
    );
  }

  private variableOf(entry: StateEntry): Node {
    if (!this.variables.has(entry)) {
      const { type } = entry.place;
      const created = variable(
        `#entry${this.variables.size}`,
        isValueType(type) ? rangeOf(type) : WORDS,
      );
      this.variables.set(entry, created);
      this.entryOf.set(created, entry);
    }
    return this.variables.get(entry)!;
  }

  /** A stored word as the sum of the variables that are packed in it. */
  private wordOf(node: Node): Term | undefined {
    const entries = this.digests.has(node) ? undefined : this.entries.readBy(node);
    if (!entries || entries.some((entry) => isText(entry) || !isConstant(entry.place.offset)))
      return node;
    if (entries.length === 0) return undefined;
    const fields = entries.map((entry) => ({
      entry,
      low: 8 * Number(entry.place.offset),
      bits: (entry.place.type as ValueType).bits,
    }));
    const end = Math.max(...fields.map(({ low, bits }) => low + bits));
    const parts = fields.map(({ entry, low, bits }) =>
      mul(mod(this.variableOf(entry), 1n << BigInt(bits)), 1n << BigInt(low)),
    );
    return addAll([
      ...parts,
      end < 256 ? mul(bitField(variable('#padding', WORDS), 0, 256 - end), 1n << BigInt(end)) : 0n,
    ]);
  }

  /** The term over the variables that stand for entries. */
  worded(term: Term): Term {
    return this.plain.simplify(this.withVariables(term));
  }

  private keysOf({ place }: StateEntry): Term[] {
    const keys = place.steps.flatMap((step) => (typeof step === 'string' ? [] : [step.key]));
    return keys.map((key) =>
      isTerm(key) ? key : key instanceof Bytes ? key.hash(this.plain) : variable('#key'),
    );
  }

  /** The nodes of a phrase, and those of the keys of the entries that it reads. */
  private nodesIn(phrases: readonly Phrase[]): Node[] {
    const roots = phrases
      .flat()
      .flatMap((part) =>
        typeof part === 'string'
          ? []
          : [isTermPart(part) ? this.worded(part) : this.variableOf(part)],
      );
    const nodes = subterms(roots, (node) => !this.digests.has(node));
    const keys = nodes.flatMap((node) =>
      this.entryOf.has(node) ? this.keysOf(this.entryOf.get(node)!) : [],
    );
    return keys.length === 0 ? nodes : [...new Set([...this.nodesIn([keys]), ...nodes])];
  }

  private isSayable(node: Node): boolean {
    const { inputs } = this.invocation.pre.behaviour.entryPoint;
    const { name } = node.symbol;
    const entry = this.entryOf.get(node);
    if (entry)
      return entry.place.steps.every(
        (step) =>
          typeof step === 'string' ||
          isTerm(step.key) ||
          this.digests.has((step.key as Bytes).hash(this.plain)),
      );
    if (
      this.digests.has(node) ||
      ENVIRONMENT.has(name) ||
      name === '#nonce' ||
      name === '#codeSize'
    )
      return true;
    if (!isUnknown(node))
      return (
        !isBinder(node) && (node.op !== 'apply' || /^(ecrecover|sha256_|ripemd160_)/.test(name))
      );
    const [root] = name.split(/[.[]/);
    return (
      root === SELF || (inputs.some((input) => input.name === root) && !/\.word$|\.\d/.test(name))
    );
  }

  canSay(phrase: Phrase): boolean {
    const nodes = this.nodesIn([phrase]);
    return (
      nodes.length <= MAX_NODES &&
      nodes.every((node) => node.depth <= MAX_DEPTH && this.isSayable(node))
    );
  }

  private claim(candidates: readonly string[]): string {
    const name = freeName(
      candidates,
      (other) =>
        this.taken.has(other) ||
        ENVIRONMENT.has(other) ||
        isConstantName(other, this.invocation.pre.behaviour.contract, this.context),
    );
    this.taken.add(name);
    return name;
  }

  /** From the shortest up: `Until`, `WhoUntil`, `RoomWhoUntil`, `RoomWhoSeatUntil`. */
  private candidatesFor(entry: StateEntry): string[] {
    const {
      space,
      isRaw,
      place: { slot, steps },
    } = entry;
    const keys =
      isRaw && space !== 'ether'
        ? subterms([this.worded(slot)]).filter(isUnknown)
        : this.keysOf(entry);
    const roles = keys.map((key) => roleOf(this.text([key]).replace(/^keccak\((\w+)\)$/, '$1')));
    if (space === 'ether') return [`${roles[0]}Ether`];
    const getter = isRaw ? this.slotNames(slot) : undefined;
    const words = isRaw
      ? [getter ? (keys.length > 0 ? singular : capitalised)(getter) : 'Slot']
      : steps.flatMap((step, i) =>
          typeof step === 'string'
            ? [typeof steps[i + 1] === 'object' ? singular(step) : capitalised(step)]
            : [],
        );
    const stem = words.slice(steps.at(-1) === '.length' ? -2 : -1).join('');
    const byRole = roles.length > 1 ? [roles.at(-1) + stem, roles[0] + stem] : [];
    return [
      stem,
      ...byRole,
      roles.join('') + stem,
      words.join(''),
      roles.join('') + words.join(''),
    ];
  }

  /**
   * Names the entries that the phrases read, and gives them. Those in a key come before the entry
   * that has the key.
   */
  nameEntries(phrases: readonly Phrase[]): StateEntry[] {
    const used = this.nodesIn(phrases).flatMap((node) => this.entryOf.get(node) ?? []);
    for (const entry of used) {
      const rivals = new Set(
        used
          .filter((other) => other !== entry)
          .flatMap((other) => this.candidatesFor(other).slice(0, -1)),
      );
      const candidates = this.candidatesFor(entry);
      this.names.set(
        this.variableOf(entry),
        this.claim([...candidates.filter((name) => !rivals.has(name)), ...candidates]),
      );
    }
    return used;
  }

  /**
   * The lines of `where`. `hints` are names for the values that are results or arguments of events.
   */
  nameLongTerms(
    phrases: readonly Phrase[],
    hints: ReadonlyMap<Term, string>,
  ): [name: string, text: string][] {
    const nodes = this.nodesIn(phrases);
    const preferred = new Map(
      [...hints].map(([term, name]) => [this.worded(term), capitalised(name)]),
    );
    const uses = new Map<Term, number>();
    const roots = phrases
      .flat()
      .filter(isTermPart)
      .map((term) => this.worded(term));
    for (const term of [...roots, ...nodes.flatMap(({ args }) => args)])
      uses.set(term, (uses.get(term) ?? 0) + 1);
    const isDigest = (node: Node): boolean =>
      node.op === 'keccak' || node.symbol.name === 'ecrecover';
    const hashed = new Set(
      nodes
        .filter(isDigest)
        .flatMap(({ args }) => args.flatMap((word) => linear(word as Int).atoms)),
    );
    const isFieldOfHash = (node: Node): boolean =>
      (node.op === 'div' || node.op === 'mod') &&
      hashed.has(node) &&
      unknownsOf(node).length > 0 &&
      isConstant(node.args[1]);
    return nodes.flatMap((node): [string, string][] => {
      const isWanted =
        uses.get(node)! > 1 || (isDigest(node) && (hashed.has(node) || node.op === 'apply'));
      if (!isWanted || isBool(node) || isUnknown(node) || isFieldOfHash(node)) return [];
      const text = this.written(node);
      if (/^\w+ [+-] \w+$/.test(text)) return [];
      if (text.length <= (preferred.has(node) ? LONG_TERM / 2 : LONG_TERM) && node.op !== 'apply')
        return [];
      this.names.set(node, this.claim([preferred.get(node) ?? '', nameForTerm(node, text)]));
      return [[this.names.get(node)!, text]];
    });
  }

  /** An identifier for an address, with the text that it stands for if it is new. */
  accountFor(address: Int): { name: string; value?: string } {
    const text = this.text([address]);
    if (
      /^[A-Za-z_$][\w$]*$/.test(text) &&
      !stateNames(this.invocation.pre.behaviour.contract).some(
        (name) => name === text && !this.isArgument(name),
      )
    )
      return { name: text };
    const name = this.claim(['Payee']);
    if (isNode(address)) this.names.set(this.worded(address), name);
    return { name, value: text };
  }

  private isArgument(name: string): boolean {
    return this.invocation.pre.behaviour.entryPoint.inputs.some((input) => input.name === name);
  }

  private written(term: Term): string {
    return written(term, {
      nameOf: (node, text) => {
        const immutable =
          node.op === 'variable' && node.symbol.name.startsWith(`${SELF}.`)
            ? node.symbol.name.slice(SELF.length + 1)
            : undefined;
        if (immutable !== undefined && !this.isArgument(immutable)) return immutable;
        return this.names.get(node) ?? this.digests.get(node) ?? this.arrayReads(node, text);
      },
      contract: this.invocation.pre.behaviour.contract,
      isFlag: (part) =>
        (hasOp(part, 'variable') || hasOp(part, 'apply')) &&
        part.range.lo === 0n &&
        part.range.hi === 1n,
    });
  }

  text(phrase: Phrase): string {
    return phrase
      .map((part) =>
        typeof part === 'string'
          ? part
          : this.written(isTermPart(part) ? this.worded(part) : this.variableOf(part)),
      )
      .join('');
  }

  keyText(entry: StateEntry): string {
    const {
      space,
      isRaw,
      place: { slot, steps },
    } = entry;
    if (isRaw) {
      const text = this.text([slot]);
      return space === 'transient'
        ? `transient(${text})`
        : /^(\d|keccak\(.*\)$)/.test(text)
          ? text
          : `slot(${text})`;
    }
    const keyText = (key: unknown): string =>
      key instanceof Bytes
        ? this.digests.get(key.hash(this.plain))!.slice('keccak('.length, -1)
        : this.text([key as Term]);
    return steps
      .map((step) => (typeof step === 'string' ? step : `[${keyText(step.key)}]`))
      .join('');
  }

  keyPhrase(entry: StateEntry): Phrase {
    return this.keysOf(entry);
  }
}
