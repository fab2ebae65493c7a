// A card for each channel: its budgets now and over time, its 429s, and its drain button.

import { Chart, seriesColor } from './charts.js';
import { byId, element, show } from './dom.js';
import { count, duration, percent } from './format.js';

const STATE_TONES = { active: 'good', draining: 'warn', drained: 'warn', down: 'bad', parked: 'bad' };
const BUDGETS = ['tokens', 'requests'];

const cards = new Map();

/** `act(name, 'drain' | 'resume')` is called when a button is pressed. */
export function showChannels(channels, timeline, act) {
  for (const [name, card] of cards) {
    if (!channels.some((channel) => channel.name === name)) {
      card.remove();
      cards.delete(name);
    }
  }
  for (const channel of channels) {
    if (!cards.has(channel.name)) {
      cards.set(channel.name, new Card(channel.name, act));
    }
    cards.get(channel.name).update(channel, timeline);
  }
}

class Card {
  #state = element('span', '');
  #button = element('button', '');
  #facts = element('div', '');
  #root;
  #chart;

  constructor(name, act) {
    const plot = element('div', '');
    const bar = element('div', 'bar', element('h3', '', name), this.#state, this.#button);
    this.#root = byId('channels').appendChild(element('section', 'card', bar, this.#facts, plot));
    this.#chart = new Chart(plot, { height: 150, format: percent });
    this.#button.addEventListener('click', () => act(name, this.#button.value));
  }

  update(channel, timeline) {
    this.#state.textContent = channel.state;
    this.#state.className = `pill ${STATE_TONES[channel.state]}`;
    const stopped = ['draining', 'drained', 'parked'].includes(channel.state);
    this.#button.value = stopped ? 'resume' : 'drain';
    this.#button.textContent = stopped ? 'Resume' : 'Drain';
    show(this.#facts,
      element('p', 'muted', facts(channel)),
      element('div', 'levels', ...BUDGETS.map((budget, i) => level(budget, channel[budget], seriesColor(i)))));
    this.#chart.draw(timeline, lines(channel.name));
  }

  remove() {
    this.#chart.destroy();
    this.#root.remove();
  }
}

function facts(channel) {
  const limit = channel.concurrency_limit === undefined ? '' : ` of ${channel.concurrency_limit}`;
  const pausedMs = Math.max(0, ...channel.budgets.map((budget) => budget.paused_ms));
  return [
    channel.provider,
    `${channel.in_flight}${limit} in flight`,
    `${count(channel.throttled)} of ${count(channel.attempts)} attempts got 429`,
    pausedMs > 0 && `paused for ${duration(pausedMs)}`,
    channel.detail,
  ].filter(Boolean).join(' · ');
}

function level(budget, now, color) {
  const fill = element('div', '');
  fill.style.width = percent(now ? now.remaining / now.limit : 0);
  fill.style.background = `var(${color})`;
  const text = now
    ? [element('b', '', count(now.remaining)), element('small', '', ` of ${count(now.limit)} ${budget} left`)]
    : [element('small', '', `no limit on ${budget} known`)];
  return element('div', '', ...text, element('div', 'track', fill));
}

function lines(name) {
  const left = (now) => now && now.remaining / now.limit;
  const throttled = (sample) => sample.channels[name]?.throttled ?? 0;
  return [
    ...BUDGETS.map((budget, i) => ({
      label: `${budget} left`,
      color: seriesColor(i),
      value: (sample) => left(sample.channels[name]?.[budget]),
    })),
    {
      label: '429s',
      color: '--bad',
      marks: true,
      value: (sample, previous) => Math.max(0, throttled(sample) - throttled(previous)),
    },
  ];
}
