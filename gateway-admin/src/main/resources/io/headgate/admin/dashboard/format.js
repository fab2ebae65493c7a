const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const MONEY = new Intl.NumberFormat('en', { minimumFractionDigits: 2, maximumFractionDigits: 4 });

export const count = (value) => COMPACT.format(value);
export const cost = (value) => (value === undefined ? '–' : MONEY.format(value));
export const percent = (fraction) => `${Math.round(fraction * 100)}%`;
export const duration = (ms) => (ms < 1000 ? `${count(ms)} ms` : `${count(ms / 1000)} s`);
export const clock = (time) => new Date(time).toLocaleTimeString('en-GB');
export const words = (label) => label.replaceAll('_', ' ');
