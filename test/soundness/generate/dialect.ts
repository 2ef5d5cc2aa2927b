// What differs between the compilers that subjects are written for.
export function dialectOf(compiler) {
  const isOld = compiler === '0.5.16' || compiler === '0.4.24';
  const isOldest = compiler === '0.4.24';
  return {
    isOld,
    hasTransient: compiler === 'current',
    canSelfDestruct: compiler !== 'current',
    pragma: `pragma solidity ${compiler === 'current' ? '^0.8.28' : compiler};`,
    calldata: isOldest ? '' : 'calldata',
    constructorOf: (parameters, body) =>
      `constructor(${parameters}) ${isOld ? 'public ' : ''}{ ${body} }`,
    receive: (body) => `${isOld ? 'function()' : 'receive()'} external payable { ${body} }`,
    payable: (address) => (isOld ? `address(uint160(${address}))` : `payable(${address})`),
    slotOf: (variable) => `${variable}${isOld ? '_' : '.'}slot`,
    /** Declares `ok`. */
    call: (address, data = '""') =>
      `${isOldest ? 'bool ok' : '(bool ok,)'} = ${address}.call(${data});`,
  };
}
