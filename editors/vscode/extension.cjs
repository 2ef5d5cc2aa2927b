const { workspace } = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

let client;

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration('kact').get('command');
  const documentSelector = [{ scheme: 'file', pattern: '**/*.{act,k,md,spec,cvl}' }];
  // On Windows npm installs a command as a script, which only a shell runs.
  client = new LanguageClient('kact', 'kact', { command, args, options: { shell: process.platform === 'win32' } }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
