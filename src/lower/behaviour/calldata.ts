// The data of a behaviour's call. A call that succeeds must meet the behaviour however its
// arguments are encoded, and a well-formed one, with any bytes after it, must succeed where the
// behaviour says so.
import {
  boundedLength,
  encode,
  Label,
  labelledValue,
  LENGTHS,
  selectsNoFunction,
  staticWords,
  tupleOf,
  tupleType,
  unknownCalldata,
} from '../../contract/abi-encoding.ts';
import { layoutOf } from '../../contract/abi-layout.ts';
import { anyEncoding, type Encoding, encodingUnknownsIn } from '../../contract/any-encoding.ts';
import { formatValue, type Value } from '../../contract/values.ts';
import {
  Bytes,
  NARROWING,
  type Path,
  PROVED,
  STANDING,
  STATED,
  unknownSource,
} from '../../kernel/evm/index.ts';
import type { ClaimPath } from '../../kernel/proof/index.ts';
import {
  all,
  type Bool,
  conjuncts,
  flag,
  gt,
  inRange,
  type Int,
  le,
  not,
  sub,
  unsignedRange,
  variable,
  WORDS,
} from '../../kernel/term/index.ts';
import type { LinkedBehaviour } from './linked.ts';

/**
 * A proof covers `all` encodings. A search for a counterexample tries `samples`, which are real and
 * so can be replayed.
 */
export type Encodings = 'all' | 'samples' | 'canonical';

const LONGEST_TAIL = 1_250_000_000n;
/** Each byte of data costs gas, and gas is below 2^64. */
export const DATA_SIZES = unsignedRange(64);
const [SAMPLE_GAP, SAMPLE_TAIL] = [128n, 128n];

export const anyData = (name: string): Bytes =>
  Bytes.window(new Label(name).contents(), 0n, variable(`${name}.length`, DATA_SIZES));

/** Other entry points decode nothing. */
export const hasManyEncodings = ({
  entryPoint: { kind },
  circumstances,
}: LinkedBehaviour): boolean =>
  circumstances.calldata === 'any encoding' && (kind === 'function' || kind === 'constructor');

export function argumentsOf(
  behaviour: LinkedBehaviour,

  encodings: Encodings,
  path: Path,
): Value[] {
  const { kind, inputs } = behaviour.entryPoint;
  if (kind !== 'fallback') {
    // Old decoders take any word for a length, whether or not that much data follows.
    const lengths = encodings === 'all' && hasManyEncodings(behaviour) ? WORDS : LENGTHS;
    return inputs.map(({ name, type }) => labelledValue(type, new Label(name), lengths));
  }
  const { abi } = behaviour.contract;
  const data = unknownCalldata(inputs[0]?.name ?? '#calldata', path);
  path.assume(selectsNoFunction(abi, data, path), STATED);
  if (abi.hasReceive) path.assume(gt(data.length, 0n), STATED);
  return [data];
}

const junk = (name: string, length: Int): Bytes =>
  Bytes.window(unknownSource(`#calldata.${name}`), 0n, length);

/**
 * Unused bits and padding hold anything, and so does the gap before each value that an offset leads
 * to.
 */
function untidyEncoding(
  { entryPoint }: LinkedBehaviour,
  selector: Bytes,
  gap: bigint,
  path: Path,
): Bytes {
  const start = selector.length as bigint;
  const style = {
    start,
    lengths: LENGTHS,
    gap,
    offsetOf: (_: Label, inRow: Int) => inRow,
    countOf: boundedLength,
  };
  const parts = layoutOf(entryPoint.inputs, style, path).regions.flatMap(
    ({ length, body, bodySize }, i) => [
      i === 0 ? selector : junk(`gap${i}`, gap),
      length === undefined ? Bytes.empty : Bytes.ofInt(length),
      Bytes.window(body, 0n, bodySize),
    ],
  );
  return Bytes.concat(...parts);
}

/** Zeros at the end are left off, which a decoder that does not check the size cannot tell. */
function shortened(canonical: Bytes, selector: Bytes, path: Path): Bytes {
  const missing = path.decide(flag('#calldata lacks a word')) ? 32n : 1n;
  const size = sub(canonical.length, missing);
  path.assume(le(selector.length, size), NARROWING);
  path.assume(canonical.slice(size, missing, path).equals(Bytes.zeros(missing), path), NARROWING);
  return canonical.slice(0n, size, path);
}

/** The canonical encoding, and then one of each kind that differs from it. */
function sampleEncoding(
  behaviour: LinkedBehaviour,
  selector: Bytes,
  canonical: Bytes,
  path: ClaimPath,
): Encoding {
  path.assume(inRange(canonical.length, LENGTHS), NARROWING);
  const isChosen = (kind: string): boolean => path.decide(flag(`#calldata is ${kind}`));
  if (isChosen('canonical')) return { data: canonical, isWellFormed: true };
  const shown = (data: Bytes, isWellFormed: Bool): Encoding => {
    const name = behaviour.entryPoint.kind === 'constructor' ? 'encoded arguments' : 'calldata';
    path.narrate(
      ({ state }) => void state.push({ name, value: formatValue(data, undefined, path) }),
    );
    return { data, isWellFormed };
  };
  if (isChosen('long'))
    return shown(
      Bytes.concat(
        canonical,
        junk('tail', variable('#calldata.tail.length', { lo: 1n, hi: SAMPLE_TAIL })),
      ),
      true,
    );
  if (isChosen('short')) return shown(shortened(canonical, selector, path), false);
  return shown(
    untidyEncoding(behaviour, selector, isChosen('dirty') ? 0n : SAMPLE_GAP, path),
    false,
  );
}

/** The calldata, or what follows the creation code. It may split the path. */
export function encodingOf(
  behaviour: LinkedBehaviour,

  args: readonly Value[],
  encodings: Encodings,
  path: ClaimPath,
): Encoding {
  const { kind, inputs, abi } = behaviour.entryPoint;
  const only = (data: Bytes): Encoding => {
    path.assume(inRange(data.length, LENGTHS), STANDING.calldata);
    return { data, isWellFormed: true };
  };
  if (kind === 'fragment') return { data: anyData('#calldata'), isWellFormed: true };
  if (kind === 'receive') return only(Bytes.empty);
  if (kind === 'fallback') return only(args[0] as Bytes);
  const selector = abi ? Bytes.ofInt(abi.selector, 4) : Bytes.empty;
  const canonical = (): Bytes =>
    Bytes.concat(selector, encode(tupleType(inputs), tupleOf(args), path, boundedLength));
  if (behaviour.circumstances.calldata === 'canonical, with any tail')
    return only(
      Bytes.concat(
        canonical(),
        Bytes.window(unknownSource('CD'), 0n, variable('CD.length', { lo: 0n, hi: LONGEST_TAIL })),
      ),
    );
  if (encodings === 'canonical' || !hasManyEncodings(behaviour)) return only(canonical());
  if (encodings === 'samples') return sampleEncoding(behaviour, selector, canonical(), path);
  // An instance of all encodings need not be real, so a replay runs the canonical one of the same
  // arguments.
  if (path.isReplay) return only(canonical());
  const sizeMatters = kind === 'constructor' || staticWords(tupleType(inputs)) === undefined;
  if (sizeMatters) path.relyOn(STANDING.calldata);
  return anyEncoding(selector, inputs, sizeMatters ? LENGTHS : DATA_SIZES, boundedLength, path);
}

/** Leaves the calls of which a behaviour says when and how they fail. */
export function keepWellFormed({ data, isWellFormed }: Encoding, path: ClaimPath): void {
  // Facts about parts of the encoding that no branch has depended on would only slow the solver.
  const seen = new Set(encodingUnknownsIn(path.cases));
  const matters = (part: Bool): boolean => {
    const unknowns = encodingUnknownsIn([part]);
    return unknowns.length === 0 || unknowns.some((name) => seen.has(name));
  };
  path.assume(all(conjuncts(isWellFormed).filter(matters)), PROVED.case);
  if (path.holds(not(inRange(data.length, LENGTHS)))) path.assume(false, STANDING.calldata);
}
