const HOUR = 3_600_000;

/** Hours east of UTC. Names that several zones share, such as CST, IST and BST, are left out. */
const ABBREVIATIONS = new Map(
  Object.entries({ Z: 0, UTC: 0, GMT: 0, CET: 1, CEST: 2, MEZ: 1, MESZ: 2, EET: 2, EEST: 3, JST: 9 }).concat(
    Object.entries({ EST: -5, EDT: -4, MST: -7, MDT: -6, PST: -8, PDT: -7 }),
  ),
);

export const OFFSET_PATTERN = String.raw`(?:UTC|GMT)?[-+]\d{1,2}(?::?\d\d)?|${[...ABBREVIATIONS.keys()].join('|')}`;

/** Milliseconds east of UTC, or NaN if no zone has that offset. */
export function readOffset(text: string): number {
  const parts = /([-+])(\d{1,2}?)(?::?(\d\d))?$/.exec(text);
  if (!parts) return (ABBREVIATIONS.get(text.toUpperCase()) ?? Number.NaN) * HOUR;
  const [hours = 0, minutes = 0] = parts.slice(2).map((part) => Number(part ?? 0));
  if (hours > 15 || minutes > 59) return Number.NaN;
  return (parts[1] === '-' ? -1 : 1) * (hours * HOUR + minutes * 60_000);
}
