// The start of the command.
import { loadScript } from '../host/node/cached-script.ts';
import type * as Script from './script.ts';

const [, , name = ''] = process.argv;
const script = loadScript<typeof Script>('script.cjs', `kact ${name}`);
void script.exports
  .command()
  .then(({ main }) => main())
  .then(() => script.keep());
