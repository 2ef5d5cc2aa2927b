// The report as one file. Users' text enters it only as JSON, which the page's script puts into
// text nodes.
import { host } from '#host';
import { bytesToBase64, hexToBytes, utf8ToBytes } from '../base/bytes.ts';
import type { Report } from './data.ts';

const built = (name: string): string =>
  host.files.text(host.paths.join(host.installFolder(), 'dist', name));
const allowed = (content: string): string =>
  `'sha256-${bytesToBase64(hexToBytes(host.sha256([utf8ToBytes(content)])))}'`;

export function reportHtml(report: Report): string {
  const [script, style] = [built('page.js'), built('page.css')];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${allowed(script)}; style-src ${allowed(style)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>kact report</title>
<style>${style}</style>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="report">${JSON.stringify(report).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</html>
`;
}
