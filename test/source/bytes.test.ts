import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  bytesToBase64,
  bytesToLatin1,
  bytesToUtf8,
  indexOfBytes,
  resized,
  sameBytes,
  utf8ToBytes,
} from '../../src/base/bytes.ts';
import { wordsToBytes } from '../../src/kernel/term/index.ts';

test("bytes become the texts that Node's buffers give", () => {
  const examples = [Uint8Array.of(0xef, 0xbb, 0xbf, 0x80), new Uint8Array(200_000).fill(0x9f)];
  const agrees = (bytes: Uint8Array) => {
    const buffer = Buffer.from(bytes);
    assert.is(bytesToLatin1(bytes), buffer.toString('latin1'));
    assert.is(bytesToUtf8(bytes), buffer.toString());
    assert.is(bytesToBase64(bytes), buffer.toString('base64'));
    assert.ok(Buffer.from(buffer.toString()).equals(utf8ToBytes(buffer.toString())));
  };
  for (const bytes of [...examples, ...fc.sample(fc.uint8Array())]) agrees(bytes);
});

test('bytes are searched, compared and resized as buffers are', () => {
  const bits = (maxLength) => fc.uint8Array({ max: 1, maxLength });
  const agrees = (a: Uint8Array, b: Uint8Array) => {
    assert.is(indexOfBytes(a, b), Buffer.from(a).indexOf(b));
    assert.is(sameBytes(a, b), Buffer.compare(a, b) === 0);
    assert.equal([...resized(a, 3)], [...a, 0, 0, 0].slice(0, 3));
  };
  fc.assert(fc.property(bits(6), bits(3), agrees), { numRuns: 1000 });
});

test('a word that does not fit wraps, and moves no other', () => {
  assert.equal([...wordsToBytes(34, [-1n, 0x10203n]).subarray(30)], [255, 255, 2, 3]);
});

test.run();
