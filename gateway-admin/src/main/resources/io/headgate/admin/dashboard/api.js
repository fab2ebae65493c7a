// The admin API. The token is kept for this tab alone.

const TOKEN = 'headgate-admin-token';

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

export function setToken(token) {
  // A header carries bytes, and the gateway compares them with the token's UTF-8.
  sessionStorage.setItem(TOKEN, String.fromCharCode(...new TextEncoder().encode(token.trim())));
}

export async function request(path, method = 'GET') {
  const headers = hasToken() ? { authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {};
  const response = await fetch(`admin/${path}`, { method, headers, signal: AbortSignal.timeout(10_000) });
  const body = await response.json();
  if (!response.ok) {
    throw new ApiError(response.status, body.error.message);
  }
  return body;
}
