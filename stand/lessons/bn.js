// The lessons' k6 script. Visits start at a constant rate, however slowly the shop responds.
// run.sh sets BASE_URL, ADMIN_TOKEN, SCENARIO, RATE and DURATION.
import http from 'k6/http';
import exec from 'k6/execution';

const BASE_URL = __ENV.BASE_URL || 'http://localhost:8000';
const SCENARIO = __ENV.SCENARIO || 'mix';
const RATE = Number(__ENV.RATE || 10);
const PRODUCT_COUNT = 10000;
const HOT_PRODUCT_COUNT = 200;
const HOT_SHARE = 0.8;
const SEEDED_BUYER_COUNT = 1000;
// A virtual user is one regular buyer and makes one visit at a time, so no two visits share a cart.
const MAX_VIRTUAL_USERS = 900;

const getRandomInteger = (min, max) => min + Math.floor(Math.random() * (max - min + 1));

function sendRequest(method, path, name, token, body) {
  const headers = { 'Content-Type': 'application/json' };
  if (token) headers.Authorization = `Bearer ${token}`;
  const text = body ? JSON.stringify(body) : null;
  return http.request(method, BASE_URL + path, text, { headers, tags: { name } });
}

const pickViewedProduct = () =>
  Math.random() < HOT_SHARE
    ? getRandomInteger(1, HOT_PRODUCT_COUNT)
    : getRandomInteger(HOT_PRODUCT_COUNT + 1, PRODUCT_COUNT);

const list = {
  name: '/api/products',
  method: 'GET',
  getPath: () => `/api/products?category_id=${getRandomInteger(1, 20)}`,
};
const product = {
  name: '/api/products/[id]',
  method: 'GET',
  getPath: () => `/api/products/${pickViewedProduct()}`,
};
const add = {
  name: '/api/cart/items',
  method: 'POST',
  getPath: () => '/api/cart/items',
  // Any product, so that orders seldom wait for each other's row locks.
  getBody: () => ({ product_id: getRandomInteger(1, PRODUCT_COUNT), qty: 1 }),
};
const order = { name: 'POST /api/orders', method: 'POST', getPath: () => '/api/orders' };
const history = { name: 'GET /api/orders', method: 'GET', getPath: () => '/api/orders' };
const login = {
  name: '/api/login',
  method: 'POST',
  getPath: () => '/api/login',
  getBody: () => ({
    email: `user${String(getRandomInteger(1, SEEDED_BUYER_COUNT)).padStart(4, '0')}@shop.lab`,
    password: 'password',
  }),
};

const SCENARIOS = {
  product: [product],
  checkout: [add, order],
  mix: [list, product, add, order, history],
  login: [login],
  orders: [history],
};
const steps = SCENARIOS[SCENARIO];
if (!steps) {
  throw new Error(`SCENARIO must be one of ${Object.keys(SCENARIOS).join(', ')}, got ${SCENARIO}`);
}
const placesOrders = steps.includes(order);
const needsSession = placesOrders || steps.includes(history);

export const options = {
  scenarios: {
    [SCENARIO]: {
      executor: 'constant-arrival-rate',
      rate: RATE,
      duration: __ENV.DURATION || '60s',
      // k6 drops a visit that finds no idle virtual user, and a slow visit holds one for seconds.
      preAllocatedVUs: Math.min(MAX_VIRTUAL_USERS, SCENARIO === 'product' ? RATE + 10 : RATE * 20),
      maxVUs: MAX_VIRTUAL_USERS,
    },
  },
  thresholds: {
    // A run that sent fewer visits than RATE asks for exits with 99.
    dropped_iterations: ['count==0'],
    // These always pass: k6 prints a route's percentiles only if a threshold names the route.
    ...Object.fromEntries(
      steps.map(({ name }) => [`http_req_duration{name:${name}}`, ['p(50)>=0', 'p(95)>=0']]),
    ),
  },
  summaryTrendStats: ['avg', 'p(50)', 'p(95)', 'p(99)', 'max'],
};

function callAdminRoute(path, body) {
  const response = sendRequest('POST', `/admin/lab/${path}`, 'setup', __ENV.ADMIN_TOKEN, body);
  if (response.error_code) exec.test.abort(`${path}: ${response.status} ${response.body}`);
  return response;
}

const issueTokens = (first, count) =>
  callAdminRoute('sessions', { first, count })
    .json()
    .map((session) => session.token);

export function setup() {
  if (placesOrders) callAdminRoute('empty-carts');
  return needsSession ? issueTokens(1, MAX_VIRTUAL_USERS) : [];
}

export default function (tokens) {
  const buyerId = exec.vu.idInTest;
  for (const { name, method, getPath, getBody } of steps) {
    const response = sendRequest(method, getPath(), name, tokens[buyerId - 1], getBody && getBody());
    // FLUSHALL deletes the sessions. This visit ends, and the next one uses a new session.
    if (needsSession && response.status === 401) {
      [tokens[buyerId - 1]] = issueTokens(buyerId, 1);
      return;
    }
  }
}
