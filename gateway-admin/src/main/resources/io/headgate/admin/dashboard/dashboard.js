// Polls the admin API and hands what it says to the panels.

import { ApiError, hasToken, request, setToken } from './api.js';
import { showChannels } from './channels.js';
import { byId } from './dom.js';
import * as panels from './panels.js';

const POLL_MS = 2000;
const KEPT_SAMPLES = 450;
const CALLS_SHOWN = 20;

const main = document.querySelector('main');

let samples = [];
let latestRefresh = 0;
let timer;
let failedAction;

async function refresh() {
  clearTimeout(timer);
  const thisRefresh = ++latestRefresh;
  const [answer] = await Promise.allSettled([Promise.all([
    request('status'),
    request(`history?after=${samples.at(-1)?.time_ms ?? 0}`),
    recentCalls(),
  ])]);
  if (thisRefresh !== latestRefresh) {
    return;
  }
  if (answer.reason?.status === 401) {
    askForToken();
    return;
  }
  if (!document.hidden) {
    timer = setTimeout(refresh, POLL_MS);
  }
  if (answer.value) {
    render(...answer.value);
  } else {
    showFailure(answer.reason);
  }
}

async function recentCalls() {
  const id = byId('request-id').value.trim();
  if (id === '') {
    const { calls } = await request(`calls?limit=${CALLS_SHOWN}&troubled=${byId('troubled').checked}`);
    return { calls, whenEmpty: 'No calls yet.' };
  }
  return request(`calls/${encodeURIComponent(id)}`).then(
    (call) => ({ calls: call.request_id ? [call] : [], whenEmpty: '' }),
    (error) => ({ calls: [], whenEmpty: error.message }));
}

function render(status, history, recent) {
  samples = samples.concat(history.samples).slice(-KEPT_SAMPLES);
  byId('sign-in').hidden = true;
  main.hidden = false;
  main.classList.remove('stale');
  showConnection(...(status.ready ? ['live', 'good'] : ['shutting down', 'warn']));
  panels.showWarnings([
    failedAction,
    !status.config_current && "The config file was refused, so the last good one is in force. The gateway's log says why.",
    status.cluster?.connected === false && 'Redis cannot be reached, so this replica runs on its fallback share.',
    status.usage_log_dropped > 0 && `The usage log lacks ${status.usage_log_dropped} records. The gateway's log says why.`,
  ]);
  const shown = timeline();
  panels.showTiles(status, samples);
  panels.showAdvice(status.advice);
  showChannels(status.channels, shown, act);
  panels.showQueues(status.queues, shown);
  panels.showReplicas(status.cluster, status.channels);
  panels.showClients(status.top_clients);
  panels.showCalls(recent.calls, recent.whenEmpty);
}

/** Goes by the gateway's clock, and fills the charts' width while the gateway is younger than the window. */
function timeline() {
  const end = (samples.at(-1)?.time_ms ?? Date.now()) / 1000;
  const age = end - (samples[1]?.time_ms ?? Infinity) / 1000;
  return { samples, seconds: [end - Math.min(Number(byId('window').value), Math.max(age, 30)), end] };
}

async function act(channel, action) {
  failedAction = await request(`channels/${encodeURIComponent(channel)}/${action}`, 'POST').then(
    () => undefined,
    (error) => `Could not ${action} ${channel}: ${error.message}`);
  refresh();
}

function showConnection(text, tone) {
  byId('connection').textContent = text;
  byId('connection').className = `pill ${tone}`;
}

function showFailure(error) {
  main.classList.add('stale');
  showConnection('disconnected', 'bad');
  panels.showWarnings([error instanceof ApiError ? error.message : 'The gateway does not answer. Trying again.']);
}

function askForToken() {
  main.hidden = true;
  showConnection('signed out', 'warn');
  panels.showWarnings([]);
  byId('sign-in').hidden = false;
  byId('token-refused').hidden = !hasToken();
  byId('token').focus();
}

byId('sign-in').addEventListener('submit', (event) => {
  event.preventDefault();
  setToken(byId('token').value);
  event.target.reset();
  refresh();
});
for (const control of ['window', 'troubled', 'request-id']) {
  byId(control).addEventListener('input', refresh);
}
document.addEventListener('visibilitychange', refresh);
refresh();
