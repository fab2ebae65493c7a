// Everything on the page but the channels.

import { Chart, seriesColor } from './charts.js';
import { byId, element, show, table } from './dom.js';
import { clock, cost, count, duration, percent, words } from './format.js';

const OUTCOME_TONES = { served: 'good', refused: 'warn', failed: 'bad', aborted: 'bad', cancelled: 'muted' };

const depthChart = new Chart(byId('depth'), { top: 4 });
const waitChart = new Chart(byId('wait'), { format: duration, top: 100 });
const shedChart = new Chart(byId('shed'));
const retriesChart = new Chart(byId('retries'));

const sum = (items, field) => Object.values(items).reduce((total, item) => total + item[field], 0);

export function showWarnings(messages) {
  show(byId('warnings'), ...messages.filter(Boolean).map((message) => element('p', '', message)));
}

export function showTiles(status, samples) {
  const recent = samples.filter((sample) => sample.time_ms >= samples.at(-1).time_ms - 60_000);
  // Step by step, because the totals start again when the gateway does.
  const lastMinute = (group, field) => recent.slice(1).reduce(
    (total, sample, i) => total + Math.max(0, sum(sample[group], field) - sum(recent[i][group], field)), 0);
  const tile = (label, value, toneAboveZero = '') =>
    element('div', 'card', element('dt', 'muted', label), element('dd', value > 0 ? toneAboveZero : '', count(value)));
  show(byId('tiles'),
    tile('Served, last minute', lastMinute('classes', 'served')),
    tile('In flight', sum(status.channels, 'in_flight')),
    tile('Waiting', sum(status.queues, 'calls')),
    tile('Shed, last minute', lastMinute('classes', 'shed'), 'warn'),
    tile('429s, last minute', lastMinute('channels', 'throttled'), 'bad'),
    tile('Retries left', Math.floor(status.retries_available)));
}

export function showAdvice(advice) {
  show(byId('advice'), ...advice.map(({ message }) => element('li', '', message)));
}

export function showQueues(queues, timeline) {
  const perClass = (value) => queues.map(({ class: name }, i) => ({
    label: name,
    color: seriesColor(i),
    value: (sample, previous) => sample.classes[name] && value(
      sample.classes[name],
      (field) => Math.max(0, sample.classes[name][field] - (previous.classes[name]?.[field] ?? 0)),
      (sample.time_ms - previous.time_ms) / 1000),
  }));
  depthChart.draw(timeline, perClass((now) => now.queued));
  waitChart.draw(timeline, perClass((now, rise) => rise('waited_ms') / Math.max(1, rise('waited_calls'))));
  shedChart.draw(timeline, perClass((now, rise, seconds) => rise('shed') / seconds));
  retriesChart.draw(timeline, [{ label: 'retries left', color: seriesColor(2), value: (s) => s.retries_available }]);
}

export function showReplicas(cluster, channels) {
  byId('cluster').hidden = !cluster;
  show(byId('replicas'), table([
    ['Replica', (replica) => (replica.self ? `${replica.id} (this one)` : replica.id)],
    ['In flight', (replica) => count(replica.in_flight), 'number'],
    ['Waiting', (replica) => count(replica.queued), 'number'],
    ...channels.map(({ name }) => [`Share of ${name}`, (replica) => percent(replica.shares[name] ?? 0), 'number']),
  ], cluster?.replicas ?? [], 'No replica has reported yet.'));
}

export function showClients(clients) {
  const used = (heading, field) => [heading, (client) => count(client.usage[field]), 'number'];
  show(byId('clients'), table([
    ['Client', (client) => client.name],
    ['Class', (client) => client.class],
    ['Waiting', (client) => count(client.queued), 'number'],
    ['In flight', (client) => count(client.in_flight), 'number'],
    used('Calls', 'calls'),
    used('Refused', 'refused_calls'),
    used('Input tokens', 'input_tokens'),
    used('Cached', 'cached_tokens'),
    used('Output tokens', 'output_tokens'),
    ['Cost', (client) => cost(client.usage.cost), 'number'],
  ], clients, 'No clients yet.'));
}

export function showCalls(calls, whenEmpty) {
  show(byId('calls'), table([
    ['Time', (call) => clock(call.time)],
    ['Request id', (call) => element('code', '', call.request_id)],
    ['Client', (call) => call.client],
    ['Model', (call) => (call.degraded_to ? `${call.model} → ${call.degraded_to}` : call.model)],
    ['Channel', (call) => call.attempts.map((attempt) => attempt.channel).join(' → ')],
    ['Result', (call) => element('span', OUTCOME_TONES[call.outcome], `${call.status} ${words(call.reason ?? call.outcome)}`)],
    ['Waited', (call) => duration(call.wait_ms), 'number'],
    ['Why', (call) => call.wait_cause && words(call.wait_cause)],
    ['Took', (call) => duration(call.duration_ms), 'number'],
    ['Tokens in / out', ({ usage }) => usage && tokens(usage), 'number'],
  ], calls, whenEmpty));
}

function tokens(usage) {
  return `${usage.estimated ? 'about ' : ''}${count(usage.input_tokens)} / ${count(usage.output_tokens)}`;
}
