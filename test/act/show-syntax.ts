import { InputError } from '../../src/base/input-error.ts';

export function showType(type) {
  if (type.kind === 'array') return `${showType(type.element)}[${type.length ?? ''}]`;
  if (type.kind === 'tuple') return `(${type.fields.map(showParameter).join(', ')})`;
  return type.holds ? `${type.name} ${type.holds.name}` : type.name;
}

export const showParameter = ({ type, name }) =>
  [type && showType(type), name?.name].filter(Boolean).join(' ');

export const showBinder = ({ variable, type, below }) =>
  `${variable.name} ${type ? `: ${showType(type)}` : `< ${show(below)}`}`;

/** An expression with every operation in brackets. */
export function show(e) {
  const list = (items) => items.map(show).join(', ');
  switch (e.kind) {
    case 'number':
    case 'boolean':
      return String(e.value);
    case 'string':
      return `"${Buffer.from(e.bytes).toString('hex')}"`;
    case 'wildcard':
      return '?';
    case 'name':
      return e.name;
    case 'member':
      return `${show(e.object)}.${e.member.name}`;
    case 'index':
      return `${show(e.object)}[${show(e.index)}]`;
    case 'call':
      return `${show(e.callee)}(${list(e.args)})`;
    case 'unary':
      return `(${e.operator} ${show(e.operand)})`;
    case 'binary':
      return `(${show(e.left)} ${e.operator} ${show(e.right)})`;
    case 'conditional':
      return `(${show(e.condition)} ? ${show(e.ifTrue)} : ${show(e.ifFalse)})`;
    case 'quantifier':
      return `${e.quantifier}{${e.binders.map(showBinder).join(', ')}${e.filter ? ` | ${show(e.filter)}` : ''}. ${show(e.body)}}`;
    default:
      return `${e.kind}<${list(e.items)}>`;
  }
}

/** The error that `action` throws, as the user sees it. */
export function refusal(action) {
  try {
    action();
  } catch (error) {
    if (error instanceof InputError) return error.render();
    throw error;
  }
  throw new Error('the input was accepted');
}
