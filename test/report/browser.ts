import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** The Chromium on PATH. */
export const launchBrowser = () =>
  chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
  });
