// solc has a worker of its own, so that stopping a proof does not unload it.
import { Channel } from '../channel.ts';
import type { CompilerRequests } from '../protocol.ts';

/** What soljson.js defines. */
declare const Module: {
  _solidity_alloc(size: number): number;
  _solidity_compile(input: number, callback: 0, context: 0): number;
  _solidity_reset(): void;
  lengthBytesUTF8(text: string): number;
  stringToUTF8(text: string, address: number, size: number): void;
  UTF8ToString(address: number): string;
};

importScripts('soljson.js');

new Channel(self, {
  compile(input) {
    const size = Module.lengthBytesUTF8(input) + 1;
    const address = Module._solidity_alloc(size);
    Module.stringToUTF8(input, address, size);
    const output = Module.UTF8ToString(Module._solidity_compile(address, 0, 0));
    Module._solidity_reset();
    return output;
  },
} satisfies CompilerRequests);
