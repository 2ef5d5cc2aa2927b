// Evaluates Act expressions in a concrete state. It shares the parser with kact, and none of the lowering.
import { assume, Unsupported } from '../outcomes.ts';
import { decode, encodeCall, isBytes, tupleType, typeNamed } from './abi.ts';
import { constantNamed, FUNCTIONS, OPERATORS, truth } from './operators.ts';
import { isLocation, Place, variableOf, WHOLE_WORD } from './places.ts';

const MAX_RANGE = 300n;

export const textOf = ({ span }) => span.file.text.slice(span.start, span.end).replace(/\s+/g, ' ');

/** Whether any node of a piece of syntax passes the test. */
export function contains(node, test) {
  if (typeof node !== 'object' || node === null) return false;
  return (
    test(node) ||
    Object.entries(node).some(([key, child]) => key !== 'span' && contains(child, test))
  );
}

export const mentions = (node, ...names) =>
  contains(node, ({ kind, name }) => kind === 'name' && names.includes(name));

/** The `where` lines as names. Each is read anew in the state where it is used. */
export const definitionsOf = ({ definitions }) =>
  Object.fromEntries(
    definitions.map(({ variable, value }) => [variable.name, (scope) => scope.locate(value)]),
  );

export class Scope {
  /**
   * A name stands for a value, or for a function from the scope to one. `moment` is a state with its environment; without it
   * the scope follows the chain.
   */
  constructor(
    private readonly world,
    readonly address: bigint,
    readonly names = {},
    private readonly moment?,
  ) {}

  with = (names) => new Scope(this.world, this.address, { ...this.names, ...names }, this.moment);
  at = (moment) => new Scope(this.world, this.address, this.names, moment);

  get state() {
    return (this.moment ?? this.world.chain).state;
  }

  get environment() {
    return (this.moment ?? this.world.chain).environment;
  }

  async holds(expression) {
    return (await this.value(expression)) !== 0n;
  }

  async value(expression) {
    return this.read(await this.locate(expression));
  }

  async values(expressions) {
    const values = [];
    for (const expression of expressions) values.push(await this.value(expression));
    return values;
  }

  /** Whether a name means something here, so that it is not a new one. */
  knows = (name) =>
    Object.hasOwn(this.names, name) || name in this.environment || this.global(name) !== undefined;

  /** Like `value`, but a variable of the contract is left as its location. */
  async locate(expression) {
    switch (expression.kind) {
      case 'number':
        return expression.value;
      case 'boolean':
        return truth(expression.value);
      case 'string':
        return Buffer.from(expression.bytes);
      case 'name':
        return this.named(expression.name);
      case 'member':
        return this.member(await this.locate(expression.object), expression.member.name);
      case 'index':
        return this.index(await this.locate(expression.object), await this.value(expression.index));
      case 'call':
        return this.call(expression);
      case 'unary': {
        const operand = await this.value(expression.operand);
        if (expression.operator === '~') throw new Unsupported('the operator ~');
        return expression.operator === 'not' ? truth(operand === 0n) : -operand;
      }
      case 'binary':
        return this.binary(expression);
      case 'conditional':
        return this.value(
          (await this.holds(expression.condition)) ? expression.ifTrue : expression.ifFalse,
        );
      case 'quantifier':
        return this.quantified(expression);
      case 'tuple':
      case 'array':
        return this.values(expression.items);
      default:
        throw new Unsupported(`an expression of the kind ${expression.kind}`);
    }
  }

  /** This scope, once for each value of the binders. A type ranges over the keys that the run has touched, and a few more. */
  async instances(binders) {
    let scopes: Scope[] = [this];
    for (const { variable, type, below } of binders) {
      const wider = [];
      for (const scope of scopes) {
        const range = below ? await scope.rangeBelow(below) : this.world.keysOf(typeNamed(type));
        wider.push(...range.map((value) => scope.with({ [variable.name]: value })));
      }
      scopes = wider;
    }
    return scopes;
  }

  read(found) {
    if (!isLocation(found)) return found;
    if (found instanceof Place) this.world.dictionary.noteSlot(found.slot);
    return found.read(this.state);
  }

  async rangeBelow(limit) {
    const count = await this.value(limit);
    assume(count <= MAX_RANGE, 'a range is too long');
    return Array.from({ length: Number(count) }, (_, i) => BigInt(i));
  }

  private global = (name) => (name === 'ACCT_ID' ? this.address : constantNamed(name));

  private named(name) {
    if (Object.hasOwn(this.names, name)) {
      const meaning = this.names[name];
      return typeof meaning === 'function' ? meaning(this) : meaning;
    }
    return this.environment[name] ?? this.global(name) ?? this.variable(this.address, name);
  }

  private variable(address, name) {
    const contract = this.world.contractAt(address);
    const transient = contract.transientStorage?.find((variable) => variable.name === name);
    if (transient?.type.bits === 256 && transient.type.kind === 'uint')
      return this.world.chain.transient(address, transient.slot);
    const found =
      variableOf(contract, address, name) ?? this.world.ghosts.read(this.state, address, name);
    if (found === undefined) throw new Unsupported(`the name ${name}`);
    return found;
  }

  private member(object, name) {
    const inPlace = object instanceof Place && object.member(name);
    if (inPlace) return inPlace;
    const value = this.read(object);
    if (typeof value === 'bigint') return this.variable(value, name);
    if (value.fields?.includes(name)) return value[value.fields.indexOf(name)];
    if (name === 'length') return BigInt(value.length);
    throw new Unsupported(`the member ${name}`);
  }

  private index(object, key) {
    if (object instanceof Place && !isBytes(object.type)) return object.index(key);
    const item = this.read(object)[Number(key)];
    assume(item !== undefined, 'an index is out of bounds');
    return typeof item === 'number' ? BigInt(item) : item;
  }

  private async binary({ operator, left, right }) {
    if (operator === 'and') return truth((await this.holds(left)) && (await this.holds(right)));
    if (operator === 'or') return truth((await this.holds(left)) || (await this.holds(right)));
    if (operator === 'implies')
      return truth(!(await this.holds(left)) || (await this.holds(right)));
    if (!OPERATORS[operator]) throw new Unsupported(`the operator ${operator}`);
    return OPERATORS[operator](await this.value(left), await this.value(right));
  }

  private async quantified({ quantifier, binders, filter, body }) {
    // In a state that is drawn as it is read, the keys that were not touched are not zero.
    if (this.world.isArbitrary && binders.some(({ type }) => type))
      throw new Unsupported('a quantifier over all keys of any state');
    const terms = [];
    for (const scope of await this.instances(binders))
      if (!filter || (await scope.holds(filter))) terms.push(await scope.value(body));
    if (quantifier === 'sum') return terms.reduce((sum, term) => sum + term, 0n);
    return truth(quantifier === 'forall' ? !terms.includes(0n) : terms.some((term) => term !== 0n));
  }

  private async call({ callee, args }) {
    const { state } = this;
    if (callee.kind === 'member')
      return this.view(
        await this.value(callee.object),
        callee.member.name,
        await this.values(args),
      );
    if (callee.name === 'old') return this.at(this.names['#old']).value(args[0]);
    if (callee.name === 'at')
      return this.at(this.names[`#snapshot ${args[0].name}`]).value(args[1]);
    const readers = {
      balance: state.balance,
      nonce: state.nonce,
      codeSize: (account) => BigInt(state.code(account).length),
      hasCode: (account) => truth(state.code(account).length > 0),
      slot: (slot) => new Place(this.address, slot, WHOLE_WORD),
    };
    const builtIn = readers[callee.name] ?? FUNCTIONS[callee.name];
    const values = await this.values(args);
    return builtIn ? builtIn(...values) : this.view(this.address, callee.name, values);
  }

  private async view(address, name, args) {
    const { functions } = this.world.contractAt(address).abi;
    const view = functions.find(
      (entry) => entry.name === name && entry.inputs.length === args.length,
    );
    if (!view) throw new Unsupported(`the function ${name}`);
    const { succeeded, output } = await this.world.view(this, address, encodeCall(view, args));
    assume(succeeded, 'a view reverts');
    const results = decode(tupleType(view.outputs), output);
    return results.length === 1 ? results[0] : results;
  }
}
