import { ATTRIBUTES, COLUMNS, type Order, orders } from './orders.js';

const days = new Map<number, string>();
const two = (figure: number) => String(Math.floor(figure)).padStart(2, '0');

function isoDay(seconds: number): string {
  const day = Math.floor(seconds / 86_400);
  if (!days.has(day)) days.set(day, new Date(seconds * 1000).toISOString().slice(0, 10));
  return days.get(day);
}

const clock = (seconds: number) => `${two((seconds / 3600) % 24)}:${two((seconds / 60) % 60)}:${two(seconds % 60)}`;

const cellsIn = (day: (seconds: number) => string, figure: (plain: string) => string) => (order: Order) => [
  String(order.id),
  String(order.customerId),
  order.customer,
  order.country,
  order.sku,
  order.status,
  day(order.orderedOn),
  order.shippedAt === undefined ? '' : `${day(order.shippedAt)} ${clock(order.shippedAt)}`,
  String(order.quantity),
  figure((order.cents / 100).toFixed(2)),
  figure(String(order.weightKg)),
  String(order.gift),
];

export const plainCells = cellsIn(isoDay, (plain) => plain);

export const germanCells = cellsIn(
  (seconds) => isoDay(seconds).split('-').reverse().join('.'),
  (plain) => plain.replace('.', ',').replace(/(\d)(?=\d{3},)/, '$1.'),
);

export const dayFirstCells = cellsIn(
  (seconds) => isoDay(seconds).split('-').reverse().join('/'),
  (plain) => plain,
);

export const quote = (cell: string): string => `"${cell.replaceAll('"', '""')}"`;

export const csvLine = (cells: string[], delimiter = ','): string =>
  `${cells.map((cell) => (cell.includes(delimiter) || /["\n]/.test(cell) ? quote(cell) : cell)).join(delimiter)}\n`;

export function jsonLine(order: Order): string {
  const members = plainCells(order).map((cell, at) => {
    const isText = ['string', 'date', 'timestamp'].includes(ATTRIBUTES[COLUMNS[at]]);
    return `"${COLUMNS[at]}":${cell === '' ? null : isText ? JSON.stringify(cell) : cell}`;
  });
  return `{${members}}\n`;
}

/** Negative widths are filled from the right. */
export const WIDTHS = [9, -7, 20, 2, 8, 9, 11, 19, -4, -10, -7, -6];

export const fixedLine = (cells: string[]): string =>
  `${cells.map((cell, at) => (WIDTHS[at] < 0 ? cell.padStart(-WIDTHS[at]) : cell.padEnd(WIDTHS[at]))).join('')}\n`;

/** Those of the `index`th in a series of small files. */
export const smallOrders = (index: number, rows: number) => orders(rows, { seed: index + 2, from: index * rows });

export const smallFile = (index: number, rows: number): string =>
  csvLine(COLUMNS) + Array.from(smallOrders(index, rows), (order) => csvLine(plainCells(order))).join('');
