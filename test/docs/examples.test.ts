// Runs the examples of README.md and docs/. A word after a fence's language says what a block is:
//   file=PATH     is written to the workspace, which starts empty at each # or ## heading
//   run           has `$ landfall ...` lines, each with its output, in which ... stands for any text;
//                 a command that must end with another status than 0 ends in `# exit 1`
//   expect=PATH   is what that file holds by then
// Any other yaml block is an entity, unless it is marked `provider` or `other`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkDictionary } from '../../shared/commands/check.js';
import { Engine } from '../../shared/engine/engine.js';
import { escapeRegExp } from '../../shared/model/names.js';
import { cliWorkspace } from '../support/cli.js';
import { type Block, commandsOf, PAGES, sectionsOf } from './pages.js';

const squeeze = (text: string) => text.trim().replace(/\s+/g, ' ');

function expectShown(actual: string, shown: string, what: string) {
  const pieces = shown.split('...').map((piece) => escapeRegExp(squeeze(piece)));
  const fits = new RegExp(`^${pieces.join('.*')}$`).test(squeeze(actual));
  // Comparing the texts themselves gives a readable difference.
  expect(fits ? shown : actual, what).toBe(shown);
}

function play(blocks: Block[]) {
  const workspace = cliWorkspace();
  for (const block of blocks) {
    const { mark, path, text } = block;
    if (mark === 'file') workspace.write({ [path]: text });
    if (mark === 'expect') expectShown(readFileSync(join(workspace.folder, path), 'utf8'), text, path);
    for (const { command, words, status, output } of mark === 'run' ? commandsOf(block) : []) {
      expect(words[0], command).toBe('landfall');
      const result = workspace.landfall(...words.slice(1));
      expect(result.status, `${command}\n${result.stdout}${result.stderr}`).toBe(status);
      if (output.trim()) expectShown(result.stdout + result.stderr, output, command);
    }
  }
}

/** The dictionary files that a section shows but does not run, each alone. */
function shownOnly(blocks: Block[], isPlayed: boolean) {
  return blocks.flatMap(({ language, mark, path, text }) => {
    if (language !== 'yaml' || mark === 'other' || mark === 'expect') return [];
    if (mark !== 'file') return [{ [mark === 'provider' ? 'acme.yaml' : 'acme/orders.yaml']: text }];
    return isPlayed || !path.startsWith('dictionary/') ? [] : [{ [path.slice('dictionary/'.length)]: text }];
  });
}

for (const page of PAGES) {
  const sections = sectionsOf(page).map(({ title, blocks }) => {
    const isPlayed = blocks.some(({ mark }) => mark === 'run');
    return { title, blocks, isPlayed, dictionaries: shownOnly(blocks, isPlayed) };
  });
  const dictionaries = sections.flatMap((section) => section.dictionaries);
  const played = sections.filter(({ isPlayed }) => isPlayed);
  if (dictionaries.length + played.length === 0) continue;

  describe(page, () => {
    for (const { title, blocks } of played) test(title, () => play(blocks));

    if (dictionaries.length === 0) return;
    test('its YAML passes dictionary check', async ({ onTestFinished }) => {
      const engine = new Engine();
      onTestFinished(() => engine.close());
      for (const files of dictionaries) {
        const problems = await checkDictionary(files, engine).then(() => '', String);
        expect.soft(problems, Object.values(files)[0]).toBe('');
      }
    });
  });
}
