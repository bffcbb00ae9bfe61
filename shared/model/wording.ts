const LONGEST_SHOWN = 80;

/** A value or header for a message: in quotes, on one line, and cut short if it is long. */
export function quoted(text: string): string {
  const characters = [...text.slice(0, 2 * LONGEST_SHOWN + 1)];
  return JSON.stringify(characters.length > LONGEST_SHOWN ? `${characters.slice(0, LONGEST_SHOWN).join('')}…` : text);
}

export const figure = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${figure(count)} ${count === 1 ? one : many}`;

export function listed(items: string[], conjunction = 'and', most = 12): string {
  const shown = items.length > most ? [...items.slice(0, most), `${figure(items.length - most)} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} ${conjunction} ${shown.at(-1)}` : shown.join('');
}

export const HEALS = 'the file will then load by itself.';
